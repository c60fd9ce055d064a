"""A Raspberry Pi's camera module, through picamera2."""

import math
import os
from collections.abc import Generator
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any

import cv2
import numpy as np

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.cameras.camera import STALL_S, CameraLost, Shot
from wallwatch_device.media.cameras.pi_controls import Controls, Metadata, Operator
from wallwatch_device.media.files.colour import Picture
from wallwatch_engine.wording.phrase import _

_LINES = 1200


def installed() -> bool:
    return find_spec("picamera2") is not None


class PiCamera:
    name = "pi"
    patience_s = 0.0

    def __init__(self) -> None:
        if not installed():
            raise UnusableInput(
                "the Pi camera needs picamera2: install python3-picamera2 with apt, "
                "and make the virtual environment with --system-site-packages"
            )
        mains_hz = os.environ.get("WALLWATCH_MAINS_HZ", "").strip() or "50"
        if mains_hz not in ("50", "60"):
            raise UnusableInput(f"WALLWATCH_MAINS_HZ is 50 or 60, not {mains_hz!r}")
        self._flicker_us = round(1e6 / (2 * int(mains_hz)))
        self._stills: list[Future[Picture]] = []

    def still(self) -> Picture:
        """One picture at the sensor's full resolution. Frames pause for it. Raises `CameraLost`.

        Call it while another thread is reading `shots`, which takes it.
        """
        wanted: Future[Picture] = Future()
        self._stills.append(wanted)
        try:
            return wanted.result(3 * STALL_S)
        except TimeoutError:
            wanted.cancel()
            raise CameraLost("it gave no still") from None

    def shots(self, started: float) -> Generator[Shot, None, None]:
        try:
            camera = _open()
            try:
                yield from self._film(camera, started)
            finally:
                # A capture that timed out stays queued, and closing would wait behind it for ever.
                camera.cancel_all_and_flush()
                with suppress(RuntimeError, OSError):
                    camera.close()
        except TimeoutError:
            raise CameraLost(_("it stopped giving frames; check its ribbon cable")) from None
        except (RuntimeError, OSError) as error:
            raise CameraLost(str(error).rstrip(".")) from None

    def _film(self, camera: Any, started: float) -> Generator[Shot, None, None]:
        modes = _uncropped_modes(camera.sensor_modes)
        # The smallest that still shows a die's pips.
        usual = next((mode for mode in modes if mode["size"][1] >= _LINES), modes[-1])
        operator = Operator(self._flicker_us)
        width = _start(camera, usual, asked := operator.controls)
        while True:
            planes, metadata = _capture(camera)
            # Drivers stamp frames by the monotonic clock, which picamera2 also takes for granted.
            t = metadata["SensorTimestamp"] / 1e9 - started
            yield Shot(t, partial(_bgr, planes, width))
            operator.see(t, metadata)
            if operator.controls != asked:
                camera.set_controls(_offered(camera, asked := operator.controls))
            while self._stills:
                if (wanted := self._stills.pop(0)).set_running_or_notify_cancel():
                    _take_still(camera, modes[-1], operator.still_controls(metadata), wanted)
                    width = _start(camera, usual, asked)


def _open() -> Any:
    try:
        from picamera2 import Picamera2
    # Its compiled parts raise what they please under a numpy that they were not built for.
    except Exception as error:
        cause = " ".join(str(error).split())[:200].rstrip(".")
        advice = (
            "It needs the numpy that apt installed with it. Run the installer again, or remove pip's numpy."
            if "numpy" in str(error).lower() or "_ARRAY_API" in cause
            else "Install python3-picamera2 again with apt, and remove any picamera2 that pip installed."
        )
        raise CameraLost(f"picamera2 does not load ({cause})", advice) from None

    # Asked first, since a Picamera2 that fails to open leaks a pipe, and this is retried every second.
    if not any("/usb" not in found["Id"] for found in Picamera2.global_camera_info()):
        raise CameraLost(_("no camera module answers; check its ribbon cable, or for a USB camera use usb:0"))
    try:
        return Picamera2()
    except RuntimeError:
        raise CameraLost(_("it will not open; another program may be using it")) from None


def _uncropped_modes(modes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those that see the whole table, smallest first, each size at its greatest depth."""
    widest = max(math.prod(mode["crop_limits"][2:]) for mode in modes)
    whole = [mode for mode in modes if math.prod(mode["crop_limits"][2:]) == widest]
    by_size = {mode["size"]: mode for mode in sorted(whole, key=lambda mode: mode["bit_depth"])}
    return [by_size[size] for size in sorted(by_size)]


def _start(camera: Any, mode: dict[str, Any], controls: Controls, buffers: int = 4) -> int:
    """Gives the picture's width."""
    from libcamera import ColorSpace

    camera.stop()
    camera.configure(
        camera.create_video_configuration(
            main={"size": mode["size"], "format": "YUV420"},
            # Left to itself, picamera2 may choose a mode that crops.
            sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]},
            # OpenCV converts by this matrix and range. picamera2's default at this size is Rec. 709.
            colour_space=ColorSpace.Smpte170m(),
            buffer_count=buffers,
            controls=_offered(camera, controls),
        )
    )
    delivered = camera.camera_configuration()["main"]
    if delivered["format"] != "YUV420":
        raise CameraLost(f"it gives {delivered['format']}, not YUV420")
    camera.start()
    return int(delivered["size"][0])


def _offered(camera: Any, controls: Controls) -> Controls:
    """picamera2 refuses any other control. Module 2, for one, has no focus motor."""
    offered = camera.camera_controls
    return {name: value for name, value in controls.items() if name in offered and value is not None}


def _capture(camera: Any) -> tuple[Picture, Metadata]:
    """The planes are a copy, so the buffer goes back to the camera at once."""
    with camera.captured_request(wait=STALL_S) as request:
        return request.make_array("main"), request.get_metadata()


def _take_still(camera: Any, mode: dict[str, Any], controls: Controls, wanted: Future[Picture]) -> None:
    width = _start(camera, mode, controls, buffers=1)
    wanted.set_result(_bgr(_capture(camera)[0], width))


def _bgr(planes: Picture, width: int) -> Picture:
    """YUV420 arrives with its rows padded, so it is cropped after converting."""
    return np.ascontiguousarray(cv2.cvtColor(planes, cv2.COLOR_YUV2BGR_I420)[:, :width], np.uint8)
