from itertools import cycle
from types import SimpleNamespace

from playwright.sync_api import expect

from tests.browser.looking import assert_usable, press
from wallwatch_device.table.routes import practice


def tap(page, stack):
    page.locator(f"[data-slot={stack}L]").click()


def take(page, seat, *slots):
    for slot in slots:
        page.locator(f"#{slot}").click()
    press(page, seat)


def test_a_learner_breaks_and_takes_and_is_told_what_went_wrong(screen, serve, monkeypatch):
    dice = cycle([1, 3, 2, 3])
    monkeypatch.setattr(practice, "random", SimpleNamespace(randint=lambda *_: next(dice)))
    page = screen("phone", f"{serve(camera=None).url}/practice")
    page.set_viewport_size({"width": 320, "height": 640})
    said = page.locator("#said")

    tap(page, "N8")
    press(page, "Break: North, after 8")
    expect(said).to_contain_text("The gap goes after the last stack counted, not before it.")
    assert_usable(page)
    press(page, "One stack to the left")
    press(page, "Break: North, after 9")
    take(page, "East", "N9L", "N8L")
    expect(said).to_contain_text("The deal starts on its left.")
    take(page, "East", "N10L", "N11L")
    expect(page.locator(".tile[data-slot^=N11]")).to_have_count(0)
    take(page, "North", "N12L", "N13L")
    expect(said).to_contain_text("It is not North's turn")
    expect(page.locator("#summary li")).to_have_count(3)
    expect(page.locator("#summary")).to_contain_text("Right: 2. Wrong: 3.")
    assert_usable(page)
