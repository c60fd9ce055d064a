"""Casts rays at rounded boxes (tiles, dice, furniture) and splats limbs, each within its own bounds only."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]

TILE, DIE, PLAIN = 0, 1, 2
# Columns of a box. A tile's back is its local +z.
CENTRE, AXES, HALF, KIND, FACE, COLOUR, SEAM, BOX_COLUMNS = 0, 3, 12, 15, 16, 17, 20, 21
# Columns of a limb.
START, END, RADII, CLOTH, STRIPE, STRIPES, ROUND, LIMB_COLUMNS = 0, 3, 6, 8, 11, 14, 15, 16

_EDGES = np.array([(a, a | bit) for bit in (1, 2, 4) for a in range(8) if not a & bit])


class Finish(NamedTuple):
    """What all the boxes of one table share: their material, and the light on them."""

    body: Array
    pip: Array
    back_share: float
    """How much of a tile's thickness has the back's colour."""
    radius: float
    dome: float
    gloss: float
    worn: float
    clear: float
    ambient: float
    side_dim: float
    bounce: Array
    """The light that the cloth throws on a side."""
    lamp: Array
    sky: Array
    """What a polished face mirrors, by the x and y of the mirrored ray."""
    backs: Array
    """Factors on the back's colour, one picture for each of a few tiles."""
    art: Array


@njit(cache=True, fastmath=True)
def _corners(box: Array, camera: Array, out: Array) -> bool:
    """Fills `out` with the corners' pixels. False if one is behind the camera."""
    for corner in range(8):
        u, v, w = camera[0, 3], camera[1, 3], camera[2, 3]
        for i in range(3):
            at = box[CENTRE + i]
            for axis in range(3):
                at += box[AXES + 3 * axis + i] * box[HALF + axis] * (2 * (corner >> axis & 1) - 1)
            u, v, w = u + camera[0, i] * at, v + camera[1, i] * at, w + camera[2, i] * at
        if w < 5:
            return False
        out[corner, 0], out[corner, 1] = u / w, v / w
    return True


@njit(cache=True, fastmath=True)
def _span(corners: Array, y: int, width: int) -> tuple[int, int]:
    left, right = 1e6, -1e6
    for edge in range(12):
        a, b = _EDGES[edge, 0], _EDGES[edge, 1]
        if (corners[a, 1] < y) != (corners[b, 1] < y):
            share = (y - corners[a, 1]) / (corners[b, 1] - corners[a, 1])
            x = corners[a, 0] + share * (corners[b, 0] - corners[a, 0])
            left, right = min(left, x), max(right, x)
    return max(0, int(left)), min(width, int(right) + 2)


@njit(cache=True, fastmath=True)
def _own_axes(boxes: Array, rays: Array, eye: Array) -> Array:
    """For each box, in its own axes: the matrix from a pixel to its ray, and beside it the eye."""
    views = np.zeros((len(boxes), 3, 4))
    for n in range(len(boxes)):
        for a in range(3):
            for i in range(3):
                views[n, a, 3] += boxes[n, AXES + 3 * a + i] * (eye[i] - boxes[n, CENTRE + i])
                for j in range(3):
                    views[n, a, j] += boxes[n, AXES + 3 * a + i] * rays[i, j]
    return views


@njit(cache=True, fastmath=True, error_model="numpy")
def _find_boxes(boxes: Array, camera: Array, views: Array, radius: float, depth: Array, owner: Array) -> None:
    height, width = depth.shape
    corners = np.empty((8, 2))
    for n in np.argsort(views[:, 0, 3] ** 2 + views[:, 1, 3] ** 2 + views[:, 2, 3] ** 2):
        is_ahead = _corners(boxes[n], camera, corners)
        if not is_ahead and boxes[n, KIND] != PLAIN:
            continue
        top, bottom = (int(corners[:, 1].min()), int(corners[:, 1].max()) + 1) if is_ahead else (0, height)
        hx, hy, hz = boxes[n, HALF], boxes[n, HALF + 1], boxes[n, HALF + 2]
        r = min(radius, hx, hy, hz)
        ox, oy, oz = views[n, 0, 3], views[n, 1, 3], views[n, 2, 3]
        for y in range(max(0, top), min(height, bottom)):
            left, right = _span(corners, y, width) if is_ahead else (0, width)
            for x in range(left, right):
                dx = views[n, 0, 0] * x + views[n, 0, 1] * y + views[n, 0, 2] + 1e-9
                dy = views[n, 1, 0] * x + views[n, 1, 1] * y + views[n, 1, 2] + 1e-9
                dz = views[n, 2, 0] * x + views[n, 2, 1] * y + views[n, 2, 2] + 1e-9
                ix, iy, iz = 1 / dx, 1 / dy, 1 / dz
                near = max(-ox * ix - abs(hx * ix), -oy * iy - abs(hy * iy), -oz * iz - abs(hz * iz), 0.0)
                far = min(-ox * ix + abs(hx * ix), -oy * iy + abs(hy * iy), -oz * iz + abs(hz * iz))
                far = min(far, depth[y, x])
                # At a rounded edge the ray goes on, by Newton's steps, until it lands or draws away.
                for _ in range(6):
                    if near >= far:
                        break
                    px, py, pz = ox + near * dx, oy + near * dy, oz + near * dz
                    qx = math.copysign(max(0.0, abs(px) - hx + r), px)
                    qy = math.copysign(max(0.0, abs(py) - hy + r), py)
                    qz = math.copysign(max(0.0, abs(pz) - hz + r), pz)
                    away = math.sqrt(qx * qx + qy * qy + qz * qz)
                    if away < r + 0.02:
                        depth[y, x], owner[y, x] = near, n
                        break
                    closing = -(qx * dx + qy * dy + qz * dz) / away
                    near = near + (away - r) / closing if closing > 1e-4 else far


@njit(cache=True, fastmath=True)
def _is_pip(value: int, u: float, v: float) -> bool:
    if value == 1:
        return u * u + v * v < 0.17
    if value % 2 and u * u + v * v < 0.04:
        return True
    if value < 4 and u * v < 0:
        return False
    u, v = abs(u) - 0.47, abs(v)
    return u * u + (v - 0.5) ** 2 < 0.04 or (value == 6 and u * u + v * v < 0.04)


@njit(cache=True, fastmath=True)
def _texel(size: int, at: float) -> int:
    return min(size - 1, max(0, int((1 - at) / 2 * size)))


@njit(cache=True, fastmath=True, error_model="numpy")
def _shade_boxes(
    boxes: Array,
    views: Array,
    eye: Array,
    finish: Finish,
    grain: Array,
    depth: Array,
    owner: Array,
    colour: Array,
    level: Array,
) -> None:
    body, art, backs, sky, bounce, lamp = (
        finish.body, finish.art, finish.backs, finish.sky, finish.bounce, finish.lamp,
    )  # fmt: skip
    at, own, normal, sight, albedo = np.empty(3), np.empty(3), np.empty(3), np.empty(3), np.empty(3)
    for y in range(depth.shape[0]):
        for x in range(depth.shape[1]):
            if depth[y, x] > 1e8:
                continue
            n = owner[y, x]
            kind, face = boxes[n, KIND], int(boxes[n, FACE])
            r = min(finish.radius, boxes[n, HALF], boxes[n, HALF + 1], boxes[n, HALF + 2])
            axis = 0
            for a in range(3):
                at[a] = views[n, a, 3] + depth[y, x] * (
                    views[n, a, 0] * x + views[n, a, 1] * y + views[n, a, 2]
                )
                own[a] = math.copysign(max(0.0, abs(at[a]) - boxes[n, HALF + a] + r), at[a]) / r
                axis = a if abs(own[a]) > abs(own[axis]) else axis
            edge = min(1.0, 2.4 * math.sqrt(max(0.0, 1 - own[axis] ** 2)) ** 1.5)
            u = at[(axis + 1) % 3] / boxes[n, HALF + (axis + 1) % 3]
            v = at[(axis + 2) % 3] / boxes[n, HALF + (axis + 2) % 3]
            own[(axis + 1) % 3] += finish.dome * u
            own[(axis + 2) % 3] += finish.dome * v
            for i in range(3):
                normal[i], sight[i] = 0.0, boxes[n, CENTRE + i] - eye[i]
                for a in range(3):
                    normal[i] += own[a] * boxes[n, AXES + 3 * a + i]
                    sight[i] += at[a] * boxes[n, AXES + 3 * a + i]
            level[y, x] = sight[2] + eye[2]

            is_back = at[2] > boxes[n, HALF + 2] * (1 - 2 * finish.back_share)
            if kind == DIE:
                value = (face + 2 * (2 - axis)) % 6 + 1
                for c in range(3):
                    pip = (0.1, 0.1, 0.7)[c] if value in (1, 4) else finish.pip[c]
                    albedo[c] = pip if _is_pip(value, u, v) else boxes[n, COLOUR + c]
            elif kind == PLAIN:
                figure = grain[int(at[1] * 3 + face) & 255, int(at[0] * 0.2) & 255]
                for c in range(3):
                    albedo[c] = boxes[n, COLOUR + c] * (1 + 0.02 * (face % 7) * figure)
            elif is_back:
                # A back wears pale at its edges. A translucent one shows the body through its middle.
                outward = max(abs(u), abs(v))
                pale = min(0.8, finish.worn * max(0.0, 4 * outward - 3) + finish.clear * (1 - outward**4))
                row, column = _texel(backs.shape[1], v), _texel(backs.shape[2], u)
                for c in range(3):
                    figure = backs[face % len(backs), row, column, c] if axis == 2 else 1.0
                    albedo[c] = boxes[n, COLOUR + c] * figure * (1 - pale) + body[c] * pale
            else:
                row, column = _texel(art.shape[1], v), _texel(art.shape[2], u)
                for c in range(3):
                    albedo[c] = body[c] * (art[face % len(art), row, column, c] if axis == 2 else 1.0)

            distance = math.sqrt(sight[0] ** 2 + sight[1] ** 2 + sight[2] ** 2)
            slant = -(normal[0] * sight[0] + normal[1] * sight[1] + normal[2] * sight[2]) / distance
            facing = normal[0] * lamp[0] + normal[1] * lamp[1] + normal[2] * lamp[2]
            light = finish.ambient * (1 - finish.side_dim * (1 - normal[2]))
            light += (1 - finish.ambient) * max(0.0, facing) / lamp[2]
            light *= max(0.1, 1 - 0.7 * edge * boxes[n, SEAM])
            row = _texel(len(sky), sight[1] / distance + 2 * slant * normal[1])
            column = _texel(len(sky), sight[0] / distance + 2 * slant * normal[0])
            rises = min(1.0, max(0.0, 6 * (sight[2] / distance + 2 * slant * normal[2])))
            mirrored = finish.gloss * rises * (1 + 8 * max(0.0, 1 - slant) ** 4)
            for c in range(3):
                lit = albedo[c] * light * (1 + bounce[c] * (1 - normal[2]))
                colour[y, x, c] = lit + min(1.0, mirrored * sky[row, column, c]) * max(0.1, 1.1 - lit)


def cast_boxes(
    boxes: Array,
    camera: Array,
    eye: Array,
    finish: Finish,
    grain: Array,
    colour: Array,
    depth: Array,
    level: Array,
    owner: Array,
) -> None:
    """Paints `colour`, and notes each pixel's `depth`, its `level` above the cloth and its box (`owner`)."""
    views = _own_axes(boxes, np.linalg.inv(camera[:, :3]), eye)
    _find_boxes(boxes, camera, views, finish.radius, depth, owner)
    _shade_boxes(boxes, views, eye, finish, grain, depth, owner, colour, level)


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
def overlay(table: Array, light: Array, colour: Array, depth: Array, white: float) -> Array:
    """What was painted, over the shaded table, in bytes. Clears `depth` for the next picture."""
    picture = np.empty(table.shape, np.uint8)
    for y in range(table.shape[0]):
        for x in range(table.shape[1]):
            for c in range(3):
                shown = colour[y, x, c] if depth[y, x] < 1e8 else table[y, x, c] * light[y, x]
                picture[y, x, c] = min(255.0, max(0.0, white * shown))
            depth[y, x] = 1e9
    return picture
