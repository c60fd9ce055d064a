"""The one policy: when to alert, and when a step is verified.

An alert needs the hypotheses with that finding to be nearly certain, under priors that make faults rare.
A step is verified when the evidence alone favours it over every mistake. Anything else is unverified.
"""

import math
from collections import defaultdict
from itertools import takewhile
from typing import NamedTuple

from wallwatch_engine import events as ev
from wallwatch_vision.decoder.doubts import UNDECIDED_S, Doubt, is_ill_seen, own_doubts
from wallwatch_vision.decoder.hypotheses import Hypothesis, Step, follows
from wallwatch_vision.decoder.nodes import MISCOUNTED, UNSEEN, Finding, Move
from wallwatch_vision.decoder.pruning import WIDTH
from wallwatch_vision.decoder.search import Search

CERTAIN, _PLAIN = 0.97, 0.99
MARGIN = math.log(10)
_PATIENCE_S, _PLAY_PATIENCE_S = 1.0, 3.0
"""How long a finding must stay certain, as the next act may explain it: if it is not plain, and in play."""
_OPEN_S = 12.0
"""How long a turn stays open."""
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
    """What can be told now, of the history that is still open."""

    history: list[Step]
    closed: int
    """So many of its steps are now final, and no later verdict has them."""
    settled_s: float
    east: int
    is_east_known: bool
    doubts: dict[str, float]
    """About the opening: each reason, and when its step was."""
    unsure: set[Step]
    """The discards that end turns which are in doubt."""


class Policy:
    def __init__(self) -> None:
        self._told_s = -math.inf
        self._certain_s: dict[Finding, float] = {}
        self._closed: Step | None = None
        """The last step that is final, and that every hypothesis shares."""

    def decide(self, search: Search, settled_s: float) -> Verdict | None:
        """Nothing later than `settled_s` is told, but for a fault. None if every history has one in doubt.

        At the end, `settled_s` is infinite.
        """
        now = settled_s
        self._alert(search, now)
        if not (chosen := _chosen(search)):
            return None
        history = self._history(chosen)
        waiting, doubts = self._rivals(search, chosen, history, now)
        opened_s = self._opening_end_s(history)
        doubts += own_doubts(chosen.node, history, opened_s)
        settled_s = self._told_s = max(min([settled_s, *(t - 0.01 for t in waiting)]), self._told_s)
        history = list(takewhile(lambda step: step.t <= settled_s, history))
        discards = [step for step in history if step.is_discard]
        unsure = {own for _, t in doubts if (own := next((s for s in discards if s.t >= t), None))}
        if _would_mislead(chosen, search.beam[0], now):
            history.append(Step(chosen.last, history[-1].t if history else 0, Move((UNSEEN,))))
        share = _share(search.beam, [each for each in search.beam if each.node.east == chosen.node.east])
        about_the_opening = {reason: t for reason, t in doubts if t <= opened_s}
        closed = self._close(search, chosen, history, now)
        return Verdict(history, closed, settled_s, chosen.node.east, share > 0.9, about_the_opening, unsure)

    def _rivals(
        self, search: Search, chosen: Hypothesis, history: list[Step], now: float
    ) -> tuple[list[float], list[Doubt]]:
        """The times of the mistakes that may yet be refuted or raised, and the doubts that others leave."""
        waiting, doubts = [], []
        for rival in search.beam:
            if (step := rival.mistake) and _is_a_rival(rival, chosen):
                if step.t > now - UNDECIDED_S or not rival.node.findings.isdisjoint(self._certain_s):
                    waiting.append(step.t)
                else:
                    doubts.append((_reason(step, history, self._history(rival)), step.t))
        return waiting, doubts

    def _history(self, each: Hypothesis) -> list[Step]:
        return history_of(each.last, self._closed)

    def _opening_end_s(self, history: list[Step]) -> float:
        return -math.inf if self._closed else next((s.t for s in history if s.is_discard), math.inf)

    def _close(self, search: Search, chosen: Hypothesis, told: list[Step], now: float) -> int:
        """Makes old turns final, so that the beam has room for new doubts. Says how many steps they had."""
        best = search.beam[0]
        old = [n for n, step in enumerate(told, 1) if step.t < now - _OPEN_S and step.is_discard]
        if best.mistake and best.mistake.t >= now - _OPEN_S:
            # Until it is raised, another history is told, which may have parted from the best long before.
            old = [n for n in old if follows(best.last, told[n - 1])]
        is_stuck = chosen.score < best.score - WIDTH and best.mistake and best.mistake.t < now - _OPEN_S
        if is_stuck and now < math.inf:
            # A finding that never became certain has outlived every excuse.
            search.beam = [chosen]
            search.force(now, UNSEEN, None if chosen.node.state.counted else "takes-unseen")
        if not old:
            return 0
        self._closed = told[old[-1] - 1]
        search.settle(self._closed)
        return old[-1]

    def _alert(self, search: Search, now: float) -> None:
        holders = defaultdict(list)
        for each in search.beam:
            for finding in each.node.findings - search.alerted - {MISCOUNTED}:
                holders[finding].append(each)
        certain_s, self._certain_s = self._certain_s, {}
        for finding, own in holders.items():
            if (share := _share(search.beam, own)) < CERTAIN:
                continue
            if is_ill_seen(search, own[0], history := self._history(own[0]), finding):
                continue
            is_in_play = own[0].mistake and own[0].mistake.t > self._opening_end_s(history)
            patience_s = _PLAY_PATIENCE_S if is_in_play else _PATIENCE_S * (share < _PLAIN)
            if now < math.inf and now - certain_s.get(finding, now) < patience_s:
                self._certain_s[finding] = certain_s.get(finding, now)
                continue
            search.alerted.add(finding)
            for each in own:
                # The table now reacts to the alert, so only evidence against it should take it back.
                each.score, each.mistake = each.waived, None
            search.beam.sort(key=lambda each: -each.score)
            search.forget()
            self._told_s = max([self._told_s, *(step.t for step in history)])


def history_of(step: Step | None, after: Step | None = None) -> list[Step]:
    steps = []
    while step and step is not after:
        steps.append(step)
        step = step.before
    return steps[::-1]


def _chosen(search: Search) -> Hypothesis | None:
    """The best with no finding in doubt. An alert is taken back only once it has become improbable."""
    beam, told = search.beam, {finding.rule for finding in search.alerted}
    holders = {rule: [each for each in beam if rule in each.node.broken] for rule in told}
    upheld = {rule for rule, own in holders.items() if _share(beam, own) > 1 - CERTAIN}
    tellable = (each for each in beam if each.node.findings <= search.alerted)
    return next((each for each in tellable if upheld <= each.node.broken), None)


def _would_mislead(chosen: Hypothesis, best: Hypothesis, now: float) -> bool:
    """Whether the engine would take its silence for a late discard, or its end for a suspicion's proof."""
    if chosen.node.state.part == "play":
        return now == math.inf and bool(chosen.node.state.suspected())
    return best.node.state.part == "play"


def _share(beam: list[Hypothesis], own: list[Hypothesis]) -> float:
    return sum(math.exp(each.score - beam[0].score) for each in own) / sum(
        math.exp(each.score - beam[0].score) for each in beam
    )


def _is_a_rival(rival: Hypothesis, chosen: Hypothesis) -> bool:
    """On the evidence alone: a habit's prior is waived too, as far as the other also has one."""
    if rival.mistake is chosen.mistake:
        return rival is chosen
    return rival.waived - max(rival.habits, chosen.habits) > chosen.score - chosen.habits - MARGIN


def _reason(mistake: Step, history: list[Step], rival: list[Step]) -> str:
    reason = _REASONS.get(mistake.move.rule or "", "takes-unseen")
    if reason not in ("break-unseen", "thrower-unseen"):
        return reason
    totals = [
        [
            sum(filter(None, event.dice or ()))
            for step in steps
            for event in step.move.events
            if isinstance(event, ev.Throw)
        ]
        for steps in (history, rival)
    ]
    return "dice-unread" if totals[0] != totals[1] and len(totals[0]) == len(totals[1]) else reason
