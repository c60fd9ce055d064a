"""Finds the stacks of newly built walls that are not two high."""

from typing import NamedTuple

import numpy as np

from wallwatch_models.upper import upper_chances
from wallwatch_vision.counting import Count
from wallwatch_vision.frame import Frame

_LIKELY, _SURELY_LOW, _NO_UPPER = 0.9, 0.985, 0.06
_HIGH, _SURELY_HIGH, _ONE_FEWER = 0.45, 0.97, 0.3
"""Chances of a height along the wall, and of an upper tile from close by."""


class Odd(NamedTuple):
    number: int
    height: int
    is_sure: bool
    is_likely: bool = True
    """Enough by itself to leave the wall unverified."""


def odd_heights(frame: Frame, counted: Count) -> list[Odd]:
    odd = []
    for index, column in enumerate(counted.columns):
        _, one, _, three = counted.sighting.heights[:, round(column)].tolist()
        upper = _upper_chance(frame, counted, index) if one > 0.5 else 1
        # Only an equally sure close-up overrules a likely reading.
        if one * (1 - upper) > 0.5 or upper < _LIKELY < one:
            odd.append(Odd(index + 1, 1, one > _SURELY_LOW and upper < _NO_UPPER))
        elif three > _HIGH:
            is_sure = three > _SURELY_HIGH and _upper_chance(frame, counted, index, True) < _ONE_FEWER
            odd.append(Odd(index + 1, 3, is_sure, three > _LIKELY))
    return odd


def _upper_chance(frame: Frame, counted: Count, index: int, of_others: bool = False) -> float:
    """That the stack is as high as the two nearest, or else that they are as high as it."""
    nearest = np.abs(np.array(counted.columns) - counted.columns[index]).argsort()[:3].tolist()
    level = float(np.mean([counted.asides[n] for n in nearest[1:]]))
    chances = []
    # A stack that only juts out looks low against its neighbours' line, but not against its own.
    for asides in ([level] * 3, [counted.asides[n] for n in nearest]):
        own, *others = (
            counted.strip.close_up(frame, counted.columns[n], aside)
            for n, aside in zip(nearest, asides, strict=True)
        )
        chances += upper_chances(*((others, [own, own]) if of_others else ([own, own], others))).tolist()
    return float(max(chances))
