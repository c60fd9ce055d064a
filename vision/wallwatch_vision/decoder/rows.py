"""Notices, from behind, that a player has stood their tiles up."""

import numpy as np

from wallwatch_vision.evidence import Look

_ROW, _STEADY_S = 2.0, 0.6
"""In square tile widths; and for how long."""


class Rows:
    def __init__(self) -> None:
        self.looked_s: dict[int, float] = {}
        """When each chair did, in that order."""
        self._down_s = np.full(4, -np.inf)

    def see(self, look: Look, is_opening: bool) -> None:
        self._down_s[(np.array(look.stood) < _ROW) | (not is_opening)] = look.t
        for chair in np.flatnonzero(look.t - self._down_s > _STEADY_S).tolist():
            self.looked_s.setdefault(chair, look.t)
