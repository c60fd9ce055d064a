"""Plays clips through `wallwatch serve`: how soon is the alert up, and does a replay agree?

python -m tests.benchmarks.table_delay [CLIP...]

A clip's faults are read from NAME.json beside it: {"rules": "mcr", "findings": [{"rule": ..., "t": ...}]}.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.device.table.processes import WALLWATCH, running
from wallwatch_device.cli.serve import SAMPLE
from wallwatch_engine import RULES

LIMIT_S = 2.5
SAMPLE_TRUTH = {"rules": "mcr", "findings": [{"rule": "break-position", "t": 12.5}]}


def outcome(deals):
    return [
        (deal["verdict"], deal["east"], deal["break"], [(f["rule"], f["time_s"]) for f in deal["findings"]])
        for deal in deals
    ]


def cpu_s(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(clip):
    truth = SAMPLE_TRUTH if clip == SAMPLE else json.loads(clip.with_suffix(".json").read_text())
    rules = ("--rules", truth["rules"])
    first_shown = {}
    with (
        TemporaryDirectory() as data,
        running("serve", "--camera", clip, "--data", data, "--port", 0, *rules) as table,
    ):
        while (shown := table.get("table"))["camera"] != "ended":
            for alert in shown["alerts"]:
                first_shown.setdefault(alert["rule"], time.monotonic() - table.started)
            time.sleep(0.05)
        live, dropped, cost_s = (
            table.get("deals")["deals"],
            table.get("status")["camera"]["dropped"],
            cpu_s(table.popen.pid),
        )
    replay = subprocess.run([*WALLWATCH, "replay", clip, "--json", *rules], capture_output=True)
    equal = outcome(live) == outcome(json.loads(replay.stdout)["deals"])
    told = [fault for fault in truth["findings"] if RULES[fault["rule"]].audience == "table"]
    delays = {fault["rule"]: first_shown.get(fault["rule"], math.inf) - fault["t"] for fault in told}
    timings = ", ".join(f"{rule} shown after {delay:.2f} s" for rule, delay in delays.items())
    print(
        f"{clip.name}: {timings or 'no fault'};",
        f"live {'equals' if equal else 'DIFFERS FROM'} replay; {dropped} frames dropped;",
        f"{cost_s:.1f} s of CPU; load {os.getloadavg()[0]:.1f}",
    )
    return equal and delays.get("break-position", 0) <= LIMIT_S


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="*", type=Path, default=[SAMPLE])
    passed = [measure(clip) for clip in parser.parse_args().clips]
    sys.exit(not all(passed))
