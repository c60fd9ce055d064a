"""The record, from a referee's phone: slips of the finger, failures, and all that can be added to it."""

import io
import zipfile
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.looking import assert_usable, press, referee_page, tab, wait_for_pictures
from tests.device.hall.halls import ServedHall
from tests.device.record.acts import FIRST_TAKE, SEATINGS, ask, ended
from tests.device.table.doubles import until
from tests.device.table.serving import BROKEN_S, deal
from tests.device.table.test_recordings import film


@pytest.fixture
def hall(tmp_path):
    with closing(ServedHall(tmp_path)) as served:
        yield served


def double_tap(page, button, meanwhile):
    """The second tap lands on whatever `meanwhile` has waited for, as soon as that is drawn."""
    button.click(trial=True)
    box = button.bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.clock.pause_at(
        page.evaluate("Date.now()") / 1000 + 1
    )  # However slow this machine is, no time passes.
    page.mouse.click(*spot)
    meanwhile()
    page.mouse.click(*spot)
    page.clock.resume()


def test_a_double_tap_acts_once(hall, screen):
    for name in "12":
        hall.table(name, deal(10), recording=False).see_until(BROKEN_S)
    hall.send("game/start")
    phone = referee_page(screen, hall)
    phone.set_viewport_size({"width": 390, "height": 1400})
    phone.clock.install()
    phone.reload()
    sent, cards = [], phone.get_by_role("article")
    phone.on("request", lambda request: request.method != "GET" and sent.append(request.url.split("?")[0]))
    expect(cards).to_have_count(2)
    for name, shown in (
        ("Dismiss", lambda: expect(cards).to_have_count(1)),
        ("I will go", lambda: expect(cards).to_contain_text("Yours")),
    ):
        double_tap(phone, phone.get_by_role("button", name=name).first, shown)
        assert len(hall.findings()) == 1
    tab(phone, "game")
    resume = phone.get_by_role("button", name="Resume")
    double_tap(phone, phone.get_by_role("button", name="Pause"), lambda: expect(resume).to_be_visible())
    resume.click(trial=True)
    assert [url.rpartition("/")[2] for url in sent] == ["ruling", "claim", "pause"]


def test_a_note_that_was_begun_before_anothers_ruling_does_not_overturn_it(serve, screen):
    table = serve(ended(10), guided=True, recording=False)
    table.see_until(26)
    (finding,) = table.findings()
    ruling = f"findings/{finding['id']}/ruling"
    table.send(ruling, decision="confirmed")
    phone = referee_page(screen, table)
    phone.goto(f"{table.url}/referee#deal/{finding['deal']}")
    press(phone, "Add a note")
    phone.get_by_label("Note", exact=True).fill("See the clip")
    table.send(ruling, decision="dismissed")
    press(phone, "Save")
    expect(phone.get_by_role("article")).to_contain_text("See the clip")
    assert table.deals()[0]["findings"][0]["decision"] == "dismissed"


def test_a_save_or_an_upload_that_fails_says_so_wherever_the_referee_is(serve, screen, tmp_path):
    table = serve(ended(), guided=True)
    film(table, 4)
    phone = referee_page(screen, table)
    phone.goto(f"{table.url}/referee#deal/{table.deals()[0]['id']}")
    phone.route("**/keep*", lambda route: route.abort())
    phone.get_by_label("Keep this recording").click()
    expect(phone.locator("#toast")).to_contain_text("Not done")
    expect(phone.get_by_label("Keep this recording")).not_to_be_checked()

    held = []
    phone.route("**/reviews?name*", lambda route: held.append(route))
    tab(phone, "review")
    (video := tmp_path / "final.mp4").write_bytes(b"video")
    with phone.expect_request("**/reviews?name*"):
        phone.locator("input[type=file]").first.set_input_files(video)
    tab(phone, "game")
    expect(phone.get_by_text("New game")).to_be_visible()
    held[0].abort()
    expect(phone.get_by_role("dialog", name="final.mp4")).to_contain_text("The upload broke off")


def test_nothing_is_deleted_without_a_question(hall, screen):
    hall.referee.put("seatings", content=SEATINGS)
    phone = referee_page(screen, hall)
    tab(phone, "game")
    press(phone, "Forget the seatings")
    press(phone, "Cancel")
    another = {"name": "next.csv", "mimeType": "text/csv", "buffer": b"Table,E,S,W,N,Club\n7,A,B,C,D,X"}
    phone.get_by_label("A CSV or Excel file").set_input_files(another)
    expect(phone.get_by_role("dialog")).to_contain_text("Replace the seatings with those in next.csv?")
    assert len(hall.get("seatings")["seatings"]) == 2
    press(phone, "Save")
    expect(phone.get_by_text("Column not used: Club")).to_be_visible()


def test_from_the_hall_a_referee_penalises_corrects_undoes_and_hands_the_event_over(hall, screen, tmp_path):
    second = ended(9, 30, "right")
    del second[FIRST_TAKE + 1]
    table = hall.table("1", [*ended(10), *second])
    hall.referee.put("seatings", content=SEATINGS)
    hall.send("game/start")
    until(lambda: table.display()["game"])
    film(table, 26)
    phone = referee_page(screen, hall)
    press(phone, "Penalty…")
    phone.get_by_label("Player").select_option("S")
    expect(phone.get_by_text("No penalty so far")).to_be_visible()
    hall.send(f"findings/{hall.findings()[0]['id']}/ruling", decision="dismissed")
    phone.locator("dialog .primary").click()
    expect(phone.locator("dialog .error")).to_contain_text("Someone was first. WALLWATCH_TOKEN: Dismissed")
    press(phone, "Cancel")
    phone.goto(f"{hall.url}/referee#deal/{hall.deals()[0]['id']}")
    expect(phone.locator("video")).not_to_have_js_property("videoWidth", 0)
    press(phone, "Undo: Dismissed")
    press(phone, "Penalty…")
    phone.get_by_label("Player").select_option("S")
    phone.get_by_label("Penalty", exact=True).select_option("points")
    phone.get_by_label("Points taken off").fill("10")
    assert_usable(phone)
    phone.locator("dialog .primary").click()
    expect(phone.get_by_role("article")).to_contain_text("Confirmed · Points −10: Bo")

    table.see_until(56)
    phone.goto(f"{hall.url}/referee#deal/{until(lambda: hall.deals(hand=2))[0]['id']}")
    expect(phone.locator(".timeline li")).to_have_count(len(second))
    press(phone, "Add a missed event")
    phone.get_by_label("Just after").select_option(str(FIRST_TAKE))
    press(phone, "Next")
    phone.get_by_label("Player").select_option("S")
    phone.get_by_label("Tiles, such as").fill("n12u n12l n13u n13l")
    press(phone, "Judge again")
    expect(phone.locator(".chip.good")).to_have_text("Correct")
    expect(phone.locator(".timeline .chip")).to_have_text("Added")
    press(phone, "Raise a finding")
    phone.get_by_label("What went wrong").fill("Used a phone")
    phone.get_by_label("Player").select_option("E")
    press(phone, "Save")
    expect(phone.get_by_role("article").filter(has_text="Used a phone")).to_contain_text("Points −10: Bo")
    assert_usable(phone)
    tab(phone, "tables")
    phone.get_by_role("link", name="Table 1").click()
    press(phone, "Redeal")
    until(lambda: table.display()["order"] == "redeal")

    zipfile.ZipFile(io.BytesIO(ask(hall, "GET", "archive.zip").content)).extractall(tmp_path / "archive")
    page = screen("laptop", (tmp_path / "archive" / "index.html").as_uri())
    expect(page.get_by_text("Raised by Ola, not by the camera")).to_be_visible()
    wait_for_pictures(page.locator("section").first, "img", 2)
    assert_usable(page)
