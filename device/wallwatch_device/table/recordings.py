"""The pictures on disk: a folder for each deal or uploaded recording, under a quota and a retention time."""

import logging
import shutil
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal

from wallwatch_device.media.files.files import MB
from wallwatch_device.media.files.stills import still
from wallwatch_device.store.clock import Clock, Moment
from wallwatch_device.store.names import ID_PATTERN
from wallwatch_device.store.records import Recording, When
from wallwatch_device.store.refusals import NotFound
from wallwatch_device.store.shelf import clip_name, still_name
from wallwatch_device.store.store import Store
from wallwatch_engine.wording.phrase import _

log = logging.getLogger(__name__)

RESERVE_MB = 200
"""Pictures leave this much of the disk to the store."""
STILL_OFFSET_S: dict[When, float] = {"before": -2.5, "after": 1.0}
_NOTE_RUN_S = 600.0
_KEEP = "keep"
"""An empty file beside the pictures, so that the mark outlasts damage to the store."""


class Recordings:
    def __init__(self, folder: Path, store: Store, clock: Clock) -> None:
        self._root = folder / "recordings"
        self._store = store
        self._database = store.database
        self._clock = clock
        self._lock = threading.RLock()
        if not (run := self._database.get("run", tuple[float, Moment])):
            self._database.put("run", run := (0.0, clock.moment()))
        self._run = run
        """How long the device has run in all, and when that was noted."""
        self.used_bytes = 0
        self.full = False
        self.failing = False
        """The latest clip could not be written to its end."""
        self.overdue = 0
        """How many recordings are too old by a date that may be wrong."""
        for (id,) in self._database.rows("SELECT id FROM recordings WHERE keep"):
            self._mark(id, True)

    @property
    def state(self) -> Literal["on", "off", "full"]:
        return "off" if not self._store.settings.recording else "full" if self.full or self.failing else "on"

    @property
    def may_record(self) -> bool:
        """After a failure, the next clip is still tried."""
        return self._store.settings.recording and not self.full

    def free_bytes(self) -> int:
        return shutil.disk_usage(self._root.parent).free - RESERVE_MB * MB

    def create(self, id: str) -> None:
        moment = self._clock.moment()
        row = (id, self._clock.date(), self._clock.certain, moment.boot, moment.uptime_s, self._run_s())
        columns = "id, made_at, dated, boot, uptime_s, run_s"
        with self._lock:
            self._database.write(
                (f"INSERT OR IGNORE INTO recordings ({columns}) VALUES (?, ?, ?, ?, ?, ?)", row)
            )
            (self._root / id).mkdir(parents=True, exist_ok=True)

    def clip_path(self, id: str) -> Path:
        return self._root.parent / clip_name(id)

    def still_path(self, id: str, time_s: float, when: When) -> Path:
        return self._root.parent / still_name(id, time_s, when)

    def clip_starts(self, id: str, start_s: float) -> None:
        self._database.write(("UPDATE recordings SET clip_start_s = ?, cut = 0 WHERE id = ?", (start_s, id)))
        self._store.touch(id)

    def clip_ends(self, id: str, cut: bool) -> None:
        self._database.write(("UPDATE recordings SET cut = ? WHERE id = ?", (cut, id)))
        self._store.touch(id)

    def find(self, id: str) -> Recording | None:
        sql = "SELECT keep, clip_start_s, cut FROM recordings WHERE id = ?"
        for keep, start_s, cut in self._database.rows(sql, id):
            with suppress(OSError):
                return Recording(id, bool(keep), start_s, bool(cut), self.clip_path(id).stat().st_size)
            return Recording(id, bool(keep), None, bool(cut))
        return None

    def still(self, id: str, time_s: float, when: When) -> bytes:
        """As saved when the finding was raised, or else cut from the clip."""
        with suppress(OSError):
            return self.still_path(id, time_s, when).read_bytes()
        recording = self.find(id)
        if recording and recording.clip_start_s is not None:
            at_s = time_s + STILL_OFFSET_S[when] - recording.clip_start_s
            # A clip that ends early must not give its last frame as "after".
            cut = time_s >= recording.clip_start_s and still(
                self.clip_path(id), at_s, within_s=abs(STILL_OFFSET_S[when])
            )
            if cut:
                return cut
        raise NotFound(_("There is no picture of that moment."))

    def keep(self, id: str, keep: bool) -> None:
        with self._lock:
            if not self.find(id):
                raise NotFound(_("This deal has no recording."))
            self._database.write(("UPDATE recordings SET keep = ? WHERE id = ?", (keep, id)))
            self._mark(id, keep)
            self._store.touch(id)

    def delete(self, id: str) -> None:
        with self._lock:
            shutil.rmtree(self._root / id, ignore_errors=True)
            self._database.write(("DELETE FROM recordings WHERE id = ?", (id,)))
            self._store.touch(id)

    def erase(self) -> None:
        with self._lock:
            for id in self._ids():
                shutil.rmtree(self._root / id, ignore_errors=True)
            self._database.write(("DELETE FROM recordings", ()))
            self.used_bytes, self.failing = 0, False

    def hold_retention(self) -> None:
        """What is here now keeps the present retention time, whatever that becomes."""
        sql = "UPDATE recordings SET retention_days = ? WHERE retention_days IS NULL"
        self._database.write((sql, (self._store.settings.retention_days,)))

    def release_retention(self) -> None:
        self._database.write(("UPDATE recordings SET retention_days = NULL", ()))

    def tidy(self, in_use: Collection[str | None] = (), date_confirmed: bool = False) -> None:
        """Delete what is too old, then the oldest until the rest fits. Evidence and what is kept stay."""
        settings = self._store.settings
        quota = settings.quota_mb * MB
        with self._lock:
            self._redate()
            sizes = {id: _size(self._root / id) for id in self._ids()}
            # Folders outlive their rows when the store is damaged.
            for orphan in (id for id in sizes if not self.find(id)):
                self.create(orphan)
                self.keep(orphan, (self._root / orphan / _KEEP).exists())
            used, overdue, now = sum(sizes.values()), 0, self._clock.moment()
            if now.since(self._run[1]) >= _NOTE_RUN_S or now.boot != self._run[1].boot:
                self._run = (self._run_s(), now)
                self._database.put("run", self._run)
            columns = "id, made_at, dated, boot, uptime_s, run_s, retention_days"
            for id, made_at, dated, boot, uptime_s, run_s, days in self._database.rows(
                f"SELECT {columns} FROM recordings WHERE NOT keep ORDER BY rowid"
            ):
                limit_s = (days or settings.retention_days) * 86_400
                old = max(self._run_s() - run_s, now.since(Moment(boot, uptime_s))) > limit_s
                looks_old = (
                    self._clock.trusted and boot != now.boot and self._clock.date() - made_at > limit_s
                )
                if not (old or looks_old or used > quota) or id in in_use or self._is_evidence(id):
                    continue
                if old or used > quota or date_confirmed or (dated and self._clock.certain):
                    self.delete(id)
                    used -= sizes.get(id, 0)
                else:
                    overdue += 1
            self.used_bytes, self.overdue = used, overdue
            was_full, self.full = self.full, used > quota or self.free_bytes() <= 0
        if self.full and not was_full:
            log.warning("No room for recordings. Checking goes on without them.")

    def _ids(self) -> set[str]:
        """Any other folder there is not the service's."""
        listed = {id for (id,) in self._database.rows("SELECT id FROM recordings")}
        return listed | {folder.name for folder in self._root.glob(ID_PATTERN)}

    def _is_evidence(self, id: str) -> bool:
        """If its deal was lost, stills show that something had been found."""
        if deals := self._store.filmed_in(id):
            return any(case.needs_evidence for deal in deals for case in deal.cases)
        return any((self._root / id).glob("*.jpg"))

    def _mark(self, id: str, keep: bool) -> None:
        with suppress(OSError):
            if keep:
                (self._root / id / _KEEP).touch(0o600)
            else:
                (self._root / id / _KEEP).unlink()

    def _run_s(self) -> float:
        """No date can move it."""
        total_s, noted = self._run
        return total_s + self._clock.moment().since(noted)

    def _redate(self) -> None:
        """Once the date is known, what was made since booting gets its true date, for later boots."""
        now, certain = self._clock.moment(), self._clock.certain
        booted_at = self._clock.date() - now.uptime_s
        misdated = (
            "SELECT 1 FROM recordings WHERE boot = ? AND (abs(made_at - uptime_s - ?) > 60 OR dated < ?)"
        )
        if self._clock.trusted and self._database.rows(misdated, now.boot, booted_at, certain):
            sql = "UPDATE recordings SET made_at = uptime_s + ?, dated = ? WHERE boot = ?"
            self._database.write((sql, (booted_at, certain, now.boot)))


def _size(folder: Path) -> int:
    try:
        return sum(file.stat().st_size for file in folder.iterdir())
    except OSError:
        return 0
