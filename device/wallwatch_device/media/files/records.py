"""Splits text into JSON records, whether it is JSON Lines, one array, or objects spread over lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.text import quoted, word

Record = dict[str, Any]

_BETWEEN_RECORDS = re.compile(r"(?:[\s,\x1e]+|(?:#|//|```)[^\n]*)*+")
_TRAILING_COMMA = re.compile(r',(?=\s*[\]}])|("(?:[^"\\\n]|\\.)*+"?)')


class CutShort(UnusableInput):
    """The text ends in the middle of a record or of the array."""


def read_records(text: str) -> Iterator[tuple[int, Record]]:
    """Gives each object, with its keys in the form of `word`, and the line on which it starts."""
    text = _TRAILING_COMMA.sub(lambda found: found[1] or " ", text)
    decoder = json.JSONDecoder(object_pairs_hook=_record)
    at, line, counted_to, in_array = 0, 1, 0, False
    while between := _BETWEEN_RECORDS.match(text, at):
        at = between.end()
        line, counted_to = line + text.count("\n", counted_to, at), at
        if at == len(text):
            break
        if text[at] == ("]" if in_array else "["):
            at, in_array = at + 1, not in_array
            continue
        if text[at] != "{":
            found = quoted(text[at : at + 50].partition("\n")[0])
            raise UnusableInput(f"line {line}: expected a JSON object in braces, but found {found}")
        try:
            record, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise _explained(error, text, at, line) from None
        except (ValueError, RecursionError):
            raise UnusableInput(f"line {line}: a number is too long, or lists are nested too deep") from None
        except UnusableInput as error:
            raise UnusableInput(f"line {line}: {error}") from None
        yield line, record
    if in_array:
        raise CutShort(f"line {line}: the file is cut short, with no closing ]")


def _record(pairs: list[tuple[str, Any]]) -> Record:
    record: Record = {}
    for key, value in pairs:
        if record.setdefault(name := word(key), value) is not value and record[name] != value:
            raise UnusableInput(f"{quoted(key)} is given twice, with different values")
    return record


def _explained(error: json.JSONDecodeError, text: str, start: int, line: int) -> UnusableInput:
    rest = text[error.pos :].rstrip()
    if not rest or (not text.endswith("\n") and "\n" not in rest and "}" not in rest):
        return CutShort(f"line {line}: the file is cut short in the middle of a record")
    if rest[0] in "'“”„‘’":
        return UnusableInput(f'line {error.lineno}: JSON needs straight double quotes ("), not {rest[0]}')
    if rest[0] == "{" and error.lineno > line and text[start : error.pos].strip().count("\n") == 0:
        return UnusableInput(f"line {line}: not valid JSON: the closing }} is missing")
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return UnusableInput(f"line {error.lineno}: not valid JSON at column {error.colno}: {cause}")
