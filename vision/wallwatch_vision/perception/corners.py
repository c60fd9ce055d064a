"""Where two walls meet, a stack belongs to only one of them."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from wallwatch_models.stacks import Places
from wallwatch_vision.evidence import Profile
from wallwatch_vision.perception.chains import Chain

OnTable = Callable[[Places], Places]
"""Gives places in tile widths."""

_WITHIN = 0.5
"""In tile widths: this near to a wall's middle line, a place is surely on its tiles."""
_ACROSS = 0.6
"""The sine of the least angle that makes a corner."""
_SUREST = 0.995


def apart(profiles: Sequence[Profile], chains: Sequence[Chain], on_table: OnTable) -> list[Profile]:
    """The same readings, given that no place is also in one of the `chains` that cross it."""
    return [_apart_from(profile, chains, on_table) for profile in profiles]


def _apart_from(profile: Profile, others: Sequence[Chain], on_table: OnTable) -> Profile:
    places, claimed = on_table(profile.places), np.zeros(len(profile.places))
    for other in others:
        line = on_table(other.profile.places)
        way = (line[-1] - line[0]) / abs(line[-1] - line[0])
        if abs(np.sin(np.angle((places[-1] - places[0]) / way))) > _ACROSS:
            distances = abs(places[:, None] - line)
            is_on = distances.min(1) < _WITHIN
            claimed = np.maximum(claimed, is_on * other.profile.standing[distances.argmin(1)])
    heights = profile.heights.copy()
    heights[1:4] *= 1 - _SUREST * claimed
    return replace(profile, heights=heights / heights.sum(0))
