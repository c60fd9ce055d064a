"""The JSON Schemas that ship beside this file. `python -m wallwatch_device.schemas` writes them again."""

from typing import Any

import msgspec

from wallwatch_device.media.files.logs import ESSENTIAL
from wallwatch_device.media.files.values import MAX_SECONDS
from wallwatch_device.results import Report
from wallwatch_engine.events import LogEvent
from wallwatch_engine.names import FACES, SEATS, SIDES, SLOT
from wallwatch_engine.validity import MAX_HEIGHT, MAX_STACKS

Schema = dict[str, Any]

_VALUES: dict[tuple[str, ...], Schema] = {
    ("t", "until"): {"minimum": 0, "maximum": MAX_SECONDS},
    ("by", "from", "wall", "seat", "counted_wall"): {"enum": SEATS},
    ("face", "faces", "claimed"): {"enum": (*FACES, "bonus")},
    ("slot", "tiles"): {"pattern": f"^{SLOT.pattern}$"},
    ("stacks", "after"): {"minimum": 0, "maximum": MAX_STACKS},
    ("heights",): {"minimum": 0, "maximum": MAX_HEIGHT},
    ("dice",): {"minimum": 1, "maximum": 6},
    ("east",): {"enum": SIDES},
}
"""By field. The engine checks these itself, to word its refusals, so its types do not hold them."""


class Refusal(msgspec.Struct):
    """An input that cannot be used."""

    input: str
    error: str


def schemas() -> dict[str, bytes]:
    """By the name of the file."""
    return {
        "log.schema.json": _schema("One line of an event log, as wallwatch writes it", LogEvent),
        "report.schema.json": _schema("One line of `replay --json` or `check --json`", Report, Refusal),
    }


def _schema(title: str, *kinds: Any) -> bytes:
    choices, parts = msgspec.json.schema_components(kinds)
    for part in parts.values():
        fields = part.get("properties", {})
        if "event" in fields:
            part["required"] = sorted(ESSENTIAL & fields.keys())
        for names, values in _VALUES.items():
            for name in fields.keys() & names:
                _narrow(fields[name], values)
    whole = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title, "anyOf": choices}
    return msgspec.json.format(msgspec.json.encode(whole | {"$defs": parts}), indent=1) + b"\n"


def _narrow(schema: Schema, values: Schema) -> None:
    """Puts `values` on each string or number, however deep in lists it lies."""
    if schema.get("type") in ("string", "integer", "number"):
        schema |= values
    for inner in (*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")):
        if inner:
            _narrow(inner, values)
