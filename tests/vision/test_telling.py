"""Seats are given as if East sat at the bottom: S is the right-hand chair, W the top, N the left."""

from wallwatch_engine.events import Blind, Deal, Discard, Reseat, Take, Throw, Void
from wallwatch_vision.telling import Telling

BLOCK = ("E1U", "E1L", "E2U", "E2L")


def told(*events, east=None):
    telling = Telling(east)
    telling.add(Deal(0), *events)
    return telling, telling.tell(100)[1:]


def test_the_first_thrower_is_east():
    telling, events = told(Throw(1, "W", (1, 2)))
    assert events == [Reseat(1, "W", "top"), Throw(1, "E", (1, 2))]
    assert telling.east == "top"


def test_a_given_east_stands():
    assert told(Throw(1, "W", (1, 2)), east="right")[1] == [Throw(1, "S", (1, 2))]


def test_the_second_thrower_and_first_taker_together_outvote_the_first_thrower():
    telling, _ = told(Throw(1, "S", (1, 2)), Throw(2, "W", (3, 3)), Take(3, "E", BLOCK))
    assert telling.east == "bottom"


def test_with_one_throw_seen_the_first_taker_is_east():
    assert told(Throw(2, "W", (3, 3)), Take(3, "S", BLOCK))[0].east == "right"


def test_a_void_throw_does_not_select_the_second_thrower():
    throws = Throw(1, "S", (6, 6)), Void(2), Throw(2, "S", (1, 2)), Throw(3, "W", (3, 3))
    assert told(*throws, Take(4, "E", BLOCK))[0].east == "bottom"


def test_a_stray_throw_before_the_two_that_count_does_not_name_east():
    throws = Throw(1, "W", (5, 3)), Throw(2, "E", (3, 3)), Throw(3, "S", (3, 3))
    assert told(*throws, Take(4, "E", BLOCK))[0].east == "bottom"


def test_else_the_jump_decides():
    throws = Throw(1, "S", (1, 2)), Throw(2, "N", (3, 3))
    blocks = [Take(3 + n, "ESWN"[n % 4], BLOCK) for n in range(12)]
    assert told(*throws, *blocks)[0].east == "right"
    assert told(*throws, *blocks, Take(20, "E", ("N1U", "N3U")))[0].east == "bottom"


def test_events_wait_their_turn_and_late_ones_never_turn_time_back():
    telling = Telling("bottom")
    telling.add(Throw(5, "E"), Throw(2, "S"))
    assert telling.tell(3) == [Throw(2, "S")]
    telling.add(Throw(1, "W"))
    assert [(event.by, event.t) for event in telling.tell(9)] == [("W", 3), ("E", 5)]


def test_a_discard_told_while_a_tile_may_have_left_unseen_comes_with_a_blind_spell():
    telling = Telling("bottom")
    telling.add(Discard(8, "E"))
    assert [type(event) for event in telling.tell(9, unsure_s=4)] == [Blind, Discard]
