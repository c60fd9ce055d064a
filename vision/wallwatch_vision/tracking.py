"""Follows hands from look to look, and weighs whose each one is.

One look is often not enough: an arm that reaches from a corner leads to two chairs alike. Where the hand came
from, where it goes next and its colour settle that.
"""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from wallwatch_vision.chairs import Chairs
from wallwatch_vision.hands import Found

Weights = list[float]
"""The log-likelihood of each chair."""

_POINTING = 3.5
"""Times the cosine of how far an arm points away from a chair."""
_SHADE, _HUE, _MOST_FOR_COLOUR = 0.15, 0.06, 2.0
_LOOKS_THAT_COUNT = 1.5
"""Looks at a hand that stays put make the same mistake."""
_MOST_LENT, _FARTHEST_LENT = 6.0, 6
_LOST_S, _LEARNING_S = 0.45, 0.5
_WORST_LINK = 7.0
_FASTEST, _STAYING = 100.0, 1.5
"""In tile widths a second, and in tile widths."""


def _even() -> Weights:
    return [0.0] * 4


@dataclass(eq=False)
class Stay:
    """The looks at one hand in one place."""

    at: complex
    evidence: Weights = field(default_factory=_even)
    looks: int = 0
    lent: Weights = field(default_factory=_even)
    """What the stays before this one say."""
    after: "Stay | None" = None
    link: float = 0.0
    """How surely the stay after this one is the same hand's, from 0 to 1."""

    def with_own(self, others: Weights) -> Weights:
        share = min(1, _LOOKS_THAT_COUNT / self.looks)
        return [other + share * own for other, own in zip(others, self.evidence, strict=True)]

    def weights(self) -> Weights:
        """The likeliest chair's is 0."""
        chain = [self]
        while (after := chain[-1].after) and len(chain) < _FARTHEST_LENT:
            chain.append(after)
        later = _even()
        for stay in reversed(chain):
            later = stay.with_own(_bounded(later, _MOST_LENT * stay.link))
        return _bounded([a + b for a, b in zip(self.lent, later, strict=True)], math.inf)


def _bounded(weights: Weights, most: float) -> Weights:
    best = max(weights)
    return [max(weight - best, -most) for weight in weights]


@dataclass(eq=False)
class Hand:
    t: float
    fingers: complex
    colour: tuple[float, ...]
    way: complex
    """From the table's centre to where the arm points. Its size is how sure that is."""
    stay: Stay
    velocity: complex = 30
    """In tile widths a second. A hand that comes from nowhere is on the move."""
    after: "Hand | None" = None

    @property
    def speed(self) -> float:
        return abs(self.velocity)

    @property
    def chair(self) -> int:
        return self.stay.weights().index(0)

    def onward(self) -> Iterator["Hand"]:
        hand = self.after
        while hand:
            yield hand
            hand = hand.after


class Tracker:
    def __init__(self, chairs: Chairs) -> None:
        self._chairs = chairs
        self._ways = [chairs.way_to(chair) for chair in range(4)]
        self._colours: dict[int, Sequence[float]] = {}
        self._open: list[Hand] = []
        self._learnt_s = -math.inf

    def see(self, t: float, found: list[Found]) -> list[Hand]:
        hands = []
        for fingers, home, colour in found:
            way = self._chairs.pointed_at(fingers, home) * min(1, abs(home))
            hands.append(Hand(t, fingers, colour, way, Stay(fingers)))
        self._open = [hand for hand in self._open if 0 < t - hand.t < _LOST_S]
        pairs = [
            (cost, old, new)
            for old in self._open
            for new in hands
            if (cost := self._cost(old, new)) < _WORST_LINK
        ]
        fresh = set(hands)
        for cost, old, new in sorted(pairs, key=lambda pair: pair[0]):
            if old.after is None and new in fresh:
                fresh.remove(new)
                self._link(old, new, 1 - cost / _WORST_LINK)
        for hand in hands:
            self._weigh(hand)
        self._open = [hand for hand in self._open if hand.after is None] + hands
        if t - self._learnt_s > _LEARNING_S:
            self._learnt_s = t
            self._learn_colours(hands)
        return hands

    def _cost(self, old: Hand, new: Hand) -> float:
        step, turn = new.t - old.t, cmath.phase(new.way * old.way.conjugate())
        if abs(turn) > 1.6:
            return math.inf
        moved = (new.fingers - old.fingers) / self._chairs.pitch
        # A hand may go on as it went, or stop dead.
        off = min(abs(moved), abs(moved - old.velocity * step))
        if off > _FASTEST * step + 3:
            return math.inf
        return 1.2 * math.log1p(off) + 2.5 * turn**2 + min(_unlikeness(old.colour, new.colour), 3) + 4 * step

    def _link(self, old: Hand, new: Hand, link: float) -> None:
        old.after, stay = new, old.stay
        new.velocity = (new.fingers - old.fingers) / self._chairs.pitch / (new.t - old.t)
        if abs(new.fingers - stay.at) < _STAYING * self._chairs.pitch and link > 0.6:
            new.stay = stay
        else:
            stay.after, stay.link = new.stay, link
            new.stay.lent = _bounded(stay.with_own(stay.lent), _MOST_LENT * link)

    def _weigh(self, hand: Hand) -> None:
        hand.stay.looks += 1
        for chair, way in enumerate(self._ways):
            known = self._colours.get(chair)
            unlike = min(_unlikeness(hand.colour, known), _MOST_FOR_COLOUR) if known else _MOST_FOR_COLOUR / 2
            hand.stay.evidence[chair] += _POINTING * (hand.way / way).real - unlike

    def _learn_colours(self, hands: list[Hand]) -> None:
        for hand in hands:
            chair = self._chairs.toward(hand.way)
            if abs(hand.way) > 0.7 and abs(cmath.phase(hand.way / self._ways[chair])) < 0.5:
                known = self._colours.get(chair, hand.colour)
                self._colours[chair] = [a + 0.2 * (b - a) for a, b in zip(known, hand.colour, strict=True)]


def _unlikeness(one: Sequence[float], other: Sequence[float]) -> float:
    """Shadows change a colour's shade more than its hue."""
    blue, green, red = one[0] - other[0], one[1] - other[1], one[2] - other[2]
    return (((blue + green + red) / 3 / _SHADE) ** 2 + ((red - blue) / 2 / _HUE) ** 2) / 2
