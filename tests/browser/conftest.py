import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.device.table.serving import Services

PATIENCE_MS = 90_000
SIZES = {
    "display": (800, 480),
    "phone": (390, 844),
    "small": (320, 568),
    "laptop": (1280, 800),
}


@pytest.fixture(scope="module")
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def screen(chromium):
    """Opens a page on a device of its own. An error in a script, or against the policy, fails the test."""
    contexts, errors = [], []

    def open_page(size, url, locale="en-GB"):
        width, height = SIZES[size]
        contexts.append(chromium.new_context(viewport={"width": width, "height": height}, locale=locale))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", errors.append)
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def serve(tmp_path):
    services = Services(tmp_path / "data")
    yield services
    services.stop()
