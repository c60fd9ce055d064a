"""Turns the finder's proposals into tiles and dice: each is read closely, and must then earn its place."""

import math
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from wallwatch_models import faces, finder, pips
from wallwatch_models.cutting import turned
from wallwatch_models.enrolment import Enrolment
from wallwatch_models.faces import BLANK, FACES, NOT_A_FACE, Pose
from wallwatch_models.finder import Proposal
from wallwatch_models.runtime import Floats, Picture

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""

SURE = 0.8
"""A reading less confident than this is shown with a question mark."""

# The belief that a sighting needs: among clear ones of its size, without any, and to be a clear one.
_AMONG_PEERS, _ALONE, _CLEAR = 0.44, 0.68, 0.76
_DIE_BOX_OVER_EDGE = 1.3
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


class Sighting(NamedTuple):
    pose: Pose
    box: Box
    belief: float
    """How well the finder and the close look agree that it is there. A ranking, not a probability."""
    chances: Floats
    is_tile: bool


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
    tile_proposals, die_proposals = finder.propose(image, _AMONG_PEERS)
    sightings = _tiles(image, _distinct(tile_proposals)) + _dice(image, _distinct(die_proposals))
    kept = _apart(_plausible(sightings))
    tiles = _with_blanks_settled([sighting for sighting in kept if sighting.is_tile])
    dice = (
        Die(die.box, int(die.chances[:-1].argmax()) + 1, _confidence(die, die.chances[:-1]))
        for die in _in_reading_order([sighting for sighting in kept if not sighting.is_tile])
    )
    return _in_reading_order(tiles), tuple(dice)


def _confidence(sighting: Sighting, chances: Floats) -> float:
    """The best reading's chance, lowered for a sighting that was barely believed."""
    return round(float(chances.max()) * min(1.0, sighting.belief / _ALONE) ** 2, 3)


def _spot(proposal: Proposal) -> tuple[float, float, float]:
    left, top, right, bottom = proposal.box
    return (left + right) / 2, (top + bottom) / 2, math.sqrt((right - left) * (bottom - top))


def _distinct(proposals: list[Proposal]) -> list[Proposal]:
    """Drops proposals that repeat a better one from another scale."""
    spots = np.array([_spot(proposal) for proposal in proposals])
    repeated = np.zeros(len(proposals), bool)
    for index, (x, y, size) in enumerate(spots):
        if not repeated[index]:
            later = spots[index + 1 :]
            near = np.hypot(later[:, 0] - x, later[:, 1] - y) < 0.12 * size
            repeated[index + 1 :] |= near & (abs(np.log(later[:, 2] / size)) < 0.15)
    return [proposal for proposal, again in zip(proposals, repeated, strict=True) if not again]


def _within(image: Picture, box: finder.Box) -> Box:
    rows, columns = image.shape[:2]
    left, top, right, bottom = np.clip(box, 0, (columns, rows, columns, rows)).round().astype(int).tolist()
    return left, top, right, bottom


def _around(pose: Pose) -> finder.Box:
    cos, sin = abs(math.cos(pose.turn)), abs(math.sin(pose.turn))
    across, down = (pose.width * cos + pose.length * sin) / 2, (pose.width * sin + pose.length * cos) / 2
    return pose.x - across, pose.y - down, pose.x + across, pose.y + down


def _tiles(image: Picture, proposals: list[Proposal]) -> list[Sighting]:
    if not proposals:
        return []
    poses = faces.find_poses(image, [_spot(proposal) for proposal in proposals])
    readings = faces.read_straightened(faces.straighten(image, poses)).chances
    return [
        Sighting(
            pose,
            _within(image, _around(pose)),
            score * (1 - float(chances[NOT_A_FACE])),
            chances,
            is_tile=True,
        )
        for (_, score), pose, chances in zip(proposals, poses, readings, strict=True)
    ]


def _dice(image: Picture, proposals: list[Proposal]) -> list[Sighting]:
    spots = [(x, y, size / _DIE_BOX_OVER_EDGE) for x, y, size in map(_spot, proposals)]
    return [
        Sighting(
            Pose(x, y, edge, edge, 0), _within(image, box), score * (1 - float(chances[-1])), chances, False
        )
        for (box, score), (x, y, edge), chances in zip(
            proposals, spots, pips.read_pips(image, spots), strict=True
        )
    ]


def _covers(pose: Pose, other: Pose) -> bool:
    across, along = turned(other.x - pose.x, other.y - pose.y, -pose.turn)
    return abs(across) < 0.55 * pose.width and abs(along) < 0.55 * pose.length


def _apart(sightings: list[Sighting]) -> list[Sighting]:
    """Keeps one sighting in each place. Size counts a little, as half a four of dots makes a good two."""
    kept: list[Sighting] = []
    for sighting in sorted(sightings, key=lambda s: -s.belief * (s.chances.max() * _size(s)) ** 0.3):
        if not any(
            _covers(other.pose, sighting.pose) or _covers(sighting.pose, other.pose) for other in kept
        ):
            kept.append(sighting)
    return kept


def _size(sighting: Sighting) -> float:
    return math.sqrt(sighting.pose.width * sighting.pose.length)


def _plausible(sightings: list[Sighting]) -> list[Sighting]:
    """Judges each sighting by the clear ones near it: tiles are of one size, and dice somewhat smaller."""
    clear = _apart([s for s in sightings if s.belief >= _CLEAR and s.chances.max() >= SURE])
    tiles = [s for s in clear if s.is_tile and s.chances.argmax() not in _PARTS]
    dice = [s for s in clear if not s.is_tile]

    def fits(sighting: Sighting) -> bool:
        peers, spread = (tiles, 1.45) if sighting.is_tile else (dice, 1.8)
        if not sighting.is_tile and len(tiles) > 2 and not 0.3 < _size_among(sighting, tiles) < 0.9:
            return False
        if len(peers) > 2:
            return sighting.belief >= _AMONG_PEERS and 1 / spread < _size_among(sighting, peers) < spread
        legible = not sighting.is_tile or float(sighting.chances.max()) > 0.5
        return legible and sighting.belief >= _ALONE

    def discounted(sighting: Sighting) -> Sighting:
        if not sighting.is_tile or len(tiles) <= 2:
            return sighting
        misfit = math.log(_size_among(sighting, tiles))
        return sighting._replace(belief=sighting.belief * math.exp(-4 * misfit**2))

    return [discounted(sighting) for sighting in sightings if fits(sighting)]


def _size_among(sighting: Sighting, others: list[Sighting]) -> float:
    """Its size over that of the nearest others. Only near ones count, because of perspective."""
    nearest = sorted(others, key=lambda other: math.dist(other.pose[:2], sighting.pose[:2]))[:5]
    return _size(sighting) / median(map(_size, nearest))


def _with_blanks_settled(tiles: list[Sighting]) -> list[Sighting]:
    """Blanks are white dragons if they are few, among faces, and no framed dragon shows; else backs."""
    best = [int(tile.chances.argmax()) for tile in tiles]
    blanks = best.count(BLANK)
    if _WHITE_DRAGON in best or blanks > 5 or 2 * blanks >= len(tiles):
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
