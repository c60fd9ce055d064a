"""The frame loop: camera to pipeline to store, with the recorder and the watchdog on the side.

The watcher's three stages each have a thread, since one of a Pi's four cores is not enough.
"""

import logging
import math
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from queue import Queue
from typing import Literal, NamedTuple

from wallwatch_device.media.cameras.camera import STALL_S, Camera, CameraLost, Shot
from wallwatch_device.media.cameras.feed import Feed
from wallwatch_device.media.cameras.pi import PiCamera
from wallwatch_device.media.files.colour import Picture
from wallwatch_device.replay import Pipeline, Step, Watching
from wallwatch_device.store.store import Store
from wallwatch_device.table.games import Games
from wallwatch_device.table.recorder import Recorder, Scene
from wallwatch_device.table.scribe import Scribe
from wallwatch_device.table.watchdog import Watchdog
from wallwatch_engine import Checker
from wallwatch_vision.evidence import Look
from wallwatch_vision.perception.perceiver import Framed
from wallwatch_vision.view import View

log = logging.getLogger(__name__)
CameraState = Literal["starting", "watching", "blind", "lost", "ended", "none"]

HAND_S = 120.0
"""The shortest time in which a whole hand might pass unseen."""
_SHED_S = 1.0
"""While analysis is behind, the recorder gets one picture in this time, and a preview waits as long."""
_FILMED = ("ready", "throwing", "breaking", "dealing", "replacing")
_UNDER_WAY = 4
"""Frames that may wait between the stages. More wait at the camera, which thins them."""


class _UnderWay(NamedTuple):
    watcher: Watching
    t: float
    image: Picture
    look: Future[Look]


class Watch:
    def __init__(
        self,
        camera: Camera,
        new_watcher: Callable[[], Watching],
        store: Store,
        games: Games,
        scribe: Scribe,
        recorder: Recorder,
        watchdog: Watchdog,
    ) -> None:
        self.feed = Feed(camera)
        self.taken = 0
        """Frames that were not dropped."""
        self._new_watcher = new_watcher
        self._store = store
        self._games = games
        self._scribe = scribe
        self._recorder = recorder
        self._watchdog = watchdog
        self._pipeline = self._new_pipeline()
        self._analysed_at = self._failed_at = self._recorded_s = -math.inf
        self._seen_s = 0.0
        self._picture: Picture | None = None
        self._stepping, self._perceiving = threading.RLock(), threading.Lock()
        self._perception = ThreadPoolExecutor(1, "perception")
        self._under_way = Queue[_UnderWay | None](_UNDER_WAY)
        self._taken_s = 0.0
        self._renew_watcher = False
        self._stopping = False
        self._ended = False
        self._threads = [
            threading.Thread(target=self._frame_all, name="framing", daemon=True),
            threading.Thread(target=self._decode_all, name="decoding", daemon=True),
        ]

    def start(self) -> None:
        # The watcher keeps the rules under which it first saw the walls, and they may have been set by now.
        self._pipeline.checker = Checker(self._store.settings.ruleset())
        self.feed.start()
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping = True
        self.feed.stop()
        for thread in self._threads:
            if thread.is_alive():
                thread.join()
        self._perception.shutdown()

    @property
    def state(self) -> CameraState:
        if self._ended:
            return "ended"
        if self.feed.trouble:
            return "lost"
        if time.monotonic() - self._failed_at < STALL_S:
            return "starting"
        if time.monotonic() - self._analysed_at > STALL_S:
            return "starting" if self._picture is None else "lost"
        return "blind" if self._scribe.status.blind else "watching"

    def look(self) -> tuple[Picture, View] | None:
        """The latest picture, and what the watcher makes of it."""
        self.feed.wait_while_behind(_SHED_S)
        with self._perceiving, self._stepping:
            if self._picture is None or self.state == "lost":
                return None
            return self._picture, self._pipeline.watcher.view

    def still(self) -> Picture | None:
        """The sharpest picture that the camera can give."""
        if isinstance(camera := self.feed.camera, PiCamera):
            with suppress(CameraLost):
                return camera.still()
        return seen[0] if (seen := self.look()) else None

    def renew_watcher(self) -> None:
        """Take a new watcher from the factory, as soon as no deal would be lost by it."""
        self._renew_watcher = True

    def start_afresh(self, meanwhile: Callable[[], None]) -> None:
        """Forget the deal in progress. No frame is analysed until `meanwhile` returns."""
        with self._stepping:
            meanwhile()
            self._pipeline = self._new_pipeline()

    def _new_pipeline(self) -> Pipeline:
        return Pipeline(self._new_watcher(), Checker(self._store.settings.ruleset()))

    def _frame_all(self) -> None:
        try:
            while not self.feed.ended and not self._stopping:
                if shot := self.feed.take(1.0):
                    self.taken, self._taken_s = self.taken + 1, shot.t
                    self._guarded(partial(self._frame, shot))
        finally:
            self._under_way.put(None)

    def _frame(self, shot: Shot) -> None:
        if (watcher := self._pipeline.watcher).wants(shot.t):
            framed = watcher.frame(shot.t, image := shot.image())
            look = self._perception.submit(self._perceive, watcher, framed)
            self._under_way.put(_UnderWay(watcher, shot.t, image, look))

    def _perceive(self, watcher: Watching, framed: Framed) -> Look:
        with self._perceiving:
            return watcher.perceive(framed)

    def _decode_all(self) -> None:
        frames = iter(self._under_way.get, None)
        try:
            for frame in frames:
                self._guarded(partial(self._decode, frame))
        finally:
            self.feed.stop()
            deque(frames, 0)  # or, after damage, the framing would wait for room for ever
        if not self._stopping:
            self._guarded(self._finish)
            self._recorder.finish()
            self._ended = True
            self._store.announce()

    def _guarded(self, work: Callable[[], None]) -> None:
        """A fault in one deal must not blind the table for the rest of the day."""
        try:
            work()
        except sqlite3.DatabaseError:
            # Damage. The watch ends, the display says so, and the restart sets the file aside.
            raise
        except Exception:
            log.exception("Analysis failed. The watch starts afresh.")
            self._failed_at = time.monotonic()
            self.start_afresh(self._scribe.interrupt)
            time.sleep(0.5)

    def _finish(self) -> None:
        with self._stepping:
            self._note(self._pipeline.finish(self._taken_s), self._taken_s, last=True)

    def _decode(self, frame: _UnderWay) -> None:
        wait([frame.look])
        with self._stepping:
            if frame.watcher is not self._pipeline.watcher:
                return
            self._note(self._pipeline.decode(frame.t, frame.look.result()), frame.t)
            self._show(frame.t, frame.image)
            if self._renew_watcher and self._scribe.status.phase in ("idle", "over"):
                self._renew_watcher = False
                self._pipeline.watcher = self._new_watcher()

    def _show(self, t: float, image: Picture) -> None:
        self._picture, self._analysed_at = image, time.monotonic()
        self._watchdog.feed()
        status = self._scribe.status
        if not status.blind:
            if t - self._seen_s > HAND_S:
                self._games.lose_count()
            self._seen_s = t
        if self.feed.behind and t - self._recorded_s < _SHED_S:
            return
        self._recorded_s = t
        filmed = self._scribe.deal_id if status.phase in _FILMED else None
        self._recorder.offer(Scene(t, image, filmed, thrown=status.phase != "ready"))

    def _note(self, step: Step, t: float, last: bool = False) -> None:
        for deal_id, case in self._scribe.note(self._pipeline, step, t, last):
            self._recorder.want_stills(deal_id, case.time_s)
