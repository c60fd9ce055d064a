"""Keeps counting walls of which one picture left doubt, and says when more is known."""

import numpy as np
from msgspec.structs import replace

from wallwatch_models.stacks import HIDDEN
from wallwatch_vision.evidence import Built
from wallwatch_vision.perception.census import Census, counted
from wallwatch_vision.perception.frame import Frame
from wallwatch_vision.perception.tracking import Track

_SURE, _BORNE_OUT, _SHADED = 0.995, 0.9, 0.05
_MOVED, _NEWS, _READINGS = 0.2, 1.0, 3
"""In tile widths; and in the log odds of a count."""
_WIDEST_GAP = 2
"""In stacks."""


class Recount:
    def __init__(self, walls: list[Built], is_doubted: bool = False) -> None:
        """`is_doubted` if they may have been changed since they were counted."""
        self.walls = walls if is_doubted else [_tempered(wall, walls) for wall in walls]
        self._is_doubted, self._first_lengths = is_doubted, _lengths(walls)
        self._has_changed = False
        self._censuses: list[Census] = []
        self._poses: list[tuple[Track, np.ndarray]] = []

    def is_done(self, is_dealing: bool) -> bool:
        """An odd count may be of a wall whose end has yet to show."""
        is_unread = (
            self._is_doubted and min((each.readings for each in self._censuses), default=0) < _READINGS
        )
        if is_unread or self._has_changed or not (_are_equal(self.walls) or is_dealing):
            return False
        return min(map(_chance, self.walls), default=1) >= _enough(self.walls)

    @property
    def is_counted(self) -> bool:
        return min(map(_chance, self.walls)) > 0.5

    def see(self, frame: Frame, tracks: list[Track], is_dealing: bool) -> list[Built] | None:
        has_moved, walls = self._notice_moves(tracks, is_dealing), list(self.walls)
        lengths = _lengths(walls)
        is_doubted = self._is_doubted | (lengths < np.median(lengths))
        # A wall that is sure is read once, for the sake of its neighbours' corners.
        is_sure = [
            _chance(wall) > _SURE and (is_dealing or not doubted)
            for wall, doubted in zip(walls, is_doubted, strict=True)
        ]
        has_read = [
            not (moved or (sure and own.readings)) and own.see(frame, is_dealing)
            for own, moved, sure in zip(self._censuses, has_moved, is_sure, strict=True)
        ]
        for n in range(len(walls)):
            if (has_read[n] or (self._has_changed and not has_moved[n])) and not is_sure[n]:
                walls[n] = self._recounted(walls, n, is_dealing)
        is_news = any(new is not old for new, old in zip(walls, self.walls, strict=True))
        self._has_changed, self.walls = self._is_doubted and is_news, walls
        return walls if is_news else None

    def _recounted(self, walls: list[Built], n: int, is_dealing: bool) -> Built:
        if not (new := counted(self._censuses, n)):
            return walls[n]
        new = new if self._censuses[n].readings >= _READINGS else _tempered(new, walls)
        # Walls grow as more of them shows. One that seems to shrink is being dealt from, or pushed,
        # unless it was too long or its stacks have gone to another.
        lengths = _lengths(walls)
        usual, lost = np.median(lengths), lengths[n] - len(new.places)
        is_moved = lost <= 2 and (lengths[n] > usual or (lengths > self._first_lengths).any())
        may_shrink = _chance(walls[n]) < _BORNE_OUT or (self._is_doubted and is_moved)
        may_shrink &= usual - len(new.places) <= (0 if is_dealing else 2)
        return new if (lost <= 0 or may_shrink) and _is_news(new, walls[n], _enough(walls)) else walls[n]

    def _notice_moves(self, tracks: list[Track], is_dealing: bool) -> list[bool]:
        """The census of a wall that has moved starts again, unless tiles may have gone from it."""
        pitch = float(np.median(np.concatenate([abs(np.diff(wall.places)) for wall in self.walls])))
        if not self._censuses:
            self._censuses = [Census(track.places, pitch) for track in tracks]
            self._poses = [(track, track.places) for track in tracks]
        has_moved = []
        for n, (track, (posed, places)) in enumerate(zip(tracks, self._poses, strict=True)):
            moved = abs(track.places - (places if track is posed else track.built.places)).max() > _MOVED
            if moved and not (is_dealing and (track.standing < 0.5).any()):
                self._censuses[n], self._poses[n], moved = (
                    Census(track.places, pitch),
                    (track, track.places),
                    False,
                )
            has_moved.append(moved)
        return has_moved


def _lengths(walls: list[Built]) -> np.ndarray:
    return np.array([len(wall.places) for wall in walls])


def _are_equal(walls: list[Built]) -> bool:
    return len({len(wall.places) for wall in walls}) <= 1


def _enough(walls: list[Built]) -> float:
    """The chance from which a count stands. Four equal ones bear each other out."""
    return _BORNE_OUT if _are_equal(walls) else _SURE


def _chance(wall: Built) -> float:
    return float(wall.counts[len(wall.places)])


def _tempered(wall: Built, walls: list[Built]) -> Built:
    """A wall that is pushed leaves a ghost in the plate, so an odd length must be seen again."""
    is_odd = sum(len(other.places) == len(wall.places) for other in walls) < 3
    is_odd &= any(len(other.places) != len(wall.places) and _chance(other) > 0.5 for other in walls)
    return replace(wall, counts=0.8 * wall.counts + 0.2 / len(wall.counts)) if is_odd else wall


def _is_news(new: Built, old: Built, enough: float) -> bool:
    """It is surer, or shows more of a wall that is still partly hidden."""
    now, before = (
        np.log(chance / (1 - chance)) for chance in np.clip([_chance(new), _chance(old)], 1e-3, 0.999)
    )
    if len(new.places) == len(old.places):
        return bool(now > before + _NEWS or (_chance(new) > _BORNE_OUT > _chance(old)))
    # With a hand over the gap, a wall that is being broken seems to have grown.
    grown = len(new.places) - len(old.places)
    if _chance(old) > enough and 0 < grown <= _WIDEST_GAP and new.heights[HIDDEN].max() > _SHADED:
        return False
    return bool(now > min(before, np.log(_SURE / (1 - _SURE))) + _NEWS / 2 or grown > (before >= 0))
