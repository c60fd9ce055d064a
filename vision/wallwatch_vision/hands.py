"""Finds each hand in a glance, and the way its forearm leads."""

import cmath

import cv2
import numpy as np
from numpy.typing import NDArray

from wallwatch_models.runtime import Floats
from wallwatch_vision.glance import Glance, Places

_WAYS = np.exp(2j * np.pi * np.arange(48) / 48)
_FOREARM = np.arange(1.5, 17, 0.6)
"""Tile widths from the middle of a hand."""
_OUT_OF_SIGHT = 0.95
_LONG = 10
_LARGE = 20
"""In square tile widths."""


def find_hands(glance: Glance, pitch: float) -> list[tuple[complex, complex, bool]]:
    """The fingers of each hand, the direction from them to the elbow, and whether the forearm shows."""
    reading = glance.reading
    is_hand = reading.hand > 0.5
    labels = cv2.connectedComponents(is_hand.astype(np.uint8), connectivity=4)[1]
    places, blobs = glance.places(is_hand), labels[is_hand]
    homes = reading.home[0][is_hand] + 1j * reading.home[1][is_hand]
    square = (pitch / glance.cell) ** 2
    found = []
    for blob in np.flatnonzero(np.bincount(blobs) > 2.5 * square):
        whole = np.flatnonzero(blobs == blob)
        parts = [whole, *(_halves(places, whole) if len(whole) > _LARGE * square else ())]
        middles, guesses = (
            np.array([each[part].sum() / len(part) for part in parts]) for each in (places, homes)
        )
        ways, runs = _forearms(glance, middles, guesses, pitch)
        # Two hands that touch make one blob, whose halves lead to different arms.
        is_two = len(parts) > 1 and runs[1:].min() > _LONG and abs(cmath.phase(ways[1] / ways[2])) > 0.8
        for n in (1, 2) if is_two else (0,):
            tips = parts[n][(places[parts[n]] / ways[n]).real.argsort()[: len(parts[n]) * 2 // 5 + 1]]
            found.append((complex(places[tips].sum() / len(tips)), complex(ways[n]), bool(runs[n] > _LONG)))
    return found


def _halves(places: Places, blob: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    offsets = places[blob] - places[blob].sum() / len(blob)
    along = (offsets * np.sqrt((offsets**2).sum()).conjugate()).real.argsort()
    return blob[along[: len(blob) // 2]], blob[along[len(blob) // 2 :]]


def _forearms(glance: Glance, middles: Places, guesses: Places, pitch: float) -> tuple[Places, Floats]:
    """The ways that stay longest on an arm, and for how many steps.

    The net sees too little of the arm for its own guess to do more than tip the balance.
    """
    rays = middles[:, None, None] + pitch * _WAYS[:, None] * _FOREARM
    on_arm = np.minimum(1, 1.3 * glance.sample(glance.reading.person, rays, outside=_OUT_OF_SIGHT / 1.3))
    # A hand some way off is another player's.
    on_arm *= 1 - 0.6 * glance.sample(glance.reading.hand, rays) * (_FOREARM > 5.5)
    runs = np.cumprod(on_arm, axis=2).sum(axis=2) * (1 + 0.25 * (_WAYS * guesses[:, None].conj()).real)
    best = _WAYS[runs.argmax(axis=1)][:, None]
    weights = np.maximum(0, runs - 0.75 * runs.max(axis=1, keepdims=True)) * (
        (_WAYS * best.conj()).real > 0.5
    )
    ways = (weights * _WAYS).sum(axis=1) + 1e-6 * best[:, 0]
    return np.asarray(ways / abs(ways), np.complex128), runs.max(axis=1)
