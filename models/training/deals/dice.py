"""The dice on a stage: gathered, thrown, spoilt and put aside, or rolled by a machine."""

import cmath
from dataclasses import replace

from training.deals.hands import Hand
from training.deals.square import Square
from training.deals.stage import Lie, Stage
from training.table import layout
from training.table.layout import scatter


class Dice:
    def __init__(self, stage: Stage, square: Square, count: int, is_in_a_machine: bool) -> None:
        self._stage, self._square, self._rng, self._look = stage, square, stage.rng, stage.look
        self._is_in_a_machine = is_in_a_machine
        places = (
            self._landing(count) if is_in_a_machine or self._rng.random() < 0.6 else self._aside(0, count)
        )
        self.pieces = [stage.add(self._lying(-9, at)) for at in places]

    def _lying(self, t: float, at: complex, pips: int = 0) -> Lie:
        return Lie(t, at, self._rng.uniform(0, 7), lift=2, pips=pips or int(self._rng.integers(1, 7)))

    def _landing(self, count: int) -> list[complex]:
        look, stacks = self._look, self._square.places()
        room = max(3 * look.die, min(map(abs, stacks)) - look.length / 2 - look.die)
        room = 2.4 * look.die if self._is_in_a_machine else room
        about = cmath.rect(room * 0.7 * self._rng.random() ** 0.7, self._rng.uniform(0, 7))
        spread = min(room / 2, look.die * self._rng.uniform(1, 5))
        tried = [about + scatter(self._rng, spread * (1 + n / 150)) for n in range(300)]
        return layout.spaced([at for at in tried if abs(at) < room], 1.25 * look.die, [])[:count]

    def _aside(self, chair: int, count: int) -> list[complex]:
        """Side by side in a corner, or near the middle."""
        half = self._look.half_table
        at = complex(half - self._rng.uniform(40, 140), self._rng.uniform(30, 90) - half) * 1j**chair
        at = scatter(self._rng, 45) if self._rng.random() < 0.2 else at
        step = cmath.rect(self._look.die * self._rng.uniform(1.05, 1.5), self._rng.uniform(0, 7))
        return [at + n * step for n in range(count)]

    def _gather(self, t: float, chair: int) -> tuple[Hand, float]:
        stage = self._stage
        on_table = [die for die in self.pieces if abs(stage.last(die).at) < 1000]
        hand = stage.hand_for(chair, stage.middle(on_table))
        for die in on_table:
            is_near = die != on_table[0] and abs(stage.last(die).at - hand.at(t).at) < 45
            t = t if is_near else stage.pick_up(hand, t, [die])
            stage.put(die, replace(stage.last(die), t=t, at=scatter(self._rng, 4), held_by=hand, lift=20))
        return hand, t

    def throw(self, t: float, chair: int, values: tuple[int, ...], is_spoilt: bool) -> float:
        """Says when they come to rest."""
        stage, rng, places = self._stage, self._rng, self._landing(len(values))
        if self._is_in_a_machine:
            t = stage.hand_for(chair, 0).visit(t, 0.3, -2.2j * self._look.width * 1j**chair, grip=0.4) + 0.2
            starts, rolls = [stage.last(die).at for die in self.pieces], rng.uniform(1, 2.5)
        else:
            hand, t = self._gather(t, chair)
            start = places[0] + cmath.rect(rng.uniform(30, 240), rng.normal(0, 0.5)) * -1j * 1j**chair
            for _ in range(rng.choice([0, 0, 1, 3])):
                t = hand.visit(t, 0.05, start - 40j * 1j**chair + scatter(rng, 20), above=40)
            t = hand.visit(t, rng.uniform(0.15, 0.6), start, grip=0.3, above=rng.uniform(0, 50)) + 0.1
            starts, rolls = [start] * len(values), rng.uniform(0.3, 1)
        lies = [self._lying(t + 0.01, at, value) for at, value in zip(places, values, strict=True)]
        if is_spoilt:
            lies[-1] = self._spoilt(lies[-1], chair)
        for die, start, lie in zip(self.pieces, starts, lies, strict=True):
            stage.put(die, replace(lie, t=t, at=start))
            stage.put(die, replace(lie, slides_until=t + rolls * rng.uniform(0.7, 1)))
        return t + rolls

    def _spoilt(self, lie: Lie, chair: int) -> Lie:
        nearest, kind = min(self._square.places(), key=lambda at: abs(at - lie.at)), self._rng.random()
        if kind < 0.4:
            return replace(lie, at=1500j * 1j**chair)
        if kind < 0.55:
            return replace(lie, at=nearest, lift=2 * self._look.thickness)
        at = nearest * (1 - (self._look.length / 2 + 0.7 * self._look.die) / abs(nearest))
        return replace(lie, at=at, yaw=cmath.phase(nearest), lean=self._rng.uniform(0.35, 0.7))

    def put_aside(self, t: float, chair: int) -> float:
        if self._is_in_a_machine:
            return t
        hand, t = self._gather(t, chair)
        places = self._aside(chair, len(self.pieces))
        lies = {die: self._lying(0, at) for die, at in zip(self.pieces, places, strict=True)}
        return self._stage.put_down(hand, t, lies)
