"""What the watcher costs.

Usage: python -m tests.benchmarks.watching stages|length|hand VIDEO...
       python -m tests.benchmarks.watching against NET.onnx VIDEO...

stages  CPU time of each stage, of the slowest frames and of an idle table, over that of decoding
length  the first video once, then ten times over: CPU time and memory
hand    a whole hand: its last quarter against its second, which is early in play
against the watcher, and a detector that is run on every frame, both with decoding
"""

import resource
import sys
import time
from collections import Counter
from types import SimpleNamespace

from wallwatch_device.cli.process import save_cpu

save_cpu()

import cv2  # noqa: E402
import numpy as np  # noqa: E402

from wallwatch_device.media.files.video import Video  # noqa: E402
from wallwatch_device.replay import Pipeline  # noqa: E402
from wallwatch_engine import RULESETS, Checker  # noqa: E402
from wallwatch_models import runtime  # noqa: E402
from wallwatch_models.loading import load_nets  # noqa: E402
from wallwatch_vision import watcher  # noqa: E402
from wallwatch_vision.perception import perceiver, surveying, things, tracking  # noqa: E402

STAGES = {
    "scene": (perceiver.Perceiver, "frame"),
    "surveys": (surveying.Surveyor, "see"),
    "walls": (tracking.Track, "read"),
    "dice and faces": (things.Things, "see"),
    "decoder": (watcher.Decoder, "see"),
}


def new_pipeline():
    return Pipeline(watcher.Watcher(), Checker(RULESETS["mcr"]))


def play(path, pipeline, start_s=0.0):
    """Gives each frame's cost, that of decoding, and the last frame's time."""
    costs, began = [], time.process_time()
    with Video(path) as video:
        for frame in video.frames():
            before = time.process_time()
            pipeline.step(start_s + frame.t, frame.image)
            costs.append(time.process_time() - before)
    return costs, time.process_time() - began - sum(costs), start_s + frame.t


def stages(paths):
    spent = Counter()

    def timed(name, method):
        def call(*arguments):
            before = time.process_time()
            result = method(*arguments)
            spent[name] += time.process_time() - before
            return result

        return call

    for name, (kind, method) in STAGES.items():
        setattr(kind, method, timed(name, getattr(kind, method)))
    runs = [play(path, new_pipeline()) for path in paths]
    costs, decoding = np.concatenate([run[0] for run in runs]), sum(run[1] for run in runs)
    spent["the rest"] = costs.sum() - spent.total()
    for name, seconds in spent.items():
        print(f"{name}: {seconds / decoding:.2f}")
    frame_s = decoding / len(costs)
    print(f"the slowest 1% of frames: {np.sort(costs)[-len(costs) // 100 :].mean() / frame_s:.1f}")
    with Video(paths[0]) as video:
        still = next(video.frames()).image()
    pipeline, before = new_pipeline(), time.process_time()
    for n in range(600):
        pipeline.step(n / 10, lambda: still)
    print(f"an idle table: {(time.process_time() - before) / 600 / frame_s:.2f}")


def length(paths):
    pipeline, t, spent, peaks, deals = new_pipeline(), 0.0, [], [], []
    for _ in range(10):
        costs, _, t = play(paths[0], pipeline, t + 0.1)
        spent.append(sum(costs))
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        deals += pipeline.checker.drain()
    print(f"ten times the length: CPU × {sum(spent) / spent[0]:.1f}, memory × {peaks[-1] / peaks[0]:.2f}")
    print(Counter(deal.verdict for deal in deals + pipeline.checker.deals))


def hand(paths):
    pipeline, costs, peaks = new_pipeline(), [], []
    with Video(paths[0]) as video:
        for frame in video.frames():
            before = time.process_time()
            pipeline.step(frame.t, frame.image)
            costs.append(time.process_time() - before)
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    _, early, _, late = np.array_split(costs, 4)
    print(f"{pipeline.checker.deals[0].play}: CPU × {late.mean() / early.mean():.2f}", end=", ")
    print(f"memory × {peaks[-1] / peaks[len(peaks) // 2]:.2f}")


def against(paths):
    net, *paths = paths
    options = runtime.onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    detector = runtime.onnxruntime.InferenceSession(net, options)
    (given,) = detector.get_inputs()

    def detect(t, image):
        detector.run(None, {given.name: cv2.dnn.blobFromImage(image(), 1 / 255, given.shape[:1:-1])})

    ours = theirs = decoding = 0
    for path in paths:
        costs, decoded, _ = play(path, new_pipeline())
        ours, decoding = ours + sum(costs) + decoded, decoding + decoded
        theirs += sum(play(path, SimpleNamespace(step=detect))[0]) + decoded
    print(f"times decoding: {ours / decoding:.1f} against {theirs / decoding:.1f}, or {ours / theirs:.2f}")


if __name__ == "__main__":
    load_nets()
    {"stages": stages, "length": length, "hand": hand, "against": against}[sys.argv[1]](sys.argv[2:])
