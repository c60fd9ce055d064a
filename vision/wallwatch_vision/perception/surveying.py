"""Decides when the walls are worth a survey, which costs as much as fifty frames."""

import math

import cv2
import numpy as np
from msgspec.structs import replace

from wallwatch_models.scene import CELL
from wallwatch_vision.evidence import Layout
from wallwatch_vision.perception.frame import CELL_AREA, CELLS, Frame, grid
from wallwatch_vision.perception.plate import Plate
from wallwatch_vision.perception.survey import Survey, survey
from wallwatch_vision.perception.tracking import Track

_WALLS, _NEWS, _NEW_WALL = 35.0, 0.8, 14.0
"""In square tile widths: the least wall worth a survey, and how much more calls for another."""
_SETTLE_S, _PLATE_S, _PAUSE_S, _LONGEST_PAUSE_S, _ANYWAY_S = 0.5, 0.18, 0.7, 5.0, 15.0
_SURE, _BORNE_OUT, _RECOUNT_S = 0.995, 0.92, 1.0


class Surveyor:
    def __init__(self) -> None:
        self.is_fitted = self._is_whole = False
        self.latest = Survey()
        self._walls = np.zeros(CELLS.shape, bool)
        """Where they were last seen."""
        self._known = self._settling = self._walls
        self._plate: Plate | None = None
        self._lengths, self._recount_s = list[int](), math.inf
        self._news_s, self._surveyed_s, self._pause_s = math.inf, -math.inf, _PAUSE_S

    @property
    def walled(self) -> float:
        return float(self._walls.sum() * CELL_AREA)

    def see(self, frame: Frame, tracks: list[Track]) -> tuple[Plate, Layout] | None:
        """A layout, if there is a new one, and the picture that it was found in."""
        t = frame.t
        self._walls = np.where(frame.scene.person > 0.2, self._walls, frame.scene.wall > 0.5)
        if not self._has_news(tracks):
            self._news_s = math.inf
        elif self._news_s > t or (self._walls & ~self._settling).sum() * CELL_AREA > 2 * _NEWS:
            self._news_s, self._settling = t, _widened(self._walls)
        if tracks and _is_dealt(tracks):
            self._recount_s = math.inf
        if tracks and not self.latest.is_partly_hidden and min(self._news_s, self._recount_s) == math.inf:
            self._plate = None
            return None
        if not self._plate:
            self._plate = Plate(frame)
        waited = t - self._surveyed_s
        is_due = waited > self._pause_s and t - self._news_s >= _SETTLE_S
        is_due |= not tracks and waited > _ANYWAY_S
        if is_due or t - self._plate.t > _PLATE_S:
            self._plate.add(frame)
        # Hands are seldom all off the walls, so the moment when the last stack has shown is not to be missed.
        was_whole, self._is_whole = self._is_whole, not (self._plate.unseen & _widened(self._walls)).any()
        is_due |= self.latest.is_partly_hidden and self._is_whole and not was_whole and not _is_dealt(tracks)
        is_due |= t > self._recount_s and (self._is_whole or t > self._recount_s + _LONGEST_PAUSE_S)
        return self._survey(self._plate, tracks) if is_due else None

    def _has_news(self, tracks: list[Track]) -> bool:
        """Whether a wall stands where none is known. Once tiles have gone, a stack or two is a player's."""
        fresh = CELLS[self._walls & ~self._known]
        if not tracks:
            return self.walled > _WALLS and len(fresh) * CELL_AREA > 2 * _NEWS
        standing = np.concatenate([track.standing for track in tracks]) > 0.5
        stacks = np.concatenate([track.places for track in tracks])[standing]
        is_dealt = _is_dealt(tracks)
        is_unsure = min(wall.counts.max() for wall in self.latest.layout.walls) < _SURE
        reach = 1.6 if is_dealt else 0 if is_unsure and self.latest.is_partly_hidden else 0.9
        untracked = (abs(fresh[:, None] - stacks).min(1, initial=9) >= reach) & (abs(fresh) < 14)
        return bool(untracked.sum() * CELL_AREA > (_NEW_WALL if is_dealt else _NEWS))

    def _survey(self, plate: Plate, tracks: list[Track]) -> tuple[Plate, Layout] | None:
        found = survey(plate, self.is_fitted, is_quick=True)
        if not found.is_partly_hidden and _needs_a_closer_look(found.layout):
            closer = survey(plate, self.is_fitted, is_quick=False)
            found = closer if closer.layout.walls else found
        self._surveyed_s, self._news_s, self._recount_s = plate.t, math.inf, math.inf
        lengths, earlier = [len(wall.places) for wall in found.layout.walls], self._lengths
        if len(set(lengths)) > 1 and lengths != earlier and not found.is_partly_hidden:
            # A wall that is being pushed leaves a ghost in the plate, so this must be seen twice.
            walls = [
                replace(wall, counts=0.8 * wall.counts + 0.2 / len(wall.counts))
                for wall in found.layout.walls
            ]
            found = found._replace(layout=replace(found.layout, walls=walls))
            self._lengths, self._recount_s, self._plate = lengths, plate.t + _RECOUNT_S, None
        self._known = _widened(self._walls)
        self._pause_s = (
            min(self._pause_s + _PAUSE_S, _LONGEST_PAUSE_S) if found.is_partly_hidden else _PAUSE_S
        )
        stacks, tracked = (sum(len(wall.places) for wall in walls) for walls in (found.layout.walls, tracks))
        is_hidden_again = found.is_partly_hidden and not self.latest.is_partly_hidden
        if tracks and (
            is_hidden_again
            or stacks < tracked - (9 if not found.is_partly_hidden and self.latest.is_partly_hidden else 0)
        ):
            return None
        self.latest = found
        if not found.plane or not (found.layout.walls or found.layout.turn is not None):
            return None
        if found.layout.turn is not None:
            self._move_to(plate, found)
        self.is_fitted = True
        return plate, found.layout

    def _move_to(self, plate: Plate, found: Survey) -> None:
        """What is remembered of the table takes its new coordinates."""
        assert found.plane
        cells = grid(CELL).then(plate.plane).then(found.plane.inverse()).then(grid(CELL).inverse())
        self._walls, self._known, plate.unseen = (
            cv2.warpPerspective(mask.astype(np.uint8), cells.matrix, CELLS.shape) > 0
            for mask in (self._walls, self._known, plate.unseen)
        )
        plate.plane = found.plane


def _needs_a_closer_look(layout: Layout) -> bool:
    """Four equal counts bear each other out."""
    are_equal = len({len(wall.places) for wall in layout.walls}) == 1
    return any(wall.counts.max() < (_BORNE_OUT if are_equal else _SURE) for wall in layout.walls)


def _is_dealt(tracks: list[Track]) -> bool:
    return sum((track.standing < 0.5).sum() for track in tracks) > 1


def _widened(mask: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.dilate(mask.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0)
