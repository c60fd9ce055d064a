"""Trains the walls net: `python -m training.walls.walls PHOTOS WORK`."""

import cmath
import math

import cv2
import numpy as np
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from training.table.fit import as_input, conv
from training.table.raster import Array
from training.walls.fitting import Backbone, train_on_stills
from training.walls.spoiling import Arms, covered, spoilt
from training.walls.still import LOOSE, NO_WALL, PERSON, UNKNOWN, Still
from wallwatch_models.walls import CELL, TILE_PX, USUAL_PX

SIDE = 192
# A label has the net's seven planes, and then the weights of the ridge, of the regions and of the measures.
RIDGE, REGIONS, MEASURES, WEIGHTS = 0, slice(1, 3), slice(3, 7), 7
_TOO_NEAR = 0.12
"""The share of examples whose tiles are too large. Without them, any edge is a wall of tiny tiles."""
_AXIS = np.arange(0, SIDE, CELL) + (CELL - 1) / 2
_CELLS = (_AXIS + 1j * _AXIS[:, None]).astype(np.complex64)


class WallsNet(nn.Module):
    AXES = (0, 1, 2)

    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone()
        self.deep = nn.Sequential(conv(96, 64, 3, 1, 2, 2), nn.Conv2d(64, 64, 1))
        self.middle = nn.Sequential(conv(64, 48), nn.Conv2d(48, 32, 1))
        self.fine = conv(32, 24)
        self.head = nn.Conv2d(24, 7, 1)
        self.head.bias.data[:3] = -3

    def forward(self, pictures: Tensor) -> Tensor:
        fine, middle, deep = self.backbone((as_input(pictures[..., [2, 1, 0]]) - 114) / 58)
        middle = self.middle(middle + functional.interpolate(self.deep(deep), scale_factor=2.0))
        return self.head(self.fine(fine + functional.interpolate(middle, scale_factor=2.0)))


def _placing(rng: Generator, still: Still, picture: Array) -> Array:
    """Turns, mirrors, stretches and scales the picture, mostly about one of its stacks."""
    scale = math.exp(rng.uniform(*np.log(TILE_PX))) / still.size
    scale = rng.uniform(1, 4) * TILE_PX[1] / still.size if rng.random() < _TOO_NEAR else min(scale, 1.3)
    turn = cmath.rect(scale, rng.normal(0, 0.15) if rng.random() < 0.75 else rng.uniform(0, 7))
    stretch = np.exp(rng.normal(0, 0.06, 2)) * (rng.choice([-1, 1]), 1)
    linear = np.array([[turn.real, -turn.imag], [turn.imag, turn.real]]) * stretch
    size = np.array(picture.shape[1::-1])
    aim = rng.random(2) * size
    tops = [top for wall in still.walls for top in wall.tops[wall.heights > 0]]
    if tops and rng.random() < 0.6:
        top = tops[rng.integers(len(tops))]
        aim = np.array([top.real, top.imag]) + rng.normal(0, 0.2 * SIDE / abs(turn), 2)
    inset = np.minimum(size / 2, 0.42 * SIDE / abs(turn))
    return np.column_stack([linear, SIDE / 2 - linear @ aim.clip(inset, size - inset)])


def _moved(points: Array, placing: Array) -> Array:
    x, y = placing @ np.array([points.real, points.imag, np.ones(len(points))])
    return np.asarray(x + 1j * y, np.complex64)


def _mark_walls(label: Array, still: Still, placing: Array) -> None:
    tops, steps, sizes, heights, counted = (
        np.concatenate(each)
        for each in zip(
            *((w.tops, w.steps, w.sizes, w.heights, np.full(len(w.tops), w.is_counted)) for w in still.walls),
            strict=True,
        )
    )
    tops, steps = _moved(tops, placing), _moved(steps, placing * (1, 1, 0))
    shown = (heights > 0) & (abs(tops - SIDE / 2 * (1 + 1j)) < 0.8 * SIDE)
    if not shown.any():
        return
    tops, steps, counted = tops[shown], steps[shown], counted[shown]
    sizes = sizes[shown] * abs(np.linalg.det(placing[:, :2])) ** 0.5
    local = (_CELLS[..., None] - tops) / steps
    distances = (np.maximum(abs(local.real) - 0.4, 0) ** 2 + local.imag**2) * abs(steps) ** 2
    nearest = distances.argmin(-1)
    label[RIDGE] = np.exp(-0.5 * distances.min(-1) / np.maximum(0.28 * sizes, 2.4)[nearest] ** 2)
    label[RIDGE] *= (3 - 1.6 * sizes / TILE_PX[1]).clip(0, 1)[nearest]
    run = (steps / abs(steps)) ** 2
    measures = np.array([run.real, run.imag, np.log(abs(steps) / USUAL_PX), np.log(sizes / USUAL_PX)])
    label[MEASURES], label[WEIGHTS + 2] = measures[:, nearest], label[RIDGE] * counted[nearest]


def examples(rng: Generator, still: Still, arms: Arms) -> list[tuple[Array, Array]]:
    picture = still.picture()
    placing = _placing(rng, still, picture)
    scale = abs(np.linalg.det(placing[:, :2])) ** 0.5
    to_cells = (placing - [[0, 0, (CELL - 1) / 2]] * 2) / CELL
    regions = cv2.warpAffine(
        still.regions(), to_cells * (2, 2, 1), _CELLS.shape, flags=cv2.INTER_NEAREST, borderValue=[255]
    )
    if scale < 0.75:
        picture = cv2.GaussianBlur(picture, (0, 0), 0.4 / scale)
    picture = cv2.warpAffine(picture, placing, (SIDE, SIDE))
    if rng.random() < 0.2:
        regions[covered(rng, picture, scale * still.size, arms)[2::CELL, 2::CELL]] = PERSON
    label = np.zeros((WEIGHTS + 3, *_CELLS.shape), np.float32)
    if still.walls:
        _mark_walls(label, still, placing)
    label[[RIDGE, WEIGHTS + 2]] *= (regions != PERSON) & (regions != 255)
    label[REGIONS] = regions == LOOSE, regions == PERSON
    label[WEIGHTS] = regions != UNKNOWN
    label[WEIGHTS + 1] = (regions != UNKNOWN) & (regions != NO_WALL) | (label[RIDGE] > 0.3)
    return [(spoilt(rng, picture, still.is_real), label)]


def losses(planes: Tensor, labels: Tensor) -> dict[str, Tensor]:
    missed = functional.binary_cross_entropy_with_logits(planes[:, :3], labels[:, :3], reduction="none")
    errors = functional.smooth_l1_loss(planes[:, MEASURES], labels[:, MEASURES], reduction="none", beta=0.1)
    weights = labels[:, WEIGHTS + 2, None]
    run, sizes = (errors * weights).sum((0, 2, 3)).view(2, 2).sum(1) / (weights.sum() + 1)
    return {
        "ridge": 20 * (missed[:, RIDGE] * labels[:, WEIGHTS]).mean(),
        "regions": 3 * (missed[:, REGIONS] * labels[:, WEIGHTS + 1, None]).mean(),
        "run": 0.6 * run,
        "sizes": sizes,
    }


if __name__ == "__main__":
    train_on_stills("walls", WallsNet(), examples, losses, batch=12)
