"""Finds how a wall's stacks have slid along it, by the Viterbi algorithm, or been pushed aside."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wallwatch_models.runtime import Floats
from wallwatch_models.stacks import HIDDEN, Numbers, Places, Reading

UNMOVED, _PARTED = 0.17, 1.25
"""In pitches. The second is from one stack to the next."""
_SHIFTS = np.arange(-22, 23) / 10
_ASIDES, _TURNS, _PUSHED = np.arange(-9, 10) / 3, np.arange(-4, 5) / 20, 2.5
_STILL, _NUDGES, _WITHIN_A_STACK = slice(22, 23), slice(17, 28), slice(11, 34)
_GAP, _BLOCKS = (0.5, 1.8), 4
# Log odds. Tiles are taken far more often than walls slide by a whole stack.
_MOST_SEEN, _SEAMS, _TAKEN, _TAKEN_ALONE, _PUT_BACK = 5.0, 1.5, 0.7, 3.0, 1.5
_SLID, _SLID_FAR, _SLID_FURTHER, _EACH, _FIXED = 1.5, 1.5, 3.0, 0.03, 20.0
_PARTING, _PARTING_UNSEEN, _FILLED = 1.8, 0.6, 5.0


class Tracked(NamedTuple):
    """What is known of each stack before a reading."""

    along: Numbers
    """In pitches."""
    standing: Numbers
    """The chance that it does."""
    was_seen: np.ndarray
    is_fixed: np.ndarray
    is_lone: np.ndarray
    is_unproven: np.ndarray
    """It was slid to where it has yet to be seen. If that is bare, the slide was misread."""


def shifts(tracked: Tracked, cells: Numbers, reading: Reading, has_grown: bool = False) -> Numbers:
    """`cells` has the reading's places, in pitches. `has_grown` if the scene too shows wall beyond an end."""
    along, standing, was_seen, is_fixed, is_lone, is_unproven = tracked
    there, tried = reading.heights[2:HIDDEN].sum(0), along[:, None] + _SHIFTS

    # A lone tile may have been set down anywhere.
    hidden = reading.heights[HIDDEN] + reading.heights[1] + 0.005
    odds = np.log((there + hidden) / (reading.heights[0] + hidden)).clip(-_MOST_SEEN, _MOST_SEEN)
    seams = there * reading.phase.real / (abs(reading.phase) + 2)
    # Summed over the cells that a stack would cover, so that covering the same ones anew gains nothing.
    step, totals = cells[1] - cells[0], np.cumsum(odds)
    covered = step * np.subtract(*(np.interp(tried + edge, cells + step / 2, totals) for edge in (0.5, -0.5)))
    present = covered + _SEAMS * np.interp(tried, cells, seams, 0, 0)
    present[is_lone] = np.minimum(present[is_lone], 0)  # a whole stack at its place is likelier another
    # A hole in a whole wall is far more often a gap, if too little is missing for a block.
    missing = step * reading.heights[:2].sum(0) * (cells > along[0] - 0.2) * (cells < along[-1] + 0.2)
    is_within = np.logical_or.accumulate(there > 0.5) & np.logical_or.accumulate(there[::-1] > 0.5)[::-1]
    is_a_gap = (standing < 0.5).sum() <= 1 and missing[is_within].sum() > _GAP[0] and missing.sum() < _GAP[1]
    # A gap leaves no end bare. East's jump does, once the tile under the first has gone too.
    is_a_gap &= missing[~is_within].sum() < _GAP[0]
    if is_a_gap:
        scores = np.maximum(present, -_TAKEN_ALONE)
    else:
        scores = np.maximum(present - _PUT_BACK * (1 - standing[:, None]), -_TAKEN * standing[:, None])
    scores = np.where(is_unproven[:, None], present, scores)
    is_refuted = (is_unproven & (present[:, _STILL.start] < -_TAKEN_ALONE)).any()
    scores -= np.where(is_fixed[:, None], _FIXED, _EACH) * (_SHIFTS != 0) * (1 + abs(_SHIFTS))
    spacings = np.diff(along)
    is_free = (spacings > _PARTED) | ~(was_seen[1:] & was_seen[:-1])

    def links(own: slice) -> Numbers:
        """The cost of each pair of shifts, for each pair of neighbours."""
        # A crack's width depends only on the difference of two shifts, and its place on their sum.
        count = len(_SHIFTS[own])
        steps = np.arange(1 - count, count) / 10
        widths, middles = spacings[:, None] + steps, (along[1:] + along[:-1])[:, None] / 2 + steps / 2
        parted = np.where(is_free, _PARTING_UNSEEN, _PARTING)[:, None] * (steps != 0)
        parted[(steps < 0) & (widths < 0.96)] = np.inf
        # A crack that shows as wall is none. Otherwise a track would stretch as its wall is pushed.
        filled = _FILLED * (standing[1:] * standing[:-1])[:, None] * (widths - 1.1).clip(0, 1)
        parted, filled, cracks = sliding_window_view(
            np.array([parted, filled, np.interp(middles, cells, there)]), count, -1
        )
        return np.asarray(parted[..., ::-1] + filled[..., ::-1] * cracks)

    best, path = scores[:, _STILL].sum() - links(_STILL).sum() + _SLID, np.zeros(len(along))
    # With an end hidden, slides that differ by a whole stack fit alike, and the shorter is the likelier.
    far = 0 if is_a_gap or has_grown or is_refuted else _SLID_FAR
    for own, cost in ((_NUDGES, 0), (_WITHIN_A_STACK, far), (slice(None), far + _SLID_FURTHER)):
        if scores[:, own].max(1).sum() - cost > best:
            score, found = _viterbi(scores[:, own], links(own))
            best, path = (score - cost, _SHIFTS[own][found]) if score - cost > best else (best, path)
    return path


def _viterbi(scores: Numbers, links: Numbers) -> tuple[float, list[int]]:
    best, sources = scores[0], []
    for own, costs in zip(scores[1:], links, strict=True):
        sources.append((paths := best - costs).argmax(1))
        best = paths.max(1) + own
    path = [int(best.argmax())]
    for source in reversed(sources):
        path.append(source[path[-1]])
    return float(best.max()), path[::-1]


def lengths(along: Numbers) -> np.ndarray:
    """For each stack, the number of the unbroken length of wall that it is in."""
    return np.cumsum(np.diff(along, prepend=along[0]) > _PARTED)


def nudges(along: Numbers, offs: Numbers, weights: Numbers, is_standing: np.ndarray) -> Numbers:
    """How far aside each stack has gone, by the `offs` in a strip. Each length of wall moves as one."""
    across, numbers = np.zeros(len(along)), lengths(along)
    for part in numbers == np.unique(numbers)[:, None]:
        if weights[part].sum() > max(1.5, 0.4 * is_standing[part].sum()):
            terms = np.vander(along[part] - np.average(along[part], weights=weights[part]), 2)
            weighed = terms.T * weights[part]
            fitted = terms @ np.linalg.solve(weighed @ terms + np.diag([8, 0]), weighed @ offs[part])
            across[part] = fitted * (abs(fitted * weights[part]).max() > UNMOVED)
    return across


def pushed(places: Places, way: complex) -> Places:
    """A row for each way in which these stacks may have been pushed aside. In the middle one, they stay."""
    along = ((places - places.mean()) / way).real
    asides = _ASIDES[:, None, None] + _TURNS[:, None] * along
    return np.asarray(places + 1j * way * asides).reshape(-1, len(places))


def push(fits: Floats, tried: Places, way: complex, standing: int) -> Numbers:
    """How far aside each stack has gone, where that is too far for a strip to show.

    `fits` has how many lie on the scene's walls, in each row `tried`. All stay unless one fits much better.
    """
    unmoved, enough = len(fits) // 2, 0.7 * max(standing, min(tried.shape[1], _BLOCKS))
    if fits.max() < max(fits[unmoved] + min(_PUSHED, enough), enough):
        return np.zeros(tried.shape[1])
    best = tried[fits > fits.max() - 0.2 * min(_PUSHED, enough)]
    return np.asarray(((best - tried[unmoved]) / way).imag.mean(0))
