"""Shows the scene net each frame another way round, and pools its maps wherever the picture is still.

That has much of the worth of eight looks at the cost of one, and no misreading lasts as long as a hand rests.
"""

import math
from typing import cast

import cv2
import numpy as np

from wallwatch_models.runtime import Floats, Picture
from wallwatch_models.scene import CELL, SIDE, VIEWS, SceneMap, map_scene
from wallwatch_vision.perception.frame import in_half_cells

_FRESH_S, _CHANGE = 1.0, 24
"""A map is used again for so long, unless some pixel has changed by so many levels."""
_MOST = 4
"""The newest map is at least one of so many."""
_REACH = np.ones((8, 8), np.uint8)
"""A change alters the map about a tile away."""


class Pool:
    def __init__(self) -> None:
        self.scene: SceneMap | None = None
        self._t, self._view = -math.inf, 0
        self._tiny = np.zeros((SIDE // 2, SIDE // 2, 3), np.uint8)
        self._counts = np.zeros((SIDE // CELL,) * 2, np.float32)

    def map(self, t: float, small: Picture) -> SceneMap:
        tiny = cast(Picture, cv2.resize(small, None, fx=0.5, fy=0.5))
        if self.scene and t - self._t <= _FRESH_S and cv2.norm(tiny, self._tiny, cv2.NORM_INF) <= _CHANGE:
            return self.scene
        change = np.maximum.reduce(cv2.split(cv2.absdiff(tiny, self._tiny)))
        is_still = cv2.dilate(change, _REACH)[1::2, 1::2] <= _CHANGE
        self._counts = np.minimum(self._counts * is_still + 1, _MOST)
        scene = map_scene(small, self._view)
        if self.scene:
            scene = SceneMap(*_pooled(scene, self.scene, self._counts))
        self.scene, self._t, self._tiny, self._view = scene, t, tiny, (self._view + 1) % VIEWS
        return scene


def _pooled(new: SceneMap, old: SceneMap, counts: Floats) -> list[Floats]:
    """`counts` has how many maps each cell is now the mean of."""
    kept = 1 - 1 / counts
    shares = {len(kept): kept, 2 * len(kept): in_half_cells(kept)}
    return [now + shares[now.shape[-1]] * (before - now) for now, before in zip(new, old, strict=True)]
