import re
import socket

import msgspec
import pytest

from tests.device import logs
from tests.device.table.doubles import until
from tests.device.table.serving import BROKEN_S, DISCARDED_S, deal, hands
from tests.device.watching import ScriptedWatcher
from wallwatch_device.table import watch
from wallwatch_engine import RULESETS, Checker, Event

MENDED = [*deal(10)[:5], {"t": 4.5, "event": "break", "wall": "N", "after": 9}, *deal()[5:]]


def test_a_wrong_break_is_stored_and_shown_and_outlasts_the_clip(serve):
    table = serve(deal(10))
    table.see_until(BROKEN_S - 1)
    assert table.alerts() == []
    assert table.player.get("/healthz").status_code == 200
    table.see_until(BROKEN_S)
    (alert,) = table.display()["alerts"]
    assert alert["message"].startswith("Broken after stack 10 of North's wall. The dice give 4 + 5 = 9")
    assert [finding["id"] for finding in table.findings()] == [alert["id"]]

    table.see_until(DISCARDED_S)
    table.camera.over = True
    until(lambda: table.display()["camera"] == "ended")
    assert table.alerts() == ["break-position"]
    assert table.player.get("/healthz").status_code == 503
    (stored,) = table.deals()
    assert (stored["verdict"], stored["finished"], stored["break"]) == (
        "fault",
        True,
        {"wall": "N", "after": 10},
    )


def test_live_deals_equal_the_checkers(serve):
    events = [*hands("bottom"), *deal(10, 30, "right"), *deal(9, 60, "top")]
    checker = Checker(RULESETS["mcr-thrower-wall"])
    for event in msgspec.convert(events, list[Event]):
        checker.feed(event)
    table = serve(events)
    table.see_until(60 + DISCARDED_S)
    expected = msgspec.json.decode(msgspec.json.encode(checker.deals))
    assert [d["verdict"] for d in expected] == ["correct", "fault", "correct"]
    for live, replayed in zip(table.deals(), expected, strict=True):
        assert [f["message"] for f in live.pop("findings")] == [
            f["message"] for f in replayed.pop("findings")
        ]
        assert {name: live[name] for name in replayed} == replayed
    assert table.alerts() == []


def test_an_alert_clears_once_the_mistake_is_mended(serve):
    table = serve(MENDED)
    table.see_until(BROKEN_S)
    assert table.alerts() == ["break-position"]
    table.see_until(DISCARDED_S)
    assert (table.alerts(), table.findings()) == ([], [])
    assert set(table.display()["steps"].values()) == {"verified"}
    assert [finding["resolved"] for finding in table.deals()[0]["findings"]] == [True]


def test_a_finding_before_the_first_throw_is_stored_too(serve):
    events = deal()
    table = serve([*events[:2], {"t": 1.2, "event": "face-up", "slot": "W3U"}, *events[2:]])
    table.see_until(1.3)
    (alert,) = table.display()["alerts"]
    table.see_until(DISCARDED_S)
    (stored,) = table.deals()
    assert [finding["id"] for finding in stored["findings"]] == [alert["id"]]


@pytest.mark.parametrize("mode", ["tournament", "coach"])
def test_what_is_kept_for_the_referee_looks_on_the_display_like_a_tile_that_was_not_read(serve, mode):
    def shown(face):
        events = [event | {"face": face} if event["event"] == "expose" else event for event in deal()]
        table = serve([*events, {"t": 26, "event": "end"}], mode=mode)
        for t in (DISCARDED_S, 27):
            table.see_until(t)
            yield [table.display(drawing=screen) for screen in ("display", "overlay")]
        yield [finding["rule"] for finding in table.findings()]

    *unread, no_findings = shown(None)
    *ordinary, findings = shown("3p")
    assert (no_findings, findings) == ([], ["not-a-bonus"])
    assert ordinary == unread
    assert unread[0][0]["steps"]["replacements"] == "unverified"


def test_a_silent_trial_tells_only_the_referee(serve):
    table = serve(deal(10), mode="trial")
    table.see_until(DISCARDED_S)
    shown = table.display()
    assert (shown["alerts"], shown["steps"], shown["due"], shown["next"]) == ([], {}, [], None)
    assert len(table.findings()) == 1
    for mode, marks in (("trial", []), ("tournament", ["right", "wrong"])):
        table.send("settings", "PATCH", mode=mode)
        for screen in ("display", "overlay"):
            assert re.findall("right|wrong", table.display(drawing=screen)["drawing"]) == marks


def test_only_coach_mode_says_where_to_break(serve):
    table = serve(deal(), rules="mcr")
    table.see_until(BROKEN_S - 1)
    assert (table.display()["due"], table.display()["next"]) == ([], None)
    table.send("settings", "PATCH", mode="coach")
    assert {(gap["wall"], gap["after"]) for gap in table.display()["due"]} == {("N", 9), ("E", 9)}


def test_a_break_that_only_the_referee_is_told_of_looks_the_same_right_or_wrong(serve):
    def shown(after):
        table, screens = serve(deal(after), mode="coach", alerts={"break-position": "referee"}), []
        for t in (BROKEN_S, BROKEN_S + 1, BROKEN_S + 9, DISCARDED_S):
            table.see_until(t)
            state = table.display()
            screens.append(
                (state["steps"], state["due"], state["alerts"], (state["next"] or {}).get("action"))
            )
        return screens

    right, wrong = shown(9), shown(10)
    assert right == wrong
    assert [steps["break"] for steps, *_ in wrong] == ["unverified"] * 4


@pytest.mark.parametrize(("wall", "verdict"), [("mcr-thrower-wall", "correct"), ("mcr-east-wall", "fault")])
def test_with_no_wall_chosen_there_is_no_tick_and_no_alert_until_one_is(serve, wall, verdict):
    table = serve([*hands("bottom"), *deal(start=30)], wall=None)
    table.see_until(30 + DISCARDED_S)
    assert (table.display()["steps"]["break"], table.alerts()) == ("unverified", [])
    assert [d["unverified"] for d in table.deals()] == [["wall-unchosen"]] * 2
    table.send("settings", "PATCH", rules=wall)
    table.see_until(32 + DISCARDED_S)
    assert [(d["ruleset"], d["verdict"]) for d in table.deals()] == [(wall, verdict)] * 2
    assert len(table.findings()) == 2 * (verdict == "fault")


def test_new_rules_apply_to_the_deal_in_progress(serve):
    table = serve([*hands("bottom"), *deal(start=30)])
    table.see_until(30 + BROKEN_S)
    table.send("settings", "PATCH", rules="mcr-east-wall")
    table.see_until(32 + BROKEN_S)
    assert table.alerts() == ["break-position"]
    table.send("settings", "PATCH", alerts={"break-position": "referee"})
    assert table.alerts() == []
    table.see_until(30 + DISCARDED_S)
    assert [(d["ruleset"], d["verdict"]) for d in table.deals()] == [
        ("mcr-thrower-wall", "correct"),
        ("mcr-east-wall", "fault"),
    ]
    assert len(table.deals()[1]["events"]) == len(deal())


def test_easts_seconds_count_down_and_only_the_referee_hears_of_the_overrun(serve):
    table = serve(deal()[:-1], first_discard_s=5)
    table.see_until(DISCARDED_S)
    assert 2 < table.display()["discard_s"] < 4
    table.see_until(DISCARDED_S + 5)
    assert (table.display()["discard_s"], table.alerts()) == (None, [])
    assert [finding["rule"] for finding in table.findings()] == ["first-discard-time"]


def test_a_lost_camera_takes_the_ticks_off_the_display_until_it_is_back(serve):
    table = serve(deal())
    table.see_until(10)
    assert table.display()["steps"]["break"] == "verified"
    table.camera.unplugged = True
    until(lambda: table.display()["camera"] == "lost")
    assert (table.display()["steps"], table.display()["slots"]) == ({}, [])
    assert table.player.get("/healthz").status_code == 503
    table.camera.unplugged = False
    until(lambda: table.display()["camera"] == "watching")


def test_a_camera_that_stalls_without_a_word_is_lost_too(serve, monkeypatch):
    table = serve(deal())
    table.see_until(2)
    monkeypatch.setattr(watch, "STALL_S", 0.1)
    table.camera.crawls = False
    until(lambda: table.display()["camera"] == "lost")


def test_a_blocked_view_shows_for_as_long_as_it_lasts(serve):
    table = serve([*deal()[:4], {"t": 3.5, "event": "blind", "until": 6}])
    table.see_until(4)
    assert (table.display()["camera"], table.display()["steps"]) == ("blind", {})
    table.see_until(8)
    assert table.display()["camera"] == "watching"


@pytest.mark.parametrize("stage", ["frame", "perceive", "decode"])
def test_a_watcher_that_breaks_is_replaced_and_its_deal_is_kept(serve, monkeypatch, stage):
    table = serve(deal(10))
    table.see_until(BROKEN_S)
    first = table.table.watch._pipeline.watcher
    monkeypatch.setattr(
        ScriptedWatcher, "__init__", lambda self, _, init=ScriptedWatcher.__init__: init(self, [])
    )
    monkeypatch.setattr(watch, "STALL_S", 0.5)
    setattr(first, stage, None)
    until(lambda: table.deals()[0]["interrupted"])
    until(lambda: table.display()["camera"] == "watching")
    assert table.alerts() == ["break-position"]


def test_systemd_hears_of_readiness_and_of_analysed_frames_only(serve, monkeypatch, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("sd") / "n")
    monkeypatch.setenv("NOTIFY_SOCKET", path)
    monkeypatch.setenv("WATCHDOG_USEC", "400000")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(path)
        systemd.settimeout(60)
        table = serve(logs.deal())
        assert {systemd.recv(99) for _ in range(3)} == {b"READY=1", b"WATCHDOG=1"}
        table.camera.unplugged = True
        until(lambda: table.display()["camera"] == "lost")
        systemd.settimeout(0.5)
        with pytest.raises(TimeoutError):
            for _ in range(20):
                systemd.recv(99)
