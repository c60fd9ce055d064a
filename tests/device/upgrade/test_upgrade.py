"""What the first release stored opens whole. `write_release.py` made the files."""

import json
import sqlite3
import stat
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.device.hall.halls import ServedHall, spare_port
from tests.device.table.doubles import until
from tests.device.table.serving import BROKEN_S, Served, deal
from wallwatch_device.replay import read_enrolment

RECORD = ("id", "started_at", "game", "hand", "players", "ruleset", "verdict", "break", "dice")
FINDING = ("id", "rule", "time_s", "decision", "rulings")


@pytest.fixture
def known(tmp_path):
    """What that release's own routes gave, and the secrets that it handed out."""
    subprocess.run(
        ["tar", "-xpf", Path(__file__).with_name("release-0.1.0.tar.xz"), "-C", tmp_path], check=True
    )
    return json.loads((tmp_path / "known.json").read_text())


@pytest.fixture
def open_table(tmp_path):
    with ExitStack() as stack:

        def start(name, events=(), **options):
            table = Served(tmp_path / name, events, **options)
            stack.callback(table.stop)
            return table

        yield start


def assert_holds(now, then):
    """A later release may add fields."""
    assert {name: now[name] for name in then} == then


def assert_same_deals(now, then):
    for new, old in zip(now, then, strict=True):
        assert_holds(new, {name: old[name] for name in RECORD})
        for event, earlier in zip(new["events"], old["events"], strict=True):
            assert_holds(event, {name: value for name, value in earlier.items() if value})
        for finding, earlier in zip(new["findings"], old["findings"], strict=True):
            assert_holds(finding, {name: earlier[name] for name in FINDING})


def test_a_table_keeps_its_deals_pictures_settings_set_and_phone(known, open_table):
    table, then = open_table("table-4", token=None), known["table"]
    table.referee.headers["authorization"] = f"Bearer {then['token']}"
    assert_same_deals(table.deals(), then["deals"])
    assert_holds(table.get("settings"), then["settings"])
    (stored,) = table.deals(kept=True)
    assert table.referee.get(f"/api/v1/deals/{stored['id']}/clip.mp4").content[4:8] == b"ftyp"
    assert table.referee.get(f"/api/v1/findings/{stored['findings'][0]['id']}/after.jpg").is_success
    assert list(read_enrolment(table.folder / "set.enrolment").faces) == ["5p"]
    assert (table.display()["pairing"], table.get("status")["storage"]["damaged"]) == (None, None)
    assert table.player.post("/api/v1/pair", json={"code": then["recovery_code"]}).is_success


def test_what_was_left_readable_is_closed(known, open_table, tmp_path):
    def open_to_others():
        paths = [tmp_path / "table-4", *(tmp_path / "table-4").rglob("*")]
        return [path.name for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077]

    (tmp_path / "table-4").chmod(0o755)
    assert {"wallwatch.sqlite", "clip.mp4"} <= set(open_to_others())
    open_table("table-4")
    assert open_to_others() == []


def test_either_wall_stays_accepted_only_where_a_referee_chose_that(known, open_table):
    assert open_table("asked", camera=None).get("settings")["rules"] == "mcr"
    assert_holds(
        open_table("unasked", camera=None).get("settings"), {"rules": "mcr-unchosen", "mode": "coach"}
    )


def test_a_hall_keeps_everything_and_its_table_is_still_joined(known, open_table, tmp_path):
    port, then = spare_port(), known["hall"]
    with closing(sqlite3.connect(tmp_path / "table-4" / "wallwatch.sqlite")) as store, store:
        # The port that the broker had then may be taken now.
        sql = "UPDATE state SET value = json_set(value, '$.welcome.broker_port', ?) WHERE name = 'hall'"
        store.execute(sql, (port,))
    with closing(ServedHall(tmp_path, wall=None, port=port)) as hall:
        hall.referee.headers["authorization"] = f"Bearer {then['token']}"
        assert_same_deals(hall.deals(), then["deals"])
        assert_holds(hall.get("settings"), then["settings"])
        assert hall.get("seatings")["seatings"][0]["players"] == ["Ann", "李明", "Żaneta", "Di"]
        assert (hall.get("code")["code"], hall.get("status")["game"]["number"]) == (then["code"], 1)
        open_table("table-4", deal(11)).see_until(BROKEN_S)
        assert until(hall.findings)[0]["table_name"] == "4"


def test_a_phone_that_was_paired_in_clear_stays_paired_with_a_new_token(known, open_table, monkeypatch):
    monkeypatch.setattr("wallwatch_device.web.access.is_loopback", lambda _: False)
    table, old = open_table("table-4", token=None), known["table"]["token"]
    phone = table.client("127.0.0.9")
    phone.base_url = table.url.replace("http:", "https:")
    page = phone.get("/referee", headers={"cookie": f"wallwatch-{table.table.store.table}={old}"})
    (cookie,) = phone.cookies.jar
    assert (page.status_code, cookie.secure, cookie.value != old) == (200, True, True)
    assert phone.get("/api/v1/referees").json()["you"]["name"] == "Ola"
    assert table.player.get("/api/v1/deals", headers={"authorization": f"Bearer {old}"}).status_code == 401
