"""Looks over the whole table, small: walls, other tiles, arms, dice and face-up tiles."""

from dataclasses import dataclass

from wallwatch_models.runtime import Floats, Picture, run

PITCH = 8
"""The width of a tile in pixels that the net knows best. It copes with 5 to 13."""
STEP = 4
"""Pixels for each cell of a reading."""
MULTIPLE = 32


@dataclass(frozen=True)
class SceneReading:
    wall: Floats
    tiles: Floats
    """Standing or face-down tiles that are no part of a wall."""
    person: Floats
    hand: Floats
    run: Floats
    """Two planes: the cosine and sine of twice the wall's angle."""
    home: Floats
    """Two planes: the direction from an arm to its owner's chair."""
    dice: Floats
    open_tiles: Floats
    """Log-odds that peak at each die and at each face-up tile, in cells of half the size."""


def read_scene(picture: Picture) -> SceneReading:
    """Both sides of `picture` are multiples of `MULTIPLE`."""
    [masks], [directions], [peaks] = run("scene", picture[None])
    return SceneReading(
        masks[0], masks[1], masks[2], masks[3], directions[:2], directions[2:], peaks[0], peaks[1]
    )
