"""Scripted hands and looks at one wall, through to takes. Places are in tile widths."""

from tests.vision.test_tracking import CHAIRS, hand, is_outside
from wallwatch_engine.events import Discard
from wallwatch_vision.arms import Arms
from wallwatch_vision.chairs import Chairs
from wallwatch_vision.dealing import Dealing
from wallwatch_vision.ring import Ring
from wallwatch_vision.sighting import WIDE
from wallwatch_vision.stack import Stack
from wallwatch_vision.standing import Standing

NOBODY = {"by": None}


class Straight(Standing):
    def place(self, stack):
        return complex(9.5 - stack.number, 10) * (-1j) ** self.chair

    def was_seen(self, column, since):
        return True


class StraightRing(Ring):
    def __init__(self, walls):
        self.walls, self.pitch, self.is_beyond = walls, 1, is_outside


class Table:
    def __init__(self):
        walls = [
            Straight(chair, [Stack(n, n * WIDE, 0, 2, 0, ["L", "U"]) for n in range(1, 19)], 0)
            for chair in range(4)
        ]
        ring = StraightRing(walls)
        self.arms, self.wall, self.t = Arms(Chairs(0, 1, 1j)), walls[2], 0.0
        self.dealing = Dealing(self.arms, ring, lambda *_: False)
        self.heights, self.told = dict.fromkeys(range(1, 19), 2), []

    def step(self, *hands, is_hidden=False, shown=()):
        self.t += 0.1
        self.arms.follow(self.t, list(hands))
        self.wall.feel(self.arms.hands, 1, self.t)
        for stack in () if is_hidden else self.wall.standing:
            stack.observe(self.t, [height == self.heights[stack.number] for height in range(3)], 1)
        self.dealing.gather(self.t)
        self.told += self.dealing.tell(self.t, list(shown))

    def take(self, chair, heights, at=None, beside=()):
        """Leaves the top wall's stacks at those heights."""
        at, home = complex((at or sum(heights) / len(heights)) - 9.5, -10), CHAIRS[chair] / 2
        for share in (1, 0.66, 0.33, 0, 0, 0, 0, 0.33, 0.66, 1, 1, 1):
            self.step(hand(at + share * (home - at), chair), *beside, is_hidden=not share)
            self.heights |= {} if share else heights
        for _ in range(6):
            self.step()
        return self.told[-1]


def test_a_plain_block_has_no_other_reading():
    take = Table().take(0, {5: 0, 6: 0})
    assert (take.by, take.tiles, take.unlikely) == ("E", ("W5U", "W5L", "W6U", "W6L"), ())


def test_nor_has_a_plain_block_of_three_stacks():
    table = Table()
    table.take(0, {5: 0, 6: 0})
    take = table.take(1, {7: 0, 8: 0, 9: 0})
    assert (take.by, len(take.tiles), take.unlikely) == ("S", 6, ())


def test_a_hand_that_waits_beside_the_block_may_have_taken_it():
    take = Table().take(0, {5: 0, 6: 0}, beside=[hand(-1.2 - 10j, 1)])
    assert take.by == "E"
    assert {"by": "S"} in take.unlikely


def test_a_block_with_an_upper_tile_too_many_may_be_misread():
    table = Table()
    table.take(0, {5: 0, 6: 0})
    assert NOBODY in table.take(1, {7: 0, 8: 0, 9: 1}).unlikely


def test_stacks_that_stood_apart_may_have_gone_to_two_hands():
    table = Table()
    table.take(0, {5: 0, 6: 0})
    assert NOBODY in table.take(1, {7: 0, 9: 0}).unlikely


def test_a_stack_that_the_last_hand_seemed_to_leave_may_have_gone_with_it():
    table = Table()
    half = table.take(0, {5: 0}, at=5.5)
    assert {"tiles": ("W5U", "W5L", "W6U", "W6L")} in half.unlikely
    assert NOBODY in table.take(1, {6: 0, 7: 0, 8: 0}).unlikely


def test_a_discard_is_doubted_only_after_a_hand_seemed_to_leave_the_wall_empty():
    for visits, unlikely in ((0, ()), (1, (NOBODY,))):
        table = Table()
        table.take(0, {5: 0, 6: 0})
        for _ in range(visits):
            table.take(1, {7: 2})
        table.step(shown=[Discard(table.t, "E")])
        assert table.told[-1].unlikely == unlikely
