"""The four walls as one clockwise ring of stacks, with the lengths that were really built."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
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

    def first_of(self, slots: Iterable[str]) -> Stack:
        """The stack at which a run of slots begins, going clockwise."""
        stacks = sorted({stack_of(slot) for slot in slots})
        size = len(self.stacks)
        return min(stacks, key=lambda start: max((self.index(s) - self.index(start)) % size for s in stacks))


@dataclass(frozen=True)
class Line:
    """The broken wall, from head to tail. A set of its tiles is an int, whose bit k is head tile k."""

    ring: Ring
    gap: Stack
    """The stack that the gap follows."""
    direction: int
    """Clockwise (1), as it should be, or counter-clockwise (-1)."""

    @cached_property
    def _bits(self) -> dict[str, int]:
        start = self.ring.index(self.gap) + 1
        stacks = (self.ring.stacks[start:] + self.ring.stacks[:start])[:: self.direction]
        slots = (f"{stack}{layer}" for stack in stacks for layer in "UL")
        return {slot: 1 << k for k, slot in enumerate(slots)}

    @cached_property
    def _slots(self) -> dict[int, str]:
        return {bit: slot for slot, bit in self._bits.items()}

    @cached_property
    def whole(self) -> int:
        return (1 << len(self._bits)) - 1

    def tiles(self, slots: Iterable[str]) -> int:
        return sum(self._bits.get(slot, 0) for slot in slots)

    def slots(self, tiles: int) -> tuple[str, ...]:
        if tiles in self._slots:
            return (self._slots[tiles],)
        return tuple(self._slots[tile] for tile in each(tiles & self.whole))


@lru_cache(maxsize=1024)
def line_from(ring: Ring, gap: Stack, direction: int = 1) -> Line:
    return Line(ring, gap, direction)


def each(tiles: int) -> Iterator[int]:
    """From the head's side."""
    while tiles:
        yield (tile := tiles & -tiles)
        tiles ^= tile


def first(tiles: int, count: int = 1) -> int:
    rest = tiles
    for _ in range(count):
        rest &= rest - 1
    return tiles ^ rest


def last(tiles: int, count: int = 1) -> int:
    """As the tail gives them: of each stack, the upper tile first."""
    rest = tiles
    for _ in range(min(count, tiles.bit_count())):
        rest ^= first(rest & 3 << (rest.bit_length() - 1 & ~1))
    return tiles ^ rest


def before(tiles: int) -> int:
    """Every place on the head's side of the furthest of these."""
    return (1 << tiles.bit_length()) - 1 & ~tiles


def beyond(tiles: int) -> int:
    """Every place that the tail gives sooner than the furthest of these."""
    stack = first(tiles).bit_length() - 1 & ~1
    return (-4 << stack | 1 << stack) & ~tiles
