"""Gathers tiles that are laid face up together, and weighs what each laying may have been."""

from collections import deque
from collections.abc import Hashable

import numpy as np

from wallwatch_engine import events as ev
from wallwatch_models.faces import FACES, ORDINARY
from wallwatch_models.stacks import HIDDEN, Numbers, Places
from wallwatch_vision.decoder.cues import Cue, Option
from wallwatch_vision.decoder.gestures import LAYING, Hands
from wallwatch_vision.decoder.likelihoods import Likelihoods
from wallwatch_vision.evidence import CHAIRS, FACE_UP, Layout, Look, Thing

_AT_REST = 3
_FROM_THE_START_S, _TOGETHER_S, _HIDDEN_S, _MOVED_S = 0.8, 2.0, 4.0, 4.0
_POOL, _POOL_EDGE = 9.0, 0.45
"""In tile widths, how far out discards lie, unless the walls stand further; and give or take."""
_GESTURE = (-6.0, 4.0)
_MOVED, _UNSEEN_TILE, _ASTRAY = -4.0, -4.0, -7.0
"""Log odds of being new, for a tile like one that has just left; of a meld's tile being missed; of a tile
lying where its kind does not."""
_BONUS_DISCARDED = -3.0
_WINNING, _PLAIN, _AS_LIKELY = 8, 0.6, 2.5


class Layings:
    def __init__(self, hands: Hands, layout: Layout) -> None:
        self._hands = hands
        self.faces: dict[int, Thing] = {}
        self._layings = deque[Cue](maxlen=16)
        self._settled: set[int] = set()
        self._start_s: float | None = None
        self._starts = np.cumsum([len(wall.places) for wall in layout.walls])[:-1]
        self._walls = np.full(4, _POOL)
        """How far out each chair's stands, or stood."""

    def see(self, look: Look) -> list[Cue]:
        """Gives those that are new, or have changed."""
        if self._start_s is None and len(look.places):
            self._start_s = look.t
        if look.faces and len(look.places):
            middles = np.array([places.mean() for places in np.split(look.places, self._starts)])
            self._walls = (middles / CHAIRS).real
        self.faces |= {tile.number: tile for tile in look.faces}
        self.faces = {
            n: tile for n, tile in self.faces.items() if not tile.is_gone or look.t - tile.last_s < 10
        }
        self._settled &= self.faces.keys()
        changed = list[Cue]()
        for tile in look.faces:
            laying = next((laying for laying in self._layings if tile.number in laying.things), None)
            if tile.is_gone or tile.readings < _AT_REST or (not laying and tile.number in self._settled):
                continue
            self._settled.add(tile.number)
            if not laying and self._is_news(tile, look):
                laying = next((laying for laying in self._layings if self._joins(tile, laying)), None)
                if not laying:
                    self._layings.append(laying := Cue(tile.first_s))
            if laying:
                laying.things[tile.number] = tile
                changed += [laying] * (laying not in changed)
        return changed

    def _is_news(self, tile: Thing, look: Look) -> bool:
        """One in a wall is the wall's own evidence."""
        standing = look.stacks[1 : HIDDEN + 1].sum(0) * np.maximum(look.stacks[FACE_UP], look.stacks[HIDDEN])
        is_in_wall = ((abs(look.places - tile.place) < 0.7) & (standing > 0.3)).any()
        return tile.first_s > (self._start_s or 0) + _FROM_THE_START_S and not is_in_wall

    def _outward(self, place: complex) -> Numbers:
        """How far toward each chair it lies, beyond the discards."""
        return np.asarray((place / CHAIRS).real - np.maximum(self._walls, _POOL))

    def _joins(self, tile: Thing, laying: Cue) -> bool:
        others = laying.things.values()
        return (
            min(abs(other.place - tile.place) for other in others) < 3
            and tile.first_s - max(other.first_s for other in others) < _TOGETHER_S
            and all(self._outward(each.place).max() > 0 and bonus_odds(each) < 0 for each in (tile, *others))
        )

    def weigh(self, laying: Cue, law: Likelihoods) -> dict[Hashable, Option]:
        """Also moves the laying's time to when a hand was there."""
        tiles = sorted(laying.things.values(), key=lambda tile: tile.chances[-1])
        tile, faces = tiles[0], [face_of(each) for each in tiles if each.chances[-1] < 0.5]
        moments = np.arange(max(tile.bare_s - 0.3, tile.first_s - _HIDDEN_S), tile.first_s + 0.1, 0.1)
        gestures = law.laying(self._hands.features(moments, np.full(len(moments), tile.place), LAYING))[
            ..., 0
        ]
        # The hand may pass over it again on its way home.
        laying.t = float(moments[(gestures.max(1) > gestures.max() - _AS_LIKELY).argmax()])
        real = float(law.face(face_odds(tile)))
        new = _MOVED if len(faces) < 2 and self._was_moved(tile) else real
        gestures = gestures.max(0)
        # Hands are always about, so one does not make a doubtful face real.
        by, outward = (
            new + np.maximum(gestures - max(0, gestures.max() - np.clip(new, 0, _GESTURE[1])), _GESTURE[0]),
            self._outward(tile.place),
        )
        discarded, shown = (
            max(_ASTRAY, -np.logaddexp(0, way * outward.max() / _POOL_EDGE)) for way in (1, -1)
        )
        bonus = bonus_odds(tile)
        bonus = float(np.sign(bonus) * law.bonus(abs(bonus)))
        kinds: dict[Hashable, tuple[ev.Expose | ev.Meld | ev.Win, float]] = {
            "bonus": (ev.Expose(0, None, face_of(tile) if bonus > 0 else "bonus"), -np.logaddexp(0, -bonus)),
            "ordinary": (
                ev.Expose(0, None, _likeliest(tile)),
                -np.logaddexp(0, bonus) + _ASTRAY * (len(faces) > 1),
            ),
        }
        for count in (3, 4):
            odds = _UNSEEN_TILE * abs(count - len(faces)) + (len(faces) > 1) * real - np.logaddexp(0, bonus)
            kinds[count] = ev.Meld(0, None, (*faces, None, None, None, None)[:count]), odds
        if len(faces) >= _WINNING:
            kinds["win"] = ev.Win(0), real
        options: dict[Hashable, Option] = {}
        for chair in range(4):
            options[chair, "discard"] = Option(
                ev.Discard(0, None, face_of(tile)),
                chair,
                by[chair] + discarded + _BONUS_DISCARDED * (bonus > 0),
            )
            before = shown + max(_ASTRAY, (outward[chair] - outward.max()) / 2)
            options |= {
                (chair, kind): Option(event, chair, by[chair] + before + odds)
                for kind, (event, odds) in kinds.items()
            }
        return options

    def _was_moved(self, tile: Thing) -> bool:
        """Whether one like it left the same part of the table just before."""
        return any(
            old.is_gone
            and old.readings >= _AT_REST
            and -0.5 < tile.first_s - old.last_s < _MOVED_S
            and abs(old.place - tile.place) < 8
            and (self._outward(old.place).max() > 0) == (self._outward(tile.place).max() > 0)
            and (old.chances @ tile.chances > 0.1 or min(bonus_odds(old), bonus_odds(tile)) > 0)
            for old in self.faces.values()
        )

    def odds_at(self, places: Places, law: Likelihoods) -> Numbers:
        """That a face lies at each, or 0 where none is known."""
        lying = [tile for tile in self.faces.values() if not tile.is_gone and tile.readings >= _AT_REST]
        is_on = abs(places[:, None] - np.array([tile.place for tile in lying], complex)) < 0.7
        return np.asarray((is_on * law.face(np.array([face_odds(tile) for tile in lying]))).max(1, initial=0))

    def face_at(self, place: complex) -> str | None:
        near = [tile for tile in self.faces.values() if abs(tile.place - place) < 0.8 and not tile.is_gone]
        return face_of(near[-1]) if near else None


def face_odds(tile: Thing) -> float:
    """Dice and printing can look like a face, but like none in particular."""
    plainest = max(tile.chances[:-1].max(), tile.chances[len(ORDINARY) : -1].sum())
    real = (1 - tile.chances[-1]) * min(1.0, plainest / _PLAIN) ** 4
    return float(np.log((real + 1e-6) / (1.000001 - real)))


def bonus_odds(tile: Thing) -> float:
    return float(np.log(tile.chances[len(ORDINARY) : -1].max() / tile.chances[: len(ORDINARY)].max()))


def _likeliest(tile: Thing) -> str:
    return FACES[tile.chances[: len(ORDINARY)].argmax()]


def face_of(tile: Thing) -> str | None:
    """Sets number their flowers and seasons differently."""
    chances = tile.chances[:-1] / tile.chances[:-1].sum()
    if bonus_odds(tile) > 0:
        return FACES[chances.argmax()] if chances.max() > 0.8 else "bonus"
    return _likeliest(tile) if chances.max() > 0.6 else None
