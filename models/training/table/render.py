"""Turns boxes and limbs into a lit picture."""

import itertools
from dataclasses import dataclass, field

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


def _rows(rows: list[Row], columns: int) -> Array:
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


def _shadows(look: Look, boxes: Array, limbs: Array, camera: Camera, shape: tuple[int, int]) -> list[Array]:
    """The share of the light that reaches the cloth, a lower tile's back, and anything higher."""
    scale = camera.focal / float(np.linalg.norm(camera.eye))
    axes = boxes[:, raster.AXES : raster.HALF].reshape(-1, 3, 3) * boxes[:, raster.HALF : raster.KIND, None]
    corners = boxes[:, None, :3] + _SIGNS @ axes
    sky = np.array([0, 0, 1e5, look.contact * 0.6, 4 + 3 * look.contact])
    layers = [np.ones(shape, np.float32) for _ in range(3)]
    for lamp in (*look.lamps, sky):
        for layer, level in zip(layers, (0, look.thickness), strict=False):
            layer *= 1 - lamp[3] * _soften(_box_shadows(corners, camera, lamp, level, shape), lamp[4] * scale)
        if len(limbs):
            casting, dark = (
                (limbs[limbs[:, 2] < 80], look.contact * 0.97) if lamp is sky else (limbs, lamp[3])
            )
            mask = _limb_shadows(casting, camera, lamp, scale, shape)
            layers[2] *= 1 - dark * np.minimum(1, 1.4 * _soften(mask, (3 + 2 * lamp[4]) * scale))
    return [layers[0] * layers[2], layers[1] * layers[2], layers[2]]


def _smear(layer: Array, motion: complex) -> Array:
    half = int(abs(motion) / 2) + 1
    kernel = np.zeros((2 * half + 1, 2 * half + 1), np.float32)
    dx, dy = round(motion.real / 2), round(motion.imag / 2)
    cv2.line(kernel, (half - dx, half - dy), (half + dx, half + dy), 1.0)
    return cv2.filter2D(layer, -1, kernel / kernel.sum())


def _draw(look: Look, boxes: Array, limbs: Array, camera: Camera, size: tuple[int, int]) -> list[Array]:
    """One layer: its colour, how much of each pixel it covers, each pixel's level, box and limb."""
    fine = camera.reframed(FINE, (1 + 1j) * (FINE - 1) / 2)
    shape = (size[1] * FINE, size[0] * FINE)
    colour: Array = np.zeros((*shape, 3), np.float32)
    level = np.zeros(shape, np.float32)
    depth = np.full(shape, 1e9, np.float32)
    box, limb = np.full(shape, -1, np.int16), np.full(shape, -1, np.int16)
    rays = np.linalg.inv(fine.matrix[:, :3])
    raster.cast_boxes(
        boxes, fine.matrix, rays, fine.eye, look.finish, look.art, look.grain, colour, depth, level, box
    )
    raster.splat_limbs(limbs, fine.matrix, fine.focal, look.grain, colour, depth, limb)
    colour, cover = (
        cv2.resize(a, size, interpolation=cv2.INTER_AREA) for a in (colour, (depth < 1e9).astype(np.float32))
    )
    return [colour, cover, *(a[::FINE, ::FINE] for a in (level, box, limb))]


def render(
    rng: Generator, look: Look, scene: Scene, camera: Camera, size: tuple[int, int], motion: complex = 0
) -> Shot:
    """`motion` smears the players by that many pixels."""
    boxes = _rows(scene.boxes + things.rim(look), raster.BOX_COLUMNS)
    limbs = _rows(scene.limbs, things.IS_HAND + 1)
    mm = GROUND_MM / GROUND_PX
    plane = camera.matrix[:, [0, 1, 3]] @ np.array(
        [[mm, 0, -GROUND_MM / 2], [0, -mm, GROUND_MM / 2], [0, 0, 1]]
    )
    ground = cv2.warpPerspective(look.ground, plane, size, borderMode=cv2.BORDER_REPLICATE)
    on_cloth, on_lower, on_upper = _shadows(look, boxes, limbs, camera, (size[1], size[0]))
    colour, cover, level, box, _ = _draw(look, boxes, limbs[:0], camera, size)
    on_sides = on_lower + (on_cloth - on_lower) * 0.3 * np.clip(1 - level / look.thickness, 0, 1)
    lit = on_sides + (on_upper - on_sides) * np.clip(level / look.thickness - 1, 1 - look.shade_on_tiles, 1)
    light = ground * ((1 - cover) * on_cloth)[..., None] + colour * lit[..., None]
    colour, cover, _, _, limb = _draw(look, _rows(scene.carried, raster.BOX_COLUMNS), limbs, camera, size)
    if abs(motion) > 1:
        colour, cover = _smear(colour, motion), _smear(cover, motion)
    light = light * (1 - cover[..., None]) + colour
    light *= 1 + 0.06 * noise(rng, size, (3, 2))[..., None]
    return Shot(light.astype(np.float32), cover, box, limb)
