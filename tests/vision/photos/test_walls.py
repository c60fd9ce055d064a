"""The real wall nets, on pictures."""

import cv2
import numpy as np
import pytest

from tests.vision.photos.stills import built_walls
from wallwatch_vision.perception.counting import walls_in
from wallwatch_vision.perception.walls import sight_of


def counts(picture):
    return [wall.stacks for wall in walls_in(sight_of(picture)).walls]


@pytest.mark.parametrize(("zoom", "degrees"), [(0.6, 0), (0.5, 40), (1.3, 180)])
def test_walls_are_counted_at_any_size_and_turn(zoom, degrees):
    picture = built_walls()
    side = round(1500 * zoom)
    middle = np.array(picture.shape[1::-1]) / 2
    placing = cv2.getRotationMatrix2D(middle, degrees, zoom)
    placing[:, 2] += side / 2 - middle
    assert counts(cv2.warpAffine(picture, placing, (side, side))) == [18] * 4


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3), (37, 53), (480, 640)])
@pytest.mark.parametrize("most", [1, 256], ids=["black", "noise"])
def test_a_picture_of_nothing_has_no_wall(size, most):
    assert counts(np.random.default_rng(0).integers(most, size=(*size, 3), dtype=np.uint8)) == []
