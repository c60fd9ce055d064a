from collections import Counter

from wallwatch_vision.arms import Visit
from wallwatch_vision.crediting import Loss, credit

FIRST, SECOND = Visit(0, 1.0, 0.3), Visit(1, 1.8, 0.3)


def test_two_blocks_seen_gone_at_once_go_to_the_nearer_hands():
    dwells = [(0.5, 0.1), (0.45, 0.17), (0.15, 0.17), (0.02, 0.3)]
    losses = [Loss(2, {FIRST: first, SECOND: second}) for first, second in dwells]
    assert credit(losses, Counter()) == [(FIRST,) * 2] * 2 + [(SECOND,) * 2] * 2


def test_two_hands_side_by_side_do_not_take_alternate_stacks():
    dwells = [(0.24, 0.05), (0.27, 0.17), (0.21, 0.26), (0.12, 0.29)]
    losses = [Loss(2, {FIRST: first, SECOND: second}, n) for n, (first, second) in enumerate(dwells)]
    assert credit(losses, Counter()) == [(FIRST,) * 2] * 2 + [(SECOND,) * 2] * 2


def test_a_hand_with_too_many_tiles_is_credited_with_them():
    assert credit([Loss(2, {FIRST: 0.3})] * 3, Counter()) == [(FIRST, FIRST)] * 3


def test_a_tile_that_either_hand_may_have_taken_goes_to_neither():
    assert credit([Loss(1, {FIRST: 0.3, SECOND: 0.3})], Counter()) == [None]


def test_a_hand_that_has_its_tile_leaves_the_next_to_the_other():
    assert credit([Loss(1, {FIRST: 0.4, SECOND: 0.3})], Counter({FIRST: 1})) == [(SECOND,)]


def test_a_tile_with_no_hand_near_goes_to_nobody():
    assert credit([Loss(1, {})], Counter()) == [None]
