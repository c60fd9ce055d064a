"""Close views of walls during acted deals, each with the same view from when the walls were whole."""

import cmath
import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from training.deals import casting
from training.deals.acting import Acting
from training.table import raster
from training.table.camera import Camera, random_sensor
from training.table.layout import scatter
from training.table.raster import Array
from training.table.render import Scene, Shot, render_players, render_table
from training.walls.still import PERSON, LabelledWall, Still, coded

_WIDTHS = 15
"""The side of a picture, in tile widths."""


def wall_at(acting: Acting, chair: int, t: float, camera: Camera) -> LabelledWall:
    stage, look, rows = acting.stage, acting.stage.look, []
    for stack in acting.square.stacks[chair]:
        lies = [stage.lie(piece, t) for piece in stack]
        there = [lie for lie in lies if lie.is_in_wall]
        # A stack that has gone keeps the place where it last stood.
        last = there[-1] if there else [e for e in stage.pieces[stack[0]] if e.is_in_wall and e.t <= t][-1]
        is_beside = [not (lie.is_in_wall or lie.held_by or lie.lift) and lie.pose == "down" for lie in lies]
        is_lowered = any(is_beside) and abs(lies[-1].at - last.at) < 1.45 * look.length
        rows.append((last.at, last.yaw, len(there), bool(there) and last.pose == "up", is_lowered))
    at, yaws, heights, faces, lowered = map(np.array, zip(*rows, strict=True))

    def pixels(places: Array, tiles: Array | float = 2) -> Array:
        return camera.project(
            np.stack(np.broadcast_arrays(places.real, places.imag, tiles * look.thickness), -1)
        )

    half, level = np.exp(1j * yaws) * look.width / 2, np.full(len(at), 2 * look.thickness)
    depths = np.column_stack([at.real, at.imag, level]) @ camera.matrix[2, :3] + camera.matrix[2, 3]
    steps, sizes = pixels(at - half) - pixels(at + half), look.width * camera.focal / depths
    return LabelledWall(
        pixels(at), steps, sizes, heights, pixels(at, heights), marks=np.array([faces, lowered])
    )


def dealing_stills(rng: Generator, photos: Path) -> list[Still]:
    """Mostly about the moments when single tiles go, which are the hardest to see."""
    look = casting.table_for(rng, photos)
    mistake = rng.choice(
        np.array([None, None, None, "wrong-jump", "skips-a-stack", "tile-face-up", "miscount"])
    )
    acting = casting.act(rng, look, mistake, rng.choice([1, 4]))
    stage, stills = acting.stage, []
    takes = [gesture for gesture in acting.gestures if gesture.kind in ("take", "pass")]
    moved = [
        (a.t, b.at) for lies in stage.pieces for a, b in zip(lies[1:], lies, strict=False) if b.is_in_wall
    ]
    marked = [
        (lies[-1].t, lies[-1].at) for lies in stage.pieces if lies[-1].pose == "up" and lies[-1].is_in_wall
    ]
    foci = [takes[n][1::2] for n in (0, *rng.integers(12, len(takes), 2), rng.integers(len(takes)))]
    for moment, focus in (*foci, moved[rng.integers(len(moved))], *marked[:1]):
        camera, tile_px = (
            casting.camera_for(rng, look, 1000),
            math.exp(rng.uniform(math.log(14), math.log(27))),
        )
        zoom = cmath.rect(tile_px / float(np.median(wall_at(acting, 0, 0, camera).sizes)), 0)
        side = round(_WIDTHS * tile_px)
        camera = camera.reframed(zoom, side / 2 * (1 + 1j) - zoom * camera.at(focus, 2 * look.thickness))
        sensor, pictures = random_sensor(rng, (1, 1)), []
        later = np.sort(moment + rng.uniform([-1.2, 0, 0.5], [0.3, 1.2, 3.5])).clip(acting.built_s + 0.1)
        for n, t in enumerate([acting.built_s + 0.05, *later]):
            scene, seen = stage.scene(t), camera.reframed(1, scatter(rng, rng.choice([0.05, 0.3, 1])))
            # A hand mostly hides the very place, and then there is little to learn.
            if rng.random() < (0.6 if n else 1):
                is_bare = rng.random() < (0.4 if n else 0.7)
                scene = Scene(scene.boxes, [] if is_bare else stage.limbs(rng.uniform(0, acting.t)))
            table = render_table(look, _within(scene.boxes, seen, side), seen, (side, side))
            shot = Shot(table[0], np.zeros((side, side), np.float32), table[1], table[1])
            if scene.limbs:
                shot = render_players(look, scene, seen, table, scatter(rng, rng.choice([0, 0, 3, 7])))
            dimmed = replace(sensor, gains=sensor.gains * rng.uniform(0.5, 1.2) * rng.uniform(0.9, 1.1, 3))
            picture = (dimmed if rng.random() < 0.1 else sensor).record(rng, shot.light)
            regions = (PERSON * (cv2.blur(shot.cover, (5, 5))[::2, ::2] > 0.4)).astype(np.uint8)
            walls = [wall_at(acting, chair, t, seen) for chair in range(4)]
            pictures.append(Still(coded(picture, ".jpg"), walls, tile_px, coded(regions, ".png")))
        stills += [replace(still, is_close=True, whole=pictures[0]) for still in pictures[1:]]
    return stills


def _within(boxes: list[list[float]], camera: Camera, side: int) -> list[list[float]]:
    pixels = camera.project(np.array(boxes)[:, : raster.AXES]) - side / 2 * (1 + 1j)
    return [box for box, pixel in zip(boxes, pixels, strict=True) if abs(pixel) < side]
