"""Turns the changes in four walls into takes, and knows what may still be untold."""

import math
from collections.abc import Callable

from msgspec.structs import replace

from wallwatch_engine.events import Discard, LogEvent
from wallwatch_vision.arms import Arms
from wallwatch_vision.replacing import Replacing
from wallwatch_vision.ring import Ring
from wallwatch_vision.standing import MID_WALL
from wallwatch_vision.takes import Takes

_AT_WORK_S = 0.12


class Dealing:
    def __init__(self, arms: Arms, ring: Ring, may_have_shown: Callable[[int, float], bool]) -> None:
        self._arms, self._ring = arms, ring
        self.takes = Takes(arms, ring)
        self.replacing = Replacing(may_have_shown)

    def gather(self, t: float) -> None:
        walls = self._ring.walls
        for wall in walls:
            for move in wall.moves(t):
                past_corners = [
                    *walls[wall.chair - 3].stacks[-MID_WALL:] * (move.number <= MID_WALL),
                    *walls[wall.chair - 1].stacks[:MID_WALL] * (move.number > wall.built - MID_WALL),
                ]
                is_mid_wall = move.is_mid_wall and all(stack.is_whole for stack in past_corners)
                self.takes.add(move._replace(is_mid_wall=is_mid_wall))

    def tell(self, t: float, shown: list[LogEvent]) -> list[LogEvent]:
        """The takes that are complete, with the tiles newly `shown`."""
        takes = self.takes.tell(t)
        return self.replacing.pass_on([*map(self._doubted, shown), *takes], t)

    def _doubted(self, event: LogEvent) -> LogEvent:
        """East's discard closes the count of every hand, and a tile that was missed would then be a fault."""
        is_first = isinstance(event, Discard) and not self.replacing.is_in_play
        if is_first and (self.takes.untold or self.takes.doubting.may_have_missed(event.t)):
            return replace(event, unlikely=({"by": None},))
        return event

    def unsure_since(self, now: float) -> float:
        """From when a tile may have left unseen: a hand was at an end of the wall, which is still hidden."""
        stacks = [stack for wall in self._ring.walls for stack in wall.stacks if stack.looks]
        times = [stack.step.until for stack in stacks if stack.step and stack.height > stack.step.height]
        for wall, stack in self._ring.ends():
            visits = self._arms.visits(wall.place(stack), stack.seen_s, now) if wall.is_hidden(stack) else ()
            times += [visit.t for visit in visits if visit.dwell > _AT_WORK_S]
        return min(times, default=math.inf)

    def waiting_since(self, now: float) -> float:
        walls = (wall.waiting_since() for wall in self._ring.walls)
        return min(self.takes.waiting_since(now), self.replacing.waiting_since(), *walls)
