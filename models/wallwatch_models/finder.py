"""Proposes where face-up tiles and dice may be in a photograph.

The net knows only a narrow range of sizes, which keeps it small. It is run on a pyramid of scales.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple, cast

import cv2
import numpy as np

from wallwatch_models.runtime import Picture, run

Box = tuple[float, float, float, float]

STRIDE = 4
EXTENTS = (14.0, 30.0)
"""The sizes that the net knows: the side of a square of the box's area."""
USUAL_EXTENT = math.sqrt(EXTENTS[0] * EXTENTS[1])

_LEVEL_STEP = math.sqrt(2)
_MOST_PIXELS = 6_500_000
_BAND, _BAND_MARGIN = 512, 48
_MOST_PROPOSALS = 1500


class Proposal(NamedTuple):
    box: Box
    score: float


def propose(image: Picture, least_score: float) -> tuple[list[Proposal], list[Proposal]]:
    """Likely tiles and likely dice, best first. One object may be proposed at several scales."""
    kinds: tuple[list[Proposal], list[Proposal]] = ([], [])
    for level in _pyramid(image):
        zoom_x, zoom_y = image.shape[1] / level.shape[1], image.shape[0] / level.shape[0]
        for kind, (left, top, right, bottom), score in _peaks(level, least_score):
            kinds[kind].append(
                Proposal((left * zoom_x, top * zoom_y, right * zoom_x, bottom * zoom_y), score)
            )
    tiles, dice = (sorted(kind, key=lambda found: -found.score)[:_MOST_PROPOSALS] for kind in kinds)
    return tiles, dice


def propose_dice(image: Picture, least_score: float) -> list[Proposal]:
    """At the picture's own scale alone, best first."""
    peaks = _peaks(cast(Picture, cv2.convertScaleAbs(image, alpha=_gain(image))), least_score)
    return sorted((Proposal(box, score) for kind, box, score in peaks if kind), key=lambda each: -each.score)


def _gain(image: Picture) -> float:
    """The net does not even out exposure for itself."""
    return float(np.clip(235 / max(1.0, float(np.percentile(image[::4, ::4], 99.9))), 1, 4))


def _pyramid(image: Picture) -> Iterator[Picture]:
    rows, columns = image.shape[:2]
    gain = _gain(image)
    scale = min(_LEVEL_STEP, math.sqrt(_MOST_PIXELS / (rows * columns)))
    while min(rows, columns) * scale >= EXTENTS[0]:
        size = (round(columns * scale), round(rows * scale))
        level = cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        yield cast(Picture, cv2.convertScaleAbs(level, alpha=gain))
        scale /= _LEVEL_STEP


def _peaks(level: Picture, least_score: float) -> Iterator[tuple[int, Box, float]]:
    """Runs the net band by band, which bounds its memory."""
    for start in range(0, len(level), _BAND):
        top = max(0, start - _BAND_MARGIN)
        band = level[top : start + _BAND + _BAND_MARGIN]
        band = np.pad(band, ((0, -band.shape[0] % 8), (0, -band.shape[1] % 8), (0, 0)), mode="edge")
        (heat,), (shapes,) = run("finder", band[None])
        for kind, scores in enumerate(heat):
            peaks = (scores >= least_score) & (scores == cv2.dilate(scores, np.ones((3, 3), np.uint8)))
            for row, column in np.argwhere(peaks).tolist():
                if start <= top + row * STRIDE < start + _BAND:
                    right, down, wider, taller = shapes[:, row, column].tolist()
                    x, y = (column + 0.5 + right) * STRIDE, top + (row + 0.5 + down) * STRIDE
                    across, up = USUAL_EXTENT * math.exp(wider) / 2, USUAL_EXTENT * math.exp(taller) / 2
                    yield kind, (x - across, y - up, x + across, y + up), float(scores[row, column])
