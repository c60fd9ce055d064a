from random import Random

import msgspec
import pytest

from tests.device.table.serving import BROKEN_S, DISCARDED_S, deal, hands
from wallwatch_engine import RULESETS
from wallwatch_engine.acting import random_hand

NAMES = ["Ann", "Bo", "Cy", "Di"]
MINUTE = 60


def later(table, seconds):
    table.machine.passes(seconds)
    table.table.games.tick()


def left_s(table):
    return table.display()["game"]["left_s"]


def test_sixteen_hands_follow_the_chairs_and_the_changes_of_seat(serve):
    table = serve(hands(*["right", "top", "left", "bottom"] * 4), recording=False)
    table.send("game/start", players=NAMES)
    table.see_until(16 * 30)
    deals = table.deals()
    assert [(d["hand"], d["verdict"]) for d in deals] == [(hand, "correct") for hand in range(1, 17)]
    # ABCD, BADC, CDBA, DCAB: each chair deals in its turn.
    assert "".join(d["players"]["E"][0] for d in deals) == "ABCDBADCCDBADCAB"
    assert table.display()["game"]["state"] == "complete"


def riichi_hands(*easts):
    """Correct openings, one after another, each with its end."""
    acts = random_hand(RULESETS["riichi"], Random(0), habits=0, weights={"kong": 0, "win": 0})
    opening = acts[: [act.name for act in acts].index("discard") + 1]
    events = [msgspec.to_builtins(act.event) for act in opening[1:]]
    return [
        event | {"t": 30.0 * hand + n}
        for hand, east in enumerate(easts)
        for n, event in enumerate([{"event": "deal", "east": east}, *events, {"event": "end"}], 1)
    ]


def test_where_the_dealer_may_stay_the_deal_shows_the_hand_and_nobody_changes_chairs(serve):
    easts = ["bottom", "bottom", "right", "top", "left", "left", "bottom", "top", "left"]
    table = serve(riichi_hands(*easts), recording=False, rules="riichi")
    table.send("game/start", players=NAMES)
    table.see_until(30 * len(easts))
    deals = table.deals()
    assert [d["hand"] for d in deals] == [1, 1, 2, 3, 4, 4, 5, 5, 8]
    assert "".join(d["players"]["E"][0] for d in deals) == "AABCDDAAD"
    assert [[f["rule"] for f in d["findings"]] for d in deals] == [[]] * 7 + [["wrong-dealer"], []]
    assert (table.display()["game"]["round"], table.display()["game"]["change_seats"]) == ("S", False)


def test_a_house_rule_judges_the_deals_that_waited_for_it_and_goes_with_its_ruleset(serve):
    twice = [
        {"t": 1, "event": "walls", "stacks": dict.fromkeys("ESWN", 17)},
        *deal()[2:5],
        {"t": 9, "event": "end"},
    ]
    table = serve(twice, rules="riichi")
    table.see_until(10)
    assert "throws-unchosen" in table.deals()[0]["unverified"]
    table.send("settings", "PATCH", house={"throws": "1"})
    assert [finding["rule"] for finding in table.deals()[0]["findings"]] == ["throw-count"]
    assert table.send("settings", "PATCH", house={"late_draw": "on"})["house"] == {
        "throws": "1",
        "late_draw": "on",
    }
    assert table.send("settings", "PATCH", house={"throws": ""})["house"] == {"late_draw": "on"}
    assert table.send("settings", "PATCH", rules="taiwanese")["house"] == {}


def test_lots_are_drawn_among_the_players(serve):
    games = serve().table.games
    draws = set()
    for _ in range(12):
        draws.add(games.start(NAMES, by_lot=True).players)
        games.end()
    assert len(draws) > 1
    assert all(sorted(draw) == NAMES for draw in draws)


def test_the_wrong_dealer_is_told_until_the_referee_says_which_hand_it_is(serve):
    table = serve(hands("bottom", "top", "left"))
    table.send("game/start", first_east="bottom")
    table.see_until(30 + BROKEN_S)
    assert table.alerts() == []
    table.see_until(31 + BROKEN_S)
    assert (table.alerts(), table.deals()[-1]["verdict"]) == (["wrong-dealer"], "fault")
    table.send("game/hand", hand=7)
    assert table.alerts() == []
    table.see_until(90)
    assert [(d["hand"], d["verdict"]) for d in table.deals()] == [
        (1, "correct"),
        (7, "correct"),
        (8, "correct"),
    ]


def test_between_hands_the_referee_names_the_next_one(serve):
    table = serve(hands("bottom", "top"))
    table.send("game/start")
    table.see_until(27)
    table.send("game/hand", hand=3)
    table.see_until(60)
    assert [(d["hand"], d["verdict"]) for d in table.deals()] == [(1, "correct"), (3, "correct")]


def test_an_ordered_redeal_shows_until_the_walls_stand_and_keeps_the_hand(serve):
    table = serve(hands("bottom", "bottom", "right"))
    table.send("game/start")
    table.see_until(DISCARDED_S)
    table.send("game/order", order="redeal")
    table.see_until(28)
    assert table.display()["order"] == "redeal"
    table.see_until(90)
    assert table.display()["order"] is None
    assert [(d["hand"], d["verdict"]) for d in table.deals()] == [
        (1, "correct"),
        (1, "correct"),
        (2, "correct"),
    ]


@pytest.mark.parametrize(("next_east", "hand", "count"), [("right", 2, "guessed"), ("bottom", 1, "sure")])
def test_after_a_deal_with_no_play_seen_the_dealer_sets_the_count_and_nobody_is_accused(
    serve, next_east, hand, count
):
    table = serve([*deal()[:-1], *deal(9, 30, next_east)])
    table.send("game/start", first_east="bottom")
    table.see_until(30 + DISCARDED_S)
    assert table.alerts() == []
    assert (table.deals()[-1]["hand"], table.get("status")["game"]["count"]) == (hand, count)


def test_a_hand_played_while_the_service_was_down_accuses_nobody(serve):
    table = serve(hands("bottom"))
    table.send("game/start")
    table.see_until(27)
    table = serve(hands("top", "top"))
    table.see_until(60)
    assert [(d["hand"], d["verdict"]) for d in table.deals()] == [
        (1, "correct"),
        (3, "correct"),
        (4, "fault"),
    ]


def test_the_closing_call_time_up_and_an_extension(serve):
    table = serve(deal())
    table.send("game/start")
    table.see_until(DISCARDED_S)
    later(table, 135 * MINUTE - 1)
    assert table.alerts() == []
    later(table, 1)
    assert [alert["message"] for alert in table.display()["alerts"]] == ["Time left: 15 min."]
    later(table, 2 * MINUTE)
    assert (table.alerts(), table.display()["game"]["closing"], len(table.findings())) == ([], True, 1)
    assert not table.deals()[0]["unscored"]

    later(table, 14 * MINUTE)
    assert table.display()["alerts"][0]["message"].startswith("Time is up")
    assert (table.deals()[0]["unscored"], table.deals()[0]["verdict"], left_s(table)) == (True, "correct", 0)
    table.send("game/extend", minutes=20)
    assert (table.alerts(), table.deals()[0]["unscored"], left_s(table)) == ([], False, 20 * MINUTE)


@pytest.mark.parametrize(
    ("events", "settings"),
    [
        (deal(), {"finish_last_hand": True}),
        ([*deal(), {"t": 24, "event": "win", "by": "S"}], {}),
        (hands("top"), {}),
    ],
)
def test_time_up_spares_a_hand_that_is_over_or_may_be_finished(serve, events, settings):
    table = serve(events, game_s=20 * MINUTE, **settings)
    table.send("game/start")
    table.see_until(26)
    later(table, 20 * MINUTE)
    assert (table.alerts(), table.deals()[0]["unscored"]) == (["game-time"], False)


def test_a_pause_holds_across_a_reboot(serve):
    table = serve()
    table.send("game/start")
    later(table, 10 * MINUTE)
    table.send("game/pause")
    table.machine.reboot()
    table = serve()
    later(table, 30 * MINUTE)
    table.send("game/resume")
    later(table, MINUTE)
    assert left_s(table) == 139 * MINUTE


@pytest.mark.parametrize("jump_s", [-1e8, 0, 1e8])
def test_the_clock_runs_through_restarts_whatever_the_date_does(serve, jump_s):
    table = serve()
    table.send("game/start")
    later(table, 10 * MINUTE)
    machine = table.machine
    serve.stop()
    machine.passes(MINUTE)
    machine.wall_s += jump_s
    table = serve(machine=machine)
    assert (left_s(table), table.get("status")["game"]["power_was_off"]) == (139 * MINUTE, False)
    table.table.games.tick()
    serve.stop()
    machine.reboot(jump_s)
    table = serve(machine=machine)
    assert (left_s(table), table.get("status")["game"]["power_was_off"]) == (139 * MINUTE - 30, True)


def test_what_cannot_be_done_to_a_game_is_refused(serve):
    table = serve()

    def refusal(action, **body):
        response = table.referee.post(f"/api/v1/game/{action}", json=body)
        assert response.status_code == 400
        return response.text

    assert "No game" in refusal("pause")
    assert "four players" in refusal("start", players=["Ann"])
    table.send("game/start")
    assert "under way" in refusal("start")
    assert "1 to 16" in refusal("hand", hand=17)
    assert "minutes" in refusal("extend", minutes=1e9)
