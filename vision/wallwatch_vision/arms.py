"""Who has been at a place, and where they carried what they lifted."""

import cmath
import itertools
import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from wallwatch_vision.chairs import Chairs
from wallwatch_vision.glance import Cover, Glance
from wallwatch_vision.hands import Found, find_hands
from wallwatch_vision.tracking import Hand, Stay, Tracker, Weights

MEMORY_S = 20.0
_STOPPED, _SLOW = 8.0, 20.0
"""In tile widths a second."""
_OUT_OF_REACH = 5.5
"""Nobody passes tiles on that lay nearer than this many tile widths."""
_HANDING_S = _GLIMPSE_S = 0.25
_UNCOVERING_S, _COVER_MEMORY_S = 0.25, 5.0
_POSSIBLE = -5.5
"""The log-likelihood down to which a hand may be another chair's."""


class Visit(NamedTuple):
    chair: int
    t: float
    """When the hand was closest and stillest."""
    dwell: float
    """Seconds spent at the place, counted less the farther off and the faster the hand was."""
    or_chairs: tuple[int, ...] = ()
    """Whose else the hand could be."""


class Carried(NamedTuple):
    chair: int
    is_plain: bool
    """The hand was followed all the way home, and paused nowhere."""


class Arms:
    def __init__(self, chairs: Chairs) -> None:
        self.chairs = chairs
        self.hands: list[Hand] = []
        self._tracker = Tracker(chairs)
        self._past: deque[tuple[float, float, list[Hand]]] = deque()
        self._covers: deque[tuple[float, Cover]] = deque()
        self.found: list[Found] = []
        self._t = -math.inf

    def see(self, t: float, glance: Glance) -> None:
        if not self._covers or glance.cover is not self._covers[-1][1]:
            self.found = find_hands(glance, self.chairs.pitch)
        self.follow(t, self.found)
        self._covers.append((t, glance.cover))
        while t - self._covers[0][0] > _COVER_MEMORY_S:
            self._covers.popleft()

    def follow(self, t: float, found: list[Found]) -> None:
        step, self._t = min(t - self._t, 0.25), t
        self.hands = self._tracker.see(t, found)
        self._past.append((t, step, self.hands))
        while t - self._past[0][0] > MEMORY_S:
            self._past.popleft()

    def _between(self, since: float, until: float) -> list[tuple[float, list[Hand]]]:
        recent = itertools.takewhile(lambda moment: moment[0] >= since, reversed(self._past))
        return [(step, hands) for t, step, hands in recent if t <= until][::-1]

    def visits(self, place: complex, since: float, until: float, reach: float = 1.6) -> list[Visit]:
        """In time order. `reach` is in tile widths."""
        weights: dict[Stay, Weights] = {}
        calls: list[tuple[int, list[tuple[Hand, float]]]] = []
        for step, hands in self._between(since, until):
            for hand in hands:
                off = abs(hand.fingers - place) / self.chairs.pitch / reach
                if off > 3:
                    continue
                if hand.stay not in weights:
                    weights[hand.stay] = hand.stay.weights()
                chair = weights[hand.stay].index(0)
                call = next((c for whose, c in calls if whose == chair and hand.t - c[-1][0].t < 0.45), None)
                if call is None:
                    calls.append((chair, call := []))
                call.append((hand, step * math.exp(-off * off / 2) / (1 + (hand.speed / 15) ** 2)))
        visits = []
        for chair, call in calls:
            dwell, nearest = sum(share for _, share in call), max(call, key=lambda each: each[1])[0]
            others = (
                n for n, weight in enumerate(weights[nearest.stay]) if n != chair and weight > _POSSIBLE
            )
            visits.append(
                Visit(chair, sum(hand.t * share for hand, share in call) / dwell, dwell, (*others,))
            )
        return sorted(visits, key=lambda visit: visit.t)

    def carried(self, visit: Visit, place: complex, is_outside: Callable[[complex], bool]) -> Carried | None:
        """Who got what that visit lifted from `place`: known once the hand is home, or has stopped before
        another player or in another's hand."""
        chairs, met, is_plain = self.chairs, 0.0, True
        then = (hand for _, hands in self._between(visit.t - 0.15, visit.t + 0.25) for hand in hands)
        own = [h for h in then if abs(h.fingers - place) < 6 * chairs.pitch and h.chair == visit.chair]
        if not own:
            return None
        first = min(own, key=lambda each: abs(each.fingers - place))
        for before, hand in itertools.pairwise([first, *first.onward()]):
            at, way = hand.fingers, hand.fingers - chairs.centre
            is_plain &= hand.t - before.t < _GLIMPSE_S
            if abs(at - place) < 3 * chairs.pitch:
                continue
            is_far = abs(at - place) > _OUT_OF_REACH * chairs.pitch
            if hand.chair != visit.chair:
                is_plain = False
            elif is_outside(at):
                front = chairs.toward(way)
                squareness = math.cos(cmath.phase(way / chairs.way_to(front)))
                is_arriving = (
                    min(squareness, math.cos(cmath.phase(hand.velocity / chairs.way_to(front)))) > 0.9
                )
                if front == visit.chair and (is_arriving or hand.speed < _SLOW):
                    return Carried(front, is_plain and squareness > 0.8)
                if is_far and hand.speed < _SLOW and squareness > (0.82 if hand.speed < _STOPPED else 0.93):
                    return Carried(front, False)
            elif is_far and (other := self._met_by(hand, is_outside)):
                met += hand.t - before.t
                if met > _HANDING_S:
                    return Carried(other.chair, False)
            is_plain &= hand.speed > (_SLOW if is_far else _STOPPED)
        return None

    def _met_by(self, hand: Hand, is_outside: Callable[[complex], bool]) -> Hand | None:
        for _, hands in self._between(hand.t, hand.t) if hand.speed < _STOPPED else ():
            for other in hands:
                is_near = (
                    other.speed < _STOPPED and abs(other.fingers - hand.fingers) < 2.5 * self.chairs.pitch
                )
                if is_near and other.chair != hand.chair and not is_outside(other.fingers):
                    return other
        return None

    def lost_near(self, place: complex, since: float, until: float) -> set[int]:
        """The chairs whose hands were last seen on their way to a place. One hand can hide another."""
        pitch, chairs = self.chairs.pitch, set()
        for _, hands in self._between(since - 0.2, until - 0.15):
            for hand in hands:
                if hand.speed > _SLOW and (hand.after is None or hand.after.t - hand.t > _GLIMPSE_S):
                    ahead = (place - hand.fingers) / pitch / hand.velocity
                    if abs(ahead - min(max(ahead.real, 0), 0.2)) * hand.speed < 4:
                        chairs.add(hand.chair)
        return chairs

    def covered_since(self, place: complex, t: float) -> float:
        """When the last cover over a place began, as of `t`."""
        since = t
        for moment, cover in reversed(self._covers):
            if moment < t - _UNCOVERING_S and not cover.reaches(place, 0.4 * self.chairs.pitch):
                break
            since = min(since, moment)
        return since
