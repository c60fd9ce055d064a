"""What a hypothesis says that each stack and gap shows, and what it costs to be read otherwise."""

import numpy as np

from wallwatch_models.stacks import HIDDEN, Numbers
from wallwatch_vision import evidence
from wallwatch_vision.decoder.likelihoods import Likelihoods

FACE_UP, LOWERED, ANY = 4, 5, 6
"""These follow the heights 0 to 3. A gap is `CLOSED` or `OPEN`."""
CLOSED, OPEN, LAID_UNSEEN = 0, 1, 1
TILES = (0, 1, 2, 3, 2, 2, 2)
_BEHIND_THE_NEXT, _BEHIND_THE_WALL, _ONCE_SEEN = 0.025, 0.2, 0.15
"""The chance that a lone tile does not show, or a lowered one; and what is left of that once it has."""
_RARITY, _LOWERED_RARITY = 4, 50
"""Lone and lowered tiles are rare where the net learnt, so its chances understate their likelihood."""
_LONE, _BESIDE, _SHOWN_S = 0.9, 0.25, 1.0
_FACE_ALONE, _IN_PLAIN_SIGHT = 5.5, 6.5


def _beside(stacks: Numbers) -> Numbers:
    raised = _LOWERED_RARITY * stacks[evidence.LOWERED]
    return np.asarray(raised / (raised + 1 - stacks[evidence.LOWERED]))


class LowTiles:
    def __init__(self, count: int) -> None:
        self._shown_s, self._t = np.zeros((2, count)), -np.inf

    def shown(self, look: evidence.Look, lasted: float) -> np.ndarray:
        """A row of whether each stack has shown a lone tile, and one of whether a lowered one."""
        if look.t > self._t:  # the search may have gone back
            shows = np.array([look.stacks[1] > _LONE, look.stacks[1] * _beside(look.stacks) > _BESIDE])
            self._shown_s, self._t = self._shown_s + lasted * shows, look.t
        return self._shown_s > _SHOWN_S


def log_chances(stacks: Numbers, have_shown: np.ndarray | bool = False) -> Numbers:
    """A row for each stack, by what it may show. What is hidden says nothing.

    `have_shown` is as `LowTiles` gives it.
    """
    behind_next, behind_wall = np.where(have_shown, _ONCE_SEEN, 1) * [[_BEHIND_THE_NEXT], [_BEHIND_THE_WALL]]
    none, one, two, three, hidden = stacks[: HIDDEN + 1]
    up, beside = stacks[evidence.FACE_UP], _beside(stacks)
    flat, one = 1 - up, _RARITY * one + behind_next * none
    lowered = one * flat * (beside + behind_wall * (1 - beside))
    # A faint sign of a lowered tile is no reason against a lone one: that would hide its being drawn.
    lone = one * flat * (1 - stacks[evidence.LOWERED])
    chances = np.stack([none, lone, two * flat, three * flat, (one + two + three) * up, lowered], 1)
    return np.asarray(np.log(chances + hidden[:, None] + 1e-5))


def costs(odds: Numbers, gaps: Numbers, faces: Numbers, veiled: Numbers, law: Likelihoods) -> Numbers:
    """In logs, a row for each stack, each gap and the cloth before each chair, by what it is said to show.

    `odds` are `log_chances`, and `faces` the log odds that the reader of faces has found one on each stack.
    """
    odds, count = odds.max(1, keepdims=True) - odds, len(gaps)
    is_about_presence = (odds[:, :1] == 0) | (np.arange(ANY) == 0)
    found = np.zeros((2 * count + len(veiled), ANY + 1))
    found[:count, :ANY] = np.where(is_about_presence, law.presence(odds), law.height(odds))
    # From above, a lone tile often passes for a whole stack.
    found[:count, 1] = np.where(odds[:, 2] == 0, law.lone(odds[:, 1]), found[:count, 1])
    # A patterned back can deceive one net for a whole deal, so it takes both to be sure of a face.
    is_up = odds.argmin(1) == FACE_UP
    found[:count][is_up] = np.minimum(found[:count][is_up], _FACE_ALONE) * (
        1 + faces[is_up, None] / _FACE_ALONE
    )
    found[count:-4, CLOSED], found[count:-4, OPEN] = law.gap(gaps.clip(0)), law.gap((-gaps).clip(0))
    found[-4:, LAID_UNSEEN] = _IN_PLAIN_SIGHT * (1 - veiled / evidence.TILE_AREA).clip(0)
    return found
