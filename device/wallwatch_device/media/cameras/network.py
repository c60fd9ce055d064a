"""A camera on the network: RTSP, or a stream over HTTP."""

import errno
import math
import re
import time
from collections.abc import Generator
from functools import partial
from urllib.parse import quote

import av
import numpy as np
from av.container import InputContainer

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.cameras.camera import STALL_S, CameraLost, Shot
from wallwatch_device.media.cameras.live import FreezeWatch, Pace
from wallwatch_device.media.files.colour import Converter, Picture, pixel_aspect
from wallwatch_device.media.files.video import SIZE_LIMIT
from wallwatch_engine.wording.phrase import _

ADDRESS_FORM = "rtsp://HOST/... or http://HOST/..., with any USER:PASSWORD@ before the host"
_SCHEMES = ("rtsp", "rtsps", "http", "https")
_HOST = re.compile(r"(?P<name>[\w.-]+|\[[\w:.%]+\])(?::\d{1,5})?")
_OPENING_S = 10.0
_ADVICE = "Check its address and password, its power, and the network between it and this machine."
_OPTIONS = {
    # No playlists and no files: whoever answers must not send the decoder elsewhere.
    "format_whitelist": "rtsp,mpjpeg,mjpeg,mpegts,flv,matroska,mov,h264,hevc",
    "protocol_whitelist": "http,https,tcp,tls,rtp",
    "max_redirects": "0",
    # Over UDP a lost packet smears the picture until the next key frame.
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "analyzeduration": "500000",
}


class NetworkCamera:
    patience_s = 0.0

    def __init__(self, url: str) -> None:
        self._url, self.name = _read_address(url)
        self._freezing = FreezeWatch()

    def shots(self, started: float) -> Generator[Shot, None, None]:
        try:
            with av.open(
                self._url,
                options=_OPTIONS | SIZE_LIMIT,
                timeout=(_OPENING_S, STALL_S),
                metadata_errors="replace",
            ) as container:
                yield from self._film(container, started)
        except av.ExitError:
            raise CameraLost(_("it stopped giving frames"), _ADVICE) from None
        except av.FFmpegError as error:
            # The error's own text holds the address, password and all.
            if error.errno != errno.EIO:
                raise CameraLost(str(error.strerror), _ADVICE) from None
        raise CameraLost(_("it closed the stream"), _ADVICE)

    def _film(self, container: InputContainer, started: float) -> Generator[Shot, None, None]:
        if not container.streams.video:
            raise CameraLost(_("it sends no pictures"), _ADVICE)
        stream, convert, pace, timeline = container.streams.video[0], Converter(), Pace(), _Timeline()
        stream.codec_context.options = dict(SIZE_LIMIT)
        # Motion JPEG carries no times; FFmpeg makes them up at 25 a second.
        stamped = "jpeg" not in container.format.name
        for packet in container.demux(stream):
            if not stamped and pace.is_early(time.monotonic() - started):
                continue  # No other picture depends on it, so it need not be decoded.
            try:
                frames = packet.decode()
            except av.InvalidDataError:
                continue
            for frame in frames:
                t = time.monotonic() - started
                if stamped and frame.pts is not None:
                    t = timeline.taken(frame.time, arrived=t)
                if (beat := pace.beat(t)) is not None or frame.key_frame:
                    self._freezing.check(t, _first_plane(frame), is_key=frame.key_frame)
                if beat is not None:
                    yield Shot(beat, partial(convert, frame, pixel_aspect(stream)))


def _first_plane(frame: av.VideoFrame) -> Picture:
    """Without the padding of its rows, which holds anything."""
    plane = frame.planes[0]
    return np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)[:, : plane.width]


def _read_address(typed: str) -> tuple[str, str]:
    """The address for FFmpeg, and a name for it that holds no part of a password, whatever is in that."""
    scheme, _mark, rest = typed.partition("://")
    scheme = scheme.lower()
    login, _at, place = rest.rpartition("@")
    plain = _HOST.fullmatch(re.split("[/?#]", rest)[0].rpartition("@")[2])
    # In rtsp://10.0.0.9:554/a@b the @ belongs to the path. In rtsp://admin:1/2@camera it ends a password.
    in_path = re.search("[/?#]", login) and plain and (":" not in login or re.search(r"[.\]]", plain["name"]))
    host = plain if in_path else _HOST.fullmatch(re.split("[/?#]", place)[0])
    if scheme not in _SCHEMES or not host:
        raise UnusableInput(f"a camera's address is {ADDRESS_FORM}")
    if in_path:
        return f"{scheme}://{rest}", f"{scheme}://…"
    login = quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", login), safe=":%", errors="surrogateescape")
    return f"{scheme}://{login}{'@' if login else ''}{place}", f"{scheme}://{host[0]}"


class _Timeline:
    """Frames arrive in bursts. The camera's own stamps space them; the quickest arrival places them."""

    def __init__(self) -> None:
        self._offset = math.inf

    def taken(self, stamp: float, arrived: float) -> float:
        # The offset creeps, so that a camera whose clock runs slow never seems to fall behind.
        self._offset = min(self._offset + 1e-4, arrived - stamp)
        if arrived - (stamp + self._offset) > STALL_S:
            raise CameraLost(_("its pictures arrive too late"), "Lower its resolution or its frame rate.")
        return stamp + self._offset
