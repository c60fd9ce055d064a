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

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @cached_property
    def stacks(self) -> tuple[Stack, ...]:
        return tuple(Stack(wall, n + 1) for wall in WALLS for n in range(self.length(wall)))

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        return [(f"{stack}U", f"{stack}L") for stack in self.stacks]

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
        start, pairs = self.index(first), self._pairs
        return [slot for n in range(len(pairs)) for slot in pairs[(start + n * direction) % len(pairs)]]

    def first_of(self, slots: Iterable[str]) -> Stack:
        """The stack at which a run of slots begins, going clockwise."""
        stacks = sorted({stack_of(slot) for slot in slots})
        size = len(self.stacks)
        return min(stacks, key=lambda first: max((self.index(s) - self.index(first)) % size for s in stacks))
