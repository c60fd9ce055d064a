"""The shipped face and pose nets, on drawn tiles."""

import cv2
import msgspec
import numpy as np
import pytest

from tests.models.drawn import DRAWN_FACES, IVORY, cloth, die, lay, tile
from wallwatch_models.cutting import cut
from wallwatch_models.enrolment import Enrolment
from wallwatch_models.faces import FACES, NOT_A_FACE, find_poses, read_faces, straighten


def scattered(length, degrees):
    image = cloth(length * 16, length * 2)
    spots = [
        lay(image, tile(face), length * (1 + 1.5 * index), length, length, degrees + 37 * index)
        for index, face in enumerate(DRAWN_FACES)
    ]
    return image, spots


def names(chances):
    return tuple((*FACES, None)[best] for best in chances.argmax(axis=1))


@pytest.mark.parametrize("length", [26, 44, 150])
@pytest.mark.parametrize("degrees", [0, 100, 215])
def test_faces_are_read_at_any_size_and_turn(length, degrees):
    chances = read_faces(*scattered(length, degrees))
    assert names(chances) == DRAWN_FACES
    assert chances.shape == (len(DRAWN_FACES), 43)
    assert chances.sum(axis=1) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("error", [0.82, 1.2])
def test_a_rough_spot_is_enough(error):
    image, spots = scattered(40, 10)
    assert names(read_faces(image, [(x + 4, y - 3, size * error) for x, y, size in spots])) == DRAWN_FACES


def test_a_dim_tinted_compressed_picture_is_read():
    image, spots = scattered(36, 50)
    _, packed = cv2.imencode(
        ".jpg", (image * (0.22, 0.3, 0.38)).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 70]
    )
    assert names(read_faces(cv2.imdecode(packed, cv2.IMREAD_COLOR), spots)) == DRAWN_FACES


@pytest.mark.parametrize("degrees", [0, 30, 80, 135])
def test_the_pose_is_the_tiles_own(degrees):
    image = cloth()
    lay(image, tile("6s"), 200, 150, 60, degrees)
    (pose,) = find_poses(image, [(206, 145, 68)])
    assert pose[:4] == pytest.approx((200, 150, 45, 60), abs=4)
    assert abs(np.sin(pose.turn + np.radians(degrees))) < 0.1


def test_backs_dice_and_cloth_are_no_faces():
    image = cloth()
    backs = [
        lay(image, tile(colour=c), 60 + 70 * n, 60, 40, 25 * n) for n, c in enumerate([IVORY, (180, 90, 20)])
    ]
    lay(image, die(5), 300, 200, 22)
    spots = [*backs, (300, 200, 40), (100, 250, 40), (-500, 9000, 40)]
    assert read_faces(image, spots)[:, NOT_A_FACE].min() > 0.5


def test_a_blank_tile_is_a_white_dragon_only_where_it_cannot_be_a_back():
    image = cloth()
    spots = [lay(image, tile(colour=IVORY), 60 + 70 * n, 60, 40, 25 * n) for n in range(2)]
    assert names(read_faces(image, spots, are_white=[True, False])) == ("WD", None)


def test_no_spots_give_no_rows():
    assert read_faces(cloth(), []).shape == (0, 43)


def test_fine_lines_are_averaged_when_a_window_shrinks():
    stripes = np.zeros((400, 400, 3), np.uint8)
    stripes[:, ::4] = 255
    assert np.ptp(cut(stripes, (200, 200), (260, 260), (32, 32))) < 20


def enrolment_of(faces):
    image, spots = scattered(44, 0)
    return Enrolment(straighten(image, find_poses(image, spots)), faces)


def test_an_enrolment_makes_the_faces_of_its_set_surer():
    image, spots = scattered(30, 70)
    truth = (range(len(spots)), [FACES.index(face) for face in DRAWN_FACES])
    enrolled = read_faces(image, spots, enrolment_of(DRAWN_FACES))
    assert enrolled[truth].sum() > read_faces(image, spots)[truth].sum()


def test_an_enrolment_outweighs_the_net_on_its_own_art():
    swapped = ("1s", *DRAWN_FACES[1:])
    assert names(read_faces(*scattered(40, 60), enrolment_of(swapped))) == swapped


def test_faces_that_were_not_enrolled_are_still_read():
    image, spots = scattered(44, 0)
    some = Enrolment(straighten(image, find_poses(image, spots[:4])), DRAWN_FACES[:4])
    assert names(read_faces(*scattered(40, 60), some)) == DRAWN_FACES


def test_an_enrolment_reads_alike_after_storage():
    enrolment = enrolment_of(DRAWN_FACES)
    restored = Enrolment.from_bytes(enrolment.to_bytes())
    assert np.array_equal(read_faces(*scattered(24, 5), restored), read_faces(*scattered(24, 5), enrolment))


FIRST_FORMAT = {"wallwatch_enrolment": 1, "faces": ["5m"], "width": 6, "height": 8, "pixels": bytes(144)}


def test_the_first_format_opens_whatever_size_its_pictures_are():
    assert Enrolment.from_bytes(msgspec.msgpack.encode(FIRST_FORMAT)).faces == ("5m",)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not an enrolment"),
        (b'{"faces": []}', "not an enrolment"),
        (msgspec.msgpack.encode(FIRST_FORMAT)[:-5], "cut short"),
        (msgspec.msgpack.encode({"wallwatch_enrolment": 2, "faces": 7}), "later wallwatch"),
        (msgspec.msgpack.encode(FIRST_FORMAT | {"width": 7}), "damaged"),
        (msgspec.msgpack.encode(FIRST_FORMAT | {"width": -6, "height": -8}), "damaged"),
        (msgspec.msgpack.encode(FIRST_FORMAT | {"faces": ["0z"]}), "unknown face"),
    ],
)
def test_other_bytes_are_refused_with_the_cause(data, cause):
    with pytest.raises(ValueError, match=cause):
        Enrolment.from_bytes(data)
