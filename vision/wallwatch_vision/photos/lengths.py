"""Weighs the four counts together: mistakes are rare, and a stack that one wall lacks is often in another."""

import itertools
from collections.abc import Sequence

import numpy as np

from wallwatch_models.stacks import Numbers

_MOVED, _ASTRAY, _OTHER_SET = 0.2, 0.1, 0.2
"""Broad prior odds against four right walls: of stacks in the wrong wall, of stacks too many or too few in
all, and of a set of another size. They are high, since a referee who takes a picture may have cause."""
_RIVALS = 4


def chances_of_due(counts: Sequence[Numbers], due: int) -> Numbers:
    """The chance that each wall is `due` stacks long, given every wall's chances of each count."""
    rivals = [{due, *own.argsort()[-_RIVALS:].tolist()} & set(range(len(own))) for own in counts]
    squares = np.array(list(itertools.product(*rivals)))
    weights = np.prod([own[lengths] for own, lengths in zip(counts, squares.T, strict=True)], axis=0)
    usual = np.median(squares, axis=1).round()[:, None]
    weights *= np.maximum(_prior(squares - due), _OTHER_SET * _prior(squares - usual))
    return np.asarray(weights @ (squares == due) / weights.sum())


def _prior(errors: Numbers) -> Numbers:
    long, short = (errors > 0).sum(1), (errors < 0).sum(1)
    is_whole = errors.sum(1) == 0
    return np.asarray(
        np.where(is_whole, _MOVED ** np.maximum(long, short), _ASTRAY * _MOVED ** (long + short - 1.0))
    )
