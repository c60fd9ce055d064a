"""The numbers that weigh evidence."""

from functools import cache
from importlib.resources import files

import msgspec
import numpy as np

from wallwatch_models.stacks import Numbers


class Net(msgspec.Struct, frozen=True, dict=True):
    """A small perceptron that gives log odds. With one layer, it is a logistic regression."""

    layers: list[list[list[float]]]
    """Each a matrix whose last row is its bias."""

    def __post_init__(self) -> None:
        self.__dict__["matrices"] = [np.array(layer, np.float32) for layer in self.layers]

    def __call__(self, features: Numbers) -> Numbers:
        *hidden, last = self.__dict__["matrices"]
        rows = features.reshape(-1, features.shape[-1])
        for layer in hidden:
            rows = np.maximum(rows @ layer[:-1] + layer[-1], 0)
        return np.asarray(rows @ last[:-1] + last[-1], float).reshape(*features.shape[:-1], last.shape[1])


class Trust(msgspec.Struct, frozen=True):
    """How far a net's log odds can be believed. Looks at one thing share their errors, so there is a cap."""

    gain: float
    cap: float

    def __call__(self, odds: Numbers | float) -> Numbers:
        return np.asarray(np.minimum(self.gain * odds, self.cap))


class Likelihoods(msgspec.Struct, frozen=True, omit_defaults=True):
    """`fitting.deals` fits the nets. The trusts are set: it only prints what films would make of them.

    It counts the briefest misreading in full, and cannot show an error to be rarer than its sample, so its
    caps are too low for any one reading to outweigh a mistake's prior.
    """

    lifting: Net
    """That a chair's hand lifts tiles from a place: to keep, and to pass on."""
    laying: Net
    throwing: Net
    """Which chair threw."""
    cast: Net
    """That dice which have come to lie were thrown."""
    newness: Net
    """That what reads as a face has just been laid, and is not printing, an echo or an old tile."""
    presence: Trust = Trust(2, 12)
    """Whether a stack is there at all."""
    height: Trust = Trust(2, 9)
    lone: Trust = Trust(1.5, 5.5)
    """That what reads as a whole stack is not a lone tile."""
    gap: Trust = Trust(2.5, 13)
    thrower: Trust = Trust(0.8, 10)
    pips: Trust = Trust(1.6, 11)
    bonus: Trust = Trust(1.45, 9)
    """Whether a face is a bonus tile's."""
    face: Trust = Trust(1, 6)
    """Whether it is a face at all."""
    laid: Trust = Trust(3.3, 10)
    """That it is new."""
    naming: Trust = Trust(1.4, 12)
    """That the tiles of a meld are the faces that they read as."""


@cache
def shipped_law() -> Likelihoods:
    saved = files("wallwatch_vision.decoder") / "likelihoods.json"
    return msgspec.json.decode(saved.read_bytes(), type=Likelihoods)
