"""Collects what the finder mistakes for tiles or dice, for the readers to learn to refuse."""

import math
from random import sample, uniform

from training.photos.scene import Scene, centre, extent
from training.photos.staging import Stage
from wallwatch_models.cutting import Spot
from wallwatch_models.finder import propose

_PHOTOS, _STAGED, _MOST_IN_A_SCENE = 130, 250, 25


def find_decoys(stage: Stage, *, dice: bool) -> list[tuple[Scene, Spot]]:
    photos = [scene for scene in stage.tile_photos + stage.dice_photos if scene.complete]
    staged = [stage.scene(tiles=uniform(0, 0.8), dice_count=3, backs=0.4) for _ in range(_STAGED)]
    decoys = []
    for scene in sample(photos, min(_PHOTOS, len(photos))) + staged:
        spots = [(*centre(box), extent(box)) for box, _ in propose(scene.image, 0.2)[dice]]
        decoys += [(scene, spot) for spot in spots if is_decoy(scene, spot, dice=dice)][:_MOST_IN_A_SCENE]
    return decoys


def is_decoy(scene: Scene, spot: Spot, *, dice: bool) -> bool:
    """Whether nothing of the kind, and of about this size, lies at the spot."""
    boxes = [die.box for die in scene.dice] if dice else [tile.box for tile in scene.tiles if tile.face_up]
    return not any(
        math.dist(spot[:2], centre(box)) < 0.5 * extent(box) and 0.5 < spot[2] / extent(box) < 2
        for box in boxes
    )
