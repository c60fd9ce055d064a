"""Before a fault is told, asks whether one unlikely reading would explain it away.

Mistakes at a table are rare, so a reading with little evidence for it may still be likelier than a mistake.
"""

from wallwatch_engine import events as ev
from wallwatch_engine import validity
from wallwatch_engine.rivals import Rivals
from wallwatch_engine.rules import Ruleset

MAX_TRIED = 12
"""Each try judges the whole deal again, so only this many of the latest events are tried."""
_SOON = 2
"""An excuse that leads to another fault within this many events was no excuse."""


class Heeding:
    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        self.rivals = Rivals(ruleset)
        self.events: list[ev.LogEvent] = []
        self._heeded: dict[int, int] = {}
        """The events whose unlikely readings are judged too, each with the event that they excused."""

    def feed(self, event: ev.LogEvent) -> None:
        before, now = self.rivals.fewest_faults, len(self.events)
        self.rivals.feed(validity.readings(event, with_unlikely=False))
        self.events.append(event)
        if self.rivals.fewest_faults <= before:
            return
        doubted = [n for n, each in enumerate(self.events) if each.unlikely and n not in self._heeded]
        for tried in reversed(doubted[-MAX_TRIED:]):
            self._try(self._heeded | {tried: now}, most_faults=self.rivals.fewest_faults - 1)
            if self.rivals.fewest_faults <= before:
                return
        older = {n: excused for n, excused in self._heeded.items() if not 0 < now - excused <= _SOON}
        if older != self._heeded:
            self._try(older, most_faults=self.rivals.fewest_faults)

    def _try(self, heeded: dict[int, int], most_faults: int) -> None:
        rivals = Rivals(self._ruleset)
        try:
            for n, event in enumerate(self.events):
                rivals.feed(validity.readings(event, with_unlikely=n in heeded))
        except validity.ImpossibleEvent:
            return
        if rivals.fewest_faults <= most_faults:
            self.rivals, self._heeded = rivals, heeded
