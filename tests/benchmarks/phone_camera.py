"""Plays clips through Chromium's fake camera into `wallwatch serve --camera phone`, and watches the display.

python -m tests.benchmarks.phone_camera CLIP[:LINK]...

A clip's truth is in NAME.json beside it. With no LINK, every fault must be on the display within 3 s.
LINK is `800` for an uplink of so many kbit/s with 150 ms of latency, or `12-15,30-31` for the seconds in
which it is cut. Then the deal may be unverified, but no alert may be false and no fault may pass.
"""

import argparse
import json
import os
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.benchmarks.table_slowed import Run, judge
from tests.browser.phones import phone, unpack
from tests.device.table.processes import running

LEAD_S = 2
"""The first frame is held for this long, as a table stands still while the phone is started."""
# The camera is opened, and the clip starts, after this call. So delays come out a little too long.
NOTE_START = """() => {
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = (wanted) => ((window.openedAt = Date.now() / 1000), open(wanted));
}"""
NOTE_ALERT = """() => new MutationObserver(() => {
    if (document.getElementById("screen").dataset.tone === "alert") window.alertAt ??= Date.now() / 1000;
}).observe(document.getElementById("screen"), { attributes: true })"""


def shape_link(page, link, start, length_s):
    """Returns at the clip's end."""
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")

    def set_link(offline=False, latency=0, rate=-1):
        conditions = {"offline": offline, "latency": latency, "uploadThroughput": rate}
        network.send("Network.emulateNetworkConditions", conditions | {"downloadThroughput": -1})

    def wait_until(t):
        page.wait_for_timeout(1000 * max(0, start + t - time.time()))

    if link.isdigit():
        set_link(latency=150, rate=125 * int(link))
    for spell in link.split(",") if "-" in link else ():
        for t, offline in zip(spell.split("-"), (True, False), strict=True):
            wait_until(float(t))
            set_link(offline)
    wait_until(length_s)


def measure(chromium, display, clip, link):
    truth = json.loads(clip.with_suffix(".json").read_text())
    with TemporaryDirectory(dir="/dev/shm") as folder:
        padding = f"tpad=start_mode=clone:start_duration={LEAD_S}:stop_mode=clone:stop_duration=4"
        frames = unpack(clip, Path(folder, "frames.y4m"), "-vf", padding)
        options = ("--data", Path(folder, "data"), "--port", 0, "--rules", truth["rules"])
        with running("serve", "--camera", "phone", *options) as table:
            display.goto(table.url)
            display.evaluate(NOTE_ALERT)
            with phone(chromium, frames, table.get("table")["phone"]["invitation"]["url"]) as page:
                page.evaluate(NOTE_START)
                page.get_by_role("button").click()
                start = page.evaluate("window.openedAt") + LEAD_S
                shape_link(page, link, start, truth["seconds"] + 2)
            deals, dropped = table.get("deals")["deals"], table.get("status")["camera"]["dropped"]
            alert_at = display.evaluate("window.alertAt")
    shown_s = {(f["rule"], f["seat"]): alert_at - start for f in truth["findings"][:1] if alert_at}
    wrong, short, delays = judge(truth, Run(deals, shown_s, dropped, 0, 0))
    outcome = [
        ", ".join(" ".join([deal["verdict"], *deal["unverified"]]) for deal in deals) or "no deal",
        *(f"alert after {delay:.2f} s" for delay in delays),
        *wrong,
        *short,
        f"{dropped} frames dropped by the service; load {os.getloadavg()[0]:.1f}",
    ]
    print(f"{clip.name} {link}: {'; '.join(outcome)}", flush=True)
    return not wrong and bool(link or not short)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="+", metavar="CLIP[:LINK]")
    cases = [case.partition(":") for case in parser.parse_args().cases]
    with sync_playwright() as playwright:
        laptop = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        screen = laptop.new_page(viewport={"width": 800, "height": 480})
        passed = [measure(playwright.chromium, screen, Path(clip), link) for clip, _, link in cases]
    sys.exit(not all(passed))
