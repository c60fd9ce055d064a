"""Before a fault is told, asks whether one unlikely reading would explain it away.

Mistakes at a table are rare, so a reading with little evidence for it may still be likelier than a mistake.
"""

from collections.abc import Sequence

from wallwatch_engine import events as ev
from wallwatch_engine import validity
from wallwatch_engine.rivals import Rivals
from wallwatch_engine.rules import Ruleset

MAX_TRIED = 12
"""Each try judges the whole deal again, so only this many of the latest events are tried."""


def excusing(
    ruleset: Ruleset, events: Sequence[ev.LogEvent], heeded: set[int], faults: int
) -> tuple[int, Rivals] | None:
    """The index of an event whose unlikely readings leave fewer `faults`, and the deal judged with them."""
    doubted = [n for n, event in enumerate(events) if event.unlikely and n not in heeded]
    for tried in reversed(doubted[-MAX_TRIED:]):
        rivals = Rivals(ruleset)
        try:
            for n, event in enumerate(events):
                rivals.feed(validity.readings(event, with_unlikely=n == tried or n in heeded))
        except validity.ImpossibleEvent:
            continue
        if rivals.fewest_faults < faults:
            return tried, rivals
    return None
