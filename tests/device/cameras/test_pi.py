"""What libcamera's virtual pipeline cannot show: sensor modes, padded rows and locking.

tests/deploy/virtual_camera.py tests the rest with the real picamera2.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from tests.device.table.doubles import until
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.cameras import pi
from wallwatch_device.media.cameras.camera import CameraLost
from wallwatch_device.media.cameras.pi_controls import Operator


def modes(depths, *sizes_and_crops):
    return [
        {"size": size, "bit_depth": depth, "crop_limits": crop}
        for depth in depths
        for size, crop in sizes_and_crops
    ]


MODULE_2 = modes(
    (10, 8),
    ((640, 480), (1000, 752, 1280, 960)),
    ((1640, 1232), (0, 0, 3280, 2464)),
    ((1920, 1080), (680, 692, 1920, 1080)),
    ((3280, 2464), (0, 0, 3280, 2464)),
)
MODULE_3 = modes(
    (10,),
    ((1536, 864), (768, 432, 3072, 1728)),
    ((2304, 1296), (0, 0, 4608, 2592)),
    ((4608, 2592), (0, 0, 4608, 2592)),
)
FIXED_LENS = {
    "FrameDurationLimits",
    "AeExposureMode",
    "AeConstraintMode",
    "ExposureValue",
    "ExposureTime",
    "AeFlickerMode",
    "AeFlickerPeriod",
    "AwbEnable",
    "ColourGains",
}
LIT = {"Lux": 400.0, "ColourGains": (2.0, 1.6)}
FOCUSED = LIT | {"AfState": 2, "LensPosition": 0.8}
RED_YUV, RED_BGR = (81, 90, 240), (0, 0, 255)


class Module:
    """Stands where a `Picamera2` would, and refuses what that refuses."""

    def __init__(self, sensor_modes, metadata):
        self.sensor_modes, self.metadata = sensor_modes, metadata
        self.camera_controls = FIXED_LENS | ({"AfMode", "LensPosition"} if "AfState" in metadata else set())
        self.found = [{"Id": "/base/soc/i2c0mux/i2c@1/imx@10"}]
        self.configured, self.openings, self.started = [], 0, False
        self.controls, self.taken_ns = {}, time.monotonic_ns()

    def __call__(self):
        self.openings += 1
        return self

    def global_camera_info(self):
        return self.found

    def create_video_configuration(self, **configuration):
        return configuration

    def configure(self, configuration):
        assert not self.started
        self.configured.append(configuration)
        self.set_controls(configuration["controls"])

    def camera_configuration(self):
        return self.configured[-1]

    def set_controls(self, controls):
        assert controls.keys() <= self.camera_controls
        self.controls |= controls

    def start(self):
        self.started = True

    def stop(self):
        self.started = False

    close = cancel_all_and_flush = stop

    @contextmanager
    def captured_request(self, wait):
        self.taken_ns += 100_000_000
        metadata = self.metadata | {"SensorTimestamp": self.taken_ns}
        if self.controls.get("AfMode") == 0:
            metadata |= {"AfState": 0, "LensPosition": self.controls["LensPosition"]}
        yield SimpleNamespace(make_array=self._red, get_metadata=lambda: metadata)

    def _red(self, _):
        return self._planes(*self.configured[-1]["main"]["size"])

    @staticmethod
    @cache
    def _planes(width, height):
        stride = -(-width // 64) * 64
        planes = [
            np.pad(np.full((height // n, width // n), value, np.uint8), ((0, 0), (0, (stride - width) // n)))
            for n, value in zip((1, 2, 2), RED_YUV, strict=True)
        ]
        return np.concatenate([plane.ravel() for plane in planes]).reshape(-1, stride)


@pytest.fixture
def attach(monkeypatch):
    def attach(sensor_modes=MODULE_3, metadata=FOCUSED):
        module = Module(sensor_modes, metadata)
        monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=module))
        return module

    spaces = SimpleNamespace(Smpte170m=lambda: "BT.601")
    monkeypatch.setitem(sys.modules, "libcamera", SimpleNamespace(ColorSpace=spaces))
    monkeypatch.setattr(pi, "installed", lambda: True)
    monkeypatch.delenv("WALLWATCH_MAINS_HZ", raising=False)
    return attach


def film(frames=30):
    return list(islice(pi.PiCamera().shots(time.monotonic()), frames))


@pytest.mark.parametrize(
    ("sensor_modes", "metadata", "size"), [(MODULE_2, LIT, (1640, 1232)), (MODULE_3, FOCUSED, (2304, 1296))]
)
def test_the_whole_field_is_seen_in_bgr_without_its_padding(attach, sensor_modes, metadata, size):
    module = attach(sensor_modes, metadata)
    image = film()[0].image()
    assert module.configured[0]["sensor"] == {"output_size": size, "bit_depth": 10}
    assert module.configured[0]["colour_space"] == "BT.601"
    assert image.shape[1::-1] == size and image.flags.c_contiguous
    assert np.allclose(image[::37], RED_BGR, atol=2)
    assert (module.controls["AwbEnable"], module.controls["ColourGains"]) == (False, (2.0, 1.6))


@pytest.mark.parametrize(
    "unsettled",
    [{"AfState": 1}, {"AfState": 3}, {"LensPosition": 8.0}, {"Lux": 3.0}],
    ids=["focusing", "focus failed", "a hand before the lens", "lights off"],
)
def test_focus_and_colour_are_held_only_on_a_lit_table(attach, unsettled):
    module = attach(metadata=FOCUSED | unsettled)
    shots = pi.PiCamera().shots(time.monotonic())
    list(islice(shots, 50))
    assert (focus(module), module.controls["AwbEnable"]) == (None, True)
    for module.metadata in (FOCUSED, FOCUSED | {"LensPosition": 1.5, "ColourGains": (1.0, 1.0)}):
        list(islice(shots, 30))
        assert (focus(module), module.controls["ColourGains"]) == (0.8, (2.0, 1.6))


def focus(module):
    """Where it is held, if it is."""
    return module.controls["LensPosition"] if module.controls["AfMode"] == 0 else None


def focus_by_second(distances):
    """`distances` has, for each frame, where the lens would call itself focused, in dioptres."""
    operator, held = Operator(10_000), []
    for n, dioptres in enumerate(distances):
        operator.see(n / 10, FOCUSED | {"LensPosition": dioptres})
        held.append(operator.controls["LensPosition"])
    return held[::10]


def test_a_lens_that_says_focused_while_it_moves_is_not_held():
    moving = np.linspace(1.6, 0.8, 60).tolist()
    held = focus_by_second(moving + [0.8] * 40)
    assert (held[:7], held[-1]) == ([None] * 7, 0.8)


def test_focus_that_was_held_on_a_head_returns_to_the_table_and_then_is_seldom_freed():
    held = focus_by_second([1.2] * 50 + [0.75] * 36_000)
    assert (held[4], set(held[20:])) == (1.2, {0.75, None})
    assert held[600:].count(None) < 15


def test_a_head_at_a_later_check_is_not_held_but_a_lowered_camera_is_followed():
    assert set(focus_by_second([0.75] * 150 + [1.2] * 100 + [0.75] * 500)) == {0.75, None}
    assert focus_by_second([0.75] * 150 + [1.3] * 600)[-1] == 1.3


def test_a_check_that_finds_no_table_ends_where_it_began():
    assert focus_by_second([0.75] * 100 + [8.0] * 200)[23:] == [0.75] * 7


def test_exposure_spares_the_tiles_on_a_dark_cloth(attach):
    module = attach()
    film(1)
    assert (module.controls["AeConstraintMode"], module.controls["ExposureValue"]) == (1, -1)


def test_exposures_last_one_flicker_wherever_libcamera_would_make_them_shorter(attach):
    module = attach()
    shots, asked = pi.PiCamera().shots(time.monotonic()), []
    for lux in (100, 300, 1000, 1150, 3000, 1150, 600, 190, 100):
        module.metadata = FOCUSED | {"Lux": lux}
        list(islice(shots, 2))
        asked.append(module.controls["ExposureTime"])
    assert asked == [0, 10_000, 10_000, 10_000, 0, 0, 10_000, 10_000, 0]


@pytest.mark.parametrize(("mains", "period_us"), [("", 10_000), ("50", 10_000), ("60", 8333)])
def test_exposures_are_fitted_to_the_mains(attach, monkeypatch, mains, period_us):
    monkeypatch.setenv("WALLWATCH_MAINS_HZ", mains)
    module = attach()
    film(1)
    assert (module.controls["AeFlickerMode"], module.controls["AeFlickerPeriod"]) == (1, period_us)


def test_an_impossible_mains_frequency_is_refused(attach, monkeypatch):
    monkeypatch.setenv("WALLWATCH_MAINS_HZ", "230")
    with pytest.raises(UnusableInput, match="50 or 60"):
        pi.PiCamera()


def take_still(camera, shots):
    with ThreadPoolExecutor() as other:
        still = other.submit(camera.still)
        until(lambda: camera._stills)
        list(islice(shots, 2))
    return still


def test_an_early_still_does_not_fix_the_colour_or_the_focus(attach, monkeypatch):
    monkeypatch.setattr(pi, "STALL_S", 60)
    module, camera = attach(), pi.PiCamera()
    take_still(camera, shots := camera.shots(time.monotonic()))
    next(shots)
    assert module.configured[1]["controls"]["AwbEnable"] is False
    assert (module.controls["AwbEnable"], focus(module)) == (True, None)


def test_a_still_has_every_pixel_and_the_film_goes_on_with_the_same_focus(attach, monkeypatch):
    monkeypatch.setattr(pi, "STALL_S", 60)
    module, camera = attach(), pi.PiCamera()
    shots = camera.shots(time.monotonic())
    list(islice(shots, 30))
    still = take_still(camera, shots)
    assert still.result().shape == (2592, 4608, 3)
    assert next(shots).image().shape == (1296, 2304, 3)
    assert [configured["controls"].get("LensPosition") for configured in module.configured] == [
        None,
        0.8,
        0.8,
    ]


def test_a_still_from_a_camera_that_is_not_running_is_given_up_and_never_taken(attach, monkeypatch):
    monkeypatch.setattr(pi, "STALL_S", 0.01)
    module, camera = attach(), pi.PiCamera()
    with pytest.raises(CameraLost, match="no still"):
        camera.still()
    list(islice(camera.shots(time.monotonic()), 3))
    assert len(module.configured) == 1


@pytest.mark.parametrize("found", [[], [{"Id": "/base/axi/pcie@120000/rp1/usb@200000-1:1.0-046d:0825"}]])
def test_with_no_module_nothing_is_opened(attach, found):
    module = attach()
    module.found = found
    with pytest.raises(CameraLost, match="ribbon cable, or for a USB camera use usb:0"):
        film()
    assert module.openings == 0
