"""The evidence that built walls would give through a pinhole camera, with no net in between."""

import numpy as np

from wallwatch_models.stacks import CELLS, HIDDEN
from wallwatch_vision.evidence import Profile, Sight

COLUMNS, ROWS, FOCAL, REACH = 1280, 960, 1100, 36


def profile(
    stacks, side, tilt=0.7, *, heights=None, plainness=30, stretch=1.0, out=10.5, turn=0.0, ridge=0.9
):
    """`side` counts anticlockwise from the bottom, and `heights` maps stacks, from 1 on the right, to theirs.

    `stretch` is how far the profile misjudges the spacing.
    """
    along = np.arange(-4, stacks + 4, stretch / CELLS) + 0.5 / CELLS
    table = (stacks / 2 - along + 1j * out) * (-1j) ** side * np.exp(1j * turn)
    places, sizes = seen_at(table, tilt)
    own = [(heights or {}).get(n, 2 * (0 < n <= stacks)) for n in np.ceil(along).astype(int)]
    chances = np.eye(HIDDEN + 1)[own].T * 0.9995 + 0.0001
    phase = plainness * np.exp(2j * np.pi * (along - 0.5))
    return Profile(places, sizes, chances, phase, np.full(len(along), ridge), chances[1:HIDDEN].sum(0))


def seen_at(table, tilt=0.7):
    """Where places on the table show, and the width of a tile there."""
    sizes = FOCAL / (REACH - table.imag * np.sin(tilt))
    return complex(COLUMNS, ROWS) / 2 + (table.real + 1j * table.imag * np.cos(tilt)) * sizes, sizes


def sight(*profiles, loose=(), backs=(), people=()):
    """All but the profiles are places on the table."""
    others = (seen_at(np.array(each, complex))[0] for each in ([*loose, *backs], backs, people))
    return Sight(COLUMNS, ROWS, list(profiles), *others)


def square(counts=(18, 18, 18, 18), **view):
    return [profile(count, side, **view) for side, count in enumerate(counts)]
