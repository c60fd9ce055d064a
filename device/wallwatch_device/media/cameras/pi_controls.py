"""What a Pi's camera is asked for, frame by frame. docs/builder.md gives the reasons, and their sources."""

import math
from collections import deque
from typing import Any

Controls = dict[str, Any]
Metadata = dict[str, Any]

FRAME_US = 100_000
EXPOSURE_STOPS = -1.0
SETTLING_S = 2.0
_DARK_LUX = 50
_ONE_FLICKER_LUX = (200, 1100)
"""In less light libcamera chooses whole flickers itself. In more, one flicker is too long."""
_NEAREST_TABLE_M = 0.6
_STEADY_DIOPTRES = 0.1
_FIRST_RECHECK_S, _RAREST_RECHECK_S, _RECHECKING_S = 15.0, 900.0, 5.0
# libcamera's enumerations, by number.
MANUAL_FOCUS, CONTINUOUS_FOCUS, FOCUSED, MANUAL_FLICKER, SHORT_EXPOSURE, SPARE_HIGHLIGHTS = 0, 2, 2, 1, 1, 1


class Operator:
    """Stops focus and white balance from chasing arms. Exposure stays automatic: a hall's light changes."""

    def __init__(self, flicker_us: int) -> None:
        self._flicker_us = flicker_us
        self._is_one_flicker = False
        self._colour_gains: tuple[float, float] | None = None
        self._lens = _Lens()

    def see(self, t: float, metadata: Metadata) -> None:
        lux = metadata.get("Lux", math.inf)
        least, most = _ONE_FLICKER_LUX
        margin = 1.1 if self._is_one_flicker else 1.0
        self._is_one_flicker = least / margin <= lux <= most * margin
        # A Pi may be switched on before the lights are, or with a hand before the lens.
        self._lens.see(t, metadata if lux >= _DARK_LUX else None)
        if self._lens.readings and not self._colour_gains:
            self._colour_gains = metadata.get("ColourGains")

    @property
    def controls(self) -> Controls:
        """Each is always named: libcamera keeps what it was last told, even when configured anew."""
        return {
            "FrameDurationLimits": (FRAME_US, FRAME_US),
            # At ten frames a second the usual exposures are long enough to smear a hand.
            "AeExposureMode": SHORT_EXPOSURE,
            # The usual exposure makes a dark cloth mid grey, and burns out the tiles and dice on it.
            "AeConstraintMode": SPARE_HIGHLIGHTS,
            "ExposureValue": EXPOSURE_STOPS,
            "AeFlickerMode": MANUAL_FLICKER,
            "AeFlickerPeriod": self._flicker_us,
            # The gain stays automatic. 0 frees the time too.
            "ExposureTime": self._flicker_us if self._is_one_flicker else 0,
            "AwbEnable": not self._colour_gains,
            "ColourGains": self._colour_gains,
            **_focus(None if self._lens.is_free else self._lens.table),
        }

    def still_controls(self, metadata: Metadata) -> Controls:
        """A still is one frame, so nothing may be left to settle."""
        colour = {"AwbEnable": False, "ColourGains": self._colour_gains or metadata.get("ColourGains")}
        lens = metadata.get("LensPosition") if self._lens.table is None else self._lens.table
        return self.controls | colour | _focus(lens)


def _focus(dioptres: float | None) -> Controls:
    return {"AfMode": CONTINUOUS_FOCUS if dioptres is None else MANUAL_FOCUS, "LensPosition": dioptres}


class _Lens:
    """Finds the table's distance, and frees the focus now and then to check it, less often while it holds."""

    def __init__(self) -> None:
        self.readings: deque[float] = deque(maxlen=3)
        """In dioptres."""
        self.is_free = True
        self._since_s = self._steady_s = self._steady_at = math.nan
        self._recheck_s = _FIRST_RECHECK_S

    @property
    def table(self) -> float | None:
        """The farthest: a head or a hand can only be nearer."""
        return min(self.readings, default=None)

    def see(self, t: float, metadata: Metadata | None) -> None:
        if not self.is_free:
            if metadata and t - self._since_s >= self._recheck_s:
                self.is_free, self._since_s, self._steady_at = True, t, math.nan
            return
        position = _focused_at(metadata) if metadata else math.nan
        # libcamera says "focused" while the lens is still on its way.
        if not abs(position - self._steady_at) <= _STEADY_DIOPTRES:
            self._steady_s, self._steady_at = t, position
        elif t - self._steady_s >= SETTLING_S:
            self.readings.append(position)
            agree = len(self.readings) > 1 and max(self.readings) - min(self.readings) <= _STEADY_DIOPTRES
            self._recheck_s = min(2 * self._recheck_s, _RAREST_RECHECK_S) if agree else _FIRST_RECHECK_S
            self.is_free, self._since_s = False, t
        if self.readings and t - self._since_s >= _RECHECKING_S:
            self.is_free, self._since_s = False, t


def _focused_at(metadata: Metadata) -> float:
    """NaN unless it may be the table. A lens with no motor is always in focus."""
    if "LensPosition" not in metadata:
        return 0.0
    is_table = metadata.get("AfState") == FOCUSED and metadata["LensPosition"] <= 1 / _NEAREST_TABLE_M
    return float(metadata["LensPosition"]) if is_table else math.nan
