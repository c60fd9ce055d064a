"""The four walls on a stage: built, opened, pushed about and knocked."""

import cmath
import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from training.deals.stage import Lie, Stage
from training.table import layout
from training.table.layout import scatter
from wallwatch_engine.events import Walls
from wallwatch_engine.names import SEATS


class Square:
    def __init__(self, stage: Stage, east: int, built: Walls) -> None:
        self._stage, self._rng, self._look, self._east = stage, stage.rng, stage.look, east
        self.stacks: list[list[list[int]]] = []
        """By chair, from the owner's right: each stack's pieces, the lowest first."""
        for chair, wall in enumerate(self._laid_out(built)):
            self.stacks.append([])
            for number, stack in enumerate(wall, 1):
                height = (built.heights or {}).get(f"{SEATS[(chair - east) % 4]}{number}") or 2
                self.stacks[-1].append([self._add(stack, level) for level in range(height)])

    def _laid_out(self, built: Walls) -> list[layout.Wall]:
        look, counts = self._look, [built.stacks[SEATS[(chair - self._east) % 4]] or 0 for chair in range(4)]

        def drawn() -> list[layout.Wall]:
            walls = layout.built_walls(self._rng, look, counts)
            if built.square is False:
                chair = int(self._rng.integers(4))
                walls[chair] = layout.moved(walls[chair], -5.5j * look.width * 1j**chair)
            return walls

        def overhang(walls: list[layout.Wall]) -> float:
            places = [np.array([stack.at for stack in wall]) for wall in walls]
            corners = sorted(abs(places[n][:, None] - places[n - 1]).min() / look.width for n in range(4))
            reach = max(abs(part).max() for each in places for part in (each.real, each.imag))
            is_plain = corners[2] > 5.5 > corners[1] + 3 if built.square is False else corners[3] < 4
            return max(0.0, reach + 2.8 * look.length - look.half_table) + 1e3 * (not is_plain)

        best = drawn()
        for _ in range(20):
            best = min(best, drawn(), key=overhang) if overhang(best) else best
        return best

    def _add(self, stack: layout.Stack, level: int) -> int:
        astray = complex(self._rng.normal(0, 0.1), self._rng.normal(0, 0.1 + 0.5 * self._look.rough))
        at = stack.at + (astray + stack.slip * (level == 0)) * cmath.rect(1, stack.yaw)
        return self._stage.add(Lie(-9, at, stack.yaw, lift=level * self._look.thickness, is_in_wall=True))

    def chair(self, seat: str) -> int:
        return (self._east + SEATS.index(seat)) % 4

    def piece(self, slot: str) -> int:
        return self.stacks[self.chair(slot[0])][int(slot[1:-1]) - 1][-1 if slot[-1] == "U" else 0]

    def standing(self, chair: int | None = None) -> list[int]:
        walls = self.stacks if chair is None else [self.stacks[chair]]
        pieces = (piece for wall in walls for stack in wall for piece in stack)
        return [piece for piece in pieces if self._stage.last(piece).is_in_wall]

    def places(self) -> list[complex]:
        return [self._stage.last(piece).at for piece in self.standing()]

    def open_gap(self, t: float, by: int, wall: str, after: int) -> float | None:
        """Pushes along whichever side has room. Says when, unless neither has."""
        stacks, stage = self.stacks[self.chair(wall)], self._stage
        if after == len(stacks):
            return None
        sides = [(stacks[after:], -1), (stacks[:after][::-1], 1)]
        for wide in (self._rng.uniform(0.4, 1.4), 0.4):
            for side, way in sides[:: self._rng.choice([1, -1])]:
                apart = [abs(stage.middle(a) - stage.middle(b)) for a, b in pairwise(side)]
                joined = next((n for n, far in enumerate(apart, 1) if far > 1.6 * self._look.width), None)
                pieces = [piece for stack in side[:joined] for piece in stack]
                shift = cmath.rect(wide * way * self._look.width, stage.last(pieces[0]).yaw)
                swing = self._rng.normal(0, 0.05) * (self._rng.random() < 0.3)
                if moved_s := self._move(t, by, pieces, shift, swing, stage.last(pieces[-1]).at):
                    return moved_s
        return None

    def push(self, t: float, chair: int) -> float | None:
        """Its owner pushes a wall forward, or angles it."""
        if not (pieces := self.standing(chair)):
            return None
        shift = complex(self._rng.normal(0, 8), self._rng.uniform(-8, 45)) * 1j**chair
        return self._move(t, chair, pieces, shift, self._rng.normal(0, 0.07), self._stage.middle(pieces))

    def _move(
        self, t: float, by: int, pieces: list[int], shift: complex, turn: float, about: complex
    ) -> float | None:
        stage, look = self._stage, self._look
        lies = {piece: stage.last(piece) for piece in pieces}
        goals = np.array([(lie.at - about) * cmath.rect(1, turn) + about + shift for lie in lies.values()])
        for other in (stage.last(piece) for piece in range(len(stage.pieces)) if piece not in lies):
            local = (other.at - goals) / cmath.rect(1, lies[pieces[0]].yaw)
            across = abs(math.sin(other.yaw - lies[pieces[0]].yaw)) * (look.length - look.width) / 2
            is_hit = (abs(local.real) < look.width + across - 2) & (
                abs(local.imag) < look.length - across - 2
            )
            if is_hit.any() and not other.held_by:
                return None
        ends = [0, -1] if len(pieces) > 16 and self._rng.random() < 0.6 else [0]
        hands = sorted(stage.hands[by], key=lambda hand: abs(hand.rest - goals[0]))
        t = max(t, *(hand.ready_s(lies[pieces[n]].at) for hand, n in zip(hands, ends, strict=False)))
        lasts = self._rng.uniform(0.3, 0.9)
        for hand, n in zip(hands, ends, strict=False):
            hand.visit(t, lasts + 0.2, lies[pieces[n]].at, goals[n], 0.5)
        for (piece, lie), goal in zip(lies.items(), goals, strict=True):
            at = complex(goal) + scatter(self._rng, 0.15)
            stage.put(piece, replace(lie, t=t + 0.1, at=at, yaw=lie.yaw + turn, slides_until=t + 0.1 + lasts))
        return t + lasts

    def set_beside(self, t: float, by: int, piece: int, askew: float) -> float:
        """Lowers an upper tile, or knocks it off."""
        lie, hand = self._stage.last(piece), self._stage.hand_for(by, self._stage.last(piece).at)
        beside = 1j * self._rng.choice([-1, 1]) * self._look.length * self._rng.uniform(1.03, 1.3)
        at = lie.at + (beside + self._rng.normal(0, 3)) * cmath.rect(1, lie.yaw)
        if not layout.spaced([at], 0.98 * self._look.length, self.places()):
            return t
        t = self._stage.pick_up(hand, t, [piece])
        return self._stage.put_down(hand, t, {piece: Lie(0, at, lie.yaw + self._rng.normal(0, askew))})
