"""Measures how much cannot be seen of the cloth before each row, where bonus tiles and melds are laid."""

import numpy as np

from wallwatch_models.scene import SIDE, TILE_PX
from wallwatch_vision.evidence import CHAIRS, TILE_AREA
from wallwatch_vision.perception.frame import CELL_AREA, CELLS, OUTWARD, Frame

_VEILED_S, _LOST_S, _LEAST_ROW = 1.0, 3.0, 4
_EDGE, _BORDER = SIDE / TILE_PX / 2, 1.5
"""Of the scene, in tile widths. The net sees little in the border."""
_BEFORE = (OUTWARD > 9) & (abs(CELLS) < 1.25 * OUTWARD)
_BY_CHAIR = [CELLS[before] / way for before, way in zip(_BEFORE, CHAIRS, strict=True)]
_CORNERS = np.array([-9j, 9j]) - 1.5
"""Of that cloth, from the middle of the row."""


class Veils:
    def __init__(self, t: float) -> None:
        self._clear_s = np.full(CELLS.shape, t)
        self._rows = [(0.0, _EDGE)] * 4
        """The slope of each, and how far out it passes before the middle of its wall."""
        self._row_s = [t] * 4

    def see(self, frame: Frame) -> None:
        self._clear_s[frame.scene.person < 0.5] = frame.t

    def areas(self, frame: Frame) -> tuple[float, ...]:
        """In square tile widths."""
        areas, is_veiled = list[float](), self._clear_s < frame.t - _VEILED_S
        # A face that peeps from under a hand cannot be read, however little of it is hidden.
        is_peeping = (frame.scene.faces[::2, ::2] > 0.3) & (frame.shaded > 0.4)
        for chair, (before, cells) in enumerate(zip(_BEFORE, _BY_CHAIR, strict=True)):
            # Walls may stand askew to the table, and so a row to them.
            if len(row := cells[frame.scene.loose[before] > 0.5]) * CELL_AREA > _LEAST_ROW:
                offsets = row - (middle := row.mean())
                slope = offsets.real @ offsets.imag / (offsets.imag @ offsets.imag + len(row))
                self._rows[chair] = slope, middle.real - slope * middle.imag
                self._row_s[chair] = frame.t
            (slope, out), veiled = self._rows[chair], cells[is_veiled[before]]
            corners = _CORNERS + out + slope * _CORNERS.imag
            is_cut_off = (
                corners.real.max() > _EDGE - _BORDER or not frame.shows(corners * CHAIRS[chair]).all()
            )
            # Tiles that were set down on their way may have passed for a row that is out of view.
            is_cut_off |= frame.t - self._row_s[chair] > _LOST_S
            area = np.count_nonzero(veiled.real < slope * veiled.imag + out - 1) * CELL_AREA
            areas.append(float(area + TILE_AREA * (is_cut_off or is_peeping[before].any())))
        return tuple(areas)
