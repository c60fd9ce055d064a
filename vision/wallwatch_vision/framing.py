"""Tells which side of the picture cuts off a wall, where too few show for a deal to be followed."""

import itertools
from collections import Counter, deque

from wallwatch_engine.names import SIDES
from wallwatch_vision.lines import Line

_LOOKS, _AGREEING = 12, 4
_MARGIN = 0.04
"""The share of the square's side that must show beyond a wall's middle line."""


class Framing:
    def __init__(self) -> None:
        self._looks: deque[set[str]] = deque(maxlen=_LOOKS)

    def see(self, lines: list[Line], size: complex) -> None:
        self._looks.append(sides_cut(lines, size))

    @property
    def out_of_view(self) -> tuple[str, ...]:
        """Arms hide walls for a moment, so several of the latest looks must agree."""
        counts = Counter(side for sides in self._looks for side in sides)
        return tuple(side for side in SIDES if counts[side] >= _AGREEING)


def sides_cut(lines: list[Line], size: complex) -> set[str]:
    """Three walls show where the fourth must be. `size` is the picture's width and height."""
    fourths = (_fourth(*trio) for trio in itertools.permutations(lines[:4], 3))
    for fourth in filter(None, fourths):
        margin, middle = _MARGIN * fourth.length, fourth.middle
        room = (size.imag - middle.imag, size.real - middle.real, middle.imag, middle.real)
        if sides := {side for side, left in zip(SIDES, room, strict=True) if left < margin}:
            return sides
    return set()


def _fourth(base: Line, one: Line, other: Line) -> Line | None:
    """The wall opposite `base`, if the other two stand square to it, at its ends and on one side."""
    if any(abs((line.along / base.along).imag) < 0.9 for line in (one, other)):
        return None
    first, second = base.local(one.middle), base.local(other.middle)
    side = second.real - first.real
    is_between = first.real < base.length / 4 and second.real > base.length * 3 / 4
    if not (is_between and 0.6 < side / base.length < 2.2 and first.imag * second.imag > 0):
        return None
    across = 1j * side * (1 if first.imag > 0 else -1)
    return Line(*(base.start + base.along * (end.real + across) for end in (first, second)))
