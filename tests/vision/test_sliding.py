import numpy as np
import pytest

from wallwatch_models.stacks import CELLS, HIDDEN, Reading
from wallwatch_vision.perception.sliding import Tracked, push, pushed, shifts

BUILT = np.arange(18.0)


def slid(now, hidden=(0, 0), fixed=0, tracked=BUILT, standing=None, lone=-9, was_lone=-1, unproven=-1):
    """The shifts that are found, where stacks stand at `now` and `hidden` bounds the covered stretches."""
    cells = np.arange(-4, 22, 1 / CELLS)
    offsets = cells - now[abs(cells[:, None] - now).argmin(1)]
    shows = np.where(np.searchsorted(hidden, cells) % 2, HIDDEN, 2 * (abs(offsets) <= 0.5))
    shows[abs(cells - lone) < 0.5] = 1
    reading = Reading(
        np.eye(HIDDEN + 1)[shows].T, 20 * np.exp(2j * np.pi * offsets), *[np.zeros(len(cells))] * 4
    )
    standing = np.ones(18) if standing is None else standing
    known = np.ones(18, bool), fixed > BUILT, was_lone == BUILT, unproven == BUILT
    return shifts(Tracked(tracked, standing, *known), cells, reading)


@pytest.mark.parametrize("gap", [0.4, 1.0, 1.6])
@pytest.mark.parametrize("after", [2, 9, 16])
def test_a_gap_is_found_where_it_was_opened_even_if_it_is_one_stack_wide(after, gap):
    moved = gap * (after <= BUILT)
    assert slid(BUILT + moved) == pytest.approx(moved, abs=0.11)


@pytest.mark.parametrize("hidden", [(0, 0), (15, 22)])
def test_a_block_that_is_taken_is_no_slide_even_if_the_far_end_is_hidden(hidden):
    assert not slid(BUILT[2:], hidden).any()
    assert not slid(np.delete(BUILT, [6, 7]), hidden).any()


def test_a_lone_tile_with_a_bare_end_before_it_is_easts_jump_and_no_gap():
    assert slid(BUILT[1:] - 0.2, hidden=(16, 22), lone=1.8)[1:] == pytest.approx(np.full(17, -0.2), abs=0.11)


def test_a_wall_that_is_nudged_as_a_block_is_taken_has_not_slid_under_the_hand_on_its_far_end():
    found = slid(BUILT[10:] - 0.3, hidden=(13.2, 22), standing=1.0 * (BUILT > 7))
    assert found[10:] == pytest.approx(np.full(8, -0.3), abs=0.11)


@pytest.mark.parametrize(("unproven", "shift"), [(-1, 0), (0, 1)])
def test_a_bare_end_was_taken_unless_it_had_only_been_supposed_to_slide_there(unproven, shift):
    found = slid(BUILT, hidden=(14, 22), tracked=BUILT - 1, unproven=unproven)
    assert found == pytest.approx(np.full(18, shift), abs=0.11)


def test_a_wall_with_a_lone_tile_at_its_head_is_seen_to_slide_by_a_whole_stack():
    found = slid(BUILT[7:] - 1, standing=1.0 * (BUILT > 6), lone=6, was_lone=7)
    assert found[7:] == pytest.approx(np.full(11, -1), abs=0.11)


def test_a_stack_that_has_read_as_gone_is_found_again_beside_the_gap():
    moved = 1.0 * (BUILT > 8)
    assert slid(BUILT + moved, standing=1.0 * (BUILT != 9)) == pytest.approx(moved, abs=0.11)


def test_a_wall_that_is_pushed_along_under_a_hand_moves_as_one():
    assert slid(BUILT - 1.3, hidden=(5, 9)) == pytest.approx(np.full(18, -1.3), abs=0.11)


def test_a_track_that_was_stretched_under_a_hand_closes_up_where_no_gap_shows():
    tracked = BUILT + (BUILT > 8)
    assert tracked + slid(BUILT, hidden=(17.5, 22), tracked=tracked) == pytest.approx(BUILT, abs=0.11)


def test_of_slides_that_differ_by_a_whole_stack_the_shorter_is_taken_where_an_end_is_hidden():
    now, tracked = BUILT + 0.7 * (BUILT > 12), BUILT + 0.5 * (BUILT > 15)
    found = slid(now, hidden=(8, 13.1, 17.3, 22), tracked=tracked)
    assert tracked + found == pytest.approx(now, abs=0.11)


def test_with_both_ends_hidden_a_gap_is_opened_away_from_the_stacks_that_look_as_built():
    now = np.arange(-4.0, 22)
    found = slid(now[now != 8], fixed=3)
    assert not found[:8].any()
    assert found[8:] == pytest.approx(np.ones(10), abs=0.11)


@pytest.mark.parametrize("stacks", [2, 3, 12])
@pytest.mark.parametrize(("aside", "found"), [(2.0, 2.0), (9.0, 0.0)])
def test_a_wall_of_any_length_is_found_where_it_was_pushed_and_stays_if_it_is_nowhere_near(
    stacks, aside, found
):
    tried = pushed(BUILT[:stacks] + 0j, 1)
    fits = (abs(tried.imag - aside) < 0.6).sum(1)
    assert push(fits, tried, 1, stacks) == pytest.approx(np.full(stacks, found), abs=0.2)
