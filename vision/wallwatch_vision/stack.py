"""What is believed about one stack's height, and when it changed."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wallwatch_models.runtime import Picture

HEIGHTS = range(3)
_FLOOR = math.exp(-4)
"""No one look can be surer than this: looks a tenth of a second apart make the same mistakes."""
_CHANGE = 2.5
_UNTOUCHED_CHANGE = (12.0, math.inf, math.inf)
"""With no hand near, a stack may be seen to vanish, but an upper tile coming or going is a misreading."""
_PLAIN = 1.5
"""A new height must be this much likelier in the average look: weak looks do not add up to a sure one."""
_ENOUGH = (7.0, 10.0, 10.0)
"""The evidence needed to believe each new height."""
_REACH_S = 0.6
_MOST_LOOKS = 60


class Look(NamedTuple):
    t: float
    evidence: tuple[float, ...]
    """The log-likelihood of each height."""
    touched: bool


class Step(NamedTuple):
    since: float
    """When the old height was last seen."""
    until: float
    """When the new height was first seen."""
    height: int
    is_sure: bool


@dataclass(eq=False)
class Stack:
    number: int
    column: float
    aside: float
    height: int
    seen_s: float
    """When it was last seen at `height`."""
    levels: list[str]
    """The tiles still to be taken, the next one last. A tile set down beside its stack shares the list."""
    looked_s: float = 0.0
    touched_s: float = -math.inf
    """When it was last covered, or had a hand near."""
    handled_s: float = -1e6
    """When it last had a hand near."""
    grasped_s: float = -math.inf
    """When a hand last stopped on it."""
    pictured_s: float = -math.inf
    face_up_looks: int = 0
    whole: Picture | None = None
    """A close picture from when it was two high."""
    looks: list[Look] = field(default_factory=list)
    """Since `seen_s`, if any of them disagrees with `height`."""
    latest: Look | None = None

    _step: Step | None = None

    @property
    def is_whole(self) -> bool:
        return self.height == 2 and not self.step

    def was_touched(self, t: float) -> bool:
        """Lately, or since the last look."""
        return self.touched_s > min(self.looked_s, t - _REACH_S)

    def observe(self, t: float, chances: Sequence[float], weight: float) -> None:
        self.weigh(t, tuple(weight * math.log(chance + _FLOOR) for chance in chances))

    def weigh(self, t: float, evidence: tuple[float, ...]) -> None:
        self.latest = Look(t, evidence, self.was_touched(t))
        self.looks.append(self.latest)
        self.looked_s = t
        if len(self.looks) > _MOST_LOOKS:
            del self.looks[_MOST_LOOKS // 2]
        if len(self.looks) == 1 and _margin(self.latest, self.height) > 1:
            self.forget(t)
            return
        self._step = self._first_step()
        if self._step is None and (
            all(_margin(look, self.height) > 1 for look in self.looks[-3:])
            or not any(look.touched or look.evidence[0] > -1 for look in self.looks[-12:])
        ):
            self.forget(t)

    def move(self, column: float, aside: float) -> None:
        """What was seen at the old place no longer counts, and nor does the old picture."""
        self.column, self.aside = column, aside
        if self.height == 2:
            self.whole, self.pictured_s = None, -math.inf
        self.forget(self.seen_s)

    def forget(self, t: float) -> None:
        self.looks, self.seen_s, self._step = [], t, None

    @property
    def step(self) -> Step | None:
        """The first change of height in the likeliest account of the looks."""
        return self._step

    def accept(self, step: Step) -> None:
        self.height, self.seen_s = step.height, step.until
        self.looks = [look for look in self.looks if look.t > step.until]
        self._step = self._first_step()

    def _first_step(self) -> Step | None:
        path = self._likeliest_heights()
        if not path or path[-1] == self.height:
            return None
        first = next(n for n, height in enumerate(path) if height != self.height)
        after = zip(self.looks[first:], path[first:], strict=True)
        support = [look.evidence[height] - look.evidence[self.height] for look, height in after]
        is_sure = sum(support) >= max(_ENOUGH[path[-1]], _PLAIN * len(support)) and support[-1] > 0
        clear = [look.t for look in self.looks[:first] if _margin(look, self.height) > 1]
        run = len(list(itertools.takewhile(path[first].__eq__, path[first:])))
        if run < len(support) and sum(support[:run]) < _PLAIN * run:
            # A height that was never plain on the way to another gets no proof from what followed.
            first, support = first + run, support[run:]
            run = len(list(itertools.takewhile(path[first].__eq__, path[first:])))
        # A half-hidden look may be wrong about the moment, even if later ones bear it out.
        plain = first + next((n for n in range(run) if support[n] > _CHANGE), 0)
        height = path[-1] if path[first] == self.height else path[first]
        return Step(max(clear, default=self.seen_s), self.looks[plain].t, height, is_sure)

    def _likeliest_heights(self) -> list[int]:
        paths: list[tuple[float, list[int]]] = [
            (0.0 if height == self.height else -math.inf, []) for height in HEIGHTS
        ]
        for look in self.looks:
            extended = []
            for height in HEIGHTS:
                change = _CHANGE if look.touched else _UNTOUCHED_CHANGE[height]
                # Tiles are put back far more seldom than they are taken.
                costs = [0 if old == height else change * (1 if old > height else 2.5) for old in HEIGHTS]
                old = max(
                    HEIGHTS,
                    key=[score - cost for (score, _), cost in zip(paths, costs, strict=True)].__getitem__,
                )
                extended.append(
                    (paths[old][0] - costs[old] + look.evidence[height], [*paths[old][1], height])
                )
            paths = extended
        return max(paths)[1]


def _margin(look: Look, height: int) -> float:
    return look.evidence[height] - max(look.evidence[height - 1], look.evidence[height - 2])
