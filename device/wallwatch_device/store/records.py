"""What the store holds, as JSON. These are released: give each new field a default, or add a migration."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from wallwatch_device.store.clock import Moment
from wallwatch_device.store.names import new_id
from wallwatch_engine import DealReport, Finding, Ruleset

Decision = Literal["confirmed", "dismissed", "reopened"]
When = Literal["before", "after"]


class Ruling(Struct, frozen=True):
    decision: Decision
    by: str
    at: datetime
    note: str = ""


class Case(Finding, frozen=True, kw_only=True):
    """A finding and what became of it. Its id is its owner's, a hyphen and a random part."""

    rulings: tuple[Ruling, ...] = ()
    withdrawn: bool = False
    """It no longer follows from what is known, as after a correction."""

    @classmethod
    def of(cls, finding: Finding, owner: str) -> "Case":
        # Numbering in order would let players count the findings that are kept from them.
        return replace(cls(**asdict(finding)), id=f"{owner}-{new_id()[:8]}")

    def continued_by(self, finding: Finding) -> "Case":
        case = Case(**asdict(finding), rulings=self.rulings)
        return replace(case, id=self.id, alerted_s=self.alerted_s, stage=self.stage)

    @property
    def decision(self) -> Decision | None:
        return self.rulings[-1].decision if self.rulings and self.rulings[-1].decision != "reopened" else None

    @property
    def stands(self) -> bool:
        return not (self.resolved or self.withdrawn or self.decision == "dismissed")

    @property
    def needs_ruling(self) -> bool:
        return self.stands and self.decision is None

    @property
    def needs_evidence(self) -> bool:
        return self.decision == "confirmed" or (self.stands and self.severity == "fault")


class Correction(Struct, frozen=True, kw_only=True):
    """Either new values for one event, or the seat that is really East."""

    event: int | None = None
    values: dict[str, Any] = {}
    was: dict[str, Any] = {}
    east: str | None = None
    named_for: str | None = None
    """The side that counted as East when this was written, which fixes what its seats mean."""
    by: str
    at: datetime
    note: str = ""


class Order(Struct, frozen=True):
    order: Literal["shuffle", "redeal"]
    by: str
    at: datetime


class StoredDeal(Struct, frozen=True, kw_only=True):
    id: str
    table: str
    started_at: datetime
    ruleset: Ruleset
    seen: DealReport
    """The camera's own reading and its verdict. No correction changes it."""
    rejudged: DealReport | None = None
    """With the corrections, if there are any."""
    cases: tuple[Case, ...] = ()
    corrections: tuple[Correction, ...] = ()
    orders: tuple[Order, ...] = ()
    review: str | None = None
    """The uploaded recording that it comes from."""
    game: int | None = None
    hand: int | None = None
    first_east: str | None = None
    """The side of the game's first dealer, if the count of hands is sure enough to judge this one's."""
    may_pass: bool = False
    """The next chair may deal, as well as this hand's."""
    players: tuple[str, ...] = ()
    """The game's, in the order of the first hand's winds."""
    unscored: bool = False
    finished: bool = False
    interrupted: bool = False
    """The service stopped while this deal was open."""

    @property
    def report(self) -> DealReport:
        return self.rejudged or self.seen

    @property
    def recording(self) -> str:
        return self.review or self.id


class HallClock(Struct, frozen=True, kw_only=True):
    """A game as the hall has ordered it."""

    order: str
    """A new id at each start, pause, extension or end."""
    game: str
    number: int
    players: tuple[str, ...] = ()
    played_s: float = 0.0
    running: bool = True
    extra_s: float = 0.0
    ended: bool = False


class Game(Struct, frozen=True, kw_only=True):
    number: int
    started_at: datetime
    players: tuple[str, ...]
    """East, South, West and North of the first hand."""
    drawn_by_lot: bool
    first_east: str | None
    first_east_from: str | None = None
    """The deal that showed where East sits, if nobody said."""
    hand: int = 1
    """Being played, or next. 17 once all are played."""
    may_pass: bool = False
    """That hand has been played, and only the next deal will show whether its dealer stays."""
    count: Literal["sure", "unsure", "guessed"] = "sure"
    """Unsure after hands may have passed unseen; guessed if it was then moved to match the dealer."""
    played_s: float = 0.0
    running_since: Moment | None
    """When `played_s` was noted, or None while the clock is stopped."""
    extra_s: float = 0.0
    power_was_off: bool = False
    ended: bool = False
    hall: HallClock | None = None
    """The last order followed, if a hall started this game."""


class Review(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    by: str
    at: datetime
    state: Literal["waiting", "running", "done", "failed", "interrupted"] = "waiting"
    done_s: float = 0.0
    length_s: float | None = None
    messages: tuple[str, ...] = ()
    """Why it failed, or what was wrong with the file."""


class Recording(Struct, frozen=True):
    id: str
    keep: bool
    clip_start_s: float | None
    """The deal's time at the clip's first frame, if there is a clip."""
    cut: bool = False
    """The clip ends early."""


class Board(Struct, frozen=True):
    """What is posted at the table apart from any deal."""

    notices: tuple[Case, ...] = ()
    order: Order | None = None


class PastEvent(Struct, frozen=True):
    """A tournament, or any other occasion, that has been ended."""

    number: int
    name: str
    ended_at: datetime
    last_position: int
    """Of its last deal in the store."""
