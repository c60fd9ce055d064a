"""A deal's looks so far, kept so that it can be decoded again when more is known of its walls."""

from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from wallwatch_models.stacks import HIDDEN, Places
from wallwatch_vision.evidence import LOWERED, Layout, Look

_LONGEST_S = 120.0
_SLID = 0.55
"""In tile widths. Any further, and a stack is read at its neighbour's track."""
_CLOSING = 0.15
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

    def realign(self, look: Look) -> bool:
        """A gap is opened under hands, so the tracks follow late. Earlier readings go to the right stacks.

        Says whether any stack now reads otherwise.
        """
        places = look.places
        if self.is_full or not self.looks or not 0 < len(self.looks[-1].places) == len(places):
            return False
        if abs(moves := places - self.looks[-1].places).max() < _SLID:
            return False
        looks = self.looks
        for start, stop in pairwise(np.cumsum([0, *(len(wall.places) for wall in self.layout.walls)])):
            way = np.exp(1j * np.angle(places[stop - 1] - places[start]))
            if np.ptp((moves[start:stop] / way).real) > _SLID:
                wall = np.arange(start, stop)
                # A gap that is still open was tracked rightly, so this slide came after it last showed.
                since = max((n for n, each in enumerate(looks, 1) if _has_gap(each, places, wall)), default=0)
                looks = looks[:since] + [_slid(each, places, wall, way) for each in looks[since:]]
        earlier, self.looks = self.looks, looks
        return any(map(_is_news, looks, earlier))


def _has_gap(look: Look, places: Places, wall: np.ndarray) -> bool:
    """One that is as wide between the same stacks at `places`."""
    if len(look.places) != len(places):
        return False
    now, then = (abs(np.diff(each[wall])) for each in (places, look.places))
    return bool(((look.gaps[wall[:-1]] > 0) & (now > then - _CLOSING)).any())


def _slid(look: Look, places: Places, wall: np.ndarray, way: complex) -> Look:
    """Before the slide it does no harm, since the wall was then whole."""
    if len(look.places) != len(places):
        return look
    offsets = ((places[wall, None] - look.places[wall]) / way).real
    sources, moved = np.arange(len(places)), look.places.copy()
    nearest = np.where(abs(offsets).min(1) < _SLID, wall[abs(offsets).argmin(1)], -1)
    has_slid = abs(offsets.diagonal()) > _SLID
    sources[wall[has_slid]] = nearest[has_slid]
    moved[wall] += way * offsets.diagonal() * has_slid
    return _read_from(look, sources, moved)


def _is_news(new: Look, old: Look) -> bool:
    now, before = (each.stacks[: HIDDEN + 1].argmax(0) for each in (new, old))
    return bool(((now != before) & (np.minimum(now, before) < 2)).any())


def _renumbered(look: Look, sources: list[np.ndarray], layout: Layout, count: int) -> Look:
    if not sources or len(look.places) != count:
        return replace(look, places=np.zeros(0, complex), stacks=_UNSEEN[:, :0], gaps=np.zeros(0))
    source, built = np.concatenate(sources), np.concatenate([wall.places for wall in layout.walls])
    return _read_from(look, source, np.where(source < 0, built, look.places[source]))


def _read_from(look: Look, source: np.ndarray, places: Places) -> Look:
    """`source` has the track at which each stack was read, or -1."""
    return replace(
        look,
        places=places,
        stacks=np.hstack([look.stacks, _UNSEEN])[:, source],
        gaps=np.where(np.diff(source, append=-1) == 1, np.append(look.gaps, 0)[source], 0),
    )
