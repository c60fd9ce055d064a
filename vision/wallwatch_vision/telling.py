"""Puts events in time order, and names seats from whoever turns out to be East."""

import math

from msgspec.structs import replace

from wallwatch_engine import reseat
from wallwatch_engine.events import (
    Blind,
    Deal,
    Discard,
    End,
    Event,
    LogEvent,
    Reseat,
    Return,
    Take,
    Throw,
    Void,
)
from wallwatch_engine.names import SEATS, SIDES, seat_after, selected_seat
from wallwatch_vision.handfuls import IN_BLOCKS

_SAME_MOMENT_S = 0.5


class Telling:
    """Takes events whose seats are named as if East sat at the bottom."""

    def __init__(self, east: str | None) -> None:
        self._given = None if east is None else SEATS[SIDES.index(east)]
        self._east = self._given or "E"
        self._is_east_known = self._given is not None
        self._waiting: list[LogEvent] = []
        self._throws: list[Throw] = []
        self._first_taker: str | None = None
        self._taken = 0
        self.told_s = 0.0

    @property
    def east(self) -> str | None:
        return SIDES[SEATS.index(self._east)] if self._is_east_known else None

    def add(self, *events: LogEvent) -> None:
        self._waiting += events

    def tell(self, up_to: float, unsure_s: float = math.inf) -> list[Event]:
        """`unsure_s` is when a tile may have left unseen: what follows that cannot be told as if in order."""
        self._waiting.sort(key=lambda event: event.t)
        told: list[Event] = []
        while self._waiting and self._waiting[0].t <= up_to:
            event = self._waiting.pop(0)
            if isinstance(event, Take | Discard) and event.t > unsure_s + _SAME_MOMENT_S:
                told.append(Blind(self.told_s, round(event.t + _SAME_MOMENT_S, 2)))
            self.told_s = max(self.told_s, round(event.t, 2))
            told += self._named(replace(event, t=self.told_s))
        self.told_s = max(self.told_s, round(up_to - 0.005, 2))
        return told

    def _named(self, event: LogEvent) -> list[Event]:
        if isinstance(event, Deal):
            self._throws, self._first_taker, self._taken = [], None, 0
            self._is_east_known = self._given is not None
            self._east = self._given or self._east
            return [replace(event, east=self.east)]
        if isinstance(event, End) and self._taken:
            # What was given holds for the first deal only: the deal passes on after every hand.
            self._given = None
        told: list[Event] = []
        east = self._east_shown_by(event)
        if east and not self._given and (east != self._east or not self._is_east_known):
            called, self._east, self._is_east_known = seat_after(east, -SEATS.index(self._east)), east, True
            told.append(Reseat(event.t, called, self.east))
        return [*told, *reseat([event], self._east)]

    def _east_shown_by(self, event: LogEvent) -> str | None:
        """The first thrower, until the first block or the jump shows another."""
        if isinstance(event, Throw):
            self._throws.append(event)
            return None if self._is_east_known else event.by
        if isinstance(event, Void):
            del self._throws[-1:]
        if isinstance(event, Return):
            self._taken -= len(event.tiles)
        if not isinstance(event, Take):
            return None
        before, self._taken = self._taken, self._taken + len(event.tiles)
        if before == 0 and not event.alternatives:
            self._first_taker = event.by
            # A lone throw may be the second, and says nothing of East.
            return event.by if len(self._throws) < 2 or self._was_counted_from(event.by) else None
        is_jump = before == IN_BLOCKS and not event.alternatives
        return event.by if is_jump and event.by == self._first_taker else None

    def _was_counted_from(self, seat: str | None) -> bool:
        """Whether the last thrower may have been selected by the throw before, counting from `seat`."""
        *_, first, second = self._throws
        dice = first.dice or (None,)
        is_selected = None in dice or selected_seat(sum(filter(None, dice)), seat or "E") == second.by
        return seat is not None and (is_selected or first.by == seat)
