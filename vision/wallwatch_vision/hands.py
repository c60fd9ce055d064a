"""Finds each hand in a glance."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from wallwatch_vision.glance import Glance, Places

_LEAST, _LEAST_PART = 2.5, 3.5
"""Areas, in square tile widths."""
_APART = 0.75
"""Between the ways home of two hands that touch."""


class Found(NamedTuple):
    fingers: complex
    home: complex
    """The way from the hand to its owner's chair. Its size, up to 1, is how sure that is."""
    colour: tuple[float, ...]
    """The logarithms of the hand's mean blue, green and red."""


def find_hands(glance: Glance, pitch: float) -> list[Found]:
    reading = glance.reading
    labels = cv2.connectedComponents((reading.hand > 0.5).view(np.uint8), connectivity=4)[1]
    rows, columns = at = np.divmod(np.flatnonzero(labels), labels.shape[1])
    blobs, colours = labels[at], glance.colours[at].astype(np.float32)
    places = glance.cells.origin + glance.cells.step * (columns + 1j * rows)
    homes = (reading.home[0][at] + 1j * reading.home[1][at]).astype(np.complex128)
    square = (pitch / glance.cell) ** 2
    found = []
    for blob in np.flatnonzero(np.bincount(blobs) > _LEAST * square):
        for hand in _parted(np.flatnonzero(blobs == blob), homes, _LEAST_PART * square):
            home, cells = complex(homes[hand].sum()) / len(hand), places[hand]
            tips = cells[(cells * home.conjugate()).real.argsort()[: len(hand) * 2 // 5 + 1]]
            colour = tuple(math.log(total / len(hand) + 8) for total in colours[hand].sum(axis=0).tolist())
            found.append(Found(complex(tips.sum()) / len(tips), home, colour))
    return found


def _parted(blob: NDArray[np.intp], homes: Places, least: float) -> list[NDArray[np.intp]]:
    """Two hands that touch make one blob, whose parts lead to different chairs."""
    if len(blob) < 4 * least:
        return [blob]
    offsets = homes[blob] - homes[blob].sum() / len(blob)
    spread = complex(offsets @ offsets) / len(blob)
    if abs(spread) < (_APART / 3) ** 2:
        return [blob]
    is_one = (offsets / spread**0.5).real > 0
    parts = [blob[is_one], blob[~is_one]]
    if min(map(len, parts)) < least or abs(homes[parts[0]].mean() - homes[parts[1]].mean()) < _APART:
        return [blob]
    return parts
