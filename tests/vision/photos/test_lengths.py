"""Weighing four counts together."""

import numpy as np
import pytest

from wallwatch_vision.photos.built import CERTAIN
from wallwatch_vision.photos.lengths import chances_of_due


def counted(count, chance=0.9999):
    """The rest of the chance goes to 18."""
    chances = np.full(40, 1e-7)
    chances[18] = 1 - chance
    chances[count] = chance
    return chances


def test_plain_counts_stand_whatever_the_prior():
    walls = [counted(count) for count in (17, 18, 20, 18)]
    assert chances_of_due(walls, 18) == pytest.approx([0, 1, 0, 1], abs=1 - CERTAIN)


def test_a_short_wall_is_likelier_beside_a_long_one_than_alone():
    short, right = counted(17, 0.995), counted(18)
    alone = chances_of_due([short, right, right, right], 18)[0]
    paired = chances_of_due([short, counted(19), right, right], 18)[0]
    assert paired < 1 - CERTAIN < alone


def test_four_walls_of_a_smaller_set_bear_each_other_out():
    assert max(chances_of_due([counted(17, 0.97)] * 4, 18)) < 1 - CERTAIN


def test_more_stacks_than_the_set_holds_need_more_evidence_than_too_few():
    short, long = (chances_of_due([counted(n, 0.9995), *[counted(18)] * 3], 18)[0] for n in (17, 19))
    assert short < 1 - CERTAIN < long
