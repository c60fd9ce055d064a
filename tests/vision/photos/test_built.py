"""From evidence to the walls as built."""

import numpy as np
import pytest
from msgspec.structs import replace

from tests.vision.photos.squares import profile, seen_at, sight, square
from wallwatch_models.stacks import CELLS, HIDDEN
from wallwatch_vision.evidence import Sight, from_bytes, to_bytes
from wallwatch_vision.perception.counting import walls_in
from wallwatch_vision.photos.built import survey


def stacks(seen, east="bottom"):
    return list(survey(seen, east, 18).event.stacks.values())


@pytest.mark.parametrize("tilt", [0.0, 0.5, 1.05])
@pytest.mark.parametrize("turn", [0.0, 0.6])
def test_each_wall_is_counted_and_the_tilt_found_from_any_view(tilt, turn):
    found = survey(sight(*square((18, 17, 19, 18), tilt=tilt, turn=turn)), "bottom", 18)
    assert found.event.stacks == {"E": 18, "S": 17, "W": 19, "N": 18}
    assert found.event.square
    assert found.seen.camera.tilt == pytest.approx(tilt, abs=0.08)


def test_walls_whose_ends_are_under_hands_still_give_the_camera():
    hidden = dict.fromkeys(range(15, 23), HIDDEN)
    walls = [profile(18, side, heights=hidden if side != 2 else None) for side in range(4)]
    # The nets judge a tile's size less well than its seams.
    walls = [replace(wall, sizes=1.15 * wall.sizes) for wall in walls]
    camera, stacks_at = walls_in(sight(*walls)).camera, 10.5 + 1j * np.arange(-8, 9)
    assert abs(np.diff(camera.on_table(seen_at(stacks_at)[0]))) == pytest.approx(1, abs=0.02)


def test_seats_follow_east():
    assert stacks(sight(*square((18, 17, 19, 18))), "right") == [17, 19, 18, 18]


@pytest.mark.parametrize("stretch", [0.88, 1.12])
def test_seams_outweigh_a_misjudged_spacing(stretch):
    assert stacks(sight(*square(stretch=stretch))) == [18] * 4


@pytest.mark.parametrize("stretch", [0.9, 1.0, 1.15])
def test_a_lone_wall_with_no_seam_is_found_and_not_counted(stretch):
    (wall,) = walls_in(sight(profile(18, 0, plainness=0, stretch=stretch))).walls
    assert wall.stacks is None


@pytest.mark.parametrize("stretch", [0.85, 0.95, 1.06, 1.2])
def test_a_wall_with_no_seam_is_never_miscounted_among_plain_ones(stretch):
    seamless = profile(18, 3, plainness=0, stretch=stretch)
    assert stacks(sight(*square()[:3], seamless)) in ([18] * 4, [18, 18, 18, None])


def test_what_its_surroundings_show_to_be_a_row_is_no_wall():
    row = profile(13, 2, out=16, ridge=0.3)
    assert [wall.stacks for wall in walls_in(sight(profile(18, 0), row)).walls] == [18]


def test_a_stack_of_the_wrong_height_is_named_from_its_owners_right():
    walls = [profile(18, 0, heights={3: 1}), profile(18, 1, heights={16: 3}), *square()[2:]]
    assert survey(sight(*walls), "bottom", 18).event.heights == {"E3": 1, "S16": 3}


def test_a_wall_far_from_its_neighbours_is_not_square():
    assert survey(sight(profile(18, 0, out=17), *square()[1:]), "bottom", 18).event.square is False


@pytest.mark.parametrize(
    ("seen", "reason"),
    [
        (sight(), "no wall"),
        (sight(*square()[1:]), "four whole walls"),
        (sight(profile(18, 0, heights={17: HIDDEN, 18: HIDDEN}), *square()[1:]), "hidden"),
        (sight(profile(18, 0, heights={4: 0, 5: 0}), *square()[1:]), "pieces"),
        (sight(*square((14, 18, 18, 18)), loose=[15j] * 8), "dealt"),
        (sight(*square((16, 18, 18, 18)), backs=[15j] * 3), "dealt"),
        (sight(*square((16, 18, 18, 18)), people=[12j] * 20), "dealt"),
    ],
)
def test_what_may_be_a_hand_in_play_is_not_judged(seen, reason):
    found = survey(seen, "bottom", 18)
    assert reason in found.unjudged
    assert set(found.event.stacks.values()) == {None}


@pytest.mark.parametrize("hidden", [(9,), (18, 19), (19, 20)])
def test_a_wall_that_is_partly_hidden_is_not_counted_but_the_others_are(hidden):
    first = profile(18, 0, heights=dict.fromkeys(hidden, HIDDEN))
    assert stacks(sight(first, *square((18, 17, 19, 18))[1:])) == [None, 17, 19, 18]


@pytest.mark.parametrize("far", [{"backs": [-30j] * 8}, {"loose": [15j] * 8}, {"people": [-19j] * 20}])
def test_neither_what_is_far_off_nor_what_shows_no_back_excuses_a_missing_block(far):
    assert stacks(sight(*square((16, 18, 18, 18)), **far)) == [16, 18, 18, 18]


def test_low_stacks_in_walls_of_full_length_are_no_deal():
    low = profile(18, 0, heights=dict.fromkeys(range(3, 9), 1))
    assert stacks(sight(low, *square()[1:], backs=[15j] * 8)) == [18] * 4


def test_faint_seams_do_not_outweigh_a_walls_length():
    striped = profile(17, 0, plainness=12)
    middle = striped.places.mean()
    striped = replace(striped, places=middle + (striped.places - middle) * 1.09)
    assert stacks(sight(striped, *square((18, 19, 18, 18))[1:]))[0] is None


def test_something_across_a_walls_line_is_no_piece_of_it():
    assert (
        stacks(sight(*square(), profile(21, 1, out=15, heights=dict.fromkeys(range(1, 19), 0)))) == [18] * 4
    )


def test_evidence_is_the_same_when_read_back():
    seen = sight(*square((18, 17, 19, 18)), loose=[15j])
    again = from_bytes(to_bytes(seen), Sight)
    assert stacks(again) == [18, 17, 19, 18]
    assert np.array_equal(again.loose, seen.loose)
    assert np.array_equal(again.profiles[2].phase, seen.profiles[2].phase)


def changed(profile, stack, chances):
    """With other chances of each height, for one stack."""
    heights = profile.heights.copy()
    heights[:, (3 + stack) * CELLS : (4 + stack) * CELLS] = np.array(chances)[:, None]
    return replace(profile, heights=heights)


def test_a_corner_stack_that_one_wall_plainly_has_is_not_also_its_neighbours():
    east, south = profile(18, 0, out=8.5), profile(20, 1, out=9.7)
    east = changed(east, 0, [0.4, 0, 0.6, 0, 0])
    assert walls_in(sight(east)).walls[0].stacks is None
    assert {wall.stacks for wall in walls_in(sight(east, south)).walls} == {18, 20}


@pytest.mark.parametrize(("walled", "counts"), [(0.999, {18, 17}), (0.3, {None, 17})])
def test_a_corner_stack_that_its_neighbour_plainly_lacks_is_a_walls_own(walled, counts):
    east, south = profile(18, 0, out=9.7), profile(17, 1, out=8.5)
    east = changed(east, 1, [0.7, 0, 0.3, 0, 0])
    east.walled[4 * CELLS : 5 * CELLS] = walled
    assert {wall.stacks for wall in walls_in(sight(east, south), crack=0).walls} == counts


def test_an_end_that_may_be_one_more_low_stack_raises_nothing():
    east = changed(profile(18, 0), 19, [0.001, 0.9, 0.099, 0, 0])
    assert stacks(sight(east, *square()[1:])) == [None, 18, 18, 18]


def test_the_edge_of_a_hand_does_not_end_a_wall_that_may_go_on_beneath_it():
    covered = profile(17, 0, heights=dict.fromkeys(range(18, 22), HIDDEN))
    covered.heights[:, 21 * CELLS] = 0.55, 0, 0.3, 0, 0.15
    (wall,) = walls_in(sight(covered)).walls
    assert wall.stacks is None


def test_a_faint_stack_beyond_a_crack_is_not_overlooked():
    east = changed(profile(17, 0), 18, [0.25, 0, 0.75, 0, 0])
    east.heights[:, 21 * CELLS] = [0.9, 0, 0.1, 0, 0]
    assert stacks(sight(east, *square()[1:]))[0] in (None, 18)
