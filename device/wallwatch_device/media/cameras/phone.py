"""A phone's browser as the camera. It encodes its own pictures, and posts them in small batches."""

import math
import struct
import threading
import time
from collections import deque
from collections.abc import Generator
from functools import partial
from typing import Annotated, Literal, NamedTuple

import av
from msgspec import Meta, Struct

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.cameras.camera import CameraLost, Shot
from wallwatch_device.media.cameras.live import Pace
from wallwatch_device.media.files.colour import Converter
from wallwatch_engine.wording.phrase import Phrase, _

Pause = Literal["locked", "moved", "stopped"]
State = Literal["waiting", "sending", "slow", "cut-off"] | Pause
Run = Annotated[str, Meta(min_length=1, max_length=64)]
"""Names a spell in which the phone stood still and awake."""

SILENCE_S = 2.0
"""After this long with no picture, the phone is cut off."""
HEAD = struct.Struct(">Id?I")
"""Before each frame: its number, its time on the phone's clock, whether it is a key frame, and its size."""
_SLOW_S = 5.0
_AHEAD_S = 5.0
_JOINT_S = 2.0
"""Between frames that were timed by different clocks: enough for the watcher to call it a blind spell."""
_OLDEST_S = 60.0
_MOST_WAITING = 60
_DECODING = {"max_pixels": str(2048 * 2048), "flags": "low_delay", "err_detect": "explode", "threads": "1"}
_CAUSES: dict[State, tuple[Phrase, str]] = {
    "waiting": (_("no phone has joined"), "Scan the code on the display."),
    "locked": (_("the phone is locked, or shows another page"), "Unlock it, and bring the page back."),
    "moved": (_("the phone was moved"), "Leave it still."),
    "stopped": (_("the phone's camera has stopped"), "Start it again on the phone."),
}
_CUT_OFF = (_("the phone is cut off"), "Check its Wi-Fi and its battery.")


class Batch(Struct, frozen=True):
    run: Run
    codec: Literal["h264", "vp8"]
    sent_s: Annotated[float, Meta(ge=0, le=1e9)]
    """On the phone's clock."""
    dropped: bool = False
    """Frames were given up, because the network could not carry them."""


class _Frame(NamedTuple):
    number: int
    t: float
    is_key: bool
    data: bytes


class PhoneCamera:
    name = "phone"
    patience_s = 2.5
    """After a hitch in the network its frames come in a burst, and none need be lost."""

    def __init__(self) -> None:
        self.run: str | None = None
        self._turn = threading.Condition()
        self._waiting: deque[tuple[Batch, _Frame]] = deque()
        self._paused: Pause | None = None
        self._ended: deque[str] = deque(maxlen=32)
        self._heard_at = self._dropped_at = self._latest = -math.inf
        self._clock_offset = self._offset = 0.0
        self._pace = Pace()
        self._next = 0
        self._needs_key = True
        self._decoder: tuple[str, av.VideoCodecContext, Converter] | None = None

    @property
    def state(self) -> State:
        now = time.monotonic()
        if self._paused:
            return self._paused
        if now - self._heard_at > SILENCE_S:
            return "cut-off" if self.run else "waiting"
        return "slow" if now - self._dropped_at < _SLOW_S else "sending"

    def is_new(self, run: str) -> bool:
        return run != self.run and run not in self._ended

    def pause(self, run: str, why: Pause) -> None:
        """Ends that run. Word of an earlier one may come late, and means nothing then."""
        with self._turn:
            if run not in self._ended:
                self._ended.append(run)
                self._paused = why
                self._waiting.clear()
                self._turn.notify_all()

    def receive(self, batch: Batch, body: bytes, arrived: float) -> bool:
        """True if a key frame is needed to go on. Frames that were sent before are passed over."""
        frames = _frames(body, batch.sent_s)
        with self._turn:
            if batch.run in self._ended:
                return False
            if is_new := self.is_new(batch.run):
                self._ended.extend([self.run] if self.run else [])
                self.run, self._paused, self._next, self._needs_key = batch.run, None, 0, True
            # The phone's clock runs on while this machine sleeps.
            if is_new or batch.sent_s + self._clock_offset > arrived + _AHEAD_S:
                self._clock_offset = arrived - batch.sent_s
                self._offset = max(self._clock_offset, self._latest + _JOINT_S - frames[0].t)
            self._heard_at = time.monotonic()
            if batch.dropped:
                self._dropped_at = self._heard_at
            for frame in frames:
                if frame.number >= self._next:
                    self._queue(batch, frame)
            self._turn.notify_all()
            return self._needs_key

    def shots(self, started: float) -> Generator[Shot, None, None]:
        while True:
            with self._turn:
                self._turn.wait_for(lambda: self._waiting or self._paused, SILENCE_S)
                if not self._waiting:
                    raise CameraLost(*_CAUSES.get(self.state, _CUT_OFF))
                batch, frame = self._waiting.popleft()
            yield from self._decoded(batch, frame, started)

    def _queue(self, batch: Batch, frame: _Frame) -> None:
        # Decoded without the frame before it, a picture shows tiles where they no longer are.
        is_broken = self._needs_key or frame.number != self._next
        self._needs_key = (is_broken and not frame.is_key) or len(self._waiting) >= _MOST_WAITING
        self._next = frame.number + 1
        if not self._needs_key:
            self._latest = frame.t + self._offset
            self._waiting.append((batch, frame._replace(t=self._latest)))

    def _decoded(self, batch: Batch, frame: _Frame, started: float) -> list[Shot]:
        if not self._decoder or self._decoder[0] != batch.run:
            decoder = av.CodecContext.create(batch.codec, "r")
            decoder.options = dict(_DECODING)
            self._decoder = batch.run, decoder, Converter()
        _run, decoder, convert = self._decoder
        packet = av.Packet(frame.data)
        packet.pts = round(1000 * max(0.0, frame.t - started))
        try:
            pictures = decoder.decode(packet)
        except av.FFmpegError:
            with self._turn:
                self._waiting.clear()
                self._needs_key = True
            return []
        beats = ((self._pace.beat((picture.pts or 0) / 1000), picture) for picture in pictures)
        return [Shot(t, partial(convert, picture)) for t, picture in beats if t is not None]


def _frames(body: bytes, sent_s: float) -> list[_Frame]:
    frames: list[_Frame] = []
    end = 0
    while end + HEAD.size <= len(body):
        number, t, is_key, size = HEAD.unpack_from(body, end)
        if not (size and -1 < sent_s - t < _OLDEST_S):
            break
        end += HEAD.size + size
        frames.append(_Frame(number, t, is_key, body[end - size : end]))
    if not frames or end != len(body):
        raise UnusableInput(_("These are not frames from the camera page."))
    return frames
