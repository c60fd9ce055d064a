"""Tiles, dice and players as boxes and limbs.

Places on the table are complex numbers, in millimetres from its centre. Seat 0 is at -y, and seat k is
that turned k quarters counter-clockwise, so multiplying by `1j**k` moves anything to seat k.
"""

import cmath
import math
from typing import Literal

import numpy as np
from numpy.random import Generator

from training.table import raster
from training.table.look import Look
from training.table.raster import Array

Pose = Literal["down", "up", "standing"]
Row = list[float]

# Columns that follow a limb's own.
SEAT, IS_HAND = raster.LIMB_COLUMNS, raster.LIMB_COLUMNS + 1


def tile(rng: Generator, look: Look, at: complex, yaw: float, pose: Pose = "down", lift: float = 0) -> Row:
    """One tile, its width along `yaw`, resting `lift` above the cloth."""
    c, s = math.cos(yaw), math.sin(yaw)
    tx, ty, tint, seam, face = rng.uniform(-1, 1, 5).tolist()
    axes = {
        "down": [
            c,
            s,
            -0.012 * tx,
            -s,
            c,
            -0.012 * ty,
            0.012 * (tx * c - ty * s),
            0.012 * (tx * s + ty * c),
            1,
        ],
        "up": [-c, -s, 0, -s, c, 0, 0, 0, -1],
        "standing": [-c, -s, 0, 0, 0, 1, -s, c, 0],
    }[pose]
    level = lift + (look.length if pose == "standing" else look.thickness) / 2
    half = [look.width / 2, look.length / 2, look.thickness / 2]
    back = (look.back * (1 + 0.04 * tint * look.contact)).tolist()
    edges = look.seams * (0.75 + 0.5 * seam)
    return [at.real, at.imag, level, *axes, *half, raster.TILE, int(500 + 500 * face), *back, edges]


def block(
    at: complex, yaw: float, half: Row, colour: Array, lift: float = 0, kind: int = raster.PLAIN
) -> Row:
    c, s = math.cos(yaw), math.sin(yaw)
    return [
        at.real,
        at.imag,
        lift + half[2],
        c,
        s,
        0,
        -s,
        c,
        0,
        0,
        0,
        1,
        *half,
        kind,
        0,
        *colour.tolist(),
        0.5,
    ]


def die(look: Look, at: complex, yaw: float, value: int, lift: float = 0, lean: float = 0) -> Row:
    """A cocked die has a `lean`, in radians, toward `yaw`."""
    c, s = math.cos(lean), math.sin(lean)
    box = block(at, yaw, [look.die / 2] * 3, look.die_colour, lift + look.die / 2 * (c + s - 1), raster.DIE)
    axes = np.array([[c, 0, -s], [0, 1, 0], [s, 0, c]]) @ np.reshape(box[raster.AXES : raster.HALF], (3, 3))
    box[raster.AXES : raster.HALF] = axes.flatten().tolist()
    box[raster.FACE] = value - 1
    return box


def cup(at: complex, radius: float, height: float, colour: Array, drink: Array) -> list[Row]:
    """Six planks, turned in steps, make a prism of twelve sides."""
    return [
        block(at, n * math.pi / 6, [r, r * math.tan(math.pi / 12), top / 2], shade)
        for r, top, shade in ((radius, height, colour), (radius - 5, height + 1, drink))
        for n in range(6)
    ]


def rim(look: Look) -> list[Row]:
    width, height = look.rim
    half = [look.half_table + width, width / 2, height / 2]
    at = -1j * (look.half_table + width / 2)
    boxes = [block(at * 1j**seat, seat * math.pi / 2, half, look.rim_colour) for seat in range(4)]
    for box in boxes:
        box[raster.FACE] = round(width)
    return boxes


def _point(at: complex, level: float) -> Array:
    return np.array([at.real, at.imag, level])


def _limb(a: Array, b: Array, radii: tuple[float, float], colour: Array, seat: int, roundness: float) -> Row:
    return [*a.tolist(), *b.tolist(), *radii, *colour.tolist(), 0, 0, 0, 0, roundness, seat, 0]


def _hand(
    rng: Generator, look: Look, seat: int, wrist: Array, heading: complex, side: int, grip: float
) -> list[Row]:
    player = look.players[seat]
    size, spread = player.build, rng.uniform(0.03, 0.3)
    roundness = rng.uniform(0.2, 0.6)

    def offset(forward: float, sideways: float, drop: float) -> Array:
        return _point(heading * complex(forward, sideways * side) * size, -drop)

    limbs = []
    for finger, length in enumerate((82, 90, 84, 68)):
        knuckle = wrist + offset(88 - 3 * abs(finger - 1), 29 - 19.5 * finger, 0)
        limbs.append(
            _limb(
                wrist + offset(8, 12 - 8 * finger, 0),
                knuckle,
                (17 * size, 14 * size),
                player.skin,
                seat,
                0.12,
            )
        )
        angle, curl = (1.3 - finger) * spread + rng.normal(0, 0.06), 0.0
        for share, radius in ((0.45, 10), (0.3, 9), (0.25, 8)):
            curl += max(0.0, grip * 0.75 + rng.normal(0, 0.1))
            reach = cmath.rect(length * share * math.cos(curl), angle)
            joint = knuckle + offset(reach.real, reach.imag, length * share * math.sin(curl))
            limbs.append(
                _limb(knuckle, joint, (radius * size, (radius - 1) * size), player.skin, seat, roundness)
            )
            knuckle = joint
    joint, angle = wrist + offset(12, 16, 4), rng.uniform(0.5, 1.0)
    for length, radius in ((46, 18), (32, 12), (26, 10)):
        reach = cmath.rect(length, angle)
        tip = joint + offset(reach.real, reach.imag, 6)
        limbs.append(
            _limb(joint, tip, (radius * size, (radius * 0.5 + 4) * size), player.skin, seat, roundness)
        )
        joint, angle = tip, angle + rng.uniform(-0.5, 0.25)
    for limb in limbs:
        limb[IS_HAND] = 1
    return limbs


def _dressed(look: Look, seat: int, a: Array, b: Array, radii: tuple[float, float]) -> Row:
    player = look.players[seat]
    limb = _limb(a, b, radii, player.shirt, seat, player.roundness)
    limb[raster.STRIPE : raster.STRIPES + 1] = [*player.stripe.tolist(), player.stripes]
    return limb


def _arm(
    rng: Generator, look: Look, seat: int, shoulder: Array, hand: tuple[complex, float, float], side: int
) -> list[Row]:
    player, (target, level, grip) = look.players[seat], hand
    toward = target - complex(*shoulder[:2])
    distance, toward = abs(toward), toward / abs(toward)
    heading = toward * cmath.rect(1, rng.normal(0.1 * side, 0.25))
    wrist = _point(target - heading * (135 - 45 * grip) * player.build, level)
    slack = math.sqrt(max(0.0, 330**2 - (distance / 2) ** 2))
    elbow = (shoulder + wrist) / 2 + _point(-1j * side * toward * slack * rng.uniform(0, 0.55), -0.3 * slack)
    limbs = _hand(rng, look, seat, wrist, heading, side, grip)
    for part, (a, b, thick, thin) in enumerate(((shoulder, elbow, 50, 41), (elbow, wrist, 41, 25))):
        thick, thin = round(thick * player.build), round(thin * player.build)
        limbs.append(_limb(a, b, (thick, thin), player.skin, seat, 0.4))
        if (covered := min(1.0, player.sleeve - part)) > 0:
            cuff = a + (b - a) * (covered - 0.1 * part)
            limbs.append(_dressed(look, seat, a, cuff, (thick + 7, thick + (thin - thick) * covered + 6)))
    if player.watch:
        across = _point(1j * heading * 22 * player.build, 0)
        strap = wrist + (elbow - wrist) * 0.06 + (0, 0, 24)
        limbs.append(_limb(strap - across, strap + across, (8, 8), player.stripe, seat, 0.3))
    return limbs


def resting(rng: Generator, look: Look, seat: int, side: int) -> tuple[complex, float, float]:
    at = complex(side * rng.uniform(60, 330), -look.half_table + rng.uniform(-110, 90))
    return at * 1j**seat, 45, rng.uniform(0, 0.5)


def person(
    rng: Generator, look: Look, seat: int, hands: list[tuple[complex, float, float]], stoop: float = 0
) -> list[Row]:
    """A seated player. `hands` gives the right and the left: where the fingers are, how high, how closed."""
    player, turn = look.players[seat], 1j**seat
    chest = complex(rng.normal(0, 40), -look.half_table - rng.uniform(200, 330)) * turn
    farthest = max((hand[0] - chest for hand in hands), key=abs)
    chest += farthest / abs(farthest) * (max(0.0, abs(farthest) - rng.uniform(640, 800)) + stoop)
    level = rng.uniform(230, 380)
    shoulders = [_point(chest + side * 175 * player.build * turn, level) for side in (1, -1)]
    head = _point(chest + 1j * turn * rng.uniform(0, 90), level + 170)
    limbs = [
        _dressed(
            look,
            seat,
            _point(chest + 120 * turn, level - 50),
            _point(chest - 120 * turn, level - 50),
            (115, 115),
        ),
        _dressed(
            look,
            seat,
            _point(chest, level - 130),
            _point(-1j * turn * (look.half_table + 330), -60),
            (165, 165),
        ),
        _limb(head, head + _point(25j * turn, 0), (80, 76), player.hair, seat, 0.7),
    ]
    for shoulder, hand, side in zip(shoulders, hands, (1, -1), strict=True):
        limbs += _arm(rng, look, seat, shoulder, hand, side)
    return limbs
