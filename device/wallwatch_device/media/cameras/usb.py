"""A USB camera, through OpenCV, which has a driver for each operating system."""

import time
from collections.abc import Generator
from functools import partial

import cv2
import numpy as np

from wallwatch_device.media.cameras.camera import CameraLost, Shot

_FPS = 10


class UsbCamera:
    patience_s = 0.0

    def __init__(self, number: int) -> None:
        self.name = f"usb:{number}"
        self._number = number

    def shots(self, started: float) -> Generator[Shot, None, None]:
        capture = cv2.VideoCapture(self._number)
        try:
            if not capture.isOpened():
                raise CameraLost("it is unplugged, or another program is using it")
            # Uncompressed 1080p fills USB 2 at 5 frames a second. A camera ignores what it cannot do.
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, 1920)
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 1080)
            capture.set(cv2.CAP_PROP_FPS, _FPS)
            due = 0.0
            while capture.grab():
                t = time.monotonic() - started
                # Many cameras run at 30 whatever is asked. Decoding is the cost, so decode only ten.
                if t < due:
                    continue
                due = t + 0.8 / _FPS
                decoded, image = capture.retrieve()
                if decoded:
                    yield Shot(t, partial(np.asarray, image, np.uint8))
            raise CameraLost("it stopped giving frames")
        finally:
            capture.release()
