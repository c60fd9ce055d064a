"""Gathers the tiles that leave the walls into takes."""

import math
from collections import Counter, deque
from dataclasses import dataclass
from typing import Any

from wallwatch_engine.events import Return, Take
from wallwatch_engine.names import SEATS
from wallwatch_vision.arms import Arms, Visit
from wallwatch_vision.crediting import Loss, credit
from wallwatch_vision.ring import Ring
from wallwatch_vision.standing import PATIENCE_S, Move

_SAME_VISIT_S = 0.75
_LEAST_DWELL, _LEAST_SHARE = 0.015, 0.15
_CLOSE_SHARE = 0.4
_IN_BLOCKS = 48
_SAME_ROUND_S = 5.0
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
    def rivals(self) -> dict[Visit, float]:
        """Other players' hands that were at these stacks, and how long, over how long this one was."""
        rivals: dict[Visit, float] = {}
        for change, _ in self.tiles:
            for visit, dwell in change.dwells.items():
                if self.visit and visit.chair != self.visit.chair:
                    rivals[visit] = max(rivals.get(visit, 0), dwell / change.dwells[self.visit])
        return rivals

    @property
    def is_stray(self) -> bool:
        is_unhandled = not any(change.dwells for change, _ in self.tiles)
        is_odd = len(self.tiles) == 1 or (is_unhandled and len(self.tiles) < 4)
        return is_odd and all(move.is_mid_wall for move in self.moves)


class Takes:
    def __init__(self, arms: Arms, ring: Ring) -> None:
        self._arms, self._ring = arms, ring
        self._changes: list[_Change] = []
        self._held: Counter[Visit] = Counter()
        """The latest visits, and how many tiles have been told of each."""
        self._handfuls: list[_Handful] = []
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
        pitch = self._ring.pitch
        losses = [Loss(len(each.levels), each.dwells, each.move.place / pitch) for each in self._changes]
        shares = credit(losses, self._held)
        handfuls: dict[object, _Handful] = {}
        for change, share in zip(self._changes, shares, strict=True):
            for n, level in enumerate(change.levels):
                visit = share[n] if share else None
                key = (visit or round(change.move.until), change.move.is_return)
                handfuls.setdefault(key, _Handful(visit, [])).tiles.append((change, level))
        self._handfuls = sorted(handfuls.values(), key=lambda handful: handful.t)

    def tell(self, now: float) -> list[Take | Return]:
        """The takes that nothing more can be added to."""
        events = []
        while handful := self._next(now):
            if not self._is_complete(handful, now):
                break
            visit, move = handful.visit, handful.moves[0]
            receiver = visit and self._arms.receiver(visit, move.place, self._ring.is_beyond)
            if visit and receiver is None and now - handful.t <= _CARRYING_S and not move.is_return:
                break
            tiles = sorted(handful.tiles, key=lambda tile: (-tile[0].move.wall, tile[0].move.number))
            slots = tuple(f"{SEATS[change.move.wall]}{change.move.number}{level}" for change, level in tiles)
            by, *others = self._takers(handful, receiver)
            unlikely: tuple[dict[str, Any], ...] = tuple({"by": seat} for seat in others)
            if not (self.told or move.is_return) and len(slots) % 2:
                # The first take shows the break, whoever makes it.
                unlikely += ({"by": None, "tiles": ()},)
            events.append((Return if move.is_return else Take)(handful.t, by, slots, unlikely=unlikely))
            self.has_told = True
            self.told += -len(slots) if move.is_return else len(slots)
            for change, level in tiles:
                change.levels.remove(level)
            self._held.update([handful.visit] * len(tiles) if handful.visit else [])
            self._changes = [change for change in self._changes if change.levels]
            self._share_out()
        return events

    def _next(self, now: float) -> _Handful | None:
        return next((each for each in self._handfuls if not each.is_stray or now - each.t > _STRAY_S), None)

    def _takers(self, handful: _Handful, receiver: int | None) -> list[str | None]:
        """The likeliest seat, then the unlikely ones. None is among them if this may not be one take."""
        if handful.visit is None or handful.is_stray:
            return [None]
        visit = handful.visit
        chairs = [visit.chair if receiver is None else receiver, visit.chair, *visit.or_chairs]
        rivals = handful.rivals
        seats: list[str | None] = [SEATS[chair] for chair in (*chairs, *(rival.chair for rival in rivals))]
        is_crowded = max(rivals.values(), default=0) > _CLOSE_SHARE or any(
            self._arms.lost_near(move.place, move.since, move.until) - {visit.chair} for move in handful.moves
        )
        if receiver is None or is_crowded or self._is_odd(handful):
            seats.append(None)
        return list(dict.fromkeys(seats))

    def _is_odd(self, handful: _Handful) -> bool:
        """Whether a slide, or an upper tile that was missed or imagined, may have made this handful."""
        stacks = Counter(move[:2] for move in handful.moves)
        if any(move.is_doubtful for move in handful.moves):
            return True
        if 1 in stacks.values():
            return len(handful.tiles) > 2 or self.told < _IN_BLOCKS
        return len(stacks) == 1 and any(
            0 < tiles < 4 and 0 < handful.t - visit.t < _SAME_ROUND_S for visit, tiles in self._held.items()
        )

    def _is_complete(self, handful: _Handful, now: float) -> bool:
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
