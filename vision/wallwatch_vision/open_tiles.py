"""Tells discards, bonus tiles, melds and winning hands apart by where and when they are laid."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from wallwatch_engine.events import Discard, Expose, FaceUp, LogEvent, Meld, Win
from wallwatch_engine.names import SEATS
from wallwatch_models.faces import FACES, ORDINARY, read_faces
from wallwatch_models.runtime import Floats
from wallwatch_vision.arms import Arms, Visit
from wallwatch_vision.backdrop import Backdrop
from wallwatch_vision.chairs import TABLE_PITCHES
from wallwatch_vision.frame import Frame
from wallwatch_vision.glance import Glance, look_closer
from wallwatch_vision.ring import Ring
from wallwatch_vision.spots import Spot, Spots

if TYPE_CHECKING:
    from wallwatch_models.enrolment import Enrolment

TILE_LENGTH = 1.35
_DISCARD_RADIUS = 8.5
"""In tile widths."""
_SURELY_ORDINARY, _SURELY_BONUS = 0.08, 0.5
"""Bounds on the chance of a bonus tile. Between them the face counts as unread."""
_LEGIBLE, _BEYOND_DOUBT = 0.6, 0.93
_MELD_S = 2.0
"""An ordinary tile laid by a hand may be the first of several."""
_MOVED_S, _TAKEN_BACK_S = 4.0, 6.0
_UNNOTICED_S, _CLOSE_LOOK_S = 2.6, 0.55
_LIES_S = 0.45
"""A face seen for less was only passing, in someone's fingers."""
_WINNING_TILES = 8


def _is_face(tile: Spot) -> bool:
    return tile.is_real and bool(tile.chances[-1] < (0.3 if bonus_chance(tile) > 0.9 else 0.15))


def bonus_chance(tile: Spot) -> float:
    chances = tile.chances[:-1]
    return float(chances[len(ORDINARY) :].sum() / chances.sum())


def face_of(tile: Spot) -> str | None:
    chances, bonus = tile.chances[:-1], bonus_chance(tile)
    if bonus > _SURELY_BONUS:
        return FACES[chances.argmax()] if chances.max() > 0.8 * chances.sum() else "bonus"
    return FACES[chances.argmax()] if bonus < _SURELY_ORDINARY and chances.max() > _LEGIBLE else None


def read_expose(t: float, seat: str, tile: Spot) -> Expose:
    face, bonus = face_of(tile), bonus_chance(tile)
    is_plain = (bonus if bonus > _SURELY_BONUS else tile.chances[:-1].max()) > _BEYOND_DOUBT
    return Expose(t, seat, face, unlikely=() if is_plain or not face else ({"face": None},))


class OpenTiles:
    def __init__(self, arms: Arms, frame: Frame, enrolment: "Enrolment | None") -> None:
        self._arms, self._pitch, self._enrolment = arms, arms.chairs.pitch, enrolment
        backdrop = Backdrop(frame, arms.chairs.centre, TABLE_PITCHES * self._pitch, self._pitch)
        self.tiles = Spots(self._read, self._pitch, backdrop)
        self._lifted: list[Spot] = []
        self._melded: list[Spot] = []
        self._shown = [0] * 4
        self._close: list[complex] = []
        self._close_s = -math.inf
        self._is_dealt = self._is_in_play = False
        self._layings: WeakKeyDictionary[Spot, Visit | None] = WeakKeyDictionary()

    def _read(self, frame: Frame, places: Sequence[complex]) -> Floats:
        spots = [frame.spot(place, TILE_LENGTH * self._pitch) for place in places]
        return read_faces(frame.image, spots, self._enrolment)

    def see(self, frame: Frame, glance: Glance, ring: Ring, is_dealt: bool) -> list[LogEvent]:
        places, self._is_dealt = glance.open_tiles, is_dealt
        if is_dealt and not self._is_in_play:
            places = self._looked_at_closely(frame, places[:12])
        turned = [wall.place(stack) for wall in ring.walls for stack in wall.standing if stack.face_up_looks]
        gone = self.tiles.see(frame, glance, turned + places)
        self._lifted = [s for s in self._lifted + gone if s.is_told and s.is_real and frame.t - s.last_s < 30]
        events = self._in_walls(frame.t, ring)
        laid: list[list[Spot]] = [[], [], [], []]
        for tile in self.tiles.untold():
            owner = self._owner(tile, ring)
            if not is_dealt or not _is_face(tile) or _slot_under(tile, ring):
                tile.is_told = True
            elif frame.t - tile.last_s > _LIES_S or tile.last_s - tile.first_s < _LIES_S:
                continue
            elif owner is None:
                events += [] if self._was_only_moved(tile, ring) else [self._discard(tile)]
                tile.is_told = True
            elif self._lying_before(owner, ring) > self._shown[owner] + len(laid[owner]):
                laid[owner].append(tile)
            else:
                tile.is_told = True
        for tile in self._lifted:
            owner = (
                self._owner(tile, ring)
                if _TAKEN_BACK_S < frame.t - tile.last_s < _TAKEN_BACK_S + 0.5
                else None
            )
            if owner is not None:
                self._shown[owner] = min(self._shown[owner], self._lying_before(owner, ring))
        for chair, tiles in enumerate(laid):
            events += self._laid(chair, tiles, frame.t) if tiles else []
        return events

    def _looked_at_closely(self, frame: Frame, places: list[complex]) -> list[complex]:
        """While the glance shows nothing new, an occasional close look will do."""
        settled = [tile.place for tile in self.tiles.lying if tile.is_read and not tile.missed_s]
        old = [place for place in places if any(abs(place - other) < 0.3 * self._pitch for other in settled)]
        if len(old) == len(places) and frame.t - self._close_s < _CLOSE_LOOK_S:
            return [
                *old,
                *(p for p in self._close if all(abs(p - other) > 0.6 * self._pitch for other in old)),
            ]
        self._close_s = frame.t
        self._close = look_closer(frame, places, self._pitch, lambda close: close.open_tiles)
        return self._close

    def _lying_before(self, chair: int, ring: Ring) -> int:
        """Tiles are counted, not only followed: one that is nudged or found again is no news."""
        counted: list[Spot] = []
        for tile in self.tiles.lying:
            if _is_face(tile) and self._owner(tile, ring) == chair:
                counted += [tile] if all(self._are_two(tile, other) for other in counted) else []
        return len(counted)

    def _are_two(self, tile: Spot, other: Spot) -> bool:
        are_unlike = (
            min(tile.chances.max(), other.chances.max()) > 0.8 and tile.chances @ other.chances < 0.05
        )
        return abs(tile.place - other.place) > (0.5 if are_unlike else 0.82) * self._pitch

    def may_have_shown(self, chair: int, ring: Ring, since: float) -> bool:
        """Whether something was laid before that player that could be a face, but was not told as one."""
        return self._lying_before(chair, ring) > self._shown[chair] or any(
            tile.readings
            and tile.first_s > since
            and tile.chances[-1] < 0.8
            and self._owner(tile, ring) == chair
            for tile in self.tiles.lying
            if not _is_face(tile)
        )

    def _in_walls(self, t: float, ring: Ring) -> list[LogEvent]:
        if self._is_dealt and not any(stack.face_up_looks for wall in ring.walls for stack in wall.stacks):
            return []
        slots = {_slot_under(tile, ring) for tile in self.tiles.lying if _is_face(tile)}
        fresh = sorted(slot for slot in slots - ring.face_up if slot)
        ring.face_up.update(fresh)
        return [FaceUp(t, slot) for slot in fresh]

    def _owner(self, tile: Spot, ring: Ring) -> int | None:
        """None for a tile among the discards."""
        chairs, way = self._arms.chairs, tile.place - ring.centre
        chair = chairs.toward(way)
        if ring.encloses(tile.place, 1) or (way / chairs.way_to(chair)).real < _DISCARD_RADIUS * self._pitch:
            return None
        corner = chairs.toward(way * 1j**0.2), chairs.toward(way / 1j**0.2)
        laying = self._laying(tile)
        return laying.chair if laying and laying.chair in corner else chair

    def _laying(self, tile: Spot) -> Visit | None:
        """An arm may hide a tile long after laying it, so this, and not the first sight, says when."""
        if tile not in self._layings:
            since = min(self._arms.covered_since(tile.place, tile.first_s), tile.first_s - _UNNOTICED_S)
            visits = self._arms.visits(tile.place, since, tile.first_s, 1.8)
            strong = max((visit.dwell for visit in visits), default=0) * 0.4
            self._layings[tile] = next((visit for visit in visits if visit.dwell >= strong), None)
        return self._layings[tile]

    def _laid_s(self, tile: Spot) -> float:
        laying = self._laying(tile)
        return laying.t if laying else tile.first_s

    def _was_only_moved(self, tile: Spot, ring: Ring) -> bool:
        """Whether a tile like it has just left a place nearby, or was lost sight of at this very place."""
        for old in self._lifted + [s for s in self.tiles.lying if s.is_told and s.is_real and s.missed_s]:
            distance = abs(old.place - tile.place) / self._pitch
            is_alike = (
                float((old.chances * tile.chances).sum()) > 0.15
                or min(bonus_chance(old), bonus_chance(tile)) > 0.5
            )
            is_near = distance < 8 and -0.3 < tile.first_s - old.last_s < _MOVED_S
            if (distance < 0.7 or (is_near and is_alike)) and self._owner(old, ring) == self._owner(
                tile, ring
            ):
                self._lifted = [each for each in self._lifted if each is not old]
                self.tiles.lying = [each for each in self.tiles.lying if each is not old]
                return True
        return False

    def _discard(self, tile: Spot) -> Discard:
        self._is_in_play = True
        laying = self._laying(tile)
        return Discard(self._laid_s(tile), SEATS[laying.chair] if laying else None, face_of(tile))

    def _laid(self, chair: int, tiles: list[Spot], now: float) -> list[LogEvent]:
        seat, t = SEATS[chair], min(map(self._laid_s, tiles))
        bonus = [tile for tile in tiles if bonus_chance(tile) > _SURELY_BONUS]
        if len(bonus) < len(tiles) and now - t < _MELD_S:
            return []
        self._shown[chair] += len(tiles)
        for tile in tiles:
            tile.is_told = True
        if len(tiles) >= _WINNING_TILES:
            return [Win(t, seat)]
        layings = filter(None, map(self._laying, tiles))
        if self._is_in_play and not bonus and all(laying.chair != chair for laying in layings):
            return []
        beside = [
            old
            for old in self._melded
            if any(abs(old.place - tile.place) < 2.2 * self._pitch for tile in tiles)
        ]
        if len(tiles) - len(bonus) >= 2 or (beside and not bonus):
            self._melded += tiles
            count = 4 if len(tiles) == 1 else min(4, max(3, len(tiles)))
            return [Meld(t, seat, (*map(face_of, tiles), None, None, None)[:count])]
        if self._is_in_play and not bonus:
            # In play, a lone ordinary tile is the first of a meld far more often than a mistaken bonus tile.
            self._melded += tiles
            return [Meld(t, seat, None)]
        return [read_expose(self._laid_s(tile), seat, tile) for tile in tiles]

    def waiting_since(self) -> float:
        return min(map(self._laid_s, self.tiles.news() if self._is_dealt else ()), default=math.inf)


def _slot_under(tile: Spot, ring: Ring) -> str | None:
    """Both nets must see the face, unless it is plain and no hand can have laid it on the wall."""
    is_plain = tile.chances[:-1].max() > _BEYOND_DOUBT
    for wall in ring.walls:
        for stack in wall.standing:
            is_turned = stack.face_up_looks or (is_plain and stack.handled_s < ring.counted_s)
            if is_turned and stack.levels and abs(wall.place(stack) - tile.place) < 0.6 * ring.pitch:
                return f"{SEATS[wall.chair]}{stack.number}{stack.levels[-1]}"
    return None
