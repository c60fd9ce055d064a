"""What says whether a face has just been laid, or is printing, an echo or an old tile."""

from typing import NamedTuple

import numpy as np

from wallwatch_models.faces import FACES
from wallwatch_vision.decoder.open_tiles import Tile, bonus_odds, face_odds

OLD, _MAY_BE_OLD = -4.0, 7.0
"""Log odds. The second is too little for an alert."""
_LONG_COVERED_S = 20.0


class Sighting(NamedTuple):
    tile: Tile
    is_first: bool
    """Of its laying."""
    is_discard: bool
    was_moved: bool
    overlaps: tuple[float, float]
    """On any earlier tile, and on one that it reads as."""
    gesture: float
    """The log odds that a hand laid it."""
    lead: float
    """Over whatever else showed after the same movement."""
    shown: int
    """How many tiles its player showed at about that time."""

    @property
    def features(self) -> tuple[float, ...]:
        thing, latest = self.tile.first, self.tile.latest
        chances = thing.chances[:-1] / thing.chances[:-1].sum()
        return (
            min(max(self.gesture / 6, -1), 2),
            np.tanh(self.lead / 6),
            self.shown / 3,
            self.is_first,
            min(max(face_odds(thing, may_be_print=False) / 4, -2), 2),
            chances.max(),
            chances[FACES.index("WD")],
            not self.is_discard,
            np.log1p(min(max(thing.first_s - thing.bare_s, 0), 60)) / 2,
            latest.is_gone * np.exp((thing.first_s - latest.last_s) / 2),
            self.was_moved,
            *self.overlaps,
        )

    @property
    def most_odds(self) -> float:
        """What no reading can outweigh. Films show too little of it for the fit to know."""
        thing = self.tile.first
        # Only in a meld do like tiles lie so close.
        is_echo = self.overlaps[1] > 1 and (self.is_discard or bonus_odds(thing) > 0)
        if is_echo or (self.is_discard and self.lead < 0):
            return OLD
        was_covered = not self.is_discard and thing.first_s - thing.bare_s > _LONG_COVERED_S
        return _MAY_BE_OLD if self.was_moved or was_covered else np.inf
