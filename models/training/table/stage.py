"""Where every tile, die and hand is at each moment of an acted deal."""

import bisect
import cmath
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from training.table import raster, things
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
    held_by: int | None = None
    """Then `at` is from that player's fingers."""
    slides_until: float = 0
    """It moves here from its last place, and arrives then."""
    pips: int = 0
    lean: float = 0


class Reach(NamedTuple):
    t: float
    at: complex
    level: float
    grip: float


def _eased(share: float) -> float:
    share = min(1.0, max(0.0, share))
    return share * share * (3 - 2 * share)


class Stage:
    def __init__(self, rng: Generator, look: Look) -> None:
        self.look = look
        self.pieces: list[list[Lie]] = []
        self.faces: dict[int, int] = {}
        self.fixed: list[things.Row] = []
        self.stoops: list[tuple[int, float, float]] = []
        """A chair, and when its player's head leans over the table."""
        self._box = lru_cache(1000)(self._new_box)
        self._seed = int(rng.integers(1 << 30))
        self._rests = [[things.resting(rng, look, chair, side) for side in (1, -1)] for chair in range(4)]
        self._hands = [[Reach(0, *rests[0])] for rests in self._rests]

    def rest_clear_of(self, stacks: list[complex]) -> None:
        """Players draw their resting hands back from the walls."""
        for chair, rests in enumerate(self._rests):
            for side, (at, level, grip) in enumerate(rests):
                while min(abs(at - back * 1j ** (chair + 1) - s) for s in stacks for back in (0, 80)) < 75:
                    at -= 10 * 1j ** (chair + 1)
                rests[side] = at, level, grip
            self._hands[chair] = [Reach(0, *rests[0])]

    def add(self, lie: Lie) -> int:
        self.pieces.append([lie])
        return len(self.pieces) - 1

    def last(self, piece: int) -> Lie:
        return self.pieces[piece][-1]

    def put(self, piece: int, lie: Lie) -> None:
        self.pieces[piece].append(lie)

    def slide(self, piece: int, t: float, until: float, by: complex) -> None:
        self.put(piece, replace(self.last(piece), t=t, at=self.last(piece).at + by, slides_until=until))

    def pick_up(self, piece: int, chair: int, t: float) -> None:
        lie = self.last(piece)
        self.put(piece, replace(lie, t=t, at=lie.at - self.hand(chair, t).at, held_by=chair, slides_until=0))

    def free_at(self, chair: int) -> float:
        """When that player's last visit ends."""
        return self._hands[chair][max(0, len(self._hands[chair]) - 2)].t

    def visit(
        self, chair: int, t: float, stay: float, at: complex, grip: float = 0.7, to: complex | None = None
    ) -> None:
        """The hand arrives at `t`, stays or moves on `to` another place, and then goes back to rest."""
        hand = self._hands[chair]
        if len(hand) > 1 and hand[-1].t > t - 0.45:
            hand.pop()
        elif hand[-1].t < t - 0.45:
            hand.append(hand[-1]._replace(t=t - 0.45))
        level = 2 * self.look.thickness + 35
        hand += [Reach(t, at, level, grip), Reach(t + stay, at if to is None else to, level, grip)]
        hand.append(Reach(t + stay + 0.5, *self._rests[chair][0]))

    def hand(self, chair: int, t: float) -> Reach:
        hand = self._hands[chair]
        index = max(1, bisect.bisect(hand, t, key=lambda reach: reach.t))
        a, b = hand[index - 1], hand[min(index, len(hand) - 1)]
        share = _eased((t - a.t) / max(b.t - a.t, 1e-6))
        rise = min(60.0, abs(b.at - a.at) / 4) * 4 * share * (1 - share)
        level, grip = (x + (y - x) * share for x, y in ((a.level, b.level), (a.grip, b.grip)))
        return Reach(t, a.at + (b.at - a.at) * share, level + rise, grip)

    def scene(self, t: float) -> Scene:
        scene = Scene(list(self.fixed))
        for piece, lies in enumerate(self.pieces):
            index = max(1, bisect.bisect(lies, t, key=lambda lie: lie.t))
            lie, layer = lies[index - 1], scene.boxes
            if lie.held_by is not None:
                hand = self.hand(lie.held_by, t)
                raised = hand.level - 2 * self.look.thickness - 35
                lie, layer = (
                    replace(lie, at=lie.at + hand.at, lift=lie.lift + max(0.0, raised)),
                    scene.carried,
                )
            elif t < lie.slides_until:
                left = (1 - (t - lie.t) / (lie.slides_until - lie.t)) ** 2
                start, spin = lies[index - 2].at, 9 * left * bool(lie.pips)
                lie, layer = (
                    replace(lie, at=lie.at + (start - lie.at) * left, yaw=lie.yaw + spin),
                    scene.carried,
                )
            layer.append(self._box(piece, lie))
        for chair in range(4):
            at, level, grip = self._rests[chair][1]
            hands = [self.hand(chair, t)[1:], (at + cmath.rect(4, 1.3 * t + chair), level, grip)]
            stoop = sum(_eased(min(t - a, b - t) / 0.6) for who, a, b in self.stoops if who == chair) * 330
            scene.limbs += things.person(
                np.random.default_rng([self._seed, chair]), self.look, chair, hands, stoop
            )
        return scene

    def _new_box(self, piece: int, lie: Lie) -> things.Row:
        if lie.pips:
            return things.die(self.look, lie.at, lie.yaw, lie.pips, lie.lift, lie.lean)
        rng = np.random.default_rng([self._seed, 4, piece])
        box = things.tile(rng, self.look, lie.at, lie.yaw, lie.pose, lie.lift)
        box[raster.FACE] = self.faces.get(piece, box[raster.FACE])
        return box
