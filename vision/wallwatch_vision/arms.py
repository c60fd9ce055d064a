"""Whose hands are where, and who has been at a place."""

import cmath
import itertools
import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from wallwatch_vision.glance import Glance, Places

MEMORY_S = 20.0
_STOPPED = 8.0
_CHAIR_PITCHES = 28
"""From the table's centre to a chair, in tile widths."""


class Hand(NamedTuple):
    t: float
    chair: int
    fingers: complex
    speed: float
    """In tile widths a second."""


class Visit(NamedTuple):
    chair: int
    t: float
    """When the hand was closest and stillest."""
    dwell: float
    """Seconds spent at the place, counted less the farther off and the faster the hand was."""


class Chairs:
    """Where the four players sit: 0 at the bottom of the picture, then counter-clockwise."""

    def __init__(self, centre: complex, pitch: float, outward: complex) -> None:
        self.centre, self.pitch = centre, pitch
        # Walls are often angled, so their turn is only a first guess, which the players' arms then outweigh.
        self._turn = outward**4 * 30
        self._bottom = 1j
        self._square_up()

    def _square_up(self) -> None:
        turn = cmath.rect(1, cmath.phase(self._turn) / 4)
        self._bottom = max((turn * 1j**k for k in range(4)), key=lambda way: (way / self._bottom).real)

    def way_to(self, chair: int) -> complex:
        return complex(self._bottom * (-1j) ** chair)

    def toward(self, way: complex) -> int:
        return round(-cmath.phase(way / self._bottom) / (math.pi / 2)) % 4

    def pointed_at(self, places: Places, homes: Places) -> Places:
        """The ways from the centre to where the arms at `places`, followed home, pass the chairs."""
        start, homes = (places - self.centre) / (_CHAIR_PITCHES * self.pitch), homes / (abs(homes) + 1e-6)
        ahead = start * homes.conj()
        end = start + homes * np.maximum(0, np.sqrt(np.maximum(0, 1 - ahead.imag**2)) - ahead.real)
        return np.asarray(end / (abs(end) + 1e-6), np.complex128)

    def learn(self, ways: Places) -> None:
        self._turn = 0.995 * self._turn + complex((ways**4).sum())
        self._square_up()


class Arms:
    def __init__(self, chairs: Chairs) -> None:
        self.chairs = chairs
        self.hands: list[Hand] = []
        self._past: deque[tuple[float, float, list[Hand]]] = deque()
        self._t = -math.inf

    def see(self, t: float, glance: Glance) -> None:
        step, self._t = min(t - self._t, 0.25), t
        self.hands = [
            Hand(t, chair, fingers, self._speed(chair, fingers, step))
            for chair, fingers in self._find(glance)
        ]
        self._past.append((t, step, self.hands))
        while t - self._past[0][0] > MEMORY_S:
            self._past.popleft()

    def _speed(self, chair: int, fingers: complex, step: float) -> float:
        moved = min((abs(hand.fingers - fingers) for hand in self.hands if hand.chair == chair), default=0.0)
        return moved / self.chairs.pitch / step

    def _find(self, glance: Glance) -> list[tuple[int, complex]]:
        reading = glance.reading
        is_person = (reading.person > 0.5) | (reading.hand > 0.5)
        bodies = cv2.connectedComponents(is_person.astype(np.uint8), connectivity=4)[1][is_person]
        blobs = cv2.connectedComponents((reading.hand > 0.5).astype(np.uint8))[1][is_person]
        places = glance.places(is_person)
        homes = reading.home[0][is_person] + 1j * reading.home[1][is_person]
        ways = self.chairs.pointed_at(places, homes)
        square = (self.chairs.pitch / glance.cell) ** 2
        found, headings = [], []
        for blob in np.flatnonzero(np.bincount(blobs, minlength=1)[1:] > 2.5 * square) + 1:
            for part in _parted(homes, np.flatnonzero(blobs == blob), 11 * square):
                # The whole arm says more than the hand, unless it touches another player.
                body = bodies == bodies[part[0]]
                way = ways[body].sum() / body.sum()
                if abs(way) < 0.88 or (way * ways[part].sum().conjugate()).real < 0:
                    way = ways[part].sum()
                reach = (places[part] * homes[part].sum().conjugate()).real
                tips = part[reach.argsort()[: len(part) * 2 // 5 + 1]]
                found.append((self.chairs.toward(way), complex(places[tips].sum() / len(tips))))
                headings.append(way / (abs(way) + 1e-9))
        self.chairs.learn(np.array(headings, np.complex128))
        return found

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
        at, chairs, met = place, self.chairs, 0.0
        for step, hands in self._between(visit.t, math.inf):
            own = [hand for hand in hands if hand.chair == visit.chair]
            if not own:
                continue
            hand = own[int(np.argmin([abs(each.fingers - at) for each in own]))]
            at, way = hand.fingers, hand.fingers - chairs.centre
            if abs(at - place) < 3 * chairs.pitch:
                continue
            front = chairs.toward(way)
            if front == visit.chair and is_outside(at):
                return front
            if hand.speed > _STOPPED:
                continue
            if is_outside(at) and (way / abs(way) / chairs.way_to(front)).real > 0.82:
                return front
            for other in hands:
                if (
                    other.chair != hand.chair
                    and other.speed < _STOPPED
                    and abs(other.fingers - at) < 3 * chairs.pitch
                ):
                    met += step
                    if met > 0.15 and not is_outside(other.fingers):
                        return other.chair
        return None


def _parted(homes: Places, blob: np.ndarray, least: float) -> list[np.ndarray]:
    """Two players' hands that touch make one blob, whose halves lead home different ways."""
    if len(blob) < 2 * least:
        return [blob]
    is_left = (homes[blob] * homes[blob].sum().conjugate()).imag > 0
    left, right = blob[is_left], blob[~is_left]
    is_one = (
        min(len(left), len(right)) < least or abs(cmath.phase(homes[left].sum() / homes[right].sum())) < 1.1
    )
    return [blob] if is_one else [left, right]
