"""Tiles pushed together hide their seams, but they lie in step: each says where its neighbours should be."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wallwatch_models.faces import Pose

Doubles = NDArray[np.float64]

# In tile lengths: perspective changes little within this reach.
_REACH = 3.3
_PARALLEL = 0.2
_SAME_PLACE, _SAME_SIZE = 0.16, 0.14


def expected_places(tiles: Sequence[Pose]) -> list[Pose]:
    """A place on each side of each tile on which the tiles near it touch, so one place may come four times.

    Sizes and steps are the medians of the tiles near by, which follows perspective and outvotes a bad pose.
    """
    if not tiles:
        return []
    poses = np.array(tiles)
    middles, sizes, turns = poses[:, :2], poses[:, 2:4], poses[:, 4]
    offsets = middles[None] - middles[:, None]
    askew = (turns[None] - turns[:, None] + np.pi / 2) % np.pi - np.pi / 2
    near = (abs(askew) < _PARALLEL) & (np.linalg.norm(offsets, axis=2) < _REACH * sizes[:, 1:])
    axes = _axes(turns)
    apart = abs(np.einsum("ijk,iak->ija", offsets, axes)) / sizes[:, None]
    places = []
    for axis in (0, 1):
        first, second = np.nonzero(
            near & (abs(apart[..., axis] - 1.05) < 0.25) & (apart[..., 1 - axis] < 0.3)
        )
        for tile, (middle, peers) in enumerate(zip(middles, near, strict=True)):
            steps = offsets[first, second][peers[first]]
            if len(steps) > 2:
                step = np.median(steps * np.sign(steps @ axes[tile, axis])[:, None], axis=0)
                shape = *np.median(sizes[peers], axis=0), turns[tile] + np.median(askew[tile, peers])
                places += [Pose(*map(float, (*(middle + way * step), *shape))) for way in (-1, 1)]
    return places


def agreeing(poses: Sequence[Pose], others: Sequence[Pose]) -> NDArray[np.bool_]:
    """For each pose and each of the others, whether they have the same place, size and turn."""
    these, those = np.array(poses).reshape(-1, 1, 5), np.array(others).reshape(1, -1, 5)
    close = (
        np.hypot(these[..., 0] - those[..., 0], these[..., 1] - those[..., 1]) < _SAME_PLACE * those[..., 3]
    )
    row, column = np.nonzero(close)
    these, those = these[row, 0], those[0, column]
    alike = (abs(np.log(these[:, 2:4] / those[:, 2:4])) < _SAME_SIZE).all(axis=1)
    close[row, column] = alike & (abs(np.sin(these[:, 4] - those[:, 4])) < _PARALLEL)
    return np.asarray(close)


def merged(places: Sequence[Pose]) -> list[Pose]:
    """One place in the middle of each group that agrees."""
    groups, middles = agreeing(places, places), np.array(places).reshape(-1, 5)[:, :2]
    left = np.ones(len(places), bool)
    found = []
    for place in np.argsort(-groups.sum(axis=1), kind="stable"):
        if left[place]:
            x, y = middles[groups[place]].mean(axis=0).tolist()
            found.append(places[place]._replace(x=x, y=y))
            left &= ~groups[place]
    return found


def _axes(turns: Doubles) -> Doubles:
    """For each tile, the unit vectors across it and along it."""
    cos, sin = np.cos(turns), np.sin(turns)
    return np.array([[cos, sin], [-sin, cos]]).transpose(2, 0, 1)
