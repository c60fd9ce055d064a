"""Names the tiles of one whole set together: like goes with like, and each face is expected four times."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wallwatch_models.faces import BONUS, FACES, ORDINARY
from wallwatch_models.runtime import Floats
from wallwatch_vision.photos.allotment import allot

_ANY_BONUS = len(ORDINARY)
_PLACES = np.array([4] * len(ORDINARY) + [len(BONUS)])
# A fifth tile of a face is believed when it is this much likelier, in nats, than filling a gap in the set.
_SURCHARGE = 3.0
_ALIKE, _SAME = 0.7, 0.93
_RULED_OUT = 100.0


class Naming(NamedTuple):
    faces: list[str]
    confidence: Floats
    """That each face is right. Flowers and seasons count as one face, as their numbers vary by maker."""
    clear_numbers: bool
    """Whether it is clear which flowers and seasons are the missing or the extra ones."""


def name_tiles(chances: Floats, likeness: Floats, told: Mapping[int, str]) -> Naming:
    """`chances` are over FACES, `likeness` is from tile to tile, and `told` fixes some tiles' faces."""
    pins = np.zeros(chances.shape)
    for tile, face in told.items():
        pins[tile] = _RULED_OUT * (np.array(FACES) != face)
    chances = np.where(pins.any(axis=1, keepdims=True), pins == 0, chances)
    kinds = np.column_stack([chances[:, :_ANY_BONUS], chances[:, _ANY_BONUS:].sum(axis=1)])
    costs = _pooled(-np.log(kinds + 1e-4), likeness, list(told))
    costs += np.column_stack([pins[:, :_ANY_BONUS], pins[:, _ANY_BONUS:].min(axis=1)])
    chosen = allot(costs, _PLACES, _SURCHARGE)
    confidence = _confidence(costs, chosen)

    bonus = np.flatnonzero(chosen == _ANY_BONUS)
    number_costs = (pins - np.log(chances + 1e-3))[bonus, _ANY_BONUS:]
    numbers, clear = _number_bonus(number_costs, likeness[np.ix_(bonus, bonus)])
    chosen[bonus] += numbers
    return Naming([FACES[face] for face in chosen], confidence, clear)


def _pooled(costs: NDArray[np.float64], likeness: Floats, told: list[int]) -> NDArray[np.float64]:
    """Averages each tile's costs with those of the three most like it. A referee's word weighs most."""
    fourth = np.sort(likeness, axis=1)[:, -min(4, len(likeness)), None]
    weights = ((likeness - _ALIKE) / (1 - _ALIKE)).clip(0) ** 2 * (likeness >= fourth)
    weights[:, told] *= 10
    np.fill_diagonal(weights, 1)
    pooled: NDArray[np.float64] = weights @ costs / weights.sum(axis=1, keepdims=True)
    return pooled


def _confidence(costs: NDArray[np.float64], chosen: NDArray[np.intp]) -> Floats:
    """The chance of each tile's face, were all the other tiles named rightly."""
    own = np.eye(len(_PLACES), dtype=np.intp)[chosen]
    full = own.sum(axis=0) - own >= _PLACES
    odds = np.exp(-costs - _SURCHARGE * full)
    confidence: Floats = ((odds * own).sum(axis=1) / odds.sum(axis=1)).astype(np.float32)
    return confidence


def _number_bonus(costs: NDArray[np.float64], likeness: Floats) -> tuple[NDArray[np.intp], bool]:
    """Gives tiles that look different, different numbers, and says whether the count of each is clear."""
    if not len(costs):
        return np.zeros(0, np.intp), True
    firsts, originals = np.unique((likeness > _SAME).argmax(axis=1), return_inverse=True)
    costs = np.array([costs[originals == original].mean(axis=0) for original in range(len(firsts))])
    places = np.ones(len(BONUS), np.intp)
    surcharge = _RULED_OUT / 2
    numbers = allot(costs, places, surcharge)
    rows = np.arange(len(costs))
    # The numbers left over are clear if leaving out any one of the others fits much worse.
    rivals = (allot(costs, places - (np.arange(len(BONUS)) == number), surcharge) for number in numbers)
    clear = len(costs) == len(BONUS) or (
        len(costs) < len(BONUS)
        and all(costs[rows, rival].sum() > costs[rows, numbers].sum() + 0.7 for rival in rivals)
    )
    return numbers[originals], clear
