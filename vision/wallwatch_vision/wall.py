"""Reads one wall from the moment it was counted: when to look, where its stacks are, and how high."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from wallwatch_models.runtime import Picture
from wallwatch_models.upper import upper_chances
from wallwatch_vision import sliding
from wallwatch_vision.counting import Count
from wallwatch_vision.frame import Frame
from wallwatch_vision.glance import Glance
from wallwatch_vision.sighting import WIDE, Sighting
from wallwatch_vision.sliding import wall_beside
from wallwatch_vision.stack import Stack
from wallwatch_vision.standing import HOLD_S, PATIENCE_S, RETURN_S, Standing
from wallwatch_vision.survey import USUAL_STACKS
from wallwatch_vision.tracking import Hand

_REST_S, _IDLE_S = 1.0, 2.5
_GAP = 0.33 * WIDE
_SLID = 2
_NUDGED = 0.17


class Wall(Standing):
    def __init__(self, chair: int, counted: Count, t: float) -> None:
        stacks = [
            Stack(number, column, aside, 2, t, ["L", "U"], t)
            for number, (column, aside) in enumerate(zip(counted.columns, counted.asides, strict=True), 1)
        ]
        for stack in stacks:
            stack.face_up_looks = int(counted.sighting.reading.face_up[round(stack.column)] > 0.5)
        super().__init__(chair, stacks, t)
        self.is_counted = counted.is_countable and self.built == USUAL_STACKS
        self.strip = counted.strip
        self._sighting, self._whole = counted.sighting, counted.sighting.picture
        self._built_steps = np.diff(counted.columns)
        self._last: Picture | None = None
        self._changed_s = t
        self._column_seen_s = np.full(len(counted.sighting.seen), t)

    def is_busy(self, t: float) -> bool:
        return t - self._changed_s < HOLD_S or self.is_unsettled

    @property
    def is_unsettled(self) -> bool:
        strays = [stray for stray in self._strays if self.read_s - stray.since < PATIENCE_S]
        steps = [stack.step for stack in self.stacks if stack.step and self.read_s - stack.step.until < 3]
        return bool(steps or strays or (self._sliding and self.read_s - self._changed_s < HOLD_S))

    def place(self, stack: Stack) -> complex:
        return self.strip.place(stack.column, stack.aside)

    def was_seen(self, column: float, since: float) -> bool:
        return bool(self._column_seen_s[min(max(round(column), 0), len(self._column_seen_s) - 1)] >= since)

    def see(self, frame: Frame, glance: Glance, hands: list[Hand], neighbours: Sequence["Wall"]) -> None:
        t = frame.t
        self.feel(hands, self.strip.pitch, t)
        person = glance.sample(
            glance.reading.person, np.array([self.place(stack) for stack in self.standing], np.complex128)
        )
        covered = [stack for stack, share in zip(self.standing, person, strict=True) if share > 0.5]
        self.handle([stack for stack in self.ends() if stack in covered], t)
        if not self._is_worth_a_look(frame, covered):
            return
        sighting = self._look(frame, glance, neighbours)
        found = sliding.shifts(sighting, self.standing)
        if (asides := self._pushed_aside(glance, found)) and self._follow_sideways(frame, glance, asides):
            sighting = self._look(frame, glance, neighbours)
            found = sliding.shifts(sighting, self.standing)
        self._sighting, self.read_s = sighting, t
        self._column_seen_s[sighting.seen > 0.7] = t
        self._follow_along(sighting, found, t)
        self._observe(frame, sighting)
        self._note_strays(sighting, found, t)

    def _look(self, frame: Frame, glance: Glance, neighbours: Sequence["Wall"]) -> Sighting:
        """Where the next wall crosses the strip, what stands there is not this wall's."""
        columns = [
            stack.column for stack in self.stacks if stack.height or frame.t - stack.seen_s < RETURN_S
        ] or [0]
        sighting = self.strip.look(
            frame, glance, self._whole, (min(columns) - 3.5 * WIDE, max(columns) + 3.5 * WIDE)
        )
        for wall in neighbours:
            for stack in (stack for stack in wall.standing if not stack.step):
                crossing, aside = self.strip.local(wall.place(stack))
                if abs(aside) < 0.55 and all(
                    abs(own.column - crossing) > 0.8 * WIDE for own in self.standing
                ):
                    crossed = slice(
                        max(0, round(crossing - 0.55 * WIDE)), max(0, round(crossing + 0.55 * WIDE) + 1)
                    )
                    sighting.reading.heights[:, crossed] = np.array([[0.5], [0.25], [0.25], [0]])
                    sighting.reading.middle[crossed] = 0
        return sighting

    def _is_worth_a_look(self, frame: Frame, covered: list[Stack]) -> bool:
        """Only if a hand has been near and the strip has changed, or it has not been read for a while."""
        t, standing = frame.t, self.standing
        is_due = self.is_unsettled or (t - self.read_s > _IDLE_S and bool(standing))
        was_hidden = any(self.is_hidden(stack) and t - stack.handled_s < _IDLE_S for stack in standing)
        if is_due or was_hidden or t - self.handled_s < HOLD_S:
            small = self.strip.thumbnail(frame)
            if self._last is None or cv2.norm(small, self._last, cv2.NORM_INF) > 6 + cv2.mean(small)[1] / 10:
                self._changed_s, is_due = t, True
            if is_due:
                self._last = small
                return True
        for stack in standing:
            if not (self.is_hidden(stack) or stack.looks or stack in covered):
                stack.seen_s = stack.looked_s = t
        return False

    def _pushed_aside(self, glance: Glance, found: list[int | None]) -> dict[Stack, float]:
        """How far from the strip's middle the stacks lie, if it is far."""
        missing = [stack for stack, shift in zip(self.standing, found, strict=True) if shift is None]
        staying = [stack for stack in self.standing if not (stack.step and stack.step.is_sure)]
        if sum(stack in missing for stack in staying) > 2:
            asides = wall_beside(glance, self.strip, [stack.column for stack in staying])
            return dict(zip(staying, asides, strict=False))
        is_off = bool(staying) and abs(np.median([stack.aside for stack in staying])) > 0.4
        return {stack: stack.aside for stack in staying} if is_off else {}

    def _follow_sideways(self, frame: Frame, glance: Glance, asides: dict[Stack, float]) -> bool:
        """Moves the strip after a wall that was pushed or turned, if the stacks are indeed all there."""
        strip = self.strip.through([stack.column for stack in asides], list(asides.values()))
        sighting = strip.look(frame, glance, self._whole)
        found = sliding.shifts(sighting, list(asides))
        if None in found or np.mean([sighting.seen[round(stack.column)] for stack in asides]) < 0.5:
            return False
        for stack, aside in asides.items():
            stack.move(stack.column, strip.local(self.strip.place(stack.column, aside))[1])
        self.strip, self.moved_s = strip, frame.t
        return True

    def _follow_along(self, sighting: Sighting, found: list[int | None], t: float) -> None:
        """Believes a slide once both ends of the piece have been seen twice in their new places."""
        before, self._sliding = self._sliding, {}
        pairs = zip(self.standing, found, strict=True)
        for has_slid, group in itertools.groupby(pairs, lambda pair: abs(pair[1] or 0) >= _SLID):
            piece = {stack: shift or 0 for stack, shift in group}
            if not has_slid:
                continue
            places = [stack.column + shift for stack, shift in piece.items()]
            shifts = [0, *piece.values(), 0]
            edges = [
                (stack.column, place)
                for n, (stack, place) in enumerate(zip(piece, places, strict=True), 1)
                if max(shifts[n - 1 : n + 2]) - min(shifts[n - 1 : n + 2]) >= _SLID
            ]
            is_seen = all(sighting.is_clear(min(edge) - WIDE / 2, max(edge) + WIDE / 2) for edge in edges)
            is_seen &= all(any(abs(peak - place) < 2.5 for peak in sighting.stacks) for _, place in edges)
            if is_seen and all(abs(before.get(stack, 999) - shift) <= 1 for stack, shift in piece.items()):
                for stack, place in zip(piece, places, strict=True):
                    peak = min((p for p in sighting.stacks if abs(p - place) < 2), default=place)
                    stack.move(peak, float(sighting.reading.aside[round(place)]))
                self.moved_s = t
            else:
                self._sliding |= piece

    def _observe(self, frame: Frame, sighting: Sighting) -> None:
        t, reading = frame.t, sighting.reading
        in_view = []
        for stack in self.standing:
            if 0 <= round(stack.column) < len(sighting.seen) and sighting.seen[round(stack.column)] >= 0.5:
                in_view.append(stack)
            else:
                stack.touched_s = t
        self._follow_nudges(sighting, in_view)
        uppers = self._upper_chances(frame, sighting, in_view)
        for stack in in_view:
            column = round(stack.column)
            seen, none = float(sighting.seen[column]), float(sighting.heights[0, column])
            upper = uppers.get(stack, stack.height - 1.0)
            if upper < 0.5 and not _was_grasped(stack):
                # No hand was seen to stop here, so both nets must say that the tile has gone.
                upper = max(upper, float(sighting.heights[2, column]))
            if len(stack.levels) == stack.height == 2:
                upper += (1 - upper) * float(reading.spare[column])
            stack.observe(t, (none, (1 - none) * (1 - upper), (1 - none) * upper), seen**2)
            if seen > 0.9 and none < 0.1:
                stack.face_up_looks = stack.face_up_looks + 1 if reading.face_up[column] > 0.5 else 0

    def _follow_nudges(self, sighting: Sighting, in_view: list[Stack]) -> None:
        """One stack that looks shifted may have lost its upper tile. Several together have been pushed."""
        there = [stack for stack in in_view if sighting.heights[0, round(stack.column)] < 0.2]
        asides = {stack: float(sighting.reading.aside[round(stack.column)]) for stack in there}
        nudged = [stack for stack in there if abs(asides[stack] - stack.aside) > _NUDGED]
        if len(nudged) >= 4 or any(abs(asides[stack] - stack.aside) > 2.5 * _NUDGED for stack in nudged):
            for stack in there:
                if abs(asides[stack] - stack.aside) > _NUDGED / 2:
                    stack.move(stack.column, asides[stack])

    def _upper_chances(self, frame: Frame, sighting: Sighting, in_view: list[Stack]) -> dict[Stack, float]:
        """Only for stacks that a hand has been near. The others keep their tiles, and are pictured anew."""
        pairs = {}
        for stack in in_view:
            column = round(stack.column)
            if sighting.heights[0, column] > 0.9:
                continue
            if stack.whole is not None and (
                stack.looks or frame.t - stack.handled_s < _REST_S or stack.handled_s > stack.looked_s
            ):
                if not _was_grasped(stack) and sighting.heights[2, column] > 0.8:
                    continue
                pairs[stack] = self.strip.close_up(frame, stack.column, stack.aside), stack.whole
            elif (
                stack.height == 2
                and stack.pictured_s < stack.handled_s + _REST_S
                and sighting.is_clear(column - WIDE / 2, column + WIDE / 2)
            ):
                stack.whole, stack.pictured_s = self.strip.close_up(frame, stack.column, stack.aside), frame.t
        if not pairs:
            return {}
        pictures, wholes = zip(*pairs.values(), strict=True)
        return dict(zip(pairs, upper_chances(pictures, wholes).tolist(), strict=True))

    def _note_strays(self, sighting: Sighting, found: list[int | None], t: float) -> None:
        explained = [
            stack.column + self._sliding.get(stack, 0)
            for stack, shift in zip(self.standing, found, strict=True)
            if shift is not None
        ]
        unexplained = (sighting.heights[0] < 0.15) & (sighting.seen > 0.8) & (sighting.reading.face_up < 0.5)
        for column in explained:
            unexplained[max(0, round(column - 0.7 * WIDE)) : max(0, round(column + 0.7 * WIDE) + 1)] = False
        for peak in sighting.stacks if unexplained.any() else ():
            if unexplained[round(peak)]:
                self.note_stray(peak, 1 if sighting.heights[1, round(peak)] > 0.5 else 2, t)
        self._strays = [
            stray
            for stray in self._strays
            if stray.seen_s == t
            or (sighting.seen[round(stray.column)] <= 0.8 and t - stray.since < PATIENCE_S)
        ]

    def gaps(self) -> list[int]:
        """The stacks after which the whole wall has been opened since it was counted."""
        if len(self.standing) != self.built or len(self.stacks) != self.built:
            return []
        sighting, columns = self._sighting, [stack.column for stack in self.stacks]
        if self._sliding:
            return []
        # The latest look must show the gap by itself: a slide may have been misjudged under the hand.
        return [
            number
            for number, (a, b) in enumerate(itertools.pairwise(columns), 1)
            if b - a - self._built_steps[number - 1] > _GAP
            and sighting.is_clear(a - WIDE, b + WIDE)
            and sum(a - _SLID < peak < b + _SLID for peak in sighting.stacks) == 2
        ]


def _was_grasped(stack: Stack) -> bool:
    return stack.height < 2 or stack.grasped_s >= stack.seen_s - _REST_S
