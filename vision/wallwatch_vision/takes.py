"""Gathers the tiles that leave the walls into takes, and credits each to a player."""

import math
from dataclasses import dataclass, field

from wallwatch_engine.events import Return, Take
from wallwatch_engine.names import SEATS
from wallwatch_vision.arms import Arms, Visit
from wallwatch_vision.ring import Ring
from wallwatch_vision.wall import PATIENCE_S, Move

_SAME_REACH_S = 0.55
_LEAST_DWELL = 0.015
_RIVAL_SHARE = 0.6


@dataclass
class _Reach:
    """One hand's visit to a wall, and what it moved."""

    chair: int | None
    t: float
    moves: list[Move] = field(default_factory=list)
    rivals: set[int] = field(default_factory=set)

    @property
    def slots(self) -> tuple[str, ...]:
        return tuple(
            f"{SEATS[move.wall]}{move.number}{level}" for move in self.moves for level in move.levels
        )


class Takes:
    def __init__(self, arms: Arms) -> None:
        self._arms = arms
        self._reaches: list[_Reach] = []
        self._told: list[_Reach] = []

    @property
    def untold(self) -> list[Move]:
        return [move for reach in self._reaches for move in reach.moves]

    def add(self, move: Move) -> None:
        visits = self._takers(move)
        if not visits:
            chair, t = None, move.until
        else:
            chair, t = visits[0].chair, visits[0].t
        reach = next(
            (r for r in self._reaches if _is_same(r, chair, t) and r.moves[0].is_return == move.is_return),
            None,
        )
        if reach is None:
            self._reaches.append(reach := _Reach(chair, t))
        reach.moves.append(move)
        reach.rivals |= {visit.chair for visit in visits[1:]} - {chair}

    def _takers(self, move: Move) -> list[Visit]:
        """The likeliest first."""
        visits = [
            v for v in self._arms.visits(move.place, move.since - 0.05, move.until) if v.dwell > _LEAST_DWELL
        ]
        if not visits:
            return []
        most = max(visit.dwell for visit in visits)
        return sorted((v for v in visits if v.dwell > _RIVAL_SHARE * most), key=lambda v: -v.dwell)

    def tell(self, now: float, ring: Ring) -> list[Take | Return]:
        """The takes that nothing more can be added to."""
        self._reaches.sort(key=lambda reach: reach.t)
        events = []
        while self._reaches and self._is_complete(self._reaches[0], now, ring):
            reach = self._reaches.pop(0)
            reach.moves.sort(key=lambda move: (-move.wall, move.number))
            kind = Return if reach.moves[0].is_return else Take
            rivals = tuple({"by": SEATS[chair]} for chair in sorted(reach.rivals))
            events.append(
                kind(
                    reach.t,
                    None if reach.chair is None else SEATS[reach.chair],
                    reach.slots,
                    alternatives=rivals,
                )
            )
        return events

    def _is_complete(self, reach: _Reach, now: float, ring: Ring) -> bool:
        if now - max(move.until for move in reach.moves) > PATIENCE_S + 0.3:
            return True
        for wall in ring.walls:
            for stack in wall.standing:
                is_near = any(abs(wall.place(stack) - move.place) < 2.6 * ring.pitch for move in reach.moves)
                step = stack.step()
                if step and step.since < reach.t:
                    return False
                if is_near and stack.seen_s < reach.t and not step:
                    return False
        return True

    def waiting_since(self) -> float:
        return min((reach.t for reach in self._reaches), default=math.inf)


def _is_same(reach: _Reach, chair: int | None, t: float) -> bool:
    return reach.chair == chair and abs(reach.t - t) < _SAME_REACH_S
