"""Where two walls meet, a stack belongs to just one of them."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wallwatch_models.stacks import HIDDEN, Numbers, Places
from wallwatch_vision.evidence import Profile

OnTable = Callable[[Places], Places]
"""Gives places in tile widths."""

_WITHIN = 0.5
"""In tile widths: this near to a wall's middle line, a place is surely on its tiles."""
_ACROSS = 0.6
"""The sine of the least angle that makes a corner."""
_SUREST = 0.995


class _Line(NamedTuple):
    """A profile, on the table."""

    places: Places
    standing: Numbers
    hidden: Numbers

    def is_across(self, other: "_Line") -> bool:
        ways = [line.places[-1] - line.places[0] for line in (self, other)]
        return bool(abs(np.sin(np.angle(ways[0] / ways[1]))) > _ACROSS)

    def is_on(self, other: "_Line") -> np.ndarray:
        return np.asarray(abs(self.places[:, None] - other.places).min(1) < _WITHIN)

    def odds_on(self, other: "_Line") -> float:
        """In logs, that its own stacks stand where the other crosses it."""
        odds = (self.standing + self.hidden + 1e-3) / (1.001 - self.standing)
        return float(np.log(odds[self.is_on(other)]).mean())


def apart(profiles: Sequence[Profile], walls: Sequence[Profile], on_table: OnTable) -> list[Profile]:
    """The same readings, with each place in which one of the `walls` crosses them given to the likelier."""
    lines = [_Line(on_table(wall.places), wall.standing, wall.heights[HIDDEN]) for wall in walls]
    return [_apart_from(profile, lines, on_table) for profile in profiles]


def _apart_from(profile: Profile, others: Sequence[_Line], on_table: OnTable) -> Profile:
    heights = profile.heights.copy()
    own = _Line(on_table(profile.places), profile.standing, profile.heights[HIDDEN])
    for other in itertools.compress(others, map(own.is_across, others)):
        if (is_on := own.is_on(other)).any():
            ours, theirs = own.odds_on(other), other.odds_on(own)
            # If both nets saw something there, the surer has it. Each alone would give it to neither.
            claimed = other.standing[abs(own.places[:, None] - other.places).argmin(1)]
            heights[1:4] *= 1 - _SUREST * is_on * claimed / (1 + np.exp(ours - theirs) * (ours > theirs))
            # And a stack that plainly stands there is one wall's, even if each gives it to the other.
            due = is_on * profile.walled / (1 + np.exp(theirs - ours))
            unowned = (due - own.standing).clip(0, heights[0])
            heights[[0, 2]] += [-unowned, unowned]
    return replace(profile, heights=heights / heights.sum(0))
