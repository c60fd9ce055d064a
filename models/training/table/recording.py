"""Records a stage as video, drawing again only what has moved."""

from pathlib import Path

import av
import cv2
import numpy as np

from training.table import raster, things
from training.table.camera import Camera
from training.table.look import Look
from training.table.raster import Array
from training.table.render import Scene, as_rows, light_past_limbs, render_table
from training.table.stage import Stage

FPS = 10
_SHADOW_PX, _FRINGE_PX = 130, 24


class _Canvas:
    def __init__(self, look: Look, camera: Camera, size: tuple[int, int]) -> None:
        self._look, self._camera, self._size = look, camera, size
        self._lying: set[tuple[float, ...]] = set()
        shape = size[::-1]
        self._table, self._colour = (np.zeros((*shape, 3), np.float32) for _ in range(2))
        self._depth, self._level = np.full(shape, 1e9, np.float32), np.zeros(shape, np.float32)
        self._owner = np.zeros(shape, np.int16)

    def draw(self, scene: Scene) -> Array:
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
        picture = raster.overlay(self._table, light, self._colour, self._depth)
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


def record(stage: Stage, camera: Camera, size: tuple[int, int], seconds: float, path: Path) -> None:
    canvas = _Canvas(stage.look, camera, size)
    with av.open(str(path), "w") as file:
        stream = file.add_stream("h264", FPS, {"preset": "ultrafast", "crf": "22", "threads": "1"})
        stream.width, stream.height = size
        for frame in range(round(seconds * FPS)):
            picture = cv2.cvtColor(canvas.draw(stage.scene(frame / FPS)), cv2.COLOR_BGR2YUV_I420)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(picture, np.uint8), "yuv420p")))
        file.mux(stream.encode(None))
