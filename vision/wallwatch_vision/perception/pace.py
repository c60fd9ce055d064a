"""Says which frames are worth a look. They keep to a schedule, so that any frame rate gives as many."""

import math

import numpy as np

from wallwatch_vision.evidence import travelled
from wallwatch_vision.perception.frame import Frame

_BUSY_FRAME_S, _CALM_FRAME_S, _EARLY_S, _BUSY_S = 0.1, 0.2, 0.04, 0.5
_MOVED, _IN_PLAY = 0.7, 16
"""In tile widths: from one frame to the next, and from the middle. Less would confuse who took."""


class Pace:
    def __init__(self) -> None:
        self._slot_s, self._busy_s = -math.inf, 0.0
        self._fingers = np.zeros((4, 2), complex)

    def wants(self, t: float) -> bool:
        return t >= self._slot_s + self._period_s(t) - _EARLY_S

    def take(self, t: float) -> None:
        self._slot_s = max(self._slot_s + self._period_s(t), t - _BUSY_FRAME_S / 2)

    def quicken(self, t: float) -> None:
        self._busy_s = max(self._busy_s, t + _BUSY_S)

    def follow_hands(self, frame: Frame) -> None:
        fingers, sureness = frame.fingers
        has_moved = travelled(fingers, self._fingers) > _MOVED
        if (has_moved & (abs(fingers) < _IN_PLAY) & (sureness > 0.2)).any():
            self.quicken(frame.t)
        self._fingers = fingers

    def _period_s(self, t: float) -> float:
        return _BUSY_FRAME_S if t < self._busy_s else _CALM_FRAME_S
