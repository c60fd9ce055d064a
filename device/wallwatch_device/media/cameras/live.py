"""What USB and network cameras both need: an even pace, and a watch for a picture that has frozen."""

import math
import zlib
from collections import deque

import numpy as np

from wallwatch_device.media.cameras.camera import CameraLost
from wallwatch_device.media.files.colour import Picture
from wallwatch_engine.wording.phrase import _

FPS = 10
FROZEN_S = 10.0
_FLAT = 8


class Pace:
    """Thins any faster camera to `FPS` frames a second, evenly timed, so that the watcher wants each one.

    By their own times, frames at 24 a second are either too close together for it or too far apart.
    """

    def __init__(self) -> None:
        self._due = -math.inf

    def is_early(self, t: float) -> bool:
        return t < self._due - 0.5 / FPS

    def beat(self, t: float) -> float | None:
        """The time to give the frame taken at `t`, which is within half a beat of it; None to skip it."""
        if self.is_early(t):
            return None
        beat = max(self._due, t - 0.5 / FPS, 0.0)
        self._due = beat + 1 / FPS
        return beat


class FreezeWatch:
    """A sensor's noise makes every picture new. A hung camera sends its last one again, or its last few.

    Keep it across openings, or a camera that is still frozen would pass for working after each.
    """

    def __init__(self) -> None:
        self._seen: deque[int] = deque(maxlen=60 * FPS)
        self._new_s = 0.0

    def check(self, t: float, pixels: Picture, *, is_key: bool = True) -> None:
        """Raises `CameraLost`. Between key frames, an encoder may rightly repeat a table at rest."""
        rows = np.ascontiguousarray(pixels[::16])
        if (digest := zlib.crc32(rows.data)) not in self._seen:
            self._seen.append(digest)
            self._new_s = t
        elif np.ptp(rows) < _FLAT:  # A covered lens, which the watcher reports.
            self._new_s = t
        elif is_key and t - self._new_s > FROZEN_S:
            raise CameraLost(_("its picture has frozen"), "Switch the camera off and on.")
