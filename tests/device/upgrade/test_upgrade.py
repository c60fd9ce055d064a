"""What earlier versions stored opens whole. `write_release.py` and `write_rulings.py` made the files."""

import json
import re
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
FINDING = ("id", "rule", "time_s", "decision")


def unpacked(name, folder):
    """Gives what that version's own routes gave, and any secrets that it handed out."""
    subprocess.run(["tar", "-xpf", Path(__file__).with_name(name), "-C", folder], check=True)
    return json.loads((folder / "known.json").read_text())


@pytest.fixture
def known(tmp_path):
    return unpacked("release-0.1.0.tar.xz", tmp_path)


def hall_of(folder):
    """The port that its broker had then may be taken now."""
    port = spare_port()
    with closing(sqlite3.connect(folder / "table-4" / "wallwatch.sqlite")) as store, store:
        sql = "UPDATE state SET value = json_set(value, '$.welcome.broker_port', ?) WHERE name = 'hall'"
        store.execute(sql, (port,))
    return closing(ServedHall(folder, wall=None, port=port))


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
        for finding, earlier in zip(*(d["findings"] + d["withdrawn"] for d in (new, old)), strict=True):
            assert_holds(finding, {name: earlier[name] for name in FINDING})
            for ruling, given in zip(finding["rulings"], earlier["rulings"], strict=True):
                assert_holds(ruling, given)
        for kind in ("corrections", "orders"):
            for entry, given in zip(new[kind], old[kind], strict=True):
                assert_holds(entry, {name: given[name] for name in given.keys() - {"named_for"}})
        assert bool(new["original"]) == bool(old["original"])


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
    then = known["hall"]
    with hall_of(tmp_path) as hall:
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


@pytest.mark.parametrize("version", [1, 2])
def test_rulings_corrections_and_orders_become_entries_that_table_and_hall_agree_on(
    version, open_table, tmp_path
):
    known = unpacked(f"rulings-{version}.tar.xz", tmp_path)
    with hall_of(tmp_path) as hall:
        assert_same_deals(hall.deals(), known["hall"])
        assert (hall.tile("4")["unsent_rulings"], hall.get("status")["storage"]["damaged"]) == (1, None)
        table = open_table("table-4")
        until(lambda: hall.tile("4")["unsent_rulings"] == 0)
        assert_same_deals(table.deals(), [*known["table"][:3], known["hall"][3]])
        assert [d["entries"] for d in hall.deals()] == [d["entries"] for d in table.deals()]
        assert [entry.note for entry in table.table.store.board.entries] == ["Called"]

        _, corrected, spoilt, _ = table.deals()
        noted = table.send(
            f"deals/{corrected['id']}/corrections", add={"t": 52.5, "event": "look", "by": "S"}
        )
        assert (noted["verdict"], noted["dice"]) == ("correct", corrected["dice"])
        # A break after stack 31 was once taken, and hid the fault for good.
        undone = table.send(f"deals/{spoilt['id']}/undo", entry=spoilt["corrections"][0]["id"])
        assert (undone["verdict"], undone["events"]) == ("fault", spoilt["original"]["events"])


def test_a_table_that_is_not_yet_upgraded_is_heard_and_its_rulings_wait(tmp_path):
    known, sent = unpacked("rulings-1.tar.xz", tmp_path)["table"], []
    with closing(sqlite3.connect(tmp_path / "table-4" / "wallwatch.sqlite")) as store:
        deals = [json.loads(record) for (record,) in store.execute("SELECT record FROM deals")]
    report = {
        "type": "report",
        "name": "4",
        "phase": "idle",
        "camera": "watching",
        "saving": True,
        "game": None,
    }
    report |= {
        "notices": [],
        "settings_mark": "",
        "clock_order": None,
        "after": 0,
        "up_to": 9,
        "deals": deals,
    }
    with closing(ServedHall(tmp_path / "new")) as hall:
        hall.hall.switchboard.send = lambda _, directive: sent.append(directive)
        hall.hall.intake.take([("old", json.dumps(report).encode())])
        assert_same_deals(hall.deals(), known)
        hall.send(f"findings/{hall.findings()[0]['id']}/ruling", decision="dismissed")
        assert [trouble["kind"] for trouble in hall.get("findings")["troubles"]] == ["outdated"]
        assert (hall.tile("4")["unsent_rulings"], sent[-1].rulings) == (1, ())


@pytest.mark.parametrize("row", [b'"note":"It did not"', b'"mode":"tournament"'])
def test_a_row_that_was_damaged_before_the_upgrade_costs_only_itself(row, open_table, tmp_path):
    unpacked("rulings-1.tar.xz", tmp_path)
    store = tmp_path / "table-4" / "wallwatch.sqlite"
    store.write_bytes(store.read_bytes().replace(row, row[:-1] + b"\xff"))
    table = open_table("table-4", camera=None)
    expected = (3, ["deals"]) if b"note" in row else (4, ["settings"])
    assert (len(table.deals()), table.get("status")["storage"]["lost"]) == expected


def test_every_route_of_the_first_releases_manual_still_answers(known, open_table):
    table = open_table("table-4", deal(11))
    table.see_until(BROKEN_S)
    old, (finding,) = f"deals/{table.deals()[0]['id']}", table.deals()[0]["findings"]
    lists = "table status deals findings export.json export.csv settings rules set reviews referees"
    pictures = [f"findings/{finding['id']}/{when}.jpg" for when in ("before", "after")]
    for path in (
        *lists.split(),
        old,
        f"{old}/clip.mp4",
        f"{old}/case.zip",
        *pictures,
        "camera/aim",
        "camera/picture.jpg",
    ):
        table.referee.get(f"/api/v1/{path}").raise_for_status()
    for path in ("table/stream", "status/stream"):
        with table.referee.stream("GET", f"/api/v1/{path}") as stream:
            assert "phase" in json.loads(next(stream.iter_lines()).removeprefix("data: "))
    for method, path, body in (
        ("POST", f"{old}/corrections", {"event": 3, "values": {"dice": [2, 2]}, "note": "glare"}),
        ("POST", f"{old}/corrections", {"east": "S"}),
        ("PUT", f"{old}/keep", {"keep": False}),
        ("POST", f"findings/{finding['id']}/ruling", {"decision": "reopened"}),
        *(("POST", f"game/{action}", {}) for action in ("pause", "resume", "end", "start")),
        ("POST", "game/extend", {"minutes": 5}),
        ("POST", "game/hand", {"hand": 7}),
        ("POST", "game/order", {"order": "shuffle"}),
        ("PATCH", "settings", {"name": "5"}),
        ("PUT", "date", {"unix_s": 1_800_000_000}),
        ("DELETE", "set/enrolment", {}),
        ("DELETE", "hall", {}),
        ("POST", "recovery-code", {}),
        ("POST", "erase", {"erase": "everything"}),
    ):
        table.send(path, method, **body)
    paired = table.send("pair", code=table.send("invitations")["pin"], name="Wei")
    table.send(f"referees/{paired['referee']['id']}", "DELETE")
    table.send(f"reviews/{table.send('reviews')['id']}", "DELETE")
    table.referee.post("/api/v1/set/check").raise_for_status()
    table.referee.get("/api/v1/set/picture.jpg").raise_for_status()
    assert table.player.get("/healthz").status_code == 200
    # A scripted camera shows no set, and no hall is up.
    for method, path, body, cause in (
        ("POST", "set/corrections", {"tile": 1, "face": "5m"}, "no tile 1"),
        ("PUT", "set/enrolment", {}, "Only a complete set"),
        ("PUT", "hall", {"code": "x", "address": table.url}, "referee|hall|page"),
    ):
        assert re.search(cause, table.referee.request(method, f"/api/v1/{path}", json=body).json()["error"])
