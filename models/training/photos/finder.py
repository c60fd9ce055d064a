"""Trains the net that finds face-up tiles and dice: `python -m training.photos.finder PHOTOS`."""

import math
from collections import deque
from itertools import accumulate
from random import choice, choices, randint, uniform

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.photos import camera, fitting, real
from training.photos.fitting import Residual, conv
from training.photos.scene import Array, Box, Scene, centre, chance, extent, log_uniform
from training.photos.staging import Stage
from wallwatch_models.cutting import cut, turned
from wallwatch_models.finder import EXTENTS, STRIDE, USUAL_EXTENT

BATCH = 16
SIDE = 96
CELLS = SIDE // STRIDE
_DOWN, _RIGHT = np.mgrid[:CELLS, :CELLS].astype(np.float32) + 0.5


class FinderNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(3, 16, 2, 4), conv(16, 32, 2))
        self.coarse = nn.Sequential(
            conv(32, 56, 2), Residual(56), Residual(56), Residual(56), conv(56, 32, 1, 1)
        )
        self.merge = conv(32, 24)
        self.head = nn.Conv2d(24, 6, 1)
        nn.init.constant_(self.head.bias[:2], -3)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.fine((pictures.float().permute(0, 3, 1, 2) - 120) / 60)
        both = fine + functional.interpolate(self.coarse(fine), scale_factor=2.0)
        heat, shapes = self.head(self.merge(both)).split([2, 4], dim=1)
        return heat if self.training else heat.sigmoid(), shapes


def _objects(scene: Scene) -> list[tuple[int, Box]]:
    return [(0, tile.box) for tile in scene.tiles if tile.face_up] + [(1, die.box) for die in scene.dice]


def _example(scene: Scene) -> tuple[Array, Array]:
    """A window, and its planes: two of heat, four of shape, the shapes' weight and the heat's weight."""
    objects = _objects(scene)
    rows, columns = scene.image.shape[:2]
    x, y, step = uniform(0, columns), uniform(0, rows), log_uniform(0.5, 5)
    if objects and (chance(0.92) or not scene.complete):
        _, box = choice(objects)
        size = log_uniform(*EXTENTS)
        # The pyramid also shows the net single dots, and whole blocks of tiles, which are background.
        if scene.complete and chance(0.25):
            size = log_uniform(45, 140) if chance(0.6) else log_uniform(2.5, 9)
        step = extent(box) / size
        x, y = (at + uniform(-0.35, 0.35) * SIDE * step for at in centre(box))
    reach = SIDE * step * 0.42
    x, y = (
        min(max(at, reach), end - reach) if end > 2 * reach else end / 2
        for at, end in ((x, columns), (y, rows))
    )
    quarters, mirror, stretch = randint(0, 3) if chance(0.6) else 0, choice([-1, 1]), log_uniform(0.9, 1.11)
    turn, step_x, step_y = quarters * math.pi / 2, step * stretch * mirror, step / stretch
    window = cut(scene.image, (x, y), (SIDE * step_x, SIDE * step_y), (SIDE, SIDE), turn)

    planes = np.zeros((8, CELLS, CELLS), np.float32)
    planes[7] = scene.complete
    for kind, box in objects:
        right, down = turned(centre(box)[0] - x, centre(box)[1] - y, -turn)
        column, row = right / step_x / STRIDE + CELLS / 2, down / step_y / STRIDE + CELLS / 2
        if -1 < column < CELLS + 1 and -1 < row < CELLS + 1:
            width, height = turned(box[2] - box[0], box[3] - box[1], -turn)
            _mark(planes, kind, column, row, abs(width / step_x), abs(height / step_y))
    return window, planes


def _mark(planes: Array, kind: int, column: float, row: float, width: float, height: float) -> None:
    size = math.sqrt(width * height)
    if not EXTENTS[0] * 0.6 < size < EXTENTS[1] * 1.6:
        return
    right, down = column - _RIGHT, row - _DOWN
    distance = (right**2 + down**2) * (STRIDE / size) ** 2
    inside = 0.5 < column < CELLS - 0.5 and 0.5 < row < CELLS - 0.5
    if not (inside and EXTENTS[0] * 0.9 < size < EXTENTS[1] * 1.1):
        planes[7][distance < 0.1] = 0
        return
    heat = np.exp((distance.min() - distance) / 0.05)
    planes[kind] = np.maximum(planes[kind], heat)
    planes[7][distance < 0.3] = 1
    near = heat > 0.4
    planes[2][near], planes[3][near] = right[near], down[near]
    planes[4][near], planes[5][near] = math.log(width / USUAL_EXTENT), math.log(height / USUAL_EXTENT)
    planes[6][near] = heat[near]


def main() -> None:
    chosen = fitting.options("finder", minutes=14)
    stage, net = Stage(chosen.photos), FinderNet()
    photos = stage.tile_photos + stage.dice_photos
    weights = list(accumulate(min(share, 0.015) for share in real.shares([scene.source for scene in photos])))

    def new_scene() -> Scene:
        if chance(0.3):
            return stage.scene(tiles=choice([0, 0, 0.3]), dice_count=randint(2, 14), backs=0.6)
        return stage.scene(tiles=uniform(0.3, 1), dice_count=choice([0, 0, 2]))

    staged = deque((new_scene() for _ in range(150)), maxlen=2000)

    def next_losses() -> dict[str, Tensor]:
        if chance(0.2):
            staged.append(new_scene())
        scenes = [
            choices(photos, cum_weights=weights)[0] if chance(0.38) else choice(staged) for _ in range(BATCH)
        ]
        windows, planes = zip(*map(_example, scenes), strict=True)
        pictures = camera.film([camera.recolour(window) for window in windows], coarsest=0.75)
        scores, guesses = net(torch.from_numpy(pictures))
        heat, shapes, near, known = torch.from_numpy(np.stack(planes)).split([2, 4, 1, 1], dim=1)
        # Quality focal loss (Li and others, 2020): the easy background counts for little.
        misses = functional.binary_cross_entropy_with_logits(scores, heat, reduction="none")
        misses = misses * (scores.sigmoid() - heat) ** 2 * known
        scale = torch.tensor([0.4, 0.4, 1.5, 1.5]).view(4, 1, 1)
        return {
            "heat": misses.sum() / (BATCH * 4),
            "box": ((guesses - shapes).abs() * scale * near).sum() / (near.sum() + 1) * 0.6,
        }

    fitting.fit(net, next_losses, chosen)
    fitting.export(net, (SIDE, SIDE), chosen.out, any_size=True)


if __name__ == "__main__":
    main()
