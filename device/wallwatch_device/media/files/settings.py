"""Reads a settings file: lines of `name = value`, under `[headings]`.

A TOML parser would refuse what people type: `On`, `30 s`, or a word with no quotes.
"""

import configparser
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, get_args

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files import values
from wallwatch_device.media.files.files import FilePath, read_file
from wallwatch_device.media.files.text import decode, quoted, suggest, word
from wallwatch_engine import RULES, RULESETS, UNCHOSEN, Ruleset
from wallwatch_engine.rulesets import HOUSE_RULES, TableKind

MAX_MB = 1
Readers = Mapping[str, Callable[[str], Any]]
"""By setting: turns its text into its value, or raises `UnusableInput`. `[a]` then `b = 1` is named "a.b"."""

_QUOTES = "\"'“”„‘’"
_VALUE = re.compile(rf"[{_QUOTES}](.*?)[{_QUOTES}]\s*+(?:[#;].*)?|([^#;]*+).*")
"""configparser would keep the quotes, or take a # between them for a comment."""


def _format(text: str) -> int:
    if values.whole(text) != 1:
        raise UnusableInput("this release reads only format 1; upgrade wallwatch")
    return 1


def _ruleset_name(text: str) -> str:
    return values.one_of(text, tuple(RULESETS), "a ruleset")


def _duration(text: str) -> float:
    if not (seconds := values.seconds(text)):
        raise UnusableInput("the time must be more than 0; to stop a check, set it to off under [alerts]")
    return seconds


def _alert(text: str) -> str:
    try:
        return "on" if values.flag(text) else "off"
    except UnusableInput:
        return values.one_of(text, ("table", "referee", "on", "off"), "an audience")


def table_kind(text: str) -> str:
    return values.one_of(text, get_args(TableKind), "a kind of table")


def _house_rule(name: str, text: str) -> str:
    if "on" in (words := tuple(HOUSE_RULES[name])):
        return "on" if values.flag(text) else "off"
    return values.one_of(text, words, f"a value of {name}")


_FIELDS: Readers = {
    "table": table_kind,
    "play_alerts": lambda text: values.one_of(text, ("table", "referee"), "an audience"),
    "first_discard_s": _duration,
    "game_s": _duration,
    "closing_call_s": values.seconds,
    "finish_last_hand": values.flag,
}
RULESET_SETTINGS: Readers = {
    "format": _format,
    "rules": _ruleset_name,
    **_FIELDS,
    **{f"house.{name}": partial(_house_rule, name) for name in HOUSE_RULES},
    **{f"alerts.{rule}": _alert for rule in RULES},
}


def load_ruleset(
    name: str | None = None, settings: FilePath | None = None, table: str | None = None
) -> Ruleset:
    """The named ruleset (else the file's, else none chosen), with a settings file's changes to it."""
    found = {} if settings is None else read_settings(settings, RULESET_SETTINGS)
    return ruleset_from(found | ({"table": table_kind(table)} if table else {}), name)


def ruleset_from(settings: Mapping[str, Any], name: str | None = None) -> Ruleset:
    """The ruleset that `read_settings` found. Settings beyond RULESET_SETTINGS are passed over."""
    alerts = {rule: settings.get(f"alerts.{rule}") for rule in RULES}
    house = {key.removeprefix("house."): text for key, text in settings.items() if key.startswith("house.")}
    usual = RULESETS[settings.get("rules", UNCHOSEN.name) if name is None else _ruleset_name(name)]
    try:
        ruleset = usual.with_house_rules(house).changed(
            audiences={rule: told for rule, told in alerts.items() if told in ("table", "referee")},
            off=frozenset(rule for rule, told in alerts.items() if told == "off"),
            **{field: settings[field] for field in _FIELDS if field in settings},
        )
    except ValueError as error:
        raise UnusableInput(str(error)) from None
    if ruleset.closing_call_s >= ruleset.game_s:
        raise UnusableInput(
            f"game_s ({ruleset.game_s:g} s) must be more than closing_call_s ({ruleset.closing_call_s:g} s); "
            'for minutes, write "150 min"'
        )
    return ruleset


def read_settings(path: FilePath, readers: Readers) -> dict[str, Any]:
    """The values in a file, by the names in `readers`. Its errors name the file as well as the line."""
    names = {word(name): name for name in readers}
    found: dict[str, Any] = {}
    try:
        for line, typed, text in _assignments(decode(read_file(path, MAX_MB))):
            if (name := names.get(word(typed))) is None:
                raise UnusableInput(f"line {line}: {_unknown(typed, readers)}")
            try:
                value = readers[name](text)
            except UnusableInput as error:
                raise UnusableInput(f"line {line}: {name}: {error}") from None
            if found.setdefault(name, value) != value:
                raise UnusableInput(f"line {line}: {name} is set twice, to different values")
    except UnusableInput as error:
        raise UnusableInput(f"{path}: {error}") from None
    return found


def _assignments(text: str) -> list[tuple[int, str, str]]:
    """Each one's line, its name with its heading, and its value."""
    number = 0

    def lines() -> Iterator[str]:
        nonlocal number
        yield "[ ]"
        for line in text.split("\n"):
            number += 1
            yield " ".join(line.split())  # An indented line would continue the one above.

    class Parser(configparser.RawConfigParser):
        def optionxform(self, optionstr: str) -> str:
            if not optionstr:
                raise UnusableInput(f"line {number}: expected name = value, but found no name")
            return f"{number} {optionstr}"

    parser = Parser(delimiters=tuple("=:＝："), strict=False, default_section="", allow_no_value=True)
    parser.read_file(lines())
    found = []
    for heading in parser.sections():
        for key, value in parser.items(heading):
            line, _, name = key.partition(" ")
            if value is None or not (plain := _VALUE.fullmatch(value)):
                raise UnusableInput(f"line {line}: expected name = value, but found {quoted(name)}")
            place = (part.strip().strip(_QUOTES) for part in (heading, name))
            found.append((int(line), ".".join(filter(None, place)), plain[1] or (plain[2] or "").strip()))
    return sorted(found)


def _unknown(typed: str, readers: Readers) -> str:
    heading, _, name = typed.rpartition(".")
    places = [known.rpartition(".")[::2] for known in readers]
    headings = {word(place): place for place, _ in places if place}
    if heading and word(heading) not in headings:
        return f"there is no heading {quoted(heading)}; {suggest(heading, headings.values())}"
    for place, known in places:
        if word(known) == word(name):
            return f"{known} belongs " + (f"under [{place}]" if place else "above the first [heading]")
    beside_it = [known for place, known in places if word(place) == word(heading)]
    return f"there is no setting {quoted(name)}; {suggest(name, beside_it)}"
