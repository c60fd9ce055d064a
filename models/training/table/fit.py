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

from training.table import samples
from training.table.raster import Array
from training.table.resuming import load_shipped
from wallwatch_models.runtime import WEIGHTS

Losses = Callable[[nn.Module, Generator, Array, Array], dict[str, Tensor]]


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


def logits_of(net: nn.Module, pictures: list[Array]) -> Tensor:
    with in_bfloat16():
        return net.logits(torch.from_numpy(np.stack(pictures))).float()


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


def export(name: str, shipped: nn.Module, example: Array, outputs: list[str]) -> None:
    part = WEIGHTS / f"{name}.part"
    sizes = {"picture": {0: "pictures", 1: "rows", 2: "columns"}}
    torch.onnx.export(
        shipped.eval(), (torch.from_numpy(example),), part, input_names=["picture"], output_names=outputs,
        dynamic_axes=sizes, opset_version=17, dynamo=False,
    )  # fmt: skip
    part.rename(WEIGHTS / f"{name}.onnx")


def _arguments(name: str, count: int, minutes: float) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=f"Simulates tables and trains weights/{name}.onnx on one core."
    )
    parser.add_argument("photos", type=Path, help="the folder with art/, tiles/train/ and dice/train/")
    parser.add_argument("--work", type=Path, default=Path("build"), help="for samples and checkpoints")
    parser.add_argument("--samples", type=int, default=count)
    parser.add_argument(
        "--minutes", type=float, default=minutes, help="of CPU time; a checkpoint is carried on"
    )
    parser.add_argument("--rate", type=float, default=4e-3)
    parser.add_argument("--afresh", action="store_true", help="start from random weights, not the shipped")
    return parser.parse_args()


def fit(
    name: str,
    net: nn.Module,
    simulate: samples.Simulate,
    losses: Losses,
    outputs: list[str],
    count: int,
    minutes: float,
    batch: int,
) -> None:
    """`net.logits` is what is trained; calling `net` on pictures is what ships."""
    given = _arguments(name, count, minutes)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    pictures, labels = samples.load(simulate, given.samples, given.photos, given.work)
    checkpoint = given.work / f"{name}.pt"
    if checkpoint.exists():
        net.load_state_dict(torch.load(checkpoint))
    elif not given.afresh:
        load_shipped(net, WEIGHTS / f"{name}.onnx", torch.from_numpy(pictures[:: len(pictures) // 64]))
    rng = np.random.default_rng()

    def step() -> dict[str, Tensor]:
        chosen = rng.integers(len(pictures), size=batch)
        return losses(net, rng, pictures[chosen], labels[chosen])

    adam = torch.optim.AdamW(net.parameters(), given.rate, weight_decay=0.03, betas=(0.9, 0.98), fused=True)
    descend(net, [adam], step, given.minutes, checkpoint)
    export(name, net, pictures[:1], outputs)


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
