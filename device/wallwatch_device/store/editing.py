"""Applies referees' edits to what the camera saw, and judges the result."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

import msgspec
from msgspec.structs import replace

from wallwatch_device.results import photographed_walls
from wallwatch_device.store.causes import invalid, why
from wallwatch_device.store.entries import Added, Changed, Edit, Reseated, Struck
from wallwatch_device.store.records import StoredDeal
from wallwatch_device.store.refusals import Refused
from wallwatch_engine import Checker, DealReport, ImpossibleEvent, LogEvent, Status, reseat, validity
from wallwatch_engine.events import RIVALS, Deal, End
from wallwatch_engine.names import SEATS, SIDES
from wallwatch_engine.wording.phrase import _

CONFLICT = "conflict"
"""Why two edits are set aside, if their referees were apart and say different things of one event."""
_CORRECTABLE = {"by", "dice", "stacks", "wall", "after", "tiles", "slot", "face", "faces", "from", "claimed"}
_MOVED_S = 3.0
"""How far the camera may move an event in revising its log, or two referees differ on when it was."""


class Editor:
    """Keeps its checker for as long as the events only grow, as an open deal's do."""

    def __init__(self) -> None:
        self._checker = Checker()
        self._fed: list[LogEvent] = []

    def edited(self, deal: StoredDeal, until_s: float) -> StoredDeal:
        """An edit that cannot be true is set aside and shown. It never blanks out what the camera saw."""
        edits, set_aside = _agreed(deal.edits)
        try:
            return self._with(deal, edits, set_aside, until_s)
        except (ImpossibleEvent, Refused):
            possible: list[Edit] = []
        for edit in edits:
            try:
                self._with(deal, [*possible, edit], {}, until_s)
                possible.append(edit)
            except (ImpossibleEvent, Refused) as error:
                set_aside[edit.id] = str(error)
        return self._with(deal, possible, set_aside, until_s)

    def report(self, deal: StoredDeal, events: Sequence[LogEvent], until_s: float) -> DealReport:
        """Raises `ImpossibleEvent`."""
        checker = self._fed_with(deal, events, until_s)
        if deal.finished and not deal.interrupted and not photographed_walls(deal.seen):
            self._fed = []
            checker.finish()
        if len(deals := checker.deals) != 1:
            raise ImpossibleEvent(
                "it would begin another deal" if deals else "no throw or take would be left"
            )
        return replace(deals[0], redeal=deal.seen.redeal)

    def status(self, deal: StoredDeal) -> Status:
        """The table as this deal's events leave it."""
        with suppress(ImpossibleEvent):  # An earlier release's engine allowed it.
            return self._fed_with(deal, _log(deal, deal.report), deal.report.end_s).status
        return Status()

    def _with(
        self, deal: StoredDeal, edits: list[Edit], set_aside: dict[str, str], until_s: float
    ) -> StoredDeal:
        events, edited = _applied(_log(deal, deal.seen), edits)
        rejudged = self.report(deal, events, max(until_s, deal.seen.end_s)) if edits else None
        return replace(deal, rejudged=rejudged, edited=edited, set_aside=set_aside)

    def _fed_with(self, deal: StoredDeal, events: Sequence[LogEvent], until_s: float) -> Checker:
        fed, self._fed = self._fed, []
        if not fed or deal.ruleset != self._checker.ruleset or list(events[: len(fed)]) != fed:
            self._checker, fed = Checker(deal.ruleset), []
        for event in events[len(fed) :]:
            self._checker.feed(event)
        self._fed = list(events)
        self._checker.tick(until_s)
        return self._checker


def with_values(event: LogEvent, values: dict[str, Any]) -> LogEvent:
    """The referee's word replaces every rival reading of those fields, and every doubt. Raises `Refused`."""
    fields = msgspec.to_builtins(event)
    for name in values.keys() - _CORRECTABLE.intersection(event.__struct_encode_fields__):
        raise Refused(_("This event has no {name} to correct.", name=repr(name)))
    for kind in fields.keys() & RIVALS:
        rivals = ({name: rival[name] for name in rival.keys() - values.keys()} for rival in fields[kind])
        fields[kind] = list(filter(None, rivals))
    return read_event(fields | values | {"doubts": ()})


def read_event(fields: dict[str, Any]) -> LogEvent:
    """Raises `Refused`."""
    try:
        event: LogEvent = msgspec.convert(fields, LogEvent)
        validity.readings(event)
    except msgspec.ValidationError as error:
        raise invalid(error) from None
    except ImpossibleEvent as error:
        raise Refused(_("That cannot have happened: {cause}.", cause=why(error))) from None
    return event


def place_of(event: LogEvent, events: Sequence[LogEvent]) -> int | None:
    """Where it is now: the camera may since have moved it a little, or else read it otherwise."""
    near = [n for n, e in enumerate(events) if type(e) is type(event) and abs(e.t - event.t) <= _MOVED_S]
    same = [n for n in near if _gist(events[n]) == _gist(event)]
    then = [n for n in near if events[n].t == event.t]
    found = [n for n in same if n in then] or then or same
    return min(found, key=lambda n: abs(events[n].t - event.t), default=None)


def _log(deal: StoredDeal, report: DealReport) -> list[LogEvent]:
    """A report ends an open deal's log for form's sake, once the passing of time has raised a finding."""
    events = list(report.events)
    return events[:-1] if events and isinstance(events[-1], End) and not deal.finished else events


def _applied(events: list[LogEvent], edits: Sequence[Edit]) -> tuple[list[LogEvent], dict[int, str]]:
    """The camera may change its mind about East later, so each edit is read in its own naming."""
    east, authors = _east(events), [""] * len(events)
    for edit in edits:
        events = _named_for(events, edit.named_for)
        match edit:
            case Reseated():
                east = _east(events := reseat(events, edit.east))
            case Added():
                ended = bool(events) and isinstance(events[-1], End)
                n = bisect_right([event.t for event in events], edit.event.t, hi=len(events) - ended)
                events.insert(n, edit.event)
                authors.insert(n, edit.id)
            case Changed() if (at := place_of(edit.event, events)) is not None:
                events[at], authors[at] = with_values(events[at], edit.values), edit.id
            case Struck() if (at := place_of(edit.event, events)) is not None:
                del events[at], authors[at]
    return _named_for(events, east), {n: id for n, id in enumerate(authors) if id}


def _agreed(edits: list[Edit]) -> tuple[list[Edit], dict[str, str]]:
    """What two referees said apart counts once if it is the same, and not at all until it is settled."""
    left_out: set[str] = set()
    set_aside: dict[str, str] = {}
    for one, other in combinations(edits, 2):
        if one.id in other.after or not _overlap(one, other):
            continue
        if _says(one) == _says(other):
            left_out.add(other.id)
            continue
        left_out |= (pair := {one.id, other.id})
        if not any(pair.issubset(later.after) and _overlap(one, later) for later in edits):
            set_aside |= dict.fromkeys(sorted(pair), CONFLICT)
    return [edit for edit in edits if edit.id not in left_out], set_aside


def _overlap(one: Edit, other: Edit) -> bool:
    match one, other:
        case Added(event=a), Added(event=b):
            same_seat = getattr(a, "by", None) == getattr(b, "by", None)
            return type(a) is type(b) and same_seat and abs(a.t - b.t) <= _MOVED_S
        case Changed(event=a) | Struck(event=a), Changed(event=b) | Struck(event=b):
            return type(a) is type(b) and a.t == b.t
    return isinstance(one, Reseated) and isinstance(other, Reseated)


def _says(edit: Edit) -> object:
    match edit:
        case Changed():
            return edit.named_for, _gist(with_values(edit.event, edit.values))
        case Added():
            return edit.named_for, _gist(edit.event)
        case Reseated():
            return edit.named_for, edit.east
    return None


def _gist(event: LogEvent) -> LogEvent:
    return replace(event, t=0.0, alternatives=(), unlikely=(), doubts=())


def _east(events: Sequence[LogEvent]) -> str | None:
    return next((event.east for event in events if isinstance(event, Deal)), None)


def _named_for(events: list[LogEvent], east: str | None) -> list[LogEvent]:
    now = _east(events)
    if east is None or now is None or east == now:
        return events
    return reseat(events, SEATS[(SIDES.index(east) - SIDES.index(now)) % 4])
