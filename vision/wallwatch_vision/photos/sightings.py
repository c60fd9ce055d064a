"""Things that may be tiles or dice, each read closely, and the choice between rivals for one place."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wallwatch_models import faces, finder, pips
from wallwatch_models.cutting import Spot
from wallwatch_models.faces import NOT_A_FACE, Pose
from wallwatch_models.finder import Proposal
from wallwatch_models.runtime import Floats, Picture

LEAST_BELIEF = 0.44
"""What a sighting needs, even among clear ones of its size."""

_LEGIBLE = 0.8
_DIE_BOX_OVER_EDGE = 1.3


class Sighting(NamedTuple):
    pose: Pose
    box: tuple[int, int, int, int]
    belief: float
    """How well the finder and the close look agree that it is there. A ranking, not a probability."""
    chances: Floats
    is_tile: bool

    @property
    def size(self) -> float:
        return math.sqrt(self.pose.width * self.pose.length)

    @property
    def is_legible(self) -> bool:
        return float(self.chances.max()) >= _LEGIBLE

    def size_among(self, others: Sequence["Sighting"]) -> float:
        """Its size over that of the nearest others. Only near ones count, because of perspective."""
        nearest = sorted(others, key=lambda other: math.dist(other.pose[:2], self.pose[:2]))[:5]
        return self.size / median(other.size for other in nearest)


def spot_of(proposal: Proposal) -> Spot:
    left, top, right, bottom = proposal.box
    return (left + right) / 2, (top + bottom) / 2, math.sqrt((right - left) * (bottom - top))


def box_around(pose: Pose) -> finder.Box:
    cos, sin = abs(math.cos(pose.turn)), abs(math.sin(pose.turn))
    across, down = (pose.width * cos + pose.length * sin) / 2, (pose.width * sin + pose.length * cos) / 2
    return pose.x - across, pose.y - down, pose.x + across, pose.y + down


def within(image: Picture, box: finder.Box) -> tuple[int, int, int, int]:
    rows, columns = image.shape[:2]
    left, top, right, bottom = np.clip(box, 0, (columns, rows, columns, rows)).round().astype(int).tolist()
    return left, top, right, bottom


def read_tiles(image: Picture, proposals: list[Proposal]) -> list[Sighting]:
    if not proposals:
        return []
    poses = faces.find_poses(image, [spot_of(proposal) for proposal in proposals])
    readings = faces.read_straightened(faces.straighten(image, poses)).chances
    return [
        Sighting(
            pose, within(image, box_around(pose)), score * (1 - float(chances[NOT_A_FACE])), chances, True
        )
        for (_, score), pose, chances in zip(proposals, poses, readings, strict=True)
    ]


def read_dice(image: Picture, proposals: list[Proposal]) -> list[Sighting]:
    spots = [(x, y, size / _DIE_BOX_OVER_EDGE) for x, y, size in map(spot_of, proposals)]
    return [
        Sighting(
            Pose(x, y, edge, edge, 0), within(image, box), score * (1 - float(chances[-1])), chances, False
        )
        for (box, score), (x, y, edge), chances in zip(
            proposals, spots, pips.read_pips(image, spots), strict=True
        )
    ]


def apart(sightings: list[Sighting], favour: NDArray[np.float64] | float = 1.0) -> list[Sighting]:
    """Keeps one sighting in each place. Size counts a little, as half a four of dots makes a good two."""
    merits = np.array([s.belief * (s.chances.max() * s.size) ** 0.3 for s in sightings]) * favour
    x, y, width, length, turn = np.array([s.pose for s in sightings]).reshape(-1, 5).T
    reach = np.array([0.68 if s.is_tile else 0.55 for s in sightings])
    free = np.ones(len(sightings), bool)
    kept = []
    for best in np.argsort(-merits, kind="stable"):
        if free[best]:
            kept.append(sightings[best])
            offsets, near = x - x[best] + 1j * (y - y[best]), np.minimum(reach, reach[best])
            # Neither may have the other's middle well inside it.
            for own in (best, slice(None)):
                seen = offsets * np.exp(-1j * turn[own])
                free &= (abs(seen.real) >= near * width[own]) | (abs(seen.imag) >= near * length[own])
    return kept
