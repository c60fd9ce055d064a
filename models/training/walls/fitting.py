"""What the training of the two wall nets shares: the backbone, and the mix of stills."""

from collections.abc import Callable

import numpy as np
import timm
from numpy.random import Generator
from torch import Tensor, nn

from training.shards import Shards
from training.table.fit import Losses, arguments, train
from training.table.raster import Array
from training.walls import real
from training.walls.spoiling import Arms
from training.walls.still import Still

PRETRAINED = "mobilenetv4_conv_small.e2400_r224_in1k"
_REAL_WALLS, _REAL_OTHERS = 0.17, 0.08
"""Shares of the examples."""

Examples = Callable[[Generator, Still, Arms], list[tuple[Array, Array]]]


class Backbone(nn.Module):
    """Features of 32, 64 and 96 planes, at a quarter, an eighth and a sixteenth of the picture's size."""

    def __init__(self) -> None:
        super().__init__()
        whole = timm.create_model(PRETRAINED, pretrained=True)
        self.stem, self.stages = nn.Sequential(whole.conv_stem, whole.bn1), whole.blocks[:3]
        # What photographs taught the first layer is kept.
        self.stem.requires_grad_(False)

    def forward(self, planes: Tensor) -> list[Tensor]:
        """They are red, green and blue, less 114 and over 58."""
        levels = [self.stem(planes)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        return levels[1:]


def train_on_stills(
    name: str, net: nn.Module, examples: Examples, losses: Losses, batch: int, **shares: float
) -> None:
    """`shares` are those of other kinds of shard than `stills`."""
    given, rng = arguments(name, minutes=50), np.random.default_rng()
    staged, *close = (Shards[Still](given.work, kind) for kind in ("stills", *shares))
    photographed, arms = real.stills(given.photos), real.arms(given.photos, given.work)
    bounds = np.cumsum([*shares.values()])
    with_walls = [still for still in photographed if still.walls]
    others = [still for still in photographed if not still.walls]

    def made() -> list[tuple[Array, Array]]:
        if (number := np.searchsorted(bounds, rng.random())) < len(close):
            return examples(rng, close[number].drawn(rng), arms)
        kind = rng.random()
        stills = others if kind < _REAL_OTHERS else with_walls if kind > 1 - _REAL_WALLS else None
        return examples(rng, stills[rng.integers(len(stills))] if stills else staged.drawn(rng), arms)

    train(name, net, made, losses, batch, given)
