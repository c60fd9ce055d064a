"""What can be said of a table with no four walls to follow: who shuffles, and that a deal is going by."""

from collections import deque

import numpy as np

from wallwatch_engine.events import Deal, End, LogEvent, Shuffle, Take
from wallwatch_engine.names import SEATS
from wallwatch_vision.arms import Arms
from wallwatch_vision.chairs import Chairs
from wallwatch_vision.glance import Glance
from wallwatch_vision.lines import Line

_HEAP = 60
"""In square tile widths."""
_SHUFFLE_S = 3.0
_WINDOW_S = 12.0


class Unfollowed:
    def __init__(self) -> None:
        self._lengths: deque[tuple[float, list[float]]] = deque()
        self._is_deal_told = False
        self._arms: Arms | None = None
        self._mixing_s = [0.0] * 4
        self._heap_s = 0.0
        self._has_seen_no_heap = False
        self._saw_the_start = False
        self._t = 0.0

    def see(self, t: float, glance: Glance, lines: list[Line], pitch: float) -> list[LogEvent]:
        """`pitch` is only a guess, from the size of the picture."""
        step, self._t = min(t - self._t, 0.5), t
        loose = glance.places(glance.reading.tiles > 0.5)
        middle = complex(np.median(loose.real), np.median(loose.imag)) if len(loose) else 0j
        if (abs(loose - middle) < 7 * pitch).sum() * (glance.cell / pitch) ** 2 > _HEAP:
            self._lengths.clear()
            self._watch_shuffling(t, step, glance, Chairs(middle, pitch, 1j))
            return self.close(t)
        self._has_seen_no_heap = True
        return self._deal_going_by(t, glance, lines, pitch, len(loose))

    def _watch_shuffling(self, t: float, step: float, glance: Glance, chairs: Chairs) -> None:
        if self._arms is None:
            self._arms, self._saw_the_start = Arms(chairs), self._has_seen_no_heap
        self._arms.see(t, glance)
        self._heap_s += step
        for chair in {
            hand.chair for hand in self._arms.hands if abs(hand.fingers - chairs.centre) < 14 * chairs.pitch
        }:
            self._mixing_s[chair] += step

    def shuffle(self, t: float) -> list[LogEvent]:
        """Who mixed the tiles. Nobody is left out unless the whole shuffle was seen."""
        by = tuple(seat for seat, spent in zip(SEATS, self._mixing_s, strict=True) if spent > 0)
        is_known = len(by) == 4 or (self._saw_the_start and by)
        return [Shuffle(t, by)] if is_known and self._heap_s > _SHUFFLE_S else []

    def _deal_going_by(
        self, t: float, glance: Glance, lines: list[Line], pitch: float, loose: int
    ) -> list[LogEvent]:
        """Walls that stay shorter than they were, while players hold tiles, are being dealt from."""
        # A player's row can pass for a wall, and grows as the walls shrink, so the three longest count too.
        longest = sorted((line.length / pitch for line in lines), reverse=True)
        self._lengths.append((t, [sum(longest[:3]), sum(longest)]))
        while t - self._lengths[0][0] > _WINDOW_S:
            self._lengths.popleft()
        half = len(self._lengths) // 2
        if (
            self._is_deal_told
            or t - self._lengths[0][0] < _WINDOW_S / 2
            or loose * (glance.cell / pitch) ** 2 < 8
        ):
            return []
        lengths = [length for _, length in self._lengths]
        earlier, later = np.quantile(lengths[:half], 0.8, axis=0), np.quantile(lengths[half:], 0.9, axis=0)
        if later.min() < 12 or (earlier - later).max() < 2.5:
            return []
        self._is_deal_told = True
        return [Deal(t, complete=False), Take(t, None, ())]

    def close(self, t: float) -> list[LogEvent]:
        was_told, self._is_deal_told = self._is_deal_told, False
        return [End(t)] if was_told else []
