"""One picture, addressed by places on the table."""

from functools import cache, cached_property

import cv2
import numpy as np

from wallwatch_models.runtime import Floats, Picture
from wallwatch_models.scene import CELL, SIDE, TILE_PX, SceneMap
from wallwatch_models.stacks import Numbers, Places
from wallwatch_vision.evidence import CHAIRS, FAINTEST_HAND
from wallwatch_vision.geometry.homography import Homography


@cache
def grid(cell: int) -> Homography:
    """From the cells of a scene map, or its picture's pixels, to the table."""
    return Homography.similarity(cell / TILE_PX, ((cell - 1) / 2 - SIDE / 2) / TILE_PX * (1 + 1j))


CELLS = grid(CELL)(np.arange(SIDE // CELL) + 1j * np.arange(SIDE // CELL)[:, None])
CELL_AREA = (CELL / TILE_PX) ** 2
OUTWARD = (CELLS / CHAIRS[:, None, None]).real
"""How far toward each chair a cell lies."""
_MIDDLE = abs(CELLS) < 8
_AROUND = np.mgrid[-1:2, -1:2].reshape(2, 1, 9)


def in_half_cells(cells: np.ndarray) -> np.ndarray:
    """The maps of dice and faces are twice as fine as the others."""
    return cells.repeat(2, 0).repeat(2, 1)


def sample(plane: Floats | Picture, places: Places) -> Floats:
    """`plane` covers the scene, at any resolution."""
    cell = SIDE // len(plane)
    if not places.size:
        return np.zeros(places.shape, np.float32)
    at = (places * (TILE_PX / cell) + (SIDE - cell + 1) / 2 / cell * (1 + 1j)).astype(np.complex64)
    rows = at.reshape(-1, places.shape[-1])
    values = cv2.remap(plane, rows.real, rows.imag, cv2.INTER_LINEAR)
    return np.asarray(values, np.float32).reshape(places.shape + plane.shape[2:])


def peaks(planes: Floats, least: float, reach: int = 1) -> tuple[np.ndarray, Places, Floats]:
    """The plane, place and height of each, the highest first."""
    side, sheet = planes.shape[-1], planes.reshape(-1, planes.shape[-1])
    if not len(high := np.flatnonzero(sheet >= least)):
        return high, np.zeros(0, complex), np.zeros(0, np.float32)
    high = high[sheet.take(high) == cv2.dilate(sheet, np.ones((2 * reach + 1,) * 2, np.uint8)).take(high)]
    tops = high[np.argsort(-sheet.take(high), kind="stable")]
    numbers, cells = np.divmod(tops[:, None], side**2)
    rows, columns = np.divmod(cells, side) + _AROUND
    is_within = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < side)
    weights = sheet.take((numbers * side + rows) * side + columns, mode="wrap") ** 3 * is_within
    middles = ((columns + 1j * rows) * weights).sum(1) / weights.sum(1)
    return numbers[:, 0], grid(SIDE // side)(middles), sheet.take(tops)


class Frame:
    def __init__(self, t: float, image: Picture, plane: Homography, small: Picture, scene: SceneMap) -> None:
        """`plane` maps the level of the walls' tops into the image. `scene` was read from `small`."""
        self.t, self.image, self.plane, self.small, self.scene = t, image, plane, small, scene

    @cached_property
    def fingers(self) -> tuple[Places, Numbers]:
        """Two places for each chair, and how sure each is."""
        planes, places, sureness = self.scene.fingers, np.zeros((4, 2), complex), np.zeros((4, 2))
        chairs, found, heights = peaks(planes, FAINTEST_HAND, reach=3)
        for chair in range(4):
            own = np.flatnonzero(chairs == chair)[:2]
            places[chair, : len(own)], sureness[chair, : len(own)] = found[own], heights[own]
        return places, sureness

    @cached_property
    def shaded(self) -> Floats:
        """Near enough to a player for a shadow, or something carried, to pass for the wall or its absence."""
        return np.asarray(
            cv2.dilate(self.scene.person, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))), np.float32
        )

    @cached_property
    def kongs(self) -> Floats:
        """Four of something in a line, where the net also sees tiles that lie flat."""
        flat = cv2.blur((self.scene.loose - self.scene.standing).clip(0), (3, 3))
        return np.asarray(np.sqrt(self.scene.kongs * flat.clip(0)))

    @cached_property
    def heaped(self) -> float:
        return float(np.count_nonzero((self.scene.loose > 0.5) & _MIDDLE) * CELL_AREA)

    def is_touched(self, places: Places, reach: float) -> np.ndarray:
        fingers, sureness = self.fingers
        return np.asarray((abs(places[:, None] - fingers[sureness > 0]) < reach).any(1))

    def shows(self, places: Places) -> np.ndarray:
        pixels, (rows, columns) = self.plane(places), self.image.shape[:2]
        return np.asarray(
            (pixels.real > 0) & (pixels.real < columns) & (pixels.imag > 0) & (pixels.imag < rows)
        )
