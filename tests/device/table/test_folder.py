"""A day's recordings, reviewed in one place."""

import csv
import io

import pytest
from msgspec.structs import replace

from tests.device.table.doubles import until, write_video
from tests.device.table.processes import running
from tests.device.table.serving import deal, hands

PLAYERS = ["Ala", "<b>Bo</b>", "=Cyd", "Dong"]


def reviewed(table, video, name="day.mp4"):
    table.table.reviews.open_in_place(name, [video], mirror=False)
    until(lambda: not table.table.reviews.pending)
    return table.deals(review=until(lambda: done(table, name))[0]["id"])


def done(table, name):
    return [
        each for each in table.get("reviews")["reviews"] if (each["name"], each["state"]) == (name, "done")
    ]


def seat(table, deals, **asked):
    body = {"deals": [each["id"] for each in deals], "game": 2, "players": PLAYERS} | asked
    return table.referee.put("/api/v1/reviews/seating", json=body)


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "day.mp4", 90, fps=2)


def test_a_seating_finds_the_wrong_dealer_and_the_ruling_reaches_the_report_and_the_csv(serve, video):
    table = serve(hands("bottom", "right", "left"), camera=None)
    deals = reviewed(table, video)
    seat(table, deals).raise_for_status()
    deals = table.deals(review=deals[0]["review"])
    assert [(each["hand"], each["players"]["E"], each["verdict"]) for each in deals] == [
        (1, "Ala", "correct"),
        (2, "<b>Bo</b>", "correct"),
        (3, "=Cyd", "fault"),
    ]
    (finding,) = deals[2]["findings"]
    penalty = {"kind": "points", "points": 10, "seat": "S"}
    table.send(
        f"findings/{finding['id']}/ruling", decision="confirmed", note="Dealt <twice>", penalty=penalty
    )
    table.send(f"deals/{deals[0]['id']}/findings", note="A tile was hidden")

    sheet = table.referee.get("/api/v1/reviews/export.csv").content.decode("utf-8-sig")
    row = list(csv.DictReader(io.StringIO(sheet)))[2]
    columns = ("recording", "hand", "east_player", "rule", "state", "penalty_points")
    assert [row[name] for name in columns] == ["day.mp4", "3", "'=Cyd", "wrong-dealer", "confirmed", "10"]
    page = table.referee.get("/api/v1/reviews/report.html").raise_for_status().text
    for told in (
        "Confirmed · Points −10: Dong",
        "Dealt &lt;twice&gt;",
        "East: &lt;b&gt;Bo",
        "A tile was hidden",
    ):
        assert told in page
    assert page.count("data:image/jpeg") == 2

    table.send(f"findings/{finding['id']}/ruling", decision="dismissed")
    assert "Alert dismissed" in table.referee.get("/api/v1/reviews/report.html").text
    assert seat(table, deals, hand=15).status_code == 400
    seat(table, deals[2:], hand=4, first_east="bottom").raise_for_status()
    assert table.get(f"deals/{deals[2]['id']}")["outcome"] == "correct"


def test_an_unverified_deal_has_stills_and_a_review_that_was_cut_short_goes_on(serve, video):
    unseen = [event for event in deal() if event["event"] != "throw"]
    table = serve(unseen, camera=None)
    (first,) = reviewed(table, video)
    assert first["verdict"] == "unverified"
    stills = [
        table.referee.get(f"/api/v1/reviews/still.jpg?deal={first['id']}&number={n}") for n in (1, 2, 3)
    ]
    assert len({still.raise_for_status().content for still in stills}) == 3
    assert table.referee.get("/api/v1/reviews/report.html").text.count("data:image/jpeg") == 3

    table.send(f"deals/{first['id']}/check")
    table.table.store.save(replace(table.table.store.reviews()[0], state="running"))
    table = serve([*unseen, {"t": 25.0, "event": "end"}, *deal(start=30)], camera=None)
    assert [each["outcome"] for each in reviewed(table, video)] == ["checked", "correct"]
    table.table.reviews.open_in_place("day.mp4", [video], mirror=False)
    assert (table.table.reviews.pending, video.exists()) == (set(), True)


def test_the_command_lists_a_folders_recordings_and_names_one_that_is_no_video(tmp_path):
    (folder := tmp_path / "sobota" / "stół 1").mkdir(parents=True)
    write_video(folder / "a.mp4", 1)
    (folder / "b.mp4").write_text("not a video")
    with running("review", folder.parent, "--no-browser", XDG_DATA_HOME=str(tmp_path)) as service:
        until(lambda: service.get("reviews")["reviews"][0]["state"] == "failed")
        listed = [(each["name"], each["state"]) for each in service.get("reviews")["reviews"]]
    assert listed == [("stół 1/b.mp4", "failed"), ("stół 1/a.mp4", "done")]
