"""Places are in tile widths. Chair 0 is at the bottom (+j) and chair 1 at the right."""

from wallwatch_vision.arms import Arms
from wallwatch_vision.chairs import Chairs
from wallwatch_vision.hands import Found

PALE, DARK = (5.0, 5.2, 5.4), (3.9, 4.2, 4.7)
CHAIRS = [30j, 30, -30j, -30]


def hand(at, chair, colour=PALE):
    return Found(at, (CHAIRS[chair] - at) / abs(CHAIRS[chair] - at), colour)


def from_the_corner(at, colour=PALE):
    """An arm that points a little nearer to chair 1 than to chair 0."""
    return Found(at, (22 + 20j - at) / abs(22 + 20j - at), colour)


def followed(*frames):
    arms = Arms(Chairs(0, 1, 1j))
    for n, found in enumerate(frames):
        arms.follow(n / 10, found)
    return arms


def moving(chair, *places):
    return [[hand(at, chair)] for at in places]


def is_outside(place):
    return max(abs(place.real), abs(place.imag)) > 11


def carried(arms, place):
    visit = max(arms.visits(place, 0, 99), key=lambda each: each.dwell)
    return arms.carried(visit, place, is_outside)


def test_an_arm_from_a_corner_may_be_either_players():
    (visit,) = followed(*[[from_the_corner(0)]] * 4).visits(0, 0, 1)
    assert (visit.chair, visit.or_chairs) == (1, (0,))


def test_where_that_hand_came_from_settles_whose_it_is():
    arms = followed(*moving(0, 14j, 14j, 9j, 4j), *[[from_the_corner(0)]] * 4)
    assert [visit.chair for visit in arms.visits(0, 0.4, 1)] == [0]


def test_and_so_does_its_colour():
    resting = [hand(-8 + 14j, 0, DARK), hand(14 - 8j, 1, PALE)]
    arms = followed(*[resting] * 3, *[[*resting, from_the_corner(0, DARK)]] * 4)
    assert [visit.chair for visit in arms.visits(0, 0, 1)] == [0]


def test_a_hand_that_goes_straight_home_plainly_keeps_its_tiles():
    assert carried(followed(*moving(0, -9j, -9j, -9j, -2j, 6j, 13j, 14j)), -9j) == (0, True)


def test_a_hand_that_stops_before_a_neighbour_passes_them_on():
    assert carried(followed(*moving(0, 9j, 9j, 9j, 6 + 5j, 13, 14, 14)), 9j) == (1, False)


def test_a_hand_that_pauses_on_its_way_home_may_have_passed_them_on():
    places = 9, 9, 9, 11, 13, 13, 13, 8 + 6j, 2 + 13j, 1 + 14j
    assert carried(followed(*moving(0, *places)), 9) == (0, False)


def test_a_hand_that_vanishes_on_its_way_to_a_place_may_have_been_there():
    arms = followed(*moving(0, 14j, 9j, 3j), [], [], [], [])
    assert arms.lost_near(-3j, 0, 1) == {0}
    assert arms.lost_near(9, 0, 1) == set()
