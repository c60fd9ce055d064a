"""Writes a copy of a recording with what the watcher saw drawn on it."""

from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import av

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.files import FilePath
from wallwatch_device.media.files.video import Frame, Video
from wallwatch_device.outputs import check_outputs, check_replaceable, writing
from wallwatch_vision.view import View

_SIGNATURE = "Annotated by wallwatch"
_TICK = Fraction(1, 90_000)


class AnnotatedVideo:
    """H.264 in MP4, at the size of the first frame."""

    def __init__(self, path: FilePath, source: FilePath, frame_s: float) -> None:
        check_outputs([path], [source])
        check_replaceable(path, "an annotated copy", is_annotated_copy)
        self.interrupted = False
        with ExitStack() as opened:
            draft = opened.enter_context(writing(path, lambda: self.interrupted))
            self._file = opened.enter_context(av.open(f"file:{draft}", "w", "mp4"))
            self._file.metadata["comment"] = _SIGNATURE
            rate = Fraction(1 / frame_s).limit_denominator(1001)
            self._stream = self._file.add_stream("h264", rate, {"preset": "veryfast", "tune": "zerolatency"})
            self._stream.codec_context.time_base = _TICK
            opened.callback(self._flush)
            self._opened = opened.pop_all()
        self._first_s: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._opened.__exit__(*failure)

    def add(self, frame: Frame, view: View) -> None:
        from wallwatch_vision.annotate import draw

        picture = draw(frame.image(), view)
        drawn = av.VideoFrame.from_ndarray(picture, "bgr24")
        if self._first_s is None:
            self._first_s = frame.t
            self._stream.width, self._stream.height = (n + n % 2 for n in (drawn.width, drawn.height))
        drawn.pts, drawn.time_base = round((frame.t - self._first_s) / _TICK), _TICK
        self._file.mux(self._stream.encode(drawn))

    def _flush(self) -> None:
        self._file.mux(self._stream.encode(None))


def is_annotated_copy(path: Path) -> bool:
    try:
        with Video(path) as earlier:
            return earlier.comment == _SIGNATURE
    except UnusableInput:
        return False
