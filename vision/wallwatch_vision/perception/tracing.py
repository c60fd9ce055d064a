"""Follows the ridges of a map, and lays a course along each."""

import numpy as np

from wallwatch_models.stacks import Course, Numbers, Places
from wallwatch_vision.perception.mapping import Mapped

_SEED, _RIDGE = 0.3, 0.15
"""Chances at which a trace begins, and goes on. They are low, since each course is then read."""
_WIDEST_GAP, _BEYOND = 3.0, 4
"""In stacks."""
_MOST_TRACES, _MOST_KNOTS = 24, 64


def course_through(
    places: Places, pitches: Numbers, sizes: Numbers, weights: Numbers, way: complex
) -> Course:
    """A gentle arc, spaced as perspective spaces equal stacks, that runs on past both ends."""
    middle = complex(np.average(places, weights=weights))
    pitch = float(np.average(pitches, weights=weights))
    local = (places - middle) / way / pitch
    along, share = local.real, weights / weights.sum()
    powers = np.vander(along, 3, increasing=True)
    # A short trace says little of its own slope and bend.
    arc = np.linalg.solve(powers.T * share @ powers + np.diag([0, 1, 150]), powers.T * share @ local.imag)
    growth = np.clip(share * along @ np.sqrt(pitches / pitch) / (share @ along**2 + 2), -0.06, 0.06)
    ends = np.array([along.min(), along.max()])
    first, last = ends / (1 + growth * ends).clip(0.3) + (-_BEYOND, _BEYOND)
    numbers = np.arange(round(first), round(last) + 1)[:_MOST_KNOTS]
    numbers = numbers[growth * numbers < 0.65]
    nearer = 1 / (1 - growth * numbers)
    knots, within = numbers * nearer, (numbers * nearer).clip(*ends)
    aside = arc[0] + arc[1] * knots + arc[2] * within * (2 * knots - within)
    return Course(middle + (knots + 1j * aside) * way * pitch, np.average(sizes, weights=weights) * nearer)


def traces(mapped: Mapped) -> list[Course]:
    """The plainest first."""
    planes = mapped.planes
    rows, columns = np.nonzero(planes.ridge > _RIDGE)
    places = (columns + 0.5 + 1j * (rows + 0.5)) * mapped.cell - 0.5 - 0.5j
    ridge, runs, pitches, sizes = (
        p[rows, columns] for p in (planes.ridge, planes.run, planes.pitch, planes.size)
    )
    promise, courses = ridge * abs(runs).clip(0, 1), list[Course]()
    while len(courses) < _MOST_TRACES and promise.max(initial=0) > _SEED:
        seed = promise.argmax()
        middle, way = places[seed], np.exp(0.5j * np.angle(runs[seed]))
        for reach in (3, 6, 12, 24, 48):
            local = (places - middle) / way
            is_parallel = (runs / way**2).real > 0.6 * abs(runs)
            is_near = (abs(local.imag) < 0.7 * sizes) & (abs(local.real) < reach * pitches[seed])
            is_near &= is_parallel & (promise > 0)
            is_near[seed] = True
            own = _joined(local.real / pitches[seed], is_near, seed)
            weights = ridge[own].astype(float) ** 2
            middle = np.average(places[own], weights=weights)
            spread = weights @ (places[own] - middle) ** 2 + 2 * weights @ (runs[own] * sizes[own] ** 2)
            way = np.exp(0.5j * np.angle(spread))
        courses.append(course_through(places[own], pitches[own], sizes[own], weights, way))
        is_beside = (abs(local.imag) < 1.1 * sizes) & is_parallel
        promise[is_beside & (local.real >= local.real[own].min()) & (local.real <= local.real[own].max())] = 0
        promise[own] = 0
    return courses


def _joined(along: Numbers, is_near: np.ndarray, seed: np.intp) -> np.ndarray:
    """The indices of those near that no wide gap parts from the seed."""
    near = np.flatnonzero(is_near)
    near = near[along[near].argsort()]
    pieces = np.split(near, np.flatnonzero(np.diff(along[near]) > _WIDEST_GAP) + 1)
    return next(piece for piece in pieces if seed in piece)
