"""Turns boxes and limbs into a lit picture."""

import itertools
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy.random import Generator

from training.table import raster, things
from training.table.camera import Camera
from training.table.look import GROUND_MM, GROUND_PX, Look, noise
from training.table.raster import Array
from training.table.things import Row

FINE = 2
_SIGNS = np.array(list(itertools.product((-1, 1), repeat=3)))


@dataclass
class Scene:
    boxes: list[Row] = field(default_factory=list)
    limbs: list[Row] = field(default_factory=list)
    carried: list[Row] = field(default_factory=list)
    """Tiles in the air, which hide what is under them as a hand does."""


@dataclass(frozen=True)
class Shot:
    light: Array
    cover: Array
    """How much of each pixel is a player or what one carries."""
    box: Array
    limb: Array
    """The index of the box and of the limb at each pixel, or -1."""


def as_rows(rows: list[Row], columns: int) -> Array:
    return np.array(rows, np.float64).reshape(-1, columns)


def _cast(points: Array, lamp: Array, level: float) -> Array:
    """Where the lamp throws each point's shadow on the plane at `level`."""
    rise = np.maximum(points[..., 2:] - level, 0)
    shadow = points + (points - lamp[:3]) * rise / np.maximum(lamp[2] - points[..., 2:], 300)
    shadow[..., 2] = level
    return np.asarray(shadow)


def _pixels(points: Array) -> Array:
    return np.asarray((np.stack([points.real, points.imag], -1) * 8).clip(-1e5, 1e5), np.int32)


def _soften(mask: Array, sigma: float) -> Array:
    side = 2 * int(sigma * 1.2) + 1
    shade = mask.astype(np.float32) / 255
    return (
        cv2.GaussianBlur(shade, (0, 0), sigma)
        if sigma < 3
        else cv2.blur(cv2.blur(shade, (side, side)), (side, side))
    )


def _box_shadows(corners: Array, camera: Camera, lamp: Array, level: float, shape: tuple[int, int]) -> Array:
    mask = np.zeros(shape, np.uint8)
    outlines = camera.project(_cast(corners[corners[..., 2].max(1) > level + 3], lamp, level))
    middles = outlines.mean(1)
    inside = (abs(middles.real - shape[1] / 2) < shape[1] / 2 + 40) & (
        abs(middles.imag - shape[0] / 2) < shape[0] / 2 + 40
    )
    for outline in _pixels(outlines[inside]):
        cv2.fillConvexPoly(mask, cv2.convexHull(outline), 255, cv2.LINE_AA, 3)
    return mask


def _limb_shadows(limbs: Array, camera: Camera, lamp: Array, scale: float, shape: tuple[int, int]) -> Array:
    mask = np.zeros(shape, np.uint8)
    ends = _pixels(camera.project(_cast(limbs[:, :6].reshape(-1, 2, 3), lamp, 20))) // 8
    for (a, b), radius in zip(ends.tolist(), limbs[:, raster.RADII], strict=True):
        cv2.line(mask, a, b, 255, max(1, int(2 * radius * scale)))
    return mask


def _lamps(look: Look) -> list[Array]:
    """The real ones, and last the sky, which is what is shut out right beside a thing."""
    return [*look.lamps, np.array([0, 0, 1e5, look.contact * 0.6, 4 + 3 * look.contact])]


def _scale(camera: Camera) -> float:
    return camera.focal / float(np.linalg.norm(camera.eye))


def _light_past_boxes(
    look: Look, boxes: Array, camera: Camera, level: float, shape: tuple[int, int]
) -> Array:
    axes = boxes[:, raster.AXES : raster.HALF].reshape(-1, 3, 3) * boxes[:, raster.HALF : raster.KIND, None]
    corners = boxes[:, None, :3] + _SIGNS @ axes
    light = np.ones(shape, np.float32)
    for lamp in _lamps(look):
        light *= 1 - lamp[3] * _soften(
            _box_shadows(corners, camera, lamp, level, shape), lamp[4] * _scale(camera)
        )
    return light


def light_past_limbs(
    look: Look, limbs: Array, camera: Camera, size: tuple[int, int], coarseness: int = 2
) -> Array:
    """These shadows are soft, so they can be drawn small."""
    camera, shape = camera.reframed(1 / coarseness, 0), (size[1] // coarseness, size[0] // coarseness)
    light = np.ones(shape, np.float32)
    for n, lamp in enumerate(_lamps(look)):
        is_sky = n == len(look.lamps)
        casting, dark = (limbs[limbs[:, 2] < 80], look.contact * 0.97) if is_sky else (limbs, lamp[3])
        mask = _limb_shadows(casting, camera, lamp, _scale(camera), shape)
        light *= 1 - dark * np.minimum(1, 1.4 * _soften(mask, (3 + 2 * lamp[4]) * _scale(camera)))
    return cv2.resize(light, size)


def _smear(layer: Array, motion: complex) -> Array:
    half = int(abs(motion) / 2) + 1
    kernel = np.zeros((2 * half + 1, 2 * half + 1), np.float32)
    dx, dy = round(motion.real / 2), round(motion.imag / 2)
    cv2.line(kernel, (half - dx, half - dy), (half + dx, half + dy), 1.0)
    return cv2.filter2D(layer, -1, kernel / kernel.sum())


def _draw(look: Look, boxes: Array, limbs: Array, camera: Camera, size: tuple[int, int]) -> list[Array]:
    """One layer: its colour, how much of each pixel it covers, and each one's level, box, limb and depth."""
    camera = camera.reframed(FINE, (1 + 1j) * (FINE - 1) / 2)
    shape = (size[1] * FINE, size[0] * FINE)
    colour: Array = np.zeros((*shape, 3), np.float32)
    level, depth = np.zeros(shape, np.float32), np.full(shape, 1e9, np.float32)
    box, limb = np.full(shape, -1, np.int16), np.full(shape, -1, np.int16)
    raster.cast_boxes(boxes, camera.matrix, camera.eye, look.finish, look.grain, colour, depth, level, box)
    raster.splat_limbs(limbs, camera.matrix, camera.focal, look.grain, colour, depth, limb)
    colour, cover = (
        cv2.resize(a, size, interpolation=cv2.INTER_AREA) for a in (colour, (depth < 1e9).astype(np.float32))
    )
    return [colour, cover, *(a[::FINE, ::FINE] for a in (level, box, limb, depth))]


def _times(colour: Array, factor: Array) -> Array:
    return cv2.multiply(colour, cv2.cvtColor(factor.astype(np.float32, copy=False), cv2.COLOR_GRAY2BGR))


def _hollows(look: Look, depth: Array, scale: float) -> Array:
    """The light left in cracks and under overhangs: where a pixel lies deeper than those around it."""
    solid = (depth < 1e9).astype(np.float32)
    depth, light = depth * solid, np.ones_like(depth)
    for reach in (1.5, 5):
        side = (2 * max(1, round(reach * scale)) + 1,) * 2
        around = cv2.blur(depth, side) / (cv2.blur(solid, side) + 1e-6)
        light *= 1 - 0.4 * look.shade_on_tiles * np.clip((depth - around) / reach, 0, 1)
    return light


def _ground(look: Look, camera: Camera, size: tuple[int, int]) -> Array:
    mm = GROUND_MM / GROUND_PX
    plane = camera.matrix[:, [0, 1, 3]] @ np.array(
        [[mm, 0, -GROUND_MM / 2], [0, -mm, GROUND_MM / 2], [0, 0, 1]]
    )
    return cv2.warpPerspective(look.ground, plane, size, borderMode=cv2.BORDER_REFLECT)


def render_table(
    look: Look, lying: list[Row], camera: Camera, size: tuple[int, int], backdrop: Array | None = None
) -> tuple[Array, Array]:
    """The table with nobody at it, and the box at each pixel. A `backdrop` has a fourth plane of opacity."""
    ground, rim = _ground(look, camera, size), things.rim(look)
    if backdrop is not None:
        opacity = np.ascontiguousarray(backdrop[..., 3])
        ground = cv2.blendLinear(np.ascontiguousarray(backdrop[..., :3]), ground, opacity, 1 - opacity)
        rim = rim if opacity.min() < 1 else []
    boxes = as_rows(lying + rim, raster.BOX_COLUMNS)
    on_cloth = _light_past_boxes(look, boxes, camera, 0, (size[1], size[0]))
    colour, cover, level, box, _, depth = _draw(look, boxes, as_rows([], things.IS_HAND + 1), camera, size)
    low = np.clip(2 - level / look.thickness, 0, 1.5)
    lit = _hollows(look, depth, _scale(camera)) * (1 - (1 - on_cloth) * low * 0.45 * look.shade_on_tiles)
    return _times(ground, (1 - cover) * on_cloth) + _times(colour, lit), box


def render_players(
    look: Look, scene: Scene, camera: Camera, table: tuple[Array, Array], motion: complex = 0
) -> Shot:
    """`motion` smears the players by that many pixels."""
    light, box = table
    size, limbs = (light.shape[1], light.shape[0]), as_rows(scene.limbs, things.IS_HAND + 1)
    colour, cover, _, _, limb, _ = _draw(
        look, as_rows(scene.carried, raster.BOX_COLUMNS), limbs, camera, size
    )
    if abs(motion) > 1:
        colour, cover = _smear(colour, motion), _smear(cover, motion)
    return Shot(
        _times(light, (1 - cover) * light_past_limbs(look, limbs, camera, size)) + colour, cover, box, limb
    )


def render(
    rng: Generator, look: Look, scene: Scene, camera: Camera, size: tuple[int, int], motion: complex = 0
) -> Shot:
    shot = render_players(look, scene, camera, render_table(look, scene.boxes, camera, size), motion)
    return replace(shot, light=_times(shot.light, 1 + 0.06 * noise(rng, size, (3, 2))))
