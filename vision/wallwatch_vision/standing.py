"""What is believed about one wall's stacks, and when a change in them has become sure."""

import itertools
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from wallwatch_vision.lines import Line
from wallwatch_vision.sighting import WIDE
from wallwatch_vision.stack import Stack, Step
from wallwatch_vision.tracking import Hand

HOLD_S = 0.4
"""A change must last this long: a block that is lifted and put straight back is no take."""
PATIENCE_S = 1.5
"""How long to wait for a sight of what would confirm a change."""
RETURN_S = 4.0
MID_WALL = 3
_WITHIN_REACH, _WITHIN_GRASP = 3.5, 2.5
_GRASPING, _PASSING = 25.0, 60.0
"""In tile widths a second. A hand that is passing touches nothing."""


class Move(NamedTuple):
    """Tiles of one stack, gone or come back between two looks."""

    wall: int
    number: int
    levels: tuple[str, ...]
    place: complex
    since: float
    until: float
    is_return: bool = False
    is_mid_wall: bool = False
    """With `MID_WALL` whole stacks on both sides, where no deal takes from."""
    is_doubtful: bool = False
    """The stack may only have slid, or its wall was miscounted."""


@dataclass
class Stray:
    """A stack where none should be."""

    column: float
    height: int
    since: float
    seen_s: float
    looks: int


class Standing(ABC):
    def __init__(self, chair: int, stacks: list[Stack], t: float) -> None:
        self.chair, self.stacks, self.built = chair, stacks, len(stacks)
        self.is_counted = True
        self.read_s, self.handled_s, self.moved_s = t, t, -math.inf
        self._sliding: dict[Stack, int] = {}
        self._strays: list[Stray] = []

    @abstractmethod
    def place(self, stack: Stack) -> complex: ...

    @abstractmethod
    def was_seen(self, column: float, since: float) -> bool: ...

    @property
    def standing(self) -> list[Stack]:
        return [stack for stack in self.stacks if stack.height]

    def is_hidden(self, stack: Stack) -> bool:
        return stack.looked_s < self.read_s

    def handle(self, stacks: list[Stack], t: float) -> None:
        for stack in stacks:
            stack.touched_s = stack.handled_s = t
            if stack.height or t - stack.seen_s < 3 * RETURN_S:
                self.handled_s = t

    def feel(self, hands: list[Hand], pitch: float, t: float) -> None:
        """Notes which stacks have a hand near, and on which a hand has stopped."""
        line = Line(self.place(self.stacks[0]), self.place(self.stacks[-1]))
        for hand in hands:
            if hand.speed > _PASSING or line.distance(hand.fingers) > (_WITHIN_REACH + 1) * pitch:
                continue
            for stack in self.stacks:
                off = abs(hand.fingers - self.place(stack)) / pitch
                if off < _WITHIN_REACH:
                    self.handle([stack], t)
                if off < _WITHIN_GRASP and hand.speed < _GRASPING:
                    stack.grasped_s = t

    def note_stray(self, column: float, height: int, t: float) -> None:
        old = next((each for each in self._strays if abs(each.column - column) < 2), Stray(0, 0, t, t, 0))
        self._strays = [each for each in self._strays if each is not old]
        self._strays.append(Stray(column, height, old.since, t, old.looks + 1))

    def moves(self, t: float) -> list[Move]:
        """The changes that have become sure."""
        moves = []
        for stray in list(self._strays):
            if stray.looks >= 3 and t - stray.since >= HOLD_S:
                moves += self._explain(stray, t)
        for stack in [stack for stack in self.stacks if stack.looks and stack.height]:
            while (step := stack.step) and self._is_confirmed(stack, step, t):
                moves.append(self._accept(stack, step))
        return [move for move in moves if move.levels]

    def _accept(self, stack: Stack, step: Step) -> Move:
        if step.height < stack.height:
            levels = [stack.levels.pop() for _ in range(min(stack.height - step.height, len(stack.levels)))]
        else:
            levels = [level for level in "LU" if level not in stack.levels][: step.height - stack.height]
            stack.levels += levels
        place, is_return = self.place(stack), step.height > stack.height
        move = Move(
            self.chair,
            stack.number,
            tuple(levels),
            place,
            step.since,
            step.until,
            is_return,
            self._is_mid_wall(stack),
            self.moved_s > step.since or not self.is_counted,
        )
        stack.accept(step)
        if not stack.height:
            stack.forget(step.until)
        return move

    def _is_mid_wall(self, stack: Stack) -> bool:
        near = (other for other in self.stacks if 0 < abs(other.number - stack.number) <= MID_WALL)
        return all(other.is_whole for other in near)

    def _is_confirmed(self, stack: Stack, step: Step, t: float) -> bool:
        if not step.is_sure or t - step.until < HOLD_S:
            return False
        if t - step.until > PATIENCE_S and (stack not in self._sliding or len(self._sliding) < 3):
            return True
        if stack in self._sliding:
            return False
        if step.height == 0:
            # Stacks that slid away would show beyond an end of the wall.
            ends = [self.standing[0].column - WIDE, self.standing[-1].column + WIDE]
            return all(self.was_seen(end, step.until) for end in ends if abs(end - stack.column) > 4.5 * WIDE)
        # An upper tile may only have been set down beside its stack.
        return all(abs(stray.column - stack.column) > 2 * WIDE for stray in self._strays)

    def _explain(self, stray: Stray, t: float) -> list[Move]:
        """A stray is an upper tile set down beside its stack, or tiles put back."""
        for stack in self.standing if stray.height == 1 else ():
            step = stack.step
            if step and (stack.height, step.height) == (2, 1) and abs(stack.column - stray.column) < 2 * WIDE:
                stack.accept(step)
                self.stacks.append(Stack(stack.number, stray.column, stack.aside, 1, t, stack.levels, t))
                self.stacks.sort(key=lambda each: each.column)
                self._strays.remove(stray)
                return []
        gone = [
            stack for stack in self.stacks if not stack.levels and self._fits_between(stack, stray.column)
        ]
        gone.sort(key=lambda each: abs(each.column - stray.column))
        if not gone or abs(gone[0].column - stray.column) > WIDE:
            return []
        stack = gone[0]
        self._strays.remove(stray)
        stack.column, stack.looked_s = stray.column, t
        return [
            self._accept(
                stack, Step(max(stack.seen_s, stray.since - PATIENCE_S), stray.since, stray.height, True)
            )
        ]

    def _fits_between(self, gone: Stack, column: float) -> bool:
        return all((other.number < gone.number) == (other.column < column) for other in self.standing)

    def waiting_since(self) -> float:
        """The earliest time at which a change that is not yet sure may have happened."""
        steps = filter(None, [stack.step for stack in self.stacks if stack.looks and stack.height])
        return min((step.since for step in steps), default=math.inf)

    def ends(self) -> list[Stack]:
        """The stacks next to those that have gone."""
        pairs = itertools.pairwise(self.stacks)
        return [a if a.height else b for a, b in pairs if bool(a.height) != bool(b.height)]
