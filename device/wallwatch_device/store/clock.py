"""Time on a device with no battery clock: uptime measures lengths, and the date is only a label."""

import secrets
import time
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from wallwatch_device.store.database import Database

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_SYNCHRONISED = Path("/run/systemd/timesync/synchronized")


class Moment(msgspec.Struct, frozen=True):
    boot: str
    uptime_s: float

    def since(self, earlier: "Moment") -> float:
        """In seconds. Across a reboot it is a lower bound: nothing counts while the power is off."""
        return self.uptime_s - earlier.uptime_s if self.boot == earlier.boot else self.uptime_s


class Machine:
    """The operating system's clocks. Where it names no boot, each run of the program counts as one."""

    def __init__(self) -> None:
        self._linux = _BOOT_ID.exists()
        self._boot = _BOOT_ID.read_text().strip() if self._linux else secrets.token_hex(8)
        self._started = time.monotonic()

    def moment(self) -> Moment:
        if self._linux:
            return Moment(self._boot, time.clock_gettime(time.CLOCK_BOOTTIME))
        return Moment(self._boot, time.monotonic() - self._started)

    def date(self) -> float:
        return time.time()

    def date_is_synchronised(self) -> bool:
        return not self._linux or _SYNCHRONISED.exists()


class _Told(msgspec.Struct):
    date: float
    at: Moment


class Clock:
    """The machine's clocks, with the date as a referee's phone gave it during this boot."""

    def __init__(self, database: Database, machine: Machine | None = None) -> None:
        self._database = database
        self._machine = machine or Machine()
        told = database.get("date", _Told)
        self._told = told if told and told.at.boot == self.moment().boot else None

    def moment(self) -> Moment:
        return self._machine.moment()

    def date(self) -> float:
        """Seconds since 1970."""
        if self._told:
            return self._told.date + self.moment().since(self._told.at)
        return self._machine.date()

    @property
    def trusted(self) -> bool:
        return self._told is not None or self._machine.date_is_synchronised()

    @property
    def certain(self) -> bool:
        """By network time. A phone's date may be wrong."""
        return self._machine.date_is_synchronised() and abs(self.date() - self._machine.date()) < 3600

    def set_date(self, date: float) -> None:
        self._told = _Told(date, self.moment())
        self._database.put("date", self._told)

    def now(self) -> datetime:
        return datetime.fromtimestamp(round(self.date()), UTC)
