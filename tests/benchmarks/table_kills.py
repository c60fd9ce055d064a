"""Kills the table service at random moments, and checks that all it had shown is still there.

python -m tests.benchmarks.table_kills [--kills 50] [--watcher scripted|real] [--longest-s 2.5]
"""

import argparse
import json
import os
import random
import sqlite3
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.benchmarks.reciting import EndlessWatcher, LoopCamera
from tests.device.table.processes import running
from tests.device.table.serving import TOKEN, WALL
from wallwatch_device.table.service import Table
from wallwatch_device.table.site import Site
from wallwatch_device.web.addresses import listen
from wallwatch_engine import Checker
from wallwatch_engine.events import Revise

SPEED = 25
REVISED = "revised.jsonl"


def noting_revisions(path):
    """The watcher may take an event back. That is no loss, so it is noted here before it is stored."""
    feed = Checker.feed

    def noted(checker, event, now=None):
        if isinstance(event, Revise) and checker.current:
            kept = {(type(each), each.t) for each in event.events}
            with path.open("a") as file:
                for gone in (each for each in checker.current.events if (type(each), each.t) not in kept):
                    print(json.dumps([os.getpid(), gone.__struct_config__.tag, gone.t]), file=file)
        return feed(checker, event, now)

    Checker.feed = noted


def serve(folder, real):
    noting_revisions(folder / REVISED)
    camera = LoopCamera(real, speed=float("inf") if real else SPEED)
    site = Site(Table(folder, camera, None if real else EndlessWatcher), listen("127.0.0.1", 0), TOKEN)
    print(site.url + "/", site.url + "/", sep="\n", flush=True)
    site.run()


def revised_by(pid, path):
    lines = map(json.loads, path.read_text().splitlines() if path.exists() else ())
    return {(kind, t) for process, kind, t in lines if process == pid}


def facts(deals):
    for deal in deals:
        yield "deal", deal["id"]
        # By kind and time, since the camera may still rename the seats.
        seen = (deal["original"] or deal)["events"]
        yield from (("event", deal["id"], e["event"], e["t"]) for e in seen if e["event"] != "end")
        yield from ((entry["kind"], entry["id"], entry["note"]) for entry in deal["entries"])
        yield from (("finding", finding["id"]) for finding in deal["findings"] + deal["withdrawn"])


class Witness:
    """Reads the display and the referee's lists, and rules, until the service dies."""

    def __init__(self, luck):
        self.shown = set()
        self.clock = None
        self._luck = luck

    def follow(self, table):
        with suppress(httpx.TransportError):
            while True:
                display = table.get("table")
                self.clock = display["game"]["left_s"], time.monotonic()
                self.shown |= {("finding", alert["id"]) for alert in display["alerts"]}
                deals = table.get("deals", limit=2)["deals"]
                self.shown.update(facts(deals))
                if deals and self._luck.random() < 0.15:
                    self._act(table, deals[-1])
                time.sleep(0.05)

    def _act(self, table, deal):
        asked = {"note": str(self._luck.random()), "version": deal["version"]}
        throws = [event for event in deal["events"] if event["event"] == "throw"]
        if deal["findings"]:
            finding = deal["findings"][0]
            asked |= {"decision": "confirmed", "version": finding["version"]}
            if (answer := table.api.post(f"findings/{finding['id']}/ruling", json=asked)).is_success:
                self.shown.add(("ruling", answer.json()["rulings"][-1]["id"], asked["note"]))
        elif throws:
            asked |= {"event": throws[0], "values": {"dice": [2, 2]}}
            if (answer := table.api.post(f"deals/{deal['id']}/corrections", json=asked)).is_success:
                self.shown.update(facts([answer.json()]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--watcher", choices=("scripted", "real"), default="scripted")
    parser.add_argument(
        "--longest-s", type=float, default=2.5, help="of one life; try 8 with the real watcher"
    )
    parser.add_argument("--serve", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--host", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        return serve(options.serve, options.watcher == "real")

    moments, witness = random.Random(1), Witness(random.Random(2))
    lost, clock_errors = set(), [0.0]
    program = (sys.executable, "-m", __spec__.name)
    with TemporaryDirectory() as folder:
        for life in range(options.kills + 1):
            with running("--serve", folder, "--watcher", options.watcher, program=program) as table:
                if life == 0:
                    table.api.patch("settings", json={"rules": WALL}).raise_for_status()
                    table.api.post("game/start", json={}).raise_for_status()
                lost |= witness.shown - set(facts(table.get("export.json")["deals"]))
                if witness.clock:
                    left_s, at = witness.clock
                    due_s = table.get("table")["game"]["left_s"] + time.monotonic() - at
                    clock_errors.append(abs(due_s - left_s))
                if life < options.kills:
                    threading.Timer(moments.uniform(0, options.longest_s), table.popen.kill).start()
                    before = set(witness.shown)
                    witness.follow(table)
                    revised = revised_by(table.popen.pid, Path(folder, REVISED))
                    witness.shown -= {
                        f for f in witness.shown - before if f[0] == "event" and f[2:] in revised
                    }
        with closing(sqlite3.connect(Path(folder, "wallwatch.sqlite"))) as store:
            (integrity,) = store.execute("PRAGMA integrity_check").fetchone()
    kinds = [fact[0] for fact in witness.shown]
    print(f"{options.kills} kills, {options.watcher} watcher. Shown:", end=" ")
    print(", ".join(f"{kinds.count(kind)} {kind}s" for kind in sorted(set(kinds))))
    print(f"Lost: {len(lost)}. Worst clock error: {max(clock_errors):.1f} s. Store: {integrity}.", *lost)
    return bool(lost) or max(clock_errors) > 1 or integrity != "ok" or "finding" not in kinds


if __name__ == "__main__":
    sys.exit(main())
