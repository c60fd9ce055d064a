from types import SimpleNamespace

import numpy as np
import pytest

from wallwatch_vision.evidence import TILE_AREA
from wallwatch_vision.perception.frame import CELLS
from wallwatch_vision.perception.veils import Veils

NOWHERE = np.zeros(0, complex)


@pytest.mark.parametrize(("stays_s", "area"), [(99, 0), (1, TILE_AREA)])
def test_the_cloth_before_a_row_is_in_sight_only_while_the_row_is(stays_s, area):
    veils, bare = Veils(0), np.zeros(CELLS.shape)
    row = (abs(CELLS.imag - 15) < 0.5) & (abs(CELLS.real) < 6)
    for t in range(6):
        scene = SimpleNamespace(
            person=bare, wall=bare, loose=row * (t < stays_s), faces=bare.repeat(2, 0).repeat(2, 1)
        )
        frame = SimpleNamespace(t=t, scene=scene, shaded=bare, shows=np.isfinite)
        veils.see(frame)
        bottom, *_ = veils.areas(frame, NOWHERE)
    assert bottom == area


@pytest.mark.parametrize("askew", [-0.3, 0, 0.3])
@pytest.mark.parametrize("along", [-7, 7])
def test_a_hand_before_a_rows_end_veils_the_cloth_however_the_row_stands_to_the_walls(askew, along):
    veils, bare, cells = Veils(0), np.zeros(CELLS.shape), CELLS * np.exp(1j * askew)
    row, hand = (abs(cells.imag - 14) < 0.5) & (abs(cells.real) < 6), abs(cells - along - 11.5j) < 1
    scene = SimpleNamespace(person=hand, wall=bare, loose=row, faces=bare.repeat(2, 0).repeat(2, 1))
    veils.see(frame := SimpleNamespace(t=2, scene=scene, shaded=bare, shows=np.isfinite))
    assert veils.areas(frame, NOWHERE)[0] == pytest.approx(np.pi, abs=0.7)


@pytest.mark.parametrize(("wall_at", "area"), [(10, TILE_AREA), (7, 0)])
def test_a_face_that_cannot_be_read_veils_the_cloth_if_a_wall_may_hide_part_of_it(wall_at, area):
    veils, bare = Veils(0), np.zeros(CELLS.shape)
    row, wall = ((abs(CELLS.imag - out) < 0.7) & (abs(CELLS.real) < 6) for out in (15, wall_at))
    faces = bare.repeat(2, 0).repeat(2, 1)
    scene = SimpleNamespace(person=bare, wall=wall.astype(np.float32), loose=row, faces=faces)
    veils.see(frame := SimpleNamespace(t=2, scene=scene, shaded=bare, shows=np.isfinite))
    assert veils.areas(frame, np.array([11.2j]))[0] == area
