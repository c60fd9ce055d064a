"""Many tables play whole hands at once, through a real hall and Mosquitto on 127.0.0.1.

python -m tests.benchmarks.hall_load [--tables 100] [--faults 100] [--pace 1.5] [--events N] [--no-kills]

Each table is the real checker, store and link, fed from a random hand instead of a camera. First, with a
browser on the hall's page, it times each finding from the event that causes it to its card on the page. Then
it deals again while it kills the broker, the hall and the tables, and compares every store with the hall's.
"""

import argparse
import json
import math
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

import msgspec

from tests.device.hall.halls import mosquitto_of
from tests.device.table.processes import running
from tests.device.table.serving import BROKEN_S, DISCARDED_S, TOKEN, WALL, deal
from tests.device.watching import LAG_S, ScriptedWatcher
from wallwatch_device.replay import Pipeline
from wallwatch_device.store.database import Database
from wallwatch_device.store.store import Search, Store
from wallwatch_device.table.link import Link
from wallwatch_device.table.service import Table
from wallwatch_device.web.link.joining import Address
from wallwatch_engine import RULESETS, Checker
from wallwatch_engine.acting import random_hand
from wallwatch_engine.acts import MISTAKES

LIMIT_MS = 300
MOST_IN_A_PROCESS = 100
HANDS = 30
IN_PLAY = ("draw-tile", "play-turn", "discard-without-draw")
_NOTE_CARDS = """() => {
    window.shownAt = {};
    let asked, answered;
    const plain = fetch;
    window.fetch = async (url, options) => {
        const began = Date.now();
        const response = await plain(url, options);
        if (String(url).includes("/findings?")) [asked, answered] = [began, Date.now()];
        return response;
    };
    new MutationObserver(() => {
        for (const picture of document.querySelectorAll("article img[src*='/before.jpg']")) {
            shownAt[picture.src.split("/").at(-2)] ??= [asked, answered, Date.now()];
        }
    }).observe(document.querySelector("main"), { childList: true, subtree: true });
}"""


def hand(luck, rule):
    """A whole hand with an event each second, and when its mistake is made."""
    mistake = rule and luck.choice([name for name, broken in MISTAKES.items() if broken == rule])
    acts = random_hand(RULESETS[WALL], luck, mistake, weights={"win": 0, "kong": 0.02, "pung": 0.05})
    events = [msgspec.to_builtins(act.at(t)) for t, act in enumerate(acts, 1)]
    return events, next((t for t, act in enumerate(acts, 1) if act.name == mistake), None)


def whole_hands(options):
    """For each table, its log and the second at which its timed part starts.

    A quarter of the faults are wrong breaks, which come together. The others come in play.
    """
    luck = random.Random(1)
    rules = {
        rule: [hand(luck, rule) for _ in range(HANDS // 4)] for rule in ("break-position", *IN_PLAY, None)
    }
    faulty = set(luck.sample(range(options.tables), options.faults))
    for n in range(options.tables):
        events, wrong_s = luck.choice(
            rules[luck.choice(("break-position", *IN_PLAY)) if n in faulty else None]
        )
        if not options.events:
            yield events, 0
        else:
            during_s = wrong_s or luck.randrange(len(events))
            yield events, max(0, during_s - luck.randrange(options.events - 4))


def cpu_s(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def play_tables(folder, first, count, hall, code):
    """A process of tables. Each line of input gives all of them a log, and the next says when to start."""
    tables = [Table(Path(folder, str(n)), None) for n in range(first, first + count)]
    for n, table in enumerate(tables, first):
        link = Link(table, "127.0.0.1", lambda: None)
        if not link.membership:
            table.change_settings({"name": str(n)})
            link.join(code, Address.read(hall))
        link.start()
    print("ready", flush=True)
    for line in sys.stdin:
        logs, pipelines = json.loads(line), []
        for table, (log, skipped_s) in zip(tables, logs, strict=True):
            table.scribe.interrupt()
            pipelines.append(Pipeline(ScriptedWatcher(log), Checker(RULESETS[WALL])))
            table.scribe.note(pipelines[-1], pipelines[-1].step(skipped_s, lambda: None), skipped_s)
        print("ready", flush=True)
        start, pace, steps = json.loads(sys.stdin.readline())
        offsets = sorted(random.Random(f"{first} {start}").random() for _ in tables)
        raised_at = {}
        for step in range(1, steps):
            for table, pipeline, (_, skipped_s), offset in zip(tables, pipelines, logs, offsets, strict=True):
                time.sleep(max(0.0, start + (step + offset) * pace - time.time()))
                fed_at, t = time.time(), skipped_s + step
                for _, case in table.scribe.note(pipeline, pipeline.step(t, lambda: None), t):
                    if case.needs_ruling and case.severity == "fault":
                        raised_at[case.id] = 1000 * fed_at, 1000 * time.time()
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

    def play(self, logs, pace, steps):
        for process, (_, first, count, *_) in zip(self.processes, self._orders, strict=True):
            print(json.dumps(logs[first - 1 : first - 1 + count]), file=process.stdin, flush=True)
        self.answers()
        start = time.time() + 3
        for process in self.processes:
            print(json.dumps([start, pace, steps]), file=process.stdin, flush=True)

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

    logs = list(whole_hands(options))
    steps = options.events or max(len(log) for log, _ in logs) + 3
    parts = {"hall": [hall.popen.pid], "broker": [mosquitto_of(hall.popen.pid)]}
    parts["tables"] = [process.pid for process in tables.processes]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": 390, "height": 844}, extra_http_headers={"authorization": f"Bearer {TOKEN}"}
        )
        page.goto(f"{hall.referee_url}#findings")
        page.get_by_text("Nothing waits for a ruling.").wait_for(timeout=120_000)
        page.evaluate(_NOTE_CARDS)
        tables.play(logs, options.pace, steps)
        began, before = time.monotonic(), {name: sum(map(cpu_s, pids)) for name, pids in parts.items()}
        raised_at = {id: at for answer in tables.answers() for id, at in json.loads(answer).items()}
        took_s, load = time.monotonic() - began, os.getloadavg()[0]
        used = {name: sum(map(cpu_s, pids)) - before[name] for name, pids in parts.items()}
        wait_for(lambda: raised_at.keys() <= page.evaluate("shownAt").keys(), 20)
        shown_at = page.evaluate("shownAt")
    times = [[*at, *shown_at.get(id, [math.inf] * 3)] for id, at in raised_at.items()]

    def spread(first, last):
        delays = sorted(each[last] - each[first] for each in times)
        return delays[len(delays) // 2], delays[-(-99 * len(delays) // 100) - 1]

    print(
        f"{options.tables} tables, hands of {sum(len(log) for log, _ in logs) // len(logs)} events,", end=" "
    )
    print(f"{len(times)} findings. Median and 99th percentile:")
    for n, name in enumerate(("stored at the table", "until the page asks", "the hall answers", "drawn")):
        print("  {}: {:.0f} ms, {:.0f} ms".format(name, *spread(n, n + 1)))
    print("  from the event to the page: {:.0f} ms, {:.0f} ms".format(*spread(0, -1)))
    print(
        f"CPU in {took_s:.0f} s:",
        ", ".join(f"{name} {seconds:.1f} s" for name, seconds in used.items()),
        end="",
    )
    print(f"; load {load:.1f} on {os.cpu_count()} cores", flush=True)
    return spread(0, -1)[1] <= LIMIT_MS


def contents(folder):
    """The deals of a stopped table or hall, as a list, so that a double would show."""
    with closing(Database(folder)) as database:
        return [(d.id, d.seen, d.cases, d.entries, d.finished) for d in Store(database).every(Search())]


def measure(folder, options):
    count, pace = options.tables, options.pace
    with ExitStack() as tables_stack, ExitStack() as hall_stack:

        def start_hall(port):
            hall_stack.close()
            return hall_stack.enter_context(
                running("hall", "--data", folder / "hall", "--port", port, "--rules", WALL)
            )

        hall = start_hall(0)
        code = hall.popen.stdout.readline().split()[-1]
        tables = tables_stack.enter_context(closing(Tables(folder, count, hall.url, code)))
        wait_for(lambda: everyone_heard(hall, count))
        quick = time_findings(hall, tables, options)

        if options.no_kills:
            return quick
        tables.play([(deal(9 if n % 4 else 10), 0) for n in range(count)], pace, DISCARDED_S + 3)
        time.sleep(3 + (BROKEN_S + LAG_S + 0.5) * pace)
        os.kill(mosquitto_of(hall.popen.pid), signal.SIGKILL)
        ruled = [finding["id"] for finding in hall.get("findings")["findings"][:50]]
        for id in ruled:
            hall.api.post(
                f"findings/{id}/ruling", json={"decision": "confirmed", "note": "once"}
            ).raise_for_status()
        time.sleep(4 * pace)
        hall = start_hall(urlsplit(hall.url).port)
        time.sleep(4 * pace)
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
    rulings = sorted(entry.subject for *_, entries, _ in at_tables for entry in entries)
    same, once = at_hall == at_tables, rulings == sorted(ruled)
    print(
        f"After kills of the broker, the hall and half of the tables: {len(at_tables)} deals with",
        f"{sum(len(seen.events) for _, seen, *_ in at_tables)} events at the tables,",
        f"{len(at_hall)} deals at the hall, {'all the same' if same else 'NOT THE SAME'};",
        f"{len(ruled)} rulings given, {len(rulings)} at the tables.",
        f"All showed as silent {silent_s:.1f} s after they were killed; load {os.getloadavg()[0]:.1f}",
    )
    return quick and same and once and silent_s <= 15


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--faults", type=int, default=100, help="tables that make a mistake")
    parser.add_argument("--pace", type=float, default=1.5, help="seconds between a table's events")
    parser.add_argument("--events", type=int, help="play only so many, from anywhere in each hand")
    parser.add_argument("--no-kills", action="store_true")
    parser.add_argument("--play", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.play:
        sys.exit(play_tables(*options.play))
    with TemporaryDirectory() as data:
        sys.exit(not measure(Path(data), options))
