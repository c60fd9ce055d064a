"""Reads single values as people type them: "East" for E, "n10u" for N10U, "1:05" for 65 seconds.

Each reader gives the clean value, or raises `UnusableInput`.
"""

import json
import re
from collections.abc import Mapping
from typing import TypeVar

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.text import quoted, suggest, word
from wallwatch_engine.names import BONUS_FACES, ORDINARY_FACES, SIDES

T = TypeVar("T")

MAX_SECONDS = 1e10
"""Large enough for logs that count from 1970."""
_SEATS = {
    name: seat
    for seat, names in {
        "E": "e east wschód wschod 东 東",
        "S": "s south południe poludnie 南",
        "W": "w west zachód zachod 西",
        "N": "n north północ polnoc 北",
    }.items()
    for name in names.split()
}
_FACES = (
    _SEATS
    | {word(name): name for name in BONUS_FACES | ORDINARY_FACES}
    | {"red-dragon": "RD", "green-dragon": "GD", "white-dragon": "WD"}
)
_FLAGS = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)
_PLACE = re.compile(r"(\D{1,9}?)-?0?([1-9][0-9]?)-?(u|l|upper|lower)?")
# One comma before exactly three digits may be a decimal mark or a thousands mark, so it is not read.
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*|,(?!\d{3}$)\d+)?|\.\d+)(e[+-]?\d+)?", re.ASCII)
_CLOCK = re.compile(r"(?:(\d{1,4}):(?=[0-5]\d:))?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)", re.ASCII)
_WITH_UNIT = re.compile(r"(.+?)-?(s|secs?|seconds?|m|mins?|minutes?|h|hours?)")


def shown(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table of values"
    return quoted(json.dumps(value) if value is None or isinstance(value, bool) else value)


def seat(value: object) -> str:
    return _look_up(value, _SEATS, "a seat: use E, S, W or N")


def face(value: object) -> str:
    return _look_up(
        value, _FACES, "a face: use 1m-9m, 1p-9p, 1s-9s, E S W N, RD GD WD, F1-F4, S1-S4 or bonus"
    )


def flag(value: object) -> bool:
    return _look_up(str(value) if isinstance(value, int) else value, _FLAGS, "true or false")


def side(value: object) -> str:
    return one_of(value, SIDES, "a side of the picture")


def one_of(value: object, names: tuple[str, ...], what: str) -> str:
    for name in names:
        if isinstance(value, str) and word(value) == word(name):
            return name
    raise UnusableInput(
        f"{shown(value)} is not {what}; {suggest(value if isinstance(value, str) else '', names)}"
    )


def slot(value: object) -> str:
    found = _PLACE.fullmatch(word(value)) if isinstance(value, str) else None
    if not found or found[1] not in _SEATS or not found[3]:
        raise UnusableInput(f"{shown(value)} is not a slot: give wall, stack and U or L, as in N10U")
    return f"{_SEATS[found[1]]}{found[2]}{found[3][0].upper()}"


def stack(value: object) -> str:
    found = _PLACE.fullmatch(word(value)) if isinstance(value, str) else None
    if not found or found[1] not in _SEATS or found[3]:
        raise UnusableInput(f"{shown(value)} is not a stack: give wall and number, as in N5")
    return f"{_SEATS[found[1]]}{found[2]}"


def number(value: object) -> float:
    if isinstance(value, str) and _NUMBER.fullmatch(text := word(value)):
        value = float(text.replace(",", "."))
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise UnusableInput(f"{shown(value)} is not a plain number, such as 12 or 12.5")
    if not abs(value) <= MAX_SECONDS:
        raise UnusableInput(f"{shown(value)} is out of range")
    return float(value)


def whole(value: object) -> int:
    if not (found := number(value)).is_integer():
        raise UnusableInput(f"{found:g} is not a whole number")
    return int(found)


def seconds(value: object) -> float:
    """A time: 95, "95 s", "1.5 min", "1:35" or "0:01:35"."""
    text = word(value) if isinstance(value, str) and len(value) < 40 else ""
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", "."))
    if (timed := _WITH_UNIT.fullmatch(text)) and _NUMBER.fullmatch(timed[1]):
        found = number(number(timed[1]) * {"s": 1, "m": 60, "h": 3600}[timed[2][0]])
    else:
        found = number(value)
    if found < 0:
        raise UnusableInput(f"a time cannot be negative, as {found:g} is")
    return found


def _look_up(value: object, known: Mapping[str, T], what: str) -> T:
    if isinstance(value, str) and word(value) in known:
        return known[word(value)]
    raise UnusableInput(f"{shown(value)} is not {what}")
