"""Weighs what the dice of one cast may add up to."""

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable
from operator import itemgetter

import numpy as np

from wallwatch_models.stacks import Numbers
from wallwatch_vision.decoder.likelihoods import Likelihoods
from wallwatch_vision.evidence import Thing

_MISSED, _UNKNOWN_OF = 0.005, 0.0001
"""The odds of a thrown die that was not seen: if the rules or the gathering call for one more, and if not."""

Values = tuple[int | None, ...]
Totals = dict[Hashable, tuple[Values, float]]
"""The likeliest values for each total, and its log chance."""


def totals_of(
    dice: list[tuple[Thing, float]],
    counts: tuple[int, ...],
    gathered: int,
    fellows: list[Thing],
    law: Likelihoods,
) -> Totals:
    """Over every choice of the `dice`, which each have their log odds of having been thrown.

    The rules allow `counts` of them, and so many were `gathered`. `fellows` show how well dice read here.
    """
    blur = sum((1 - die.chances[:-1].max()) ** 2 for die in fellows) / max(1, len(fellows)) / 6
    ways: dict[Hashable, list[tuple[float, Values]]] = defaultdict(list)
    for size in range(1, max(counts) + 1):
        for chosen in itertools.combinations(dice, size):
            weight = math.exp(sum(odds for _, odds in chosen))
            if size < max(counts):
                is_missed = size < min(counts) or gathered > size
                read = tuple(int(values_of(die).argmax()) + 1 for die, _ in chosen)
                lacking = max(1, min(counts) - size)
                chance = weight * (_MISSED if is_missed else _UNKNOWN_OF) ** lacking
                ways[None].append((chance, read + (None,) * lacking))
            if size in counts:
                chances = [_believed(values_of(die) + blur, law) for die, _ in chosen]
                for values in itertools.product(range(1, 7), repeat=size):
                    chance = math.prod(own[n - 1] for own, n in zip(chances, values, strict=True))
                    ways[size, sum(values)].append((weight * chance, values))
    sums = {total: sum(chance for chance, _ in own) for total, own in ways.items()}
    whole = sum(sums.values())
    return {
        total: (max(own, key=itemgetter(0))[1], math.log(sums[total] / whole)) for total, own in ways.items()
    }


def values_of(die: Thing) -> Numbers:
    """The less it looks like a die, the less its pips say."""
    return np.asarray(die.chances[:-1] + die.chances[-1] ** 2 / 6)


def _believed(values: Numbers, law: Likelihoods) -> list[float]:
    chances = np.exp(-law.pips(np.log(values.max() / values)))
    return list((chances / chances.sum()).tolist())
