import re

import av
import cv2
import numpy as np
import pytest

from tests.device.table.doubles import picture_at, until, write_video
from tests.device.table.serving import BROKEN_S, deal, hands
from tests.device.watching import ScriptedWatcher
from wallwatch_device.cli.serve import SAMPLE
from wallwatch_device.media.files.video import Video
from wallwatch_device.table import recordings
from wallwatch_device.table.aim import judge_aim
from wallwatch_device.table.clips import ClipWriter
from wallwatch_vision.view import View, WallView

DAY_S = 86_400


def film(table, seconds):
    """The recorder drops what it has no time for, so this waits for it after each second."""
    for t in range(round(table.camera.until_s), seconds):
        table.see_until(t)
        until(lambda t=t: table.table._recorder._recent and table.table._recorder._recent[-1][0] > t)


def time_shown(picture):
    return picture.mean() / 4


def still(table, finding, when):
    response = until(
        lambda: (r := table.referee.get(f"/api/v1/findings/{finding['id']}/{when}.jpg")).is_success and r
    )
    return cv2.imdecode(np.frombuffer(response.content, np.uint8), cv2.IMREAD_COLOR)


def add_recording(table, name, megabytes=0):
    table.table.recordings.create(name)
    table.table.recordings.clip_path(name).write_bytes(bytes(round(megabytes * 1e6)))


def kept(table):
    table.table.tidy()
    return sorted(folder.name for folder in table.folder.glob("recordings/*"))


def test_a_deal_is_filmed_from_its_walls_to_the_first_discard_with_stills_of_its_finding(serve):
    table = serve(deal(10, start=10))
    film(table, 40)
    (stored,) = table.deals()
    (finding,) = stored["findings"]
    assert 10 < time_shown(still(table, finding, "before")) < finding["time_s"] - 1
    assert finding["time_s"] < time_shown(still(table, finding, "after")) < 17
    start_s = stored["recording"]["clip_start_s"]
    with Video(table.table.recordings.clip_path(stored["id"])) as clip:
        frames = [(start_s + frame.t, time_shown(frame.image())) for frame in clip.frames()]
    assert 5 < frames[0][0] <= 11 and 32.5 <= frames[-1][0] < 36
    assert all(abs(t - shown) < 1 for t, shown in frames)
    part = table.referee.get(f"/api/v1/deals/{stored['id']}/clip.mp4", headers={"range": "bytes=4-7"})
    assert part.content == b"ftyp"

    # A finding that a correction brings out has no stills of its own, and takes them from the clip.
    judged = table.send(f"deals/{stored['id']}/corrections", event=10, values={"by": "W"})
    assert 19 < time_shown(still(table, judged["findings"][-1], "after")) < 23


def test_with_recording_off_no_picture_is_written(serve):
    table = serve(deal(10), recording=False)
    table.see_until(10)
    assert (table.alerts(), table.display()["recording"], kept(table)) == (["break-position"], False, [])
    assert table.referee.get(f"/api/v1/findings/{table.findings()[0]['id']}/after.jpg").status_code == 404


def test_a_full_disk_stops_the_recording_but_not_the_checking(serve, monkeypatch):
    monkeypatch.setattr(recordings, "RESERVE_MB", 10**12)
    table = serve([*hands("top", "left"), *deal(10, 60)])
    table.table.database.rows("PRAGMA max_page_count = 1")
    table.see_until(60 + BROKEN_S)
    assert (table.alerts(), kept(table)) == (["break-position"], [])
    storage = table.get("status")["storage"]
    assert (storage["recording"], storage["saving"], table.table.store.changes()) == ("full", False, [])
    table.table.database._file.execute("PRAGMA max_page_count = 100000")
    assert len(serve().deals()) == 3


def test_the_quota_deletes_the_oldest_first_and_never_what_is_kept(serve):
    table = serve(quota_mb=1)
    for name in "abcd":
        add_recording(table, name, 0.4)
    table.table.recordings.keep("a", True)
    assert kept(table) == ["a", "d"]
    table.table.recordings.clip_path("a").write_bytes(bytes(1_100_000))
    assert (kept(table), table.table.recordings.state) == (["a"], "full")


def test_pictures_expire_but_not_because_the_date_jumped(serve):
    table = serve(retention_days=2)
    for name in ("old", "marked"):
        add_recording(table, name)
    table.table.recordings.keep("marked", True)
    table.machine.wall_s += 400 * DAY_S
    assert kept(table) == ["marked", "old"]
    table.machine.passes(1.5 * DAY_S)
    add_recording(table, "new")
    table.machine.passes(DAY_S)
    assert kept(table) == ["marked", "new"]

    today = table.machine.wall_s
    table.machine.reboot(clock_jumps_s=900 * DAY_S)
    table = serve()
    assert kept(table) == ["marked", "new"]
    table.send("date", "PUT", unix_s=today)
    assert kept(table) == ["marked", "new"]
    table.send("date", "PUT", unix_s=today + 2 * DAY_S)
    assert (kept(table), table.get("status")["storage"]["overdue"]) == (["marked", "new"], 1)
    table.send("recordings/overdue", "DELETE")
    assert kept(table) == ["marked"]


def test_a_stale_date_that_is_put_right_does_not_age_todays_pictures_tomorrow(serve):
    table = serve(retention_days=2)
    add_recording(table, "today")
    today = table.machine.wall_s + 30 * DAY_S
    table.send("date", "PUT", unix_s=today)
    table.machine.reboot()
    table = serve()
    table.send("date", "PUT", unix_s=today + DAY_S)
    assert kept(table) == ["today"]


def test_erasing_leaves_no_name_and_no_picture_and_the_watch_goes_on(serve):
    table = serve(deal(10))
    table.send("game/start", players=["Halina Nowak", "b", "c", "d"])
    film(table, 8)
    (stored,) = table.deals()
    table.send(f"deals/{stored['id']}/keep", "PUT", keep=True)
    assert [d["id"] for d in table.deals(kept=True)] == [stored["id"]]
    assert table.referee.post("/api/v1/erase", json={}).status_code == 400
    table.table.watch._new_watcher.args[0].clear()
    table.send("erase", erase="everything")
    table.see_until(12)
    assert (table.deals(), table.alerts(), kept(table), table.display()["game"]) == ([], [], [], None)
    assert not [file for file in table.folder.rglob("*") if file.is_file() and b"Halina" in file.read_bytes()]


def test_an_upload_that_is_no_video_fails_with_the_cause_and_the_next_is_reviewed(serve, tmp_path):
    table = serve(deal(10), camera=None)
    clip = write_video(tmp_path / "clip.mkv", 26).read_bytes()
    for name, content in (("notes.mp4", b"not a video"), ("../../stół 4.mkv", clip)):
        table.referee.post("/api/v1/reviews", params={"name": name}, content=content).raise_for_status()
    until(lambda: table.get("reviews")["reviews"][0]["state"] == "done", 120)
    good, bad = table.get("reviews")["reviews"]
    assert (bad["state"], bad["messages"]) == ("failed", ["this is a text file, not a video"])
    assert table.get("reviews", language="pl")["reviews"][1]["messages"] == [
        "to jest plik tekstowy, a nie film"
    ]
    (reviewed,) = table.deals(review=good["id"])
    assert (good["name"], reviewed["verdict"]) == ("../../stół 4.mkv", "fault")
    assert BROKEN_S - 1 < time_shown(still(table, reviewed["findings"][0], "after")) < BROKEN_S + 2
    assert (table.deals(), table.findings(), table.alerts(), list(table.folder.glob("uploads/*"))) == (
        [],
        [],
        [],
        [],
    )
    table.send(f"reviews/{good['id']}", "DELETE")
    assert (table.deals(review=good["id"]), kept(table)) == ([], [])


def test_an_upload_is_refused_when_there_is_no_room(serve, monkeypatch):
    table = serve(camera=None)
    monkeypatch.setattr(recordings, "RESERVE_MB", 10**12)
    assert table.referee.post("/api/v1/reviews", content=b"video").status_code == 507
    assert table.table.reviews.pending == set()


def test_the_verdicts_on_aim():
    with Video(SAMPLE) as video:
        picture = next(video.frames()).image()

    def verdicts(image, pitch_px=30, top=200, walls=4):
        wall = WallView("top", ((700, top), (1200, top)), ())
        aim = judge_aim(image, View(walls=(wall,) * walls, pitch_px=pitch_px))
        return {aim.view, aim.sharpness, aim.light} - {"good"}

    assert verdicts(picture) == verdicts(picture // 2) == set()
    assert verdicts(cv2.GaussianBlur(picture, (0, 0), 3)) == {"blurred"}
    assert verdicts(picture // 5) == {"dark"}
    assert "bright" in verdicts(cv2.convertScaleAbs(picture, alpha=5))
    assert verdicts(picture, top=10) == verdicts(picture, walls=3) == {"cut-off"}
    assert verdicts(picture, pitch_px=12) == {"too-far"}
    assert verdicts(picture, walls=0) == {"no-walls"}


def test_the_live_advice_names_the_side_that_is_out_of_view(serve, monkeypatch):
    monkeypatch.setattr("wallwatch_device.table.routes.setup.PREVIEW_S", 0)
    table = serve()
    table.see_until(0)
    near_the_top = (WallView("top", ((40, 2), (90, 2)), ()),) * 4
    for view, verdict, sides in (
        (View(), "no-walls", []),
        (View(out_of_view=("left",)), "cut-off", ["left"]),
        (View(walls=near_the_top, pitch_px=4), "cut-off", ["top"]),
        (View(walls=near_the_top, pitch_px=4, out_of_view=("top", "bottom")), "cut-off", ["bottom", "top"]),
    ):
        monkeypatch.setattr(ScriptedWatcher, "view", view)
        aim = table.get("camera/aim")
        assert (aim["view"], aim["out_of_view"]) == (verdict, sides)
        assert re.findall("runs off the (\\w+)", aim["advice"]["view"]) == (sides if len(sides) == 1 else [])


def test_a_finished_clip_has_its_index_first_and_every_frame_at_its_time(tmp_path):
    clip = ClipWriter(path := tmp_path / "clip.mp4", 5)
    times = [n / 5 + (n > 20) for n in range(50)]
    for t in times:
        clip.add(t, picture_at(t))
    assert clip.close()
    content = path.read_bytes()
    assert b"moof" not in content and content.index(b"moov") < content.index(b"mdat")
    with av.open(str(path)) as played:
        assert [frame.time for frame in played.decode()] == pytest.approx(times)
    assert list(tmp_path.iterdir()) == [path]
