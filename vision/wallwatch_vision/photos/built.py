"""Tells how the walls in a photograph were built, if four whole ones stand and nothing has been dealt."""

import itertools
from typing import NamedTuple

import numpy as np

from wallwatch_engine.events import Walls
from wallwatch_engine.names import SEATS, SIDES
from wallwatch_models.stacks import HIDDEN, Numbers, Places
from wallwatch_vision.evidence import Sight
from wallwatch_vision.geometry import Camera
from wallwatch_vision.photos.lengths import chances_together
from wallwatch_vision.photos.walls import SURE, SeenWall, SeenWalls, walls_in

CERTAIN = 0.99
"""The chance from which a wall is called right or wrong."""
_LOOSELY_BUILT = 0.8
"""The widest gap within one player's wall, in tile widths."""
_PUSHED_IN = 4.5
"""The widest gap between two walls of a square, in tile widths."""
_STRAYS = 1.5
"""This many tiles outside the walls, or this much of a person, may be a deal under way."""
_TO_THE_RIM, _AT_THE_WALL = 9.0, 5.0
"""How far from a wall a dealt tile may lie, and the hand that still holds it, in tile widths."""


class Built(NamedTuple):
    """One seat's wall, from its right end."""

    counts: Numbers
    """The chance of each number of stacks."""
    places: Places
    heights: Numbers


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
    seen = walls_in(sight, crack=_LOOSELY_BUILT)
    try:
        if not seen.camera:
            raise NotWhole("no wall was found")
        seats = _by_seat(_square(seen.walls, seen.camera, due), seen.camera, east)
        if _may_be_dealt(list(seats.values()), due, *_signs_of_play(sight, seen, seen.camera, seats)):
            raise NotWhole("tiles may have been dealt")
        return Survey(seen, seats, _as_built(seen.camera, seats, due))
    except NotWhole as reason:
        return Survey(seen, {}, Walls(0.0, dict.fromkeys(SEATS)), str(reason))


def _square(walls: list[SeenWall], camera: Camera, due: int) -> list[SeenWall]:
    """The four long ones that stand closest together."""
    lines = [camera.on_table(wall.places) for wall in walls]
    long = [n for n, line in enumerate(lines) if len(line) >= 2 * due / 3]
    if len(long) < 4:
        raise NotWhole("the picture does not show four whole walls")
    four = min(itertools.combinations(long, 4), key=lambda ns: np.std([lines[n].mean() for n in ns]))
    for other, wall in itertools.product(set(range(len(lines))) - set(four), (lines[n] for n in four)):
        way = np.exp(0.5j * np.angle(((wall - wall.mean()) ** 2).sum()))
        local = (lines[other] - wall.mean()) / way
        is_across = np.ptp(local.imag) > np.ptp(local.real) + 1
        if not is_across and ((abs(local.imag) < 1.5) & (abs(local.real) < due)).mean() > 0.5:
            raise NotWhole("a wall stands in pieces")
    if any(walls[n].is_partly_hidden for n in four):
        raise NotWhole("part of a wall is hidden, or outside the picture")
    return [walls[n] for n in four]


def _by_seat(walls: list[SeenWall], camera: Camera, east: str) -> dict[str, Built]:
    middles = np.array([wall.ends.mean() for wall in walls])
    centre = camera.on_table(middles).mean()
    first = (middles / (1j * (-1j) ** SIDES.index(east))).real.argmax()
    bearings = -np.angle((camera.on_table(middles) - centre) / (camera.on_table(middles)[first] - centre))
    quarters = np.rint(bearings / (np.pi / 2)).astype(int) % 4
    if len(set(quarters)) < 4:
        raise NotWhole("the walls do not stand one on each side")
    return {seat: _built(walls[n], camera, centre) for seat, n in zip(SEATS, quarters.argsort(), strict=True)}


def _built(wall: SeenWall, camera: Camera, centre: complex) -> Built:
    around = camera.on_table(wall.places) - centre
    order = np.angle(around / around.mean()).argsort()
    # The end face of a wall, or a mark on the cloth, can pass for one more stack, one tile high.
    is_doubtful = any(0.3 < low < CERTAIN for low in wall.heights[1, order[[0, -1]]])
    counts = (wall.counts + np.roll(wall.counts, -1)) / 2 if is_doubtful else wall.counts
    return Built(counts, wall.places[order], wall.heights[:, order])


def _as_built(camera: Camera, walls: dict[str, Built], due: int) -> Walls:
    together = chances_together([wall.counts for wall in walls.values()], due)
    # The prior can hold a count back, but only what was seen can give one.
    stacks = {
        seat: len(wall.places) if wall.counts[len(wall.places)] >= SURE and chance >= CERTAIN else None
        for (seat, wall), chance in zip(walls.items(), together, strict=True)
    }
    heights = {
        f"{seat}{number}": height if chances[height] >= CERTAIN else None
        for seat, wall in walls.items()
        for number, chances in enumerate(wall.heights.T, 1)
        if (height := int(chances[1:HIDDEN].argmax()) + 1) != 2 and stacks[seat]
    }
    return Walls(0.0, stacks, heights or None, _is_square(camera, list(walls.values())))


def _signs_of_play(
    sight: Sight, seen: SeenWalls, camera: Camera, seats: dict[str, Built]
) -> tuple[bool, bool]:
    """Whether other tiles are on the table, and whether anyone is within reach of the walls."""
    stacks = camera.on_table(np.concatenate([wall.places for wall in seats.values()]))

    def near(places: Places, reach: float) -> bool:
        return bool((abs(camera.on_table(places)[:, None] - stacks).min(1) < reach).sum() > _STRAYS)

    return len(seen.walls) > 4 or near(sight.loose, _TO_THE_RIM), near(sight.people, _AT_THE_WALL)


def _may_be_dealt(walls: list[Built], due: int, has_other_tiles: bool, has_people: bool) -> bool:
    """Dealing leaves the walls unequal and a block or more short, and the tiles are then somewhere else."""
    tiles = [int((wall.heights[1:HIDDEN].argmax(0) + 1).sum()) for wall in walls]
    if len(set(tiles)) == 1 or sum(tiles) > 8 * due - 4:
        return False
    short = [seat for seat, count in enumerate(tiles) if count != max(tiles)]
    are_first_blocks = (
        (4 * max(tiles) - sum(tiles)) % 4 == 0 and len(short) < 3 and short not in ([0, 2], [1, 3])
    )
    return has_other_tiles or (are_first_blocks and has_people)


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
