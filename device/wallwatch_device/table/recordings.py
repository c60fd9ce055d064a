"""The pictures on disk: a folder for each deal or uploaded recording, under a quota and a retention time."""

import logging
import shutil
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from wallwatch_device.inputs.files import MB
from wallwatch_device.inputs.stills import still
from wallwatch_device.table.clock import Clock, Moment
from wallwatch_device.table.database import Database
from wallwatch_device.table.refusals import NotFound
from wallwatch_device.table.settings import Settings

log = logging.getLogger(__name__)
When = Literal["before", "after"]

RESERVE_MB = 200
"""Pictures leave this much of the disk to the store."""
STILL_OFFSET_S: dict[When, float] = {"before": -2.5, "after": 1.0}


@dataclass(frozen=True)
class Recording:
    id: str
    keep: bool
    clip_start_s: float | None
    """The deal's time at the clip's first frame, if there is a clip."""


class Recordings:
    def __init__(
        self, folder: Path, database: Database, clock: Clock, settings: Callable[[], Settings]
    ) -> None:
        self._root = folder / "recordings"
        self._database = database
        self._clock = clock
        self._settings = settings
        self._lock = threading.RLock()
        self.used_bytes = 0
        self.full = False

    @property
    def state(self) -> Literal["on", "off", "full"]:
        return "off" if not self._settings().recording else "full" if self.full else "on"

    def free_bytes(self) -> int:
        return shutil.disk_usage(self._root.parent).free - RESERVE_MB * MB

    def create(self, id: str) -> None:
        moment = self._clock.moment()
        row = (id, self._clock.date(), moment.boot, moment.uptime_s)
        with self._lock:
            self._database.write(
                ("INSERT OR IGNORE INTO recordings (id, made_at, boot, uptime_s) VALUES (?, ?, ?, ?)", row)
            )
            (self._root / id).mkdir(parents=True, exist_ok=True)

    def clip_path(self, id: str) -> Path:
        return self._root / id / "clip.mp4"

    def still_path(self, id: str, time_s: float, when: When) -> Path:
        return self._root / id / f"{round(time_s * 1000)}-{when}.jpg"

    def clip_starts(self, id: str, start_s: float) -> None:
        self._database.write(("UPDATE recordings SET clip_start_s = ? WHERE id = ?", (start_s, id)))

    def find(self, id: str) -> Recording | None:
        for keep, start_s in self._database.rows(
            "SELECT keep, clip_start_s FROM recordings WHERE id = ?", id
        ):
            return Recording(id, bool(keep), start_s if self.clip_path(id).exists() else None)
        return None

    def still(self, id: str, time_s: float, when: When) -> bytes:
        """As saved when the finding was raised, or else cut from the clip."""
        with suppress(OSError):
            return self.still_path(id, time_s, when).read_bytes()
        recording = self.find(id)
        if recording and recording.clip_start_s is not None:
            at_s = time_s + STILL_OFFSET_S[when] - recording.clip_start_s
            if at_s >= STILL_OFFSET_S["before"] and (cut := still(self.clip_path(id), at_s)):
                return cut
        raise NotFound("There is no picture of that moment.")

    def keep(self, id: str, keep: bool) -> None:
        with self._lock:
            if not self.find(id):
                raise NotFound("This deal has no recording.")
            self._database.write(("UPDATE recordings SET keep = ? WHERE id = ?", (keep, id)))

    def delete(self, id: str) -> None:
        with self._lock:
            shutil.rmtree(self._root / id, ignore_errors=True)
            self._database.write(("DELETE FROM recordings WHERE id = ?", (id,)))

    def erase(self) -> None:
        with self._lock:
            shutil.rmtree(self._root, ignore_errors=True)
            self._database.write(("DELETE FROM recordings", ()))
            self.used_bytes = 0

    def tidy(self, in_use: Collection[str | None] = ()) -> None:
        """Delete what is too old, then the oldest until the rest fits. What is marked to keep stays."""
        settings = self._settings()
        quota = settings.quota_mb * MB
        with self._lock:
            self._redate()
            rows = self._database.rows(
                "SELECT id, keep, made_at, boot, uptime_s FROM recordings ORDER BY rowid"
            )
            sizes = {folder.name: _size(folder) for folder in self._root.glob("*")}
            # Folders outlive their rows when a damaged store is set aside, and must still expire.
            for orphan in sizes.keys() - {row[0] for row in rows}:
                self.create(orphan)
            used = sum(sizes.values())
            for id, keep, made_at, boot, uptime_s in rows:
                expired = self._age_s(made_at, Moment(boot, uptime_s)) > settings.retention_days * 86_400
                if (expired or used > quota) and not keep and id not in in_use:
                    self.delete(id)
                    used -= sizes.get(id, 0)
            self.used_bytes = used
            was_full, self.full = self.full, used > quota or self.free_bytes() <= 0
        if self.full and not was_full:
            log.warning("No room for recordings. Checking goes on without them.")

    def _redate(self) -> None:
        """Once the date is known, what was made since booting gets its true date, for later boots."""
        now = self._clock.moment()
        booted_at = self._clock.date() - now.uptime_s
        misdated = "boot = ? AND abs(made_at - uptime_s - ?) > 60"
        if self._clock.trusted and self._database.rows(
            f"SELECT 1 FROM recordings WHERE {misdated}", now.boot, booted_at
        ):
            sql = "UPDATE recordings SET made_at = uptime_s + ? WHERE boot = ?"
            self._database.write((sql, (booted_at, now.boot)))

    def _age_s(self, made_at: float, made: Moment) -> float:
        """A date that may be wrong deletes nothing."""
        now = self._clock.moment()
        by_date = self._clock.date() - made_at if self._clock.trusted and made.boot != now.boot else 0.0
        return max(by_date, now.since(made))


def _size(folder: Path) -> int:
    try:
        return sum(file.stat().st_size for file in folder.iterdir())
    except OSError:
        return 0
