"""Keeps a camera open, and thins its frames evenly when their reader falls behind."""

import logging
import math
import threading
import time
from collections import deque
from contextlib import closing

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.cameras.camera import Camera, CameraLost, Shot

log = logging.getLogger(__name__)

_BEHIND_S, _THINNED_S = 0.35, 0.21
"""Once frames have waited so long, they are thinned until they are up to so far apart."""
_BACKLOG_S, _MOST_WAITING = 5.0, 26
"""No frame waits longer. On a Pi 4, counting new walls takes most of that."""


class Feed:
    """Reads the camera on a thread of its own, which never waits long for the reader."""

    def __init__(self, camera: Camera, retry_s: float = 1.0) -> None:
        self.camera = camera
        self.trouble: str | None = None
        """Why the camera is lost, while it is."""
        self.advice: str | None = None
        """How to mend that, where the camera says."""
        self.dropped = 0
        self._retry_s = retry_s
        self._turn = threading.Condition()
        self._waiting: deque[Shot] = deque()
        self._latest_t = -math.inf
        self._over = False
        self._started = 0.0
        self._thread = threading.Thread(target=self._read, name="camera", daemon=True)

    def start(self) -> None:
        self._started = time.monotonic()
        self._thread.start()

    def stop(self) -> None:
        self._end()
        if self._thread.is_alive():
            self._thread.join(2)

    @property
    def ended(self) -> bool:
        """No frame will come again."""
        return self._over and not self._waiting

    @property
    def behind(self) -> bool:
        with self._turn:
            return bool(self._waiting) and self._latest_t - self._waiting[0].t > _BEHIND_S

    def take(self, timeout_s: float) -> Shot | None:
        """The oldest: a leap to the newest frame could miss a whole take."""
        with self._turn:
            self._turn.wait_for(lambda: self._waiting or self._over, timeout_s)
            if not self._waiting:
                return None
            self._turn.notify_all()
            return self._waiting.popleft()

    def wait_while_behind(self, timeout_s: float) -> None:
        with self._turn:
            self._turn.wait_for(lambda: not self.behind, timeout_s)

    def _read(self) -> None:
        while not self._over:
            try:
                self._read_until_lost()
                self._end()
            except UnusableInput as error:
                self._lose(error)
                self._end()
            # Drivers raise what they please, and the table has nobody to restart it.
            except Exception as error:
                self._lose(error)
                with self._turn:
                    self._turn.wait_for(lambda: self._over, self._retry_s)

    def _read_until_lost(self) -> None:
        with closing(self.camera.shots(self._started)) as shots:
            for shot in shots:
                if self._over:
                    return
                if self.trouble:
                    log.info("Camera %s is back.", self.camera.name)
                    self.trouble = None
                if shot.t > self._latest_t:
                    self._latest_t = shot.t
                    self._offer(shot)

    def _offer(self, shot: Shot) -> None:
        patience_s = self._started + shot.t + self.camera.patience_s - time.monotonic()
        with self._turn:
            if patience_s > 0:
                self._turn.wait_for(lambda: not self._waiting or self._over, min(patience_s, 3600))
            self._waiting.append(shot)
            if len(self._waiting) > 2 and shot.t - self._waiting[-3].t < _THINNED_S and self.behind:
                self._drop(-2)
            while len(self._waiting) > _MOST_WAITING or shot.t - self._waiting[0].t > _BACKLOG_S:
                self._drop(0)
            self._turn.notify_all()

    def _drop(self, index: int) -> None:
        del self._waiting[index]
        self.dropped += 1

    def _lose(self, error: Exception) -> None:
        trouble = str(error) or type(error).__name__
        self.advice = error.advice if isinstance(error, CameraLost) else None
        if trouble != self.trouble:
            foreseen = isinstance(error, CameraLost | UnusableInput)
            told = f"Camera {self.camera.name} is lost: {trouble}. {self.advice or ''}"
            log.warning(told.rstrip(), exc_info=not foreseen)
        self.trouble = trouble

    def _end(self) -> None:
        with self._turn:
            self._over = True
            self._turn.notify_all()
