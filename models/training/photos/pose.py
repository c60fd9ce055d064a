"""Trains the net that finds how a tile lies: `python -m training.photos.pose PHOTOS`."""

import math
from random import gauss, randint, uniform

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.photos import camera, fitting
from training.photos.fitting import Residual, conv
from training.photos.scene import Array, Scene, chance
from training.photos.staging import Stage, TileSupply
from wallwatch_models.cutting import turned
from wallwatch_models.faces import POSE_WINDOW, USUAL_WIDTH, Pose, pose_window

BATCH = 128


class PoseNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            fitting.Standardise(),
            conv(3, 24, 2, 4),
            conv(24, 40, 2),
            Residual(40),
            conv(40, 64, 2),
            Residual(64),
            fitting.dense(64 * 16, 96),
            nn.ReLU(),
        )
        self.head = nn.Linear(96, 8)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.head(self.body(pictures)) * 0.3


def _example(scene: Scene, true: Pose) -> tuple[Array, list[float]]:
    """A first look, at any turn, or a second one that is nearly straight, or a quarter turn off."""
    first = chance(0.6)
    slop = 1.0 if first else 0.4
    right, down = (max(-0.24, min(0.24, gauss(0, 0.1 * slop))) for _ in range(2))
    askew = uniform(0, math.tau) if first else gauss(0, 0.12) + randint(0, 3) * math.pi / 2
    length, turn = true.length * math.exp(uniform(-0.33, 0.33) * slop), true.turn - askew
    x, y = turned(right * length, down * length, turn)
    window = pose_window(scene.image, Pose(true.x - x, true.y - y, length * USUAL_WIDTH, length, turn))
    sizes = [math.log(true.width / USUAL_WIDTH / length), math.log(true.length / length)]
    angles = [wave(times * askew) for times in (2, 4) for wave in (math.cos, math.sin)]
    return window, [right, down, *sizes, *angles]


def main() -> None:
    chosen = fitting.options("pose", minutes=5)
    tiles, net = TileSupply(Stage(chosen.photos), real_share=0.3, uses_per_scene=700), PoseNet()

    def next_losses() -> dict[str, Tensor]:
        taken = (tiles.take() for _ in range(BATCH))
        windows, truths = zip(*(_example(scene, pose) for scene, _, pose in taken), strict=True)
        pictures = camera.film([camera.recolour(window) for window in windows], coarsest=0.8)
        guesses = net(torch.from_numpy(pictures))
        misses = functional.smooth_l1_loss(guesses, torch.tensor(truths), reduction="none", beta=0.05).mean(0)
        return {"place": 3 * misses[:2].sum(), "size": 2 * misses[2:4].sum(), "turn": 0.5 * misses[4:].sum()}

    fitting.fit(net, next_losses, chosen)
    fitting.export(net, POSE_WINDOW, chosen.out)


if __name__ == "__main__":
    main()
