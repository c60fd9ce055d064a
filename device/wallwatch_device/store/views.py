"""Deals and findings as a referee's page and the API give them, in the reader's language."""

from typing import Any

import msgspec

from wallwatch_device.locale import say
from wallwatch_device.results import photographed_walls
from wallwatch_device.store.database import Database
from wallwatch_device.store.records import Case, Recording, StoredDeal
from wallwatch_device.store.settings import Settings
from wallwatch_engine import RULES, Finding, Ruleset, game, wording
from wallwatch_engine.results import Verdict
from wallwatch_engine.rulesets import HOUSE_RULES
from wallwatch_engine.wording.phrase import _

Json = dict[str, Any]

SET_CHECK = "set-check"
SET_CHECK_MESSAGE = _("The set is not complete: make it up and check it again.")


def finding_view(case: Case, stage: str, language: str) -> Json:
    """What the table may be told of a finding. `stage` is how far the deal has come by now."""
    fields: Json = msgspec.to_builtins(case)
    message = SET_CHECK_MESSAGE if case.case == SET_CHECK else wording.message(case)
    return {name: fields[name] for name in Finding.__struct_fields__} | {
        "title": say(wording.title(case.rule), language),
        "message": say(message, language),
        "remedy": say(wording.remedy(case, stage), language),
    }


def case_view(case: Case, deal: StoredDeal | None, language: str) -> Json:
    stage = deal.report.stage if deal else "down"
    return finding_view(case, stage, language) | {
        "deal": deal and deal.id,
        "game": deal and deal.game,
        "hand": deal and deal.hand,
        "started_at": deal and deal.started_at,
        "player": deal and players(deal.ruleset, deal.players, deal.hand).get(case.seat or ""),
        "stage_now": deal and say(wording.stage_name(stage), language),
        "cited": say(wording.source(deal.ruleset.source(case.rule) if deal else case.source), language),
        "photograph": bool(deal and photographed_walls(deal.seen)),
        "open": case.needs_ruling,
        "decision": case.decision,
        "rulings": case.rulings,
        "withdrawn": case.withdrawn,
    }


def deal_view(deal: StoredDeal, recording: Recording | None, language: str) -> Json:
    """A deal of the report's format, and what the table adds to it."""
    report: Json = msgspec.to_builtins(deal.report)
    standing = verdict(deal)
    unverified = deal.report.unverified if standing == "unverified" else ()
    return report | {
        "id": deal.id,
        "table": deal.table,
        "started_at": deal.started_at,
        "ruleset": deal.ruleset.name,
        "rules_off": sorted(deal.ruleset.off),
        "review": deal.review,
        "photograph": bool(photographed_walls(deal.seen)),
        "game": deal.game,
        "hand": deal.hand,
        "players": players(deal.ruleset, deal.players, deal.hand),
        "verdict": standing,
        "unverified": unverified,
        "doubts": [
            {"reason": say(wording.reason(id), language), "advice": say(wording.advice(id), language)}
            for id in unverified
        ],
        "findings": [case_view(case, deal, language) for case in deal.cases if not case.withdrawn],
        "withdrawn": [case_view(case, deal, language) for case in deal.cases if case.withdrawn],
        "corrections": deal.corrections,
        "original": deal.seen if deal.corrections else None,
        "orders": deal.orders,
        "unscored": deal.unscored,
        "finished": deal.finished,
        "interrupted": deal.interrupted,
        "recording": recording,
    }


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
    }


def verdict(deal: StoredDeal) -> Verdict:
    """What the events show. A ruling stands beside it and does not change it."""
    wrong_dealer = any(case.rule == "wrong-dealer" and not case.withdrawn for case in deal.cases)
    return "fault" if wrong_dealer else deal.report.verdict


def players(ruleset: Ruleset, names: tuple[str, ...], hand: int | None) -> dict[str, str]:
    """Each wind's player in that hand, where names were given."""
    if not names or not hand or not game.has_hand(ruleset, hand):
        return {}
    seated = (names["ABCD".index(player)] for player in game.seating(ruleset, hand))
    return {wind: name for wind, name in zip(game.winds(hand), seated, strict=True) if name}
