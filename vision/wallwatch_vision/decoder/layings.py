"""Gathers tiles that are laid down together, and weighs what each laying may have been."""

from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import chain, permutations

import numpy as np

from wallwatch_engine import events as ev
from wallwatch_models.stacks import HIDDEN, Numbers, Places
from wallwatch_vision.decoder.cues import Cue, Option
from wallwatch_vision.decoder.gestures import LAYING, Hands
from wallwatch_vision.decoder.likelihoods import Likelihoods
from wallwatch_vision.decoder.melds import ASTRAY, is_false_meld, kinds_of
from wallwatch_vision.decoder.open_tiles import OpenTiles, Tile, bonus_odds, face_odds, face_of
from wallwatch_vision.decoder.sightings import OLD, Sighting
from wallwatch_vision.evidence import AT_REST, CHAIRS, FACE_UP, Layout, Look, Thing

_FROM_THE_START_S, _TOGETHER_S, _HIDDEN_S, _MOVED_S, _NUDGED_S = 0.8, 7.0, 4.0, 4.0, 20.0
_UNDER_A_HAND_S = 6.5
"""A bonus tile lies where its owner's hand rests, so it may show only after its replacement."""
_POOL, _POOL_EDGE = 9.0, 0.45
"""In tile widths, how far out discards lie, unless the walls stand further; and give or take."""
_GESTURE, _SECOND, _SUREST_LAYER = (-6.0, 4.0), 6.0, 10.0
"""In log odds, what can be said by the hand that lays a kong, a meld's second tile, whose hand it was."""
_BONUS_DISCARDED, _BEFORE_ANOTHER = -3.0, -2.0
_BACKS, _SAME_KONG = 5.5, 2.5
"""The most that four backs can say, which is too little for an alert: a player's own tiles may lie so.
And in tile widths, how near to earlier ones they are the same."""
_PLAIN_BACKS, _IN_A_WALL = 0.55, 0.7
_ONE_MOVEMENT_S = 0.6
_WINNING, _AS_LIKELY, _BESIDE, _FOUR_IN_LINE = 8, 2.5, 2.4, 2.4


@dataclass(eq=False)
class Laying(Cue):
    tiles: list[Tile] = field(default_factory=list)
    gestures: Numbers | None = None
    """The log odds that each chair's hand laid the first."""
    is_face_down: bool = False

    @property
    def done_s(self) -> float:
        return self.t if len(self.tiles) < 2 else max(self.t, self.tiles[-1].first.first_s - 0.4)

    @property
    def has_left(self) -> bool:
        return all(tile.latest.is_gone for tile in self.tiles)


class Layings:
    def __init__(self, hands: Hands, layout: Layout) -> None:
        self._hands, self._open = hands, OpenTiles()
        self._layings = deque[Laying](maxlen=16)
        self._kongs: list[Laying] = []
        self._start_s: float | None = None
        self._starts = np.cumsum([len(wall.places) for wall in layout.walls])[:-1]
        self._walls = np.full(4, _POOL)
        """How far out each chair's stands, or stood."""

    def see(self, look: Look) -> list[Laying]:
        """Gives those that are new, or have changed."""
        if self._start_s is None and len(look.places):
            self._start_s = look.t
        if look.faces and len(look.places):
            middles = np.array([places.mean() for places in np.split(look.places, self._starts)])
            self._walls = (middles / CHAIRS).real
        told: list[Tile] = []
        for thing in look.faces:
            tile, is_new = self._open.note(thing)
            told += [tile] if tile else []
            if tile and is_new and self._is_news(thing, look):
                self._place(tile)
        kongs = [kong for thing in look.kongs if (kong := self._note_kong(thing, look))]
        # A tile that goes, or comes back, says whether one like it is new.
        changed = [
            laying
            for laying in self._layings
            if look.t - laying.tiles[-1].first.first_s < _TOGETHER_S
            and (
                any(each is tile or each.is_like(tile.first) for tile in told for each in laying.tiles)
                or (told and len(self._with(laying)) > 1)
            )
        ]
        return kongs + list(dict.fromkeys([*changed, *chain(*map(self._at_once_with, changed))]))

    def _note_kong(self, thing: Thing, look: Look) -> Laying | None:
        for kong in self._kongs:
            if abs((tile := kong.tiles[0]).first.place - thing.place) < _SAME_KONG:
                tile.latest = thing
                return kong
        is_new = thing.first_s > (self._start_s or 0) and not thing.is_gone
        # The last four stacks of a wall are four backs in a line too.
        is_new &= not (look.stacks_near(thing.place, _IN_A_WALL)[1:HIDDEN].sum(0) > 0.5).any()
        if not (is_new and thing.readings >= AT_REST and self._is_by_a_player(thing)):
            return None
        self._kongs.append(Laying(thing.first_s, tiles=[Tile(thing, thing)], is_face_down=True))
        return self._kongs[-1]

    def _is_news(self, tile: Thing, look: Look) -> bool:
        """One in a wall is the wall's own evidence."""
        near = look.stacks_near(tile.place, _IN_A_WALL)
        is_in_wall = (near[1 : HIDDEN + 1].sum(0) * np.maximum(near[FACE_UP], near[HIDDEN]) > 0.3).any()
        # The stacks net may miss a face, but one that lay on the cloth just there would be hidden.
        is_in_wall |= (look.stacks_near(tile.place, _IN_A_WALL / 2)[2:HIDDEN].sum(0) > 0.8).any()
        return tile.first_s > (self._start_s or 0) + _FROM_THE_START_S and not is_in_wall

    def _place(self, tile: Tile) -> None:
        """Between two melds, it goes with the one that has its like."""
        beside = [each for each in reversed(self._layings) if self._joins(tile.first, each)]
        alike = [each for each in beside if any(other.is_like(tile.first) for other in each.tiles)]
        if not (laying := next(iter(alike + beside), None)):
            self._layings.append(laying := Laying(tile.first.first_s))
        laying.tiles.append(tile)
        if self._is_by_a_player(tile.first):  # a discard that has been claimed leaves room for another
            left = self._open.left_for(tile, _MOVED_S)
            self._open.drop([old for old in left if not self._is_by_a_player(old.latest)])

    def _outward(self, place: complex) -> Numbers:
        """How far toward each chair it lies, beyond the discards."""
        return np.asarray((place / CHAIRS).real - np.maximum(self._walls, _POOL))

    def _is_by_a_player(self, tile: Thing) -> bool:
        return bool(self._outward(tile.place).max() > 0)

    def _joins(self, tile: Thing, laying: Laying) -> bool:
        """A meld is not whole until it has three, and a kong's two ends may show before its middle.

        Bonus tiles lie side by side too, so faces of which none can be made out are weighed one by one.
        """
        others = [each.first for each in laying.tiles]
        return (
            any(abs(each.first.place - tile.place) < _BESIDE + each.is_like(tile) for each in laying.tiles)
            and (tile.first_s - others[0].first_s < _TOGETHER_S or len(others) == 2)
            and all(self._is_by_a_player(each) and bonus_odds(each) < 0 for each in (tile, *others))
            and any(map(face_of, (tile, *others)))
        )

    def weigh(self, laying: Laying, law: Likelihoods) -> dict[Hashable, Option]:
        if laying.is_face_down:
            return self._weigh_kong(laying, law)
        newness = self._newness(laying, law)
        tiles = sorted(newness, key=newness.__getitem__, reverse=True)
        tile, faces = tiles[0].first, [each.first for each in tiles if each.first.chances[-1] < 0.5]
        if len(faces) == 4 and max(abs(a.place - b.place) for a, b in permutations(faces, 2)) < _FOUR_IN_LINE:
            del faces[3]  # one of three has been read twice
        outward, gestures = self._outward(tile.place), self._gestures(laying, law)
        by = newness[tiles[0]] + np.maximum(gestures - gestures.max(), -_SUREST_LAYER)
        discarded, shown = (
            max(ASTRAY, -np.logaddexp(0, way * outward.max() / _POOL_EDGE)) for way in (1, -1)
        )
        bonus = bonus_odds(tile)
        bonus = float(np.sign(bonus) * law.bonus(abs(bonus)))
        discard = ev.Discard(0, None, face_of(tile))
        discarded += _BONUS_DISCARDED * (bonus > 0) + ASTRAY * (len(faces) > 1)
        kinds = dict(kinds_of(tile, faces or [tile], bonus, law))
        if any(each.first_s - each.bare_s > _TOGETHER_S for each in faces):
            # Part of an earlier meld may have lain under the hand, beside part of this one.
            kinds = {key: kind for key, kind in kinds.items() if not is_false_meld(kind[0])}
        if len(faces) > 1:  # a winning hand shows in parts, from under the hands that laid it open
            kinds["win"] = ev.Win(0), -1.5 * (_WINNING - self._shown_with(laying))
        second = min(newness[tiles[1]], _SECOND) if len(faces) > 1 else 0
        options: dict[Hashable, Option] = {}
        for chair, nearer in enumerate((outward - outward.max()).tolist()):
            options[chair, "discard"] = Option(
                discard, chair, by[chair] + discarded + max(_BEFORE_ANOTHER, nearer / 4)
            )
            before = by[chair] + shown + max(ASTRAY, nearer / 2) + second
            options |= {
                (chair, key): Option(event, chair, before + odds) for key, (event, odds) in kinds.items()
            }
        return options

    def _weigh_kong(self, kong: Laying, law: Likelihoods) -> dict[Hashable, Option]:
        """A hand over a row can leave four backs showing, but not for long, nor plainly."""
        backs = kong.tiles[0].latest
        chair, (real, none) = int(self._outward(backs.place).argmax()), backs.chances + 1e-3
        odds = min(_BACKS, np.log(real / none) + np.clip(self._gestures(kong, law)[chair], *_GESTURE))
        is_none = backs.is_gone or real < _PLAIN_BACKS
        return {(chair, "kong"): Option(ev.Meld(0, None, (None,) * 4), chair, ASTRAY if is_none else odds)}

    def _at_once_with(self, laying: Laying) -> list[Laying]:
        return [each for each in self._layings if each is not laying and abs(each.t - laying.t) < _HIDDEN_S]

    def _with(self, laying: Laying) -> list[Laying]:
        """Those at about the same time by the same player, itself among them."""
        chairs = {
            each: self._outward(each.tiles[0].first.place)
            for each in self._layings
            if abs(each.t - laying.t) < _HIDDEN_S
        }
        own = self._outward(laying.tiles[0].first.place).argmax()
        return [each for each, outward in chairs.items() if outward.argmax() == own and outward.max() > 0]

    def _shown_with(self, laying: Laying) -> int:
        """Tiles, up to as many as show a win."""
        return min(_WINNING, sum(len(each.tiles) for each in self._with(laying)))

    def _gestures(self, laying: Laying, law: Likelihoods) -> Numbers:
        """Also moves the laying's time to when a hand was there."""
        if laying.gestures is None:
            tile = laying.tiles[0].first
            hidden_s = _HIDDEN_S if laying.is_face_down or bonus_odds(tile) < 0 else _UNDER_A_HAND_S
            moments = np.arange(max(tile.bare_s - 0.3, tile.first_s - hidden_s), tile.first_s + 0.1, 0.1)
            odds = law.laying(self._hands.features(moments, np.full(len(moments), tile.place), LAYING))[
                ..., 0
            ]
            # The hand may pass over it again on its way home.
            laying.t, laying.gestures = (
                float(moments[(odds.max(1) > odds.max() - _AS_LIKELY).argmax()]),
                odds.max(0),
            )
        return laying.gestures

    def _newness(self, laying: Laying, law: Likelihoods) -> dict[Tile, float]:
        """The log odds that each is a face, and has just been laid."""
        sightings = self.sightings(laying, law)
        odds = law.newness(np.array([each.features for each in sightings]))[:, 0]
        odds = np.minimum(np.where(odds > 0, law.laid(odds), odds), [each.most_odds for each in sightings])
        return dict(zip(laying.tiles, odds.tolist(), strict=True))

    def sightings(self, laying: Laying, law: Likelihoods) -> list[Sighting]:
        gesture, lead = float(self._gestures(laying, law).max()), self._lead(laying, law)
        shown = self._shown_with(laying)
        return [
            Sighting(
                tile,
                is_first=tile is laying.tiles[0],
                is_discard=not self._is_by_a_player(tile.first),
                was_moved=self._was_moved(tile),
                overlaps=self._open.overlaps(tile),
                gesture=gesture,
                lead=lead,
                shown=shown,
            )
            for tile in laying.tiles
        ]

    def _lead(self, laying: Laying, law: Likelihoods) -> float:
        """One movement lays one discard. What else shows as the hand leaves was nudged, or is misread."""
        chair = self._gestures(laying, law).argmax()
        rivals = [
            self._strength(each, law)
            for each in self._at_once_with(laying)
            if self._gestures(each, law).argmax() == chair and abs(each.t - laying.t) < _ONE_MOVEMENT_S
        ]
        return self._strength(laying, law) - max(rivals) if rivals else np.inf

    def _strength(self, laying: Laying, law: Likelihoods) -> float:
        tile = laying.tiles[0]
        face = OLD if self._was_moved(tile) else law.face(face_odds(tile.first))
        return float(face + self._gestures(laying, law).max() - self._open.overlaps(tile)[1])

    def _was_moved(self, tile: Tile) -> bool:
        """Within its part of the table."""
        return any(
            (apart := abs(old.latest.place - tile.first.place)) < 8
            and (apart < 1.6 or tile.first.first_s - old.latest.last_s < _MOVED_S)
            and self._is_by_a_player(old.latest) == self._is_by_a_player(tile.first)
            for old in self._open.left_for(tile, _NUDGED_S)
        )

    def odds_at(self, places: Places, law: Likelihoods) -> Numbers:
        """That a face lies at each, or 0 where none is known."""
        odds = np.zeros(len(places))
        for index, tile in self._open.lying_at(places):
            odds[index] = max(odds[index], law.face(face_odds(tile)))
        return odds

    def face_at(self, place: complex) -> str | None:
        return next((face_of(tile) for _, tile in self._open.lying_at(np.array([place]))[::-1]), None)
