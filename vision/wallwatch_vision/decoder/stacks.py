"""What a hypothesis says that each stack and gap shows, and what it costs to be read otherwise."""

import numpy as np

from wallwatch_models.stacks import HIDDEN, Numbers
from wallwatch_vision import evidence
from wallwatch_vision.decoder.likelihoods import Likelihoods

FACE_UP, LOWERED, ANY = 4, 5, 6
"""These follow the heights 0 to 3. A gap is `CLOSED` or `OPEN`."""
CLOSED, OPEN = 0, 1
TILES = (0, 1, 2, 3, 2, 2, 2)
_BEHIND_THE_WALL = 0.1
"""The chance that a lowered tile does not show."""


def costs(stacks: Numbers, gaps: Numbers, law: Likelihoods) -> Numbers:
    """In logs, for each stack and then each gap, a row by what it is said to show. What is hidden says nothing."""
    none, one, two, three, hidden = stacks[: HIDDEN + 1]
    up, beside = stacks[evidence.FACE_UP], stacks[evidence.LOWERED]
    flat = 1 - up
    lowered = one * flat * (beside + _BEHIND_THE_WALL * (1 - beside))
    chances = np.stack([none, one * flat * (1 - beside), two * flat, three * flat, (one + two + three) * up, lowered], 1)
    odds = np.log(chances + hidden[:, None] + 1e-5)
    odds = odds.max(1, keepdims=True) - odds
    is_about_presence = (odds[:, :1] == 0) | (np.arange(ANY) == 0)
    found = np.zeros((len(none) + len(gaps), ANY + 1))
    found[: len(none), :ANY] = np.where(is_about_presence, law.presence(odds), law.height(odds))
    found[len(none) :, CLOSED], found[len(none) :, OPEN] = law.gap(gaps.clip(0)), law.gap((-gaps).clip(0))
    return found
