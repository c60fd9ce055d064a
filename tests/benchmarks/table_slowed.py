"""Plays clips through `wallwatch serve`, held to four cores of a quarter and of a tenth of the speed.

python -m tests.benchmarks.table_slowed [--core-ms 3.5] CLIP...

Each clip holds one deal, with its truth in NAME.json beside it. At a quarter, the verdict and every finding
must be right, and each alert on the display's stream within 3 s. At a tenth the deal may be unverified, but
no alert may be false and no fault may pass.

A Pi's camera module needs no decoding, so the clip is first unpacked to raw frames, which takes 31 MB of
memory for each second of 1080p.
"""

import argparse
import json
import math
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import av

from tests.benchmarks.table_holding import CORES, cpu_s, held, waited_s
from tests.device.table.processes import running

LIMIT_S = 3.0
QUARTER, TENTH = 0.25, 0.1


@dataclass
class Run:
    deals: list
    shown_s: dict
    """When each rule and seat was first on the display, on the clip's timeline."""
    dropped: int
    busy: float
    """The share of its allowance that the service used."""
    waited_s: float


def ffmpeg_s(clip, *output):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-threads", "1", "-i", clip, *output], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def serve(frames, truth, share):
    with (
        TemporaryDirectory() as data,
        running("serve", "--camera", frames, "--data", data, "--port", 0, "--rules", truth["rules"]) as table,
    ):
        # Alerts that only the referee would get are timed on the display too.
        alerts = {fault["rule"]: "table" for fault in truth["findings"]}
        table.api.patch("settings", json={"alerts": alerts}).raise_for_status()
        pid, shown_s = table.popen.pid, {}
        began, before_s, waited_before_s = time.monotonic(), cpu_s(pid), waited_s(pid)
        with held(pid, share), table.api.stream("GET", "table/stream") as stream:
            for state in (json.loads(line.removeprefix("data:")) for line in stream.iter_lines() if line):
                for alert in state["alerts"]:
                    shown_s.setdefault((alert["rule"], alert["seat"]), time.monotonic() - table.started)
                if state["camera"] == "ended":
                    break
        busy = (cpu_s(pid) - before_s) / (time.monotonic() - began) / share / CORES
        dropped = table.get("status")["camera"]["dropped"]
        return Run(table.get("deals")["deals"], shown_s, dropped, busy, waited_s(pid) - waited_before_s)


def is_same(fault, rule, seat):
    return rule == fault["rule"] and fault["seat"] in (None, seat)


def judge(truth, run):
    """What must never happen, what fell short, and the delay of each alert that was due."""
    raised = [finding for deal in run.deals for finding in deal["findings"] + deal["withdrawn"]]
    short, delays = [], []
    mended = [{"rule": "break-position", "seat": None, "resolved": True}] * truth["mended"]
    for fault in truth["findings"] + mended:
        same = [f for f in raised if is_same(fault, f["rule"], f["seat"])]
        if not same:
            short.append(f"missed {fault['rule']}")
            continue
        raised.remove(same[0])
        if same[0]["resolved"] != fault.get("resolved", False):
            short.append(f"{fault['rule']} is {'' if same[0]['resolved'] else 'not '}taken as mended")
        if "t" in fault:
            times = (t for (rule, seat), t in run.shown_s.items() if is_same(fault, rule, seat))
            delays.append(min(times, default=math.inf) - fault["t"])
    wrong = [
        f"FALSE ALERT {f['rule']} at {f['time_s']} s"
        for f in raised
        if f["rule"] not in truth["also_allowed"]
    ]
    verdicts = [deal["verdict"] for deal in run.deals]
    if {"correct", "fault"} & set(verdicts) - {truth["verdict"]}:
        wrong.append("WRONG VERDICT")
    if verdicts != [truth["verdict"]]:
        short.append(f"the truth is {truth['verdict']}")
    else:
        short += [f"wrong {key}" for key in ("east", "break") if truth[key] not in (None, run.deals[0][key])]
    if max(delays, default=0) > LIMIT_S:
        short.append("late")
    return wrong, short, delays


def measure(clip, speeds, core_ms):
    truth = json.loads(clip.with_suffix(".json").read_text())
    with av.open(clip) as file:
        count = file.streams.video[0].frames
    frame_ms = 1000 * ffmpeg_s(clip, "-f", "null", "-") / count
    print(f"{clip.name}: ffmpeg decodes a frame in {frame_ms:.1f} ms")
    passed = True
    # On a disk, so many bytes would hold up the store's own writes.
    with TemporaryDirectory(dir="/dev/shm") as folder:
        ffmpeg_s(clip, frames := Path(folder, "frames.y4m"))
        for speed in speeds:
            share = speed * frame_ms / (core_ms or frame_ms)
            if share > 1:
                sys.exit(f"this machine is too slow to stand for {speed:g} of that core")
            run = serve(frames, truth, share)
            wrong, short, delays = judge(truth, run)
            passed &= not wrong and (not short or speed < QUARTER)
            outcome = [
                ", ".join(" ".join([deal["verdict"], *deal["unverified"]]) for deal in run.deals)
                or "no deal",
                *(f"alert after {delay:.2f} s" for delay in delays),
                *wrong,
                *short,
            ]
            print(
                f"  at {speed:g}, {share:.0%} of a core here: {'; '.join(outcome)}\n"
                f"    {run.dropped / count:.0%} of frames dropped; {run.busy:.0%} busy;",
                f"{run.waited_s:.1f} s spent waiting for a core",
                flush=True,
            )
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clips", nargs="+", type=Path)
    parser.add_argument("--speed", type=float, action="append", help="instead of a quarter and a tenth")
    parser.add_argument(
        "--core-ms", type=float, help="speeds are of a core that decodes a frame in this time"
    )
    asked = parser.parse_args()
    passed = [measure(clip, asked.speed or (QUARTER, TENTH), asked.core_ms) for clip in asked.clips]
    sys.exit(not all(passed))
