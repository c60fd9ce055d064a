"""Fits whether a face is new, on films alone: an undrawn deal shows no printing, echo or old tile."""

from collections import Counter

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator
from scipy.optimize import minimize

from fitting.films import Film
from fitting.gestures import Pairs
from fitting.roughening import played, roughened
from training.deals.truth import KONG, Lying, Truth
from wallwatch_models.faces import FACES
from wallwatch_models.stacks import Numbers
from wallwatch_vision.decoder.gestures import Hands
from wallwatch_vision.decoder.layings import Layings
from wallwatch_vision.decoder.likelihoods import Likelihoods, Net
from wallwatch_vision.decoder.open_tiles import Tile

_NEAR, _ASTRAY, _TIDIED_S, _WINNING = 0.9, 4.0, 4.0, 5
_HANDLESS = 0.06
"""The share of spells in which no hand is found. Real hands will not all lay tiles as the actor's do."""
_SPELL, _REPEATS, _SHRINKING = 25, 2, 0.3


def fitted(law: Likelihoods, films: list[Film]) -> Likelihoods:
    """False tiles are too few for hidden layers, which then call new what no film has shown."""
    rng = np.random.default_rng(0)
    pairs = [pair for film in films for _ in range(_REPEATS) for pair in _examples(film, law, rng)]
    features, labels = (np.concatenate(each) for each in zip(*pairs, strict=True))
    signed = np.column_stack([features, np.ones(len(labels))]) * (2 * labels[:, None] - 1)

    def surprise(weights: Numbers) -> float:
        return float(np.logaddexp(0, -signed @ weights).sum() + _SHRINKING * weights @ weights)

    best = minimize(surprise, np.zeros(signed.shape[1]))
    print(f"newness: {np.bincount(labels).tolist()} examples, loss {best.fun / len(labels):.3f}")
    return replace(law, newness=Net([best.x[:, None].round(3).tolist()]))


def _examples(film: Film, law: Likelihoods, rng: Generator) -> Pairs:
    """Each tile as it was first weighed, and last."""
    hands, layout = Hands(), [look.layout for look in film.looks if look.layout][-1]
    layings, first, last = Layings(hands, layout), dict[Tile, Numbers](), dict[Tile, Numbers]()
    is_handless = rng.random(len(film.looks) // _SPELL + 1) < _HANDLESS
    looks = [look for look in film.looks if len(look.places) == sum(film.truth.lengths)]
    rough = (
        replace(look, sureness=look.sureness * ~is_handless[n // _SPELL])
        for n, look in enumerate(roughened(looks, rng))
    )
    for look in played(looks, rough, hands):
        for laying in (laying for laying in layings.see(look) if not laying.is_face_down):
            last |= {each.tile: np.array(each.features) for each in layings.sightings(laying, law)}
            first = last | first
    laid = _laid(film.truth)
    found = _found(film, laid, list(first), _NEAR)
    # A swaying camera puts the truth's places out, so nothing is known of a tile beside one that is missed.
    missed = [lyings for n, lyings in enumerate(laid) if n not in found]
    unknown = _found(film, missed, [tile for tile in first if tile not in found.values()], _ASTRAY).values()
    return [
        (np.array([first[tile], last[tile]]), np.full(2, int(tile in found.values())))
        for tile in first
        if tile not in unknown
    ]


def _laid(truth: Truth) -> list[list[Lying]]:
    """Each tile that a player laid open: where, and where it was tidied to at once."""
    faces = [lying for lying in truth.lying if isinstance(lying.shows, str) and lying.shows != KONG]
    laid_s = {gesture.t for gesture in truth.gestures if gesture.kind == "lay"}
    laid_s |= {t for t, tiles in Counter(lying.start_s for lying in faces).items() if tiles > _WINNING}
    moved = [lying for lying in faces if lying.start_s not in laid_s]
    return [
        [own, *(m for m in moved if m.shows == own.shows and 0 < m.start_s - own.start_s < _TIDIED_S)]
        for own in faces
        if own.start_s in laid_s and own.start_s < truth.seconds
    ]


def _found(film: Film, laid: list[list[Lying]], tiles: list[Tile], reach: float) -> dict[int, Tile]:
    """One for each that was laid: the nearest, the first and the most like it."""
    fits = []
    for n, lyings in enumerate(laid):
        for lying in lyings:
            place = film.place(lying.at, film.truth.level / 2)
            for m, thing in enumerate(tile.first for tile in tiles):
                apart, late_s = abs(thing.place - place), thing.first_s - lyings[0].start_s
                if apart < reach and lying.start_s - 0.3 < thing.first_s < lying.stop_s + 0.2:
                    likeness = thing.chances[FACES.index(str(lying.shows))] - thing.chances[-1]
                    fits.append((apart + min(late_s / 5, 1) - likeness, n, m))
    found: dict[int, Tile] = {}
    for _, n, m in sorted(fits):
        if tiles[m] not in found.values():
            found.setdefault(n, tiles[m])
    return found
