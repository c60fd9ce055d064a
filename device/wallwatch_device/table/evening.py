"""What this evening's deals say that the table should practise."""

from datetime import datetime, timedelta

from wallwatch_device.store.clock import Clock
from wallwatch_device.store.records import Case
from wallwatch_device.store.store import Store

_PAUSE = timedelta(hours=4)
"""Deals before so long a pause belong to another evening."""
_MOST_DEALS = 64


class Evening:
    """Use it under the store's lock."""

    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._read_at: str | None = None
        self._deals: list[tuple[datetime, tuple[Case, ...]]] = []

    def mistakes(self) -> list[Case]:
        """Mended ones too, but none that was dismissed or withdrawn."""
        if self._read_at != self._store.revision:
            self._read_at = self._store.revision
            deals = reversed(self._store.latest_deals(_MOST_DEALS))
            self._deals = [(deal.started_at, deal.cases) for deal in deals if deal.review is None]
        made: list[Case] = []
        later = self._clock.now()
        for started_at, cases in self._deals:
            if later - started_at > _PAUSE:
                break
            made += [case for case in cases if not case.withdrawn and case.decision != "dismissed"]
            later = started_at
        return made
