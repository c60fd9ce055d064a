"""Many tables deal at once, through a real hall and Mosquitto on 127.0.0.1.

python -m tests.benchmarks.hall_load [--tables 100] [--deals 4] [--faults 25] [--pace 1] [--events 23]

Each table is the real checker, store and link, fed from an event log instead of a camera. First, with a
browser on the hall's page, it times each finding from the event that causes it to its card on the page. Then
it deals again while it kills the broker, the hall and the tables, and compares every store with the hall's.
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from tests.device.hall.halls import mosquitto_of
from tests.device.table.processes import running
from tests.device.table.serving import BROKEN_S, TOKEN, deal
from tests.device.watching import LAG_S, ScriptedWatcher
from wallwatch_device.replay import Pipeline
from wallwatch_device.store.database import Database
from wallwatch_device.store.store import Search, Store
from wallwatch_device.table.link import Link
from wallwatch_device.table.service import Table
from wallwatch_device.web.link.joining import Address
from wallwatch_engine import Checker

LIMIT_MS = 300
MOST_IN_A_PROCESS = 100
_NOTE_CARDS = """() => {
    window.shownAt = {};
    new MutationObserver(() => {
        for (const link of document.querySelectorAll("article a[href^='#deal/']")) {
            shownAt[link.hash.slice(6)] ??= Date.now();
        }
    }).observe(document.querySelector("main"), { childList: true, subtree: true });
}"""


def play_tables(folder, first, count, hall, code):
    """A process of tables. Each line of input starts a deal at all of them, within one event's time."""
    tables = [Table(Path(folder, str(n)), None) for n in range(first, first + count)]
    for n, table in enumerate(tables, first):
        link = Link(table, "127.0.0.1", lambda: None)
        if not link.membership:
            table.change_settings({"name": str(n)})
            link.join(code, Address.read(hall))
        link.start()
    print("ready", flush=True)
    for line in sys.stdin:
        start, pace, events, faulty_every = json.loads(line)
        pipelines = []
        for n, table in enumerate(tables, first):
            table.scribe.interrupt()
            log = [*deal(9 if n % faulty_every else 10)[: events + 1], {"t": events + 1, "event": "end"}]
            pipelines.append(Pipeline(ScriptedWatcher(log), Checker(table.store.settings.ruleset())))
        offsets = sorted(random.Random(f"{first} {start}").random() for _ in tables)
        raised_at = {}
        for t in range(events + 3):
            for table, pipeline, offset in zip(tables, pipelines, offsets, strict=True):
                time.sleep(max(0.0, start + (t + offset) * pace - time.time()))
                fed_at = time.time()
                for deal_id, _ in table.scribe.note(pipeline, pipeline.step(t, lambda: None), t):
                    raised_at.setdefault(deal_id, fed_at)
        print(json.dumps(raised_at), flush=True)


class Tables:
    def __init__(self, folder, count, hall, code):
        size = min(MOST_IN_A_PROCESS, -(-count // 2))
        self._orders = [
            (str(folder), n, min(size, count + 1 - n), hall, code) for n in range(1, count + 1, size)
        ]
        self.processes = [self._start(n) for n in range(len(self._orders))]
        self.answers()

    def _start(self, n):
        command = [sys.executable, "-m", __spec__.name, "--play", json.dumps(self._orders[n])]
        # Tables are other machines, so the scheduler must not count their work against the hall.
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
        )

    def deal(self, options, faulty_every):
        start = time.time() + 1
        for process in self.processes:
            print(
                json.dumps([start, options.pace, options.events, faulty_every]),
                file=process.stdin,
                flush=True,
            )

    def answers(self):
        return [process.stdout.readline() for process in self.processes]

    def kill_and_restart(self, n):
        with self.processes[n] as process:
            process.kill()
        self.processes[n] = self._start(n)

    def close(self):
        for process in self.processes:
            with process:
                process.kill()


def wait_for(condition, most_s=180):
    began = time.monotonic()
    while not condition() and time.monotonic() - began < most_s:
        time.sleep(0.5)
    return time.monotonic() - began


def everyone_heard(hall, count):
    return hall.get("status")["tables"] == {"joined": count, "silent": 0, "unwatched": count}


def time_findings(hall, tables, options):
    from playwright.sync_api import sync_playwright

    delays = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": 390, "height": 844}, extra_http_headers={"authorization": f"Bearer {TOKEN}"}
        )
        page.goto(f"{hall.referee_url}#findings")
        page.get_by_text("Nothing waits for a ruling.").wait_for(timeout=120_000)
        page.evaluate(_NOTE_CARDS)
        for _ in range(options.deals):
            tables.deal(options, max(1, options.tables // options.faults))
            raised_at = {id: at for answer in tables.answers() for id, at in json.loads(answer).items()}
            wait_for(lambda ids=raised_at: ids.keys() <= page.evaluate("shownAt").keys(), 60)
            shown_at = page.evaluate("shownAt")
            delays += [shown_at.get(id, float("inf")) - 1000 * at for id, at in raised_at.items()]
    delays.sort()
    p99 = delays[-(-99 * len(delays) // 100) - 1]
    print(
        f"{options.tables} tables, {len(delays)} findings, from the event to the page:",
        f"median {delays[len(delays) // 2]:.0f} ms, 99th percentile {p99:.0f} ms,",
        f"slowest {delays[-1]:.0f} ms;",
        f"load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores",
        flush=True,
    )
    return p99 <= LIMIT_MS


def contents(folder):
    """The deals of a stopped table or hall, as a list, so that a double would show."""
    with closing(Database(folder)) as database:
        return [(d.id, d.seen, d.cases, d.finished) for d in Store(database).every(Search())]


def measure(folder, options):
    count, pace = options.tables, options.pace
    with ExitStack() as tables_stack, ExitStack() as hall_stack:

        def start_hall(port):
            hall_stack.close()
            return hall_stack.enter_context(running("hall", "--data", folder / "hall", "--port", port))

        hall = start_hall(0)
        code = hall.popen.stdout.readline().split()[-1]
        tables = tables_stack.enter_context(closing(Tables(folder, count, hall.url, code)))
        wait_for(lambda: everyone_heard(hall, count))
        quick = time_findings(hall, tables, options)

        tables.deal(options, 4)
        time.sleep(1 + (BROKEN_S + LAG_S + 0.5) * pace)
        os.kill(mosquitto_of(hall.popen.pid), signal.SIGKILL)
        ruled = [finding["id"] for finding in hall.get("findings")["findings"][:50]]
        for id in ruled:
            hall.api.post(
                f"findings/{id}/ruling", json={"decision": "confirmed", "note": "once"}
            ).raise_for_status()
        time.sleep(options.events / 6 * pace)
        hall = start_hall(urlsplit(hall.url).port)
        time.sleep(options.events / 6 * pace)
        for n in range(0, len(tables.processes), 2):
            tables.kill_and_restart(n)
        tables.answers()

        def caught_up():
            tiles = hall.get("tables")["tables"]
            return not any(tile["silent"] or tile["unsent_rulings"] for tile in tiles)

        wait_for(caught_up)
        time.sleep(10)
        tables.close()
        silent_s = wait_for(lambda: hall.get("status")["tables"]["silent"] == count)

    at_hall = sorted(contents(folder / "hall"), key=lambda found: found[0])
    at_tables = sorted(
        (d for n in range(1, count + 1) for d in contents(folder / str(n))), key=lambda found: found[0]
    )
    rulings = sorted(case.id for _, _, cases, _ in at_tables for case in cases for _ in case.rulings)
    same, once = at_hall == at_tables, rulings == sorted(ruled)
    print(
        f"After kills of the broker, the hall and half of the tables: {len(at_tables)} deals with",
        f"{sum(len(seen.events) for _, seen, _, _ in at_tables)} events at the tables,",
        f"{len(at_hall)} deals at the hall, {'all the same' if same else 'NOT THE SAME'};",
        f"{len(ruled)} rulings given, {len(rulings)} at the tables.",
        f"All showed as silent {silent_s:.1f} s after they were killed; load {os.getloadavg()[0]:.1f}",
    )
    return quick and same and once and silent_s <= 15


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--deals", type=int, default=4, help="timed ones")
    parser.add_argument("--faults", type=int, default=25, help="tables that break the wall wrongly in each")
    parser.add_argument("--pace", type=float, default=1.0, help="seconds between a table's events")
    parser.add_argument("--events", type=int, default=23, help="in a deal: 23 reach the first discard")
    parser.add_argument("--play", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.play:
        sys.exit(play_tables(*options.play))
    with TemporaryDirectory() as data:
        sys.exit(not measure(Path(data), options))
