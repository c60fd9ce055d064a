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


def logits_of(net: nn.Module, pictures: list[Array]) -> Tensor:
    """In bfloat16, where the processor has it."""
    with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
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


def _export(name: str, shipped: nn.Module, example: Array, outputs: list[str]) -> None:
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
    net.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.03, betas=(0.9, 0.98), fused=True)
    rng, start, saved = np.random.default_rng(), time.process_time(), 0.0
    history: list[list[float]] = []
    while (done := (time.process_time() - start) / 60 / given.minutes) < 1:
        optimiser.param_groups[0]["lr"] = given.rate * min(
            done * 40 + 0.02, 1, 0.01 + math.sin(math.pi / 2 * (1 - done)) ** 1.5
        )
        chosen = rng.integers(len(pictures), size=batch)
        parts = losses(net, rng, pictures[chosen], labels[chosen])
        optimiser.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(net.parameters(), 2)
        optimiser.step()
        history.append([part.item() for part in parts.values()])
        if (done - saved) * given.minutes > 1.5:
            means = " ".join(
                f"{part} {mean:.4f}" for part, mean in zip(parts, np.mean(history, 0), strict=True)
            )
            print(f"{done:.0%} {len(history) * batch} samples: {means}", flush=True)
            torch.save(net.state_dict(), checkpoint)
            saved, history = done, []
    torch.save(net.state_dict(), checkpoint)
    _export(name, net, pictures[:1], outputs)
