"""Reads tiles that lie face up."""

import math
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

import cv2
import numpy as np

from wallwatch_models.faces import FACES, read_faces
from wallwatch_models.runtime import Floats
from wallwatch_models.scene import SceneMap
from wallwatch_models.stacks import Numbers, Places
from wallwatch_vision.geometry.homography import Homography
from wallwatch_vision.perception.cloth import Cloth
from wallwatch_vision.perception.frame import Frame, sample
from wallwatch_vision.perception.likeness import in_logs
from wallwatch_vision.perception.things import PATCH, Things

if TYPE_CHECKING:
    from wallwatch_models.enrolment import Enrolment

_WHITE = np.log([240.0] * 3)
_UNLIKE = 0.25
"""The log of the ratio of two colours."""
_A_BACK = 0.95
"""The chance that what has the backs' colour throughout is no face."""
_PLAIN = 0.9
"""The chance of one face."""


class Faces(Things):
    _APART, _TWINS, _MOST, _FAINTEST, _AGREEING = 0.51, 0.7, 160, 0.35, 0.03
    _LENGTH, _WIDTH_PX, _WINDOW, _STEADY_S = 1.35, 30, 88, math.inf
    _SETTLED_S = 10.0
    """Tiles in a row lose their peaks, but it takes a hand to change one."""

    def __init__(self, cloth: Cloth, enrolment: "Enrolment | None") -> None:
        super().__init__(cloth)
        self._enrolment, self._backs = enrolment, np.zeros(3)
        self._grounds = deque[Numbers](maxlen=9)
        """Of the latest plain faces: they show what white is under this lamp."""

    def note_backs(self, frame: Frame, stacks: Places) -> None:
        self._backs = in_logs(np.median(sample(frame.small, stacks), 0))

    def blanks_among(self, frame: Frame, stacks: Places) -> Places:
        """Those whose tops could be blank faces. The nets often miss one among pale backs."""
        white = np.mean(self._grounds, 0) if self._grounds else _WHITE
        if _unlikeness(white - self._backs) < _UNLIKE * (1 if self._grounds else 2):
            return stacks
        tops = in_logs(sample(frame.small, stacks)).reshape(-1, 3)
        return np.asarray(stacks[_unlikeness(tops - white) < _unlikeness(tops - self._backs)])

    def _are_unlike_backs(self, colours: Numbers) -> np.ndarray:
        """In any light."""
        over_backs = colours - self._backs
        return np.asarray((np.ptp(over_backs, axis=1) > _UNLIKE) | (over_backs.min(1) > 2 * _UNLIKE))

    def _are_white(self, frame: Frame, places: Places) -> list[bool]:
        colours = in_logs(sample(frame.small, places))
        return list(self._are_unlike_backs(colours) & _is_pale(colours))

    def _are_backs(self, grounds: Numbers) -> np.ndarray:
        """A pattern can read as a flower, but a face has a pale ground between its strokes."""
        return np.asarray(~(self._are_unlike_backs(grounds) | _is_pale(grounds) | _is_pale(self._backs)))

    def _read(self, frame: Frame, places: list[complex]) -> Iterator[tuple[complex, Floats]]:
        """Straightened, since a low camera shears them."""
        side = self._WINDOW
        windows = (
            Homography.similarity(1 / self._WIDTH_PX, at - side / 2 / self._WIDTH_PX * (1 + 1j))
            for at in places
        )
        sheet = np.hstack([window.then(frame.plane).cut(frame.image, side) for window in windows])
        spots = [((n + 0.5) * side, side / 2, self._LENGTH * self._WIDTH_PX) for n in range(len(places))]
        chances = read_faces(sheet, spots, self._enrolment, self._are_white(frame, np.array(places)))
        is_back = self._are_backs(grounds := _grounds(frame, np.array(places)))
        chances[is_back] += _A_BACK * (np.eye(chances.shape[1])[-1] - chances[is_back])
        self._grounds.extend(grounds[np.delete(chances, [FACES.index("WD"), -1], 1).max(1) > _PLAIN])
        return zip(places, chances, strict=True)


def may_be_faces(scene: SceneMap) -> np.ndarray:
    """The cells that nothing else explains. A loose tile does, unless it lies flat and hints at a face."""
    reach = np.ones((4, 4), np.uint8)
    dice, faces = (cv2.dilate(each, reach)[1::2, 1::2] for each in (scene.dice, scene.faces))
    loose = np.where(faces > 0.2, scene.standing, scene.loose)
    return np.asarray(np.maximum.reduce([scene.wall, loose, dice - 0.1]) < 0.2)


def _grounds(frame: Frame, places: Places) -> Numbers:
    return in_logs(np.sort(sample(frame.small, places[:, None] + 1.4 * PATCH), 1)[:, -len(PATCH) // 5])


def _is_pale(colours: Numbers) -> np.ndarray:
    return np.asarray(np.ptp(colours, axis=-1) < 2 * _UNLIKE)


def _unlikeness(ratios: Numbers) -> Numbers:
    """Of two colours. A shadow changes their brightness, so that counts for less than their hue."""
    return np.asarray(np.ptp(ratios, axis=-1) + abs(ratios.mean(-1)) / 4)
