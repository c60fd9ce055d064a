"""Which recounts are believed, once four walls have been surely counted."""

from types import SimpleNamespace

import numpy as np
import pytest

from wallwatch_vision.evidence import Built
from wallwatch_vision.perception import recount


def wall(stacks):
    return Built(0.9999 * np.eye(25)[stacks] + 1e-6, np.arange(stacks) + 0j, np.eye(5)[[2] * stacks].T)


@pytest.mark.parametrize(
    ("first", "seen", "believed"),
    [
        ([18, 18, 18, 18], [17, 18, 18, 18], [18, 18, 18, 18]),
        ([18, 18, 18, 18], [18, 17, 16, 18], [18, 18, 18, 18]),
        ([18, 18, 18, 18], [17, 18, 19, 18], [17, 18, 19, 18]),
        ([18, 18, 18, 18], [19, 18, 17, 18], [19, 18, 17, 18]),
        ([19, 18, 18, 18], [18, 18, 18, 18], [18, 18, 18, 18]),
    ],
)
def test_a_wall_shrinks_only_if_it_was_long_or_another_has_grown(monkeypatch, first, seen, believed):
    """Otherwise the first block would be a fault in the building."""
    census = SimpleNamespace(readings=3, see=lambda *_: True)
    monkeypatch.setattr(recount, "Census", lambda *_: census)
    monkeypatch.setattr(recount, "counted", lambda _, number: wall(seen[number]))
    walls = [wall(stacks) for stacks in first]
    tracks = [SimpleNamespace(places=each.places, built=each) for each in walls]
    again = recount.Recount(walls, is_doubted=True)
    for _ in range(3):
        again.see(None, tracks, is_dealing=False)
        census.see = lambda *_: False
    assert [len(each.places) for each in again.walls] == believed
    assert again.is_done(is_dealing=False) == (len(set(believed)) == 1)
    again.see(None, tracks, is_dealing=True)
    assert again.is_done(is_dealing=True)


def test_a_wall_that_is_surely_short_is_counted_again_when_its_end_shows(monkeypatch):
    """Cloth between resting fingers can pass for the end."""
    monkeypatch.setattr(recount, "Census", lambda *_: SimpleNamespace(readings=3, see=lambda *_: True))
    walls = [wall(stacks) for stacks in (18, 13, 18, 18)]
    tracks = [SimpleNamespace(places=each.places, built=each) for each in walls]
    again = recount.Recount(walls)
    for stacks in (16, 18):
        assert not again.is_done(is_dealing=False)
        monkeypatch.setattr(recount, "counted", lambda *_, stacks=stacks: wall(stacks))
        again.see(None, tracks, is_dealing=False)
    assert [len(each.places) for each in again.walls] == [18] * 4
