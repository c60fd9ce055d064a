"""Compares the picture about a wall's stacks with an earlier one, apart from a change of light."""

import numpy as np

from wallwatch_models.runtime import Floats, Picture
from wallwatch_models.stacks import Places
from wallwatch_vision.perception.frame import sample

PATCH = (np.linspace(-0.5, 0.5, 5) + 1j * np.linspace(-1.5, 1.5, 9)[:, None]).ravel()
"""In pitches, along the wall and across it."""
_CHANGE, _ALIKE = 16, 0.93
"""In grey levels; and a correlation."""


def patches(small: Picture, places: Places, step: complex) -> Floats:
    return sample(small, places[:, None] + step * PATCH)


def differ(now: Floats, earlier: Floats) -> np.ndarray:
    gain = (now.mean((1, 2), keepdims=True) + 5) / (earlier.mean((1, 2), keepdims=True) + 5)
    return np.asarray(abs(now - gain * earlier).max((1, 2)) > _CHANGE)


def resemble(now: Floats, earlier: Floats) -> np.ndarray:
    """Looser: the wall's edges are where they were, though it may have slid along them."""
    now, earlier = (each - each.mean(1, keepdims=True) for each in (now, earlier))
    sizes = np.sqrt((now**2).sum((1, 2)) * (earlier**2).sum((1, 2)))
    return np.asarray((now * earlier).sum((1, 2)) > _ALIKE * sizes)
