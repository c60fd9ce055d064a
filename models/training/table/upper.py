"""Trains the upper-tile net: `python -m training.table.upper PHOTOS`."""

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from training.table.fit import as_input, conv, fit, logits_of, recolour
from training.table.raster import Array
from training.table.upper_samples import upper_samples


class UpperNet(nn.Module):
    """Keeps every row at first, for a missing tile moves the stack's edges by only a pixel or two."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            conv(8, 16, (3, 4), (1, 2)),
            conv(16, 24, 3, 2),
            conv(24, 32),
            conv(32, 48, 3, 2),
            conv(48, 48, 3, 2),
            conv(48, 64, (8, 3), 1, 0),
            nn.Conv2d(64, 1, 1),
        )

    def logits(self, pictures: Tensor) -> Tensor:
        # In logarithms, an edge is the same in shadow as in light.
        both = (as_input(pictures) + 12).log()
        both = both - both.mean((2, 3), keepdim=True)
        change = both[:, :3] - both[:, 3:]
        edges = functional.pad(change[:, :, 2:] - change[:, :, :-2], (0, 0, 1, 1))
        hints = [edges.abs().mean(1, keepdim=True), edges.mean(1, keepdim=True)]
        return self.layers(torch.cat([both, *(3 * hint for hint in hints)], 1)).flatten()

    def forward(self, pictures: Tensor) -> Tensor:
        return self.logits(pictures).sigmoid()


def losses(net: nn.Module, rng: Generator, pictures: Array, labels: Array) -> dict[str, Tensor]:
    varied = [recolour(rng, picture)[:: rng.choice([-1, 1]), :: rng.choice([-1, 1])] for picture in pictures]
    odds, truth = logits_of(net, varied), torch.from_numpy(labels)
    return {"upper": functional.binary_cross_entropy_with_logits(odds, truth)}


if __name__ == "__main__":
    fit("upper", UpperNet(), upper_samples, losses, ["chances"], count=40000, minutes=8, batch=64)
