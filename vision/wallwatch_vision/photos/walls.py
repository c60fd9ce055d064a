"""Finds and counts the walls in one photograph."""

from typing import NamedTuple

import numpy as np

from wallwatch_models.stacks import CELLS, Numbers
from wallwatch_vision.chains import Chain, Likelihoods, chains_of, fitted
from wallwatch_vision.evidence import Sight
from wallwatch_vision.geometry import Camera, Fit, Spans, fit_camera

SURE = 0.9
"""The chance from which a count is given."""
_PRESENT = 0.8
_FARTHEST = 2.3
"""No tile of one picture is more than this many times the usual size."""


class SeenWall(NamedTuple):
    chain: Chain
    counts: Numbers
    """The chance of each number of stacks, from its seams and from its length."""

    @property
    def stacks(self) -> int | None:
        count = len(self.chain.middles)
        return count if self.counts[count] >= SURE else None


class SeenWalls(NamedTuple):
    walls: list[SeenWall]
    camera: Camera | None


def walls_in(sight: Sight, law: Likelihoods | None = None) -> SeenWalls:
    law = law or fitted()
    chains = _distinct([chain for profile in sight.profiles for chain in chains_of(profile, law)])
    if not chains:
        return SeenWalls([], None)

    def fit(unknown: Chain | None) -> Fit:
        spans = [_spans(chain, is_counted=chain is not unknown) for chain in chains]
        return fit_camera(sight.columns, sight.rows, Spans(*map(np.concatenate, zip(*spans, strict=True))))

    return SeenWalls([SeenWall(chain, _counts(chain, fit(chain), law)) for chain in chains], fit(None).camera)


def _distinct(chains: list[Chain]) -> list[Chain]:
    kept: list[Chain] = []
    for chain in sorted(chains, key=lambda each: len(each.middles) * each.presence**4, reverse=True):
        size, places = np.median(chain.profile.sizes), chain.places(chain.middles)
        taken = np.concatenate([[np.inf], *(k.profile.places[k.first : k.last + 1] for k in kept)])
        is_new = np.mean(abs(places[:, None] - taken).min(1) < 0.6 * size) < 0.5
        is_in_scale = not kept or 1 / _FARTHEST < size / np.median(kept[0].profile.sizes) < _FARTHEST
        if is_new and is_in_scale and chain.presence > _PRESENT:
            kept.append(chain)
    return kept


def _spans(chain: Chain, *, is_counted: bool) -> Spans:
    """A chain's two halves. One whose count is in doubt says only what its tiles' shape suggests."""
    numbers = np.array([0, len(chain.middles) // 2, len(chain.middles) - 1])
    if len(chain.middles) < 5:
        numbers = numbers[::2]
    cells, lengths = chain.middles[numbers], np.diff(numbers)
    errors = 0.015 + 0.15 / np.maximum(lengths, 0.5) + 0.1 * (1 - chain.counts.max())
    if not is_counted or not lengths.all():
        cells = np.linspace(chain.first, chain.last, len(numbers))
        lengths, errors = np.diff(cells) / CELLS, np.full(len(lengths), 0.15)
    sizes = np.interp((cells[1:] + cells[:-1]) / 2, np.arange(len(chain.profile.sizes)), chain.profile.sizes)
    return Spans(chain.places(cells[:-1]), chain.places(cells[1:]), lengths, errors, sizes)


def _counts(chain: Chain, others: Fit, law: Likelihoods) -> Numbers:
    """The seams' chances, weighed by the wall's length as the other walls' tiles measure it."""
    length, error = others.length(chain.ends)
    numbers = np.arange(len(chain.counts))
    spread = np.hypot(np.hypot(error, law.length * length), 0.3)
    counts = chain.counts * (
        1 if chain.is_partly_hidden else (1 + ((numbers - length) / spread) ** 2 / 4) ** -2.5
    )
    return np.asarray(counts / counts.sum())
