"""The order in which the seats take their tiles."""

from dataclasses import dataclass
from functools import cache

from wallwatch_engine.judging.copying import Changing
from wallwatch_engine.judging.table import Move
from wallwatch_engine.names import SEATS

BLOCK = 4


@dataclass
class Turn(Changing):
    seat: str
    size: int
    taken: tuple[str, ...] = ()
    begun_by: Move | None = None
    passed_s: float | None = None
    """When a later seat took its own tiles, leaving this turn's where they were."""
    passes: int = 0
    unseen: bool = False
    """It may have been taken while the camera was blind."""
    forgiven: bool = False
    """It is part of an incident that has been reported: it may be skipped, or come out wrong."""
    is_fourteenth: bool = False

    @property
    def need(self) -> int:
        return self.size - len(self.taken)


Plan = list[tuple[Turn, list[str]]]
"""Each turn still to come, with the slots that it would take."""


def all_turns(blocks: int) -> list[Turn]:
    # The jump is East's turn after North's, taken early: so the last five tiles also lie in turn order.
    whole = [Turn(seat, BLOCK) for _ in range(blocks) for seat in SEATS]
    return [*whole, *(Turn(seat, 1) for seat in SEATS), Turn("E", 1, is_fourteenth=True)]


def rightful_owners(slots: list[str], blocks: int) -> dict[str, str]:
    """Who gets each tile in a faultless deal from the start of `slots`."""
    return dict(zip(slots, _takers(blocks), strict=False))


@cache
def _takers(blocks: int) -> tuple[str, ...]:
    return tuple(turn.seat for turn in all_turns(blocks) for _ in range(turn.size))
