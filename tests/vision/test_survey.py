from types import SimpleNamespace

import numpy as np
import pytest

from wallwatch_models.scene import SIDE
from wallwatch_vision.evidence import Profile
from wallwatch_vision.geometry.homography import Homography
from wallwatch_vision.perception.frame import grid
from wallwatch_vision.perception.survey import _borne_out, _is_belied, _of_one_set

GREEN, SHADED_GREEN, PAPER = (60, 160, 40), (40, 110, 27), (235, 235, 235)
PLANE = grid(1).inverse()
"""The picture is the scene's own."""


@pytest.mark.parametrize(
    ("tops", "unwalled", "kept"),
    [
        ([GREEN, GREEN, PAPER, SHADED_GREEN, GREEN], [], [0, 1, 3, 4]),
        ([GREEN, GREEN, PAPER, GREEN], [], [0, 1, 2, 3]),
        ([GREEN, GREEN, PAPER, GREEN], [2], [0, 1, 3]),
        ([PAPER] * 5, [1], [0, 2, 3, 4]),
        ([PAPER] * 4, [1], [0, 1, 2, 3]),
    ],
)
def test_a_wall_of_another_colour_or_that_the_scene_lacks_is_left_out_unless_needed(tops, unwalled, kept):
    plate = SimpleNamespace(picture=np.array(tops, np.uint8)[:, None].repeat(18, 1), plane=PLANE)
    walls = [SimpleNamespace(row=row, places=np.arange(18) + 1j * row) for row in range(len(tops))]
    walled = np.ones((SIDE, SIDE), np.float32)
    walled[unwalled] = 0
    assert [wall.row for wall in _of_one_set(plate, walled, walls)] == kept


@pytest.mark.parametrize(("ridge", "scene", "both"), [(0.2, 1, 0.6), (0.2, 0, 0.2), (0.9, 0, 0.9)])
def test_the_scene_can_bear_a_faint_wall_out_but_cannot_take_one_away(ridge, scene, both):
    ones = np.ones(18)
    profile = Profile(np.arange(18) + 100 + 100j, ones, np.ones((5, 18)), ones, ridge * ones, ones)
    assert _borne_out(profile, PLANE, np.full((SIDE, SIDE), scene, np.float32)).ridge == pytest.approx(both)


@pytest.mark.parametrize(
    ("stretch", "count", "is_belied"), [(1.05, 18, False), (1.2, 18, True), (1.2, None, False)]
)
def test_a_plane_is_given_up_when_counted_walls_show_it_to_be_stretched(stretch, count, is_belied):
    lines = [(np.arange(-8.5, 9) + 10j) * 1j**chair for chair in range(4)]
    walls = [SimpleNamespace(places=line, stacks=count) for line in lines]
    assert _is_belied(Homography(np.diag([stretch, 1, 1])), walls) == is_belied
