"""Follows small things that lie still, and reads each of them several times."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from wallwatch_models.runtime import Floats
from wallwatch_vision.backdrop import Backdrop
from wallwatch_vision.frame import Frame
from wallwatch_vision.glance import Glance

Read = Callable[[Frame, Sequence[complex]], Floats]
"""Gives a row of chances for each place. The last is the chance that nothing of the kind is there."""

_READINGS, _MOST_READINGS = 3, 8
_STILL_S, _GONE_S, _STALLED_S = 0.25, 0.5, 0.6
_MOST_READ_AT_ONCE = 8
_PLAINLY_THERE = 0.1


@dataclass(eq=False)
class Spot:
    place: complex
    first_s: float
    last_s: float
    readings: list[Floats] = field(default_factory=list)
    chances: Floats = field(default_factory=lambda: np.ones(1, np.float32))
    """Of the latest readings together."""
    missed_s: float = 0.0
    is_told: bool = False
    before: "Spot | None" = None
    """What lay here until it was covered."""
    has_spun: bool = False
    """It moved, or changed its face, in plain sight."""
    _read_s: float = 0.0
    _is_plain: bool = False
    _is_there: bool = False

    @property
    def is_read(self) -> bool:
        if len(self.readings) < _READINGS or self._read_s - self.first_s < _STILL_S:
            return False
        return self._is_plain or len(self.readings) >= _MOST_READINGS

    @property
    def is_being_read(self) -> bool:
        """One that a resting hand keeps from being read must not hold up the news of others."""
        return bool(self.readings) and not self.is_read and self.last_s - self._read_s < _STALLED_S

    def note(self, chances: Floats, rolls: bool) -> None:
        """Early readings may be of a spinning die or a half-hidden tile. A tile's clearest count most."""
        self.has_spun |= len(self.readings) == 1 and bool((self.readings[0] * chances).sum() < 0.3)
        self.readings.append(chances)
        readings = np.array(self.readings[-_READINGS - (not rolls) :])
        weights = np.ones(len(readings)) if rolls else readings.max(axis=1) ** 2
        self.chances = np.asarray(weights @ readings / weights.sum(), np.float32)
        self._read_s = self.last_s
        self._is_plain = bool(self.chances.max() > 0.85)
        self._is_there = bool(self.chances[-1] < 0.5)

    @property
    def is_real(self) -> bool:
        return self.is_read and self._is_there


class Spots:
    def __init__(self, read: Read, size: float, backdrop: Backdrop, rolls: bool = False) -> None:
        """`size` is the width of one such thing. One that `rolls` may land where another thing was."""
        self._rolls = rolls
        self._read, self._size = read, size
        self._t: float | None = None
        self._backdrop = backdrop
        self.lying: list[Spot] = []

    def see(self, frame: Frame, glance: Glance, places: list[complex]) -> list[Spot]:
        """Returns the spots that have gone."""
        t, step = frame.t, frame.t - (frame.t if self._t is None else self._t)
        unmatched = list(self.lying)
        for place in places:
            spot = min(unmatched, key=lambda each: abs(each.place - place), default=None)
            if spot and abs(spot.place - place) < 0.55 * self._size:
                unmatched.remove(spot)
                if self._rolls and spot.is_read and self._may_be_another(spot, frame):
                    self.lying.remove(spot)
                    self.lying.append(
                        spot := Spot(place, t, t, before=spot if spot.is_real and spot.is_told else None)
                    )
                if self._rolls and not spot.is_read and abs(spot.place - place) > 0.25 * self._size:
                    spot.has_spun |= not glance.cover.reaches(place, 0.3 * self._size)
                    spot.readings.clear()
                spot.place, spot.last_s, spot.missed_s = place, t, 0.0
            elif all(
                abs(other.place - place) > 0.7 * self._size for other in self.lying if other.last_s == t
            ):
                self.lying.append(Spot(place, t, t))
        self._t = t
        for spot in self._found_again(frame, glance, unmatched):
            unmatched.remove(spot)
            spot.last_s, spot.missed_s = t, 0.0
        for spot in unmatched:
            spot.missed_s += 0 if glance.cover.reaches(spot.place, self._size) else step
        gone = [
            spot
            for spot in unmatched
            if spot.missed_s >= (_GONE_S if spot.readings else 0.15)
            or (t - spot.last_s > 2 and not spot.is_read)
        ]
        self.lying = [spot for spot in self.lying if spot not in gone]
        self._read_fresh(frame, glance)
        return gone

    def _found_again(self, frame: Frame, glance: Glance, missed: list[Spot]) -> list[Spot]:
        """The reader sees more than the glance, so it is asked about what it has just read plainly."""
        asked: list[Spot] = []
        for spot in reversed(missed):
            seen = [other for other in self.lying if other.last_s == frame.t] + asked
            if (
                spot.readings
                and spot.readings[-1][-1] < _PLAINLY_THERE
                and not spot.is_told
                and frame.t - spot.last_s < _GONE_S
                and not (self._rolls and self._is_touched(spot, glance))
                and all(abs(other.place - spot.place) > 0.7 * self._size for other in seen)
            ):
                asked.append(spot)
        asked = asked[:_MOST_READ_AT_ONCE]
        readings = self._read(frame, [spot.place for spot in asked]) if asked else ()
        return [spot for spot, chances in zip(asked, readings, strict=True) if chances[-1] < _PLAINLY_THERE]

    def _is_touched(self, spot: Spot, glance: Glance) -> bool:
        return glance.cover.reaches(spot.place, 0.3 * self._size)

    def _may_be_another(self, spot: Spot, frame: Frame) -> bool:
        if spot.is_real:
            return spot.is_told and frame.t - spot.last_s > _GONE_S
        return frame.t - spot.first_s > _GONE_S and not self._backdrop.is_unchanged(frame, spot.place)

    def _is_old(self, spot: Spot, frame: Frame) -> bool:
        """Whether it is only found again, was left from before, or is printed on the cloth."""
        if spot.before and float((spot.before.chances * spot.chances).sum()) > 0.05:
            return True
        return self._backdrop.is_unchanged(frame, spot.place)

    def _read_fresh(self, frame: Frame, glance: Glance) -> None:
        fresh = [
            spot
            for spot in self.lying
            if spot.first_s < spot.last_s == frame.t
            and not spot.is_read
            and not (self._rolls and self._is_touched(spot, glance))
        ][:_MOST_READ_AT_ONCE]
        for spot, chances in zip(fresh, self._read(frame, [spot.place for spot in fresh]), strict=True):
            if chances[-1] > _PLAINLY_THERE and self._is_touched(spot, glance):
                continue
            spot.note(chances, self._rolls)
            if spot.is_read:
                spot.is_told, spot.before = self._is_old(spot, frame), None

    def untold(self) -> list[Spot]:
        return [spot for spot in self.lying if not spot.is_told and spot.is_real]

    def news(self) -> list[Spot]:
        """Those that are still to be told, or may turn out to be."""
        return [spot for spot in self.lying if not spot.is_told and (spot.is_real or spot.is_being_read)]
