"""What every camera gives."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Protocol

from wallwatch_device.media.files.colour import Picture
from wallwatch_engine.wording.phrase import Phrase

STALL_S = 3.0
"""A camera that gives nothing for this long is lost."""


class CameraLost(Exception):
    """The camera will not open, or has stopped giving frames. It is worth trying again."""

    def __init__(self, cause: Phrase | str, advice: str | None = None) -> None:
        super().__init__(cause)
        self.advice = advice
        """How to mend it, unless that is to check the cable."""


@dataclass(frozen=True)
class Shot:
    t: float
    """When it was taken, in seconds from the start of the watch."""
    image: Callable[[], Picture]
    """Converts it to an upright BGR picture. It stays valid after the camera has moved on."""


class Camera(Protocol):
    name: str
    """For people. It holds no password."""
    patience_s: float
    """How late the camera may run, waiting for each frame to be taken. A live one cannot wait."""

    def shots(self, started: float) -> Generator[Shot, None, None]:
        """Open the camera and give frames until closed. Raises `CameraLost`; only a file ever ends.

        `started` is the start of the watch, by `time.monotonic`.
        """
