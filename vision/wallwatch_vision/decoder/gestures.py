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
_NOUGHT = -30
"""An exponent. Lesser ones give subnormal numbers, which are very slow."""
_OWN = 6
"""The kinds of feature that are about a chair's own hands. They come first."""
_OTHERS = np.array([[other for other in range(4) if other != chair] for chair in range(4)])


class Hands:
    """Places are kept as each chair has them, with its row along the real axis."""

    def __init__(self, looks: Iterable[Look] = (), most: int | None = 128) -> None:
        self._most, self._times, self._tracks = most, np.zeros(0), np.zeros((3, 2, 4, 0), np.float32)
        """How far out, how far aside and how sure; of each hand; of each chair; in each look."""
        self._new = deque[Look](maxlen=most)
        for look in looks:
            self.add(look)

    def add(self, look: Look) -> None:
        if not look.is_blind:
            self._new.append(look)

    def _catch_up(self) -> None:
        fingers = np.array([look.fingers for look in self._new]).T / CHAIRS[:, None]
        sureness = np.minimum(np.array([look.sureness for look in self._new]).T / 0.4, 1)
        kept, new = slice(self._most and -self._most, None), np.array([fingers.real, fingers.imag, sureness])
        self._times = np.append(self._times, [look.t for look in self._new])[kept]
        self._tracks = np.concatenate([self._tracks, new], -1, dtype=np.float32)[..., kept]
        self._new.clear()

    def features(self, moments: Numbers, places: Places, lags: Numbers) -> Numbers:
        """For each pair of a moment and a place, a row for each chair."""
        if self._new:
            self._catch_up()
        times, wanted = self._times, moments[:, None] + lags
        frames = np.searchsorted((times[1:] + times[:-1]) / 2, wanted)
        is_seen = abs(times[frames] - wanted) < _NEAREST_S
        # Sums over a short last axis are slow, so hands and chairs come first.
        where = (places / CHAIRS[:, None]).astype(np.complex64)[..., None]
        out, aside, sureness = self._tracks.take(frames, -1)
        out, aside, sureness = out - where.real, aside - where.imag, sureness * is_seen
        squares = out * out + aside * aside
        near = np.maximum(*sureness * np.exp(np.maximum(squares / -3.4, _NOUGHT)))
        about = sureness * np.exp(np.sqrt(squares) / -5)
        homeward, about = np.where(about[0] >= about[1], *out) / 10, np.maximum(*about)
        # Hands that overlap at the wall are told apart by which of them then makes for its own row.
        length = abs(to_row := _ROW - where)
        x, y = to_row.real / length, to_row.imag / length
        along, across = out * x + aside * y, aside * x - out * y
        is_between = (along / 6).clip(0, 1) * ((length - along) / 3).clip(0, 1)
        astray = np.maximum(-((across / (2 + 0.3 * np.maximum(along, 0))) ** 2), _NOUGHT)
        rows = (
            near,
            about,
            homeward.clip(-1.5, 1.5) * (about > 0),
            np.add(*sureness) / 2,
            np.maximum(*sureness * is_between * np.exp(astray)),
            np.add(*sureness * ((to_row.real - out) / 12).clip(0, 2.2)),
            near[_OTHERS].max(1),
            about[_OTHERS].max(1),
            np.broadcast_to(is_seen, near.shape),
        )
        return np.asarray(np.concatenate([*rows, where.real / 10, abs(where.imag) / 10], -1).swapaxes(0, 1))

    def lifts(self, moments: Numbers, places: Places) -> Numbers:
        """Each chair's row is followed by its neighbours', the nearer to the place first.

        Seen aslant, a long reach passes for a neighbour's, and only where the hand then goes shows whose.
        """
        rows = self.features(moments, places, LIFTING)
        ways = np.where((places[:, None] / CHAIRS).imag > 0, -1, 1)
        own, pairs = rows[..., : _OWN * len(LIFTING)], np.arange(len(rows))[:, None]
        return np.concatenate([rows, *(own[pairs, (np.arange(4) + way) % 4] for way in (ways, -ways))], -1)
