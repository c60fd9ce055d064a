"""Weighing four counts together."""

import numpy as np

from wallwatch_vision.decoder.building import CERTAIN
from wallwatch_vision.decoder.lengths import chances_together


def counted(count, chance=0.9999):
    """The rest of the chance goes to 18."""
    chances = np.full(40, 1e-7)
    chances[18] = 1 - chance
    chances[count] = chance
    return chances


RIGHT = counted(18)


def are_certain(*walls, meet=True):
    return list(chances_together(walls, 18, [meet] * 4) >= CERTAIN)


def test_plain_counts_stand_whatever_the_prior():
    assert all(are_certain(*(counted(count) for count in (17, 18, 20, 18))))


def test_a_short_wall_is_likelier_opposite_a_long_one_than_alone():
    short = counted(17, 0.995)
    assert not are_certain(short, RIGHT, RIGHT, RIGHT)[0]
    assert are_certain(short, RIGHT, counted(19), RIGHT)[0]


def test_neighbours_that_may_have_swapped_a_corner_do_not_bear_each_other_out():
    long, short = counted(19, 0.995), counted(17, 0.9)
    assert are_certain(long, RIGHT, short, RIGHT)[0]
    assert are_certain(long, RIGHT, RIGHT, short) == [False, True, True, False]
    assert are_certain(counted(19, 0.9995), RIGHT, RIGHT, short) == [False, True, True, False]


def test_a_doubtful_count_that_is_far_out_is_not_given():
    far = np.full(40, 1e-9)
    far[21:24] = 0.02, 0.97, 0.01
    assert are_certain(far, RIGHT, far, RIGHT) == [False, True, False, True]


def test_four_walls_of_a_smaller_set_bear_each_other_out():
    assert all(are_certain(*[counted(17, 0.97)] * 4))


def test_more_stacks_than_the_set_holds_need_more_evidence_than_too_few():
    assert are_certain(counted(17, 0.9995), RIGHT, RIGHT, RIGHT)[0]
    assert not are_certain(counted(19, 0.9995), RIGHT, RIGHT, RIGHT)[0]


def test_one_misread_corner_explains_two_counts_only_if_those_walls_meet_end_to_end():
    walls = counted(19, 0.9995), counted(17, 0.99), RIGHT, RIGHT
    assert are_certain(*walls, meet=True)[:2] == [False, False]
    assert are_certain(*walls, meet=False)[:2] == [True, True]


def test_a_doubtful_wall_may_have_given_one_corner_to_a_long_neighbour_and_taken_one_from_a_short():
    short, doubtful, long = counted(17, 0.998), counted(18, 0.6), counted(19, 0.99)
    doubtful[17] = 0.4
    assert are_certain(short, doubtful, long, RIGHT)[::2] == [False, False]
    assert are_certain(short, RIGHT, long, RIGHT)[::2] == [True, True]
