"""A wall, and the cloth, against how they first looked."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from wallwatch_models.scene import SIDE, TILE_PX
from wallwatch_vision.perception.cloth import Cloth
from wallwatch_vision.perception.frame import CELLS, grid
from wallwatch_vision.perception.original import Original

AT = np.arange(18.0) + 0j
PLACES = AT - 9
NEITHER = np.zeros(2, bool)


def frame(stacks):
    small = np.full((SIDE, SIDE, 3), (60, 110, 30), np.uint8)
    for place in stacks:
        x, y = round(SIDE / 2 + TILE_PX * (place.real - 0.5)), SIDE // 2 - 5
        cv2.rectangle(small, (x + 1, y), (x + TILE_PX - 1, y + 10), (40, 190, 230), -1)
    return SimpleNamespace(small=small, shaded=np.zeros(CELLS.shape))


def original():
    return Original(AT, PLACES, 1 + 0j, frame(PLACES).small, grid(1).inverse())


def test_a_track_that_has_strayed_is_put_back_on_a_wall_that_has_not():
    (wall := original()).compare(frame(PLACES), NEITHER)
    assert wall.anchored(AT + 1 + 0.5j) == pytest.approx(AT)


def test_a_wall_that_slides_by_a_whole_stack_shows_it_only_beyond_its_end():
    wall, slid = original(), frame(PLACES + 1)
    has_grown = wall.has_changed_at(slid, PLACES[[0, -1]] + [-1.1, 1.1])
    assert has_grown[1]
    wall.compare(slid, has_grown)
    assert wall.anchored(AT + 1) == pytest.approx(AT + 1)


def test_no_stack_slides_into_those_that_are_in_place():
    (wall := original()).compare(frame(PLACES[:8]), NEITHER)
    assert wall.anchored(AT - 1) == pytest.approx(AT)
    assert wall.anchored(AT + 1)[8:] == pytest.approx(AT[8:] + 1)


@pytest.mark.parametrize("is_renewed", [False, True])
def test_a_tile_where_one_lay_in_the_last_hand_is_new_once_the_cloth_is_renewed(is_renewed):
    cloth, faint = Cloth(), np.full((2 * len(CELLS),) * 2, 0.1, np.float32)
    cloth.see(frame([0j]))
    if is_renewed:
        cloth.renew()
    cloth.see(frame([]))
    cloth.see(frame([0j]))
    assert (cloth.raised(faint).max() > 0.3) == is_renewed
