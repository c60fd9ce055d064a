"""A fault's pictures go only when a referee deletes them, and say so when they are not whole."""

import errno

from tests.device.table.doubles import picture_at, until
from tests.device.table.serving import BROKEN_S, deal
from tests.device.table.test_recordings import DAY_S, add_recording, film, kept
from wallwatch_device.table.clips import ClipWriter


def test_open_and_confirmed_faults_outlast_the_quota_and_the_retention_time(serve):
    table = serve([event for n in range(4) for event in deal(10 if n else 9, 30 * n)], recording=False)
    table.see_until(115)
    deals = table.deals()
    _, waiting, confirmed, _ = (stored["id"] for stored in deals)
    for stored, decision in zip(deals[2:], ("confirmed", "dismissed"), strict=True):
        table.send(f"findings/{stored['findings'][0]['id']}/ruling", decision=decision)
    for stored in deals:
        add_recording(table, stored["id"], 0.6)
    table.send("settings", "PATCH", recording=True, quota_mb=1)
    table.machine.passes(400 * DAY_S)
    assert kept(table) == sorted([waiting, confirmed])
    assert (table.get("status")["storage"]["recording"], table.display()["recording"]) == ("full", False)
    table.send(f"deals/{confirmed}/recording", "DELETE")
    assert (kept(table), table.get("status")["storage"]["recording"]) == ([waiting], "on")


def test_a_phone_with_a_wrong_date_deletes_nothing_and_running_time_still_counts(serve):
    table = serve(retention_days=2)
    add_recording(table, "yesterday")
    for wrong_s in (365 * DAY_S, -200 * DAY_S, 0):
        table.machine.passes(0.6 * DAY_S)
        table.table.tidy()
        table.machine.reboot()
        table = serve()
        table.send("date", "PUT", unix_s=table.machine.wall_s + wrong_s)
        assert kept(table) == ["yesterday"]
    table.machine.passes(0.3 * DAY_S)
    assert kept(table) == []


def test_with_network_time_pictures_expire_while_the_device_is_off(serve):
    table = serve()
    table.machine.synchronised = True
    add_recording(table, "last month")
    assert kept(table) == ["last month"]
    table.machine.reboot(clock_jumps_s=30 * DAY_S)
    assert kept(serve()) == []


def test_files_of_the_users_in_the_data_folder_are_left_alone(serve, tmp_path):
    own = [
        tmp_path / "data" / name
        for name in ("recordings/holiday/a.mp4", "uploads/cv.pdf", "damaged-tiles.txt")
    ]
    for path in own:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    table = serve(camera=None)
    table.machine.passes(400 * DAY_S)
    table.send("settings", "PATCH", quota_mb=1)
    table.send("erase", erase="everything")
    assert [path.read_text() for path in own] == ["mine"] * 3


def test_a_clip_that_the_disk_cuts_short_says_so_and_the_warning_stays(serve, monkeypatch):
    def add(writer, at_s, image, add=ClipWriter.add):
        if at_s > 2:
            raise OSError(errno.EFBIG, "File too large")
        add(writer, at_s, image)

    monkeypatch.setattr(ClipWriter, "add", add)
    table = serve(deal(10))
    for t in range(BROKEN_S + 4):
        table.see_until(t)
    until(lambda: table.deals()[0]["recording"]["cut"])
    table.table.tidy()
    assert table.get("status")["storage"]["recording"] == "full"


def test_after_a_kill_no_picture_from_before_a_fault_passes_for_one_after_it(serve):
    table = serve(deal(10))
    film(table, 8)
    (finding,) = table.findings()
    recordings, start_s = table.table.recordings, table.deals()[0]["recording"]["clip_start_s"]
    serve.stop()
    # What a kill leaves: no stills yet, and a clip without its last moments.
    clip = recordings.clip_path(finding["deal"])
    for picture in clip.parent.iterdir():
        picture.unlink()
    writer = ClipWriter(clip, 5)
    for n in range(int(5 * (BROKEN_S - start_s))):
        writer.add(n / 5, picture_at(n / 5))
    writer.close()
    referee = serve().referee
    statuses = [
        referee.get(f"/api/v1/findings/{finding['id']}/{when}.jpg").status_code
        for when in ("before", "after")
    ]
    assert statuses == [200, 404]
