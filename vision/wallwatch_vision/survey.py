"""Finds four built walls and counts their stacks."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from wallwatch_models.upper import upper_chances
from wallwatch_vision.frame import Frame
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
        return float(self.sighting.reading.middle[round(column)] + self.sighting.heights[2, round(column)])

    def agrees(self, other: "Count") -> bool:
        moved = max(abs(self.line.start - other.line.start), abs(self.line.end - other.line.end))
        return len(self.columns) == len(other.columns) and moved < 0.3 * self.pitch


def count(frame: Frame, line: Line, pitch: float) -> Count | None:
    """The run of stacks about the middle of the line."""
    strip = Strip.along(line, pitch)
    sighting = strip.look(frame)
    runs: list[list[float]] = []
    for column in sighting.stacks:
        if not runs or column - runs[-1][-1] > 2.6 * WIDE:
            runs.append([])
        runs[-1].append(column)
    columns = max(runs, key=len, default=[])
    if len(columns) < 2 or not sighting.is_clear(columns[0] - WIDE, columns[-1] + WIDE):
        return None
    return Count(strip, sighting, columns)


class Survey:
    """Counts each wall whenever it is in view, for the four are seldom all clear at once."""

    def __init__(self) -> None:
        self._counts: list[list[Count]] = []

    def see(self, frame: Frame, square: list[Line]) -> list[Count] | None:
        """The four walls, once each has been counted alike several times running."""
        pitch = float(np.median([line.length for line in square])) / USUAL_STACKS
        self._counts = [self._recount(frame, line, pitch) for line in square]
        if any(len(counts) < _AGREEING for counts in self._counts):
            return None
        latest = [counts[-1] for counts in self._counts]
        walls = [
            _without_borrowed_ends(each, (latest[n - 1], latest[n - 3])) for n, each in enumerate(latest)
        ]
        return [replace(counted, odd_heights=_odd_heights(frame, counted)) for counted in walls]

    def _recount(self, frame: Frame, line: Line, pitch: float) -> list[Count]:
        earlier = next((c for c in self._counts if c and _lies_on(line, c[-1])), [])
        latest = count(frame, *((earlier[-1].line, earlier[-1].pitch) if earlier else (line, pitch)))
        if latest is None:
            return earlier
        if len(latest.columns) not in STACKS:
            return []
        return [*earlier[1 - _AGREEING :], latest] if earlier and latest.agrees(earlier[-1]) else [latest]


def _lies_on(line: Line, counted: Count) -> bool:
    ends = (counted.line.local(line.start), counted.line.local(line.end))
    return all(abs(end.imag) < 0.6 * counted.pitch for end in ends)


def _without_borrowed_ends(counted: Count, neighbours: tuple[Count, Count]) -> Count:
    """Where walls meet, a stack of one may pass for the other's last. It is the one's that shows it better."""
    columns = list(counted.columns)
    for end in (0, -1):
        place = counted.strip.place(counted.columns[end], counted.asides[end])
        for other in neighbours:
            local = other.line.local(place)
            if abs(local.imag) < 0.55 * other.pitch and 0 < local.real < other.line.length:
                nearest = other.columns[
                    np.abs(np.array(other.columns) - other.strip.local(place)[0]).argmin()
                ]
                if other.plainness(nearest) > counted.plainness(counted.columns[end]):
                    columns.pop(end)
    return replace(counted, columns=columns)


def _odd_heights(frame: Frame, counted: Count) -> dict[int, int]:
    """Stacks that look lower or higher than the two nearest, both along the wall and from close by."""
    odd = {}
    for index, column in enumerate(counted.columns):
        _, one, _, three = counted.sighting.heights[:, round(column)]
        if max(one, three) < 0.5:
            continue
        nearest = sorted(
            range(len(counted.columns)), key=np.abs(np.array(counted.columns) - column).__getitem__
        )[:3]
        aside = float(np.mean([counted.asides[n] for n in nearest[1:]]))
        own, *others = (counted.strip.close_up(frame, counted.columns[n], aside) for n in nearest)
        pair = ([own, own], others) if one > three else (others, [own, own])
        if upper_chances(*pair).max() < 0.05:
            odd[index + 1] = 1 if one > three else 3
    return odd
