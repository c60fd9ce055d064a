from wallwatch_vision.stack import Stack

GONE, LOW, WHOLE = (1, 0, 0), (0, 1, 0), (0, 0, 1)
HAND = None


def watched(*looks):
    stack = Stack(1, 0, 0, 2, 0, ["L", "U"])
    for n, look in enumerate(looks, 1):
        if look is HAND:
            stack.touched_s = n / 10
        else:
            stack.observe(n / 10, look, 1)
    return stack


def test_a_take_is_dated_between_the_last_old_look_and_the_first_new_one():
    assert watched(WHOLE, HAND, HAND, LOW, LOW, LOW).step == (0.1, 0.4, 1, True)


def test_one_look_is_not_enough():
    assert not watched(HAND, GONE).step.is_sure


def test_a_hands_shadow_passes():
    assert watched(HAND, LOW, LOW, *[WHOLE] * 4).step is None


def test_an_upper_tile_does_not_leave_with_no_hand_near():
    assert watched(*[LOW] * 50).step is None


def test_many_weak_looks_are_not_a_sure_one():
    assert not watched(HAND, *[(0, 0.65, 0.35)] * 50).step.is_sure


def test_a_faint_doubt_about_the_upper_tile_is_not_proved_by_the_whole_stack_going_later():
    stack = watched(HAND, *[(0, 0.75, 0.25)] * 5, HAND, GONE, GONE, GONE)
    assert stack.step == (0, 0.8, 0, True)


def test_a_glimpse_between_two_hands_parts_the_two_tiles():
    stack = watched(HAND, LOW, LOW, HAND, GONE, GONE, GONE)
    assert stack.step == (0, 0.2, 1, True)
    stack.accept(stack.step)
    assert stack.step == (0.3, 0.5, 0, True)
