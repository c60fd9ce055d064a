"""Keeps a few pictures of a shuffle. Until walls stand, it is only a guess where the chairs are."""

from wallwatch_models.runtime import Picture
from wallwatch_models.scene import SIDE, map_scene
from wallwatch_vision.evidence import HEAP, Look
from wallwatch_vision.geometry.homography import Homography
from wallwatch_vision.perception.frame import Frame, grid

_MOST, _APART_S = 24, 0.15
_FAINT = HEAP / 8
"""In square tile widths. At a wrongly guessed size, little of a heap is found."""


class Heap:
    def __init__(self) -> None:
        self._pictures: list[tuple[float, Picture, Homography]] = []
        """The first is from before the heap, if any was."""
        self._apart_s, self._has_shown = _APART_S, False

    def see(self, frame: Frame) -> None:
        own = frame.t, frame.small, frame.plane
        if frame.heaped <= _FAINT:
            self._pictures = self._pictures if self._has_shown else [own]
        elif not self._has_shown or frame.t - self._pictures[-1][0] > self._apart_s:
            self._has_shown = True
            self._pictures.append(own)
        if len(self._pictures) > _MOST:
            self._pictures, self._apart_s = self._pictures[::2], 2 * self._apart_s

    def looks(self, plane: Homography) -> tuple[Look, ...]:
        """At them again, now that the table is known to lie so."""
        return tuple(_look(*each, plane) for each in self._pictures if self._has_shown)


def _look(t: float, picture: Picture, guess: Homography, plane: Homography) -> Look:
    in_picture = plane.then(guess.inverse()).then(grid(1).inverse())
    small = grid(1).then(in_picture).cut(picture, SIDE)
    frame = Frame(t, picture, in_picture, small, map_scene(small))
    return Look(t, *frame.fingers, heaped=frame.heaped)
