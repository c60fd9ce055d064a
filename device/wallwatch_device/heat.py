"""The processor's temperature."""

from pathlib import Path

THERMAL_ZONE = Path("/sys/class/thermal/thermal_zone0/temp")
THROTTLING_C = 80
"""A Pi slows itself down from here."""


def temperature_c() -> float | None:
    try:
        return int(THERMAL_ZONE.read_text()) / 1000
    except (OSError, ValueError):
        return None
