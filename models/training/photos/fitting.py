"""What the four trainings share: layers, the optimiser, a loop that runs for a set CPU time, and export."""

import argparse
import random
import time
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from wallwatch_models.runtime import WEIGHTS


def options(name: str, minutes: float) -> argparse.Namespace:
    """Reads the command line, and seeds the run."""
    parser = argparse.ArgumentParser(description=f"Trains the net in {name}.onnx.")
    parser.add_argument("photos", type=Path, help="the folder that holds tiles/, dice/, art/ and hands/")
    parser.add_argument("--minutes", type=float, default=minutes, help="CPU time to train for")
    parser.add_argument("--rate", type=float, default=1.0, help="a factor on the learning rate")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--checkpoint", type=Path, help="saved every minute, and the start if it exists")
    parser.add_argument("--afresh", action="store_true", help="start from random weights, not the shipped")
    parser.add_argument("--out", type=Path, default=WEIGHTS / f"{name}.onnx")
    chosen = parser.parse_args(namespace=argparse.Namespace(shipped=WEIGHTS / f"{name}.onnx"))
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    random.seed(chosen.seed)
    np.random.seed(chosen.seed)
    torch.manual_seed(chosen.seed)
    return chosen


def conv(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def dense(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Flatten(), nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs))


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.step = conv(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.step(features)


class Standardise(nn.Module):
    """Takes a stack of byte pictures, and removes each one's mean colour and contrast."""

    def forward(self, pictures: Tensor) -> Tensor:
        planes = pictures.float().permute(0, 3, 1, 2)
        planes = planes - planes.mean((2, 3), keepdim=True)
        return planes / (planes.abs().mean((1, 2, 3), keepdim=True) + 4)


class Muon:
    """Momentum whose steps are made orthogonal (Jordan and others, 2024). It suits short trainings."""

    def __init__(self, weights: Iterable[Tensor]) -> None:
        self._momenta = [(weight, torch.zeros_like(weight)) for weight in weights]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weight, momentum in self._momenta:
            momentum.mul_(0.9).add_(weight.grad)
            step = (weight.grad + 0.9 * momentum).reshape(len(weight), -1)
            step = step / (step.norm() + 1e-8)
            for _ in range(4):
                gram = step @ step.T
                step = 3.4445 * step + (2.0315 * gram @ gram - 4.775 * gram) @ step
            weight.mul_(1 - rate * 0.03).sub_(step.view(weight.shape), alpha=rate)


def fit(net: nn.Module, next_losses: Callable[[], dict[str, Tensor]], chosen: argparse.Namespace) -> None:
    """Lowers the sum of the losses, with a learning rate that falls to nothing as the time runs out."""
    if chosen.checkpoint and chosen.checkpoint.exists():
        net.load_state_dict(torch.load(chosen.checkpoint))
    elif not chosen.afresh:
        _unfold(net, chosen.shipped, next_losses)
    net.to(memory_format=torch.channels_last).train()
    inner = {name: p for name, p in net.named_parameters() if p.ndim > 1 and not name.startswith("head")}
    muon = Muon(inner.values())
    adam = torch.optim.AdamW(
        [p for name, p in net.named_parameters() if name not in inner], weight_decay=0.01
    )
    start, steps, minute = time.process_time(), 0, 1
    recent: list[list[float]] = []
    while (done := (time.process_time() - start) / (60 * chosen.minutes)) < 1:
        steps += 1
        rate = chosen.rate * min(steps / 40, 1, (1 - done) / 0.8)
        with _quick_arithmetic():
            losses = next_losses()
        net.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        with _quick_arithmetic():
            muon.step(0.02 * rate)
        adam.param_groups[0]["lr"] = 0.004 * rate
        adam.step()
        recent.append([loss.item() for loss in losses.values()])
        if done * chosen.minutes > minute:
            means = (f"{name} {mean:.4f}" for name, mean in zip(losses, np.mean(recent, axis=0), strict=True))
            print(f"minute {minute}, step {steps}:", *means, flush=True)
            minute, recent = minute + 1, []
            _save(net, chosen.checkpoint)
    _save(net, chosen.checkpoint)
    net.eval()


def _quick_arithmetic() -> torch.autocast:
    """bfloat16 saves a third of the time where the processor has it, and is far slower elsewhere."""
    return torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))


def _unfold(net: nn.Module, path: Path, run_a_batch: Callable[[], object]) -> None:
    """Loads an exported net. Export folded each batch norm into its convolution, so a batch refits them."""
    graph = onnx.load(path).graph
    stored = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
    net.load_state_dict(stored, strict=False)
    nodes = (node for node in graph.node if node.op_type in ("Conv", "MatMul"))
    layers = iter([[stored[name] for name in node.input[1:]] for node in nodes])
    folded: list[tuple[Tensor, Tensor]] = []

    def fill(layer: nn.Module, given: tuple[Tensor]) -> None:
        if isinstance(layer, nn.Conv2d):
            weight, bias = next(layers)
            if layer.bias is None:
                # Muon's steps are of a set size, which suits filters of about this norm.
                scale = weight.flatten(1).norm(dim=1).clamp(min=1e-6) / 2
                layer.weight.data = weight / scale.view(-1, 1, 1, 1)
                folded.append((scale, bias))
        elif isinstance(layer, nn.BatchNorm2d):
            scale, bias = folded.pop()
            variance, mean = torch.var_mean(given[0], (0, 2, 3))
            layer.running_var, layer.running_mean = variance, mean
            layer.weight.data, layer.bias.data = (variance + layer.eps).sqrt() * scale, mean * scale + bias
        elif isinstance(layer, nn.Linear) and layer.bias is None:
            layer.weight.data = next(layers)[0].T.contiguous()

    hooks = [layer.register_forward_pre_hook(fill) for layer in net.eval().modules()]
    with torch.no_grad():
        run_a_batch()
    for hook in hooks:
        hook.remove()


def _save(net: nn.Module, checkpoint: Path | None) -> None:
    if checkpoint:
        torch.save(net.state_dict(), checkpoint)


def export(net: nn.Module, size: tuple[int, int], path: Path, *, any_size: bool = False) -> None:
    """Writes a net that takes a stack of byte pictures. The file appears whole or not at all."""
    example = torch.zeros(2, size[1], size[0], 3, dtype=torch.uint8)
    axes = {0: "count", 1: "rows", 2: "columns"} if any_size else {0: "count"}
    draft = path.with_suffix(".part")
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            net.eval(),
            (example,),
            str(draft),
            input_names=["pictures"],
            dynamic_axes={"pictures": axes},
            opset_version=17,
            dynamo=False,
        )
    draft.replace(path)
