"""Looks over the whole table, small and as if from above, with a player at each side."""

from typing import NamedTuple

import cv2
import numpy as np

from wallwatch_models.runtime import Floats, Picture, run

SIDE, TILE_PX, CELL = 320, 8, 4
VIEWS = 8
"""The ways of turning and mirroring a square. The net has learnt them all, and errs differently in each."""


class SceneMap(NamedTuple):
    """Chances, one for each cell."""

    wall: Floats
    loose: Floats
    """Standing or face-down tiles that are no part of a wall."""
    person: Floats
    standing: Floats
    """Those of the loose tiles that stand on end."""
    fingers: Floats
    """A plane for each chair, counter-clockwise from the bottom. It peaks where that player's fingers are."""
    dice: Floats
    faces: Floats
    """These peak at each die and each face-up tile, in cells of half the size."""
    kongs: Floats
    """And this, in whole cells, at each four tiles that lie face down in a line."""


def map_scene(picture: Picture, view: int = 0) -> SceneMap:
    """The net is shown one of the `VIEWS`, and its map is turned back."""
    is_transposed, is_mirrored, is_upside_down = (view >> bit & 1 for bit in range(3))
    shown = cv2.transpose(picture) if is_transposed else picture
    if is_mirrored or is_upside_down:
        shown = cv2.flip(shown, is_mirrored - 2 * is_mirrored * is_upside_down)

    def turned_back(planes: Floats) -> Floats:
        planes = planes[..., :: 1 - 2 * is_upside_down, :: 1 - 2 * is_mirrored]
        return np.ascontiguousarray(planes.swapaxes(-1, -2) if is_transposed else planes)

    cells, peaks, kongs = (turned_back(each[0]) for each in run("scene", shown[None]))
    chairs = 2 * is_upside_down + (-1) ** (is_mirrored + is_upside_down) * (np.arange(4) ^ is_transposed)
    return SceneMap(cells[0], cells[1], cells[2], cells[3], cells[4:][chairs % 4], peaks[0], peaks[1], kongs)
