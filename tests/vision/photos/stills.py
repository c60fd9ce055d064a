from pathlib import Path

from wallwatch_device.media.files.video import Video


def built_walls():
    """Four walls of 18, computer-rendered."""
    with Video(Path(__file__).parents[1] / "correct-deal.mp4") as video:
        return next(iter(video.frames())).image()
