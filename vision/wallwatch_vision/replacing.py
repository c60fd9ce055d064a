"""Holds a replacement back while its bonus tile may still be under the arm that drew it."""

import math
from collections import Counter
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from wallwatch_engine.events import Discard, Expose, LogEvent, Meld, Return, Take
from wallwatch_engine.names import SEATS, stack_of
from wallwatch_vision.handfuls import DEALT
from wallwatch_vision.survey import USUAL_STACKS

_UNDER_AN_ARM_S, _LAID_BEFORE_S = 2.2, 10.0
_TAIL_STACKS = 10


class Replacing:
    def __init__(self, may_have_shown: Callable[[int, float], bool]) -> None:
        """`may_have_shown` says whether something like a face was laid before a chair since a time."""
        self._may_have_shown = may_have_shown
        self._taken = 0
        self._first_slot: str | None = None
        self.is_in_play = False
        self._shown: Counter[str | None] = Counter()
        self._drawn: Counter[str | None] = Counter()
        self._held: list[Take] = []

    def pass_on(self, events: Iterable[LogEvent], now: float) -> list[LogEvent]:
        passed = [event for event in events if not self._holds(event)]
        for take in list(self._held):
            is_owed = self._drawn[take.by] > self._shown[take.by]
            if now - take.t > _UNDER_AN_ARM_S or not (is_owed or self.is_in_play):
                self._held.remove(take)
                passed += self._unexplained(take) if is_owed and not self.is_in_play else [take]
        return passed

    def _holds(self, event: LogEvent) -> bool:
        match event:
            case Take():
                is_dealt, self._taken = self._taken >= DEALT, self._taken + len(event.tiles)
                self._first_slot = self._first_slot or event.tiles[0]
                if is_dealt:
                    self._drawn[event.by] += len(event.tiles)
                    self._held.append(event)
                return is_dealt
            case Return():
                self._taken -= len(event.tiles)
                self._drawn[event.by] -= len(event.tiles) * (self._taken >= DEALT)
            case Expose() | Meld():
                self._shown[event.by] += 1
            case Discard():
                self.is_in_play = True
        return False

    def _unexplained(self, take: Take) -> list[LogEvent]:
        if take.by is None:
            return [take]
        if self._may_have_shown(SEATS.index(take.by), take.t - _LAID_BEFORE_S):
            self._shown[take.by] += 1
            return [Expose(take.t - 0.05, take.by, None), take]
        if not self._shown[take.by] and self._is_at_the_tail(take):
            # A bonus tile under a resting hand, or a concealed kong, is likelier than a draw for no reason.
            return [replace(take, unlikely=(*take.unlikely, {"by": None}))]
        return [take]

    def _is_at_the_tail(self, take: Take) -> bool:
        stacks = map(stack_of, (take.tiles[0], self._first_slot or take.tiles[0]))
        here, first = (number - USUAL_STACKS * SEATS.index(wall) for wall, number in stacks)
        return (first - here) % (4 * USUAL_STACKS) <= _TAIL_STACKS

    def waiting_since(self) -> float:
        """In play any draw may be a replacement."""
        return min((take.t for take in self._held), default=math.inf) - 0.1
