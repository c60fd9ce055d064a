"""A Raspberry Pi's camera module, through picamera2."""

import math
import time
from collections.abc import Generator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any, cast

import cv2

from wallwatch_device.cameras.camera import STALL_S, CameraLost, Shot
from wallwatch_device.errors import UnusableInput
from wallwatch_device.inputs.colour import Picture

FRAME_US = 100_000
SETTLING_S = 2.0
_LINES = 1200
_MANUAL_FOCUS, _CONTINUOUS_FOCUS, _MANUAL_FLICKER = 0, 2, 1


def installed() -> bool:
    return find_spec("picamera2") is not None


class PiCamera:
    name = "pi"
    patience_s = 0.0

    def __init__(self, mains_hz: int = 50) -> None:
        if not installed():
            raise UnusableInput(
                "the Pi camera needs picamera2: install python3-picamera2 with apt, "
                "and make the virtual environment with --system-site-packages"
            )
        self._flicker_us = round(1e6 / (2 * mains_hz))

    def shots(self, started: float) -> Generator[Shot, None, None]:
        from picamera2 import Picamera2

        try:
            camera = Picamera2()
        except (RuntimeError, IndexError) as error:
            raise CameraLost(f"no camera module answers; check its ribbon cable ({error})") from None
        try:
            width = self._start(camera)
            held_at = time.monotonic() + SETTLING_S
            while True:
                with camera.captured_request(wait=STALL_S) as request:
                    planes, metadata = request.make_array("main"), request.get_metadata()
                if time.monotonic() > held_at:
                    held_at = math.inf
                    _hold(camera, metadata)
                age = time.clock_gettime(time.CLOCK_BOOTTIME) - metadata["SensorTimestamp"] / 1e9
                yield Shot(time.monotonic() - age - started, partial(_bgr, planes, width))
        except TimeoutError:
            # The request that timed out stays queued, and would swallow the next frame.
            camera.cancel_all_and_flush()
            raise CameraLost("it stopped giving frames; check its ribbon cable") from None
        except (RuntimeError, OSError) as error:
            raise CameraLost(str(error)) from None
        finally:
            with suppress(RuntimeError, OSError):
                camera.close()

    def _start(self, camera: Any) -> int:
        """Start on the sensor's whole field of view. Gives the picture's width."""
        mode = _uncropped_mode(camera.sensor_modes)
        controls: dict[str, object] = {"FrameDurationLimits": (FRAME_US, FRAME_US)}
        if "AeFlickerMode" in camera.camera_controls:
            controls |= {"AeFlickerMode": _MANUAL_FLICKER, "AeFlickerPeriod": self._flicker_us}
        if "AfMode" in camera.camera_controls:
            controls["AfMode"] = _CONTINUOUS_FOCUS
        camera.configure(
            camera.create_video_configuration(
                main={"size": mode["size"], "format": "YUV420"},
                sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]},
                controls=controls,
            )
        )
        delivered = camera.camera_configuration()["main"]
        if delivered["format"] != "YUV420":
            raise CameraLost(f"it gives {delivered['format']}, not YUV420")
        camera.start()
        return int(delivered["size"][0])


def _uncropped_mode(modes: list[dict[str, Any]]) -> dict[str, Any]:
    """Of the modes that see the most, the smallest that still shows a die's pips."""
    widest = max(math.prod(mode["crop_limits"][2:]) for mode in modes)
    whole = [mode for mode in modes if math.prod(mode["crop_limits"][2:]) == widest]
    return min(whole, key=lambda mode: (mode["size"][1] < _LINES, mode["size"][1], -mode["bit_depth"]))


def _hold(camera: Any, settled: dict[str, Any]) -> None:
    """Stop focus and white balance from chasing arms. Exposure stays automatic: a hall's light changes."""
    controls: dict[str, object] = {}
    if "AfMode" in camera.camera_controls and "LensPosition" in settled:
        controls |= {"AfMode": _MANUAL_FOCUS, "LensPosition": settled["LensPosition"]}
    if "AwbEnable" in camera.camera_controls and "ColourGains" in settled:
        controls |= {"AwbEnable": False, "ColourGains": settled["ColourGains"]}
    camera.set_controls(controls)


def _bgr(planes: Picture, width: int) -> Picture:
    """YUV420 arrives with its rows padded, so it is cropped after converting."""
    return cast(Picture, cv2.cvtColor(planes, cv2.COLOR_YUV2BGR_I420)[:, :width].copy())
