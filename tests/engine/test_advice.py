"""Advice that fits what happened, and the stage reached. See scripts.py for the notation."""

import pytest

from tests.engine.acting import check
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
from wallwatch_engine import State, wording
from wallwatch_engine.readings import MAX_ILLEGAL, MAX_RESERVE


def advice(*lines):
    deal = judged(*lines, ruleset="mcr-thrower-wall")
    return summary(deal), *(f"{finding.message} {finding.remedy}".strip() for finding in deal.findings)


def test_a_last_tile_taken_just_after_easts_discard_mends_the_count():
    assert advice(*DEALT[:-1], DISCARD, 0.3, LAST[3]) == (
        "correct: (hand-size N)",
        "North holds 12 tiles, not 13.",
    )


@pytest.mark.parametrize("rest", [[], [*BLOCKS[1:], *LAST, DISCARD]])
def test_tiles_that_were_looked_at_are_not_mended_by_returning_them(rest):
    assert advice(*BROKEN, BLOCKS[0], "W N12 N13", "look W", "return W N12 N13", *rest) == (
        "fault: deal-turn W",
        "West took tiles in South's turn. "
        "Call the referee, who restores the hands. If West has looked, West's hand is dead.",
    )


def test_a_count_that_is_known_is_told():
    stacks = [f"W{n}" for n in range(1, 19)]
    later = [f"{seat} {stacks[2 * n]} {stacks[2 * n + 1]}" for n, seat in enumerate("ESWNESWN")]
    lines = [
        BLOCKS[0],
        "S N12 N13 N14",
        "W N15 N16",
        "N N17 N18",
        *later,
        "E W17U S1U",
        "S W17L",
        "W W18U",
        "N W18L",
    ]
    assert advice(*BROKEN, *lines, DISCARD) == (
        "fault: deal-tiles S",
        "South took 6 instead of 4. South holds 15 tiles, not 13. South's hand is dead.",
    )


@pytest.mark.parametrize("east", "SWN")
def test_another_chair_acting_as_east_is_one_incident(east):
    seats = dict(zip("ESWN", ("ESWN" * 2)["ESWN".index(east) :], strict=False))
    wall = dict(zip("ENWS", ("ENWS" * 2)["ENWS".index(east) :], strict=False))
    takes = [
        " ".join([seats[by], *(wall[s[0]] + s[1:] for s in stacks)])
        for by, *stacks in map(str.split, BLOCKS + LAST)
    ]
    lines = [
        f"throw {east} 1 3",
        f"throw {seats['N']} 2 3",
        f"break {wall['N']} 9",
        *takes,
        f"discard {east} 5m",
    ]
    assert advice(WALLS, *lines)[0] == f"fault: wrong-dealer {east}"


def test_walls_built_again_as_told_leave_no_fault():
    deals = check(log(walls(E=17, S=19), *THROWS, *BLOCKS[:2], 30, *DEALT, DISCARD))
    assert [summary(deal) for deal in deals] == [
        "unverified: (wall-length E), (wall-length S), dealt-again",
        "correct",
    ]


def test_a_recount_that_cannot_see_a_wall_does_not_mend_it():
    lines = [walls(S=17, W=19), THROWS[0], walls(S=17, W=None), THROWS[1]]
    assert advice(*lines)[0] == "fault: wall-length S, wall-length W"


def test_a_tile_knocked_over_in_play_is_for_the_referee():
    assert advice(*DEALT, DISCARD, "face-up S3U")[1].endswith("Call the referee.")


def test_south_discarding_first_is_out_of_turn():
    assert advice(*DEALT, "discard S 1m", DISCARD)[0] == "fault: play-turn S"


def test_a_replacement_straight_after_a_pung_is_a_fault():
    lines = [line("meld W 5m 5m 5m", claimed="5m", **{"from": "E"}), "expose W F1", "W N9U", "discard W 1m"]
    assert advice(*DEALT, DISCARD, *lines)[0] == "fault: kong-timing W"


def test_a_count_on_the_wrong_wall_names_both_walls():
    message = advice(WALLS, *THROWS, "break E 9")[1]
    assert message.startswith("Counted on East's wall, but this ruleset counts on North's wall.")


def test_each_doubtful_event_is_judged_a_bounded_number_of_times(monkeypatch):
    slots = [f"{wall}{n}{layer}" for wall in "SE" for n in range(1, 17) for layer in "UL"]
    doubts = [line(f"face-up {slot}", unlikely=[{"slot": slots[n + 1]}]) for n, slot in enumerate(slots[:60])]
    applied, apply = [], State.apply
    monkeypatch.setattr(State, "apply", lambda state, event: applied.append(event) or apply(state, event))
    assert len(judged(*BROKEN, *doubts).findings) == 60
    assert len(applied) <= 60 * (MAX_RESERVE + 2 * MAX_ILLEGAL)


@pytest.mark.parametrize(
    ("later", "remedy"),
    [
        ([], "Open the gap after stack 9 of North's wall."),
        (
            ["E N11 N12"],
            "Put the tiles back. Open the gap after stack 9 of North's wall. "
            "If anyone has looked, call the referee instead.",
        ),
        (["E N11 N12", "look E"], "Call the referee. Once all four have looked, the deal stands."),
        (["E N11 N12", DISCARD], "The deal stands."),
    ],
)
def test_a_wrong_break_has_one_instruction_for_each_stage(later, remedy):
    (finding,) = judged(WALLS, *THROWS, "break N 10", *later).findings
    assert finding.remedy == remedy


@pytest.mark.parametrize("gap", ["N 3", "N 15", "W 1"])
def test_a_place_is_named_by_its_wall_and_stack_and_never_as_left_or_right(gap):
    said = advice(WALLS, *THROWS, f"break {gap}")[1]
    assert said.endswith("after stack 9 of North's wall.")
    assert not {"left", "right"} & set(said.replace(".", " ").split())


def test_findings_name_seats_faces_and_articles():
    draws = [f"{seat} {slot}" for seat, slot in zip("SWNE", ("W18L", "S1U", "S1L", "S2U"), strict=True)]
    turns = [text for draw in draws for text in (draw, f"discard {draw[0]} 2p")]
    (finding,) = judged(*DEALT, "discard E 2p", *turns).findings
    assert finding.message == "Five copies of the 2 of dots lie face up."
    (finding,) = judged(*DEALT, DISCARD, "discard S 1m", "W W18L").findings
    assert (finding.remedy, str(wording.source(finding.source))) == (
        "South's hand is dead.",
        "MIL supplement to MCR (2025) 7",
    )
    dealers = [line("deal", hand=1, east="bottom"), *DEALT, DISCARD, line("deal", hand=2, east="top"), *DEALT]
    assert check(log(*dealers))[1].findings[0].message == "South is dealing in East's place."


def test_a_tile_passed_over_at_the_head_is_no_replacement():
    lines = ["S S2U", "discard S 1m", "W S2L", "expose W F1", "W W18L", "discard W 2m"]
    assert "replacement-end W" in advice(*DEALT, DISCARD, *lines)[0]


@pytest.mark.parametrize("slot", ["N7U", "N7L"])
def test_a_face_seen_in_the_indicators_stack_is_the_indicator(slot):
    lines = [walls(E=17, S=17, W=17, N=17), "throw E 4 4", "break N 8", "E N9 N10", f"face-up {slot}"]
    assert [finding.rule for finding in judged(*lines, ruleset="riichi").findings] == ["face-up-tile"]
    lines[-1] = f"face-up N6{slot[-1]}"
    assert not judged(*lines, ruleset="riichi").findings
