"""Compares one part of a picture with another, or with an earlier one, apart from a change of light."""

import numpy as np

from wallwatch_models.runtime import Floats, Picture
from wallwatch_models.stacks import Numbers, Places
from wallwatch_vision.perception.frame import sample

PATCH = (np.linspace(-0.5, 0.5, 5) + 1j * np.linspace(-1.5, 1.5, 9)[:, None]).ravel()
"""In pitches, along the wall and across it."""
_CHANGE, _ALIKE = 16, 0.93
"""In grey levels; and a correlation."""
_DARK, _HUE, _SHADE = 10.0, 0.3, 0.8
"""In grey levels; and the logs of how much one colour may differ from place to place."""


def patches(small: Picture, places: Places, step: complex) -> Floats:
    return sample(small, places[:, None] + step * PATCH)


def differ(now: Floats, earlier: Floats) -> np.ndarray:
    now, earlier = now.reshape(len(now), -1), earlier.reshape(len(now), -1)
    dark = 5 * now.shape[1]
    gain = (now.sum(1) + dark) / (earlier.sum(1) + dark)
    return np.asarray(abs(now - gain[:, None] * earlier).max(1) > _CHANGE)


def resemble(now: Floats, earlier: Floats) -> np.ndarray:
    """Looser: the wall's edges are where they were, though it may have slid along them."""
    now, earlier = (each - each.mean(1, keepdims=True) for each in (now, earlier))
    sizes = np.sqrt((now**2).sum((1, 2)) * (earlier**2).sum((1, 2)))
    return np.asarray((now * earlier).sum((1, 2)) > _ALIKE * sizes)


def in_logs(colours: Floats | Picture) -> Numbers:
    return np.asarray(np.log(colours + _DARK))


def colours(picture: Picture, pixels: Places) -> Numbers:
    """A row of logs for each."""
    x, y = (part.astype(int) for part in (pixels.real, pixels.imag))
    return in_logs(picture[y.clip(0, len(picture) - 1), x.clip(0, picture.shape[1] - 1)])


def are_like(some: Numbers, colour: Numbers) -> np.ndarray:
    return np.asarray((np.ptp(some - colour, axis=1) < _HUE) & (abs((some - colour).mean(1)) < _SHADE))
