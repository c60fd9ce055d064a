"""Findings and what referees do about them: rulings and corrections. Nothing here knows of HTTP."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from wallwatch_device.store.clock import Clock
from wallwatch_device.store.records import Case, Correction, Decision, Ruling, StoredDeal
from wallwatch_device.store.refusals import NotFound, Refused
from wallwatch_device.store.rejudging import Rejudge, corrected, with_values
from wallwatch_device.store.store import Store
from wallwatch_engine import Checker, DealReport, Finding, Status, game
from wallwatch_engine.events import End, Take, Throw
from wallwatch_engine.names import SEATS

BOARD = "board"
"""The owner of findings that belong to no deal."""
MOST_ENTRIES = 100
"""Of one finding's rulings, and of one deal's corrections or orders."""
_URGENCY = {"down": 0, "unknown": 1, "seen": 1, "play": 2}


class Casebook:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._rejudge = Rejudge()

    def find(self, finding_id: str) -> tuple[Case, StoredDeal | None]:
        owner = finding_id.rpartition("-")[0]
        deal = None if owner.endswith(BOARD) else self._store.deal(owner)
        for case in deal.cases if deal else self._store.board.notices:
            if case.id == finding_id:
                return case, deal
        raise NotFound("There is no such finding.")

    def rule(self, finding_id: str, decision: Decision, by: str, note: str = "") -> Case:
        with self._store.lock:
            case, _ = self.find(finding_id)
            if not is_news(case, decision, note):
                return case
            return self.enter(finding_id, Ruling(decision, by, self._clock.now(), note))

    def enter(self, finding_id: str, ruling: Ruling) -> Case:
        with self._store.lock:
            case, deal = self.find(finding_id)
            ruled = replace(case, rulings=(*case.rulings, ruling))
            board = self._store.board
            cases = tuple(
                ruled if other == case else other for other in (deal.cases if deal else board.notices)
            )
            self._store.save(replace(deal, cases=cases) if deal else replace(board, notices=cases))
            return ruled

    def correct_event(
        self, deal_id: str, event: int, values: dict[str, Any], by: str, note: str = ""
    ) -> StoredDeal:
        """`event` counts from 0 in the deal's events."""
        with self._store.lock:
            deal = self._store.deal(deal_id)
            if not 0 <= event < len(deal.report.events):
                raise Refused(f"This deal has no event {event}.")
            if not values:
                raise Refused("No new value is given.")
            fields = msgspec.to_builtins(deal.report.events[event])
            with_values(deal.report.events[event], values)
            was = {name: fields[name] for name in values}
            at = self._clock.now()
            return self._correct(
                deal, Correction(event=event, values=values, was=was, by=by, at=at, note=note)
            )

    def correct_east(self, deal_id: str, seat: str, by: str, note: str = "") -> StoredDeal:
        """The player whom the deal calls `seat` is really East."""
        if seat not in SEATS:
            raise Refused("East must be one of the seats E, S, W and N.")
        with self._store.lock:
            correction = Correction(east=seat, by=by, at=self._clock.now(), note=note)
            return self._correct(self._store.deal(deal_id), correction)

    def judged(self, deal: StoredDeal, until_s: float = 0.0) -> StoredDeal:
        """With its cases brought up to date with its events, its corrections and its place in the game."""
        if deal.corrections:
            deal = replace(deal, rejudged=self._checker(deal, until_s).current)
        report = deal.report
        findings = list(report.findings)
        if deal.hand and deal.first_east and (t := east_settled_s(report)) is not None:
            wrong = (
                game.wrong_successor(
                    deal.ruleset, game.dealer_side(deal.hand, deal.first_east), report.east, t
                )
                if deal.may_pass
                else game.wrong_dealer(deal.ruleset, deal.hand, deal.first_east, report.east, t)
            )
            findings += [replace(wrong, stage=report.stage)] if wrong else []
        return replace(deal, cases=_updated(deal.cases, findings, deal.id))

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
                    as_seen = self._checker(replace(deal, ruleset=ruleset, corrections=()), deal.seen.end_s)
                    decided = replace(deal, ruleset=ruleset, seen=as_seen.current or deal.seen)
                    self._store.save(self.judged(decided, deal.seen.end_s))

    def status(self, deal: StoredDeal) -> Status:
        """The table as this deal's events leave it, corrections included."""
        with self._store.lock:
            return self._checker(deal, 0.0).status

    def _correct(self, deal: StoredDeal, correction: Correction) -> StoredDeal:
        if not deal.seen.events:
            raise Refused("Nothing has been thrown or taken in this deal yet.")
        if len(deal.corrections) >= MOST_ENTRIES:
            raise Refused(f"A deal takes at most {MOST_ENTRIES} corrections.")
        correction = replace(correction, named_for=deal.report.east)
        deal = self.judged(replace(deal, corrections=(*deal.corrections, correction)), deal.seen.end_s)
        self._store.save(deal)
        return deal

    def _checker(self, deal: StoredDeal, until_s: float) -> Checker:
        events = corrected(deal.seen.events, deal.corrections)
        # A report ends an open deal's log for form's sake, once the passing of time has raised a finding.
        if events and isinstance(events[-1], End) and not deal.finished:
            until_s = max(until_s, events.pop().t)
        return self._rejudge.checker(events, deal.ruleset, until_s)


def is_news(case: Case, decision: Decision, note: str) -> bool:
    """Whether a ruling adds anything. Raises `Refused` if it would, but the finding can take no more."""
    if case.rulings and case.rulings[-1].decision == decision and not note:
        return False
    if len(case.rulings) >= MOST_ENTRIES:
        raise Refused(f"A finding takes at most {MOST_ENTRIES} rulings.")
    return True


def most_urgent_first(
    notices: Iterable[Case], deals: Iterable[StoredDeal]
) -> list[tuple[Case, StoredDeal | None]]:
    """Those that wait for a ruling: what can still be mended first, then faults, then in the order given."""
    cases: list[tuple[Case, StoredDeal | None]] = [(notice, None) for notice in notices]
    cases += [(case, deal) for deal in deals for case in deal.cases]
    waiting = (found for found in cases if found[0].needs_ruling)
    return sorted(waiting, key=lambda found: (_urgency(found[1]), found[0].severity != "fault"))


def _urgency(deal: StoredDeal | None) -> int:
    return 1 if deal is None else 3 if deal.finished else _URGENCY[deal.report.stage]


def east_settled_s(report: DealReport) -> float | None:
    """When it became plain who acts as East: the first thrower took first, or else the jump has decided."""
    throws = [event for event in report.events if isinstance(event, Throw)]
    takes = [event for event in report.events if isinstance(event, Take)]
    if not throws or not takes:
        return None
    firsts = (throws[0], takes[0])
    agreed = all(
        event.by == "E" and not event.doubts and not any("by" in rival for rival in event.alternatives)
        for event in firsts
    )
    dealt = sum(len(take.tiles) for take in takes) >= 53
    return takes[0].t if agreed or dealt else None


def _updated(cases: Sequence[Case], findings: Sequence[Finding], owner: str) -> tuple[Case, ...]:
    """Each finding keeps the id and the rulings of the case that it continues. No case is ever dropped."""
    likenesses: list[Callable[[Case, Finding], bool]] = [
        lambda case, finding: (case.time_s, case.seat) == (finding.time_s, finding.seat),
        lambda case, finding: case.time_s == finding.time_s and not case.withdrawn,
        # The same mistake made again, as when a wrong gap is moved to another wrong place.
        lambda case, finding: case.seat == finding.seat and case.needs_ruling,
    ]
    continued: dict[str, Finding] = {}
    new = list(findings)
    for alike in likenesses:
        for case in cases:
            matches = (finding for finding in new if finding.rule == case.rule and alike(case, finding))
            if case.id not in continued and (match := next(matches, None)):
                continued[case.id] = match
                new.remove(match)
    kept = (
        case.continued_by(continued[case.id]) if case.id in continued else replace(case, withdrawn=True)
        for case in cases
    )
    return (*kept, *(Case.of(finding, owner) for finding in new))
