"""The archive's own files. Their format is released: give each new field a default."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from wallwatch_device.store.names import Name
from wallwatch_device.store.records import Board, Seating

FORMAT = 1
EVENT = "event.json"
DEALS = "deals.jsonl"
"""A `StoredDeal` on each line."""


class Event(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    name: Name
    made_at: datetime
    settings: dict[str, Any]
    tables: dict[str, str]
    """Their names, by id."""
    seatings: tuple[Seating, ...] = ()
    boards: tuple[Board, ...] = ()
