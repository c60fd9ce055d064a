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
BOOKS = {
    "PL": "Polish description of MCR",
    "CN": "Chinese Mahjong Competition Rules (1998)",
    "MIL": "MIL supplement to MCR (2025)",
    "NA": "Natsuki's MCR rulebook (2025)",
    "EMA": "EMA riichi rules (2016)",
    "WRC": "World Riichi Championship rules (2015)",
    "RCR": "MIL riichi supplement (2024)",
    "HK": "Hong Kong Mahjong Rules leaflet",
    "ML": "mahjlife.com, article 164",
    "TL": "HKMA 16-tile league rules (2020)",
    "MT": "Mahjong Time's Taiwanese rules",
    "TP": "台湾麻将欢乐玩法",
}


def message(finding: Finding, language: str = "en") -> str:
    """What went wrong. It never names a concealed face."""
    words = _words(language)
    return (_sentence(words.messages, finding) or words.titles[finding.rule]).format_map(
        _values(finding, words)
    )


def remedy(finding: Finding, stage: str | None = None, language: str = "en") -> str:
    """What to do about it at `stage`; by default, at the stage when it was raised."""
    words, stage = _words(language), stage or finding.stage
    values = _values(finding, words)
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
        return words.space.join(
            message(each, language) + words.space + remedy(each, stage, language) for each in counts
        )
    sentence = words.remedies[_family(finding, stage)]
    if not isinstance(sentence, str):
        sentence = sentence[("down", "unknown", "seen", "play").index(stage)]
    sentence = sentence.replace("{unseen}", words.if_unseen).replace("{fix}", _sentence(words.fixes, finding))
    return sentence.format_map(values)


def worded(finding: Finding, language: str = "en", stage: str | None = None) -> Finding:
    """With its message, and, given the stage that its deal has reached, its remedy."""
    advice = remedy(finding, stage, language) if stage and not finding.resolved else ""
    return replace(finding, message=message(finding, language), remedy=advice)


def source(articles: str) -> str:
    """The rule books' articles, with each book's title."""
    cited = (each.partition(" ") for each in articles.split("; ") if each)
    return "; ".join(f"{BOOKS.get(book, book)} {places}".strip() for book, _, places in cited)


def face_name(face: str, language: str = "en") -> str:
    """Such as "the 2 of dots"."""
    return _face(face, _words(language))


def _face(face: str, words: Language) -> str:
    faces = words.faces
    if face in faces:
        return faces[face]
    if face[0].isdigit():
        return faces[face[1]].format(n=face[0])
    return faces["flower" if face[0] == "F" else "season"].format(n=face[1])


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


def _sentence(sentences: dict[str, str], finding: Finding) -> str:
    return sentences.get(f"{finding.rule}/{finding.case}", sentences.get(finding.rule, ""))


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


def _values(finding: Finding, words: Language) -> dict[str, Any]:
    facts = finding.facts
    values = facts | {
        "seat": words.seats[finding.seat],
        "wall": words.walls.get(finding.seat or ""),
        "due_seat": words.seats[facts.get("due_seat")],
        "seats": words.comma.join(words.seats[seat] for seat in facts.get("seats", ())),
        "expected": _places(
            finding.expected[:1] if finding.rule == "break-position" else finding.expected, words
        ),
        "seen": _places(finding.seen, words),
    }
    values |= {name: words.walls[facts[name]] for name in ("counted", "due_wall") if name in facts}
    if "face" in facts:
        values["face"] = _face(facts["face"], words)
    if totals := facts.get("totals"):
        values["sum"] = f"{' + '.join(map(str, totals))} = {sum(totals)}" if len(totals) > 1 else totals[0]
    return values
