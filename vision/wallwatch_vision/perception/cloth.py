"""Remembers the table as it first showed, so that what has been put on it can be told from its printing."""

import cv2
import numpy as np

from wallwatch_models.runtime import Floats
from wallwatch_models.scene import CELL, SIDE, TILE_PX
from wallwatch_vision.perception.frame import CELLS, Frame, grid, in_half_cells

CHANGE = 30
"""In grey levels."""
_RAISED = 0.45


class Cloth:
    def __init__(self) -> None:
        self.picture = np.zeros((SIDE, SIDE, 3), np.uint8)
        """Each place as it was first seen, and black where that was with a die."""
        self._is_unseen = np.ones(CELLS.shape, bool)
        self._has_changed = np.zeros(CELLS.shape, bool)

    def renew(self) -> None:
        """Or else a tile that lies where one lay in an earlier hand would seem always to have been there."""
        self._is_unseen[:] = True

    def see(self, frame: Frame) -> None:
        is_clear = frame.shaded < 0.3
        if (is_new := self._is_unseen & is_clear).any():
            cv2.copyTo(frame.small, is_new.repeat(CELL, 0).repeat(CELL, 1).view(np.uint8), self.picture)
            self._is_unseen &= ~is_new
        change = cv2.cvtColor(cv2.absdiff(frame.small, self.picture), cv2.COLOR_BGR2GRAY)
        change = cv2.resize(change, None, None, 2 / CELL, 2 / CELL, cv2.INTER_AREA)
        self._has_changed = (change > CHANGE) & in_half_cells(is_clear)

    def raised(self, heat: Floats, where: np.ndarray | None = None) -> Floats:
        """The net hardly sees a die on a pattern, or a pale face, so a faint peak will do if it is new."""
        is_new = self._has_changed if where is None else self._has_changed & in_half_cells(where)
        return np.asarray(np.power(heat, _RAISED, heat.copy(), where=is_new))

    def forget(self, place: complex) -> None:
        pixel = complex(grid(1).inverse()(place))
        cv2.circle(self.picture, (round(pixel.real), round(pixel.imag)), TILE_PX // 2, (0, 0, 0), -1)
