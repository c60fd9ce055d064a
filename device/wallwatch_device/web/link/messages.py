"""What tables and the hall tell each other, as JSON. These are released: give each new field a default.

No message has to arrive. Each side says where it stands, and the other sends again whatever that shows to
be missing. So the broker keeps nothing, and nothing dies with it.
"""

import hashlib
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct, field
from msgspec.structs import replace

from wallwatch_device.store.entries import Entry
from wallwatch_device.store.names import Name, id_of, new_id
from wallwatch_device.store.penalties import Penalised
from wallwatch_device.store.records import Board, Docket, HallClock, Order, StoredDeal, Trouble, Turn, When
from wallwatch_device.store.settings import Settings
from wallwatch_engine.results import Play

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


def penalties_mark(penalties: tuple[Penalised, ...]) -> str:
    return id_of(penalties) if penalties else ""


def gist(docket: Docket) -> object:
    """All that is worth telling at once: everything but the events."""
    if not isinstance(deal := docket, StoredDeal):
        return docket.cases, docket.entries
    place = (deal.id, deal.game, deal.hand, deal.unscored, deal.finished, deal.report.stage, deal.verdict)
    return place, deal.cases, deal.entries, deal.set_aside, deal.film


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
    players: tuple[str, ...] = ()


class Report(Struct, frozen=True, kw_only=True, tag="report"):
    """A table as it stands, and its deals that changed between two numbers of its feed."""

    name: Name
    phase: str
    camera: str
    saving: bool
    game: GameNow | None
    play: Play | None = None
    """The turns so far, while a hand is in play."""
    order: Order | None = None
    troubles: tuple[Trouble, ...] = ()
    settings_mark: str
    clock_order: str | None
    """The last one that it followed."""
    penalties_mark: str = ""
    run: str = ""
    """Its store's. The releases before entries have none."""
    after: int | None
    """None asks where to go on from."""
    after_run: str = ""
    """The run that `after` is counted in."""
    up_to: int = 0
    deals: tuple[Raw, ...] = ()
    board: Board | None = None
    ruled: tuple[str, ...] = ()
    """The hall's entries that are stored, and already in the deals sent."""


class Directive(Struct, frozen=True, kw_only=True, tag="directive"):
    """All that the hall wants of one table. Following it twice changes nothing."""

    settings: dict[str, Any]
    date: float
    clock: HallClock | None
    turns: tuple[Turn, ...] = ()
    """Oldest first, for a table that has missed some."""
    rulings: tuple[tuple[str, tuple[Entry, ...]], ...]
    """And any other entries that it lacks, with their docket's id."""
    penalties: tuple[Penalised, ...] = ()
    """Its players', from the other tables."""
    resend_after: int | None = None
    resend_run: str = ""


class Removed(Struct, frozen=True, tag="removed"):
    event_ended: bool = False


class Question(Struct, frozen=True, kw_only=True):
    """Asked while a referee waits, and never sent again."""

    id: str = field(default_factory=new_id)


class StillWanted(Question, frozen=True, kw_only=True, tag="still"):
    deal: str
    time_s: float
    when: When


class ClipWanted(Question, frozen=True, kw_only=True, tag="clip"):
    deal: str
    start: int


class KeepWanted(Question, frozen=True, kw_only=True, tag="keep"):
    deal: str
    keep: bool


class DeletionWanted(Question, frozen=True, kw_only=True, tag="delete"):
    deal: str


class OrderGiven(Question, frozen=True, kw_only=True, tag="order"):
    order: Literal["shuffle", "redeal"] | None
    by: str


class HandNamed(Question, frozen=True, kw_only=True, tag="hand"):
    hand: int


class Answer(Struct, frozen=True, tag="answer"):
    question: str
    content: bytes = b""
    refusal: str | None = None


Asked = StillWanted | ClipWanted | KeepWanted | DeletionWanted | OrderGiven | HandNamed
Up = Report | Answer
Down = Directive | Removed | Asked
