"""Gives each tile a face at the least total cost, when each face is expected a certain number of times."""

import numpy as np
from numpy.typing import NDArray


def allot(costs: NDArray[np.floating], places: NDArray[np.intp], surcharge: float) -> NDArray[np.intp]:
    """A column for each row of `costs`. Every row beyond a column's `places` costs `surcharge` more.

    Rows join one at a time, each along the cheapest chain of moves, which keeps the whole optimal.
    """
    columns = np.arange(costs.shape[1])
    chosen = np.full(len(costs), -1, np.intp)
    for row in range(len(costs)):
        placed = np.arange(row)
        moves = costs[:row] - costs[placed, chosen[:row]][:, None]
        reach, mover = costs[row].astype(np.float64), np.full(len(columns), row)
        while row:
            offers = reach[chosen[:row], None] + moves
            best = offers.argmin(axis=0)
            better = offers[best, columns] < reach - 1e-4
            if not better.any():
                break
            reach[better], mover[better] = offers[best, columns][better], best[better]
        full = np.bincount(chosen[:row], minlength=len(columns)) >= places
        column = int((reach + surcharge * full).argmin())
        while column >= 0:
            moved = mover[column]
            chosen[moved], column = column, int(chosen[moved])
    return chosen
