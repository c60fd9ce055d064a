"""A camera on the network: RTSP, or a stream over HTTP."""

import math
import re
import time
from collections.abc import Generator
from functools import partial
from urllib.parse import quote

import av

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.cameras.camera import STALL_S, CameraLost, Shot
from wallwatch_device.media.files.colour import Converter

ADDRESS_FORM = "rtsp://HOST/... or http://HOST/..., with any USER:PASSWORD@ before the host"
_SCHEMES = ("rtsp", "rtsps", "http", "https")
_HOST = re.compile(r"(?P<name>[\w.-]+|\[[\w:.%]+\])(?::\d{1,5})?")
_OPENING_S = 10.0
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

    def shots(self, started: float) -> Generator[Shot, None, None]:
        convert = Converter()
        timeline = _Timeline()
        try:
            with av.open(self._url, options=_OPTIONS, timeout=(_OPENING_S, STALL_S)) as container:
                if not container.streams.video:
                    raise CameraLost("it sends no pictures")
                # Motion JPEG carries no times; FFmpeg makes them up at 25 a second.
                stamped = "jpeg" not in container.format.name
                for packet in container.demux(container.streams.video[0]):
                    try:
                        frames = packet.decode()
                    except av.InvalidDataError:
                        continue
                    for frame in frames:
                        t = time.monotonic() - started
                        if stamped and frame.pts is not None:
                            t = timeline.taken(frame.time, arrived=t)
                        yield Shot(t, partial(convert, frame))
        except av.ExitError:
            raise CameraLost("it stopped giving frames") from None
        except av.FFmpegError as error:
            # The error's own text holds the address, password and all.
            raise CameraLost(error.strerror) from None
        raise CameraLost("it closed the stream")


def _read_address(typed: str) -> tuple[str, str]:
    """The address for FFmpeg, and a name for it that holds no part of a password, whatever is in that."""
    scheme, _, rest = typed.partition("://")
    scheme = scheme.lower()
    login, _, place = rest.rpartition("@")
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
            raise CameraLost("its pictures arrive too late; lower its resolution or frame rate")
        return stamp + self._offset
