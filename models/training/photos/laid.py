"""Tiles as the watcher sees them: lit and shadowed on a table, and straightened from its camera's slant."""

import cmath
import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from training.deals import casting
from training.photos import inks
from training.photos.art import Engraver
from training.photos.scene import Scene, Tile
from training.table import layout, raster, things
from training.table.camera import close_sensor
from training.table.look import Look
from training.table.render import render_table
from wallwatch_engine.names import FACES as NAMES
from wallwatch_models.faces import BLANK, FACES, NOT_A_FACE, Pose

_WIDTH_PX, _VIEWS = 32, 6
_SQUARE = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]) / 2


def laid_tiles(rng: Generator, photos: Path, engraver: Engraver, side: int) -> list[Scene]:
    look = casting.table_for(rng, photos)
    if rng.random() < 0.7:
        style = inks.Style()
        art = np.array([engraver.engrave(face, style, inks.WHITE) for face in NAMES], np.float32) / 255
        look = replace(look, finish=look.finish._replace(art=art))
    return [_scene(rng, look, side) for _ in range(_VIEWS)]


def _boxes(rng: Generator, look: Look, span: float) -> list[things.Row]:
    """Discards and melds about the origin, perhaps beside a wall with faces on it."""
    boxes: list[things.Row] = []
    if rng.random() < 0.5:
        wall = layout.moved(layout.row_of_stacks(rng, look, 12), 1j * rng.uniform(-0.4, 0.4) * span)
        boxes = layout.stack_boxes(look, layout.moved(wall, 0, rng.uniform(0, 7)))
        for n, box in enumerate(boxes):
            if box[2] > look.thickness and rng.random() < 0.2:
                yaw = math.atan2(box[raster.AXES + 1], box[raster.AXES])
                boxes[n] = things.tile(rng, look, complex(*box[:2]), yaw, "up", look.thickness)
    for _ in range(rng.integers(6, 20)):
        about = complex(*rng.uniform(-0.5, 0.4, 2)) * span
        boxes += layout.open_tiles(rng, look, about, layout.places_of(boxes))
    return boxes


def _scene(rng: Generator, look: Look, side: int) -> Scene:
    span, about = side / _WIDTH_PX * look.width, complex(*rng.uniform(-0.55, 0.55, 2)) * look.half_table
    boxes = _boxes(rng, look, span)
    for box in boxes:
        box[:2] = box[0] + about.real, box[1] + about.imag
    camera = casting.camera_for(rng, look, 1000)
    corners = about + span * _SQUARE
    pixels = np.array([camera.at(corner, look.thickness) for corner in corners])
    zoom = rng.uniform(0.65, 1.1) * side / abs(pixels - np.roll(pixels, 1)).max()
    origin = complex(pixels.real.min(), pixels.imag.min())
    camera, pixels = camera.reframed(zoom, -zoom * origin), zoom * (pixels - origin)
    size = (2 * math.ceil(pixels.real.max() / 2), 2 * math.ceil(pixels.imag.max() / 2))
    light, owners = render_table(look, boxes, camera, size)
    sensor = close_sensor(rng)
    # The watcher's own plane is never exact.
    goals = side * (_SQUARE.conj() + 0.5 + 0.5j + [layout.scatter(rng, 0.012) for _ in corners])
    plane = cv2.getPerspectiveTransform(
        *(z.astype(np.complex64).view(np.float32).reshape(4, 2) for z in (pixels, goals))
    )

    def straightened(place: complex, level: float) -> complex:
        pixel = camera.at(place, level)
        x, y, depth = plane @ (pixel.real, pixel.imag, 1)
        return complex(x, y) / float(depth) + 0.5 + 0.5j

    picture = cv2.warpPerspective(sensor.record(rng, light), plane, (side, side))
    scene = Scene(picture, complete=False)
    for n, box in enumerate(boxes):
        at, level, way = complex(*box[:2]), box[2] + look.thickness / 2, complex(*box[raster.AXES :][:2])
        middle, pixel = straightened(at, level), camera.at(at, level)
        is_within = 0 <= pixel.real < size[0] and 0 <= pixel.imag < size[1]
        shows = is_within and owners[int(pixel.imag), int(pixel.real)] == n
        is_central = max(abs((at - about).real), abs((at - about).imag)) < span / 2 - look.width / 2
        if shows and is_central and (face := _face(look, box)) is not None:
            across, along = (
                straightened(at + way * step, level) - middle for step in (look.width, 1j * look.length)
            )
            pose = Pose(middle.real, middle.imag, abs(across), abs(along), cmath.phase(along * 1j))
            half = math.sqrt(pose.width * pose.length) / 2
            bounds = pose.x - half, pose.y - half, pose.x + half, pose.y + half
            scene.tiles.append(Tile(bounds, face, pose, face_up=face != NOT_A_FACE))
    return scene


def _face(look: Look, box: things.Row) -> int | None:
    """None for a pale back, which may or may not pass for a blank."""
    if box[raster.HALF - 1] > 0:
        return NOT_A_FACE if np.ptp(look.back) > 0.3 * look.back.max() else None
    number = int(box[raster.FACE]) % len(NAMES)
    return FACES.index(NAMES[number]) if np.ptp(look.finish.art[number]) > 0.05 else BLANK
