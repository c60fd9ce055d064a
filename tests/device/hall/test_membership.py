"""What a hall may and may not do to a table, and what is left when its event ends."""

from contextlib import closing

from tests.device.hall.halls import ServedHall
from tests.device.table.doubles import until
from tests.device.table.serving import BROKEN_S, DISCARDED_S, deal
from tests.device.table.test_recordings import DAY_S, add_recording, kept


def test_joining_says_what_changes_and_leaving_undoes_it(hall):
    hall.send("settings", "PATCH", name="Autumn Open", language="pl", alerts={"shuffle": "off"})
    table = hall.table("", join=False, recording=False, mode="coach", rules="mcr-east-wall")
    own, asked = table.get("settings"), {"code": hall.hall.code, "address": hall.url}
    assert table.send("hall/preview", **asked) == {
        "name": "Autumn Open",
        "changes": {
            "language": ["en", "pl"],
            "mode": ["coach", "tournament"],
            "rules": ["mcr-east-wall", "mcr-thrower-wall"],
            "alerts": [{}, {"shuffle": "off"}],
        },
    }
    assert (table.get("settings"), hall.get("tables")["tables"]) == (own, [])
    table.send("hall", "PUT", **asked)
    until(lambda: table.get("settings")["language"] == "pl")
    table.send("settings", "PATCH", display_side="left")
    table.send("hall", "DELETE")
    assert table.get("settings") == own | {"display_side": "left"}


def test_a_hall_never_switches_recording_on_or_deletes_earlier_clips(hall):
    hall.send("settings", "PATCH", retention_days=2)
    table = hall.table("1", join=False, recording=False, retention_days=30)
    add_recording(table, "earlier")
    table.machine.passes(10 * DAY_S)
    table.send("hall", "PUT", code=hall.hall.code, address=hall.url)
    until(lambda: table.get("settings")["retention_days"] == 2)
    assert (table.get("settings")["recording"], kept(table)) == (False, ["earlier"])
    add_recording(table, "in the hall")
    table.machine.passes(3 * DAY_S)
    assert kept(table) == ["earlier"]

    table.send("settings", "PATCH", recording=True)
    for wanted in (False, True):
        hall.send("settings", "PATCH", recording=wanted)
        until(lambda wanted=wanted: table.get("settings")["recording"] == wanted)


def test_a_hall_starts_no_game_until_the_wall_is_chosen_and_the_choice_decides_its_deals(tmp_path):
    with closing(ServedHall(tmp_path, wall=None)) as hall:
        asked = hall.table("1", wall="mcr-east-wall")
        hall.table("2", [*deal(), {"t": 25, "event": "end"}], wall=None).see_until(26)
        until(lambda: hall.deals() and hall.deals()[0]["finished"])
        assert hall.deals()[0]["unverified"] == ["wall-unchosen"]
        refusal = hall.referee.post("game/start", json={})
        assert (refusal.status_code, "whose wall" in refusal.text) == (409, True)
        assert asked.get("settings")["rules"] == "mcr-east-wall"
        hall.send("settings", "PATCH", rules="mcr-thrower-wall")
        until(lambda: hall.deals()[0]["verdict"] == "correct")
        hall.send("game/start")


def test_the_next_event_has_none_of_the_last_ones_referees_tables_or_seatings(hall):
    table = hall.table("1", deal(10))
    token = hall.send("pair", code=hall.send("invitations")["pin"])["token"]
    code = hall.get("code")["code"]
    hall.referee.put("seatings", content="Table,E,S,W,N\n1,Ann,Bo,Cy,Di").raise_for_status()
    hall.send("game/start")
    until(lambda: table.display()["game"])
    table.see_until(BROKEN_S)
    until(hall.findings)
    assert hall.referee.post("event/end", json={"end": "event"}).status_code == 409
    hall.send("game/end")
    hall.send("event/end", end="event")
    until(lambda: table.get("status")["hall"]["state"] == "alone")

    hall.stop()
    hall.start()
    with hall.client(token) as referee:
        assert referee.get("deals").status_code == 401
    assert table.referee.put("/api/v1/hall", json={"code": code, "address": hall.url}).status_code == 400
    assert (hall.get("tables")["tables"], hall.get("seatings")["seatings"]) == ([], [])
    table.send("hall", "PUT", code=hall.get("code")["code"], address=hall.url)
    table.see_until(DISCARDED_S)
    until(lambda: hall.deals(event=1)[0]["stage"] == "play")
    assert (hall.deals(), hall.findings(), hall.get("status")["next_game"]) == ([], [], 1)
    assert [hall.get("results", **which)["total"]["fault"] for which in ({}, {"event": 1})] == [0, 1]


def invited(served, name):
    pairing = served.site.pairing
    return pairing.pair(pairing.invite().pin, name, "phone")


def test_the_end_of_a_halls_event_signs_its_referees_out_at_every_table_even_one_that_was_off(hall):
    def phones(table):
        return [referee["name"] for referee in table.get("referees")["referees"]]

    tables = on, off, removed = [hall.table(name) for name in "123"]
    for table in tables:
        for name in ("Owner", "Guest"):
            invited(table, name)
    hall.send(f"tables/{hall.tile('3')['id']}", "DELETE")
    off.stop()
    hall.send("event/end", end="event")
    until(lambda: on.get("status")["hall"]["state"] == "alone")
    hall.stop()
    hall.start()
    tables = [on, hall.table("2", join=False), removed]
    until(lambda: {table.get("status")["hall"]["state"] for table in tables} == {"alone"})
    assert [phones(table) for table in tables] == [["Owner"], ["Owner"], ["Owner", "Guest"]]
    assert [len(table.get("status")["past_events"]) for table in tables] == [1, 1, 0]


def test_a_phone_that_is_locked_out_cannot_come_back_as_a_table(hall):
    owner, lost = invited(hall, "Owner"), invited(hall, "Lost")
    codes = [hall.get("code")["code"]]
    hall.send(f"referees/{lost.referee.id}", "DELETE")
    codes.append(hall.get("code")["code"])
    hall.send("pair", code=owner.recovery_code)
    table = hall.table("1", join=False)
    for code in codes:
        refusal = table.referee.put("/api/v1/hall", json={"code": code, "address": hall.url})
        assert "not this hall's code" in refusal.text
    table.send("hall", "PUT", code=hall.get("code")["code"], address=hall.url)
