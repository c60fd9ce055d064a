"""Heat, power, disk and clock."""

import os
import shutil
import subprocess
import tempfile
from datetime import UTC, datetime
from enum import IntFlag
from pathlib import Path

from wallwatch_device.doctor.diagnosis import Diagnosis
from wallwatch_device.heat import THROTTLING_C
from wallwatch_device.media.files.files import MB
from wallwatch_device.store.clock import Machine
from wallwatch_device.table.recordings import RESERVE_MB

WARM_C = 75
ROOMY_MB = 1000


class Firmware(IntFlag):
    """The bits of `vcgencmd get_throttled`. Bit 2, throttled, does not say whether by heat or power."""

    UNDER_VOLTAGE = 1 << 0
    CAPPED = 1 << 1
    AT_HEAT_LIMIT = 1 << 3
    WAS_UNDER_VOLTAGE = 1 << 16
    WAS_CAPPED = 1 << 17
    WAS_AT_HEAT_LIMIT = 1 << 19


def firmware_flags() -> Firmware | None:
    try:
        answer = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, timeout=5, check=True)
        return Firmware(int(answer.stdout.removeprefix(b"throttled="), 16))
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def examine_heat(celsius: float | None, firmware: Firmware | None) -> Diagnosis:
    if celsius is None:
        return Diagnosis("heat", "skipped", "This machine tells no temperature.")
    flags = firmware or Firmware(0)
    found = f"The processor is at {celsius:.0f} °C"
    advice = "Fit a fan, clear the case's vents, and keep it away from lamps."
    if celsius >= THROTTLING_C or flags & (Firmware.CAPPED | Firmware.AT_HEAT_LIMIT):
        return Diagnosis("heat", "bad", f"{found}, hot enough to slow it.", advice)
    if flags & (Firmware.WAS_CAPPED | Firmware.WAS_AT_HEAT_LIMIT):
        return Diagnosis("heat", "warning", f"{found}, and heat has slowed it since it started.", advice)
    if celsius >= WARM_C:
        return Diagnosis("heat", "warning", f"{found}. A Pi slows down at {THROTTLING_C}.", advice)
    return Diagnosis("heat", "good", f"{found}.")


def examine_power(firmware: Firmware | None) -> Diagnosis:
    if firmware is None:
        return Diagnosis("power", "skipped", "Only a Pi tells, through vcgencmd, and only the video group.")
    advice = "Use Raspberry Pi's own supply (27 W for a Pi 5, 15 W for a Pi 4), with no USB extension."
    if Firmware.UNDER_VOLTAGE in firmware:
        return Diagnosis("power", "bad", "The voltage is too low.", advice)
    if Firmware.WAS_UNDER_VOLTAGE in firmware:
        return Diagnosis("power", "warning", "The voltage has dipped since the Pi started.", advice)
    return Diagnosis("power", "good", "The voltage has held since the Pi started.")


def examine_disk(data: Path) -> Diagnosis:
    # The service makes its folder at first start. The doctor leaves nothing behind.
    folder = data.absolute()
    try:
        while not folder.exists() and not folder.is_symlink():
            folder = folder.parent
        free_mb = shutil.disk_usage(folder).free / MB
        with tempfile.TemporaryFile(dir=folder, buffering=0) as trial:
            trial.write(bytes(4096))
            os.fsync(trial.fileno())
    except OSError as error:
        advice = "Check --data, its owner and the free space. A card that has turned read-only is worn out."
        return Diagnosis("disk", "bad", f"{folder} cannot be written: {error.strerror}.", advice)
    found = f"{free_mb / 1000:.1f} GB is free in {folder}"
    advice = "Export what is needed, then erase old deals on the referee's page, or use a larger card."
    if free_mb < RESERVE_MB:
        return Diagnosis("disk", "bad", f"{found}, so deals are not being recorded.", advice)
    if free_mb < ROOMY_MB:
        return Diagnosis("disk", "warning", f"{found}. Recording stops at {RESERVE_MB / 1000:g}.", advice)
    return Diagnosis("disk", "good", f"{found}.")


def examine_clock(machine: Machine) -> Diagnosis:
    found = f"It says {datetime.fromtimestamp(machine.date(), UTC):%Y-%m-%d %H:%M} UTC"
    if machine.date_is_synchronised():
        return Diagnosis("clock", "good", f"{found}.")
    advice = "With no internet, take the date from a phone on the referee's page, after each power-up."
    return Diagnosis("clock", "warning", f"{found}, but no time server has confirmed that.", advice)
