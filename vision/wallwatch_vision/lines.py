"""Finds the straight runs of wall in a glance, and the four among them that make a square."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wallwatch_vision.glance import Glance, Places

_MOST_LINES = 8
_WIDEST_GAP = 5
"""In cells."""


@dataclass(frozen=True)
class Line:
    start: complex
    end: complex

    @property
    def middle(self) -> complex:
        return (self.start + self.end) / 2

    @cached_property
    def length(self) -> float:
        return abs(self.end - self.start)

    @cached_property
    def along(self) -> complex:
        return (self.end - self.start) / self.length

    def local(self, place: complex) -> complex:
        """How far along from the start, and how far aside."""
        return (place - self.start) / self.along

    def distance(self, place: complex) -> float:
        local = (place - self.start) / self.along
        return abs(
            local if local.real < 0 else local - self.length if local.real > self.length else local.imag
        )


def _longest_run(glance: Glance, places: Places, weights: Places) -> Line:
    """The longest stretch of `places` that is unbroken but for small gaps and arms."""
    middle = complex(np.average(places, weights=abs(weights)))
    along = complex(np.sqrt(((places - middle) ** 2 * abs(weights)).sum() + weights.sum() * glance.cell**2))
    along /= abs(along)
    offsets = np.sort(((places - middle) / along).real).tolist()
    runs = [[offsets[0], offsets[0]]]
    for offset in offsets[1:]:
        gap = np.arange(runs[-1][1], offset, glance.cell)
        is_wide = len(gap) > _WIDEST_GAP
        if is_wide and (glance.sample(glance.reading.person, middle + gap * along) < 0.5).sum() > _WIDEST_GAP:
            runs.append([offset, offset])
        runs[-1][1] = offset
    start, end = max(runs, key=lambda run: run[1] - run[0])
    return Line(middle + (start - glance.cell / 2) * along, middle + (end + glance.cell / 2) * along)


def wall_lines(glance: Glance, is_lenient: bool = False) -> list[Line]:
    """The best supported first. A wall that stands near its owner can pass for their row of tiles."""
    reading = glance.reading
    on_wall = reading.wall + reading.tiles > 0.25 if is_lenient else reading.wall > 0.45
    places, runs = glance.places(on_wall), (reading.run[0] + 1j * reading.run[1])[on_wall]
    runs = runs / (abs(runs) + 1e-6) * np.maximum(reading.wall[on_wall], 0.1)
    lines: list[Line] = []
    while len(places) >= 8 and len(lines) < _MOST_LINES:
        seeds = slice(None, None, len(places) // 40 + 1)
        along = np.sqrt(runs[seeds] / abs(runs[seeds]))[:, None]
        aside = abs(((places - places[seeds, None]) / along).imag)
        parallel = (runs / along**2).real > 0.7 * abs(runs)
        agreeing = parallel & (aside < 2.5 * glance.cell)
        best = int(agreeing.sum(axis=1).argmax())
        chosen = agreeing[best]
        for _ in range(2):
            line = _longest_run(glance, places[chosen], runs[chosen])
            local = (places - line.start) / line.along
            near = parallel[best] & (abs(local.imag) < 2.5 * glance.cell)
            chosen = near if near.any() else chosen
        if line.length > 5 * glance.cell:
            lines.append(line)
        used = chosen & (local.real > -glance.cell) & (local.real < line.length + glance.cell)
        used = used if used.any() else chosen
        places, runs = places[~used], runs[~used]
    return lines


def _crossing(a: Line, b: Line) -> complex:
    start = a.local(b.start)
    heading = b.along / a.along
    return b.start - b.along * start.imag / heading.imag


def _as_square(lines: tuple[Line, ...]) -> list[Line] | None:
    centre = sum(line.middle for line in lines) / 4
    # Each wall runs from its owner's right to left, which is clockwise on the screen.
    turned = [line if line.local(centre).imag > 0 else Line(line.end, line.start) for line in lines]
    turned.sort(key=lambda line: -float(np.angle(line.along)))
    longest = max(line.length for line in turned)
    for line, following in zip(turned, [*turned[1:], turned[0]], strict=True):
        if (line.along / following.along).imag < 0.85 or line.length < 0.6 * longest:
            return None
        seen_from_wall = line.local(centre) / longest
        if not 0.15 < seen_from_wall.imag < 1.1 or not 0 < seen_from_wall.real < line.length / longest:
            return None
    return turned


def square_of(lines: list[Line]) -> list[Line] | None:
    """Four walls in the order of their owners' turns, starting with any of them."""
    return next(filter(None, map(_as_square, itertools.combinations(lines[:6], 4))), None)


def are_alike(square: list[Line]) -> bool:
    """Whether no wall is shorter than a slanted view or a miscount would make it."""
    lengths = [line.length for line in square]
    return min(lengths) > 0.8 * max(lengths)


def centre_of(square: list[Line]) -> complex:
    return sum(_crossing(a, b) for a, b in zip(square, [*square[1:], square[0]], strict=True)) / 4
