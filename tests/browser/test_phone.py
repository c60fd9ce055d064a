import cv2
import numpy as np
from playwright.sync_api import expect

from tests.browser.looking import assert_usable, press
from tests.browser.phones import phone, unpack
from tests.device.table.doubles import until
from wallwatch_device.cli.serve import SAMPLE
from wallwatch_device.media.cameras.phone import PhoneCamera
from wallwatch_device.media.files.video import Video

TURN = "(alpha) => dispatchEvent(new DeviceOrientationEvent('deviceorientation', {alpha, beta: 5, gamma: 0}))"
HIDE = """(value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_a_phone_films_for_the_table_and_says_when_it_cannot(chromium, screen, serve, tmp_path):
    table = serve(camera=PhoneCamera())
    display = screen("display", table.url)
    headline = display.get_by_role("heading")
    expect(headline).to_have_text("Scan this with the phone that will film")
    assert_usable(display)
    scanned = cv2.imdecode(np.frombuffer(display.screenshot(), np.uint8), cv2.IMREAD_COLOR)
    url = cv2.QRCodeDetectorAruco().detectAndDecode(scanned)[0]
    frames = unpack(SAMPLE, tmp_path / "frames.y4m", "-t", "1", "-s", "480x270")

    with phone(chromium.browser_type, frames, url) as page:
        press(page, "Start the camera")
        expect(headline).to_have_text("Aim the phone")
        assert_usable(page)
        with Video(frames) as video:
            filmed, (received, _) = next(video.frames()).image(), until(table.table.watch.look)
        assert cv2.absdiff(filmed, received).mean() < 8

        page.evaluate(HIDE, True)
        expect(headline).to_have_text("The phone is locked")
        page.evaluate(HIDE, False)
        expect(headline).to_have_text("Aim the phone")

        page.route("**/frames?*", lambda route: route.abort())
        for each in (page, display):
            expect(each.get_by_role("heading")).to_have_text("The phone is cut off")
        page.unroute("**/frames?*")
        expect(headline).to_have_text("Aim the phone")

        page.evaluate(f"() => setInterval(() => ({TURN})((performance.now() / 10) % 360), 100)")
        expect(headline).to_have_text("The phone was moved")
        press(display, "Use another phone")
        expect(headline).to_have_text("Scan this with the phone that will film")
