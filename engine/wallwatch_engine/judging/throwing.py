"""The two throws: who made them, which of them count, and where they allow the wall to be broken."""

from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from wallwatch_engine.events import Throw
from wallwatch_engine.judging.copying import Changing
from wallwatch_engine.judging.table import Table
from wallwatch_engine.names import Stack, selected_seat

RETHROW_S = 2.0
"""A blind spell shorter than this cannot hide a throw being made again."""


class Thrown(NamedTuple):
    serial: int
    t: float
    by: str | None
    dice: tuple[int | None, ...]

    @property
    def is_read(self) -> bool:
        return None not in self.dice

    @property
    def totals(self) -> list[int]:
        """Every total that fits what was read."""
        return sorted({sum(pips) for pips in product(*([die] if die else range(1, 7) for die in self.dice))})


@dataclass
class Throwing(Changing):
    table: Table
    throws: list[Thrown] = field(default_factory=list)
    since_s: float = 0
    """From when a blind spell might hide a throw."""
    redo_from: int = 0
    """How many throws had been made when the table was last told of a wrong break."""

    def throw(self, event: Throw) -> None:
        self.throws.append(Thrown(self.table.serial, event.t, event.by, event.dice or (None, None)))
        self._judge_throwers()

    def void(self) -> None:
        del self.throws[-1:]
        self.redo_from = min(self.redo_from, len(self.throws))
        self._judge_throwers()

    def start_over(self) -> None:
        self.throws, self.redo_from, self.since_s = [], 0, self.table.t
        self._judge_throwers()

    @property
    def valid(self) -> list[Thrown]:
        """The throws that count. One that was made again to mend a mistake does not."""
        again = self.throws[self.redo_from :]
        throws = again if len(again) >= 2 else self.throws
        if len(throws) > 2 and (wrong := self._wrong(throws[:2])):
            for pair in (throws[-2:], [throws[0], throws[-1]]):
                if pair[0] not in wrong and pair[0].by in ("E", None) and not self._wrong(pair):
                    return pair
        return throws

    def due(self, undecided: bool = True) -> dict[Stack, str]:
        """The stacks that the gap may follow, each with the wall that is counted to reach it."""
        if len(self.valid) != 2:
            return {}
        first, second = self.valid
        due: dict[Stack, str] = {}
        ruleset = self.table.ruleset
        for one, two in product(first.totals, second.totals):
            # After a wrong thrower, the table may count on the wall of the one who threw or should have.
            walls = {"thrower": (selected_seat(one), second.by), "east": ("E", first.by)}
            for reading in ruleset.counted_walls + (ruleset.undecided_walls if undecided else ()):
                for wall in filter(None, walls[reading]):
                    due.setdefault(self.table.ring.count(wall, one + two), wall)
        return due

    def may_have_rethrown(self) -> bool:
        return self.table.hidden(self.valid[0].t) >= RETHROW_S

    def doubts(self) -> set[str]:
        valid = self.valid
        doubts = set() if all(throw.is_read for throw in valid) else {"dice-unread"}
        if any(throw.by is None for throw in valid):
            doubts.add("thrower-unseen")
        if len(valid) < 2 or self._out_of_turn(valid[:2]).keys() != self._wrong(valid[:2]).keys():
            doubts.add("throws-unseen")
        return doubts

    def blame(self, throw: Thrown, due: str, case: str) -> None:
        self.table.report(("thrower", throw.serial), "thrower", throw.by, throw.t, case, due_seat=due)

    def _judge_throwers(self) -> None:
        # A lone throw by another seat proves nothing yet: East's may have been missed.
        pair = self.valid[:2]
        wrong = self._wrong(pair) if len(pair) == 2 else {}
        self.table.resolve(*self.table.standing("thrower"))
        for throw, due in wrong.items():
            self.blame(throw, due, "first" if throw == pair[0] else "second")

    def _out_of_turn(self, pair: list[Thrown]) -> dict[Thrown, str]:
        """Each throw that was made by the wrong seat, and the seat that was due."""
        first, second = pair
        wrong = {}
        selected = [selected_seat(total) for total in first.totals]
        if first.by is not None and first.by != "E":
            wrong[first] = "E"
            # The table may have counted from the one who threw, or East may be starting again.
            selected += ["E", *(selected_seat(total, first.by) for total in first.totals)]
        if second.by is not None and second.by not in selected:
            wrong[second] = selected[0]
        return wrong

    def _wrong(self, pair: list[Thrown]) -> dict[Thrown, str]:
        """Those out of turn that no hidden throw could excuse."""
        first, wrong = pair[0], self._out_of_turn(pair)
        since_s = self.since_s if first in wrong else first.t
        return {throw: due for throw, due in wrong.items() if not self.table.hidden(since_s, throw.t)}
