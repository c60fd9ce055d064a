from playwright.sync_api import expect

from tests.browser.looking import assert_usable, press, referee_page, wait_for_pictures
from tests.device.table.doubles import write_video
from tests.device.table.serving import deal


def test_a_folder_is_uploaded_seated_saved_as_a_report_and_follows_another_phones_ruling(
    serve, screen, tmp_path
):
    (folder := tmp_path / "sobota").mkdir()
    for name in ("hand 10.mp4", "hand 9.mp4"):
        write_video(folder / name, 26, fps=2)
    (folder / "notes.txt").write_text("no video")
    unread = [event | {"dice": [2, None]} if event.get("dice") == [2, 3] else event for event in deal()]
    table = serve(unread, camera=None)
    page = referee_page(screen, table, "laptop")
    page.get_by_label("Or a folder of videos").set_input_files(folder)
    expect(page.get_by_text("2 deals.")).to_be_visible()
    expect(page.locator("h2", has_text=".mp4")).to_have_text(["sobota/hand 9.mp4", "sobota/hand 10.mp4"])
    wait_for_pictures(page, ".stills img", 6)

    press(page, "Seat a game")
    page.get_by_label("Last deal").select_option(index=1)
    page.get_by_label("South", exact=True).fill("Bo")
    assert_usable(page)
    press(page, "Save")
    expect(page.get_by_role("link", name="Fault")).to_contain_text("Game 1, hand 2 · East: Bo")
    assert_usable(page)
    with page.expect_download() as saving:
        page.get_by_role("link", name="Save the report").first.click()
    assert "Waits for a ruling" in saving.value.path().read_text("utf-8")

    expect(page.get_by_text("Waiting for a ruling: 1.")).to_be_visible()
    (finding,) = table.deals(review=table.get("reviews")["reviews"][0]["id"])[0]["findings"]
    table.send(f"findings/{finding['id']}/ruling", decision="dismissed")
    expect(page.get_by_role("link", name="Alert dismissed")).to_contain_text("(Dismissed)")
    expect(page.get_by_text("Waiting for a ruling: 0.")).to_be_visible()
