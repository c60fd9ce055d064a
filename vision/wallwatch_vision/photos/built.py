"""Tells how the walls in a photograph were built, if four whole ones stand and nothing has been dealt."""

import itertools
from typing import NamedTuple

import numpy as np

from wallwatch_engine.events import Walls
from wallwatch_engine.names import SEATS, SIDES
from wallwatch_models.stacks import HIDDEN, Numbers, Places
from wallwatch_vision.evidence import Sight
from wallwatch_vision.geometry import Camera
from wallwatch_vision.photos.walls import SURE, SeenWall, SeenWalls, walls_in

CERTAIN = 0.99
"""The chance from which a mistake is named. Most walls are built rightly, so it is far above `SURE`."""
_CRACK, _PUSHED_IN = 0.8, 4.5
"""In tile widths: the widest gap within a wall, and between two walls of a square."""
_STRAYS = 1.5
"""This many tiles outside the walls, or this much of a person, may be a deal under way."""


class Built(NamedTuple):
    """One seat's wall, from its right end."""

    counts: Numbers
    places: Places
    heights: Numbers

    @property
    def stacks(self) -> int:
        return len(self.places)


class Survey(NamedTuple):
    seen: SeenWalls
    seats: dict[str, Built]
    """Empty if the walls cannot be judged."""
    event: Walls
    unjudged: str | None = None
    """Why not."""


class NotWhole(Exception):
    pass


def survey(sight: Sight, east: str, due: int) -> Survey:
    """`east` is a side of the picture, and `due` the number of stacks in a right wall."""
    seen = walls_in(sight)
    try:
        if not seen.camera:
            raise NotWhole("no wall was found")
        seats = _by_seat(seen.walls, seen.camera, east, due)
        return Survey(seen, seats, _as_built(sight, seen.camera, seats, due))
    except NotWhole as reason:
        return Survey(seen, {}, Walls(0.0, dict.fromkeys(SEATS)), str(reason))


def _by_seat(walls: list[SeenWall], camera: Camera, east: str, due: int) -> dict[str, Built]:
    groups = _joined(walls, camera)
    if len(groups) != 4 or any(sum(len(w.chain.middles) for w in g) < 2 * due / 3 for g in groups):
        raise NotWhole("the picture does not show four whole walls and no other stacks")
    if any(wall.chain.is_partly_hidden for wall in walls):
        raise NotWhole("part of a wall is hidden, or outside the picture")
    middles = np.array([np.mean([wall.chain.ends for wall in group]) for group in groups])
    centre = camera.on_table(middles).mean()
    first = (middles / (1j * (-1j) ** SIDES.index(east))).real.argmax()
    bearings = -np.angle((camera.on_table(middles) - centre) / (camera.on_table(middles)[first] - centre))
    quarters = np.rint(bearings / (np.pi / 2)).astype(int) % 4
    if len(set(quarters)) < 4:
        raise NotWhole("the walls do not stand one on each side")
    return {
        seat: _built(groups[n], camera, centre) for seat, n in zip(SEATS, quarters.argsort(), strict=True)
    }


def _as_built(sight: Sight, camera: Camera, walls: dict[str, Built], due: int) -> Walls:
    if _may_be_dealt(sight, list(walls.values()), due):
        raise NotWhole("tiles may have been dealt")
    stacks = {
        seat: wall.stacks if wall.counts[wall.stacks] >= (SURE if wall.stacks == due else CERTAIN) else None
        for seat, wall in walls.items()
    }
    heights = {
        f"{seat}{number}": height if chances[height] >= CERTAIN else None
        for seat, wall in walls.items()
        for number, chances in enumerate(wall.heights.T, 1)
        if (height := int(chances[1:HIDDEN].argmax()) + 1) != 2 and stacks[seat]
    }
    return Walls(0.0, stacks, heights or None, _is_square(camera, list(walls.values())))


def _joined(walls: list[SeenWall], camera: Camera) -> list[list[SeenWall]]:
    def is_continued(a: SeenWall, b: SeenWall) -> bool:
        one, other = camera.on_table(a.chain.ends), camera.on_table(b.chain.ends)
        is_in_line = abs(np.sin(np.angle((one[1] - one[0]) / (other[1] - other[0])))) < 0.25
        return bool(is_in_line and abs(one[:, None] - other).min() < _CRACK)

    groups: list[list[SeenWall]] = []
    for wall in walls:
        near = [any(is_continued(wall, other) for other in group) for group in groups]
        joined = [wall, *itertools.chain(*itertools.compress(groups, near))]
        groups = [*(group for group, is_near in zip(groups, near, strict=True) if not is_near), joined]
    return groups


def _built(pieces: list[SeenWall], camera: Camera, centre: complex) -> Built:
    counts = np.ones(1)
    for piece in pieces:
        counts = np.convolve(counts, piece.counts)
    places = np.concatenate([piece.chain.places(piece.chain.middles) for piece in pieces])
    heights = np.concatenate([piece.chain.heights for piece in pieces], axis=1)
    around = camera.on_table(places) - centre
    order = np.angle(around / around.mean()).argsort()
    return Built(counts, places[order], heights[:, order])


def _may_be_dealt(sight: Sight, walls: list[Built], due: int) -> bool:
    """Dealing leaves the walls unequal and short of tiles, and the tiles are then somewhere else."""
    tiles = [int((wall.heights[1:HIDDEN].argmax(0) + 1).sum()) for wall in walls]
    if len(set(tiles)) == 1 or sum(tiles) >= 8 * due:
        return False
    short = [seat for seat, count in enumerate(tiles) if count != max(tiles)]
    are_first_blocks = (
        (4 * max(tiles) - sum(tiles)) % 4 == 0 and len(short) < 3 and short not in ([0, 2], [1, 3])
    )
    return sight.loose > _STRAYS or (are_first_blocks and sight.people > _STRAYS)


def _is_square(camera: Camera, walls: list[Built]) -> bool | None:
    """False only if one wall stands well away from both its neighbours, while they meet the fourth."""
    lines = [camera.on_table(wall.places) for wall in walls]
    corners = [abs(a[:, None] - b).min() for a, b in itertools.pairwise([*lines, lines[0]])]
    if max(corners) < _PUSHED_IN:
        return True
    for seat in range(4):
        own, others = (corners[seat - 1], corners[seat]), (corners[seat - 2], corners[seat - 3])
        if min(own) > max(_PUSHED_IN, max(others) + 2.5):
            return False
    return None
