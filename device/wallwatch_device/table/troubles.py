"""Notices a table that is watched in name only."""

from collections import Counter, deque

from wallwatch_device.heat import THROTTLING_C, temperature_c
from wallwatch_device.store.records import Trouble
from wallwatch_device.store.store import Store

UNVERIFIED_IN_A_ROW = 3
_LOOKS = 7
"""At one in 10 s, the last minute."""
_FEWEST_FRAMES = 100
_MOST_DROPPED = 1 / 3


class Troubles:
    def __init__(self, store: Store) -> None:
        self.now: tuple[Trouble, ...] = ()
        self._store = store
        self._frames: deque[tuple[int, int]] = deque([(0, 0)], _LOOKS)

    def look(self, taken: int, dropped: int, reviewing: bool) -> None:
        """The counts are of frames since the start."""
        self._frames.append((taken, dropped))
        before, self.now = self.now, tuple(filter(None, (self._behind(reviewing), self._unverified())))
        if self.now != before:
            self._store.announce()

    def _behind(self, reviewing: bool) -> Trouble | None:
        taken, dropped = (now - then for then, now in zip(self._frames[0], self._frames[-1], strict=True))
        if taken + dropped < _FEWEST_FRAMES or dropped < _MOST_DROPPED * (taken + dropped):
            return None
        percent = 10 * round(10 * dropped / (taken + dropped))
        is_hot = (temperature_c() or 0) >= THROTTLING_C
        return Trouble("hot" if is_hot else "reviewing" if reviewing else "slow", percent)

    def _unverified(self) -> Trouble | None:
        deals = self._store.latest_deals(UNVERIFIED_IN_A_ROW + 1)
        last = [deal for deal in deals if deal.finished][-UNVERIFIED_IN_A_ROW:]
        if sum(deal.outcome == "unverified" for deal in last) < UNVERIFIED_IN_A_ROW:
            return None
        reasons = Counter(reason for deal in last for reason in deal.report.unverified)
        return Trouble("unverified", UNVERIFIED_IN_A_ROW, max(reasons, key=reasons.__getitem__, default=None))
