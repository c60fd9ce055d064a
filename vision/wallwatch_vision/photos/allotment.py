"""Gives each tile a face at the least total cost, when each face is expected a certain number of times."""

import lap  # type: ignore[import-untyped]
import numpy as np
from numpy.typing import NDArray


def allot(costs: NDArray[np.floating], places: NDArray[np.intp], surcharge: float) -> NDArray[np.intp]:
    """A column for each row of `costs`. Every row beyond a column's `places` costs `surcharge` more."""
    cheapest: NDArray[np.intp] = costs.argmin(axis=1)
    columns = np.repeat(np.arange(len(places)), places)
    if not len(costs) or not len(columns):
        return cheapest
    dearer = (costs - costs.min(axis=1, keepdims=True))[:, columns]
    # A row that is left without a place pays the limit, and takes its cheapest column.
    place, _ = lap.lapjv(dearer.astype(np.float64), extend_cost=True, cost_limit=surcharge, return_cost=False)
    return np.where(place < 0, cheapest, columns[place])
