"""What can be checked quickly. The installer itself runs only in the roots that deploy/checks builds."""

import re
import shutil
import subprocess
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from wallwatch_device.cli.serve import PORT

DEPLOY = Path(__file__).parents[2] / "deploy"
FILES = DEPLOY / "files"
pytestmark = pytest.mark.skipif(not Path("/etc/debian_version").exists(), reason="the scripts are for Debian")


def bash(script, *arguments):
    return subprocess.run(["bash", "-c", script, "test", *arguments], capture_output=True, text=True)


def installer(call, *arguments):
    """Sourcing it defines its functions and runs none."""
    return bash(f'source "$1"; shift; {call}', DEPLOY / "install.sh", *arguments)


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="needs shellcheck")
def test_shellcheck_passes():
    scripts = [*DEPLOY.rglob("*.sh"), *(path for path in (FILES / "usr").rglob("*") if path.is_file())]
    checked = subprocess.run(
        ["shellcheck", "-x", "-P", "SCRIPTDIR", *scripts], capture_output=True, text=True
    )
    assert (checked.returncode, checked.stdout) == (0, "")


@pytest.mark.parametrize(
    "path",
    [
        FILES / "etc/avahi/services/wallwatch.service",
        FILES / "usr/local/libexec/wallwatch/kiosk",
        DEPLOY / "install.sh",
    ],
    ids=lambda path: path.name,
)
def test_the_port_is_the_services(path):
    assert str(PORT) in path.read_text()


def test_hdmis_remote_control_is_no_mouse_but_a_touch_panel_still_is_one():
    rule = (FILES / "etc/udev/rules.d/70-wallwatch-no-cursor.rules").read_text()
    (ignored,) = re.findall(r'^[^#].*ATTRS{name}=="(.*?)", ENV{LIBINPUT_IGNORE_DEVICE}="1"$', rule, re.M)
    names = ["vc4-hdmi", "vc4-hdmi-0", "vc4-hdmi-1", "wch.cn TouchScreen"]
    assert [name for name in names if fnmatchcase(name, ignored)] == names[:3]


def test_options_are_read_as_people_type_them():
    typed = ["--name=Table-4", "--country", "pl", "--camera", "rtsp://a:b$c@cam/x?y=1&z", "--no-kiosk"]
    read = installer('read_options "$@"; echo "$name $country $camera $kiosk [$hotspot]"', *typed)
    assert read.stdout == "table-4 PL rtsp://a:b$c@cam/x?y=1&z no []\n"


def test_a_cameras_password_is_on_no_command_line():
    url = "rtsp://admin:Pa$$ #1@cam/live"
    assert installer('read_options --camera ask <<<"$1"; echo "$camera"', url).stdout == f"{url}\n"
    for starter in ("etc/systemd/system/wallwatch.service", "usr/local/bin/wallwatch"):
        assert "WALLWATCH_CAMERA" not in (FILES / starter).read_text()


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (["--name", "table 4"], "letters"),
        (["--name", "stół"], "letters"),
        (["--name", "table-"], "inner hyphens"),
        (["--name", "t" * 23], "up to 22"),
        (["--name"], "needs a value"),
        (["--name", "--no-kiosk"], "needs a value"),
        (["--country", "Poland"], "two letters"),
        (["--mains", "230"], "50 or 60"),
        (["--camera", "usb"], "usb:N"),
        (["--camera", "clip.mp4"], "full path"),
        (["--camera", "rtsp://a:it's@cam/"], "%27"),
        (["--kiosks"], "no option --kiosks"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(typed, cause):
    read = installer('read_options "$@"', *typed)
    assert read.returncode == 2
    assert cause in read.stderr


@pytest.mark.parametrize(("numpy", "opencv_is_held"), [("1.24.2", True), ("2.2.4", False)])
def test_the_systems_numpy_is_kept_with_an_opencv_that_suits_it(numpy, opencv_is_held):
    pins = installer('pins "$1"', numpy).stdout.splitlines()
    assert [pin for pin in pins if pin.startswith("numpy")] == [f"numpy=={numpy}"]
    (opencv,) = (pin for pin in pins if pin.startswith("opencv"))
    assert opencv.endswith("==4.11.0.86") == opencv_is_held
    assert [pin[:6] for pin in pins if pin.startswith("av==")] == ["av==18"]
    assert any(pin.startswith("onnxruntime==") for pin in pins)


PRETEND_NETWORK = r"""
look=0 raised=0
sleep() { ((++look <= 30)); }
iw() { if ((PHONE)); then echo "Station 02:00:00:00:00:01 (on wlan0)"; fi; }
nmcli() {
    case $* in
    "connection up"*) echo "@ up $look"; raised=$((WORKS)) ;;
    "connection down"*) echo "@ down $look"; raised=0 ;;
    *--active)
        echo loopback:activated:lo:lo
        if ((CABLE)); then echo "802-3-ethernet:activated:eth0:Wired connection 1"; fi
        if ((DEAD_CABLE)); then echo "802-3-ethernet:activating:eth0:Wired connection 1"; fi
        if ((WIFI)); then echo 802-11-wireless:activated:wlan0:hall; fi
        if ((raised)); then echo 802-11-wireless:activated:wlan0:wallwatch-hotspot; fi ;;
    *)
        echo 802-11-wireless:wallwatch-hotspot
        if ((KNOWS_WIFI)); then echo 802-11-wireless:hall; fi ;;
    esac
}
"""


@pytest.mark.parametrize(
    ("network", "actions"),
    [
        ({"CABLE": 1}, []),
        ({"WIFI": 1}, []),
        ({"WIFI": "look % 4 == 0"}, []),
        ({}, ["up 4"]),
        ({"DEAD_CABLE": 1}, ["up 4"]),
        ({"WIFI": "look < 10"}, ["up 13"]),
        ({"WORKS": "look > 4"}, ["up 4", "up 8"]),
        ({"CABLE": "look >= 10"}, ["up 4", "down 10"]),
        ({"CABLE": "look >= 10", "PHONE": "look < 15"}, ["up 4", "down 15"]),
        ({"KNOWS_WIFI": 1}, ["up 4", "down 24", "up 28"]),
        ({"KNOWS_WIFI": 1, "PHONE": 1}, ["up 4"]),
    ],
    ids=str,
)
def test_the_hotspot_is_up_only_without_a_network_and_never_drops_a_phone(network, actions):
    """Each of `network` is a condition on the number of looks taken so far."""
    conditions = (
        dict.fromkeys(["CABLE", "DEAD_CABLE", "WIFI", "KNOWS_WIFI", "PHONE"], 0) | {"WORKS": 1} | network
    )
    settings = "".join(f"{name}='{condition}'\n" for name, condition in conditions.items())
    ran = bash(f'{settings}{PRETEND_NETWORK}source "$1"', FILES / "usr/local/libexec/wallwatch/hotspot")
    assert ran.stderr == ""
    assert [line[2:] for line in ran.stdout.splitlines() if line.startswith("@")] == actions
