"""The rule references' worked examples, each followed step by step as the engine asks for it."""

import pytest

from wallwatch_engine import RULESETS, Checker, Gap
from wallwatch_engine.events import Break, Discard, Indicator, Meld, Take, Throw, Walls
from wallwatch_engine.names import selected_seat


class Table:
    def __init__(self, ruleset, stacks=None):
        self.checker = Checker(ruleset)
        self.do(Walls, stacks or dict.fromkeys("ESWN", ruleset.stacks))

    def do(self, kind, *fields):
        assert self.checker.feed(kind(0, *fields)) == []

    @property
    def next(self):
        return self.checker.status.next

    def take(self):
        step = self.next
        self.do(Take, step.seat, step.slots)
        return step

    def throw_and_break(self, *throws):
        for by, dice in zip(("E", selected_seat(sum(throws[0]))), throws, strict=False):
            self.do(Throw, by, dice)
        due = self.checker.status.due[0]
        self.do(Break, due.wall, due.after)
        return f"{due.wall}{due.after}"

    def deal(self):
        """East's first tile, and East's last take."""
        steps = []
        while self.next.action in ("take", "jump"):
            steps.append(self.take())
        return steps[0].slots[0], " ".join([step for step in steps if step.seat == "E"][-1].slots)

    def kong(self):
        self.do(Meld, self.next.seat, (None,) * 4)
        return self.take().slots[0]

    def play_out(self):
        """The first draw, and the last."""
        draws = []
        while self.next.action in ("draw", "discard"):
            if self.next.action == "draw":
                draws += self.take().slots
            self.do(Discard, self.next.seat)
        assert self.checker.current.verdict == "correct"
        return draws[0], draws[-1]


@pytest.mark.parametrize(
    ("throws", "wall", "row"),
    [
        ([(1, 3), (2, 3)], "thrower", "N9 | N10U | W16U W18U | N9U"),
        ([(1, 3), (2, 3)], "east", "E9 | E10U | N16U N18U | E9U"),
        ([(2, 3), (3, 4)], "thrower", "E12 | E13U | W1U W3U | E12U"),
        ([(2, 3), (3, 4)], "east", "E12 | E13U | W1U W3U | E12U"),
        ([(3, 3), (6, 6)], "thrower", "S18 | E1U | N7U N9U | S18U"),
        ([(3, 3), (6, 6)], "east", "E18 | N1U | W7U W9U | E18U"),
        ([(5, 6), (6, 6)], "thrower", "S5 | S6U | E12U E14U | S5U"),
        ([(5, 6), (6, 6)], "east", "N5 | N6U | W12U W14U | N5U"),
        ([(6, 6), (6, 6)], "thrower", "W6 | W7U | S13U S15U | W6U"),
        ([(6, 6), (6, 6)], "east", "N6 | N7U | W13U W15U | N6U"),
    ],
)
def test_mcr_break_first_tile_jump_and_first_replacement(throws, wall, row):
    table = Table(RULESETS[f"mcr-{wall}-wall"])
    gap, dealt = table.throw_and_break(*throws), table.deal()
    assert table.checker.status.tiles_left == 91
    assert " | ".join([gap, *dealt, table.kong()]) == row
    assert table.checker.current.break_ == Gap(gap[0], int(gap[1:]))


RIICHI = RULESETS["riichi"]
HONG_KONG, TAIWANESE = (
    RULESETS[name].with_house_rules({"dead_wall": "replenished"}) for name in ("hong-kong", "taiwanese")
)
JUMPING = HONG_KONG.with_house_rules({"last_tiles": "jump"})
# Break, first tile, East's last, first draw, replacements, indicators, last tile with no replacement and one.
VARIANTS = [
    (RIICHI, (3, 4), "W7 | W8U | S15U S17U | S17L | W7U W7L W6U W6L | W5U W4U W3U W2U W1U | N17L N17U"),
    (RIICHI, (1, 1), "S2 | S3U | E10U E12U | E12L | S2U S2L S1U S1L | W17U W16U W15U W14U W13U | W12L W12U"),
    (HONG_KONG, (3, 3, 4), "S10 | S11U | E17U E17L | N1L | S10U S10L S9U |  | S3L S3U"),
    (JUMPING, (3, 3, 4), "S10 | S11U | E17U N1U | N1L | S10U S10L S9U |  | S3L S3U"),
    (HONG_KONG, (6, 6, 6), "S18 | E1U | N7U N7L | N9L | S18U S18L S17U |  | S11L S11U"),
    (JUMPING, (6, 6, 6), "S18 | E1U | N7U N9U | N9L | S18U S18L S17U |  | S11L S11U"),
    (TAIWANESE, (3, 4, 4), "W11 | W12U | E8U | E8L | W11U W11L W10U |  | W3L W3U"),
    (TAIWANESE, (2, 3), "E5 | E6U | W2U | W2L | E5U E5L E4U |  | S15L S15U"),
    (
        RIICHI.changed(table="dealing"),
        None,
        "W7 |  |  | W8U | W7U W7L W6U W6L | W5U W4U W3U W2U W1U | N10L N10U",
    ),
    (
        RIICHI.changed(table="dealing"),
        None,
        "S10 |  |  | E1U | S10U S10L S9U S9L | S8U S7U S6U S5U S4U | S3L S3U",
    ),
]


@pytest.mark.parametrize(("ruleset", "dice", "row"), VARIANTS, ids=[row[2][:20] for row in VARIANTS])
def test_other_openings_to_the_last_tile(ruleset, dice, row):
    gap, first_tile, easts_last, first_draw, replacements, indicators, last_tiles = row.split(" | ")
    indicators = indicators.split()

    def hand(kongs):
        table = Table(ruleset, None if dice else {"E": 11, "S": 10, "W": 11, "N": 10})
        if dice:
            assert (table.throw_and_break(dice), *table.deal()) == (gap, first_tile, easts_last)
        for slot in indicators[:1]:
            table.do(Indicator, slot)
        if not dice:
            step = table.take()
            assert (step.seat, step.slots) == ("E", (first_draw,))
        assert table.checker.current.break_ == Gap(gap[0], int(gap[1:]))
        for n, replacement in enumerate(replacements.split()[:kongs], 1):
            assert table.kong() == replacement
            for slot in indicators[n : n + 1]:
                table.do(Indicator, slot)
        return table.play_out()

    assert [hand(kongs)[1] for kongs in (0, 1)] == last_tiles.split()
    assert hand(4)[0] == first_draw or not dice


@pytest.mark.parametrize(
    ("ruleset", "dice", "left"),
    [
        (RIICHI, (3, 4), 69),
        (HONG_KONG, (1, 2, 3), 77),
        (RULESETS["hong-kong"], (1, 2, 3), 91),
        (TAIWANESE, (1, 2, 3), 63),
        (RULESETS["taiwanese"], (1, 2, 3), 79),
    ],
)
def test_tiles_to_take_after_the_deal(ruleset, dice, left):
    table = Table(ruleset)
    table.throw_and_break(dice)
    table.deal()
    assert table.checker.status.tiles_left == left
