"""Sorts a set's tiles into groups that were cut from one pattern, whatever the face may be."""

import numpy as np
from numpy.typing import NDArray

from wallwatch_models.runtime import Floats

# How far apart twins may be, as a multiple of the usual distance in this picture, and at least and at most.
_SPREAD, _LEAST, _MOST = 3.0, 0.1, 0.22
# A set has four of a face, so two groups that make many are joined only if nothing tells them apart.
_MANY, _SPREAD_OF_MANY = 6, 1.6


def usual_distance(likeness: Floats) -> float:
    """How unlike its twins a tile usually is. Blur, glare and a slanted view raise it."""
    return 1 - float(np.median(np.sort(likeness, axis=1)[:, -min(3, len(likeness))]))


def twin_groups(likeness: Floats) -> list[NDArray[np.intp]]:
    """Average-linkage clusters of the tiles. A tile like no other is a group of one."""
    usual = usual_distance(likeness)
    reach = float(np.clip(_SPREAD * usual, _LEAST, _MOST))
    owners, sizes = np.arange(len(likeness)), np.ones(len(likeness))
    distances = 1 - likeness.astype(np.float64)
    np.fill_diagonal(distances, np.inf)
    while True:
        limits = np.where(sizes + sizes[:, None] < _MANY, reach, min(reach, _SPREAD_OF_MANY * usual))
        allowed = np.where(distances <= limits + 1e-6, distances, np.inf)
        kept, joined = divmod(int(allowed.argmin()), len(allowed))
        if allowed[kept, joined] == np.inf:
            return [np.flatnonzero(owners == owner) for owner in np.unique(owners)]
        pair = [kept, joined]
        distances[kept] = distances[:, kept] = np.average(distances[pair], axis=0, weights=sizes[pair])
        distances[joined] = distances[:, joined] = np.inf
        sizes[kept] += sizes[joined]
        owners[owners == joined] = kept
