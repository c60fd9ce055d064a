"""What referees add to a record. No entry is ever changed or removed: another one undoes it.

A table and its hall merge their entries by id, and then agree, since nothing here depends on a clock or on
the order of arrival. These are stored: give each new field a default.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct

from wallwatch_device.store.names import Name
from wallwatch_engine import Finding, LogEvent

Decision = Literal["confirmed", "dismissed", "reopened"]
Seat = Literal["E", "S", "W", "N"]
EVENTS = "events"
"""The subject of every entry that says what happened."""


class _Entry(Struct, frozen=True, kw_only=True, tag_field="kind"):
    id: str
    by: str
    at: datetime
    """Only a label."""
    note: str = ""
    subject: str
    """Such as a finding's id. Only entries on one subject can conflict."""
    after: tuple[str, ...] = ()
    """The entries on that subject which its referee had seen."""
    turn: int = 0
    """How many entries its record had, so it sorts behind all that its referee had seen."""


class Penalty(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Literal["warning", "points", "dead-hand"]
    seat: Seat
    points: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    player: Name = ""


class Ruling(_Entry, frozen=True, kw_only=True, tag="ruling"):
    decision: Decision
    penalty: Penalty | None = None
    finding: Finding | None = None
    """As it read when it was ruled on."""


class Noted(_Entry, frozen=True, kw_only=True, tag="note"):
    finding: str | None = None


class Raised(_Entry, frozen=True, kw_only=True, tag="finding"):
    """A referee's own finding. The note is its sentence."""

    rule: str
    seat: Seat | None
    time_s: float


class Checked(_Entry, frozen=True, kw_only=True, tag="check"):
    """A referee saw what the camera could not verify, and it was right."""


class Ordered(_Entry, frozen=True, kw_only=True, tag="order"):
    order: Literal["shuffle", "redeal"]


class Undone(_Entry, frozen=True, kw_only=True, tag="undo"):
    entry: str


class Edit(_Entry, frozen=True, kw_only=True):
    named_for: str | None
    """The side that counted as East when this was written, which fixes what its seats mean."""


class Changed(Edit, frozen=True, kw_only=True, tag="change"):
    event: LogEvent
    """As it was. The camera may revise its log, so the index would not find it again."""
    index: int
    values: dict[str, Any]


class Added(Edit, frozen=True, kw_only=True, tag="add"):
    event: LogEvent


class Struck(Edit, frozen=True, kw_only=True, tag="strike"):
    event: LogEvent


class Reseated(Edit, frozen=True, kw_only=True, tag="east"):
    east: str
    """The seat that is really East."""


Entry = Ruling | Noted | Raised | Checked | Ordered | Undone | Changed | Added | Struck | Reseated
E = TypeVar("E", bound=_Entry)


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (entry.turn, entry.id))


def undone(entries: Iterable[Entry]) -> set[str]:
    ids: set[str] = set()
    for entry in reversed(in_order(entries)):
        if isinstance(entry, Undone) and entry.id not in ids:
            ids.add(entry.entry)
    return ids


def in_force(entries: tuple[Entry, ...], kind: type[E]) -> list[E]:
    void = undone(entries)
    return [entry for entry in in_order(entries) if isinstance(entry, kind) and entry.id not in void]


def last_words(entries: tuple[Entry, ...], finding: str) -> list[Ruling]:
    """The rulings that no other was made in sight of. There are several if two referees were apart."""
    rulings = [ruling for ruling in in_force(entries, Ruling) if ruling.subject == finding]
    overruled = {id for ruling in rulings for id in ruling.after}
    return [ruling for ruling in rulings if ruling.id not in overruled]


def disagree(rulings: Iterable[Ruling]) -> bool:
    return len({(ruling.decision, ruling.penalty) for ruling in rulings}) > 1
