"""The net that maps a whole picture: where walls run, and what else is on the table."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from wallwatch_models.runtime import Floats, Picture, run

CELL = 4
TILE_PX = (6.5, 20.0)
"""The widths of tile that the net knows."""
USUAL_PX = 12.0
_MULTIPLE = 16


class WallMap(NamedTuple):
    """One value for each cell of the picture. The first three are chances."""

    ridge: Floats
    """The middle line of a wall's top."""
    loose: Floats
    """A tile that is in no wall."""
    person: Floats
    run: NDArray[np.complex64]
    """The square of the wall's direction, which is the same from either end."""
    pitch: Floats
    """Pixels from one stack to the next."""
    size: Floats
    """A tile's width in pixels, not foreshortened."""


def map_walls(picture: Picture) -> WallMap:
    rows, columns = picture.shape[:2]
    padded = cv2.copyMakeBorder(picture, 0, -rows % _MULTIPLE, 0, -columns % _MULTIPLE, cv2.BORDER_CONSTANT)
    planes = run("walls", padded[None])[0][0, :, : -(-rows // CELL), : -(-columns // CELL)]
    ridge, loose, person = 0.5 + 0.5 * np.tanh(planes[:3] / 2)
    pitch, size = USUAL_PX * np.exp(planes[5:].clip(-2, 2))
    return WallMap(ridge, loose, person, planes[3] + 1j * planes[4], pitch, size)
