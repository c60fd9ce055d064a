"""Whose hands are where, and who has been at a place."""

import cmath
import math
from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from wallwatch_vision.glance import Glance, Places

MEMORY_S = 20.0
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
        self._past: deque[tuple[float, list[Hand]]] = deque()
        self._t = -math.inf

    def see(self, t: float, glance: Glance) -> None:
        step, self._t = min(t - self._t, 0.25), t
        self.hands = [
            Hand(t, chair, fingers, self._speed(chair, fingers, step))
            for chair, fingers in self._find(glance)
        ]
        self._past.append((step, self.hands))
        while len(self._past) * step > MEMORY_S:
            self._past.popleft()

    def _speed(self, chair: int, fingers: complex, step: float) -> float:
        moved = min((abs(hand.fingers - fingers) for hand in self.hands if hand.chair == chair), default=0.0)
        return moved / self.chairs.pitch / step

    def _find(self, glance: Glance) -> list[tuple[int, complex]]:
        reading = glance.reading
        is_hand = reading.hand > 0.5
        _, blobs = cv2.connectedComponents(is_hand.astype(np.uint8))
        places, blobs = glance.places(is_hand), blobs[is_hand]
        homes = (reading.home[0] + 1j * reading.home[1])[is_hand]
        square = (self.chairs.pitch / glance.cell) ** 2
        found, ways = [], []
        for blob in np.flatnonzero(np.bincount(blobs) > 2.5 * square):
            for part in _parted(homes, blobs == blob, 6 * square):
                home = homes[part].mean()
                way = complex(self.chairs.pointed_at(places[part].mean(keepdims=True), np.array([home]))[0])
                reach = (places[part] * home.conj()).real
                fingers = places[part][reach <= np.quantile(reach, 0.4, method="nearest")].mean()
                found.append((self.chairs.toward(way), complex(fingers)))
                ways.append(way)
        self.chairs.learn(np.array(ways, np.complex128))
        return found

    def visits(self, place: complex, since: float, until: float, reach: float = 1.6) -> list[Visit]:
        """In time order. `reach` is in tile widths."""
        stays: list[list[tuple[Hand, float]]] = []
        for step, hands in self._past:
            for hand in hands if hands and since <= hands[0].t <= until else ():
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


def _parted(homes: Places, blob: np.ndarray, least: float) -> list[np.ndarray]:
    """Two players' hands that touch make one blob, whose halves lead home different ways."""
    mean = homes[blob].mean()
    left = blob & ((homes * mean.conj()).imag > 0)
    right = blob & ~left
    if min(left.sum(), right.sum()) < least or abs(np.angle(homes[left].mean() / homes[right].mean())) < 0.9:
        return [blob]
    return [left, right]
