"""Reads the walls in one picture."""

from collections.abc import Callable
from functools import partial

import numpy as np

from wallwatch_models.runtime import Picture, side_by_side
from wallwatch_models.stacks import CELLS, Course, Net, Numbers, Places, Reading, read_stacks
from wallwatch_vision.evidence import Profile, Sight
from wallwatch_vision.perception.likeness import are_like, colours
from wallwatch_vision.perception.mapping import Mapped, mapped
from wallwatch_vision.perception.tracing import course_through, traces

Reader = Callable[[Picture], Reading]

_REFINEMENTS, _FAINT = 2, 5.0
_LOOKS = ((1.0, 1.0), (0.96, 0.88), (1.04, 1.12))
"""Each last look's pitch and size, over the course's. What is really there is read alike in all."""
_TILE_AREA = 1.3


def sight_of(picture: Picture, *, is_in_video: bool = False) -> Sight:
    """In video it costs a third as much and is less sure, since more frames will come."""
    chart = mapped(picture, is_quick=is_in_video)
    net: Net = "dealing" if is_in_video else "stacks"
    glance, read = (partial(read_stacks, views=n, net=net) for n in ((1, 2) if is_in_video else (4, 4)))

    def profile_along(trace: Course) -> Profile | None:
        if not (course := _refined(picture, trace, glance, _REFINEMENTS)):
            return None
        profile = _profile(picture, chart, course, _LOOKS[is_in_video:], read)
        # Faint seams show only once the course has their pitch.
        if is_in_video or profile.plainness > _FAINT or not (again := _refined(picture, course, glance, 1)):
            return profile
        return max(profile, _profile(picture, chart, again, _LOOKS, read), key=lambda each: each.plainness)

    profiles = [profile for profile in side_by_side(profile_along, traces(chart)) if profile]
    size = np.median(np.concatenate([p.sizes for p in profiles])) if profiles else max(picture.shape)
    loose, people = (
        chart.scattered(plane, _TILE_AREA * size**2) for plane in (chart.planes.loose, chart.planes.person)
    )
    backs = _backs(picture, profiles, loose)
    return Sight(picture.shape[1], picture.shape[0], profiles, loose, backs, people)


def _backs(picture: Picture, profiles: list[Profile], loose: Places) -> Places:
    """Printing, and the tiles of another table, are loose too."""
    tops = np.concatenate([loose[:0], *(each.places[each.standing * each.ridge > 0.5] for each in profiles)])
    if not len(tops):
        return tops
    return np.asarray(loose[are_like(colours(picture, loose), np.median(colours(picture, tops), 0))])


def _along(reading: Reading) -> Numbers:
    return (np.arange(len(reading.aside)) + 0.5) / CELLS


def _refined(picture: Picture, course: Course, read: Reader, rounds: int) -> Course | None:
    """The course that the wall itself shows, if there may be one."""
    for _ in range(rounds):
        reading = read(course.cut(picture))
        standing = reading.heights[1:4].sum(0).astype(float)
        if (there := standing > 0.3).sum() < CELLS:
            return None
        along = _along(reading)[there]
        pitches = abs(course.at(along + 0.1) - course.at(along - 0.1)) * 5 * reading.pitch[there]
        sizes = np.interp(along, np.arange(len(course.sizes)), course.sizes)
        run = course.knots[-1] - course.knots[0]
        places = course.at(along, reading.aside[there].astype(float))
        course = course_through(places, pitches, sizes, standing[there] ** 2, run / abs(run))
    return course


def _profile(
    picture: Picture, chart: Mapped, course: Course, looks: tuple[tuple[float, float], ...], read: Reader
) -> Profile:
    numbers = np.arange(len(course.knots))
    along = (np.arange(numbers[-1] * CELLS) + 0.5) / CELLS
    heights, phases, asides, walled = [], [], [], []
    for pitch, size in looks:
        knots = np.arange(0, numbers[-1], pitch)
        look = Course(course.at(knots), np.interp(knots, numbers, course.sizes) * size)
        reading = read(look.cut(picture))
        at = _along(reading) * pitch
        heights.append([np.interp(along, at, row) for row in reading.heights])
        # With the steady turning taken out, the phase is smooth enough to interpolate.
        phases.append(
            np.interp(along, at, reading.phase / np.exp(2j * np.pi * at)) * np.exp(2j * np.pi * along)
        )
        asides.append(np.interp(along, at, reading.aside) * size)
        walled.append(np.interp(along, at, reading.walled))
    chances = np.mean(heights, 0)
    places = course.at(along, np.mean(asides, 0) * chances[1:4].sum(0))
    sizes = np.interp(along, numbers, course.sizes)
    return Profile(places, sizes, chances, np.mean(phases, 0), chart.ridge_along(places), np.mean(walled, 0))
