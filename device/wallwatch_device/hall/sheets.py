"""Reads the rows of a CSV file or an Excel workbook, as a spreadsheet program saves them."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.files import MB
from wallwatch_device.media.files.text import text_and_encoding
from wallwatch_engine.wording.phrase import Phrase, _

MOST_MB = 5
MOST_ROWS = 50_000
MOST_COLUMNS = 60
MOST_SHEETS = 200
MOST_CELLS = 3_000_000
_MOST_UNPACKED_MB = 50
_CODE_PAGES = {"en": "cp1252", "pl": "cp1250", "zh": "gb18030", "ja": "cp932"}
_DECIMAL = re.compile(r"\d{1,9}([.,]0{1,2}|(\.\d+)?E\+0\d)")
"""A whole number, in a column with another format."""


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[tuple[int, list[str]]]
    """With their numbers."""
    hidden: bool = False


def in_row(sheet: str, row: int, why: Phrase) -> UnusableInput:
    where = _("{sheet} row {row}: {cause}") if sheet else _("row {row}: {cause}")
    return UnusableInput(where.format(sheet=sheet, row=row, cause=why))


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))


def workbook_sheets(data: bytes) -> list[Sheet]:
    from openpyxl import load_workbook  # Slow to import.

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED_MB * MB:
                raise UnusableInput(_("the workbook unpacks to more than {most} MB", most=_MOST_UNPACKED_MB))
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            if len(shown) > MOST_SHEETS:
                raise UnusableInput(_("the workbook has more than {most} sheets", most=MOST_SHEETS))
            reader = _Reader()
            for sheet in shown:
                # Some programs write a wrong size into the sheet, so it is not trusted.
                cast(Any, sheet).reset_dimensions()
            hidden = [Sheet(sheet.title, [], hidden=True) for sheet in book.worksheets if sheet not in shown]
            return [
                reader.sheet(s.title, enumerate(s.iter_rows(values_only=True), 1)) for s in shown
            ] + hidden
    except UnusableInput:
        raise
    except Exception:  # openpyxl passes on whatever its parsers raise.
        raise UnusableInput(
            _("this kind of spreadsheet cannot be read: save it as .xlsx, with no password, or as CSV")
        ) from None


def text_of(data: bytes, language: str) -> tuple[str, str | None]:
    """The text, and the old code page that had to be assumed, if any: Excel's "CSV" names none."""
    text, encoding = text_and_encoding(data, _CODE_PAGES[language])
    return text, encoding if encoding == _CODE_PAGES[language] else None


def split(text: str, separator: str) -> Sheet:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")

    def rows(line: int = 1) -> Iterator[tuple[int, list[str]]]:
        for row in reader:
            if any(cell.partition("\n")[2].count(separator) >= max(2, len(row) - 1) for cell in row):
                raise in_row("", line, _("a quotation mark is not closed, and swallows the rows below"))
            yield line, row
            line = reader.line_num + 1

    try:
        return _Reader().sheet("", rows())
    except csv.Error:
        raise in_row("", reader.line_num, _("a cell is too long, or its quotation marks are wrong")) from None


class _Reader:
    """Counts empty cells too: a tiny workbook can span billions."""

    def __init__(self) -> None:
        self._cells = 0

    def sheet(self, name: str, rows: Iterable[tuple[int, Sequence[object]]]) -> Sheet:
        filled = []
        for number, row in rows:
            self._cells += len(row) or 1
            if self._cells > MOST_CELLS:
                raise UnusableInput(
                    _("it spans more than {most:,} cells: delete unused rows and sheets", most=MOST_CELLS)
                )
            if any(map(_text, row[MOST_COLUMNS:])):
                raise in_row(name, number, _("there are more than {most} columns", most=MOST_COLUMNS))
            if row and any(cells := [_text(cell) for cell in row[:MOST_COLUMNS]]):
                if number > MOST_ROWS:
                    raise in_row(name, number, _("there are more than {most:,} rows", most=MOST_ROWS))
                filled.append((number, cells))
        return Sheet(name, filled)


def _text(cell: object) -> str:
    if isinstance(cell, str) and _DECIMAL.fullmatch(cell.strip()):
        cell = float(cell.replace(",", "."))
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else " ".join(str(cell).split())
