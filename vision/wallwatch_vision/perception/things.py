"""Tracks things that lie on the table. Each is read over several frames, and again when it is handled."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from wallwatch_models.runtime import Floats
from wallwatch_models.stacks import Numbers, Places
from wallwatch_vision.evidence import Thing
from wallwatch_vision.perception.cloth import Cloth
from wallwatch_vision.perception.frame import CELLS, Frame, peaks, sample
from wallwatch_vision.perception.likeness import resemble

_READINGS, _AT_ONCE = 4, 4
_RECHECK_S, _REMEMBERED_S, _LEFT_S, _ALWAYS_S = 0.4, 0.7, 3.0, -1e3
_NONE = 0.9
"""From this chance that there is no such thing, it is not told of."""
PATCH = (np.linspace(-0.25, 0.25, 5) + 1j * np.linspace(-0.25, 0.25, 5)[:, None]).ravel()


@dataclass(eq=False)
class Spot:
    number: int
    place: complex
    first_s: float
    bare_s: float
    last_s: float = 0.0
    read_s: float = 0.0
    touched_s: float = _ALWAYS_S
    readings: list[Floats] = field(default_factory=list)
    chances: Numbers = field(default_factory=lambda: np.ones(1))
    patch: Floats | float = 0.0
    is_real: bool = False
    is_disturbed: bool = False
    is_gone: bool = False

    def add(self, reading: Floats) -> None:
        """The clearest readings count most: others may be of something half hidden, or still rolling."""
        self.readings = [*self.readings[-2 * _READINGS :], reading]
        readings = np.array(self.readings, float)
        weights = readings[:, :-1].max(1) ** 2 + 1e-3
        mean = np.exp(weights @ np.log(readings + 1e-6) / weights.sum())
        self.chances = mean / mean.sum()
        self.is_real = bool(self.chances[-1] < 0.5)

    def fits(self, reading: Floats, least: float) -> bool:
        return bool(abs(self.chances[-1] - reading[-1]) < 0.55 and self.chances @ reading > least)


class Things(ABC):
    _APART: float
    _TWINS: float
    """Nearer than the first, in tile widths, two are one; and than the second, if they read alike."""
    _MOST: int
    _FAINTEST: float
    _STEADY_S: float
    """How long one that nothing has disturbed goes unread."""
    _SETTLED_S = _RECHECK_S
    """And one that has lost its peak, if no hand has come near since it was read."""
    _AGREEING: float
    """The least chance that a reading agrees with the earlier ones, for it to be of the same thing."""

    def __init__(self, cloth: Cloth) -> None:
        self._cloth = cloth
        self._spots: list[Spot] = []
        self._numbers = itertools.count()
        self._bare_s = np.full(CELLS.shape, _ALWAYS_S)

    @abstractmethod
    def _read(self, frame: Frame, places: list[complex]) -> Iterator[tuple[complex, Floats]]:
        """Whatever lies at or beside these places, with a reading even of nothing."""

    @property
    def lying(self) -> list[Thing]:
        return [_thing(spot) for spot in self._spots if not spot.is_gone and spot.is_real]

    @property
    def unread(self) -> Places:
        """Where something has been put that is neither plainly one of these nor plainly not."""
        new = (spot for spot in self._spots if not spot.is_gone and spot.first_s > _ALWAYS_S)
        return np.array(
            [spot.place for spot in new if not spot.is_real and spot.chances[-1] < _NONE], complex
        )

    def see(self, frame: Frame, heat: Floats, hints: Iterable[complex] = ()) -> tuple[Thing, ...]:
        """Gives those of which there is news. `hints` are places to read even with no peak."""
        t, live = frame.t, [spot for spot in self._spots if not spot.is_gone]
        proposed = peaks(heat, self._FAINTEST)[1][: self._MOST]
        proposed = np.append(proposed, [at for at in hints if (abs(proposed - at) > self._TWINS).all()])
        wanted = self._wanted(frame, live, proposed)[:_AT_ONCE] if live or len(proposed) else []
        readings = self._read(frame, wanted) if wanted else ()
        news = {spot for found in readings for spot in self._note(frame, *found)}
        for spot in live:  # what was found at its place belongs to another
            if spot.place in wanted and spot.read_s < t:
                spot.is_gone, spot.read_s = True, t
                news |= {spot} if spot.is_real else set()
        cells = heat if heat.shape == CELLS.shape else np.maximum(heat[::2, ::2], heat[1::2, 1::2])
        self._bare_s[(frame.scene.person < 0.3) & (cells < 0.12)] = t
        self._spots = [spot for spot in self._spots if not spot.is_gone or t - spot.read_s < _REMEMBERED_S]
        return tuple(_thing(spot) for spot in sorted(news, key=lambda spot: spot.number))

    def _wanted(self, frame: Frame, live: list[Spot], proposed: Places) -> list[complex]:
        """The places to read, the most pressing first: what is new must not wait for what is known."""
        t, places = frame.t, np.array([spot.place for spot in live], complex)
        is_covered, is_touched = self._is_covered(frame, places), frame.is_touched(places, 2.5)
        nearest = np.append(proposed, 1e3)[abs(places[:, None] - np.append(proposed, 1e3)).argmin(1)]
        if self._APART > 0.5:  # one that was first seen half hidden is moved onto its peak
            places = np.where(~is_covered & (abs(nearest - places) < 0.4), nearest, places)
        has_peak, has_changed = (
            abs(nearest - places) < 1.5 * self._TWINS,
            self._has_changed(frame, live, places, nearest),
        )
        young, others = list[complex](), list[Spot]()
        rows = (each.tolist() for each in (places, is_covered, is_touched, has_peak, has_changed))
        for spot, place, covered, touched, shows, changed in zip(live, *rows, strict=True):
            spot.place, waited = place, t - spot.read_s
            spot.touched_s = t if touched else spot.touched_s
            spot.is_disturbed |= touched if covered else changed and (spot.is_real or waited > _RECHECK_S)
            spot.last_s = t if shows and not spot.is_disturbed else spot.last_s
            is_young = len(spot.readings) < _READINGS and (spot.is_real or waited > _RECHECK_S)
            due_s = self._STEADY_S if shows else self._recheck_s(spot) if spot.is_real else _RECHECK_S
            if not covered and (spot.is_disturbed or is_young or waited > due_s):
                if spot.is_real and is_young:
                    young.append(place)
                elif spot.is_real or shows:
                    others.append(spot)
                else:
                    self._spots.remove(spot)
        # A second peak on a tile that nobody has touched would oust the first, and be ousted, for ever.
        are_left = [spot.is_real and t - spot.touched_s > _LEFT_S for spot in live]
        rooms = np.maximum(self._APART + 0.1, self._TWINS * np.array(are_left, float))
        new = proposed[(abs(proposed[:, None] - places) > rooms).all(1)]
        # In turn, or on a crowded table one that was first read badly would never be read again.
        others.sort(key=lambda spot: spot.read_s)
        return [*young, *new[~self._is_covered(frame, new)].tolist(), *(spot.place for spot in others)]

    def _recheck_s(self, spot: Spot) -> float:
        is_settled = len(spot.readings) >= _READINGS and spot.read_s > spot.touched_s
        return self._SETTLED_S if is_settled else _RECHECK_S

    def _has_changed(self, frame: Frame, spots: list[Spot], places: Places, peaks: Places) -> np.ndarray:
        """Whether each may have been changed unseen. Its picture is no guide: every shadow changes that."""
        due_s = np.array([spot.read_s + self._recheck_s(spot) for spot in spots])
        return np.asarray((abs(places - peaks) > self._APART) & (frame.t > due_s))

    def _is_covered(self, frame: Frame, places: Places) -> np.ndarray:
        around = places[:, None] + 0.8 * self._TWINS * 1j ** np.arange(4)
        return np.asarray(sample(frame.scene.person, around).max(1, initial=0) > 0.4)

    def _arrival(self, frame: Frame, place: complex) -> tuple[float, float]:
        """Of something new: when it was first there, and when its place was last bare.

        A passing shadow can make lettering look like a die, or sticks like a face, that were always there.
        """
        patches = place + np.outer([1, 2], PATCH)
        itself, around = resemble(*(sample(each, patches) for each in (frame.small, self._cloth.picture)))
        if itself and (around or sample(frame.scene.person, patches[1]).max() > 0.3):
            return _ALWAYS_S, _ALWAYS_S
        return frame.t, float(self._bare_s.flat[abs(CELLS - place).argmin()])

    def _note(self, frame: Frame, place: complex, reading: Floats) -> Iterator[Spot]:
        # The peaks of neighbours draw together, so it takes another reading to make another thing there.
        t, near = (
            frame.t,
            [
                spot
                for spot in self._spots
                if abs(spot.place - place)
                < (self._TWINS if spot.chances[:-1] @ reading[:-1] > 0.1 else self._APART)
            ],
        )
        if any(spot.read_s == t and spot.is_real and not spot.is_gone for spot in near):
            return
        near.sort(key=lambda spot: (spot.is_gone, abs(spot.place - place)))
        same = (
            spot
            for spot in near
            if spot.fits(reading, self._AGREEING) and abs(spot.place - place) < 0.7 * self._TWINS
        )
        if not (own := next(same, None)):
            own = Spot(next(self._numbers), place, *self._arrival(frame, place))
            self._spots.append(own)
        for other in near:
            if other is not own and not other.is_gone:
                other.is_gone, other.read_s = True, t
                yield from [other] * other.is_real
        own.add(reading)
        own.last_s = own.read_s = t
        own.patch = sample(frame.small, own.place + PATCH)
        own.is_disturbed = own.is_gone = False
        if own.chances[-1] < _NONE:
            yield own


class Kongs(Things):
    """Backs have nothing to read, so the scene net's word is all."""

    _APART, _TWINS, _MOST, _FAINTEST, _AGREEING, _STEADY_S = 1.0, 1.5, 8, 0.4, 0.0, math.inf

    def _read(self, frame: Frame, places: list[complex]) -> Iterator[tuple[complex, Floats]]:
        # A net that learns peaks among so much bare cloth understates their chances.
        heats = sample(frame.kongs, np.array(places)[:, None] + 2 * PATCH).max(1)
        chances = heats**3 / (heats**3 + self._FAINTEST**3)
        return zip(places, np.column_stack([chances, 1 - chances]), strict=True)


def _thing(spot: Spot) -> Thing:
    times = spot.first_s, spot.last_s, spot.bare_s
    return Thing(spot.number, spot.place, *times, len(spot.readings), spot.chances, spot.is_gone)
