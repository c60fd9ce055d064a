"""A camera and a watcher that play hands for ever, for the benchmarks of the table service."""

import math
import time
from collections import deque
from itertools import count, cycle

import msgspec
import numpy as np

from tests.device.table.serving import deal
from wallwatch_device.cli.serve import SAMPLE
from wallwatch_device.media.cameras.camera import Shot
from wallwatch_device.media.files.video import Video
from wallwatch_engine import Event
from wallwatch_engine.names import SIDES
from wallwatch_vision.view import View

HAND_S = 30


class EndlessWatcher:
    """Recites a deal every 30 s, each other one with a wrong break. It makes each only when it is due."""

    view = View()

    def __init__(self):
        self.settled_s = 0.0
        self._hands = count()
        self._pending = deque()

    def wants(self, t):
        return True

    def frame(self, t, image):
        return t

    def perceive(self, t):
        return t

    def decode(self, t, ruleset):
        self.settled_s = max(0.0, t - 1)
        if not self._pending:
            n = next(self._hands)
            events = [*deal(10 - n % 2, n * HAND_S, SIDES[n % 4]), {"t": n * HAND_S + 25, "event": "end"}]
            self._pending.extend(msgspec.convert(events, list[Event]))
        return [self._pending.popleft() for _ in range(sum(e.t <= self.settled_s for e in self._pending))]

    def finish(self):
        return []


class LoopCamera:
    """Ten frames for each second, none dropped: the clips over and over, or else one small still."""

    name = "loop"
    patience_s = math.inf

    def __init__(self, real, seconds=math.inf, speed=math.inf, clips=(SAMPLE,)):
        self._real, self._seconds, self._speed, self._clips = real, seconds, speed, clips

    def shots(self, started):
        for n, image in enumerate(self._images()):
            if n / 10 > self._seconds:
                return
            time.sleep(max(0.0, started + n / 10 / self._speed - time.monotonic()))
            yield Shot(n / 10, image)

    def _images(self):
        for clip in cycle(self._clips):
            with Video(clip) as video:
                if self._real:
                    yield from (frame.image for frame in video.frames())
                    continue
                still = np.ascontiguousarray(next(video.frames()).image()[::3, ::3])
            while True:
                yield still.copy
