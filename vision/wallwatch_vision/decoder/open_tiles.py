"""Keeps account of the tiles that lie face up, so that one which is hidden and seen again is not new."""

from dataclasses import dataclass

import numpy as np

from wallwatch_models.faces import FACES, ORDINARY
from wallwatch_models.stacks import Places
from wallwatch_vision.evidence import AT_REST, Thing

_SAME_PLACE, _AT_ONCE_S, _FORGOTTEN_S = 0.6, 2.0, 40.0
_PLAIN, _OVERLAP, _ALIKE = 0.6, 0.15, 0.1


@dataclass(eq=False)
class Tile:
    first: Thing
    """As it read where it was first seen."""
    latest: Thing

    def reads_as(self, other: Thing) -> bool:
        return bool(self.first.chances @ other.chances > _ALIKE)

    def is_like(self, other: Thing) -> bool:
        return self.reads_as(other) or (_is_bonus(self.first) and _is_bonus(other))


class OpenTiles:
    def __init__(self) -> None:
        self.tiles: list[Tile] = []
        self._numbered: dict[int, Tile] = {}

    def note(self, thing: Thing) -> tuple[Tile | None, bool]:
        """The tile that it tells of, if any yet, and whether that is new."""
        if not (tile := self._numbered.get(thing.number)):
            if thing.is_gone or thing.readings < AT_REST:
                return None, False
            if not (tile := self._seen_again(thing)):
                self._forget(thing.first_s)
                self.tiles.append(self._numbered.setdefault(thing.number, Tile(thing, thing)))
                return self.tiles[-1], True
            self._numbered[thing.number] = tile
        if thing.number == tile.first.number:
            tile.first = thing
        if thing.number == tile.latest.number or (not thing.is_gone and tile.is_like(thing)):
            tile.latest = thing
        return tile, False

    def _seen_again(self, thing: Thing) -> Tile | None:
        """Half under a finger, a tile may read as another."""
        near = [tile for tile in self.tiles if abs(tile.latest.place - thing.place) < _SAME_PLACE]
        alike = (tile for tile in near if tile.is_like(thing))
        covered = (
            tile
            for tile in near
            if face_odds(tile.first) > 0
            and tile.first.first_s >= 0  # or it is printing, which a tile has been laid on
            and (not tile.latest.is_gone or thing.first_s - tile.latest.last_s < _AT_ONCE_S)
        )
        return next(alike, None) or next(covered, None)

    def _forget(self, t: float) -> None:
        self.drop(
            [tile for tile in self.tiles if tile.latest.is_gone and t - tile.latest.last_s > _FORGOTTEN_S]
        )

    def drop(self, tiles: list[Tile]) -> None:
        self.tiles = [tile for tile in self.tiles if tile not in tiles]
        self._numbered = {number: tile for number, tile in self._numbered.items() if tile not in tiles}

    def left_for(self, new: Tile, within_s: float) -> list[Tile]:
        """Those like it that left their places shortly before it came."""
        return [
            old
            for old in self.tiles
            if old.latest.is_gone
            and old is not new
            and -0.5 < new.first.first_s - old.latest.last_s < within_s
            and old.is_like(new.first)
        ]

    def overlaps(self, new: Tile) -> tuple[float, float]:
        """How nearly it lies on an earlier tile: any, and one that it reads as.

        A peak between two tiles reads as one of them, too near its like for both to be there.
        """
        earlier = self.tiles[: self.tiles.index(new)] if new in self.tiles else []
        overlaps = {
            old: min(2, overlap / _OVERLAP)
            for old in earlier
            if (overlap := 1 - min(abs(own.place - new.first.place) for own in (old.first, old.latest))) > 0
        }
        alike = (overlap for old, overlap in overlaps.items() if old.reads_as(new.first))
        return max(overlaps.values(), default=0), max(alike, default=0)

    def lying_at(self, places: Places) -> list[tuple[int, Thing]]:
        """Each tile that lies at one of the places, with the index of that place."""
        lying = [tile.latest for tile in self.tiles if not tile.latest.is_gone]
        is_on = abs(places[:, None] - np.array([tile.place for tile in lying], complex)) < 0.7
        return [(place, lying[n]) for place, n in np.argwhere(is_on).tolist()]


def face_odds(tile: Thing, may_be_print: bool = True) -> float:
    """Dice and printing can look like a face, but like none in particular."""
    real = (1 - tile.chances[-1]) * _plainness(tile) ** (4 * may_be_print)
    return float(np.log((real + 1e-6) / (1.000001 - real)))


def bonus_odds(tile: Thing) -> float:
    """A face that cannot be made out may be of either kind."""
    odds = np.log(tile.chances[len(ORDINARY) : -1].max() / tile.chances[: len(ORDINARY)].max())
    return float(odds * _plainness(tile) ** 3)


def _is_bonus(tile: Thing) -> bool:
    return bool(tile.chances[:-1].argmax() >= len(ORDINARY))


def _plainness(tile: Thing) -> float:
    return float(min(1.0, max(tile.chances[:-1].max(), tile.chances[len(ORDINARY) : -1].sum()) / _PLAIN))


def likeliest_ordinary(tile: Thing) -> str:
    return FACES[tile.chances[: len(ORDINARY)].argmax()]


def face_of(tile: Thing) -> str | None:
    """Sets number their flowers and seasons differently."""
    chances = tile.chances[:-1] / tile.chances[:-1].sum()
    if bonus_odds(tile) > 0:
        return FACES[chances.argmax()] if chances.max() > 0.8 else "bonus"
    return likeliest_ordinary(tile) if chances.max() > _PLAIN else None
