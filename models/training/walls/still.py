"""A labelled picture of a table, rendered or real. Places are pixels, as complex numbers."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from training.table.raster import Array

LOOSE, PERSON, NO_WALL, UNKNOWN = 1, 2, 3, 4
"""Values of a still's `regions`. Of much of a real picture it is known only that no wall stands there."""


@dataclass(frozen=True)
class LabelledWall:
    """Every place for a stack, in order, with those whose tiles have gone."""

    places: Array
    """The middle of each stack's top, were it two high."""
    steps: Array
    """One tile's width along the wall."""
    sizes: Array
    """One tile's width, not foreshortened."""
    heights: Array
    tops: Array
    """The middle of each stack's top as it stands."""
    is_counted: bool = True
    """Otherwise only the wall's line is known, and the stacks are spaced by guess."""
    marks: Array | None = None
    """Rows of whether each stack shows a face, and whether its upper tile lies beside it."""


@dataclass(frozen=True)
class Still:
    jpeg: bytes
    walls: list[LabelledWall]
    size: float
    """The usual width of a tile."""
    png: bytes
    """`regions`, at half the picture's size."""
    decoys: list[tuple[complex, complex, float]] = field(default_factory=list)
    """The ends and tile size of lines that only look like walls."""
    is_real: bool = False
    is_close: bool = False
    """What it was made to show is at its middle."""
    whole: "Still | None" = None
    """The same view before any tile was taken."""

    def picture(self) -> Array:
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR))

    def regions(self) -> Array:
        return np.asarray(cv2.imdecode(np.frombuffer(self.png, np.uint8), cv2.IMREAD_GRAYSCALE))


def coded(picture: Array, suffix: str, *options: int) -> bytes:
    return cv2.imencode(suffix, picture, options)[1].tobytes()
