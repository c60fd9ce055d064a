"""The four walls as one clockwise ring of stacks, with the lengths that were really built."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from wallwatch_engine.names import WALLS, Stack, stack_of


@dataclass(frozen=True)
class Ring:
    lengths: tuple[int, ...]
    """In the order of WALLS."""

    @classmethod
    def of(cls, stacks: Mapping[str, int | None], usual: int) -> Self:
        return cls(tuple(stacks.get(wall) or usual for wall in WALLS))

    @cached_property
    def stacks(self) -> tuple[Stack, ...]:
        return tuple(Stack(wall, n + 1) for wall in WALLS for n in range(self.length(wall)))

    @cached_property
    def _rounds(self) -> dict[int, list[str]]:
        """Every slot, in each direction."""
        return {way: [f"{stack}{layer}" for stack in self.stacks[::way] for layer in "UL"] for way in (1, -1)}

    def length(self, wall: str) -> int:
        return self.lengths[WALLS.index(wall)]

    def index(self, stack: Stack) -> int:
        return sum(self.lengths[: WALLS.index(stack.wall)]) + stack.number - 1

    def step(self, stack: Stack, by: int) -> Stack:
        return self.stacks[(self.index(stack) + by) % len(self.stacks)]

    def count(self, wall: str, total: int) -> Stack:
        """The last of `total` stacks counted from a wall's right end."""
        return self.step(Stack(wall, 1), total - 1)

    def distance(self, start: Stack, end: Stack) -> int:
        """The short way round; clockwise is positive."""
        half = len(self.stacks) // 2
        return (self.index(end) - self.index(start) + half) % len(self.stacks) - half

    def slots(self, first: Stack, direction: int = 1) -> list[str]:
        """Every slot, upper before lower, from `first` clockwise (1) or counter-clockwise (-1)."""
        place = self.index(first) if direction > 0 else -1 - self.index(first)
        start, slots = 2 * (place % len(self.stacks)), self._rounds[direction]
        return slots[start:] + slots[:start]

    def first_of(self, slots: Iterable[str]) -> Stack:
        """The stack at which a run of slots begins, going clockwise."""
        stacks = sorted({stack_of(slot) for slot in slots})
        size = len(self.stacks)
        return min(stacks, key=lambda first: max((self.index(s) - self.index(first)) % size for s in stacks))
