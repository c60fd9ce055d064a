"""Against a stand-in for picamera2, with a Camera Module 3's modes."""

import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from wallwatch_device.cameras import pi
from wallwatch_device.cameras.camera import CameraLost

BLUE = (200, 60, 20)
MODES = [
    {"size": (1536, 864), "bit_depth": 10, "crop_limits": (768, 432, 3072, 1728)},
    {"size": (2304, 1296), "bit_depth": 10, "crop_limits": (0, 0, 4608, 2592)},
    {"size": (4608, 2592), "bit_depth": 10, "crop_limits": (0, 0, 4608, 2592)},
]


@pytest.fixture
def module(monkeypatch):
    """It gives two frames, 48 pixels wide in rows of 64, and then times out."""
    planes = iter([cv2.cvtColor(np.full((32, 64, 3), BLUE, np.uint8), cv2.COLOR_BGR2YUV_I420)] * 2)

    @contextmanager
    def captured_request(wait):
        if (frame := next(planes, None)) is None:
            raise TimeoutError
        stamp = time.clock_gettime_ns(time.CLOCK_BOOTTIME)
        metadata = {"SensorTimestamp": stamp, "LensPosition": 0.8, "ColourGains": (2.0, 1.5)}
        yield SimpleNamespace(make_array=lambda _: frame, get_metadata=lambda: metadata)

    camera = Mock(
        sensor_modes=MODES, camera_controls={"AfMode", "AwbEnable"}, captured_request=captured_request
    )
    camera.camera_configuration.return_value = {"main": {"format": "YUV420", "size": (48, 32)}}
    monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=lambda: camera))
    monkeypatch.setattr(pi, "installed", lambda: True)
    monkeypatch.setattr(pi, "SETTLING_S", -1)
    return camera


def test_it_sees_the_whole_field_holds_its_focus_and_closes_after_a_time_out(module):
    shots = pi.PiCamera().shots(time.monotonic())
    image = next(shots).image()
    assert image.shape == (32, 48, 3)
    assert np.allclose(image, BLUE, atol=3)
    assert module.create_video_configuration.call_args.kwargs["sensor"]["output_size"] == (2304, 1296)
    assert module.set_controls.call_args.args[0].items() >= {("LensPosition", 0.8), ("AwbEnable", False)}
    with pytest.raises(CameraLost):
        list(shots)
    assert [call[0] for call in module.mock_calls[-2:]] == ["cancel_all_and_flush", "close"]
