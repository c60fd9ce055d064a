"""Spoils the hands in saved evidence, so that what is fitted holds for other players and cameras."""

from collections.abc import Iterable, Iterator

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator
from scipy.special import expit

from wallwatch_models.stacks import Numbers, Places
from wallwatch_vision.decoder.gestures import Hands
from wallwatch_vision.evidence import CHAIRS, FAINTEST_HAND, Look

_ASLANT, _WAVER = 0.5, 8
"""The share of deals in which a reach is taken for a neighbour's; and the frames over which that wavers."""


def roughened(looks: list[Look], rng: Generator) -> list[Look]:
    fingers = np.array([look.fingers for look in looks]) + rng.normal(0, 0.4, (4, 1, 2)) @ (1, 1j)
    fingers += rng.normal(0, rng.uniform(0, 0.4), (*fingers.shape, 2)) @ (1, 1j)
    sureness = np.array([look.sureness for look in looks]) * rng.uniform(0.5, 1.1, fingers.shape)
    sureness *= rng.random(fingers.shape) > rng.uniform(0, 0.3) ** 2
    if rng.random() < _ASLANT:
        _give_to_a_neighbour(fingers, sureness, rng)
    rough = zip(looks, fingers, sureness, strict=True)
    return [replace(look, fingers=at, sureness=sure) for look, at, sure in rough][:: rng.choice([1, 1, 1, 2])]


def played(looks: list[Look], rough: Iterable[Look], hands: Hands) -> Iterator[Look]:
    """Gives each of `looks`, once `hands` has had its twin from `rough`, unless that one was dropped."""
    twins = {look.t: look for look in rough}
    for look in looks:
        if look.t in twins:
            hands.add(twins[look.t])
        yield look


def _give_to_a_neighbour(fingers: Places, sureness: Numbers, rng: Generator) -> None:
    """Seen aslant, one player's arm seems to be a neighbour's whenever it reaches far to that side.

    Films show too few such tables, and a tape plays their errors wherever the hand may be.
    """
    own, frames = rng.integers(4), np.arange(len(fingers))
    other, knots = (own + rng.choice([-1, 1])) % 4, np.arange(0, len(frames) + _WAVER, _WAVER)
    toward = 0.7 * (fingers[:, own] * (1 / CHAIRS[other] - 1 / CHAIRS[own])).real
    wavering = np.interp(frames, knots, rng.normal(0, 2.5, len(knots)))[:, None]
    given = sureness[:, own] * expit((toward + wavering - rng.uniform(-2, 10)) / 1.5)
    places, sure = np.hstack([fingers[:, other], fingers[:, own]]), np.hstack([sureness[:, other], given])
    surest = frames[:, None], np.argsort(-sure)[:, :2]
    fingers[:, other], sureness[:, other] = places[surest], sure[surest]
    sureness[:, own] -= given
    sureness *= sureness > FAINTEST_HAND
