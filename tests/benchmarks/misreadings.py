"""Measures how the nets misread: stacks and hands on filmed deals, dice and faces on real photographs.

Misreadings come in runs, so whole runs of looks are kept, to be replayed in order.
"""

import bisect
import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tests.benchmarks.photo_nets import photographs
from training.table.film import act
from wallwatch_device.inputs.video import Video
from wallwatch_device.replay import Pipeline
from wallwatch_engine import RULESETS, Checker
from wallwatch_engine.names import SEATS
from wallwatch_models.faces import BONUS, read_faces
from wallwatch_models.pips import read_pips
from wallwatch_vision.lines import Line
from wallwatch_vision.watcher import Watcher

DIE_PX, TILE_PX = 16, 28
"""About their sizes in 1080p footage."""
_CROWDED, _FOUND, _FARTHEST = 5, 3, 9
"""In tile widths."""


class Slip(NamedTuple):
    """How a found hand differs from the true one. Directions are from the true way home."""

    offset: complex
    home: complex
    colour: tuple


@dataclass
class Misreadings:
    stacks: dict = field(default_factory=lambda: defaultdict(list))
    """By true height: runs of each look's evidence."""
    hands: dict = field(default_factory=lambda: defaultdict(list))
    """By whether another hand is near: runs of slips, with None where no hand was found."""
    hidden: dict = field(default_factory=lambda: defaultdict(list))
    """By whole tile widths from the nearest arm: whether a stack was hidden."""
    events: Counter = field(default_factory=Counter)
    dice: dict = field(default_factory=lambda: defaultdict(list))
    """By true value: the reader's chances."""
    bonus: list = field(default_factory=list)

    def missed(self, kind):
        return 1 - self.events[kind, True] / max(1, self.events[kind, True] + self.events[kind, False])

    def __str__(self):
        def share(flags):
            flags = list(flags)
            return f"{np.mean(flags):.1%} of {len(flags)}"

        looks = ((height, look) for height, runs in self.stacks.items() for run in runs for look in run)
        slips = [slip for runs in self.hands.values() for run in runs for slip in run]
        dice = ((value, row) for value, rows in self.dice.items() for row in rows)
        return "\n".join(
            [
                f"looks at a stack's height wrong: {share(np.argmax(look) != h for h, look in looks)}",
                f"hands not found: {share(slip is None for slip in slips)}",
                f"hands over 45° off: {share(abs(np.angle(s.home)) > np.pi / 4 for s in slips if s)}",
                f"stacks near an arm hidden: {share(f for n in range(3) for f in self.hidden[n])}",
                f"dice wrong: {share(row[:-1].argmax() + 1 != value for value, row in dice)}",
                *(f"{kind}s missed: {self.missed(kind):.1%}" for kind in ("throw", "expose", "discard")),
            ]
        )


class Truth:
    """An acted deal, in millimetres on the table."""

    def __init__(self, acting):
        self.acting, self.width = acting, acting.look.width
        self.chairs = [-1j * (acting.look.half_table + 250) * 1j**chair for chair in range(4)]
        self.dealing = [event["t"] for event in acting.events if event["event"] in ("take", "discard")]
        self.places, self._changes = {}, {}
        for (slot, upper), (_, lower) in acting.built:
            key = (acting.east + SEATS.index(slot[0])) % 4, int(slot[1:-1])
            lies = [acting.stage.pieces[piece] for piece in (upper, lower)]
            self.places[key] = at = lies[1][0].at
            times = sorted({lie.t for own in lies for lie in own})
            latest = [[[lie for lie in own if lie.t <= t][-1] for own in lies] for t in times]
            heights = [
                sum(x.held_by is None and abs(x.at - at) < 0.8 * self.width for x in two) for two in latest
            ]
            self._changes[key] = times, heights

    def height(self, key, t):
        times, heights = self._changes[key]
        return heights[bisect.bisect(times, t) - 1]

    def hands(self, t):
        return [self.acting.stage.hand(chair, t).at for chair in range(4)]

    def is_crowded(self, hands, chair):
        return sum(abs(hands[chair] - other) < _CROWDED * self.width for other in hands) > 1

    def arms(self, hands):
        return [Line(hand, chair) for hand, chair in zip(hands, self.chairs, strict=True)]

    def clearance(self, arms, key):
        return min(_FARTHEST, int(min([arm.distance(self.places[key]) for arm in arms]) / self.width))


def measure(photos, films):
    found = Misreadings()
    for path in sorted(films.glob("*-correct-*.mp4")):
        _measure_film(found, path, *act(int(path.name.split("-")[0]), photos))
    for image, spots, values in photographs(photos / "dice" / "dev", "dice", DIE_PX):
        for row, value in zip(read_pips(image, spots), values, strict=True):
            found.dice[value].append(row)
    for image, spots, faces in photographs(photos / "tiles" / "dev", "tiles", TILE_PX):
        found.bonus += list(read_faces(image, spots[[face in BONUS for face in faces]]))
    return found


def _measure_film(found, path, acting, camera):
    truth, watcher = Truth(acting), Watcher()
    pipeline, looks, slips = Pipeline(watcher, Checker(RULESETS["mcr"])), defaultdict(list), defaultdict(list)
    with Video(path) as video:
        for frame in video.frames():
            is_wanted = watcher.wants(frame.t)
            pipeline.step(frame.t, frame.image)
            following = watcher.following
            is_counted = following and all(wall.built == 18 for wall in following.ring.walls)
            if is_wanted and is_counted and truth.dealing[0] - 1 < frame.t < truth.dealing[-1]:
                _note_stacks(found, looks, truth, following.ring, frame.t)
                _note_hands(slips, truth, camera, following, frame.t)
    pipeline.finish()
    for series in looks.values():
        for height, run in itertools.groupby(series, lambda look: look[0]):
            found.stacks[height].append([evidence for _, evidence in run])
    for series in slips.values():
        usual = np.median([slip.colour for _, slip in series if slip] or [0], axis=0)
        for is_crowded, run in itertools.groupby(series, lambda look: look[0]):
            found.hands[is_crowded].append([s and s._replace(colour=tuple(s.colour - usual)) for _, s in run])
    if looks:
        seen = [event for deal in pipeline.checker.deals for event in deal.events]
        for true, after in itertools.pairwise([*acting.events, {"event": "end"}]):
            same = (e for e in seen if type(e).__name__.lower() == true["event"] and abs(e.t - true["t"]) < 2)
            found.events[true["event"], any(same)] += after["event"] != "void"


def _note_stacks(found, looks, truth, ring, t):
    arms = truth.arms(truth.hands(t))
    for wall in ring.walls:
        for stack in wall.standing if wall.read_s == t else ():
            key = wall.chair, stack.number
            found.hidden[truth.clearance(arms, key)].append(wall.is_hidden(stack))
            if stack.latest and stack.latest.t == t and (stack.looks or t - stack.handled_s < 1):
                looks[key].append((truth.height(key, t), stack.latest.evidence))


def _note_hands(slips, truth, camera, following, t):
    hands, pitch = truth.hands(t), following.ring.pitch
    for chair in range(4):
        _, at, level, _ = truth.acting.stage.hand(chair, t)
        if max(abs(at.real), abs(at.imag)) > truth.acting.look.half_table - 100:
            continue
        pixel = camera.at(at, level - 15)
        way = camera.at(truth.chairs[chair], 150) - pixel
        way /= abs(way)
        near = [hand for hand in following.arms.found if abs(hand.fingers - pixel) < _FOUND * pitch]
        hand = min(near, key=lambda each: abs(each.fingers - pixel), default=None)
        slip = hand and Slip((hand.fingers - pixel) / pitch / way, hand.home / way, np.array(hand.colour))
        slips[chair].append((truth.is_crowded(hands, chair), slip))
