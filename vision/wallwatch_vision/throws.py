"""Tells throws from dice that are only picked up or put aside."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from wallwatch_engine.events import LogEvent, Throw, Void
from wallwatch_engine.names import SEATS
from wallwatch_models.pips import read_pips
from wallwatch_models.runtime import Floats
from wallwatch_vision.arms import Arms
from wallwatch_vision.backdrop import Backdrop
from wallwatch_vision.chairs import TABLE_PITCHES
from wallwatch_vision.frame import Frame
from wallwatch_vision.glance import Glance, glance_closely, look_closer
from wallwatch_vision.ring import Ring
from wallwatch_vision.spots import Spot, Spots

DIE_WIDTH = 0.6
"""In tile widths."""
_ONE_PLACE, _ONE_DIE = 0.4, 0.8
_ON_A_WALL, _AT_A_WALL = 0.75, 2.0
"""In tile widths from the top of a stack, which a slanted view sets apart from its foot."""
_PLAUSIBLE, _POSSIBLE = 0.2, 0.01
"""The second is just under the least chance given to the true value of a misread test photograph."""
_RING_WIDTHS = 10.5
"""How far from the centre a second die is searched for."""
_FAINT = 0.2
_LONE_DIE_S = 1.5
_NO_THROW = {"by": None, "dice": None}


def values_of(die: Spot, least: float = _PLAUSIBLE) -> list[int]:
    """The likeliest first."""
    chances = die.chances[:-1] / die.chances[:-1].sum()
    return [int(face) + 1 for face in chances.argsort()[::-1] if chances[face] > least]


def distinct(dice: list[Spot], pitch: float) -> list[Spot]:
    """A large or rolling die can be found twice."""
    kept: list[Spot] = []
    for die in sorted(dice, key=lambda each: (-each.last_s, -each.chances.max())):
        kept += [die] if all(abs(die.place - other.place) > _ONE_PLACE * pitch for other in kept) else []
    unlike = [die for n, die in enumerate(kept) if not any(_may_be_one(die, o, pitch) for o in kept[:n])]
    return unlike if len(unlike) > 1 else kept


def _may_be_one(die: Spot, other: Spot, pitch: float) -> bool:
    return bool(abs(die.place - other.place) < _ONE_DIE * pitch and die.chances @ other.chances > 0.3)


def read_throw(t: float, dice: list[Spot], throwers: list[tuple[int, float]]) -> Throw:
    """`throwers` are the chairs whose hands were near, each with its share of the likeliest one's stay."""
    first, *rivals = _readings(dice, [chair for chair, share in throwers if share > 0.4], _PLAUSIBLE, 2)
    unlikely = _readings(dice, [throwers[0][0]], _POSSIBLE, 4)
    # The first thrower names every seat, so another thrower would change more than this one event.
    if any(die.chances[-1] > _FAINT for die in dice) or any(share > 0.2 for _, share in throwers[1:]):
        unlikely = [_NO_THROW]
    others = tuple(reading for reading in unlikely if reading != first and reading not in rivals)
    return Throw(t, **first, alternatives=tuple(rivals), unlikely=others)


def _readings(dice: list[Spot], chairs: list[int], least: float, most: int) -> list[dict[str, Any]]:
    values: list[Sequence[int | None]] = [values_of(die, least) for die in dice]
    values = [each if 0 < len(each) <= most else [None] for each in (*values, [None])[:2]]
    return [{"by": SEATS[chair], "dice": pair} for chair in chairs for pair in itertools.product(*values)]


class Throws:
    def __init__(self, arms: Arms, frame: Frame) -> None:
        self._arms, self._pitch = arms, arms.chairs.pitch
        size = DIE_WIDTH * self._pitch
        backdrop = Backdrop(frame, arms.chairs.centre, TABLE_PITCHES * self._pitch, size)
        self.dice = Spots(self._read, size, backdrop, rolls=True)
        self._rolling: list[Spot] = []
        self._thrown: list[Spot] = []
        self._doubtful_by: int | None = None
        """Who made the last throw, if it may have been cocked or lost."""
        self._second_is_own = False
        """A first throw of 5 or 9 is rightly followed by another from the same hand."""
        self._last_by: int | None = None
        self._has_doubted = False
        self.count = 0

    @property
    def _is_due(self) -> bool:
        return self.count < 2 or self._doubtful_by is not None

    def _read(self, frame: Frame, places: Sequence[complex]) -> Floats:
        return read_pips(frame.image, [frame.spot(place, DIE_WIDTH * self._pitch) for place in places])

    def see(self, frame: Frame, glance: Glance, ring: Ring) -> list[LogEvent]:
        inside = [place for place in glance.dice[:6] if ring.encloses(place)]
        if len(lone := self.dice.untold()) == 1 and ring.encloses(lone[0].place):
            close = glance_closely(frame, ring.centre, _RING_WIDTHS, self._pitch)
            places = [place for place in close.dice[:6] if ring.encloses(place)]
        else:
            places = look_closer(frame, inside, self._pitch, lambda close: close.dice)
        gone = self.dice.see(
            frame, glance, places + [place for place in glance.dice[:6] if place not in inside]
        )
        self._rolling = [
            s for s in self._rolling + gone if s.last_s - s.first_s < 0.15 and frame.t - s.last_s < 4
        ]
        in_sight = distinct([die for die in self.dice.untold() if frame.t - die.last_s < 0.45], self._pitch)
        if any(not die.is_read and frame.t - die.last_s < 0.15 for die in self.dice.news()):
            return []
        pairs = [
            (a, b)
            for a, b in itertools.combinations(in_sight, 2)
            if abs(a.place - b.place) < 14 * self._pitch
        ]
        fresh = list(
            min(
                pairs,
                key=lambda two: (
                    abs(two[0].first_s - two[1].first_s) + two[0].chances[-1] + two[1].chances[-1]
                ),
                default=in_sight[:1],
            )
        )
        if not fresh or (len(fresh) == 1 and frame.t - fresh[0].first_s < _LONE_DIE_S):
            return []
        for die in self.dice.untold():
            die.is_told = True
        return self._tell(fresh, ring) if self._were_thrown(fresh, ring) else []

    def _were_thrown(self, dice: list[Spot], ring: Ring) -> bool:
        inside = any(ring.encloses(die.place, -0.8) for die in dice)
        rolled = any(die.has_spun for die in dice) or any(
            0 < die.first_s - passing.last_s < 0.7 and 0.5 < abs(passing.place - die.place) / self._pitch < 5
            for passing in self._rolling
            for die in dice
        )
        set_down = all(
            sum(visit.dwell for visit in self._arms.visits(die.place, die.first_s - 0.7, die.first_s, 1.5))
            > 0.08
            for die in dice
        )
        if len(dice) == 1:
            left_lying = any(other.last_s >= dice[0].first_s for other in self._thrown)
            return inside and (rolled or not set_down) and not left_lying and self._is_due
        apart = abs(dice[0].place - dice[1].place) > 1.3 * self._pitch
        if set_down:
            return inside and sum(map(bool, (rolled, apart, self._is_due))) >= 2
        return inside or (rolled and apart and all(die.chances.max() > 0.8 for die in dice))

    def _throwers(self, dice: list[Spot], t: float) -> list[tuple[int, float]]:
        middle = sum(die.place for die in dice) / len(dice)
        dwells = [0.0] * 4
        for visit in self._arms.visits(middle, t - 1.2, t, 3.5):
            dwells[visit.chair] += visit.dwell
            for chair in visit.or_chairs:
                dwells[chair] += visit.dwell / 3
        near = [(chair, dwell / max(dwells)) for chair, dwell in enumerate(dwells) if dwell > 0.01]
        return sorted(near, key=lambda each: -each[1])

    def _tell(self, dice: list[Spot], ring: Ring) -> list[LogEvent]:
        t = min(die.first_s for die in dice)
        if not (throwers := self._throwers(dice, t)):
            return []
        thrower = throwers[0][0]
        throw = read_throw(t, dice, throwers)
        is_again = self._doubtful_by == thrower and not self._second_is_own
        self.count += not is_again
        pips = throw.dice or (None,)
        is_spoilt = None in pips or any(ring.is_near_a_stack(die.place, _ON_A_WALL) for die in dice)
        is_at_a_wall = any(ring.is_near_a_stack(die.place, _AT_A_WALL) for die in dice)
        is_spoilt |= is_at_a_wall and any(len(values_of(die, _POSSIBLE)) > 2 for die in dice)
        is_doubtful = is_spoilt or is_at_a_wall or any(len(values_of(die)) > 1 for die in dice)
        is_extra = self.count > 2 and (self._has_doubted or thrower == self._last_by)
        # It may not count, and the one that counts may then be missed.
        if is_spoilt or is_extra or _may_be_one(dice[0], dice[-1], self._pitch):
            throw = replace(throw, unlikely=(_NO_THROW,))
        self._last_by = thrower
        self._thrown, self._doubtful_by = dice, thrower if is_doubtful else None
        self._has_doubted |= is_doubtful or _NO_THROW in throw.unlikely
        self._second_is_own = self.count == 1 and not is_spoilt and sum(filter(None, pips)) in (5, 9)
        return [Void(t), throw] if is_again else [throw]

    def waiting_since(self, now: float) -> float:
        """After two throws, dice being put away must not hold up the news of the break."""
        longest_s = _LONE_DIE_S + 0.2 if self.count < 2 else _LONE_DIE_S / 2
        return min(
            (die.first_s for die in self.dice.news() if now - die.first_s < longest_s), default=math.inf
        )
