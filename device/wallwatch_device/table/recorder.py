"""Films each deal and saves stills of its findings, on a thread that checking never waits for."""

import logging
import math
import threading
from collections import deque
from dataclasses import dataclass
from typing import cast

import av
import cv2
import numpy as np

from wallwatch_device.media.files.colour import Picture
from wallwatch_device.media.files.stills import jpeg
from wallwatch_device.table.clips import ClipWriter
from wallwatch_device.table.recordings import STILL_OFFSET_S, Recordings

log = logging.getLogger(__name__)

FPS = 5
LOOK_BACK_S = 12
"""Events are known a little after they happen, so one picture a second is held for this long."""
LEAD_IN_S = 5.0
LONGEST_WAIT_S = 300.0
"""Walls can stand over lunch. A clip in which nobody has thrown by then starts afresh."""
LONGEST_CLIP_S = 900.0


@dataclass(frozen=True)
class Scene:
    t: float
    image: Picture
    deal: str | None
    """The deal to film, from its walls to its first discard."""
    thrown: bool


class Recorder:
    def __init__(self, recordings: Recordings) -> None:
        self._recordings = recordings
        self._turn = threading.Condition()
        self._scene: Scene | None = None
        self._wanted: deque[tuple[str, float]] = deque()
        self._over = False
        self._working = threading.Lock()
        self._recent: deque[tuple[float, bytes]] = deque(maxlen=LOOK_BACK_S)
        self._clip: ClipWriter | None = None
        self._clip_start_s = 0.0
        self._thrown_in: str | None = None
        """The deal whose clip holds a throw, and so must never be started over."""
        self.filming: str | None = None
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def offer(self, scene: Scene) -> None:
        with self._turn:
            self._scene = scene
            self._turn.notify()

    def want_stills(self, deal: str, time_s: float) -> None:
        self._wanted.append((deal, time_s))

    def forget(self) -> None:
        """Drop every picture in hand."""
        with self._working:
            self._close_clip(cut=not self._over)
            self.filming = None
            self._recent.clear()
            self._wanted.clear()
            self._scene = None

    def finish(self) -> None:
        with self._turn:
            self._over = True
            self._turn.notify()
        if self._thread.is_alive():
            self._thread.join(10)

    def _run(self) -> None:
        over = False
        while not over:
            with self._turn:
                self._turn.wait_for(lambda: self._scene or self._over)
                over = self._over
            if not self._recordings.may_record:
                self.forget()
                continue
            with self._working:
                with self._turn:
                    scene, self._scene = self._scene, None
                try:
                    if scene:
                        self._take(scene)
                    self._save_stills(scene.t if scene and not over else math.inf)
                except (OSError, av.FFmpegError) as error:
                    log.warning("Recording failed (%s). Checking goes on.", error)
                    self._close_clip(cut=True)
                    self._recordings.failing = True
        self.forget()

    def _take(self, scene: Scene) -> None:
        length_s = scene.t - self._clip_start_s
        if scene.deal != self.filming or (self._clip and not scene.thrown and length_s > LONGEST_WAIT_S):
            self._close_clip()
            self.filming = scene.deal
            if scene.deal and scene.deal != self._thrown_in:
                self._open_clip(scene.deal, scene.t)
        elif length_s > LONGEST_CLIP_S:
            self._close_clip(cut=True)
        if self._clip and scene.thrown:
            self._thrown_in = scene.deal
        if self._clip and self._clip.wants(scene.t - self._clip_start_s):
            self._clip.add(scene.t - self._clip_start_s, scene.image)
        if not self._recent or scene.t - self._recent[-1][0] > 0.95:
            self._recent.append((scene.t, jpeg(scene.image)))

    def _open_clip(self, deal: str, t: float) -> None:
        lead_in = [(taken, still) for taken, still in self._recent if taken >= t - LEAD_IN_S]
        self._clip_start_s = lead_in[0][0] if lead_in else t
        self._recordings.create(deal)
        self._recordings.clip_starts(deal, self._clip_start_s)
        self._clip = ClipWriter(self._recordings.clip_path(deal), FPS)
        for taken, still in lead_in:
            image = cv2.imdecode(np.frombuffer(still, np.uint8), cv2.IMREAD_COLOR)
            self._clip.add(taken - self._clip_start_s, cast(Picture, image))

    def _close_clip(self, cut: bool = False) -> None:
        if self._clip and self.filming:
            self._recordings.failing = not self._clip.close()
            self._clip = None
            self._recordings.clip_ends(self.filming, cut or self._recordings.failing)

    def _save_stills(self, now_s: float) -> None:
        for _ in range(len(self._wanted)):
            deal, time_s = self._wanted.popleft()
            self._recordings.create(deal)
            for when, offset_s in STILL_OFFSET_S.items():
                due_s = time_s + offset_s
                on_its_side = (held for held in self._recent if (held[0] >= time_s) == (when == "after"))
                taken, still = min(
                    on_its_side, key=lambda held: abs(held[0] - due_s), default=(math.inf, b"")
                )
                path = self._recordings.still_path(deal, time_s, when)
                if now_s < due_s + 0.5:
                    self._wanted.append((deal, time_s))
                    break
                if abs(taken - due_s) < 2 and not path.exists():
                    # Whole or absent, whenever the process dies.
                    path.with_suffix(".part").write_bytes(still)
                    path.with_suffix(".part").replace(path)
