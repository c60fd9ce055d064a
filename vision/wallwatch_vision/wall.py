"""Follows one wall from the moment it was counted: where its stacks are, and which tiles have left."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from wallwatch_models.runtime import Picture
from wallwatch_vision import sliding
from wallwatch_vision.frame import Frame, Grid
from wallwatch_vision.glance import Glance
from wallwatch_vision.sighting import WIDE, Sighting, Strip
from wallwatch_vision.stack import Stack, Step
from wallwatch_vision.survey import Count

HOLD_S = 0.4
"""A change must last this long: a block that is lifted and put straight back is no take."""
PATIENCE_S = 1.5
"""How long to wait for a sight of what would confirm a change."""
_REST_S = 1.0
_GAP = 0.33 * WIDE
_SLID = 2


class Move(NamedTuple):
    """Tiles of one stack, gone or come back between two looks."""

    wall: int
    number: int
    levels: tuple[str, ...]
    place: complex
    since: float
    until: float
    is_return: bool = False


@dataclass
class _Stray:
    """A stack where none should be."""

    column: float
    height: int
    since: float
    looks: int = 1


class Wall:
    def __init__(self, chair: int, counted: Count, t: float) -> None:
        self.chair = chair
        self.strip = counted.strip
        self._whole = counted.sighting.picture
        heights = counted.sighting.heights[:, np.rint(counted.columns).astype(int)]
        self.odd_heights = {
            number: height
            for number, chances in enumerate(heights.T, 1)
            for height in (1, 3)
            if chances[height] > 0.97
        }
        self.stacks = [
            Stack(number, column, aside, 1, t, ["L"], t)
            if self.odd_heights.get(number) == 1
            else Stack(number, column, aside, 2, t, ["L", "U"], t)
            for number, (column, aside) in enumerate(zip(counted.columns, counted.asides, strict=True), 1)
        ]
        self.built = len(self.stacks)
        self._built_steps = np.diff(counted.columns)
        self._last: Picture | None = None
        self._read_s = t
        self._sliding: dict[Stack, int] = {}
        self._strays: list[_Stray] = []
        self._column_seen_s = np.full(len(counted.sighting.seen), t)
        self.moved_s = -math.inf

    @property
    def standing(self) -> list[Stack]:
        return [stack for stack in self.stacks if stack.height]

    @property
    def is_unsettled(self) -> bool:
        return bool(self._sliding or any(stack.looks for stack in self.stacks) or self._strays)

    def place(self, stack: Stack) -> complex:
        return self.strip.place(stack.column, stack.aside)

    def is_hidden(self, stack: Stack) -> bool:
        return stack.looked_s < self._read_s

    def see(self, frame: Frame, glance: Glance, hands: list[complex]) -> None:
        t = frame.t
        for column, aside in map(self.strip.local, hands):
            for stack in self.stacks if abs(aside) < 4 else ():
                if abs(complex((column - stack.column) / WIDE, aside)) < 3.5:
                    stack.touched_s = t
        if not self._is_worth_a_look(frame):
            return
        sighting = self.strip.look(frame, self._whole)
        found = sliding.shifts(sighting, self.standing)
        if self._follow_sideways(glance, found, t):
            sighting = self.strip.look(frame, self._whole)
            found = sliding.shifts(sighting, self.standing)
        self._read_s = t
        self._column_seen_s[sighting.seen > 0.7] = t
        self._follow_along(sighting, found, t)
        for stack in self.standing:
            self._observe(stack, sighting, t)
        self._note_strays(sighting, found, t)

    def _is_worth_a_look(self, frame: Frame) -> bool:
        """Only if the strip has changed, or has not been read for a while."""
        grid = Grid(self.strip.grid(8j), self.strip.grid.step * 2)
        small = frame.cut(grid, (self.strip.width // 2, 24))
        small = np.asarray(cv2.resize(small, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), np.uint8)
        if self._last is not None and not self.is_unsettled and frame.t - self._read_s < _REST_S:
            change = cv2.absdiff(small, self._last).max(axis=(0, 2))
            columns = [round(stack.column / 4) for stack in self.standing]
            if (
                not columns
                or change[max(0, columns[0] - 3) : columns[-1] + 4].max(initial=0) < 6 + small.mean() / 10
            ):
                for stack in self.standing:
                    if not self.is_hidden(stack):
                        stack.seen_s = stack.looked_s = frame.t
                return False
        self._last = small
        return True

    def _follow_sideways(self, glance: Glance, found: list[int | None], t: float) -> bool:
        """Moves the strip after a wall that has been pushed aside or turned."""
        standing = self.standing
        if not standing:
            return False
        columns, asides = np.array([(stack.column, stack.aside) for stack in standing]).T
        if found.count(None) >= min(3, len(found)) and (pushed := self._pushed_aside(glance)) is not None:
            asides = pushed
        elif np.abs(asides).max() < 0.5:
            return False
        slope, offset = np.polyfit(columns, asides, 1) if len(standing) > 3 else (0.0, asides.mean())
        if np.abs(offset + slope * columns).max() < 0.3:
            return False
        middle = columns.mean()
        step = self.strip.grid.step * np.exp(1j * slope * WIDE)
        pixel = self.strip.grid.back(self.strip.place(middle))
        self.strip = Strip(
            Grid(complex(self.strip.place(middle, offset + slope * middle) - step * pixel), complex(step)),
            self.strip.width,
        )
        for stack, aside in zip(standing, asides - offset - slope * columns, strict=True):
            stack.aside = float(aside)
        self.moved_s = t
        return True

    def _pushed_aside(self, glance: Glance) -> np.ndarray | None:
        """How far aside each stack lies, if the glance shows a wall beside where this one was."""
        columns = np.array([stack.column for stack in self.standing])
        places = np.array([self.strip.place(column) for column in columns])
        along = self.strip.grid.step / abs(self.strip.grid.step)
        offsets, slopes = np.meshgrid(
            np.arange(-6, 6.1, 0.33), np.arange(-0.3, 0.31, 0.05) if len(columns) > 5 else [0.0]
        )
        asides = offsets.reshape(-1, 1) + slopes.reshape(-1, 1) * (columns - columns.mean()) / WIDE
        reading = glance.reading
        parallel = reading.wall * (reading.run[0] * (along**2).real + reading.run[1] * (along**2).imag > 0.4)
        support = glance.sample(parallel, places + asides * 1j * along * self.strip.pitch).mean(axis=1)
        here = glance.sample(np.maximum(parallel, 0.3 * reading.person), places).mean()
        best = int(support.argmax())
        return (
            asides[best]
            if support[best] > max(0.4, here + 0.25) and np.abs(asides[best]).max() > 0.7
            else None
        )

    def _follow_along(self, sighting: Sighting, found: list[int | None], t: float) -> None:
        """Believes a slide once both ends of the piece have been seen twice in their new places."""
        before, self._sliding = self._sliding, {}
        pairs = zip(self.standing, found, strict=True)
        for has_slid, group in itertools.groupby(pairs, lambda pair: abs(pair[1] or 0) >= _SLID):
            piece = {stack: shift or 0 for stack, shift in group}
            if not has_slid:
                continue
            places = [stack.column + shift for stack, shift in piece.items()]
            is_seen = all(
                sighting.is_clear(end - WIDE / 2, end + WIDE / 2) for end in (places[0], places[-1])
            )
            if is_seen and all(abs(before.get(stack, 999) - shift) <= 1 for stack, shift in piece.items()):
                for stack, place in zip(piece, places, strict=True):
                    stack.column = min(sighting.stacks, key=lambda peak: abs(peak - place), default=place)
                    stack.column = stack.column if abs(stack.column - place) < 2 else place
                    stack.forget(stack.seen_s)
                self.moved_s = t
            else:
                self._sliding |= piece

    def _observe(self, stack: Stack, sighting: Sighting, t: float) -> None:
        column = round(stack.column)
        if not 0 <= column < len(sighting.seen) or (seen := float(sighting.seen[column])) < 0.5:
            stack.touched_s = t
            return
        none, one, two, three = sighting.heights[:, column].tolist()
        spare = float(sighting.reading.spare[column]) if len(stack.levels) == stack.height == 2 else 0.0
        stack.observe(t, (none, one * (1 - spare), two + three + one * spare), seen**2)
        if seen > 0.9 and none < 0.1:
            stack.aside += 0.5 * (float(sighting.reading.aside[column]) - stack.aside)
            stack.face_up_looks = stack.face_up_looks + 1 if sighting.reading.face_up[column] > 0.5 else 0

    def _note_strays(self, sighting: Sighting, found: list[int | None], t: float) -> None:
        explained = [
            stack.column + self._sliding.get(stack, 0)
            for stack, shift in zip(self.standing, found, strict=True)
            if shift is not None
        ]
        earlier = self._strays
        self._strays = [
            stray
            for stray in earlier
            if sighting.seen[round(stray.column)] <= 0.8 and t - stray.since < PATIENCE_S
        ]
        for peak in sighting.stacks:
            chances = sighting.heights[:, round(peak)]
            is_plain = (
                sighting.seen[round(peak)] > 0.8
                and chances[0] < 0.15
                and sighting.reading.face_up[round(peak)] < 0.5
            )
            if is_plain and all(abs(peak - column) > 0.7 * WIDE for column in explained):
                stray = next((s for s in earlier if abs(s.column - peak) < 2), _Stray(peak, 1, t, 0))
                self._strays = [other for other in self._strays if other is not stray]
                self._strays.append(_Stray(peak, 1 if chances[1] > 0.5 else 2, stray.since, stray.looks + 1))

    def moves(self, t: float) -> list[Move]:
        """The changes that have become sure."""
        moves = []
        for stray in list(self._strays):
            if stray.looks >= 3 and t - stray.since >= HOLD_S:
                moves += self._explain(stray, t)
        for stack in self.standing:
            while (step := stack.step()) and self._is_confirmed(stack, step, t):
                moves.append(self._accept(stack, step))
        return [move for move in moves if move.levels]

    def _accept(self, stack: Stack, step: Step) -> Move:
        if step.height < stack.height:
            levels = [stack.levels.pop() for _ in range(min(stack.height - step.height, len(stack.levels)))]
        else:
            levels = [level for level in "LU" if level not in stack.levels][: step.height - stack.height]
            stack.levels += levels
        move = Move(
            self.chair,
            stack.number,
            tuple(levels),
            self.place(stack),
            step.since,
            step.until,
            step.height > stack.height,
        )
        stack.accept(step)
        if not stack.height:
            stack.forget(step.until)
        return move

    def _is_confirmed(self, stack: Stack, step: Step, t: float) -> bool:
        if not step.is_sure or t - step.until < HOLD_S or stack in self._sliding:
            return False
        if t - step.until > PATIENCE_S:
            return True
        if step.height == 0:
            # Stacks that slid away would show beyond an end of the wall.
            ends = [self.standing[0].column - WIDE, self.standing[-1].column + WIDE]
            return all(
                self._seen_since(end, step.until) for end in ends if abs(end - stack.column) > 4.5 * WIDE
            )
        # An upper tile may only have been set down beside its stack.
        return all(abs(stray.column - stack.column) > 2 * WIDE for stray in self._strays)

    def _seen_since(self, column: float, t: float) -> bool:
        return bool(self._column_seen_s[min(max(round(column), 0), len(self._column_seen_s) - 1)] >= t)

    def _explain(self, stray: _Stray, t: float) -> list[Move]:
        """A stray is an upper tile set down beside its stack, or tiles put back."""
        for stack in self.standing if stray.height == 1 else ():
            step = stack.step()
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
        if not gone or abs(gone[0].column - stray.column) > WIDE or t - stray.since < 2 * HOLD_S:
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
        steps = filter(None, (stack.step() for stack in self.standing))
        return min((step.since for step in steps), default=math.inf)

    def gaps(self) -> list[int]:
        """The stacks after which the whole wall has been opened since it was counted."""
        if len(self.standing) != self.built or len(self.stacks) != self.built:
            return []
        widening = np.diff([stack.column for stack in self.stacks]) - self._built_steps
        return [number for number, growth in enumerate(widening, 1) if growth > _GAP]
