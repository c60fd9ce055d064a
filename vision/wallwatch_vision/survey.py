"""Finds four built walls and counts their stacks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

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
        return [counts[-1] for counts in self._counts]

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
