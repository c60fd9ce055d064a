"""Tracks dice and face-up tiles. Each is read over several frames, and again whenever it is handled."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import cv2
import numpy as np

from wallwatch_models import finder
from wallwatch_models.cutting import cut
from wallwatch_models.faces import read_faces
from wallwatch_models.pips import centred, read_pips
from wallwatch_models.runtime import Floats
from wallwatch_models.scene import CELL, SIDE, TILE_PX
from wallwatch_models.stacks import Numbers, Places
from wallwatch_vision.evidence import Thing
from wallwatch_vision.geometry.homography import Homography
from wallwatch_vision.perception.frame import CELLS, Frame, grid, peaks, sample
from wallwatch_vision.perception.likeness import resemble

if TYPE_CHECKING:
    from wallwatch_models.enrolment import Enrolment

_READINGS, _AT_ONCE = 4, 4
_RECHECK_S, _REMEMBERED_S, _ALWAYS_S = 0.4, 0.7, -1e3
_PATCH, _CHANGE = (np.linspace(-0.25, 0.25, 5) + 1j * np.linspace(-0.25, 0.25, 5)[:, None]).ravel(), 30
_POOL = np.maximum(abs(CELLS.real), abs(CELLS.imag)) < 10
_DARK, _UNLIKE = 10, 0.25
"""In grey levels; and the log of the ratio of two colours."""


@dataclass(eq=False)
class _Spot:
    number: int
    place: complex
    first_s: float
    bare_s: float
    last_s: float = 0.0
    read_s: float = 0.0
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
    _AGREEING: float
    """The least chance that a reading agrees with the earlier ones, for it to be of the same thing."""

    def __init__(self) -> None:
        self._spots: list[_Spot] = []
        self._numbers = itertools.count()
        self._bare_s = np.full(CELLS.shape, _ALWAYS_S)

    @abstractmethod
    def _read(self, frame: Frame, places: list[complex]) -> Iterator[tuple[complex, Floats]]:
        """Whatever lies at or beside these places, with a reading even of nothing."""

    @property
    def lying(self) -> list[Thing]:
        return [_thing(spot) for spot in self._spots if not spot.is_gone and spot.is_real]

    def see(self, frame: Frame, heat: Floats) -> tuple[Thing, ...]:
        """Gives those of which there is news."""
        t, live = frame.t, [spot for spot in self._spots if not spot.is_gone]
        proposed = peaks(heat, self._FAINTEST)[1][: self._MOST]
        wanted = self._wanted(frame, live, proposed)[:_AT_ONCE] if live or len(proposed) else []
        readings = self._read(frame, wanted) if wanted else ()
        news = {spot for found in readings for spot in self._note(frame, *found)}
        for spot in live:  # what was found at its place belongs to another
            if spot.place in wanted and spot.read_s < t:
                spot.is_gone, spot.read_s = True, t
                news |= {spot} if spot.is_real else set()
        self._bare_s[(frame.scene.person < 0.3) & (np.maximum(heat[::2, ::2], heat[1::2, 1::2]) < 0.12)] = t
        self._spots = [spot for spot in self._spots if not spot.is_gone or t - spot.read_s < _REMEMBERED_S]
        return tuple(_thing(spot) for spot in sorted(news, key=lambda spot: spot.number))

    def _wanted(self, frame: Frame, live: list[_Spot], proposed: Places) -> list[complex]:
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
        young, known, doubtful = list[complex](), list[complex](), list[complex]()
        rows = (each.tolist() for each in (places, is_covered, is_touched, has_peak, has_changed))
        for spot, place, covered, touched, shows, changed in zip(live, *rows, strict=True):
            spot.place, waited = place, t - spot.read_s
            spot.is_disturbed |= touched if covered else changed and (spot.is_real or waited > _RECHECK_S)
            spot.last_s = t if shows and not spot.is_disturbed else spot.last_s
            is_young = len(spot.readings) < _READINGS and (spot.is_real or waited > _RECHECK_S)
            if not covered and (
                spot.is_disturbed or is_young or waited > (self._STEADY_S if shows else _RECHECK_S)
            ):
                if spot.is_real or shows:
                    (doubtful if not spot.is_real else young if is_young else known).append(place)
                else:
                    self._spots.remove(spot)
        new = proposed[(abs(proposed[:, None] - places) > self._APART + 0.1).all(1)]
        return [*young, *new[~self._is_covered(frame, new)].tolist(), *known, *doubtful]

    @abstractmethod
    def _has_changed(self, frame: Frame, spots: list[_Spot], places: Places, peaks: Places) -> np.ndarray:
        """Whether each may have been changed, though no hand was seen on it."""

    def _is_covered(self, frame: Frame, places: Places) -> np.ndarray:
        around = places[:, None] + 0.8 * self._TWINS * 1j ** np.arange(4)
        return np.asarray(sample(frame.scene.person, around).max(1, initial=0) > 0.4)

    def _arrival(self, frame: Frame, place: complex) -> tuple[float, float]:
        """Of something new: when it was first there, and when its place was last bare."""
        return frame.t, float(self._bare_s.flat[abs(CELLS - place).argmin()])

    def _note(self, frame: Frame, place: complex, reading: Floats) -> Iterator[_Spot]:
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
            own = _Spot(next(self._numbers), place, *self._arrival(frame, place))
            self._spots.append(own)
        for other in near:
            if other is not own and not other.is_gone:
                other.is_gone, other.read_s = True, t
                yield from [other] * other.is_real
        own.add(reading)
        own.last_s = own.read_s = t
        own.patch = sample(frame.small, own.place + _PATCH)
        own.is_disturbed = own.is_gone = False
        if own.chances[-1] < 0.9:
            yield own


class Dice(Things):
    _APART, _TWINS, _MOST, _FAINTEST, _AGREEING = 0.36, 0.36, 12, 0.2, 0.13
    _EDGE, _EDGE_PX, _WINDOW, _BOX = 0.56, 17, 96, 1.25
    """A die's usual edge, in tile widths and in the finder's window; and its box over its edge."""
    _STEADY_S = 20.0

    def __init__(self) -> None:
        super().__init__()
        self._cloth = np.zeros((SIDE, SIDE, 3), np.uint8)
        """Each place as it was first seen, and black where that was with a die."""
        self._is_unseen = np.ones(CELLS.shape, bool)

    def see(self, frame: Frame, heat: Floats) -> tuple[Thing, ...]:
        if (is_new := self._is_unseen & (frame.shaded < 0.3)).any():
            cv2.copyTo(frame.small, is_new.repeat(CELL, 0).repeat(CELL, 1).view(np.uint8), self._cloth)
            self._is_unseen &= ~is_new
        # On a pattern the net hardly sees a die, so a faint peak will do where the cloth has changed.
        change = cv2.cvtColor(cv2.absdiff(frame.small, self._cloth), cv2.COLOR_BGR2GRAY)
        has_changed = cv2.resize(change, heat.shape, interpolation=cv2.INTER_AREA) > _CHANGE
        is_clear = cv2.resize(frame.shaded, heat.shape) < 0.3
        news = super().see(frame, np.power(heat, 0.45, heat.copy(), where=has_changed & is_clear))
        for pixel in (complex(grid(1).inverse()(die.place)) for die in news if die.chances[-1] < 0.1):
            cv2.circle(self._cloth, (round(pixel.real), round(pixel.imag)), TILE_PX // 2, (0, 0, 0), -1)
        return news

    def _arrival(self, frame: Frame, place: complex) -> tuple[float, float]:
        """A passing shadow can make lettering look like a die, but it was there all along."""
        itself_and_around = place + np.outer([1, 2], _PATCH)
        now, first = (sample(picture, itself_and_around) for picture in (frame.small, self._cloth))
        return (_ALWAYS_S, _ALWAYS_S) if resemble(now, first).all() else super()._arrival(frame, place)

    def _has_changed(self, frame: Frame, spots: list[_Spot], places: Places, peaks: Places) -> np.ndarray:
        """A machine rolls them untouched."""
        earlier = np.array([spot.patch for spot in spots]).reshape(-1, len(_PATCH), 3)
        now = sample(frame.small, places[:, None] + _PATCH).reshape(earlier.shape)
        return np.asarray(abs(now - earlier).max((1, 2), initial=0) > _CHANGE)

    def _read(self, frame: Frame, places: list[complex]) -> Iterator[tuple[complex, Floats]]:
        """The scene net cannot part two dice that touch, so the finder looks closer."""
        spots: list[tuple[complex, float]] = []
        searched: list[complex] = []
        for place in places:
            pixel, edge = (
                complex(frame.plane(place)) + 0.5 + 0.5j,
                self._EDGE * float(frame.plane.scale(place)),
            )
            if all(abs(pixel - other) > 1.2 * edge for other in searched):
                searched.append(pixel)
                spots += [box for box in self._boxes(frame, pixel, edge) if _is_apart(box, spots)]
            spots += [(pixel, edge)] * _is_apart((pixel, 0.85 * edge), spots)
        # Seen aslant, a die's top and its side can be proposed apart. Centring brings them together.
        proposed, spots = [(pixel.real, pixel.imag, edge) for pixel, edge in spots], []
        for x, y, edge in centred(frame.image, proposed):
            spots += [(complex(x, y), edge)] * _is_apart((complex(x, y), edge), spots)
        readings = read_pips(frame.image, [(pixel.real, pixel.imag, edge) for pixel, edge in spots])
        back = frame.plane.inverse()
        for (pixel, _), reading in zip(spots, readings, strict=True):
            # Shown bare cloth, the pips net only shrugs. A die has at most two plausible values.
            values, real = reading[:-1], np.sort(reading[:-1])[-2:].sum() ** 3
            yield complex(back(pixel - 0.5 - 0.5j)), np.append(values / values.sum() * real, 1 - real)

    def _boxes(self, frame: Frame, pixel: complex, edge: float) -> Iterator[tuple[complex, float]]:
        zoom, side = edge / self._EDGE_PX, self._WINDOW
        window = cut(frame.image, (pixel.real, pixel.imag), (side * zoom,) * 2, (side, side))
        for (left, top, right, bottom), _ in finder.propose_dice(window, 0.2)[:3]:
            off, size = complex(left + right - side, top + bottom - side) / 2, max(right - left, bottom - top)
            if abs(off) < 1.9 * self._EDGE_PX:
                yield pixel + zoom * off, zoom * size / self._BOX


class Faces(Things):
    _APART, _TWINS, _MOST, _FAINTEST, _AGREEING = 0.51, 0.7, 160, 0.35, 0.03
    _LENGTH, _WIDTH_PX, _WINDOW, _STEADY_S = 1.35, 30, 88, math.inf

    def __init__(self, enrolment: "Enrolment | None") -> None:
        super().__init__()
        self._enrolment, self._backs = enrolment, np.ones(3, np.float32)

    def note_backs(self, frame: Frame, stacks: Places) -> None:
        self._backs = np.median(sample(frame.small, stacks), 0) + _DARK

    def see(self, frame: Frame, heat: Floats) -> tuple[Thing, ...]:
        """The net hardly sees a blank face, so among the discards a faint peak will do."""
        is_clear = _POOL & (np.maximum(frame.scene.wall, frame.shaded) < 0.1)
        return super().see(frame, np.power(heat, 0.45, heat.copy(), where=is_clear.repeat(2, 0).repeat(2, 1)))

    def _are_white(self, frame: Frame, places: Places) -> list[bool]:
        """Pale, and unlike the backs in any light."""
        colours = sample(frame.small, places) + _DARK
        over_backs = np.log(colours / self._backs)
        is_unlike = (np.ptp(over_backs, axis=1) > _UNLIKE) | (over_backs.min(1) > 2 * _UNLIKE)
        return list(is_unlike & (np.ptp(np.log(colours), axis=1) < 2 * _UNLIKE))

    def _has_changed(self, frame: Frame, spots: list[_Spot], places: Places, peaks: Places) -> np.ndarray:
        """Every passing shadow changes their picture, and late in a hand there are a hundred."""
        waited = frame.t - np.array([spot.read_s for spot in spots])
        return np.asarray((abs(places - peaks) > self._APART) & (waited > _RECHECK_S))

    def _read(self, frame: Frame, places: list[complex]) -> Iterator[tuple[complex, Floats]]:
        """Straightened, since a low camera shears them."""
        side = self._WINDOW
        windows = (
            Homography.similarity(1 / self._WIDTH_PX, at - side / 2 / self._WIDTH_PX * (1 + 1j))
            for at in places
        )
        sheet = np.hstack([window.then(frame.plane).cut(frame.image, side) for window in windows])
        spots = [((n + 0.5) * side, side / 2, self._LENGTH * self._WIDTH_PX) for n in range(len(places))]
        chances = read_faces(sheet, spots, self._enrolment, self._are_white(frame, np.array(places)))
        return zip(places, chances, strict=True)


def _is_apart(spot: tuple[complex, float], others: list[tuple[complex, float]]) -> bool:
    return all(abs(spot[0] - pixel) > 0.7 * spot[1] for pixel, _ in others)


def _thing(spot: _Spot) -> Thing:
    times = spot.first_s, spot.last_s, spot.bare_s
    return Thing(spot.number, spot.place, *times, len(spot.readings), spot.chances, spot.is_gone)
