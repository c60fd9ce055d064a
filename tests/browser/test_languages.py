"""Every page in every language: a phone's at 320 px, and the table's at 800×480.

Set WALLWATCH_SCREENS to a folder to keep a picture of each, and to run axe in every language.
"""

import io
import os
import re
import zipfile
from contextlib import closing
from itertools import cycle
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.looking import assert_fits, assert_usable
from tests.device.hall.halls import ServedHall
from tests.device.record.acts import SEATINGS, ended
from tests.device.table.doubles import picture_at, until, write_video
from tests.device.table.serving import BROKEN_S, Served, deal
from wallwatch_device.locale import LANGUAGES, language_tag, say
from wallwatch_device.media.cameras.phone import PhoneCamera
from wallwatch_device.table.routes import practice
from wallwatch_engine.wording.phrase import Phrase
from wallwatch_vision import photos
from wallwatch_vision.photos.set_check import WHOLE_SET, judge

ENGLISH = re.compile(r"\b[A-Za-z][a-z]+ [a-z]{2,}\b|undefined|null|NaN|\{\w+\}|mcr-")
TABS_ARE_WHOLE = """() => [...document.querySelectorAll("nav a")].every((tab) =>
    tab.scrollWidth <= tab.clientWidth && tab.getBoundingClientRect().right <= innerWidth + 0.5)"""
BLACK_CAMERA = """navigator.mediaDevices.getUserMedia = async () => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 160, height: 96 });
  setInterval(() => canvas.getContext("2d").fillRect(0, 0, 160, 96), 200);
  return canvas.captureStream();
}"""
SHARED_VIEWS = {
    "findings": "article",
    "deal": ".walls",
    "deals": "a.card",
    "game": ".big",
    "setup": "details .row",
}
VIEWS = {
    "table": SHARED_VIEWS | {"review": ".stills img", "guide": ".verdicts li", "set": ".faces button"},
    "hall": SHARED_VIEWS | {"tables": ".tile", "table": ".hands", "results": ".figures"},
}
"""Each with what it shows once it is drawn."""
DIALOGS = {
    "table-findings": ["Penalty…", "Misread"],
    "table-deal": ["Add a missed event", "Who is East", "Raise a finding"],
    "table-game": ["Extend"],
    "table-setup": ["Pair another phone", "New read-only token", "Leave the hall", "Erase everything"],
    "table-review": ["Seat a game"],
    "hall-setup": ["End the event"],
}


@pytest.fixture(params=LANGUAGES)
def language(request):
    return request.param


@pytest.fixture(scope="module")
def hall_and_table(tmp_path_factory):
    """A game with a fault, a set with a tile misread, and reviews: one cut short and one that failed."""
    with (
        closing(ServedHall(folder := tmp_path_factory.mktemp("hall"))) as hall,
        pytest.MonkeyPatch.context() as patch,
    ):
        table = hall.table("1", deal(10), guided=True)
        hall.referee.put("seatings", content=SEATINGS)
        hall.send("game/start")
        for t in range(BROKEN_S + 3):
            table.see_until(t)
        until(hall.findings)
        table.table.watch._new_watcher.args[0][:] = [e for e in deal() if e["event"] != "throw"]
        video = write_video(folder / "1.mkv", 30, fps=1).read_bytes()
        for name, content in (("1.mkv", video[:-350]), ("2.mp4", b"text")):
            table.referee.post("/api/v1/reviews", params={"name": name}, content=content)
        until(lambda: table.get("reviews")["reviews"][0]["state"] == "failed")
        assert all(review["messages"] for review in table.get("reviews")["reviews"])
        tiles = [photos.Tile((0, 0, 60, 80), face, 1.0) for face in ["9s", *WHOLE_SET.elements()]]
        patch.setattr(photos, "check_set", lambda *_, **__: judge(tuple(tiles), (), clear_numbers=True))
        table.table.sets.check(picture_at(30))
        yield hall, table


def look_at(page, language, name):
    expect(page.locator("html")).to_have_attribute("lang", language_tag(language))
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    if folder := os.environ.get("WALLWATCH_SCREENS"):
        page.screenshot(path=f"{folder}/{language}-{name}.png", full_page=not page.locator("dialog").count())
    (assert_usable if folder or language == "ja" else assert_fits)(page)
    assert page.evaluate(TABS_ARE_WHOLE), name
    if language in ("zh", "ja"):
        assert ENGLISH.findall(page.locator("body").inner_text()) == [], name


def tap(page, language, english):
    """At once: a finger would have to wait until the page has settled."""
    page.get_by_role("button", name=say(Phrase(english), language), exact=True).first.dispatch_event("click")


@pytest.mark.parametrize("name", VIEWS)
def test_the_referees_pages(hall_and_table, screen, language, name):
    hall, table = hall_and_table
    site = hall if name == "hall" else table
    phone = screen("small", f"{site.url}/referee", language)
    look_at(phone, language, f"{name}-pair")
    phone.locator("[name=code]").fill(site.site.pairing.invite().pin)
    phone.locator("form button").click()
    phone.locator("nav a, section:not([hidden]) .code").first.wait_for()
    if phone.locator("nav").count() == 0:
        phone.locator("section button").click()
    phone.locator("nav a").first.wait_for()
    arguments = {"deal": table.deals()[0]["id"], "table": hall.tile("1")["id"]}
    for view, drawn in VIEWS[name].items():
        phone.goto(f"{site.url}/referee#{view}/{arguments.get(view, '')}")
        phone.locator(f"main {drawn}").first.wait_for(state="attached")
        look_at(phone, language, f"{name}-{view}")
        for n, button in enumerate(DIALOGS.get(f"{name}-{view}", ())):
            tap(phone, language, button)
            phone.locator("dialog").wait_for()
            look_at(phone, language, f"{name}-{view}-{n}")
            phone.keyboard.press("Escape")
            expect(phone.locator("dialog")).to_have_count(0)


def test_the_report_the_archive_and_the_overlay(hall_and_table, screen, language, tmp_path):
    hall, table = hall_and_table
    archive = hall.referee.get("archive.zip", params={"language": language})
    zipfile.ZipFile(io.BytesIO(archive.content)).extractall(tmp_path)
    report = table.referee.get("/api/v1/reviews/report.html", params={"language": language})
    (tmp_path / "report.html").write_bytes(report.content)
    page = screen("small", "about:blank")
    for name in ("index", "seen", "report"):
        page.goto((tmp_path / f"{name}.html").as_uri())
        look_at(page, language, f"file-{name}")

    hall.send("settings", "PATCH", language=language)
    until(lambda: table.display()["language"] == language)
    page.goto(f"{table.url}/overlay")
    page.locator(".alert").wait_for()
    look_at(page, language, "overlay")
    page.set_viewport_size({"width": 800, "height": 480})
    look_at(page, language, "display-overlay")


def test_the_practice_page(hall_and_table, screen, language, monkeypatch):
    dice = cycle([1, 3, 2, 3])
    monkeypatch.setattr(practice, "random", SimpleNamespace(randint=lambda *_: next(dice)))
    page = screen("small", f"{hall_and_table[1].url}/practice", language)
    page.locator("#hint").click()
    page.locator(".counted").first.wait_for()
    look_at(page, language, "practice-hint")
    page.locator("[data-slot=N9L]").click()
    page.locator("#break").click()
    for button in ("N9L", "seat-S"):
        page.locator(f"#{button}").click()
    page.locator(".seat.wrong").wait_for()
    look_at(page, language, "practice-wrong")


def test_the_first_screens_and_the_phone_that_films(screen, language, tmp_path):
    table = Served(tmp_path / "data", camera=PhoneCamera(), token=None, language=language)
    try:
        display = screen("display", table.url)
        display.locator("#picture img").wait_for()
        look_at(display, language, "display-scan")
        url = table.display()["phone"]["invitation"]["url"]
        phone = screen("small", url, language)
        phone.locator("button").wait_for()
        look_at(phone, language, "camera-start")
        phone.evaluate(f"() => {{ {BLACK_CAMERA} }}")
        phone.locator("button").click()
        for page, name in ((phone, "camera-aim"), (display, "display-aim")):
            page.get_by_text(say(Phrase("It is too dark. Add light."), language)).wait_for()
            look_at(page, language, name)
        phone.evaluate("document.querySelector('video').srcObject.getTracks()[0].onended()")
        display.locator("#message button").wait_for()
        look_at(display, language, "display-stopped")
        look_at(phone, language, "camera-stopped")

        phone.goto(f"{table.url}/referee#pair={table.display()['pairing']['pin']}")
        phone.locator("form button").click()
        phone.locator("section:not([hidden]) .code").wait_for()
        look_at(phone, language, "table-recovery")
        phone.locator("section button").click()
        phone.locator("nav a[href='#game']").click()
        phone.locator("[name=side]").wait_for()
        look_at(phone, language, "table-new-game")
    finally:
        table.stop()
    display.locator("#picture > .icon").wait_for()
    look_at(display, language, "display-down")


@pytest.mark.parametrize("moment", ["pair", "count", "jump", "break", "alerts", "order", "practise"])
def test_the_displays_longest_messages(serve, screen, moment):
    uneven = {"t": 1, "event": "walls", "stacks": {"E": 18, "S": 17, "W": 19, "N": 18}}
    mended = [*ended()[:4], {"t": 3.5, "event": "break", "wall": "N", "after": 10}, *ended()[4:]]
    events, t = {
        "count": ([*deal()[:2], deal()[2] | {"dice": [6, 6]}, deal()[3] | {"dice": [5, 4]}], 3),
        "jump": (deal(), 16),
        "break": (deal(10), BROKEN_S + 3),
        "alerts": ([deal()[0], uneven, *deal()[2:4]], 3),
        "practise": (mended, 25),
    }.get(moment, ([], 0))
    table = serve(events, mode="coach")
    if moment == "pair":
        table.site.pairing.follow_pair_option(True, typed=True)
    if moment in ("break", "order"):
        table.send(
            "game/start", players=["Żaneta-Brzęczyszczykiewicz", "李明", "Bo", ""], first_east="bottom"
        )
    table.see_until(t)
    if moment == "order":
        table.send("game/order", order="redeal")
    display = screen("display", table.url)
    for language in LANGUAGES:
        table.send("settings", "PATCH", language=language)
        display.locator("#picture > *").first.wait_for()
        look_at(display, language, f"display-{moment}")
