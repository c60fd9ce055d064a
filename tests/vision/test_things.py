from types import SimpleNamespace

import numpy as np
import pytest

from wallwatch_models.scene import SIDE
from wallwatch_vision.perception.cloth import Cloth
from wallwatch_vision.perception.faces import Faces, _grounds, may_be_faces
from wallwatch_vision.perception.frame import CELLS, Frame
from wallwatch_vision.perception.likeness import in_logs
from wallwatch_vision.perception.things import Kongs


class Crowded(Faces):
    """The tile toward the bottom is still moving when it is first read."""

    is_read = False

    def _read(self, frame, places):
        for place in places:
            is_tile = place.imag < 0 or self.is_read
            self.is_read |= place.imag > 0
            yield place, np.array([0.99, 0.01] if is_tile else [0.01, 0.99])


def test_a_tile_that_is_first_read_badly_is_read_again_on_a_crowded_table():
    scene = SimpleNamespace(person=np.zeros(CELLS.shape, np.float32), fingers=np.zeros((4, *CELLS.shape)))
    faces, heat = Crowded(Cloth(), None), np.zeros(CELLS.shape, np.float32)
    for n in range(90):
        # Thirty others have lost their peaks, as tiles in a row do, and so ask to be read again and again.
        heat[10:28:6, 10:70:6], heat[60, 40] = n < 50, n > 60
        faces.see(Frame(n / 10, None, None, np.zeros((SIDE, SIDE, 3), np.uint8), scene), heat)
    assert sorted(tile.place.imag > 0 for tile in faces.lying) == [False] * 30 + [True]


class Counted(Faces):
    readings = 0

    def _read(self, frame, places):
        self.readings += len(places)
        return ((place, np.array([0.99, 0.01])) for place in places)


@pytest.mark.parametrize("is_touched", [False, True])
def test_a_tile_that_has_lost_its_peak_is_soon_read_again_only_if_a_hand_comes(is_touched):
    scene = SimpleNamespace(person=np.zeros(CELLS.shape, np.float32), fingers=np.zeros((4, *CELLS.shape)))
    faces, heat = Counted(Cloth(), None), np.zeros(CELLS.shape, np.float32)
    for n in range(50):
        heat[40, 40], scene.fingers[0, 42, 40] = n < 10, is_touched and n == 30
        faces.see(Frame(n / 10, None, None, np.zeros((SIDE, SIDE, 3), np.uint8), scene), heat)
    assert (faces.readings > 4, len(faces.lying)) == (is_touched, 1)


def test_a_second_peak_on_a_tile_that_nobody_touches_does_not_oust_it():
    scene = SimpleNamespace(person=np.zeros(CELLS.shape, np.float32), fingers=np.zeros((4, *CELLS.shape)))
    faces, heat, told = Counted(Cloth(), None), np.zeros((SIDE // 2, SIDE // 2), np.float32), []
    for n in range(50):
        heat[80, 80], heat[80, 82:84] = 1, n > 10
        told += faces.see(Frame(n / 10, None, None, np.zeros((SIDE, SIDE, 3), np.uint8), scene), heat)
    assert (faces.readings, {(tile.number, tile.is_gone) for tile in told}) == (4, {(0, False)})


@pytest.mark.parametrize(
    ("backs", "ground", "are_all_blank"),
    [
        ((225, 235, 240), None, True),
        ((150, 150, 150), None, True),
        ((40, 190, 230), None, False),
        ((40, 40, 40), (235, 235, 235), False),
        ((180, 240, 185), None, True),
        ((180, 240, 185), (235, 235, 235), False),
        ((170, 215, 240), (170, 215, 240), True),
    ],
)
def test_only_a_stack_of_the_faces_colour_could_show_a_white_dragon(backs, ground, are_all_blank):
    small, stacks = np.full((SIDE, SIDE, 3), backs, np.uint8), np.arange(9) * 2 + 0j
    faces, frame = Faces(Cloth(), None), Frame(0, None, None, small, None)
    faces.note_backs(frame, stacks)
    faces._grounds.extend(in_logs(np.array([ground] if ground else [])))
    small[155:165, 155:165] = ground or (235, 235, 235)
    assert faces.blanks_among(frame, stacks).tolist() == stacks[: 9 if are_all_blank else 1].tolist()


@pytest.mark.parametrize(("standing", "found"), [(0, 1), (0.9, 0)])
def test_a_faint_four_is_a_kong_only_if_its_tiles_lie_flat_and_while_it_shows(standing, found):
    loose, fours, nothing = np.zeros((3, *CELLS.shape), np.float32)
    loose[64:67, 36:44], fours[64:67, 39:42] = 0.95, 0.3
    scene = SimpleNamespace(
        person=nothing,
        fingers=np.zeros((4, *CELLS.shape)),
        loose=loose,
        standing=standing * loose,
        kongs=fours,
    )
    kongs = Kongs(Cloth())
    for n in range(5):
        frame = Frame(n / 10, None, None, np.zeros((SIDE, SIDE, 3), np.uint8), scene)
        kongs.see(frame, frame.kongs)
    assert len(kongs.lying) == found
    for n in range(5, 15):
        kongs.see(
            Frame(n / 10, None, None, frame.small, SimpleNamespace(**vars(scene) | {"kongs": nothing})),
            nothing,
        )
    assert not kongs.lying


@pytest.mark.parametrize(("ground", "is_face"), [((60, 110, 150), False), ((225, 235, 240), True)])
def test_a_face_in_the_backs_colour_needs_a_pale_ground(ground, is_face):
    small, place = np.full((SIDE, SIDE, 3), (60, 110, 150), np.uint8), np.array([0j])
    faces = Faces(Cloth(), None)
    faces.note_backs(Frame(0, None, None, small, None), np.arange(9) + 10j)
    small[155:165, 155:165], small[158:162, 155:165] = ground, (50, 90, 125)
    assert faces._are_backs(_grounds(Frame(0, None, None, small, None), place)) == [not is_face]


@pytest.mark.parametrize(
    ("hint", "standing", "may_be"), [(0.25, 0, True), (0.15, 0, False), (0.25, 0.6, False)]
)
def test_a_faint_face_on_a_loose_tile_is_worth_reading_if_it_lies_flat(hint, standing, may_be):
    bare, faces = np.zeros(CELLS.shape, np.float32), np.zeros((2 * len(CELLS),) * 2, np.float32)
    faces[80, 80] = hint
    scene = SimpleNamespace(
        wall=bare, loose=bare + 0.6, standing=bare + standing, dice=0 * faces, faces=faces
    )
    assert np.argwhere(may_be_faces(scene)).tolist() == [[39, 39], [39, 40], [40, 39], [40, 40]] * may_be
