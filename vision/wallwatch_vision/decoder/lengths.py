"""Weighs the four counts together: mistakes are rare, and a stack that one wall lacks is often in another."""

import itertools
from collections.abc import Sequence

import numpy as np

from wallwatch_models.stacks import Numbers

_MOVED, _LOST, _SPARE, _OTHER_SET = 0.2, 0.1, 0.02, 0.2
"""Broad prior odds against four right walls: of stacks in the wrong wall, of too few in all, of more than the
set holds, and of a set of another size. They are high, since a referee who takes a picture may have cause."""
_RIVALS, _ASTRAY, _FURTHER = 4, 2e-5, 0.05
"""The chance that a count is nothing like the truth; and the odds of each wrong stack past the second."""
_ALONG = 0.05
"""The share of a wall's doubt that it has been read a stack along, so that both its corners went astray."""


def chances_together(counts: Sequence[Numbers], due: int, meets: Sequence[bool]) -> Numbers:
    """The chance of each wall's likeliest count, given all four walls' chances in seat order.

    `meets` says of each whether it shares a corner with the one before.
    """
    likeliest = [own.argmax() for own in counts]
    rivals = [{due, *own.argsort()[-_RIVALS:].tolist()} & set(range(len(own))) for own in counts]
    squares = np.array(list(itertools.product(*rivals)))
    chances = np.column_stack([own[lengths] for own, lengths in zip(counts, squares.T, strict=True)])
    shifts, doubts = squares - likeliest, np.array([1 - own.max() for own in counts])
    # A pattern that passes for seams leaves a count in some doubt, but far from the truth.
    chances += _ASTRAY + _FURTHER * doubts * (abs(shifts) > 2)
    # A corner's stack that is read into the wrong wall is one misreading, though it changes two counts.
    # Where that would make two right walls wrong, it is as likely as the more doubtful of them allows.
    is_swapped = (shifts * np.roll(shifts, 1, 1) == -1) & meets
    surer, doubtful = np.sort([chances, np.roll(chances, 1, 1)], 0)
    is_right = (squares == due) & (np.roll(squares, 1, 1) == due)
    spared = np.where(is_swapped, np.where(is_right, surer, doubtful), 1).min(1)
    of_another_set = np.max([_prior(squares - usual[:, None]) for usual in squares.T], 0)
    prior = np.maximum(_prior(squares - due), _OTHER_SET * of_another_set)
    weights = chances.prod(1) / (spared + 1e-30) * prior
    is_along = (np.roll(shifts, 1, 1) * np.roll(shifts, -1, 1) == -1) & meets & np.roll(meets, -1)
    weights += _ALONG * (is_along @ doubts) * (squares == due).all(1) * (abs(shifts).sum(1) == 2)
    return np.asarray(weights @ (shifts == 0) / weights.sum())


def _prior(errors: Numbers) -> Numbers:
    long, short = (errors > 0).sum(1), (errors < 0).sum(1)
    surplus = errors.sum(1)
    astray = np.where(surplus > 0, _SPARE, _LOST) * _MOVED ** (long + short - 1.0)
    further = _FURTHER ** (abs(errors) - 2).clip(0).sum(1)
    return np.asarray(np.where(surplus == 0, _MOVED ** np.maximum(long, short), astray) * further)
