"""A USB camera, through OpenCV, which has a driver for each operating system."""

import time
from collections.abc import Generator
from functools import partial

import cv2
import numpy as np

from wallwatch_device.media.cameras.camera import CameraLost, Shot
from wallwatch_device.media.cameras.live import FPS, FreezeWatch, Pace
from wallwatch_engine.wording.phrase import _


class UsbCamera:
    patience_s = 0.0

    def __init__(self, number: int) -> None:
        self.name = f"usb:{number}"
        self._number = number
        self._freezing = FreezeWatch()

    def shots(self, started: float) -> Generator[Shot, None, None]:
        capture = cv2.VideoCapture(self._number)
        try:
            if not capture.isOpened():
                raise CameraLost(_("it is unplugged, or another program is using it"))
            # Uncompressed 1080p fills USB 2 at 5 frames a second. A camera ignores what it cannot do.
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, 1920)
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 1080)
            capture.set(cv2.CAP_PROP_FPS, FPS)
            pace = Pace()
            while capture.grab():
                # Many cameras run at 30 whatever is asked. Decoding is the cost, so skip before it.
                if (t := pace.beat(time.monotonic() - started)) is None:
                    continue
                decoded, image = capture.retrieve()
                if decoded:
                    self._freezing.check(t, picture := np.asarray(image, np.uint8))
                    yield Shot(t, partial(np.asarray, picture))
            raise CameraLost(_("it stopped giving frames"))
        finally:
            capture.release()
