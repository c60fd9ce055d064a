"""Labelled views of the table, as small as the watcher's."""

import cmath
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from training.table import layout, raster, things
from training.table.camera import Camera, random_camera, random_sensor
from training.table.layout import Wall, scatter
from training.table.look import Look, random_look
from training.table.raster import Array
from training.table.render import Scene, Shot, render
from wallwatch_models.scene import PITCH, STEP

SIDE = 224
# Planes of a label. Dice and open tiles are marked at half the step, so each takes four.
WALL, TILES, PERSON, HAND, RUN, HOME, DICE, OPEN, PLANES = 0, 1, 2, 3, 4, 6, 8, 12, 16


def _walls(rng: Generator, look: Look, shuffling: bool) -> list[Wall]:
    walls = layout.built_walls(rng, look)
    if shuffling:
        near_owner = [layout.moved(wall, -70j * 1j**seat) for seat, wall in enumerate(walls)]
        return [wall[: rng.choice([0, int(rng.integers(4, 19))])] for wall in near_owner]
    dealt = rng.random() < 0.6
    return [layout.dealt_from(rng, look, wall) if dealt and rng.random() < 0.7 else wall for wall in walls]


def _players(rng: Generator, look: Look, scene: Scene, reaching: float, walls: list[Wall]) -> None:
    stacks = [stack.at for wall in walls for stack in wall]
    # Hands crowd at the head of the wall, where it matters most whose they are.
    head = stacks[rng.integers(len(stacks))] if stacks and rng.random() < 0.5 else None
    for seat in range(4):
        hands = [things.resting(rng, look, seat, side) for side in (1, -1)]
        for n in range(2):
            if rng.random() < (reaching if head is None or n else 0.5):
                at_wall = stacks and rng.random() < 0.6
                target = (
                    stacks[rng.integers(len(stacks))] + scatter(rng, 15) if at_wall else scatter(rng, 150)
                )
                target = target if head is None or n else head + scatter(rng, 50)
                hands[n] = (target, rng.uniform(55, 150), rng.random())
                if rng.random() < 0.25:
                    scene.carried.append(
                        things.tile(rng, look, target, rng.uniform(0, 7), "down", hands[n][1] - 45)
                    )
        scene.limbs += things.person(rng, look, seat, hands, rng.uniform(100, 350) * (rng.random() < 0.05))


def _coarse(plane: Array) -> Array:
    return cv2.resize(plane.astype(np.float32), (SIDE // STEP,) * 2, interpolation=cv2.INTER_AREA)


def _peaks(points: list[complex], cover: Array, sigma: float) -> Array:
    grid = np.arange(0, SIDE, STEP // 2) + (STEP // 2 - 1) / 2
    heat = np.zeros((len(grid), len(grid)), np.float32)
    for point in points:
        if (
            0 <= point.real < SIDE
            and 0 <= point.imag < SIDE
            and cover[int(point.imag), int(point.real)] < 0.5
        ):
            x, y = (np.exp(-0.5 * ((grid - middle) / sigma) ** 2) for middle in (point.real, point.imag))
            heat = np.maximum(heat, np.outer(y / y.max(), x / x.max()))
    return heat.reshape(SIDE // STEP, 2, SIDE // STEP, 2).transpose(1, 3, 0, 2).reshape(4, SIDE // STEP, -1)


def _label(look: Look, camera: Camera, scene: Scene, walls: list[Wall], in_walls: int, shot: Shot) -> Array:
    label = np.zeros((PLANES, SIDE // STEP, SIDE // STEP), np.float32)
    tops, runs = np.zeros((SIDE, SIDE), np.uint8), np.zeros((SIDE, SIDE, 2), np.float32)
    outline = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j])
    outline = outline.real * look.width / 2 + 1j * outline.imag * look.length / 2
    for stack in (stack for wall in walls for stack in wall if stack.height):
        corners = [
            camera.at(stack.at + c * cmath.rect(1, stack.yaw), stack.height * look.thickness) for c in outline
        ]
        polygon = np.array([(c.real * 8, c.imag * 8) for c in corners], np.int32)
        run = (corners[0] - corners[3]) ** 2
        cv2.fillConvexPoly(tops, polygon, 1, shift=3)
        cv2.fillConvexPoly(runs, polygon, (run.real / abs(run), run.imag / abs(run)), shift=3)
    clear = shot.cover < 0.5
    boxes = np.array(scene.boxes).reshape(-1, raster.BOX_COLUMNS)
    is_tile = boxes[:, raster.KIND] == raster.TILE
    face_up = is_tile & (boxes[:, raster.HALF - 1] < -0.9)
    loose = np.append(is_tile & ~face_up & (np.arange(len(boxes)) >= in_walls), [False] * 5)
    limbs = np.array(scene.limbs)
    label[WALL], label[TILES] = _coarse(tops * clear), _coarse(loose[shot.box] * clear)
    label[PERSON], label[HAND] = (
        _coarse(shot.cover),
        _coarse((limbs[shot.limb, things.IS_HAND] > 0) & (shot.limb >= 0)),
    )
    label[RUN : RUN + 2] = _coarse(runs * clear[..., None]).transpose(2, 0, 1)
    limb = shot.limb[STEP // 2 :: STEP, STEP // 2 :: STEP]
    chairs = np.array([camera.at(-1j * (look.half_table + 250) * 1j**seat, 150) for seat in range(4)])
    grid = np.arange(STEP // 2, SIDE, STEP)
    home = chairs[limbs[limb, things.SEAT].astype(int)] - (grid + 1j * grid[:, None])
    home *= (limb >= 0) / np.maximum(abs(home), 30)
    label[HOME], label[HOME + 1] = home.real, home.imag
    for plane, chosen, sigma in ((DICE, boxes[:, raster.KIND] == raster.DIE, 1.3), (OPEN, face_up, 1.7)):
        points = boxes[chosen, :3] + boxes[chosen, raster.HALF + 2, None] * (
            0,
            0,
            0.7 if plane == DICE else 1,
        )
        label[plane : plane + 4] = _peaks(camera.project(points).tolist(), shot.cover, sigma)
    return np.asarray(label.transpose(1, 2, 0) * 127).round().astype(np.int8)


def _samples_of(rng: Generator, look: Look) -> list[tuple[Array, Array]]:
    shuffling = rng.random() < 0.13
    walls = _walls(rng, look, shuffling)
    scene = Scene([box for wall in walls for box in layout.stack_boxes(look, wall)])
    in_walls = len(scene.boxes)
    if shuffling:
        scene.boxes += layout.heap(rng, look)
    elif rng.random() < 0.7:
        scene.boxes += [box for seat in range(4) for box in layout.players_tiles(rng, look, seat)]
    for _ in range(rng.choice([0, 2, 5, 8])):
        about = complex(*rng.uniform(-0.85, 0.85, 2)) * look.half_table
        scene.boxes += layout.open_tiles(rng, look, about, layout.places_of(scene.boxes))
    for _ in range(rng.integers(0, 5)):
        about = complex(*rng.uniform(-1, 1, 2)) * rng.choice([170, 0.93 * look.half_table])
        scene.boxes += layout.dice(
            rng, replace(look, die=rng.uniform(11, 17.5)), about, layout.places_of(scene.boxes)
        )
    scene.boxes += layout.clutter(rng, look)
    _players(rng, look, scene, 0.8 if shuffling else 0.22, walls)
    samples = []
    for _ in range(2):
        pitch = PITCH * np.exp(rng.normal(0, 0.08) if rng.random() < 0.6 else rng.uniform(-0.5, 0.5))
        roll = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.06) if rng.random() < 0.7 else rng.uniform(0, 7)
        camera = random_camera(rng).reframed(cmath.rect(pitch / look.width, roll), 0)
        aim = camera.at(complex(*rng.uniform(-1, 1, 2)) * 0.72 * look.half_table, 0)
        camera = camera.reframed(1, SIDE / 2 * (1 + 1j) - aim)
        shot = render(rng, look, scene, camera, (SIDE, SIDE), scatter(rng, rng.choice([0, 1.5, 4])))
        sensor = random_sensor(rng, (1, 1))
        sensor = replace(
            sensor, blur=sensor.blur * 0.7, grain=sensor.grain * 0.6, quality=sensor.quality // 3 + 67
        )
        samples.append((sensor.record(rng, shot.light), _label(look, camera, scene, walls, in_walls, shot)))
    return samples


def scene_samples(rng: Generator, photos: Path) -> list[tuple[Array, Array]]:
    """A few pictures of one look, each with its label."""
    look = random_look(rng, photos)
    return [sample for _ in range(2) for sample in _samples_of(rng, look)]
