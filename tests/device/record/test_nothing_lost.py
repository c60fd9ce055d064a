"""Ways in which a referee's record was once changed or lost. Those of the pages are in tests/browser."""

import shutil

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
from tests.device.table.serving import BROKEN_S, deal


@pytest.mark.parametrize(
    "correction",
    [
        {"event": FIRST_TAKE + 1, "values": {"tiles": ["N11U", "N11L", "N12U", "N12L"]}},
        {"event": FIRST_TAKE, "values": {"tiles": ["N13U", "N13L", "N14U", "N14L"]}},
        {"event": BREAK, "values": {"after": 31}},
        {"event": 1, "values": {"stacks": dict.fromkeys("ESWN", 12)}},
    ],
)
def test_a_correction_that_the_rest_of_the_deal_rules_out_is_refused(serve, correction):
    table = serve(ended(10), recording=False)
    table.see_until(26)
    (before,) = table.deals()
    refusal = post(table, f"deals/{before['id']}/corrections", **correction)
    assert (refusal.status_code, table.deals()) == (400, [before])
    assert "cannot have happened" in refusal.text


def test_a_ruling_from_a_stale_page_is_refused_with_what_happened_since(hall):
    table = hall.table("1", deal(10))
    table.see_until(BROKEN_S)
    (shown,) = until(hall.findings)
    path, seen = f"findings/{shown['id']}/ruling", {name: shown[name] for name in shown.keys() & {"version"}}
    hall.send(path, decision="dismissed", note="a stack slid", **seen)
    refusal = post(hall, path, decision="confirmed", **seen)
    assert refusal.status_code == 409
    assert [(e["decision"], e["note"]) for e in refusal.json()["since"]] == [("dismissed", "a stack slid")]
    assert len(hall.send(path, decision="dismissed", note="a stack slid", **seen)["rulings"]) == 1
    hall.send(f"deals/{shown['deal']}/notes", note="from the old page", finding=shown["id"], **seen)
    (finding,) = caught_up(hall, table)[0]["findings"]
    assert (finding["decision"], finding["notes"][0]["note"]) == ("dismissed", "from the old page")


def test_rulings_made_apart_are_a_conflict_that_the_next_ruling_settles(hall):
    table = hall.table("1", deal(10))
    table.see_until(BROKEN_S)
    path = f"findings/{until(hall.findings)[0]['id']}/ruling"
    reconnect = cut_off(table)
    hall.send(path, decision="confirmed")
    table.send(path, decision="dismissed")
    reconnect()
    (finding,) = caught_up(hall, table)[0]["findings"]
    assert (finding["decision"], finding["open"]) == (None, True)
    assert finding["conflict"] == [ruling["id"] for ruling in finding["rulings"]]
    assert (len(hall.findings()), len(table.findings()), table.alerts()) == (1, 1, [])
    hall.send(path, decision="dismissed", version=hall.findings()[0]["version"])
    assert caught_up(hall, table)[0]["findings"][0]["decision"] == "dismissed"


def test_a_correction_never_rewrites_a_sentence_under_its_ruling(serve):
    table = serve(ended(10), recording=False)
    table.see_until(26)
    (finding,) = table.findings()
    table.send(f"findings/{finding['id']}/ruling", decision="dismissed")
    after = table.send(f"deals/{finding['deal']}/corrections", event=SECOND_THROW, values={"dice": [2, 1]})
    assert [(f["message"], f["decision"]) for f in after["withdrawn"]] == [(finding["message"], "dismissed")]
    assert [f["open"] for f in after["findings"]] == [True]
    undone = table.send(f"deals/{finding['deal']}/undo", entry=after["corrections"][0]["id"])
    assert [(f["id"], f["decision"]) for f in undone["findings"]] == [(finding["id"], "dismissed")]
    assert (undone["corrections"], undone["original"], len(undone["entries"])) == ([], None, 3)


@pytest.mark.parametrize("correction", [{"event": SECOND_THROW, "values": {"dice": [2, 3]}}, {"east": "E"}])
def test_a_correction_that_changes_nothing_leaves_no_mark(serve, correction):
    table = serve(ended(), recording=False)
    table.see_until(26)
    (before,) = table.deals()
    table.send(f"deals/{before['id']}/corrections", **correction)
    assert table.deals() == [before]


def test_the_csv_keeps_every_note(serve):
    table = serve(ended(10), recording=False)
    table.see_until(26)
    for note in ("first", "second"):
        table.send(
            f"findings/{table.deals()[0]['findings'][0]['id']}/ruling", decision="confirmed", note=note
        )
    assert rows(table, "export.csv")[0]["note"] == "first\nsecond"


def test_results_count_no_dismissed_fault_and_name_the_games_and_the_ruleset_used(hall):
    hall.send("settings", "PATCH", rules="mcr-thrower-wall")
    table = hall.table("1", ended(10))
    hall.send("game/start", game=3)
    until(lambda: table.display()["game"])
    table.see_until(26)
    hall.send(f"findings/{caught_up(hall, table)[0]['findings'][0]['id']}/ruling", decision="dismissed")
    hall.send("settings", "PATCH", rules="mcr-east-wall")
    (row,) = rows(hall, "results.csv")
    assert (row["fault"], row["correct"]) == ("0", "0")
    assert (row["cleared"], row["games"], row["rulesets"]) == ("1", "3", "mcr-thrower-wall")
    assert hall.get("export.json")["ruleset"] == hall.get("deals")["ruleset"] == "mcr-thrower-wall"
    assert rows(hall, "export.csv")[0]["outcome"] == hall.deals()[0]["outcome"] == "cleared"


def test_an_unknown_filter_is_refused(hall):
    for path in ("deals", "export.json", "export.csv", "results", "results.csv", "archive.zip"):
        refusal = ask(hall, "GET", path, params={"round": 2})
        assert (refusal.status_code, "round" in refusal.text) == (400, True)


def test_time_that_is_taken_off_can_always_be_given_back(hall):
    table = hall.table("1", machine=hall.machine)
    hall.send("game/start")
    until(lambda: table.display()["game"])
    hall.machine.passes(120 * 60)
    for served in (table, hall):
        assert post(served, "game/extend", minutes=-50).status_code == 409
        for minutes in (-30, 30):
            served.send("game/extend", minutes=minutes)
        until(lambda served=served: served.get("status")["game"]["left_s"] == 30 * 60)


def test_an_upload_that_is_cut_off_stays_listed_as_failed(serve):
    def cut_short():
        yield b"the start of a video"
        until(lambda: table.table.reviews.pending)
        raise ConnectionAbortedError

    table = serve(camera=None)
    with pytest.raises(Exception, match=r"^$"):
        ask(table, "POST", "reviews?name=final.mp4", content=cut_short())
    until(lambda: not table.table.reviews.pending)
    assert [(r["name"], r["state"]) for r in table.get("reviews")["reviews"]] == [("final.mp4", "failed")]


@pytest.mark.parametrize(
    ("whole", "harmed"),
    [
        (b'"east":"top"', b'"east":"t\xffp"'),
        (b'"east":"top"', b'"east":"tip"'),
        (b'"east":"top"', b'"eest":"top"'),
    ],
)
def test_one_changed_byte_costs_its_deal_alone_and_is_reported(serve, whole, harmed):
    table = serve([*ended(10), *ended(10, 30, "top")], recording=False)
    table.see_until(56)
    first, _ = table.deals()
    serve.stop()
    store = table.folder / "wallwatch.sqlite"
    store.write_bytes(store.read_bytes().replace(whole, harmed))
    table = serve()
    assert table.deals() == table.get("export.json")["deals"] == [first]
    assert len(table.findings()) == len(rows(table, "export.csv")) == 1
    storage = table.get("status")["storage"]
    assert (bool(storage["damaged"]), storage["lost"]) == (True, ["deals"])


def test_a_table_that_is_put_back_from_a_copy_sends_every_later_deal_and_gets_its_rulings_back(
    hall, tmp_path
):
    def play(count, join=False):
        table = hall.table(
            "1", [e for n in range(count) for e in ended(10, 30 * n)], join=join, recording=False
        )
        return table, lambda: table.see_until(30 * count)

    table, see = play(1, join=True)
    see()
    (finding,) = caught_up(hall, table)[0]["findings"]
    table.stop()
    shutil.copytree(table.folder, tmp_path / "copy")
    table, see = play(2)
    see()
    table.send(f"findings/{finding['id']}/ruling", decision="confirmed")
    known = {stored["id"] for stored in caught_up(hall, table)}
    table.stop()
    hall.stop()
    shutil.rmtree(table.folder)
    shutil.copytree(tmp_path / "copy", table.folder)
    table, see = play(4)
    see()
    hall.start()
    known |= {stored["id"] for stored in table.deals()}
    until(lambda: {stored["id"] for stored in hall.deals()} == known, 60)
    until(lambda: table.deals()[0]["findings"][0]["decision"] == "confirmed", 60)


def test_deals_played_while_cut_off_across_a_change_of_game_accuse_nobody_and_are_filed_rightly(hall):
    easts = ("bottom", "top", "top", "left", "right")
    table = hall.table(
        "1", [e for n, east in enumerate(easts) for e in ended(9, 30 * n, east)], machine=hall.machine
    )
    hall.referee.put("seatings", content="Game,Table,E,S,W,N\n1,1,A,B,C,D\n2,1,E,F,G,H\n3,1,I,J,K,L")
    hall.send("game/start")
    until(lambda: table.display()["game"])
    table.see_until(26)
    reconnect = cut_off(table)
    for n, order in enumerate(("end", "start", None, "end start"), 1):
        for action in (order or "").split():
            hall.machine.passes(60)
            hall.send(f"game/{action}")
        hall.machine.passes(60)
        table.see_until(30 * n + 26)
        assert table.alerts() == []
    reconnect()
    filed = [(1, 1, "A"), (None, None, None), (2, 1, "E"), (2, 2, "F"), (3, 1, "I")]
    until(lambda: [(d["game"], d["hand"], d["players"].get("E")) for d in hall.deals()] == filed, 60)
    assert {stored["verdict"] for stored in hall.deals()} == {"correct"}
    assert table.display()["game"]["left_s"] == hall.get("status")["game"]["left_s"]


def test_a_tables_own_game_is_none_of_the_halls(hall):
    for action in ("start", "end"):
        hall.send(f"game/{action}")
    hall.machine.passes(60)
    table = hall.table("1", ended(), machine=hall.machine)
    table.send("game/start")
    table.see_until(26)
    hall.send("settings", "PATCH", language="pl")
    until(lambda: table.get("settings")["language"] == "pl")
    assert (len(caught_up(hall, table)), hall.deals(game=1), len(table.deals(game=1))) == (1, [], 1)


def test_no_table_seems_to_own_a_removed_ones_findings(hall):
    def join(folder):
        table = hall.table(folder, deal(10), join=False)
        table.send("settings", "PATCH", name="")
        table.send("hall", "PUT", code=hall.hall.code, address=hall.url)
        return table

    hall.referee.put("seatings", content=SEATINGS)
    join("old").see_until(BROKEN_S)
    until(hall.findings)
    hall.send(f"tables/{hall.tile('1')['id']}", "DELETE")
    assert join("new").display()["name"] == "2"
    hall.table("1")
    assert hall.findings()[0]["table_name"] == "1 (removed)"
