"""Who sits where, from an organiser's sheet: a row for each table, or a row for each player.

A sheet is read rightly or refused with the cause, and whatever in it is not used is named.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from msgspec import Struct

from wallwatch_device.errors import UnusableInput
from wallwatch_device.hall import sheets
from wallwatch_device.hall.headings import GAMES, Heading, game_in, heading, seat_named
from wallwatch_device.hall.sheets import Sheet
from wallwatch_device.media.files.text import quoted, word
from wallwatch_device.store.causes import why
from wallwatch_device.store.names import table_key
from wallwatch_device.store.records import Seating
from wallwatch_engine.names import SEATS
from wallwatch_engine.wording import seat_name
from wallwatch_engine.wording.phrase import Phrase, _, join

MOST_LETTERS = 60
MOST_NAMED = 50
_FORMULA_ERROR = re.compile(r"#(N/A|N/D!?|[A-Z/0]{3,8}[!?])|Err:\d+")
_NUMBER = re.compile(r"[\W\d]*")
_TOTAL = re.compile(r"(grand-)?totals?:?|(sum|suma|razem|合计|总计):?")
_NO_HEADINGS = _(
    "no row of headings was found: it needs Table, East, South, West and North, or Table, Seat and Player"
)


class Unused(Struct, frozen=True):
    kind: Literal["column", "row", "sheet", "order"]
    """"order" is no loss: it says that numbered columns were taken as East, South, West and North."""
    text: str


class Read(NamedTuple):
    seatings: list[Seating]
    code_page: str | None
    """The one that was assumed from the language, if one had to be."""
    unused: list[Unused]


class _Row(NamedTuple):
    number: int
    cells: list[str]
    game: int | None
    """By the title above it, or its sheet's name."""

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass
class _Block:
    """The rows under one kind of headings, which may be repeated."""

    sheet: str
    cells: list[str]
    headings: dict[int, Heading]
    rows: list[_Row] = field(default_factory=list)

    def columns(self, role: str, *parts: str) -> list[int]:
        found = (n for n, h in self.headings.items() if h.role == role and (not parts or h.part in parts))
        return [n for n in found if any(row.at(n) for row in self.rows)]

    def title(self, column: int) -> str:
        return (self.cells[column] if column < len(self.cells) else "") or f"#{column + 1}"

    def refuse_both(self, columns: list[int], what: Phrase) -> None:
        one, other = (quoted(self.title(n)) for n in columns[:2])
        raise UnusableInput(
            _("both {one} and {other} could give {what}: keep one of them", one=one, other=other, what=what)
        )


def read_seatings(data: bytes, language: str = "en") -> Read:
    if sheets.is_workbook(data):
        found, code_page = sheets.workbook_sheets(data), None
    else:
        text, code_page = sheets.text_of(data, language)
        splits = (sheets.split(text, separator) for separator in ",;\t|")
        found = [sheet for sheet in [next(filter(_has_headings, splits), None)] if sheet]
    if not any(map(_has_headings, found)):
        raise UnusableInput(_NO_HEADINGS)
    plan = _Plan()
    for sheet in found:
        if _has_headings(sheet):
            for block in _blocks(sheet, plan.unused):
                plan.add(block)
        elif sheet.rows or sheet.hidden:
            plan.unused.append(Unused("sheet", sheet.name))
    unused = sorted(dict.fromkeys(plan.unused), key=lambda each: each.kind == "row")
    return Read(plan.seatings(), code_page, unused[:MOST_NAMED])


class _Plan:
    def __init__(self) -> None:
        self.unused: list[Unused] = []
        self._tables: dict[tuple[int | None, str], tuple[str, dict[str, str]]] = {}
        self._places: dict[tuple[int | None, str], tuple[str, str]] = {}
        """By game and player, the table and the seat."""

    def add(self, block: _Block) -> None:
        by_player = not _is_by_table(block.headings)
        if not by_player:
            _share_merged_headings(block)
        if fifth := block.columns("fifth"):
            raise UnusableInput(
                _("{column} is one player too many for a table", column=quoted(block.title(fifth[0])))
            )
        names = {role: _name_columns(block, role) for role in (["player"] if by_player else SEATS)}
        games, tables, seats = _game_column(block), block.columns("table"), block.columns("seat") * by_player
        used = {*games, *tables, *seats, *(n for columns in names.values() for n in columns)}
        filled = {n for row in block.rows for n, cell in enumerate(row.cells) if cell}
        self.unused += [Unused("column", block.title(n)) for n in sorted(filled - used)]
        if ordered := [block.title(n) for n in sorted(used) if block.headings[n].by_order]:
            self.unused.append(Unused("order", ", ".join(ordered)))
        table = game = ""
        for row in block.rows:
            with _at(block.sheet, row.number):
                for cell in filter(_FORMULA_ERROR.fullmatch, map(row.at, used)):
                    raise UnusableInput(
                        _("{cell} is a formula's error: mend it in the spreadsheet", cell=quoted(cell))
                    )
                if len({table_key(row.at(n)) for n in tables}) > 1:
                    block.refuse_both(tables, _("the table"))
                # A merged cell holds its value only in its first row.
                table = next(map(row.at, tables), "") or (table if by_player else "")
                game = next(map(row.at, games), "") or game
                players = {role: _name([row.at(n) for n in columns]) for role, columns in names.items()}
                if not table:
                    raise UnusableInput(_("the table is missing"))
                if (number := game_in(game, bare=True) if games else row.game) is None and games:
                    raise UnusableInput(_("{game} is not the number of a game", game=quoted(game)))
                if by_player:
                    if len(said := {seat_named(row.at(n)) for n in seats} or {seat_named("")}) > 1:
                        block.refuse_both(seats, _("the seat"))
                    players = {said.pop(): players["player"]}
                for seat, player in players.items():
                    self._seat(number, table, seat, player)

    def seatings(self) -> list[Seating]:
        if not self._tables:
            raise UnusableInput(_("there are no players under the headings"))
        has_games = any(game for game, _key in self._tables)
        for (game, _key), (table, seated) in self._tables.items():
            if has_games and not game:
                raise UnusableInput(
                    _(
                        "table {table} is in no game, though others are: add a column Game",
                        table=quoted(table),
                    )
                )
            for seat in (seat for seat in SEATS if not seated.get(seat)):
                empty = (
                    _("table {table} has no {seat} in game {game}")
                    if game
                    else _("table {table} has no {seat}")
                )
                raise UnusableInput(empty.format(table=quoted(table), seat=seat_name(seat), game=game))
        return [
            Seating(game, table, tuple(seated[seat] for seat in SEATS))
            for (game, _key), (table, seated) in self._tables.items()
        ]

    def _seat(self, game: int | None, table: str, seat: str, player: str) -> None:
        for name in (player, table):
            if re.search("[\0-\x1f\x7f]", name):
                raise UnusableInput(_("{name} holds a control character", name=name[:40]))
            if len(name) > MOST_LETTERS:
                raise UnusableInput(
                    _("{name} is not a name of at most {most} letters", name=quoted(name), most=MOST_LETTERS)
                )
        table, seated = self._tables.setdefault((game, table_key(table)), (table, {}))
        if seated.setdefault(seat, player) != player:
            raise UnusableInput(
                _(
                    "table {table} already has {seated} as {seat}; for several games, add a column Game",
                    table=quoted(table),
                    seated=quoted(seated[seat]),
                    seat=seat_name(seat),
                )
            )
        there, as_seat = self._places.setdefault((game, word(player)), (table, seat))
        if player and (there, as_seat) != (table, seat):
            raise UnusableInput(
                _(
                    "{player} is already {as_seat} at table {there}; "
                    "if they are two people, tell their names apart",
                    player=quoted(player),
                    as_seat=seat_name(as_seat),
                    there=quoted(there),
                )
            )


@contextmanager
def _at(sheet: str, row: int) -> Iterator[None]:
    try:
        yield
    except UnusableInput as error:
        raise sheets.in_row(sheet, row, why(error)) from None


def _blocks(sheet: Sheet, unused: list[Unused]) -> list[_Block]:
    """A title such as "Round 2" names the game of the rows below it, and so does a sheet's name."""
    blocks: dict[tuple[str, ...], _Block] = {}
    block, game = None, game_in(sheet.name, bare=True)
    for number, cells in sheet.rows:
        with _at(sheet.name, number):
            row, filled = _Row(number, cells, game), [cell for cell in cells if cell]
            if headings := _headings(cells):
                block = blocks.setdefault(tuple(cells), _Block(sheet.name, cells, headings))
            elif block and _has_players(block, row) and (len(filled) > 1 or not game_in(filled[0])):
                # A workbook's row ends at its last cell, and no comma can split one.
                width = sheets.MOST_COLUMNS if sheet.name else len(block.cells)
                is_pushed = len(cells) > width and cells[width - 1] and width - 1 not in block.headings
                if any(cells[width:]) or is_pushed:
                    raise UnusableInput(_("more cells than headings; put quotes around a name with a comma"))
                block.rows.append(row)
            elif titled := game_in(" ".join(filled)):
                game = titled
            elif not filled[0].startswith("sep="):
                unused.append(Unused("row", f"{sheet.name} {number}: {quoted(' '.join(filled))}".strip()))
    return list(blocks.values())


def _has_players(block: _Block, row: _Row) -> bool:
    first = next(filter(None, row.cells))
    if first.startswith("# ") or _TOTAL.fullmatch(word(first)):
        return False
    is_named = any(row.at(n) for n, h in block.headings.items() if h.role in ("player", *SEATS))
    # A row that was split at another separator is all in one cell.
    return is_named or len(re.findall(r"[,;|]", first)) >= len(block.headings) - 1


def _has_headings(sheet: Sheet) -> bool:
    return any(_headings(cells) for _, cells in sheet.rows[:50])


def _headings(cells: list[str]) -> dict[int, Heading] | None:
    if any(cell.isdigit() for cell in cells):
        return None
    found = {n: meant for n, cell in enumerate(cells) if cell and (meant := heading(cell))}
    roles = {meant.role for meant in found.values()}
    return found if "table" in roles and (_is_by_table(found) or {"seat", "player"} <= roles) else None


def _is_by_table(headings: dict[int, Heading]) -> bool:
    return {meant.role for meant in headings.values()} >= set(SEATS)


def _share_merged_headings(block: _Block) -> None:
    """Each wind may head two columns, such as a player's number and name."""
    beside = {n + 1: meant for n, meant in block.headings.items() if meant.role in SEATS}
    if all(not block.cells[n : n + 1] or not block.cells[n] for n in beside):
        block.headings |= beside


def _name_columns(block: _Block, role: str) -> list[int]:
    """The whole name, or the first and the last. Numbers are used only where there is no name."""
    columns = block.columns(role)
    worded = [n for n in columns if not all(_NUMBER.fullmatch(row.at(n)) for row in block.rows)]
    parts = {
        part: [n for n in worded if block.headings[n].part == part] for part in ("name", "first", "last")
    }
    for rivals in (rivals for rivals in parts.values() if len(rivals) > 1):
        block.refuse_both(rivals, _("the player's name"))
    whole, first, last = parts.values()
    if first and (last or whole):
        return first + (last or whole)
    if not (found := first or whole + last):
        headed = {n for n, meant in block.headings.items() if meant.role == role}
        unknown = (n for n in range(len(block.cells)) if n not in block.headings and block.rows)
        for n in (
            n for n in unknown if all(not _NUMBER.fullmatch(row.at(n)) for row in block.rows) and headed
        ):
            raise UnusableInput(
                _(
                    "{column} holds no names; if {other} does, give it that heading, and if not, delete it",
                    column=quoted(block.title(min(headed))),
                    other=quoted(block.title(n)),
                )
            )
    return found or columns[:1]


def _name(parts: list[str]) -> str:
    if len(parts) == 2 and f" {word(parts[1])} ".replace("-", " ") in f" {word(parts[0])} ".replace("-", " "):
        parts = parts[: 1 + (word(parts[0]) == word(parts[1]))]  # The whole name has the surname in it.
    if len(parts) == 2 and re.fullmatch("[\u4e00-\u9fff]+", "".join(parts)):
        return parts[1] + parts[0]
    return unicodedata.normalize("NFC", " ".join(parts).strip())


def _game_column(block: _Block) -> list[int]:
    columns = [n for kind in GAMES for n in block.columns(kind)]
    said: list[tuple[str, ...]] = [("",) * len(columns)]
    for row in block.rows:
        said.append(tuple(row.at(n) or above for n, above in zip(columns, said[-1], strict=True)))
    games = set(said[1:])
    telling = [n for place, n in enumerate(columns) if len({game[place] for game in games}) == len(games)]
    if columns and not telling:
        titles = join((quoted(block.title(n)) for n in columns), _("{first} and {second}"))
        raise UnusableInput(
            _("{titles} only tell the games apart together: number them in one column Game", titles=titles)
        )
    return telling[:1]
