import numpy as np
import pytest

from wallwatch_models.strip import StripReading
from wallwatch_vision.sighting import WIDE, Sighting
from wallwatch_vision.sliding import shifts
from wallwatch_vision.stack import Stack

BUILT = [30 + WIDE * n for n in range(10)]


def sighting(middles, hidden=slice(0)):
    columns = np.arange(150)
    off = np.abs(columns[:, None] - np.array(middles)).min(axis=1)
    filled, nothing = (off <= WIDE / 2).astype(np.float32), np.zeros(150, np.float32)
    covered = nothing.copy()
    covered[hidden] = 1
    heights = np.stack([1 - filled, nothing, filled, nothing])
    middle = np.exp(-(off**2) / 3).astype(np.float32)
    return Sighting(None, StripReading(heights, covered, middle, nothing, nothing, nothing))


@pytest.mark.parametrize(
    ("middles", "expected"),
    [
        (BUILT, [0] * 10),
        (BUILT[2:], [None] * 2 + [0] * 8),
        (BUILT[:4] + BUILT[6:], [0] * 4 + [None] * 2 + [0] * 4),
        (BUILT[:4] + [m + 5 for m in BUILT[4:]], [0] * 4 + [5] * 6),
        (BUILT[:4] + [m + WIDE for m in BUILT[4:]], [0] * 4 + [WIDE] * 6),
        ([m - 2 * WIDE for m in BUILT], [-2 * WIDE] * 10),
    ],
    ids=["still", "end taken", "middle taken", "gap", "gap a stack wide", "pushed along"],
)
def test_a_look_is_explained_by_slides_and_gone_stacks(middles, expected):
    stacks = [Stack(n, column, 0, 2, 0, ["L", "U"]) for n, column in enumerate(BUILT, 1)]
    assert shifts(sighting(middles), stacks) == expected


def test_hidden_stacks_are_not_gone():
    stacks = [Stack(n, column, 0, 2, 0, ["L", "U"]) for n, column in enumerate(BUILT, 1)]
    assert shifts(sighting(BUILT[3:], hidden=slice(0, 52)), stacks) == [0] * 10


def test_a_wall_that_was_wholly_taken_has_no_shifts_whatever_lies_in_its_place():
    assert shifts(sighting(BUILT[:2]), []) == []


def test_stacks_are_found_at_their_middles():
    assert sighting(BUILT).stacks == pytest.approx(BUILT, abs=0.1)
