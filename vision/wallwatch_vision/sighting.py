"""One close look along a wall. Distances along it are in the columns of the strip net's reading."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from wallwatch_models import strip, upper
from wallwatch_models.runtime import Floats, Picture
from wallwatch_vision.frame import Frame, Grid
from wallwatch_vision.glance import Glance
from wallwatch_vision.lines import Line

WIDE = strip.PITCH // strip.STEP
"""Columns to a stack."""


@dataclass(frozen=True)
class Strip:
    grid: Grid
    width: int

    @classmethod
    def along(cls, line: Line, pitch: float, margin: float = 3) -> "Strip":
        """Reaches `margin` stacks past each end of the line."""
        step = line.along * pitch / strip.PITCH
        width = 8 * math.ceil((line.length / pitch + 2 * margin) * strip.PITCH / 8)
        return cls(Grid(line.middle - step * complex(width - 1, strip.ROWS - 1) / 2, step), width)

    @property
    def pitch(self) -> float:
        return abs(self.grid.step) * strip.PITCH

    def cut(self, frame: Frame) -> Picture:
        return frame.cut(self.grid, (self.width, strip.ROWS))

    def thumbnail(self, frame: Frame) -> Picture:
        """The middle of the strip, with two pixels to a stack."""
        small = frame.cut(Grid(self.grid(2 + 18j), self.grid.step * 4), (self.width // 4, 8))
        return np.asarray(cv2.resize(small, (self.width // 8, 4)), np.uint8)

    def close_up(self, frame: Frame, column: float, aside: float) -> Picture:
        step = self.grid.step * strip.PITCH / upper.PITCH
        return frame.cut(Grid(self.place(column, aside) - step * complex(*upper.SIZE) / 2, step), upper.SIZE)

    def place(self, column: float, aside: float = 0) -> complex:
        origin, along, across = self._axes
        return origin + column * along + aside * across

    @cached_property
    def _axes(self) -> tuple[complex, complex, complex]:
        origin = self.grid(complex(strip.STEP - 1, strip.ROWS - 1) / 2)
        return origin, self.grid.step * strip.STEP, self.grid.step * 1j * strip.PITCH

    def local(self, place: complex) -> tuple[float, float]:
        """The column, and the pitches aside."""
        pixel = self.grid.back(place)
        return (pixel.real + 0.5) / strip.STEP - 0.5, (pixel.imag - (strip.ROWS - 1) / 2) / strip.PITCH

    def through(self, columns: Sequence[float], asides: Sequence[float]) -> "Strip":
        """The strip moved sideways, and turned, to run through these points."""
        middle, aside = float(np.mean(columns)), float(np.mean(asides))
        slope = float(np.polyfit(columns, asides, 1)[0]) if len(columns) > 3 else 0
        step = self.grid.step * cmath.rect(1, slope * WIDE)
        return Strip(
            Grid(self.place(middle, aside) - step * self.grid.back(self.place(middle)), step), self.width
        )

    def look(
        self, frame: Frame, glance: Glance, whole: Picture | None = None, span: tuple[float, float] = (0, 1e6)
    ) -> "Sighting":
        """Only the columns in `span` are read. The others count as hidden."""
        picture = self.cut(frame)
        first = min(max(0, int(span[0] * strip.STEP) // 8 * 8), self.width - 64)
        last = min(self.width, max(first + 64, int(span[1] * strip.STEP) // 8 * 8 + 8))
        reading = strip.read_strip(picture, whole, slice(first, last))
        columns = len(reading.hidden)
        across = strip.ROWS / 2 + np.array([[-0.4], [0.4]]) * strip.PITCH
        places = self.grid.origin + self.grid.step * (np.arange(columns) * strip.STEP + 1j * across)
        # From close by, a sleeve and bare cloth can pass for each other. The wider view tells them apart.
        near = glance.sample(glance.near_person, places, outside=1).max(axis=0)
        over = glance.sample(glance.reading.person, places).min(axis=0)
        reading.hidden[:] = np.maximum(reading.hidden * np.minimum(1, 0.25 + 2 * near), 2 * over - 1)
        reading.hidden[: first // strip.STEP] = reading.hidden[last // strip.STEP :] = 1
        if not (frame.shows(self.place(0)) and frame.shows(self.place(columns))):
            reading.hidden[[not frame.shows(self.place(column)) for column in range(columns)]] = 1
        return Sighting(picture, reading)


def smoothed(rows: Floats, width: int) -> Floats:
    return np.asarray(cv2.blur(np.atleast_2d(rows), (width, 1)), np.float32).reshape(rows.shape)


@dataclass(frozen=True)
class Sighting:
    picture: Picture
    reading: strip.StripReading

    @cached_property
    def heights(self) -> Floats:
        """For a stack centred on each column, the chance of each height."""
        return smoothed(self.reading.heights, WIDE // 2 + 1)

    @cached_property
    def seen(self) -> Floats:
        """How well a stack centred on each column could be seen."""
        return 1 - smoothed(self.reading.hidden, WIDE // 2 + 1)

    @cached_property
    def filled(self) -> Floats:
        return np.asarray(1 - self.reading.heights[0], np.float32)

    def is_clear(self, first: float, last: float, least: float = 0.7) -> bool:
        return bool(
            first >= 0 and last < len(self.seen) and self.seen[round(first) : round(last) + 1].min() > least
        )

    @cached_property
    def stacks(self) -> list[float]:
        """The middles of the stacks: the best chain of peaks that lie at least most of a pitch apart."""
        middle = self.reading.middle
        gains = (middle + (1 - self.heights[0]) - 1.15).tolist()
        apart = WIDE * 3 // 4
        best = [0.0] * (len(gains) + apart)
        for column, gain in enumerate(gains):
            best[column + apart] = max(best[column + apart - 1], best[column] + gain)
        found, column = [], len(gains) - 1
        while column >= 0:
            if best[column + apart] > best[column + apart - 1]:
                near = np.arange(max(0, column - 2), min(len(gains), column + 3))
                weights = middle[near] ** 2 + 1e-9
                found.append(float(near @ weights / weights.sum()))
                column -= apart
            else:
                column -= 1
        return found[::-1]
