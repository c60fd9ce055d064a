"""Turns the finder's proposals into tiles and dice: each is read closely, and must then earn its place."""

import math
from dataclasses import dataclass

import numpy as np

from wallwatch_models import faces, finder
from wallwatch_models.enrolment import Enrolment
from wallwatch_models.faces import BLANK, FACES, NOT_A_FACE
from wallwatch_models.finder import Proposal
from wallwatch_models.runtime import Floats, Picture
from wallwatch_vision.photos.neighbours import with_neighbours
from wallwatch_vision.photos.sightings import LEAST_BELIEF, Sighting, apart, read_dice, read_tiles, spot_of

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""

SURE = 0.8
"""A reading less confident than this is shown with a question mark."""

# The belief that a sighting needs without clear ones near it, and to be a clear one.
_ALONE, _CLEAR = 0.68, 0.76
_FAINTEST = 0.2
_WHITE_DRAGON = FACES.index("WD")
# Parts of other faces look just like these, so they are no guide to the size of tiles.
_PARTS = [FACES.index(face) for face in ("1p", "2p", "2s")]


@dataclass(frozen=True)
class Tile:
    box: Box
    face: str
    confidence: float
    """The chance that this is a tile and that `face` is right."""


@dataclass(frozen=True)
class Die:
    box: Box
    value: int
    confidence: float


@dataclass(frozen=True)
class Detection:
    tiles: tuple[Tile, ...]
    """The face-up tiles, in reading order."""
    dice: tuple[Die, ...]


def detect(image: Picture, enrolment: Enrolment | None = None) -> Detection:
    """The face-up tiles and the dice in an upright BGR photograph."""
    tiles, dice = sight(image)
    chances = [tile.chances for tile in tiles]
    if enrolment and tiles:
        chances = list(
            enrolment.adapt(faces.straighten(image, [tile.pose for tile in tiles]), np.array(chances))
        )
    return Detection(
        tuple(
            Tile(tile.box, FACES[row[:NOT_A_FACE].argmax()], _confidence(tile, row[:NOT_A_FACE]))
            for tile, row in zip(tiles, chances, strict=True)
        ),
        dice,
    )


def sight(image: Picture) -> tuple[list[Sighting], tuple[Die, ...]]:
    """The tiles, with their chances over every face, and the dice."""
    tile_proposals, die_proposals = map(_distinct, finder.propose(image, _FAINTEST))
    sightings = read_tiles(image, [proposal for proposal in tile_proposals if proposal.score >= LEAST_BELIEF])
    sightings += read_dice(image, [proposal for proposal in die_proposals if proposal.score >= LEAST_BELIEF])
    kept = with_neighbours(image, _plausible(sightings), tile_proposals)
    tiles = _with_blanks_settled([sighting for sighting in kept if sighting.is_tile])
    dice = (
        Die(die.box, int(die.chances[:-1].argmax()) + 1, _confidence(die, die.chances[:-1]))
        for die in _in_reading_order([sighting for sighting in kept if not sighting.is_tile])
    )
    return _in_reading_order(tiles), tuple(dice)


def _confidence(sighting: Sighting, chances: Floats) -> float:
    """The best reading's chance, lowered for a sighting that was barely believed."""
    return round(float(chances.max()) * min(1.0, sighting.belief / _ALONE) ** 2, 3)


def _distinct(proposals: list[Proposal]) -> list[Proposal]:
    """Drops proposals that repeat a better one from another scale."""
    spots = np.array([spot_of(proposal) for proposal in proposals])
    repeated = np.zeros(len(proposals), bool)
    for index, (x, y, size) in enumerate(spots):
        if not repeated[index]:
            later = spots[index + 1 :]
            near = np.hypot(later[:, 0] - x, later[:, 1] - y) < 0.12 * size
            repeated[index + 1 :] |= near & (abs(np.log(later[:, 2] / size)) < 0.15)
    return [proposal for proposal, again in zip(proposals, repeated, strict=True) if not again]


def _plausible(sightings: list[Sighting]) -> list[Sighting]:
    """Judges each sighting by the clear ones near it: tiles are of one size, and dice somewhat smaller."""
    clear = apart([s for s in sightings if s.belief >= _CLEAR and s.is_legible])
    tiles = [s for s in clear if s.is_tile and s.chances.argmax() not in _PARTS]
    dice = [s for s in clear if not s.is_tile]

    def fits(sighting: Sighting) -> bool:
        peers, spread = (tiles, 1.45) if sighting.is_tile else (dice, 1.8)
        if not sighting.is_tile and len(tiles) > 2 and not 0.3 < sighting.size_among(tiles) < 0.9:
            return False
        if len(peers) > 2:
            return sighting.belief >= LEAST_BELIEF and 1 / spread < sighting.size_among(peers) < spread
        legible = not sighting.is_tile or float(sighting.chances.max()) > 0.5
        return legible and sighting.belief >= _ALONE

    def discounted(sighting: Sighting) -> Sighting:
        if not sighting.is_tile or len(tiles) <= 2:
            return sighting
        misfit = math.log(sighting.size_among(tiles))
        return sighting._replace(belief=sighting.belief * math.exp(-4 * misfit**2))

    return [discounted(sighting) for sighting in sightings if fits(sighting)]


def _with_blanks_settled(tiles: list[Sighting]) -> list[Sighting]:
    """Blanks are white dragons if they are few, among faces, and no framed dragon shows; else backs."""
    best = [int(tile.chances.argmax()) for tile in tiles]
    blanks = best.count(BLANK)
    framed = any(tile.chances[_WHITE_DRAGON] >= SURE for tile in tiles)
    if framed or blanks > 5 or 2 * blanks >= len(tiles):
        return [tile for tile, face in zip(tiles, best, strict=True) if face != BLANK]
    for tile in tiles:
        tile.chances[_WHITE_DRAGON] += tile.chances[BLANK]
        tile.chances[BLANK] = 0
    return tiles


def _in_reading_order(sightings: list[Sighting]) -> list[Sighting]:
    """Row by row, following each row from neighbour to neighbour, as it may slope."""
    rows: list[list[Sighting]] = []
    for sighting in sorted(sightings, key=lambda s: s.pose.x):
        drops = [abs(row[-1].pose.y - sighting.pose.y) for row in rows]
        if drops and min(drops) < sighting.pose.width / 2:
            rows[drops.index(min(drops))].append(sighting)
        else:
            rows.append([sighting])
    return [sighting for row in sorted(rows, key=lambda row: row[0].pose.y) for sighting in row]
