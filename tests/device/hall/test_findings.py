import csv
import io

from tests.device.table.doubles import until
from tests.device.table.serving import BROKEN_S, DISCARDED_S, WALL, deal, hands


def essence(deals):
    return [
        (d["id"], d["verdict"], d["events"], [(f["id"], f["rulings"]) for f in d["findings"]]) for d in deals
    ]


def test_one_queue_is_claimed_seen_corrected_and_ruled_on(hall):
    early, late = hall.table("=1", deal(10)), hall.table("2", deal(10))
    for t in range(BROKEN_S + 3):
        early.see_until(t)
    until(hall.findings)
    late.see_until(DISCARDED_S)
    until(lambda: [d["stage"] for d in hall.deals()] == ["unknown", "play"])
    mendable, past_mending = hall.findings()
    assert [(f["table_name"], f["rule"]) for f in hall.findings()] == [
        ("=1", "break-position"),
        ("2", "break-position"),
    ]
    assert (hall.tile("=1")["phase"], hall.tile("2")["phase"], hall.tile("2")["findings"]) == (
        "dealing",
        "playing",
        1,
    )

    path = f"findings/{mendable['id']}"
    still = until(lambda: (got := hall.referee.get(f"{path}/before.jpg")).is_success and got.content)
    assert still == early.referee.get(f"/api/v1/{path}/before.jpg").content

    with hall.client(hall.send("pair", code=hall.send("invitations")["pin"], name="Ola")["token"]) as ola:
        ola.put(f"{path}/claim").raise_for_status()
        assert hall.findings()[0]["claim"] == {"by": "Ola", "yours": False}
        assert [hall.referee.request(m, f"{path}/claim").status_code for m in ("PUT", "DELETE")] == [409, 409]
        hall.machine.passes(301)
        until(lambda: hall.referee.put(f"{path}/claim").is_success)
        ola.post(f"{path}/ruling", json={"decision": "dismissed"}).raise_for_status()
    until(lambda: early.alerts() == [])
    assert early.deals()[0]["findings"][0]["rulings"][0]["by"] == "Ola"

    corrections = f"deals/{past_mending['deal']}/corrections"
    second_throw = [event["event"] for event in late.deals()[0]["events"]].index("throw") + 1
    assert "no event 99" in hall.referee.post(corrections, json={"event": 99, "values": {"after": 9}}).text
    assert hall.send(corrections, event=second_throw, values={"dice": [3, 3]})["verdict"] == "correct"
    until(lambda: late.deals()[0]["verdict"] == "correct")
    until(lambda: hall.findings() == [])


def test_results_count_by_table_and_rule_and_leave_out_deals_from_before_joining(hall):
    one = hall.table("=1", [*deal(10), {"t": 25.0, "event": "end"}, *deal(10, 30)])
    two = hall.table("2", hands("bottom", "right"), join=False)
    two.see_until(26)
    two.send("hall", "PUT", code=hall.hall.code, address=hall.url)
    one.see_until(54)
    two.see_until(56)
    until(lambda: [d["stage"] for d in hall.deals()] == ["play"] * 3)
    hall.send(f"findings/{hall.findings()[0]['id']}/ruling", decision="dismissed")
    rows = csv.DictReader(io.StringIO(hall.referee.get("results.csv").content.decode("utf-8-sig")))
    assert [{name: cell for name, cell in row.items() if cell not in ("0", "", WALL)} for row in rows] == [
        {"table": "2", "deals": "1", "correct": "1"},
        {
            "table": "'=1",
            "deals": "2",
            "fault": "1",
            "cleared": "1",
            "dismissed": "1",
            "open": "1",
            "break-position": "1",
        },
    ]
    assert hall.get("results", game=1)["total"]["deals"] == 0
    assert {row[0] for row in csv.reader(hall.referee.get("export.csv").text.splitlines()[1:])} == {
        "'=1",
        "2",
    }


def test_nothing_is_lost_or_doubled_when_the_broker_the_hall_or_the_table_goes_down(hall):
    table = hall.table("1", [*deal(10), {"t": 25.0, "event": "end"}, *deal(10, 30)])
    table.see_until(BROKEN_S)
    (finding,) = until(hall.findings)
    hall.kill_broker()
    table.see_until(26)
    until(lambda: essence(hall.deals()) == essence(table.deals()))

    hall.stop()
    table.see_until(40)
    assert (table.alerts(), len(table.deals())) == (["break-position"], 2)
    table.stop()
    hall.start()
    assert hall.tile("1")["silent"]
    hall.send(f"findings/{finding['id']}/ruling", decision="confirmed", note="once")
    assert (hall.findings(), hall.tile("1")["unsent_rulings"]) == ([], 1)
    assert "is silent" in hall.referee.get(f"findings/{finding['id']}/before.jpg").text
    waiting = hall.hall.store.deal(finding["deal"])

    for _ in range(2):
        table = hall.table("1", join=False)
        until(lambda: hall.tile("1")["unsent_rulings"] == 0)
        until(lambda table=table: essence(hall.deals()) == essence(table.deals()))
        assert [[len(f["rulings"]) for f in d["findings"]] for d in hall.deals()] == [[1], [0]]
        # As if the hall had died before it noted that the ruling had arrived.
        table.stop()
        hall.hall.store.save(waiting)
        hall.stop()
        hall.start()


def test_a_silent_table_shows_as_silent_and_nothing_stale_is_shown_of_it(hall):
    table = hall.table("1", deal())
    table.see_until(BROKEN_S)
    until(lambda: hall.tile("1")["phase"] == "breaking")
    until(hall.deals)
    assert hall.get("results")["total"]["deals"] == 0, "it is still being dealt"
    hall.silence(table, 14)
    tile = hall.tile("1")
    assert (tile["silent"], tile["heard_s"], tile["phase"], tile["camera"]) == (True, 14, None, None)
    assert hall.get("status")["tables"] == {"joined": 1, "silent": 1, "unwatched": 0}
    assert hall.get("results")["total"]["unverified"] == 1
