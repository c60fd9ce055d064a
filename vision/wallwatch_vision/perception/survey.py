"""Finds the table in a clean plate: its plane, its four walls, or the side that cuts them off."""

from contextlib import suppress
from itertools import compress
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wallwatch_models.runtime import Floats
from wallwatch_models.stacks import Places
from wallwatch_vision.evidence import CHAIRS, Built, Layout, Profile
from wallwatch_vision.geometry.camera import Camera
from wallwatch_vision.geometry.homography import CORNERS, Homography
from wallwatch_vision.perception.chains import shipped_law
from wallwatch_vision.perception.counting import SeenWall, walls_in
from wallwatch_vision.perception.frame import sample
from wallwatch_vision.perception.likeness import are_like, colours
from wallwatch_vision.perception.plate import Plate
from wallwatch_vision.perception.square import LOOSELY_BUILT, NotWhole, built_of, square_of
from wallwatch_vision.perception.walls import sight_of

_FEWEST, _FEWEST_IN_ALL, _SHORTEST = 9, 34, 5
"""Stacks. A table that deals leaves walls of ten, and a hand may hide half of one."""
_IN_LINE, _WALLED = 2.0, 0.3
_NEAR, _ALIKE = 3.5, 0.25
"""How far the walls' middle may move, and their size and angle change, for the plane to be kept."""
_STRAINED = 0.12
"""And how far from a tile's width it may put their stacks."""


class Survey(NamedTuple):
    plane: Homography | None = None
    """None if too few walls stand."""
    layout: Layout = Layout([])
    cut_off: tuple[int, ...] = ()
    """Sides of the picture, numbered as chairs are."""


def survey(plate: Plate, walled: Floats, is_fitted: bool) -> Survey:
    """`walled` has the scene's cells in which walls have shown.

    `is_fitted` says whether the plate's plane is more than a guess. It is then kept, if it will do.
    """
    sight = sight_of(plate.picture, is_in_video=True)
    profiles = [_borne_out(profile, plate.plane, walled) for profile in sight.profiles]
    walls, camera = walls_in(replace(sight, profiles=profiles), LOOSELY_BUILT)
    if not camera or sum(len(wall.places) for wall in walls) < _FEWEST_IN_ALL:
        return Survey(cut_off=_cut_off(walls, camera) if camera else ())
    walls = _of_one_set(plate, walled, walls)
    with suppress(NotWhole):
        walls = square_of(walls, camera, _FEWEST)
    fitted = _plane(walls, camera, plate.plane)
    before = fitted.then(plate.plane.inverse())
    change = np.log(complex(before(5) - before(-5)) / 10)
    is_kept = is_fitted and abs(before(0)) < _NEAR and abs(change) < _ALIKE
    is_kept = is_kept and not _is_belied(plate.plane, walls)
    plane, turn = (plate.plane, None) if is_kept else (fitted, float(change.imag))
    four = [built for way in CHAIRS if (built := _before(way, walls, plane.inverse()))]
    if len(four) < 4 and not any(wall.stacks and wall.stacks >= _FEWEST for wall in walls):
        return Survey(cut_off=_cut_off(walls, camera))  # printed lines can pass for walls of tiny tiles
    is_whole = len(four) == 4 and not any(wall.is_partly_hidden for wall in walls)
    return Survey(
        plane, Layout(four * (len(four) == 4), turn=turn), () if is_whole else _cut_off(walls, camera)
    )


def _is_belied(plane: Homography, walls: list[SeenWall]) -> bool:
    """By four counted walls. One that was fitted while hands hid them must not be kept all day."""
    if len(walls) != 4 or not all(wall.stacks for wall in walls):
        return False
    spacings = (abs((on := plane.inverse()(wall.places))[:, None] - on) for wall in walls)
    pitches = [np.median(np.sort(each, 1)[:, 1]) for each in spacings]
    return bool(abs(np.log(pitches)).max() > _STRAINED)


def _borne_out(profile: Profile, plane: Homography, walled: Floats) -> Profile:
    """The walls net takes some walls seen from above for rows, which the scene net does not."""
    both = (profile.ridge + sample(walled, plane.inverse()(profile.places))) / 2
    return replace(profile, ridge=np.maximum(profile.ridge, both))


def _of_one_set(plate: Plate, walled: Floats, walls: list[SeenWall]) -> list[SeenWall]:
    """Without a ruled sheet of paper, say: it has another colour, or the scene net sees no wall there.

    It takes both to leave fewer than four.
    """
    backs = [colours(plate.picture, wall.places) for wall in walls]
    is_like = are_like(np.array([np.median(own, 0) for own in backs]), np.median(np.concatenate(backs), 0))
    is_walled = [sample(walled, plate.plane.inverse()(wall.places)).mean() > _WALLED for wall in walls]
    alike = list(compress(walls, is_like & is_walled))
    if sum(len(wall.places) >= _FEWEST for wall in alike) >= 4:
        return alike
    return list(compress(walls, is_like | is_walled)) or walls


def _before(way: complex, walls: list[SeenWall], on_table: Homography) -> Built | None:
    """The wall before one chair. If an arm or a gap parts it, it is left to be counted later."""
    ends = [on_table(wall.ends) / way for wall in walls]
    own = [n for n, (a, b) in enumerate(ends) if abs((a - b).imag) > abs((a - b).real) and (a + b).real > 0]
    if not own:
        return None
    a, b = ends[max(own, key=lambda n: len(walls[n].places))]
    pieces = [walls[n] for n in own if abs(((ends[n].mean() - a) / (b - a)).imag) * abs(b - a) < _IN_LINE]
    built = built_of(
        SeenWall.of([piece for wall in pieces for piece in wall.pieces], shipped_law()), on_table.__call__, 0
    )
    if len(built.places) < _SHORTEST:
        return None
    built = Built(built.counts, on_table(built.places), built.heights)
    return built if len(pieces) == 1 else built.uncounted()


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
