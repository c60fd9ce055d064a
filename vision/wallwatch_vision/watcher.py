"""Frames in, events out."""

import math
from typing import TYPE_CHECKING

import cv2
import numpy as np

from wallwatch_engine.events import Blind, Clear, Deal, End, Event
from wallwatch_models import scene
from wallwatch_models.runtime import Picture
from wallwatch_vision.chairs import TABLE_PITCHES
from wallwatch_vision.counting import Count
from wallwatch_vision.following import Following
from wallwatch_vision.frame import Frame, Grid
from wallwatch_vision.framing import Framing
from wallwatch_vision.glance import Glance, Window
from wallwatch_vision.lines import are_alike, square_of, wall_lines
from wallwatch_vision.steadying import Steadier
from wallwatch_vision.survey import Survey
from wallwatch_vision.telling import Telling
from wallwatch_vision.unfollowed import Unfollowed
from wallwatch_vision.view import View
from wallwatch_vision.viewing import view_of

if TYPE_CHECKING:
    from wallwatch_models.enrolment import Enrolment

LONGEST_WAIT_S = 2.6
"""No event is held back longer than this for an earlier one."""
_FRAME_S, _CALM_FRAME_S = 0.085, 0.185
_DROPPED_S = 0.5
"""A hand can come and go in a longer gap between frames."""
_SEARCH_ROWS = (360, 360, 360, 480, 360, 360, 360, 280)
"""The picture's shorter side while searching, in turn, in case the table is far or near."""
_DEALING_PITCH_PX = 6.8
"""Once the dice are done with, a coarser glance will do."""
_RUINS_S = 0.7
_NEW_WALLS_S = 1.0


class Watcher:
    def __init__(self, east: str | None = None, enrolment: "Enrolment | None" = None) -> None:
        self._enrolment = enrolment
        self._telling = Telling(east)
        self.following: Following | None = None
        self._unfollowed = Unfollowed()
        self._survey, self._framing = Survey(), Framing()
        self._camera, self._steadier = Grid(), Steadier()
        self._window: Window | None = None
        self._glanced: tuple[float, Picture, Glance] | None = None
        self._shape: tuple[int, ...] = ()
        self._searches = 0
        self._t = self._survey_s = -math.inf
        self._standing_s = 0.0
        self._is_blind = False

    @property
    def settled_s(self) -> float:
        """Every event up to this time has been given."""
        return self._telling.told_s

    @property
    def view(self) -> View:
        if self.following is None:
            return View(blind=self._is_blind, out_of_view=self._framing.out_of_view)
        return view_of(self.following, self._camera, self._is_blind, self._telling.east)

    def wants(self, t: float) -> bool:
        is_busy = self.following is not None and self.following.is_busy(self._t)
        return t - self._t >= (_FRAME_S if is_busy else _CALM_FRAME_S)

    def see(self, t: float, image: Picture) -> list[Event]:
        if self.following and t - self._t > _DROPPED_S and not self._is_blind:
            self.following.lose_sight(t)
            self._telling.add(Blind(self._t, t))
        self._t = t
        self._fit(image.shape[:2])
        frame = Frame(t, image, self._camera)
        self._note_blindness(t, _is_blank(image))
        if self._is_blind:
            self._standing_s = t
        elif self.following and self._window:
            self._follow(frame, self.following, self._window)
        else:
            self._search(frame)
        if self.following is None:
            return self._telling.tell(t)
        unsure_s = self.following.dealing.unsure_since(t)
        waiting_s = min(self.following.waiting_since(t), unsure_s, t)
        return self._telling.tell(max(waiting_s, t - LONGEST_WAIT_S), unsure_s)

    def finish(self) -> list[Event]:
        if self.following:
            self._telling.add(*self.following.finish(self._t))
        return self._telling.tell(max(0.0, self._t))

    def _fit(self, shape: tuple[int, ...]) -> None:
        """A picture that changes size but not shape still shows the same places."""
        if self._shape and shape != self._shape:
            zoom = shape[0] / self._shape[0]
            if abs(shape[1] / self._shape[1] / zoom - 1) < 0.02:
                self._camera = self._camera.then(Grid(0, zoom))
            else:
                self._end(self._t)
        self._shape = shape

    def _note_blindness(self, t: float, is_blind: bool) -> None:
        if is_blind != self._is_blind:
            self._is_blind = is_blind
            self._telling.add(Blind(t, None) if is_blind else Clear(t))
        if is_blind and self.following:
            self.following.lose_sight(t)

    def _search(self, frame: Frame) -> None:
        rows, columns = frame.image.shape[:2]
        step = min(rows, columns) / _SEARCH_ROWS[self._searches % len(_SEARCH_ROWS)]
        frame.camera = self._camera = Grid()
        # A table is square, so the ends of a very wide picture cannot hold it all.
        reach = complex(min(columns, 2.4 * rows), min(rows, 2.4 * columns)) / 2
        window = Window.around(complex(columns, rows) / 2 - reach, complex(columns, rows) / 2 + reach, step)
        glance = Glance(window.cut(frame), window.grid)
        lines = wall_lines(glance)
        square = square_of(lines) or (square_of(wall_lines(glance, True)) if len(lines) > 2 else None)
        self._framing.see(lines, complex(columns, rows))
        if self._searches % 4 < 3:
            self._telling.add(*self._unfollowed.see(frame.t, glance, lines, step * 8.5))
        if square is None:
            self._searches += 1
        elif (counts := self._survey.see(frame, glance, square)) and _could_be_whole(counts, glance):
            self._begin(frame, glance, counts)

    def _begin(self, frame: Frame, glance: Glance, counts: list[Count]) -> None:
        t = self._standing_s = frame.t
        self.following = Following(frame, counts, glance, self._enrolment)
        self._telling.add(
            *self._unfollowed.close(t),
            Deal(t, complete=False),
            *self._unfollowed.shuffle(t),
            *self.following.opening(),
        )
        self._unfollowed, self._survey, self._framing = Unfollowed(), Survey(), Framing()
        self._aim(frame, self.following, scene.PITCH)

    def _aim(self, frame: Frame, following: Following, pitch_px: float) -> None:
        """Frames the table so that a tile is `pitch_px` wide."""
        centre, pitch = following.ring.centre, following.ring.pitch
        reach = TABLE_PITCHES * pitch
        low, high = self._camera.back(0), self._camera.back(complex(*frame.image.shape[1::-1]))
        self._window = Window.around(
            complex(max(low.real, centre.real - reach), max(low.imag, centre.imag - reach)),
            complex(min(high.real, centre.real + reach), min(high.imag, centre.imag + reach)),
            pitch / pitch_px,
        )
        self._steadier, self._glanced = Steadier(), None

    def _end(self, t: float) -> None:
        if self.following:
            self._telling.add(*self.following.held_back(), End(t))
        self.following, self._searches, self._survey = None, 0, Survey()

    def _follow(self, frame: Frame, following: Following, window: Window) -> None:
        t, glance = frame.t, self._glance(frame, window)
        was_dealing = following.is_dealing
        self._telling.add(*following.see(frame, glance))
        if following.is_dealing and not was_dealing:
            self._aim(frame, following, _DEALING_PITCH_PX)
            self._glance(frame, self._window or window)
        if not following.is_in_ruins:
            self._standing_s = t
        elif t - self._standing_s > _RUINS_S:
            self._end(t)
            return
        if t < self._survey_s or not (following.wants_recount or following.is_well_dealt):
            return
        square = square_of(wall_lines(glance))
        if square and following.is_well_dealt and not are_alike(square):
            square = None
        self._survey_s = t + (_CALM_FRAME_S if square or not following.is_dealing else _NEW_WALLS_S)
        counts = self._survey.see(frame, glance, square) if square else None
        if counts and not following.is_dealing:
            self._survey = Survey()
            self._telling.add(*following.recount(frame, counts))
        elif counts and _could_be_whole(counts, glance):
            self._end(t)
            self._begin(frame, glance, counts)

    def _glance(self, frame: Frame, window: Window) -> Glance:
        picture = window.cut(frame)
        if drift := self._steadier.drift(picture):
            frame.camera = self._camera = (
                window.grid.inverse().then(drift).then(window.grid).then(self._camera)
            )
            picture = window.cut(frame)
        small = np.asarray(cv2.resize(picture, None, fx=0.5, fy=0.5), np.uint8)
        if (
            self._glanced
            and frame.t - self._glanced[0] < 1
            and cv2.norm(small, self._glanced[1], cv2.NORM_INF) < 24
        ):
            return self._glanced[2]
        glance = Glance(picture, window.grid)
        self._glanced = frame.t, small, glance
        if self._steadier.is_due(frame.t):
            self._steadier.renew(frame.t, picture, (glance.reading.person > 0.3).astype(np.uint8))
        return glance


def _is_blank(image: Picture) -> bool:
    """A covered lens or a dark room leaves no edges."""
    sparse = np.ascontiguousarray(image[:: max(1, len(image) // 48), :: max(1, len(image) // 48)])
    grey = cv2.blur(cv2.cvtColor(sparse, cv2.COLOR_BGR2GRAY), (2, 2))
    return bool((cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 11).mean() < 0.004)


def _could_be_whole(counts: list[Count], glance: Glance) -> bool:
    """Walls that are short, while players hold tiles, have been dealt from."""
    stacks = sum(len(counted.columns) for counted in counts)
    held = (glance.reading.tiles > 0.5).sum() * (glance.cell / counts[0].pitch) ** 2
    return stacks >= 72 or (stacks >= 64 and held < 1.5)
