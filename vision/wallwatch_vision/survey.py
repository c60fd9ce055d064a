"""Counts four built walls, over as many looks as it takes."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from wallwatch_vision.counting import Count, count
from wallwatch_vision.frame import Frame
from wallwatch_vision.glance import Glance
from wallwatch_vision.lines import Line

USUAL_STACKS = 18
"""Sets the scale of a look at a wall, and nothing else: the count is what that look shows."""
_SCALES = (1.0, 1.03, 0.97)
"""A count that is guessed from the scale, and not read from the seams, changes with it."""
_STACKS = range(12, 25)
_AGREEING, _LOOKS = 3, 6
_HALF_SEEN = 0.25

_Tally = list[Count]
"""The latest counts of one wall, the newest last."""


class Survey:
    """Counts each wall whenever it is in view, for the four are seldom all clear at once."""

    def __init__(self) -> None:
        self._tallies: list[_Tally] = []
        self._scales = itertools.cycle(_SCALES)

    def see(self, frame: Frame, glance: Glance, square: list[Line]) -> list[Count] | None:
        """The four walls, once each has been counted alike several times. Unequal walls take longer."""
        scale = next(self._scales) / USUAL_STACKS
        usual = float(np.median([line.length for line in square]))
        earlier = [next((each for each in self._tallies if _lies_on(line, each[-1])), []) for line in square]
        fresh: list[Count | None] = []
        for n, tally in enumerate(earlier):
            line = _likeliest(tally).line if tally else square[n]
            counted = count(frame, glance, line, scale * (line.length if tally else usual), _HALF_SEEN)
            fresh.append(counted and _with_doubtful_ends(counted, (square[n - 1], square[n - 3])))
        known = [new or next(reversed(tally), None) for new, tally in zip(fresh, earlier, strict=True)]
        self._tallies = []
        for n, (counted, tally) in enumerate(zip(fresh, earlier, strict=True)):
            if counted:
                counted = _without_borrowed_ends(counted, filter(None, (known[n - 1], known[n - 3])))
                tally = [*tally[1 - _LOOKS :], counted] if len(counted.columns) in _STACKS else []
            self._tallies += [tally] if tally else []
        counts = [_likeliest(tally) for tally in self._tallies]
        return counts if len(counts) == 4 and self._is_settled(counts) else None

    def _is_settled(self, counts: list[Count]) -> bool:
        votes = [
            round(each.agreement * len(tally)) for each, tally in zip(counts, self._tallies, strict=True)
        ]
        lengths = [len(counted.columns) for counted in counts]
        if len(set(lengths)) == 1:
            return min(votes) > 1 and sum(votes) >= 4 * _AGREEING
        is_all_seen = sum(lengths) == 4 * USUAL_STACKS or all(counted.is_seen(0.6) for counted in counts)
        return min(votes) >= _AGREEING and min(map(len, self._tallies)) == _LOOKS and is_all_seen


def _likeliest(tally: _Tally) -> Count:
    """One of the last two counts: those before may be of a wall that has since been pushed."""
    votes = [replace(one, agreement=sum(map(one.agrees, tally)) / len(tally)) for one in tally[:-3:-1]]
    return max(votes, key=lambda counted: counted.agreement)


def _with_doubtful_ends(counted: Count, neighbours: Sequence[Line]) -> Count:
    """A stack in a closed corner may be taken for the next wall's, by both walls."""
    columns, heights = counted.columns, counted.sighting.heights
    ends = [
        end
        for end in (2 * columns[0] - columns[1], 2 * columns[-1] - columns[-2])
        if 0 <= round(end) < heights.shape[1]
        and heights[0, round(end)] < 0.8
        and counted.sighting.seen[round(end)] > 0.6
        and any(line.distance(counted.strip.place(end)) < 1.6 * counted.pitch for line in neighbours)
    ]
    return replace(counted, columns=sorted(columns + ends))


def _lies_on(line: Line, counted: Count) -> bool:
    start, end = (counted.line.local(place).imag / counted.pitch for place in (line.start, line.end))
    return abs(start + end) / 2 < 0.9 and abs(start - end) < 2


def _without_borrowed_ends(counted: Count, neighbours: Iterable[Count]) -> Count:
    """Where two walls claim one stack, it goes to the one that shows it more plainly."""
    borrowed = set()
    for other, (end, inner) in itertools.product(neighbours, ((0, 1), (-1, -2))):
        place = counted.strip.place(counted.columns[end], counted.asides[inner])
        local = other.line.local(place)
        if abs(local.imag) < 0.7 * other.pitch and 0 < local.real < other.line.length:
            nearest = other.columns[np.abs(np.array(other.columns) - other.strip.local(place)[0]).argmin()]
            if other.plainness(nearest) > counted.plainness(counted.columns[end]):
                borrowed.add(counted.columns[end])
    return replace(counted, columns=[column for column in counted.columns if column not in borrowed])
