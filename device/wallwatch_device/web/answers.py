"""The fields of the main answers that other programs may rely on. The answers hold more, for the pages."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from wallwatch_device.store.entries import Decision, Penalty
from wallwatch_device.store.records import Outcome
from wallwatch_engine import DealReport, Finding
from wallwatch_engine.results import Gap, Phase, StepState


class Refusal(Struct):
    error: str


class Alert(Finding, frozen=True, kw_only=True):
    title: str


class TableState(Struct):
    """What players may see."""

    phase: Phase
    camera: Literal["starting", "watching", "blind", "lost", "ended", "none"]
    alerts: list[Alert]
    name: str
    east: str | None
    dice: list[list[int | None]]
    gap: Gap | None
    tiles_left: int | None
    steps: dict[str, StepState]


class RuledFinding(Alert, frozen=True, kw_only=True):
    version: str
    table: str
    deal: str | None
    open: bool
    withdrawn: bool
    decision: Decision | None
    penalty: Penalty | None


class RuledDeal(DealReport, frozen=True, kw_only=True):
    id: str
    version: str
    table: str
    table_name: str
    started_at: datetime
    ruleset: str
    review: str | None
    game: int | None
    players: dict[str, str]
    outcome: Outcome
    finished: bool
    findings: tuple[RuledFinding, ...]


class Deals(Struct, kw_only=True):
    format: int
    input: str
    ruleset: str
    deals: list[RuledDeal]
    before: int | None = None


class Findings(Struct):
    waiting: int
    findings: list[RuledFinding]


BY_PATH: dict[str, type] = {
    "/api/v1/table": TableState,
    "/api/v1/table/stream": TableState,
    "/api/v1/deals": Deals,
    "/api/v1/deals/{id}": RuledDeal,
    "/api/v1/changes/stream": RuledDeal,
    "/api/v1/export.json": Deals,
    "/api/v1/findings": Findings,
}
"""A stream's is that of each event's data."""
