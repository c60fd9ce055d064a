"""A wall as it first stood. A track that has strayed is put back where the wall still looks so."""

import numpy as np

from wallwatch_models.runtime import Picture
from wallwatch_models.scene import SIDE
from wallwatch_models.stacks import Places
from wallwatch_vision.geometry.homography import Homography
from wallwatch_vision.perception.frame import Frame, grid
from wallwatch_vision.perception.likeness import differ, patches, resemble


class Original:
    def __init__(
        self, at: Places, places: Places, step: complex, picture: Picture, plane: Homography
    ) -> None:
        """`at` has its stacks in the track's coordinates, and `places` on the table."""
        self.at, self.places, self.picture, self.plane = at.copy(), places, picture, plane
        self._step, self._small = step, grid(1).then(plane).cut(picture, SIDE)
        self._patches = patches(self._small, places, step)
        self._is_in_line, self.is_in_place = np.zeros((2, len(at)), bool)

    def has_changed_at(self, frame: Frame, places: Places) -> np.ndarray:
        now, first = (patches(each, places, self._step) for each in (frame.small, self._small))
        return np.asarray(differ(now, first) & ~resemble(now, first))

    def compare(self, frame: Frame, has_grown: np.ndarray) -> None:
        """`has_grown` says whether there is now wall beyond each end."""
        now = patches(frame.small, self.places, self._step)
        is_a_run = np.convolve(resemble(now, self._patches), np.ones(3))[1:-1] == 3
        self._is_in_line = np.convolve(is_a_run, np.ones(9))[4:-4] > 0
        # One stack looks like the next, so only from an end does that show that nothing has slid.
        is_same = ~differ(now, self._patches)
        is_same[[0, -1]] &= ~has_grown
        self.is_in_place = np.logical_and.accumulate(is_same) | np.logical_and.accumulate(is_same[::-1])[::-1]

    def anchored(self, at: Places) -> Places:
        at = np.where(self._is_in_line, at.real + 1j * self.at.imag, at)
        # Nor can any other stack have slid into those that are in place.
        room = np.where(self.is_in_place, 0, np.inf)
        least, most = np.maximum.accumulate(-room), np.minimum.accumulate(room[::-1])[::-1]
        return np.asarray(self.at.real + (at - self.at).real.clip(least, most) + 1j * at.imag)
