"""Findings, remedies and reasons as sentences, in English, Polish and Chinese."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from wallwatch_engine.names import Stack, stack_of
from wallwatch_engine.results import Finding
from wallwatch_engine.rules import RULES
from wallwatch_engine.wording import en, pl, zh
from wallwatch_engine.wording.language import Language

_LANGUAGES = {"en": en.ENGLISH, "pl": pl.POLISH, "zh": zh.CHINESE}
LANGUAGES = tuple(_LANGUAGES)


def message(finding: Finding, language: str = "en") -> str:
    """What went wrong and what to do. It never names a face."""
    words = _words(language)
    sentence = words.messages[f"{finding.rule}/{finding.case}" if finding.case else finding.rule]
    return sentence.format_map(_values(finding, words))


def worded(finding: Finding) -> Finding:
    return replace(finding, message=message(finding))


def remedy(finding: Finding, stage: str | None = None, language: str = "en") -> str:
    """How to mend it at `stage`; by default, at the stage when it was raised."""
    words = _words(language)
    remedies = words.remedies[RULES[finding.rule].remedy]
    if len(remedies) == 1:
        return remedies[0]
    down, seen, play = remedies
    unknown = down if down == seen else words.either_stage.format(down=down, seen=seen)
    return {"down": down, "seen": seen, "play": play, "unknown": unknown}[stage or finding.stage]


def title(rule: str, language: str = "en") -> str:
    return _words(language).titles[rule]


def reason(reason_id: str, language: str = "en") -> str:
    """What could not be seen, for an id in `DealReport.unverified`."""
    return _words(language).reasons[reason_id][0]


def advice(reason_id: str, language: str = "en") -> str:
    """How to film it better."""
    return _words(language).reasons[reason_id][1]


def seat_name(seat: str | None, language: str = "en") -> str:
    return _words(language).seats[seat]


def wall_name(seat: str, language: str = "en") -> str:
    return _words(language).walls[seat]


def side_name(side: str, language: str = "en") -> str:
    return _words(language).sides[side]


def stage_name(stage: str, language: str = "en") -> str:
    return _words(language).stages[stage]


def places(names: Sequence[str], language: str = "en") -> str:
    """Slots or stacks in words, such as "stacks 10, 11 of North's wall"."""
    return _places(names, _words(language))


def _words(language: str) -> Language:
    if language not in _LANGUAGES:
        raise ValueError(f"there is no language {language!r}: choose {', '.join(LANGUAGES)}")
    return _LANGUAGES[language]


def _places(names: Sequence[str], words: Language) -> str:
    def kind(stack: Stack) -> tuple[str, str]:
        layers = [layer for layer in "UL" if f"{stack}{layer}" in names]
        return stack.wall, layers[0] if len(layers) == 1 else ""

    phrases = []
    for (wall, layer), stacks in groupby(dict.fromkeys(map(stack_of, names)), key=kind):
        numbers = [str(stack.number) for stack in stacks]
        several = len(numbers) > 1
        phrase = words.stacks if several else words.stack
        phrase = phrase.format(wall=words.walls[wall], numbers=words.comma.join(numbers))
        phrases.append(words.layers[layer][several].format(phrase) if layer else phrase)
    return words.semicolon.join(phrases)


def _values(finding: Finding, words: Language) -> dict[str, Any]:
    facts = finding.facts
    values = facts | {
        "seat": words.seats[finding.seat],
        "wall": words.walls.get(finding.seat or ""),
        "due_seat": words.seats[facts.get("due_seat")],
        "seats": words.comma.join(words.seats[seat] for seat in facts.get("seats", ())),
        "expected": _places(finding.expected, words),
        "seen": _places(finding.seen, words),
    }
    values |= {name: words.sides[facts[name]] for name in ("side", "due_side") if name in facts}
    if "totals" in facts:
        one, two = facts["totals"]
        values |= {
            "sum": f"{one} + {two} = {one + two}",
            "after": stack_of(finding.seen[0]).number,
            "distance": words.distance(facts["off"]),
            "expected": _places(finding.expected[:1], words),
        }
    return values
