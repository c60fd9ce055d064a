"""A video file as a camera."""

import time
from collections.abc import Generator

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.cameras.camera import Shot
from wallwatch_device.media.files.files import FilePath
from wallwatch_device.media.files.video import Video


class FileCamera:
    """Plays once, at its recorded speed. Times are the file's own, so they match a replay's."""

    def __init__(self, path: FilePath, patience_s: float = 0.0) -> None:
        self.name = str(path)
        self.patience_s = patience_s
        try:
            with Video(path) as video:
                next(video.frames())
        except UnusableInput as error:
            raise UnusableInput(f"{path}: {error}") from None

    def shots(self, started: float) -> Generator[Shot, None, None]:
        with Video(self.name) as video:
            for frame in video.frames():
                time.sleep(max(0.0, started + frame.t - time.monotonic()))
                yield Shot(frame.t, frame.image)
