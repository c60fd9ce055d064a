"""What the headings and titles of a seating sheet mean, in English, Polish and Chinese."""

import re
import unicodedata
from contextlib import suppress
from typing import NamedTuple

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files import values
from wallwatch_device.media.files.text import quoted
from wallwatch_engine.names import SEATS
from wallwatch_engine.wording.phrase import _

GAMES = ("game", "round", "session")
"""Where a sheet has several, the first that tells its games apart is used."""
_WORDS = {
    word: meaning
    for meaning, words in {
        "table": "table tables tbl stół stol stolik stołu stolika 桌 桌号 桌次 台号",
        "game": "game hanchan gra gry partia 局 局次",
        "round": "round rnd r runda rundy 轮 轮次",
        "session": "session sesja sesji 场 场次 节",
        "seat": "seat wind position wiatr miejsce 座位 门风 方位",
        "player": "player p name full gracz gracza zawodnik zawodnika 姓名 选手",
        "first": "first firstname given forename imię imie 名",
        "last": "last lastname surname family nazwisko 姓",
        "number": "# no nr num number numer id 编号 号",
        "": "i and starting initial 家 位",
    }.items()
    for word in words.split()
}
_CHINESE = "|".join(sorted((word for word in _WORDS if word > "\u4e00"), key=len, reverse=True))
_TOKEN = re.compile(rf"{_CHINESE}|[\u4e00-\u9fff]|#|\d+|[^\W\d_\u4e00-\u9fff]+")
_NUMERALS = {
    word: number
    for words in (
        "one two three four five six seven eight nine ten",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "pierwsza druga trzecia czwarta piąta szósta siódma ósma dziewiąta dziesiąta",
        "i ii iii iv v vi vii viii ix x",
        "一 二 三 四 五 六 七 八 九 十",
    )
    for number, word in enumerate(words.split(), 1)
}
_TIME_OR_DATE = re.compile(r"\d+:\d\d|\d+([./])\d+\1\d+|\d{4}-\d\d-\d\d")
_SEVERAL_GAMES = re.compile(
    r"\b(games|rounds|sessions|rundy|gry)\s*\d"
    r"|\b(game|round|session|runda)\s*\d+(-|–|&|\+| & | and | to | i )\d{1,2}\b(?![:./])"
    r"|第\d+[-–~至到]\d+[轮局]",
    re.IGNORECASE,
)


class Heading(NamedTuple):
    role: str
    """"table", "seat", one of `GAMES`, "player", or the seat of a player."""
    part: str = "name"
    """Of a player: or else "first", "last" or "number"."""
    by_order: bool = False
    """As "Player 1" is East."""


def heading(cell: str) -> Heading | None:
    meanings, places = set(), []
    for token in _tokens(re.sub(r"\(.*\)", " ", cell[:80])):
        if token in _WORDS:
            meanings.add(_WORDS[token])
        elif token.isdigit() or token in "abcd":
            places.append(int(token) if token.isdigit() else "abcd".index(token) + 1)
        else:
            try:
                meanings.add(values.seat(token))
            except UnusableInput:
                return None
    meanings.discard("")
    parts = meanings & {"first", "last", "number"}
    part = "number" if "number" in parts else parts.pop() if len(parts) == 1 else "name"
    whose = meanings - {"first", "last", "number"}
    if places:
        is_seat = len(places) == 1 and meanings and whose <= {"player", "seat"}
        role = SEATS[places[0] - 1] if 1 <= places[0] <= len(SEATS) else "fifth"
        return Heading(role, part, by_order=True) if is_seat else None
    if len(seats := whose.intersection(SEATS)) == 1 and whose - seats <= {"player", "seat"}:
        return Heading(seats.pop(), part)
    if len(roles := whose - {"player"}) == 1:
        return Heading(roles.pop())
    return Heading("player", part) if not roles and meanings - {"number"} else None


def seat_named(text: str) -> str:
    """Raises `UnusableInput`."""
    tokens = [token for token in _tokens(text) if _WORDS.get(token) not in ("", "seat", "player")]
    if tokens in (["1"], ["2"], ["3"], ["4"]):
        return SEATS[int(tokens[0]) - 1]
    with suppress(UnusableInput):
        if len(seats := {values.seat(token) for token in tokens}) == 1:
            return seats.pop()
    return values.seat(text)


def game_in(text: str, bare: bool = False) -> int | None:
    """The game that a title such as "Round 2, Saturday" names. Raises `UnusableInput` if it names several."""
    if _SEVERAL_GAMES.search(text[:200]):
        raise UnusableInput(_("{text} names several games: add a column Game", text=quoted(text)))
    tokens = [
        t
        for t in _tokens(_TIME_OR_DATE.sub(" at ", text[:200]))
        if t not in ("st", "nd", "rd", "th", "#", "no", "nr")
    ]
    numbers = [int(token) if token.isdigit() else _NUMERALS.get(token, 0) for token in tokens]
    numbers = [number if number < 1000 else 0 for number in numbers]
    if bare and len(numbers) == 1:
        return numbers[0] or None
    for kind in GAMES:
        for n in (n for n, token in enumerate(tokens) if _WORDS.get(token) == kind):
            around = [*numbers[n + 1 : n + 2], *numbers[max(0, n - 1) : n]]
            if tokens[n] > "\u4e00":  # The number comes first, and one of two characters is not read.
                around = (
                    around[-1:]
                    if n and not (n > 1 and numbers[n - 2] and not tokens[n - 1].isdigit())
                    else []
                )
            if found := next(filter(None, around), None):
                return found
    return None


def _tokens(text: str) -> list[str]:
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())
    return [token[:9] if token.isdigit() else token for token in tokens]
