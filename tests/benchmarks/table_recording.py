"""What filming a deal costs, against decoding the same footage.

python -m tests.benchmarks.table_recording
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from wallwatch_device.cli.serve import SAMPLE
from wallwatch_device.media.files.stills import jpeg
from wallwatch_device.media.files.video import Video
from wallwatch_device.table.clips import ClipWriter
from wallwatch_device.table.recorder import FPS

if __name__ == "__main__":
    filming_s = stills_s = 0.0
    started = time.process_time()
    with TemporaryDirectory() as folder, Video(SAMPLE) as video:
        writer = ClipWriter(clip := Path(folder, "clip.mp4"), FPS)
        for frame in video.frames():
            image, before = frame.image(), time.process_time()
            if writer.wants(frame.t):
                writer.add(frame.t, image)
            filming_s += (filmed := time.process_time()) - before
            if frame.t.is_integer():
                jpeg(image)
            stills_s += time.process_time() - filmed
        writer.close()
        decoding_s = time.process_time() - started - filming_s - stills_s
        print(f"{clip.stat().st_size / 1e6:.1f} MB for {frame.t:.0f} s")
    for name, cost_s in (("filming", filming_s), ("a still a second", stills_s), ("decoding", decoding_s)):
        print(f"{name}: {cost_s / frame.t:.1%} of a core, {cost_s / decoding_s:.2f} times decoding")
