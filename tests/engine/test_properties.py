"""What must hold of any MCR deal, as acted by a model that shares nothing with the engine."""

import msgspec
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pytest import mark

from tests.engine.acting import HABITS, MISTAKES, act, check
from wallwatch_device.locale import LANGUAGES, say
from wallwatch_engine import RULESETS, Checker, Gap, reseat, wording

seeds = st.integers(0, 2**32)
habits = st.sets(st.sampled_from(HABITS))
rulesets = st.sampled_from(["mcr", "mcr-east-wall", "mcr-thrower-wall"])


def examples(count):
    return settings(
        max_examples=count,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def gist(deal):
    return [(finding.rule, finding.seat) for finding in deal.findings]


@examples(150)
@given(seeds, habits, rulesets)
def test_a_legal_deal_with_any_habits_raises_nothing(seed, habits, ruleset):
    acted = act(seed, habits, ruleset=ruleset)
    (deal,) = check(acted.log, ruleset)
    assert (deal.verdict, deal.findings, deal.break_) == ("correct", (), Gap(*acted.gap))


@mark.parametrize("mistake", MISTAKES)
@examples(10)
@given(seeds, habits, rulesets)
def test_one_mistake_raises_exactly_its_own_finding(mistake, seed, habits, ruleset):
    acted = act(seed, habits, [mistake], ruleset)
    (deal,) = check(acted.log, ruleset)
    assert (gist(deal), deal.verdict, deal.break_) == (acted.findings, acted.verdict, Gap(*acted.gap))
    for finding in deal.findings:
        assert not finding.resolved
        assert len({say(wording.message(finding), language) for language in LANGUAGES}) == 4


@examples(100)
@given(
    seeds,
    st.sampled_from(["uneven-walls", "second-thrower", "miscount"]),
    st.sampled_from(["swapped-turns", "three-stacks", "skipped-stack", "wrong-jump"]),
    st.sampled_from(["from-the-head", "extra-replacement", "ordinary-tile", "slow-discard"]),
)
def test_mistakes_in_different_steps_are_each_found(seed, early, dealing, late):
    acted = act(seed, mistakes=[early, dealing, late])
    assert gist(check(acted.log)[0]) == acted.findings


@examples(150)
@given(seeds, habits, st.floats(0, 45), st.sampled_from([0.5, 1, 3, 8, 20]))
def test_a_blind_spell_never_raises_an_alert_nor_passes_what_it_hid(seed, habits, since, seconds):
    # A return or a recount that is hidden would leave an impossible log.
    log = act(seed, habits - {"lift-and-replace", "recount"}).log
    until = since + seconds
    blind = {"t": since, "event": "blind", "until": until}
    deals = check([*(e for e in log if e["t"] < since), blind, *(e for e in log if e["t"] > until)])
    assert not any(deal.findings for deal in deals)
    dealt = [e for e in log if e["event"] == "take"][:16]
    if any(since <= take["t"] <= until for take in dealt):
        assert all(deal.verdict == "unverified" for deal in deals)


@examples(100)
@given(seeds, habits, st.randoms(use_true_random=True))
def test_nulls_never_raise_an_alert(seed, habits, chance):
    log = [
        event | {name: None for name in ("by", "dice", "face", "faces") if chance.random() < 0.1}
        for event in act(seed, habits).log
    ]
    assert check(log)[0].findings == ()


@examples(60)
@given(seeds, st.randoms(use_true_random=True))
def test_events_missed_in_play_leave_the_deal_correct(seed, chance):
    header, log = {"t": 0, "event": "deal", "complete": False}, act(seed, ["play"]).log
    play = next(n for n, event in enumerate(log) if event["event"] == "discard") + 1
    (deal,) = check([header, *log[:play], *(event for event in log[play:] if chance.random() > 0.15)])
    assert (deal.verdict, deal.findings) == ("correct", ())


@examples(60)
@given(seeds, habits, st.sets(st.sampled_from(sorted(MISTAKES)), max_size=2), st.integers(5, 45))
def test_the_events_of_a_report_give_the_same_report(seed, habits, mistakes, cut):
    checker = Checker(RULESETS["mcr"])
    for event in act(seed, habits, mistakes).events[:cut]:
        checker.tick(event.t)
        checker.feed(event)
    checker.tick(event.t + 30)
    checker.finish()
    for deal in checker.deals:
        assert check(msgspec.json.decode(msgspec.json.encode(deal.events))) == [deal]


@examples(15)
@given(seeds, habits)
def test_reseating_by_a_quarter_turn_and_back_changes_nothing(seed, habits):
    events = act(seed, habits).events
    assert reseat(events, "S") != events
    assert reseat(reseat(events, "S"), "N") == events


@examples(15)
@given(seeds)
def test_each_hint_is_what_happens_next(seed):
    checker = Checker(RULESETS["mcr"])
    for event in act(seed, ["play"]).events:
        step, kind = checker.status.next, type(event).__name__
        if kind in ("Throw", "Take", "Discard"):
            assert step.seat == event.by
        if kind == "Take":
            assert step.slots == event.tiles
        checker.feed(event)
    assert checker.status.phase == "over"
    assert kind == "Win" or checker.status.tiles_left == 0
