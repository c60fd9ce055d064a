"""Live pictures: a Pi's camera, a phone, a USB or network camera, or a file played at its recorded speed."""

import os
import re

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.cameras.camera import Camera
from wallwatch_device.media.cameras.file import FileCamera
from wallwatch_device.media.cameras.network import ADDRESS_FORM, NetworkCamera
from wallwatch_device.media.cameras.phone import PhoneCamera
from wallwatch_device.media.cameras.pi import PiCamera
from wallwatch_device.media.cameras.usb import UsbCamera


def camera_named(name: str) -> Camera:
    """The camera that `--camera` names. One that is unplugged is no error: it may come back."""
    if name.lower() == "pi":
        return PiCamera()
    if name.lower() == "phone":
        return PhoneCamera()
    if usb := re.fullmatch(r"(?:usb:|/dev/video)(\d{1,3})", name, re.IGNORECASE):
        return UsbCamera(int(usb[1]))
    if re.fullmatch(r"usb(:\w*)?", name, re.IGNORECASE):
        raise UnusableInput(f"{name}: a USB camera needs its number, as in usb:0")
    if re.match(r"[A-Za-z]\w+://", name):
        return NetworkCamera(name)
    # A mistyped address must not be quoted as a missing file, password and all.
    if re.search(":.*@", name) and not os.path.lexists(name):
        raise UnusableInput(f"the camera is no file, and an address is {ADDRESS_FORM}")
    return FileCamera(name)
