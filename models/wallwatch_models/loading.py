"""Loads the watcher's nets ahead of need."""

import numpy as np

from wallwatch_models import faces, pips, scene, strip, upper


def load_nets() -> None:
    """A net loads when it is first used, and a live table would lose the frames of that moment."""
    blank = np.zeros((64, 64, 3), np.uint8)
    scene.read_scene(blank)
    strip.read_strip(blank)
    upper.upper_chances([blank[:, : upper.SIZE[0]]], [blank[:, : upper.SIZE[0]]])
    pips.read_pips(blank, [(32, 32, 16)])
    faces.read_faces(blank, [(32, 32, 32)])
