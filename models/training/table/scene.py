"""Trains the scene net: `python -m training.table.scene PHOTOS`."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from training.table.fit import as_input, conv, fit, logits_of, recolour
from training.table.raster import Array
from training.table.scene_samples import DICE, HAND, HOME, PERSON, RUN, WALL, scene_samples


class SceneNet(nn.Module):
    """A small U-net. It goes deep enough to follow an arm, and keeps enough detail to place a die."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                nn.Sequential(conv(3, 8, 4, 2), conv(8, 24, 3, 2)),
                nn.Sequential(conv(24, 32, 3, 2), conv(32, 32)),
                nn.Sequential(conv(32, 48, 3, 2), conv(48, 48)),
                nn.Sequential(conv(48, 64, 3, 2), conv(64, 64), conv(64, 64, 3, 1, 2, 2)),
            ]
        )
        self.narrow = nn.ModuleList([nn.Conv2d(a, b, 1) for a, b in ((64, 48), (48, 32), (32, 24))])
        self.up = nn.ModuleList([conv(48, 48), conv(32, 32), conv(24, 24)])
        self.head = nn.Conv2d(24, 16, 1)
        self.head.bias.data[DICE:] = -5

    def logits(self, pictures: Tensor) -> Tensor:
        levels = [as_input(pictures) / 64 - 1.5]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = levels.pop()
        for narrow, up in zip(self.narrow, self.up, strict=True):
            features = up(levels.pop() + functional.interpolate(narrow(features), scale_factor=2.0))
        return self.head(features)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        planes = self.logits(pictures)
        return planes[:, :RUN].sigmoid(), planes[:, RUN:DICE], functional.pixel_shuffle(planes[:, DICE:], 2)


def _turned(rng: Generator, picture: Array, label: Array) -> tuple[Array, Array]:
    label = label.copy()
    if rng.random() < 0.5:
        picture, label = picture[:, ::-1], label[:, ::-1]
        label[..., [RUN + 1, HOME]] *= -1
        label[..., DICE:] = label[..., DICE + np.array([1, 0, 3, 2, 5, 4, 7, 6])]
    if rng.random() < 0.5:
        picture, label = picture.swapaxes(0, 1), label.swapaxes(0, 1)
        label[..., RUN] *= -1
        label[..., HOME:] = label[..., HOME + np.array([1, 0, 2, 4, 3, 5, 6, 8, 7, 9])]
    return picture, label


def losses(net: nn.Module, rng: Generator, pictures: Array, labels: Array) -> dict[str, Tensor]:
    pairs = [_turned(rng, *_turned(rng, *pair)) for pair in zip(pictures, labels, strict=True)]
    planes = logits_of(net, [recolour(rng, picture) for picture, _ in pairs])
    truth = as_input(torch.from_numpy(np.stack([label for _, label in pairs]))) / 127
    masks = functional.binary_cross_entropy_with_logits(
        planes[:, :RUN], truth[:, :RUN], reduction="none"
    ).mean((0, 2, 3))
    misses = (planes[:, RUN:DICE] - truth[:, RUN:DICE]).square()
    on_wall, on_arm = truth[:, WALL, None], truth[:, HAND, None] + 0.3 * truth[:, PERSON, None]
    heat, peaks = truth[:, DICE:], planes[:, DICE:]
    chance, is_peak = peaks.sigmoid(), (heat > 0.99).float()
    found = -functional.logsigmoid(peaks) * (1 - chance).square() * is_peak
    invented = -functional.logsigmoid(-peaks) * chance.square() * (1 - heat).square().square()
    return {
        "wall": 6 * masks[0],
        "tiles": 4 * masks[1],
        "person": 3 * masks[2] + 2 * masks[3],
        "run": (misses[:, :2] * on_wall).sum() / (on_wall.sum() + 10) * 0.3,
        "home": 2.5 * (misses[:, 2:] * on_arm).sum() / (on_arm.sum() + 10),
        "dice": (2 * found + invented)[:, :4].sum() / len(pictures) * 0.2,
        "open": (2 * found + invented)[:, 4:].sum() / len(pictures) * 0.1,
    }


if __name__ == "__main__":
    fit(
        "scene",
        SceneNet(),
        scene_samples,
        losses,
        ["masks", "directions", "peaks"],
        count=12000,
        minutes=40,
        batch=8,
    )
