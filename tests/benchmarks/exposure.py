"""Replays clips as libcamera would expose them: by its defaults, and as the Pi's camera is asked to.

    python tests/benchmarks/exposure.py CLIP...

The rule is agc_channel.cpp's, with imx708.json's targets. It is applied to the first frame, taken as sRGB.
"""

import sys

from wallwatch_device.cli.process import save_cpu

save_cpu()

import cv2  # noqa: E402
import numpy as np  # noqa: E402

from wallwatch_device.doctor.picture import examine_picture  # noqa: E402
from wallwatch_device.media.cameras.pi_controls import EXPOSURE_STOPS  # noqa: E402
from wallwatch_device.media.files.video import Video  # noqa: E402
from wallwatch_device.replay import Pipeline, new_watcher  # noqa: E402
from wallwatch_engine import RULESETS, Checker  # noqa: E402
from wallwatch_vision.view import View  # noqa: E402

LIGHT = (np.arange(256) / 255) ** 2.2


def gains(picture):
    light = LIGHT[picture[::6, ::6]] @ (0.114, 0.587, 0.299)
    rows, columns = light.shape
    mean = (light.mean() + light[rows // 6 : -rows // 6, columns // 4 : -columns // 4].mean()) / 2
    top = np.sort(light, axis=None)[-light.size // 50 :].mean()
    usual = max(0.16 / mean, 0.2 / top)
    return {"default": usual, "asked": min(usual, 0.8 / top) * 2**EXPOSURE_STOPS}


def judged(clip, curve):
    pipeline = Pipeline(new_watcher(), Checker(RULESETS["mcr"]))
    with Video(clip) as video:
        for frame in video.frames():
            pipeline.step(frame.t, lambda frame=frame: cv2.LUT(frame.image(), curve))
    pipeline.finish()
    return [(deal.verdict, *(finding.rule for finding in deal.findings)) for deal in pipeline.checker.deals]


for clip in sys.argv[1:]:
    with Video(clip) as video:
        first = next(video.frames()).image()
    for name, gain in gains(first).items():
        curve = (255 * (LIGHT * gain).clip(0, 1) ** (1 / 2.2)).round().astype(np.uint8)
        light = examine_picture(cv2.LUT(first, curve), View(), 26)[-1].state
        print(f"{clip} {name}: gain {gain:.2f}, light {light}, {judged(clip, curve)}", flush=True)
