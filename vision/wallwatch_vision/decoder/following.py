"""Decodes one deal, from its layout to its end, and keeps the log that has been told up to date."""

import math
from collections import deque
from itertools import chain

import numpy as np
from msgspec.structs import replace

from wallwatch_engine import Ruleset, State, reseat
from wallwatch_engine import events as ev
from wallwatch_engine.names import SEATS, SIDES, stack_of
from wallwatch_engine.opening.dealing import BLOCK
from wallwatch_vision.decoder import priors, stacks
from wallwatch_vision.decoder.building import SURE, as_built
from wallwatch_vision.decoder.casts import Cast, Casts
from wallwatch_vision.decoder.cues import Cue
from wallwatch_vision.decoder.gestures import LIFTING, Hands
from wallwatch_vision.decoder.hypotheses import Hypothesis, Step
from wallwatch_vision.decoder.layings import Laying, Layings
from wallwatch_vision.decoder.likelihoods import Likelihoods
from wallwatch_vision.decoder.nodes import Graph, Move
from wallwatch_vision.decoder.policy import Policy, Verdict, history_of
from wallwatch_vision.decoder.rows import Rows
from wallwatch_vision.decoder.search import Moment, Search
from wallwatch_vision.decoder.telling import Telling
from wallwatch_vision.evidence import MISSED_S, Layout, Look

LAG_S = float(LIFTING[-1])
_SETTLE_S, _SLID_S = 0.3, 5.0
_PLAY_STEP_S = 0.16
"""The least time between two steps of the search in play, where takes are far apart."""
_BLIND_S = 1.5
"""Between two looks, a whole turn may pass unseen."""
_OPEN_S, _REVISED_S = 0.5, 8.0
"""How long a cue may wait for its act, and be revised afterwards."""


class Following:
    def __init__(
        self,
        layout: Layout,
        before: list[ev.LogEvent],
        rules: Ruleset,
        east: int | None,
        law: Likelihoods,
        t: float,
    ) -> None:
        """`before` has what happened before the walls stood, with East at the bottom."""
        self.rules, self._law, self._hands = rules, law, Hands()
        self._casts, self._layings = Casts(rules, self._hands), Layings(self._hands, layout)
        self._rows, self._cues = Rows(), list[Cue]()
        self.search, self._policy = _search(layout, before, rules, east, law, self._hands, t), Policy()
        self.telling = Telling(t)
        self._waiting, self._newest = deque[Look](), Look.blind(t)
        self._t, self._is_blind, self._missed_s = t, False, deque[float](maxlen=200)
        self._places, self._slid_s = np.zeros(0, complex), -math.inf

    @property
    def is_dealt(self) -> bool:
        return self.search.beam[0].node.state.part != "setup"

    @property
    def is_in_first_round(self) -> bool:
        """Or before it. Later, a wall that parts is no longer being broken."""
        return self.search.beam[0].node.state.taken.bit_count() <= BLOCK * len(SEATS)

    @property
    def is_thrown(self) -> bool:
        """Whether the wall may have been broken by now. The first throw that is seen may be the last."""
        return self.is_dealt or bool(self.search.beam[0].node.state.throws)

    @property
    def has_takers(self) -> bool:
        """Whether a take has been seen after a throw, or several without one."""
        events = [event for step in history_of(self.search.beam[0].last) for event in step.move.events]
        takes = sum(isinstance(event, ev.Take) and event.by is not None for event in events)
        return takes >= (1 if any(isinstance(event, ev.Throw) for event in events) else 3)

    def see(self, look: Look) -> list[ev.Event]:
        self._newest = look
        self._hands.add(look)
        if len(look.places) == len(self._places) > 0 and abs(look.places - self._places).max() > 0.6:
            self._slid_s = look.t
        self._places = look.places if len(look.places) else self._places
        self._waiting.append(look)
        self._rows.see(look, self.search.beam[0].node.state.part == "opening")
        may_throw = any(each.node.state.part == "setup" for each in self.search.beam)
        for cast in self._casts.see(look) if may_throw else ():
            self._revise(cast)
        if layings := [laying for laying in self._layings.see(look) if self._revise(laying)]:
            self._go_back(layings)
        steps = 0
        while self._waiting and self._waiting[0].t <= look.t - LAG_S + 0.01:
            due, is_brisk = self._waiting.popleft(), self.search.beam[0].node.state.part != "play"
            if is_brisk or due.t - self._t > _PLAY_STEP_S or due.is_blind != self._is_blind:
                self._step(due)
                steps += 1
        return self._tell(self._t - _SETTLE_S) if steps else []

    def finish(self, is_cut_off: bool) -> list[ev.Event]:
        """The last looks count if the footage was cut off, but not if the walls fell in them."""
        while is_cut_off and self._waiting:
            self._step(self._waiting.popleft())
        return self._tell(math.inf)

    def _revise(self, cue: Cast | Laying) -> bool:
        """Says whether it now reads otherwise."""
        is_past = isinstance(cue, Laying) and self._t - _OPEN_S > cue.t < self.search.earliest_s - 0.1
        if cue.options and (cue not in self._cues or is_past):
            return False
        before = {key: option.odds for key, option in cue.options.items()}
        options = (
            self._casts.weigh(cue, self._law)
            if isinstance(cue, Cast)
            else self._layings.weigh(cue, self._law)
        )
        if not options:
            return False
        cue.options = {key: old._replace(odds=priors.UNSEEN) for key, old in cue.options.items()} | options
        if is_news := any(abs(each.odds - before.get(key, -99)) > 1 for key, each in cue.options.items()):
            cue.revised_s = self._newest.t
        if not before:
            self._cues.append(cue)
            cue.t = max(cue.t, min(self._t, self.search.earliest_s)) if isinstance(cue, Laying) else cue.t
        self.search.revise(cue, before)
        return is_news

    def _go_back(self, layings: list[Laying]) -> None:
        """An arm often hides a tile from when it is laid until after the next draw."""
        for moment in self.search.rewind(min(laying.t for laying in layings)) if self.is_dealt else ():
            casts = [cue for cue in moment.cues if isinstance(cue, Cast)]
            self.search.step(moment._replace(cues=casts + self._laid_at(moment.look.t)))

    def _laid_at(self, t: float) -> list[Cue]:
        return [cue for cue in self._cues if isinstance(cue, Laying) and 0 <= t - cue.t < _OPEN_S]

    def _step(self, look: Look) -> None:
        t, now, search = look.t, self._newest.t, self.search
        if t - self._t > _BLIND_S and not self._is_blind:
            search.force(self._t, ev.Blind(0, round(t - self._t, 2)))
        if look.is_blind != self._is_blind:
            search.force(t, ev.Blind(0, None) if look.is_blind else ev.Clear(0))
        if t - self._t > MISSED_S:
            self._missed_s.append(t)
        for cue in [cue for cue in self._cues if now - cue.revised_s > _REVISED_S]:
            self._cues.remove(cue)
            search.close(cue)
        casts = [cue for cue in self._cues if isinstance(cue, Cast) and cue.revised_s > now - MISSED_S]
        cues = [*casts, *self._laid_at(t)]
        faces = self._layings.odds_at(look.places, self._law)
        has_slid = t < self._slid_s + _SLID_S
        search.step(Moment(look, self._newest, t - self._t, cues, faces, has_slid, self._casts.unseen_throw))
        self._t, self._is_blind = t, look.is_blind

    def _tell(self, settled_s: float) -> list[ev.Event]:
        if not (verdict := self._policy.decide(self.search, settled_s)):
            return []
        east = SIDES[verdict.east] if verdict.is_east_known or self.search.graph.is_east_given else None
        doubts = {self._cause(reason, t): t for reason, t in verdict.doubts.items()}
        ends_s = [*(step.t for step in verdict.history), min(verdict.settled_s, self._t)][1:]
        told = [
            self._as_told(step, end_s, verdict) for step, end_s in zip(verdict.history, ends_s, strict=False)
        ]
        closed = sum(map(len, told[: verdict.closed]))
        return self.telling.tell(east, [*chain(*told)], closed, doubts, min(verdict.settled_s, self._t))

    def _cause(self, reason: str, t: float) -> str:
        """The view is not to blame for frames that never came."""
        is_missed = reason.startswith("take") and any(
            abs(missed_s - t) < _BLIND_S for missed_s in self._missed_s
        )
        return "frames-missed" if is_missed else reason

    def _as_told(self, step: Step, end_s: float, verdict: Verdict) -> list[ev.LogEvent]:
        """With its time, and with the faces and dice as they read now. `end_s` is when the next step came."""
        events, t = list(step.move.events), round(float(step.t), 2)
        match events[-1:], step.claim:
            case [ev.Meld()], (cue, _):
                t = max(t, round(float(min(cue.done_s, end_s)), 2))
            case [ev.Throw(dice=tuple(dice))], _ if None in dice:
                pass  # the others bound its total, and the engine may judge only what the search has weighed
            case [ev.Throw() | ev.Expose() as event], (cue, key):
                events[-1] = replace(cue.options[key].event, by=event.by)
            case [ev.Discard() as event], (cue, key):
                # The engine may judge only a face that the search has weighed.
                face = getattr(cue.options[key].event, "face", None)
                rivals = () if face == event.face else ({"face": event.face},)
                events[-1] = replace(event, face=face, unlikely=rivals, unsure=step in verdict.unsure or None)
            case [ev.Indicator() as event], _:
                events[-1] = replace(event, face=self._layings.face_at(self._places[step.move.shows[0][0]]))
        looked = [(chair, s) for chair, s in self._rows.looked_s.items() if step.t < s <= end_s]
        events += [ev.Look(round(s, 2), SEATS[(chair - verdict.east) % 4]) for chair, s in looked]
        return [
            replace(event, t=t, until=round(t + event.until, 2))
            if isinstance(event, ev.Blind) and event.until is not None
            else replace(event, t=max(t, event.t))
            for event in events
        ]


def _search(
    layout: Layout,
    before: list[ev.LogEvent],
    rules: Ruleset,
    east: int | None,
    law: Likelihoods,
    hands: Hands,
    t: float,
) -> Search:
    """With a hypothesis for each chair that may be East's."""
    built = as_built(layout, rules.stacks, SURE)
    graph = Graph([len(wall.places) for wall in layout.walls] or [0] * 4, east is not None)
    shows = np.array([2] * graph.stacks + [stacks.CLOSED] * (graph.stacks + 4), np.int8)
    for name, height in (built.heights or {}).items():
        wall, number = stack_of(name)
        shows[graph.starts[SEATS.index(wall)] + number - 1] = height or stacks.ANY
    search, start = Search(graph, [], hands, law), State.under(rules).apply(ev.Deal(0, sure_faces=False))
    for chair in range(4) if east is None else [east]:
        *earlier, walls = reseat([*before, built], SEATS[chair])
        assert isinstance(walls, ev.Walls)
        search.walls[chair], move = walls, Move((*earlier, walls))
        if node := graph.node(chair, start, shows).after(move):
            search.beam.append(Hypothesis(node, 0, np.zeros(len(shows)), Step(None, t, move)))
    return search
