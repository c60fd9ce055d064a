"""Where face-up tiles go: discards in rows or scattered, and melds and bonus tiles by their owner."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from training.deals.stage import Lie, Stage
from training.table.layout import scatter

_IN_A_ROW, _FIRST_ROW = 6, 3.9
"""Tiles; and tile widths from the middle."""


class OpenTiles:
    def __init__(self, stage: Stage, row_y: list[float], is_tidy: bool) -> None:
        self._stage, self._rng, self._look, self._row_y = stage, stage.rng, stage.look, row_y
        self._is_tidy = is_tidy
        self.rivers: list[list[int]] = [[], [], [], []]
        self.melds: list[list[list[int]]] = [[], [], [], []]
        """By chair. A bonus tile counts as one."""

    def discard(self, chair: int, is_sideways: bool) -> Lie:
        look, rng, yaw = self._look, self._rng, (chair + is_sideways) * math.pi / 2
        row, column = divmod(len(self.rivers[chair]), _IN_A_ROW)
        at = complex(-2.9 * look.width, -_FIRST_ROW * look.width - 1.06 * row * look.length) * 1j**chair
        if column:
            last = self._stage.last(self.rivers[chair][-1])
            wide = is_sideways or abs(math.sin(last.yaw - chair * math.pi / 2)) > 0.7
            at = last.at + (1.06 + 0.2 * wide) * look.width * 1j**chair
        if self._is_tidy and self._is_free([at], 0.95 * look.width):
            return Lie(0, at + scatter(rng, 0.6), yaw + rng.normal(0, 0.03), "up")
        tried = (complex(rng.normal(0, 2.5 + n / 100), rng.uniform(-8, -1)) for n in range(400))
        at = self._first_free((each * look.width * 1j**chair for each in tried), 0, 1)
        return Lie(0, at, yaw + rng.normal(0, rng.choice([0.03, 0.25, 0.6])), "up")

    def meld(self, chair: int, count: int) -> list[Lie]:
        """Between the player's row and the walls, or at the row's end."""
        look, rng, step = self._look, self._rng, 1.02 * self._look.width * 1j**chair
        y = self._row_y[chair] + rng.uniform(1.2, 2.2) * look.length
        tried = [complex(x * look.width, y) * 1j**chair for x in rng.uniform(-11, 8, 60)]
        tried += [complex(x * look.width, self._row_y[chair]) * 1j**chair for x in (9.5, -13, 11, -11)]
        at, yaw = self._first_free(tried, step, count), chair * math.pi / 2
        if self.melds[chair] and rng.random() < 0.6:
            beside = self._stage.last(self.melds[chair][-1][-1]).at + rng.choice([1, 1.4]) * step
            is_free = self._is_free(beside + step * np.arange(count), abs(step) - 2)
            at = beside if is_free and (beside / step).real + count < 12 else at
        return [Lie(0, at + n * step, yaw + rng.normal(0, 0.03), "up") for n in range(count)]

    def added(self, pung: list[int]) -> Lie:
        lie = self._stage.last(pung[1])
        return replace(lie, at=lie.at + 1.02j * self._look.length * np.exp(1j * lie.yaw))

    def tidied(self, chair: int) -> dict[int, Lie]:
        """The latest few discards, nudged as one."""
        pieces, shift = self.rivers[chair][-3:], scatter(self._rng, 0.4 * self._look.width)
        lies = {piece: replace(lie := self._stage.last(piece), at=lie.at + shift) for piece in pieces}
        is_free = self._is_free([lie.at for lie in lies.values()], 1.05 * self._look.width, but=pieces)
        return lies if is_free else {}

    def _first_free(self, tried: Iterable[complex], step: complex, count: int) -> complex:
        for at in tried:
            if self._is_free(at + step * np.arange(count), 1.1 * self._look.length):
                break
        return at

    def _is_free(self, places: Iterable[complex], distance: float, but: Iterable[int] = ()) -> bool:
        lies = (self._stage.last(piece) for piece in set(range(len(self._stage.pieces))).difference(but))
        taken = np.array([lie.at for lie in lies if not lie.held_by and lie.pose != "standing"])
        return all(abs(taken - at).min(initial=1e9) >= distance for at in places)
