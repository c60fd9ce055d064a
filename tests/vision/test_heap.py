from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from tests.vision.acted import Acted, decoded, opening
from wallwatch_engine.events import Shuffle
from wallwatch_models.scene import SIDE
from wallwatch_vision.evidence import CHAIRS, HEAP, Look
from wallwatch_vision.geometry.homography import Homography
from wallwatch_vision.perception import heap
from wallwatch_vision.perception.frame import grid

GUESS = Homography.similarity(27, 960 + 540j)
BLACK = np.zeros((SIDE, SIDE, 3), np.uint8)


def kept(areas, picture=BLACK):
    own = heap.Heap()
    for n, area in enumerate(areas):
        own.see(SimpleNamespace(t=n / 10, small=picture, plane=GUESS, heaped=area))
    return own


def test_a_long_shuffle_is_kept_thinly_from_just_before_its_start_to_its_end():
    times = [look.t for look in kept([0] * 100 + [HEAP] * 600 + [0] * 100).looks(GUESS)]
    assert (times[0], 12 <= len(times) <= 24, 60 < times[-1] < 70) == (9.9, True, True)


def test_a_table_with_no_heap_is_not_looked_at_again():
    assert kept([0] * 100).looks(GUESS) == ()


def test_a_kept_picture_is_turned_as_the_table_proves_to_lie(monkeypatch):
    picture, seen, map_scene = BLACK.copy(), [], heap.map_scene
    monkeypatch.setattr(heap, "map_scene", lambda small: seen.append(small) or map_scene(small))
    picture[158:162, 238:242] = 255
    kept([HEAP], picture).looks(Homography.similarity(-1j).then(GUESS))
    rows, columns = np.nonzero(seen[0][..., 0] > 127)
    assert grid(1)(complex(columns.mean(), rows.mean())) == pytest.approx(10j, abs=0.1)


def shuffling(idle):
    fingers = (np.where(np.arange(4) == idle, 16, 5) * CHAIRS)[:, None].repeat(2, 1)
    return [Look(n / 5, fingers, np.full((4, 2), 0.7), heaped=2 * HEAP * (n > 0)) for n in range(30)]


@pytest.mark.parametrize(("recalled", "by"), [(shuffling(idle=1), tuple("EWN")), ([], None)])
def test_who_shuffled_is_told_only_from_where_the_chairs_prove_to_be(recalled, by):
    first, *rest = (replace(look, t=look.t + 7) for look in Acted(opening(0)).looks()[:150])
    found = replace(first, layout=replace(first.layout, shuffle=tuple(recalled)))
    deal = decoded([*shuffling(idle=0), found, *rest], east="bottom")
    assert next((event.by for event in deal.events if isinstance(event, Shuffle)), None) == by
