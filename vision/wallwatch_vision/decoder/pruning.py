"""Chooses the hypotheses that stay in the beam."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial

from wallwatch_vision.decoder.hypotheses import Hypothesis
from wallwatch_vision.decoder.nodes import Finding

WIDTH, _MOST = 17.0, 36
"""How far behind one may fall, in logs; and how many are kept by score."""


def pruned(hypotheses: Iterable[Hypothesis], alerted: set[Finding]) -> list[Hypothesis]:
    """The best, and the best with each mistake whatever its prior, or a rare fault would get a tick."""
    distinct: dict[object, Hypothesis] = {}
    for each in sorted(hypotheses, key=lambda each: -each.score):
        distinct.setdefault((each.node, each.claims), each)
    ranked = list(distinct.values())
    best, now = ranked[0].score, max((each.last.t for each in ranked if each.last), default=0)
    # A hand must go on being told, even while every likely history has a finding in doubt.
    dealt = (each for each in ranked if each.node.state.part != "setup")
    east = ranked[0].node.east
    tellable = next(
        (each for each in dealt if each.node.east == east and each.node.findings <= alerted), None
    )
    ranked = [each for each in ranked if each.score > best - WIDTH or each is tellable]
    spared = {
        id(each) for key in (partial(_kind, now), _reading, _waiting) for each in _best_of_each(ranked, key)
    }
    return [each for n, each in enumerate(ranked) if n < _MOST or id(each) in spared]


def _best_of_each(ranked: list[Hypothesis], key: Callable[[Hypothesis], Hashable]) -> list[Hypothesis]:
    best: dict[Hashable, Hypothesis] = {}
    for each in ranked:
        best.setdefault(key(each), each)
    return list(best.values())[:_MOST]


def _kind(now: float, each: Hypothesis) -> Hashable:
    step, node, state = each.mistake, each.node, each.node.state
    mistake = step and (step.move.rule, now - step.t > 2)
    throws = state.part == "setup" and len(state.throws)
    return mistake, node.east, node.findings, node.slide, state.spells, throws


def _reading(each: Hypothesis) -> Hashable:
    """Of the dice. One that is dropped before the break shows would leave only a false alert."""
    state = each.node.state
    return state.part == "setup" and not each.node.findings and (each.node.east, state.throws)


def _waiting(each: Hypothesis) -> Hashable:
    """Dice that roll on may read otherwise, and only a history that has not yet explained them can follow."""
    node, cues = each.node, frozenset(cue for cue, _ in each.claims)
    return node.state.part == "setup" and not (node.findings or node.state.spells) and (node.east, cues)
