"""Trains the strip net: `python -m training.table.strip PHOTOS`."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from training.table.fit import as_input, conv, fit, logits_of, recolour
from training.table.raster import Array
from training.table.strip_samples import ASIDE, FACE_UP, HEIGHT, HIDDEN, MIDDLE, SPARE, strip_samples


class StripNet(nn.Module):
    """Squeezes the strip to one row, then looks far along it: where seams vanish, the pitch still holds."""

    def __init__(self) -> None:
        super().__init__()
        self.across = nn.Sequential(
            conv(6, 16, 4, 2),
            conv(16, 24, 3, (2, 2)),
            conv(24, 32),
            conv(32, 40, 3, (2, 1)),
            conv(40, 48, 3, (2, 1)),
            conv(48, 64, (4, 1), 1, 0),
        )
        self.along = nn.ModuleList(
            [conv(64, 64, (1, 3), 1, (0, reach), (1, reach)) for reach in (1, 2, 4, 8, 12, 4, 1)]
        )
        self.head = nn.Conv2d(64, 18, 1)
        # Comparing the two pictures is slow to learn, so some of the first filters start as differences.
        first = self.across[0][0].weight.data
        first[:6] -= first[:6].mean((2, 3), keepdim=True)
        first[3:6] = -first[:3]
        first[:6, 3:] = -first[:6, :3]

    def logits(self, pictures: Tensor) -> Tensor:
        # In logarithms, an edge is the same in shadow as in light.
        features = self.across((as_input(pictures) + 16).log() - 4.5)
        for along in self.along:
            features = features + along(features)
        pairs = self.head(features)
        return pairs.reshape(pairs.shape[0], 9, 2, -1).transpose(2, 3).flatten(2)

    def forward(self, pictures: Tensor) -> Tensor:
        rows = self.logits(pictures)
        return torch.cat([rows[:, :4].softmax(1), rows[:, 4:8].sigmoid(), rows[:, 8:]], 1)


def _varied(rng: Generator, picture: Array, label: Array) -> tuple[Array, Array]:
    is_first_look = not picture[0, :8, 3:].any() or rng.random() < 0.06
    picture, label = recolour(rng, picture), label.copy()
    if is_first_look:
        picture[..., 3:] = 0
    if rng.random() < 0.5:
        picture, label = picture[:, ::-1], label[:, ::-1]
    if rng.random() < 0.5:
        picture = picture[::-1]
        label[ASIDE] *= -1
    return picture, label


def losses(net: nn.Module, rng: Generator, pictures: Array, labels: Array) -> dict[str, Tensor]:
    pairs = [_varied(rng, *pair) for pair in zip(pictures, labels, strict=True)]
    rows = logits_of(net, [picture for picture, _ in pairs])
    truth = torch.from_numpy(np.stack([label for _, label in pairs]))
    seen, height = 1 - 0.97 * truth[:, HIDDEN], truth[:, HEIGHT].long()
    # Odd heights are rare, and the whole end of the deal hangs on them and their neighbours.
    near_single = functional.max_pool1d((height % 2).float()[:, None], 17, 1, 8)[:, 0]
    flags = functional.binary_cross_entropy_with_logits(
        rows[:, 4:8], truth[:, [HIDDEN, MIDDLE, FACE_UP, SPARE]], reduction="none"
    )
    return {
        "height": 2
        * (
            functional.cross_entropy(rows[:, :4], height, reduction="none") * seen * (1 + 1.5 * near_single)
        ).mean(),
        "hidden": flags[:, 0].mean(),
        "middle": 3 * (flags[:, 1] * seen).mean(),
        "flags": 3 * (flags[:, 2:].sum(1) * seen).mean(),
        "aside": 3 * ((rows[:, 8] - truth[:, ASIDE]).abs() * seen * (height > 0)).mean(),
    }


if __name__ == "__main__":
    fit("strip", StripNet(), strip_samples, losses, ["reading"], count=30000, minutes=40, batch=16)
