"""A page shows what is so: after another phone acts, through a hand's play, and on a small screen."""

import re
from contextlib import closing

from playwright.sync_api import expect

from tests.browser.looking import assert_fits, assert_usable, referee_page, tab
from tests.device.hall.halls import ServedHall
from tests.device.table.doubles import picture_at, until
from tests.device.table.serving import BROKEN_S, DISCARDED_S, deal, played_on
from wallwatch_vision import photos
from wallwatch_vision.photos.set_check import WHOLE_SET, judge

CLOCK_LINES = """box => {
  const range = document.createRange();
  range.selectNode(box.lastChild);
  return range.getClientRects().length;
}"""
IN_VIEW = "box => box.getBoundingClientRect().top >= 0 && box.getBoundingClientRect().bottom <= innerHeight"


def test_a_phone_shows_what_others_do_and_keeps_what_was_typed(serve, screen):
    table = serve(deal(10), guided=True)
    phone = referee_page(screen, table)
    expect(phone.get_by_text("a locked phone gets no alerts")).to_be_visible()
    phone.evaluate("""() => {
      window.matchMedia = () => ({ matches: true });
      navigator.vibrate = () => (window.buzzed = true);
    }""")
    table.see_until(BROKEN_S)
    expect(phone.get_by_role("article")).to_have_count(1)
    assert phone.evaluate("window.buzzed")
    table.send(f"findings/{table.findings()[0]['id']}/ruling", decision="dismissed")
    expect(phone.get_by_role("link", name="wrong place · Dismissed · WALLWATCH_TOKEN")).to_be_visible()

    tab(phone, "setup")
    table.send("settings", "PATCH", name="Nine", mode="coach", game_s=5400, recording=False)
    expect(phone.get_by_label("The table's name")).to_have_value("Nine")
    expect(phone.get_by_label("Mode", exact=True)).to_have_value("coach")
    expect(phone.get_by_label("A game, in minutes")).to_have_value("90")
    expect(phone.get_by_label("Record deals")).not_to_be_checked()
    table.site.pairing.pair(table.site.pairing.invite().pin, "Newcomer", "")
    expect(phone.get_by_text("Newcomer")).to_have_count(1)

    tab(phone, "game")
    phone.get_by_label("West", exact=True).fill("Wanda")
    tab(phone, "deals")
    phone.get_by_label("Hand", exact=True).fill("01")
    expect(phone.get_by_text("No deals found.")).to_be_visible()
    tab(phone, "game")
    expect(phone.get_by_label("West", exact=True)).to_have_value("Wanda")
    phone.go_back()
    expect(phone.get_by_label("Hand", exact=True)).to_have_value("01")
    phone.goto(f"{table.url}/referee#deal/nothing")
    expect(phone.locator("main")).to_contain_text("There is no such deal.")


def test_a_phone_that_wakes_says_that_its_page_is_old_until_it_hears_again(serve, screen):
    phone = referee_page(screen, serve(guided=True))
    wake = """() => {
      const now = Date.now;
      Date.now = () => now() + 60000;
      document.dispatchEvent(new Event("visibilitychange"));
      return document.getElementById("warnings").textContent;
    }"""
    assert "may be out of date" in phone.evaluate(wake)
    expect(phone.locator("#warnings")).to_be_empty()


def test_the_timeline_and_the_video_keep_together_through_play(serve, screen):
    table = serve(played_on(deal(start=20)), guided=True, mode="coach")
    for t in range(14, 20 + DISCARDED_S + 2):
        table.see_until(t)
    display = screen("display", table.url)
    table.see_until(20 + DISCARDED_S + 14)
    expect(display.locator("#message")).to_have_text("In play")
    expect(display.locator(".right")).to_have_count(0)
    (played,) = table.deals()
    start_s = played["recording"]["clip_start_s"]
    phone = referee_page(screen, table)
    phone.goto(f"{table.url}/referee#deal/{played['id']}")
    expect(
        phone.get_by_text("Turns checked: {verified} of {turns}".format_map(played["play"]))
    ).to_be_visible()
    video, now = phone.locator("video"), phone.locator(".moment[aria-current]")
    expect(video).to_have_js_property("videoWidth", 128)

    phone.locator(".moment", has_text="North throws").click()
    expect(now).to_contain_text(f"0:{int(23 - start_s):02}")
    assert abs(video.evaluate("video => video.currentTime") - (23 - start_s)) < 0.01
    expect(phone.get_by_text("not in the recording")).to_be_hidden()
    phone.locator(".moment", has_text="North discards").click()
    expect(phone.get_by_text("This moment is not in the recording.")).to_be_visible()
    assert video.evaluate(IN_VIEW)
    expect(phone.locator(".tile[data-slot=W18L]")).to_be_hidden()
    expect(phone.locator(".moment", has_text="North melds")).to_have_count(1)
    assert_usable(phone)

    video.evaluate("(video, at) => (video.currentTime = at)", 24.3 - start_s)
    expect(now).to_contain_text("Break after stack 9")
    expect(phone.get_by_text("not in the recording")).to_be_hidden()
    expect(phone.locator(".tile[data-slot=W18L]")).to_be_visible()


def test_the_display_shows_both_alerts_and_no_name_in_a_guessed_chair(serve, screen):
    uneven = {"t": 1, "event": "walls", "stacks": {"E": 18, "S": 17, "W": 19, "N": 18}}
    table = serve([uneven, *deal()[2:4]], guided=True)
    table.send("game/start", players=["Ann", "Bo", "Cy", "Di"])
    table.see_until(0)
    display = screen("display", table.url)
    expect(display.locator(".walls")).to_be_visible()
    expect(display.locator(".walls")).not_to_contain_text("Ann")
    table.see_until(3)
    first, second = table.display()["alerts"]
    for alert in first, second:
        expect(display.locator("#message")).to_contain_text(alert["message"])
    expect(display.locator(".seat.wrong")).to_have_count(2)
    assert_usable(display)


def test_a_mended_deal_is_listed_as_mended_and_counts_towards_what_to_practise(serve, screen):
    events = deal()
    events.insert(4, {"t": 3.5, "event": "break", "wall": "N", "after": 10})
    table = serve([*events, {"t": 25, "event": "end"}], guided=True, mode="coach")
    table.see_until(25)
    display = screen("display", table.url)
    expect(display.locator("#message")).to_contain_text(
        re.compile("What to practise.*Count the stacks aloud")
    )
    assert_usable(display)
    phone = referee_page(screen, table)
    tab(phone, "deals")
    expect(phone.locator("a.card .chip")).to_have_text(["Correct", "Mended"])


def test_a_laptop_is_asked_for_the_wall_and_a_set_is_corrected_by_finger(
    serve, screen, tmp_path, monkeypatch
):
    tiles = tuple(photos.Tile((0, 0, 6, 8), face, 1.0) for face in WHOLE_SET.elements())
    monkeypatch.setattr(photos, "check_set", lambda *_, **__: judge(tiles, (), clear_numbers=True))
    table = serve(camera=None, wall=None)
    phone = referee_page(screen, table, "small")
    expect(phone.locator("#warnings")).to_contain_text("Which rules are played?")
    phone.goto(f"{table.url}/referee#set")
    (empty := tmp_path / "set.jpg").touch()
    phone.get_by_label("Check from a photograph").set_input_files(empty)
    expect(phone.locator("#toast")).to_contain_text("the file is empty")
    table.table.sets.check(picture_at(30))
    tile = phone.locator(".faces button").first
    assert min(tile.bounding_box()[side] for side in ("width", "height")) >= 44
    assert_usable(phone)
    tile.click()
    expect(phone.locator("dialog .close-up")).to_be_visible()


def test_the_hall_shows_what_a_table_does_by_itself_and_fits_a_small_phone(screen, tmp_path):
    with closing(ServedHall(tmp_path)) as hall:
        hall.send("settings", "PATCH", name="Mistrzostwa Polski w madżongu, jesień")
        table = hall.table("1", played_on(deal()))
        hall.send("game/start")
        until(lambda: table.display()["game"])
        phone = referee_page(screen, hall, "small")
        tab(phone, "game")
        hall.referee.put("seatings", content="Table;E;S;W;N\n1;Ann;Bo;Cy;Di")
        expect(phone.get_by_text("keep their old names until the next game: Table 1")).to_be_visible()
        assert phone.locator("#bar span").evaluate(CLOCK_LINES) == 1

        tab(phone, "results")
        total = phone.get_by_role("row", name="In all").locator("td").first
        expect(total).to_have_text("0")
        table.see_until(DISCARDED_S + 14)
        expect(total).to_have_text("1")
        assert phone.locator(".figures").first.evaluate("box => box.scrollWidth <= box.clientWidth")

        tab(phone, "tables")
        expect(phone.locator(".tile")).to_contain_text(re.compile(r"In play.*Turns checked: \d of \d"))
        phone.locator(".tile").click()
        table.send("game/pause")
        expect(phone.get_by_text("Paused at the table.")).to_be_visible()
        table.send("game/end")
        expect(phone.locator(".caution")).to_have_text("The game was ended at the table.")
        assert_fits(phone)
        hall.silence(table)
        expect(phone.locator("#warnings")).to_have_text("1 table is silent.")
