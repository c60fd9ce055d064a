"""Single frames of a recording, as evidence."""

from collections.abc import Sequence
from typing import cast

import cv2

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.chapters import Recording
from wallwatch_device.media.files.colour import Picture
from wallwatch_device.media.files.files import FilePath

LONG_SIDE = 1280


def still(
    path: FilePath,
    t: float,
    *,
    mirror: bool = False,
    within_s: float = 2.0,
    continued_in: Sequence[FilePath] = (),
) -> bytes | None:
    """The frame on show at `t`, as JPEG; None where the recording has none `within_s` before."""
    shown = None
    try:
        for frame in Recording([path, *continued_in], mirror=mirror).frames(max(t - within_s, 0), max(t, 0)):
            shown = frame
    except UnusableInput:
        return None
    if shown is None:
        return None
    return jpeg(scaled_down(shown.image(), LONG_SIDE))


def scaled_down(image: Picture, long_side: int) -> Picture:
    scale = min(1, long_side / max(image.shape))
    return cast(Picture, cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))


def jpeg(image: Picture) -> bytes:
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes()
