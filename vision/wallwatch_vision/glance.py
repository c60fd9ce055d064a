"""A quick look over the table, with what it shows given as places."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from wallwatch_models import scene
from wallwatch_models.runtime import Floats, Picture
from wallwatch_vision.frame import Frame, Grid

Places = NDArray[np.complex128]
_CLOSE_PITCH = 12


@dataclass(frozen=True)
class Window:
    """The part of the table that is glanced at."""

    grid: Grid
    size: tuple[int, int]

    @classmethod
    def around(cls, low: complex, high: complex, step: float) -> "Window":
        span = (high - low) / step
        width, height = (
            max(1, round(side / scene.MULTIPLE)) * scene.MULTIPLE for side in (span.real, span.imag)
        )
        return cls(Grid((low + high - step * complex(width - 1, height - 1)) / 2, step), (width, height))

    def cut(self, frame: Frame) -> Picture:
        return frame.cut(self.grid, self.size)


@dataclass(frozen=True)
class Cover:
    """Where the players are."""

    cells: Grid
    is_person: NDArray[np.bool_]

    def reaches(self, place: complex, radius: float) -> bool:
        """Whether any part of a player is within `radius` of the place, or the place is out of sight."""
        cell, reach = self.cells.back(place), radius / abs(self.cells.step)
        rows = slice(max(0, round(cell.imag - reach)), max(0, round(cell.imag + reach) + 1))
        columns = slice(max(0, round(cell.real - reach)), max(0, round(cell.real + reach) + 1))
        near = self.is_person[rows, columns]
        return not near.size or bool(near.any())


class Glance:
    def __init__(self, picture: Picture, grid: Grid) -> None:
        self.reading = scene.read_scene(picture)
        self._picture, self._grid = picture, grid
        self.cells = grid.coarser(scene.STEP)
        self.cover = Cover(self.cells, self.reading.person > 0.5)
        self._fine_cells = grid.coarser(scene.STEP // 2)

    @property
    def cell(self) -> float:
        return abs(self.cells.step)

    def places(self, chosen: NDArray[np.bool_]) -> Places:
        rows, columns = np.nonzero(chosen)
        return np.asarray(self.cells.origin + self.cells.step * (columns + 1j * rows), np.complex128)

    def sample(self, plane: Floats, places: Places, outside: float = 0) -> Floats:
        if not places.size:
            return np.zeros(places.shape, np.float32)
        cells = ((places - self.cells.origin) * (1 / self.cells.step)).reshape(-1, places.shape[-1])
        columns, rows = cells.real.astype(np.float32), cells.imag.astype(np.float32)
        values = cv2.remap(plane, columns, rows, cv2.INTER_NEAREST, borderValue=[outside])
        return np.asarray(values, np.float32).reshape(places.shape)

    def grain(self, centre: complex, radius: float) -> complex:
        """The fourth power of the direction that straight edges share, walls and players aside.

        Its size, up to 1, says how well they agree. Beyond the walls those edges are mostly the table's.
        """
        smooth = cv2.GaussianBlur(self._picture, (0, 0), 1.2).astype(np.float32).sum(axis=2)
        slopes = cv2.Scharr(smooth, -1, 1, 0) + 1j * cv2.Scharr(smooth, -1, 0, 1)
        busy = cv2.dilate(np.maximum(self.reading.wall, self.reading.person), np.ones((5, 5), np.uint8))
        rows, columns = np.indices(smooth.shape)
        distance = abs(columns + 1j * rows - self._grid.back(centre)) * abs(self._grid.step)
        slopes = slopes[(cv2.resize(busy, smooth.shape[::-1]) < 0.2) & (distance < radius)]
        sizes = abs(slopes) + 1e-6
        return complex(((slopes / sizes) ** 4 * sizes**2).sum() / ((sizes**2).sum() + 1e-6))

    @property
    def colours(self) -> Picture:
        """One pixel for each cell."""
        return self._picture[scene.STEP // 2 :: scene.STEP, scene.STEP // 2 :: scene.STEP]

    @cached_property
    def near_person(self) -> Floats:
        return np.asarray(cv2.dilate(self.reading.person, np.ones((5, 5), np.uint8)), np.float32)

    @cached_property
    def dice(self) -> list[complex]:
        return self._peaks(self.reading.dice, 0.2)

    @cached_property
    def open_tiles(self) -> list[complex]:
        """Standing tiles may show their faces too, to a camera that is not straight above."""
        peaks = self._peaks(self.reading.open_tiles, 0.17)
        standing = self.sample(self.reading.tiles, np.array(peaks, np.complex128)) > 0.5
        return [peak for peak, is_standing in zip(peaks, standing, strict=True) if not is_standing]

    def _peaks(self, odds: Floats, least: float) -> list[complex]:
        """The surest first."""
        likely = odds > math.log(least / (1 - least))
        if not likely.any():
            return []
        tops = likely & (odds >= cv2.dilate(odds, np.ones((3, 3), np.uint8)))
        found = []
        for index in sorted(np.flatnonzero(tops).tolist(), key=lambda index: -odds.flat[index]):
            row, column = divmod(index, odds.shape[1])
            top, left = max(0, row - 1), max(0, column - 1)
            weights = np.exp(odds[top : row + 2, left : column + 2] - odds[row, column])
            across, down = weights.sum(axis=0).tolist(), weights.sum(axis=1).tolist()
            offset = complex(*(sum(n * w for n, w in enumerate(each)) for each in (across, down))) / sum(down)
            found.append(self._fine_cells(complex(left, top) + offset))
        return found


def glance_closely(frame: Frame, centre: complex, widths: float, pitch: float) -> Glance:
    reach = widths * pitch * (1 + 1j)
    window = Window.around(centre - reach, centre + reach, pitch / _CLOSE_PITCH)
    return Glance(window.cut(frame), window.grid)


def look_closer(
    frame: Frame, places: list[complex], pitch: float, peaks: Callable[[Glance], list[complex]]
) -> list[complex]:
    """Finds the same things again at a larger scale, where two that touch can be told apart."""
    found: list[complex] = []
    centres: list[complex] = []
    for place in places:
        if all(abs(place - centre) > 2.2 * pitch for centre in centres):
            fresh = peaks(glance_closely(frame, place, 4, pitch))
            found += [
                p
                for p in fresh
                if abs(p - place) < 3 * pitch and all(abs(p - c) >= 3 * pitch for c in centres)
            ]
            centres.append(place)
    return found
