import json
import re

from tests.device.table.serving import DISCARDED_S, deal, played_on


def test_the_coach_is_silent_from_a_blind_spell_until_it_sees_a_move(serve):
    start, walls, _east, _north, _gap, *rest = deal()
    blind = [{"t": 1.5, "event": "blind", "until": None}, {"t": 4, "event": "clear"}]
    table = serve([start, walls, *blind, *rest], mode="coach")
    table.see_until(1.1)
    assert [step["text"] for step in table.display()["coach"]] == ["East throws the dice."]
    table.see_until(4.5)
    shown = table.display()
    assert (shown["camera"], shown["next"], shown["coach"]) == ("watching", None, [])
    table.see_until(6)
    assert table.display()["coach"][0]["text"] == "West takes stacks 14, 15 of North's wall."


def test_the_display_gets_no_help_and_no_face_in_play(serve):
    events = played_on(deal())
    kong = [
        {"t": 37, "event": "take", "by": "E", "tiles": ["S1L"]},
        {"t": 38, "event": "meld", "by": "E", "faces": ["7p"] * 4},
        {"t": 39, "event": "discard", "by": "E", "face": "2s"},
        {"t": 40, "event": "win", "by": "S", "from": "E"},
    ]
    table = serve([*events, *kong], mode="coach")
    for t in range(DISCARDED_S, 40):
        table.see_until(t)
        shown = table.display()
        assert (shown["phase"], shown["next"], shown["coach"], shown["due"]) == ("playing", None, [], [])
        assert shown["alerts"] == []
        assert not re.search(r'"(\d[mps]|RD)"|dots|dragon', json.dumps(shown))
    table.see_until(45)
    assert [finding["audience"] for finding in table.findings()] == ["referee"]
    assert table.display()["to_practise"] == []


def test_what_to_practise_waits_for_the_games_end_and_leaves_out_what_was_dismissed_or_is_old(serve):
    table = serve([*deal(10), {"t": 25, "event": "end"}], mode="coach")
    table.send("game/start")
    table.see_until(25)
    assert table.display()["to_practise"] == []
    table.send("game/end")
    (tip,) = table.display()["to_practise"]
    assert tip.startswith("Wall broken in the wrong place (1 time).")
    ruling = f"findings/{table.findings()[0]['id']}/ruling"
    table.send(ruling, decision="dismissed")
    assert table.display()["to_practise"] == []
    table.send(ruling, decision="confirmed")
    assert table.display()["to_practise"] == [tip]
    table.machine.passes(5 * 3600)
    assert table.display()["to_practise"] == []
