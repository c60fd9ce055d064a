"""A phone: Chromium, with a clip as its camera."""

import shutil
import subprocess
from contextlib import closing, contextmanager

ANSWER_MS = 90_000


def unpack(clip, frames, *options):
    """Chromium's fake camera reads only raw frames. It plays them in a loop, from when it is opened."""
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", clip, *options, "-pix_fmt", "yuv420p", frames]
    subprocess.run(command, check=True)
    return frames


@contextmanager
def phone(browser_type, frames, url):
    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream", "--disable-gpu"]
    flags.append(f"--use-file-for-fake-video-capture={frames}")
    with closing(browser_type.launch(executable_path=shutil.which("chromium"), args=flags)) as browser:
        page = browser.new_page(
            viewport={"width": 320, "height": 640}, locale="en-GB", ignore_https_errors=True
        )
        page.set_default_timeout(ANSWER_MS)
        page.goto(url.replace("http:", "https:"))  # As any other machine must.
        yield page
