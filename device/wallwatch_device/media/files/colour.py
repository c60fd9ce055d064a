"""Turns decoded frames into the upright BGR pictures that vision takes."""

import math
import struct
from functools import cache
from typing import cast

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

Picture = NDArray[np.uint8]

MAX_LINES = 1600
"""A frame whose shorter side is longer is halved, or cut to a third and so on, until it fits."""

# The numbers of ITU-T H.273, which FFmpeg uses too.
_PQ, _HLG = 16, 18
_BT2020_TO_BT709 = np.array(  # ITU-R BT.2407, turned about for blue, green, red
    [[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]], np.float32
)
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class Converter:
    """Converts one stream's frames, which may change size and format. Not for use by two threads."""

    def __init__(self, *, mirror: bool = False) -> None:
        self._mirror = mirror
        self._reformatter = VideoReformatter()
        self._flipped: bool | None = None

    def __call__(self, frame: av.VideoFrame, pixel_aspect: float = 1.0) -> Picture:
        picture = self._bgr(frame, pixel_aspect)
        if frame.color_trc in (_PQ, _HLG):
            picture = _tone_mapped(picture, frame.color_trc)
        if self._flipped is None:
            self._flipped = _tagged_as_flipped(frame)
        # FFmpeg reports a left-right flip as half a turn, and reverses any turn that goes with it.
        if turns := round((180 - frame.rotation if self._flipped else frame.rotation) / 90) % 4:
            picture = cast(Picture, cv2.rotate(picture, _TURNS[turns]))
        if self._flipped != self._mirror:
            picture = cast(Picture, cv2.flip(picture, 1))
        return picture

    def _bgr(self, frame: av.VideoFrame, pixel_aspect: float) -> Picture:
        shrink = math.ceil(min(frame.width, frame.height) / MAX_LINES)
        width, height = max(1, round(frame.width * pixel_aspect / shrink)), frame.height // shrink
        converted = self._reformatter.reformat(frame, width, height, "bgr24", threads=1)
        return np.ascontiguousarray(converted.to_ndarray(), np.uint8)


def pixel_aspect(stream: av.VideoStream) -> float:
    """A pixel's width over its height, in the frame last decoded. A transport stream may change it midway."""
    tagged, coded = stream.sample_aspect_ratio, stream.codec_context.sample_aspect_ratio
    aspect = float((coded if stream.container.format.name == "mpegts" else tagged or coded) or 1)
    return aspect if 0.3 < aspect < 3.1 else 1.0


def _tagged_as_flipped(frame: av.VideoFrame) -> bool:
    """Ask once only: side data ties a frame into a cycle that holds its memory until the next collection."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return False
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    return bool(a * d < b * c)


def _tone_mapped(picture: Picture, transfer: int) -> Picture:
    """Without this, HDR is grey and flat: white lies at 58% (PQ) or 75% (HLG) of the signal."""
    # The matrix belongs in linear light. Here it is far cheaper, and right for all but vivid colours.
    return cast(Picture, cv2.transform(cv2.LUT(picture, _tone_curve(transfer)), _BT2020_TO_BT709))


@cache
def _tone_curve(transfer: int) -> Picture:
    """To light by ITU-R BT.2100, with highlights squeezed in, and on to the gamma of ordinary video."""
    signal = np.arange(256) / 255
    if transfer == _PQ:
        power = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (16384 / 2610)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    light, knee = nits / 203, 0.6  # ITU-R BT.2408 puts paper white at 203 nits
    over = np.maximum(light - knee, 0)
    squeezed = np.minimum(light, knee) + (1 - knee) * over / (over + 1 - knee)
    return np.asarray((255 * squeezed ** (1 / 2.4)).round(), np.uint8)
