"""Quantises the table nets to 8 bits, and compares their cost and their readings with the shipped floats.

Usage: python -m tests.benchmarks.int8 VIDEO OTHER_VIDEO

It needs the `train` extra. The first video calibrates, and the other one is measured.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from wallwatch_device import replay_video
from wallwatch_models import runtime, scene, stacks

NETS = ("scene", "dealing")


def inputs_of(video):
    inputs = defaultdict(list)

    def run(name, batch):
        inputs[name].append(batch)
        return runtime.run(name, batch)

    with patch.object(scene, "run", run), patch.object(stacks, "run", run):
        replay_video(video)
    return {name: batches[:: len(batches) // 60 + 1] for name, batches in inputs.items()}


def timed(session, batch):
    before = time.process_time()
    first, *_ = session.run(None, {"picture": batch})
    return time.process_time() - before, first


def compare(name, calibration, batches, folder):
    from onnxruntime import InferenceSession, quantization

    feeds = ({"picture": batch} for batch in calibration)
    reader = SimpleNamespace(get_next=lambda: next(feeds, None))
    path = Path(folder, f"{name}.onnx")
    quantization.quantize_static(
        runtime.WEIGHTS / path.name,
        path,
        reader,
        op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
        per_channel=True,
        reduce_range=True,
        activation_type=quantization.QuantType.QUInt8,
    )
    floats = runtime._session(name)
    eights = InferenceSession(path, floats.get_session_options(), ["CPUExecutionProvider"])
    runs = [(timed(floats, batch), timed(eights, batch)) for _ in range(3) for batch in batches]
    ratio = sum(eight[0] for _, eight in runs) / sum(whole[0] for whole, _ in runs)
    marked = np.concatenate([np.ravel((whole[1] > 0.5) * 1 + (eight[1] > 0.5)) for whole, eight in runs])
    differing = (marked == 1).sum() / (marked > 0).sum()
    print(f"{name}: {ratio:.2f} times the CPU; {differing:.1%} of its marks differ")


if __name__ == "__main__":
    first, second = map(inputs_of, sys.argv[1:])
    with TemporaryDirectory() as work:
        for net in NETS:
            compare(net, first[net], second[net], work)
