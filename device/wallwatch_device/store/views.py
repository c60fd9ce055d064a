"""Deals and findings as a referee's page and the API give them, in the reader's language."""

from typing import Any

import msgspec

from wallwatch_device.locale import say
from wallwatch_device.results import photographed_walls
from wallwatch_device.store import entries as en
from wallwatch_device.store.casebook import OTHER, version
from wallwatch_device.store.causes import in_words
from wallwatch_device.store.database import Database
from wallwatch_device.store.penalties import Penalised, who
from wallwatch_device.store.records import RAISED, Case, Docket, StoredDeal
from wallwatch_device.store.settings import Settings
from wallwatch_device.store.shelf import Shelf
from wallwatch_engine import RULES, Finding, wording
from wallwatch_engine.names import SEATS
from wallwatch_engine.rulesets import HOUSE_RULES
from wallwatch_engine.wording.phrase import _

Json = dict[str, Any]

SET_CHECK = "set-check"
SET_CHECK_MESSAGE = _("The set is not complete: make it up and check it again.")
_HIDDEN = ("after", "turn", "named_for")


def title(rule: str, language: str) -> str:
    return say(_("Another matter") if rule == OTHER else wording.title(rule), language)


def message(finding: Finding, language: str) -> str:
    """A referee's own words stay as they were written."""
    if finding.case == RAISED:
        return finding.message
    return say(SET_CHECK_MESSAGE if finding.case == SET_CHECK else wording.message(finding), language)


def finding_view(case: Case, stage: str, language: str) -> Json:
    """What the table may be told of a finding. `stage` is how far the deal has come by now."""
    return {name: getattr(case, name) for name in Finding.__struct_fields__} | {
        "title": title(case.rule, language),
        "message": message(case, language),
        "remedy": "" if case.case == RAISED else say(wording.remedy(case, stage), language),
    }


def case_view(case: Case, docket: Docket, language: str) -> Json:
    deal = docket if isinstance(docket, StoredDeal) else None
    stage = deal.report.stage if deal else "down"
    source = deal.ruleset.source(case.rule) if deal and case.rule in RULES else case.source
    entries = entry_views(docket, language)
    rulings = en.last_words(docket.entries, case.id)
    return finding_view(case, stage, language) | {
        "version": version(docket, case),
        "table": docket.table,
        "deal": deal and deal.id,
        "game": deal and deal.game,
        "hand": deal and deal.hand,
        "started_at": deal and deal.started_at,
        "player": deal and deal.seated.get(case.seat or ""),
        "stage_now": deal and say(wording.stage_name(stage), language),
        "cited": say(wording.source(source), language),
        "photograph": bool(deal and photographed_walls(deal.seen)),
        "open": case.needs_ruling,
        "decision": case.decision,
        "conflict": [ruling.id for ruling in rulings] if case.conflict else [],
        "penalty": rulings[0].penalty if case.decision else None,
        "rulings": [entry for entry in entries if entry["kind"] == "ruling" and entry["finding"] == case.id],
        "notes": [entry for entry in entries if entry["kind"] == "note" and entry["finding"] == case.id],
        "raised_by": case.raised_by,
        "withdrawn": case.withdrawn,
    }


def entry_view(entry: en.Entry, language: str) -> Json:
    view = {name: value for name, value in msgspec.to_builtins(entry).items() if name not in _HIDDEN}
    match entry:
        case en.Ruling():
            view |= {"finding": entry.subject, "message": entry.finding and message(entry.finding, language)}
        case en.Changed():
            was = {name: view["event"].get(name) for name in entry.values}
            view |= {"event": view.pop("index"), "logged": view["event"], "was": was}
        case en.Added() | en.Struck():
            view |= {"event": None, "logged": view["event"]}
    return (
        {"event": None, "values": {}, "was": {}, "east": None} if isinstance(entry, en.Edit) else {}
    ) | view


def entry_views(docket: Docket, language: str) -> list[Json]:
    void = en.undone(docket.entries)
    set_aside = docket.set_aside if isinstance(docket, StoredDeal) else {}
    return [
        entry_view(entry, language)
        | {"undone": entry.id in void, "set_aside": _cause(set_aside.get(entry.id), language)}
        for entry in en.in_order(docket.entries)
    ]


def _cause(english: str | None, language: str) -> str | None:
    return english and say(in_words(english), language)


def deal_view(deal: StoredDeal, shelf: Shelf, language: str) -> Json:
    """A deal of the report's format, and what the record adds to it."""
    report: Json = msgspec.to_builtins(deal.report)
    unverified = deal.report.unverified if deal.verdict == "unverified" else ()
    entries = entry_views(deal, language)
    in_force = [entry for entry in entries if not entry["undone"]]
    return report | {
        "id": deal.id,
        "version": version(deal),
        "table": deal.table,
        "table_name": shelf.table_name(deal.table),
        "started_at": deal.started_at,
        "ruleset": deal.ruleset.name,
        "rules_off": sorted(deal.ruleset.off),
        "review": deal.review,
        "photograph": bool(photographed_walls(deal.seen)),
        "game": deal.game,
        "hand": deal.hand,
        "players": deal.seated,
        "verdict": deal.verdict,
        "outcome": deal.outcome,
        "unverified": unverified,
        "doubts": [
            {"reason": say(wording.reason(id), language), "advice": say(wording.advice(id), language)}
            for id in unverified
        ],
        "findings": [case_view(case, deal, language) for case in deal.cases if not case.withdrawn],
        "withdrawn": [case_view(case, deal, language) for case in deal.cases if case.withdrawn],
        "entries": entries,
        "corrections": [entry for entry in in_force if "values" in entry],
        "edited": deal.edited,
        "original": deal.seen if deal.rejudged else None,
        "orders": [entry for entry in in_force if entry["kind"] == "order"],
        "unscored": deal.unscored,
        "finished": deal.finished,
        "interrupted": deal.interrupted,
        "recording": shelf.recording(deal),
    }


def penalty_view(penalised: Penalised, shelf: Shelf, language: str) -> Json:
    fields = msgspec.structs.asdict(penalised) | {"title": title(penalised.rule, language)}
    return fields | {"table_name": penalised.table_name or shelf.table_name(penalised.table)}


def history_view(docket: Docket, shelf: Shelf, language: str) -> dict[str, list[Json]]:
    """By seat, the penalties that this deal's players have had in the event."""
    if not isinstance(docket, StoredDeal):
        return {}
    had = {seat: shelf.penalties(who(docket, seat)) for seat in SEATS}
    return {seat: [penalty_view(each, shelf, language) for each in had[seat]] for seat in SEATS if had[seat]}


def rules_view(settings: Settings, language: str) -> Json:
    ruleset = settings.ruleset()
    told = {rule: "off" if rule in ruleset.off else ruleset.audience(rule) for rule in RULES}
    return {
        "rules": [{"rule": r, "title": say(wording.title(r), language), "told": told[r]} for r in RULES],
        "house": [
            {"name": name, "words": list(HOUSE_RULES[name]), "chosen": settings.house.get(name, "")}
            for name in ruleset.choices
        ],
    }


def storage_view(database: Database) -> Json:
    damage = database.damage
    return {
        "saving": database.on_disk,
        "damaged": damage and (damage.file or "wallwatch.sqlite"),
        "lost": damage.lost if damage else [],
        "rows": damage.rows if damage else 0,
    }
