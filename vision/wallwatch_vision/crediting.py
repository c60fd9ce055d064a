"""Decides which hand took which tile, where several were at a stack between two looks at it.

Each tile goes to a hand that was near it, and a hand that stopped at the wall seldom leaves empty, with an
odd handful or with stacks that stood apart. Whose turn it was plays no part. A tile that may as well have
gone to another hand goes to none.
"""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from wallwatch_vision.arms import Visit

_HANDFULS = {1: 0.5, 2: 0.7, 4: 0.0}
_ODD_HANDFUL = 3.0
_NEARNESS = 1.6
_SCATTERED = 1.5
_CLEAR_LEAD = 0.6
_MOST_ACCOUNTS = 2000


class Loss(NamedTuple):
    """Tiles gone from one stack."""

    tiles: int
    dwells: dict[Visit, float]
    """How long each hand was at that stack."""
    place: complex = 0
    """In tile widths."""


Share = tuple[Visit, ...]
"""The hand that took each of a loss's tiles, the upper first."""


def credit(losses: Sequence[Loss], already: Counter[Visit]) -> list[Share | None]:
    """`already` counts the tiles that each hand is known to have taken besides."""
    options = [
        list(itertools.combinations_with_replacement(sorted(loss.dwells, key=lambda v: v.t), loss.tiles))
        for loss in losses
    ]
    if math.prod(len(shares) or 1 for shares in options) > _MOST_ACCOUNTS:
        return [shares[0] if len(shares) == 1 else None for shares in options]
    accounts = sorted(
        itertools.product(*(shares or [()] for shares in options)),
        key=lambda account: _cost(losses, account, already),
    )
    limit = _cost(losses, accounts[0], already) + _CLEAR_LEAD
    close = list(itertools.takewhile(lambda account: _cost(losses, account, already) < limit, accounts))
    return [
        share if share and all(_chairs(account[n]) == _chairs(share) for account in close) else None
        for n, share in enumerate(accounts[0])
    ]


def _chairs(share: Share) -> list[int]:
    return [visit.chair for visit in share]


def _cost(losses: Sequence[Loss], account: Sequence[Share], already: Counter[Visit]) -> float:
    held = already + Counter(visit for share in account for visit in share)
    stays: dict[Visit, float] = {}
    cost = 0.0
    for loss, share in zip(losses, account, strict=True):
        for visit, dwell in loss.dwells.items():
            stays[visit] = max(dwell * (dwell / max(loss.dwells.values())) ** 2, stays.get(visit, 0.0))
        cost -= (
            sum(_NEARNESS * math.log(loss.dwells[visit] / max(loss.dwells.values())) for visit in share)
            / loss.tiles
        )
    for visit, dwell in stays.items():
        cost += _HANDFULS.get(held[visit], _ODD_HANDFUL) if held[visit] else min(_ODD_HANDFUL, 20 * dwell)
    for visit in stays:
        block = [loss.place for loss, share in zip(losses, account, strict=True) if share == (visit, visit)]
        span = max((abs(a - b) for a, b in itertools.combinations(block, 2)), default=0)
        cost += _SCATTERED * (len(block) > 1 and span > len(block) - 0.4)
    # A block is lifted as whole stacks.
    return cost + sum(
        _ODD_HANDFUL / 2 for share in account if len(set(share)) > 1 for v in share if held[v] > 2
    )
