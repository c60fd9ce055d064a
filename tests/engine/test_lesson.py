"""Lessons and practice, held to the checker that judges real tables."""

from itertools import product

import pytest

from wallwatch_engine import RULESETS, Checker, Finding
from wallwatch_engine import events as ev
from wallwatch_engine.lesson import Unteachable, coach, explain
from wallwatch_engine.practice import Take, judge, to_practise

THROWER, RIICHI, HONG_KONG, TAIWANESE = (
    RULESETS[name] for name in ("mcr-thrower-wall", "riichi", "hong-kong", "taiwanese")
)
HOUSES = [
    RIICHI.with_house_rules({"throws": "2", "first_indicator": "after"}),
    HONG_KONG.with_house_rules({"stacks": "17", "last_tiles": "jump", "dice": "2", "dead_wall": "none"}),
    TAIWANESE.with_house_rules({"dealer_throw": "on", "east_tile": "after-replacements"}),
]
FOUR_FIVE = [(1, 3), (2, 3)]


def some_throws(rules):
    """Every total of the first throw."""
    dice = {sum(each): each for each in product(range(1, 7), repeat=rules.dice[0])}
    return [[each, each[::-1]][: rules.throws[0]] for each in dice.values()]


def table(rules, lesson, throws):
    checker = Checker(rules)
    checker.feed(ev.Walls(0, lesson.stacks))
    for step, dice in zip((step for step in lesson.steps if step.action == "throw"), throws, strict=True):
        checker.feed(ev.Throw(0, step.seat, dice))
    return checker


def takes(lesson):
    return [Take(step.seat, step.places) for step in lesson.steps if step.action == "take"]


@pytest.mark.parametrize("rules", [*RULESETS.values(), *HOUSES], ids=lambda rules: rules.name)
def test_a_table_that_follows_a_lesson_is_faultless(rules):
    for throws in some_throws(rules):
        for lesson in explain(rules, throws):
            checker = table(rules, lesson, throws)
            for step in lesson.steps:
                if step.action == "break":
                    checker.feed(ev.Break(0, lesson.break_.wall, lesson.break_.after))
                    assert judge(rules, throws, step.places[0], takes(lesson)).due is None
                elif step.action == "indicator":
                    checker.feed(ev.Indicator(0, step.places[0]))
                elif step.action == "take":
                    checker.feed(ev.Take(0, step.seat, step.places))
                elif step.action == "draw":
                    checker.feed(ev.Discard(0, "E"))
                    assert (checker.status.next.seat, checker.status.next.slots) == (step.seat, step.places)
            deal = checker.current
            assert (deal.findings, set(deal.unverified) - rules.unchosen) == ((), set())


def test_the_count_goes_seat_by_seat_and_stack_by_stack():
    (lesson,) = explain(THROWER, [(5, 6), (4, 5)])
    steps = {step.action: step for step in lesson.steps}
    assert ("".join(steps["seats"].places), steps["seats"].seat) == ("ESWNESWNESW", "W")
    assert steps["count"].places == (*(f"W{n}" for n in range(1, 19)), "S1", "S2")


def test_house_rules_order_the_steps():
    def order(rules, throws, *actions):
        return [step.action for step in explain(rules, throws)[0].steps if step.action in actions]

    assert order(RIICHI, [[7]], "indicator", "hands") == ["indicator", "hands"]
    assert order(HOUSES[0], [[7], [7]], "indicator", "hands") == ["hands", "indicator"]
    assert order(TAIWANESE, [[7]], "take", "replace")[-2:] == ["take", "replace"]
    assert order(HOUSES[2], [[7]], "take", "replace")[-2:] == ["replace", "take"]
    assert order(HOUSES[1], [[7]], "dead-wall", "last-tile", "other-way") == []


def test_the_coach_follows_a_live_table_and_shows_one_break():
    checker = Checker(rules := RULESETS["mcr-unchosen"])

    def after(*events):
        for event in events:
            checker.feed(event)
        return [str(step.text) for step in coach(rules, checker.status)]

    assert after() == []
    assert after(ev.Walls(0, dict.fromkeys("ESWN", 18))) == ["East throws the dice."]
    assert after(ev.Throw(1, "E", (1, 3)))[1:] == [
        "Count the seats counter-clockwise: 1 East, 2 South, 3 West, 4 North. That selects North.",
        "North throws the dice.",
    ]
    assert after(ev.Throw(2, "N", (2, 3)))[-2:] == [
        "Add the throws: 4 + 5 = 9. On East's wall, count 9 stacks from the right, as its owner sees it.",
        "Open the gap after stack 9 of East's wall.",
    ]
    assert after(ev.Break(3, "E", 9)) == ["East takes stacks 10, 11 of East's wall."]
    dealt = [ev.Take(4, each.seat, each.slots) for each in takes(explain(rules, FOUR_FIVE)[0])]
    assert after(*dealt, ev.Expose(5, "S", "F1")) == [
        "South takes a replacement: the upper tile of stack 9 of East's wall."
    ]


@pytest.mark.parametrize("throws", [[(1, None)], [(1, None), (2, 3)], [(1, 3), (None, None)]])
def test_the_coach_counts_nothing_from_dice_that_were_not_read(throws):
    checker = Checker(THROWER)
    for event in (ev.Walls(0, dict.fromkeys("ESWN", 18)), *(ev.Throw(1, None, dice) for dice in throws)):
        checker.feed(event)
    assert coach(THROWER, checker.status) == ()


@pytest.mark.parametrize(
    ("gap", "why"),
    [
        ("N6", "The gap goes after the last stack counted, not before it."),
        ("N8", "That is 1 stack too far."),
        ("N5", "That is 2 stacks short."),
        ("N11", "That is where a count from the left ends."),
        ("S7", "That is where counting the seats clockwise leads."),
        ("E7", "That is the count on East's wall, which is the wrong wall."),
        ("N4", "That counts only one of the throws."),
        ("S1", "That gap is in the wrong wall."),
    ],
)
def test_a_wrong_break_is_explained(gap, why):
    judged = judge(THROWER, [[4], [3]], gap)
    assert (judged.rule, judged.due.places) == ("break-position", ("N7",))
    assert str(judged.text).startswith(why)
    assert str(judged.text).endswith("as its owner sees it. Open the gap after stack 7 of North's wall.")


def test_with_two_readings_the_learners_own_is_taught():
    due = {gap: judge(RULESETS["mcr"], [[4], [3]], gap).due.places[0] for gap in ("E7", "N7", "E11", "N8")}
    assert due == {"E7": "E8U", "N7": "N8U", "E11": "E7", "N8": "N7"}


@pytest.mark.parametrize(
    ("turn", "seat", "slots", "rule", "why"),
    [
        (0, "E", "N9U N9L N8U N8L", "deal-direction", "Those lie to the right of the gap."),
        (1, "N", "N12U N12L N13U N13L", "deal-turn", "It is not North's turn"),
        (1, "S", "N13U N13L N14U N14L", "deal-tiles", "The wall goes on from the upper tile of stack 12"),
        (1, "S", "N12U N12L N13U N13L N14U N14L", "deal-tiles", "This turn takes 4 tiles."),
        (12, "E", "W16U W16L", "east-jump", "To jump, East takes the upper tiles"),
        (14, "W", "W17L", "deal-tiles", "The upper tile goes before the lower."),
    ],
)
def test_a_wrong_take_is_explained_by_the_rule_that_a_real_table_would_break(turn, seat, slots, rule, why):
    (lesson,) = explain(THROWER, FOUR_FIVE)
    chosen = [*takes(lesson)[:turn], Take(seat, tuple(slots.split()))]
    judged = judge(THROWER, FOUR_FIVE, "N9", chosen)
    assert (judged.rule, judged.due.places) == (rule, takes(lesson)[turn].slots)
    assert str(judged.text).startswith(why)
    assert judged.taken == tuple(slot for each in chosen[:-1] for slot in each.slots)
    checker = table(THROWER, lesson, FOUR_FIVE)
    for event in (ev.Break(0, "N", 9), *(ev.Take(0, each.seat, each.slots) for each in chosen)):
        checker.feed(event)
    assert [finding.rule for finding in checker.current.findings] == [rule]


def test_either_way_of_taking_hong_kongs_last_tiles_is_followed():
    blocks = takes(explain(HONG_KONG, [[10]])[0])[:12]
    for easts, souths in ((("E17L", "E17U"), "E18U"), (("N1U", "E17U"), "E17L")):
        judged = judge(HONG_KONG, [[10]], "S10", [*blocks, Take("E", easts)])
        assert (judged.rule, judged.due.places) == (None, (souths,))


@pytest.mark.parametrize(
    ("gap", "chosen"),
    [
        ("N19", []),
        ("", []),
        ("N9", [Take("X", ())]),
        ("N9", [Take("E", ("N10",))]),
        ("N9", [Take("E", ())] * 17),
    ],
)
def test_a_choice_that_no_table_offers_is_refused(gap, chosen):
    with pytest.raises(Unteachable):
        judge(THROWER, FOUR_FIVE, gap, chosen)


def test_an_evening_is_summed_up_by_its_commonest_mistakes():
    made = {
        "game-time": 9,
        "east-jump": 2,
        "wall-shape": 1,
        "wall-length": 2,
        "break-position": 4,
        "thrower": 1,
    }
    findings = [
        Finding(id="1", rule=rule, severity="fault", seat=None, time_s=0, alerted_s=0, resolved=n == 0)
        for rule, count in made.items()
        for n in range(count)
    ]
    tips = to_practise(findings)
    assert [(tip.rules, tip.count) for tip in tips] == [
        (("break-position",), 4),
        (("wall-length", "wall-shape"), 3),
        (("east-jump",), 2),
    ]
    assert str(tips[0].text).startswith("Wall broken in the wrong place (4 times). Count the stacks aloud")
    assert to_practise([]) == []
