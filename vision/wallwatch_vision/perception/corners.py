"""Where two walls meet, a stack belongs to only one of them."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wallwatch_models.stacks import CELLS, Numbers, Places
from wallwatch_vision.evidence import Profile
from wallwatch_vision.perception.chains import Chain

OnTable = Callable[[Places], Places]
"""Gives places in tile widths."""

_WITHIN, _HALF = 0.5, 0.68
"""In tile widths from a wall's middle line: what is surely on its tiles, and where they end."""
_ACROSS = 0.6
"""The sine of the least angle that makes a corner."""
_SUREST, _PLAIN = 0.995, 0.7
_SNUG, _FLUSH = 0.13, 0.2
"""How far a seam strays from the side that it butts on, or is flush with."""


class _End(NamedTuple):
    """The last few stacks of a chain, on the table."""

    chain: Chain
    places: Places
    """Of each cell of its profile."""
    tip: complex
    middle: complex
    """Of a stack, as the seams short of the corner place it."""
    step: complex
    """From one stack to the next, toward the tip."""
    plainness: float
    """Of those seams, from 0 to 1."""

    def aside(self, places: Places | complex) -> Numbers:
        return np.asarray(((places - self.middle) / self.step).imag * abs(self.step))

    def reach(self, other: "_End") -> float:
        """In its own stacks, from its `middle` to the other's middle line."""
        return float(
            other.aside(self.middle) / (other.aside(self.middle) - other.aside(self.middle + self.step))
        )

    def short_of(self, other: "_End") -> float:
        return self.reach(other) - ((self.tip - self.middle) / self.step).real

    def owning(self, other: "_End") -> float:
        """The log odds that the corner is its own. If not, one of its seams lies against the other's side."""
        near, far = (self.reach(other) + half - 0.5 for half in (-_HALF, _HALF))
        butting, flush = 0.05 + 0.95 * _at_a_seam(near - 0.04, _SNUG), 0.6 + 0.4 * _at_a_seam(far, _FLUSH)
        standing = self.standing(other).clip(1e-3, 0.999)
        read = np.log(standing / (1 - standing)).sum() / CELLS
        return float(self.plainness * np.log(flush / butting) + read / 2)

    def standing(self, other: "_End") -> Numbers:
        """As the net read it in the corner."""
        return np.asarray(self.chain.profile.standing[abs(other.aside(self.places)) < _WITHIN])


def apart(profiles: Sequence[Profile], chains: Sequence[Chain], on_table: OnTable) -> list[Profile]:
    """The same readings, given that no place is in two of the `chains`, and that a closed corner is in one."""
    ends = [end for chain in chains for end in _ends(chain, on_table)]
    closed = []
    for one, other in itertools.combinations(ends, 2):
        if _is_closed(one, other):
            chance = 1 / (1 + np.exp(other.owning(one) - one.owning(other)))
            read = one.standing(other).max(initial=0) - other.standing(one).max(initial=0)
            if read * np.sign(chance - 0.5) < _PLAIN:
                closed += [(one, other, chance), (other, one, 1 - chance)]
    return [_apart_from(profile, chains, closed, on_table) for profile in profiles]


def _ends(chain: Chain, on_table: OnTable) -> Iterator[_End]:
    if len(chain.shown_middles) < 8:
        return
    for tip, cells in zip(chain.ends, (chain.shown_middles[7:1:-1], chain.shown_middles[-8:-2]), strict=True):
        step, middle = np.polyfit(np.arange(-5, 1), on_table(chain.places(cells)), 1)
        plainness = abs(chain.profile.phase[cells.round().astype(int)]).mean()
        places = on_table(np.append(chain.profile.places, tip))
        yield _End(chain, places[:-1], places[-1], middle, step, plainness**2 / (plainness**2 + 4))


def _at_a_seam(stacks: float, spread: float) -> float:
    return float(np.exp(-0.5 * ((stacks - round(stacks)) / spread) ** 2) / (spread * np.sqrt(2 * np.pi)))


def _is_across(one: complex, other: complex) -> bool:
    return bool(abs(np.sin(np.angle(one / other))) > _ACROSS)


def _is_closed(one: _End, other: _End) -> bool:
    """Both reach the corner, something stands in it, and neither runs on past."""
    if not _is_across(one.step, other.step):
        return False
    first, second = sorted([one.short_of(other), other.short_of(one)])
    return -_HALF - 0.5 < first < 0.1 and second < _HALF + 0.25


def _apart_from(
    profile: Profile, others: Sequence[Chain], closed: list[tuple[_End, _End, float]], on_table: OnTable
) -> Profile:
    places, claimed = on_table(profile.places), np.zeros(len(profile.places))
    way = places[-1] - places[0]
    for other in others:
        line = on_table(other.profile.places)
        if _is_across(way, line[-1] - line[0]):
            distances = abs(places[:, None] - line)
            is_on = distances.min(1) < _WITHIN
            claimed = np.maximum(claimed, is_on * other.profile.standing[distances.argmin(1)])
    heights = profile.heights.copy()
    heights[1:4] *= 1 - _SUREST * claimed
    for own, crossing, chance in closed:
        if not _is_across(way, own.step):
            is_in = (abs(crossing.aside(places)) < _HALF) & (abs(own.aside(places)) < _HALF)
            heights[:4, is_in] = np.outer([1 - chance, 0, chance, 0], profile.heights[:4, is_in].sum(0))
    return replace(profile, heights=heights / heights.sum(0))
