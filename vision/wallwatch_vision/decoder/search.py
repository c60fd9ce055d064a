"""The beam search. It steps by time, and merges histories that leave the same table."""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from wallwatch_engine import events as ev
from wallwatch_models.stacks import HIDDEN, Numbers
from wallwatch_vision.decoder import moves, priors, stacks
from wallwatch_vision.decoder.cues import Cue
from wallwatch_vision.decoder.gestures import LIFTING, Hands
from wallwatch_vision.decoder.likelihoods import Likelihoods
from wallwatch_vision.decoder.nodes import Finding, Graph, Move, Node
from wallwatch_vision.decoder.takes import BORNE_OUT, KEPT, PASSED, THROW_UNSEEN, takes_of
from wallwatch_vision.evidence import CHAIRS, Look

WIDTH, MOST, MOST_NEW = 17.0, 36, 70
"""How far behind one may fall, in logs; how many are kept by score; and tried in a step."""
_SPELL_S, _FORGET_S = 0.35, 0.7
"""A reading that lasts this long has had its say, until the stack has read otherwise."""
_BRIEF, _LASTING = 7.0, 2.0
"""A stack is seldom misread for long, so this much is paid at once, and the rest by the second."""
_LIFT = (-7.0, 6.0)
_REACH, _BETWEEN_LIFTS_S = 5.0, 0.45
_NOTICED, BELIED = 1.0, 3.5
"""What a contrary reading must cost to call for a move, and to be believed."""
_REWIND_S, _AGAIN_S = 7.0, 1.0


@dataclass(eq=False, slots=True)
class Step:
    """The last of a history."""

    before: "Step | None"
    t: float
    move: Move
    claim: tuple[Cue, Hashable] | None = None


@dataclass(slots=True)
class Hypothesis:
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
    has_seen_a_gap: bool = False

    @property
    def waived(self) -> float:
        """Its score, had that mistake been as likely as the legal act."""
        return self.score - (self.mistake.move.prior if self.mistake else 0)

    def copy(self) -> "Hypothesis":
        return Hypothesis(*_FIELDS(self))


_FIELDS = attrgetter(*Hypothesis.__slots__)


class _Candidate(NamedTuple):
    score: float
    parent: Hypothesis
    move: Move
    t: float
    claim: tuple[Cue, Hashable] | None = None
    lifter: int | None = None


class Moment(NamedTuple):
    """Takes are decoded a little behind the camera, since what a hand does next shows whether it took."""

    look: Look
    newest: Look
    lasted: float
    cues: list[Cue]
    faces: Numbers
    """The log odds of one on each stack."""
    has_slid: bool
    """A wall has lately moved along, so its stacks may have been taken for their neighbours."""
    unseen_throw: float
    """The log chance that dice were thrown unseen."""


class Search:
    def __init__(self, graph: Graph, beam: list[Hypothesis], hands: Hands, law: Likelihoods) -> None:
        self.graph, self.beam, self._hands, self._law = graph, beam, hands, law
        self.walls: dict[int, ev.Walls] = {}
        """As each East names them."""
        self.has_had_a_face = np.zeros(graph.stacks, bool)
        """For each stack, as the reader of faces found."""
        self.alerted: set[Finding] = set()
        self._past = deque[tuple[Moment, list[Hypothesis]]]()

    def force(self, t: float, event: ev.LogEvent) -> None:
        move = Move((event,))
        self.forget()
        self._keep([child for each in self.beam if (child := _child(_Candidate(each.score, each, move, t)))])

    def revise(self, cue: Cue, before: dict[Hashable, float]) -> None:
        """`before` has the odds at which its options were claimed."""
        for each in itertools.chain(self.beam, *(beam for _, beam in self._past)):
            for claimed, key in each.claims:
                each.score += cue.options[key].odds - before[key] if claimed is cue else 0

    def close(self, cue: Cue) -> None:
        for each in itertools.chain(self.beam, *(beam for _, beam in self._past)):
            each.claims = frozenset(claim for claim in each.claims if claim[0] is not cue)

    def _remember(self, moment: Moment) -> None:
        self._past.append((moment, [each.copy() for each in self.beam]))
        while moment.look.t - self._past[0][0].look.t > _REWIND_S:
            self._past.popleft()

    def rewind(self, t: float) -> list[Moment]:
        """Goes back to that time, as far as it can, and gives the moments to be stepped through again."""
        undone: list[Moment] = []
        while self._past and self._past[-1][0].look.t >= t:
            moment, self.beam = self._past.pop()
            undone.insert(0, moment)
        return undone

    def forget(self) -> None:
        self._past.clear()

    @property
    def earliest_s(self) -> float:
        """How far it can go back."""
        return self._past[0][0].look.t if self._past else math.inf

    def settle(self, step: Step) -> None:
        """Keeps only the histories with that step. Any mistake up to it is no longer in question."""
        beams = [self.beam, *(beam for _, beam in self._past)]
        for beam in beams:
            beam[:] = [each for each in beam if _follows(each.last, step)]
        while not all(beam for _, beam in self._past):
            self._past.popleft()
        for each in itertools.chain(*beams):
            if each.mistake and _follows(step, each.mistake):
                each.mistake = None

    def step(self, moment: Moment) -> None:
        self._remember(moment)
        look, count = moment.look, self.graph.stacks
        is_seen = len(look.places) == count > 0 and not look.is_blind
        costs = np.zeros((2 * count + 4, stacks.ANY + 1))
        if is_seen:
            self.has_had_a_face |= moment.faces > 0
            gaps = moment.newest.gaps if len(moment.newest.gaps) == count else np.zeros(count)
            costs = stacks.costs(look.stacks, gaps, moment.faces, np.array(look.veiled), self._law)
        floor = self.beam[0].score - WIDTH
        candidates = list(self._explaining(moment, floor))
        if is_seen:
            candidates += self._taking(moment, costs, floor)
            candidates += self._following(moment, costs, floor)
        best = heapq.nlargest(
            MOST_NEW, candidates, key=lambda each: each.score - each.move.prior * bool(each.move.rule) / 2
        )
        beam = self.beam + [child for each in best if (child := _child(each))]
        if is_seen:
            _pay(beam, costs, count, moment.lasted)
        self._keep(beam)

    def _explaining(self, moment: Moment, floor: float) -> Iterator[_Candidate]:
        for cue in moment.cues:
            options = sorted(cue.options.items(), key=lambda each: -each[1].odds)
            floor = max(floor, self.beam[0].score + min(options[0][1].odds, 2) - WIDTH)
            for each in self.beam:
                # Throws come in the order in which their dice lay still.
                since_s = cue.t if each.node.state.part == "setup" else math.inf
                if all(claimed is not cue and claimed.t <= since_s for claimed, _ in each.claims):
                    is_open = not (self.graph.is_east_given or each.node.state.throws)
                    first = cue.easts[each.node.east] * is_open
                    for key, option in options:
                        if each.score + option.odds < floor:
                            break
                        for move, supposed in moves.explaining(each.node, option):
                            supposing = (first, moment.unseen_throw, first + priors.THROW_DUE)[supposed]
                            score = each.score + option.odds + move.prior + supposing
                            if score > floor:
                                yield _Candidate(score, each, move, cue.t, (cue, key))

    def _taking(self, moment: Moment, costs: Numbers, floor: float) -> Iterator[_Candidate]:
        look, takes = moment.look, [takes_of(each.node) for each in self.beam]
        first, last, chairs, lifted, supposed = np.concatenate([each.rows for each in takes]).T
        counts = [len(each.moves) for each in takes]
        parents = np.repeat(np.arange(len(takes)), counts)
        spans, span = np.unique(first * self.graph.stacks + last, return_inverse=True)
        places = (look.places[spans // self.graph.stacks] + look.places[spans % self.graph.stacks]) / 2
        # With no fingers in sight, a take needs the place to be hidden, or the tiles to have gone.
        is_near = (abs(places[:, None] - look.fingers[look.sureness > 0]) < _REACH).any(1)
        is_veiled = look.stacks[HIDDEN, spans // self.graph.stacks] > 0.5
        odds = np.full((len(spans), 4, 2), _LIFT[0])
        if (asked := is_near | is_veiled).any():
            features = self._hands.features(np.full(asked.sum(), look.t), places[asked], LIFTING)
            odds[asked] = self._law.lifting(features)
            # However sure a lift is, which hand it was and where it went still count.
            odds = np.maximum(odds - (odds.max((1, 2), keepdims=True) - _LIFT[1]).clip(0), _LIFT[0])
        first_passer, second_passer = np.argsort(-odds[span, :, PASSED])[:, :2].T
        lifters = np.where(
            lifted == KEPT, chairs, np.where(first_passer == chairs, second_passer, first_passer)
        )
        gestures = odds[span, lifters, lifted]
        shows = np.array([each.node.shows for each in self.beam])
        has_gone = costs[first, shows[parents, first]] > _NOTICED
        scores = np.array([each.score for each in self.beam])[parents] + gestures + priors.ANY_MOMENT
        scores += np.concatenate([each.priors for each in takes])
        scores += (supposed == THROW_UNSEEN) * moment.unseen_throw
        is_within_reach = (places[span] / CHAIRS[chairs]).real > _REACH
        scores += (lifted == PASSED) * is_within_reach * priors.PASSED_NEEDLESSLY
        waited = look.t - np.array([each.lifted_s for each in self.beam])[parents]
        is_free = waited[np.arange(len(lifters)), lifters] > _BETWEEN_LIFTS_S
        scores += priors.AT_ONCE * (1 - waited.min(1) / _BETWEEN_LIFTS_S).clip(0)
        starts = np.cumsum([0, *counts]).tolist()
        for n in np.flatnonzero((scores > floor) & is_free & ((gestures > -3.5) | has_gone)).tolist():
            parent, lifter = int(parents[n]), int(lifters[n])
            move = takes[parent].moves[n - starts[parent]]
            yield _Candidate(float(scores[n]), self.beam[parent], move, look.t, lifter=lifter)

    def _following(self, moment: Moment, costs: Numbers, floor: float) -> Iterator[_Candidate]:
        """What the walls show, and a hypothesis does not."""
        count, read, t = self.graph.stacks, costs[:, : stacks.ANY].argmin(1).tolist(), moment.look.t
        owed = costs[np.arange(len(costs)), np.array([each.node.shows for each in self.beam])]
        paid, is_contrary = np.array([each.paid for each in self.beam]), owed > _NOTICED
        # What has been paid for in full has had its moves tried.
        is_fresh = (paid < owed - 0.01) | (t % _AGAIN_S < moment.lasted) | moment.has_slid
        for n in np.flatnonzero((is_contrary & is_fresh).any(1)).tolist():
            each, contrary = self.beam[n], np.flatnonzero(is_contrary[n]).tolist()
            is_borne_out = moment.has_slid or (paid[n, :count] > BELIED)[is_contrary[n, :count]].any()
            misread, walls = {index: read[index] for index in contrary}, self.walls[each.node.east]
            for move, supposed in moves.following(each.node, misread, walls, not each.has_seen_a_gap):
                prior = move.prior + (supposed == THROW_UNSEEN) * moment.unseen_throw
                if supposed == BORNE_OUT:
                    prior = max(prior, priors.AFTER_A_SLIDE) if moment.has_slid else prior
                if (score := each.score + prior) > floor and (is_borne_out or supposed != BORNE_OUT):
                    is_a_gap = bool(move.shows) and move.shows[-1][0] >= count
                    yield _Candidate(score, each, move, moment.newest.t if is_a_gap else t)

    def _keep(self, hypotheses: list[Hypothesis]) -> None:
        """The best, and the best with each mistake whatever its prior, or a rare fault would get a tick."""
        distinct: dict[object, Hypothesis] = {}
        for each in sorted(hypotheses, key=lambda each: -each.score):
            distinct.setdefault((each.node, each.claims), each)
        ranked = list(distinct.values())
        best, now = ranked[0].score, max((each.last.t for each in ranked if each.last), default=0)
        # Play must go on being told, even while every likely history has a finding in doubt.
        in_play = (
            each for each in ranked if each.node.state.counted and each.node.east == ranked[0].node.east
        )
        tellable = next((each for each in in_play if each.node.findings <= self.alerted), None)
        ranked = [each for each in ranked if each.score > best - WIDTH or each is tellable]
        spared = {
            id(each)
            for key in (partial(_kind, now), _reading, _waiting)
            for each in _best_of_each(ranked, key)
        }
        self.beam = [each for n, each in enumerate(ranked) if n < MOST or id(each) in spared]


def _best_of_each(ranked: list[Hypothesis], key: Callable[[Hypothesis], Hashable]) -> list[Hypothesis]:
    best: dict[Hashable, Hypothesis] = {}
    for each in ranked:
        best.setdefault(key(each), each)
    return list(best.values())[:MOST]


def _kind(now: float, each: Hypothesis) -> Hashable:
    step, node, state = each.mistake, each.node, each.node.state
    mistake = step and (step.move.rule, now - step.t > 2)
    return mistake, node.east, node.findings, state.spells, state.part == "setup" and len(state.throws)


def _reading(each: Hypothesis) -> Hashable:
    """Of the dice. One that is dropped before the break shows would leave only a false alert."""
    state = each.node.state
    return state.part == "setup" and not each.node.findings and (each.node.east, state.throws)


def _waiting(each: Hypothesis) -> Hashable:
    """Dice that roll on may read otherwise, and only a history that has not yet explained them can follow."""
    node, cues = each.node, frozenset(cue for cue, _ in each.claims)
    return node.state.part == "setup" and not (node.findings or node.state.spells) and (node.east, cues)


def _follows(step: Step | None, earlier: Step) -> bool:
    while step and step is not earlier:
        step = step.before
    return step is earlier


def _child(candidate: _Candidate) -> Hypothesis | None:
    score, parent, move, t, claim, lifter = candidate
    if not (node := parent.node.after(move)):
        return None
    step = Step(parent.last, t, move, claim)
    is_worse = move.rule and (not parent.mistake or move.prior < parent.mistake.move.prior)
    is_new = not parent.mistake and not node.findings <= parent.node.findings
    child = parent.copy()
    child.node, child.last, child.paid = node, step, parent.paid * (node.shows == parent.node.shows)
    # Or else any misreading would be a reason to suppose a mistake before it.
    child.score = score + priors.BEFORE_THE_ALERT * (move.is_excused and parent.mistake is not None)
    was = parent.node.state
    if was.part == "play" and not (move.rule or node.findings <= parent.node.findings or was.suspected()):
        child.score += priors.IN_PLAY  # each act was legal, but not in that order
    child.habits += move.prior * (not move.rule and not move.doubt)
    is_mended = node.is_mended and not (parent.node.is_mended and node.state.part == "play")
    child.mistake = None if is_mended and not is_worse else step if is_worse or is_new else parent.mistake
    child.has_seen_a_gap |= any(isinstance(event, ev.Break) for event in move.events)
    if claim:
        child.claims |= {claim}
    if lifter is not None:
        child.lifted_s = (*parent.lifted_s[:lifter], t, *parent.lifted_s[lifter + 1 :])
    return child


def _pay(beam: list[Hypothesis], costs: Numbers, count: int, lasted: float) -> None:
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
