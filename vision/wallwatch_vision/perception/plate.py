"""A clean plate: the latest picture, with what the players hide filled in from earlier ones."""

from typing import cast

import cv2
import numpy as np

from wallwatch_models.runtime import Picture
from wallwatch_models.scene import CELL
from wallwatch_vision.geometry.homography import Homography
from wallwatch_vision.perception.frame import Frame, grid

_COARSE = 4


class Plate:
    def __init__(self, frame: Frame) -> None:
        self.t, self.picture, self.plane = frame.t, frame.image, frame.plane
        self.unseen = _players(frame) > 0
        """The scene's cells in which it still shows a player."""

    def add(self, frame: Frame) -> None:
        rows, columns = frame.image.shape[:2]
        players, picture = _players(frame), frame.image.copy()
        self.unseen &= players > 0
        to_mask = grid(CELL).then(frame.plane).then(Homography.similarity(1 / _COARSE)).matrix
        mask = cv2.warpPerspective(players, to_mask, (columns // _COARSE + 1, rows // _COARSE + 1))
        mask = cv2.resize(mask, (columns, rows), interpolation=cv2.INTER_NEAREST)
        for left, top, wide, high in map(
            cv2.boundingRect, cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        ):
            part = np.s_[top : top + high, left : left + wide]
            earlier = self.picture[part]
            if frame.plane is not self.plane:
                moved = (
                    self.plane.inverse().then(frame.plane).then(Homography.similarity(1, -left - 1j * top))
                )
                earlier = cast(
                    Picture,
                    cv2.warpPerspective(self.picture, moved.matrix, (wide, high), flags=cv2.INTER_CUBIC),
                )
            cv2.copyTo(earlier, mask[part], picture[part])
        self.t, self.picture, self.plane = frame.t, picture, frame.plane


def _players(frame: Frame) -> Picture:
    """With the darkest of their shadows."""
    return (frame.shaded > 0.3).astype(np.uint8)
