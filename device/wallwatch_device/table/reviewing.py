"""Replays an uploaded recording or photograph, in a process of its own that yields to a live table."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import av

from wallwatch_device.blindness import BlindSpells
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.chapters import Recording
from wallwatch_device.media.files.video import Frame
from wallwatch_device.mirroring import runs_backward
from wallwatch_device.photographs import is_photograph, photographed
from wallwatch_device.replay import Pipeline, Watching
from wallwatch_device.table.clips import ClipWriter
from wallwatch_engine import Checker, Ruleset
from wallwatch_engine.wording.phrase import _

FPS = 10


@dataclass(frozen=True)
class Job:
    files: tuple[Path, ...]
    """Of one recording, in their order."""
    new_watcher: Callable[[], Watching]
    ruleset: Ruleset
    mirror: bool
    copy: Path | None
    """Where to write the copy that browsers can play: upright, H.264, and on the deals' own timeline."""
    drawing: Path | None
    """And, for a photograph, the copy that shows the counts."""
    room_bytes: int
    yielding: bool


@dataclass(frozen=True)
class Progress:
    done_s: float
    length_s: float | None


@dataclass(frozen=True)
class Outcome:
    done: bool
    messages: tuple[str, ...]


def review(job: Job, parent: Connection) -> None:
    """Sends `Progress` and each `DealReport`, and last an `Outcome`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if job.yielding and hasattr(os, "nice"):
        os.nice(19)
    with suppress(BrokenPipeError):  # The service has gone.
        try:
            parent.send(Outcome(True, (_count if is_photograph(job.files[0]) else _replay)(job, parent)))
        except UnusableInput as error:
            parent.send(Outcome(False, (str(error),)))


def _count(job: Job, parent: Connection) -> tuple[str, ...]:
    report, drawing = photographed(job.files[0], job.ruleset, None, mirror=job.mirror)
    if job.drawing:
        with suppress(OSError):  # The counts matter more.
            job.drawing.write_bytes(drawing)
    parent.send(report.deals[0])
    return report.warnings


def _replay(job: Job, parent: Connection) -> tuple[str, ...]:
    video, blind = Recording(job.files, mirror=job.mirror), BlindSpells()
    with closing(video.frames()) as frames:
        pipeline = Pipeline(job.new_watcher(), Checker(job.ruleset))
        copy = _Copy(job.copy, job.room_bytes)
        told_at = seen_s = 0.0
        hints = set()

        def send_deals() -> None:
            for deal in pipeline.checker.drain():
                parent.send(deal)
                if runs_backward(deal):
                    hints.add(str(_("both the turns and the wall run backward: is the picture mirrored?")))

        for frame in frames:
            for event in pipeline.step(seen_s := frame.t, frame.image).events:
                blind.note(event)
            copy.add(frame)
            send_deals()
            if time.monotonic() - told_at > 0.5:
                told_at = time.monotonic()
                parent.send(Progress(frame.t, video.duration_s))
        pipeline.finish()
        copy.close()
        send_deals()
        return (*video.warnings, *blind.unread(seen_s), *pipeline.misreadings, *copy.warnings, *hints)


class _Copy:
    """Stops when there is no room, and lets the checking go on."""

    def __init__(self, path: Path | None, room_bytes: int) -> None:
        self._path = path
        self._room_bytes = room_bytes
        self._writer = ClipWriter(path, FPS) if path else None
        self.warnings: list[str] = []

    def add(self, frame: Frame) -> None:
        if not (self._path and self._writer and self._writer.wants(frame.t)):
            return
        with suppress(OSError, av.FFmpegError):
            self._writer.add(frame.t, frame.image())
            if self._path.stat().st_size < self._room_bytes:
                return
        self.warnings.append(str(_("there was no room to keep the video past {t:.0f} s", t=frame.t)))
        self.close()

    def close(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None
