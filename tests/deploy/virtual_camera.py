"""The Pi camera on the real picamera2 and libcamera's virtual pipeline. deploy/checks/camera.sh runs it.

That pipeline has no DMA heap, raw stream or sensor modes, so those three are supplied here.
"""

import gc
import mmap
import os
import sys
import threading
import time
from contextlib import closing, nullcontext
from itertools import islice, pairwise
from pathlib import Path
from unittest.mock import MagicMock

import cv2
import libcamera
import numpy as np
import pytest

from wallwatch_device.media.cameras import pi, pi_controls
from wallwatch_device.media.cameras.camera import CameraLost
from wallwatch_device.media.cameras.feed import Feed

PIPELINE = Path("/usr/share/libcamera/pipeline/virtual/virtual.yaml")
USUAL, FULL = (320, 240), (640, 480)
QUARTERS = np.array([[(200, 60, 20), (30, 40, 220)], [(40, 180, 50), (235, 235, 235)]], np.uint8)


@pytest.fixture(scope="module", autouse=True)
def picamera2(tmp_path_factory):
    frames = tmp_path_factory.mktemp("frames")
    # The pipeline passes a JPEG's levels on as they are, whatever is asked, so they are put in video range.
    levels = cv2.convertScaleAbs(QUARTERS, alpha=219 / 255, beta=16)
    cv2.imwrite(str(frames / "0.jpg"), cv2.resize(levels, FULL, interpolation=cv2.INTER_NEAREST))
    sizes = ", ".join(f"{{width: {width}, height: {height}}}" for width, height in (FULL, USUAL))
    PIPELINE.write_text(f"table:\n  supported_formats: [{sizes}]\n  frames: {{path: {frames}/}}\n")
    sys.modules.update(dict.fromkeys(["kms", "pidng", "pidng.camdefs", "pidng.core"], MagicMock()))
    from picamera2 import picamera2
    from picamera2.allocators.allocator import Allocator

    class SharedMemory(Allocator):
        def __init__(self):
            self.sync = lambda _, buffer, write: nullcontext(mmap.mmap(buffer.planes[0].fd, 0))

        def allocate(self, configuration, _):
            self.buffers = {
                s.stream: [yuv_buffer(s) for _ in range(s.buffer_count)] for s in configuration
            }.get

    picamera2.DmaAllocator = SharedMemory
    picamera2.Picamera2._get_raw_modes = lambda _: [{"format": "NV12", "size": FULL}]
    picamera2.Picamera2.sensor_modes = [
        {"size": size, "bit_depth": 10, "crop_limits": (0, 0, *FULL)} for size in (USUAL, FULL)
    ]
    pi._LINES = USUAL[1]
    yield picamera2
    PIPELINE.unlink()


def yuv_buffer(stream):
    with open(os.memfd_create("frame"), "wb") as memory:  # noqa: PTH123
        memory.truncate(stream.frame_size)
        luma, offset, planes = stream.stride * stream.size.height, 0, []
        for length in (luma, luma // 4, luma // 4):
            planes.append(plane := libcamera.FrameBuffer.Plane())
            plane.fd, plane.offset, plane.length = memory.fileno(), offset, length
            offset += length
    return libcamera.FrameBuffer(planes)


class Unanswering:
    """A libcamera camera that keeps its requests, and never completes them."""

    def __init__(self, camera):
        self.stop, self.release = camera.stop, camera.release
        self.queue_request = [].append


def film(frames):
    with closing(pi.PiCamera().shots(time.monotonic())) as shots:
        return list(islice(shots, frames))


def corners(image):
    return image[np.ix_((5, -5), (5, -5))]


def test_the_whole_picture_arrives_upright_in_bgr_and_outlives_the_camera():
    image = film(3)[0].image()
    assert image.shape[1::-1] == USUAL
    assert np.allclose(corners(image), QUARTERS, atol=5), corners(image)


def test_buffers_go_back_so_frames_keep_coming_however_many_are_held():
    assert len(film(40)) == 40


def test_times_are_the_sensors_and_not_those_of_reading():
    started = time.monotonic()
    with closing(pi.PiCamera().shots(started)) as shots:
        read = [(shot.t, time.monotonic() - started) for shot in islice(shots, 10)]
    assert all(a < b for (a, _), (b, _) in pairwise(read))
    assert all(0 < taken < now for taken, now in read)


def test_the_names_and_numbers_of_controls_are_libcameras():
    controls = libcamera.controls
    assert controls.AfModeEnum.Manual.value == pi_controls.MANUAL_FOCUS
    assert controls.AfModeEnum.Continuous.value == pi_controls.CONTINUOUS_FOCUS
    assert controls.AfStateEnum.Focused.value == pi_controls.FOCUSED
    assert controls.AeFlickerModeEnum.Manual.value == pi_controls.MANUAL_FLICKER
    assert controls.AeExposureModeEnum.Short.value == pi_controls.SHORT_EXPOSURE
    assert controls.AeConstraintModeEnum.Highlight.value == pi_controls.SPARE_HIGHLIGHTS
    for name in [*pi_controls.Operator(10_000).controls, "Lux"]:
        assert getattr(controls, name).name == name


def test_holding_asks_for_no_control_that_the_camera_lacks(monkeypatch):
    monkeypatch.setattr(pi_controls, "SETTLING_S", 0)
    assert len(film(10)) == 10


def test_a_still_is_full_size_and_the_film_goes_on():
    feed = Feed(camera := pi.PiCamera())
    feed.start()
    before = feed.take(60)
    still = camera.still()
    feed.take(0)
    after = feed.take(60)
    feed.stop()
    assert still.shape[1::-1] == FULL
    assert np.allclose(corners(still), QUARTERS, atol=5)
    assert after.t > before.t and after.image().shape[1::-1] == USUAL
    assert feed.trouble is None


def test_a_camera_that_stalls_is_lost_and_then_reopens(picamera2):
    shots = pi.PiCamera().shots(time.monotonic())
    next(shots)
    # As when the ribbon comes loose, no request completes and nothing says so.
    (opened,) = picamera2.Picamera2._cm.cameras.values()
    opened.camera = Unanswering(opened.camera)
    with pytest.raises(CameraLost, match="stopped giving frames"):
        list(islice(shots, 100))
    assert len(film(3)) == 3


def test_a_camera_in_use_is_lost_with_that_cause(picamera2):
    with picamera2.Picamera2(), pytest.raises(CameraLost, match="another program"):
        film(1)


def test_reopening_leaks_no_thread_or_file():
    def held():
        gc.collect()
        return threading.active_count(), len(list(Path("/proc/self/fd").iterdir()))

    film(2)
    before = held()
    for _ in range(5):
        film(2)
    assert held() == before
