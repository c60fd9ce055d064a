"""Finds four built walls and counts their stacks."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wallwatch_models.upper import upper_chances
from wallwatch_vision.frame import Frame
from wallwatch_vision.glance import Glance
from wallwatch_vision.lines import Line
from wallwatch_vision.sighting import WIDE, Sighting, Strip

USUAL_STACKS = 18
"""Sets the scale of the first look at a wall, and nothing else: the count is what that look shows."""
STACKS = range(12, 25)
_AGREEING = 3


@dataclass(frozen=True)
class Count:
    """One wall, seen from end to end."""

    strip: Strip
    sighting: Sighting
    columns: list[float]
    odd_heights: dict[int, int] = field(default_factory=dict)
    """By stack number."""

    @cached_property
    def asides(self) -> list[float]:
        return [float(self.sighting.reading.aside[round(column)]) for column in self.columns]

    @cached_property
    def line(self) -> Line:
        slope, offset = np.polyfit(self.columns, self.asides, 1)
        first, last = self.columns[0] - WIDE / 2, self.columns[-1] + WIDE / 2
        return Line(
            self.strip.place(first, offset + slope * first), self.strip.place(last, offset + slope * last)
        )

    @property
    def pitch(self) -> float:
        return float(np.median(np.diff(self.columns))) / WIDE * self.strip.pitch

    @property
    def is_regular(self) -> bool:
        """Whether the stacks fill the wall: one missed, or one counted twice, leaves odd steps."""
        steps = np.diff(self.columns)
        usual = np.median(steps)
        between = [
            self.sighting.filled[round(a) : round(b) + 1]
            for a, b in zip(self.columns, self.columns[1:], strict=False)
        ]
        filled = np.array([part.mean() for part in between]) * steps
        return bool(steps.min() > 0.74 * usual and filled.max() < 1.4 * usual)

    def plainness(self, column: float) -> float:
        return float(
            self.sighting.reading.middle[round(column)] + 1 - self.sighting.heights[0, round(column)]
        )

    def agrees(self, other: "Count") -> bool:
        moved = max(abs(self.line.start - other.line.start), abs(self.line.end - other.line.end))
        return len(self.columns) == len(other.columns) and moved < 0.3 * self.pitch


def count(frame: Frame, glance: Glance, line: Line, pitch: float) -> Count | None:
    """The run of stacks about the middle of the line."""
    strip = Strip.along(line, pitch)
    sighting = strip.look(frame, glance)
    runs: list[list[float]] = []
    for column in sighting.stacks:
        if not runs or column - runs[-1][-1] > 2.6 * WIDE:
            runs.append([])
        runs[-1].append(column)
    columns = max(runs, key=len, default=[])
    if len(columns) < 2 or not sighting.is_clear(columns[0] - WIDE / 2, columns[-1] + WIDE / 2, 0.6):
        return None
    return Count(strip, sighting, columns)


class _Tally(NamedTuple):
    latest: Count
    times: int


class Survey:
    """Counts each wall whenever it is in view, for the four are seldom all clear at once."""

    def __init__(self) -> None:
        self._tallies: list[_Tally] = []

    def see(self, frame: Frame, glance: Glance, square: list[Line]) -> list[Count] | None:
        """The four walls, once each has been counted alike several times running."""
        pitch = float(np.median([line.length for line in square])) / USUAL_STACKS
        earlier = [
            next((each for each in self._tallies if _lies_on(line, each.latest)), None) for line in square
        ]
        fresh = [
            count(frame, glance, *((tally.latest.line, tally.latest.pitch) if tally else (line, pitch)))
            for line, tally in zip(square, earlier, strict=True)
        ]
        fresh = [counted and _with_doubtful_ends(counted) for counted in fresh]
        known = [counted or (tally and tally.latest) for counted, tally in zip(fresh, earlier, strict=True)]
        self._tallies = []
        for n, (counted, tally) in enumerate(zip(fresh, earlier, strict=True)):
            if counted:
                counted = _without_borrowed_ends(counted, filter(None, (known[n - 1], known[n - 3])))
                tally = _Tally(counted, tally.times + 1 if tally and counted.agrees(tally.latest) else 1)
            if tally and len(tally.latest.columns) in STACKS:
                self._tallies.append(tally)
        if len(self._tallies) < 4 or min(tally.times for tally in self._tallies) < _AGREEING:
            return None
        return [replace(each.latest, odd_heights=_odd_heights(frame, each.latest)) for each in self._tallies]


def _with_doubtful_ends(counted: Count) -> Count:
    """A stack in a closed corner may be taken for the next wall's, by both walls."""
    first, last = counted.columns[0], counted.columns[-1]
    before, after = 2 * first - counted.columns[1], 2 * last - counted.columns[-2]
    heights = counted.sighting.heights
    is_there = [
        0 <= round(end) < heights.shape[1] and heights[0, round(end)] < 0.8 for end in (before, after)
    ]
    return replace(
        counted, columns=[*[before] * int(is_there[0]), *counted.columns, *[after] * int(is_there[1])]
    )


def _lies_on(line: Line, counted: Count) -> bool:
    ends = (counted.line.local(line.start), counted.line.local(line.end))
    return all(abs(end.imag) < 0.6 * counted.pitch for end in ends)


def _without_borrowed_ends(counted: Count, neighbours: Iterable[Count]) -> Count:
    """Where two walls claim one stack, it goes to the one that shows it more plainly."""
    borrowed = set()
    for other, (end, inner) in itertools.product(neighbours, ((0, 1), (-1, -2))):
        place = counted.strip.place(counted.columns[end], counted.asides[inner])
        local = other.line.local(place)
        if abs(local.imag) < 0.7 * other.pitch and 0 < local.real < other.line.length:
            nearest = other.columns[np.abs(np.array(other.columns) - other.strip.local(place)[0]).argmin()]
            if other.plainness(nearest) > counted.plainness(counted.columns[end]):
                borrowed.add(counted.columns[end])
    return replace(counted, columns=[column for column in counted.columns if column not in borrowed])


def _odd_heights(frame: Frame, counted: Count) -> dict[int, int]:
    """Stacks that look lower or higher than the two nearest, both along the wall and from close by."""
    odd = {}
    for index, column in enumerate(counted.columns):
        _, one, _, three = counted.sighting.heights[:, round(column)]
        if one < 0.97 and three < 0.4:
            continue
        nearest = sorted(
            range(len(counted.columns)), key=np.abs(np.array(counted.columns) - column).__getitem__
        )[:3]
        level = float(np.mean([counted.asides[n] for n in nearest[1:]]))
        chances = []
        # A stack that only juts out looks low against its neighbours' line, but not against its own.
        for asides in ([level] * 3, [counted.asides[n] for n in nearest]):
            own, *others = (
                counted.strip.close_up(frame, counted.columns[n], aside)
                for n, aside in zip(nearest, asides, strict=True)
            )
            chances += upper_chances(
                *(([own, own], others) if one > three else (others, [own, own]))
            ).tolist()
        if max(chances) < (0.02 if one > three else 0.3):
            odd[index + 1] = 1 if one > three else 3
    return odd
