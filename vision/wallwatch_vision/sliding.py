"""Explains a look along a wall by the least sliding and the fewest stacks gone."""

from collections.abc import Sequence

import numpy as np

from wallwatch_vision.glance import Glance
from wallwatch_vision.sighting import WIDE, Sighting, Strip, smoothed
from wallwatch_vision.stack import Stack

_SHIFTS = np.arange(-6 * WIDE, 6 * WIDE + 1)
_STILL = len(_SHIFTS) // 2
_PARTING = _SHIFTS[None, :] - _SHIFTS[:, None]
"""From one stack's shift (row) to the next stack's (column)."""
_GONE, _PIECE = 1.6, 1.0
_SLID = 0.04 * (_SHIFTS != 0) + 0.07 * np.abs(_SHIFTS) / WIDE
_NEW_PIECE = np.where(np.abs(_PARTING) <= 1, 0.25 * np.abs(_PARTING), 0.3 + _PIECE * (_SHIFTS != 0))
_CLOSING = 2.0 * (_PARTING < -1)
"""Where seams are faint, a small gap looks like a stack gone and the rest slid halfway after it."""
_OFF_THE_STRIP = -2.0


def shifts(sighting: Sighting, stacks: Sequence[Stack]) -> list[int | None]:
    """For each stack, how many columns it has slid, or None if it has gone."""
    if not stacks:
        return []
    fit = 8 * smoothed(sighting.filled, WIDE - 1) - 5 + 3 * sighting.reading.middle
    fits = (fit + sighting.heights[1:3] - 1) * sighting.seen**2
    fits = np.pad(fits, ((0, 0), (_STILL, _STILL)), constant_values=_OFF_THE_STRIP)
    starts = [min(max(round(stack.column), 0), len(fit) - 1) for stack in stacks]
    gains = [
        fits[stack.height - 1, start : start + len(_SHIFTS)]
        for stack, start in zip(stacks, starts, strict=True)
    ]
    unexplained = sighting.filled * (1 - sighting.reading.hidden) > 0.7
    for start in starts:
        unexplained[max(0, start - WIDE * 5 // 8) : start + WIDE * 5 // 8 + 1] = False
    is_empty = [sighting.heights[0, start] > 0.85 and sighting.seen[start] > 0.5 for start in starts]
    in_place = [gain[_STILL] > max(gain[_STILL - 4 : _STILL + 5].max() - 1.2, -1.2) for gain in gains]
    if unexplained.sum() < 2 and all(map(max, is_empty, in_place)):
        return [None if is_gone else 0 for is_gone in is_empty]
    return _best_shifts(gains, np.diff(starts, prepend=-1000).tolist())


def _best_shifts(gains: Sequence[np.ndarray], steps: list[int]) -> list[int | None]:
    scores = np.where(_SHIFTS == 0, 0.0, -np.inf)
    trail = []
    usual = min(WIDE, sorted(steps)[len(steps) // 2])
    for gain, step in zip(gains, steps, strict=True):
        # Stacks cannot overlap, but the next ones may slide into the room that a gone one leaves.
        options = scores[:, None] - _NEW_PIECE
        kept = np.where(min(0, usual - step) <= _PARTING, options, -np.inf)
        gone = np.where(-step <= _PARTING, options - _CLOSING, -np.inf)
        from_kept, from_gone = kept.argmax(axis=0), gone.argmax(axis=0)
        if_kept, if_gone = kept.max(axis=0) + gain - _SLID, gone.max(axis=0) - _GONE
        is_gone = if_gone > if_kept
        scores = np.where(is_gone, if_gone, if_kept)
        trail.append((is_gone, np.where(is_gone, from_gone, from_kept)))
    state, found = int(scores.argmax()), list[int | None]()
    for is_gone, before in reversed(trail):
        found.append(None if is_gone[state] else int(_SHIFTS[state]))
        state = before[state]
    return found[::-1]


def wall_beside(glance: Glance, strip: Strip, columns: Sequence[float]) -> list[float]:
    """How far aside each column now lies, if the glance shows a wall beside where this one was."""
    places = np.array([strip.place(column) for column in columns])
    along = strip.grid.step / abs(strip.grid.step)
    turns = np.arange(-0.3, 0.31, 0.05) if len(columns) > 5 else np.zeros(1)
    offsets, slopes = (each.reshape(-1, 1) for each in np.meshgrid(np.arange(-6, 6.1, 0.33), turns))
    asides = offsets + slopes * (np.array(columns) - np.mean(columns)) / WIDE
    reading = glance.reading
    parallel = reading.wall * (reading.run[0] * (along**2).real + reading.run[1] * (along**2).imag > 0.4)
    support = glance.sample(parallel, places + asides * 1j * along * strip.pitch).mean(axis=1)
    best = int(support.argmax())
    is_elsewhere = support[best] > max(0.45, glance.sample(parallel, places).mean() + 0.25)
    return list(asides[best].tolist()) if is_elsewhere else []
