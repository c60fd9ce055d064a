"""The walls of a bundled clip, with their counts altered."""

from copy import deepcopy
from dataclasses import replace

import pytest

from tests.vision.test_watcher import frames
from wallwatch_engine import Checker
from wallwatch_engine.events import Throw
from wallwatch_vision import building, heights
from wallwatch_vision.building import as_built
from wallwatch_vision.frame import Frame, Grid
from wallwatch_vision.heights import Odd
from wallwatch_vision.watcher import Watcher


@pytest.fixture(scope="module")
def counted():
    watcher = Watcher()
    for t, image in frames("wrong-break", end=1):
        watcher.see(t, picture := image())
    return Frame(0, picture, Grid()), watcher.following.ring.counts


def test_whole_walls_have_no_other_reading(counted):
    walls = as_built(*counted)
    assert (walls.heights, walls.square, walls.alternatives, walls.unlikely) == (None, True, (), ())


@pytest.mark.parametrize(("height", "upper"), [(1, 0.0), (1, 0.8), (3, 0.5)])
def test_a_stack_that_is_probably_not_two_high_earns_no_tick_and_no_alert(
    counted, monkeypatch, height, upper
):
    frame, (first, *others) = counted
    first = deepcopy(first)
    first.sighting.heights[:, round(first.columns[4])] = [
        0.92 * (n == height) + 0.08 * (n == 2) for n in range(4)
    ]
    monkeypatch.setattr(heights, "_upper_chance", lambda _, wall, *__: upper if wall is first else 1.0)
    checker = Checker()
    for event in (as_built(frame, [first, *others]), Throw(1, "E", (1, 3))):
        checker.feed(event)
    assert (checker.findings, checker.status.steps["walls"]) == ([], "unverified")


def test_one_short_wall_may_have_lost_a_stack_in_a_closed_corner(counted):
    frame, (first, *others) = counted
    walls = as_built(frame, [replace(first, columns=first.columns[1:]), *others])
    assert (walls.stacks["E"], walls.unlikely[0]["stacks"]["E"]) == (17, None)


@pytest.mark.parametrize(("agreement", "is_doubted"), [(1, False), (0.67, True)])
def test_a_short_set_is_sure_only_if_every_look_agreed(counted, agreement, is_doubted):
    frame, counts = counted
    walls = as_built(frame, [replace(each, columns=each.columns[1:], agreement=agreement) for each in counts])
    assert (set(walls.stacks.values()), bool(walls.unlikely)) == ({17}, is_doubted)


@pytest.mark.parametrize(
    ("odd", "heights", "is_sure"),
    [
        ([Odd(3, 1, True), Odd(9, 3, True)], {"E3": 1, "E9": 3}, True),
        ([Odd(3, 1, True), Odd(9, 3, False)], {"E3": 1, "E9": None}, True),
        ([Odd(3, 1, True)], {"E3": 1}, False),
        ([Odd(9, 3, True)], {"E9": 3}, False),
        ([Odd(9, 3, False)], {"E9": 3}, False),
        ([Odd(9, 3, False, False)], None, True),
    ],
)
def test_a_low_stack_and_a_high_one_bear_each_other_out(counted, monkeypatch, odd, heights, is_sure):
    frame, counts = counted
    monkeypatch.setattr(building, "odd_heights", lambda _, wall: odd if wall is counts[0] else [])
    walls = as_built(frame, counts)
    assert (walls.heights, not walls.alternatives) == (heights, is_sure)
