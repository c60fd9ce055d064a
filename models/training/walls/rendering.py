"""Photographs a staged table, from straight above to a phone held low, and labels its walls."""

import cmath
import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from training.table import layout, raster, things
from training.table.camera import Camera, camera_at
from training.table.layout import Wall
from training.table.look import Look, any_colour, noise, random_look, with_other_set
from training.table.raster import Array
from training.table.render import Scene, render_players, render_table
from training.walls import real, staging
from training.walls.staging import Staged
from training.walls.still import LOOSE, NO_WALL, PERSON, LabelledWall, Still, coded


def held_camera(rng: Generator, look: Look, tilt: float) -> Camera:
    """From a side, a corner or between them."""
    bearing = rng.integers(4) * math.pi / 2 + rng.choice([rng.normal(0, 0.12), rng.uniform(0, math.pi / 2)])
    reach = look.half_table * np.exp(rng.uniform(math.log(1.3 + 0.35 * tilt), math.log(4)))
    camera = camera_at(reach, tilt, bearing, np.array([-math.cos(bearing), -math.sin(bearing), 0]))
    return camera.reframed(cmath.rect(1, rng.normal(0, 0.05)), 0)


def _points(places: Array, level: Array | float) -> Array:
    return np.stack(np.broadcast_arrays(places.real, places.imag, level), -1)


def _size_at(look: Look, camera: Camera, points: Array) -> Array:
    return np.asarray(look.width * camera.focal / (points @ camera.matrix[2, :3] + camera.matrix[2, 3]))


def _labelled(look: Look, camera: Camera, wall: Wall, first_box: int, seen: Array) -> LabelledWall:
    at, heights = np.array([stack.at for stack in wall]), np.array([stack.height for stack in wall])
    half, level = np.array([cmath.rect(look.width / 2, stack.yaw) for stack in wall]), 2 * look.thickness
    sizes = _size_at(look, camera, _points(at, level))
    # A lone tile wholly behind its neighbour is not there to be counted.
    is_unseen = (heights == 1) & (seen[first_box + np.cumsum(heights) - 1] < 0.12 * sizes**2)
    return LabelledWall(
        places=camera.project(_points(at, level)),
        steps=camera.project(_points(at - half, level)) - camera.project(_points(at + half, level)),
        sizes=sizes,
        heights=np.where(is_unseen, 0, heights),
        tops=camera.project(_points(at, heights * look.thickness)),
    )


def _backdrop(rng: Generator, look: Look, camera: Camera, size: tuple[int, int], photos: Path) -> Array:
    """A real photograph: the room around the table, or all that the tiles stand on."""
    opacity = np.ones(size[::-1], np.float32)
    if rng.random() < 0.87:
        edge = (look.half_table + 5) * np.array(
            [(x - 1j) * 1j**k for k in range(4) for x in np.arange(-1, 1, 0.2)]
        )
        outline = camera.project(_points(edge, 0))
        cv2.fillPoly(opacity, [np.stack([outline.real, outline.imag], -1).astype(np.int32)], [0])
    return np.dstack([real.backdrop(rng, photos, size).astype(np.float32) / 255, opacity])


def _developed(rng: Generator, light: Array) -> Array:
    """Uneven light, and a phone's exposure, contrast, sharpening and grain."""
    size = (light.shape[1], light.shape[0])
    shade = 1 + rng.uniform(0, 0.18) * noise(rng, size, (3, 3))
    if rng.random() < 0.35:
        shade *= 1 - rng.uniform(0.1, 0.5) * np.clip(noise(rng, size, (5, 4)) * rng.uniform(1, 8) - 1, 0, 1)
    light = cv2.multiply(light, cv2.merge([shade] * 3))
    soft = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.25, 1.0) ** 1.5 + 0.2)
    if rng.random() < 0.4:
        sharpening = rng.uniform(0.3, 1.3)
        soft = cv2.addWeighted(soft, 1 + sharpening, cv2.blur(soft, (5, 5)), -sharpening, 0)
    soft = cv2.add(soft, cv2.merge([noise(rng, size, size) * (rng.uniform(0, 2.2) ** 2 / 255)] * 3))
    levels = np.arange(256)[:, None] / 200 * rng.uniform(0.8, 1.5) * np.exp(rng.normal(0, 0.06, 3))
    levels = levels ** rng.uniform(0.7, 1.3)
    knee = rng.uniform(3, 12)
    curve = (255 * levels / (1 + levels**knee) ** (1 / knee)).astype(np.uint8)
    return np.asarray(
        cv2.LUT(cv2.convertScaleAbs(cv2.max(soft, np.zeros_like(soft)), alpha=200), curve[None])
    )


def _out_of_the_way(staged: Staged, camera: Camera) -> list[things.Row]:
    """Nobody photographs the walls through a player's back."""
    stacks = _points(np.array([0j, *(stack.at for wall in staged.walls for stack in wall)]), 30)
    sights = (stacks - camera.eye) / np.linalg.norm(stacks - camera.eye, axis=1, keepdims=True)
    in_the_way = {
        limb[things.SEAT]
        for limb in staged.limbs
        if limb[raster.RADII] > 45
        for end in (limb[raster.START : raster.END], limb[raster.END : raster.RADII])
        if np.linalg.norm(np.cross(sights, end - camera.eye), axis=1).min() < limb[raster.RADII] + 15
    }
    return [limb for limb in staged.limbs if limb[things.SEAT] not in in_the_way]


def photograph(
    rng: Generator, look: Look, staged: Staged, camera: Camera, size: tuple[int, int], photos: Path
) -> Still:
    in_walls = [layout.stack_boxes(look, wall) for wall in staged.walls]
    firsts = np.cumsum([0, *map(len, in_walls)])
    boxes = [box for wall in in_walls for box in wall] + staged.others
    backdrop = _backdrop(rng, look, camera, size, photos)
    table = render_table(look, boxes, camera, size, backdrop)
    light, box = table
    is_loose = [n >= firsts[-1] and row[raster.KIND] == raster.TILE for n, row in enumerate(boxes)]
    regions = (LOOSE * np.array([*is_loose, *[False] * 5])[box[::2, ::2]]).astype(np.uint8)
    regions[(backdrop[::2, ::2, 3] > 0) & (box[::2, ::2] < 0)] = NO_WALL
    if limbs := _out_of_the_way(staged, camera):
        shot = render_players(look, Scene(limbs=limbs), camera, table)
        light, regions[shot.cover[::2, ::2] > 0.5] = shot.light, PERSON
    seen = np.bincount(box[box >= 0], minlength=len(boxes))
    walls = [
        _labelled(look, camera, wall, first, seen) for wall, first in zip(staged.walls, firsts, strict=False)
    ]
    for top in (top for wall in walls for top in wall.tops[wall.heights > 0]):
        x, y = round(top.real), round(top.imag)
        if 0 <= x < size[0] and 0 <= y < size[1] and box[y, x] >= firsts[-1] and not is_loose[box[y, x]]:
            regions[box[::2, ::2] == box[y, x]] = PERSON  # a cup hides a stack just as a hand does
    decoys = []
    for start, end, level in staged.decoys:
        points = _points(np.array([start, end]), level)
        one, other = camera.project(points).tolist()
        decoys.append((one, other, float(_size_at(look, camera, points.mean(0)))))
    jpeg = coded(_developed(rng, light), ".jpg", cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 96)))
    usual = float(
        np.median([*(size for wall in walls for size in wall.sizes), _size_at(look, camera, np.zeros(3))])
    )
    return Still(jpeg, walls, usual, coded(regions, ".png"), decoys)


def _framed(rng: Generator, look: Look, staged: Staged, camera: Camera) -> tuple[Camera, tuple[int, int]]:
    """Around the walls and a margin, but cut to a size that is quick to draw."""
    stacks = np.array([stack.at for wall in staged.walls for stack in wall if stack.height] or [0j])
    tile_px = np.exp(rng.uniform(math.log(10), math.log(34)))
    camera = camera.reframed(tile_px / np.median(_size_at(look, camera, _points(stacks, 30))), 0)
    pixels = camera.project(_points(stacks, 30))
    margin = tile_px * rng.uniform(3, 10)
    size = [
        int(np.clip(np.ptp(axis) + 2 * margin, 288, most)) // 16 * 16
        for axis, most in ((pixels.real, 720), (pixels.imag, 520))
    ]
    middle = complex(pixels.real.min() + pixels.real.max(), pixels.imag.min() + pixels.imag.max()) / 2
    aim = middle + (rng.choice(pixels) - middle) * rng.uniform(0, 0.6) * (
        np.ptp(pixels.real) > size[0] - margin
    )
    return camera.reframed(1, complex(*size) / 2 - aim), (size[0], size[1])


def _in_flat_light(rng: Generator, look: Look) -> Look:
    """Translucent backs under a wide lamp run into one strip, with only notches in its outline."""
    faint = rng.uniform(0, 0.2)
    finish = look.finish._replace(
        gloss=faint * look.finish.gloss,
        ambient=1 - faint * (1 - look.finish.ambient),
        side_dim=faint * look.finish.side_dim,
        bounce=faint * look.finish.bounce,
        worn=0.0,
        clear=0.0,
        backs=(1 + faint * (look.finish.backs - 1)).astype(np.float32),
    )
    return replace(
        look,
        finish=finish,
        seams=faint * look.seams,
        contact=faint,
        shade_on_tiles=faint,
        rough=look.rough / 2,
    )


def random_stills(rng: Generator, photos: Path) -> list[Still]:
    """A few sets on one cloth, since a cloth is slow to make."""
    table, stills = random_look(rng, photos), []
    for _ in range(4):
        # A low lamp's long shadow can pass for one more stack.
        traits = ["low-lamp"] if rng.random() < 0.2 else None
        look = real.skinned(rng, with_other_set(rng, table, photos, traits), photos)
        if rng.random() < 0.2:
            look = replace(look, rim_colour=look.back if rng.random() < 0.5 else any_colour(rng))
        if rng.random() < 0.25:
            look = _in_flat_light(rng, look)
        staged = staging.any_table(rng, look)
        tilt = rng.uniform(0.5, 1.2) if rng.random() < 0.72 else rng.uniform(0.01, 0.6)
        camera, size = _framed(rng, look, staged, held_camera(rng, look, tilt))
        stills.append(photograph(rng, look, staged, camera, size, photos))
    return stills
