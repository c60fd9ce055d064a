"""Casts rays at boxes (tiles, dice, furniture) and splats limbs, each within its own bounds only."""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]

TILE, DIE, PLAIN = 0, 1, 2
# Columns of a box. A tile's back is its local +z.
CENTRE, AXES, HALF, KIND, FACE, COLOUR, SEAM, BOX_COLUMNS = 0, 3, 12, 15, 16, 17, 20, 21
# Columns of a limb.
START, END, RADII, CLOTH, STRIPE, STRIPES, ROUND, LIMB_COLUMNS = 0, 3, 6, 8, 11, 14, 15, 16
# Entries of a finish, which holds what all the boxes of one table share.
BODY, BACK_SHARE, BEVEL, GLOSS, SHINE, GRAIN, AMBIENT, LAMP, SIDE_DIM, PIP, WORN, CLEAR, FINISH_SIZE = (
    0, 3, 4, 5, 6, 7, 8, 9, 12, 13, 16, 17, 18,
)  # fmt: skip


@njit(cache=True, fastmath=True)
def _bounds(box: Array, camera: Array, width: int, height: int) -> tuple[int, int, int, int]:
    x0, y0, x1, y1 = 1e9, 1e9, -1e9, -1e9
    for corner in range(8):
        u, v, w = camera[0, 3], camera[1, 3], camera[2, 3]
        for i in range(3):
            at = box[CENTRE + i]
            for axis in range(3):
                at += box[AXES + 3 * axis + i] * box[HALF + axis] * (2 * (corner >> axis & 1) - 1)
            u, v, w = u + camera[0, i] * at, v + camera[1, i] * at, w + camera[2, i] * at
        x0, y0, x1, y1 = min(x0, u / w), min(y0, v / w), max(x1, u / w), max(y1, v / w)
    return max(0, int(x0)), max(0, int(y0)), min(width, int(x1) + 2), min(height, int(y1) + 2)


@njit(cache=True, fastmath=True)
def _pip(value: int, u: float, v: float) -> bool:
    if value == 1:
        return u * u + v * v < 0.17
    if value % 2 and u * u + v * v < 0.04:
        return True
    if value < 4 and u * v < 0:
        return False
    u, v = abs(u) - 0.47, abs(v)
    return u * u + (v - 0.5) ** 2 < 0.04 or (value == 6 and u * u + v * v < 0.04)


@njit(cache=True, fastmath=True)
def _albedo(box: Array, at: Array, axis: int, finish: Array, art: Array, grain: Array, out: Array) -> None:
    u, v = at[(axis + 1) % 3] / box[HALF + (axis + 1) % 3], at[(axis + 2) % 3] / box[HALF + (axis + 2) % 3]
    for c in range(3):
        out[c] = box[COLOUR + c]
    if box[KIND] == DIE:
        value = (int(box[FACE]) + 2 * (2 - axis)) % 6 + 1
        if _pip(value, u, v):
            for c in range(3):
                out[c] = (0.1, 0.1, 0.7)[c] if value in (1, 4) else finish[PIP + c]
    elif box[KIND] == PLAIN or at[2] > box[HALF + 2] * (1 - 2 * finish[BACK_SHARE]):
        row, column = int(at[1] * 1.5 + box[FACE] * 37) & 255, int(at[0] * 1.5 + box[FACE] * 91) & 255
        # A back wears pale at its edges. A translucent one shows the body through its middle.
        outward = max(abs(u), abs(v))
        pale = finish[WORN] * max(0.0, 4 * outward - 3 + 0.4 * grain[column, row])
        pale = min(0.8, pale + finish[CLEAR] * (1 - outward**4)) * (box[KIND] == TILE)
        for c in range(3):
            out[c] = out[c] * (1 + finish[GRAIN] * grain[row, column]) * (1 - pale) + finish[BODY + c] * pale
    else:
        for c in range(3):
            out[c] = finish[BODY + c]
        if axis == 2:
            row = min(art.shape[1] - 1, max(0, int((1 - v) / 2 * art.shape[1])))
            column = min(art.shape[2] - 1, max(0, int((1 - u) / 2 * art.shape[2])))
            for c in range(3):
                out[c] *= art[int(box[FACE]) % art.shape[0], row, column, c]


@njit(cache=True, fastmath=True)
def cast_boxes(
    boxes: Array,
    camera: Array,
    rays: Array,
    eye: Array,
    finish: Array,
    art: Array,
    grain: Array,
    colour: Array,
    depth: Array,
    level: Array,
    owner: Array,
) -> None:
    """Paints `colour`, and notes each pixel's `depth`, its `level` above the cloth and its box (`owner`)."""
    origin, lamp, at, ray = np.empty(3), np.empty(3), np.empty(3), np.empty(3)
    normal, albedo, turned = np.empty(3), np.empty(3), np.empty((3, 3))
    for n in range(len(boxes)):
        box = boxes[n]
        x0, y0, x1, y1 = _bounds(box, camera, colour.shape[1], colour.shape[0])
        if x0 >= x1 or y0 >= y1:
            continue
        origin[:], lamp[:], turned[:] = 0, 0, 0
        for a in range(3):
            for i in range(3):
                origin[a] += box[AXES + 3 * a + i] * (eye[i] - box[CENTRE + i])
                lamp[a] += box[AXES + 3 * a + i] * (finish[LAMP + i] - box[CENTRE + i])
                for j in range(3):
                    turned[a, j] += box[AXES + 3 * a + i] * rays[i, j]
        lamp /= math.sqrt(lamp[0] ** 2 + lamp[1] ** 2 + lamp[2] ** 2)
        for y in range(y0, y1):
            for x in range(x0, x1):
                near, far, axis = 0.0, 1e9, 0
                for a in range(3):
                    ray[a] = turned[a, 0] * x + turned[a, 1] * y + turned[a, 2] + 1e-9
                    middle, spread = -origin[a] / ray[a], abs(box[HALF + a] / ray[a])
                    if middle - spread > near:
                        near, axis = middle - spread, a
                    far = min(far, middle + spread)
                if near > far or near >= depth[y, x]:
                    continue
                edge = 0.0
                for a in range(3):
                    at[a] = origin[a] + near * ray[a]
                    bent = 1.0 if a == axis else max(0.0, 1 - (box[HALF + a] - abs(at[a])) / finish[BEVEL])
                    normal[a] = math.copysign(bent, at[a]) * (1.0 if a == axis else box[SEAM])
                    edge += 0.0 if a == axis else bent * bent
                size = math.sqrt(normal[0] ** 2 + normal[1] ** 2 + normal[2] ** 2)
                reach = math.sqrt(ray[0] ** 2 + ray[1] ** 2 + ray[2] ** 2)
                facing, mirror, half, up = 0.0, 0.0, 0.0, 0.0
                for a in range(3):
                    facing += normal[a] * lamp[a] / size
                    mirror += normal[a] * (lamp[a] - ray[a] / reach) / size
                    half += (lamp[a] - ray[a] / reach) ** 2
                    up += normal[a] * box[AXES + 3 * a + 2] / size
                light = finish[AMBIENT] * (1 - finish[SIDE_DIM] * (1 - up))
                light += (1 - finish[AMBIENT]) * max(0.0, facing)
                light *= max(0.1, 1 - 0.7 * edge * box[SEAM])
                glare = finish[GLOSS] * math.exp(finish[SHINE] * (mirror / math.sqrt(half) - 1))
                _albedo(box, at, axis, finish, art, grain, albedo)
                for c in range(3):
                    colour[y, x, c] = albedo[c] * light + glare * (1 - 0.7 * albedo[c])
                depth[y, x], owner[y, x] = near, n
                level[y, x] = eye[2] + near * (rays[2, 0] * x + rays[2, 1] * y + rays[2, 2])


@njit(cache=True, fastmath=True)
def splat_limbs(
    limbs: Array, camera: Array, focal: float, grain: Array, colour: Array, depth: Array, owner: Array
) -> None:
    """Paints tapered capsules as the camera would see them, and notes each pixel's limb (`owner`)."""
    for n in range(len(limbs)):
        limb = limbs[n]
        a, b = camera[:, 3].copy(), camera[:, 3].copy()
        for i in range(3):
            a += camera[:, i] * limb[START + i]
            b += camera[:, i] * limb[END + i]
        if min(a[2], b[2]) < 120:
            continue
        ax, ay, bx, by = a[0] / a[2], a[1] / a[2], b[0] / b[2], b[1] / b[2]
        ra, rb = limb[RADII] * focal / a[2], limb[RADII + 1] * focal / b[2]
        span = (bx - ax) ** 2 + (by - ay) ** 2 + 1e-6
        mm = a[2] / focal
        for y in range(max(0, int(min(ay - ra, by - rb))), min(len(colour), int(max(ay + ra, by + rb)) + 1)):
            for x in range(
                max(0, int(min(ax - ra, bx - rb))), min(colour.shape[1], int(max(ax + ra, bx + rb)) + 1)
            ):
                along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / span
                s = min(1.0, max(0.0, along))
                radius = ra + s * (rb - ra)
                dx, dy = (x - ax - s * (bx - ax)) / radius, (y - ay - s * (by - ay)) / radius
                if dx * dx + dy * dy >= 1:
                    continue
                rise = math.sqrt(1 - dx * dx - dy * dy)
                near = a[2] + s * (b[2] - a[2]) - rise * radius * mm
                if near >= depth[y, x]:
                    continue
                down = along * math.sqrt(span) * mm
                across = ((x - ax) * (by - ay) - (y - ay) * (bx - ax)) / math.sqrt(span) * mm
                fold = grain[int(down * 0.9 + n * 31 + 512) & 255, int(across * 0.4 + 512) & 255]
                light = (1 - limb[ROUND] * (1 - rise - 0.3 * dx)) * (1 + 0.2 * limb[ROUND] * fold)
                stripe = min(1.0, max(0.0, 2 * math.sin(down * limb[STRIPES])))
                for c in range(3):
                    colour[y, x, c] = light * (limb[CLOTH + c] * (1 - stripe) + limb[STRIPE + c] * stripe)
                depth[y, x], owner[y, x] = near, n


@njit(cache=True, fastmath=True)
def overlay(table: Array, light: Array, colour: Array, depth: Array) -> Array:
    """What was painted, over the shaded table, in bytes. Clears `depth` for the next picture."""
    picture = np.empty(table.shape, np.uint8)
    for y in range(table.shape[0]):
        for x in range(table.shape[1]):
            for c in range(3):
                shown = colour[y, x, c] if depth[y, x] < 1e8 else table[y, x, c] * light[y, x]
                picture[y, x, c] = min(255.0, max(0.0, 255 * shown))
            depth[y, x] = 1e9
    return picture
