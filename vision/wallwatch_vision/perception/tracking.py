"""Tracks one wall's stacks as they are pushed about, and reads them again wherever the picture changes."""

import numpy as np

from wallwatch_models.runtime import Picture
from wallwatch_models.stacks import CELLS, HIDDEN, Course, Numbers, Places, Reading, read_stacks
from wallwatch_vision.evidence import FACE_UP, LOWERED, Built
from wallwatch_vision.geometry.homography import Homography
from wallwatch_vision.perception import sliding
from wallwatch_vision.perception.frame import Frame, sample
from wallwatch_vision.perception.likeness import PATCH, differ, patches
from wallwatch_vision.perception.original import Original

_WINDOW = 10
"""Stacks read at once."""
_PUSHED, _WIDENED = 1.0, 0.15
_REACH, _DUE_SOON, _AGAIN_S, _IDLY_S, _SELDOM_S = 3.5, 6.5, 0.25, 1.5, 2.8
_CORNER, _LATELY_S, _IN_THE_SHADE, _FEWEST_SLID = 0.65, 3.0, 0.15, 2.5
_HANDFUL, _AT_ONCE_S, _OFF_THE_WALL = 4, 1.2, 1.0
_OUTWARD, _BESIDE, _ENDS_S, _STALE = np.array([-1.1, 1.1]), 1.1, 0.6, 10
_GIVEN_UP, _NOT_YET_GONE = 0.1, 0.3
_SETTLING_S = 2.0
"""A wall may be found while it is still rising out of the table. One that is touched has risen."""
_BARE, _UNSEEN = np.eye(LOWERED + 1)[[0, HIDDEN], :, None]


class Track:
    """Its own coordinates run along the wall and across it, in pitches."""

    def __init__(self, built: Built, whole: Picture, plane: Homography, t: float) -> None:
        self._settled_s, self._others = t + _SETTLING_S, np.zeros(0, complex)
        self.built, run = built, built.places[-1] - built.places[0]
        self._origin, self._step = built.places[0], run / abs(run) * np.median(abs(np.diff(built.places)))
        self._at, count = (built.places - self._origin) / self._step, len(built.places)
        self._original = Original(self._at, self.places, self._step, whole, plane)
        self.standing = np.ones(count)
        """The chance that each stood when it last showed."""
        self._readings, self._cracks = _UNSEEN.repeat(count, 1), np.zeros(count)
        self._patches = self._latest = np.zeros((count, len(PATCH), 3), np.float32)
        self._has_changed = np.ones(count, bool)
        self._read_s, self._due = np.full(count, -np.inf), np.ones(count, int)
        """When each was read, and how many more readings it is due."""
        self._again_s = np.full(count, _AGAIN_S)
        """How soon each is read again, while it is handled."""
        self.shown_s, self._has_shown = np.full(count, -np.inf), np.zeros(count, bool)
        """When each was last seen to stand."""
        self._is_covered, self._is_handled = np.zeros(count, bool), np.ones(count, bool)
        self._is_stale, self._was_seen = np.ones(count, bool), np.ones(count, bool)
        self._has_grown, self._ends_read_s = np.zeros(2, bool), -np.inf
        """Whether there is now wall beyond each end."""
        self._is_lone, self._is_unproven = np.zeros((2, count), bool)
        self._was_shaded, self._stood_s, self._may_have_slid = np.zeros(count, bool), np.zeros(count), 0.0

    def going_on_from(self, earlier: "Track") -> "Track":
        """The track of a wall that has been recounted."""
        if earlier.built is self.built:
            return earlier
        distances = abs(self.places[:, None] - earlier.places)
        is_known, nearest = distances.min(1) < 0.5, distances.argmin(1)
        self._settled_s = earlier._settled_s
        self.standing = np.where(is_known, earlier.standing[nearest], 1)
        self._has_shown = is_known & earlier._has_shown[nearest]
        return self

    @property
    def taken(self) -> int:
        """Stacks that were seen to stand, and have gone. Others were only supposed, under a hand."""
        return int(np.count_nonzero(self.standing[self._has_shown] < 0.5))

    @property
    def places(self) -> Places:
        return np.asarray(self._origin + self._step * self._at)

    @property
    def standing_places(self) -> Places:
        return np.asarray(self.places[self.standing > 0.5])

    @property
    def readings(self) -> Numbers:
        unseen = np.maximum(self._is_covered | self._is_stale, _IN_THE_SHADE * self._was_shaded)
        return np.asarray(self._readings + unseen * (_UNSEEN - self._readings))

    @property
    def gaps(self) -> Numbers:
        """The log odds that one has opened after each stack."""
        there = self.readings[2:HIDDEN].sum(0)
        widened = np.diff(self._at.real) - np.diff(self._original.at.real)
        crack = self._cracks[:-1].clip(0.01, 0.98)
        odds = np.where(widened > _WIDENED, np.log(crack / (1 - crack)) + 5 * widened.clip(0, 0.5), -5)
        # A crack that was there all along, or may have been, takes the blame for any slide nearby.
        is_known, is_clear = self.built.heights[HIDDEN] < 0.5, self._was_seen[1:] & self._was_seen[:-1]
        is_new = is_known[1:] & is_known[:-1] & (is_clear | (np.diff(self._original.at.real) < 1 + _WIDENED))
        odds *= self._is_numbered
        return np.append(odds * (np.minimum(there[1:], there[:-1]) > 0.5) * (is_new | (odds < 0)), 0)

    @property
    def _is_numbered(self) -> bool:
        """Either side of a gap may have slid, so which stack is which is known only from an end."""
        ends = self._is_unproven[[0, -1]]
        is_refuted = (self._readings[0, self._is_unproven] > 0.5).any()
        return not (is_refuted or (ends.any() and not self._original.is_in_place[[0, -1]][~ends].any()))

    def notice(self, frame: Frame, others: Places, gone: Places) -> float:
        """Notes what has changed, and says how urgently it wants reading: 0 for not now.

        `others` are the standing stacks of the other walls, and `gone` those of all that have been dealt.
        """
        places, self._others = self.places, others
        self._has_grown = self._grown(frame, places)
        # Hands rest on every wall, but tiles are taken only beside those that have gone.
        is_due_soon = (abs(places[:, None] - gone) < _DUE_SOON).any(1) | (not len(gone))
        # A sleeve or a shadow can pass for the cloth, so one reading is not left to stand for long.
        has_just_gone = (self._readings[0] > 0.5) & (self.standing > _NOT_YET_GONE)
        self._again_s = np.where(is_due_soon | has_just_gone, _AGAIN_S, _SELDOM_S)
        self._latest = patches(frame.small, places, self._step)
        self._has_changed = has_changed = differ(self._latest, self._patches)
        # Tiles that are put back go beside those that stand.
        is_in_use = (
            np.convolve((self.standing > 0.1) | (frame.t - self._stood_s < _LATELY_S), np.ones(5), "same") > 0
        )
        is_touched = frame.is_touched(places, _REACH) & is_in_use
        self.shown_s[~has_changed & (self._readings[1:HIDDEN].sum(0) > 0.5)] = frame.t
        self._is_covered = ((sample(frame.scene.person, places) > 0.85) | ~frame.shows(places)) & is_in_use
        # A lowered tile can be taken with no change to its stack.
        is_handled = is_touched & (has_changed | self._is_covered | (self._readings[LOWERED] > 0.5))
        is_handled |= has_just_gone | (self._was_shaded & (sample(frame.shaded, places) < 0.3))
        self._settled_s = -np.inf if is_touched.any() else self._settled_s
        self._is_handled |= is_handled | (has_changed & (frame.t < self._settled_s))
        self._is_stale |= is_touched & self._is_covered
        self._due = np.maximum(
            self._due, np.where(is_handled, 1 + is_touched, has_changed & (self.standing > 0.1))
        )
        return float(self._urgency(frame.t).sum()) + _STALE * self._are_ends_due(frame.t)

    def _grown(self, frame: Frame, places: Places) -> np.ndarray:
        """A wall that slides by a whole stack looks as it did, but for the cloth beyond its end."""
        beyond = places[[0, -1]] + self._step * _OUTWARD
        tiles = sample(frame.scene.wall, beyond) + sample(frame.scene.loose, beyond)
        has_grown = (tiles > 0.6) & (self.standing[[0, -1]] > 0.5)
        if has_grown.any() and (has_grown := has_grown & ~self._is_anothers(beyond, _BESIDE)).any():
            has_grown &= self._original.has_changed_at(frame, beyond)
        return np.asarray(has_grown)

    def _are_ends_due(self, t: float) -> bool:
        return bool(self._has_grown.any()) and t - self._ends_read_s > _ENDS_S

    def _is_anothers(self, places: Places, within: float) -> np.ndarray:
        return np.asarray((abs(places[..., None] - self._others) < within).any(-1))

    def _urgency(self, t: float) -> Numbers:
        waited = np.minimum(t - self._read_s, 3)
        is_due = (self._due > 0) & ~self._is_covered
        is_due &= self._is_stale | (waited > np.where(self._is_handled, self._again_s, _IDLY_S))
        return np.asarray(
            is_due * np.where(self._is_stale, _STALE, np.where(self._is_handled, 3, 0.1 * waited))
        )

    def read(self, frame: Frame) -> None:
        self._original.compare(frame, self._grown(frame, self._original.places))
        self._move_to(self._at)
        self._follow_a_push(frame)
        along, urgency = self._at.real, self._urgency(frame.t) + 1e-9
        middle = np.average(along, weights=urgency * (abs(along - along[urgency.argmax()]) < _WINDOW / 2))
        is_spread = (urgency > 1).any() and np.ptp(along[urgency > 1]) > _WINDOW
        is_whole = is_spread or self._may_have_slid or self._are_ends_due(frame.t)
        if is_whole or not self._read(frame, middle - _WINDOW / 2, middle + _WINDOW / 2, False):
            self._read(frame, along[0] - 3, along[-1] + 3, True)
            self._ends_read_s = frame.t
        # From another place, a wall shows other sides of itself.
        moved = self._at - self._original.at
        is_clear = not (self._was_shaded | self._has_changed & (self._read_s < frame.t)).any()
        was_pushed = abs(moved).max() > _PUSHED and self.readings[2].min() > 0.5
        # A new picture would forget a gap. A wall that rises has none, though it grows as it nears the lens.
        was_pushed &= abs(np.diff(moved.real)).max() < _WIDENED
        # Beside a picture of itself half risen, a stack may seem to be of any height.
        has_risen = frame.t < self._settled_s and not self._original.is_in_place.all()
        has_risen &= self.readings[1:HIDDEN].sum(0).min() > 0.5
        if is_clear and (has_risen or was_pushed):
            self._original = Original(self._at, self.places, self._step, frame.image, frame.plane)

    def _move_to(self, at: Places) -> None:
        before, self._at = self._at, self._original.anchored(at)
        if abs(self._at - before).max() > 0.3:
            self._is_stale[:], self._due[:] = True, 2

    def _follow_a_push(self, frame: Frame) -> None:
        has_stood = (self.standing > 0.5) | (frame.t - self._stood_s < _LATELY_S)
        is_clear = has_stood & (sample(frame.shaded, self.places) < 0.3)
        is_bare = is_clear & self._has_changed & (sample(frame.scene.wall, self.places) < 0.4)
        own, standing = np.flatnonzero(is_clear), (self.standing[is_clear] > 0.5).sum()
        if is_bare.sum() >= np.clip(standing, 2, 3) and len(own) > has_stood.sum() / 2:
            tried = sliding.pushed(self.places[own], self._step)
            fits = sample(frame.scene.wall, tried)
            # Nothing is gained by landing on another wall.
            fits = np.where(self._is_anothers(tried, _BESIDE), np.minimum(fits, fits[len(fits) // 2]), fits)
            if (asides := sliding.push(fits.sum(1), tried, self._step, standing)).any():
                line = np.polyfit(self._at.real[own], asides, 1)
                self._move_to(self._at + 1j * np.polyval(line, self._at.real))

    def _read(self, frame: Frame, start: float, stop: float, is_whole: bool) -> bool:
        """A slide is believed only with both ends of the wall in the strip."""
        along, order = np.arange(start, stop + 0.5), self._at.real.argsort()
        # The net says how far aside the wall is from any smooth line.
        line = along + 1j * np.interp(
            along + np.arange(-2, 3)[:, None], *self._at[order, None].view(float).T
        ).mean(0)
        as_built = line + (self._original.at - self._at)[abs(along[:, None] - self._at.real).argmin(1)]
        course = self._course(frame.plane, line)
        reading = read_stacks(
            course.cut(frame.image, is_quick=True),
            self._course(self._original.plane, as_built).cut(self._original.picture, is_quick=True),
            1,
        )
        knots = (np.arange(len(reading.aside)) + 0.5) / CELLS
        places = frame.plane.inverse()(course.at(knots, reading.aside.astype(float)))
        # In a closed corner, the net may give an end to the other wall. One that looks as built has not gone.
        ends = self._original.places[[0, -1]][self._original.is_in_place[[0, -1]]]
        is_as_built = (abs(places[:, None] - ends) < 0.5).any(1)
        reading.heights[2, is_as_built] += reading.heights[0, is_as_built]
        reading.heights[0, is_as_built] = 0
        heights = np.where(sample(frame.shaded, places) > 0.5, _UNSEEN[: HIDDEN + 1], reading.heights)
        is_anothers = self._is_anothers(places, _CORNER) & ~is_as_built
        heights = np.where(is_anothers, _BARE[: HIDDEN + 1], heights)
        sure = reading._replace(heights=heights.astype(np.float32))
        moves = self._moves(frame.t, start + knots, ((places - self._origin) / self._step).imag, sure)
        moves = self._original.anchored(self._at + moves) - self._at
        # A striped sleeve can pass for the wall in a strip, but not in the scene.
        before, after = sample(frame.scene.wall, self.places + self._step * np.outer([0, 1], moves))
        moves *= (before - after) @ self.standing < _OFF_THE_WALL
        if abs(moves).max() > 0.25 and not is_whole:
            return False
        # Seams cannot tell a slide by a whole stack, and one end can be misread, so that must be seen twice.
        slid, is_dealt_from = moves.real[abs(moves.real).argmax()], (self.standing < 0.5).any()
        is_doubtful = abs(slid) > 0.6 and (is_dealt_from or abs(slid - round(slid)) < 0.25)
        is_doubtful &= abs(slid - self._may_have_slid) > 0.25 and not self._has_grown[int(slid > 0)]
        self._may_have_slid = slid * is_doubtful
        if is_whole and not is_doubtful:
            self._at += moves
            outward = moves.real[[0, -1]] * np.sign(_OUTWARD)
            self._is_unproven[[0, -1]] |= (outward > 0.3) & (self.standing[[0, -1]] > 0.5)
        if abs(self._at - self._original.at).max() < sliding.UNMOVED:
            self._at = self._original.at.copy()
        self._note(frame, start + knots, reading, has_moved=abs(moves).max() > 0.45)
        return True

    def _course(self, plane: Homography, line: Places) -> Course:
        places = self._origin + self._step * line
        return Course(plane(places), plane.scale(places))

    def _moves(self, t: float, cells: Numbers, asides: Numbers, reading: Reading) -> Places:
        """A stack that has gone moves with the nearest that has not, but slides with none across a gap."""
        own = np.flatnonzero(
            (t - self._stood_s < _LATELY_S) | (self.standing > 0.5) | ((self.standing < 0.5).sum() <= 2)
        )
        if len(own) < 2:
            return np.zeros(len(self._at), complex)
        at, has_grown = self._at[own], bool(self._has_grown.any())
        known = self.standing, self._was_seen, self._original.is_in_place, self._is_lone, self._is_unproven
        shifts = sliding.shifts(
            sliding.Tracked(at.real, *(each[own] for each in known)), cells, reading, has_grown
        )
        along = at.real + shifts
        weights = np.interp(along, cells, reading.heights[1:HIDDEN].sum(0), 0, 0) ** 2
        is_far = abs(shifts) > 0.6
        was_parted, is_parted = (
            abs(np.diff(x - self._original.at.real[own])).sum() for x in (at.real, along)
        )
        is_few = weights[is_far].sum() < _FEWEST_SLID - has_grown and is_parted > was_parted - 0.5
        if is_far.any() and (self.standing < 0.5).any() and is_few:
            along, shifts = at.real, np.zeros(len(own))  # the last stacks of a wall are too easily confused
            weights = np.interp(along, cells, reading.heights[1:HIDDEN].sum(0), 0, 0) ** 2
        offs = np.interp(along, cells, asides) - at.imag
        across = sliding.nudges(along, offs, weights, self.standing[own] > 0.5)
        nearest = abs(np.arange(len(self._at))[:, None] - own).argmin(1)
        lengths = sliding.lengths(self._at.real)
        return np.asarray(shifts[nearest] * (lengths == lengths[own[nearest]]) + 1j * across[nearest])

    def _note(self, frame: Frame, cells: Numbers, reading: Reading, has_moved: bool) -> None:
        if has_moved:  # it was read beside the wrong part of the earlier picture
            self._is_stale[:], self._due[:] = True, 1
            return
        t, along = frame.t, self._at.real
        is_read = (along > cells[0] + 1) & (along < cells[-1] - 1)
        around = along[is_read] + np.array([[-0.2], [0], [0.2]])
        rows = np.array([np.interp(around, cells, row).mean(0) for row in (*reading.heights, *reading.marks)])
        # Another stack may have slid into the place of one that has gone.
        is_usurped = (
            (abs(along[:, None] - along) < 0.6) & (self.standing > self.standing[:, None] + 0.5)
        ).any(1)
        self._readings[:, is_read] = np.where(is_usurped[is_read], _BARE, rows)
        # No hand lifts so many at once: a head, or a sleeve, has been taken for the cloth.
        has_gone = is_read & (self._readings[0] > 0.5) & (t - self.shown_s < _AT_ONCE_S)
        if has_gone.sum() > _HANDFUL:
            self._readings[:, has_gone], self._due[has_gone] = _UNSEEN, 3
        self.shown_s[is_read & (self._readings[1:HIDDEN].sum(0) > 0.5)] = t
        self._was_shaded[is_read] = sample(frame.shaded, self.places[is_read]) > 0.5
        self._has_shown |= (self.shown_s == t) & ~self._was_shaded
        self._readings[FACE_UP, is_read & self._was_shaded] *= 0.5  # a nail, or a tile that is carried
        hidden, there = self._readings[HIDDEN], self._readings[1:HIDDEN].sum(0)
        self._stood_s[self.standing > 0.5] = t
        self.standing += 0.6 * (is_read & ~self._was_shaded) * (there - (1 - hidden) * self.standing)
        self._is_unproven &= (self.standing > _GIVEN_UP) & ((self.shown_s < t) | self._was_shaded)
        self._was_seen[is_read] = ((hidden < 0.5) & ~self._was_shaded)[is_read]
        is_plain = is_read & self._was_seen & (not self._may_have_slid)
        self._is_lone[is_plain] = self._readings[1, is_plain] > 0.5
        between = (along[1:] + along[:-1]) / 2 + np.array([[-0.1], [0], [0.1]])
        is_between = is_read[1:] & is_read[:-1]
        self._cracks[:-1][is_between] = np.interp(between, cells, reading.heights[0]).max(0)[is_between]
        self._patches = np.where(is_read[:, None, None], self._latest, self._patches)
        self._read_s[is_read], self._due[is_read] = t, np.maximum(self._due[is_read] - 1, 0)
        self._is_handled &= self._due > 0
        self._is_stale &= ~is_read | self._is_covered
