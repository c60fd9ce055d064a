"""Which recounts are believed, once four walls have been surely counted."""

from types import SimpleNamespace

import numpy as np
import pytest

from wallwatch_vision.evidence import Built
from wallwatch_vision.perception import recount
from wallwatch_vision.perception.surveying import least_to_replace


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


@pytest.mark.parametrize(("stacks", "hidden", "is_news"), [(19, 1, False), (20, 1, False), (20, 0, True)])
def test_a_sure_wall_has_not_grown_by_a_gap_that_a_hand_hides(stacks, hidden, is_news):
    longer = wall(stacks)
    longer.heights[-1, 9] = hidden
    assert recount._is_news(longer, wall(18), 0.995) == is_news


@pytest.mark.parametrize(("neighbour", "believed"), [(18, 18), (17, 19)])
def test_nor_has_a_less_sure_one_that_the_others_bear_out(monkeypatch, neighbour, believed):
    likely, longer = wall(18), wall(19)
    likely.counts[18], longer.heights[-1, 9] = 0.95, 1
    monkeypatch.setattr(recount, "Census", lambda *_: SimpleNamespace(readings=3, see=lambda *_: True))
    monkeypatch.setattr(recount, "counted", lambda _, number: None if number else longer)
    walls = [likely, wall(neighbour), wall(18), wall(18)]
    again = recount.Recount(walls, is_doubted=True)
    again.see(None, [SimpleNamespace(places=each.places, built=each) for each in walls], is_dealing=False)
    assert len(again.walls[0].places) == believed


@pytest.mark.parametrize(
    ("standing", "least"),
    [([17, 17, 17, 17], 68), ([17, 17, 17, 0], 59), ([17, 5, 0, 9], 60), ([3, 0, 0, 0], 11), ([], 0)],
)
def test_in_mid_hand_only_nearly_whole_walls_replace_those_that_are_tracked(standing, least):
    assert least_to_replace([SimpleNamespace(standing=np.arange(17) < n) for n in standing]) == least


@pytest.mark.parametrize("standing", [0, 5, 12, 22])
def test_true_walls_always_replace_a_survey_that_found_too_many_stacks(standing):
    assert least_to_replace([SimpleNamespace(standing=np.arange(22) < standing)] * 4) <= 72
