"""Maps a picture whose tiles may be of any size."""

from functools import partial
from typing import NamedTuple, cast

import cv2
import numpy as np

from wallwatch_models.runtime import Picture, side_by_side
from wallwatch_models.stacks import Numbers, Places
from wallwatch_models.walls import CELL, TILE_PX, WallMap, map_walls

_PROBES_PX = (208, 400, 768)
"""Longer sides that between them suit tiles from a tenth of the picture to a hundredth."""
_LOOKS_PX = (16.0, 12.5, 10.0)
"""The widths of tile at which the picture is then mapped."""
_LONGEST_PX = 1600


class Mapped(NamedTuple):
    planes: WallMap
    """Lengths in it are in the picture's pixels."""
    cell: float
    """The side of a cell, likewise."""

    def ridge_along(self, line: Places) -> Numbers:
        """The highest within a cell to either side. A wall that crosses the line does not count."""
        way = np.exp(1j * np.angle(line[-1] - line[0]))
        ridge = self.planes.ridge * (1 + np.cos(np.angle(self.planes.run / way**2))) / 2
        cells = (line + 0.5 + 0.5j) / self.cell - 0.5 - 0.5j + 1j * way * np.linspace(-1, 1, 5)[:, None]
        x, y = cells.real.astype(np.float32), cells.imag.astype(np.float32)
        return np.asarray(cv2.remap(ridge, x, y, cv2.INTER_LINEAR).max(0), float)

    def scattered(self, plane: np.ndarray, area: float) -> Places:
        """A place for each `area` of the picture, in pixels, that the plane marks."""
        rows, columns = np.nonzero(plane > 0.5)
        step = area / self.cell**2
        each = np.arange(step / 2, len(rows), step).astype(int)
        return np.asarray((columns[each] + 0.5 + 1j * (rows[each] + 0.5)) * self.cell)


def mapped(picture: Picture, is_quick: bool) -> Mapped:
    longer = max(picture.shape[:2])
    size = _tile_size(picture)
    zooms = [
        min(tile_px / size, _LONGEST_PX / longer) for tile_px in (_LOOKS_PX[1:2] if is_quick else _LOOKS_PX)
    ]
    looks = [_look(picture, zoom, mirror=n % 2 == 1) for n, zoom in enumerate(zooms)]
    shape = looks[0].ridge.shape[::-1]

    def mean(planes: list[np.ndarray]) -> np.ndarray:
        return np.asarray(np.mean([cv2.resize(plane, shape) for plane in planes], 0))

    ridge = mean([look.ridge for look in looks])

    def on_ridge(planes: list[np.ndarray]) -> np.ndarray:
        return np.asarray(
            mean([p * look.ridge for p, look in zip(planes, looks, strict=True)]) / (ridge + 1e-9)
        )

    planes = WallMap(
        ridge=ridge,
        loose=mean([look.loose for look in looks]),
        person=mean([look.person for look in looks]),
        run=on_ridge([look.run.real for look in looks]) + 1j * on_ridge([look.run.imag for look in looks]),
        pitch=on_ridge([look.pitch for look in looks]),
        size=on_ridge([look.size for look in looks]),
    )
    return Mapped(planes, longer / max(shape))


def _look(picture: Picture, zoom: float, *, mirror: bool = False) -> WallMap:
    columns, rows = (CELL * max(1, round(side * zoom / CELL)) for side in picture.shape[1::-1])
    resized = cv2.resize(
        picture, (columns, rows), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    )
    if mirror:
        look = WallMap._make(plane[:, ::-1] for plane in map_walls(cast(Picture, resized[:, ::-1])))
        look = look._replace(run=look.run.conj())
    else:
        look = map_walls(cast(Picture, resized))
    return look._replace(pitch=look.pitch / zoom, size=look.size / zoom)


def _tile_size(picture: Picture) -> float:
    """The median of the widths along whatever looks most like a wall."""
    sizes, weights = [], []
    zooms = [side / max(picture.shape[:2]) for side in _PROBES_PX]
    for zoom, look in zip(zooms, side_by_side(partial(_look, picture), zooms), strict=True):
        tile_px = look.size * zoom
        is_known = (tile_px > 1.1 * TILE_PX[0]) & (tile_px < TILE_PX[1] / 1.1)
        sizes.append(look.size.ravel())
        weights.append((look.ridge**6 * (is_known + 0.1) / tile_px**2).ravel() + 1e-12)
    order = np.concatenate(sizes).argsort()
    below = np.concatenate(weights)[order].cumsum()
    return float(np.concatenate(sizes)[order[below.searchsorted(below[-1] / 2)]])
