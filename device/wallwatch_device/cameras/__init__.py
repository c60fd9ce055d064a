"""Live pictures: a Pi's camera, a USB or network camera, or a video file played at its recorded speed."""

import re

from wallwatch_device.cameras.camera import Camera
from wallwatch_device.cameras.file import FileCamera
from wallwatch_device.cameras.network import NetworkCamera
from wallwatch_device.cameras.pi import PiCamera
from wallwatch_device.cameras.usb import UsbCamera
from wallwatch_device.errors import UnusableInput


def camera_named(name: str) -> Camera:
    """The camera that `--camera` names. One that is unplugged is no error: it may come back."""
    if name.lower() == "pi":
        return PiCamera()
    if usb := re.fullmatch(r"(?:usb:|/dev/video)(\d{1,3})", name, re.IGNORECASE):
        return UsbCamera(int(usb[1]))
    if re.fullmatch(r"usb(:\w*)?", name, re.IGNORECASE):
        raise UnusableInput(f"{name}: a USB camera needs its number, as in usb:0")
    if re.match(r"[A-Za-z]\w+://", name):
        return NetworkCamera(name)
    return FileCamera(name)
