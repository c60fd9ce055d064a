"""Writes clips that browsers play and that survive a kill."""

import math
import os
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import cv2

from wallwatch_device.media.files.colour import Picture

_MILLISECOND = Fraction(1, 1000)
# Each fragment is complete in itself, so the file needs no closing to be played.
_FRAGMENTED = {"movflags": "frag_keyframe+empty_moov+default_base_moof", "flush_packets": "1"}


class ClipWriter:
    """H.264 at the cheapest setting, and at the camera's own size, since a die's pips are 3 pixels wide."""

    def __init__(self, path: Path, fps: int) -> None:
        self._path = path
        self._container = av.open(f"file:{path}", "w", "mp4", _FRAGMENTED)
        options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "27", "g": str(3 * fps)}
        self._stream = self._container.add_stream("libx264", rate=fps, options=options)
        self._stream.codec_context.thread_count = 1
        self._stream.codec_context.time_base = _MILLISECOND
        self._step_s = 0.9 / fps
        self._latest_s = -math.inf

    def wants(self, at_s: float) -> bool:
        return at_s - self._latest_s >= self._step_s

    def add(self, at_s: float, image: Picture) -> None:
        """`at_s` counts from the clip's start."""
        stream = self._stream
        if self._latest_s == -math.inf:
            stream.height, stream.width = (side + side % 2 for side in image.shape[:2])
        if image.shape[:2] != (stream.height, stream.width):
            image = cast(Picture, cv2.resize(image, (stream.width, stream.height)))
        planes = cast(Picture, cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420))
        frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
        frame.pts, frame.time_base = round(at_s * 1000), _MILLISECOND
        self._latest_s = at_s
        self._container.mux(stream.encode(frame))

    def close(self) -> bool:
        """False if a full disk would not take the end. The fragments before it still play."""
        try:
            with self._container:
                if self._latest_s >= 0:
                    self._container.mux(self._stream.encode(None))
        except (av.FFmpegError, OSError):
            return False
        if self._latest_s >= 0:
            _put_index_first(self._path)
        return True


def _put_index_first(path: Path) -> None:
    """Or a player must fetch every fragment before it starts. With no room for a copy, the fragments stay."""
    draft = path.with_suffix(".part")
    try:
        with (
            av.open(f"file:{path}") as clip,
            av.open(f"file:{draft}", "w", "mp4", {"movflags": "faststart"}) as copy,
        ):
            stream = copy.add_stream_from_template(clip.streams.video[0])
            for packet in clip.demux():
                if packet.dts is not None:
                    packet.stream = stream
                    copy.mux(packet)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except (av.FFmpegError, OSError):
        draft.unlink(missing_ok=True)
