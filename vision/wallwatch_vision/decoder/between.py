"""Notices that a deal is going by, at a table with no four walls to follow."""

from collections import deque

import numpy as np

from wallwatch_vision.evidence import HEAP, Look

HELD, _DEALT = 4, 7
"""In square tile widths: what the players hold, and how much wall must go."""
_WINDOW_S, _A_HAND = 12.0, 0.4


class Between:
    def __init__(self) -> None:
        self._walled = deque[tuple[float, float]]()
        self._t, self._hand_s = 0.0, -_WINDOW_S

    def see(self, look: Look) -> None:
        self._t = look.t
        self._hand_s = look.t if look.sureness.max() > _A_HAND else self._hand_s
        if look.heaped > HEAP:
            self._walled.clear()
        elif not look.is_blind:
            self._walled.append((look.t, look.walled if look.held > HELD else 0))
        while self._walled and look.t - self._walled[0][0] > _WINDOW_S:
            self._walled.popleft()

    @property
    def is_dealing(self) -> bool:
        """Walls that stay shorter than they were, while players hold tiles, are being dealt from."""
        areas = [area for _, area in self._walled]
        if len(areas) < 4 or self._walled[-1][0] - self._walled[0][0] < _WINDOW_S / 2:
            return False
        earlier, later = np.median(areas[: len(areas) // 2]), np.quantile(areas[len(areas) // 2 :], 0.8)
        has_players = self._t - self._hand_s < _WINDOW_S / 2
        return has_players and bool(later > 2 * _DEALT and earlier - later > _DEALT)
