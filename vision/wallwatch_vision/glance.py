"""A quick look over the table, with what it shows given as places."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from wallwatch_models import scene
from wallwatch_models.runtime import Floats, Picture
from wallwatch_vision.frame import Frame, Grid

Places = NDArray[np.complex128]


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


class Glance:
    def __init__(self, picture: Picture, grid: Grid) -> None:
        self.reading = scene.read_scene(picture)
        self.cells = grid.coarser(scene.STEP)
        self._fine_cells = grid.coarser(scene.STEP // 2)

    @property
    def cell(self) -> float:
        return abs(self.cells.step)

    def places(self, chosen: NDArray[np.bool_]) -> Places:
        rows, columns = np.nonzero(chosen)
        return np.asarray(self.cells.origin + self.cells.step * (columns + 1j * rows), np.complex128)

    def sample(self, plane: Floats, places: Places, outside: float = 0) -> Floats:
        cells = (places - self.cells.origin) / self.cells.step
        rows, columns = np.rint(cells.imag).astype(int), np.rint(cells.real).astype(int)
        inside = (rows >= 0) & (rows < plane.shape[0]) & (columns >= 0) & (columns < plane.shape[1])
        return np.where(inside, plane[rows * inside, columns * inside], outside).astype(np.float32)

    def covered(self, place: complex, radius: float) -> bool:
        """Whether any part of a player is within `radius` of the place."""
        cell, reach = self.cells.back(place), radius / self.cell
        rows = slice(max(0, round(cell.imag - reach)), max(0, round(cell.imag + reach) + 1))
        columns = slice(max(0, round(cell.real - reach)), max(0, round(cell.real + reach) + 1))
        near = self.reading.person[rows, columns]
        return not near.size or bool(near.max() > 0.5)

    @cached_property
    def dice(self) -> list[complex]:
        return self._peaks(self.reading.dice, 0.2)

    @cached_property
    def open_tiles(self) -> list[complex]:
        return self._peaks(self.reading.open_tiles, 0.3)

    def _peaks(self, odds: Floats, least: float) -> list[complex]:
        """The surest first."""
        tops = (odds > math.log(least / (1 - least))) & (odds >= cv2.dilate(odds, np.ones((3, 3), np.uint8)))
        found = []
        for index in sorted(np.flatnonzero(tops).tolist(), key=lambda index: -odds.flat[index]):
            row, column = divmod(index, odds.shape[1])
            top, left = max(0, row - 1), max(0, column - 1)
            weights = np.exp(odds[top : row + 2, left : column + 2] - odds[row, column])
            rows, columns = np.indices(weights.shape)
            offset = complex((weights * (columns + 1j * rows)).sum() / weights.sum())
            found.append(self._fine_cells(complex(left, top) + offset))
        return found
