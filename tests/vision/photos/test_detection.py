"""Finding tiles and dice in whole pictures."""

from importlib.resources import files

import numpy as np
import pytest

from tests.models.drawn import CLOTH, DRAWN_FACES, IVORY, cloth, lay, table, tile
from wallwatch_device.media.files.video import Video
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


def block(colour, hole=None):
    """Forty tiles pushed together with no seam to see, and four of them blank."""
    image = cloth(480, 400, colour)
    laid = [("1p", "3p", "5p", "6s", "1p", "5p", "3p")[index % 7] for index in range(40)]
    for index in (0, 13, 14, 27):
        laid[index] = "WD"
    for index, face in enumerate(laid):
        if index != hole:
            picture = tile(None if face == "WD" else face)
            picture[:6] = picture[-6:] = picture[:, :6] = picture[:, -6:] = IVORY
            lay(image, picture, 110 + 36 * (index % 8), 100 + 48 * (index // 8), 48)
    return image, tuple(face for index, face in enumerate(laid) if index != hole)


@pytest.mark.parametrize("hole", [None, 20])
def test_blanks_are_found_in_a_seamless_block_and_a_hole_is_left_empty(hole):
    image, laid = block(CLOTH, hole)
    assert faces(image) == laid


def test_a_table_of_the_tiles_colour_is_not_taken_for_blanks():
    image, laid = block(IVORY)
    found = faces(image)
    assert [face for face in found if face != "WD"] == [face for face in laid if face != "WD"]
    assert found.count("WD") <= 4
