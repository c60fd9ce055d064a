"""Who sits where, from an organiser's sheet: a row for each table, or a row for each player."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec import Struct

from wallwatch_device.errors import UnusableInput
from wallwatch_device.hall import sheets
from wallwatch_device.hall.roster import table_key
from wallwatch_device.hall.sheets import Sheet
from wallwatch_device.media.files import values
from wallwatch_device.media.files.text import quoted, word
from wallwatch_engine.names import SEATS

MOST_LETTERS = 60
_HEADINGS = {
    name: column
    for column, names in {
        "table": "table tables stół stol stolik stołu 桌 桌号 桌次",
        "game": "game round session runda gra sesja rundy 轮 轮次 局 场次",
        "seat": "seat wind position wiatr miejsce 座位 门风 方位",
        "player": "player name gracz zawodnik imię-i-nazwisko 姓名 选手",
        "first": "first given imię",
        "last": "last surname family nazwisko",
    }.items()
    for name in names.split()
}
_PADDING = re.compile(r"^(player|seat|nr|numer|full)-|-(no|nr|number|name|player|seat|wind)$|[家位]$")
_FORMULA_ERROR = re.compile(r"#(N/A|N/D!?|[A-Z/0]{3,8}[!?])|Err:\d+")
_WINDS = dict(zip(SEATS, ("East", "South", "West", "North"), strict=True))
_NO_HEADINGS = (
    "no row of headings was found: it needs Table, East, South, West and North, or Table, Seat and Player"
)
Columns = dict[str, int]


class Seating(Struct, frozen=True):
    game: int | None
    """None stands for every game."""
    table: str
    players: tuple[str, ...]
    """East, South, West and North."""


def players_at(seatings: Iterable[Seating], game: int, table: str) -> tuple[str, ...]:
    key = table_key(table)
    return next((s.players for s in seatings if s.game in (game, None) and table_key(s.table) == key), ())


def read_seatings(data: bytes, language: str = "en") -> tuple[list[Seating], str | None]:
    """The seatings, and the code page that was assumed from the language, if one had to be."""
    if sheets.is_workbook(data):
        found, code_page = [sheet for sheet in sheets.workbook_sheets(data) if _has_headings(sheet)], None
    else:
        text, code_page = sheets.text_of(data, language)
        found = [sheet for separator in ",;\t|" if _has_headings(sheet := sheets.split(text, separator))][:1]
    if not found:
        raise UnusableInput(_NO_HEADINGS)
    plan = _Plan()
    for sheet in found:
        # A workbook may have a sheet for each game, such as "Round 2".
        named = _game_named(sheet.name)
        for number, row in _rows(sheet):
            try:
                plan.add(row, named)
            except UnusableInput as error:
                raise UnusableInput(f"{sheet.name} row {number}: {error}".strip()) from None
    return plan.seatings(), code_page


class _Plan:
    def __init__(self) -> None:
        self._tables: dict[tuple[int | None, str], tuple[str, dict[str, str]]] = {}
        self._game = self._table = ""

    def add(self, row: dict[str, str], game: int | None) -> None:
        name = row.get("player") or f"{row.get('first', '')} {row.get('last', '')}".strip()
        by_player = not all(seat in row for seat in SEATS)
        if not (name if by_player else any(row[seat] for seat in SEATS)):
            return  # A title, a note or a table that is not used.
        for cell in filter(_FORMULA_ERROR.fullmatch, row.values()):
            raise UnusableInput(f"{quoted(cell)} is a formula's error: mend it in the spreadsheet")
        # A merged cell holds its value only in its first row.
        self._game = row.get("game") or self._game
        self._table = row["table"] or (self._table if by_player else "")
        if not self._table:
            raise UnusableInput("the table is missing")
        if "game" in row and (game := _game_named(self._game, bare=True)) is None:
            raise UnusableInput(f"{quoted(self._game)} is not the number of a game")
        _, seated = self._tables.setdefault((game, table_key(self._table)), (self._table, {}))
        for seat, player in ({_seat(row["seat"]): name} if by_player else {s: row[s] for s in SEATS}).items():
            player = unicodedata.normalize("NFC", player)
            if len(player) > MOST_LETTERS or re.search("[\0-\x1f\x7f]", player):
                raise UnusableInput(f"{quoted(player)} is not a name of at most {MOST_LETTERS} letters")
            if seated.setdefault(seat, player) != player:
                raise UnusableInput(
                    f"table {quoted(self._table)} already has {quoted(seated[seat])} as {_WINDS[seat]}; "
                    "for several games, add a column Game"
                )

    def seatings(self) -> list[Seating]:
        if not self._tables:
            raise UnusableInput("there are no players under the headings")
        for (game, _), (table, seated) in self._tables.items():
            for seat in (seat for seat in SEATS if not seated.get(seat)):
                during = f" in game {game}" if game else ""
                raise UnusableInput(f"table {quoted(table)} has no {_WINDS[seat]}{during}")
        return [
            Seating(game, table, tuple(seated[seat] for seat in SEATS))
            for (game, _), (table, seated) in self._tables.items()
        ]


def _rows(sheet: Sheet) -> Iterator[tuple[int, dict[str, str]]]:
    """Those under a row of headings, which may be repeated. A title such as "Round 2" names their game."""
    columns: Columns | None = None
    titled: dict[str, str] = {}
    for number, cells in sheet.rows:
        filled = [cell for cell in cells if cell]
        if headings := _columns(cells):
            # A workbook's row ends at its last cell, and no comma can split one.
            columns, width = headings, sheets.MOST_COLUMNS if sheet.name else len(cells)
        elif len(filled) == 1 and _game_named(filled[0]):
            titled = {"game": filled[0]}
        elif columns and not filled[0].startswith("# "):
            if any(cells[width:]):
                raise UnusableInput(
                    f"row {number}: more cells than headings; put quotes around a name with a comma"
                )
            yield number, titled | {name: cells[n] if n < len(cells) else "" for name, n in columns.items()}


def _has_headings(sheet: Sheet) -> bool:
    return any(_columns(cells) for _, cells in sheet.rows[:50])


def _columns(cells: list[str]) -> Columns | None:
    columns: Columns = {}
    for n, cell in enumerate(cells):
        heading = word(re.sub(r"\(.*\)|[#*:.]", " ", cell[:80]))
        for name in (heading, _PADDING.sub("", heading)):
            with suppress(UnusableInput):
                columns.setdefault(_HEADINGS.get(name) or values.seat(name), n)
                break
    by_player = "seat" in columns and ("player" in columns or "last" in columns)
    return columns if "table" in columns and (by_player or columns.keys() >= set(SEATS)) else None


def _seat(text: str) -> str:
    text = re.sub(r"[.,]0*$", "", text)
    return SEATS[int(text) - 1] if text in ("1", "2", "3", "4") else values.seat(_PADDING.sub("", word(text)))


def _game_named(text: str, bare: bool = False) -> int | None:
    found = re.fullmatch(
        r"(game|round|session|runda|gra|sesja|r|第)?-?0*([1-9]\d{0,2})(?:[.,]0*)?[轮局场]?:?", word(text)
    )
    return int(found[2]) if found and (bare or found[1]) else None
