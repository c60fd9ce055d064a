"""What tables and the hall tell each other, as JSON. These are released: give each new field a default.

No message has to arrive. Each side says where it stands, and the other sends again whatever that shows to
be missing. So the broker keeps nothing, and nothing dies with it.
"""

import hashlib
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wallwatch_device.store.names import Name
from wallwatch_device.store.records import Case, HallClock, Ruling, StoredDeal
from wallwatch_device.store.settings import Settings

HALL = "hall"
"""The hall's own login at the broker."""
REPORT_S = 3.0
SHARED_SETTINGS = (
    "language",
    "mode",
    "rules",
    "house",
    "play_alerts",
    "first_discard_s",
    "game_s",
    "closing_call_s",
    "finish_last_hand",
    "alerts",
    "recording",
    "retention_days",
)


def from_table(table: str) -> str:
    return f"wallwatch/{table}/up"


def to_table(table: str) -> str:
    return f"wallwatch/{table}/down"


def shared(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in SHARED_SETTINGS}


def settings_mark(shared: dict[str, Any]) -> str:
    return hashlib.sha256(msgspec.json.encode(shared, order="sorted")).hexdigest()[:16]


def under_hall(own: Settings, hall: dict[str, Any]) -> Settings:
    """A hall cannot switch recording on, nor take back a table's choice of rules. Raises `Refused`."""
    wanted = {name: value for name, value in hall.items() if name in SHARED_SETTINGS}
    settings = replace(own, alerts={}, house={}, table="manual").changed(wanted)
    if not settings.wall_is_chosen:
        settings = replace(settings, rules=own.rules, house=own.house)
    # A table that deals can play only riichi.
    table = "automatic" if own.table == "dealing" and not settings.ruleset().indicators else own.table
    return replace(settings, table=table, recording=settings.recording and own.recording)


class GameNow(Struct, frozen=True):
    state: Literal["running", "paused", "time-up", "complete"]
    hand: int
    left_s: float


class Report(Struct, frozen=True, kw_only=True, tag="report"):
    """A table as it stands, and its deals that changed between two numbers of its feed."""

    name: Name
    phase: str
    camera: str
    saving: bool
    game: GameNow | None
    notices: tuple[Case, ...]
    settings_mark: str
    clock_order: str | None
    """The last one that it followed."""
    after: int | None
    """None asks where to go on from."""
    up_to: int = 0
    deals: tuple[StoredDeal, ...] = ()
    ruled: tuple[str, ...] = ()
    """The hall's rulings that are stored, and already in the deals sent."""


class SentRuling(Struct, frozen=True):
    id: str
    finding: str
    ruling: Ruling


class Directive(Struct, frozen=True, kw_only=True, tag="directive"):
    """All that the hall wants of one table. Following it twice changes nothing."""

    settings: dict[str, Any]
    date: float
    clock: HallClock | None
    rulings: tuple[SentRuling, ...]
    resend_after: int | None = None


class Removed(Struct, frozen=True, tag="removed"):
    event_ended: bool = False


class Question(Struct, frozen=True, kw_only=True):
    """Asked while a referee waits, and never sent again."""

    id: str
    deal: str


class StillWanted(Question, frozen=True, kw_only=True, tag="still"):
    time_s: float
    when: Literal["before", "after"]


class EventCorrected(Question, frozen=True, kw_only=True, tag="correct-event"):
    event: int
    values: dict[str, Any]
    by: str
    note: str


class EastCorrected(Question, frozen=True, kw_only=True, tag="correct-east"):
    seat: str
    by: str
    note: str


class Answer(Struct, frozen=True, tag="answer"):
    question: str
    content: bytes = b""
    refusal: str | None = None


Asked = StillWanted | EventCorrected | EastCorrected
Up = Report | Answer
Down = Directive | Removed | Asked
