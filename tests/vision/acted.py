"""The evidence of a log, acted by four stiff players. It shares nothing with the simulator."""

from collections import Counter, defaultdict
from random import Random

import numpy as np
from msgspec.structs import replace

from wallwatch_engine import RULESETS, Checker, State
from wallwatch_engine import events as ev
from wallwatch_engine.acting import random_hand
from wallwatch_engine.names import SEATS, stack_of
from wallwatch_models.faces import FACES
from wallwatch_models.stacks import HIDDEN
from wallwatch_vision.decoder.decoder import Decoder
from wallwatch_vision.evidence import CHAIRS, FACE_UP, LOWERED, Built, Layout, Look, Thing

MCR = RULESETS["mcr-thrower-wall"]
NO_KONGS = {"win": 0, "kong": 0, "pung": 0, "chow": 0, "expose": 0.3}
SECONDS = {ev.Walls: 0, ev.Throw: 3.5, ev.Break: 3, ev.Take: 1.5, ev.Return: 2, ev.Meld: 4}
"""Before each kind of event; 2.5 before any other."""
_REST, _ROW = 17 + 5j, 16


def opening(seed, rules=MCR, mistake=None):
    """Up to East's discard."""
    chance = Random(seed)
    while True:
        state, acts = State.under(rules), []
        for act in random_hand(
            rules, chance, mistake, habits=(mistake == "replaces-out-of-turn") / 10, weights=NO_KONGS
        ):
            if state.part != "play":
                state = state.apply(act)
                acts.append(act)
        names = {act.name for act in acts}
        if mistake in (None, *names) and names.isdisjoint({"cocked-die", "dice-aside", "put-back"}):
            return paced([act.event for act in acts if not isinstance(act.event, ev.Shuffle)])


def paced(events):
    t, timed = 0.0, []
    for event in events:
        t += SECONDS.get(type(event), 2.5) * (not isinstance(event, ev.Shuffle))
        timed.append(replace(event, t=t))
    return timed


class Acted:
    def __init__(self, events, east=0):
        self.events, self._east = events, east
        built = next(event for event in events if isinstance(event, ev.Walls))
        self._lengths = [built.stacks[SEATS[(chair - east) % 4]] for chair in range(4)]
        walls = [
            (np.arange(n) - (n - 1) / 2) * 1j * way + 10.5 * way
            for n, way in zip(self._lengths, CHAIRS, strict=True)
        ]
        self._layout = Layout(
            [Built(np.eye(25)[len(w)], w, np.eye(5)[[2] * len(w)].T) for w in walls], turn=0
        )
        self._places = np.concatenate(walls)
        self._paths = [[(-1, _REST * way)] for way in CHAIRS]
        self._things, self._laid, self._rivers = [], Counter(), defaultdict(list)
        for event in events:
            self._act(event)

    def chair(self, seat):
        return (self._east + SEATS.index(seat)) % 4

    def index(self, slot):
        wall, number = stack_of(slot)
        return sum(self._lengths[: self.chair(wall)]) + number - 1

    def _reach(self, chair, t, at):
        home = _ROW * CHAIRS[chair]
        self._paths[chair] += [(t - 0.7, home), (t - 0.25, at), (t + 0.05, at), (t + 0.55, home)]

    def _act(self, event):
        t, by = event.t, getattr(event, "by", None)
        match event:
            case ev.Throw(dice=tuple(dice)):
                chair = self.chair(by or "E")
                self._paths[chair] += [
                    (t - 2, _ROW * CHAIRS[chair]),
                    (t - 1.5, 0),
                    (t - 1.2, 0),
                    (t - 0.9, 4 * CHAIRS[chair]),
                ]
                self._paths[chair] += [(t - 0.5, 4 * CHAIRS[chair]), (t, _ROW * CHAIRS[chair])]
                later = [e.t - 1.3 for e in self.events if isinstance(e, ev.Throw) and e.dice and e.t > t]
                for n, value in enumerate(dice):
                    self._things.append(
                        (t, min(later, default=1e9), 1.7 * n - 1 + 0j, 0.994 * np.eye(7)[value - 1] + 1e-3)
                    )
            case ev.Take() | ev.Return():
                self._reach(
                    self.chair(by), t, self._places[[self.index(slot) for slot in event.tiles]].mean()
                )
            case ev.FaceUp() | ev.Indicator():
                self._things.append(
                    (t, 1e9, self._places[self.index(event.slot)], 0.98 * np.eye(len(FACES) + 1)[0] + 5e-4)
                )
            case ev.Expose() | ev.Discard():
                self._lay(by, t, [event.face], is_discard=isinstance(event, ev.Discard))
            case ev.Meld(faces=(None, *_)):
                self._reach(self.chair(by), t, at := (13 + 6j) * CHAIRS[self.chair(by)])
                self._things.append((t + 0.4, 1e9, at, np.array([0.9, 0.1])))
            case ev.Meld():
                if event.from_:
                    start, _, *rest = self._things[n := self._rivers[event.from_].pop()]
                    self._things[n] = start, t - 0.5, *rest
                self._lay(by, t, event.faces, is_discard=False)
            case ev.Win():
                self._lay(by, t, FACES[:11], is_discard=False, out=16)

    def _lay(self, seat, t, faces, is_discard, out=13):
        first = self._laid[seat, is_discard, out]
        self._laid[seat, is_discard, out] += len(faces) + (not is_discard)
        for n, face in enumerate(faces, first):
            at = 4 + 1.4 * (n // 6) + 1.1j * (n % 6 - 2.5) if is_discard else out + 1j * (n - 8)
            chances = 0.995 * np.eye(len(FACES) + 1)[FACES.index(face)] + 1e-5
            self._rivers[seat] += [len(self._things)] * is_discard
            self._things.append((t + 0.4, 1e9, at * CHAIRS[self.chair(seat)], chances))
        self._reach(self.chair(seat), t + 0.1, self._things[-len(faces)][2])

    def looks(self):
        return [self._look(n / 10) for n in range(round(10 * self.events[-1].t) + 30)]

    def _look(self, t):
        fingers = np.column_stack(
            [[np.interp(t, *zip(*path, strict=True)) for path in self._paths], np.conj(_REST) * CHAIRS]
        )
        heights, gaps = np.full(len(self._places), 2), np.full(len(self._places), -5.0)
        stacks = np.zeros((LOWERED + 1, len(heights)))
        for event in (event for event in self.events if event.t <= t):
            match event:
                case ev.Take() | ev.Return():
                    np.add.at(
                        heights,
                        [self.index(slot) for slot in event.tiles],
                        1 if isinstance(event, ev.Return) else -1,
                    )
                case ev.Break():
                    gaps[:], gaps[self.index(f"{event.wall}{event.after}")] = -5, 5
                case ev.Indicator() | ev.FaceUp():
                    stacks[FACE_UP, self.index(event.slot)] = 1
        gaps[np.cumsum(self._lengths) - 1] = 0
        is_hidden = (abs(self._places[:, None] - fingers.ravel()) < 2).any(1)
        stacks[np.where(is_hidden, HIDDEN, heights), np.arange(len(heights))] = 1
        news = [
            Thing(
                number,
                at,
                start,
                min(t, stop),
                start - 0.1 - 0.8 * (len(chances) != 7),
                min(4, round(10 * (t - start)) + 1),
                chances,
                t >= stop,
            )
            for number, (start, stop, at, chances) in enumerate(self._things)
            if -0.01 < t - start < 0.35 or 0 <= t - stop < 0.1
        ]
        things = (tuple(thing for thing in news if len(thing.chances) == n) for n in (7, len(FACES) + 1, 2))
        layout = None if t else self._layout
        is_shown = any(isinstance(e, ev.Expose | ev.Discard | ev.Meld) and e.t - 2 < t for e in self.events)
        sureness, gaps, stood = np.full((4, 2), 0.7), gaps * (heights > 0), (9.0 * is_shown,) * 4
        return Look(t, fingers, sureness, layout, self._places, stacks, gaps, *things, stood=stood)


def decoded(looks, rules=MCR, east=None):
    """The one deal. No alert may have been raised that it does not keep."""
    decoder, checker, raised = Decoder(east), Checker(rules), set()
    for look in looks:
        raised |= {found.rule for event in decoder.see(look, rules) for found in checker.feed(event, look.t)}
    raised |= {found.rule for event in decoder.finish() for found in checker.feed(event)}
    checker.finish()
    (deal,) = checker.deals
    assert raised <= {finding.rule for finding in deal.findings}
    return deal


def judged(events, rules):
    checker = Checker(rules)
    for event in events:
        checker.feed(event)
    checker.finish()
    return checker.deals[0]


def named(deal):
    return [(finding.rule, finding.seat) for finding in deal.findings]


def taken(events):
    return [
        (event.by, slot) for event in events if isinstance(event, ev.Take) for slot in sorted(event.tiles)
    ]


def takes(events):
    return [event for event in events if isinstance(event, ev.Take)]


def during(looks, start, stop, change):
    return [change(look) if start <= look.t < stop else look for look in looks]


def reading(index, row):
    def change(look):
        stacks = look.stacks.copy()
        stacks[:, index] = np.eye(len(stacks))[row]
        return replace(look, stacks=stacks)

    return change
