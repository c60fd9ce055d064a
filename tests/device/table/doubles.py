"""Stand-ins for what a table has and a test machine has not: a camera, and a clock that can jump."""

import math
import time

import av
import numpy as np

from wallwatch_device.media.cameras.camera import CameraLost, Shot
from wallwatch_device.store.clock import Moment


def until(condition, timeout_s=120):
    """Asks ever less often, since on a busy machine the asking would hold up the answer."""
    deadline, pause_s = time.monotonic() + timeout_s, 0.005
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(pause_s := min(0.1, 1.3 * pause_s))
    return result


def picture_at(t, size=(96, 128)):
    """Its brightness tells the time, so a test can tell which moment a still shows."""
    return np.full((*size, 3), round(t * 4) % 256, np.uint8)


def write_video(path, seconds, fps=5, colour=None):
    with av.open(f"file:{path}", "w") as container:
        stream = container.add_stream("libx264", rate=fps, options={"preset": "ultrafast"})
        stream.height, stream.width = 96, 128
        for n in range(round(seconds * fps)):
            image = picture_at(n / fps) if colour is None else np.full((96, 128, 3), colour, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode(None))
    return path


class ScriptedCamera:
    """Gives ten frames for each second up to `until_s`, as fast as they are taken, then waits for more.

    While it waits, time crawls, so that the table stays watched.
    """

    name = "scripted"

    def __init__(self, until_s=0.0, patience_s=math.inf, crawls=False):
        self.until_s = until_s
        self.patience_s = patience_s
        self.crawls = crawls
        self.unplugged = False
        self.over = False
        self.openings = 0
        self.frame = 0

    def shots(self, started):
        self.openings += 1
        crawled = 0
        while not self.over:
            if self.unplugged:
                raise CameraLost("it is unplugged")
            if (t := self.frame / 10) <= self.until_s:
                self.frame, crawled = self.frame + 1, 0
            else:
                time.sleep(0.03)
                crawled += self.crawls
                t = (self.frame - 1) / 10 + crawled * 1e-6
            yield Shot(t, lambda t=t: picture_at(t))


class PretendMachine:
    def __init__(self):
        self.boot, self.uptime_s, self.wall_s, self.synchronised = 1, 30.0, 1_800_000_000.0, False

    def passes(self, seconds):
        self.uptime_s += seconds
        self.wall_s += seconds

    def reboot(self, clock_jumps_s=0.0):
        self.boot, self.uptime_s = self.boot + 1, 30.0
        self.wall_s += clock_jumps_s

    def moment(self):
        return Moment(str(self.boot), self.uptime_s)

    def date(self):
        return self.wall_s

    def date_is_synchronised(self):
        return self.synchronised
