"""Gathers the tiles that leave the walls into takes."""

import math
from collections import Counter, deque
from dataclasses import dataclass

from wallwatch_engine.events import Return, Take
from wallwatch_engine.names import SEATS
from wallwatch_vision.arms import Arms, Visit
from wallwatch_vision.crediting import Loss, credit
from wallwatch_vision.ring import Ring
from wallwatch_vision.wall import PATIENCE_S, Move

_SAME_VISIT_S = 0.75
_LEAST_DWELL, _LEAST_SHARE = 0.015, 0.15
_CARRYING_S = 1.8
"""A hand that has not got home by then is taken to have kept what it lifted."""
_STRAY_S = 12.0
"""A lone tile gone from mid-wall, or with no hand near, was most likely knocked off or misread."""


@dataclass(eq=False)
class _Change:
    move: Move
    levels: list[str]
    """Those of the move that are still to be told."""
    dwells: dict[Visit, float]


@dataclass
class _Handful:
    visit: Visit | None
    tiles: list[tuple[_Change, str]]

    @property
    def moves(self) -> list[Move]:
        return [change.move for change, _ in self.tiles]

    @property
    def t(self) -> float:
        rivals = [visit.t for change, _ in self.tiles for visit in change.dwells]
        return self.visit.t if self.visit else max(rivals, default=self.moves[0].until)

    @property
    def is_stray(self) -> bool:
        is_unhandled = not any(change.dwells for change, _ in self.tiles)
        is_odd = len(self.tiles) == 1 or (is_unhandled and len(self.tiles) < 4)
        return is_odd and all(move.is_mid_wall for move in self.moves)


class Takes:
    def __init__(self, arms: Arms) -> None:
        self._arms = arms
        self._changes: list[_Change] = []
        self._held: Counter[Visit] = Counter()
        """The latest visits, and how many tiles have been told of each."""
        self._handfuls: list[_Handful] = []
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
            self._changes.append(_Change(move, levels, self._dwells(move)))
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
            if other.chair == visit.chair and abs(other.t - visit.t) < _SAME_VISIT_S:
                return other
        self._held[visit] = 0
        return visit

    def _share_out(self) -> None:
        shares = credit([Loss(len(change.levels), change.dwells) for change in self._changes], self._held)
        handfuls: dict[object, _Handful] = {}
        for change, share in zip(self._changes, shares, strict=True):
            for n, level in enumerate(change.levels):
                visit = share[n] if share else None
                key = (visit or round(change.move.until), change.move.is_return)
                handfuls.setdefault(key, _Handful(visit, [])).tiles.append((change, level))
        self._handfuls = sorted(handfuls.values(), key=lambda handful: handful.t)

    def tell(self, now: float, ring: Ring) -> list[Take | Return]:
        """The takes that nothing more can be added to."""
        events = []
        while handful := self._next(now):
            by = self._receiver(handful, now, ring)
            if not self._is_complete(handful, now, ring) or (handful.visit and by is None):
                break
            tiles = sorted(handful.tiles, key=lambda tile: (-tile[0].move.wall, tile[0].move.number))
            slots = tuple(f"{SEATS[change.move.wall]}{change.move.number}{level}" for change, level in tiles)
            seat = None if by is None or handful.is_stray else SEATS[by]
            events.append((Return if handful.moves[0].is_return else Take)(handful.t, seat, slots))
            for change, level in tiles:
                change.levels.remove(level)
            self._held.update([handful.visit] * len(tiles) if handful.visit else [])
            self._changes = [change for change in self._changes if change.levels]
            self._share_out()
        return events

    def _next(self, now: float) -> _Handful | None:
        return next((each for each in self._handfuls if not each.is_stray or now - each.t > _STRAY_S), None)

    def _receiver(self, handful: _Handful, now: float, ring: Ring) -> int | None:
        if handful.visit is None:
            return None
        move = handful.moves[0]
        receiver = self._arms.receiver(handful.visit, move.place, ring.is_beyond)
        is_late = now - handful.t > _CARRYING_S or move.is_return
        return handful.visit.chair if receiver is None and is_late else receiver

    def _is_complete(self, handful: _Handful, now: float, ring: Ring) -> bool:
        """Whether all that this hand, and any rival for its tiles, may have taken has been seen."""
        if now - max(move.until for move in handful.moves) > PATIENCE_S + 0.3:
            return True
        latest = max([handful.t, *(visit.t for change, _ in handful.tiles for visit in change.dwells)])
        for wall in ring.walls:
            for stack in wall.standing:
                if stack.step:
                    if stack.step.since < latest:
                        return False
                elif stack.seen_s < latest and any(
                    abs(wall.place(stack) - move.place) < 2.6 * ring.pitch for move in handful.moves
                ):
                    return False
        return handful.visit is not None

    def waiting_since(self, now: float) -> float:
        handful = self._next(now)
        return handful.t if handful else math.inf


def _without(levels: list[str], others: list[str]) -> list[str]:
    return [level for level in levels if level not in others]
