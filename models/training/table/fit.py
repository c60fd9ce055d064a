"""The training loop that the table nets share: timed, checkpointed, and ending in an ONNX file."""

import argparse
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from training.table.raster import Array
from training.table.resuming import blend, load_shipped
from wallwatch_models.runtime import WEIGHTS

Losses = Callable[[Tensor, Tensor], dict[str, Tensor]]


def conv(
    inputs: int, outputs: int, kernel: Any = 3, stride: Any = 1, padding: Any = 1, dilation: Any = 1
) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def in_bfloat16() -> torch.autocast:
    """Where the processor has it."""
    return torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported())


def as_input(pictures: Tensor) -> Tensor:
    return pictures.permute(0, 3, 1, 2).float()


def recolour(rng: Generator, picture: Array) -> Array:
    """New colours for an old sample. Skin is mostly left the colour of skin."""
    mix = np.eye(3)[rng.permutation(3)] if rng.random() < 0.15 else np.eye(3)
    grey = rng.uniform(-0.3, 0.5)
    mix = ((1 - grey) * mix + grey / 3 + rng.normal(0, 0.04, (3, 3))) * rng.uniform(0.75, 1.4)
    matrix = np.column_stack([mix, np.full(3, rng.uniform(-10, 25))])
    return np.dstack(
        [
            cv2.transform(np.ascontiguousarray(picture[..., c : c + 3]), matrix)
            for c in range(0, picture.shape[2], 3)
        ]
    )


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


def arguments(name: str, minutes: float) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=f"Trains weights/{name}.onnx on one core.")
    parser.add_argument("photos", type=Path, help="the folder with art/, hands/ and the train folders")
    parser.add_argument("work", type=Path, help="with the shards and arms; a checkpoint there is carried on")
    parser.add_argument("--minutes", type=float, default=minutes, help="of CPU time")
    parser.add_argument("--rate", type=float, default=3e-3)
    parser.add_argument("--afresh", action="store_true", help="do not start from the shipped net")
    parser.add_argument("--keep", type=float, default=0, help="the shipped net's share in the new weights")
    return parser.parse_args()


def train(
    name: str,
    net: nn.Module,
    examples: Callable[[], list[tuple[Array, Array]]],
    losses: Losses,
    batch: int,
    given: argparse.Namespace,
) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)

    def drawn(count: int) -> list[Tensor]:
        pairs: list[tuple[Array, Array]] = []
        while len(pairs) < count:
            pairs += examples()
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
    earlier = (WEIGHTS / f"{name}.onnx").read_bytes() if given.keep else None
    export(name, net, drawn(1)[0])
    if earlier:
        blend(WEIGHTS / f"{name}.onnx", earlier, given.keep)


def export(name: str, net: nn.Module, example: Tensor) -> None:
    """The net's `AXES` are those of its input that may have any size."""
    part, sizes = WEIGHTS / f"{name}.part", {"picture": {axis: f"axis{axis}" for axis in net.AXES}}
    torch.onnx.export(
        net.eval(),
        (example,),
        part,
        input_names=["picture"],
        dynamic_axes=sizes,
        opset_version=17,
        dynamo=False,
    )
    part.rename(WEIGHTS / f"{name}.onnx")


def descend(
    net: nn.Module,
    optimisers: list[torch.optim.Optimizer],
    step: Callable[[], dict[str, Tensor]],
    minutes: float,
    checkpoint: Path,
) -> None:
    """Lowers the sum of `step`'s losses for `minutes` of CPU time, as the rates rise and then die away."""
    net.to(memory_format=torch.channels_last)
    rates = [(group, group["lr"]) for optimiser in optimisers for group in optimiser.param_groups]
    start, saved = time.process_time(), 0.0
    history: list[list[float]] = []
    while (done := (time.process_time() - start) / 60 / minutes) < 1:
        for group, rate in rates:
            group["lr"] = rate * min(done * 40 + 0.02, 1, 0.01 + math.sin(math.pi / 2 * (1 - done)) ** 1.5)
        parts = step()
        net.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(net.parameters(), 2)
        for optimiser in optimisers:
            optimiser.step()
        history.append([part.item() for part in parts.values()])
        if (done - saved) * minutes > min(1.5, minutes / 4.01):
            means = " ".join(
                f"{part} {mean:.4f}" for part, mean in zip(parts, np.mean(history, 0), strict=True)
            )
            print(f"{done:.0%} {len(history)} steps: {means}", flush=True)
            torch.save(net.state_dict(), checkpoint)
            saved, history = done, []
    torch.save(net.state_dict(), checkpoint)
