"""The fitted numbers that weigh evidence. `fitting.deals` writes them."""

from functools import cache
from importlib.resources import files

import msgspec
import numpy as np

from wallwatch_models.stacks import Numbers


class Net(msgspec.Struct, frozen=True, dict=True):
    """A small perceptron that gives log odds."""

    layers: list[list[list[float]]]
    """Each a matrix whose last row is its bias."""

    def __post_init__(self) -> None:
        self.__dict__["matrices"] = [np.array(layer) for layer in self.layers]

    def __call__(self, features: Numbers) -> Numbers:
        *hidden, last = self.__dict__["matrices"]
        for layer in hidden:
            features = np.maximum(features @ layer[:-1] + layer[-1], 0)
        return np.asarray(features @ last[:-1] + last[-1])


class Trust(msgspec.Struct, frozen=True):
    """How far a net's log odds can be believed. Looks at one thing share their errors, so there is a cap."""

    gain: float
    cap: float

    def __call__(self, odds: Numbers | float) -> Numbers:
        return np.asarray(np.minimum(self.gain * odds, self.cap))


class Likelihoods(msgspec.Struct, frozen=True):
    lifting: Net
    """That a chair's hand lifts tiles from a place: to keep, and to pass on."""
    laying: Net
    throwing: Net
    """Which chair threw."""
    cast: Net
    """That dice which have come to lie were thrown."""
    presence: Trust
    """Whether a stack is there at all."""
    height: Trust
    lone: Trust
    """That a stack which reads as whole is not a lone tile."""
    gap: Trust
    pips: Trust
    bonus: Trust
    """Whether a face is a bonus tile's."""
    face: Trust
    """Whether it is a face at all."""


@cache
def shipped_law() -> Likelihoods:
    saved = files("wallwatch_vision.decoder") / "likelihoods.json"
    return msgspec.json.decode(saved.read_bytes(), type=Likelihoods)
