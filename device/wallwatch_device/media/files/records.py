"""Splits text into JSON records, whether it is JSON Lines, one array, or objects spread over lines."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyjson5

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.text import quoted, word

Record = dict[str, Any]

_BETWEEN_RECORDS = re.compile(r"(?:[\s,\ufeff]+|(?:#|//).*)*+")
_NAME = re.compile(r'"(\w++)"\s*+:')


class CutShort(UnusableInput):
    """The text ends in the middle of a record or of the array."""


def read_records(text: str) -> Iterator[tuple[int, Record]]:
    """Gives each object, with its keys in the form of `word`, and the line on which it starts."""
    stream, line, start, in_array = io.StringIO(text), 1, 0, False
    while (between := _BETWEEN_RECORDS.match(text, stream.tell())) and between.end() < len(text):
        line += text.count("\n", start, between.end())
        start = stream.seek(between.end())
        if text[start] == ("]" if in_array else "["):
            in_array = stream.read(1) == "["
            continue
        try:
            yield line, _record(text, stream)
        except UnusableInput as error:
            raise type(error)(f"line {line}: {error}") from None
    if in_array:
        raise CutShort(f"line {line}: the file is cut short, with no closing ]")


def by_word(fields: Record) -> Record:
    record = {word(name): value for name, value in fields.items()}
    if len(record) < len(fields):
        raise _given_twice(Counter(map(word, fields)))
    return record


def _record(text: str, stream: io.StringIO) -> Record:
    if text[start := stream.tell()] != "{":
        found = quoted(text[start : start + 50].partition("\n")[0])
        raise UnusableInput(f"expected a JSON object in braces, but found {found}")
    try:
        fields = pyjson5.decode_io(stream, some=True)
    except pyjson5.Json5DecoderException as error:
        if isinstance(error, pyjson5.Json5EOF) and stream.tell() == len(text):
            raise CutShort("the file is cut short in the middle of a record") from None
        read = text[max(start, stream.tell() - 30) : stream.tell()]
        raise UnusableInput(f"not valid JSON: {read[-1]!r} cannot follow {quoted(read[:-1])}") from None
    # Of two fields with one name, the library keeps the last and says nothing.
    typed, kept = text[start : stream.tell()], json.dumps(fields, ensure_ascii=False)
    if lost := Counter(_NAME.findall(typed)) - Counter(_NAME.findall(kept)):
        raise _given_twice(lost)
    return by_word(fields)


def _given_twice(names: Counter[str]) -> UnusableInput:
    return UnusableInput(f"{quoted(names.most_common(1)[0][0])} is given twice")
