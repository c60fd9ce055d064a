"""What the training of the two wall nets shares: the backbone, the optimiser and the command."""

import argparse
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
from numpy.random import Generator
from torch import Tensor, nn

from training.table.fit import as_input, descend, export, in_bfloat16
from training.table.raster import Array
from training.table.resuming import load_shipped
from training.walls import real, shards
from training.walls.spoiling import Arms
from training.walls.still import Still
from wallwatch_models.runtime import WEIGHTS

PRETRAINED = "mobilenetv4_conv_small.e2400_r224_in1k"
_REAL_WALLS, _REAL_OTHERS = 0.17, 0.08
"""Shares of the examples."""

Examples = Callable[[Generator, Still, Arms], list[tuple[Array, Array]]]
Losses = Callable[[Tensor, Tensor], dict[str, Tensor]]


class Backbone(nn.Module):
    """Features of 32, 64 and 96 planes, at a quarter, an eighth and a sixteenth of the picture's size."""

    def __init__(self) -> None:
        super().__init__()
        whole = timm.create_model(PRETRAINED, pretrained=True)
        self.stem, self.stages = nn.Sequential(whole.conv_stem, whole.bn1), whole.blocks[:3]
        # What photographs taught the first layer is kept.
        self.stem.requires_grad_(False)

    def forward(self, pictures: Tensor) -> list[Tensor]:
        levels = [self.stem((as_input(pictures[..., [2, 1, 0]]) - 114) / 58)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        return levels[1:]


class Muon(torch.optim.Optimizer):
    """Momentum made orthogonal. torch's own takes no convolutions."""

    def __init__(self, groups: list[dict[str, object]]) -> None:
        super().__init__(groups, {})

    @torch.no_grad()
    @in_bfloat16()
    def step(self) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                update = weight.grad.lerp(momentum.lerp_(weight.grad, 0.1), 0.9).flatten(1)
                is_tall = update.shape[0] > update.shape[1]
                update = (update.T if is_tall else update) / (update.norm() + 1e-9)
                for _ in range(5):
                    gram = update @ update.T
                    update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
                change = (update.T if is_tall else update).reshape(weight.shape) * update.shape[1] ** 0.5
                weight.mul_(1 - 0.05 * group["lr"]).sub_(change, alpha=0.2 * group["lr"])


def _optimisers(net: nn.Module, rate: float) -> list[torch.optim.Optimizer]:
    matrices, others = list[dict[str, object]](), list[dict[str, object]]()
    for name, weight in net.named_parameters():
        if weight.requires_grad:
            group = {"params": [weight], "lr": rate * (0.6 if name.startswith("backbone") else 1)}
            is_matrix = weight.ndim > 1 and weight.shape[1] > 1 and not name.startswith("head")
            (matrices if is_matrix else others).append(group)
    return [Muon(matrices), torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0)]


def train(name: str, net: nn.Module, examples: Examples, losses: Losses, batch: int, minutes: float) -> None:
    parser = argparse.ArgumentParser(description=f"Trains weights/{name}.onnx on one core.")
    parser.add_argument("photos", type=Path, help="the folder with art/, hands/ and the train folders")
    parser.add_argument(
        "work", type=Path, help="with the shards and the arms; a checkpoint there is carried on"
    )
    parser.add_argument("--minutes", type=float, default=minutes, help="of CPU time")
    parser.add_argument("--rate", type=float, default=3e-3)
    parser.add_argument("--afresh", action="store_true", help="start from the backbone, not the shipped net")
    given = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    rendered, photographed = shards.Shards(given.work), real.stills(given.photos)
    with_walls = [still for still in photographed if still.walls]
    others = [still for still in photographed if not still.walls]
    rng, arms = np.random.default_rng(), real.arms(given.photos, given.work)

    def made() -> list[tuple[Array, Array]]:
        kind = rng.random()
        source = others if kind < _REAL_OTHERS else with_walls if kind > 1 - _REAL_WALLS else None
        stills = source or rendered.so_far()
        return examples(rng, stills[rng.integers(len(stills))], arms)

    def drawn(count: int) -> list[Tensor]:
        pairs: list[tuple[Array, Array]] = []
        while len(pairs) < count:
            pairs += made()
        return [torch.from_numpy(np.stack(each)) for each in zip(*pairs[:count], strict=True)]

    def step() -> dict[str, Tensor]:
        pictures, labels = drawn(batch)
        with in_bfloat16():
            planes = net(pictures)
        return losses(planes.float(), labels)

    if (checkpoint := given.work / f"{name}.pt").exists():
        net.load_state_dict(torch.load(checkpoint))
    elif not given.afresh:
        load_shipped(net, WEIGHTS / f"{name}.onnx", drawn(8 * batch)[0])
    descend(net, _optimisers(net, given.rate), step, given.minutes, checkpoint)
    export(name, net, np.zeros((2, 64, 256, 3), np.uint8), ["planes"])
