"""The one policy: when to alert, and when a step is verified.

An alert needs the hypotheses with that finding to be nearly certain, under priors that make faults rare.
A step is verified when the evidence alone favours it over every mistake. Anything else is unverified.
"""

import math
from collections import defaultdict
from typing import NamedTuple

from wallwatch_engine import events as ev
from wallwatch_vision.decoder.nodes import MISCOUNTED, Finding
from wallwatch_vision.decoder.search import Hypothesis, Search, Step

CERTAIN = 0.97
MARGIN = math.log(10)
_UNDECIDED_S = 1.6
"""A rival this young may yet be refuted, so what follows its mistake waits."""
_REASONS = {
    "thrower": "thrower-unseen",
    "throw-count": "throws-unseen",
    "break-position": "break-unseen",
    "deal-direction": "break-unseen",
    "deal-turn": "taker-unseen",
    "replacement-end": "replacement-unseen",
    "replacement-turn": "replacement-unseen",
    "replacement-count": "replacement-unseen",
    "not-a-bonus": "face-unread",
    "indicator": "indicator-unseen",
    "face-up-tile": "walls-uncounted",
}


class Verdict(NamedTuple):
    """What can be told now."""

    history: list[Step]
    settled_s: float
    east: int
    is_east_known: bool
    doubts: dict[str, float]
    """Each reason, and when its step was."""


class Policy:
    def __init__(self) -> None:
        self._alerted: set[Finding] = set()
        self._told_s = -math.inf

    def decide(self, search: Search, settled_s: float, is_final: bool) -> Verdict | None:
        """Nothing later than `settled_s` is told, but for a fault. None if every history has one in doubt."""
        self._alert(search)
        if not (chosen := self._chosen(search.beam)):
            return None
        history, doubts = history_of(chosen.last), {}
        for rival in search.beam:
            if (step := rival.mistake) and _is_a_rival(rival, chosen):
                if step.t > settled_s - _UNDECIDED_S and not is_final:
                    settled_s = min(settled_s, step.t - 0.01)
                elif not rival.node.state.counted or step.t <= _discarded_s(history_of(rival.last)):
                    doubts[_reason(rival, history)] = step.t
        doubts |= {step.move.doubt: step.t for step in _supposed(history) if step.move.doubt}
        settled_s = self._told_s = max(settled_s, self._told_s)
        told = next((n for n, step in enumerate(history) if step.t > settled_s), len(history))
        is_east_known = (
            _share(search.beam, [each for each in search.beam if each.node.east == chosen.node.east]) > 0.9
        )
        return Verdict(history[:told], settled_s, chosen.node.east, is_east_known, doubts)

    def _chosen(self, beam: list[Hypothesis]) -> Hypothesis | None:
        """The best with no finding in doubt. An alert is taken back only once it has become improbable."""
        told = {finding.rule for finding in self._alerted}
        holders = {rule: [each for each in beam if rule in each.node.broken] for rule in told}
        upheld = {rule for rule, own in holders.items() if _share(beam, own) > 1 - CERTAIN}
        tellable = (each for each in beam if each.node.findings <= self._alerted)
        return next((each for each in tellable if upheld <= each.node.broken), None)

    def _alert(self, search: Search) -> None:
        holders = defaultdict(list)
        for each in search.beam:
            for finding in each.node.findings - self._alerted - {MISCOUNTED}:
                holders[finding].append(each)
        for finding, own in holders.items():
            if _share(search.beam, own) >= CERTAIN and not _is_ill_seen(own[0], finding):
                self._alerted.add(finding)
                for each in own:
                    # The table now reacts to the alert, so only evidence against it should take it back.
                    each.score, each.mistake = each.waived, None
                search.beam.sort(key=lambda each: -each.score)
                search.forget()
                self._told_s = max(self._told_s, *(step.t for step in history_of(own[0].last)))


def history_of(step: Step | None) -> list[Step]:
    steps = []
    while step:
        steps.append(step)
        step = step.before
    return steps[::-1]


def _share(beam: list[Hypothesis], own: list[Hypothesis]) -> float:
    return sum(math.exp(each.score - beam[0].score) for each in own) / sum(
        math.exp(each.score - beam[0].score) for each in beam
    )


def _is_a_rival(rival: Hypothesis, chosen: Hypothesis) -> bool:
    """On the evidence alone: a habit's prior is waived too, as far as the other also has one."""
    if rival.mistake is chosen.mistake:
        return rival is chosen
    return rival.waived - max(rival.habits, chosen.habits) > chosen.score - chosen.habits - MARGIN


def _supposed(history: list[Step]) -> list[Step]:
    """Its doubtful moves in the opening. A recount settles them, as does a stack's coming back."""
    steps, discarded_s = dict[object, Step](), _discarded_s(history)
    for step in (step for step in history if step.t <= discarded_s):
        if any(isinstance(event, ev.Walls) for event in step.move.events):
            steps.clear()
        about: list[object] = [index for index, _ in step.move.shows]
        steps |= dict.fromkeys(about or [step.move], step)
    return [step for step in steps.values() if step.move.doubt]


def _is_ill_seen(each: Hypothesis, finding: Finding) -> bool:
    """Whether its own history casts doubt on the finding.

    Stacks that have left a wall unexplained may only have slid, and put all its others out, or may have been
    the first take. And while several are misread at once, something is hiding the hands too.
    """
    node, history = each.node, history_of(each.last)
    mistaken_s = each.mistake.t if each.mistake else math.inf
    if any(s.move.doubt and len(s.move.shows) > 2 and abs(s.t - mistaken_s) < _UNDECIDED_S for s in history):
        return True
    moves = [step.move for step in _supposed(history) if step.t < mistaken_s + _UNDECIDED_S]
    takes = [event for move in moves for event in move.events if isinstance(event, ev.Take)]
    lost = {node.name(index)[0] for index in range(node.graph.stacks) if node.is_supposed_gone(index)}
    lost |= {slot[0] for take in takes for slot in take.tiles}
    named = (found.seen + found.expected for found in node.state.findings if found.rule == finding.rule)
    is_first = finding.rule == "break-position"
    return bool(lost) if is_first else any(slot[0] in lost for slots in named for slot in slots)


def _discarded_s(history: list[Step]) -> float:
    times = (step.t for step in history for event in step.move.events if isinstance(event, ev.Discard))
    return next(times, math.inf)


def _reason(rival: Hypothesis, history: list[Step]) -> str:
    assert rival.mistake
    reason = _REASONS.get(rival.mistake.move.rule or "", "takes-unseen")
    totals = [
        [
            sum(filter(None, event.dice or ()))
            for step in steps
            for event in step.move.events
            if isinstance(event, ev.Throw)
        ]
        for steps in (history, history_of(rival.last))
    ]
    is_misread = totals[0] != totals[1] and len(totals[0]) == len(totals[1])
    return "dice-unread" if is_misread and reason in ("break-unseen", "thrower-unseen") else reason
