"""Asks a watching table for all that is heavy at once, each at its limit, and measures its memory.

python -m tests.benchmarks.table_crowd [--format JPEG|PNG|WEBP|HEIF] [--video-width 7680]
"""

import argparse
import io
import socket
import ssl
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from PIL import ExifTags, Image

from tests.device.hall.halls import children
from tests.device.table.processes import running
from wallwatch_device.cli.serve import SAMPLE
from wallwatch_device.media.files.pictures import MAX_MEGAPIXELS
from wallwatch_device.media.files.video import Video

MOST_MB = 1400
"""Of a 2 GB Pi. The rest is for the system and the display's browser."""
PHOTOGRAPHS, PHONES, STRANGERS = 8, 30, 300


def frames():
    with Video(SAMPLE) as video:
        yield from (frame.image() for frame in video.frames())


def photograph(kind, megapixels):
    """On its side and progressive, which cost the most to read."""
    side, saved, turned = int(megapixels**0.5 * 1000), io.BytesIO(), Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    picture = Image.fromarray(next(frames())[::8, ::8]).resize((side, side))
    quick = {"method": 0, "compress_level": 1, "enc_params": {"preset": "ultrafast"}}
    picture.save(saved, kind, exif=turned, progressive=True, subsampling=0, **quick)
    return saved.getvalue()


def recording(width):
    saved = io.BytesIO()
    with av.open(saved, "w", "matroska") as container:
        stream = container.add_stream("libx264", 10, {"preset": "ultrafast", "refs": "4", "bf": "2"})
        stream.width, stream.height = width, width * 9 // 16
        for image in islice(frames(), 20):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode(None))
    return saved.getvalue()


def endless_clip(path):
    with av.open(SAMPLE) as source, av.open(path, "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in (packet for packet in source.demux(video=0) if packet.size):
            packet.stream = stream
            copy.mux(packet)
    path.write_bytes(path.read_bytes() * 30)
    return path


def resident_mb(pid):
    with suppress(OSError, StopIteration):  # It has just ended.
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        own_kb = next(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
        return own_kb / 1000 + sum(map(resident_mb, children(pid)))
    return 0.0


def stalled(port, number):
    unchecked = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
    address = (f"127.0.1.{1 + number % 30}", 0)
    line = unchecked.wrap_socket(socket.create_connection(("127.0.0.1", port), 60, address))
    line.sendall(b"G")
    return line


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--format", default="JPEG")
    parser.add_argument("--video-width", type=int, default=7680)
    options = parser.parse_args()
    largest, usual = (photograph(options.format, megapixels) for megapixels in (MAX_MEGAPIXELS, 13))
    video = recording(options.video_width)
    with TemporaryDirectory() as folder, ExitStack() as stack:
        clip = endless_clip(Path(folder, "table.ts"))
        table = stack.enter_context(running("serve", "--camera", clip, "--port", 0, "--data", folder))
        api, over = table.api, False
        api.timeout = 600
        time.sleep(5)
        quiet_mb = peak_mb = resident_mb(table.popen.pid)

        def aim():
            while not over:
                api.get("camera/picture.jpg").raise_for_status()
                api.get("camera/aim").raise_for_status()
                time.sleep(1)

        def check_sets(picture):
            with ThreadPoolExecutor(PHOTOGRAPHS) as pool:
                answers = pool.map(lambda _: api.post("set/check", content=picture), range(PHOTOGRAPHS))
                return Counter(answer.status_code for answer in answers)

        def review():
            api.post("reviews", content=video).raise_for_status()
            beside = check_sets(largest) + check_sets(usual)
            while (latest := table.get("reviews")["reviews"][0])["state"] in ("waiting", "running"):
                time.sleep(1)
            return latest["state"], dict(beside), *latest["messages"]

        for number in range(STRANGERS):
            stack.enter_context(stalled(api.base_url.port, number))
        with ThreadPoolExecutor(PHONES + 2) as pool:
            phones = [pool.submit(aim) for _ in range(PHONES)]
            checks = pool.submit(check_sets, largest)
            reviewed = pool.submit(lambda: checks.result() and review())
            health = Counter()
            while not (checks.done() and reviewed.done()):
                health[api.get(f"{table.url}healthz").status_code] += 1
                for _ in range(10):
                    peak_mb = max(peak_mb, resident_mb(table.popen.pid))
                    time.sleep(0.05)
            over = True
        for phone in phones:
            phone.result()
        kept_mb = resident_mb(table.popen.pid)
    print(f"Set checks: {dict(checks.result())}. Review: {reviewed.result()}. Health: {dict(health)}")
    print(f"{quiet_mb:.0f} MB before, {peak_mb:.0f} MB at the peak, {kept_mb:.0f} MB after")
    return peak_mb > MOST_MB


if __name__ == "__main__":
    sys.exit(main())
