"""Finds and counts the walls in one picture."""

import itertools
from functools import reduce
from typing import NamedTuple

import numpy as np

from wallwatch_models.stacks import CELLS, Numbers, Places
from wallwatch_vision.evidence import Profile, Sight
from wallwatch_vision.geometry.camera import Camera, Fit, Spans, fit_camera
from wallwatch_vision.perception.chains import Chain, Likelihoods, chains_of, shipped_law
from wallwatch_vision.perception.corners import apart

SURE = 0.9
"""The chance from which a count is given."""
_PRESENT = 0.45
"""The product of both nets' chances of a wall that best parts walls from rows and rims, on renders."""
_CRACK = 0.3
"""A wider gap, in tile widths, may be meant: it marks the break, or a dead wall."""
_FARTHEST = 2.3
"""No tile of one picture is more than this many times the usual size."""
_IN_HALVES = 5
"""Stacks."""


class Piece(NamedTuple):
    chain: Chain
    length: float
    """In tile widths, as the other chains' tiles measure it."""
    error: float

    def counts(self, law: Likelihoods) -> Numbers:
        """The seams' chances of each number of stacks, weighed by the length."""
        if self.chain.is_partly_hidden:
            return self.chain.counts
        spread = np.hypot(np.hypot(self.error, law.length * self.length), 0.3)
        misses = (np.arange(len(self.chain.counts)) - self.length) / spread
        counts = self.chain.counts * (1 + misses**2 / 4) ** -2.5
        return np.asarray(counts / counts.sum())


class SeenWall(NamedTuple):
    """Chains in one line, with no more than a crack between them."""

    pieces: list[Piece]
    counts: Numbers
    """The chance of each number of stacks."""

    @classmethod
    def of(cls, pieces: list[Piece], law: Likelihoods) -> "SeenWall":
        return cls(pieces, reduce(np.convolve, (piece.counts(law) for piece in pieces)))

    def uncounted(self) -> "SeenWall":
        """Any count is as likely, from the stacks that show upward."""
        counts = np.arange(len(self.counts)) >= len(self.places)
        return self._replace(counts=counts / counts.sum())

    @property
    def places(self) -> Places:
        """Of each stack's top, in no order."""
        return np.concatenate([chain.places(chain.shown_middles) for chain, _, _ in self.pieces])

    @property
    def heights(self) -> Numbers:
        """A column of chances for each of `places`."""
        return np.concatenate([piece.chain.heights for piece in self.pieces], axis=1)

    @property
    def ends(self) -> Places:
        ends = np.concatenate([piece.chain.ends for piece in self.pieces])
        return np.asarray(ends[list(np.unravel_index(abs(ends[:, None] - ends).argmax(), (len(ends),) * 2))])

    @property
    def is_partly_hidden(self) -> bool:
        return any(piece.chain.is_partly_hidden for piece in self.pieces)

    @property
    def chance(self) -> float:
        """That the stacks which show are all that there are."""
        return float(self.counts[len(self.places)])

    @property
    def stacks(self) -> int | None:
        return len(self.places) if self.chance >= SURE else None


class SeenWalls(NamedTuple):
    walls: list[SeenWall]
    camera: Camera | None


def walls_in(sight: Sight, crack: float = _CRACK) -> SeenWalls:
    """Chains in line are one wall if the gap between them is under `crack`."""
    law = shipped_law()

    def fit(chains: list[Chain], unknown: Chain | None = None, near: Camera | None = None) -> Fit:
        spans = zip(*(_spans(chain, is_counted=chain is not unknown) for chain in chains), strict=True)
        return fit_camera(sight.columns, sight.rows, Spans(*map(np.concatenate, spans)), near)

    if chains := _distinct(sight.profiles, law):
        camera = fit(chains).camera
        chains = _distinct(apart(sight.profiles, [chain.profile for chain in chains], camera.on_table), law)
    if not chains:
        return SeenWalls([], None)
    camera = fit(chains).camera
    pieces = [Piece(chain, *fit(chains, chain, camera).length(chain.ends)) for chain in chains]
    return SeenWalls([SeenWall.of(group, law) for group in _joined(pieces, camera, crack)], camera)


def _distinct(profiles: list[Profile], law: Likelihoods) -> list[Chain]:
    chains = (chain for profile in profiles for chain in chains_of(profile, law))
    kept: list[Chain] = []
    for chain in sorted(chains, key=lambda each: len(each.middles) * each.presence**4, reverse=True):
        size, places = np.median(chain.profile.sizes), chain.places(chain.middles)
        taken = np.concatenate([[np.inf], *(k.profile.places[k.first : k.last + 1] for k in kept)])
        is_new = np.mean(abs(places[:, None] - taken).min(1) < 0.6 * size) < 0.5
        is_in_scale = not kept or 1 / _FARTHEST < size / np.median(kept[0].profile.sizes) < _FARTHEST
        if is_new and is_in_scale and chain.presence * chain.ridge > _PRESENT:
            kept.append(chain)
    return kept


def _spans(chain: Chain, *, is_counted: bool) -> Spans:
    """A chain's two halves. One whose count is in doubt says only what its tiles' shape suggests.

    Its plain stretch is counted all the same, or hands on two walls' ends would put the camera far out.
    """
    middles, doubt = chain.middles, 1 - chain.counts.max()
    if is_counted and doubt > 1 - SURE and len(plain := chain.plain_middles) >= _IN_HALVES:
        middles, doubt = plain, 0
    numbers = np.array([0, len(middles) // 2, len(middles) - 1])
    if len(middles) < _IN_HALVES:
        numbers = numbers[::2]
    cells, lengths = middles[numbers], np.diff(numbers)
    errors = np.hypot(0.006, 0.1 / np.maximum(lengths, 0.5)) + 0.1 * doubt
    if not is_counted or not lengths.all():
        cells = np.linspace(chain.first, chain.last, len(numbers))
        lengths, errors = np.diff(cells) / CELLS, np.full(len(lengths), 0.15)
    sizes = np.interp((cells[1:] + cells[:-1]) / 2, np.arange(len(chain.profile.sizes)), chain.profile.sizes)
    return Spans(chain.places(cells[:-1]), chain.places(cells[1:]), lengths, errors, sizes)


def _joined(pieces: list[Piece], camera: Camera, crack: float) -> list[list[Piece]]:
    def is_continued(a: Piece, b: Piece) -> bool:
        one, other = camera.on_table(a.chain.ends), camera.on_table(b.chain.ends)
        is_in_line = abs(np.sin(np.angle((one[1] - one[0]) / (other[1] - other[0])))) < 0.25
        return bool(is_in_line and abs(one[:, None] - other).min() < crack)

    groups: list[list[Piece]] = []
    for piece in pieces:
        near = [any(is_continued(piece, other) for other in group) for group in groups]
        joined = [piece, *itertools.chain(*itertools.compress(groups, near))]
        groups = [*(group for group, is_near in zip(groups, near, strict=True) if not is_near), joined]
    return groups
