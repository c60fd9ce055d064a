"""Where every tile, die and hand is at each moment of an acted deal."""

import bisect
import cmath
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from training.deals.hands import GRIP_MM, Hand, Manner, eased
from training.table import raster, things
from training.table.layout import scatter
from training.table.look import Look
from training.table.render import Scene


@dataclass(frozen=True)
class Lie:
    """How a tile or die lies, from the moment `t`."""

    t: float
    at: complex
    yaw: float
    pose: things.Pose = "down"
    lift: float = 0
    held_by: Hand | None = None
    """Then `at` is from its fingers."""
    slides_until: float = 0
    """It moves here from its last place, and arrives then."""
    pips: int = 0
    lean: float = 0
    is_in_wall: bool = False


class Stage:
    def __init__(self, rng: Generator, look: Look, liveliness: float) -> None:
        self.rng, self.look = rng, look
        self.pieces: list[list[Lie]] = []
        self.faces: dict[int, int] = {}
        self.fixed: list[things.Row] = []
        self.stoops: list[tuple[int, float, float, float]] = []
        """A chair, when its player's head leans over the table, and how far."""
        self.manners = [Manner.drawn(rng, liveliness) for _ in range(4)]
        self.hands = [
            [Hand(rng, look, chair, side, manner) for side in (1, -1)]
            for chair, manner in enumerate(self.manners)
        ]
        self._box = lru_cache(1000)(self._new_box)
        self._seed = int(rng.integers(1 << 30))

    def add(self, lie: Lie) -> int:
        self.pieces.append([lie])
        return len(self.pieces) - 1

    def last(self, piece: int) -> Lie:
        return self.pieces[piece][-1]

    def middle(self, pieces: list[int]) -> complex:
        return sum(self.last(piece).at for piece in pieces) / len(pieces)

    def put(self, piece: int, lie: Lie) -> None:
        self.pieces[piece].append(replace(lie, t=max(lie.t, self.last(piece).t)))

    def hand_for(self, chair: int, at: complex) -> Hand:
        manner, hands = self.manners[chair], self.hands[chair]
        if self.rng.random() < manner.either:
            return min(hands, key=lambda hand: abs(hand.rest - at))
        return hands[manner.favoured]

    def pick_up(self, hand: Hand, t: float, pieces: list[int]) -> float:
        """The hand arrives at `t` or later. Says when the pieces leave."""
        at = self.middle(pieces) + scatter(self.rng, 5)
        dwell = hand.manner.dwell * self.rng.uniform(0.7, 1.6)
        t = hand.visit(t, dwell, at) + 0.85 * dwell
        for piece in pieces:
            lie = self.last(piece)
            self.put(piece, replace(lie, t=t, at=lie.at - at, held_by=hand, slides_until=0, is_in_wall=False))
        return t

    def put_down(self, hand: Hand, t: float, lies: dict[int, Lie]) -> float:
        """Says when the pieces land."""
        at = sum(lie.at for lie in lies.values()) / len(lies)
        dwell = hand.manner.dwell * self.rng.uniform(0.6, 1.4)
        t = hand.visit(t, dwell, at + scatter(self.rng, 5), above=-self.look.thickness / 2) + 0.5 * dwell
        for piece, lie in lies.items():
            self.put(piece, replace(lie, t=t, slides_until=0))
        return t

    def lie(self, piece: int, t: float) -> Lie:
        """In the table's own terms, even if it is held or moving."""
        lies = self.pieces[piece]
        index = max(1, bisect.bisect(lies, t, key=lambda lie: lie.t))
        lie = lies[index - 1]
        if lie.held_by:
            hand = lie.held_by.at(t)
            raised = max(0.0, hand.level - 2 * self.look.thickness - GRIP_MM)
            return replace(lie, at=lie.at + hand.at, lift=lie.lift + raised)
        if t < lie.slides_until:
            share, start = (t - lie.t) / (lie.slides_until - lie.t), lies[index - 2]
            left = (1 - share) ** 2 if lie.pips else 1 - eased(share)
            yaw = lie.yaw + left * (9 if lie.pips else start.yaw - lie.yaw)
            pips = lie.pips and 1 + (lie.pips - 1 + int(left * 30)) % 6
            return replace(lie, at=lie.at + (start.at - lie.at) * left, yaw=yaw, pips=pips)
        return lie

    def scene(self, t: float) -> Scene:
        scene = Scene(list(self.fixed), self.limbs(t))
        for piece in range(len(self.pieces)):
            lie = self.lie(piece, t)
            (scene.carried if self.is_carried(lie, t) else scene.boxes).append(self._box(piece, lie))
        return scene

    @staticmethod
    def is_carried(lie: Lie, t: float) -> bool:
        return bool(lie.held_by or (lie.pips and t < lie.slides_until))

    def limbs(self, t: float) -> list[things.Row]:
        limbs = []
        for chair, hands in enumerate(self.hands):
            stoops = (far * eased(min(t - a, b - t) / 0.6) for who, a, b, far in self.stoops if who == chair)
            reaches = [hand.at(t) for hand in hands]
            held = [(at + cmath.rect(2, 1.3 * t + chair), level, grip) for _, at, level, grip in reaches]
            own = np.random.default_rng([self._seed, chair])
            limbs += things.person(own, self.look, chair, held, max(stoops, default=0))
        return limbs

    def _new_box(self, piece: int, lie: Lie) -> things.Row:
        if lie.pips:
            return things.die(self.look, lie.at, lie.yaw, lie.pips, lie.lift, lie.lean)
        rng = np.random.default_rng([self._seed, 4, piece])
        box = things.tile(rng, self.look, lie.at, lie.yaw, lie.pose, lie.lift)
        box[raster.FACE] = self.faces.get(piece, box[raster.FACE])
        return box
