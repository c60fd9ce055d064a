from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.browser.looking import pair, tab, wait_for_pictures
from tests.device.table.processes import running

WRONG_BREAK = "Open the gap after stack 13 of South's wall."


def test_the_real_watcher_finds_the_demos_mistake_and_the_ruling_survives_a_kill(screen, tmp_path):
    with running("demo", "--no-browser", TMPDIR=str(tmp_path), WALLWATCH_TOKEN="") as demo:
        display, phone = screen("display", demo.url), screen("phone", demo.referee_url)
        pair(phone)
        expect(display.get_by_role("heading")).to_contain_text(WRONG_BREAK)
        finding = phone.get_by_role("article").filter(has_text=WRONG_BREAK)
        wait_for_pictures(finding, "img", 2)
        finding.get_by_role("button", name="Confirm").click()
        expect(finding).to_have_count(0)
    expect(display.get_by_text("The service does not answer.")).to_be_visible()

    (data,) = tmp_path.glob("wallwatch-demo-*")
    with running("serve", "--camera", "none", "--data", data, "--port", urlsplit(demo.url).port):
        expect(display.get_by_role("heading")).to_contain_text(WRONG_BREAK)
        tab(phone, "deals")
        phone.get_by_role("link", name="Fault").click()
        expect(finding).to_contain_text("Confirmed · Ola")
        wait_for_pictures(finding, "img", 2)
        expect(phone.locator("video")).to_have_js_property("videoWidth", 1920)
