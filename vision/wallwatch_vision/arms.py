"""Whose hands are where, and who has been at a place."""

import cmath
import itertools
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from wallwatch_vision.chairs import Chairs
from wallwatch_vision.glance import Cover, Glance
from wallwatch_vision.hands import find_hands

MEMORY_S = 20.0
_STOPPED, _FASTEST = 8.0, 130.0
_HANDING_S = 0.25
_PLAINLY = math.cos(0.5)
_UNCOVERING_S, _COVER_MEMORY_S = 0.25, 5.0
_ALIKE = 0.8
"""Radians between the ways home of two sightings of one hand."""


@dataclass
class _Owner:
    """Shared by the sightings of one lingering hand, so that all of them together say whose it is."""

    way: complex
    chair: int


class Hand(NamedTuple):
    t: float
    owner: _Owner
    fingers: complex
    speed: float
    """In tile widths a second."""

    @property
    def chair(self) -> int:
        return self.owner.chair


class Visit(NamedTuple):
    chair: int
    t: float
    """When the hand was closest and stillest."""
    dwell: float
    """Seconds spent at the place, counted less the farther off and the faster the hand was."""


class Arms:
    def __init__(self, chairs: Chairs) -> None:
        self.chairs = chairs
        self.hands: list[Hand] = []
        self._past: deque[tuple[float, float, list[Hand]]] = deque()
        self._covers: deque[tuple[float, Cover]] = deque()
        self._t = -math.inf

    def see(self, t: float, glance: Glance) -> None:
        step, self._t = min(t - self._t, 0.25), t
        self.hands = [self._hand(t, step, *found) for found in find_hands(glance, self.chairs.pitch)]
        self._past.append((t, step, self.hands))
        while t - self._past[0][0] > MEMORY_S:
            self._past.popleft()
        self._covers.append((t, glance.cover))
        while t - self._covers[0][0] > _COVER_MEMORY_S:
            self._covers.popleft()

    def _hand(self, t: float, step: float, fingers: complex, heading: complex, shows_arm: bool) -> Hand:
        way, pitch = self.chairs.pointed_at(fingers, heading), self.chairs.pitch
        nearest = min(self.hands, key=lambda hand: abs(hand.fingers - fingers), default=None)
        moved = abs(nearest.fingers - fingers) / pitch if nearest else 3.0
        if nearest and not shows_arm and moved < 4:
            return Hand(t, nearest.owner, fingers, moved / step)
        before = _same_hand(self.hands, way, fingers)
        owner = before.owner if before and abs(before.fingers - fingers) < 2.5 * pitch else _Owner(0, 0)
        owner.way = 0.9 * owner.way + way * (1 if shows_arm else 0.2)
        owner.chair = self.chairs.toward(owner.way)
        return Hand(t, owner, fingers, moved / step)

    def _between(self, since: float, until: float) -> list[tuple[float, list[Hand]]]:
        recent = itertools.takewhile(lambda moment: moment[0] >= since, reversed(self._past))
        return [(step, hands) for t, step, hands in recent if t <= until][::-1]

    def visits(self, place: complex, since: float, until: float, reach: float = 1.6) -> list[Visit]:
        """In time order. `reach` is in tile widths."""
        stays: list[list[tuple[Hand, float]]] = []
        for step, hands in self._between(since, until):
            for hand in hands:
                off = abs(hand.fingers - place) / self.chairs.pitch / reach
                if off > 3:
                    continue
                stay = next(
                    (s for s in stays if s[-1][0].chair == hand.chair and hand.t - s[-1][0].t < 0.45), None
                )
                if stay is None:
                    stays.append(stay := [])
                stay.append((hand, step * math.exp(-off * off / 2) / (1 + (hand.speed / 15) ** 2)))
        visits = []
        for stay in stays:
            dwell = sum(weight for _, weight in stay)
            visits.append(
                Visit(stay[0][0].chair, sum(hand.t * weight for hand, weight in stay) / dwell, dwell)
            )
        return sorted(visits, key=lambda visit: visit.t)

    def receiver(self, visit: Visit, place: complex, is_outside: Callable[[complex], bool]) -> int | None:
        """Who got what that visit lifted from `place`: known once the hand is home, or has stopped before
        another player or in another's hand."""
        chairs, met = self.chairs, 0.0
        moments = self._between(visit.t - 0.15, math.inf)
        own = [hand for _, hands in moments[:4] for hand in hands if hand.chair == visit.chair]
        if not own:
            return visit.chair
        hand = min(own, key=lambda each: abs(each.fingers - place))
        is_plain = (hand.owner.way / abs(hand.owner.way) / chairs.way_to(hand.chair)).real > _PLAINLY
        for step, hands in self._between(hand.t + 0.01, math.inf):
            after = _same_hand(
                [h for h in hands if h.chair == visit.chair or not is_plain], hand.owner.way, hand.fingers
            )
            if after is None or abs(after.fingers - hand.fingers) > _FASTEST * chairs.pitch * (
                after.t - hand.t
            ):
                continue
            hand = after
            at, way = hand.fingers, hand.fingers - chairs.centre
            if abs(at - place) < 3 * chairs.pitch:
                continue
            front, has_stopped = chairs.toward(way), hand.speed < _STOPPED
            if is_outside(at):
                is_home = front == hand.chair and (has_stopped or (is_plain and front == visit.chair))
                is_square_on = (way / abs(way) / chairs.way_to(front)).real > (0.82 if has_stopped else 0.93)
                if is_home or (is_square_on and hand.speed < 2.5 * _STOPPED):
                    return front
            meeting = [
                other
                for other in hands
                if _meets(hand, other, chairs.pitch) and not is_outside(other.fingers)
            ]
            met = met + step if meeting and abs(at - place) > 5 * chairs.pitch else 0
            if met > _HANDING_S:
                return meeting[0].chair
        return None

    def covered_since(self, place: complex, t: float) -> float:
        """When the last cover over a place began, as of `t`."""
        since = t
        for moment, cover in reversed(self._covers):
            if moment < t - _UNCOVERING_S and not cover.reaches(place, 0.4 * self.chairs.pitch):
                break
            since = min(since, moment)
        return since


def _meets(hand: Hand, other: Hand, pitch: float) -> bool:
    is_still = max(hand.speed, other.speed) < _STOPPED
    return other.chair != hand.chair and is_still and abs(other.fingers - hand.fingers) < 2.5 * pitch


def _same_hand(hands: list[Hand], way: complex, fingers: complex) -> Hand | None:
    alike = [hand for hand in hands if abs(cmath.phase(way * hand.owner.way.conjugate())) < _ALIKE]
    return min(alike, key=lambda hand: abs(hand.fingers - fingers), default=None)
