"""Remembers how the table looked at first, so that printing and things left lying are not taken for news."""

import cv2

from wallwatch_vision.frame import Frame, Grid

_PIXELS = 10
"""Across one thing."""
_PATCH, _SLACK = 12, 2
_ALIKE = 0.8


class Backdrop:
    def __init__(self, frame: Frame, centre: complex, reach: float, size: float) -> None:
        """`size` is the width of the things that will be asked about."""
        self.t, self._step = frame.t, size / _PIXELS
        grid, side = Grid(centre - reach * (1 + 1j), self._step), round(2 * reach / self._step)
        self._then = Frame(frame.t, frame.cut(grid, (side, side)), grid.inverse())

    def is_unchanged(self, frame: Frame, place: complex) -> bool:
        """By correlation, which a shadow or a dimmed lamp leaves alone."""
        then, now = (
            cv2.cvtColor(
                each.cut(Grid(place - self._step * side / 2 * (1 + 1j), self._step), (side, side)),
                cv2.COLOR_BGR2GRAY,
            )
            for each, side in ((self._then, _PATCH + 2 * _SLACK), (frame, _PATCH))
        )
        return bool(cv2.matchTemplate(then, now, cv2.TM_CCOEFF_NORMED).max() > _ALIKE)
