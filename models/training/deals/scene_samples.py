"""Labelled views of acted deals, straightened as the watcher straightens them."""

import cmath
import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from training.deals import casting
from training.deals.acting import Gesture
from training.deals.hands import GRIP_MM
from training.deals.stage import Stage
from training.table import layout, raster, things
from training.table.camera import Camera, random_sensor
from training.table.layout import scatter
from training.table.look import Look
from training.table.raster import Array
from training.table.render import Scene, Shot, render_players, render_table
from training.walls.still import coded
from wallwatch_engine.names import FACES as NAMES
from wallwatch_models.scene import CELL, SIDE, TILE_PX

# Planes of a label. Dice and faces are marked in half cells, so each takes four.
WALL, LOOSE, PERSON, STANDING, FINGERS, DICE, FACES, KONGS, CHAIR, PLANES = 0, 1, 2, 3, 4, 8, 12, 16, 17, 18
"""The last has 1 to 4 on each player, or 0 where the view does not say who sits where."""
_CELLS = SIDE // CELL
_CANVAS = 432


def _window(rng: Generator, look: Look, camera: Camera, is_guessed: bool) -> Array:
    """From the camera's pixels to the net's. Until walls are found, the watcher can only guess."""
    square = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]) * 10
    pixels = np.array([camera.at(corner * look.width, 2 * look.thickness) for corner in square])
    turn = cmath.rect(math.exp(rng.normal(0, 0.06)), np.clip(rng.normal(0, 0.22), -0.5, 0.5))
    goals = (square.conj() + [scatter(rng, 0.3) for _ in square]) * turn
    if is_guessed:
        goals = (pixels - pixels.mean()) / abs(pixels - pixels.mean()).mean() * rng.uniform(9, 18)
    goals = (goals + scatter(rng, 1.2)) * TILE_PX + SIDE / 2 * (1 + 1j)
    one, other = (np.column_stack([each.real, each.imag]).astype(np.float32) for each in (pixels, goals))
    return np.asarray(cv2.getPerspectiveTransform(one, other))


def _heat(points: Array, window: Array, cell: int, sigma: float) -> Array:
    grid, heat = np.arange(0, SIDE, cell) + (cell - 1) / 2, np.zeros((SIDE // cell,) * 2, np.float32)
    for point in points:
        u, v, w = window @ (point.real, point.imag, 1)
        if 0 <= u / w < SIDE and 0 <= v / w < SIDE:
            x, y = (np.exp(-0.5 * ((grid - middle / w) / sigma) ** 2) for middle in (u, v))
            heat = np.maximum(heat, np.outer(y / y.max(), x / x.max()))
    return heat


def _label(
    stage: Stage,
    t: float,
    camera: Camera,
    window: Array,
    boxes: Array,
    in_wall: Array,
    limbs: Array,
    shot: Shot,
) -> Array:
    to_cells = np.array([[1, 0, 0.5 - CELL / 2], [0, 1, 0.5 - CELL / 2], [0, 0, CELL]]) @ window

    def coarse(plane: Array) -> Array:
        return cv2.warpPerspective(cv2.blur(plane.astype(np.float32), (5, 5)), to_cells, (_CELLS, _CELLS))

    label, is_clear = np.zeros((PLANES, _CELLS, _CELLS), np.float32), shot.cover < 0.5
    is_tile = boxes[:, raster.KIND] == raster.TILE
    is_face = is_tile & (boxes[:, raster.HALF - 1] < -0.9)
    is_loose, is_on_end = is_tile & ~is_face & ~in_wall, abs(boxes[:, raster.HALF - 1]) < 0.1
    for plane, chosen in ((WALL, in_wall), (LOOSE, is_loose), (STANDING, is_loose & is_on_end)):
        label[plane] = coarse(np.append(chosen, [False] * 5)[shot.box] * is_clear)
    label[PERSON] = coarse(shot.cover)
    chairs = np.append(limbs[:, things.SEAT] + 1, 0).astype(np.uint8)[shot.limb]
    label[CHAIR] = cv2.warpPerspective(chairs, to_cells, (_CELLS, _CELLS), flags=cv2.INTER_NEAREST) / 255
    shown = np.bincount(shot.limb[shot.limb >= 0], minlength=len(limbs))
    areas = shown[limbs[:, things.IS_HAND] > 0].reshape(4, 2, -1).sum(2)
    for chair, hands in enumerate(stage.hands):
        reaches = [hand.at(t) for hand, area in zip(hands, areas[chair], strict=True) if area > 40]
        points = np.array([camera.at(reach.at, reach.level - GRIP_MM) for reach in reaches])
        label[FINGERS + chair] = _heat(points, window, CELL, 6)
    seen = np.bincount(shot.box[is_clear & (shot.box >= 0)], minlength=len(boxes))[: len(boxes)]
    tile_area = (stage.look.width * camera.focal / np.linalg.norm(camera.eye)) ** 2
    for plane, chosen, least in ((DICE, boxes[:, raster.KIND] == raster.DIE, 0.12), (FACES, is_face, 0.5)):
        own = boxes[chosen & (seen > least * tile_area)]
        points = camera.project(own[:, :3] + own[:, raster.HALF + 2, None] * (0, 0, 0.8))
        heat = _heat(points, window, CELL // 2, 1.3 if plane == DICE else 1.7)
        label[plane : plane + 4] = (
            heat.reshape(_CELLS, 2, _CELLS, 2).transpose(1, 3, 0, 2).reshape(4, _CELLS, -1)
        )
    is_down = is_loose & (boxes[:, raster.HALF - 1] > 0.9)
    fours = [four for four in _fours(stage.look, boxes, is_down) if seen[four].min() > 0.4 * tile_area]
    middles = np.array([camera.project(boxes[four, :3] * (1, 1, 2)).mean() for four in fours])
    label[KONGS] = _heat(middles, window, CELL, 3.5)
    return np.asarray(label * 255).round().astype(np.uint8)


def _fours(look: Look, boxes: Array, is_down: Array) -> list[Array]:
    """The indices of each four that lie face down in a line, with none on them or at either end."""
    down, fours = np.flatnonzero(is_down), []
    places, ways = (boxes[down, n] + 1j * boxes[down, n + 1] for n in (0, raster.AXES))
    for place, way in zip(places, ways, strict=True):
        local = (places - place) / way / look.width
        is_near = (abs(local.imag) < 0.5) & (abs(local.real - 1.5) < 2.8)
        if is_near.sum() == 4 and abs(np.sort(local.real[is_near]) - np.arange(4)).max() < 0.4:
            fours.append(down[is_near])
    return fours


def _strewn(rng: Generator, look: Look, lying: list[things.Row]) -> list[things.Row]:
    """More dice, faces and concealed kongs than one deal would show."""
    more: list[things.Row] = []
    for _ in range(rng.choice([0, 2, 5])):
        about = complex(*rng.uniform(-0.85, 0.85, 2)) * look.half_table
        more += layout.open_tiles(rng, look, about, layout.places_of(lying + more))
    for tile in more:  # a white dragon may be blank
        tile[raster.FACE] = NAMES.index("WD") if rng.random() < 0.2 else tile[raster.FACE]
    for count in rng.choice([1, 2, 3, 3, 4, 4, 4, 4, 4, 4, 4, 5, 6, 8, 13], rng.choice([0, 5, 10])):
        turn = cmath.rect(1, rng.integers(4) * math.pi / 2 + rng.normal(0, rng.choice([0.03, 0.2])))
        start = complex(rng.uniform(-0.85, 0.6), rng.uniform(-0.95, -0.45)) * look.half_table * turn
        line = layout.line_of_tiles(rng, look, start, cmath.phase(turn), count, "down")
        taken = layout.places_of(lying + more)
        more += line * all(layout.spaced([at], 1.02 * look.length, taken) for at in layout.places_of(line))
    # A die is hardest to see on a centrepiece's lettering.
    printed, solid = (
        layout.places_of([box for box in lying if (box[raster.HALF + 2] < 1) == is_flat])
        for is_flat in (True, False)
    )
    places = [
        complex(*rng.uniform(-1, 1, 2)) * rng.choice([70, 170, 0.93 * look.half_table])
        for _ in range(rng.integers(0, 4))
    ]
    for about in places + [printed[n] for n in rng.permutation(len(printed))[: rng.integers(3)]]:
        more += layout.dice(rng, replace(look, die=rng.uniform(11, 17.5)), about, solid)
    return more


def scene_samples(rng: Generator, photos: Path) -> list[tuple[bytes, bytes]]:
    """A few pictures of one deal, and their labels, each coded. Hands change more cheaply than tiles."""
    look = casting.table_for(rng, photos)
    mistake = "idle-shuffler" if rng.random() < 0.1 else None
    acting = casting.act(rng, look, mistake, rng.choice([1, 1, 1, 8, 60]))
    stage, samples = acting.stage, []
    for moment in rng.uniform(0, [acting.built_s + 8, *[acting.t] * 3]):
        camera = casting.camera_for(rng, look, _CANVAS)
        zoom = min(1.0, 11 * float(np.linalg.norm(camera.eye)) / camera.focal / look.width) * rng.uniform(
            0.85, 1
        )
        camera = camera.reframed(zoom, (1 - zoom) * _CANVAS / 2 * (1 + 1j))
        lies = [stage.lie(piece, moment) for piece in range(len(stage.pieces))]
        marks = [lie.is_in_wall for lie in lies if not stage.is_carried(lie, moment)]
        lying = stage.scene(moment).boxes
        lying += _strewn(rng, look, lying)
        in_wall = np.array([False] * len(stage.fixed) + marks + [False] * len(lying))[: len(lying)]
        table = render_table(look, lying, camera, (_CANVAS, _CANVAS))
        for t in (moment, *(gesture.t + rng.normal(-0.2, 0.35) for gesture in _some(rng, acting.gestures))):
            scene, is_guessed = Scene([], stage.limbs(t), stage.scene(t).carried), rng.random() < 0.12
            shot = render_players(look, scene, camera, table, scatter(rng, rng.choice([0, 2, 6])))
            window, sensor = _window(rng, look, camera, is_guessed), random_sensor(rng, (1, 1))
            sensor = replace(sensor, blur=sensor.blur * 0.6, grain=sensor.grain * 0.6, quality=90)
            picture = cv2.warpPerspective(sensor.record(rng, shot.light), window, (SIDE, SIDE))
            label = _label(stage, t, camera, window, np.array(lying), in_wall, np.array(scene.limbs), shot)
            label[CHAIR] *= not (is_guessed and np.hypot(*camera.eye[:2]) > 0.5 * camera.eye[2])
            samples.append((coded(picture, ".jpg"), coded(label.reshape(-1, _CELLS), ".png")))
    return samples


def _some(rng: Generator, gestures: list[Gesture]) -> list[Gesture]:
    return [gestures[n] for n in rng.integers(len(gestures), size=2)]
