"""Every pair of throws, against a count made by walking round the table one stack at a time."""

from itertools import product

import pytest

from tests.engine.acting import check
from wallwatch_engine import RULESETS, Checker
from wallwatch_engine.events import Break, Throw, Walls

SELECTED = {5: "E", 9: "E", 2: "S", 6: "S", 10: "S", 3: "W", 7: "W", 11: "W", 4: "N", 8: "N", 12: "N"}
TO_THE_LEFT = {"E": "N", "N": "W", "W": "S", "S": "E"}
WALLS = dict.fromkeys("ESWN", 18)


def walk(wall, stacks):
    number = 0
    for _ in range(stacks):
        number += 1
        if number > 18:
            wall, number = TO_THE_LEFT[wall], 1
    return wall, number


def thrown(ruleset, first, second):
    checker = Checker(RULESETS[ruleset])
    for event in (Walls(0, WALLS), Throw(1, "E", first), Throw(2, SELECTED[sum(first)], second)):
        checker.feed(event)
    return checker


@pytest.mark.parametrize("ruleset", ["mcr", "mcr-east-wall", "mcr-thrower-wall"])
def test_all_1296_pairs_of_throws(ruleset):
    for a, b, c, d in product(range(1, 7), repeat=4):
        thrower, total = SELECTED[a + b], a + b + c + d
        accepted = {"mcr": {"E", thrower}, "mcr-east-wall": {"E"}, "mcr-thrower-wall": {thrower}}[ruleset]
        checker = thrown(ruleset, (a, b), (c, d))
        due = {(gap.wall, gap.after, gap.counted_wall) for gap in checker.current.due}
        assert due == {(*walk(wall, total), wall) for wall in accepted}
        for wall, off in (("E", 0), (thrower, 0), (thrower, 1), ("E", -1)):
            checker.feed(Break(3, *walk(wall, total + off)))
            standing = [finding.rule for finding in checker.findings if not finding.resolved]
            assert standing == ([] if wall in accepted and not off else ["break-position"])


@pytest.mark.parametrize(("gap", "rules"), [(("N", 1), []), (("N", 2), ["break-position"])])
def test_the_count_follows_the_stacks_really_built(gap, rules):
    (deal,) = check(
        [
            {"t": 0, "event": "walls", "stacks": WALLS | {"E": 19, "S": 17}},
            {"t": 1, "event": "throw", "by": "E", "dice": [4, 5]},
            {"t": 2, "event": "throw", "by": "E", "dice": [5, 6]},
            {"t": 3, "event": "break", "wall": gap[0], "after": gap[1]},
        ]
    )
    assert [finding.rule for finding in deal.findings] == ["wall-length", "wall-length", *rules]
