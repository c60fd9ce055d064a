"""Follows a camera that sways or is bumped."""

import cv2
import numpy as np

from wallwatch_models.runtime import Floats, Picture
from wallwatch_vision.geometry.homography import Homography

_RENEW_S, _LOST_S, _STEADY_S, _AGAIN_S = 3.0, 4.0, 2.0, 0.25
"""The last two: a camera that has been still so long is checked only so often."""
_LEAST_CORNERS, _ALIKE = 10, 0.6


def _evened(picture: Picture) -> Picture:
    """Grey, and the same whether the lamp is on or off."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    return np.asarray(cv2.convertScaleAbs(grey, alpha=90 / max(4.0, float(grey[::8, ::8].mean()))), np.uint8)


def _edges(grey: Picture) -> Floats:
    """Without shadows, and with a faint line counting nearly as much as a bold one."""
    logs = cv2.log(grey.astype(np.float32) + 12)
    return np.asarray((cv2.GaussianBlur(logs, (5, 5), 1) - cv2.blur(logs, (9, 9))).clip(-0.04, 0.04))


def _clear_of(players: Floats, grey: Picture) -> Picture:
    """The black beyond the picture's edge moves with the camera, so it is left out too."""
    beyond = cv2.resize(grey, players.shape[::-1], interpolation=cv2.INTER_NEAREST) == 0
    taken = cv2.dilate(((players > 0.3) | beyond).astype(np.uint8), np.ones((5, 5), np.uint8))
    return np.asarray(cv2.resize(1 - taken, grey.shape[::-1]), np.uint8)


class Steadier:
    def __init__(self) -> None:
        self._key = self._clear = np.zeros((0, 0), np.uint8)
        self._corners = self._key_edges = np.zeros((0, 1, 2), np.float32)
        self._keyed_s, self._is_lost = -_RENEW_S, False
        self._checked_s = self._moved_s = -_STEADY_S

    def drift(self, t: float, picture: Picture, players: Floats) -> Homography | None:
        """Where the key picture's pixels are in this one, if they have moved. `players` is a coarse map."""
        self._is_lost = False
        is_steady = t - self._moved_s > _STEADY_S and t - self._checked_s < _AGAIN_S
        if is_steady or len(self._corners) < _LEAST_CORNERS:
            return None
        self._checked_s, grey = t, _evened(picture)
        columns, rows = self._corners[:, 0].astype(int).T
        if (np.abs(grey[rows, columns].astype(int) - self._key[rows, columns]) <= 2).mean() > 0.5:
            return None
        stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            self._key, grey, self._corners, self._corners.copy(), winSize=(11, 11), maxLevel=3, criteria=stop
        )
        before, after = self._corners[found[:, 0] > 0], moved[found[:, 0] > 0]
        # While a good share of the corners stay put, it is the things on the table that move.
        if len(before) < _LEAST_CORNERS or (np.abs(after - before).max(axis=(1, 2)) < 0.25).mean() > 0.3:
            return None
        self._moved_s = t
        matrix, agreeing = cv2.estimateAffine2D(before, after, ransacReprojThreshold=0.4)
        is_a_guess = matrix is not None and agreeing.sum() > 0.35 * len(self._corners)
        return self._aligned(grey, players, matrix if is_a_guess else np.eye(2, 3))

    def _aligned(self, grey: Picture, players: Floats, guess: np.ndarray) -> Homography | None:
        """A table has many edges and few corners, and arms drag those about. This costs more, but holds."""
        clear, stop = (
            self._clear & _clear_of(players, grey),
            (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 2e-3),
        )
        try:
            alike, matrix = cv2.findTransformECC(
                self._key_edges,
                _edges(grey),
                guess.astype(np.float32),
                cv2.MOTION_AFFINE,
                stop,
                clear,
                1,
            )
        except cv2.error:
            alike = 0
        self._is_lost = alike < _ALIKE
        return None if self._is_lost else Homography(np.vstack([matrix, (0, 0, 1)]))

    def is_due(self, t: float) -> bool:
        """A key that is taken while the camera is lost would keep the error for good."""
        return t - self._keyed_s >= _RENEW_S + _LOST_S * self._is_lost

    def renew(self, t: float, picture: Picture, players: Floats) -> None:
        self._key, self._keyed_s = _evened(picture), t
        self._clear, self._key_edges = _clear_of(players, self._key), _edges(self._key)
        corners = cv2.goodFeaturesToTrack(self._key, 64, 0.01, 14, mask=self._clear, blockSize=5)
        self._corners = (
            np.zeros((0, 1, 2), np.float32) if corners is None else np.asarray(corners, np.float32)
        )
