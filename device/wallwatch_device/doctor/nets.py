"""Whether the nets run on this machine."""

import numpy as np

from wallwatch_device.doctor.diagnosis import Diagnosis
from wallwatch_models.loading import load_nets
from wallwatch_models.stacks import read_stacks
from wallwatch_models.walls import map_walls
from wallwatch_vision.photos import detect


def examine_nets() -> Diagnosis:
    try:
        load_nets()
        detect(blank := np.zeros((64, 64, 3), np.uint8))
        map_walls(blank)
        read_stacks(blank, net="stacks")
    # onnxruntime's errors have no common base of their own.
    except Exception as error:
        cause = " ".join(str(error).split())
        advice = "Install wallwatch again. If it recurs, replace the memory card."
        return Diagnosis("models", "bad", f"A net does not run: {cause}", advice)
    return Diagnosis("models", "good", "The nets load and run.")
