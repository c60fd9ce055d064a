"""What is believed about one stack's height, and when it changed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

HEIGHTS = range(3)
_FLOOR = math.exp(-4)
"""No one look can be surer than this: looks a tenth of a second apart make the same mistakes."""
_CHANGE, _UNTOUCHED_CHANGE = 2.5, 14.0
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
    face_up_looks: int = 0
    looks: list[Look] = field(default_factory=list)
    """Since `seen_s`, if any of them disagrees with `height`."""

    def observe(self, t: float, chances: Sequence[float], weight: float) -> None:
        evidence = tuple(weight * math.log(chance + _FLOOR) for chance in chances)
        self.looks.append(Look(t, evidence, self.touched_s > min(self.looked_s, t - _REACH_S)))
        self.looked_s = t
        if len(self.looks) > _MOST_LOOKS:
            del self.looks[_MOST_LOOKS // 2]
        recent = self.looks[-3:]
        agreeing = all(look.evidence[self.height] - _best_other(look, self.height) > 1 for look in recent)
        if agreeing and (len(self.looks) == 1 or self.step() is None):
            self.forget(t)

    def forget(self, t: float) -> None:
        self.looks, self.seen_s = [], t

    def step(self) -> Step | None:
        """The first change of height in the likeliest account of the looks."""
        if not self.looks:
            return None
        path = self._likeliest_heights()
        first = next((n for n, height in enumerate(path) if height != self.height), None)
        if first is None or path[-1] == self.height:
            return None
        after = zip(self.looks[first:], path[first:], strict=True)
        support = sum(look.evidence[height] - look.evidence[self.height] for look, height in after)
        clear = [
            look.t
            for look in self.looks[:first]
            if look.evidence[self.height] - _best_other(look, self.height) > 1
        ]
        is_sure = support >= _ENOUGH[path[-1]] and self.looks[-1].evidence[self.height] < max(
            self.looks[-1].evidence
        )
        return Step(max(clear, default=self.seen_s), self.looks[first].t, path[first], is_sure)

    def accept(self, step: Step) -> None:
        self.height, self.seen_s = step.height, step.until
        self.looks = [look for look in self.looks if look.t > step.until]

    def _likeliest_heights(self) -> list[int]:
        paths: list[tuple[float, list[int]]] = [
            (0.0 if height == self.height else -math.inf, []) for height in HEIGHTS
        ]
        for look in self.looks:
            change = _CHANGE if look.touched else _UNTOUCHED_CHANGE
            extended = []
            for height in HEIGHTS:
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


def _best_other(look: Look, height: int) -> float:
    return max(look.evidence[other] for other in HEIGHTS if other != height)
