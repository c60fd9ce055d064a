from types import SimpleNamespace

import numpy as np
import pytest

from wallwatch_vision.perception.survey import _of_one_set

GREEN, SHADED_GREEN, PAPER = (60, 160, 40), (40, 110, 27), (235, 235, 235)


@pytest.mark.parametrize(
    ("tops", "kept"),
    [
        ([GREEN, GREEN, PAPER, SHADED_GREEN, GREEN], [0, 1, 3, 4]),
        ([GREEN, GREEN, PAPER, GREEN], [0, 1, 2, 3]),
    ],
)
def test_a_wall_of_another_colour_is_left_out_only_if_four_remain(tops, kept):
    picture = np.array(tops, np.uint8)[:, None].repeat(18, 1)
    walls = [SimpleNamespace(row=row, places=np.arange(18) + 1j * row) for row in range(len(tops))]
    assert [wall.row for wall in _of_one_set(SimpleNamespace(picture=picture), walls)] == kept
