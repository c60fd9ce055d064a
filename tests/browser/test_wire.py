"""A table, a hall and a phone on a network of their own, and what a listener on it hears."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PATIENCE_MS
from tests.browser.looking import pair, press, tab, wait_for_pictures
from tests.device.hall import patient
from tests.device.table.doubles import until
from wallwatch_device.cli.serve import SAMPLE

ADDRESSES = {"table": "10.77.0.1", "hall": "10.77.0.2", "phone": "10.77.0.3"}
NOTE = "Seen by the referee too"


def space(name):
    return f"wallwatch-{os.getpid()}-{name}"


def inside(name, *command):
    return ["ip", "netns", "exec", space(name), *map(str, command)]


def ip(words):
    subprocess.run(["ip", *words.split()], check=True, capture_output=True, text=True)


@pytest.fixture
def network():
    """Each machine is a namespace, plugged into a switch in a fourth. No route leads out."""
    if not (shutil.which("ip") and shutil.which("tcpdump")):
        pytest.skip("needs ip and tcpdump")
    with ExitStack() as stack:
        try:
            for name in ("switch", *ADDRESSES):
                ip(f"netns add {space(name)}")
                stack.callback(ip, f"netns delete {space(name)}")
            switch = f"-n {space('switch')}"
            ip(f"{switch} link add name wire up type bridge")
            for name, address in ADDRESSES.items():
                ip(f"{switch} link add {name} up master wire type veth peer eth0 netns {space(name)}")
                for step in (f"address add {address}/24 dev eth0", "link set eth0 up", "link set lo up"):
                    ip(f"-n {space(name)} {step}")
        except subprocess.CalledProcessError as error:
            pytest.skip(f"network namespaces cannot be made here: {error.stderr.strip()}")
        yield


@contextmanager
def started(command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def on_own_screen(name, path):
    """What the device's own browser gets: the address that it is led to, and the answer."""
    script = f"""
import json, urllib.error, urllib.request
try: answer = urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open("http://127.0.0.1:{path}")
except urllib.error.HTTPError as error: answer = error
print(json.dumps([answer.url, answer.read().decode()]))"""
    return json.loads(subprocess.check_output(inside(name, sys.executable, "-c", script)))


def test_pairing_joining_a_ruling_and_the_live_picture_show_a_listener_nothing(network, chromium, tmp_path):
    capture, browser = tmp_path / "wire.pcap", tmp_path / "browser"
    program = shutil.which("chromium") or chromium.browser_type.executable_path
    browser.write_text(f'#!/bin/sh\nexec {" ".join(inside("phone", program))} "$@"\n')
    browser.chmod(0o755)
    with ExitStack() as stack:
        listen = inside("switch", "tcpdump", "-i", "wire", "-Z", "root", "-U", "-B", 32_768, "-w", capture)
        listener = stack.enter_context(started(listen, stderr=subprocess.PIPE))
        assert "listening" in listener.stderr.readline()
        wallwatch = (sys.executable, patient.__file__)
        hall = stack.enter_context(started(inside("hall", *wallwatch, "hall", "--data", tmp_path / "hall")))
        serve = inside("table", *wallwatch, "serve", "--camera", SAMPLE, "--data", tmp_path / "table")
        table = stack.enter_context(started(serve))
        _, hall_url, join_code = (hall.stdout.readline().split()[-1] for _ in range(3))
        assert table.stdout.readline()
        phone = chromium.browser_type.launch(executable_path=browser, args=["--no-proxy-server"])
        stack.callback(phone.close)
        # As a referee who goes on past the warning.
        context = phone.new_context(ignore_https_errors=True, viewport={"width": 390, "height": 844})
        context.set_default_timeout(PATIENCE_MS)

        at_table, at_hall = context.new_page(), context.new_page()
        pin = json.loads(on_own_screen("table", "8470/api/v1/table")[1])["pairing"]["pin"]
        at_table.goto(f"http://{ADDRESSES['table']}:8470/referee#pair={pin}")
        secrets = [pin, join_code, pair(at_table, "Halina")]
        wait_for_pictures(at_table, ".framed img", 1)
        at_table.get_by_label("MCR, on the second thrower's wall").check()
        press(at_table, "Finish")
        expect(at_table.get_by_role("heading", name="Open findings")).to_be_visible()
        tab(at_table, "setup")
        at_table.get_by_text("Hall", exact=True).click()
        press(at_table, "Join a hall")
        at_table.get_by_label("The hall's code").fill(join_code)
        press(at_table, "Next")
        expect(at_table.get_by_text("It cannot switch recording on")).to_be_visible()
        at_table.locator("dialog .primary").click()
        expect(at_table.get_by_text("In touch with the hall")).to_be_visible()

        tab(at_table, "findings")
        expect(at_table.get_by_role("article")).to_have_count(1, timeout=300_000)
        wait_for_pictures(at_table, ".stills img", 2)
        press(at_table, "Confirm")
        expect(at_table.get_by_role("article")).to_have_count(0)
        tab(at_table, "deals")
        at_table.get_by_role("link", name="Fault").click()
        press(at_table, "Add a note")
        at_table.get_by_label("Note", exact=True).fill(NOTE)
        press(at_table, "Save")
        expect(at_table.get_by_text(NOTE).first).to_be_visible()
        expect(at_table.locator("video")).to_have_js_property("videoWidth", 1920)

        invitation = on_own_screen("hall", "8480/")[0].partition("#pair=")[2]
        at_hall.goto(f"{hall_url}#pair={invitation}")
        secrets += [invitation, pair(at_hall)]
        tab(at_hall, "results")
        at_hall.get_by_role("link", name="Deals").click()
        at_hall.get_by_role("link", name="Fault").click()
        expect(at_hall.get_by_text(NOTE).first).to_be_visible()
        wait_for_pictures(at_hall, ".stills img", 2)

        cookies = context.cookies()
        at_hall.goto(f"http://{ADDRESSES['hall']}:8480/healthz?last-of-all")
        until(lambda: b"last-of-all" in capture.read_bytes())
    heard = capture.read_bytes()
    secrets += [
        *(cookie["value"] for cookie in cookies),
        "Halina",
        NOTE,
        "JFIF\0",
        "ftypiso",
        "break-position",
    ]
    assert [
        secret for secret in secrets if secret.encode() in heard or secret.replace("-", "").encode() in heard
    ] == []
    assert [cookie["secure"] for cookie in cookies] == [True, True]
    assert b"GET /referee HTTP/1.1" in heard and len(heard) > 500_000
