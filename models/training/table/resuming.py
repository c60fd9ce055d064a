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
    folded = iter([[stored[name] for name in n.input[1:]] for n in graph.node if n.op_type == "Conv"])
    biases: list[Tensor] = []

    def fill_conv(conv: nn.Module, _: tuple[Tensor]) -> None:
        conv.weight.data, bias = next(folded)
        if conv.bias is None:
            biases.append(bias)
        else:
            conv.bias.data = bias

    def fill_norm(norm: nn.Module, given: tuple[Tensor]) -> None:
        norm.running_var, norm.running_mean = torch.var_mean(given[0], (0, 2, 3))
        norm.weight.data = (norm.running_var + norm.eps).sqrt()
        norm.bias.data = norm.running_mean + biases.pop()

    fills = {nn.Conv2d: fill_conv, nn.BatchNorm2d: fill_norm}
    hooks = [
        each.register_forward_pre_hook(fills[type(each)]) for each in net.modules() if type(each) in fills
    ]
    with torch.no_grad():
        net.eval()(pictures)
    for hook in hooks:
        hook.remove()
    net.train()
