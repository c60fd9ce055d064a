"""Where each of the eight hands is: at the places it was sent to, and idling in between."""

import bisect
import cmath
import math
from collections.abc import Callable
from typing import NamedTuple

from numpy.random import Generator

from training.table import things
from training.table.layout import scatter
from training.table.look import Look

GRIP_MM = 35
"""How far the wrist is above what the fingers hold."""


class Reach(NamedTuple):
    t: float
    at: complex
    level: float
    grip: float


class Manner(NamedTuple):
    """How one player moves."""

    speed: float
    """Millimetres a second."""
    dwell: float
    favoured: int
    either: float
    """The chance of using whichever hand is nearer."""
    waits: float
    """And of holding a hand over the wall until it is one's turn."""
    fidgets: float
    leans: float

    @classmethod
    def drawn(cls, rng: Generator, liveliness: float) -> "Manner":
        waits, fidgets, leans = (liveliness * rng.random(3) ** (0.6, 0.6, 2)).tolist()
        speed, dwell = math.exp(rng.uniform(6.5, 7.6)), math.exp(rng.uniform(-2, -0.6))
        return cls(speed, dwell, int(rng.random() < 0.2), rng.random() ** 2, waits, fidgets, leans)


def eased(share: float) -> float:
    share = min(1.0, max(0.0, share))
    return share * share * (3 - 2 * share)


class Hand:
    def __init__(self, rng: Generator, look: Look, chair: int, side: int, manner: Manner) -> None:
        self._rng, self._look, self._side = rng, look, side
        self.chair, self.manner = chair, manner
        self.rest = things.resting(rng, look, chair, side)[0]
        self._path = [Reach(-2, self.rest, 45, 0.2)] * 2
        """An arrival and a departure for each visit."""

    @property
    def free_s(self) -> float:
        return self._path[-1].t

    def travel_s(self, start: complex, end: complex) -> float:
        return 0.15 + abs(end - start) / self.manner.speed

    def ready_s(self, at: complex) -> float:
        """The soonest that it can be there."""
        return self.free_s + self.travel_s(self._path[-1].at, at)

    def visit(
        self,
        t: float,
        stay: float,
        at: complex,
        to: complex | None = None,
        grip: float = 0.8,
        above: float = 0,
    ) -> float:
        """Arrives at `t` or as soon after as it can, and says when. It stays, or moves on `to` a place."""
        t, level = max(t, self.ready_s(at)), 2 * self._look.thickness + GRIP_MM + above
        self._path += [
            Reach(t, at, level, 0.7 * grip),
            Reach(t + stay, at if to is None else to, level, grip),
        ]
        return t

    def idle(self, until: float, haunts: Callable[[int, float], list[complex]]) -> None:
        """Fills the time between visits. `haunts` gives what a chair's player may finger at a moment."""
        rng, visits = self._rng, [*self._path[2:], *[Reach(until + 3, self.rest, 45, 0.2)] * 2]
        path = self._path = self._path[:2]
        for arrival, departure in zip(visits[::2], visits[1::2], strict=True):
            while True:
                at, level = self.rest + scatter(rng, 30 * self.manner.fidgets), 45.0
                if rng.random() < 0.55 * self.manner.fidgets and (near := haunts(self.chair, self.free_s)):
                    own = sorted(near, key=lambda place: abs(place - self.rest) * rng.uniform(0.4, 1))
                    at, level = own[0] + scatter(rng, 15), 2 * self._look.thickness + rng.uniform(20, 60)
                start = self.ready_s(at) + 0.2 * rng.random()
                if (latest := arrival.t - self.travel_s(at, arrival.at)) < start:
                    break
                stop, grip = min(latest, start + rng.uniform(0.6, 6)), rng.uniform(0, 0.6)
                path += [Reach(start, at, level, grip), Reach(stop, at + scatter(rng, 8), level, grip)]
            path += [arrival, departure]

    def at(self, t: float) -> Reach:
        index = max(1, bisect.bisect(self._path, t, key=lambda reach: reach.t))
        a, b = self._path[index - 1], self._path[min(index, len(self._path) - 1)]
        share = eased((t - a.t) / max(b.t - a.t, 1e-6))
        arc = (index % 2 == 0) * min(70.0, abs(b.at - a.at) / 4) * 4 * share * (1 - share)
        level, grip = (x + (y - x) * share for x, y in ((a.level, b.level), (a.grip, b.grip)))
        bow = 0.5j * arc * math.sin(7 * a.t) * cmath.rect(1, cmath.phase(b.at - a.at))
        return Reach(t, a.at + (b.at - a.at) * share + bow, level + arc, grip)
