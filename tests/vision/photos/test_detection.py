"""Finding tiles and dice in whole pictures."""

from importlib.resources import files

import numpy as np
import pytest

from tests.models.drawn import DRAWN_FACES, cloth, lay, table, tile
from wallwatch_device.inputs.video import Video
from wallwatch_vision.photos import Detection, detect


def faces(image):
    return tuple(tile.face for tile in detect(image).tiles)


@pytest.mark.parametrize("length", [30, 48, 130])
def test_everything_is_found_once_in_reading_order_at_any_scale(length):
    found = detect(table(length=length))
    assert tuple(tile.face for tile in found.tiles) == DRAWN_FACES
    assert [die.value for die in found.dice] == [3, 4]
    assert np.array(found.tiles[0].box) / length == pytest.approx((1.125, 1, 1.875, 2), abs=0.13)


def test_a_turned_dim_picture_gives_the_same_tiles():
    assert sorted(faces(np.rot90(table()) // 3)) == sorted(DRAWN_FACES)


def test_a_tall_picture_loses_nothing_between_the_bands_it_is_searched_in():
    image = cloth(90, 1300)
    for row in range(50):
        lay(image, tile("4s"), 45, 30 + 25 * row, 24)
    assert faces(image) == ("4s",) * 50


def test_backs_are_not_listed():
    image = table(faces=[None] * 10, dice=())
    lay(image, tile(colour=(160, 90, 20)), 100, 230, 48)
    assert detect(image) == Detection((), ())


@pytest.mark.parametrize("shape", [(1, 1), (9, 4000), (15, 15), (300, 200)])
@pytest.mark.parametrize("level", [0, 255])
def test_an_empty_picture_of_any_shape_holds_nothing(shape, level):
    assert detect(np.full((*shape, 3), level, np.uint8)) == Detection((), ())


def test_the_first_throw_of_the_bundled_clip_is_read():
    with Video(files("wallwatch_device") / "samples" / "wrong-break.mp4") as video:
        found = detect(next(video.frames(3.9)).image()[100:-100, 480:-480])
    assert sorted(die.value for die in found.dice) == [2, 4]
    assert found.tiles == ()


def test_fours_of_dots_side_by_side_are_not_taken_for_twos():
    laid = ("4s", "6s", "WD", "5p", "9p", "4p", "4p", "4p", "4p", "3p")
    assert faces(table(laid)) == laid
