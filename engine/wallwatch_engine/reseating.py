"""Renaming a deal's events once another player turns out to be East."""

from collections.abc import Iterable
from typing import Any

import msgspec

from wallwatch_engine.events import RIVALS, LogEvent
from wallwatch_engine.names import SEATS, SIDES, seat_after, side_after

_BEGIN_WITH_A_SEAT = ("by", "from", "wall", "tiles", "slot", "stacks", "heights")


def reseat(events: Iterable[LogEvent], seat: str) -> list[LogEvent]:
    """The same events, where the seat that they call `seat` is East."""
    turns = SEATS.index(seat)
    return [msgspec.convert(_fields(msgspec.to_builtins(event), turns), type(event)) for event in events]


def _fields(fields: dict[str, Any], turns: int) -> dict[str, Any]:
    renamed = fields | {name: _renamed(fields[name], turns) for name in _BEGIN_WITH_A_SEAT if name in fields}
    if fields.get("east") in SIDES:
        renamed["east"] = side_after(fields["east"], turns)
    for name in fields.keys() & RIVALS:
        renamed[name] = [_fields(rival, turns) for rival in fields[name]]
    return renamed


def _renamed(value: Any, turns: int) -> Any:
    match value:
        case str() if value[:1] in SEATS:
            return seat_after(value[0], -turns) + value[1:]
        case list() | tuple():
            return [_renamed(item, turns) for item in value]
        case dict():
            return {_renamed(name, turns): count for name, count in value.items()}
    return value
