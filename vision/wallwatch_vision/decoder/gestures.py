"""What the hands did about a place and a moment, as features for the fitted nets."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from wallwatch_models.stacks import Numbers, Places
from wallwatch_vision.evidence import CHAIRS, Look

LIFTING = np.array([-0.9, -0.6, -0.4, -0.2, -0.1, 0, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0])
LAYING = np.array([-1.0, -0.7, -0.45, -0.25, -0.1, 0, 0.15, 0.3, 0.5])
THROWING = np.array([-3.0, -2.4, -1.9, -1.5, -1.2, -1.0, -0.8, -0.6, -0.4, -0.2, 0])
RELEASING = np.array([-0.8, -0.5, -0.3, -0.1, 0, 0.15, 0.35, 0.6])
GATHERING = np.array([-0.3, 0, 0.2, 0.4, 0.7, 1.0])
"""Seconds from the moment."""
_NEAREST_S = 0.16
_ROW = 16
"""In tile widths from the middle, about where a player's own tiles are."""
_OTHERS = np.array([[other for other in range(4) if other != chair] for chair in range(4)])


class Hands:
    def __init__(self, looks: Iterable[Look] = (), most: int | None = 128) -> None:
        self._looks = deque((look for look in looks if not look.is_blind), most)
        self._arrays: tuple[Numbers, Places, Numbers] | None = None

    def add(self, look: Look) -> None:
        if not look.is_blind:
            self._looks.append(look)
            self._arrays = None

    def features(self, moments: Numbers, places: Places, lags: Numbers) -> Numbers:
        """For each pair of a moment and a place, a row for each chair."""
        self._arrays = self._arrays or (
            np.array([look.t for look in self._looks]),
            np.array([look.fingers for look in self._looks]),
            np.minimum(np.array([look.sureness for look in self._looks]) / 0.4, 1),
        )
        times, all_fingers, all_sureness = self._arrays
        wanted = moments[:, None] + lags
        frames = np.searchsorted((times[1:] + times[:-1]) / 2, wanted)
        is_seen = abs(times[frames] - wanted) < _NEAREST_S
        offsets = (all_fingers[frames] - places[:, None, None, None]) / CHAIRS[:, None]
        sureness, distances = all_sureness[frames] * is_seen[..., None, None], abs(offsets)
        near, about = (sureness * np.exp(-(distances**2) / 3.4)).max(-1), sureness * np.exp(-distances / 5)
        homeward = np.where(about[..., 0] >= about[..., 1], offsets.real[..., 0], offsets.real[..., 1]) / 10
        about, where = about.max(-1), places[:, None, None] / CHAIRS[:, None]
        # Hands that overlap at the wall are told apart by which of them then makes for its own row.
        to_row = (_ROW - where)[:, None]
        way = offsets * abs(to_row) / to_row
        is_between = (way.real / 6).clip(0, 1) * ((abs(to_row) - way.real) / 3).clip(0, 1)
        on_the_way = sureness * is_between * np.exp(-((way.imag / (2 + 0.3 * way.real.clip(0))) ** 2))
        rows = (
            near,
            about,
            homeward.clip(-1.5, 1.5) * (about > 0),
            sureness.mean(-1),
            on_the_way.max(-1),
            (sureness * ((to_row - offsets).real / 12).clip(0, 2.2)).sum(-1),
            near[..., _OTHERS].max(-1),
            about[..., _OTHERS].max(-1),
            np.broadcast_to(is_seen[..., None], near.shape),
        )
        rows_by_chair = (row.swapaxes(1, 2) for row in rows)
        return np.concatenate([*rows_by_chair, where.real / 10, abs(where.imag) / 10], -1)
