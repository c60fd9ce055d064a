"""The beam search. It steps by time, and merges histories that leave the same table."""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wallwatch_engine import events as ev
from wallwatch_models.stacks import HIDDEN, Numbers, Places
from wallwatch_vision.decoder import moves, priors, stacks
from wallwatch_vision.decoder.cues import Cue
from wallwatch_vision.decoder.gestures import Hands
from wallwatch_vision.decoder.hypotheses import BELIED, Candidate, Hypothesis, Step, child_of, follows, pay
from wallwatch_vision.decoder.likelihoods import Likelihoods
from wallwatch_vision.decoder.nodes import Finding, Graph, Move
from wallwatch_vision.decoder.pruning import WIDTH, pruned
from wallwatch_vision.decoder.takes import BORNE_OUT, KEPT, PASSED, THROW_UNSEEN, takes_of
from wallwatch_vision.evidence import CHAIRS, Look

_MOST_NEW = 70
"""Hypotheses tried in a step."""
_LIFT, _UNLIKE_A_LIFT = (-7.0, 6.0), -3.5
_REACH, _BETWEEN_LIFTS_S = 5.0, 0.45
_CARRY_S = 1.5
"""A hand that is at the wall again so soon has likelier lingered there, and hides the next player's."""
_TOUCH, _HELD_S = 2.5, 0.8
"""The second is the least time for which tiles are held that are put back."""
_NOTICED = 1.0
"""What a contrary reading must cost to call for a move."""
_REWIND_S, _AGAIN_S = 7.0, 1.0
_ON_A_STACK, _IN_SIGHT = 0.5, 0.1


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
        self.faced_s = np.full(graph.stacks, math.inf)
        """When the reader of faces first found one on each stack."""
        self.may_be_blank = np.ones(graph.stacks, bool)
        """Of each stack's top, when it last showed."""
        self.is_bare = np.zeros(graph.stacks, bool)
        """Of each stack's place, in the newest look."""
        self._touched_s = np.full((graph.stacks, 4), -math.inf)
        """When each chair's hand was last at each stack."""
        self._low_tiles = stacks.LowTiles(graph.stacks)
        self.alerted: set[Finding] = set()
        self._past = deque[tuple[Moment, list[Hypothesis]]]()

    def force(self, t: float, event: ev.LogEvent, doubt: str | None = None) -> None:
        move = Move((event,), doubt=doubt)
        self.forget()
        children = (child_of(Candidate(each.score, each, move, t)) for each in self.beam)
        self.beam = pruned(filter(None, children), self.alerted)

    def revise(self, cue: Cue, before: dict[Hashable, float]) -> None:
        """`before` has the odds at which its options were claimed."""
        for each in itertools.chain(self.beam, *(beam for _, beam in self._past)):
            for claimed, key in each.claims:
                each.score += cue.options[key].odds - before[key] if claimed is cue else 0

    def close(self, cue: Cue) -> None:
        for each in itertools.chain(self.beam, *(beam for _, beam in self._past)):
            if each.claims:
                each.claims = frozenset(claim for claim in each.claims if claim[0] is not cue)

    def _remember(self, moment: Moment) -> None:
        self._past.append((moment, list(map(replace, self.beam))))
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
            beam[:] = [each for each in beam if follows(each.last, step)]
        while not all(beam for _, beam in self._past):
            self._past.popleft()
        for each in itertools.chain(*beams):
            if each.mistake and follows(step, each.mistake):
                each.mistake = None

    def step(self, moment: Moment) -> None:
        self._remember(moment)
        look, count = moment.look, self.graph.stacks
        is_seen = len(look.places) == count > 0 and not look.is_blind
        costs = np.zeros((2 * count + 4, stacks.ANY + 1))
        if is_seen:
            is_blank = (abs(look.places[:, None] - look.blanks) < _ON_A_STACK).any(1)
            np.copyto(self.may_be_blank, is_blank, where=look.stacks[HIDDEN] < _IN_SIGHT)
            self.faced_s[(moment.faces > 0) & (self.faced_s > look.t)] = look.t
            is_near = abs(look.fingers - look.places[:, None, None]) < _TOUCH
            self._touched_s[(is_near & (look.sureness > 0)).any(-1)] = look.t
            gaps = np.zeros(count)
            if len(moment.newest.places) == count:
                gaps, self.is_bare = moment.newest.gaps, moment.newest.stacks[0] > 0.5
            odds = stacks.log_chances(look.stacks, self._low_tiles.shown(look, moment.lasted))
            costs = stacks.costs(odds, gaps, moment.faces, np.array(look.veiled), self._law)
        floor = self.beam[0].score - WIDTH
        candidates = list(self._explaining(moment, floor))
        if is_seen:
            candidates += self._taking(moment, costs, floor)
            candidates += self._following(moment, costs, floor)
        best = heapq.nlargest(
            _MOST_NEW, candidates, key=lambda each: each.score - each.move.prior * bool(each.move.rule) / 2
        )
        beam = self.beam + [child for each in best if (child := child_of(each))]
        if is_seen:
            pay(beam, costs, count, moment.lasted)
        self.beam = pruned(beam, self.alerted)

    def _explaining(self, moment: Moment, floor: float) -> Iterator[Candidate]:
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
                        # A take that came later, yet is told first, was this same movement.
                        is_spent = option.chair is not None and cue.t < each.lifted_s[option.chair]
                        odds = option.odds + priors.AT_ONCE * is_spent
                        for move, supposed in moves.explaining(each.node, option):
                            supposing = (first, moment.unseen_throw, first + priors.THROW_DUE)[supposed]
                            score = each.score + odds + move.prior + supposing
                            if score > floor:
                                yield Candidate(score, each, move, cue.t, (cue, key))

    def _taking(self, moment: Moment, costs: Numbers, floor: float) -> Iterator[Candidate]:
        look, takes = moment.look, [takes_of(each.node) for each in self.beam]
        rows, counts = np.concatenate([each.rows for each in takes]), [len(each.moves) for each in takes]
        parents = np.repeat(np.arange(len(takes)), counts)
        scores = np.array([each.score for each in self.beam])[parents] + priors.ANY_MOMENT
        scores += np.concatenate([each.priors for each in takes])
        scores += (rows[:, -1] == THROW_UNSEEN) * moment.unseen_throw
        hopeful = np.flatnonzero(scores + _LIFT[1] > floor)
        (first, last, shows, chairs, lifted, _), parents = rows[hopeful].T, parents[hopeful]
        spans, span = np.unique(first * self.graph.stacks + last, return_inverse=True)
        places, odds = self._lifts(look, *np.divmod(spans, self.graph.stacks))
        has_gone = costs[first, shows] > _NOTICED
        if not (has_gone.any() or (odds > _UNLIKE_A_LIFT).any()):
            return
        first_passer, second_passer = np.argsort(-odds[..., PASSED])[span, :2].T
        lifters = np.where(
            lifted == KEPT, chairs, np.where(first_passer == chairs, second_passer, first_passer)
        )
        waited = look.t - np.array([each.lifted_s for each in self.beam])
        # What has been counted for one lift cannot count for the next as well.
        gestures, unspent = odds[span, lifters, lifted], (waited[parents, lifters] / _CARRY_S).clip(max=1)
        gestures = np.where(gestures > 0, gestures * unspent, gestures)
        is_within_reach = (places[span] / CHAIRS[chairs]).real > _REACH
        scores = scores[hopeful] + gestures + (lifted == PASSED) * is_within_reach * priors.PASSED_NEEDLESSLY
        scores += priors.AT_ONCE * (1 - waited.min(1) / _BETWEEN_LIFTS_S).clip(0)[parents]
        is_free, is_like = waited[parents, lifters] > _BETWEEN_LIFTS_S, gestures > _UNLIKE_A_LIFT
        kept, starts = (scores > floor) & is_free & (is_like | has_gone), [0, *itertools.accumulate(counts)]
        columns = (each[kept].tolist() for each in (hopeful, parents, scores, lifters, is_like))
        for n, parent, score, lifter, was_seen in zip(*columns, strict=True):
            move, doubt = takes[parent].moves[n - starts[parent]], None if was_seen else "taker-unseen"
            score += priors.TWICE * bool(move.rule == "deal-turn" and waited[parent, lifter] < _CARRY_S)
            yield Candidate(score, self.beam[parent], move, look.t, lifter=lifter, doubt=doubt)

    def _lifts(self, look: Look, firsts: np.ndarray, lasts: np.ndarray) -> tuple[Places, Numbers]:
        """The middle of each run of stacks, and the log odds that each chair keeps or passes it."""
        places = (look.places[firsts] + look.places[lasts]) / 2
        # With no fingers in sight, a take needs the place to be hidden, or the tiles to have gone.
        is_near = (abs(places[:, None] - look.fingers[look.sureness > 0]) < _REACH).any(1)
        odds = np.full((len(places), 4, 2), _LIFT[0])
        if (asked := is_near | (look.stacks[HIDDEN, firsts] > 0.5)).any():
            own = self._law.lifting(self._hands.lifts(np.full(asked.sum(), look.t), places[asked]))
            # However sure a lift is, which hand it was and where it went still count.
            odds[asked] = np.maximum(own - (own.max((1, 2), keepdims=True) - _LIFT[1]).clip(0), _LIFT[0])
        return places, odds

    def _by_hand(self, each: Hypothesis, move: Move, t: float) -> float:
        """What it adds to a move's log odds that a hand had to make it."""
        match move.events, move.shows:
            case (), [(index, stacks.LOWERED)]:
                touched_s = self._touched_s[index]
                is_anothers = touched_s[self.graph.chair_of(index)] < touched_s.max() - _BETWEEN_LIFTS_S
                return priors.LOWERED_BY_ANOTHER * bool(is_anothers)
            case [ev.Return(by=str(by))], _ if t - each.lifted_s[each.node.chair(by)] < _HELD_S:
                return -math.inf
        return 0

    def _following(self, moment: Moment, costs: Numbers, floor: float) -> Iterator[Candidate]:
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
            for move, supposed in moves.following(each.node, misread, walls):
                prior = move.prior + (supposed == THROW_UNSEEN) * moment.unseen_throw
                if supposed == BORNE_OUT:
                    prior = max(prior, priors.AFTER_A_SLIDE) if moment.has_slid else prior
                score = each.score + prior + self._by_hand(each, move, t)
                if score > floor and (is_borne_out or supposed != BORNE_OUT):
                    is_a_gap = bool(move.shows) and move.shows[-1][0] >= count
                    yield Candidate(score, each, move, moment.newest.t if is_a_gap else t)
