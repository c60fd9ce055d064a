"""Finds the table in each picture of a camera that may sway, and has the scene net map it."""

import threading
from typing import cast

import cv2
import numpy as np

from wallwatch_models.runtime import Picture
from wallwatch_models.scene import SIDE, TILE_PX
from wallwatch_vision.geometry.homography import Homography
from wallwatch_vision.perception.frame import Frame, grid
from wallwatch_vision.perception.pooling import Pool
from wallwatch_vision.perception.steadying import Steadier


class Framer:
    def __init__(self, shape: tuple[int, ...], plane: Homography | None = None) -> None:
        """With no `plane`, the table is taken to fill the picture."""
        rows, columns = self.shape = shape[:2]
        guess = Homography.similarity(min(rows, columns) * TILE_PX / SIDE, complex(columns, rows) / 2)
        self._plane, self._steadier, self._framing = plane or guess, Steadier(), threading.Lock()
        self._pool = Pool()

    def suits(self, image: Picture) -> bool:
        """A picture that changes size but not shape still shows the same places."""
        return bool(abs(image.shape[1] / image.shape[0] * self.shape[0] / self.shape[1] - 1) < 0.02)

    def frame(self, t: float, image: Picture) -> Frame | None:
        """None if the picture is blank."""
        if image.shape[:2] != self.shape:
            image = cast(Picture, cv2.resize(image, self.shape[::-1]))
        if _is_blank(image):
            return None
        with self._framing:
            small = self._steadied(t, image)
            scene = self._pool.map(t, small)
            if self._steadier.is_due(t):
                self._steadier.renew(t, small, scene.person)
            return Frame(t, image, self._plane, small, scene)

    def _steadied(self, t: float, image: Picture) -> Picture:
        small = grid(1).then(self._plane).cut(image, SIDE)
        if (last := self._pool.scene) and (drift := self._steadier.drift(t, small, last.person)):
            self._plane = grid(1).inverse().then(drift).then(grid(1)).then(self._plane)
            return grid(1).then(self._plane).cut(image, SIDE)
        return small


def _is_blank(image: Picture) -> bool:
    """A covered lens or a dark room leaves no edges."""
    share = min(1, 48 / min(image.shape[:2]))
    sparse = cv2.resize(image, None, None, share, share, cv2.INTER_NEAREST)
    grey = cv2.blur(cv2.cvtColor(sparse, cv2.COLOR_BGR2GRAY), (2, 2))
    edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return bool(np.count_nonzero(edges > 11) < 0.004 * edges.size)
