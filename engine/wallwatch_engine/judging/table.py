"""What every step of the judging shares: the walls, the camera's blind spells, and what was found."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from wallwatch_engine.judging.copying import Changing
from wallwatch_engine.names import WALLS, stack_of
from wallwatch_engine.results import Stage
from wallwatch_engine.ring import Ring
from wallwatch_engine.rules import Ruleset

Key = tuple[str, int]
"""Names an incident alike in every reading: a topic, and the number of the event that showed it."""

MISCOUNT = 2
"""How many stacks an uncounted wall may plausibly be off by."""


class Move(NamedTuple):
    """A take, and its number among the deal's events."""

    serial: int
    t: float
    by: str | None
    tiles: tuple[str, ...]


@dataclass(frozen=True)
class Incident:
    rule: str
    seat: str | None
    time_s: float
    stage: Stage
    case: str
    expected: tuple[str, ...]
    seen: tuple[str, ...]
    facts: dict[str, Any]
    resolved: bool = False


@dataclass
class Table(Changing):
    ruleset: Ruleset
    ring: Ring
    incidents: dict[Key, Incident] = field(default_factory=dict)
    doubts: set[str] = field(default_factory=set)
    """Reasons why this reading cannot be called correct."""
    gone: set[str] = field(default_factory=set)
    uncounted: set[str] = field(default_factory=lambda: set(WALLS))
    heights: dict[str, int | None] = field(default_factory=dict)
    spells: list[tuple[float, float]] = field(default_factory=list)
    stage: Stage = "down"
    serial: int = 0
    t: float = 0

    def report(
        self,
        key: Key,
        rule: str,
        seat: str | None,
        time_s: float,
        case: str = "",
        expected: Iterable[object] = (),
        seen: Iterable[object] = (),
        **facts: Any,
    ) -> Key:
        """Raises an incident, or describes it anew."""
        stage = self.incidents[key].stage if key in self.incidents else self.stage
        places = tuple(map(str, expected)), tuple(map(str, seen))
        self.incidents[key] = Incident(rule, seat, time_s, stage, case, *places, facts)
        return key

    def resolve(self, *keys: Key) -> None:
        for key in keys:
            self.incidents[key] = replace(self.incidents[key], resolved=True)

    def standing(self, *rules: str) -> list[Key]:
        return [key for key, found in self.incidents.items() if found.rule in rules and not found.resolved]

    def go_blind(self, until: float | None) -> None:
        self.clear()
        self.spells.append((self.t, math.inf if until is None else until))

    def clear(self) -> None:
        if self.spells and self.spells[-1][1] > self.t:
            self.spells[-1] = (self.spells[-1][0], self.t)

    def hidden(self, start: float, end: float | None = None) -> float:
        """For how many seconds the camera was blind between `start` and `end`, or now."""
        end = self.t if end is None else end
        return sum(max(0, min(end, until) - max(start, since)) for since, until in self.spells)

    def is_irregular(self, slot: str) -> bool:
        """Whether its stack is not two high, or may not exist, so that no order of tiles can be expected."""
        stack = stack_of(slot)
        near_the_end = stack.number > self.ruleset.stacks - MISCOUNT
        return str(stack) in self.heights or (stack.wall in self.uncounted and near_the_end)

    def make_room(self, wall: str, number: int) -> None:
        """An uncounted wall is at least as long as the stacks seen in it."""
        if number > self.ring.length(wall):
            self.ring = Ring(tuple(number if w == wall else self.ring.length(w) for w in WALLS))
