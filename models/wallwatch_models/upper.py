"""Tells whether a stack still has its upper tile, by comparing it with how it looked when it had."""

from collections.abc import Sequence

import cv2
import numpy as np

from wallwatch_models.runtime import Floats, Picture, run

PITCH = 24
SIZE = (40, 64)
"""Along the wall and across it, centred on the stack."""


def upper_chances(pictures: Sequence[Picture], wholes: Sequence[Picture]) -> Floats:
    pairs = [cv2.merge(pair) for pair in zip(pictures, wholes, strict=True)]
    [chances] = run("upper", np.stack(pairs))
    return chances
