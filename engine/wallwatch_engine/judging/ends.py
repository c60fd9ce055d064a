"""The head and the tail of the broken wall."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from wallwatch_engine.judging.copying import Changing
from wallwatch_engine.judging.table import Table
from wallwatch_engine.names import Stack

TAIL_REACH = 16
"""While the wall is long, a tile this close to the tail was meant as a replacement."""


@dataclass
class Ends(Changing):
    table: Table
    first: Stack
    direction: int
    behind_head: set[str] = field(default_factory=set)
    behind_tail: set[str] = field(default_factory=set)
    """Tiles that an end has moved past: drawn unseen, or left by mistake."""

    def from_head(self) -> list[str]:
        return self._left(self.table.ring.slots(self.first, self.direction))

    def from_tail(self) -> list[str]:
        return self._left(self._tail_order())

    def near_tail(self, tiles: Iterable[str]) -> tuple[str, ...]:
        tail = self.from_tail()
        near = self.behind_tail.union(tail[: min(TAIL_REACH, len(tail) // 2)])
        return tuple(slot for slot in tiles if slot in near)

    def are_next_at_tail(self, tiles: Iterable[str], count: int) -> bool:
        return set(tiles) <= {*self.from_tail()[:count], *self.behind_tail}

    def skipped_at_tail(self, tiles: Iterable[str]) -> list[str]:
        return _before(self.from_tail(), set(tiles))

    def skipped_at_head(self, tiles: Iterable[str]) -> list[str]:
        return _before(self.from_head(), set(tiles))

    def put_back(self, tiles: set[str]) -> None:
        """An end that moved on only because of these tiles moves back."""
        orders = self.table.ring.slots(self.first, self.direction), self._tail_order()
        for behind, order in zip((self.behind_head, self.behind_tail), orders, strict=True):
            for slot in tiles:
                n = order.index(slot) if slot in order else 0
                while n and order[n - 1] in behind:
                    n -= 1
                    behind.remove(order[n])

    def _tail_order(self) -> list[str]:
        ring = self.table.ring
        return ring.slots(ring.step(self.first, -self.direction), -self.direction)

    def _left(self, slots: list[str]) -> list[str]:
        out = self.table.gone | self.behind_head | self.behind_tail
        return [slot for slot in slots if slot not in out]


def _before(line: list[str], tiles: set[str]) -> list[str]:
    furthest = max((n for n, slot in enumerate(line) if slot in tiles), default=0)
    return [slot for slot in line[:furthest] if slot not in tiles]
