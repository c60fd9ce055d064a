"""Frames in, evidence out. What it looks at depends on motion, and never on what the decoder expects."""

import math
from collections import deque
from typing import TYPE_CHECKING, cast

import cv2
import numpy as np

from wallwatch_models.runtime import Picture
from wallwatch_models.scene import SIDE, TILE_PX, SceneMap, map_scene
from wallwatch_vision.evidence import CHAIRS, LOWERED, Layout, Look
from wallwatch_vision.geometry.homography import Homography
from wallwatch_vision.perception.frame import CELL_AREA, CELLS, Frame, grid
from wallwatch_vision.perception.steadying import Steadier
from wallwatch_vision.perception.surveying import Surveyor
from wallwatch_vision.perception.things import Dice, Faces
from wallwatch_vision.perception.tracking import Track

if TYPE_CHECKING:
    from wallwatch_models.enrolment import Enrolment

_BUSY_FRAME_S, _CALM_FRAME_S, _EARLY_S = 0.1, 0.2, 0.04
"""Frames keep to a schedule, so that any frame rate gives as many."""
_STRIPS, _PRESSING = 2, 9
"""The most that are read in one frame, and the urgency that the second needs."""
_UPHEAVAL, _UPHEAVAL_S, _SLEEVE_S = 14, 1.5, 6.0
"""So many stacks cannot come or go so quickly in a deal, unless a sleeve has just passed for the cloth."""
_VEILED_S, _DEALT_FROM = 1.0, 3
_OUTWARD = (CELLS / CHAIRS[:, None, None]).real
_BEFORE = (_OUTWARD > 9) & (abs(CELLS) < 1.25 * _OUTWARD)
_BY_THE_ROW = ((_OUTWARD > 12) & (_OUTWARD.max(0) == _OUTWARD)).reshape(4, -1).astype(np.float32) * CELL_AREA


class Perceiver:
    def __init__(self, enrolment: "Enrolment | None" = None) -> None:
        self._enrolment, self._t, self._busy_s = enrolment, -math.inf, 0.0
        self._slot_s = -math.inf
        self._shape: tuple[int, ...] = ()
        self._fingers = np.zeros((4, 2), complex)
        self.surveyor = Surveyor()
        self._aim(Homography.similarity(1))

    def _aim(self, plane: Homography) -> None:
        self.plane, self._steadier = plane, Steadier()
        self._mapped: tuple[float, Picture, SceneMap] | None = None
        self._clear_s, self._rows = np.full(CELLS.shape, self._t), np.full(4, 17.0)
        self.dice, self.faces = Dice(), Faces(self._enrolment)
        self._follow([])

    def _follow(self, tracks: list[Track]) -> None:
        self.tracks, self._standing = tracks, deque[tuple[float, np.ndarray, list[complex]]]()

    def wants(self, t: float) -> bool:
        return t >= self._slot_s + self._period_s(t) - _EARLY_S

    def _period_s(self, t: float) -> float:
        return _BUSY_FRAME_S if t < self._busy_s else _CALM_FRAME_S

    def see(self, t: float, image: Picture) -> Look:
        self._slot_s = max(self._slot_s + self._period_s(t), t - _BUSY_FRAME_S / 2)
        self._t, had_walls = t, bool(self.tracks)
        image = self._fitted(image)
        if _is_blank(image):
            return Look.blind(t)
        frame = self._frame(t, image)
        if self._is_upheaval(t):
            self._follow([])
        layout = Layout([]) if had_walls and not self.tracks else None
        if found := self.surveyor.see(frame, self.tracks):
            plate, layout = found
            if layout.turn is not None:
                self._aim(plate.plane)
                frame = self._frame(t, image)
            tracks = [Track(wall, plate.picture, plate.plane) for wall in layout.walls]
            self._follow(list(map(Track.going_on_from, tracks, self.tracks)) if layout.is_recount else tracks)
        urgencies = [track.notice(frame) for track in self.tracks]
        for n in np.argsort(urgencies)[::-1][: 4 if found else _STRIPS]:
            if urgencies[n] > (0 if urgencies[n] == max(urgencies) or found else _PRESSING):
                others = (
                    track.places[track.standing > 0.5] for track in self.tracks if track is not self.tracks[n]
                )
                self.tracks[n].read(frame, np.concatenate([*others]))
        return self._look(frame, layout)

    def _fitted(self, image: Picture) -> Picture:
        """A picture that changes size but not shape still shows the same places."""
        rows, columns = image.shape[:2]
        if self._shape and abs(columns / rows * self._shape[0] / self._shape[1] - 1) < 0.02:
            return (
                image if image.shape == self._shape else cast(Picture, cv2.resize(image, self._shape[1::-1]))
            )
        self._shape, self.surveyor = image.shape, Surveyor()
        self._aim(Homography.similarity(min(rows, columns) * TILE_PX / SIDE, complex(columns, rows) / 2))
        return image

    def _frame(self, t: float, image: Picture) -> Frame:
        small = grid(1).then(self.plane).cut(image, SIDE)
        if self._mapped and (drift := self._steadier.drift(small, self._mapped[2].person)):
            self.plane = grid(1).inverse().then(drift).then(grid(1)).then(self.plane)
            small = grid(1).then(self.plane).cut(image, SIDE)
        tiny = cast(Picture, cv2.resize(small, None, fx=0.5, fy=0.5))
        if not self._mapped or t - self._mapped[0] > 1 or cv2.norm(tiny, self._mapped[1], cv2.NORM_INF) > 24:
            self._mapped = t, tiny, map_scene(small)
        scene = self._mapped[2]
        if self._steadier.is_due(t):
            self._steadier.renew(t, small, scene.person)
        return Frame(t, image, self.plane, small, scene)

    def _is_upheaval(self, t: float) -> bool:
        if not self.tracks:
            return False
        middles = [complex(track.places.mean()) for track in self.tracks]
        self._standing.append((t, np.concatenate([track.standing for track in self.tracks]) > 0.5, middles))
        while t - self._standing[0][0] > _SLEEVE_S:
            self._standing.popleft()
        times, standing, places = map(np.array, zip(*self._standing, strict=True))
        earlier = standing[: (before := np.searchsorted(times, t - _UPHEAVAL_S)) + 1]
        # Nor do players push all four walls at once in mid-deal: that is a cut to another table.
        is_cut = (~earlier[-1]).sum() > _DEALT_FROM and abs(places[-1] - places[before]).min() > 1
        return bool(is_cut or np.where(standing[-1], ~earlier.any(0), earlier[-1]).sum() >= _UPHEAVAL)

    def _look(self, frame: Frame, layout: Layout | None) -> Look:
        t, scene, (fingers, sureness) = frame.t, frame.scene, frame.fingers
        is_known = self.surveyor.is_fitted
        is_dealt_from = sum(track.taken for track in self.tracks) > _DEALT_FROM
        dice = self.dice.see(frame, scene.dice) if is_known and not is_dealt_from else ()
        faces = self.faces.see(frame, scene.faces) if self.tracks else ()
        has_moved = abs(fingers[..., None] - self._fingers[:, None]).min(2) > 0.7
        if (is_known and (has_moved & (sureness > 0.2) & (abs(fingers) < 16)).any()) or any(
            t - d.first_s < 0.3 for d in dice
        ):
            self._busy_s = t + 0.5
        self._fingers, self._clear_s[scene.person < 0.5] = fingers, t
        is_loose, tracks = scene.loose > 0.5, self.tracks
        return Look(
            t,
            fingers,
            sureness,
            layout,
            places=np.concatenate([np.zeros(0, complex), *(track.places for track in tracks)]),
            stacks=np.hstack([np.zeros((LOWERED + 1, 0)), *(track.readings for track in tracks)]),
            gaps=np.concatenate([np.zeros(0), *(track.gaps for track in tracks)]),
            dice=dice,
            faces=faces,
            veiled=self._veiled(t, is_loose) if is_dealt_from else (0, 0, 0, 0),
            stood=tuple((_BY_THE_ROW @ (scene.standing > 0.5).ravel()).tolist()),
            walled=self.surveyor.walled,
            held=float((is_loose & (abs(CELLS) > 10)).sum() * CELL_AREA),
            heaped=frame.heaped,
        )

    def _veiled(self, t: float, is_loose: np.ndarray) -> tuple[float, ...]:
        """Between each chair's row and the walls, where bonus tiles are laid."""
        areas, is_veiled = [], self._clear_s < t - _VEILED_S
        for chair, (before, outward) in enumerate(zip(_BEFORE, _OUTWARD, strict=True)):
            if len(row := outward[before & is_loose]) * CELL_AREA > 4:
                self._rows[chair] = row.mean()
            areas.append(float((outward[before & is_veiled] < self._rows[chair] - 1).sum() * CELL_AREA))
        return tuple(areas)


def _is_blank(image: Picture) -> bool:
    """A covered lens or a dark room leaves no edges."""
    sparse = np.ascontiguousarray(image[:: max(1, len(image) // 48), :: max(1, len(image) // 48)])
    grey = cv2.blur(cv2.cvtColor(sparse, cv2.COLOR_BGR2GRAY), (2, 2))
    return bool((cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 11).mean() < 0.004)
