from dataclasses import replace

import numpy as np
import pytest

from wallwatch_vision.spots import Spot
from wallwatch_vision.throws import distinct, read_throw

NO_THROW = ({"by": None, "dice": None},)


def die(*chances):
    return Spot(0, 0, 0, chances=np.array([*chances, *[0] * (7 - len(chances))], np.float32))


def rivals(readings):
    return [reading["dice"] for reading in readings]


@pytest.mark.parametrize(
    ("chances", "read", "alternatives", "unlikely"),
    [
        ((1,), 1, [], []),
        ((0.96, 0.04), 1, [], [(2, 3)]),
        ((0.7, 0.3), 1, [(2, 3)], []),
        ((0.9, 0.06, 0.04), 1, [], [(2, 3), (3, 3)]),
        ((0.9, 0.02, 0.02, 0.02, 0.02, 0.02), 1, [], [(None, 3)]),
        ((0.34, 0.36, 0.3), None, [], [(2, 3), (1, 3), (3, 3)]),
    ],
)
def test_each_other_value_of_a_die_is_a_rival_as_strong_as_its_chance(chances, read, alternatives, unlikely):
    throw = read_throw(1, [die(*chances), die(0, 0, 1)], [(0, 1)])
    assert (throw.dice, rivals(throw.alternatives), rivals(throw.unlikely)) == (
        (read, 3),
        alternatives,
        unlikely,
    )


@pytest.mark.parametrize(
    ("found", "values"),
    [
        ([(0, 1), (0.2, 1)], [1]),
        ([(0, 1), (0.6, 1)], [1, 1]),
        ([(0, 1), (0.6, 1), (3, 5)], [1, 5]),
        ([(0, 1), (0.6, 2)], [1, 2]),
    ],
)
def test_a_die_that_is_found_twice_is_not_a_pair(found, values):
    dice = [replace(die(*[0] * (value - 1), 1), place=place) for place, value in found]
    assert [each.chances.argmax() + 1 for each in distinct(dice, pitch=1)] == values


def test_something_that_may_be_no_die_may_be_no_throw():
    assert read_throw(1, [die(0.6, 0, 0, 0, 0, 0, 0.4), die(1)], [(0, 1)]).unlikely == NO_THROW


def test_a_throw_with_another_hand_near_cannot_name_the_seats_beyond_doubt():
    assert read_throw(1, [die(1), die(1)], [(0, 1), (1, 0.3)]).unlikely == NO_THROW
