"""What a referee knows and the camera does not, penalties, and doing it all from the hall."""

import pytest

from tests.device.record.acts import (
    BREAK,
    FIRST_TAKE,
    SEATINGS,
    SECOND_THROW,
    ask,
    caught_up,
    cut_off,
    ended,
    post,
    rows,
)
from tests.device.table.doubles import until
from tests.device.table.serving import BROKEN_S, DISCARDED_S, deal
from tests.device.table.test_recordings import film
from wallwatch_device.store import shelf


def played(serve, events):
    table = serve(events, recording=False)
    table.see_until(26)
    return table, f"deals/{table.deals()[0]['id']}"


def test_a_missed_event_is_added_and_an_invented_one_struck_apart_from_what_was_seen(serve):
    events = ended()
    missed = events.pop(FIRST_TAKE + 1)
    events.insert(BREAK + 1, {"t": 4.5, "event": "throw", "by": "S", "dice": [6, 6]})
    table, path = played(serve, events)
    seen = table.get(path)
    assert seen["verdict"] == "unverified"
    table.send(f"{path}/corrections", add=missed)
    now = table.send(f"{path}/corrections", strike=seen["events"][BREAK + 1])
    assert (now["verdict"], now["original"]["events"]) == ("correct", seen["events"])
    assert [(now["events"][int(n)], id) for n, id in now["edited"].items()] == [
        (missed, now["entries"][0]["id"])
    ]
    assert [rows(table, "export.csv")[0][name] for name in ("verdict", "seen_verdict")] == [
        "correct",
        "unverified",
    ]


@pytest.mark.parametrize(
    ("correction", "cause"),
    [
        ({"add": {"t": 9.5, "event": "take", "by": "E", "tiles": ["N10U"]}}, "N10U"),
        ({"add": {"t": 9.5, "event": "shuffle"}}, "another deal"),
        ({"add": {"t": 30, "event": "look", "by": "E"}}, "another deal|backward"),
        ({"add": {"t": 0, "event": "look", "by": "E"}}, "not in this deal"),
        ({"add": {"t": 9, "event": "toss"}}, "toss"),
        ({"strike": 0}, "start and end"),
    ],
)
def test_an_edit_that_would_spoil_the_deal_is_refused(serve, correction, cause):
    table, path = played(serve, ended())
    refusal = post(table, f"{path}/corrections", **correction)
    assert (refusal.status_code, table.get(path)["entries"]) == (400, [])
    assert any(words in refusal.text for words in cause.split("|"))


def test_an_edit_follows_its_event_when_the_camera_revises_its_log(serve):
    misread = [e | {"dice": [2, 4]} if n == SECOND_THROW else e for n, e in enumerate(deal()[: BREAK + 1])]
    revised = [misread[0], {"t": 1.0, "event": "shuffle", "by": list("ESWN")}, *misread[1:]]
    revised[SECOND_THROW + 1] = misread[SECOND_THROW] | {"t": 3.4}
    table = serve([*misread, {"t": 8, "event": "revise", "events": revised}], recording=False)
    table.see_until(BROKEN_S)
    (shown,) = table.deals()
    path = f"deals/{shown['id']}"
    table.send(f"{path}/corrections", event=SECOND_THROW, values={"dice": [2, 3]})
    table.see_until(9)
    assert (table.get(path)["dice"], table.alerts()) == ([[1, 3], [2, 3]], [])
    assert post(table, f"{path}/corrections", strike=shown["events"][SECOND_THROW]).status_code == 409


def test_an_edit_that_the_camera_later_rules_out_is_set_aside_and_hides_no_fault(serve):
    table = serve(deal(10), recording=False)
    table.see_until(BROKEN_S + 1)
    path = f"deals/{table.deals()[0]['id']}"
    table.send(f"{path}/corrections", event=FIRST_TAKE, values={"tiles": ["N13U", "N13L", "N14U", "N14L"]})
    table.see_until(DISCARDED_S)
    stored = table.get(path)
    assert ("N13" in stored["entries"][0]["set_aside"], stored["verdict"]) == (True, "fault")
    assert [trouble["kind"] for trouble in table.get("findings")["troubles"]] == ["edits"]
    table.send(f"{path}/undo", entry=stored["entries"][0]["id"])
    assert table.get("findings")["troubles"] == []


def test_a_referee_raises_a_finding_notes_a_deal_and_checks_one_by_eye(serve):
    table, path = played(
        serve, [e | {"dice": None} if n == SECOND_THROW else e for n, e in enumerate(ended())]
    )
    checked = table.send(f"{path}/check", note="I stood there")
    assert (checked["verdict"], checked["outcome"]) == ("unverified", "checked")
    table.send(f"{path}/notes", note="=slow table")
    raised = table.send(f"{path}/findings", seat="S", note="Used a phone", version=checked["version"])
    (finding,) = table.findings()
    assert (finding["message"], finding["raised_by"]) == ("Used a phone", "WALLWATCH_TOKEN")
    assert (raised["verdict"], raised["outcome"], table.alerts()) == ("unverified", "fault", [])
    (row,) = rows(table, "export.csv")
    assert [row[n] for n in ("rule", "checked_by", "deal_notes")] == [
        "other",
        "WALLWATCH_TOKEN",
        "'=slow table",
    ]
    assert table.send(f"{path}/undo", entry=raised["entries"][-1]["id"])["outcome"] == "checked"
    assert (table.findings(), table.get("results")["total"]["checked"]) == ([], 1)
    assert "WALLWATCH_TOKEN" not in ask(table, "GET", f"{path}/case.zip").content.decode("latin-1")


def test_a_deal_is_not_checked_by_eye_before_it_is_dealt(serve):
    table = serve(deal(), recording=False)
    table.see_until(BROKEN_S)
    assert "still being dealt" in post(table, f"deals/{table.deals()[0]['id']}/check").text


def test_only_an_unverified_deal_is_checked_by_eye_and_only_a_confirmed_finding_is_penalised(serve):
    table, path = played(serve, ended(10))
    ruling = f"findings/{table.findings()[0]['id']}/ruling"
    assert post(table, f"{path}/check").status_code == 400
    for decision, penalty in (
        ("dismissed", {"kind": "warning", "seat": "E"}),
        ("confirmed", {"kind": "points", "seat": "E"}),
        ("confirmed", {"kind": "warning", "seat": "E", "points": 5}),
        ("confirmed", {"kind": "warning"}),
    ):
        assert post(table, ruling, decision=decision, penalty=penalty).status_code == 400
    assert table.get(path)["entries"] == []


def test_a_players_penalties_follow_them_to_another_table_and_are_shown_before_the_next_ruling(hall):
    one, two = (hall.table(name, ended(10), recording=False) for name in "12")
    hall.referee.put("seatings", content=SEATINGS)
    hall.send("game/start")
    until(lambda: one.display()["game"])
    one.see_until(26)
    ruling, penalty = (
        f"findings/{one.findings()[0]['id']}/ruling",
        {"kind": "points", "seat": "S", "points": 10},
    )
    one.send(ruling, decision="confirmed", penalty=penalty)
    assert one.send(ruling, decision="confirmed", note="and again")["penalty"] == penalty | {"player": "Bo"}
    hall.send("game/end")
    hall.referee.put("seatings", content="Table,E,S,W,N\n2,Ed,Fay,BO,Hal")
    hall.send("game/start")
    until(lambda: (game := two.display()["game"]) and game["players"].get("W") == "BO")
    two.see_until(26)
    for served in (hall, two):
        history = until(lambda served=served: (found := served.findings()) and found[0]["history"])
        assert [(seat, had["table_name"], had["game"]) for seat in history for had in history[seat]] == [
            ("W", "1", 1)
        ]
    assert [(r["player"], r["points"], r["table"]) for r in rows(hall, "penalties.csv")] == [
        ("Bo", "10", "1")
    ]
    hall.send(ruling, decision="reopened")
    until(lambda: two.findings()[0]["history"] == {})
    assert hall.get("results")["penalties"] == []


def test_the_hall_is_enough_to_see_the_clip_keep_it_and_order_a_redeal(hall, monkeypatch):
    monkeypatch.setattr(shelf, "PIECE_BYTES", 3000)
    table = hall.table("1", deal(10))
    table.send("game/start")
    film(table, 26)
    until(lambda: table.table._recorder.filming is None)
    (stored,) = caught_up(hall, table)
    path, at = f"deals/{stored['id']}", {"table": stored["table"]}
    until(lambda: hall.get(path)["recording"] == table.deals()[0]["recording"], timeout_s=60)
    clip = table.table.recordings.clip_path(stored["id"]).read_bytes()
    for served in (hall, table):
        assert ask(served, "GET", f"{path}/clip.mp4").content == clip
        for asked, part in {
            "0-1": clip[:2],
            "100-6999": clip[100:7000],
            "5-": clip[5:],
            "-9": clip[-9:],
        }.items():
            got = ask(served, "GET", f"{path}/clip.mp4", headers={"range": f"bytes={asked}"})
            assert (got.status_code, got.content) == (206, part)
        assert ask(served, "GET", f"{path}/clip.mp4", headers={"range": "bytes=9999999-"}).status_code == 416
    hall.send(f"{path}/keep", "PUT", keep=True)
    assert len(table.deals(kept=True)) == len(hall.deals(kept=True)) == 1
    hall.send("game/hand", hand=5, **at)
    hall.send("game/order", order="redeal", **at)
    assert (table.display()["order"], table.display()["game"]["hand"]) == ("redeal", 5)
    hall.send("game/order", order=None, **at)
    assert [entry["kind"] for entry in table.get(path)["entries"]] == ["order", "undo"]
    hall.send(f"{path}/recording", "DELETE")
    assert table.get(path)["recording"] is None


def test_corrections_made_apart_are_merged_and_two_of_one_event_are_a_conflict(hall):
    table = hall.table("1", ended(10), recording=False)
    table.see_until(26)
    path = f"deals/{caught_up(hall, table)[0]['id']}"
    reconnect = cut_off(table)
    assert (
        hall.send(f"{path}/corrections", event=SECOND_THROW, values={"dice": [3, 3]})["verdict"] == "correct"
    )
    other = table.send(f"{path}/corrections", event=SECOND_THROW, values={"dice": [1, 1]})["entries"][0]
    for served in (hall, table):
        served.send(f"{path}/corrections", add={"t": 22.5, "event": "look", "by": "S"})
    reconnect()
    until(lambda: len(hall.get(path)["entries"]) == 4 and hall.tile("1")["unsent_rulings"] == 0)
    (merged,) = caught_up(hall, table)
    assert (merged["verdict"], merged["dice"][1], len(merged["edited"])) == ("fault", [2, 3], 1)
    assert [trouble["deal"] for trouble in hall.get("findings")["troubles"]] == [merged["id"]]
    hall.send(f"{path}/undo", entry=other["id"])
    assert (caught_up(hall, table)[0]["verdict"], hall.get("findings")["troubles"]) == ("correct", [])


def test_the_queue_shows_a_table_that_verifies_nothing_or_cannot_keep_up(hall, monkeypatch, tmp_path):
    def told():
        return [
            (t["table_name"], t["kind"], t["count"], t["reason"]) for t in hall.get("findings")["troubles"]
        ]

    monkeypatch.setattr("wallwatch_device.heat.THERMAL_ZONE", heat := tmp_path / "temp")
    unread = [
        e | {"dice": None} if e.get("by") == "N" and "dice" in e else e
        for n in range(3)
        for e in ended(9, 30 * n)
    ]
    table = hall.table("1", [*unread, *ended(9, 90)], recording=False)
    table.see_until(86)
    table.table.look_for_trouble()
    until(lambda: told() == [("1", "unverified", 3, "dice-unread")])
    assert hall.get("findings", language="pl")["troubles"][0]["advice"]
    table.see_until(116)
    heat.write_text("84000\n")
    table.table.watch.feed.dropped = 10**9
    table.table.look_for_trouble()
    until(lambda: told() == [("1", "hot", 100, None)])
