"""Tells how four counted walls were built, with each doubt about them as a rival reading."""

import itertools
from typing import Any

import numpy as np

from wallwatch_engine.events import Walls
from wallwatch_engine.names import SEATS
from wallwatch_vision.counting import Count
from wallwatch_vision.frame import Frame
from wallwatch_vision.heights import odd_heights
from wallwatch_vision.survey import USUAL_STACKS

_OPEN, _PUSHED_IN = 1.2, 4.5
"""In tile widths, how far apart two walls stand at an open corner, and at most in a square."""

Rivals = tuple[dict[str, Any], ...]
Numbers = dict[str, int | None]


def as_built(frame: Frame, counts: list[Count]) -> Walls:
    """`counts` are in the order of the seats."""
    by_seat, corners = dict(zip(SEATS, counts, strict=True)), _corners(counts)
    stacks: Numbers = {
        seat: len(counted.columns) if counted.is_countable else None for seat, counted in by_seat.items()
    }
    rivals = _by_length(by_seat, stacks)
    heights, are_sure = _heights(frame, by_seat)
    if heights and not are_sure:
        rivals = (*({**rival, "heights": None} for rival in rivals), {"heights": None})
    unlikely, is_square = _miscounts(by_seat, stacks, corners), _is_square(corners)
    return Walls(frame.t, stacks, heights or None, is_square, alternatives=rivals, unlikely=unlikely)


def _heights(frame: Frame, counts: dict[str, Count]) -> tuple[Numbers, bool]:
    """A tile missing from one stack is most likely on another, so each bears the other out."""
    odd = {f"{seat}{o.number}": o for seat, counted in counts.items() for o in odd_heights(frame, counted)}
    low = {stack: each for stack, each in odd.items() if each.height == 1}
    high = {stack: each for stack, each in odd.items() if each.height == 3 and (low or each.is_likely)}
    are_sure = any(each.is_sure for each in low.values()) and bool(high)
    heights: Numbers = {
        stack: each.height if each.is_sure or not are_sure else None for stack, each in (low | high).items()
    }
    return heights, are_sure


def _by_length(counts: dict[str, Count], stacks: Numbers) -> Rivals:
    """A wall whose count is not the others' must be longer or shorter than they are, too."""
    usual = int(np.median([len(counted.columns) for counted in counts.values()]))
    pitches = [counted.pitch for counted in counts.values() if len(counted.columns) == usual]
    rival = dict(stacks)
    for seat, counted in counts.items():
        if stacks[seat] not in (None, usual) and pitches:
            length = counted.line.length / np.mean(pitches)
            if abs(length - usual) < abs(length - len(counted.columns)):
                rival[seat] = usual
    return () if rival == stacks else ({"stacks": rival},)


def _miscounts(counts: dict[str, Count], stacks: Numbers, corners: list[float]) -> Rivals:
    """An odd count is sure only if the seams are plain, and no corner can have swallowed a stack."""
    odd = [seat for seat in SEATS if stacks[seat] not in (None, USUAL_STACKS)]
    is_sure = all(counts[seat].is_plain for seat in odd)
    if len(odd) == 1:
        is_sure &= min(corners[SEATS.index(odd[0]) - n] for n in (0, 1)) > _OPEN
    return () if is_sure else ({"stacks": stacks | dict.fromkeys(odd), "heights": None},)


def _corners(counts: list[Count]) -> list[float]:
    """From each wall's middle line to the next one's, in tile widths."""
    lines, pitch = [counted.line for counted in counts], float(np.median([each.pitch for each in counts]))
    return [
        min(y.distance(end) for x, y in ((a, b), (b, a)) for end in (x.start, x.end)) / pitch
        for a, b in itertools.pairwise([*lines, lines[0]])
    ]


def _is_square(corners: list[float]) -> bool | None:
    """False only if one wall stands well away from both its neighbours, while they meet the fourth."""
    if max(corners) < _PUSHED_IN:
        return True
    for chair in range(4):
        own, others = (corners[chair - 1], corners[chair]), (corners[chair - 2], corners[chair - 3])
        if min(own) > max(_PUSHED_IN, max(others) + 2.5):
            return False
    return None
