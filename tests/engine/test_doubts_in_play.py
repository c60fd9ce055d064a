"""What a camera's log may say of its own limits in play."""

from random import Random

import pytest
from msgspec.structs import replace

from wallwatch_engine import RULESETS, Checker, State
from wallwatch_engine import events as ev
from wallwatch_engine.acting import random_hand

MCR = RULESETS["mcr-thrower-wall"]


def judged(events):
    checker = Checker(MCR)
    for t, event in enumerate(events):
        checker.feed(replace(event, t=2.0 * t))
    checker.finish()
    return checker.deals[0]


def test_an_unsure_turn_is_not_verified_and_leaves_the_verdict_alone():
    events = [act.event for act in random_hand(MCR, Random(1), habits=0)]
    n = [n for n, event in enumerate(events) if isinstance(event, ev.Discard)][3]
    sure, unsure = judged(events), judged([*events[:n], replace(events[n], unsure=True), *events[n + 1 :]])
    assert (unsure.verdict, unsure.play.turns) == ("correct", sure.play.turns)
    assert unsure.play.verified == sure.play.verified - 1


def test_a_wall_that_was_not_counted_costs_only_the_turns_that_are_drawn_near_it():
    events = [act.event for act in random_hand(MCR, Random(1), habits=0, weights={"win": 0})]
    n, walls = next((n, event) for n, event in enumerate(events) if isinstance(event, ev.Walls))
    draws = [event.tiles[0][0] for event in events if isinstance(event, ev.Take)][20:]
    for wall in "ESWN":
        deal = judged([*events[:n], replace(walls, stacks=walls.stacks | {wall: None}), *events[n + 1 :]])
        assert (deal.verdict, deal.findings) == ("unverified", ())
        assert 0 < deal.play.verified <= deal.play.turns - draws.count(wall) / 2


@pytest.mark.parametrize(("sure_faces", "rules"), [(None, ["fifth-copy"]), (False, [])])
def test_copies_are_counted_only_where_faces_are_sure(sure_faces, rules):
    events = [act.event for act in random_hand(MCR, Random(1), "fifth-copy", habits=0)]
    assert [f.rule for f in judged([ev.Deal(0, sure_faces=sure_faces), *events]).findings] == rules


def test_a_tile_that_is_put_back_does_not_bring_back_a_claim_that_its_unseen_taker_put_in_doubt():
    state = State.under(RULESETS["riichi"])
    for act in random_hand(state.rules, Random(1), habits=0):
        if (state := state.apply(act)).step == "claimed":
            break
    tile = state.slots(state.head)
    state = state.apply(ev.Take(0, None, tile)).apply(ev.Return(0, state.turn, tile))
    assert (state.step, state.melds) == ("lost", ())
    assert state.acts()
