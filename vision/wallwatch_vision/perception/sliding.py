"""Finds how a wall's stacks have slid along it, by the Viterbi algorithm."""

import numpy as np

from wallwatch_models.stacks import HIDDEN, Numbers, Reading

_SHIFTS = np.arange(-30, 31) / 10
_STEPS = _SHIFTS[:, None] - _SHIFTS
# Log odds. Tiles are taken far more often than walls slide by a whole stack.
_MOST_SEEN, _SEAMS, _TAKEN, _PUT_BACK = 5.0, 1.5, 0.7, 1.5
_SLID, _EACH, _PARTED, _PARTED_UNSEEN = 1.5, 0.03, 1.8, 0.3


def shifts(
    along: Numbers, standing: Numbers, was_seen: np.ndarray, cells: Numbers, reading: Reading
) -> Numbers:
    """`along` has the stacks' last places, and `cells` the reading's, in pitches. `standing` are chances."""
    there, tried = reading.heights[1:HIDDEN].sum(0), along[:, None] + _SHIFTS

    def read(values: np.ndarray, outside: float = 0) -> Numbers:
        return np.asarray(
            np.interp(tried, cells, np.convolve(values, np.ones(3) / 3, "same"), outside, outside)
        )

    hidden = read(reading.heights[HIDDEN], 1) + 0.005
    odds = np.log((read(there) + hidden) / (read(reading.heights[0]) + hidden)).clip(-_MOST_SEEN, _MOST_SEEN)
    seams = np.interp(tried, cells, there * reading.phase.real / (abs(reading.phase) + 2), 0, 0)
    present = odds + _SEAMS * seams - _PUT_BACK * (1 - standing[:, None])
    scores = np.maximum(present, -_TAKEN * standing[:, None]) - _EACH * (_SHIFTS != 0) * (1 + abs(_SHIFTS))
    best, sources = scores[0], []
    for n, spacing in enumerate(np.diff(along), 1):
        is_free = spacing > 1.25 or not (was_seen[n] and was_seen[n - 1])
        costs = np.where(_STEPS == 0, 0, _PARTED_UNSEEN if is_free else _PARTED)
        paths = best - np.where((_STEPS < 0) & (spacing + _STEPS < 0.88), np.inf, costs)
        sources.append(paths.argmax(1))
        best = paths.max(1) + scores[n]
    if best.max() < scores[:, len(_SHIFTS) // 2].sum() + _SLID:
        return np.zeros(len(along))
    path = [best.argmax()]
    for source in reversed(sources):
        path.append(source[path[-1]])
    return np.asarray(_SHIFTS[path[::-1]])
