"""Measures how much cannot be seen of the cloth before each row, where bonus tiles and melds are laid."""

import numpy as np

from wallwatch_models.scene import SIDE, TILE_PX
from wallwatch_models.stacks import Places
from wallwatch_vision.evidence import CHAIRS, TILE_AREA
from wallwatch_vision.perception.frame import CELL_AREA, CELLS, Frame, sample

_VEILED_S, _LOST_S, _LEAST_ROW = 1.0, 3.0, 4
_POOL = 9
"""In tile widths, how far out discards lie."""
_EDGE, _BORDER = SIDE / TILE_PX / 2, 1.5
"""Of the scene, in tile widths. The net sees little in the border."""
_CORNERS = np.array([-9j, 9j]) - 1.5
"""Of that cloth, from the middle of the row."""
_AROUND = 1.2 * 1j ** np.arange(0, 4, 0.5)


def _is_before(places: Places) -> np.ndarray:
    """Of a chair on the real axis."""
    return np.asarray((places.real > _POOL) & (abs(places) < 1.25 * places.real))


class Veils:
    def __init__(self, t: float) -> None:
        self._clear_s = np.full(CELLS.shape, t)
        self._rows = [(0.0, _EDGE)] * 4
        """The slope of each, and how far out it passes before the middle of its wall."""
        self._row_s, self._peeped_s = [t] * 4, [-np.inf] * 4
        """When each was last seen; and a face behind a wall, which is too faint to show in every frame."""

    def see(self, frame: Frame) -> None:
        self._clear_s[frame.scene.person < 0.5] = frame.t

    def areas(self, frame: Frame, unread: Places) -> tuple[float, ...]:
        """In square tile widths. `unread` are the places of what may be faces."""
        areas, loose = list[float](), CELLS[frame.scene.loose > 0.5]
        hidden = CELLS[self._clear_s < frame.t - _VEILED_S]
        # A face that peeps from under a hand, or from behind a wall, cannot be read.
        peeping = CELLS[(frame.scene.faces[::2, ::2] > 0.3) & (frame.shaded > 0.4)]
        behind = unread[sample(frame.scene.wall, unread[:, None] + _AROUND).max(1, initial=0) > 0.5]
        for chair, way in enumerate(CHAIRS):
            # Walls may stand askew to the table, and so a row to them.
            if len(row := (cells := loose / way)[_is_before(cells)]) * CELL_AREA > _LEAST_ROW:
                offsets = row - (middle := row.mean())
                slope = offsets.real @ offsets.imag / (offsets.imag @ offsets.imag + len(row))
                self._rows[chair] = slope, middle.real - slope * middle.imag
                self._row_s[chair] = frame.t
            slope, out = self._rows[chair]
            corners = _CORNERS + out + slope * _CORNERS.imag
            is_cut_off = corners.real.max() > _EDGE - _BORDER or not frame.shows(corners * way).all()
            # Tiles that were set down on their way may have passed for a row that is out of view.
            is_cut_off |= frame.t - self._row_s[chair] > _LOST_S
            square = (1 + 1j * slope) / abs(1 + 1j * slope)
            veiled, is_peeping = hidden * (square / way), _is_before(peeping * (square / way)).any()
            # In a corner, it may be either neighbour's.
            if ((behind / way).real > _POOL).any():
                self._peeped_s[chair] = frame.t
            is_peeping |= frame.t - self._peeped_s[chair] < _LOST_S
            area = np.count_nonzero(_is_before(veiled) & (veiled.real < out * square.real - 1)) * CELL_AREA
            areas.append(float(area + TILE_AREA * (is_cut_off or is_peeping)))
        return tuple(areas)
