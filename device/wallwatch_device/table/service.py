"""One table, put together. A referee's every action can be called from here, with or without HTTP."""

import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wallwatch_device import replay
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.cameras.camera import Camera
from wallwatch_device.replay import Watching
from wallwatch_device.store.casebook import Casebook
from wallwatch_device.store.clock import Clock, Machine
from wallwatch_device.store.database import Database
from wallwatch_device.store.refusals import Conflict, Refused
from wallwatch_device.store.settings import Settings
from wallwatch_device.store.store import Store
from wallwatch_device.table.evening import Evening
from wallwatch_device.table.games import Games
from wallwatch_device.table.recorder import Recorder
from wallwatch_device.table.recordings import Recordings
from wallwatch_device.table.reviews import Reviews
from wallwatch_device.table.scribe import Scribe
from wallwatch_device.table.sets import Sets
from wallwatch_device.table.shelf import TableShelf
from wallwatch_device.table.troubles import Troubles
from wallwatch_device.table.watch import CameraState, Watch
from wallwatch_device.table.watchdog import Watchdog
from wallwatch_engine.wording.phrase import _
from wallwatch_models.loading import load_nets

log = logging.getLogger(__name__)

TICK_S = 0.5
TIDY_S = 10.0


@dataclass(frozen=True)
class Watchers:
    """Makes the real watcher, with the table's enrolment if it has one."""

    enrolment: Path

    def __call__(self) -> Watching:
        load_nets()
        if self.enrolment.exists():
            try:
                return replay.new_watcher(enrolment=self.enrolment)
            except UnusableInput as error:
                log.warning("The enrolment is not used: %s", error)
        return replay.new_watcher()


class Table:
    def __init__(
        self,
        folder: Path,
        camera: Camera | None,
        new_watcher: Callable[[], Watching] | None = None,
        machine: Machine | None = None,
    ) -> None:
        """`new_watcher` must survive pickling, since uploads are reviewed in another process."""
        self._folder, enrolment = folder, folder / "set.enrolment"
        new_watcher = new_watcher or Watchers(enrolment)
        self.database = Database(folder)
        if self.database.get("code", str):
            self.database.close()
            raise UnusableInput(f"{folder} holds a hall's data. Give the table a folder of its own.")
        self.store = Store(self.database)
        self.clock = Clock(self.database, machine)
        self.casebook = Casebook(self.store, self.clock)
        self.games = Games(self.store, self.clock, self.casebook)
        self.scribe = Scribe(self.store, self.clock, self.casebook, self.games)
        self.recordings = Recordings(folder, self.store, self.clock)
        self.reviews = Reviews(
            folder, self.store, self.clock, self.casebook, self.recordings, new_watcher, self._is_live
        )
        self.shelf = TableShelf(self.store, self.recordings, self.delete_recording)
        self.evening = Evening(self.store, self.clock)
        self.troubles = Troubles(self.store)
        self.sets = Sets(enrolment, self.store)
        self._recorder = Recorder(self.recordings)
        self._watchdog = Watchdog()
        watching = (new_watcher, self.store, self.games, self.scribe, self._recorder, self._watchdog)
        self.watch = Watch(camera, *watching) if camera else None
        self._stopping = threading.Event()
        self._housekeeper = threading.Thread(target=self._keep_house, name="housekeeper", daemon=True)

    def start(self) -> None:
        self.tidy()
        self._housekeeper.start()
        if self.watch:
            self._recorder.start()
            self.watch.start()
        self._watchdog.ready()

    def stop(self) -> None:
        self._stopping.set()
        if self.watch:
            self.watch.stop()
        self._recorder.finish()
        self.reviews.stop()
        if self._housekeeper.is_alive():
            self._housekeeper.join()
        self.database.close()

    @property
    def camera_state(self) -> CameraState:
        return self.watch.state if self.watch else "none"

    def change_settings(self, changes: Mapping[str, Any]) -> Settings:
        """New rules apply to the deal in progress and to later ones. Raises `Refused`."""
        with self.store.lock:
            settings = self.store.settings.changed(changes)
            if own := self.database.get("own-settings", Settings):
                with suppress(Refused):  # It suits only the hall's other settings.
                    self.database.put("own-settings", own.changed(changes))
            elif settings.retention_days != self.store.settings.retention_days:
                self.recordings.release_retention()
            self._apply(settings)
        self.games.tick()
        self.tidy()
        return settings

    @property
    def own_settings(self) -> Settings:
        """As they would be in no hall."""
        return self.database.get("own-settings", Settings) or self.store.settings

    def borrow_settings(self, settings: Settings) -> None:
        """A hall's, until `restore_settings`. Pictures from before keep their own retention time."""
        with self.store.lock:
            if not self.database.get("own-settings", Settings):
                self.recordings.hold_retention()
                self.database.put("own-settings", self.store.settings)
            self._apply(settings)

    def restore_settings(self) -> None:
        with self.store.lock:
            if own := self.database.get("own-settings", Settings):
                self.recordings.hold_retention()
                self._apply(own)
                self.database.forget("own-settings")

    def _apply(self, settings: Settings) -> None:
        if settings != self.store.settings:
            self.store.save(settings)
            self.casebook.decide()

    def end_event(self) -> None:
        with self.store.lock:
            if self.games.current:
                raise Conflict(_("A game is under way. End it first."))
            self.store.end_event(self.clock.now())

    def delete_recording(self, id: str) -> None:
        if id in self._recordings_in_use():
            raise Conflict(_("That recording is still being made."))
        self.recordings.delete(id)
        self.tidy()
        self.store.announce()

    def tidy(self, date_confirmed: bool = False) -> None:
        self.database.save_again()
        self.recordings.tidy(self._recordings_in_use(), date_confirmed)

    def look_for_trouble(self) -> None:
        frames = (self.watch.taken, self.watch.feed.dropped) if self.watch else (0, 0)
        self.troubles.look(*frames, reviewing=bool(self.reviews.pending))

    def _recordings_in_use(self) -> set[str | None]:
        return {self._recorder.filming, *self.reviews.pending.copy()}

    def erase(self) -> None:
        """Every deal, game, name and picture, kept or not. Settings and paired phones stay."""

        def erase_all() -> None:
            self._recorder.forget()
            self.recordings.erase()
            self.sets.forget()
            for damaged in self._folder.glob("damaged-*.sqlite*"):
                damaged.unlink()
            self.database.forget_damage()
            with self.store.lock:
                self.scribe.forget()
                self.shelf.note_penalties(())
                self.store.erase()

        self.reviews.cancel_all()
        if self.watch:
            self.watch.start_afresh(erase_all)
        else:
            erase_all()

    def _is_live(self) -> bool:
        return self.camera_state not in ("none", "ended")

    def _keep_house(self) -> None:
        ticks = 0
        while not self._stopping.wait(TICK_S):
            ticks += 1
            try:
                self.games.tick()
                if ticks % round(TIDY_S / TICK_S) == 0:
                    self.tidy()
                    self.look_for_trouble()
            except Exception:
                log.exception("Housekeeping failed, and will be tried again.")
