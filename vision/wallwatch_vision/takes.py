"""Gathers the tiles that leave the walls into takes."""

import math
from collections import Counter, deque

from wallwatch_engine.events import Return, Take
from wallwatch_engine.names import SEATS
from wallwatch_vision.arms import Arms, Carried, Visit
from wallwatch_vision.crediting import Loss, credit
from wallwatch_vision.doubting import Doubting
from wallwatch_vision.handfuls import SAME_VISIT_S, Change, Handful
from wallwatch_vision.ring import Ring
from wallwatch_vision.standing import PATIENCE_S, Move

_LEAST_DWELL, _LEAST_SHARE = 0.015, 0.15
_CARRYING_S = 1.8
"""A hand that has not got home by then is taken to have kept what it lifted."""
_STRAY_S = 12.0
"""A lone tile gone from mid-wall, or with no hand near, was most likely knocked off or misread."""


class Takes:
    def __init__(self, arms: Arms, ring: Ring) -> None:
        self._arms, self._ring = arms, ring
        self._changes: list[Change] = []
        self._held: Counter[Visit] = Counter()
        """The latest visits, and how many tiles have been told of each."""
        self._handfuls: list[Handful] = []
        self.doubting = Doubting(arms, ring)
        self.has_told = False
        self.told = 0
        """How many tiles have been told as taken, and not as put back."""
        self.unseen_s: deque[float] = deque(maxlen=50)
        """When sight of the table was regained, lately."""

    @property
    def untold(self) -> list[Move]:
        return [change.move for change in self._changes]

    def add(self, move: Move) -> None:
        undone = [c for c in self._changes if c.move[:2] == move[:2] and c.move.is_return != move.is_return]
        levels = list(move.levels)
        # Tiles put back before their take was told were never taken.
        for change in undone:
            change.levels, levels = _without(change.levels, levels), _without(levels, change.levels)
        self._changes = [change for change in self._changes if change.levels]
        if levels:
            self._changes.append(Change(move, levels, self._dwells(move)))
        self._share_out()

    def _dwells(self, move: Move) -> dict[Visit, float]:
        if any(move.since < t <= move.until + 0.3 for t in self.unseen_s):
            return {}
        visits = self._arms.visits(move.place, move.since - 0.05, move.until + 0.15)
        if all(visit.dwell < 2 * _LEAST_DWELL for visit in visits):
            # Tiles just lifted can still pass for the stack they came from.
            visits = self._arms.visits(move.place, move.since - 0.4, move.until + 0.15)
        least = max([_LEAST_DWELL, *(_LEAST_SHARE * visit.dwell for visit in visits)])
        dwells = {
            self._known(visit): visit.dwell
            for visit in visits
            if visit.dwell > least and visit.t < move.until + 0.05
        }
        self._held = Counter(
            {visit: tiles for visit, tiles in self._held.items() if move.until - visit.t < 30}
        )
        return dwells

    def _known(self, visit: Visit) -> Visit:
        """One visit, as seen from neighbouring stacks, has slightly different times."""
        for other in self._held:
            if other.chair == visit.chair and abs(other.t - visit.t) < SAME_VISIT_S:
                return other
        self._held[visit] = 0
        return visit

    def _share_out(self) -> None:
        pitch = self._ring.pitch
        losses = [Loss(len(each.levels), each.dwells, each.move.place / pitch) for each in self._changes]
        shares = credit(losses, self._held)
        handfuls: dict[object, Handful] = {}
        for change, share in zip(self._changes, shares, strict=True):
            for n, level in enumerate(change.levels):
                visit = share[n] if share else None
                key = (visit or round(change.move.until), change.move.is_return)
                handfuls.setdefault(key, Handful(visit, [])).tiles.append((change, level))
        self._handfuls = sorted(handfuls.values(), key=lambda handful: handful.t)

    def tell(self, now: float) -> list[Take | Return]:
        """The takes that nothing more can be added to."""
        events: list[Take | Return] = []
        while (handful := self._next(now)) and self._is_complete(handful, now):
            visit, move = handful.visit, handful.moves[0]
            carried = visit and self._arms.carried(visit, move.place, self._ring.is_beyond)
            if visit and not carried and now - handful.t <= _CARRYING_S and not move.is_return:
                break
            for change, level in handful.tiles:
                change.levels.remove(level)
            self._changes = [change for change in self._changes if change.levels]
            events.append(self._event(handful, carried))
            self.doubting.note(handful)
            self.has_told = True
            self.told += len(handful.tiles) * (-1 if move.is_return else 1)
            self._held.update([visit] * len(handful.tiles) if visit else [])
            self._share_out()
        return events

    def _event(self, handful: Handful, carried: Carried | None) -> Take | Return:
        taker = None if handful.is_stray else carried or handful.visit
        by = SEATS[taker.chair] if taker else None
        if handful.moves[0].is_return:
            return Return(handful.t, by, handful.slots)
        readings = self.doubting.of_take(handful, carried, self.untold, self.told)
        return Take(handful.t, by, handful.slots, unlikely=tuple(r for r in readings if r != {"by": by}))

    def _next(self, now: float) -> Handful | None:
        return next((each for each in self._handfuls if not each.is_stray or now - each.t > _STRAY_S), None)

    def _is_complete(self, handful: Handful, now: float) -> bool:
        """Whether all that this hand, and any rival for its tiles, may have taken has been seen."""
        if now - max(move.until for move in handful.moves) > PATIENCE_S + 0.3:
            return True
        latest = max([handful.t, *(visit.t for change, _ in handful.tiles for visit in change.dwells)])
        for wall in self._ring.walls:
            for stack in wall.standing:
                if stack.step:
                    if stack.step.since < latest:
                        return False
                elif stack.seen_s < latest and any(
                    abs(wall.place(stack) - move.place) < 2.6 * self._ring.pitch for move in handful.moves
                ):
                    return False
        return handful.visit is not None

    def waiting_since(self, now: float) -> float:
        handful = self._next(now)
        return handful.t if handful else math.inf


def _without(levels: list[str], others: list[str]) -> list[str]:
    return [level for level in levels if level not in others]
