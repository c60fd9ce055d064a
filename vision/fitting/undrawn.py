"""The evidence of an acted deal, never drawn: the truth, as arms would hide it, with measured errors."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from training.deals import casting
from training.deals.truth import FPS, KONG, Lying, Truth, truth_of
from training.table.look import Look as Table
from wallwatch_models.faces import BONUS, FACES, ORDINARY
from wallwatch_models.scene import SIDE, TILE_PX
from wallwatch_models.stacks import HIDDEN, Numbers, Places
from wallwatch_vision import evidence
from wallwatch_vision.evidence import CHAIRS, Built, Layout, Look, Thing

_ARM_MM, _FINGERS_MM, _SHOULDER_MM = 42, 25, 700
_TABLES, _READINGS, _SPACING = 40, 4, 1.5
_BEFORE_A_ROW = (np.arange(-9, 10, _SPACING) - 1j * np.arange(9.5, 19, _SPACING)[:, None]).ravel()
"""The first chair's, in tile widths, as far out as any row may stand."""


class Errors(NamedTuple):
    """Tapes of what perception gave at a table, in order, so that errors keep their runs."""

    fingers: Places
    """For each frame, a hand's offset from its true place and its sureness: for each chair, from its own."""
    stacks: list[list[Numbers]]
    """For each thing that a stack may show, the spells in which it was in sight: a row for each frame."""
    things: dict[int | str, list[Numbers | None]]
    """For each value of a die, `KONG`, "bonus", and "ordinary" as the first face. None was not found."""

    @classmethod
    def none(cls) -> "Errors":
        stacks = np.eye(evidence.LOWERED + 1)[[0, 1, 2, 3, 2, 1]]
        stacks[-2:, -2:] = np.eye(2)
        things: dict[int | str, list[Numbers | None]] = {KONG: [np.array([0.9, 0.1])]}
        things |= {value: [0.994 * np.eye(7)[value - 1] + 1e-3] for value in range(1, 7)}
        things |= {
            kind: [0.98 * np.eye(len(FACES) + 1)[n] + 5e-4] for kind, n in (("ordinary", 0), ("bonus", -2))
        }
        spells = [[np.tile(row, (FPS, 1))] for row in stacks]
        return cls(np.array([[[0, 0, 0, 0], [0.8, 0, 0, 0]]], complex), spells, things)


@cache
def _tables(photos: Path) -> list[Table]:
    return [casting.table_for(np.random.default_rng([15, n]), photos) for n in range(_TABLES)]


def acted(number: int, photos: Path, mistake: str | None = None, turns: int = 1) -> tuple[Truth, Generator]:
    rng = np.random.default_rng([16, number])
    return truth_of(casting.act(rng, _tables(photos)[number % _TABLES], mistake, turns)), rng


def kind_of(lying: Lying) -> int | str:
    return "bonus" if lying.shows in BONUS else "ordinary" if lying.shows in ORDINARY else lying.shows


def renamed(chances: Numbers, shows: int | str, way: int) -> Numbers:
    """An ordinary tile's reading, moved from the first face to that one (1), or back (-1)."""
    if shows not in ORDINARY:
        return chances
    # Neighbours in a suit stay in it. Two of the first suit have no place among the seven honours.
    suit, rank = divmod(ORDINARY.index(shows), 9)
    own = np.roll(np.arange(9 * suit, min(9 * suit + 9, len(ORDINARY))), -rank)
    others = np.setdiff1d(np.arange(len(chances)), own)
    order = np.concatenate([own[:4], others[: 9 - len(own)], own[4:], others[9 - len(own) :]])
    return np.asarray(chances[order.argsort() if way > 0 else order])


def to_table(truth: Truth, places: Places | complex) -> Places:
    """As a survey would lay it: square to the walls."""
    walls = np.split(truth.places[-1 - np.argmax(truth.shows[::-1].all(1))], np.cumsum(truth.lengths)[:-1])
    turn = np.exp(0.25j * np.angle(sum((wall[-1] - wall[0]) ** 4 for wall in walls)))
    return np.asarray(np.conj(places / turn) / truth.width)


def _is_covered(truth: Truth, places: Places) -> np.ndarray:
    """`places` has a row for each frame."""
    fingers = truth.fingers.reshape(len(truth.fingers), 1, 8)
    arms = (np.array([175, -175]) - 1j * _SHOULDER_MM) * 1j ** np.arange(4)[:, None]
    ways = arms.ravel() - fingers
    local = (places[..., None] - fingers) * (abs(ways) / ways)
    return np.asarray(((local.real > -_FINGERS_MM) & (abs(local.imag) < _ARM_MM)).any(-1))


def is_in_sight(truth: Truth, place: complex) -> np.ndarray:
    return np.asarray(~_is_covered(truth, np.full((len(truth.fingers), 1), place))[:, 0])


def _veiled(truth: Truth) -> Numbers:
    """For each frame and chair, how much cloth before the row has been hidden for a second.

    As in `Veils`, a row beyond the scene counts for a tile.
    """
    places = (_BEFORE_A_ROW * 1j ** np.arange(4)[:, None]).ravel() * truth.width
    is_covered = _is_covered(truth, np.tile(places, (len(truth.fingers), 1)))
    is_veiled = sliding_window_view(np.pad(is_covered, ((FPS, 0), (0, 0))), FPS + 1, 0).all(-1)
    rows = np.array(truth.rows) / truth.width
    is_veiled = is_veiled.reshape(len(truth.fingers), 4, -1) & (-_BEFORE_A_ROW.imag < rows[:, None] - 1)
    return np.asarray(is_veiled.sum(-1) * _SPACING**2 + evidence.TILE_AREA * (rows > SIDE / TILE_PX / 2))


def looks_of(truth: Truth, tables: list[Errors], rng: Generator) -> list[Look]:
    """With the errors of one of those tables."""
    errors, (frames, count) = tables[rng.integers(len(tables))], truth.shows.shape
    fingers, sureness = _fingers(truth, errors, rng)
    stacks, places = _stacks(truth, errors, rng), to_table(truth, truth.places)
    first = round(truth.built_s * FPS) + 1
    spacings = abs(np.diff(places, append=0))
    is_seen = stacks[..., 1:HIDDEN].sum(-1) > 0.5
    is_seen &= np.roll(is_seen, -1, 1) & ~np.isin(np.arange(count) + 1, np.cumsum(truth.lengths))
    gaps = np.where(spacings - spacings[first] > 0.3, 5.0, -5.0) * is_seen
    news: list[list[Thing]] = [[] for _ in range(frames)]
    glimpsed = rng.uniform(-0.2, 0.9)  # some cameras blur them all away
    for number, lying in enumerate(truth.lying):
        for frame, thing in _sightings(truth, errors, rng, number, lying, first, glimpsed):
            news[frame].append(thing)
    heights = np.eye(HIDDEN + 1)[np.where(truth.shows[first] > 3, 2, truth.shows[first])]
    walls = (np.split(each, np.cumsum(truth.lengths)[:-1]) for each in (places[first], heights))
    layout = Layout([Built(np.eye(30)[len(at)], at, own.T) for at, own in zip(*walls, strict=True)], turn=0)
    veiled = _veiled(truth)
    return [
        Look(
            n / FPS,
            fingers[n],
            sureness[n],
            layout if n == first else None,
            places[n],
            stacks[n].T,
            gaps[n],
            dice=tuple(thing for thing in news[n] if len(thing.chances) == 7),
            faces=tuple(thing for thing in news[n] if len(thing.chances) > 7),
            kongs=tuple(thing for thing in news[n] if len(thing.chances) < 7),
            veiled=tuple(veiled[n]),
        )
        for n in range(first, frames)
    ]


def _stacks(truth: Truth, errors: Errors, rng: Generator) -> Numbers:
    """Each time that a stack comes into sight or changes, a measured spell is played from its start."""
    shows = np.where(_is_covered(truth, truth.places), -1, truth.shows)
    stacks = np.tile(np.eye(evidence.LOWERED + 1)[HIDDEN], (*shows.shape, 1))
    for column, own in enumerate(shows.T):
        for start, stop in pairwise(np.flatnonzero(np.diff(own, prepend=-2, append=-2)).tolist()):
            # One that runs out is followed by another, or a brief misreading would last.
            while own[stop - 1] >= 0 and start < stop:
                spells = errors.stacks[own[start]]
                spell = spells[rng.integers(len(spells))][: stop - start]
                stacks[start : start + len(spell), column] = spell
                start += len(spell)
    return stacks


def _fingers(truth: Truth, errors: Errors, rng: Generator) -> tuple[Places, Numbers]:
    frames, true = np.arange(len(truth.fingers)), to_table(truth, truth.fingers)
    places, sureness = np.zeros((len(frames), 4, 8), complex), np.zeros((len(frames), 4, 8))
    for n, (chair, side) in enumerate(np.ndindex(4, 2)):
        tape = errors.fingers[(frames + rng.integers(1 << 20)) % len(errors.fingers)]
        offsets, sure = np.roll(tape, chair, 2).swapaxes(0, 1)
        places[..., n], sureness[..., n] = true[:, chair, side, None] + offsets * CHAIRS[chair], sure.real
    sureness *= np.maximum(abs(places.real), abs(places.imag)) < 19.5
    best = np.argsort(-sureness)[..., :2]
    return np.take_along_axis(places, best, -1), np.take_along_axis(sureness, best, -1)


def _sightings(
    truth: Truth, errors: Errors, rng: Generator, number: int, lying: Lying, first: int, glimpsed: float
) -> Iterator[tuple[int, Thing]]:
    """`glimpsed` is the share of frames in which a rolling die is found."""
    kind = kind_of(lying)
    chances = errors.things[kind][rng.integers(len(errors.things[kind]))]
    times, place = np.arange(len(truth.fingers)) / FPS, complex(to_table(truth, lying.at))
    is_clear = is_in_sight(truth, lying.at) & (np.arange(len(times)) >= first)
    shown = np.flatnonzero(is_clear & (times >= lying.start_s) & (times < lying.stop_s)).tolist()
    if chances is None or not shown:
        return
    chances = renamed(chances, lying.shows, 1)
    bare_s = times[is_clear & (times < lying.start_s)].max(initial=-1e3)
    for n in np.flatnonzero((times > max(lying.rolled_s, first / FPS)) & (times < lying.start_s)).tolist():
        left = ((lying.start_s - times[n]) / (lying.start_s - lying.rolled_s)) ** 2
        at = lying.at + (lying.rolled_from - lying.at) * left
        if rng.random() < glimpsed and is_in_sight(truth, at)[n]:
            own = 1000 * (number + 1) + n, complex(to_table(truth, at))
            yield n, Thing(*own, times[n], times[n], bare_s, 1, chances, True)
    for readings, n in enumerate(shown[:_READINGS], 1):
        yield n, Thing(number, place, times[shown[0]], times[n], bare_s, readings, chances)
    for n in np.flatnonzero(is_clear & (times >= lying.stop_s))[:1].tolist():
        yield (
            n,
            Thing(
                number,
                place,
                times[shown[0]],
                times[shown[-1]],
                bare_s,
                min(len(shown), _READINGS),
                chances,
                True,
            ),
        )
