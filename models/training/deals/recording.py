"""Records a stage as video, drawing again only what has moved."""

import cmath
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.random import Generator

from training.deals.stage import Stage
from training.deals.truth import FPS
from training.table import raster, things
from training.table.camera import Camera
from training.table.look import Look
from training.table.raster import Array
from training.table.render import Scene, as_rows, light_past_limbs, render_table

_SHADOW_PX, _FRINGE_PX = 90, 16


class _Canvas:
    def __init__(self, look: Look, camera: Camera, size: tuple[int, int]) -> None:
        self._look, self._camera, self._size = look, camera, size
        self._lying: set[tuple[float, ...]] = set()
        shape = size[::-1]
        self._table, self._colour = (np.zeros((*shape, 3), np.float32) for _ in range(2))
        self._depth, self._level = np.full(shape, 1e9, np.float32), np.zeros(shape, np.float32)
        self._owner = np.zeros(shape, np.int16)

    def draw(self, scene: Scene, gain: float) -> Array:
        self._lay(scene.boxes)
        look, camera, limbs = self._look, self._camera, as_rows(scene.limbs, things.IS_HAND + 1)
        raster.cast_boxes(
            as_rows(scene.carried, raster.BOX_COLUMNS), camera.matrix, camera.eye, look.finish, look.grain,
            self._colour, self._depth, self._level, self._owner,
        )  # fmt: skip
        raster.splat_limbs(
            limbs, camera.matrix, camera.focal, look.grain, self._colour, self._depth, self._owner
        )
        light = light_past_limbs(look, limbs, camera, self._size, coarseness=5)
        picture = raster.overlay(self._table, light, self._colour, self._depth, 255 * gain)
        return np.asarray(cv2.GaussianBlur(picture, (3, 3), 0.6))

    def _lay(self, boxes: list[things.Row]) -> None:
        before, self._lying = self._lying, set(map(tuple, boxes))
        moved = self._camera.project(np.array([box[:3] for box in before ^ self._lying]).reshape(-1, 3))
        if not before or len(moved) > 60:
            self._table = render_table(self._look, boxes, self._camera, self._size)[0]
            return
        while len(moved):
            is_near = abs(moved - moved[0]) < 2 * _SHADOW_PX
            self._patch(boxes, np.column_stack([moved[is_near].real, moved[is_near].imag]))
            moved = moved[~is_near]

    def _patch(self, boxes: list[things.Row], pixels: Array) -> None:
        (left, top), (right, bottom) = (
            np.clip(corner, 0, self._size).astype(int).tolist()
            for corner in (pixels.min(0) - _SHADOW_PX, pixels.max(0) + _SHADOW_PX)
        )
        camera = self._camera.reframed(1, complex(_FRINGE_PX - left, _FRINGE_PX - top))
        size = (right - left + 2 * _FRINGE_PX, bottom - top + 2 * _FRINGE_PX)
        patch = render_table(self._look, boxes, camera, size)[0]
        self._table[top:bottom, left:right] = patch[_FRINGE_PX:-_FRINGE_PX, _FRINGE_PX:-_FRINGE_PX]


@dataclass(frozen=True)
class Handling:
    """What a hand that holds the camera, and a busy computer, do to a film."""

    sway: float
    """In pixels."""
    phases: Array
    drops: float
    """The chance that a frame is lost, or repeats the one before."""
    gain: float

    @classmethod
    def drawn(cls, rng: Generator) -> "Handling":
        sway, drops = rng.uniform(3, 12) * (rng.random() < 0.15), 0.08 * (rng.random() < 0.15)
        return cls(sway, rng.uniform(0, 7, (2, 3)), drops, rng.uniform(0.7, 1.1))

    def moved(self, t: float, middle: complex) -> tuple[complex, complex]:
        """The factor and the shift that take a pixel to its place at that moment."""
        x, y, roll = (
            self.sway * np.sin(self.phases + t * np.array([[0.7, 0.9, 0.5], [2.9, 2.3, 1.9]])).T @ (1, 0.3)
        )
        factor = cmath.rect(1, roll / 900)
        return factor, complex(x, y) + middle * (1 - factor)


def record(stage: Stage, camera: Camera, handling: Handling, side: int, seconds: float, path: Path) -> None:
    canvas, rng = _Canvas(stage.look, camera, (side, side)), np.random.default_rng(side)
    grain = (rng.normal(0, 2, (2 * side, side)) + 4).clip(0, 8).astype(np.uint8)
    with av.open(str(path), "w") as file:
        stream = file.add_stream("h264", FPS, {"preset": "ultrafast", "crf": "24", "threads": "1"})
        stream.width = stream.height = side
        for number in range(round(seconds * FPS)):
            is_late = number > 0 and rng.random() < handling.drops
            if is_late and rng.random() < 0.5:
                continue
            if not is_late:
                picture = canvas.draw(stage.scene(number / FPS), handling.gain)
                if handling.sway:
                    factor, shift = handling.moved(number / FPS, side / 2 * (1 + 1j))
                    moved = np.array(
                        [[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]]
                    )
                    picture = cv2.warpAffine(picture, moved, (side, side), borderMode=cv2.BORDER_REPLICATE)
                planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
                planes[:side] = cv2.add(planes[:side], grain[rng.integers(side) :][:side])
            frame = av.VideoFrame.from_ndarray(np.asarray(planes, np.uint8), "yuv420p")
            frame.pts = number
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
