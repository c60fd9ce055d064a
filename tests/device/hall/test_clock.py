from tests.device.table.doubles import until
from tests.device.table.serving import deal

SEATINGS = "Game,Table,East,South,West,North\n3,Table 1,Ann,Bo,Cy,Di\n3,9,E,F,G,H\n"


def clock(table):
    game = table.display()["game"]
    return game and (game["state"], game["left_s"])


def calls(table):
    return [alert["case"] for alert in table.display()["alerts"]]


def test_one_clock_and_one_ruleset_reach_every_table(hall):
    one, two = (hall.table(name, deal(), machine=hall.machine, display_side="left") for name in "12")
    hall.send("settings", "PATCH", game_s=3600, alerts={"break-position": "referee"})
    two.send("settings", "PATCH", alerts={"wrong-dealer": "off"})
    for table in (one, two):
        until(lambda table=table: table.get("settings")["alerts"] == {"break-position": "referee"})
        assert (table.get("settings")["game_s"], table.get("settings")["display_side"]) == (3600, "left")
    assert hall.referee.patch("settings", json={"screen_turn": 90}).status_code == 400

    seated = hall.referee.put("seatings", content=SEATINGS).json()
    assert (seated["not_joined"], seated["not_seated"]) == (["9"], ["2"])
    one.send("game/start")
    hall.send("game/start", game=3)
    until(
        lambda: (
            one.display()["game"]["players"] == {"E": "Ann", "S": "Bo", "W": "Cy", "N": "Di"} and clock(two)
        )
    )
    assert "under way" in hall.referee.post("game/start", json={}).text
    one.see_until(5)
    assert until(lambda: hall.deals(game=3))[0]["players"]["E"] == "Ann"

    hall.machine.passes(600)
    hall.send("game/pause", table=hall.tile("2")["id"])
    until(lambda: clock(two) == ("paused", 3000))
    hall.machine.passes(60)
    one.send("game/extend", minutes=1)
    hall.send("game/resume")
    hall.send("game/extend", minutes=5)
    until(lambda: clock(one) == clock(two) == ("running", 3300))

    late = hall.table("3", machine=hall.machine)
    until(lambda: clock(late) == ("running", 3240))
    hall.machine.passes(2400)
    until(lambda: calls(one) == calls(two) == ["closing-call"])
    (call,) = until(lambda: (found := hall.findings()) and found[0]["table_name"] == "" and found)
    assert hall.send(f"findings/{call['id']}/ruling", decision="confirmed")["case"] == "closing-call"
    hall.machine.passes(1000)
    until(lambda: calls(one) == calls(two) == calls(late) == ["time-up"])
    until(lambda: [(f["case"], f["table_name"]) for f in hall.findings()] == [("time-up", "")])
    hall.send("game/extend", minutes=20)
    until(lambda: clock(late) == ("running", 1200))
    late.send("game/extend", minutes=-10)
    until(lambda: [(f["case"], f["table_name"]) for f in hall.findings()] == [("closing-call", "3")])
    hall.send("game/end")
    until(lambda: clock(one) is clock(two) is None)
    assert hall.get("status")["next_game"] == 4


def test_a_table_that_lost_power_gets_its_clock_back(hall):
    table = hall.table("1")
    hall.send("game/start")
    until(lambda: clock(table))
    table.stop()
    hall.machine.passes(500)
    table.machine.reboot()
    table = hall.table("1", join=False, machine=table.machine)
    until(lambda: clock(table) == ("running", 8500))
    assert table.get("status")["game"]["number"] == 1


def test_a_start_for_all_joins_a_table_that_began_early_and_a_clash_names_it(hall):
    hall.table("4")
    hall.send("game/start", table=hall.tile("4")["id"])
    refusal = hall.referee.post("game/start", json={"game": 2})
    assert "Game 1 is under way at: Table 4." in refusal.json()["error"]
    hall.send("game/start", game=hall.get("status")["next_game"])
    assert hall.get("status")["game"]["number"] == 1
