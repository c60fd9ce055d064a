"""Runs correct deals through the tracker and the engine, with misreadings and occlusions as measured.

PYTHONPATH=models python -m tests.benchmarks.noisy_deals PHOTOS FILMS [--deals 10000]

It needs the `train` extra, and a folder of FILMS from `training.table.film`. Deals are acted, but not
drawn: each look at a stack, hand, die or bonus tile is replaced by one that `misreadings` measured.
Counting the walls, sliding them and spoilt throws are left to the films.
"""

import argparse
import math
import random
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from tests.benchmarks.bounds import bounded
from tests.benchmarks.misreadings import Truth, measure
from training.table.acting import Acting
from training.table.look import random_look
from training.table.stage import Stage
from wallwatch_device.replay import Pipeline
from wallwatch_engine import RULESETS, Checker
from wallwatch_engine.events import Deal, Discard, Walls
from wallwatch_engine.names import SEATS
from wallwatch_vision.arms import Arms
from wallwatch_vision.chairs import Chairs
from wallwatch_vision.dealing import Dealing
from wallwatch_vision.hands import Found
from wallwatch_vision.lines import Line
from wallwatch_vision.open_tiles import read_expose
from wallwatch_vision.ring import Ring
from wallwatch_vision.sighting import WIDE
from wallwatch_vision.spots import Spot
from wallwatch_vision.stack import Stack
from wallwatch_vision.standing import HOLD_S, RETURN_S, Standing
from wallwatch_vision.telling import Telling
from wallwatch_vision.throws import read_throw
from wallwatch_vision.watcher import LONGEST_WAIT_S

HABITS = ("hurried", "in-parts", "passed", "put-back", "knocked-off", "two-arms")
HABIT_SHARE = 0.2
_LOOKS, _FIRST_SEED, _READING_S = 40, 2_000_000, 0.6


class Runs:
    """Replays measured runs: a new one starts whenever the truth changes, or the last has ended."""

    def __init__(self, dice, runs):
        self._dice, self._runs, self._playing = dice, runs, {}

    def next(self, whose, kind):
        was, left = self._playing.get(whose, (None, []))
        if was != kind or not left:
            left = self._dice.choice(self._runs[kind])[::-1]
            self._playing[whose] = kind, left
        return left.pop()


class ActedWall(Standing):
    def __init__(self, chair, truth):
        super().__init__(chair, [Stack(n, n * WIDE, 0, 2, 0, ["L", "U"]) for n in range(1, 19)], 0)
        self._places = [truth.places[chair, n].conjugate() for n in range(1, 19)]
        self.line = Line(self._places[0], self._places[-1])

    def place(self, stack):
        return self._places[stack.number - 1]

    def was_seen(self, column, since):
        return True


class ActedRing(Ring):
    def __init__(self, truth):
        self.pitch, self.walls = truth.width, [ActedWall(chair, truth) for chair in range(4)]
        self.counts = self.walls


class ActedWatcher:
    """Stands in for the nets. Places are the table's, turned over so that chair 0 is at the bottom."""

    def __init__(self, acting, measured, dice):
        self._truth, self._measured, self._dice = Truth(acting), measured, dice
        self._stacks, self._hands = Runs(dice, measured.stacks), Runs(dice, measured.hands)
        self._arms, self._ring = Arms(Chairs(0, acting.look.width, 1j)), ActedRing(self._truth)
        self._dealing, self._telling = Dealing(self._arms, self._ring, lambda *_: False), Telling(None)
        self._colours = [np.log(200 * player.skin + 8).tolist() for player in acting.look.players]
        self._telling.add(Deal(0), Walls(0, dict.fromkeys(SEATS, 18)))
        self._due = [event for event in map(self._misread, acting.events) if event]

    @property
    def settled_s(self):
        return self._telling.told_s

    def wants(self, t):
        """Like the watcher, it leaves out every other frame while nothing happens at the walls."""
        is_busy = any(t - wall.handled_s < HOLD_S for wall in self._ring.walls) or self._dealing.takes.untold
        return bool(is_busy) or round(10 * t) % 2 == 0

    def see(self, t, _):
        hands = self._truth.hands(t)
        self._arms.follow(t, [*filter(None, (self._found(hands, chair) for chair in range(4)))])
        arms = self._truth.arms(hands)
        for wall, stack in self._ring.ends():
            wall.handle([stack] if self._truth.clearance(arms, (wall.chair, stack.number)) < 2 else [], t)
        for wall in self._ring.walls:
            wall.feel(self._arms.hands, self._ring.pitch, t)
            self._look(wall, arms, t)
        self._dealing.gather(t)
        shown = [event for event in self._due if event.t + _READING_S < t]
        self._due = self._due[len(shown) :]
        self._telling.add(*self._dealing.tell(t, shown))
        unsure_s = self._dealing.unsure_since(t)
        waiting_s = min(self._dealing.waiting_since(t), unsure_s, t, *(e.t for e in self._due[:1]))
        return self._telling.tell(max(waiting_s, t - LONGEST_WAIT_S), unsure_s)

    def finish(self):
        return self._telling.tell(self._truth.acting.t + 3)

    def _found(self, hands, chair):
        if slip := self._hands.next(chair, self._truth.is_crowded(hands, chair)):
            way = (self._truth.chairs[chair] - hands[chair]).conjugate()
            way /= abs(way)
            colour = tuple(own + off for own, off in zip(self._colours[chair], slip.colour, strict=True))
            return Found(
                hands[chair].conjugate() + slip.offset * way * self._ring.pitch, slip.home * way, colour
            )
        return None

    def _look(self, wall, arms, t):
        wall.read_s = t
        for stack in wall.stacks:
            key = wall.chair, stack.number
            if not stack.height:
                if t - stack.seen_s < RETURN_S and self._truth.height(key, t) == 2:
                    wall.note_stray(stack.column, 2, t)
            elif not (stack.looks or t - stack.handled_s < 1 or stack.looked_s < stack.handled_s):
                stack.seen_s = stack.looked_s = t
            elif self._dice.choice(self._measured.hidden[self._truth.clearance(arms, key)]):
                stack.touched_s = t
            else:
                stack.weigh(t, self._stacks.next(key, self._truth.height(key, t)))

    def _misread(self, event):
        kind, t, choice = event["event"], event["t"], self._dice.choice
        if kind not in ("throw", "expose", "discard") or self._dice.random() < self._measured.missed(kind):
            return None
        chair = (self._truth.acting.east + SEATS.index(event["by"])) % 4
        if kind == "throw":
            dice = [Spot(0, t, t, chances=choice(self._measured.dice[value])) for value in event["dice"]]
            return read_throw(t, dice, [(chair, 1)])
        if kind == "expose":
            return read_expose(t, SEATS[chair], Spot(0, t, t, chances=choice(self._measured.bonus)))
        return Discard(t, SEATS[chair])


def judged(number, look, measured):
    rng, dice = np.random.default_rng(_FIRST_SEED + number), random.Random(number)
    habits = {habit for habit in HABITS if dice.random() < HABIT_SHARE}
    acting = Acting(rng, Stage(rng, look), ["F1", "3s"], habits, None)
    acting.play()
    pipeline = Pipeline(ActedWatcher(acting, measured, dice), Checker(RULESETS["mcr-thrower-wall"]))
    first_s = next(event["t"] for event in acting.events if event["event"] == "take") - 1
    for frame in range(math.floor(10 * first_s), math.ceil(10 * acting.t) + 10):
        pipeline.step(frame / 10, SimpleNamespace)
    pipeline.finish()
    return habits, pipeline.checker.deals


def run(photos, measured, numbers):
    rng = np.random.default_rng(_FIRST_SEED)
    looks, tally = [random_look(rng, photos) for _ in range(_LOOKS)], Counter()
    reasons = Counter()
    for number in numbers:
        habits, deals = judged(number, looks[number % _LOOKS], measured)
        findings = [f"{finding.rule} at {finding.time_s}" for deal in deals for finding in deal.findings]
        if findings:
            print(
                f"deal {number}, {'+'.join(sorted(habits)) or 'no habit'}: {', '.join(findings)}", flush=True
            )
        is_unverified = [deal.verdict for deal in deals] != ["correct"] and not findings
        tally.update(all=1, alerts=bool(findings), unverified=is_unverified)
        reasons.update(reason for deal in deals for reason in deal.unverified)
        tally.update(plain=not habits, plain_unverified=is_unverified and not habits)
    print("false alerts:", bounded(tally["alerts"], tally["all"]))
    print("unverified:", bounded(tally["unverified"], tally["all"]))
    print("unverified, of those with no habit:", bounded(tally["plain_unverified"], tally["plain"]))
    print("reasons:", dict(reasons.most_common()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("films", type=Path)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--deals", type=int, default=10_000)
    asked = parser.parse_args()
    print(rates := measure(asked.photos, asked.films))
    run(asked.photos, rates, range(asked.first, asked.first + asked.deals))
