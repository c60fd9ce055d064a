"""Measures how perception errs on films, and prints how far each kind of reading could be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.optimize import minimize

from fitting.films import Film
from fitting.undrawn import Errors, is_in_sight, kind_of, renamed
from training.deals.truth import FPS, KONG, Lying
from wallwatch_engine.events import Throw
from wallwatch_models.stacks import HIDDEN, Numbers, Places
from wallwatch_vision.decoder import stacks
from wallwatch_vision.decoder.likelihoods import Trust
from wallwatch_vision.decoder.open_tiles import bonus_odds, face_odds
from wallwatch_vision.decoder.totals import values_of
from wallwatch_vision.evidence import AT_REST, CHAIRS, TILE_AREA, Thing

_SPELL, _NEAR, _PLAIN_S = 3, 3.0, 1.0


def measured(films: Iterable[Film]) -> list[Errors]:
    """Errors come by the table, so each film's are kept together. What it never showed, the others give."""
    odds: dict[str, list[float]] = defaultdict(list)
    """In logs, for the truth against each thing that it might be taken for."""
    tables = [_errors_of(film, odds) for film in films]
    ideal = Errors.none()
    spells = [
        [spell for table in tables for spell in table.stacks[shows]] or ideal.stacks[shows]
        for shows in range(stacks.ANY)
    ]
    things = {
        kind: [each for table in tables for each in table.things.get(kind, [])] or own
        for kind, own in ideal.things.items()
    }
    for name, true, other in (("presence", 0, 2), ("presence", 2, 0), ("height", 2, 1), ("lone", 1, 2)):
        said = stacks.log_chances(np.array([spell.mean(0) for spell in spells[true]]).T)
        odds[name] += (said[:, true] - said[:, other]).tolist()
    for name, own in odds.items():
        _print_trust(name, np.array(own))
    return [
        Errors(
            table.fingers,
            [own or others for own, others in zip(table.stacks, spells, strict=True)],
            things | table.things,
        )
        for table in tables
    ]


def _errors_of(film: Film, odds: dict[str, list[float]]) -> Errors:
    tapes = [list[Numbers]() for _ in range(stacks.ANY)]
    things: dict[int | str, list[Numbers | None]] = defaultdict(list)
    for shows, spell in _spells(film):
        tapes[shows].append(spell)
    odds["gap"] += _gaps(film)
    for lying, thing in _things(film, odds["face"]):
        kind = kind_of(lying)
        things[kind].append(renamed(thing.chances, lying.shows, -1) if thing else None)
        if thing and isinstance(kind, int):
            values = values_of(thing)
            odds["pips"] += np.log(values[kind - 1] / np.delete(values, kind - 1)).tolist()
        elif thing and kind != KONG:
            odds["bonus"].append(bonus_odds(thing) * (1 if kind == "bonus" else -1))
    return Errors(np.concatenate(list(_fingers(film))), tapes, things)


def _print_trust(name: str, odds: Numbers) -> None:
    """Half an error is added at the surest reading: a cap cannot be higher than the sample can show."""

    def surprise(logs: Numbers) -> float:
        believed = np.sign(odds) * Trust(*np.exp(logs))(abs(odds))
        return float(np.logaddexp(0, -believed).sum() + 0.5 * np.exp(logs[1]) + (logs[0] / 0.5) ** 2 / 2)

    gain, cap = np.exp(minimize(surprise, np.log([1.5, 7]), method="Nelder-Mead").x).round(2).tolist()
    print(f"{name}: {(odds < 0).sum()} of {len(odds)} misread; gain {gain}, cap {cap}")


def _fingers(film: Film) -> Iterator[Places]:
    found, sureness = (
        np.array([look.fingers for look in film.looks]),
        np.array([look.sureness for look in film.looks]),
    )
    hands = np.roll(
        film.place(film.truth.fingers[film.frames], film.truth.levels[film.frames]), film.turns, 1
    )
    is_right = abs(found[..., None] - hands[:, :, None]).min(-1) < _NEAR
    for chair, side in np.ndindex(4, 2):
        true, own = film.truth.fingers[film.frames, chair, side], (chair + film.turns) % 4
        seen, is_anothers = hands[:, own, side], (np.arange(4) != own)[:, None]
        # A neighbour's hand that was rightly found nearby is not this one, put down to the wrong chair.
        misses = abs(found - seen[:, None, None]) + 9 * ((sureness == 0) | (is_anothers & is_right))
        places, sure, miss = (
            np.take_along_axis(each, misses.argmin(2)[..., None], 2)[..., 0]
            for each in (found, sureness, misses)
        )
        rows = np.stack([(places - film.to_table(true)[:, None]) / CHAIRS[own], sure], 1)
        yield np.roll(rows * (miss < _NEAR)[:, None], -own, 2)[abs(seen) < 14]


def _runs(values: np.ndarray) -> Iterator[np.ndarray]:
    runs = np.split(np.arange(len(values)), np.flatnonzero(np.diff(values)) + 1)
    return (run[1:] for run in runs if len(run) > _SPELL and values[run[0]] >= 0)


def _spells(film: Film) -> Iterator[tuple[int, Numbers]]:
    """Each run of frames in which a stack is in sight and stays as it is. A look lasts until the next."""
    count = sum(film.truth.lengths)
    is_tracked = np.array([len(look.places) == count for look in film.looks])
    lasts = np.diff(film.frames, append=film.frames[-1] + 1)[is_tracked]
    readings = np.array([look.stacks for look in film.looks if len(look.places) == count], np.float32)
    for shows, own in zip(
        film.by_stack(film.truth.shows)[is_tracked].T, readings.transpose(2, 0, 1), strict=True
    ):
        for run in _runs(np.where(own[:, : HIDDEN + 1].argmax(1) == HIDDEN, -1, shows)):
            yield shows[run[0]], own[run].repeat(lasts[run], 0)


def _gaps(film: Film) -> Iterator[float]:
    """Only before the first take, where a gap is the break."""
    taken_s = next((each.t for each in film.truth.gestures if each.kind != "throw"), np.inf)
    is_early = np.array(
        [len(look.gaps) == sum(film.truth.lengths) and look.t < taken_s for look in film.looks]
    )
    if is_early.any():
        spacings = abs(np.diff(film.by_stack(film.truth.places)[is_early], append=0)) / film.truth.width
        gaps = np.array([look.gaps for look, early in zip(film.looks, is_early, strict=True) if early])
        for widened, said in zip((spacings - spacings[0]).T, gaps.T, strict=True):
            for run in _runs(np.where(said == 0, -1, 2 * (widened > 0.2) + (said > 0))):
                # A gap that goes unnoticed costs nothing: the first take then shows the break.
                yield from [float(said[run].mean()) * (1 if widened[run[0]] > 0.2 else -1)] * int(
                    widened[run[0]] < 0.2 or said[run[0]] > 0
                )


def _things(film: Film, faces: list[float]) -> Iterator[tuple[Lying, Thing | None]]:
    """Each that lay in sight for a while. Notes in `faces` how real each face that was found seemed."""
    latest = [
        {thing.number: thing for look in film.looks for thing in getattr(look, kind)}
        for kind in ("dice", "faces", "kongs")
    ]
    dice, tiles, kongs = ([thing for thing in each.values() if thing.readings >= AT_REST] for each in latest)
    taken_s = next((each.t for each in film.truth.gestures if each.kind != "throw"), np.inf)
    throws = (event for event in film.truth.report.events if isinstance(event, Throw))
    real, spoilt_s = set(), [throw.t for throw in throws if None in (throw.dice or ())]
    for lying in film.truth.lying:
        kind, stop_s = kind_of(lying), min(lying.stop_s, len(film.truth.shows) / FPS)
        is_die = isinstance(kind, int)
        # A face may lie on the cloth, or on top of a wall.
        places = film.place(lying.at, film.truth.level * np.array([1 / 3] if is_die else [1 / 2, 1]))
        near = [
            thing
            for thing in (dice if is_die else kongs if kind == KONG else tiles)
            if abs(thing.place - places).min() < (0.5 if is_die else 1.5 if kind == KONG else 0.6)
            and lying.rolled_s - 0.5 < thing.first_s < stop_s
            and thing.last_s > lying.start_s
        ]
        real |= {thing.number for thing in near if not is_die and kind != KONG}
        in_sight = is_in_sight(film.truth, lying.at)[round(lying.start_s * FPS) : round(stop_s * FPS)]
        is_aside = is_die and (lying.start_s > taken_s or abs(places[0]) > 11)
        # A cocked die has no value to be misread.
        is_aside |= is_die and any(abs(lying.start_s - t) < 1 for t in spoilt_s)
        is_aside |= kind == "bonus" and not near and _was_veiled(film, lying)
        if film.looks[0].t < lying.start_s and in_sight.sum() > _PLAIN_S * FPS and not is_aside:
            yield lying, min(near, key=lambda t: t.chances[-1] + abs(t.place - places).min(), default=None)
    faces += [face_odds(t) * (1 if t.number in real else -1) for t in tiles]


def _was_veiled(film: Film, lying: Lying) -> bool:
    """A low camera loses more behind an arm than `is_in_sight` says. If perception knew, it did not err."""
    chair = (film.to_table(lying.at) / CHAIRS).real.argmax()
    clear = [look.t for look in film.looks if look.t > lying.start_s and look.veiled[chair] < TILE_AREA]
    return len(clear) < _PLAIN_S * FPS
