"""What every screen must be, and the steps that most tests start with."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

_CUT_OFF = """() => [document.documentElement, document.getElementById("message")].some((box) =>
    box && (box.scrollWidth > box.clientWidth || (box.id && box.scrollHeight > box.clientHeight)))"""


def assert_fits(page):
    assert not page.evaluate(_CUT_OFF)


def assert_usable(page):
    assert_fits(page)
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tab(page, name):
    """The view is drawn only after the click, once the address has changed."""
    link = page.locator(f"nav a[href='#{name}']")
    link.click()
    expect(link).to_have_attribute("aria-current", "page")


def pair(page, name="Ola"):
    """From the pairing page, with the code already in its address. Gives the recovery code."""
    page.locator("[name=referee]").fill(name)
    page.locator("form button").click()
    expect(page.locator(".code")).not_to_be_empty()
    code = page.locator(".code").inner_text()
    page.locator("section button").click()
    expect(page.locator("nav a")).to_have_count(5)
    return code


def referee_page(screen, table, size="phone", locale="en-GB"):
    page = screen(size, f"{table.url}/referee#pair={table.site.pairing.invite().secret}", locale)
    pair(page)
    return page


def wait_for_pictures(page, selector, count):
    pictures = page.locator(selector)
    expect(pictures).to_have_count(count)
    for picture in pictures.all():
        expect(picture).not_to_have_js_property("naturalWidth", 0)
