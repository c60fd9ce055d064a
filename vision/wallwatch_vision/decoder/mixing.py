"""Tallies whose hands are in the heap, and so who shuffles."""

from collections.abc import Iterable

import numpy as np

from wallwatch_engine.events import Shuffle
from wallwatch_engine.names import SEATS
from wallwatch_vision.evidence import HEAP, Look, travelled

_SHUFFLE_S = 3.0
_IN_THE_HEAP, _AT_ITS_EDGE, _STIRRED = 8.5, 11, 1.0
"""In tile widths: from the middle, and from one look to the next. At the edge, a hand may only be resting."""


class Mixing:
    def __init__(self, looks: Iterable[Look] = ()) -> None:
        self._mixing_s, self._heap_s, self._t = np.zeros(4), 0.0, 0.0
        self._saw_the_start, self._fingers = False, np.zeros((4, 2), complex)
        for look in looks:
            self.see(look)

    def see(self, look: Look) -> None:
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
