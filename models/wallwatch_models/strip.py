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


def read_strip(strip: Picture, whole: Picture | None = None, part: slice = slice(None)) -> StripReading:
    """`whole` is the same strip as it looked with every stack in place.

    Only `part` of the width, a multiple of 8 pixels, is read. The rest is given as empty.
    """
    both = cv2.merge([strip[:, part], np.zeros_like(strip[:, part]) if whole is None else whole[:, part]])
    [[read]] = run("strip", both[None])
    rows = np.zeros((len(read), strip.shape[1] // STEP), np.float32)
    first = (part.start or 0) // STEP
    rows[0], rows[:, first : first + read.shape[1]] = 1, read
    return StripReading(rows[:4], *rows[4:])
