"""Labelled strips: a wall straightened out, beside the same wall when it was whole."""

import cmath
import itertools
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from training.table import layout, things
from training.table.camera import Camera, random_camera, random_sensor
from training.table.layout import Wall, scatter
from training.table.look import Look, random_look
from training.table.raster import Array
from training.table.render import Scene, render
from wallwatch_models.strip import PITCH, ROWS, STEP

COLUMNS = 224
# Rows of a label.
HEIGHT, HIDDEN, MIDDLE, ASIDE, FACE_UP, SPARE = range(6)


def _framed(rng: Generator, look: Look, camera: Camera, wall: Wall, focus: complex) -> Camera:
    top = 2 * look.thickness
    right, left = camera.at(wall[0].at, top), camera.at(wall[-1].at, top)
    factor = (
        PITCH
        * np.exp(rng.normal(0, 0.07))
        * (len(wall) - 1)
        / (left - right)
        * cmath.rect(1, rng.normal(0, 0.012))
    )
    middle, along = (right + left) / 2 * factor, camera.at(focus, top) * factor
    aside = rng.normal(0, 1.5) if rng.random() < 0.7 else rng.uniform(-12, 12)
    return camera.reframed(
        factor, complex(rng.uniform(0.15, 0.85) * COLUMNS - along.real, (ROWS - 1) / 2 - middle.imag + aside)
    )


def _reaching(rng: Generator, look: Look, focus: complex) -> Scene:
    scene = Scene()
    for seat in rng.permutation(4)[: rng.choice([0, 0, 0, 1, 1, 1, 1, 2])].tolist():
        level = rng.choice([rng.uniform(55, 80), rng.uniform(60, 170)])
        target = focus + scatter(rng, rng.choice([25, 90]))
        hands = [(target, level, rng.random()), things.resting(rng, look, seat, -1)]
        scene.limbs += things.person(rng, look, seat, hands, 300 * (rng.random() < 0.04))
        if rng.random() < 0.3 and level > 85:
            yaw = rng.uniform(0, 7)
            for n in range(rng.choice([1, 4])):
                at = target + cmath.rect(look.width * (n % 2), yaw)
                scene.carried.append(
                    things.tile(rng, look, at, yaw, "down", level - 35 - n // 2 * look.thickness)
                )
    return scene


def _surroundings(
    rng: Generator, look: Look, wall: Wall, taken: list[complex]
) -> tuple[list[things.Row], list[complex]]:
    """What lies near the wall, and where a tile of it has been set down beside it."""
    boxes = layout.players_tiles(rng, look, 0)
    if min(box[1] for box in boxes or [[0, 0]]) > min(stack.at.imag for stack in wall) - 1.3 * look.length:
        boxes = []
    if rng.random() < 0.3:
        boxes += layout.open_tiles(rng, look, wall[rng.integers(len(wall))].at + scatter(rng, 35), taken)
    if rng.random() < 0.15:
        boxes += layout.dice(rng, look, wall[rng.integers(len(wall))].at + scatter(rng, 25), taken)
    spares = []
    for stack in wall:
        if stack.height == 1 and rng.random() < 0.12:
            beside = complex(rng.normal(0, 3), rng.choice([-1, 1]) * look.length * rng.uniform(1.03, 1.3))
            spares.append(stack.at)
            at = stack.at + beside * cmath.rect(1, stack.yaw)
            boxes.append(things.tile(rng, look, at, stack.yaw + rng.normal(0, rng.choice([0.1, 0.1, 0.4]))))
    return boxes, spares


def _label(look: Look, camera: Camera, wall: Wall, spares: list[complex], cover: Array) -> Array:
    """Everything is placed where the top of a whole stack would appear, so a stack keeps its place."""
    top, columns = 2 * look.thickness, np.arange(0, COLUMNS, STEP) + (STEP - 1) / 2
    label = np.zeros((6, len(columns)), np.float32)
    middles = np.array([camera.at(stack.at, top) for stack in wall])
    for stack, middle in zip(wall, middles, strict=True):
        half = abs(camera.at(stack.at + cmath.rect(look.width / 2, stack.yaw), top) - middle)
        inside = abs(columns - middle.real) <= half + 0.3
        if stack.height:
            label[HEIGHT, inside], label[FACE_UP, inside] = stack.height, stack.face_up
            label[ASIDE, inside], label[SPARE, inside] = (
                (middle.imag - (ROWS - 1) / 2) / PITCH,
                stack.at in spares,
            )
            label[MIDDLE] = np.maximum(label[MIDDLE], np.exp(-0.5 * ((columns - middle.real) / 2.4) ** 2))
    order = np.argsort(middles.real)
    line = np.interp(columns, middles.real[order], middles.imag[order])
    band = abs(np.arange(ROWS)[:, None] - line) < 0.72 * PITCH
    covered = (np.minimum(1, 1.5 * cover).reshape(ROWS, -1, STEP).mean(2) * band).sum(0) / np.maximum(
        band.sum(0), 1
    )
    label[HIDDEN] = np.clip((cv2.blur(covered[None], (3, 1))[0] - 0.15) / 0.4, 0, 1)
    return label


def _samples_of(rng: Generator, look: Look) -> list[tuple[Array, Array]]:
    walls, camera = layout.built_walls(rng, look), random_camera(rng)
    sensor, size = random_sensor(rng, (0.8, 1.9)), (COLUMNS, ROWS)
    whole = walls[0]
    is_first_look = rng.random() < 0.3
    if is_first_look:
        now = whole if rng.random() < 0.55 else layout.misbuilt(rng, whole, int(rng.integers(len(whole))))
    else:
        now = whole if rng.random() < 0.1 else layout.dealt_from(rng, look, whole)
    edges = [
        b.at
        for a, b in itertools.pairwise(now)
        if a.height != b.height or b.face_up or abs(a.at - b.at) > 1.15 * look.width
    ]
    focus = rng.choice(np.array(edges if edges and rng.random() < 0.8 else [whole[0].at, whole[-1].at]))
    camera = _framed(rng, look, camera, whole, focus)
    boxes = [layout.stack_boxes(look, wall) for wall in (whole, walls[1], walls[3])]
    earlier = _reaching(rng, look, focus) if rng.random() < 0.08 else Scene()
    earlier.boxes = boxes[0] + boxes[1] + boxes[2]
    reference = np.zeros((ROWS, COLUMNS, 3), np.uint8)
    if not is_first_look:
        reference = sensor.record(rng, render(rng, look, earlier, camera, size).light)
    samples = []
    for _ in range(1 if is_first_look else 3):
        wall = now
        if rng.random() < 0.22:
            shift = complex(rng.normal(0, rng.choice([2, 15])), rng.normal(0, 4))
            wall = layout.moved(now, shift * cmath.rect(1, now[0].yaw), rng.normal(0, 0.015), focus)
        scene = _reaching(rng, look, focus)
        scene.boxes = layout.stack_boxes(look, wall)
        for neighbour in (walls[1], walls[3]):
            is_whole = is_first_look or rng.random() < 0.6
            stacks = neighbour if is_whole else layout.dealt_from(rng, look, neighbour)
            standing = [s.at for s in wall if s.height]
            scene.boxes += layout.stack_boxes(
                look, [s for s in stacks if layout.spaced([s.at], 1.05 * look.width, standing)]
            )
        near, spares = _surroundings(rng, look, wall, layout.places_of(scene.boxes))
        scene.boxes += near
        swayed = camera.reframed(1, scatter(rng, rng.choice([0.1, 0.1, 0.1, 0.1, 0.7, 3])))
        shot = render(rng, look, scene, swayed, size, scatter(rng, rng.choice([0, 3, 9])))
        dimmed = replace(
            sensor,
            gains=sensor.gains * rng.uniform(0.45, 1.2) * rng.uniform(0.85, 1.15, 3).astype(np.float32),
        )
        picture = (dimmed if rng.random() < 0.12 else sensor).record(rng, shot.light)
        samples.append((np.dstack([picture, reference]), _label(look, swayed, wall, spares, shot.cover)))
        now = (
            layout.dealt_from(rng, look, whole)
            if now is whole
            else [
                replace(s, height=max(0, s.height - (abs(s.at - focus) < 70 and rng.random() < 0.3)))
                for s in now
            ]
        )
    return samples


def strip_samples(rng: Generator, photos: Path) -> list[tuple[Array, Array]]:
    """A few pictures of one look, each with its label."""
    look = random_look(rng, photos)
    return [sample for _ in range(5) for sample in _samples_of(rng, look)]
