"""Cuts the small pictures that the face and pip nets look at, in training and in use alike."""

import math
from typing import cast

import cv2
import numpy as np

from wallwatch_models.runtime import Picture

Spot = tuple[float, float, float]
"""A centre, x then y, and a size, in pixels. The picture's corner is (0, 0)."""


def cut(
    image: Picture,
    centre: tuple[float, float],
    span: tuple[float, float],
    size: tuple[int, int],
    turn: float = 0.0,
) -> Picture:
    """A window of `span` pixels (across, down), turned clockwise by `turn` radians, at `size` pixels.

    A negative span mirrors the window. Past the picture's edge, the edge repeats.
    """
    x, y = centre
    step_x, step_y = span[0] / size[0], span[1] / size[1]
    # Warping only samples, so a large object is first averaged down or its fine lines would alias.
    shrink = int(min(abs(step_x), abs(step_y)) + 0.4)
    if shrink > 1:
        reach = math.hypot(*span) / 2 + shrink
        left, top = max(0, int(x - reach)), max(0, int(y - reach))
        near = image[top : max(0, int(y + reach)), left : max(0, int(x + reach))]
        rows, columns = near.shape[0] // shrink, near.shape[1] // shrink
        if rows and columns:
            near = near[: rows * shrink, : columns * shrink]
            image = cast(Picture, cv2.resize(near, (columns, rows), interpolation=cv2.INTER_AREA))
            x, y, step_x, step_y = (x - left) / shrink, (y - top) / shrink, step_x / shrink, step_y / shrink
    cos, sin = math.cos(turn), math.sin(turn)
    a, b, c, d = cos * step_x, -sin * step_y, sin * step_x, cos * step_y
    u, v = (size[0] - 1) / 2, (size[1] - 1) / 2
    source = np.array([[a, b, x - 0.5 - a * u - b * v], [c, d, y - 0.5 - c * u - d * v]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cast(Picture, cv2.warpAffine(image, source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def turned(x: float, y: float, turn: float) -> tuple[float, float]:
    """A step within a window that was cut at `turn`, as a step in the picture."""
    cos, sin = math.cos(turn), math.sin(turn)
    return cos * x - sin * y, sin * x + cos * y
