"""Findings, remedies and reasons as phrases, which the device's catalogues put into a language."""

from collections.abc import Callable

from msgspec.structs import replace

from wallwatch_engine.results import Finding
from wallwatch_engine.rules import RULES
from wallwatch_engine.wording.phrase import SENTENCES, Phrase, join
from wallwatch_engine.wording.sentences import FIXES, MESSAGES, REASONS, REMEDIES, TITLES
from wallwatch_engine.wording.terms import (
    face_name,
    places,
    ruleset_name,
    seat_name,
    side_name,
    source,
    stage_name,
    total,
    wall_lengths,
    wall_name,
)

__all__ = [
    "advice",
    "face_name",
    "message",
    "places",
    "reason",
    "remedy",
    "ruleset_name",
    "seat_name",
    "side_name",
    "source",
    "stage_name",
    "title",
    "total",
    "wall_lengths",
    "wall_name",
    "worded",
]


def title(rule: str) -> Phrase:
    return TITLES[rule]


def message(finding: Finding) -> Phrase:
    """What went wrong. It never names a concealed face."""
    return (_sentence(MESSAGES, finding) or TITLES[finding.rule]).format(**_values(finding))


def remedy(finding: Finding, stage: str | None = None) -> Phrase:
    """What to do about it at `stage`; by default, at the stage when it was raised."""
    stage = stage or finding.stage
    if finding.facts.get("looked") and RULES[finding.rule].remedy == "restore":
        stage = "seen"  # right counts do not undo a look at another's tiles
    if stage == "play" and (holds := finding.facts.get("holds")):
        counts = (
            replace(
                finding,
                rule="hand-size",
                case="",
                seat=seat,
                facts={"count": count, "due": due, "late": True},
            )
            for seat, count, due in holds
        )
        return join((part for each in counts for part in (message(each), remedy(each, stage))), SENTENCES)
    sentence = REMEDIES[_family(finding, stage)]
    if isinstance(sentence, tuple):
        sentence = sentence[("down", "unknown", "seen", "play").index(stage)]
    values, fix = _values(finding), _sentence(FIXES, finding)
    return sentence.format(**values, fix=fix.format(**values) if fix else "")


def worded(finding: Finding, stage: str | None = None, say: Callable[[Phrase], str] = str) -> Finding:
    """With its message, and, given the stage that its deal has reached, its remedy."""
    advice = say(remedy(finding, stage)) if stage and not finding.resolved else ""
    return replace(finding, message=say(message(finding)), remedy=advice)


def reason(reason_id: str) -> Phrase:
    """What could not be seen, for an id in `DealReport.unverified`."""
    return REASONS[reason_id][0]


def advice(reason_id: str) -> Phrase:
    """How to film it better."""
    return REASONS[reason_id][1]


def _sentence(sentences: dict[str, Phrase], finding: Finding) -> Phrase | None:
    return sentences.get(f"{finding.rule}/{finding.case}") or sentences.get(finding.rule)


def _family(finding: Finding, stage: str) -> str:
    """The key of its remedy, which also depends on how far play has gone since."""
    family, facts = RULES[finding.rule].remedy, finding.facts
    match family:
        case "remix" if stage != "down" or finding.case == "broken":
            return "referee"
        case "dead" if finding.rule == "riichi-call" and finding.case == "late":
            return "referee"
        case "dead" if facts.get("mendable"):
            return "dead/mendable"
        case "restore" if stage == "play" and "holds" in facts:
            return "restore/counted"
        case "count" if stage == "play" and not facts.get("late"):
            is_short = facts.get("count", 0) < facts.get("due", 0)
            return "count/owed" if finding.case == "owed" else "count/short" if is_short else "count/late"
        case "put-back" if facts.get("late") and facts.get("stands"):
            return "put-back/stands"
        case "count" | "put-back" | "wait" | "unmeld" | "unkong" if facts.get("late"):
            return f"{family}/late"
    return family


def _values(finding: Finding) -> dict[str, object]:
    facts = finding.facts
    values = facts | {
        "seat": seat_name(finding.seat),
        "wall": finding.seat and wall_name(finding.seat),
        "due_seat": seat_name(facts.get("due_seat")),
        "seats": join(map(seat_name, facts.get("seats", ()))),
        "expected": places(finding.expected[:1] if finding.rule == "break-position" else finding.expected),
        "seen": places(finding.seen),
        "sum": total(facts.get("totals", ())),
    }
    values |= {name: wall_name(facts[name]) for name in ("counted", "due_wall") if name in facts}
    if "face" in facts:
        values["face"] = face_name(facts["face"])
    return values
