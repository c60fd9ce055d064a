"""Tells when footage may be mirrored, as a phone's front camera leaves it."""

from itertools import pairwise

from wallwatch_engine import DealReport
from wallwatch_engine.events import Take
from wallwatch_engine.names import seat_after, stack_of

_BLOCKS = 12
_LEAST_EVIDENCE = 3


def runs_backward(deal: DealReport) -> bool:
    """Turns pass clockwise and the wall is used counter-clockwise. Players get one wrong, hardly both."""
    takes = [event for event in deal.events if isinstance(event, Take) and event.tiles][:_BLOCKS]
    turns, stacks = [], []
    for before, after in pairwise(takes):
        if before.by and after.by and before.by != after.by:
            turns.append(after.by == seat_after(before.by, -1))
        was, now = stack_of(before.tiles[0]), stack_of(after.tiles[0])
        if was.wall == now.wall and was != now:
            stacks.append(now.number < was.number)
    return len(turns) >= _LEAST_EVIDENCE and all(sum(back) > 0.7 * len(back) for back in (turns, stacks))
