"""Reads along one wall, straightened into a strip."""

from dataclasses import dataclass

import cv2
import numpy as np

from wallwatch_models.runtime import Floats, Picture, run

PITCH = 16
"""Pixels from one stack to the next, give or take a sixth."""
ROWS = 64
STEP = 2
"""Pixels for each column of a reading."""


@dataclass(frozen=True)
class StripReading:
    heights: Floats
    """Four rows: the chance of no tile, and of one, two and three."""
    hidden: Floats
    middle: Floats
    """Peaks at the middle of each stack."""
    face_up: Floats
    spare: Floats
    """The chance that a tile lies face down beside the stack."""
    aside: Floats
    """How far the wall lies below the strip's centre line, in pitches."""


def read_strip(strip: Picture, whole: Picture | None = None) -> StripReading:
    """`whole` is the same strip as it looked with every stack in place. Its width is a multiple of 8."""
    both = cv2.merge([strip, np.zeros_like(strip) if whole is None else whole])
    [[rows]] = run("strip", both[None])
    return StripReading(rows[:4], *rows[4:])
