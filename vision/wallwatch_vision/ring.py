"""The four walls of one deal, and the chairs behind them.

Until East is known, seats are named as if the bottom chair were East; `Telling` renames them.
"""

import itertools

import numpy as np

from wallwatch_vision.chairs import Chairs
from wallwatch_vision.counting import Count
from wallwatch_vision.glance import Glance
from wallwatch_vision.lines import centre_of
from wallwatch_vision.stack import Stack
from wallwatch_vision.wall import Wall


class Ring:
    def __init__(self, t: float, counts: list[Count], chairs: Chairs) -> None:
        self.counted_s = t
        self.face_up: set[str] = set()
        """The slots that have been told to show their faces."""
        self.centre, self.pitch = chairs.centre, chairs.pitch
        turns = max(
            range(4),
            key=lambda k: sum(
                (counts[(k + n) % 4].line.along / (1j * chairs.way_to(n))).real for n in range(4)
            ),
        )
        self.counts = counts[turns:] + counts[:turns]
        self.walls = [Wall(chair, counted, t) for chair, counted in enumerate(self.counts)]

    @property
    def is_counted(self) -> bool:
        """If not, a stack's number may be wrong."""
        return all(wall.is_counted for wall in self.walls)

    def ends(self) -> list[tuple[Wall, Stack]]:
        """The stacks next to those that have gone, round corners too."""
        order = [(wall, stack) for wall in self.walls[::-1] for stack in wall.stacks]
        pairs = itertools.pairwise([*order, order[0]])
        return [a if a[1].height else b for a, b in pairs if bool(a[1].height) != bool(b[1].height)]

    def steps_between(self, one: tuple[int, int], other: tuple[int, int]) -> int:
        """The shorter way round between two stacks, each given by its wall's chair and its number."""
        here, there = (
            number + sum(w.built for w in self.walls[chair + 1 :]) for chair, number in (one, other)
        )
        return min(abs(here - there), sum(wall.built for wall in self.walls) - abs(here - there))

    def encloses(self, place: complex, margin: float = 0) -> bool:
        """Whether the place is at least `margin` tile widths inside where the walls were built."""
        return all(counted.line.local(place).imag > margin * self.pitch for counted in self.counts)

    def is_beyond(self, place: complex) -> bool:
        """Whether the place is on the players' side of the walls, and clear of where they were built."""
        distance = min(counted.line.distance(place) for counted in self.counts)
        return not self.encloses(place) and distance > 2.2 * self.pitch

    def is_near_a_stack(self, place: complex, widths: float) -> bool:
        return any(
            abs(wall.place(stack) - place) < widths * self.pitch
            for wall in self.walls
            for stack in wall.standing
        )


def chairs_around(counts: list[Count], glance: Glance) -> Chairs:
    centre = centre_of([counted.line for counted in counts])
    pitch = float(np.median([counted.pitch for counted in counts]))
    # Walls are often angled, so their turn counts only where the table shows no edges.
    turn = glance.grain(centre, 26 * pitch) + 0.02 * sum(counted.line.along**4 for counted in counts)
    return Chairs(centre, pitch, (turn / abs(turn)) ** 0.25)
