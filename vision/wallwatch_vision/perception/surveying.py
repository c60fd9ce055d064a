"""Decides when the walls are worth a survey, which costs as much as fifty frames."""

import math

import cv2
import numpy as np
from msgspec.structs import replace

from wallwatch_models.scene import CELL
from wallwatch_vision.evidence import HEAP, Layout
from wallwatch_vision.perception.frame import CELL_AREA, CELLS, Frame, grid
from wallwatch_vision.perception.plate import Plate
from wallwatch_vision.perception.recount import Recount
from wallwatch_vision.perception.survey import Survey, survey
from wallwatch_vision.perception.tracking import Track

_WALLS, _NEWS, _NEW_WALL = 35.0, 0.8, 14.0
"""In square tile widths: the least wall worth a survey, and how much more calls for another."""
_LOST, _MOST = 8, 72
"""Stacks: that may be hidden, and that the largest set makes."""
_FORGOTTEN_S = 8.0
"""After so long, a wall is news even where one stood before."""
_SETTLE_S, _PLATE_S, _PAUSE_S, _LONGEST_PAUSE_S = 0.5, 0.18, 0.7, 15.0


class Surveyor:
    def __init__(self) -> None:
        self.is_fitted = False
        self.latest = Survey()
        self._walls = np.zeros(CELLS.shape, bool)
        """Where they were last seen."""
        self._known = self._settling = self._walls
        self._stood_s = np.zeros(CELLS.shape)
        self._plate: Plate | None = None
        self._recount: Recount | None = None
        self._news_s, self._surveyed_s, self._pause_s = math.inf, -math.inf, _PAUSE_S

    @property
    def walled(self) -> float:
        return float(self._walls.sum() * CELL_AREA)

    @property
    def _has_walls(self) -> bool:
        """Until the table is fitted, its tiles may be half the size that was guessed."""
        return self.walled > (_WALLS if self.is_fitted else _WALLS / 2)

    def see(self, frame: Frame, tracks: list[Track]) -> tuple[Plate, Layout] | None:
        """A layout, if there is a new one, and a picture of its walls from before they were dealt from."""
        t, is_dealing = frame.t, _is_dealt(tracks)
        self._walls = np.where(frame.scene.person > 0.2, self._walls, frame.scene.wall > 0.5)
        self._stood_s[_widened(self._walls)] = t
        self._known = self._known & (t - self._stood_s < _FORGOTTEN_S)
        if (news := self._news(tracks)) < _NEWS:
            self._news_s = math.inf
        elif self._news_s > t or (self._walls & ~self._settling).sum() * CELL_AREA > 2 * _NEWS:
            self._news_s, self._settling = t, _widened(self._walls)
        if not tracks or (self._recount and self._recount.is_done(is_dealing)):
            self._recount = None
        if tracks and not self._recount and self._news_s == math.inf:
            self._plate = None
            return None
        if not self._plate or frame.heaped > HEAP:
            self._plate = Plate(frame)
        waited = t - self._surveyed_s
        is_due = waited > (self._pause_s if tracks else _PAUSE_S) and t - self._news_s >= _SETTLE_S
        is_due |= not tracks and waited > (self._pause_s if self._has_walls else _LONGEST_PAUSE_S)
        if is_due or (t - self._plate.t > _PLATE_S and not (is_dealing and self._news_s == math.inf)):
            self._plate.add(frame)
        if is_due and tracks and news < _NEW_WALL:
            self._news_s, self._known = math.inf, _widened(self._walls)
            if not self._recount or self._recount.is_counted:
                self._recount = Recount([track.built for track in tracks], is_doubted=True)
        elif is_due:
            return self._survey(self._plate, tracks)
        if self._recount and (walls := self._recount.see(frame, tracks, is_dealing)):
            return self._plate, Layout(walls, is_recount=True)
        return None

    def _news(self, tracks: list[Track]) -> float:
        """How much wall stands where none is known. Once tiles have gone, a stack or two is a player's."""
        fresh = CELLS[self._walls & ~self._known]
        if not tracks:
            return len(fresh) * CELL_AREA / 2 * self._has_walls
        standing = np.concatenate([track.standing for track in tracks]) > 0.5
        stacks = np.concatenate([track.places for track in tracks])[standing]
        reach, least = (1.6, _NEW_WALL) if _is_dealt(tracks) else (0.9, 0)
        untracked = (abs(fresh[:, None] - stacks).min(1, initial=9) >= reach) & (abs(fresh) < 14)
        return float(area if (area := untracked.sum() * CELL_AREA) > least else 0)

    def _survey(self, plate: Plate, tracks: list[Track]) -> tuple[Plate, Layout] | None:
        found = survey(plate, self._walls.astype(np.float32), self.is_fitted)
        stacks = sum(len(wall.places) for wall in found.layout.walls)
        is_worse = stacks < least_to_replace(tracks)
        self._surveyed_s, self._news_s = plate.t, math.inf
        self._pause_s = _PAUSE_S if stacks and not is_worse else min(1.6 * self._pause_s, _LONGEST_PAUSE_S)
        if is_worse:
            return None
        self._known = _widened(self._walls)
        self.latest = found
        # At a wrong size, new walls can pass for players, and so be kept out of the plate.
        is_trusted = self.is_fitted and self._pause_s < _LONGEST_PAUSE_S
        self._plate = plate if is_trusted or found.plane else None
        if not found.plane or not (found.layout.walls or found.layout.turn is not None):
            return None
        if found.layout.turn is not None:
            self._move_to(plate, found)
        self.is_fitted, self._recount = True, Recount(found.layout.walls)
        return plate, replace(found.layout, walls=self._recount.walls)

    def _move_to(self, plate: Plate, found: Survey) -> None:
        """What is remembered of the table takes its new coordinates."""
        assert found.plane
        cells = grid(CELL).then(plate.plane).then(found.plane.inverse()).then(grid(CELL).inverse())
        self._walls, self._known, plate.unseen = (
            cv2.warpPerspective(mask.astype(np.uint8), cells.matrix, CELLS.shape) > 0
            for mask in (self._walls, self._known, plate.unseen)
        )
        plate.plane = found.plane


def least_to_replace(tracks: list[Track]) -> int:
    """Stacks. Hands may hide a part of what is tracked, but a wall that has been lost must be found again."""
    whole, left = sum(len(each.standing) for each in tracks), sum(sum(each.standing > 0.5) for each in tracks)
    whole = min(whole, _MOST)  # or a survey that found too many would keep all true walls out
    # In play the rows can pass for walls, so it takes nearly four whole ones.
    return whole - _LOST if _LOST < left < 2 * whole / 3 else min(whole, int(left) + _LOST)


def _is_dealt(tracks: list[Track]) -> bool:
    return sum(track.taken for track in tracks) > 1


def _widened(mask: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.dilate(mask.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0)
