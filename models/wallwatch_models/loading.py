"""Loads the watcher's nets ahead of need."""

import numpy as np

from wallwatch_models import faces, finder, pips, scene, stacks, walls


def load_nets() -> None:
    """A net loads when it is first used, and a live table would lose the frames of that moment."""
    blank = np.zeros((64, 64, 3), np.uint8)
    scene.map_scene(np.zeros((scene.SIDE, scene.SIDE, 3), np.uint8))
    walls.map_walls(blank)
    stacks.read_stacks(blank)
    finder.propose_dice(blank, 1)
    pips.read_pips(blank, [(32, 32, 16)])
    faces.read_faces(blank, [(32, 32, 32)])
