"""Derives a docket's cases from its findings and its entries."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import TypeVar

from msgspec.structs import replace

from wallwatch_device.store.entries import Raised, Ruling, disagree, in_order, last_words, undone
from wallwatch_device.store.names import id_of
from wallwatch_device.store.records import RAISED, Case, Docket, StoredDeal
from wallwatch_engine import DealReport, Finding, game, wording
from wallwatch_engine.events import Take, Throw

D = TypeVar("D", bound=Docket)
_LIKENESSES: tuple[Callable[[Case, Finding], bool], ...] = (
    lambda case, finding: (case.time_s, case.seat) == (finding.time_s, finding.seat),
    lambda case, finding: case.time_s == finding.time_s and not case.withdrawn,
    # The same mistake made again, as when a wrong gap is moved to another wrong place.
    lambda case, finding: case.seat == finding.seat and case.needs_ruling,
    # The camera has moved it a little in time, which must not part it from its ruling.
    lambda case, finding: bool(case.decision) and abs(case.time_s - finding.time_s) <= 3,
)


def with_cases(docket: D) -> D:
    if not isinstance(docket, StoredDeal):
        return replace(docket, cases=tuple(_decided(case, docket) for case in docket.cases))
    raised = _raised(docket)
    known = {case.id: case for case in docket.cases} | raised
    for entry in docket.entries:
        # It was ruled on at the hall, after an edit whose finding this table never came to.
        if isinstance(entry, Ruling) and entry.finding and entry.subject not in known:
            known[entry.subject] = replace(Case.of(entry.finding, entry.subject), withdrawn=True)
    seen = [_decided(case, docket) for case in known.values() if case.raised_by is None]
    cases = known | {case.id: case for case in _updated(seen, _findings(docket), docket)}
    return replace(docket, cases=tuple(_decided(case, docket) for case in cases.values()))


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


def _findings(deal: StoredDeal) -> list[Finding]:
    report, wrong = deal.report, None
    if deal.hand and deal.first_east and (t := east_settled_s(report)) is not None:
        wrong = (
            game.wrong_successor(deal.ruleset, game.dealer_side(deal.hand, deal.first_east), report.east, t)
            if deal.may_pass
            else game.wrong_dealer(deal.ruleset, deal.hand, deal.first_east, report.east, t)
        )
    return [*report.findings, *([replace(wrong, stage=report.stage)] if wrong else [])]


def _raised(deal: StoredDeal) -> dict[str, Case]:
    void = undone(deal.entries)
    cases = (
        Case(
            id=f"{deal.id}-{entry.id}",
            rule=entry.rule,
            severity="fault",
            seat=entry.seat,
            time_s=entry.time_s,
            alerted_s=entry.time_s,
            message=entry.note,
            case=RAISED,
            raised_by=entry.by,
            withdrawn=entry.id in void,
        )
        for entry in in_order(deal.entries)
        if isinstance(entry, Raised)
    )
    return {case.id: case for case in cases}


def _decided(case: Case, docket: Docket) -> Case:
    rulings = last_words(docket.entries, case.id)
    conflict = disagree(rulings)
    is_decided = rulings and not conflict and rulings[0].decision != "reopened"
    return replace(case, decision=rulings[0].decision if is_decided else None, conflict=conflict)


def _updated(cases: Sequence[Case], findings: list[Finding], deal: StoredDeal) -> list[Case]:
    """Each finding keeps the id of the case that it continues, and no case is ever dropped.

    A ruling holds for the sentence that it was given on. Another sentence is another case.
    """
    ruled_on = {
        case.id: [ruling.finding for ruling in last_words(deal.entries, case.id) if ruling.finding]
        for case in cases
        if case.decision or case.conflict
    }

    def may_continue(case: Case, finding: Finding) -> bool:
        ruled = ruled_on.get(case.id)
        # Both are worded afresh, since a stored message may be an earlier release's.
        said = (str(wording.message(each)) for each in ruled or ())
        return finding.rule == case.rule and (not ruled or str(wording.message(finding)) in said)

    now: dict[str, Case] = {}
    for alike in _LIKENESSES:
        for case in sorted(cases, key=lambda case: case.id not in ruled_on):
            matches = (found for found in findings if alike(case, found) and may_continue(case, found))
            if case.id not in now and (match := next(matches, None)):
                now[case.id] = replace(Case.of(match, case.id), alerted_s=case.alerted_s, stage=case.stage)
                findings.remove(match)
    for case in cases:
        if case.id not in now:
            as_ruled = ruled_on.get(case.id)
            now[case.id] = replace(Case.of(as_ruled[-1], case.id) if as_ruled else case, withdrawn=True)
    for finding in findings:
        # A table and its hall must name it alike. Numbers would let players count what is kept from them.
        ids = (f"{deal.id}-{id_of(finding.rule, finding.time_s, finding.seat, n)}" for n in count())
        id = next(id for id in ids if id not in now)
        now[id] = Case.of(finding, id)
    return list(now.values())
