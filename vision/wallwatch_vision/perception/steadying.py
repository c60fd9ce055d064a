"""Follows a camera that sways or is bumped."""

import cv2
import numpy as np

from wallwatch_models.runtime import Picture
from wallwatch_vision.geometry.homography import Homography

RENEW_S = 3.0
_LEAST_CORNERS = 10


def _evened(picture: Picture) -> Picture:
    """Grey, and the same whether the lamp is on or off."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    return np.asarray(cv2.convertScaleAbs(grey, alpha=90 / max(4.0, float(grey[::8, ::8].mean()))), np.uint8)


class Steadier:
    def __init__(self) -> None:
        self._key: Picture | None = None
        self._corners = np.zeros((0, 1, 2), np.float32)
        self._keyed_s = -RENEW_S

    def drift(self, picture: Picture) -> Homography | None:
        """Where the key picture's pixels are in this one, if they have moved."""
        if self._key is None or len(self._corners) < _LEAST_CORNERS:
            return None
        grey = _evened(picture)
        columns, rows = self._corners[:, 0].astype(int).T
        if (np.abs(grey[rows, columns].astype(int) - self._key[rows, columns]) <= 2).mean() > 0.5:
            return None
        stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            self._key,
            grey,
            self._corners,
            self._corners.copy(),
            winSize=(11, 11),
            maxLevel=3,
            criteria=stop,
        )
        before, after = self._corners[found[:, 0] > 0], moved[found[:, 0] > 0]
        # While a good share of the corners stay put, it is the things on the table that move.
        if len(before) < _LEAST_CORNERS or (np.abs(after - before).max(axis=(1, 2)) < 0.1).mean() > 0.3:
            return None
        matrix, agreeing = cv2.estimateAffine2D(before, after, ransacReprojThreshold=0.4)
        if matrix is None or agreeing.sum() < max(_LEAST_CORNERS, 0.35 * len(self._corners)):
            return None
        return Homography(np.vstack([matrix, (0, 0, 1)]))

    def is_due(self, t: float) -> bool:
        return t - self._keyed_s >= RENEW_S

    def renew(self, t: float, picture: Picture, players: Picture) -> None:
        """`players` is a coarse mask of what not to rely on."""
        self._key, self._keyed_s = _evened(picture), t
        # The black beyond the picture's edge moves with the camera.
        beyond = cv2.resize(self._key, players.shape[::-1], interpolation=cv2.INTER_NEAREST) == 0
        free = cv2.resize(1 - cv2.dilate(players | beyond, np.ones((5, 5), np.uint8)), picture.shape[1::-1])
        corners = cv2.goodFeaturesToTrack(self._key, 64, 0.01, 14, mask=free, blockSize=5)
        self._corners = (
            np.zeros((0, 1, 2), np.float32) if corners is None else np.asarray(corners, np.float32)
        )
