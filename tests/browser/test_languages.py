"""Every page in every language, on the smallest phone and on the display."""

import os
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.looking import assert_fits, assert_usable
from tests.device.hall.halls import ServedHall
from tests.device.table.doubles import until
from tests.device.table.serving import BROKEN_S, deal
from wallwatch_device.locale import LANGUAGES, language_tag

ENGLISH = re.compile(r"\b[A-Za-z][a-z]+ [a-z]{2,}\b|undefined|null|NaN|\{\w+\}|mcr-")
TABS_ARE_WHOLE = """() => [...document.querySelectorAll("nav a")].every((tab) =>
    tab.scrollWidth <= tab.clientWidth && tab.getBoundingClientRect().right <= innerWidth + 0.5)"""


@pytest.fixture(scope="module")
def hall_and_table(tmp_path_factory):
    with closing(ServedHall(tmp_path_factory.mktemp("hall"))) as hall:
        table = hall.table("1", deal(10), guided=True)
        hall.send("game/start")
        for t in range(BROKEN_S + 3):
            table.see_until(t)
        until(hall.findings)
        yield hall, table


def look_at(page, language, name):
    """Set WALLWATCH_SCREENS to a folder to keep a picture of each, and to run axe in every language."""
    expect(page.locator("html")).to_have_attribute("lang", language_tag(language))
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    if folder := os.environ.get("WALLWATCH_SCREENS"):
        page.screenshot(path=f"{folder}/{language}-{name}.png", full_page=True)
    (assert_usable if folder or language == "ja" else assert_fits)(page)
    assert page.evaluate(TABS_ARE_WHOLE)
    if language in ("zh", "ja"):
        assert ENGLISH.findall(page.locator("body").inner_text()) == [], name


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_page_fits_and_speaks_the_language(hall_and_table, screen, language):
    hall, table = hall_and_table
    hall.send("settings", "PATCH", language=language)
    look_at(screen("display", table.url), language, "display")
    common = {"findings": "article", f"deal/{table.deals()[0]['id']}": ".moment", "deals": "a.card"}
    common |= {"game": ".big", "setup": "details .row"}
    own = {"review": "input", "guide": ".verdicts li", "set": "input"}
    halls = {"tables": ".tile", f"table/{hall.tile('1')['id']}": ".hands", "results": ".figures"}
    for name, site, routes in (("table", table, common | own), ("hall", hall, common | halls)):
        phone = screen("small", f"{site.url}/referee", language)
        look_at(phone, language, f"{name}-pair")
        phone.locator("[name=code]").fill(site.site.pairing.invite().pin)
        phone.locator("form button").click()
        phone.locator("nav a, section:not([hidden]) .code").first.wait_for()
        if phone.locator("nav").count() == 0:
            phone.locator("section button").click()
        for route, drawn in routes.items():
            phone.locator("nav a").first.wait_for()
            phone.goto(f"{site.url}/referee#{route}")
            phone.locator(f"main {drawn}").first.wait_for(state="attached")
            look_at(phone, language, f"{name}-{route.partition('/')[0]}")
        phone.close()


@pytest.mark.parametrize("moment", ["count", "jump", "alerts", "practise"])
def test_the_displays_longest_messages_fit_in_every_language(serve, screen, moment):
    uneven = {"t": 1, "event": "walls", "stacks": {"E": 18, "S": 17, "W": 19, "N": 18}}
    mended = [*deal()[:4], {"t": 3.5, "event": "break", "wall": "N", "after": 10}, *deal()[4:]]
    events, t = {
        "count": ([*deal()[:2], deal()[2] | {"dice": [6, 6]}, deal()[3] | {"dice": [5, 4]}], 3),
        "jump": (deal(), 16),
        "alerts": ([deal()[0], uneven, *deal()[2:4]], 3),
        "practise": ([*mended, {"t": 25, "event": "end"}], 25),
    }[moment]
    table = serve(events, mode="coach")
    table.see_until(t)
    display = screen("display", table.url)
    for language in LANGUAGES:
        table.send("settings", "PATCH", language=language)
        display.locator(".walls").wait_for()
        look_at(display, language, f"display-{moment}")
