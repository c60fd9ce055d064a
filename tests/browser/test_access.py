import os
import shutil
import subprocess
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.browser.looking import assert_usable, pair, press, referee_page, tab
from tests.device.table.doubles import PretendMachine
from tests.device.table.serving import DISCARDED_S, deal


def recover(page, code):
    page.get_by_label("PIN or recovery code").fill(code)
    return pair(page, "Piotr")


def test_a_reload_does_not_lose_the_recovery_code(serve, screen):
    table = serve(token=None, guided=True)
    phone = screen("phone", f"{table.url}/referee#pair={table.display()['pairing']['pin']}")
    press(phone, "Pair")
    expect(phone.locator(".code")).not_to_be_empty()
    code = phone.locator(".code").inner_text()
    phone.reload()
    expect(phone.locator("dialog .code")).to_have_text(code)
    assert_usable(phone)

    serve(token=None)
    phone.reload()
    press(phone, "New recovery code")
    code = phone.locator("dialog .code").inner_text()
    press(phone, "I have written it down")
    expect(phone.locator("dialog")).to_have_count(0)

    new = screen("phone", f"{table.url}/referee#pair={code}")
    press(new, "Pair")
    expect(new.get_by_text("signed out, and must be paired again: Referee 1")).to_be_visible()
    expect(phone.get_by_label("PIN or recovery code")).to_be_visible()


def test_an_event_is_ended_and_its_deals_are_found_in_the_next(serve, screen):
    table = serve(deal(10), token=None, guided=True)
    table.see_until(DISCARDED_S)
    phone = referee_page(screen, table)
    tab(phone, "setup")
    phone.get_by_text("Event", exact=True).click()
    press(phone, "End the event")
    press(phone, "Next")
    code = phone.locator("dialog .code").inner_text()
    assert_usable(phone)
    press(phone, "Written: end the event")
    recover(phone, code)
    tab(phone, "deals")
    expect(phone.get_by_text("No deals found.")).to_be_visible()
    phone.get_by_label("Event").select_option("1")
    expect(phone.get_by_role("link", name="Fault")).to_be_visible()
    assert_usable(phone)


def test_the_referee_is_told_what_damage_has_cost(serve, screen):
    table = serve(guided=True)
    phone = referee_page(screen, table)
    serve.stop()
    (table.folder / "wallwatch.sqlite").write_bytes(b"junk" * 999)
    serve(port=table.port)
    press(phone, "Details")
    expect(phone.get_by_text("could not be read: deals, games")).to_be_visible()
    assert_usable(phone)
    press(phone, "Understood")
    expect(phone.get_by_text("The store was damaged.")).to_have_count(0)


@pytest.mark.skipif(not shutil.which("certutil"), reason="needs certutil, from libnss3-tools")
def test_chromium_gives_no_warning_once_the_certificate_is_installed(serve, chromium, tmp_path):
    machine = PretendMachine()
    machine.wall_s = datetime.now(UTC).timestamp()
    table = serve(camera=None, machine=machine)
    (store := tmp_path / ".pki" / "nssdb").mkdir(parents=True)
    subprocess.run(["certutil", "-d", f"sql:{store}", "-N", "--empty-password"], check=True)
    install = ["certutil", "-d", f"sql:{store}", "-A", "-t", "C,,", "-n", "table"]
    subprocess.run(install, input=table.player.get("/wallwatch.crt").content, check=True)
    environment = os.environ | {"HOME": str(tmp_path)}
    with chromium.browser_type.launch(executable_path=shutil.which("chromium"), env=environment) as browser:
        for host in ("127.0.0.1", "localhost"):
            page = browser.new_page()
            page.goto(f"https://{host}:{table.port}/referee")
            page.get_by_text("End the browser's warnings").click()
            assert_usable(page)
