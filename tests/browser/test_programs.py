import cv2
import numpy as np
from playwright.sync_api import expect

from tests.browser.looking import assert_usable, press, referee_page, tab
from tests.device.table.serving import BROKEN_S, deal


def test_an_overlay_on_another_machine_shows_what_players_see_until_its_token_is_deleted(serve, screen):
    table = serve(deal(after=10), guided=True, name="4")
    phone = referee_page(screen, table)
    tab(phone, "setup")
    phone.get_by_text("Other programs").click()
    press(phone, "New read-only token")
    phone.get_by_label("What it is for").fill("Stream")
    press(phone, "Save")
    address = phone.get_by_label("Overlay for a broadcast").input_value()
    assert_usable(phone)
    press(phone, "Close")

    overlay = screen("display", "about:blank")
    overlay.set_extra_http_headers({"x-forwarded-for": "another machine"})
    overlay.goto(address)
    table.see_until(BROKEN_S)
    expect(overlay.locator(".alert")).to_contain_text("4 + 5 = 9")
    expect(overlay.locator(".where")).to_have_text("Table 4")
    assert_usable(overlay)
    shot = cv2.imdecode(
        np.frombuffer(overlay.screenshot(omit_background=True), np.uint8), cv2.IMREAD_UNCHANGED
    )
    assert shot[:240, :, 3].max() == 0 < shot[240:, :, 3].max()
    table.send("settings", "PATCH", alerts={"break-position": "referee"})
    expect(overlay.locator(".alert")).to_have_count(0)

    press(phone, "Delete: Stream")
    press(phone, "Delete")
    expect(overlay.locator(".panel")).to_have_count(0)
