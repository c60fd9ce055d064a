import re
from functools import partial

import cv2
from playwright.sync_api import expect

from tests.browser.looking import (
    assert_fits,
    assert_usable,
    pair,
    press,
    referee_page,
    tab,
    wait_for_pictures,
)
from tests.device.table.doubles import until, write_video
from tests.device.table.serving import BROKEN_S, DISCARDED_S, deal
from tests.device.watching import HeldWatcher
from tests.vision.photos.stills import built_walls

WRONG_BREAK = "Open the gap after stack 9 of North's wall."
MARKUP = "<img src=x onerror=f()>"


def test_a_fault_is_seen_on_both_screens_ruled_on_and_found_again_after_a_restart(serve, screen):
    table = serve(deal(10, start=3), token=None, wall=None)
    display = screen("display", table.url)
    expect(display.locator(".pin")).to_have_text(re.compile(r"\d{4} \d{4}"))
    assert_usable(display)
    phone = screen("phone", f"{table.url}/referee")
    phone.get_by_label("PIN or recovery code").fill("0")
    press(phone, "Pair")
    expect(phone.get_by_role("alert")).to_contain_text("wrong")
    assert_usable(phone)
    phone.get_by_label("PIN or recovery code").fill(display.locator(".pin").inner_text())
    pair(phone, MARKUP)
    expect(display.locator(".pin")).to_have_count(0)

    wait_for_pictures(phone, ".framed img", 1)
    expect(phone.get_by_text("It is too dark. Add light.")).to_be_visible()
    assert_usable(phone)
    phone.get_by_label("MCR, on the second thrower's wall").check()
    press(phone, "Finish")
    expect(phone.get_by_text("Nothing waits for a ruling.")).to_be_visible()
    assert (table.table.store.settings.rules, table.table.clock.trusted) == ("mcr-thrower-wall", True)

    for t in range(3 + BROKEN_S + 3):
        table.see_until(t)
    expect(display.get_by_role("heading")).to_contain_text(WRONG_BREAK)
    expect(display.locator("[data-wall=N] .count")).to_have_text("9")
    expect(phone.get_by_text(WRONG_BREAK)).to_be_visible()
    wait_for_pictures(phone, ".stills img", 2)
    assert_usable(display)
    assert_usable(phone)
    press(phone, "Confirm")
    expect(phone.get_by_text("Nothing waits for a ruling.")).to_be_visible()

    machine, port = table.machine, table.port
    serve.stop()
    expect(display.get_by_role("heading")).to_have_text("The table is not being watched.")
    expect(display.locator(".steps")).to_have_count(0)
    expect(phone.get_by_text("The table does not answer.")).to_be_visible()
    serve(token=None, machine=machine, port=port)
    expect(display.get_by_role("heading")).to_contain_text(WRONG_BREAK)
    tab(phone, "deals")
    phone.get_by_role("link", name="Fault").click()
    expect(phone.get_by_text(f"Confirmed · {MARKUP}")).to_be_visible()
    wait_for_pictures(phone, ".stills img", 2)
    expect(phone.locator("video")).not_to_have_js_property("videoWidth", 0)
    assert_usable(phone)


def test_each_hint_of_coach_mode_is_what_happens_next(serve, screen):
    seats = {"E": "East", "S": "South", "W": "West", "N": "North"}
    events = deal()[1:]
    table = serve([deal()[0], *events], mode="coach", rules="mcr-thrower-wall")
    display = screen("display", table.url)
    hint = display.get_by_role("heading")
    for event in events:
        table.see_until(event["t"] - 0.5)
        seat, tiles = seats.get(event.get("by")), event.get("tiles", [])
        match event["event"], len(tiles):
            case "walls", _:
                words = "build the walls"
            case "throw", _:
                words = f"{seat} throws the dice."
                if seat == "North":
                    expect(display.locator("#message")).to_contain_text("1 East, 2 South, 3 West, 4 North")
            case "break", _:
                words = WRONG_BREAK
                expect(display.locator("#message")).to_contain_text("count 9 stacks from the right")
                expect(display.locator("[data-wall=N] .counted")).to_have_text(list("123456789"))
                expect(display.locator("[data-wall=N] .seat")).to_have_text("North · 4")
                assert_usable(display)
            case "take", 4:
                words = f"{seat} takes stack"
            case "take", 2:
                words = "East jumps, and takes the upper tiles"
            case "take", 1:
                words = re.compile(f"^{seat} takes .*the (upper|lower) tile")
            case _:
                words = f"Expose any bonus tiles; then {seat} discards."
        expect(hint).to_contain_text(words)
        expect(hint).to_have_attribute("data-slots", " ".join(tiles))
        marked = display.locator(".tile.right").evaluate_all("all => all.map(tile => tile.dataset.slot)")
        assert set(marked) == set(tiles)
    table.see_until(DISCARDED_S)
    expect(display.locator(".steps .verified")).to_have_count(5)
    assert_usable(display)


def test_the_display_fits_a_monitor_and_turns_to_match_the_table(serve, screen):
    table = serve(deal(10))
    table.send("game/start", players=[MARKUP, "李明", "Żaneta", ""], first_east="bottom")
    table.see_until(BROKEN_S)
    display = screen("display", table.url)
    for language, turn, words in (
        ("pl", 0, "Przełamcie"),
        ("zh", 180, "开牌"),
        ("en", 90, "Open the gap"),
        ("pl", 270, "stos"),
    ):
        table.send("settings", "PATCH", language=language, screen_turn=turn)
        expect(display.get_by_role("heading")).to_contain_text(words)
        assert_fits(display)
    expect(display.locator("[data-wall=E] .seat")).to_contain_text(f"{MARKUP[:11]}…")
    display.set_viewport_size({"width": 1920, "height": 1080})
    table.send("settings", "PATCH", screen_turn=0, display_side="right")
    # East sits at the bottom of the picture, so to the left of someone who sits at its right.
    expect(display.locator("[data-wall=E]")).to_have_attribute("transform", "rotate(-270)")
    east, west = (display.locator(f"[data-wall={seat}]").bounding_box()["x"] for seat in "EW")
    assert east < west
    assert_fits(display)


def test_a_referee_runs_a_game_and_sets_the_table_up_from_a_phone(serve, screen):
    table = serve(deal(), guided=True)
    phone, display = referee_page(screen, table), screen("display", table.url)
    tab(phone, "game")
    phone.get_by_label("West", exact=True).fill("Wanda")
    press(phone, "Start as entered")
    press(phone, "This is hand 7")
    expect(display.get_by_text("South round · Hand 7")).to_be_visible()
    press(phone, "Pause")
    press(phone, "Extend")
    assert_usable(phone)
    press(phone, "Save")
    expect(display.locator(".clock")).to_have_text("Paused155:00")
    press(phone, "More shuffling")
    expect(display.get_by_role("heading")).to_have_text("Shuffle the tiles again.")
    assert_usable(phone)

    tab(phone, "setup")
    for group in phone.locator("summary").all():
        group.click()
    phone.get_by_label("Late first discard").select_option("table")
    until(lambda: table.table.store.settings.alerts == {"first-discard-time": "table"})
    phone.get_by_label("A game, in minutes").fill("10")
    phone.keyboard.press("Tab")
    expect(phone.locator("#toast")).to_contain_text("Not done")
    expect(phone.get_by_label("A game, in minutes")).to_have_value("150")
    phone.get_by_label("Rules", exact=True).select_option("riichi")
    phone.get_by_label("Throws", exact=True).select_option("2")
    until(lambda: table.table.store.settings.ruleset().throws == (2,))
    assert_usable(phone)
    press(phone, "Pair another phone")
    wait_for_pictures(phone, ".qr", 1)
    press(phone, "Close")
    phone.get_by_label("Delete pictures after").fill("2")
    phone.keyboard.press("Tab")
    press(phone, "Cancel")
    expect(phone.get_by_label("Delete pictures after")).to_have_value("7")
    assert table.table.store.settings.retention_days == 7


def test_a_photograph_of_built_walls_is_uploaded_from_a_phone_and_shown_with_its_counts(
    serve, screen, tmp_path
):
    cv2.imwrite(str(photograph := tmp_path / "walls.jpg"), built_walls())
    phone = referee_page(screen, serve(camera=None, rules="riichi"), "phone")
    phone.locator("input[type=file]").first.set_input_files(photograph)
    phone.get_by_role("link", name="Fault").click()
    wait_for_pictures(phone, "img[src*=photograph]", 1)
    expect(phone.get_by_role("article").first).to_contain_text("18 stacks")
    assert_usable(phone)


def test_a_recording_is_uploaded_on_a_laptop_with_no_camera_and_a_die_is_corrected(serve, screen, tmp_path):
    # So short a recording would otherwise be checked before its progress bar is drawn.
    bar_seen = tmp_path / "bar-seen"
    misread = [event | {"dice": [2, 4]} if event.get("dice") == [2, 3] else event for event in deal()]
    laptop = referee_page(
        screen, serve(misread, camera=None, watcher=partial(HeldWatcher, bar_seen)), "laptop"
    )
    laptop.locator("input[type=file]").first.set_input_files(write_video(tmp_path / "stół 4: 东.avi", 26))
    expect(laptop.get_by_role("progressbar", name="Being checked")).to_be_visible()
    bar_seen.touch()
    expect(laptop.get_by_text("Checked · Ola")).to_be_visible()
    assert_usable(laptop)
    laptop.get_by_role("link", name="Fault").click()

    video = laptop.locator("video")
    expect(video).to_have_js_property("videoWidth", 128)
    assert (
        video.bounding_box()["x"] + video.bounding_box()["width"]
        < laptop.locator(".timeline").bounding_box()["x"]
    )
    press(laptop, "0:23 East discards the 5 of characters")
    expect(video).to_have_js_property("currentTime", DISCARDED_S)
    press(laptop, "Change: North throws 2 + 4")
    laptop.get_by_label("Die 2").select_option("3")
    press(laptop, "Judge again")
    expect(laptop.locator(".chip.good")).to_have_text("Correct")
    expect(laptop.get_by_text("North throws 2 + 4 → North throws 2 + 3")).to_be_visible()
    expect(laptop.get_by_text("On the camera's own reading: Fault")).to_be_visible()
    assert_usable(laptop)
