import csv
import io
import json
import zipfile
from unittest.mock import ANY

import msgspec

from tests.device.table.doubles import until
from tests.device.table.serving import BROKEN_S, DISCARDED_S, deal, hands
from wallwatch_device.media.files.logs import read_log
from wallwatch_device.store.records import StoredDeal
from wallwatch_engine import LogEvent, reseat

SECOND_THROW = 3
MISREAD_DIE = [e | {"dice": [2, 4]} if n == SECOND_THROW else e for n, e in enumerate(deal())]


def correct(table, **correction):
    return table.send(f"deals/{table.deals()[-1]['id']}/corrections", **correction)


def test_a_dismissed_alert_leaves_the_display_without_earning_a_tick(serve):
    table = serve(deal(10))
    table.see_until(BROKEN_S + 1)
    (finding,) = table.findings()
    table.send(f"findings/{finding['id']}/ruling", decision="dismissed", note="a stack had slid")
    table.see_until(10)
    assert (table.alerts(), table.findings(), table.display()["steps"]["break"]) == ([], [], "unverified")
    ruled = table.send(f"findings/{finding['id']}/ruling", decision="reopened")
    assert [(r["decision"], r["note"]) for r in ruled["rulings"]] == [
        ("dismissed", "a stack had slid"),
        ("reopened", ""),
    ]
    assert table.alerts() == ["break-position"]


def test_a_confirmed_alert_stays_up_until_play_begins(serve):
    table = serve(deal(10))
    table.see_until(BROKEN_S)
    table.send(f"findings/{table.findings()[0]['id']}/ruling", decision="confirmed")
    assert table.alerts() == ["break-position"]
    table.see_until(DISCARDED_S)
    assert (table.alerts(), table.display()["steps"]["break"]) == ([], "fault")


def test_what_can_still_be_mended_comes_first_with_the_remedy_for_its_stage_now(serve):
    table = serve([*deal(10), *deal(8, 30)])
    table.see_until(30 + BROKEN_S)
    assert [finding["remedy"] for finding in table.findings()] == [
        "Open the gap after stack 9 of North's wall.",
        "The deal stands.",
    ]
    assert table.display()["alerts"][0]["remedy"] == table.findings()[0]["remedy"]
    assert table.get("findings", language="zh")["findings"][0]["title"] == "开牌位置错误"


def test_a_die_corrected_during_the_deal_clears_the_alert_and_the_check_goes_on(serve):
    table = serve(MISREAD_DIE)
    table.see_until(BROKEN_S + 2)
    assert table.alerts() == ["break-position"]
    correct(table, event=SECOND_THROW, values={"dice": [2, 3]}, note="glare")
    assert (table.alerts(), table.display()["dice"]) == ([], [[1, 3], [2, 3]])
    table.see_until(DISCARDED_S)
    (judged,) = table.deals()
    assert (judged["verdict"], judged["findings"], len(judged["withdrawn"])) == ("correct", [], 1)
    assert (judged["original"]["verdict"], judged["original"]["dice"][1]) == ("fault", [2, 4])
    (correction,) = judged["corrections"]
    assert (correction["was"], correction["by"]) == ({"dice": [2, 4]}, "WALLWATCH_TOKEN")


def test_a_correction_can_bring_out_a_fault_and_another_can_undo_it(serve):
    table = serve(hands("bottom"))
    table.see_until(26)
    assert correct(table, event=SECOND_THROW, values={"dice": [6, 6]})["verdict"] == "fault"
    assert correct(table, event=SECOND_THROW, values={"dice": [2, 3]})["verdict"] == "correct"


def test_a_corrected_count_is_judged_again(serve):
    events = deal()
    events[1] = events[1] | {"stacks": {"E": 17, "S": 18, "W": 18, "N": 18}}
    table = serve(events)
    table.see_until(DISCARDED_S)
    assert "wall-length" in table.alerts()
    assert correct(table, event=1, values={"stacks": dict.fromkeys("ESWN", 18)})["verdict"] == "correct"


def test_the_referee_says_who_is_east_and_the_cameras_second_thoughts_do_not_undo_it(serve):
    wrongly_named = msgspec.to_builtins(reseat(msgspec.convert(deal(), list[LogEvent]), "S"))
    renamed = msgspec.to_builtins(reseat(msgspec.convert(deal(), list[LogEvent]), "N"))
    table = serve([*wrongly_named, {"t": 30, "event": "revise", "events": renamed}])
    table.see_until(DISCARDED_S)
    assert table.deals()[0]["verdict"] == "fault"
    assert correct(table, east="N")["verdict"] == "correct"
    table.see_until(31)
    (judged,) = table.deals()
    assert (judged["verdict"], judged["east"], judged["original"]["east"]) == ("correct", "bottom", "left")


def test_an_impossible_correction_is_refused_and_changes_nothing(serve):
    table = serve(deal())
    table.see_until(BROKEN_S)
    (before,) = table.deals()
    for correction, cause in [
        ({"event": SECOND_THROW, "values": {"dice": [7, 1]}}, "a die of 7"),
        ({"event": SECOND_THROW, "values": {"dice": "six"}}, "dice"),
        ({"event": SECOND_THROW, "values": {"t": 0}}, "no 't'"),
        ({"event": 99, "values": {"dice": [1, 1]}}, "no event 99"),
        ({"event": SECOND_THROW}, "No new value"),
        ({"east": "X"}, "E, S, W and N"),
        ({}, "either"),
    ]:
        refusal = table.referee.post(f"/api/v1/deals/{before['id']}/corrections", json=correction)
        assert (refusal.status_code, cause in refusal.text) == (400, True), correction
    assert table.deals() == [before]


def test_a_restart_keeps_the_open_deal_its_ruling_and_its_alert(serve):
    table = serve(deal(10))
    table.see_until(BROKEN_S + 2)
    table.send(f"findings/{table.findings()[0]['id']}/ruling", decision="confirmed")
    (before,) = table.deals()
    table = serve(deal(start=10))
    table.see_until(1)
    before["recording"]["size"] = ANY  # The clip was closed, and given its index.
    assert table.deals() == [before | {"finished": True, "interrupted": True}]
    assert (table.alerts(), table.display()["phase"]) == (["break-position"], "over")
    table.see_until(12)
    assert table.alerts() == []


def test_deals_are_paged_newest_last_and_found_by_game_and_hand(serve):
    table = serve(hands("bottom", "right", "top"))
    table.send("game/start")
    table.see_until(90)
    page = table.get("deals", limit=2)
    assert (page["format"], [d["hand"] for d in page["deals"]]) == (1, [2, 3])
    older = table.get("deals", limit=2, before=page["before"])
    assert ([d["hand"] for d in older["deals"]], older["before"]) == ([1], None)
    assert [d["east"] for d in table.deals(game=1, hand=2)] == ["right"]
    assert table.deals(game=2) == []
    assert table.referee.get("/api/v1/deals", params={"game": "9" * 30}).status_code == 400


def test_exports_hold_every_deal_and_keep_peoples_text_as_text(serve):
    table = serve([*hands("bottom"), *deal(10, 30, "right")])
    table.send("game/start", players=["=1+1", 'Żaneta "Z", jr', "李明", "x'); DROP TABLE deals;--"])
    table.see_until(30 + DISCARDED_S)
    table.send(f"findings/{table.findings()[0]['id']}/ruling", decision="confirmed", note="@all\nsee")
    assert [d["verdict"] for d in table.get("export.json")["deals"]] == ["correct", "fault"]
    text = table.referee.get("/api/v1/export.csv").content.decode("utf-8-sig")
    first, second = csv.DictReader(io.StringIO(text, newline=""))
    assert (first["east_player"], first["west_player"], first["rule"]) == ("'=1+1", "李明", "")
    assert (second["east_player"], second["state"], second["note"]) == (
        'Żaneta "Z", jr',
        "confirmed",
        "'@all\nsee",
    )


def test_a_test_case_holds_the_clip_both_logs_and_no_names(serve):
    table = serve(MISREAD_DIE)
    table.send("game/start", players=["Halina", "b", "c", "d"])
    table.see_until(DISCARDED_S)
    judged = correct(table, event=SECOND_THROW, values={"dice": [2, 3]})
    until(lambda: table.table._recorder.filming is None)
    case = zipfile.ZipFile(io.BytesIO(table.referee.get(f"/api/v1/deals/{judged['id']}/case.zip").content))
    dice = [
        list(read_log(case.read(f"{log}.events.jsonl")))[SECOND_THROW][1].dice
        for log in ("seen", "corrected")
    ]
    assert dice == [(2, 4), (2, 3)]
    assert case.read("clip.mp4")[4:8] == b"ftyp"
    about = case.read("case.json").decode()
    assert (json.loads(about)["seen_verdict"], json.loads(about)["verdict"]) == ("fault", "correct")
    assert "Halina" not in about and "WALLWATCH_TOKEN" not in about


def test_the_feed_gives_each_changed_record_once_in_order_across_restarts(serve):
    table = serve([*deal(10), *deal(9, 30)])
    table.see_until(30 + DISCARDED_S)
    table = serve()
    store = table.table.store
    first, second = table.deals()
    assert [d.id for _, d in store.changes() if isinstance(d, StoredDeal)] == [first["id"], second["id"]]
    reached = store.sequence()
    table.send(f"findings/{first['findings'][0]['id']}/ruling", decision="confirmed")
    ((sequence, changed),) = store.changes(reached)
    assert changed.cases[0].decision == "confirmed"
    table.table.erase()
    assert [(number > sequence, board.cases) for number, board in store.changes()] == [(True, ())]
