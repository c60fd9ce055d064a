"""Reads a video file as frames in time order, converting only those that are asked for."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self, TypeAlias

import av
from av.container import InputContainer

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files import values
from wallwatch_device.media.files.colour import Converter, Picture, pixel_aspect
from wallwatch_device.media.files.files import FilePath, require_file
from wallwatch_engine.wording.phrase import Phrase, _

MAX_MEGAPIXELS = 36
"""Enough for 8K."""

# Only containers that hold their own pictures: a playlist or a concat script would open other files or URLs.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,nut,ivf,yuv4mpegpipe,h264,hevc,mjpeg"
_SOUND_ONLY = "mp3,wav,flac,aac,amr"
SIZE_LIMIT = {"max_pixels": str(MAX_MEGAPIXELS * 1_000_000)}
_Packet: TypeAlias = "av.Packet[av.VideoStream]"
_PHOTOGRAPH = _("this is a photograph, not a video")
_GAP_S = 3.0
_JOINT_S = 1.5
"""Dates are kept in whole seconds."""
_WORTH_SEEKING_S = 3.0
_HARMLESS = {"rate", "clock"}
_INDEXED = {"mov", "matroska", "avi"}


@dataclass(frozen=True)
class Frame:
    t: float
    """Seconds since the file's first frame."""
    _decoded: av.VideoFrame
    _convert: Converter
    _pixel_aspect: float

    def image(self) -> Picture:
        """The upright BGR picture. Each call converts it afresh."""
        return self._convert(self._decoded, self._pixel_aspect)


class Video:
    """An open video file, to be read once. Raises `UnusableInput`, here or while giving frames."""

    def __init__(self, path: FilePath, *, mirror: bool = False) -> None:
        require_file(path)
        self._container = _open(Path(path))
        try:
            self._stream = _picture_stream(self._container)
        except UnusableInput:
            self.close()
            raise
        self._stream.codec_context.thread_count = 1
        # Smoothing the blocks of frames that no other is built on is a tenth of the cost, and changes little.
        self._stream.codec_context.options = SIZE_LIMIT | {"skip_loop_filter": "noref"}
        self._tick_s = float(self._stream.time_base or 1)
        self._convert = Converter(mirror=mirror)
        self._kind = self._container.format.name.split(",")[0]
        # A bare stream has no times, and FFmpeg makes up its average.
        average = None if self._kind in ("h264", "hevc") else self._stream.average_rate
        rate = float(average or self._stream.codec_context.framerate or self._stream.guessed_rate or 25)
        self.frame_s = 1 / rate if 0.1 <= rate <= 1000 else 1 / 25
        """The usual time from one frame to the next."""
        self.duration_s = self._stated_duration()
        """As the file states it; unfinished recordings state none."""
        self.comment = self._container.metadata.get("comment")
        self.size = self._stream.width, self._stream.height
        self._warnings: dict[str, str] = {}
        self._reached_s = 0.0
        if self._kind == "mjpeg":
            self._warn(
                "rate",
                _("bare MJPEG holds no times: {rate:g} frames a second is assumed", rate=1 / self.frame_s),
            )

    @property
    def warnings(self) -> list[str]:
        """What was wrong with the part read so far."""
        return list(self._warnings.values())

    @property
    def unread(self) -> list[str]:
        """Those of the warnings that mean that some of what was filmed is missing."""
        return [warning for kind, warning in self._warnings.items() if kind not in _HARMLESS]

    def follows(self, earlier: "Video") -> bool:
        """Whether it starts as `earlier` ends, by the date or by the stream's own clock."""
        length_s = earlier.duration_s or 0
        waits = (now - then - length_s for then, now in zip(earlier._starts(), self._starts(), strict=True))
        return (
            self.size == earlier.size and length_s > 2 * _JOINT_S and any(abs(s) <= _JOINT_S for s in waits)
        )

    def _starts(self) -> tuple[float, float]:
        try:
            date = datetime.fromisoformat(self._container.metadata.get("creation_time", "")).timestamp()
        except (ValueError, OverflowError):
            date = math.nan
        return date, (self._stream.start_time or 0) * self._tick_s

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_failure: object) -> None:
        self.close()

    def close(self) -> None:
        self._container.close()

    def frames(self, start_s: float = 0.0, end_s: float = math.inf) -> Iterator[Frame]:
        """The frames from `start_s` to `end_s`, with times that only ever advance."""
        packets = self._packets()
        decoded = self._decoded(packets)
        if (first := next(decoded, None)) is None:
            raise UnusableInput(
                _(
                    "no frame can be decoded: the video is damaged or cut short, "
                    "or its frames are too large (the limit is {most} megapixels)",
                    most=MAX_MEGAPIXELS,
                )
            )
        origin = self._stamp(first)
        if start_s <= 0:
            yield Frame(0.0, first, self._convert, pixel_aspect(self._stream))
        elif origin is not None and start_s > _WORTH_SEEKING_S:
            decoded = self._decoded(self._skip(packets, origin + round((start_s - 1) / self._tick_s)))
        t, skipped = 0.0, start_s > 0
        for frame in decoded:
            stamp = self._stamp(frame)
            stamped = -math.inf if stamp is None or origin is None else (stamp - origin) * self._tick_s
            if stamped - t > _GAP_S and not skipped:
                self._warn(
                    "gap",
                    _("the recording has no frames from {start:.1f} s to {end:.1f} s", start=t, end=stamped),
                )
            # A whole frame added for a repeated stamp would outrun all later ones, where the rate is uneven.
            t = self._reached_s = round(max(stamped, t + 1e-4) if stamped > t - 1 else t + self.frame_s, 6)
            if t > end_s:
                return
            if t >= start_s:
                skipped = False
                yield Frame(t, frame, self._convert, pixel_aspect(self._stream))
        if skipped:
            raise UnusableInput(
                _("the video ends at {t:.1f} s, before the start asked for ({start:g} s)", t=t, start=start_s)
            )
        self._warn_if_cut_short(t)

    def _stamp(self, frame: av.VideoFrame) -> int | None:
        """AVI stores no time of showing, and FFmpeg's guess at it is out of order with B-frames."""
        return frame.dts if self._kind == "avi" else frame.pts

    def _packets(self) -> Iterator[_Packet]:
        """The stream's packets. Where its clock steps back, as in joined files, it is made to run on."""
        shift, latest = 0, None
        try:
            for packet in self._container.demux(self._stream):
                if not packet.size:
                    continue
                if packet.dts is not None:
                    if latest is not None and (latest - packet.dts - shift) * self._tick_s > 0.5:
                        self._warn(
                            "clock", _("the video's clock steps back after {t:.1f} s", t=self._reached_s)
                        )
                        shift = latest + round(self.frame_s / self._tick_s) - packet.dts
                    latest = packet.dts = packet.dts + shift
                if packet.pts is not None:
                    packet.pts += shift
                yield packet
        # PyAV raises IndexError when damage in a transport stream looks like a new stream.
        except (av.FFmpegError, IndexError):
            self._warn("end", _("the file cannot be read past {t:.1f} s", t=self._reached_s))

    def _skip(self, packets: Iterator[_Packet], pts: int) -> Iterator[_Packet]:
        """The packets from the last key frame before `pts`."""
        if self._kind in _INDEXED:
            with suppress(av.FFmpegError, OverflowError):
                self._container.seek(pts, stream=self._stream)
                packets = self._packets()
        # Streams with no index are walked instead, which costs reading but no decoding.
        held: list[_Packet] = []
        held_bytes = 0
        for packet in packets:
            past = packet.pts is None or packet.pts > pts
            if packet.is_keyframe and not past:
                held, held_bytes = [], 0
            held.append(packet)
            held_bytes += packet.size
            if past or held_bytes > 50_000_000:
                break
        if held and held[0].is_keyframe:
            self._stream.codec_context.flush_buffers()
        yield from held
        yield from packets

    def _decoded(self, packets: Iterator[_Packet]) -> Iterator[av.VideoFrame]:
        decoder = self._stream.codec_context
        for packet in packets:
            try:
                frames = decoder.decode(packet)
            except av.FFmpegError:
                frames = []
                self._warn_of_damage()
            if packet.is_corrupt or any(frame.is_corrupt for frame in frames):
                self._warn_of_damage()
            yield from frames
        with suppress(av.FFmpegError):
            yield from decoder.decode(None)

    def _stated_duration(self) -> float | None:
        if self._stream.duration:
            return self._stream.duration * self._tick_s
        end_s = (self._container.duration or 0) / av.time_base
        if self._kind == "matroska" and end_s:
            # The file's own figure is where its longest stream ends, which may be the sound.
            with suppress(UnusableInput):
                end_s = values.seconds(self._stream.metadata.get("DURATION"))
            end_s -= (self._stream.start_time or 0) * self._tick_s
        return end_s if end_s > 0 else None

    def _warn_if_cut_short(self, t: float) -> None:
        if self.duration_s is None and self._kind == "matroska":
            self._warn(
                "end", _("the recording was never closed, and may be cut short; it holds {t:.1f} s", t=t)
            )
        elif self._kind in _INDEXED and self.duration_s and self.duration_s - t > 1 + 2 * self.frame_s:
            self._warn(
                "end",
                _("the file is cut short: it holds {t:.1f} s of {whole:.1f} s", t=t, whole=self.duration_s),
            )

    def _warn_of_damage(self) -> None:
        decoder, t = self._stream.codec_context, self._reached_s
        if decoder.width * decoder.height > MAX_MEGAPIXELS * 1_000_000:
            large = _(
                "some frames are too large, the first near {t:.1f} s: "
                "they are {size}, and the limit is {most} megapixels"
            )
            self._warn(
                "size", large.format(t=t, size=f"{decoder.width}×{decoder.height}", most=MAX_MEGAPIXELS)
            )
        else:
            self._warn("damage", _("some frames are damaged, the first near {t:.1f} s", t=t))

    def _warn(self, kind: str, warning: Phrase) -> None:
        self._warnings.setdefault(kind, str(warning))


def _open(path: Path) -> InputContainer:
    limits = {"protocol_whitelist": "file", "format_whitelist": f"{_CONTAINERS},{_SOUND_ONLY}"}
    try:
        # Without "file:", FFmpeg reads a name with a colon in it as a protocol and an address.
        return av.open(f"file:{path}", options=limits | SIZE_LIMIT, metadata_errors="replace")
    except av.FFmpegError:
        raise UnusableInput(_why_it_will_not_open(path)) from None


def _why_it_will_not_open(path: Path) -> Phrase:
    with path.open("rb") as file:
        start = file.read(512)
    if start.startswith((b"\xff\xd8\xff", b"\x89PNG")):
        return _PHOTOGRAPH
    if start[4:8] == b"ftyp":
        return _("this MP4 or MOV file has no index: the recording or the copy was cut short")
    if b'"event"' in start:
        return _("this is an event log, not a video: use `wallwatch check`")
    if all(byte >= 32 or byte in b"\t\r\n" for byte in start):
        return _("this is a text file, not a video")
    return _("this is not a video of a known kind, or its beginning is damaged")


def _picture_stream(container: InputContainer) -> av.VideoStream:
    """The largest moving picture: cameras add previews, and music files add covers."""
    if container.metadata.get("major_brand") in ("heic", "heix", "mif1", "avif"):
        raise UnusableInput(_PHOTOGRAPH)
    moving = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
    if not moving:
        raise UnusableInput(
            _("the file holds sound only") if container.streams.audio else _("the file holds no pictures")
        )
    if not (known := [stream for stream in moving if stream.codec_context is not None]):
        raise UnusableInput(_("the video is in a codec that cannot be decoded; convert it to H.264"))
    stream = max(known, key=lambda stream: stream.width * stream.height)
    if stream.width * stream.height > MAX_MEGAPIXELS * 1_000_000:
        raise UnusableInput(
            _("the frames are too large: the limit is {most} megapixels", most=MAX_MEGAPIXELS)
        )
    return stream
