"""All that a referee can add to the record, at a table or in a hall. Nothing here knows of HTTP."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from wallwatch_device.media.files.text import quoted, suggest
from wallwatch_device.store import entries as en
from wallwatch_device.store.cases import D, with_cases
from wallwatch_device.store.causes import in_words
from wallwatch_device.store.clock import Clock
from wallwatch_device.store.editing import CONFLICT, Editor, place_of, read_event, with_values
from wallwatch_device.store.entries import EVENTS, Decision, Entry, Penalty, Seat
from wallwatch_device.store.names import id_of, new_id
from wallwatch_device.store.records import BOARD, Case, Docket, StoredDeal
from wallwatch_device.store.refusals import NotFound, Refused, Stale
from wallwatch_device.store.store import Store
from wallwatch_engine import RULES, ImpossibleEvent, LogEvent, Status
from wallwatch_engine.events import Deal, End
from wallwatch_engine.names import SEATS
from wallwatch_engine.wording.phrase import SENTENCES, _, join

MOST_ENTRIES = 100
"""On one subject: a finding, or a deal's events, notes, orders or own findings."""
OTHER = "other"
"""The rule of a referee's finding that none of wallwatch's rules covers."""
_NOTES = "notes"
_LONGEST_UNSEEN_S = 3600
_URGENCY = {"down": 0, "unknown": 1, "seen": 1, "play": 2}
Which = int | dict[str, Any]
"""An event: its index, or else itself as it was shown, which still finds it if the log has shifted."""


@dataclass(frozen=True)
class Signature:
    by: str
    note: str = ""
    version: str | None = None
    """Of the deal or finding, as its referee saw it. None is whatever is stored now."""


def version(docket: Docket, case: Case | None = None) -> str:
    reading = f"-{id_of(case.message, case.withdrawn, case.resolved)[:6]}" if case else ""
    return f"{len(docket.entries)}{reading}"


class Casebook:
    def __init__(
        self, store: Store, clock: Clock, on_unsent: Callable[[str], None] = lambda _table: None
    ) -> None:
        """In a hall, `on_unsent` is called with each table that lacks a new entry."""
        self._store = store
        self._clock = clock
        self._on_unsent = on_unsent
        self._editor = Editor()

    def find(self, finding_id: str) -> tuple[Case, Docket]:
        owner = finding_id.rpartition("-")[0]
        with self._store.lock:
            for docket in self._store.boards.values() if owner.endswith(BOARD) else [self._store.deal(owner)]:
                for case in docket.cases:
                    if case.id == finding_id:
                        return case, docket
        raise NotFound(_("There is no such finding."))

    def waiting(self) -> list[tuple[Case, Docket]]:
        """For a ruling: what can still be mended first, then faults, then the newest."""
        with self._store.lock:
            dockets = [*self._store.boards.values(), *reversed(self._store.waiting.values())]
        found = ((case, docket) for docket in dockets for case in docket.cases if case.needs_ruling)
        return sorted(found, key=lambda each: (_urgency(each[1]), each[0].severity != "fault"))

    def rule(
        self,
        finding_id: str,
        decision: Decision,
        signed: Signature,
        penalty: Penalty | UnsetType | None = UNSET,
    ) -> None:
        """With no word on the penalty, confirming again leaves it as it is."""
        with self._store.lock:
            case, docket = self.find(finding_id)
            if not (stamp := self._stamp(docket, case.id, signed, decision, penalty or None)):
                return
            if signed.version and not version(docket, case).endswith(signed.version.partition("-")[2]):
                raise Stale(
                    _("This finding has since been withdrawn.")
                    if case.withdrawn
                    else _("This finding has since been mended.")
                    if case.resolved
                    else _("This finding has since been read differently. Look at it again.")
                )
            last = en.last_words(docket.entries, case.id)
            is_same = (case.decision or "reopened") == decision and not case.conflict
            standing = last[0].penalty if last and is_same else None
            penalty = standing if penalty is UNSET else penalty and _named(penalty, decision, docket)
            if signed.note or not is_same or penalty != standing:
                self._add(
                    docket, en.Ruling(**stamp, decision=decision, penalty=penalty, finding=case.finding)
                )

    def note(self, deal_id: str, signed: Signature, finding_id: str | None = None) -> None:
        if not signed.note.strip():
            raise Refused(_("The note is empty."))
        with self._store.lock:
            deal = self._store.deal(deal_id)
            if finding_id not in (None, *(case.id for case in deal.cases)):
                raise NotFound(_("This deal has no such finding."))
            if stamp := self._stamp(deal, _NOTES, signed, finding_id):
                self._add(deal, en.Noted(**stamp, finding=finding_id))

    def raise_finding(
        self, deal_id: str, signed: Signature, rule: str, seat: Seat | None, time_s: float | None
    ) -> None:
        if rule not in (known := (*RULES, OTHER)):
            hint = in_words(suggest(rule, known))
            raise Refused(_("There is no rule {rule}; {hint}", rule=quoted(rule), hint=hint))
        if not signed.note.strip():
            raise Refused(_("Say in the note what went wrong."))
        with self._store.lock:
            deal = self._store.deal(deal_id)
            if stamp := self._stamp(deal, "findings", signed, rule, seat, time_s):
                time_s = deal.report.end_s if time_s is None else _within(deal, time_s)
                self._add(deal, en.Raised(**stamp, rule=rule, seat=seat, time_s=time_s))

    def check_by_eye(self, deal_id: str, signed: Signature) -> None:
        with self._store.lock:
            deal = self._store.deal(deal_id)
            if (stamp := self._stamp(deal, EVENTS, signed, "check")) and not deal.check:
                if deal.verdict != "unverified":
                    raise Refused(_("Only an unverified deal can be marked as checked by eye."))
                if not (deal.finished or deal.report.stage == "play"):
                    raise Refused(_("This deal is still being dealt."))
                self._add(deal, en.Checked(**stamp))

    def change_event(self, deal_id: str, which: Which, values: dict[str, Any], signed: Signature) -> None:
        if not values:
            raise Refused(_("No new value is given."))
        with self._store.lock:
            deal = self._store.deal(deal_id)
            if stamp := self._edit_stamp(deal, signed, which, values):
                index, event = _event(deal, which)
                if with_values(event, values) != event:
                    self._add(deal, en.Changed(**stamp, event=event, index=index, values=values))

    def add_event(self, deal_id: str, fields: dict[str, Any], signed: Signature) -> None:
        event = _editable(read_event(fields))
        with self._store.lock:
            deal = self._store.deal(deal_id)
            if stamp := self._edit_stamp(deal, signed, "add", fields):
                _within(deal, event.t)
                self._add(deal, en.Added(**stamp, event=event))

    def strike_event(self, deal_id: str, which: Which, signed: Signature) -> None:
        with self._store.lock:
            deal = self._store.deal(deal_id)
            if stamp := self._edit_stamp(deal, signed, "strike", which):
                self._add(deal, en.Struck(**stamp, event=_editable(_event(deal, which)[1])))

    def name_east(self, deal_id: str, seat: str, signed: Signature) -> None:
        """The player whom the deal calls `seat` is really East."""
        if seat not in SEATS:
            raise Refused(_("East must be one of the seats E, S, W and N."))
        with self._store.lock:
            deal = self._store.deal(deal_id)
            if (stamp := self._edit_stamp(deal, signed, seat)) and seat != "E":
                self._add(deal, en.Reseated(**stamp, east=seat))

    def undo(self, deal_id: str, entry_id: str, signed: Signature) -> None:
        with self._store.lock:
            deal = self._store.deal(deal_id)
            if not (entry := next((entry for entry in deal.entries if entry.id == entry_id), None)):
                raise NotFound(_("This deal has no such entry."))
            if entry.subject == "orders":
                raise Refused(_("An order is taken back under Game."))
            stamp = self._stamp(deal, entry.subject, signed, entry_id)
            if stamp and entry_id not in en.undone(deal.entries):
                self._add(deal, en.Undone(**stamp, entry=entry_id))

    def with_order(self, deal: StoredDeal, order: Literal["shuffle", "redeal"] | None, by: str) -> StoredDeal:
        """None takes the last one back. The caller saves it, with the board."""
        stamp = self._stamp(deal, "orders", Signature(by))
        entry = en.Ordered(**stamp, order=order) if order else en.Undone(**stamp, entry=deal.orders[-1].id)
        return self.merged(deal, [entry])

    def merged(self, docket: D, entries: Iterable[Entry]) -> D:
        """With those of the entries that it lacks."""
        known = {entry.id for entry in docket.entries}
        if not (new := [entry for entry in entries if entry.id not in known]):
            return docket
        docket = replace(docket, entries=(*docket.entries, *new))
        if isinstance(docket, StoredDeal) and any(entry.subject == EVENTS for entry in new):
            return with_cases(self._editor.edited(docket, 0.0))  # type: ignore[return-value]
        return with_cases(docket)

    def judged(self, deal: StoredDeal, until_s: float = 0.0) -> StoredDeal:
        """With its cases brought up to date with its events, its entries and its place in the game."""
        return with_cases(self._editor.edited(deal, until_s) if deal.edits else deal)

    def decide(self) -> None:
        """Judges again the deals that waited for a choice of reading: the latest game's, and any in none."""
        with self._store.lock:
            ruleset, latest = self._store.settings.ruleset(), self._store.game
            for deal in self._store.undecided():
                is_settled = (deal.ruleset.unchosen - ruleset.unchosen).intersection(deal.report.unverified)
                is_ours = (
                    deal.game in (None, latest and latest.number) and ruleset.family == deal.ruleset.family
                )
                if is_settled and is_ours:
                    decided = replace(deal, ruleset=ruleset)
                    try:
                        seen = self._editor.report(decided, deal.seen.events, deal.seen.end_s)
                    except ImpossibleEvent:  # It was played with another set.
                        continue
                    self._store.save(self.judged(replace(decided, seen=seen)))

    def status(self, deal: StoredDeal) -> Status:
        with self._store.lock:
            return self._editor.status(deal)

    def _stamp(self, docket: Docket, subject: str, signed: Signature, *asked: object) -> dict[str, Any]:
        """What every entry has. Empty if this very write is stored already: a double tap, or a lost reply."""
        id, seen = new_id()[:12], len(docket.entries)
        if signed.version is not None:
            id = id_of(self._store.table, docket.id, subject, vars(signed), asked)
            if any(entry.id == id for entry in docket.entries):
                return {}
            number = signed.version.partition("-")[0]
            if not (number.isascii() and number.isdigit()) or (seen := int(number)) > len(docket.entries):
                raise Stale(_("That is not a version of this record. Look at it again."))
        # One note takes nothing from another.
        if subject != _NOTES and (since := [e for e in docket.entries[seen:] if e.subject == subject]):
            names = ", ".join(dict.fromkeys(entry.by for entry in since))
            raise Stale(_("{names} acted on this first. Look at it again.", names=names), since)
        after = tuple(entry.id for entry in docket.entries if entry.subject == subject)
        if len(after) >= MOST_ENTRIES:
            raise Refused(
                _(
                    "A finding takes at most {most} rulings, and a deal as many of each kind.",
                    most=MOST_ENTRIES,
                )
            )
        when = {"at": self._clock.now(), "turn": len(docket.entries), "after": after}
        return when | {"id": id, "by": signed.by, "note": signed.note, "subject": subject}

    def _edit_stamp(self, deal: StoredDeal, signed: Signature, *asked: object) -> dict[str, Any]:
        if not deal.seen.events:
            raise Refused(_("Nothing has been thrown or taken in this deal yet."))
        stamp = self._stamp(deal, EVENTS, signed, *asked)
        return stamp and stamp | {"named_for": deal.report.east}

    def _add(self, before: Docket, entry: Entry) -> None:
        docket = self.merged(before, [entry])
        if isinstance(docket, StoredDeal) and isinstance(before, StoredDeal):
            for id, cause in docket.set_aside.items():
                if id not in before.set_aside and cause != CONFLICT:
                    why = _("That cannot have happened: {cause}.", cause=in_words(cause))
                    later = _("A later correction rests on this one.")
                    raise Refused(why if id == entry.id else join([later, why], SENTENCES))
        is_copy = self._store.is_copy(docket)
        self._store.save(replace(docket, unsent=(*docket.unsent, entry.id)) if is_copy else docket)
        if is_copy:
            self._on_unsent(docket.table)


def _urgency(docket: Docket) -> int:
    if not isinstance(docket, StoredDeal):
        return 1
    return 3 if docket.finished else _URGENCY[docket.report.stage]


def _event(deal: StoredDeal, which: Which) -> tuple[int, LogEvent]:
    events = deal.report.events
    if isinstance(which, int):
        if not 0 <= which < len(events):
            raise Refused(_("This deal has no event {which}.", which=which))
        return which, events[which]
    shown = read_event(which)
    if (index := place_of(shown, events)) is None or replace(events[index], t=shown.t) != shown:
        raise Stale(_("The camera has since read that event differently. Look at it again."))
    return index, events[index]


def _editable(event: LogEvent) -> LogEvent:
    if isinstance(event, Deal | End):
        raise Refused(_("A deal's start and end cannot be added or struck."))
    return event


def _within(deal: StoredDeal, t: float) -> float:
    report = deal.report
    if not report.start_s <= t <= report.end_s + _LONGEST_UNSEEN_S:
        raise Refused(
            _(
                "{t:g} s is not in this deal, which runs from {start_s:g} s to {end_s:g} s.",
                t=t,
                start_s=report.start_s,
                end_s=report.end_s,
            )
        )
    return t


def _named(penalty: Penalty, decision: Decision, docket: Docket) -> Penalty:
    if decision != "confirmed" or not isinstance(docket, StoredDeal):
        raise Refused(_("Only a confirmed finding of a deal can carry a penalty."))
    if penalty.kind != "dead-hand" and (penalty.kind == "points") != bool(penalty.points):
        raise Refused(_("A warning takes no points, and a penalty of points needs some."))
    return replace(penalty, player=penalty.player.strip() or docket.seated.get(penalty.seat, ""))
