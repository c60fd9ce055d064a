import json
import math
import shutil
import subprocess
import sys
from types import SimpleNamespace

import cv2
import pytest

from tests.device.table.doubles import PretendMachine, ScriptedCamera, write_video
from wallwatch_device.cli.serve import SAMPLE
from wallwatch_device.doctor import examine, machine, picture
from wallwatch_device.heat import temperature_c
from wallwatch_device.media.cameras.file import FileCamera
from wallwatch_models import runtime
from wallwatch_vision.view import View


def states(diagnoses):
    return {diagnosis.check: diagnosis.state for diagnosis in diagnoses}


def doctor(*arguments):
    command = [sys.executable, "-m", "wallwatch_device", "doctor", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def look():
    return picture._look(FileCamera(SAMPLE, patience_s=math.inf))


def test_the_bundled_table_is_well(look):
    diagnoses = [picture._camera("clip", look), *picture.examine_picture(look.image, look.view, 32)]
    assert states(diagnoses) == dict.fromkeys(["camera", "view", "scale", "sharpness", "light"], "good")
    assert "1920×1080, 10 frames a second" in diagnoses[0].found
    assert f"{look.view.pitch_px / 32:.2f} pixels a millimetre" in diagnoses[2].found


@pytest.mark.parametrize(
    ("spoil", "check"),
    [
        (lambda image: cv2.GaussianBlur(image, (0, 0), 4), "sharpness"),
        (lambda image: image // 6, "light"),
        (lambda image: cv2.convertScaleAbs(image, alpha=5), "light"),
        (lambda image: image[:700], "view"),
    ],
    ids=["blurred", "dark", "glaring", "cut off"],
)
def test_a_spoilt_picture_gets_one_complaint_and_its_remedy(look, spoil, check):
    diagnoses = picture.examine_picture(spoil(look.image), look.view, 26)
    (complaint,) = (diagnosis for diagnosis in diagnoses if diagnosis.state == "bad")
    assert complaint.check == check
    assert complaint.found.endswith(".") and complaint.advice


@pytest.mark.parametrize("side", ["bottom", "right", "top", "left"])
def test_a_side_out_of_view_is_bad_and_named_though_no_walls_are_followed(look, side):
    view, *_ = picture.examine_picture(look.image, View(out_of_view=(side,)), 26)
    assert (view.state, view.found) == ("bad", f"The table runs off the {side} of the picture.")
    assert view.advice.startswith("Point the camera")


def test_with_opposite_sides_out_of_view_the_camera_is_not_sent_to_either(look):
    view, *_ = picture.examine_picture(look.image, View(out_of_view=("bottom", "top")), 26)
    assert (view.state, view.advice) == ("bad", "Centre the camera, or raise it.")


def test_tiles_that_are_too_small_are_bad(look):
    found = states(picture.examine_picture(look.image, View(walls=look.view.walls, pitch_px=14), 26))
    assert (found["view"], found["scale"]) == ("bad", "bad")


def test_a_slow_camera_and_a_table_with_no_walls_are_warned_of(tmp_path):
    camera = FileCamera(write_video(tmp_path / "slow.mp4", seconds=1, fps=4), patience_s=math.inf)
    found = states(picture.examine_camera(camera, 26))
    assert (found["camera"], found["view"], found["scale"]) == ("warning", "warning", "skipped")


def test_a_camera_that_is_unplugged_is_bad_and_nothing_unseen_is_called_good():
    camera = ScriptedCamera()
    camera.unplugged = True
    lost, *others = picture.examine_camera(camera, 26)
    assert lost.state == "bad" and "unplugged" in lost.found
    assert set(states(others).values()) == {"skipped"}


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        ("ValueError('numpy.dtype size changed, may indicate binary incompatibility')", "pip's numpy"),
        ("AttributeError('_ARRAY_API not found')", "pip's numpy"),
        ("ImportError('libcamera.so.0.5: cannot open shared object file')", "python3-picamera2"),
    ],
)
def test_a_picamera2_that_will_not_load_is_not_blamed_on_the_cable(tmp_path, monkeypatch, failure, advice):
    (tmp_path / "picamera2.py").write_text(f"raise {failure}")
    monkeypatch.syspath_prepend(tmp_path)
    lost, *_ = picture.examine_named("pi", 26, can_see=True)
    assert (lost.state, advice in lost.advice, "cable" in lost.advice) == ("bad", True, False)
    assert failure.split("'")[1] in lost.found


def test_burnt_out_tiles_are_warned_of(look):
    image = look.image.copy()
    image[400:500, 600:1200] = 255
    *_, light = picture.examine_picture(image, look.view, 26)
    assert (light.state, light.found[:3]) == ("warning", "3% ")


def test_a_camera_that_opens_and_gives_nothing_is_bad(monkeypatch):
    monkeypatch.setattr(picture, "OPENING_S", 0.1)
    camera = ScriptedCamera()
    camera.shots = lambda _: (shot for shot in ())
    assert "no frames" in picture.examine_camera(camera, 26)[0].found


@pytest.mark.parametrize("net", sorted(runtime.WEIGHTS.glob("*.onnx")), ids=lambda net: net.stem)
def test_a_damaged_net_is_named_and_the_rest_is_still_examined(tmp_path, monkeypatch, net):
    shutil.copytree(runtime.WEIGHTS, tmp_path, dirs_exist_ok=True)
    (tmp_path / net.name).write_bytes(net.read_bytes()[:1000])
    monkeypatch.setattr(runtime, "WEIGHTS", tmp_path)
    runtime._session.cache_clear()
    models, camera, *others = examine(str(SAMPLE), tmp_path, 26)
    assert (models.state, camera.state, len(others)) == ("bad", "skipped", 8)
    assert net.name in models.found


@pytest.mark.parametrize(
    ("answer", "celsius", "heat", "power"),
    [
        ("echo throttled=0x0", 52, "good", "good"),
        ("echo throttled=0x0", 77, "warning", "good"),
        ("echo throttled=0x50005", 52, "good", "bad"),
        ("echo throttled=0x50000", 52, "good", "warning"),
        ("echo throttled=0xe0006", 79, "bad", "good"),
        ("echo throttled=0xe0000", 60, "warning", "good"),
        ("echo 'VCHI initialization failed'; exit 255", 84, "bad", "skipped"),
        ("echo 'error=1 error_msg=\"Command not registered\"'", None, "skipped", "skipped"),
    ],
)
def test_heat_and_power_are_read_from_the_firmware(tmp_path, monkeypatch, answer, celsius, heat, power):
    (tmp_path / "vcgencmd").write_text(f"#!/bin/sh\n{answer}\n")
    (tmp_path / "vcgencmd").chmod(0o755)
    if celsius:
        (tmp_path / "temp").write_text(f"{celsius}000\n")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("wallwatch_device.heat.THERMAL_ZONE", tmp_path / "temp")
    flags = machine.firmware_flags()
    assert machine.examine_heat(temperature_c(), flags).state == heat
    assert machine.examine_power(flags).state == power


@pytest.mark.parametrize(("free_mb", "state"), [(100, "bad"), (600, "warning"), (9000, "good")])
def test_the_disk_is_judged_by_its_room_and_left_as_it_was(tmp_path, monkeypatch, free_mb, state):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free_mb * machine.MB))
    assert machine.examine_disk(tmp_path / "not" / "yet").state == state
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["file", "file/within", "dangling", "x" * 300], ids=lambda name: name[:12])
def test_a_data_folder_that_cannot_be_written_is_bad(tmp_path, name):
    (tmp_path / "file").touch()
    (tmp_path / "dangling").symlink_to("unmounted")
    assert machine.examine_disk(tmp_path / name).state == "bad"


def test_the_clock_is_trusted_only_once_synchronised():
    pretend = PretendMachine()
    assert machine.examine_clock(pretend).state == "warning"
    pretend.synchronised = True
    assert machine.examine_clock(pretend).found == "It says 2027-01-15 08:00 UTC."


def test_the_command_gives_json_and_the_status_of_a_fault(tmp_path):
    ran = doctor("--camera", tmp_path / "absent.mp4", "--data", tmp_path, "--json")
    checks = {check["check"]: check for check in json.loads(ran.stdout)["checks"]}
    assert (ran.returncode, ran.stderr) == (1, "")
    assert " ".join(checks) == "models camera view scale sharpness light heat power disk clock"
    assert "no such file" in checks["camera"]["found"]
    assert all(check["advice"] for check in checks.values() if check["state"] in ("bad", "warning"))


@pytest.mark.parametrize("width", ["2.6", "nan"])
def test_a_tile_width_in_other_units_is_refused(width):
    ran = doctor("--camera", "none", "--tile-mm", width)
    assert ran.returncode == 2 and "10 to 60 mm" in ran.stderr
