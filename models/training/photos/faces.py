"""Trains the net that names a straightened face: `python -m training.photos.faces PHOTOS`.

Train `pose` and `finder` first. One straightens the real tiles, whose labels are only boxes, and the
other's mistakes are among the examples.
"""

import math
from random import choice, gauss, uniform

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.photos import camera, fitting
from training.photos.decoys import find_decoys, is_decoy
from training.photos.fitting import Residual, conv
from training.photos.scene import Array, Scene, any_colour, centre, chance, extent, hsv
from training.photos.staging import PICTORIAL, Stage, TileSupply
from wallwatch_models.cutting import turned
from wallwatch_models.faces import BLANK, FACE_WINDOW, NOT_A_FACE, ORDINARY, Pose, find_poses, straighten

BATCH = 96
_GRID = np.dstack(np.meshgrid(*map(np.arange, FACE_WINDOW))).astype(np.float32)
_NO_MAP = np.empty(0, np.float32)


class FaceNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            fitting.Standardise(),
            conv(3, 32, 2, 4),
            conv(32, 64, 2),
            Residual(64),
            conv(64, 96, 2),
            Residual(96),
            Residual(96),
            conv(96, 128, 2),
            fitting.dense(128 * 9, 128),
        )
        self.head = nn.Sequential(nn.ReLU(), nn.Dropout(0.1), nn.Linear(128, BLANK + 1))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        looks = self.body(pictures)
        scores = self.head(looks)
        return scores if self.training else scores.softmax(1), looks


def _pose_real_tiles(scenes: list[Scene]) -> None:
    for scene in scenes:
        if scene.tiles:
            spots = [(*centre(tile.box), extent(tile.box)) for tile in scene.tiles]
            for tile, pose in zip(scene.tiles, find_poses(scene.image, spots), strict=True):
                strayed = math.dist(pose[:2], centre(tile.box)) > 0.2 * extent(tile.box)
                if not strayed and (tile.pose is None or abs(math.sin(pose.turn)) < 0.3):
                    tile.pose = pose


def _face(scene: Scene, pose: Pose) -> Array:
    """The face, straightened about as badly as the pose net does it."""
    x, y, width, length, turn = pose
    slop = choice([0.6, 1, 1, 2.0])
    turn += choice([0, math.pi]) + gauss(0, 0.055 * slop)
    if chance(0.03):
        width, length, turn = length, width, turn + math.pi / 2
    x, y = (at + gauss(0, 0.025 * slop) * length for at in (x, y))
    zoom = gauss(0, 0.045 * slop)
    width, length = (side * math.exp(zoom + gauss(0, 0.035 * slop)) for side in (width, length))
    window: Array = straighten(scene.image, [Pose(x, y, width, length, turn)])[0]
    return window if scene.source == "staged" else _reinked(_bent(window))


def _bent(window: Array) -> Array:
    """There are few real sets, so each is also seen as if another hand had carved it."""
    if chance(0.5):
        return window
    bend = cv2.resize(np.random.randn(4, 3, 2).astype(np.float32) * uniform(0.5, 1.6), FACE_WINDOW)
    return cv2.remap(window, _GRID + bend, _NO_MAP, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _astride(scene: Scene, pose: Pose) -> Array:
    """A window across a tile's edge, where halves of two faces may look like a third."""
    across, along = choice([(1, 0), (0, 1), (0, 1), (1, 1)])
    off = choice([-1, 1]) * uniform(0.4, 0.6)
    x, y = turned(across * off * pose.width, along * off * pose.length, pose.turn)
    return _face(scene, pose._replace(x=pose.x + x, y=pose.y + y))


def _reinked(window: Array) -> Array:
    """A real face as another maker might cut and paint it: bolder, or with its blues and greens changed."""
    if chance(0.2):
        window = cv2.addWeighted(window, 0.3, cv2.erode(window, np.ones((2, 2), np.uint8)), 0.7, 0)
    if chance(0.3):
        blue, green, red = cv2.split(window)
        cool = choice([(green, blue), (cv2.min(blue, green),) * 2, (green, green)])
        window = cv2.merge([*cool, red])
    return window


def _fingered(window: Array, face: int) -> tuple[Array, int]:
    """With two dots hidden, a six must not pass for a sure four. What is half hidden is not to be read."""
    cover, size = np.zeros(window.shape[:2], np.uint8), np.array(FACE_WINDOW)
    way = np.array(turned(1, 0, uniform(0, math.tau)))
    tip = size * (0.5 + way * uniform(0.2, 0.8) + np.random.randn(2) * 0.2)
    start, end = (each.astype(int).tolist() for each in (tip, tip + way * 2 * size))
    cv2.line(cover, start, end, (255,), round(size[0] * uniform(0.5, 0.9)), cv2.LINE_AA)
    opacity, rounded = cover[..., None] / 255, cv2.blur(cover, (13, 13))[..., None] / 255
    skin = hsv(uniform(0.01, 0.1), uniform(0.2, 0.65), uniform(0.3, 1)) if chance(0.8) else any_colour()
    window = window * (1 - uniform(0, 0.8) * rounded) * (1 - opacity) + opacity * skin * (0.4 + 0.6 * rounded)
    return window.astype(np.uint8), face if opacity.mean() < 0.45 else NOT_A_FACE


def _no_face(scene: Scene) -> tuple[Array, int]:
    """A back, a die, the gap between faces, or anything else."""
    hidden = [tile for tile in scene.tiles if not tile.face_up]
    if hidden and chance(0.7) and (tile := choice(hidden)).pose:
        return _face(scene, tile.pose), tile.face
    shown = [tile.box for tile in scene.tiles if tile.face_up]
    for _ in range(30):
        x, y = uniform(0, scene.image.shape[1]), uniform(0, scene.image.shape[0])
        length = uniform(35, 85)
        if scene.dice and chance(0.5):
            x, y = centre((die := choice(scene.dice)).box)
            length = die.edge * uniform(1.1, 2.4)
        if all(math.dist((x, y), centre(box)) > 0.5 * extent(box) for box in shown):
            return _face(scene, Pose(x, y, 0.75 * length, length, uniform(0, math.tau))), NOT_A_FACE
    return np.zeros((*FACE_WINDOW[::-1], 3), np.uint8), NOT_A_FACE


def main() -> None:
    chosen = fitting.options("faces", minutes=10)
    stage, net = Stage(chosen.photos), FaceNet()
    _pose_real_tiles(stage.tile_photos)
    tiles = TileSupply(stage, real_share=0.3, uses_per_scene=110)
    photos = [scene for scene in stage.tile_photos + stage.dice_photos if scene.complete]

    decoys = [(scene, find_poses(scene.image, [spot])[0]) for scene, spot in find_decoys(stage, dice=False)]
    decoys = [
        (scene, pose) for scene, pose in decoys if is_decoy(scene, (*pose[:2], pose.length), dice=False)
    ]

    def example() -> tuple[Array, int]:
        if chance(0.04):
            return _face(*choice(decoys)), NOT_A_FACE
        if chance(0.07):
            return _no_face(choice(tiles.scenes if chance(0.75) else photos))
        scene, tile, pose = tiles.take()
        if chance(0.04) and tile.face != BLANK:
            return _astride(scene, pose), NOT_A_FACE
        if tile.face in PICTORIAL and chance(0.3):
            return cv2.flip(_face(scene, pose), 1), tile.face
        if chance(0.1) and tile.face != BLANK:
            return _fingered(_face(scene, pose), tile.face)
        return _face(scene, pose), tile.face

    def next_losses() -> dict[str, Tensor]:
        windows, faces = zip(*(example() for _ in range(BATCH)), strict=True)
        pictures = camera.film([camera.recolour(window) for window in windows], coarsest=0.36)
        scores, _ = net(torch.from_numpy(pictures))
        truth = torch.tensor(faces)
        # A deal turns on the kind alone: ordinary, bonus, or no face.
        groups = scores.tensor_split([len(ORDINARY), NOT_A_FACE], dim=1)
        kinds = torch.stack([group.logsumexp(1) for group in groups], dim=1)
        true_kinds = (truth >= len(ORDINARY)).long() + (truth >= NOT_A_FACE).long()
        return {
            "face": functional.cross_entropy(scores, truth, label_smoothing=0.02),
            "kind": 0.5 * functional.cross_entropy(kinds, true_kinds),
        }

    fitting.fit(net, next_losses, chosen)
    fitting.export(net, FACE_WINDOW, chosen.out)


if __name__ == "__main__":
    main()
