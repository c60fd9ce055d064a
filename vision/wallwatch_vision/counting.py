"""Counts the stacks of one wall in one look."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wallwatch_vision.frame import Frame
from wallwatch_vision.glance import Glance
from wallwatch_vision.lines import Line
from wallwatch_vision.sighting import WIDE, Sighting, Strip

_PLAIN_SEAM = 0.75


@dataclass(frozen=True)
class Count:
    """One wall, seen from end to end."""

    strip: Strip
    sighting: Sighting
    columns: list[float]
    agreement: float = 1.0
    """The share of the latest looks that gave this count."""

    @cached_property
    def asides(self) -> list[float]:
        return [float(self.sighting.reading.aside[round(column)]) for column in self.columns]

    @cached_property
    def line(self) -> Line:
        slope, offset = np.polyfit(self.columns, self.asides, 1).tolist()
        first, last = self.columns[0] - WIDE / 2, self.columns[-1] + WIDE / 2
        return Line(
            self.strip.place(first, offset + slope * first), self.strip.place(last, offset + slope * last)
        )

    @property
    def pitch(self) -> float:
        return float(np.median(np.diff(self.columns))) / WIDE * self.strip.pitch

    @property
    def is_countable(self) -> bool:
        """Whether most looks agree, and the stacks fill the wall: one missed or doubled leaves odd steps."""
        steps = np.diff(self.columns)
        # In a slanted view the steps shrink along the wall.
        usual = np.array([np.median(steps[max(0, n - 3) : n + 4]) for n in range(len(steps))])
        between = [
            self.sighting.filled[round(a) : round(b) + 1]
            for a, b in zip(self.columns, self.columns[1:], strict=False)
        ]
        filled = np.array([part.mean() for part in between]) * steps
        return bool(self.agreement > 0.55 and (steps / usual).min() > 0.74 and (filled / usual).max() < 1.4)

    @property
    def seams(self) -> list[float]:
        """How plainly each stack stands apart from its neighbours, from 0 to 1."""
        return [float(self.sighting.reading.middle[round(column)]) for column in self.columns]

    @property
    def is_plain(self) -> bool:
        return self.agreement > 0.8 and min(self.seams) > _PLAIN_SEAM and self.is_seen(0.6, beyond=1)

    def is_seen(self, least: float, beyond: int = 0) -> bool:
        """From end to end, and that many stacks beyond."""
        reach = (0.5 + beyond) * WIDE
        return self.sighting.is_clear(self.columns[0] - reach, self.columns[-1] + reach, least)

    def plainness(self, column: float) -> float:
        return float(
            self.sighting.reading.middle[round(column)] + 1 - self.sighting.heights[0, round(column)]
        )

    def agrees(self, other: "Count") -> bool:
        moved = max(abs(self.line.start - other.line.start), abs(self.line.end - other.line.end))
        return len(self.columns) == len(other.columns) and moved < 0.3 * self.pitch


def count(frame: Frame, glance: Glance, line: Line, pitch: float, least_seen: float = 0.6) -> Count | None:
    """The run of stacks about the middle of the line."""
    strip = Strip.along(line, pitch)
    sighting = strip.look(frame, glance)
    runs: list[list[float]] = []
    for column in sighting.stacks:
        if not runs or column - runs[-1][-1] > 2.6 * WIDE:
            runs.append([])
        runs[-1].append(column)
    columns = max(runs, key=len, default=[])
    # The net guesses that a wall goes on under a hand.
    seen = [n for n, column in enumerate(columns) if sighting.seen[round(column)] > 0.5]
    counted = Count(strip, sighting, columns[seen[0] : seen[-1] + 1] if seen else [])
    return counted if len(counted.columns) > 1 and counted.is_seen(least_seen) else None
