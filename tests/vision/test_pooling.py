from pathlib import Path

import numpy as np
import pytest

from wallwatch_device.media.files.video import Video
from wallwatch_models.scene import SIDE, VIEWS, SceneMap, map_scene
from wallwatch_vision.perception import pooling
from wallwatch_vision.perception.framing import Framer

GREY = np.full((SIDE, SIDE, 3), 100, np.uint8)


@pytest.fixture(scope="module")
def frames():
    with Video(Path(__file__).with_name("correct-deal.mp4")) as video:
        images = [frame.image() for n, frame in enumerate(video.frames()) if n % 12 == 0]
    return [Framer(image.shape).frame(0, image) for image in images]


@pytest.mark.parametrize("view", range(1, VIEWS))
def test_each_view_finds_the_walls_and_each_chairs_fingers_in_the_same_places(frames, view):
    maps = [map_scene(frame.small, view) for frame in frames]
    own, turned = (
        np.array([[each.wall, *each.fingers] for each in scenes]).swapaxes(0, 1).reshape(5, -1)
        for scenes in ([frame.scene for frame in frames], maps)
    )
    assert np.corrcoef(own, turned)[:5, 5:].diagonal().min() > 0.7


@pytest.fixture
def views(monkeypatch):
    """Those that were asked for. Each map is all ones in odd views, and all noughts in even ones."""
    asked, shapes = [], [plane.shape for plane in map_scene(GREY)]

    def mapped(_, view):
        asked.append(view)
        return SceneMap(*(np.full(shape, view % 2, np.float32) for shape in shapes))

    monkeypatch.setattr(pooling, "map_scene", mapped)
    return asked


def blinking(n):
    picture = GREY.copy()
    picture[:16, :16, 0] = 255 * (n % 2)
    return picture


def test_maps_are_pooled_where_the_picture_is_still_and_not_where_it_changes(views):
    pool = pooling.Pool()
    scene = [pool.map(n / 10, blinking(n)) for n in range(VIEWS + 2)][-1]
    assert views == [*range(VIEWS), 0, 1]
    for plane in scene:
        assert (plane[..., 0, 0] == 1).all()
        assert plane[..., -1, -1] == pytest.approx(0.5, abs=0.1)


def test_a_picture_that_is_wholly_still_is_mapped_only_once_a_second(views):
    pool = pooling.Pool()
    for n in range(30):
        pool.map(n / 10, GREY)
    assert views == [0, 1, 2]
