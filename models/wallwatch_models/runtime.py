"""Loads the shipped nets."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

# Unless told before it loads, onnxruntime reports its use to its makers. Nothing may leave a table unasked.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

Floats = NDArray[np.float32]
Picture = NDArray[np.uint8]
"""Rows, columns, and blue, green, red."""

WEIGHTS = Path(__file__).parent / "weights"
Given = TypeVar("Given")
Found = TypeVar("Found")


@cache
def _session(name: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The nets are small: more threads would cost more in waking and spinning than they save.
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(WEIGHTS / f"{name}.onnx", options, ["CPUExecutionProvider"])


def run(name: str, batch: NDArray[np.generic]) -> list[Floats]:
    """Runs the net in `weights/NAME.onnx`, which has one input, and gives all its outputs."""
    session = _session(name)
    outputs: list[Floats] = session.run(None, {session.get_inputs()[0].name: batch})
    return outputs


def side_by_side(work: Callable[[Given], Found], each: Iterable[Given]) -> list[Found]:
    """For work that is mostly a net's, and that frames must wait for. A Pi has four slow cores."""
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(work, each))
