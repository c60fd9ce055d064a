import io
import json
import re
import zipfile
from contextlib import closing

from tests.device.hall.halls import ServedHall
from tests.device.record.acts import SEATINGS, SECOND_THROW, ask, caught_up, ended, rows
from tests.device.table.doubles import until
from tests.device.table.test_recordings import film, still

EXPORTS = ("export.csv", "results.csv", "penalties.csv")


def an_event(hall):
    """A penalised fault with its pictures, and a deal with every other kind of entry."""
    hall.send("settings", "PATCH", name="Autumn <b>Open")
    hall.referee.put("seatings", content=SEATINGS)
    table = hall.table("1", [*ended(10), *ended(9, 30, "right")])
    hall.send("game/start")
    until(lambda: table.display()["game"])
    film(table, 26)
    table.see_until(57)
    until(lambda: table.table._recorder.filming is None)
    faulty, other = caught_up(hall, table)
    (finding,) = faulty["findings"]
    still(table, finding, "after")
    penalty = {"kind": "points", "seat": "E", "points": 10}
    hall.send(f"findings/{finding['id']}/ruling", decision="confirmed", penalty=penalty, note="<script>x")
    path = f"deals/{other['id']}"
    hall.send(f"{path}/corrections", event=SECOND_THROW, values={"dice": [1, 4]})
    hall.send(f"{path}/corrections", add={"t": 52.5, "event": "look", "by": "S"})
    hall.send(f"{path}/notes", note="Slow play")
    hall.send(f"{path}/findings", note="Talking across the table", seat="W", time_s=40)
    caught_up(hall, table)
    return table, finding


def repacked(content, **changed):
    archive, saved = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(saved, "w") as copy:
        for name in archive.namelist():
            copy.writestr(f"event/{name}", changed.get(name.partition(".")[0]) or archive.read(name))
    return saved.getvalue()


def test_an_archive_holds_the_event_and_an_empty_hall_shows_the_same_from_it(hall, tmp_path):
    table, finding = an_event(hall)
    content = ask(hall, "GET", "archive.zip").content
    archive = zipfile.ZipFile(io.BytesIO(content))
    page = archive.read("index.html").decode()
    assert "Points −10: Ann" in page and "&lt;script&gt;x" in page and "Added: South looks" in page
    for link in re.findall(r'(?:src|href)="([^"#:]+)(?:#([^"]+))?"', page):
        assert link[1].encode() in archive.read(link[0])
    assert archive.read("deals.csv") == ask(hall, "GET", "export.csv").content
    pictures = (f"findings/{finding['id']}/after.jpg", f"deals/{finding['deal']}/clip.mp4")

    with closing(ServedHall(tmp_path / "next")) as other:
        newer = json.dumps(json.loads(archive.read("event.json")) | {"format": 2})
        for spoilt, cause in (
            (content[:-999], "not a whole archive"),
            (repacked(content, deals=b"{}"), "not a whole archive"),
            (repacked(content, event=newer), "newer wallwatch"),
            (ask(table, "GET", f"deals/{finding['deal']}/case.zip").content, "no event.json"),
        ):
            assert cause in other.referee.put("archive.zip", content=spoilt).text
        assert other.deals() == []
        other.referee.put("archive.zip", content=repacked(content)).raise_for_status()
        other.stop()
        other.start()
        assert other.deals() == hall.deals()
        assert other.findings() == hall.findings() != []
        assert other.get("seatings")["seatings"] == hall.get("seatings")["seatings"]
        for path in (*EXPORTS, *pictures):
            assert ask(other, "GET", path).content == ask(hall, "GET", path).raise_for_status().content
        assert other.referee.put("archive.zip", content=content).status_code == 409


def test_an_ended_events_archive_has_its_seatings_and_says_which_pictures_it_could_not_get(hall):
    table = hall.table("1", ended(10), recording=False)
    hall.referee.put("seatings", content=SEATINGS)
    table.see_until(26)
    caught_up(hall, table)
    assert len(zipfile.ZipFile(io.BytesIO(ask(table, "GET", "archive.zip").content)).read("deals.jsonl")) > 0
    hall.send("event/end", end="event")
    archive = zipfile.ZipFile(io.BytesIO(ask(hall, "GET", "archive.zip?event=1&language=ja").content))
    assert "Fay" in archive.read("seatings.csv").decode()
    assert "画像をすべては取得できなかった配牌：1件" in archive.read("index.html").decode()
    assert (len(rows(hall, "export.csv", event=1)), rows(hall, "export.csv")) == (1, [])
