"""Finds and counts the walls in one photograph."""

import numpy as np

from wallwatch_engine.names import SIDES
from wallwatch_models.runtime import Picture
from wallwatch_vision.counting import Count, count
from wallwatch_vision.frame import Frame, Grid
from wallwatch_vision.glance import Glance, Window
from wallwatch_vision.lines import Line, wall_lines
from wallwatch_vision.view import StackView, WallView

_SIDES_PX = (128, 192, 288, 416)
"""The picture's shorter side at each glance, since a tile may be of any size."""
_PITCHES_PX = (6.0, 8.0, 11.0)
_FARTHEST = 2.3
"""No tile of one picture is more than this many times the size of another."""
_LEAST_STACKS = 4
_LEAST_CLARITY = 0.45


def find_walls(image: Picture) -> list[WallView]:
    frame = Frame(0, image, Grid())
    rows, columns = image.shape[:2]
    counts = []
    for side in _SIDES_PX:
        step = max(min(rows, columns) / side, max(rows, columns) / 1024)
        window = Window.around(0, complex(columns, rows), step)
        glance = Glance(window.cut(frame), window.grid)
        for line in wall_lines(glance):
            tries = filter(None, (count(frame, glance, line, pitch * step) for pitch in _PITCHES_PX))
            best = max(tries, key=_worth, default=None)
            if best and (again := count(frame, glance, best.line, best.pitch)):
                best = max(best, again, key=_worth)
            if best and len(best.columns) >= _LEAST_STACKS and _clarity(best) > _LEAST_CLARITY:
                counts.append(best)
    kept: list[Count] = []
    for counted in sorted(counts, key=_worth, reverse=True):
        is_in_scale = not kept or 1 / _FARTHEST < counted.pitch / kept[0].pitch < _FARTHEST
        if is_in_scale and not any(_lies_within(counted.line, other) for other in kept):
            kept.append(counted)
    return [_view(counted, complex(columns, rows) / 2) for counted in kept]


def _clarity(counted: Count) -> float:
    return float(np.mean(counted.seams))


def _worth(counted: Count) -> float:
    return counted.line.length * _clarity(counted) ** 2


def _lies_within(line: Line, other: Count) -> bool:
    middle = other.line.local(line.middle)
    return 0 < middle.real < other.line.length and abs(middle.imag) < 1.5 * other.pitch


def _view(counted: Count, centre: complex) -> WallView:
    line = counted.line
    places = [counted.strip.place(c, aside) for c, aside in zip(counted.columns, counted.asides, strict=True)]
    heights = (counted.sighting.heights[1:, np.rint(counted.columns).astype(int)].argmax(axis=0) + 1).tolist()
    if line.local(centre).imag < 0:
        line, places, heights = Line(line.end, line.start), places[::-1], heights[::-1]
    stacks = tuple(
        StackView(number, (place.real, place.imag), height, False)
        for number, (place, height) in enumerate(zip(places, heights, strict=True), 1)
    )
    side = SIDES[round(-np.angle(-line.along) / (np.pi / 2)) % 4]
    return WallView(side, ((line.start.real, line.start.imag), (line.end.real, line.end.imag)), stacks)
