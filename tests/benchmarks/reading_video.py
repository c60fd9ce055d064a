"""What reading a video costs before any vision, in CPU time, against `ffmpeg -threads 1` decoding it.

Usage: python tests/benchmarks/reading_video.py VIDEO
"""

import resource
import subprocess
import sys
import time
from itertools import islice

import av
import cv2

from wallwatch_device.cli.process import save_cpu
from wallwatch_device.media.files.colour import Converter
from wallwatch_device.media.files.video import Video


def ffmpeg_s(path):
    subprocess.run(
        ["ffmpeg", "-nostdin", "-v", "error", "-threads", "1", "-i", path, "-f", "null", "-"], check=True
    )
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def reading_s(path):
    """Decoding and converting, each on its own."""
    began, converting = time.process_time(), 0.0
    with Video(path) as video:
        for frame in video.frames():
            before = time.process_time()
            frame.image()
            converting += time.process_time() - before
    return time.process_time() - began - converting, converting


def converting_s(frames, **tags):
    for frame in frames:
        for name, value in tags.items():
            setattr(frame, name, value)
    convert, began = Converter(), time.process_time()
    for frame in frames:
        convert(frame)
    return time.process_time() - began


def main(path):
    save_cpu()
    cv2.setNumThreads(1)
    floor = ffmpeg_s(path)
    decoding, converting = reading_s(path)
    print(f"decoding: {decoding / floor:.2f} x ffmpeg; converting: {converting / floor:.2f} x ffmpeg")
    with av.open(path) as file:
        frames = list(islice(file.decode(video=0), 40))
    usual, hdr = converting_s(frames), converting_s(frames, colorspace=9, color_trc=18)
    print(f"converting HDR: {hdr / usual:.1f} x ordinary video")


if __name__ == "__main__":
    main(sys.argv[1])
