"""Traces thrown dice back, by the glimpses of them as they rolled, to where a hand let them go."""

from collections.abc import Iterable

from wallwatch_vision.evidence import AT_REST, Thing

_UNSEEN_S, _LONGEST_S = 0.45, 1.5
"""Between two glimpses of one roll, and from its first to its last."""
_FASTEST, _SPREAD = 25.0, 2.5
"""In tile widths: how far a die rolls in a second, and how far from its fellows."""


def release_of(place: complex, rested_s: float, dice: Iterable[Thing]) -> tuple[float, complex]:
    """When and where the roll began. With no glimpse, that is when and where they came to lie."""
    trail = [(rested_s, place)]
    glimpses = (die for die in dice if die.is_gone and die.readings < AT_REST and die.chances[-1] < 0.5)
    for die in sorted(glimpses, key=lambda die: -die.first_s):
        is_recent = max(trail[-1][0] - _UNSEEN_S, rested_s - _LONGEST_S) < die.first_s < rested_s
        if is_recent and any(abs(die.place - at) < _SPREAD + _FASTEST * (t - die.first_s) for t, at in trail):
            trail.append((die.first_s, die.place))
    first = [at for t, at in trail if t == trail[-1][0]]
    return trail[-1][0], sum(first) / len(first)
