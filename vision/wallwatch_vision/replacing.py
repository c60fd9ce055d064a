"""Holds a replacement back while its bonus tile may still be under the arm that drew it."""

import math
from collections import Counter
from collections.abc import Iterable

from wallwatch_engine.events import Discard, Expose, LogEvent, Meld, Take

_DEALT = 53
_UNDER_AN_ARM_S = 2.2


class Replacing:
    def __init__(self) -> None:
        self._taken = 0
        self._is_in_play = False
        self._owed: Counter[str | None] = Counter()
        self._drawn_s: dict[str | None, float] = {}

    def note(self, events: Iterable[LogEvent]) -> None:
        for event in events:
            match event:
                case Take():
                    if self._taken >= _DEALT:
                        self._owed[event.by] -= len(event.tiles)
                        self._drawn_s[event.by] = event.t
                    self._taken += len(event.tiles)
                case Expose() | Meld():
                    self._owed[event.by] += 1
                case Discard():
                    self._is_in_play = True

    def unexplained(self, now: float) -> dict[str, float]:
        """Who drew with no bonus tile to show for it, and when, as the wait for one runs out."""
        return {
            seat: t
            for seat, t in self._drawn_s.items()
            if seat
            and not self._is_in_play
            and self._owed[seat] < 0
            and 0 < _UNDER_AN_ARM_S - (now - t) < 0.5
        }

    def waiting_since(self, now: float) -> float:
        """In play any draw may be a replacement."""
        draws = [t for seat, t in self._drawn_s.items() if self._is_in_play or self._owed[seat] < 0]
        return min((t for t in draws if now - t < _UNDER_AN_ARM_S), default=math.inf) - 0.1
