"""Feeds the whole table service at full speed, and compares its memory after a tenth with that at the end.

python -m tests.benchmarks.table_memory [--minutes 150] [CLIP...]

The real watcher sees the clips, of 10 frames a second, over and over. With none, deals are recited.
"""

import argparse
import math
import resource
import sys
import threading
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from tests.benchmarks.reciting import EndlessWatcher, LoopCamera
from tests.device.table.serving import TOKEN
from wallwatch_device.cli.process import save_cpu
from wallwatch_device.cli.serve import SAMPLE
from wallwatch_device.store.store import Search
from wallwatch_device.table.service import Table
from wallwatch_device.table.site import Site
from wallwatch_device.web.addresses import listen


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def follow(url):
    with httpx.stream("GET", url, headers={"authorization": f"Bearer {TOKEN}"}, timeout=None) as stream:
        for _ in stream.iter_lines():
            pass


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=150)
    parser.add_argument("clips", nargs="*", type=Path)
    options = parser.parse_args()
    real, seconds = bool(options.clips), options.minutes * 60
    save_cpu()
    samples = []
    with TemporaryDirectory() as folder:
        camera = LoopCamera(real, seconds, clips=options.clips or [SAMPLE])
        table = Table(Path(folder), camera, None if real else EndlessWatcher)
        table.games.start()
        site = Site(table, listen("127.0.0.1", 0), TOKEN)
        service = threading.Thread(target=site.run)
        service.start()
        threading.Thread(target=follow, args=(f"{site.url}/api/v1/table/stream",), daemon=True).start()
        while table.camera_state != "ended":
            samples.append((table.scribe.t, resident_mb()))
            time.sleep(0.5)  # or the samples themselves would be the growth
        deals = sorted((deal.report for deal in table.store.every(Search())), key=lambda deal: deal.start_s)
        films = len(list(Path(folder).rglob("*.mp4")))
        site.stop()
        service.join()
    # Each figure is a median over five minutes, since an encoder comes and goes with each deal.
    early, late = (median(mb for t, mb in samples if at - 300 < t <= at) for at in (seconds / 10, seconds))
    last_s = deals[-1].start_s if deals else -math.inf
    print(
        f"{len(deals)} deals, the last at {last_s:.0f} s; {films} filmed; {time.process_time():.0f} s of CPU"
    )
    print(f"{early:.1f} MB after a tenth, {late:.1f} MB at the end: {late / early - 1:+.1%}")
    judged = [(deal.verdict, *(found.rule for found in deal.findings), deal.play) for deal in deals]
    for outcome in dict.fromkeys(judged):
        print(*outcome, "in deals", *(n for n, each in enumerate(judged, 1) if each == outcome))
    return late > 1.05 * early or last_s < seconds - 300


if __name__ == "__main__":
    sys.exit(main())
