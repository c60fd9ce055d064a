"""Judges a deal again with a referee's corrections."""

from collections.abc import Sequence

import msgspec

from wallwatch_device.store.records import Correction
from wallwatch_device.store.refusals import Refused
from wallwatch_engine import Checker, ImpossibleEvent, LogEvent, Ruleset, reseat, validity
from wallwatch_engine.events import RIVALS, Blind, Deal
from wallwatch_engine.names import SEATS, SIDES

_CORRECTABLE = {"by", "dice", "stacks", "wall", "after", "tiles", "face"}


def corrected(seen: Sequence[LogEvent], corrections: Sequence[Correction]) -> list[LogEvent]:
    """The camera may change its mind about East later, so each correction is read in its own naming."""
    events, east = list(seen), _east(seen)
    for correction in corrections:
        events = _named_for(events, correction.named_for)
        if correction.east:
            events = reseat(events, correction.east)
            east = _east(events)
        elif correction.event is not None and correction.event < len(events):
            events[correction.event] = with_values(events[correction.event], correction.values)
    return _named_for(events, east)


def with_values(event: LogEvent, values: dict[str, object]) -> LogEvent:
    """The referee's word replaces every rival reading of those fields, and every doubt. Raises `Refused`."""
    fields = msgspec.to_builtins(event)
    for name in values.keys() - (_CORRECTABLE & fields.keys()):
        raise Refused(f"A {fields['event']} event has no {name!r} to correct.")
    for kind in fields.keys() & RIVALS:
        rivals = ({name: rival[name] for name in rival.keys() - values.keys()} for rival in fields[kind])
        fields[kind] = list(filter(None, rivals))
    try:
        changed = msgspec.convert(fields | values | {"doubts": ()}, type(event))
        validity.readings(changed)
    except (msgspec.ValidationError, ImpossibleEvent) as error:
        raise Refused(f"That cannot have happened: {error}.") from None
    return changed


class Rejudge:
    """Keeps its checker for as long as the events only grow, as an open deal's do."""

    def __init__(self) -> None:
        self._checker = Checker()
        self._fed: list[LogEvent] = []

    def checker(self, events: list[LogEvent], ruleset: Ruleset, until_s: float) -> Checker:
        if ruleset != self._checker.ruleset or events[: len(self._fed)] != self._fed or not self._fed:
            self._checker, self._fed = Checker(ruleset), []
        for event in events[len(self._fed) :]:
            try:
                self._checker.feed(event)
            except ImpossibleEvent:
                # It contradicts a correction, so it was misread: no verdict may rest on it.
                self._checker.feed(Blind(event.t, until=event.t + 1))
        self._fed = events
        self._checker.tick(until_s)
        return self._checker


def _east(events: Sequence[LogEvent]) -> str | None:
    return next((event.east for event in events if isinstance(event, Deal)), None)


def _named_for(events: list[LogEvent], east: str | None) -> list[LogEvent]:
    now = _east(events)
    if east is None or now is None or east == now:
        return events
    return reseat(events, SEATS[(SIDES.index(east) - SIDES.index(now)) % 4])
