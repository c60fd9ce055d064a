from types import SimpleNamespace

import numpy as np
import pytest

from wallwatch_models.scene import SIDE
from wallwatch_models.stacks import HIDDEN, Reading
from wallwatch_vision.evidence import Built
from wallwatch_vision.perception.frame import CELLS, Frame, grid
from wallwatch_vision.perception.tracking import Track

NOWHERE, NOTHING = np.zeros(0, complex), np.zeros(CELLS.shape, np.float32)
GREY, PLANE = np.full((SIDE, SIDE, 3), 100, np.uint8), grid(1).inverse()


def whole_wall(found_s=-10):
    track = Track(
        Built(np.eye(25)[18], np.arange(18) - 8.5 + 10j, np.eye(5)[[2] * 18].T), GREY, PLANE, found_s
    )
    track._readings[:], track._read_s[:], track._is_stale[:] = np.eye(7)[:, [2]], 0, False
    return track


def frame_at(t, picture=GREY):
    scene = SimpleNamespace(person=NOTHING, wall=NOTHING, loose=NOTHING, fingers=np.array([NOTHING] * 4))
    return Frame(t, picture, PLANE, picture, scene)


@pytest.mark.parametrize(("reads", "waited_s", "is_due"), [(0, 0.3, True), (2, 0.3, False), (2, 3, True)])
def test_a_stack_far_from_the_dealing_is_read_again_soon_only_if_it_seems_to_have_gone(
    reads, waited_s, is_due
):
    track = whole_wall()
    track._readings[:, 5] = np.eye(7)[reads]
    assert (track.notice(frame_at(waited_s), NOWHERE, np.array([-10j])) > 0) == is_due


@pytest.mark.parametrize(("gap", "follows"), [(0, True), (1, False)])
def test_stacks_that_have_gone_slide_with_the_rest_but_not_across_a_gap(gap, follows):
    track, cells = whole_wall(), np.arange(-4, 23, 0.2)
    track._at[12:] += gap
    track.standing[12:] = 0
    offsets = cells + 0.4 - np.round(cells + 0.4).clip(0, 11)
    heights, flat = np.eye(HIDDEN + 1)[2 * (abs(offsets) <= 0.5)].T, np.zeros(len(cells))
    moves = track._moves(10, cells, flat, Reading(heights, 20 * np.exp(2j * np.pi * offsets), *[flat] * 4))
    assert moves.real == pytest.approx([-0.4] * 12 + [-0.4 * follows] * 6, abs=0.11)


@pytest.mark.parametrize(("found_s", "is_renewed"), [(0, True), (-10, False)])
def test_a_wall_is_pictured_anew_if_it_has_grown_by_rising_but_not_if_it_has_parted(
    monkeypatch, found_s, is_renewed
):
    track, risen = (
        whole_wall(found_s),
        np.random.default_rng(0).integers(256, size=GREY.shape, dtype=np.uint8),
    )
    track._has_changed[:] = False
    track._at[9:] += 1.2
    monkeypatch.setattr(track, "_read", lambda *_: True)
    track.read(frame_at(0.5, risen))
    assert (track._original.picture is risen) == is_renewed


@pytest.mark.parametrize(
    ("is_slid_end_seen", "is_other_in_place", "is_told"),
    [(False, False, False), (True, False, True), (False, True, True)],
)
def test_a_gap_is_told_only_once_an_end_shows_which_stacks_it_parts(
    is_slid_end_seen, is_other_in_place, is_told
):
    track = whole_wall()
    track._at[:8] -= 1.2
    track._cracks[7], track._is_unproven[0] = 0.9, not is_slid_end_seen
    track._original.is_in_place[-1] = is_other_in_place
    assert np.flatnonzero(track.gaps > 0).tolist() == [7] * is_told
