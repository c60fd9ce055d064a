"""What can be said of a table with no four walls to follow: who shuffles, and that a deal is going by."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from wallwatch_engine.events import Shuffle
from wallwatch_engine.names import SEATS
from wallwatch_vision.evidence import HEAP, Look, travelled

HELD, _DEALT = 4, 7
"""In square tile widths: what the players hold, and how much wall must go."""
_SHUFFLE_S, _WINDOW_S = 3.0, 12.0
_IN_THE_HEAP, _AT_ITS_EDGE, _STIRRED = 8.5, 11, 1.0
"""In tile widths: from the middle, and from one look to the next. At the edge, a hand may only be resting."""
_A_HAND = 0.4


class Between:
    def __init__(self) -> None:
        self._walled = deque[tuple[float, float]]()
        self._hand_s = -_WINDOW_S
        self.recall(())

    def recall(self, looks: Iterable[Look]) -> None:
        """Goes by these alone for the shuffle, since the chairs are not where they were guessed."""
        self._mixing_s, self._heap_s, self._t = np.zeros(4), 0.0, 0.0
        self._saw_the_start, self._fingers = False, np.zeros((4, 2), complex)
        for look in looks:
            self._note_mixing(look)

    def see(self, look: Look) -> None:
        self._note_mixing(look)
        self._hand_s = look.t if look.sureness.max() > _A_HAND else self._hand_s
        if look.heaped > HEAP:
            self._walled.clear()
        elif not look.is_blind:
            self._walled.append((look.t, look.walled if look.held > HELD else 0))
        while self._walled and look.t - self._walled[0][0] > _WINDOW_S:
            self._walled.popleft()

    def _note_mixing(self, look: Look) -> None:
        lasted, self._t = min(look.t - self._t, 0.5), look.t
        if look.heaped > HEAP:
            self._heap_s += lasted
            has_moved = travelled(look.fingers, self._fingers) > _STIRRED
            is_mixing = abs(look.fingers) < np.where(has_moved, _AT_ITS_EDGE, _IN_THE_HEAP)
            self._mixing_s += lasted * (is_mixing & (look.sureness > 0.2)).any(1)
            self._fingers = look.fingers
        elif not look.is_blind:
            self._saw_the_start |= not self._heap_s

    def shuffle(self) -> Shuffle | None:
        """Nobody is left out unless the whole shuffle was seen."""
        by = tuple(
            seat for seat, spent in zip(SEATS, self._mixing_s, strict=True) if spent > 0.1 * self._heap_s
        )
        is_known = len(by) == 4 or (self._saw_the_start and by)
        return Shuffle(0, by) if is_known and self._heap_s > _SHUFFLE_S else None

    @property
    def is_dealing(self) -> bool:
        """Walls that stay shorter than they were, while players hold tiles, are being dealt from."""
        areas = [area for _, area in self._walled]
        if len(areas) < 4 or self._walled[-1][0] - self._walled[0][0] < _WINDOW_S / 2:
            return False
        earlier, later = np.median(areas[: len(areas) // 2]), np.quantile(areas[len(areas) // 2 :], 0.8)
        has_players = self._t - self._hand_s < _WINDOW_S / 2
        return has_players and bool(later > 2 * _DEALT and earlier - later > _DEALT)
