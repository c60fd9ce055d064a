"""Finds how a wall's stacks have slid along it, by the Viterbi algorithm, or been pushed aside."""

import numpy as np

from wallwatch_models.runtime import Floats
from wallwatch_models.stacks import HIDDEN, Numbers, Places, Reading
from wallwatch_vision.perception.frame import sample

_SHIFTS = np.arange(-22, 23) / 10
_ASIDES, _TURNS, _PUSHED = np.arange(-9, 10) / 3, np.arange(-4, 5) / 20, 2.5
_STEPS, _STILL = _SHIFTS[:, None] - _SHIFTS, len(_SHIFTS) // 2
_GAP = (0.5, 1.8)
# Log odds. Tiles are taken far more often than walls slide by a whole stack.
_MOST_SEEN, _SEAMS, _TAKEN, _TAKEN_ALONE, _PUT_BACK = 5.0, 1.5, 0.7, 3.0, 1.5
_SLID, _EACH, _FIXED, _PARTED, _PARTED_UNSEEN, _FILLED = 1.5, 0.03, 20.0, 1.8, 0.6, 5.0


def shifts(
    along: Numbers,
    standing: Numbers,
    was_seen: np.ndarray,
    is_fixed: np.ndarray,
    cells: Numbers,
    reading: Reading,
) -> Numbers:
    """`along` has the stacks' last places, and `cells` the reading's, in pitches. `standing` are chances."""
    there, tried = reading.heights[2:HIDDEN].sum(0), along[:, None] + _SHIFTS

    # A lone tile may have been set down anywhere.
    hidden = reading.heights[HIDDEN] + reading.heights[1] + 0.005
    odds = np.log((there + hidden) / (reading.heights[0] + hidden)).clip(-_MOST_SEEN, _MOST_SEEN)
    seams = there * reading.phase.real / (abs(reading.phase) + 2)
    # Summed over the cells that a stack would cover, so that covering the same ones anew gains nothing.
    step, totals = cells[1] - cells[0], np.cumsum(odds)
    covered = step * np.subtract(*(np.interp(tried + edge, cells + step / 2, totals) for edge in (0.5, -0.5)))
    present = covered + _SEAMS * np.interp(tried, cells, seams, 0, 0)
    # A hole in a whole wall is far more often a gap, if it is too narrow for a block.
    is_within = np.logical_or.accumulate(there > 0.5) & np.logical_or.accumulate(there[::-1] > 0.5)[::-1]
    hole = step * reading.heights[:2, is_within & (cells > along[0]) & (cells < along[-1])].sum()
    if (standing < 0.5).sum() <= 1 and _GAP[0] < hole < _GAP[1]:
        scores = np.maximum(present, -_TAKEN_ALONE)
    else:
        scores = np.maximum(present - _PUT_BACK * (1 - standing[:, None]), -_TAKEN * standing[:, None])
    scores -= np.where(is_fixed[:, None], _FIXED, _EACH) * (_SHIFTS != 0) * (1 + abs(_SHIFTS))
    best, sources, unmoved = scores[0], [], scores[:, _STILL].sum()
    for n, spacing in enumerate(np.diff(along), 1):
        is_free = spacing > 1.25 or not (was_seen[n] and was_seen[n - 1])
        costs = np.where(_STEPS == 0, 0, _PARTED_UNSEEN if is_free else _PARTED)
        # A crack that shows as wall is none. Otherwise a track would stretch as its wall is pushed.
        crack = (
            np.interp((tried[n, :, None] + tried[n - 1]) / 2, cells, there) * standing[n] * standing[n - 1]
        )
        costs = costs + _FILLED * crack * (spacing + _STEPS - 1.1).clip(0, 1)
        unmoved -= costs[_STILL, _STILL]
        paths = best - np.where((_STEPS < 0) & (spacing + _STEPS < 0.96), np.inf, costs)
        sources.append(paths.argmax(1))
        best = paths.max(1) + scores[n]
    if best.max() < unmoved + _SLID:
        return np.zeros(len(along))
    path = [best.argmax()]
    for source in reversed(sources):
        path.append(source[path[-1]])
    return np.asarray(_SHIFTS[path[::-1]])


def push(walls: Floats, places: Places, way: complex) -> Numbers:
    """How far aside each of these stacks has been pushed, where that is too far for a strip to show.

    `walls` is the scene's map of them. It is 0 unless the wall fits much better elsewhere.
    """
    along = ((places - places.mean()) / way).real
    tried = _ASIDES[:, None, None] + _TURNS[:, None] * along
    fits = sample(walls, (places + 1j * way * tried).reshape(-1, len(places))).sum(1)
    if fits.max() < max(fits[len(fits) // 2] + _PUSHED, 0.7 * len(places)):
        return np.zeros(len(places))
    return np.asarray(tried.reshape(len(fits), -1)[fits > fits.max() - 0.5].mean(0))
