"""The report of reviewed recordings, as the referees have left their deals."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from wallwatch_device.report import write_report
from wallwatch_device.report.remarks import Remarks
from wallwatch_device.results import Report, photographed_walls
from wallwatch_device.store import entries as en
from wallwatch_device.store.records import Case, Review, StoredDeal
from wallwatch_device.store.refusals import NotFound
from wallwatch_device.store.shelf import PHOTOGRAPH
from wallwatch_device.store.store import Search, Store
from wallwatch_device.table.recordings import STILL_OFFSET_S, Recordings
from wallwatch_device.timeline import clock
from wallwatch_engine import wording
from wallwatch_engine.names import SEATS
from wallwatch_engine.wording.phrase import Phrase, _, join

_DECISIONS = {"confirmed": _("Confirmed"), "dismissed": _("Dismissed"), "reopened": _("Reopened")}
_PENALTIES = {"warning": _("Warning"), "points": _("Points"), "dead-hand": _("Dead hand")}
_DOTS = Phrase("{first} · {second}")


def still_at(recordings: Recordings, review: str, t: float) -> bytes:
    return recordings.still(review, t - STILL_OFFSET_S["after"], "after")


def review_report(store: Store, recordings: Recordings, reviews: Sequence[Review], language: str) -> bytes:
    named = _named_apart(reviews)
    deals = {name: list(store.every(Search(review=review.id))) for name, review in named.items()}

    def still(name: str, t: float) -> bytes | None:
        try:
            if photographed_walls(deals[name][0].seen):
                return recordings.still(named[name].id, *PHOTOGRAPH)
            return still_at(recordings, named[name].id, t)
        except NotFound:
            return None

    reports = [_report(name, review, deals[name], store) for name, review in named.items()]
    with TemporaryDirectory(prefix="wallwatch-") as folder:
        page = Path(folder, "report.html")
        write_report(page, reports, still, language, [[*map(_remarks, each)] for each in deals.values()])
        return page.read_bytes()


def _named_apart(reviews: Sequence[Review]) -> dict[str, Review]:
    """Two cameras give their files the same names, and the report asks for stills by name."""
    named: dict[str, Review] = {}
    for review in reviews:
        name, copies = review.name, 1
        while name in named:
            name = f"{review.name} ({(copies := copies + 1)})"
        named[name] = review
    return named


def _report(name: str, review: Review, deals: list[StoredDeal], store: Store) -> Report:
    judged = (
        replace(
            deal.report,
            findings=tuple(c.finding for c in deal.cases if not c.withdrawn and c.raised_by is None),
        )
        for deal in deals
    )
    report = Report.of(name, deals[0].ruleset if deals else store.settings.ruleset(), judged, review.messages)
    return replace(report, interrupted=review.state != "done")


def _remarks(deal: StoredDeal) -> Remarks:
    return Remarks(
        deal.outcome,
        list(_on_deal(deal)),
        {case.id: list(_on_finding(case, deal)) for case in deal.cases},
        frozenset(case.id for case in deal.cases if case.decision == "dismissed"),
    )


def _on_deal(deal: StoredDeal) -> Iterator[Phrase]:
    if deal.game and deal.hand:
        players = [(wording.seat_name(seat), deal.seated[seat]) for seat in SEATS if seat in deal.seated]
        place = _("Game {game}, hand {hand}", game=deal.game, hand=deal.hand)
        yield join([place, *(Phrase("{s}: {name}", {"s": s, "name": name}) for s, name in players)], _DOTS)
    for edit in deal.edits:
        yield _signed(_("The camera's reading was corrected"), edit)
    if deal.check:
        yield _signed(_("Checked by eye"), deal.check)
    yield from _notes(deal, None)
    for case in deal.cases:
        if case.raised_by is not None and not case.withdrawn:
            raised = _("Raised by {by}", by=case.raised_by)
            yield join([clock(case.time_s), raised, case.message, *_on_finding(case, deal)], _DOTS)


def _on_finding(case: Case, deal: StoredDeal) -> Iterator[Phrase]:
    if case.needs_ruling:
        yield _("Waits for a ruling")
    rulings = [ruling for ruling in en.in_force(deal.entries, en.Ruling) if ruling.subject == case.id]
    for ruling in reversed(rulings):
        said: list[object] = [_DECISIONS[ruling.decision]]
        if given := ruling.penalty:
            points = f" −{given.points}" if given.points else ""
            who = given.player or wording.seat_name(given.seat)
            said.append(Phrase("{kind}{n}: {who}", {"kind": _PENALTIES[given.kind], "n": points, "who": who}))
        yield _signed(join(said, _DOTS), ruling)
    yield from _notes(deal, case.id)


def _notes(deal: StoredDeal, finding: str | None) -> Iterator[Phrase]:
    notes = en.in_force(deal.entries, en.Noted)
    return (_signed(_("Note"), note) for note in notes if note.finding == finding)


def _signed(what: Phrase, entry: en.Entry | en.Edit) -> Phrase:
    return join([what, *filter(None, (entry.by, entry.note))], _DOTS)
