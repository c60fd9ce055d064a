"""Tells throws from dice that are only picked up or put aside."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from wallwatch_engine.events import LogEvent, Throw, Void
from wallwatch_engine.names import SEATS
from wallwatch_models.pips import read_pips
from wallwatch_models.runtime import Floats
from wallwatch_vision.arms import Arms
from wallwatch_vision.frame import Frame
from wallwatch_vision.glance import Glance, look_closer
from wallwatch_vision.ring import Ring
from wallwatch_vision.spots import Spot, Spots

DIE_WIDTH = 0.6
"""In tile widths."""
_PLAUSIBLE = 0.12
_LONE_DIE_S = 1.5


def values_of(die: Spot) -> list[int]:
    """The plausible readings, the likeliest first."""
    chances = die.chances[:-1] / die.chances[:-1].sum()
    return [int(face) + 1 for face in chances.argsort()[::-1] if chances[face] > _PLAUSIBLE]


class Throws:
    def __init__(self, arms: Arms) -> None:
        self._arms, self._pitch = arms, arms.chairs.pitch
        self.dice = Spots(self._read, DIE_WIDTH * self._pitch, rolls=True)
        self._rolling: list[Spot] = []
        self._doubtful_by: int | None = None
        """Who made the last throw, if it may have been cocked or lost."""
        self._second_is_own = False
        """A first throw of 5 or 9 is rightly followed by another from the same hand."""
        self.count = 0

    def _read(self, frame: Frame, places: Sequence[complex]) -> Floats:
        return read_pips(frame.image, [frame.spot(place, DIE_WIDTH * self._pitch) for place in places])

    def see(self, frame: Frame, glance: Glance, ring: Ring) -> list[LogEvent]:
        inside = [place for place in glance.dice[:6] if ring.encloses(place)]
        places = look_closer(frame, inside, self._pitch, lambda close: close.dice)
        gone = self.dice.see(
            frame, glance, places + [place for place in glance.dice[:6] if place not in inside]
        )
        self._rolling = [
            s for s in self._rolling + gone if s.last_s - s.first_s < 0.15 and frame.t - s.last_s < 4
        ]
        in_sight = [die for die in self.dice.untold() if frame.t - die.last_s < 0.45]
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
            left_lying = any(
                other.is_real and other.first_s < dice[0].first_s - 1 and other.last_s >= dice[0].first_s
                for other in self.dice.lying
            )
            return inside and not set_down and not left_lying and self.count < 2
        apart = abs(dice[0].place - dice[1].place) > 1.3 * self._pitch
        if set_down:
            return inside and (rolled + apart + (self.count < 2) >= 2)
        return inside or (rolled and apart and all(die.chances.max() > 0.8 for die in dice))

    def _tell(self, dice: list[Spot], ring: Ring) -> list[LogEvent]:
        t = min(die.first_s for die in dice)
        middle = sum(die.place for die in dice) / len(dice)
        dwell = [0.0] * 4
        for visit in self._arms.visits(middle, t - 1.2, t, 3.5):
            dwell[visit.chair] += visit.dwell
        throwers = [
            chair
            for chair in sorted(range(4), key=lambda c: -dwell[c])
            if dwell[chair] > max(0.01, 0.4 * max(dwell))
        ]
        if not throwers:
            return []
        values: list[Sequence[int | None]] = [values_of(die) for die in dice]
        values = [each if 0 < len(each) < 3 else [None] for each in (*values, [None])[:2]]
        readings: list[dict[str, Any]] = [
            {"by": SEATS[chair], "dice": pair} for chair in throwers for pair in itertools.product(*values)
        ]
        events: list[LogEvent] = (
            [Void(t)] if self._doubtful_by == throwers[0] and not self._second_is_own else []
        )
        self.count += 1 - len(events)
        is_doubtful = (
            len(dice) < 2
            or len(readings) > len(throwers)
            or any(ring.is_near_a_stack(die.place, 1.1) for die in dice)
        )
        self._doubtful_by = throwers[0] if is_doubtful or None in readings[0]["dice"] else None
        self._second_is_own = (
            self.count == 1 and len(dice) == 2 and sum(v or 0 for v in readings[0]["dice"]) in (5, 9)
        )
        return [*events, Throw(t, **readings[0], alternatives=tuple(readings[1:]))]

    def waiting_since(self, now: float) -> float:
        """After two throws, dice being put away must not hold up the news of the break."""
        longest_s = _LONE_DIE_S + 0.2 if self.count < 2 else _LONE_DIE_S / 2
        return min(
            (die.first_s for die in self.dice.news() if now - die.first_s < longest_s), default=math.inf
        )
