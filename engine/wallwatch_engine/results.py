"""What the engine gives back: findings, the report of a deal, and the state of the table."""

from typing import Any, Literal

from msgspec import Struct, field

from wallwatch_engine.events import LogEvent
from wallwatch_engine.rules import Audience, Severity

Verdict = Literal["correct", "fault", "unverified"]
Stage = Literal["down", "seen", "play", "unknown"]
"""No tile is taken; someone has looked; East has discarded; or tiles are taken, and no look was seen."""
Phase = Literal[
    "idle", "shuffling", "ready", "throwing", "breaking", "dealing", "replacing", "playing", "over"
]
StepState = Literal["waiting", "verified", "unverified", "fault"]
STEPS = ("walls", "throws", "break", "dealing", "replacements")


class Finding(Struct, frozen=True, kw_only=True):
    id: str
    """Unique within its deal. A finding that changes keeps its id."""
    rule: str
    severity: Severity
    seat: str | None
    time_s: float
    alerted_s: float
    resolved: bool = False
    message: str = ""
    """What went wrong, in English; `wording.message` gives any language."""
    remedy: str = ""
    """In a report, what to do at the stage that the deal has reached."""
    source: str = ""
    """The articles of the rule books, abbreviated; `wording.source` spells them out."""
    audience: Audience = "referee"
    stage: Stage = "unknown"
    """When it was raised."""
    expected: tuple[str, ...] = ()
    """Where it should have happened: slots, or for a break the stacks that the gap may follow."""
    seen: tuple[str, ...] = ()
    """Where it did happen: slots or stacks."""
    case: str = ""
    """Which way the rule was broken, where there are several."""
    facts: dict[str, Any] = {}
    """The other values that its sentence needs."""


class Gap(Struct, frozen=True):
    wall: str
    after: int


class DueBreak(Struct, frozen=True):
    """A gap that the dice allow, and the wall on which the count starts."""

    wall: str
    after: int
    counted_wall: str


class Play(Struct, frozen=True):
    turns: int = 0
    verified: int = 0
    """The turns that were seen whole and checked."""


class DealReport(Struct, frozen=True, kw_only=True):
    start_s: float
    end_s: float
    east: str | None
    verdict: Verdict
    unverified: tuple[str, ...]
    """Why the deal cannot be called correct, as ids for `wording.reason` and `wording.advice`."""
    break_: Gap | None = field(name="break")
    counted_wall: str | None
    hand: int | None = None
    redeal: bool = False
    stage: Stage = "unknown"
    """How far the deal got."""
    stacks: dict[str, int] = {}
    """Each wall's length; the usual one where it was not counted."""
    dice: tuple[tuple[int | None, ...], ...] = ()
    """The throws that count."""
    due: tuple[DueBreak, ...] = ()
    readings: dict[str, str] = {}
    """By setting: the reading that the table used, where the books differ and the ruleset accepts several."""
    play: Play = Play()
    events: tuple[LogEvent, ...]
    findings: tuple[Finding, ...]


class NextStep(Struct, frozen=True):
    action: Literal["shuffle", "build", "throw", "break", "take", "jump", "replace", "discard", "draw"]
    seat: str | None = None
    slots: tuple[str, ...] = ()
    """For a break, the places are in `Status.due`."""


class Status(Struct, frozen=True, kw_only=True):
    """The table now, for a display. It names no face."""

    phase: Phase = "idle"
    stage: Stage = "down"
    blind: bool = False
    east: str | None = None
    dice: tuple[tuple[int | None, ...], ...] = ()
    stacks: dict[str, int] = {}
    """Each wall's length as built; empty while no walls stand."""
    slots: tuple[str, ...] = ()
    """Those still in the walls."""
    gap: Gap | None = None
    due: tuple[DueBreak, ...] = ()
    head: str | None = None
    tail: str | None = None
    tiles_left: int | None = None
    steps: dict[str, StepState] = {}
    """For each of STEPS. "fault" shows only for findings that the table may be told."""
    discard_due_s: float | None = None
    next: NextStep | None = None
