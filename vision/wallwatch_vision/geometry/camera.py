"""One camera model for every view, fitted to the tiles' own spacing."""

import cmath
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wallwatch_models.stacks import Numbers, Places

_SPREAD = np.array([0.6, 1.0, 0.45, 10.0, 0.02, 0.06, 0.06])
"""How far each of a camera's terms may be from 0, before any tile is seen."""
_SIZE_ERROR = 0.12


class Camera(NamedTuple):
    """Looks at the plane of the walls' tops. Lengths on that plane are in tile widths."""

    columns: int
    rows: int
    terms: Numbers
    """The lean right and up, in radians; the logs of the focal length, over the picture's longer side, and
    of the height; the lens's barrel; and how far cropping has moved the axis."""

    @property
    def tilt(self) -> float:
        """Radians from straight above."""
        return float(np.hypot(*self.terms[:2]))

    def on_table(self, pixels: Places) -> Places:
        """Seen from above, with x to the picture's right and y toward its bottom."""
        return self.measure(pixels)[0]

    def tile_size(self, pixels: Places) -> Numbers:
        """In pixels, not foreshortened."""
        return self.measure(pixels)[1]

    def measure(self, pixels: Places) -> tuple[Places, Numbers]:
        """Both of those."""
        right, up, focal, height, barrel, x, y = self.terms.tolist()
        longer, tilt = max(self.columns, self.rows), math.hypot(right, up)
        off_axis = (pixels - complex(self.columns, self.rows) / 2) / longer - complex(x, y)
        lean, cosine, sine = cmath.rect(1, math.atan2(-up, right)), math.cos(tilt), math.sin(tilt)
        ray = off_axis * (1 + barrel * abs(off_axis) ** 2) / (np.exp(focal) * lean)
        down = np.maximum(cosine - ray.real * sine, 0.02) / np.exp(height)
        return (ray.real * cosine + sine + 1j * ray.imag) * lean / down, np.exp(focal) * longer * down


class Spans(NamedTuple):
    """Stretches of wall whose lengths are known."""

    starts: Places
    stops: Places
    lengths: Numbers
    errors: Numbers
    """As shares of the lengths."""
    sizes: Numbers
    """A tile's width in pixels, about the middle of each."""


class Fit(NamedTuple):
    camera: Camera
    covariance: Numbers

    def length(self, places: Places) -> tuple[float, float]:
        """Along a line of pixels, in tile widths, and its standard error."""

        def measured(terms: Numbers) -> Numbers:
            return np.array([abs(np.diff(self.camera._replace(terms=terms).on_table(places))).sum()])

        slopes = _slopes(measured, self.camera.terms)[0]
        return float(measured(self.camera.terms)[0]), float(np.sqrt(slopes @ self.covariance @ slopes))


def fit_camera(columns: int, rows: int, spans: Spans, near: Camera | None = None) -> Fit:
    """Never from equal walls or right angles: real walls have neither, and their length is being checked."""
    pixels = np.array([spans.starts, spans.stops, (spans.starts + spans.stops) / 2])

    def misfits(terms: Numbers) -> Numbers:
        camera = Camera(columns, rows, terms)
        (starts, stops, _), (_, _, sizes) = camera.measure(pixels)
        lengths = abs(stops - starts) + 1e-9
        seen = np.concatenate(
            [np.log(lengths / spans.lengths) / spans.errors, np.log(sizes / spans.sizes) / _SIZE_ERROR]
        )
        # Beyond two standard errors a misfit pulls no harder.
        return np.concatenate([seen / (1 + (seen / 2) ** 2) ** 0.25, terms / _SPREAD])

    height = np.log(max(columns, rows) / np.median(spans.sizes))
    guesses = [np.array([x, y, 0, height, 0, 0, 0]) for x, y in ((0, 0.6), (0.5, 0), (-0.5, 0), (0, -0.5))]
    fits = [_least_squares(misfits, guess) for guess in ([near.terms] if near else guesses)]
    terms = min(fits, key=lambda terms: float((misfits(terms) ** 2).sum()))
    slopes = _slopes(misfits, terms)
    return Fit(Camera(columns, rows, terms), np.asarray(np.linalg.inv(slopes.T @ slopes), float))


def _slopes(function: Callable[[Numbers], Numbers], at: Numbers) -> Numbers:
    base = function(at)
    return np.array([(function(at + step) - base) / 1e-6 for step in 1e-6 * np.eye(len(at))]).T


def _least_squares(misfits: Callable[[Numbers], Numbers], terms: Numbers) -> Numbers:
    """Gauss and Newton's steps, each halved until it helps."""
    for _ in range(25):
        now = misfits(terms)
        step = np.linalg.lstsq(_slopes(misfits, terms), -now, rcond=None)[0]
        tries = (terms + step / 2**halved for halved in range(8))
        better = next((tried for tried in tries if (misfits(tried) ** 2).sum() < now @ now - 1e-3), None)
        if better is None:
            break
        terms = better
    return terms
