"""The walls of a bundled clip, with their counts altered."""

from dataclasses import replace

import pytest

from tests.vision.test_watcher import frames
from wallwatch_vision import building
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
        ([Odd(9, 3, False)], None, True),
    ],
)
def test_a_low_stack_and_a_high_one_bear_each_other_out(counted, monkeypatch, odd, heights, is_sure):
    frame, counts = counted
    monkeypatch.setattr(building, "odd_heights", lambda _, wall: odd if wall is counts[0] else [])
    walls = as_built(frame, counts)
    assert (walls.heights, not walls.alternatives) == (heights, is_sure)
