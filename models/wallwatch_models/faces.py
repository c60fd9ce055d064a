"""Reads face-up tiles: one net finds how a tile lies, and another names the straightened face."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wallwatch_models.cutting import Spot, cut, turned
from wallwatch_models.runtime import Floats, Picture, run

if TYPE_CHECKING:
    from wallwatch_models.enrolment import Enrolment

ORDINARY = (*(f"{n}{suit}" for suit in "mps" for n in range(1, 10)), "E", "S", "W", "N", "RD", "GD", "WD")
BONUS = tuple(f"{kind}{n}" for kind in "FS" for n in range(1, 5))
FACES = ORDINARY + BONUS
NOT_A_FACE = len(FACES)
BLANK = NOT_A_FACE + 1
"""A plain pale tile: a white back, or the white dragon of some sets. No close look can tell which."""

POSE_WINDOW = (32, 32)
LENGTHS_IN_POSE_WINDOW = 1.6
FACE_WINDOW = (40, 48)
FACE_MARGIN = 1.06
USUAL_WIDTH = 0.75
"""Of a tile, over its length."""


class Pose(NamedTuple):
    """How a face lies. At a `turn` of 0 it is upright or upside down."""

    x: float
    y: float
    width: float
    length: float
    turn: float


@dataclass(frozen=True)
class Reading:
    """What the nets make of some tiles, one row for each."""

    chances: Floats
    """Over FACES, NOT_A_FACE and BLANK."""
    looks: Floats
    """Unit vectors that lie close together for tiles that look alike."""


def read_faces(
    image: Picture,
    spots: Sequence[Spot] | Floats,
    enrolment: "Enrolment | None" = None,
    are_white: Sequence[bool] | bool = False,
) -> Floats:
    """For each (x, y, long side), the probabilities of FACES and, last, of "not a tile face".

    The tile may lie at any rotation, and its long side need only be right to about 20%.
    A blank tile is a white dragon where `are_white` says that it cannot be a back.
    """
    if len(spots) == 0:
        return np.zeros((0, NOT_A_FACE + 1), np.float32)
    pictures = straighten(image, find_poses(image, spots))
    chances = read_straightened(pictures).chances
    if enrolment:
        chances = enrolment.adapt(pictures, chances)
    chances[np.arange(len(spots)), np.where(are_white, FACES.index("WD"), NOT_A_FACE)] += chances[:, BLANK]
    return chances[:, :BLANK]


def find_poses(image: Picture, spots: Sequence[Spot] | Floats) -> list[Pose]:
    """How the tile at each spot lies. The second look, nearly straight and centred, is the exact one."""
    poses = [Pose(float(x), float(y), float(size) * USUAL_WIDTH, float(size), 0.0) for x, y, size in spots]
    for _ in range(2):
        (outputs,) = run("pose", np.stack([pose_window(image, pose) for pose in poses]))
        poses = [_corrected(pose, output) for pose, output in zip(poses, outputs.tolist(), strict=True)]
    return poses


def pose_window(image: Picture, pose: Pose) -> Picture:
    span = pose.length * LENGTHS_IN_POSE_WINDOW
    return cut(image, (pose.x, pose.y), (span, span), POSE_WINDOW, pose.turn)


def _corrected(pose: Pose, output: list[float]) -> Pose:
    right, down, widening, lengthening, cos2, sin2, cos4, sin4 = output
    # The edges give the turn exactly, up to a quarter; the doubled angle picks the long axis.
    turn = math.atan2(sin4, cos4) / 4
    if cos2 * math.cos(2 * turn) + sin2 * math.sin(2 * turn) < 0:
        turn += math.pi / 2
    x, y = turned(right * pose.length, down * pose.length, pose.turn)
    width, length = pose.length * USUAL_WIDTH * math.exp(widening), pose.length * math.exp(lengthening)
    return Pose(pose.x + x, pose.y + y, width, length, pose.turn + turn)


def straighten(image: Picture, poses: Sequence[Pose]) -> Picture:
    """A stack of pictures, each filled by one face, upright or upside down."""
    return np.stack(
        [
            cut(image, (x, y), (width * FACE_MARGIN, length * FACE_MARGIN), FACE_WINDOW, turn)
            for x, y, width, length, turn in poses
        ]
    )


def read_straightened(pictures: Picture) -> Reading:
    """Reads each picture both ways up."""
    chances, looks = run("faces", np.concatenate([pictures, pictures[:, ::-1, ::-1]]))
    count = len(pictures)
    looks = looks[:count] + looks[count:]
    looks /= np.linalg.norm(looks, axis=1, keepdims=True) + 1e-6
    return Reading((chances[:count] + chances[count:]) / 2, looks)
