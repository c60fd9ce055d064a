"""Reads the top face of a die."""

import math
from collections.abc import Sequence

import numpy as np

from wallwatch_models.cutting import Spot, cut
from wallwatch_models.runtime import Floats, Picture, run

NOT_A_DIE = 6
WINDOW = (32, 32)
EDGES_IN_WINDOW = 1.75

# Zoom, mirror and turn. The turns are slight, since in a low view only "up" tells the top from a side.
_VIEWS = ((0.92, 1, 0.0), (0.92, -1, 0.25), (1.05, 1, -0.25), (1.05, -1, 0.0))


def read_pips(image: Picture, spots: Sequence[Spot] | Floats) -> Floats:
    """For each (x, y, edge of the die), the probabilities of 1 to 6 on top and, last, of "not a die".

    The edge need only be right to about 30%, and the centre to a third of the edge.
    """
    if len(spots) == 0:
        return np.zeros((0, NOT_A_DIE + 1), np.float32)
    windows = [
        _window(image, (x, y, edge * zoom), mirror, turn)
        for x, y, edge in centred(image, [(float(x), float(y), float(edge)) for x, y, edge in spots])
        for zoom, mirror, turn in _VIEWS
    ]
    chances, _ = run("pips", np.stack(windows))
    mean: Floats = chances.reshape(len(spots), len(_VIEWS), -1).mean(axis=1)
    return mean


def _window(image: Picture, spot: Spot, mirror: int = 1, turn: float = 0.0) -> Picture:
    x, y, edge = spot
    span = edge * EDGES_IN_WINDOW
    return cut(image, (x, y), (span * mirror, span), WINDOW, turn)


def centred(image: Picture, spots: list[Spot]) -> list[Spot]:
    """Moves each spot onto its die. A spot with no die stays, lest it wander to a neighbour."""
    chances, corrections = run("pips", np.stack([_window(image, spot) for spot in spots]))
    corrections = corrections.clip(-0.4, 0.4) * (1 - chances[:, NOT_A_DIE:])
    return [
        (x + right * edge, y + down * edge, edge * math.exp(growth))
        for (x, y, edge), (right, down, growth) in zip(spots, corrections.tolist(), strict=True)
    ]
