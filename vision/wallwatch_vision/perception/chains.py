"""Weighs every way of laying stacks along a profile, and so gives the chance of each count."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import msgspec
import numpy as np

from wallwatch_models.stacks import CELLS, HIDDEN, Numbers, Places
from wallwatch_vision.evidence import Profile

_FINER = 4
_STEPS = CELLS * _FINER
"""Places tried for a stack's middle, in each stack's width."""
_SCALES = np.linspace(-0.21, 0.21, 15)
_LEAST_STACKS = 1.5
_CRACK, _FAINT = 0.8, 0.1
_SHOWS, _PLAIN = 5.0, 15.0
"""Sizes of a phase."""


class Likelihoods(msgspec.Struct, frozen=True):
    """Checked by `fitting.walls`. Readings near each other share their errors."""

    seams: float
    """How many independent readings of the phase a stack gives."""
    ends: float
    """And of whether it stands."""
    bare: float
    """And of whether any wall's does."""
    misread: float
    """The chance that a phase is nonsense."""
    aliased: float
    """And, where the seams are faint, that they give one stack more, or one fewer."""
    spacing: float
    """How much one stack's spacing differs from the wall's."""
    scale: float
    """How much the wall's differs from the profile's."""
    seamless: float
    """And how much more, if no seam showed the profile its spacing."""
    length: float
    """How much a wall's length in tile widths differs from its count, for each stack."""


@cache
def shipped_law() -> Likelihoods:
    return msgspec.json.decode(
        (files("wallwatch_vision.perception") / "chains.json").read_bytes(), type=Likelihoods
    )


class Chain(NamedTuple):
    """Stacks side by side, with no gap seen."""

    profile: Profile
    """Its own stretch, and a margin."""
    first: int
    last: int
    """The cells between which it shows."""
    counts: Numbers
    """The chance of each number of stacks."""
    middles: Numbers
    """In cells, for the likeliest count."""

    @property
    def ends(self) -> Places:
        return self.places(np.array([self.first - 0.5, self.last + 0.5]))

    @property
    def shown_middles(self) -> Numbers:
        """Without those that are only supposed, beyond a hidden end."""
        return self.middles[(self.middles > self.first - 1) & (self.middles < self.last + 1)]

    @property
    def plain_middles(self) -> Numbers:
        """The longest run of those whose seams show."""
        phases = (self.profile.phase * self.profile.standing).real
        runs = _stretches(np.interp(self.middles, np.arange(len(phases)), phases) > _SHOWS)
        return max((self.middles[start:stop] for start, stop in runs), key=len, default=self.middles[:0])

    @property
    def presence(self) -> float:
        """The mean chance that a stack stands, where it is not hidden."""
        shown = slice(self.first, self.last + 1)
        return float(self.profile.standing[shown].sum() / (1 - self.profile.heights[HIDDEN, shown]).sum())

    @property
    def ridge(self) -> float:
        return float(np.average(self.profile.ridge, weights=self.profile.standing))

    @property
    def is_partly_hidden(self) -> bool:
        return bool(self.profile.heights[HIDDEN, max(0, self.first - 2) : self.last + 3].max() > 0.5)

    @property
    def heights(self) -> Numbers:
        """A column of chances for each stack that shows."""
        cells = np.arange(len(self.profile.sizes))
        around = self.shown_middles + np.array([[-1], [0], [1]])
        return np.array([np.interp(around, cells, row).mean(0) for row in self.profile.heights])

    def places(self, cells: Numbers) -> Places:
        return np.asarray(np.interp(cells, np.arange(len(self.profile.places)), self.profile.places))


def chains_of(profile: Profile, law: Likelihoods) -> list[Chain]:
    # A stretch that is only hidden is no neighbour: the wall may go on beneath the hand.
    bounds, chains = [run for run in _runs(profile) if profile.standing[slice(*run)].max() > 0.5], []
    for number, (start, stop) in enumerate(bounds):
        shown = start + np.flatnonzero(profile.standing[start:stop] > 0.5)
        if len(shown) >= _LEAST_STACKS * CELLS:
            before = bounds[number - 1][1] if number else 0
            after = bounds[number + 1][0] if number + 1 < len(bounds) else len(profile.sizes)
            part = slice(max(before, start - 2 * CELLS), min(after, stop + 2 * CELLS))
            own = profile.part(part)
            chains.append(Chain(own, shown[0] - part.start, shown[-1] - part.start, *laid(own, law)))
    return chains


def _runs(profile: Profile) -> list[tuple[int, int]]:
    """The stretches that are not bare. One too short or faint to stand alone joins its neighbour."""

    def is_slight(start: int, stop: int) -> bool:
        return stop - start < _LEAST_STACKS * CELLS or profile.heights[0, start:stop].mean() > _FAINT

    runs: list[tuple[int, int]] = []
    for start, stop in _stretches(profile.heights[0] <= 0.5):
        is_near = runs and start - runs[-1][1] < _CRACK * CELLS
        is_joined = is_near and (is_slight(start, stop) or is_slight(*runs[-1]))
        runs.append((runs.pop()[0] if is_joined else start, stop))
    return runs


def _stretches(holds: np.ndarray) -> list[list[int]]:
    """The start and stop of each."""
    return list(np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2).tolist())


def laid(profile: Profile, law: Likelihoods) -> tuple[Numbers, Numbers]:
    """The forward algorithm over the stacks' middles, for each scale that the wall may have."""
    cells = np.arange(len(profile.sizes))
    middles = np.arange(-0.5, len(cells) - 0.5, 1 / _FINER)
    seen = np.exp(_phase_odds(profile, middles, law))
    # What is hidden says nothing: it is as likely with a stack as without.
    hidden = profile.heights[HIDDEN] + 1e-3
    odds = law.ends * np.log((profile.standing + hidden) / (profile.heights[0] + hidden))
    # An end is plainer where no wall stands at all than where the stack may be a neighbour's.
    bare = np.log(np.minimum(1, 2 * (profile.walled + hidden))) * profile.heights[0]
    odds = np.cumsum([0, *odds + law.bare * bare])
    before, upto = (
        np.interp(middles + edge, np.arange(len(odds)) - 0.5, odds) / CELLS
        for edge in (-CELLS / 2, CELLS / 2)
    )
    starts, stops = np.exp(before.min() - before), np.exp(upto - upto.max())
    most = len(cells) // CELLS + 4
    kernels = [_spacings(scale, law) for scale in _SCALES]
    forward = np.array([_forward(starts, seen, kernel, most) for kernel in kernels])
    spread = law.scale + law.seamless / (1 + profile.plainness**2)
    chances = forward @ stops * (1 + (_SCALES[:, None] / spread) ** 2 / 4) ** -2.5 + 1e-300
    counts = np.concatenate([[0], chances.sum(0) / chances.sum()])
    count = counts.argmax()
    best = chances[:, count - 1].argmax()
    # Stripes on the backs can outdo faint seams, all along a wall.
    aliased = law.aliased / (1 + (profile.plainness / _PLAIN) ** 2)
    counts = np.convolve(counts, [aliased, 1 - 2 * aliased, aliased], "same")
    found = [(forward[best, count - 1] * stops).argmax()]
    for before in forward[best, : count - 1][::-1]:
        steps = np.arange(min(len(kernels[best]), found[0] + 1))
        found.insert(0, found[0] - (before[found[0] - steps] * kernels[best][steps]).argmax())
    return counts, middles[found]


def _phase_odds(profile: Profile, middles: Numbers, law: Likelihoods) -> Numbers:
    """The log odds of the phases about each place, were a stack's middle there."""
    offsets = (np.arange(len(profile.phase)) - middles[:, None]) / CELLS
    phase = profile.phase * profile.standing
    phase *= np.minimum(1, 200 / (abs(phase) + 1e-9))
    density = np.exp((phase * np.exp(-2j * np.pi * offsets)).real) / np.i0(abs(phase))
    within = ((0.5 - abs(offsets)) * CELLS + 0.5).clip(0, 1)
    return np.asarray((np.log(law.misread + (1 - law.misread) * density) * within).sum(1) * law.seams / CELLS)


def _spacings(scale: float, law: Likelihoods) -> Numbers:
    """The chance of each step from one middle to the next. Now and then there is a crack."""
    widths = np.arange(2 * _STEPS) / _STEPS / np.exp(scale) - 1
    snug, cracked = np.exp(-0.5 * (widths / law.spacing) ** 2), np.exp(-widths / 0.12) * (widths > -0.1)
    return np.asarray(0.95 * snug / snug.sum() + 0.05 * cracked / cracked.sum())


def _forward(starts: Numbers, seen: Numbers, spacings: Numbers, count: int) -> Numbers:
    rows = [starts * seen]
    while len(rows) < count:
        rows.append(np.convolve(rows[-1], spacings)[: len(seen)] * seen)
    return np.array(rows)
