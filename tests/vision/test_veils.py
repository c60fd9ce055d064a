from types import SimpleNamespace

import numpy as np
import pytest

from wallwatch_vision.evidence import TILE_AREA
from wallwatch_vision.perception.frame import CELLS
from wallwatch_vision.perception.veils import Veils


@pytest.mark.parametrize(("stays_s", "area"), [(99, 0), (1, TILE_AREA)])
def test_the_cloth_before_a_row_is_in_sight_only_while_the_row_is(stays_s, area):
    veils, bare = Veils(0), np.zeros(CELLS.shape)
    row = (abs(CELLS.imag - 15) < 0.5) & (abs(CELLS.real) < 6)
    for t in range(6):
        scene = SimpleNamespace(person=bare, loose=row * (t < stays_s), faces=bare.repeat(2, 0).repeat(2, 1))
        frame = SimpleNamespace(t=t, scene=scene, shaded=bare, shows=np.isfinite)
        veils.see(frame)
        bottom, *_ = veils.areas(frame)
    assert bottom == area


@pytest.mark.parametrize("askew", [-0.3, 0, 0.3])
@pytest.mark.parametrize("along", [-7, 7])
def test_a_hand_before_a_rows_end_veils_the_cloth_however_the_row_stands_to_the_walls(askew, along):
    veils, bare, cells = Veils(0), np.zeros(CELLS.shape), CELLS * np.exp(1j * askew)
    row, hand = (abs(cells.imag - 14) < 0.5) & (abs(cells.real) < 6), abs(cells - along - 11.5j) < 1
    scene = SimpleNamespace(person=hand, loose=row, faces=bare.repeat(2, 0).repeat(2, 1))
    veils.see(frame := SimpleNamespace(t=2, scene=scene, shaded=bare, shows=np.isfinite))
    assert veils.areas(frame)[0] == pytest.approx(np.pi, abs=0.7)
