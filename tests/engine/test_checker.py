"""The checker as a stream: when it speaks, where deals begin and end, and what it refuses."""

import pytest
from msgspec.structs import replace

from tests.engine.acting import act, check, events_of
from tests.engine.scripts import (
    BLOCKS,
    BROKEN,
    DEALT,
    DISCARD,
    LAST,
    THROWS,
    WALLS,
    judged,
    line,
    log,
    summary,
    walls,
)
from wallwatch_engine import RULESETS, Checker, Gap, ImpossibleEvent, readings, reseat
from wallwatch_engine.checker import MAX_IDLE_EVENTS
from wallwatch_engine.events import Break, Deal, End, Revise, Take


def fed(*lines):
    checker = Checker(RULESETS["mcr"])
    for event in events_of(log(*lines)):
        checker.feed(event)
    return checker


def test_a_wrong_break_is_told_at_once_and_cleared_when_mended():
    checker = fed(WALLS, *THROWS)
    (finding,) = checker.feed(Break(9, "N", 10), now=10.5)
    assert finding.message == (
        "Broken after stack 10 of North's wall. The dice give 4 + 5 = 9, which is stack 9 of North's wall."
    )
    assert (finding.time_s, finding.alerted_s, finding.audience, finding.stage) == (9, 10.5, "table", "down")
    assert checker.status.steps["break"] == "fault"
    assert checker.feed(Break(12, "N", 9)) == [replace(finding, resolved=True)]
    assert checker.status.steps["break"] == "verified"


def test_part_of_a_block_is_told_as_soon_as_it_is_certainly_wrong():
    checker = fed(*BROKEN, BLOCKS[0])
    assert checker.feed(Take(20, "S", ("N13U", "N13L"))) == []
    (finding,) = checker.feed(Take(20.3, "S", ("N14U", "N14L")))
    assert (finding.rule, sorted(finding.expected)) == ("deal-tiles", ["N12L", "N12U", "N13L", "N13U"])


def test_a_late_discard_is_told_by_the_passing_of_time():
    checker = fed(*DEALT)
    due_s = checker.status.discard_due_s
    assert due_s == log(*DEALT)[-1]["t"] + 20
    assert checker.tick(due_s) == []
    (finding,) = checker.tick(due_s + 0.1, now=due_s + 1)
    assert (finding.rule, finding.severity, finding.time_s, finding.alerted_s) == (
        "first-discard-time",
        "notice",
        due_s,
        due_s + 1,
    )
    assert checker.tick(due_s + 5) == []
    assert checker.deals[0].events[-1] == End(due_s + 0.1)


@pytest.mark.parametrize(("lines", "stage"), [([], "unknown"), (["look S"], "seen"), ([DISCARD], "play")])
def test_the_stage(lines, stage):
    assert judged(*DEALT, *lines).stage == stage


def test_the_display_gives_no_hint_of_what_only_the_referee_is_told():
    checker = fed(*DEALT, "expose W F1", DISCARD)
    assert [finding.audience for finding in checker.findings] == ["referee"]
    assert checker.status.steps["replacements"] == "waiting"


def test_unread_dice_earn_no_tick():
    steps = fed(WALLS, THROWS[0], "throw N", *BLOCKS).status.steps
    assert list(steps.values()) == ["verified", "unverified", "unverified", "waiting", "waiting"]


def test_rules_can_be_switched_off_or_told_to_others():
    ruleset = replace(RULESETS["mcr"], off=frozenset({"east-jump"}), audiences={"hand-size": "table"})
    assert summary(check(act(1, mistakes=["wrong-jump"]).log, ruleset)[0]) == "correct"
    assert check(act(1, mistakes=["no-last-tile"]).log, ruleset)[0].findings[0].audience == "table"
    with pytest.raises(ValueError, match="no rule called 'jump'"):
        replace(ruleset, off=frozenset({"jump"}))


def test_walls_after_a_take_start_a_new_deal():
    deals = check(log(*BROKEN, *BLOCKS[:3], *DEALT, DISCARD, "shuffle E S W N", *DEALT, DISCARD))
    assert [(deal.verdict, deal.redeal) for deal in deals] == [
        ("unverified", False),
        ("correct", True),
        ("correct", False),
    ]
    assert type(deals[2].events[0]).__name__ == "Shuffle"


def test_a_deal_event_names_the_deal_that_follows():
    deal = judged(line("deal", hand=7, east="left"), *DEALT, DISCARD, "end")
    assert (deal.hand, deal.east, deal.verdict) == (7, "left", "correct")


def test_a_break_is_reported_only_when_it_is_known():
    assert judged(WALLS, "blind", "clear", *BLOCKS).break_ == Gap("N", 9)
    assert judged("break N 9", *BLOCKS).break_ == Gap("N", 9)
    assert judged(WALLS, "blind", "clear", *BLOCKS[4:]).break_ is None
    assert judged(*BLOCKS).break_ is None


def test_walls_alone_are_no_deal():
    assert check(log("deal", WALLS, walls(E=17), "deal", WALLS, "end")) == []


def test_a_blind_spell_lasts_into_the_next_deal():
    first, second = check(log(*DEALT, DISCARD, "blind", WALLS, 20, "clear", THROWS[0], "break N 4"))
    assert (first.verdict, second.verdict) == ("correct", "unverified")


def test_memory_stays_flat():
    checker = fed(*DEALT, DISCARD, "deal", *[WALLS] * 3 * MAX_IDLE_EVENTS, *THROWS)
    assert [deal.verdict for deal in checker.drain()] == ["correct"]
    (deal,) = checker.deals
    assert len(deal.events) < MAX_IDLE_EVENTS + 5
    assert checker.status.steps["walls"] == "verified"


def test_a_revision_judges_the_deal_again():
    """South threw first, so South was taken for East until the real East took the first block."""
    events = events_of(log(WALLS, "throw S 1 3", "throw N 2 3", "break N 9", *BLOCKS, *LAST, DISCARD))
    checker = Checker(RULESETS["mcr"])
    for event in [Deal(0, east="right"), *reseat(events[:4], "S")]:
        checker.feed(event)
    (mistaken,) = checker.findings
    changed = checker.feed(Revise(7, (Deal(0, east="bottom"), *events[:4])))
    assert [(found.id, found.seat) for found in changed] == [(mistaken.id, "S")]
    for event in events[4:]:
        checker.feed(event)
    (deal,) = checker.deals
    assert (summary(deal), deal.east, deal.events[1:]) == ("fault: thrower S", "bottom", tuple(events))


def test_a_revision_withdraws_what_only_the_earlier_log_explained():
    wrong, right = (events_of(log(WALLS, *THROWS, f"break N {after}")) for after in (10, 9))
    checker = Checker(RULESETS["mcr"])
    for event in wrong:
        checker.feed(event)
    (mistaken,) = checker.findings
    assert checker.feed(Revise(9, tuple(right))) == [replace(mistaken, resolved=True)]
    assert (checker.findings, checker.current.events) == ([], tuple(right))


def test_an_impossible_revision_changes_nothing():
    events, checker = events_of(log(WALLS, *THROWS, BLOCKS[0])), Checker(RULESETS["mcr"])
    for event in events:
        checker.feed(event)
    with pytest.raises(ImpossibleEvent, match="taken twice"):
        checker.feed(Revise(9, (*events, events[-1])))
    assert checker.current.events == tuple(events)


def test_a_doubt_on_any_event_withholds_the_tick_and_no_alert():
    doubted = line(THROWS[1], doubts=["dice-unread"])
    assert summary(judged(WALLS, THROWS[0], doubted, *BLOCKS, *LAST, DISCARD)) == "unverified: dice-unread"
    assert summary(judged(WALLS, THROWS[0], doubted, "break N 10")) == "fault: break-position"
    with pytest.raises(ImpossibleEvent, match="'fog' is not a reason"):
        judged(WALLS, line(THROWS[0], doubts=["fog"]))


def test_too_many_legal_readings_silence_alerts(monkeypatch):
    monkeypatch.setattr(readings, "MAX_LEGAL", 3)
    throw = line("throw N 1 1", alternatives=[{"dice": [1, n]} for n in range(2, 7)])
    assert summary(judged(WALLS, THROWS[0], throw, *BLOCKS, *LAST, DISCARD)) == "unverified: rival-readings"


@pytest.mark.parametrize(
    ("taker", "unlikely", "expected"),
    [
        ("S", "W", "correct"),
        ("W", "S", "unverified: rival-readings"),
        ("W", "N", "fault: deal-turn W"),
    ],
)
def test_an_unlikely_taker_withholds_an_alert_but_not_the_verdict_correct(taker, unlikely, expected):
    take = line(f"{taker} N12 N13", unlikely=[{"by": unlikely}])
    deal = judged(*BROKEN, BLOCKS[0], take, *BLOCKS[2:], *LAST, DISCARD)
    assert summary(deal).startswith(expected)


def test_an_unlikely_die_withholds_an_alert_that_a_later_event_would_raise():
    throw = line("throw N 2 2", unlikely=[{"dice": [2, 3]}])
    rest = ["break N 9", *BLOCKS, *LAST, DISCARD]
    assert summary(judged(WALLS, THROWS[0], throw, *rest)) == "unverified: rival-readings"
    assert summary(judged(WALLS, THROWS[0], throw, "break N 10")) == "fault: break-position"


def test_an_excuse_that_the_next_take_refutes_leaves_the_fault_as_first_read():
    throw = line("throw N 2 3", unlikely=[{"dice": [2, 1]}])
    lines = [WALLS, THROWS[0], throw, "E N9 N8"]
    assert judged(*lines).findings == ()
    assert summary(judged(*lines, "S N7 N6")) == "fault: deal-direction E"


def test_an_excused_take_leaves_a_later_fault_to_be_raised():
    take = line("W N12 N13", unlikely=[{"by": "S"}])
    deal = judged(*BROKEN, BLOCKS[0], take, *BLOCKS[2:], "E W16")
    assert summary(deal) == "fault: east-jump E"


def test_a_rival_for_every_taker_is_followed():
    anyone = [{"by": seat} for seat in "ESWN"]
    takes = [line(text, alternatives=anyone) for text in BLOCKS + LAST]
    deal = judged(*BROKEN, *takes, DISCARD)
    assert (deal.verdict, deal.findings) == ("unverified", ())


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        (line("throw E 7 1"), "a die of 7"),
        (line("throw E 1 2 3"), "two dice, not 3"),
        (line("throw E 1 2", alternatives=[{"dice": [0, 1]}]), "a die of 0"),
        (line("throw E 1 2", alternatives=[{"dice": "six"}]), "does not fit its event"),
        (line("throw E 1 2", unlikely=[{"dice": [0, 1]}]), "a die of 0"),
        (line("S N11 N12"), "N11U is taken twice"),
        (line("S N12U N12U"), "N12U is named twice"),
        (line("S N19U"), "no stack N19"),
        (line("S X1U"), "'X1U' is not a slot"),
        (line("return S N12"), "was not taken"),
        (line("look Q"), "'Q' is not a seat"),
        (line("discard E 0m"), "'0m' is not a face"),
        (line("meld E 1m"), "three or four tiles"),
        (line("look S", t=1), "time runs backward"),
        (line("look S", t=float("nan")), "a time of nan"),
        (line("blind", until=3), "must end after it starts"),
        (walls(E=0), "0 stacks"),
    ],
)
def test_an_impossible_event_is_refused_and_changes_nothing(event, cause):
    checker = fed(*BROKEN, BLOCKS[0])
    before = checker.deals, checker.status
    with pytest.raises(ImpossibleEvent, match=cause):
        checker.feed(events_of([{"t": 50, **event}])[0])
    assert (checker.deals, checker.status) == before
