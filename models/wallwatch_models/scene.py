"""Looks over the whole table, small and as if from above, with a player at each side."""

from typing import NamedTuple

from wallwatch_models.runtime import Floats, Picture, run

SIDE, TILE_PX, CELL = 320, 8, 4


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


def map_scene(picture: Picture) -> SceneMap:
    [cells], [peaks], [kongs] = run("scene", picture[None])
    return SceneMap(cells[0], cells[1], cells[2], cells[3], cells[4:], peaks[0], peaks[1], kongs)
