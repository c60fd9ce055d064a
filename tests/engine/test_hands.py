"""What must hold of any whole hand under any ruleset. The hands are drawn from `State.acts`."""

from collections import Counter
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from wallwatch_device.locale import LANGUAGES, say
from wallwatch_engine import RULES, RULESETS, Checker, State, wording
from wallwatch_engine import events as ev
from wallwatch_engine.acting import WEIGHTS, random_hand
from wallwatch_engine.acts import HABITS, MISTAKES
from wallwatch_engine.rulesets import HOUSE_RULES

SEEDS = range(12)
TABLES = {
    **RULESETS,
    "mcr automatic": RULESETS["mcr-thrower-wall"].changed(table="automatic"),
    "riichi automatic": replace(RULESETS["riichi"], table="automatic"),
    "riichi dealing": replace(RULESETS["riichi"], table="dealing"),
    "riichi narrowed": replace(
        RULESETS["riichi"], throws=(2,), first_indicator=("after",), kong_indicator=("before",)
    ),
    "hong-kong narrowed": replace(
        RULESETS["hong-kong"], stacks=17, dead_wall=("fixed",), last_tiles=("jump",)
    ),
    "taiwanese narrowed": replace(
        RULESETS["taiwanese"], dice=(2,), dealer_throw=(False,), dead_wall=("replenished",)
    ),
}
KONGS = WEIGHTS | {"kong": 0.3, "win": 0.002}
_TO_THE_END = {"win": 0, "kong": 0.002, "pung": 0.01, "chow": 0.01}
_MAKE_LIKELY = {
    "past-the-last-tile": _TO_THE_END,
    "riichi-too-late": _TO_THE_END,
    "no-replacement": {"kong": 0.5, "win": 0.2},
    "replaces-out-of-turn": {"win": 0.2},
}
_RIICHI_ONLY = {"fifth-kong", "wrong-indicator", "no-indicator", "riichi-when-open", "riichi-too-late"}
_BONUS_ONLY = {"replaces-out-of-turn", "ordinary-tile-exposed"}
_NEVER = {
    "mcr-thrower-wall": {*_RIICHI_ONLY, "swap"},
    "riichi": {*_BONUS_ONLY, "one-throw", "extra-throw"},
    "hong-kong": {*_RIICHI_ONLY, "swap", "one-throw", "wrong-jump"},
    "taiwanese": {*_RIICHI_ONLY, "one-throw", "wrong-jump", "wrong-thrower"},
}
MISTAKEN = [
    *(
        (name, mistake)
        for name, never in _NEVER.items()
        for mistake in sorted(MISTAKES.keys() - never - {"stack-missing"})
    ),
    *(("riichi dealing", mistake) for mistake in ("stack-missing", "no-draw", "draws-out-of-turn")),
    *(("taiwanese narrowed", mistake) for mistake in ("wrong-thrower", "past-the-last-tile", "miscount")),
]
every_table = pytest.mark.parametrize("name", TABLES)


def hand(name, seed, mistake=None):
    weights = (KONGS if seed % 2 else WEIGHTS) | _MAKE_LIKELY.get(mistake, {})
    return random_hand(TABLES[name], Random(seed), mistake, 0.1 + seed % 3 * (not mistake), weights)


def timed(acts):
    return [act.at(2.0 * n) for n, act in enumerate(acts)]


def judged(name, events):
    return check(events, TABLES[name])


def check(events, ruleset):
    checker = Checker(ruleset)
    for event in events:
        checker.feed(event)
    checker.finish()
    return checker.deals


@every_table
def test_a_legal_hand_raises_nothing_and_every_turn_is_verified(name):
    for seed in SEEDS:
        (deal,) = judged(name, timed(hand(name, seed)))
        assert (deal.verdict, deal.findings, deal.play.verified) == ("correct", (), deal.play.turns), seed


@pytest.mark.parametrize("name", ["mcr", "riichi", "hong-kong", "taiwanese"])
def test_so_does_one_under_any_house_rules(name):
    for seed in SEEDS:
        chance = Random(seed)
        ruleset = RULESETS[name].with_house_rules(
            {rule: chance.choice(list(HOUSE_RULES[rule])) for rule in RULESETS[name].choices}
        )
        (deal,) = check(timed(random_hand(ruleset, chance, weights=KONGS)), ruleset)
        assert (deal.verdict, deal.findings) == ("correct", ()), ruleset


def test_every_habit_is_acted():
    assert {act.name for name in _NEVER for seed in SEEDS for act in hand(name, seed)} >= set(HABITS)


def test_every_rule_of_a_hand_has_a_mistake():
    assert RULES.keys() - MISTAKES.values() == {"wrong-dealer", "first-discard-time", "game-time"}


@pytest.mark.parametrize(("name", "mistake"), MISTAKEN)
def test_one_mistake_gives_exactly_its_finding(name, mistake):
    for seed in SEEDS[1::3] if mistake != "fifth-kong" else SEEDS[1::4]:
        acts = hand(name, seed, mistake)
        (wrong,) = (act.event for act in acts if act.kind == "mistake")
        (deal,) = judged(name, timed(acts))
        rules = [finding.rule for finding in deal.findings if not finding.resolved]
        assert rules == [MISTAKES[mistake]] * (1 + (mistake == "uneven-walls")), seed
        assert len(rules) == len(deal.findings), seed
        finding = deal.findings[0]
        if isinstance(wrong, ev.Take | ev.Meld):
            assert finding.seat == wrong.by, seed
        for stage in ("down", "unknown", "seen", "play"):
            assert len({say(wording.remedy(finding, stage), language) for language in LANGUAGES}) == 4
        assert len({say(wording.message(finding), language) for language in LANGUAGES}) == 4


def opening_of(events):
    return events[: next(n for n, event in enumerate(events) if isinstance(event, ev.Discard | ev.Win)) + 1]


@every_table
def test_a_blind_spell_raises_nothing_and_earns_no_tick(name):
    for seed in SEEDS:
        events, chance = timed(hand(name, seed)), Random(seed)
        opening = opening_of(events)
        for _ in range(4):
            start = chance.randrange(chance.choice([len(opening), len(events)]))
            hidden = events[start : start + chance.choice([1, 1, 2, 3, 8, 30])]
            blind = ev.Blind(hidden[0].t, hidden[-1].t + 0.5)
            deals = judged(name, [*events[:start], blind, *events[start + len(hidden) :]])
            assert not any(deal.findings for deal in deals), (seed, blind)
            steps = ev.Walls | ev.Take | ev.Expose | ev.Discard | ev.Win
            put_back = any(isinstance(event, ev.Return) for event in opening)
            if any(isinstance(event, steps) and event in opening for event in hidden) and not put_back:
                assert all(deal.verdict == "unverified" for deal in deals), (seed, blind)
            elif start >= len(opening):
                assert deals[0].verdict == "correct", (seed, blind)


@pytest.mark.parametrize(
    ("name", "seed", "start", "until"),
    [
        ("mcr", 157, 2, 4.5),
        ("riichi", 146, 26, 84.5),
        ("hong-kong narrowed", 354, 6, 8.5),
        ("taiwanese", 141, 42, 44.5),
        ("hong-kong", 547, 8, 66.5),
        ("riichi", 317, 10, 68.5),
        ("taiwanese", 571, 14, 28.5),
        ("mcr", 1105, 10, 12.5),
    ],
    ids=[
        "the first throw",
        "a throw and the first blocks",
        "a throw made again",
        "a replacement before East's last tile",
        "a fresh start",
        "a fresh start that comes round to the old gap",
        "the blocks before one that is put back",
        "a block put back and the gap moved",
    ],
)
def test_what_a_blind_spell_hid_is_not_supposed(name, seed, start, until):
    events = timed(hand(name, seed))
    before, after = [e for e in events if e.t < start], [e for e in events if e.t > until]
    for spell in [ev.Blind(start, until)], [ev.Blind(start), ev.Clear(until)]:
        (deal,) = judged(name, [*before, *spell, *after])
        assert (deal.verdict, deal.findings) == ("unverified", ())


def test_a_robbed_kong_is_no_extra_turn():
    (deal,) = judged("mcr", timed(hand("mcr", 184)))
    assert deal.play.verified == deal.play.turns == 25


def with_nulls(event, chance):
    def hidden(value):
        if isinstance(value, dict):
            return {key: hidden(each) for key, each in value.items()}
        if chance.random() < 0.04:
            return None
        return [hidden(each) for each in value] if isinstance(value, list | tuple) else value

    fields = msgspec.to_builtins(event)
    for name in sorted(fields.keys() & {"by", "dice", "face", "faces", "from", "claimed", "stacks", "wall"}):
        fields[name] = hidden(fields[name])
    return msgspec.convert(fields, type(event))


@every_table
def test_facts_not_seen_raise_nothing_and_earn_no_tick(name):
    for seed in SEEDS:
        events = timed(hand(name, seed))
        for n in range(3):
            chance = Random(f"{seed} {n}")
            seen = [with_nulls(event, chance) for event in events]
            (deal,) = judged(name, seen)
            assert deal.findings == (), (seed, n)
            pairs = zip(opening_of(events), seen, strict=False)
            if any(isinstance(true, ev.Walls | ev.Take) and true != read for true, read in pairs):
                assert deal.verdict == "unverified", (seed, n)


@pytest.mark.parametrize(
    ("name", "seed", "unread"),
    [
        ("riichi dealing", 5005, {104: ("from_", "claimed"), 102: ("by",)}),
        ("riichi automatic", 16, {8: ("wall",)}),
        ("mcr-east-wall", 5021, {20: ("wall",)}),
        ("taiwanese", 5000, {8: ("dice",), 10: ("wall",), 26: ("by",)}),
    ],
    ids=[
        "a kong of a discard is not four more",
        "the dead wall's gap is no break",
        "dice tossed aside are no throw",
        "unread dice do not make the dead wall's gap the break",
    ],
)
def test_what_follows_a_fact_not_seen_is_not_mistaken(name, seed, unread):
    events = [replace(event, **dict.fromkeys(unread.get(event.t, ()))) for event in timed(hand(name, seed))]
    assert judged(name, events)[0].findings == ()


@every_table
def test_tiles_are_conserved(name):
    ruleset = TABLES[name]
    for seed in SEEDS:
        state, held, in_walls, chow_by = State.under(ruleset), Counter(), None, None
        for act in hand(name, seed):
            state, event = state.apply(act), act.event
            match event:
                case ev.Walls():
                    in_walls = {
                        f"{w}{n + 1}{x}"
                        for w, count in event.stacks.items()
                        for n in range(count)
                        for x in "UL"
                    }
                    held.update(dict.fromkeys("ESWN", 13 * (ruleset.table == "dealing")))
                    assert len(in_walls) + held.total() == sum(ruleset.tiles.values())
                case ev.Take():
                    assert in_walls >= set(event.tiles)
                    in_walls -= set(event.tiles)
                    held[event.by] += len(event.tiles)
                case ev.Return():
                    in_walls |= set(event.tiles)
                    held[event.by] -= len(event.tiles)
                case ev.Expose() | ev.Discard():
                    held[event.by] -= 1
                case ev.Meld():
                    held[event.by] += bool(event.from_) - (len(event.faces) != 3)
                    held[chow_by if act.name == "chow-withdrawn" else event.by] -= (
                        act.name == "chow-withdrawn"
                    )
                    chow_by = event.by
            if state.part != "setup":
                assert set(state.slots(state.left)) == in_walls
            if isinstance(event, ev.Discard):
                assert set(held.values()) == {ruleset.hand}, seed


def test_states_that_leave_the_same_table_are_one():
    state = State.under(RULESETS["mcr"])
    for act in random_hand(RULESETS["mcr"], Random(1), habits=0)[:7]:
        state = state.apply(act)
    whole = next(act for act in state.acts() if act.kind == "legal")
    in_parts = state.apply(next(act for act in state.acts() if act.name == "in-parts").at(5))
    in_parts = in_parts.apply(next(act for act in in_parts.acts() if act.kind == "legal").at(6))
    assert len({state.apply(whole.at(9)), in_parts, state}) == 2
    with pytest.raises(AttributeError):
        state.turn = "S"
