"""Picks out the four walls of a square, and gives each to a chair."""

import itertools

import numpy as np

from wallwatch_models.stacks import Places
from wallwatch_vision.evidence import Built, Layout, Sight
from wallwatch_vision.geometry.camera import Camera
from wallwatch_vision.perception.corners import OnTable
from wallwatch_vision.perception.counting import SeenWall

LOOSELY_BUILT = 0.8
"""The widest gap within one player's wall, in tile widths."""
_STRAYS = 1.5
"""This many tiles outside the walls, or this much of a person, may be a deal under way."""
_PHANTOM = 0.03
"""The chance that an end stack which may be one tile high is not there. From above, most may be."""
_TO_THE_RIM, _AT_THE_WALL = 9.0, 5.0
"""How far from a wall a dealt tile may lie, and the hand that still holds it, in tile widths."""


class NotWhole(Exception):
    pass


def square_of(walls: list[SeenWall], camera: Camera, fewest: float) -> list[SeenWall]:
    """The four long ones that stand closest together."""
    lines = [camera.on_table(wall.places) for wall in walls]
    long = [n for n, line in enumerate(lines) if len(line) >= fewest]
    if len(long) < 4:
        raise NotWhole("the picture does not show four whole walls")
    four = min(itertools.combinations(long, 4), key=lambda ns: np.std([lines[n].mean() for n in ns]))
    for other, wall in itertools.product(set(range(len(lines))) - set(four), (lines[n] for n in four)):
        way = np.exp(0.5j * np.angle(((wall - wall.mean()) ** 2).sum()))
        local = (lines[other] - wall.mean()) / way
        is_across = np.ptp(local.imag) > np.ptp(local.real) + 1
        if not is_across and ((abs(local.imag) < 1.5) & (abs(local.real) < 18)).mean() > 0.5:
            raise NotWhole("a wall stands in pieces")
    return [walls[n] for n in four]


def layout_of(sight: Sight, four: list[SeenWall], camera: Camera, first: int, has_more_walls: bool) -> Layout:
    """In the picture's pixels, counter-clockwise from the wall that is `first`."""
    middles = camera.on_table(np.array([wall.ends.mean() for wall in four]))
    bearings = -np.angle((middles - middles.mean()) / (middles[first] - middles.mean()))
    quarters = np.rint(bearings / (np.pi / 2)).astype(int) % 4
    if len(set(quarters)) < 4:
        raise NotWhole("the walls do not stand one on each side")
    stacks = camera.on_table(np.concatenate([wall.places for wall in four]))

    def near(places: Places, reach: float) -> bool:
        return bool((abs(camera.on_table(places)[:, None] - stacks).min(1) < reach).sum() > _STRAYS)

    walls = [built_of(four[n], camera.on_table, middles.mean()) for n in quarters.argsort()]
    return Layout(walls, has_more_walls or near(sight.loose, _TO_THE_RIM), near(sight.people, _AT_THE_WALL))


def built_of(wall: SeenWall, on_table: OnTable, centre: complex) -> Built:
    around = on_table(wall.places) - centre
    order = np.angle(around / around.mean()).argsort()
    # The end face of a wall, or a mark on the cloth, can pass for one more stack, one tile high.
    is_doubtful = any(0.3 < low < 0.99 for low in wall.heights[1, order[[0, -1]]])
    counts = wall.counts + _PHANTOM * (np.roll(wall.counts, -1) - wall.counts) if is_doubtful else wall.counts
    return Built(counts, wall.places[order], wall.heights[:, order])
