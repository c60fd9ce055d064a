"""A deal's looks so far, kept so that it can be decoded again when its walls have been recounted."""

import numpy as np
from msgspec.structs import replace

from wallwatch_models.stacks import HIDDEN
from wallwatch_vision.evidence import LOWERED, Layout, Look

_LONGEST_S = 120.0
_UNSEEN = np.eye(LOWERED + 1)[:, [HIDDEN]]


class Reel:
    def __init__(self) -> None:
        self.layout, self.looks = Layout([]), list[Look]()

    @property
    def is_full(self) -> bool:
        return bool(self.looks) and self.looks[-1].t - self.looks[0].t > _LONGEST_S

    def add(self, look: Look, is_dealt: bool) -> None:
        """Walls may stand for as long as they like before the dice are thrown."""
        if self.is_full and not is_dealt:
            del self.looks[0]
        if not self.is_full:
            self.looks.append(look)

    def recount(self, layout: Layout) -> None:
        """A stack that the earlier layout lacked was hidden. Of walls that were lost, no reading is kept."""
        sources, start = [], 0
        for old, new in zip(self.layout.walls * layout.is_recount, layout.walls, strict=False):
            distances = abs(new.places[:, None] - old.places)
            nearest = np.where(distances.min(1) < 0.4, start + distances.argmin(1), -1)
            sources.append(
                start + np.arange(len(new.places)) if len(new.places) == len(old.places) else nearest
            )
            start += len(old.places)
        self.looks = [_renumbered(look, sources, layout, start) for look in self.looks]
        self.layout = layout


def _renumbered(look: Look, sources: list[np.ndarray], layout: Layout, count: int) -> Look:
    if not sources or len(look.places) != count:
        return replace(look, places=np.zeros(0, complex), stacks=_UNSEEN[:, :0], gaps=np.zeros(0))
    source, built = np.concatenate(sources), np.concatenate([wall.places for wall in layout.walls])
    return replace(
        look,
        places=np.where(source < 0, built, look.places[source]),
        stacks=np.hstack([look.stacks, _UNSEEN])[:, source],
        gaps=np.where(np.diff(source, append=-1) == 1, np.append(look.gaps, 0)[source], 0),
    )
