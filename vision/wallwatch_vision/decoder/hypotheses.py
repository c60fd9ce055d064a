"""A history and its score: what a move adds to it, and what contrary readings cost it."""

import math
from collections.abc import Hashable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from wallwatch_engine import events as ev
from wallwatch_models.stacks import Numbers
from wallwatch_vision.decoder import priors
from wallwatch_vision.decoder.cues import Cue
from wallwatch_vision.decoder.nodes import Move, Node

BELIED = 3.5
"""What a contrary reading must cost to be believed."""
_SPELL_S, _FORGET_S = 0.35, 0.7
"""A reading that lasts this long has had its say, until the stack has read otherwise."""
_BRIEF, _LASTING = 7.0, 2.0
"""A stack is seldom misread for long, so this much is paid at once, and the rest by the second."""


class Step(Struct, eq=False):
    """The last of a history."""

    before: "Step | None"
    t: float
    move: Move
    claim: tuple[Cue, Hashable] | None = None
    doubt: str | None = None

    @property
    def is_discard(self) -> bool:
        return bool(self.move.events) and isinstance(self.move.events[-1], ev.Discard)


class Hypothesis(Struct, eq=False):
    node: Node
    score: float
    paid: Numbers
    """For each stack and gap, what the present spell of contrary readings has cost."""
    last: Step | None = None
    habits: float = 0.0
    """The part of the score that is the prior of harmless habits."""
    mistake: Step | None = None
    """Its least likely one, of those not yet told."""
    claims: frozenset[tuple[Cue, Hashable]] = frozenset()
    lifted_s: tuple[float, ...] = (-math.inf,) * 4

    @property
    def waived(self) -> float:
        """Its score, had that mistake been as likely as the legal act."""
        return self.score - (self.mistake.move.prior if self.mistake else 0)


class Candidate(Struct, frozen=True):
    score: float
    parent: Hypothesis
    move: Move
    t: float
    claim: tuple[Cue, Hashable] | None = None
    lifter: int | None = None
    doubt: str | None = None
    """Besides any of its move's own."""


def follows(step: Step | None, earlier: Step) -> bool:
    while step and step is not earlier:
        step = step.before
    return step is earlier


def has_offer_left(step: Step | None) -> bool:
    """Whether the last discard up to that step has been seen to leave the pool, with no meld since."""
    while step and not any(isinstance(event, ev.Meld) for event in step.move.events):
        if step.is_discard:
            return step.claim is not None and step.claim[0].has_left
        step = step.before
    return False


def child_of(candidate: Candidate) -> Hypothesis | None:
    parent, move, t, claim = candidate.parent, candidate.move, candidate.t, candidate.claim
    if not (node := parent.node.after(move)):
        return None
    step = Step(parent.last, t, move, claim, move.doubt or candidate.doubt)
    is_worse = move.rule and (not parent.mistake or move.prior < parent.mistake.move.prior)
    is_new = not parent.mistake and not node.findings <= parent.node.findings
    child = replace(parent, node=node, last=step, paid=parent.paid * (node.shows == parent.node.shows))
    # Or else any misreading would be a reason to suppose a mistake before it.
    child.score = candidate.score + priors.BEFORE_THE_ALERT * (move.is_excused and parent.mistake is not None)
    child.score += priors.UNFETCHED * (move.is_unseen_claim and not has_offer_left(parent.last))
    was = parent.node.state
    if was.part == "play" and not (move.rule or node.findings <= parent.node.findings or was.suspected()):
        child.score += priors.IN_PLAY  # each act was legal, but not in that order
    child.habits += move.prior * (not move.rule and not move.doubt)
    is_mended = node.is_mended and not (parent.node.is_mended and node.state.part == "play")
    child.mistake = None if is_mended and not is_worse else step if is_worse or is_new else parent.mistake
    if claim:
        child.claims |= {claim}
    if (lifter := candidate.lifter) is not None:
        child.lifted_s = (*parent.lifted_s[:lifter], t, *parent.lifted_s[lifter + 1 :])
    return child


def pay(beam: list[Hypothesis], costs: Numbers, count: int, lasted: float) -> None:
    """The first `count` rows of `costs` are the stacks'."""
    owed = costs[np.arange(len(costs)), np.array([each.node.shows for each in beam])]
    paid = np.array([each.paid for each in beam])
    brief = owed.copy()
    brief[:, :count] = np.minimum(brief[:, :count], _BRIEF)
    at_once = np.minimum(brief - paid, brief * lasted / _SPELL_S)
    due = np.minimum(owed - paid, np.maximum(at_once, _LASTING * lasted)).clip(0)
    is_borne_out = (owed == 0) & (costs.max(1) > BELIED)
    paid = (paid + due) * np.where(is_borne_out, math.exp(-lasted / _FORGET_S), 1)
    for each, row, total in zip(beam, paid, due.sum(1).tolist(), strict=True):
        each.paid, each.score = row, each.score - total
