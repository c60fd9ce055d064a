"""Ray-casts single dice: a cube with its corners taken off by a sphere."""

import math
from random import choice, random, uniform
from typing import NamedTuple

import cv2
import numpy as np

from training.photos.scene import Array, Colour, any_colour, chance, hsv, ivory

SIDE = 60
EDGE = 32
"""Of the die, in the sprite's pixels."""

_CORNERS = [(-1, -1), (1, 1), (-1, 1), (1, -1)]
_PIPS = {
    1: [(0, 0)],
    2: _CORNERS[:2],
    3: [*_CORNERS[:2], (0, 0)],
    4: _CORNERS,
    5: [*_CORNERS, (0, 0)],
    6: [*_CORNERS, (-1, 0), (1, 0)],
}
_FACE = 48


class Sprite(NamedTuple):
    image: Array
    """Blue, green, red and opacity."""
    value: int


def _paints() -> tuple[Colour, dict[int, Colour], bool]:
    """The body's colour, each face's pip colour, and whether the pips are in the Asian style."""
    dark = hsv(random(), uniform(0, 0.4), uniform(0, 0.22))
    if chance(0.42):
        red = hsv(uniform(-0.03, 0.02), uniform(0.7, 1), uniform(0.55, 0.95))
        other = hsv(uniform(0.58, 0.68), uniform(0.6, 1), uniform(0.25, 0.75)) if chance(0.6) else dark
        pips = dict.fromkeys(_PIPS, other) | {1: red, 4: red if chance(0.85) else other}
        return ivory(), pips, True
    body = ivory() if chance(0.25) else any_colour()
    if chance(0.15):
        body = hsv(uniform(0.02, 0.11), uniform(0.4, 0.85), uniform(0.25, 0.85))
    brightness = 0.11 * body[0] + 0.59 * body[1] + 0.3 * body[2]
    pale = ivory() if chance(0.65) else hsv(uniform(0.08, 0.16), uniform(0.3, 0.8), uniform(0.7, 1))
    if brightness > 170 and chance(0.2):
        dark = hsv(random(), 0.9, uniform(0.3, 0.7))
    return body, dict.fromkeys(_PIPS, pale if brightness < uniform(70, 165) else dark), chance(0.15)


def _faces(values: list[int]) -> Array:
    body, paints, asian = _paints()
    spread, radius = uniform(0.21, 0.29), uniform(0.05, 0.115)
    if asian:
        spread, radius = uniform(0.19, 0.27), uniform(0.08, 0.118)
    radius = min(radius, spread * 0.48)
    wear = uniform(0.25, 0.55) if chance(0.2) else 0.0
    grain = choice([0, 0, 0, 0, 8, 22])
    faces = np.empty((3, _FACE, _FACE, 3), np.uint8)
    for face, value in zip(faces, values, strict=True):
        veins = cv2.resize(np.random.randn(choice([3, 6, 14]), 4).astype(np.float32), (_FACE, _FACE))
        face[:] = (np.array(body) + grain * veins[..., None]).clip(0, 255)
        size, across, down = radius, spread, spread
        if value == 1 and (asian or chance(0.15)):
            size = uniform(0.14, 0.28)
        elif asian and value in (2, 4):
            size, across = radius * uniform(1, 1.25), spread * uniform(0.8, 1)
            down = across
        elif value == 6:
            across, down = spread * uniform(0.75, 1), spread * uniform(1, 1.1)
        upright_two = value == 2 and asian and chance(0.25)
        for x, y in _PIPS[value]:
            u, v = (0.5 + (0 if upright_two else x * across)) * _FACE - 0.5, (0.5 + y * down) * _FACE - 0.5
            cv2.circle(
                face, (int(u * 8), int(v * 8)), int(size * _FACE * 8), paints[value], -1, cv2.LINE_AA, 3
            )
            if chance(0.15):
                cv2.circle(face, (int(u + 1), int(v - 1)), 1, (220, 220, 220), -1, cv2.LINE_AA)
        face[:] = np.rot90(face, choice(range(4))) * (1 - wear) + np.array(body) * wear
    return faces


def render(tilt: float) -> Sprite:
    """A die seen `tilt` radians off vertical, with its sides showing below its top."""
    top = choice(range(1, 7))
    front = choice([v for v in _PIPS if v not in (top, 7 - top)])
    side = choice([v for v in _PIPS if v not in (top, 7 - top, front, 7 - front)])
    yaw = uniform(0.01, math.pi / 2 - 0.01)
    tilt = max(tilt, 0.01)
    eye = np.array([math.sin(tilt) * math.cos(yaw), math.sin(tilt) * math.sin(yaw), math.cos(tilt)])
    right = np.array([-math.sin(yaw), math.cos(yaw), 0])
    steps = (np.arange(SIDE) - (SIDE - 1) / 2) * 2 / EDGE
    start = steps[None, :, None] * right + steps[:, None, None] * np.cross(right, eye)

    # Depths run toward the eye; the die's faces are at plus and minus one.
    planes = (1 - start) / eye
    chord = uniform(1.33, 1.72) ** 2 - (start**2).sum(axis=2)
    sphere = np.sqrt(chord.clip(0))
    near = np.minimum(planes.min(axis=2), sphere)
    far = np.maximum(((-1 - start) / eye).max(axis=2), -sphere)
    point = start + near[..., None] * eye
    axis = planes.argmin(axis=2)
    u = np.where(axis == 0, point[..., 1], point[..., 0])
    v = np.where(axis == 2, point[..., 1], point[..., 2])
    column, row = (((w + 1) * _FACE / 2 - 0.5).clip(0, _FACE - 1).astype(np.float32) for w in (u, v))
    atlas = _faces([front, side, top]).reshape(-1, _FACE, 3)
    paint = cv2.remap(atlas, column, (row + axis * _FACE).astype(np.float32), cv2.INTER_LINEAR)

    normal = point - point.clip(-(flat := uniform(0.65, 0.95)), flat)
    normal = np.where((sphere <= near)[..., None], point, normal)
    normal /= np.linalg.norm(normal, axis=2, keepdims=True) + 1e-6
    lamp = np.array([uniform(-1, 1), uniform(-1, 1), uniform(0.5, 1.6)])
    lamp /= np.linalg.norm(lamp)
    ambient = uniform(0.3, 0.8)
    light = (ambient + (1 - ambient) * (normal @ lamp).clip(0) / max(lamp[2], 0.75))[..., None]
    mirror = (lamp + eye) / np.linalg.norm(lamp + eye)
    gloss = (normal @ mirror).clip(0)[..., None] ** 40 * choice([0, 20, 70])
    opacity = (near > far)[..., None] * 255
    return Sprite(np.dstack([(paint * light + gloss).clip(0, 255), opacity]).astype(np.uint8), top)
