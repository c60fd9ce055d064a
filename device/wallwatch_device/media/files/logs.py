"""Reads event logs as people type and save them. Whether an event is possible is the engine's to say."""

import difflib
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files import values
from wallwatch_device.media.files.records import Record, by_word, read_records
from wallwatch_device.media.files.text import decode, quoted
from wallwatch_engine.events import RIVALS, LogEvent
from wallwatch_engine.names import SEATS

MAX_MB = 16
SUFFIXES = frozenset({".jsonl", ".ndjson"})

_Reader = Callable[[Any], Any]


def _or_unseen(read: _Reader) -> _Reader:
    def read_if_seen(value: object) -> Any:
        unseen = value is None or (isinstance(value, str) and value.strip().lower() in ("", "null", "?"))
        return None if unseen else read(value)

    return read_if_seen


def _list_of(read: _Reader) -> _Reader:
    def read_list(value: object) -> list[Any]:
        items = value.replace(",", " ").split() if isinstance(value, str) else value
        if not isinstance(items, list):
            raise UnusableInput(f"expected a list in square brackets, not {values.shown(value)}")
        return [read(item) for item in items]

    return read_list


def _counts_by(read_key: _Reader) -> _Reader:
    def read_counts(value: object) -> dict[str, int | None]:
        if not isinstance(value, dict):
            raise UnusableInput(f"expected names and counts in braces, not {values.shown(value)}")
        counts = {read_key(key): _COUNT(count) for key, count in value.items()}
        if len(counts) < len(value):
            raise UnusableInput("one place is named twice")
        return dict(sorted(counts.items(), key=lambda place: (SEATS.index(place[0][0]), place[0])))

    return read_counts


_SEAT, _FACE, _COUNT, _FLAG = map(_or_unseen, (values.seat, values.face, values.whole, values.flag))
_MOVED = {"by": _SEAT, "tiles": _list_of(values.slot)}
_FIELDS: dict[str, dict[str, _Reader]] = {
    "deal": {"hand": _COUNT, "east": _or_unseen(values.side), "redeal": _FLAG, "complete": _FLAG},
    "shuffle": {"by": _or_unseen(_list_of(_SEAT))},
    "walls": {
        "stacks": lambda value: {} if value is None else _counts_by(values.seat)(value),
        "heights": _or_unseen(_counts_by(values.stack)),
        "square": _FLAG,
        "photograph": _FLAG,
    },
    "throw": {"by": _SEAT, "dice": _or_unseen(_list_of(_COUNT))},
    "void": {},
    "break": {"wall": _SEAT, "after": _COUNT},
    "take": _MOVED,
    "return": _MOVED,
    "face-up": {"slot": _or_unseen(values.slot)},
    "look": {"by": _SEAT},
    "expose": {"by": _SEAT, "face": _FACE},
    "discard": {"by": _SEAT, "face": _FACE, "riichi": _FLAG},
    "indicator": {"slot": _or_unseen(values.slot), "face": _FACE},
    "meld": {
        "by": _SEAT,
        "faces": _or_unseen(_list_of(_FACE)),
        "from": _SEAT,
        "claimed": _FACE,
        "adds": _FLAG,
    },
    "win": {"by": _SEAT, "from": _SEAT},
    "blind": {"until": _or_unseen(values.seconds)},
    "clear": {},
    "end": {"redeal": _FLAG},
}
ESSENTIAL = {"t", "event", "stacks", "dice", "wall", "after", "tiles"}
"""Other fields may be left out, and are then not seen."""


def read_log(data: bytes) -> Iterator[tuple[int, LogEvent]]:
    """Gives each event with its line. Raises `UnusableInput`, which is `CutShort` for a broken-off end."""
    try:
        text = decode(data)
    except UnusableInput as error:
        raise UnusableInput(f"{error}; to check a video, use `wallwatch replay`") from None
    for line, record in read_records(text):
        try:
            yield line, _event(record)
        except UnusableInput as error:
            raise UnusableInput(f"line {line}: {error}") from None


def _event(record: Record) -> LogEvent:
    if "event" not in record and "deals" in record:
        raise UnusableInput("this is a report, not an event log; `replay --events` writes the log")
    _require(record, ["event"])
    kind = values.one_of(record["event"], tuple(_FIELDS), "an event")
    readers = {"t": values.seconds} | _FIELDS[kind]
    _require(record, list(readers))
    fields = {"event": kind, "by": None} | _read(record, readers)
    for name in RIVALS:
        if (rivals := record.get(name)) is not None:
            if not isinstance(rivals, list) or not all(isinstance(rival, dict) for rival in rivals):
                raise UnusableInput(f'"{name}": expected a list of rival fields, as in [{{"dice": [1, 4]}}]')
            fields[name] = [_read(by_word(rival), _FIELDS[kind]) for rival in rivals]
    event: LogEvent = msgspec.convert(fields, LogEvent)
    return event


def _require(record: Record, names: list[str]) -> None:
    """Unknown fields are ignored, unless one looks like a field that is missing."""
    unknown = [key for key in record if key not in (*names, "event", *RIVALS) and len(key) < 20]
    for name in names:
        if name in record:
            continue
        close = difflib.get_close_matches(name, unknown, n=1, cutoff=0.75) if unknown else []
        if close and (name in ESSENTIAL or abs(len(close[0]) - len(name)) <= 1):
            raise UnusableInput(f'there is no field {quoted(close[0])}; did you mean "{name}"?')
        if name in ESSENTIAL:
            raise UnusableInput(f'the field "{name}" is missing')


def _read(record: Record, readers: dict[str, _Reader]) -> Record:
    fields = {}
    for name, read in readers.items():
        try:
            if name in record:
                fields[name] = read(record[name])
        except UnusableInput as error:
            raise UnusableInput(f'"{name}": {error}') from None
    return fields
