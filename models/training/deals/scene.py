"""Trains the scene net: `python -m training.deals.scene PHOTOS WORK`."""

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from training import shards
from training.deals.scene_samples import CHAIR, DICE, FINGERS, KONGS, PERSON, PLANES
from training.table.fit import arguments, as_input, conv, recolour, train
from training.table.raster import Array
from training.walls import real
from training.walls.spoiling import Arms, covered
from wallwatch_models.scene import CELL, SIDE, TILE_PX


class SceneNet(nn.Module):
    """A small U-net. It goes deep enough to follow an arm, and keeps enough detail to place a die."""

    AXES = ()

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                nn.Sequential(conv(3, 8, 4, 2), conv(8, 24, 3, 2)),
                nn.Sequential(conv(24, 32, 3, 2), conv(32, 32)),
                nn.Sequential(conv(32, 48, 3, 2), conv(48, 48)),
                nn.Sequential(conv(50, 64, 3, 2), conv(64, 64), conv(64, 64, 3, 1, 2, 2)),
            ]
        )
        self.narrow = nn.ModuleList([nn.Conv2d(a, b, 1) for a, b in ((64, 48), (48, 32), (32, 24))])
        self.up = nn.ModuleList([conv(48, 48), conv(32, 32), conv(24, 24)])
        self.head = nn.Conv2d(24, CHAIR + 4, 1)
        self.head.bias.data[FINGERS:CHAIR] = -5
        self.places = torch.stack(torch.meshgrid([torch.linspace(-3, 3, SIDE // 16)] * 2, indexing="ij"))

    def forward(self, pictures: Tensor) -> Tensor | tuple[Tensor, ...]:
        levels = [as_input(pictures) / 64 - 1.5]
        for down in self.down[:-1]:
            levels.append(down(levels[-1]))
        # Whose arm it is depends on where it is, as well as on how it points.
        features = self.down[-1](
            torch.cat([levels[-1], self.places.expand(pictures.shape[0], -1, -1, -1)], 1)
        )
        for narrow, up in zip(self.narrow, self.up, strict=True):
            features = up(levels.pop() + functional.interpolate(narrow(features), scale_factor=2.0))
        planes = self.head(features)
        if self.training:
            return planes
        chances = planes[:, :CHAIR].sigmoid()
        return chances[:, :DICE], functional.pixel_shuffle(chances[:, DICE:KONGS], 2), chances[:, KONGS]


def _example(rng: Generator, sample: tuple[bytes, bytes], arms: Arms) -> tuple[Array, Array]:
    picture, label = (np.asarray(cv2.imdecode(np.frombuffer(each, np.uint8), -1)) for each in sample)
    label = label.reshape(PLANES, SIDE // CELL, -1)
    # Two mirrors give every turn. Each moves the chairs, and the half cells, among their planes.
    for _ in range(rng.integers(8)):
        is_across = rng.random() < 0.5
        picture, label = (
            (picture[:, ::-1], label[..., ::-1]) if is_across else (picture.swapaxes(0, 1), label.mT)
        )
        chairs, halves = np.array([[0, 3, 2, 1], [1, 0, 3, 2]] if is_across else [[1, 0, 3, 2], [0, 2, 1, 3]])
        label = label[[*range(FINGERS), *FINGERS + chairs, *DICE + halves, *DICE + 4 + halves, KONGS, CHAIR]]
        label[CHAIR] = np.append(0, chairs + 1)[label[CHAIR]]
    picture = recolour(rng, picture)
    knows_whose = np.full_like(label[:1], label[CHAIR].any())
    if rng.random() < 0.15:
        is_real = covered(rng, picture, TILE_PX, arms)[CELL // 2 :: CELL, CELL // 2 :: CELL]
        label[:, is_real], label[PERSON, is_real], knows_whose[0, is_real] = 0, 255, 0
    return picture, np.concatenate([label, knows_whose])


def losses(planes: Tensor, labels: Tensor) -> dict[str, Tensor]:
    truth, knows_whose = labels[:, :CHAIR] / 255, labels[:, PLANES:]
    missed = functional.binary_cross_entropy_with_logits(planes[:, :DICE], truth[:, :DICE], reduction="none")
    heat, peaks = truth[:, DICE:], planes[:, DICE:CHAIR]
    found = -functional.logsigmoid(peaks) * (1 - peaks.sigmoid()).square() * (heat > 0.99)
    invented = -functional.logsigmoid(-peaks) * peaks.sigmoid().square() * (1 - heat).square().square()
    whose = functional.cross_entropy(
        planes[:, CHAIR:], labels[:, CHAIR].long() - 1, ignore_index=-1, reduction="none"
    )
    return {
        "masks": 12 * missed[:, :FINGERS].mean(),
        "fingers": 250 * (missed[:, FINGERS:] * knows_whose).mean(),
        "chairs": 2 * whose.mean(),
        "dice": 0.1 * (2 * found + invented)[:, :4].sum() / len(labels),
        "faces": 0.04 * (2 * found + invented)[:, 4:8].sum() / len(labels),
        "kongs": 0.06 * (2 * found + invented)[:, 8].sum() / len(labels),
    }


def main() -> None:
    given, rng = arguments("scene", minutes=50), np.random.default_rng()
    samples, arms = (
        shards.Shards[tuple[bytes, bytes]](given.work, "scenes"),
        real.arms(given.photos, given.work),
    )
    train("scene", SceneNet(), lambda: [_example(rng, samples.drawn(rng), arms)], losses, 4, given)


if __name__ == "__main__":
    main()
