"""A node is a table as some history leaves it: who is East, the engine's state, and what the walls show."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from wallwatch_engine import RULES, Act, ImpossibleEvent, State
from wallwatch_engine import events as ev
from wallwatch_engine.names import SEATS
from wallwatch_engine.table import TOGETHER_S, Incident, changed
from wallwatch_engine.validity import MAX_STACKS
from wallwatch_vision.decoder.slides import UNSLID, Slide
from wallwatch_vision.decoder.stacks import ANY, TILES


class Finding(NamedTuple):
    rule: str
    chair: int | None
    """Of whoever broke it."""
    repeat: int = 0
    """How many like it came before. Each must be certain in its own right."""


Moves = TypeVar("Moves")
_APART_S, _MOST_REMEMBERED = 2 * TOGETHER_S, 300
_LOWER = int("10" * 4 * MAX_STACKS, 2)
"""Every stack's lower tile."""
UNSEEN = ev.Blind(0, 0)
MISCOUNTED = Finding("", None)
"""Stands for any finding that a wall's uncertain count could explain."""
_OF_FACES = ("not-a-bonus", "indicator")
"""Rules that a miscount elsewhere in the dealing cannot break."""


class Move(Struct, frozen=True, eq=False):
    """Events have no time here, nor any face that the rules do not need, so that equal tables meet."""

    events: tuple[ev.LogEvent, ...]
    prior: float = 0.0
    rule: str | None = None
    """The one that it breaks."""
    shows: tuple[tuple[int, int], ...] = ()
    """Stacks and gaps that it changes, other than by taking or returning tiles."""
    doubt: str | None = None
    is_excused: bool = False
    """Its prior is that of a table which has already gone wrong."""
    is_unseen_claim: bool = False
    """It supposes a meld of the discard on offer."""
    slide: Slide | None = None
    """If it changes how the stacks lie to their tracks."""


class Graph:
    """The nodes of one layout."""

    def __init__(self, lengths: Iterable[int], is_east_given: bool) -> None:
        self.is_east_given = is_east_given
        self.starts = np.cumsum([0, *lengths]).tolist()
        self.stacks: int = self.starts[-1]
        self.indices = [
            {
                f"{SEATS[(chair - east) % 4]}{index - start + 1}{layer}": index
                for chair, (start, stop) in enumerate(pairwise(self.starts))
                for index in range(start, stop)
                for layer in ("", "U", "L")
            }
            for east in range(4)
        ]
        """Of the stack that each name and slot is in, for each chair that may be East's."""
        self.names = [
            {index: name for name, index in own.items() if name[-1].isdigit()} for own in self.indices
        ]
        self._nodes = WeakValueDictionary[object, Node]()
        # A wall is numbered clockwise, but the chairs the other way.
        self._clockwise: list[int] = [
            self.stacks - stop + n for start, stop in pairwise(self.starts) for n in range(stop - start)
        ]

    def chair_of(self, index: int) -> int:
        return bisect_right(self.starts, index) - 1

    def wall_of(self, index: int) -> range:
        return range(*self.starts[self.chair_of(index) :][:2])

    def apart(self, one: int, other: int) -> int:
        """In stacks, the shorter way round the square."""
        steps = abs(self._clockwise[one] - self._clockwise[other])
        return min(steps, self.stacks - steps)

    def index(self, name: str, east: int, slide: Slide) -> int | None:
        """Of the track of a slot's stack, or of a named one, unless none was found there."""
        index = self.indices[east].get(name)
        return index if index is None or slide is UNSLID else slide.tracked_as(index)

    def node(self, east: int, state: State, shows: np.ndarray, slide: Slide = UNSLID) -> "Node":
        # Once the dealing has begun, it no longer matters how the dice came to their break.
        is_dealing = state.part != "setup" and not state.first_takes
        gist = changed(state, throws=(), judged=0, opened=None) if is_dealing else state
        key = east, gist, shows.tobytes(), slide
        return self._nodes.setdefault(key, Node(self, east, state, shows, slide))


class Node:
    def __init__(self, graph: Graph, east: int, state: State, shows: np.ndarray, slide: Slide) -> None:
        self.graph, self.east, self.state, self.shows, self.slide = graph, east, state, shows, slide
        self._remembered: dict[Hashable, Any] = {}
        self._children: dict[Move, Node | None] = {}

    def remembered(self, key: Hashable, work_out: Callable[[], Moves]) -> Moves:
        """A table may stand idle for an hour, and be misread in ever new ways."""
        if (found := self._remembered.get(key)) is None:
            if len(self._remembered) > _MOST_REMEMBERED:
                self._remembered, self._children = {}, {}
            found = self._remembered[key] = work_out()
        return found

    @cached_property
    def acts(self) -> list[Act]:
        return self.state.acts()

    @cached_property
    def findings(self) -> frozenset[Finding]:
        faults = Counter(
            MISCOUNTED
            if self._may_be_a_miscount(found)
            else Finding(found.rule, self.chair(found.seat) if found.seat else None)
            for found in self.state.findings
            if RULES[found.rule].severity == "fault"
        )
        return frozenset(
            fault._replace(repeat=n * (fault != MISCOUNTED))
            for fault, count in faults.items()
            for n in range(count)
        )

    def _may_be_a_miscount(self, found: Incident) -> bool:
        """In play, the engine itself judges no turn near such a wall."""
        s = self.state
        if (s.counts and all(s.counts)) or (found.stage == "play" and found.rule != "indicator"):
            return False
        if found.rule == "face-up-tile" and not s.rules.indicators:
            return False  # it is wrong wherever it is
        dealt: tuple[str, ...] = ()
        if s.line and s.left and found.rule not in _OF_FACES:
            # East's block may have gone from before the gap, where no stack was tracked.
            dealt = (*s.slots(s.line.whole & ~s.left), str(s.line.gap))
        walls = (SEATS.index(slot[0]) for slot in found.seen + found.expected + dealt)
        return any(not (s.counts and s.counts[wall]) for wall in walls)

    @cached_property
    def broken(self) -> set[str]:
        return {finding.rule for finding in self.findings}

    @cached_property
    def is_mended(self) -> bool:
        return bool(self.findings) and not any(found.stands for found in self.state.findings)

    def chair(self, seat: str) -> int:
        return (self.east + SEATS.index(seat)) % 4

    def seat(self, chair: int) -> str:
        return SEATS[(chair - self.east) % 4]

    def index(self, name: str) -> int | None:
        return self.graph.index(name, self.east, self.slide)

    def name(self, index: int) -> str:
        return self.graph.names[self.east][self.slide.built_as(index)]

    def tiles_at(self, index: int) -> int:
        """Those of that stack that nobody has taken, once the wall is broken."""
        s, name = self.state, self.name(index)
        return s.line.tiles((f"{name}U", f"{name}L")) & s.left if s.line else 0

    @cached_property
    def ends(self) -> list[int]:
        """The stacks at the head and the tail."""
        s = self.state
        return [n for tile in (s.head, s.tail()) if tile and (n := self.index(s.slots(tile)[0])) is not None]

    @cached_property
    def supposed_gone(self) -> dict[int, str]:
        """The stacks that are said not to show, though nobody has taken them, with their names."""
        bare = np.flatnonzero(self.shows[: self.graph.stacks] == 0).tolist()
        return {n: self.name(n) for n in bare if n != self.slide.hole and self.tiles_at(n) & _LOWER}

    def after(self, move: Move) -> "Node | None":
        """None if the engine finds that it cannot have happened."""
        if move not in self._children:
            self._children[move] = self._after(move)
        return self._children[move]

    def _after(self, move: Move) -> "Node | None":
        state, shows, slide = self.state, self.shows.copy(), move.slide or self.slide
        for event in move.events:
            if state.part == "play" and isinstance(event, ev.Discard):
                shows[-4:] = 0
            try:
                # The engine excuses some acts that come together. A log may earn that, but no node does.
                is_timed = state.part == "play" and not isinstance(event, ev.Blind)
                state = state.apply(
                    replace(event, t=_APART_S * (state.turns + state.taken.bit_count()))
                    if is_timed
                    else event
                )
            except ImpossibleEvent:
                return None
            if isinstance(event, ev.Take | ev.Return):
                shows[self.graph.stacks : -4] = ANY
                change = -1 if isinstance(event, ev.Take) else 1
                for slot in event.tiles:
                    if (index := self.graph.index(slot, self.east, slide)) is not None:
                        shows[index] = min(3, max(0, TILES[shows[index]] + change))
        if self.state.part == "play" and self.state.complete and not state.complete:
            return None  # something was missed, and a history must say where
        for index, value in move.shows:
            shows[index] = value
        return self.graph.node(self.east, state, shows, slide)
