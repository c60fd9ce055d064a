"""Finds the table in a clean plate: its plane, its four walls, or the side that cuts them off."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wallwatch_models.stacks import Places
from wallwatch_vision.evidence import CHAIRS, Layout
from wallwatch_vision.geometry.camera import Camera
from wallwatch_vision.geometry.homography import CORNERS, Homography
from wallwatch_vision.perception.counting import SeenWall, walls_in
from wallwatch_vision.perception.plate import Plate
from wallwatch_vision.perception.square import LOOSELY_BUILT, NotWhole, layout_of, square_of
from wallwatch_vision.perception.walls import sight_of

_FEWEST, _FEWEST_IN_ALL = 9, 34
"""Stacks. A table that deals leaves walls of ten."""
_NEAR, _ALIKE = 3.5, 0.25
"""How far the walls' middle may move, and their size and angle change, for the plane to be kept."""


class Survey(NamedTuple):
    plane: Homography | None = None
    """None if too few walls stand."""
    layout: Layout = Layout([])
    is_partly_hidden: bool = False
    cut_off: tuple[int, ...] = ()
    """Sides of the picture, numbered as chairs are."""


def survey(plate: Plate, is_fitted: bool, is_quick: bool) -> Survey:
    """`is_fitted` says whether the plate's plane is more than a guess. It is then kept, if it will do."""
    sight = sight_of(plate.picture, is_quick=is_quick)
    walls, camera = walls_in(sight, LOOSELY_BUILT)
    if not camera or sum(len(wall.places) for wall in walls) < _FEWEST_IN_ALL:
        return Survey(cut_off=_cut_off(walls, camera) if camera else ())
    try:
        four = square_of(walls, camera, _FEWEST)
    except NotWhole:
        four = []
    fitted = _plane(four or walls, camera, plate.plane)
    before = fitted.then(plate.plane.inverse())
    change = np.log(complex(before(5) - before(-5)) / 10)
    is_kept = is_fitted and abs(before(0)) < _NEAR and abs(change) < _ALIKE
    plane, turn = (plate.plane, None) if is_kept else (fitted, float(change.imag))
    first = np.argmax([float(plane.inverse()(wall.ends.mean()).imag) for wall in four] or [0])
    try:
        layout = layout_of(sight, four, camera, int(first), len(walls) > 4) if four else Layout([])
    except NotWhole:
        layout = Layout([])
    on_table = [replace(wall, places=plane.inverse()(wall.places)) for wall in layout.walls]
    is_partly_hidden = not layout.walls or any(wall.is_partly_hidden for wall in four)
    cut_off = _cut_off(four or walls, camera) if is_partly_hidden else ()
    return Survey(plane, replace(layout, walls=on_table, turn=turn), is_partly_hidden, cut_off)


def _plane(walls: list[SeenWall], camera: Camera, earlier: Homography) -> Homography:
    """Square to the walls, and turned as little as may be, so that each chair keeps its number."""
    pixels = np.concatenate([wall.places for wall in walls])
    runs = np.array([np.diff(camera.on_table(wall.ends))[0] for wall in walls])
    right = np.diff(camera.on_table(earlier(earlier.inverse()(pixels.mean()) + np.array([-3, 3]))))[0]
    way = np.exp(1j * (np.angle(right) + np.angle(((runs / right) ** 4 / abs(runs / right) ** 2).sum()) / 4))
    middles = np.array([camera.on_table(wall.ends).mean() for wall in walls]) / way
    across = (
        middles.real[abs((runs / way).imag) > abs((runs / way).real)],
        middles.imag[abs((runs / way).imag) <= abs((runs / way).real)],
    )
    spans = _box(camera.on_table(pixels) / way)
    x, y = (
        (lines.min() + lines.max()) / 2 if len(lines) and np.ptp(lines) > 8 else whole
        for lines, whole in zip(across, (spans.mean().real, spans.mean().imag), strict=True)
    )
    corners = _box(pixels)
    return Homography.through(camera.on_table(corners) / way - complex(x, y), corners)


def _box(places: Places) -> Places:
    low = complex(places.real.min(), places.imag.min())
    return np.asarray(
        low + CORNERS.real * (np.ptp(places.real) + 1) + 1j * CORNERS.imag * (np.ptp(places.imag) + 1)
    )


def _cut_off(walls: list[SeenWall], camera: Camera) -> tuple[int, ...]:
    """Where a wall runs out of the picture, or three walls put the fourth beyond it."""
    long = [wall for wall in walls if len(wall.places) > 4]
    if len(long) < 3:
        return ()
    places = np.concatenate([wall.ends for wall in long])
    size, margin = complex(camera.columns, camera.rows), 1.5 * camera.tile_size(places)
    rooms = (abs((size / 2 / way).real) - ((places - size / 2) / way).real for way in CHAIRS)
    return tuple(side for side, room in enumerate(rooms) if (room < margin * (1 + (len(long) == 3))).any())
