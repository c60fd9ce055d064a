"""Names the tiles of one whole set together.

Twins share the net's mistakes, so they are named as one: each group takes a face of its own. Each tile is
then named by the net and by the groups that it looks like. A tile that looks like four others is a fifth,
however well it would fill a gap.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wallwatch_models.faces import BONUS, FACES, ORDINARY
from wallwatch_models.runtime import Floats
from wallwatch_vision.photos.allotment import allot
from wallwatch_vision.photos.twins import twin_groups, usual_distance

Costs = NDArray[np.float64]
"""In nats: a row for each tile or group, and a column for each ordinary face and then for any bonus tile."""
Indices = NDArray[np.intp]

_ANY_BONUS = len(ORDINARY)
_GROUP_PLACES = np.array([1] * len(ORDINARY) + [0])
# What it costs to believe in a fifth tile of a face, and in a second group of one or a group of bonus tiles.
_FIFTH_TILE, _SECOND_GROUP = 3.0, 8.0
_TOLD_TWIN, _RULED_OUT = 6.0, 100.0
# Likeness to a group speaks for its face above this, and against it below, at so many nats to the unit.
_ALIKE, _SHARPNESS = 0.72, 30.0
# Being unlike a group says little, as the tile may be from another set; of a five nothing, as it may be red.
_MOST_AGAINST = np.array([0.0 if face[0] == "5" else 2.0 for face in ORDINARY] + [0.0])


class Naming(NamedTuple):
    faces: list[str]
    confidence: Floats
    """That each face is right. Flowers and seasons count as one face, as their numbers vary by maker."""
    clear_numbers: bool
    """Whether it is clear which flowers and seasons are the missing or the extra ones."""


def name_tiles(
    chances: Floats, likeness: Floats, told: Mapping[int, str], *, bonus_tiles: bool = True
) -> Naming:
    """`chances` are over FACES, `likeness` is from tile to tile, and `told` fixes some tiles' faces."""
    pins = np.zeros(chances.shape)
    for tile, face in told.items():
        pins[tile] = _RULED_OUT * (np.array(FACES) != face)
    kind_pins = np.column_stack([pins[:, :_ANY_BONUS], pins[:, _ANY_BONUS:].min(axis=1)])
    kinds = np.column_stack([chances[:, :_ANY_BONUS], chances[:, _ANY_BONUS:].sum(axis=1)])
    read = -np.log(kinds.astype(np.float64) + 1e-4)

    groups = [group for group in twin_groups(likeness) if len(group) + kind_pins[group].any() > 2]
    group_costs = np.array(
        [read[group].mean(axis=0) + kind_pins[group].clip(max=_TOLD_TWIN).sum(axis=0) for group in groups]
    ).reshape(len(groups), len(_GROUP_PLACES))
    group_faces, group_confidence = _name_groups(group_costs)

    costs = _by_likeness(read, likeness, groups, group_faces) + kind_pins
    places = np.array([4] * len(ORDINARY) + [len(BONUS) * bonus_tiles])
    chosen = allot(costs, places, _FIFTH_TILE)
    confidence = _confidence(costs, chosen, places)
    for group, sureness in zip(groups, group_confidence, strict=True):
        confidence[group] *= sureness
    confidence[list(told)] = 1

    bonus = np.flatnonzero(chosen == _ANY_BONUS)
    number_costs = (pins - np.log(chances + 1e-3))[bonus, _ANY_BONUS:]
    same = likeness[np.ix_(bonus, bonus)] >= np.clip(1 - 2 * usual_distance(likeness), 0.87, 0.93)
    numbers, clear = _number_bonus(number_costs, same)
    chosen[bonus] += numbers
    return Naming([FACES[face] for face in chosen], confidence, clear)


def _name_groups(costs: Costs) -> tuple[Indices, list[float]]:
    """Each group's face, and its chance against the best naming that gives the group another."""

    def cheapest(costs: Costs) -> tuple[Indices, float]:
        chosen = allot(costs, _GROUP_PLACES, _SECOND_GROUP)
        beyond = (np.bincount(chosen, minlength=len(_GROUP_PLACES)) - _GROUP_PLACES).clip(0).sum()
        return chosen, costs[np.arange(len(costs)), chosen].sum() + _SECOND_GROUP * beyond

    chosen, total = cheapest(costs)
    confidence = []
    for group, face in enumerate(chosen):
        barred = costs.copy()
        barred[group, face] += _RULED_OUT
        confidence.append(1 / (1 + float(np.exp(total - cheapest(barred)[1]))))
    return chosen, confidence


def _by_likeness(read: Costs, likeness: Floats, groups: list[Indices], faces: Indices) -> Costs:
    """The net's costs, less what each tile's likeness to the named groups says."""
    support = np.full(read.shape, -np.inf)
    for group, face in zip(groups, faces, strict=True):
        others = group != np.arange(len(read))[:, None]
        alike = np.average(likeness[:, group], axis=1, weights=others)
        # However poorly the net reads the group as this face, it reads a twin no better.
        excused = np.minimum(read[:, face], read[group, face].max()) * (alike > _ALIKE)
        evidence = np.maximum(_SHARPNESS * (alike - _ALIKE), -_MOST_AGAINST[face])
        support[:, face] = np.maximum(support[:, face], evidence + excused)
    return read - np.where(np.isfinite(support), support, 0)


def _confidence(costs: Costs, chosen: Indices, places: Indices) -> Floats:
    """The chance of each tile's face, were all the other tiles named rightly."""
    own = np.eye(len(places), dtype=np.intp)[chosen]
    full = own.sum(axis=0) - own >= places
    odds = np.exp(-costs - _FIFTH_TILE * full)
    confidence: Floats = ((odds * own).sum(axis=1) / odds.sum(axis=1)).astype(np.float32)
    return confidence


def _number_bonus(costs: NDArray[np.float64], same: NDArray[np.bool_]) -> tuple[Indices, bool]:
    """Gives tiles that look different, different numbers, and says whether the count of each is clear."""
    if not len(costs):
        return np.zeros(0, np.intp), True
    firsts, originals = np.unique(same.argmax(axis=1), return_inverse=True)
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
