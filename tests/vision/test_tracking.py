from types import SimpleNamespace

import numpy as np
import pytest

from wallwatch_models.scene import SIDE
from wallwatch_vision.evidence import Built
from wallwatch_vision.perception.frame import CELLS, Frame, grid
from wallwatch_vision.perception.tracking import Track

NOWHERE = np.zeros(0, complex)


@pytest.mark.parametrize(("reads", "waited_s", "is_due"), [(0, 0.3, True), (2, 0.3, False), (2, 3, True)])
def test_a_stack_far_from_the_dealing_is_read_again_soon_only_if_it_seems_to_have_gone(
    reads, waited_s, is_due
):
    picture, plane = np.full((SIDE, SIDE, 3), 100, np.uint8), grid(1).inverse()
    built = Built(np.eye(25)[18], np.arange(18) - 8.5 + 10j, np.eye(5)[[2] * 18].T)
    track, nothing = Track(built, picture, plane, -10), np.zeros(CELLS.shape, np.float32)
    track._readings[:], track._read_s[:], track._is_stale[:] = np.eye(7)[:, [2]], 0, False
    track._readings[:, 5] = np.eye(7)[reads]
    scene = SimpleNamespace(person=nothing, wall=nothing, loose=nothing, fingers=np.array([nothing] * 4))
    urgency = track.notice(Frame(waited_s, picture, plane, picture, scene), NOWHERE, np.array([-10j]))
    assert (urgency > 0) == is_due
