"""What the store holds, as JSON. These are released: give each new field a default, or add a migration."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from wallwatch_device.store.clock import Moment
from wallwatch_device.store.entries import Checked, Decision, Edit, Entry, Ordered, in_force
from wallwatch_device.store.names import new_id
from wallwatch_engine import DealReport, Finding, Ruleset, game
from wallwatch_engine.results import Verdict

When = Literal["before", "after"]
Outcome = Literal["correct", "fault", "unverified", "checked", "cleared"]
BOARD = "board"
"""The owner of findings that belong to no deal."""
RAISED = "raised"
"""The `case` of a referee's own finding."""


class Case(Finding, frozen=True, kw_only=True):
    """A finding, and where the entries leave it. Its id is its owner's, a hyphen and a part of its own."""

    withdrawn: bool = False
    """It no longer follows from what is known, as after a correction."""
    raised_by: str | None = None
    """A referee, if it was not the camera."""
    decision: Decision | None = None
    conflict: bool = False
    """Referees who were apart have ruled differently, so it has no decision."""

    @classmethod
    def of(cls, finding: Finding, id: str) -> "Case":
        return replace(cls(**asdict(finding)), id=id)

    @property
    def finding(self) -> Finding:
        return Finding(**{name: getattr(self, name) for name in Finding.__struct_fields__})

    @property
    def stands(self) -> bool:
        return not (self.resolved or self.withdrawn or self.decision == "dismissed")

    @property
    def needs_ruling(self) -> bool:
        return self.conflict or (self.stands and self.decision is None)

    @property
    def needs_evidence(self) -> bool:
        return self.conflict or self.decision == "confirmed" or (self.stands and self.severity == "fault")


class Order(Struct, frozen=True):
    order: Literal["shuffle", "redeal"]
    by: str
    at: datetime


class Recording(Struct, frozen=True):
    id: str
    keep: bool
    clip_start_s: float | None
    """The deal's time at the clip's first frame, if there is a clip."""
    cut: bool = False
    """The clip ends early."""
    size: int = 0
    """The clip's, in bytes. When it changes, a player must read it afresh."""


class Docket(Struct, frozen=True, kw_only=True):
    """Findings, and all that referees have added."""

    id: str
    table: str
    cases: tuple[Case, ...] = ()
    entries: tuple[Entry, ...] = ()
    """In the order in which they reached this store, so their number is the version that a page was shown."""
    unsent: tuple[str, ...] = ()
    """In a hall's copy, the entries that its table has yet to store."""


class Board(Docket, frozen=True, kw_only=True):
    """What is posted at a table, or in the hall, apart from any deal."""

    id: str = BOARD
    order: Order | None = None

    def posted(self, rule: str) -> Case | None:
        return next((case for case in self.cases if case.rule == rule and not case.resolved), None)

    def posting(self, rule: str, finding: Finding | None) -> "Board":
        """With this in place of the rule's last notice, which is kept if it was ruled on."""
        ruled = {entry.subject for entry in self.entries}
        cases = [
            replace(case, resolved=True) if case.rule == rule else case
            for case in self.cases
            if case.rule != rule or case.id in ruled
        ]
        new = [Case.of(finding, f"{self.table}-{BOARD}-{new_id()[:8]}")] if finding else []
        return replace(self, cases=(*cases, *new))

    def calling(self, call: Finding | None) -> "Board":
        """With the call that the game's clock now asks for. It is this very board if that is up already."""
        made = self.posted("game-time")
        return self if (call and call.case) == (made and made.case) else self.posting("game-time", call)


class StoredDeal(Docket, frozen=True, kw_only=True):
    started_at: datetime
    began: Moment | None = None
    """By its table's uptime, which no date can move."""
    ruleset: Ruleset
    seen: DealReport
    """The camera's own reading and its verdict. No entry changes it."""
    rejudged: DealReport | None = None
    """With the edits, if any applies."""
    edited: dict[int, str] = {}
    """For each event of `rejudged` that is a referee's, the edit's id."""
    set_aside: dict[str, str] = {}
    """The edits that conflict with another or with what the camera saw later, and why."""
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
    film: Recording | None = None
    """In a hall's copy, what its table holds."""

    @property
    def report(self) -> DealReport:
        return self.rejudged or self.seen

    @property
    def recording(self) -> str:
        return self.review or self.id

    @property
    def edits(self) -> list[Edit]:
        return in_force(self.entries, Edit)

    @property
    def orders(self) -> list[Ordered]:
        return in_force(self.entries, Ordered)

    @property
    def check(self) -> Checked | None:
        return next(iter(in_force(self.entries, Checked)), None)

    @property
    def seated(self) -> dict[str, str]:
        return players(self.ruleset, self.players, self.hand)

    @property
    def verdict(self) -> Verdict:
        """What the events show."""
        cases = (case for case in self.cases if not (case.withdrawn or case.raised_by is not None))
        is_wrong = any(case.rule == "wrong-dealer" and not case.resolved for case in cases)
        return "fault" if is_wrong else self.report.verdict

    @property
    def outcome(self) -> Outcome:
        """The verdict as referees have left it. Dismissing every fault earns no tick: it is "cleared"."""
        if any(case.stands and case.severity == "fault" for case in self.cases):
            return "fault"
        if self.verdict == "fault":
            return "cleared"
        return "checked" if self.verdict == "unverified" and self.check else self.verdict


def players(ruleset: Ruleset, names: tuple[str, ...], hand: int | None) -> dict[str, str]:
    """Each wind's player in that hand, where names were given."""
    if not names or not hand or not game.has_hand(ruleset, hand):
        return {}
    seated = (names["ABCD".index(player)] for player in game.seating(ruleset, hand))
    return {wind: name for wind, name in zip(game.winds(hand), seated, strict=True) if name}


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


class Turn(Struct, frozen=True):
    """A start or an end that the hall ordered."""

    clock: HallClock
    ago_s: float


class Seating(Struct, frozen=True):
    game: int | None
    """None stands for every game."""
    table: str
    players: tuple[str, ...]
    """East, South, West and North."""


class Trouble(Struct, frozen=True):
    """What needs a referee at a table, although no rule was broken."""

    kind: Literal["unverified", "slow", "hot", "reviewing", "edits", "outdated"]
    count: int = 0
    """Deals in a row that were unverified, or the percentage of frames that the processor dropped."""
    reason: str | None = None
    deal: str | None = None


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


class PastEvent(Struct, frozen=True):
    """A tournament, or any other occasion, that has been ended."""

    number: int
    name: str
    ended_at: datetime
    last_position: int
    """Of its last deal in the store."""
