import pytest

from wallwatch_engine.events import Expose, Return, Take
from wallwatch_vision.replacing import Replacing

FROM_THE_TAIL, FROM_THE_HEAD = Take(30, "S", ("N9U",)), Take(30, "S", ("W18L",))


def dealt(may_have_shown=False):
    replacing = Replacing(lambda *_: may_have_shown)
    replacing.pass_on([Take(1, "E", ("N10U",) * 53)], 1)
    return replacing


def test_a_draw_waits_for_its_bonus_tile_to_come_out_from_under_the_arm():
    replacing, expose = dealt(), Expose(29, "S", "F1")
    assert replacing.pass_on([FROM_THE_TAIL], 30.5) == []
    assert replacing.waiting_since() < 30
    assert replacing.pass_on([expose], 31) == [expose, FROM_THE_TAIL]


def test_something_like_a_face_is_told_as_an_unread_tile():
    assert dealt(True).pass_on([FROM_THE_TAIL], 33) == [Expose(29.95, "S", None), FROM_THE_TAIL]


@pytest.mark.parametrize(("take", "unlikely"), [(FROM_THE_TAIL, ({"by": None},)), (FROM_THE_HEAD, ())])
def test_a_draw_from_the_tail_with_nothing_shown_may_follow_a_concealed_kong(take, unlikely):
    assert [told.unlikely for told in dealt().pass_on([take], 33)] == [unlikely]


def test_a_second_draw_for_one_tile_has_no_such_excuse():
    events = [Expose(28, "S", "F1"), Take(29, "S", ("N9U",)), Take(30, "S", ("N9L",))]
    assert dealt().pass_on(events, 33) == events


def test_tiles_put_back_are_still_to_be_dealt():
    events = [Return(2, "N", ("W17L",)), Take(3, "N", ("W17L",))]
    assert dealt().pass_on(events, 3) == events
