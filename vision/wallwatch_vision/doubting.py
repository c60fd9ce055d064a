"""How else a take may have gone: the readings that are unlikely, but likelier than a mistake at the table.

An upper tile's going is the hardest thing to see, and one hand can hide another.
"""

from collections import Counter, deque
from typing import Any

from wallwatch_engine.names import SEATS
from wallwatch_vision.arms import Arms, Carried, Visit
from wallwatch_vision.handfuls import BLOCK, DEALT, IN_BLOCKS, SAME_VISIT_S, Handful
from wallwatch_vision.ring import Ring
from wallwatch_vision.standing import Move

Reading = dict[str, Any]

_CLOSE_SHARE = 0.4
_STOPPED_S, _AT_WORK_S, _SAME_ROUND_S = 0.07, 0.1, 12.0


class Doubting:
    def __init__(self, arms: Arms, ring: Ring) -> None:
        self._arms, self._ring = arms, ring
        self._told: deque[Handful] = deque(maxlen=12)
        self._has_wavered = False
        """A lone tile came back, so either its going or its coming was likely misread."""

    def of_take(
        self, handful: Handful, carried: Carried | None, untold: list[Move], dealt: int
    ) -> list[Reading]:
        """`untold` are the other changes so far, and `dealt` is how many tiles were taken before."""
        readings: list[Reading] = []
        if visit := handful.visit:
            rivals = _rivals(handful, visit)
            chairs = dict.fromkeys([visit.chair, *visit.or_chairs, *(rival.chair for rival in rivals)])
            readings += [{"by": SEATS[chair]} for chair in chairs]
            has_stopped = max(change.dwells[visit] for change, _ in handful.tiles) > _AT_WORK_S
            is_alone = max(rivals.values(), default=0) < _CLOSE_SHARE
            is_plain = carried and carried.is_plain and has_stopped and is_alone
            if not is_plain or self._is_crowded(handful, visit, untold) or self._is_odd(handful, dealt):
                readings.append({"by": None})
            readings += self._with_other_tiles(handful, dealt)
        if not dealt and (len(handful.tiles) != BLOCK or not self._ring.is_counted):
            # The first take shows the break, whoever makes it.
            readings.append({"by": None, "tiles": ()})
        return readings

    def note(self, handful: Handful) -> None:
        self._told.append(handful)
        self._has_wavered |= handful.moves[0].is_return and len(handful.tiles) < BLOCK

    def may_have_missed(self, now: float) -> bool:
        """Whether a tile may have left an end of the wall unseen since the blocks were dealt."""
        since = max((each.t + SAME_VISIT_S for each in self._told if len(each.tiles) > 2), default=0)
        for wall, stack in self._ring.ends():
            visits = self._arms.visits(place := wall.place(stack), since, now)
            if any(visit.dwell > _AT_WORK_S and not self._taken_on(visit) for visit in visits):
                return True
            if self._arms.lost_near(place, max([since, *(each.t for each in self._told)]), now):
                return True
        return self._has_wavered

    def _is_crowded(self, handful: Handful, visit: Visit, untold: list[Move]) -> bool:
        until = max(move.until for move in handful.moves)
        others = [*untold, *(move for told in self._told for move in told.moves if move.until > visit.t)]
        return any(move.since < until for move in others) or any(
            self._arms.lost_near(move.place, move.since, move.until) - {visit.chair} for move in handful.moves
        )

    def _is_odd(self, handful: Handful, dealt: int) -> bool:
        """Whether a slide, or a tile that was missed or imagined, may have made this handful."""
        if self._has_wavered or any(move.is_doubtful for move in handful.moves):
            return True
        levels = "".join(slot[-1] for slot in handful.slots)
        before = len(self._told[-1].tiles) if self._told else BLOCK
        if 1 in Counter(move[:2] for move in handful.moves).values():
            is_usual = dealt >= IN_BLOCKS and (len(levels) == 1 or (levels == "UU" and dealt == IN_BLOCKS))
            stopped_s = min(max(change.dwells.values(), default=0) for change, _ in handful.tiles)
            if not is_usual or ("U" in levels and stopped_s < _STOPPED_S):
                return True
        elif not self._is_one_block(handful):
            return True
        elif len(levels) == BLOCK:
            return False
        elif before == 1 or (before < BLOCK < len(levels)):
            return True
        too_little = ("", "U", "UL", "ULU") if dealt < DEALT else ("",)
        return any(self._was_left(handful, move, too_little) for move in handful.moves if "U" in move.levels)

    def _is_one_block(self, handful: Handful) -> bool:
        """Up to three stacks side by side, and no scrap of the take just before."""
        stacks = {move[:2] for move in handful.moves}
        span = max(self._ring.steps_between(one, other) for one in stacks for other in stacks)
        is_scrap = len(stacks) == 1 and any(abs(handful.t - each.t) < 1 for each in self._told)
        return span < len(stacks) <= 3 and not is_scrap

    def _was_left(self, handful: Handful, move: Move, too_little: tuple[str, ...]) -> bool:
        """Whether an earlier hand stopped at this stack, and seemed to leave with only such levels."""
        for visit in self._arms.visits(move.place, handful.t - _SAME_ROUND_S, handful.t - SAME_VISIT_S / 2):
            levels = "".join(slot[-1] for slot in self._taken_on(visit))
            is_own = handful.visit and handful.visit.chair == visit.chair
            if visit.dwell > _AT_WORK_S and not is_own and levels in too_little:
                return True
        return False

    def _taken_on(self, visit: Visit) -> list[str]:
        return [
            slot
            for each in self._told
            if abs(each.t - visit.t) < SAME_VISIT_S and (not each.visit or each.visit.chair == visit.chair)
            for slot in each.slots
        ]

    def _with_other_tiles(self, handful: Handful, dealt: int) -> list[Reading]:
        """Half a block or half a jump made whole, or a replacement from a stack nearby."""
        slots, move = handful.slots, handful.moves[0]
        if len(slots) > 2:
            return []
        whole = [(w.chair, s.number) for w in self._ring.walls for s in w.stacks if len(s.levels) == 2]
        whole.sort(key=lambda stack: self._ring.steps_between(stack, move[:2]))
        nearest = [f"{SEATS[chair]}{number}" for chair, number in whole[:4]]
        if len(slots) == 2:
            return [{"tiles": (*slots, f"{name}U", f"{name}L")} for name in nearest[:2] if dealt < IN_BLOCKS]
        if dealt == IN_BLOCKS:
            return [{"tiles": (*slots, f"{name}U")} for name in nearest]
        return [{"tiles": (f"{name}U",)} for name in nearest if dealt >= DEALT and slots[0][-1] == "U"]


def _rivals(handful: Handful, own: Visit) -> dict[Visit, float]:
    """Other players' hands that were at these stacks, and how long, over how long this one was."""
    rivals: dict[Visit, float] = {}
    for change, _ in handful.tiles:
        for visit, dwell in change.dwells.items():
            if visit.chair != own.chair:
                rivals[visit] = max(rivals.get(visit, 0), dwell / change.dwells[own])
    return rivals
