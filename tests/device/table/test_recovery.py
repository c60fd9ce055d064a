"""No slip leaves the owner with no way back, or anyone else with a way in."""

import os
import stat
import subprocess
import time

import pytest

from tests.device.table.doubles import until
from tests.device.table.processes import WALLWATCH, running
from tests.device.table.serving import DISCARDED_S, deal
from tests.device.table.test_access import pair
from wallwatch_device.cli.serve import SAMPLE


@pytest.fixture
def owner(serve):
    """A table, its first phone, and what that was told."""
    table = serve(deal(10), token=None)
    phone, answer = pair(table, table.display()["pairing"]["pin"])
    return table, phone, answer.json()


def another(table, phone):
    second, answer = pair(table, phone.post("/api/v1/invitations").json()["pin"], "127.0.0.10", "Piotr")
    return second, answer.json()["referee"]["id"]


def test_a_code_that_a_phone_made_goes_with_that_phone(owner):
    table, phone, _ = owner
    lost, lost_id = another(table, phone)
    theirs = lost.post("/api/v1/recovery-code").json()["recovery_code"]
    removal = phone.delete(f"/api/v1/referees/{lost_id}").json()
    assert pair(table, theirs)[1].status_code == 403
    assert pair(table, removal["recovery_code"])[1].is_success


def test_a_phone_cannot_hide_by_making_a_code_and_removing_itself(owner):
    table, phone, _ = owner
    lost, lost_id = another(table, phone)
    theirs = lost.post("/api/v1/recovery-code").json()["recovery_code"]
    lost.delete(f"/api/v1/referees/{lost_id}").raise_for_status()
    assert pair(table, theirs)[1].status_code == 403
    assert not phone.get("/api/v1/referees").json()["recovery"]["written"]


def test_the_code_on_paper_outlasts_the_removal_of_a_phone_that_never_saw_it(owner):
    table, phone, first = owner
    assert phone.delete(f"/api/v1/referees/{another(table, phone)[1]}").json() == {"recovery_code": None}
    assert pair(table, first["recovery_code"])[1].is_success


def test_the_only_phone_cannot_remove_itself(owner):
    _, phone, first = owner
    assert phone.delete(f"/api/v1/referees/{first['referee']['id']}").status_code == 409
    assert phone.get("/api/v1/deals").is_success


def test_a_recovery_whose_reply_is_lost_can_be_made_again_even_after_a_restart(owner, serve):
    table, _, first = owner
    unheard = pair(table, first["recovery_code"])[1].json()
    table = serve(token=None)
    phone, answer = pair(table, first["recovery_code"])
    assert phone.get("/api/v1/referees").json()["referees"] == [answer.json()["referee"]]
    assert {pair(table, old["recovery_code"])[1].status_code for old in (first, unheard)} == {403}


def test_only_the_phone_that_missed_the_reply_to_its_pin_gets_it_again(serve):
    table = serve(token=None)
    asked = {"code": table.display()["pairing"]["pin"], "attempt": "a secret of the phone's"}
    missed = table.client("127.0.0.9").post("/api/v1/pair", json=asked).json()
    assert table.player.post("/api/v1/pair", json=asked | {"attempt": "x" * 20}).status_code == 403
    assert table.client("127.0.0.9").post("/api/v1/pair", json=asked).json() == missed


def test_a_referee_sees_every_way_in(serve):
    table = serve()
    phone, id = another(table, table.referee)
    phone.get("/api/v1/deals")
    listed = table.get("referees")
    assert [referee["name"] for referee in (*listed["referees"], listed["preset"])] == [
        "Piotr",
        "WALLWATCH_TOKEN",
    ]
    assert listed["visits"][id]["address"] == "127.0.0.10"


def test_a_table_that_nobody_paired_does_not_go_on_offering_itself_to_the_players(serve):
    table = serve(token=None)
    pin = table.display()["pairing"]["pin"]
    table.site.pairing._timer = lambda: time.monotonic() + 15 * 60
    assert (table.display()["pairing"], pair(table, pin)[1].status_code) == (None, 403)

    table = serve(deal(), token=None)
    assert table.display()["pairing"]
    table.see_until(DISCARDED_S)
    table = serve(token=None)
    assert table.display()["pairing"] is None
    table.site.pairing.follow_pair_option(given=True, typed=False)
    assert pair(table, table.display()["pairing"]["pin"])[1].json()["recovery_code"]


def test_the_pair_option_acts_once_and_gives_a_new_recovery_code(tmp_path):
    def start(*options):
        with running("serve", "--camera", "none", "--port", 0, "--data", tmp_path, *options) as table:
            shown = table.get("table")["pairing"]
            return shown and table.api.post("pair", json={"code": shown["pin"]}).json()["recovery_code"]

    first, left_in, without, again = start("--pair"), start("--pair"), start(), start("--pair")
    assert (left_in, without) == (None, None)
    assert first and again and first != again


def test_an_event_that_has_ended_keeps_its_records_and_lets_nobody_into_the_next(owner, serve):
    table, phone, first = owner
    second, _ = another(table, phone)
    phone.post("/api/v1/recovery-code/written").raise_for_status()
    table.see_until(DISCARDED_S)
    phone.post("/api/v1/game/start", json={})
    assert phone.post("/api/v1/event/end", json={"end": "event"}).status_code == 409
    phone.post("/api/v1/game/end")
    code = phone.post("/api/v1/event/end", json={"end": "event"}).json()["recovery_code"]
    assert {client.get("/api/v1/deals").status_code for client in (phone, second)} == {401}

    table = serve(token=None)
    assert (table.display()["pairing"], pair(table, first["recovery_code"])[1].status_code) == (None, 403)
    table.referee = pair(table, code)[0]
    assert (table.deals(), table.findings()) == ([], [])
    assert [stored["verdict"] for stored in table.deals(event=1)] == ["fault"]


def test_with_no_camera_the_service_listens_only_on_this_machine(tmp_path):
    command = [*WALLWATCH, "serve", "--camera", "none", "--port", "0", "--data", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
        printed = [service.stdout.readline().split()[-1] for _ in range(2)]
        service.kill()
    assert [url.rpartition(":")[0] for url in printed] == ["http://127.0.0.1"] * 2


def test_the_camera_can_be_named_off_the_command_line_and_what_it_films_is_private(tmp_path):
    usual = os.umask(0o022)
    try:
        with running("serve", "--port", 0, "--data", tmp_path, WALLWATCH_CAMERA=str(SAMPLE)) as table:
            assert table.get("status")["camera"]["state"] != "none"
            until(lambda: list(tmp_path.glob("recordings/*/clip.mp4")))
    finally:
        os.umask(usual)
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")} == {0o600, 0o700}
