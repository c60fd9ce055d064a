"""Carries training on from the shipped weights, which have their batch norms folded in."""

from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn


def load_shipped(net: nn.Module, path: Path, pictures: Tensor) -> None:
    """Leaves `net` giving the file's answers, with each batch norm fitted to `pictures`."""
    graph = onnx.load(path).graph
    stored = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
    convs, norms = (
        iter([[stored[name] for name in node.input[1:]] for node in graph.node if node.op_type == kind])
        for kind in ("Conv", "BatchNormalization")
    )
    folded: list[tuple[Tensor, Tensor]] = []

    def fill_conv(conv: nn.Module, _: tuple[Tensor]) -> None:
        weight, bias = next(convs)
        if conv.bias is None:
            # The norm that follows undoes any scale, and the rates suit the one that `net` came with.
            scale = conv.weight.flatten(1).norm(dim=1).mean() / weight.flatten(1).norm(dim=1).clamp(1e-6)
            conv.weight.data = weight * scale[:, None, None, None]
            folded.append((scale, bias))
        else:
            conv.weight.data, conv.bias.data = weight, bias

    def fill_norm(norm: nn.Module, given: tuple[Tensor]) -> None:
        if not folded:
            norm.weight.data, norm.bias.data, norm.running_mean, norm.running_var = next(norms)
            return
        scale, bias = folded.pop()
        norm.running_var, norm.running_mean = torch.var_mean(given[0], (0, 2, 3))
        norm.weight.data = (norm.running_var + norm.eps).sqrt() / scale
        norm.bias.data = norm.running_mean / scale + bias

    hooks = [
        each.register_forward_pre_hook(fill)
        for each in net.modules()
        for kind, fill in ((nn.Conv2d, fill_conv), (nn.BatchNorm2d, fill_norm))
        if isinstance(each, kind)
    ]
    with torch.no_grad():
        net.eval()(pictures)
    for hook in hooks:
        hook.remove()
    net.train()


def blend(path: Path, earlier: bytes, share: float) -> None:
    """The mean of a net and the one it was trained on from keeps much of what each does better."""
    new = onnx.load(path)
    for own, old in zip(new.graph.initializer, onnx.load_from_string(earlier).graph.initializer, strict=True):
        mean = (1 - share) * numpy_helper.to_array(own) + share * numpy_helper.to_array(old)
        own.CopyFrom(numpy_helper.from_array(mean, own.name))
    onnx.save(new, path)
