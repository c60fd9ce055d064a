"""Trains the net that reads a die: `python -m training.photos.pips PHOTOS`.

Train `finder` first: its mistakes are among the examples.
"""

import math
from collections import deque
from itertools import accumulate
from pathlib import Path
from random import choice, choices, gauss, uniform

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.photos import camera, fitting, real
from training.photos.decoys import find_decoys
from training.photos.fitting import Residual, conv
from training.photos.scene import Array, Die, Scene, centre, chance, log_uniform
from training.photos.staging import Stage
from training.photos.thrown import thrown_dice
from wallwatch_models.cutting import cut, turned
from wallwatch_models.pips import EDGES_IN_WINDOW, NOT_A_DIE, WINDOW

BATCH, THROWN = 128, 48

Example = tuple[Array, int, tuple[float, float, float]]
"""A window, its class, and the correction that would centre it."""


class PipNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            fitting.Standardise(),
            conv(3, 32, 2, 4),
            conv(32, 48, 2),
            Residual(48),
            Residual(48),
            conv(48, 96, 2),
            Residual(96),
            conv(96, 96, 2),
            fitting.dense(96 * 4, 96),
            nn.ReLU(),
        )
        self.head = nn.Linear(96, NOT_A_DIE + 4)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        scores, corrections = self.head(self.body(pictures)).split([NOT_A_DIE + 1, 3], dim=1)
        return scores if self.training else scores.softmax(1), corrections


class Examples:
    def __init__(self, photos: Path) -> None:
        self._stage = stage = Stage(photos)
        self._photos_path, self._rng = photos, np.random.default_rng(17)
        self._thrown = [scene for _ in range(40) for scene in thrown_dice(self._rng, photos)]
        self._real = [(scene, die) for scene in stage.dice_photos for die in scene.dice]
        self._weights = list(accumulate(real.shares([scene.source for scene, _ in self._real])))
        self._photos = [scene for scene in stage.tile_photos + stage.dice_photos if scene.complete]
        self._staged = deque((self._new_scene() for _ in range(100)), maxlen=1500)
        self._decoys = find_decoys(stage, dice=True)

    def _new_scene(self) -> Scene:
        return self._stage.scene(tiles=choice([0, 0, 0.2, 0.4]), dice_count=16, backs=0.7)

    def batch(self) -> list[Example]:
        self._staged.append(self._new_scene())
        self._thrown += thrown_dice(self._rng, self._photos_path) if chance(0.1) else []
        windows = [self._example() for _ in range(BATCH - THROWN)]
        return windows + [self._on_the_table() for _ in range(THROWN)]

    def _on_the_table(self) -> Example:
        scene = choice(self._thrown)
        x, y = (gauss(len(scene.image) / 2, len(scene.image) / 4) for _ in range(2))
        if chance(0.3) and all(math.dist((x, y), centre(die.box)) > 0.9 * die.edge for die in scene.dice):
            return _nothing(scene, x, y, scene.dice[0].edge * uniform(0.7, 1.5))
        return _die(scene, choice(scene.dice))

    def _example(self) -> Example:
        if chance(0.07):
            scene, (x, y, size) = choice(self._decoys)
            return _nothing(scene, x, y, size / real.BOX_OVER_EDGE * uniform(0.8, 1.25))
        if chance(0.16):
            return self._no_die()
        if chance(0.22):
            return _die(*choices(self._real, cum_weights=self._weights)[0])
        scene = choice(self._staged)
        return _die(scene, choice(scene.dice)) if scene.dice else self._no_die()

    def _no_die(self) -> Example:
        while True:
            scene = choice(self._staged if chance(0.75) else self._photos)
            x, y = uniform(0, scene.image.shape[1]), uniform(0, scene.image.shape[0])
            edge = log_uniform(10, 70)
            if scene.tiles and chance(0.55):
                left, top, right, bottom = choice(scene.tiles).box
                x, y = uniform(left, right), uniform(top, bottom)
                edge = (bottom - top) * uniform(0.3, 0.8)
            if all(math.dist((x, y), centre(die.box)) > 0.8 * die.edge for die in scene.dice):
                return _nothing(scene, x, y, edge)


def _nothing(scene: Scene, x: float, y: float, edge: float) -> Example:
    span = edge * EDGES_IN_WINDOW
    return cut(scene.image, (x, y), (span, span), WINDOW, uniform(0, math.tau)), NOT_A_DIE, (0, 0, 0)


def _die(scene: Scene, die: Die) -> Example:
    slop = choice([0.35, 0.35, 1.0])
    right, down = (max(-0.35, min(0.35, gauss(0, 0.16 * slop))) for _ in range(2))
    growth = uniform(-0.3, 0.3) * slop + uniform(-0.08, 0.08)
    turn = uniform(-0.4, 0.4) if scene.low_view or chance(0.15) else uniform(0, math.tau)
    edge, mirror = die.edge / math.exp(growth), choice([-1, 1])
    (x, y), (step_x, step_y) = centre(die.box), turned(right * edge * mirror, down * edge, turn)
    span = edge * EDGES_IN_WINDOW
    window = cut(
        scene.image, (x - step_x, y - step_y), (span * mirror, span * uniform(0.93, 1.07)), WINDOW, turn
    )
    return window, die.value - 1, (right, down, growth)


def main() -> None:
    chosen = fitting.options("pips", minutes=14)
    examples, net = Examples(chosen.photos), PipNet()

    def next_losses() -> dict[str, Tensor]:
        windows, values, corrections = zip(*examples.batch(), strict=True)
        recoloured = [camera.recolour(window) for window in windows]
        # The thrown dice are already as small as they can be.
        pictures = np.vstack(
            [camera.film(recoloured[:-THROWN], 0.45), camera.film(recoloured[-THROWN:], 0.9)]
        )
        scores, guesses = net(torch.from_numpy(pictures))
        truth = torch.tensor(values)
        misses = functional.smooth_l1_loss(guesses, torch.tensor(corrections), reduction="none", beta=0.05)
        return {
            "value": functional.cross_entropy(scores, truth, label_smoothing=0.005),
            "centre": (misses.sum(1) * (truth != NOT_A_DIE)).mean(),
        }

    fitting.fit(net, next_losses, chosen)
    fitting.export(net, WINDOW, chosen.out)


if __name__ == "__main__":
    main()
