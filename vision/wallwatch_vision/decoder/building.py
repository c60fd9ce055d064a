"""Tells how four walls were built, from a layout whose places are in tile widths."""

import itertools

from msgspec.structs import replace

from wallwatch_engine.events import Walls
from wallwatch_engine.names import SEATS
from wallwatch_models.stacks import HIDDEN
from wallwatch_vision.decoder.lengths import chances_together
from wallwatch_vision.evidence import Built, Layout

SURE, CERTAIN = 0.9, 0.99
"""The chances from which a count is given: on its own evidence, and with the other walls' and the prior."""
_PLAINLY_WRONG = 0.97
"""In place of `SURE`, for a count that would raise an alert."""
_BLURRED = 0.5
"""With so much doubt about all the heights together, as where backs glint, no one stack is believed alone."""
_PUSHED_IN, _END_TO_END = 4.5, 2.5
"""In tile widths: the widest gap between two walls of a square, and between two that may share a stack."""


def as_built(layout: Layout, due: int, right: float, wrong: float = CERTAIN) -> Walls:
    """The first wall is called East's. `due` is the number of stacks in a right wall.

    A wall is said to have so many, or another number, from the chances `right` and `wrong`.
    """
    if not layout.walls:
        return Walls(0.0, dict.fromkeys(SEATS))
    walls = dict(zip(SEATS, layout.walls, strict=True))
    together = chances_together([wall.counts for wall in layout.walls], due, _shared_corners(layout.walls))
    # The prior can hold a count back, but only what was seen can give one.
    stacks = {
        seat: len(wall.places)
        if wall.counts[len(wall.places)] >= (SURE if len(wall.places) == due else _PLAINLY_WRONG)
        and chance >= (right if len(wall.places) == due else wrong)
        else None
        for (seat, wall), chance in zip(walls.items(), together, strict=True)
    }
    counted = {seat: wall for seat, wall in walls.items() if stacks[seat]}
    is_square = _is_square(layout.walls)
    # A wall that seems short, and is not counted, may reach further.
    are_whole = all(stacks[seat] or len(wall.places) >= due for seat, wall in walls.items())
    return Walls(0.0, stacks, _odd_heights(counted) or None, is_square if is_square or are_whole else None)


def _odd_heights(counted: dict[str, Built]) -> dict[str, int | None]:
    """Of the stacks that may not be two high."""
    stacks = {
        f"{seat}{number}": chances
        for seat, wall in counted.items()
        for number, chances in enumerate(wall.heights.T, 1)
    }
    seen = {
        stack: (int(own[1:HIDDEN].argmax()) + 1, float(own[1:HIDDEN].max() / own[1:HIDDEN].sum()))
        for stack, own in stacks.items()
        if own[HIDDEN] < 0.5 and own[1:HIDDEN].any()
    }
    # From above, heights are hard to tell. A tile that one stack lacks is mostly on another.
    low, high = (
        max((chance for own, chance in seen.values() if own == height), default=0) for height in (1, 3)
    )
    is_borne_out = min(low, high) > 0.5 and max(low, high) > SURE
    are_plain = sum(1 - chance for _, chance in seen.values()) < _BLURRED
    # Only those two bear each other out. A third would say that the set is amiss.
    heights = {
        stack: height
        if (are_plain and chance >= CERTAIN) or (is_borne_out and chance in (low, high))
        else None
        for stack, (height, chance) in seen.items()
        if height != 2 and chance >= (min(low, high) if is_borne_out else SURE)
    }
    # Its fellow may be under a hand, or misread, so the set is not known to be short.
    if any(heights.values()) and not is_borne_out:
        for stack, own in stacks.items():
            if own[HIDDEN] > 0.5 or own[3] > 1 - CERTAIN:
                heights.setdefault(stack, None)
    return heights


def may_be_dealt(layout: Layout, due: int) -> bool:
    """Dealing leaves the walls unequal and a block or more short, and the tiles are then somewhere else."""
    tiles = [int((wall.heights[1:HIDDEN].argmax(0) + 1).sum()) for wall in layout.walls]
    if len(set(tiles)) == 1 or sum(len(wall.places) for wall in layout.walls) > 4 * due - 2:
        return False
    short = [seat for seat, count in enumerate(tiles) if count != max(tiles)]
    are_first_blocks = (
        (4 * max(tiles) - sum(tiles)) % 4 == 0 and len(short) < 3 and short not in ([0, 2], [1, 3])
    )
    return layout.has_other_tiles or (are_first_blocks and layout.has_people)


def uncounted(layout: Layout, due: int) -> Layout:
    """With no count for the walls that are short."""
    return replace(layout, walls=[own if len(own.places) >= due else own.uncounted() for own in layout.walls])


def once_broken(layout: Layout, earlier: Layout, due: int) -> Layout:
    """A gap can make a wall seem a stack longer or shorter, so it is too late to find the set amiss."""
    if not earlier.walls or sum(len(wall.places) for wall in layout.walls) in (0, 4 * due):
        return layout
    walls = list(layout.walls)
    for chair, (new, old) in enumerate(zip(layout.walls, earlier.walls, strict=True)):
        if len(new.places) != due:
            walls[chair] = (
                replace(new, counts=old.counts) if len(new.places) == len(old.places) else new.uncounted()
            )
    return replace(layout, walls=walls)


def _shared_corners(walls: list[Built]) -> list[bool]:
    """Whether each wall ends by an end of the one before. In a pinwheel, it ends at that one's side."""
    ends = [wall.places[[0, -1]] for wall in walls]
    return [bool(abs(own[:, None] - ends[n - 1]).min() < _END_TO_END) for n, own in enumerate(ends)]


def _is_square(walls: list[Built]) -> bool | None:
    """False only if one wall stands well away from both its neighbours, while they meet the fourth."""
    lines = [wall.places for wall in walls]
    corners = [abs(a[:, None] - b).min() for a, b in itertools.pairwise([*lines, lines[0]])]
    if max(corners) < _PUSHED_IN:
        return True
    for seat in range(4):
        own, others = (corners[seat - 1], corners[seat]), (corners[seat - 2], corners[seat - 3])
        if min(own) > max(_PUSHED_IN, max(others) + 2.5):
            return False
    return None
