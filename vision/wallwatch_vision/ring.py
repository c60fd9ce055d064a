"""The four walls of one deal, and the chairs behind them.

Until East is known, seats are named as if the bottom chair were East; `Telling` renames them.
"""

import itertools
from typing import Any

import numpy as np

from wallwatch_engine.events import Walls
from wallwatch_engine.names import SEATS
from wallwatch_vision.chairs import Chairs
from wallwatch_vision.glance import Glance
from wallwatch_vision.lines import centre_of
from wallwatch_vision.survey import Count
from wallwatch_vision.wall import Wall

_SET = 144
_PUSHED_IN = 4.5
"""Corners of a square may stand this many tile widths open before the walls are not taken for one."""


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
        self._counts = counts[turns:] + counts[:turns]
        self.walls = [Wall(chair, counted, t) for chair, counted in enumerate(self._counts)]

    def as_built(self, t: float) -> Walls:
        heights: dict[str, int | None] = {
            f"{SEATS[wall.chair]}{number}": height
            for wall in self.walls
            for number, height in wall.odd_heights.items()
        }
        stacks: dict[str, int | None] = {
            seat: len(counted.columns) if counted.is_regular else None
            for seat, counted in zip(SEATS, self._counts, strict=True)
        }
        rivals = self._rival_counts(stacks)
        # A tile missing from one stack is surely on another, or the low stack may be a misreading.
        if (
            heights
            and sum(2 * wall.built for wall in self.walls) + sum((h or 2) - 2 for h in heights.values())
            != _SET
        ):
            rivals = (*({**rival, "heights": None} for rival in rivals), {"heights": None})
        return Walls(t, stacks, heights or None, self._is_square(), alternatives=rivals)

    def _rival_counts(self, stacks: dict[str, int | None]) -> tuple[dict[str, Any], ...]:
        """A wall whose count is not the others' must be longer or shorter than they are, too."""
        usual = int(np.median([len(counted.columns) for counted in self._counts]))
        pitches = [counted.pitch for counted in self._counts if len(counted.columns) == usual]
        rival = dict(stacks)
        for seat, counted in zip(SEATS, self._counts, strict=True):
            if stacks[seat] not in (None, usual) and pitches:
                length = counted.line.length / np.mean(pitches)
                if abs(length - usual) < abs(length - len(counted.columns)):
                    rival[seat] = usual
        return () if rival == stacks else ({"stacks": rival},)

    def _is_square(self) -> bool | None:
        """False only if one wall stands well away from both its neighbours, while they meet the fourth."""
        lines = [counted.line for counted in self._counts]
        corners = [
            min(
                abs(end - point)
                for x, y in ((a, b), (b, a))
                for end in (x.start, x.end)
                for point in np.linspace(y.start, y.end, 37)
            )
            / self.pitch
            for a, b in itertools.pairwise([*lines, lines[0]])
        ]
        if max(corners) < _PUSHED_IN:
            return True
        for chair in range(4):
            own, others = (corners[chair - 1], corners[chair]), (corners[chair - 2], corners[chair - 3])
            if min(own) > max(_PUSHED_IN, max(others) + 2.5):
                return False
        return None

    def encloses(self, place: complex, margin: float = 0) -> bool:
        """Whether the place is at least `margin` tile widths inside where the walls were built."""
        return all(counted.line.local(place).imag > margin * self.pitch for counted in self._counts)

    def is_beyond(self, place: complex) -> bool:
        """Whether the place is on the players' side of the walls, and clear of where they were built."""
        offsets = [(counted.line.local(place), counted.line.length) for counted in self._counts]
        distances = [abs(local - min(max(local.real, 0), length)) for local, length in offsets]
        return not self.encloses(place) and min(distances) > 2.2 * self.pitch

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
