"""Frames in, evidence out. What it looks at depends on motion, and never on what the decoder expects."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import replace

from wallwatch_models.runtime import Picture
from wallwatch_models.stacks import HIDDEN, Places
from wallwatch_vision.evidence import FACE_UP, LOWERED, Layout, Look, Thing
from wallwatch_vision.geometry.homography import Homography
from wallwatch_vision.perception.cloth import Cloth
from wallwatch_vision.perception.dice import Dice
from wallwatch_vision.perception.faces import Faces, may_be_faces
from wallwatch_vision.perception.frame import CELL_AREA, CELLS, OUTWARD, Frame, sample
from wallwatch_vision.perception.framing import Framer
from wallwatch_vision.perception.heap import Heap
from wallwatch_vision.perception.pace import Pace
from wallwatch_vision.perception.surveying import Surveyor
from wallwatch_vision.perception.things import Kongs
from wallwatch_vision.perception.tracking import Track
from wallwatch_vision.perception.veils import Veils

if TYPE_CHECKING:
    from wallwatch_models.enrolment import Enrolment

_STRIPS, _PRESSING = 2, 9
"""The most that are read in one frame, and the urgency that the second needs."""
_UPHEAVAL, _UPHEAVAL_S, _SLEEVE_S = 14, 1.5, 6.0
"""So many stacks cannot come or go so quickly in a deal, unless a sleeve has just passed for the cloth."""
_DEALT_FROM, _LOST_S = 3, 30.0
_BEYOND_THE_WALLS = abs(CELLS) > 10
_BY_THE_ROW = ((OUTWARD > 12) & (OUTWARD.max(0) == OUTWARD)).reshape(4, -1).astype(np.float32) * CELL_AREA


class Framed(NamedTuple):
    t: float
    image: Picture
    framer: Framer | None
    """The one that gave the frame, if any has tried."""
    frame: Frame | None


class Perceiver:
    """`wants` and `frame` may run on one thread, a few frames ahead of `see` on another."""

    def __init__(self, enrolment: "Enrolment | None" = None) -> None:
        self._enrolment, self._t, self._pace = enrolment, -math.inf, Pace()
        self.surveyor, self.plane = Surveyor(), Homography.similarity(1)
        self._heap = Heap()
        self._aim(None)

    def _aim(self, framer: Framer | None) -> None:
        self._framer = framer
        self._veils, self._cloth = Veils(self._t), Cloth()
        self.dice, self.faces = Dice(self._cloth), Faces(self._cloth, self._enrolment)
        self._kongs = Kongs(self._cloth)
        self._follow([])

    def _follow(self, tracks: list[Track]) -> None:
        self.tracks, self._standing = tracks, deque[tuple[float, np.ndarray, Places]]()
        self._borne_out_s, self._fewest = self._t, math.inf

    def wants(self, t: float) -> bool:
        return self._pace.wants(t)

    def frame(self, t: float, image: Picture) -> Framed:
        self._pace.take(t)
        if not ((framer := self._framer) and framer.suits(image)):
            return Framed(t, image, None, None)
        if (frame := framer.frame(t, image)) and self.surveyor.is_fitted:
            self._pace.follow_hands(frame)
        return Framed(t, image, framer, frame)

    def see(self, framed: Framed) -> Look:
        t = self._t = framed.t
        had_walls = bool(self.tracks)
        if not (frame := self._frame_of(framed)):
            return Look.blind(t)
        self.plane = frame.plane
        if self._is_upheaval(t) or self._are_walls_lost(frame):
            self._follow([])
        layout = Layout([]) if had_walls and not self.tracks else None
        if found := self.surveyor.see(frame, self.tracks):
            plate, layout = found
            if layout.turn is not None:
                layout = replace(layout, shuffle=self._heap.looks(plate.plane))
                self._aim(Framer(frame.image.shape, plate.plane))
                frame, self.plane = self._frame_of(framed) or frame, plate.plane
            elif layout.walls and not self.tracks:
                self._cloth.renew()
            tracks = [Track(wall, plate.picture, plate.plane, t) for wall in layout.walls]
            self._follow(list(map(Track.going_on_from, tracks, self.tracks)) if layout.is_recount else tracks)
            if tracks:
                self._heap = Heap()
                self.faces.note_backs(frame, _joined(track.places for track in tracks))
        is_dealt_from = sum(track.taken for track in self.tracks) > _DEALT_FROM
        self._read_walls(frame, is_dealt_from, are_new=bool(found))
        if not self.tracks:
            self._heap.see(frame)
        return self._look(frame, layout, is_dealt_from)

    def _frame_of(self, framed: Framed) -> Frame | None:
        """The table may have been found anew since it was framed."""
        if not (framer := self._framer) or not framer.suits(framed.image):
            self.surveyor, self._heap = Surveyor(), Heap()
            self._aim(framer := Framer(framed.image.shape))
        return framed.frame if framed.framer is framer else framer.frame(framed.t, framed.image)

    def _read_walls(self, frame: Frame, is_dealt_from: bool, are_new: bool) -> None:
        standing = [track.standing_places for track in self.tracks]
        gone = _joined(track.places[track.standing < 0.5] for track in self.tracks if is_dealt_from)
        urgencies = [
            track.notice(frame, np.concatenate(standing[:n] + standing[n + 1 :]), gone)
            for n, track in enumerate(self.tracks)
        ]
        for n in np.argsort(urgencies)[::-1][: 4 if are_new else _STRIPS]:
            if urgencies[n] > (0 if urgencies[n] == max(urgencies) or are_new else _PRESSING):
                self.tracks[n].read(frame)

    def _is_upheaval(self, t: float) -> bool:
        if not self.tracks:
            return False
        middles = np.array([track.places.mean() for track in self.tracks])
        standing = np.concatenate([track.standing for track in self.tracks]) > 0.5
        self._standing.append((t, standing, middles))
        while t - self._standing[0][0] > _SLEEVE_S:
            self._standing.popleft()
        before = bisect_left(self._standing, t - _UPHEAVAL_S, key=itemgetter(0))
        _, stood, were_at = self._standing[before]
        # Nor do players push all four walls at once in mid-deal: that is a cut to another table.
        if abs(middles - were_at).min() > 1 and (~stood).sum() > _DEALT_FROM:
            return True
        if (standing != stood).sum() < _UPHEAVAL:
            return False
        ever_stood = np.any([each for _, each, _ in islice(self._standing, before + 1)], 0)
        # Several blocks may have been dealt under hands, and be missed all at once.
        is_sudden = np.concatenate([track.shown_s for track in self.tracks]) > t - 2 * _UPHEAVAL_S
        return bool(np.where(standing, ~ever_stood, stood & is_sudden).sum() >= _UPHEAVAL)

    def _are_walls_lost(self, frame: Frame) -> bool:
        """While any are tracked, only new walls call for a survey, and a strayed plane may show none."""
        shown = sample(frame.scene.wall, _joined(track.standing_places for track in self.tracks)) > 0.5
        # The last few stacks do not look like a wall among the discards, but they go on being drawn.
        if not self.tracks or shown.sum() > len(shown) / 4 or len(shown) < self._fewest:
            self._borne_out_s = frame.t
        self._fewest = min(self._fewest, len(shown))
        return frame.t - self._borne_out_s > _LOST_S

    def _see_dice(self, frame: Frame) -> tuple[Thing, ...]:
        dice = self.dice.see(frame, self._cloth.raised(frame.scene.dice))
        for die in dice:
            if die.chances[-1] < 0.1:
                self._cloth.forget(die.place)
            if frame.t - die.first_s < 0.3:
                self._pace.quicken(frame.t)
        return dice

    def _see_faces(self, frame: Frame, turned_up: Places) -> tuple[Thing, ...]:
        """The stacks net sees a face in a wall that the scene net may not."""
        heat = self._cloth.raised(frame.scene.faces, may_be_faces(frame.scene))
        return self.faces.see(frame, heat, turned_up)

    def _look(self, frame: Frame, layout: Layout | None, is_dealt_from: bool) -> Look:
        t, scene, (fingers, sureness) = frame.t, frame.scene, frame.fingers
        self._veils.see(frame)
        self._cloth.see(frame)
        is_loose, tracks = scene.loose > 0.5, self.tracks
        places = _joined(track.places for track in tracks)
        stacks = np.hstack([np.zeros((LOWERED + 1, 0)), *(track.readings for track in tracks)])
        is_turned_up = stacks[FACE_UP] * stacks[1:HIDDEN].sum(0) > 0.5
        return Look(
            t,
            fingers,
            sureness,
            layout,
            places,
            stacks,
            gaps=np.concatenate([np.zeros(0), *(track.gaps for track in tracks)]),
            dice=self._see_dice(frame) if self.surveyor.is_fitted and not is_dealt_from else (),
            faces=self._see_faces(frame, places[is_turned_up]) if tracks else (),
            kongs=self._kongs.see(frame, frame.kongs) if is_dealt_from else (),
            veiled=self._veils.areas(frame, self.faces.unread) if is_dealt_from else (0, 0, 0, 0),
            stood=tuple((_BY_THE_ROW @ (scene.standing > 0.5).ravel()).tolist()),
            walled=self.surveyor.walled,
            held=float(np.count_nonzero(is_loose & _BEYOND_THE_WALLS) * CELL_AREA),
            heaped=frame.heaped,
            blanks=self.faces.blanks_among(frame, places),
        )


def _joined(places: Iterable[Places]) -> Places:
    return np.concatenate([np.zeros(0, complex), *places])
