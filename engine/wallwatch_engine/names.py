"""The names of seats, sides, slots and faces, as logs spell them."""

import re
from functools import lru_cache
from typing import NamedTuple

SEATS = ("E", "S", "W", "N")
"""In turn order: counter-clockwise."""
WALLS = ("E", "N", "W", "S")
"""In the order that tiles are taken: clockwise."""
SIDES = ("bottom", "right", "top", "left")
"""Of the upright picture, counter-clockwise."""
NEXT = dict(zip(SEATS, (*SEATS[1:], SEATS[0]), strict=True))
"""The seat to the right, which plays next."""

BONUS_FACES = frozenset({"bonus", *(f"{kind}{n}" for kind in "FS" for n in range(1, 5))})
ORDINARY_FACES = frozenset(
    {*(f"{n}{suit}" for suit in "mps" for n in range(1, 10)), *SEATS, "RD", "GD", "WD"}
)
FACES = tuple(sorted((ORDINARY_FACES | BONUS_FACES) - {"bonus"}))

STACK = re.compile(r"[ESWN][1-9][0-9]?")
SLOT = re.compile(STACK.pattern + "[UL]")


class Stack(NamedTuple):
    wall: str
    number: int
    """From the owner's right, starting at 1."""

    def __str__(self) -> str:
        return f"{self.wall}{self.number}"


@lru_cache(maxsize=1024)
def stack_of(name: str) -> Stack:
    """The stack of a slot such as N10U, or the one named N10."""
    return Stack(name[0], int(name[1:].rstrip("UL")))


def seat_after(seat: str, turns: int = 1) -> str:
    return SEATS[(SEATS.index(seat) + turns) % 4]


def turns_between(seat: str, later: str) -> int:
    return (SEATS.index(later) - SEATS.index(seat)) % 4


def side_after(side: str, turns: int = 1) -> str:
    return SIDES[(SIDES.index(side) + turns) % 4]


def selected_seat(total: int, first: str = "E") -> str:
    """The seat that a throw selects, counting the thrower as 1."""
    return seat_after(first, total - 1)
