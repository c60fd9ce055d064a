"""The shipped die net, on drawn dice."""

import cv2
import pytest

from tests.models.drawn import BLUE, IVORY, cloth, die, lay, tile
from wallwatch_models.pips import NOT_A_DIE, read_pips

VALUES = [1, 2, 3, 4, 5, 6]


def touching(edge, degrees, colour=IVORY, pips=BLUE):
    image = cloth(edge * 12, edge * 4)
    return image, [
        lay(image, die(v, colour, pips), edge * (1 + 1.35 * v), edge * 2, edge, degrees * v) for v in VALUES
    ]


def values(image, spots):
    return (read_pips(image, spots).argmax(axis=1) + 1).tolist()


@pytest.mark.parametrize("edge", [11, 18, 90])
@pytest.mark.parametrize("degrees", [0, 17])
@pytest.mark.parametrize(("colour", "pips"), [(IVORY, BLUE), ((30, 30, 180), IVORY), ((25, 25, 25), IVORY)])
def test_dice_of_any_size_turn_and_colour_are_read(edge, degrees, colour, pips):
    assert values(*touching(edge, degrees, colour, pips)) == VALUES


@pytest.mark.parametrize("error", [0.75, 1.3])
def test_a_rough_spot_is_enough(error):
    image, spots = touching(16, 23)
    assert values(image, [(x + 3, y - 3, edge * error) for x, y, edge in spots]) == VALUES


@pytest.mark.parametrize("blur", [1.5, 2, 3, 5])
def test_a_blurred_die_is_never_surely_wrong(blur):
    image, spots = touching(14, 11)
    for value, chances in zip(VALUES, read_pips(cv2.GaussianBlur(image, (0, 0), blur), spots), strict=True):
        assert all(chances[other - 1] < 0.9 for other in VALUES if other != value)


def test_white_backs_ruled_paper_and_cloth_are_no_dice():
    image = cloth()
    lay(image, tile(), 60, 60, 36, 20)
    image[150:300, 200:400] = IVORY
    image[150:300:12, 200:400] = BLUE
    chances = read_pips(image, [(60, 60, 18), (300, 220, 16), (202, 152, 16), (100, 250, 16)])
    assert chances[:, NOT_A_DIE].min() > 0.5
    assert chances.sum(axis=1) == pytest.approx(1, abs=1e-4)


def test_no_spots_give_no_rows():
    assert read_pips(cloth(), []).shape == (0, 7)
