"""A table's stream of events, cut into deals and judged."""

import math

from msgspec.structs import replace

from wallwatch_engine import events as ev
from wallwatch_engine import validity
from wallwatch_engine.deal import OpenDeal
from wallwatch_engine.dealers import Dealers
from wallwatch_engine.results import DealReport, Finding, Status
from wallwatch_engine.rulesets import UNCHOSEN, Ruleset
from wallwatch_engine.validity import ImpossibleEvent

MAX_IDLE_EVENTS = 200
"""A table where nobody deals keeps about this many events."""


class Checker:
    """`feed` it events in time order and `tick` between them. Both return the findings raised or changed."""

    def __init__(self, ruleset: Ruleset = UNCHOSEN) -> None:
        self.ruleset = ruleset
        self._finished: list[DealReport] = []
        self._deal = OpenDeal(ruleset, Dealers())
        self._last_event_s = 0.0
        self._t = 0.0
        self._blind_until = 0.0

    def feed(self, event: ev.Event, now: float | None = None) -> list[Finding]:
        """`now` is the time of the frame that showed the event. Raises ImpossibleEvent."""
        validity.readings(event)
        if event.t < self._last_event_s:
            raise ImpossibleEvent(f"time runs backward: {event.t:g} s comes after {self._last_event_s:g} s")
        now = event.t if now is None else now
        if isinstance(event, ev.Revise):
            return self._revise(event, now)
        if self._deal.is_ended_by(event):
            following = self._following(event)
            changed = following.feed(event, now)
            if self._blind_until > event.t and not isinstance(event, ev.Blind | ev.Clear | ev.End):
                following.feed(self._still_blind(event.t), now)
            dealt_again = self._deal.abandoned and (not isinstance(event, ev.Deal) or bool(event.redeal))
            changed = self._close(following, dealt_again) + changed
        else:
            changed = self._deal.feed(event, now)
        self._last_event_s, self._t = event.t, max(self._t, event.t)
        if isinstance(event, ev.Blind):
            self._blind_until = math.inf if event.until is None else event.until
        elif isinstance(event, ev.Clear):
            self._blind_until = 0
        return changed + self._forget_idle_events()

    def tick(self, t: float, now: float | None = None) -> list[Finding]:
        """Nothing else happened up to `t`."""
        self._t = max(self._t, t)
        return self._deal.tick(t, t if now is None else now)

    def finish(self) -> list[Finding]:
        """Closes the deal in progress."""
        return self._close(OpenDeal(self.ruleset, self._deal.dealers))

    @property
    def deals(self) -> list[DealReport]:
        """Those not drained, oldest first. The last is still open if `current` is not None."""
        current = self.current
        return [*self._finished, *([current] if current else [])]

    @property
    def current(self) -> DealReport | None:
        """The open deal, once something has been thrown or taken."""
        return self._deal.report() if self._deal.begun else None

    @property
    def findings(self) -> list[Finding]:
        """The open deal's, including any raised before its first throw."""
        return self._deal.findings

    @property
    def status(self) -> Status:
        return self._deal.status(blind=self._blind_until > self._t)

    def drain(self) -> list[DealReport]:
        """Hands over the finished deals and forgets them."""
        finished, self._finished = self._finished, []
        return finished

    def _revise(self, revision: ev.Revise, now: float) -> list[Finding]:
        revised = self._deal.afresh()
        for event in revision.events:
            validity.readings(event)
            revised.feed(event, now)
        changed, self._deal = revised.take_over(self._deal, now), revised
        return changed

    def _following(self, event: ev.LogEvent) -> OpenDeal:
        redeal = self._deal.abandoned and not isinstance(event, ev.Deal)
        return OpenDeal(self.ruleset, self._deal.dealers, redeal)

    def _still_blind(self, t: float) -> ev.Blind:
        return ev.Blind(t, None if self._blind_until == math.inf else self._blind_until)

    def _close(self, following: OpenDeal, dealt_again: bool = False) -> list[Finding]:
        """The findings of a table that never came to a deal are returned as resolved."""
        closed, self._deal = self._deal, following
        if closed.begun:
            changed = closed.close(closed.events[-1].t, dealt_again)
            self._finished.append(closed.report())
            return changed
        return [replace(finding, resolved=True) for finding in closed.findings if not finding.resolved]

    def _forget_idle_events(self) -> list[Finding]:
        events = self._deal.events
        if self._deal.begun or len(events) <= MAX_IDLE_EVENTS:
            return []
        latest = {type(event): event for event in events}
        fresh = OpenDeal(self.ruleset, self._deal.dealers)
        for event in events:
            if isinstance(event, ev.Deal | ev.Walls) and latest[type(event)] is event:
                fresh.feed(event, event.t)
        if self._blind_until > self._last_event_s:
            fresh.feed(self._still_blind(self._last_event_s), self._last_event_s)
        return self._close(fresh)


def judge_walls(walls: ev.Walls, ruleset: Ruleset = UNCHOSEN, east: str | None = None) -> DealReport:
    """Built walls alone, as in a photograph: their lengths and shape are judged as at the first throw.

    The verdict is "fault" or "unverified". Raises ImpossibleEvent.
    """
    checker = Checker(ruleset)
    checker.feed(ev.Deal(walls.t, east=east))
    checker.feed(walls := replace(walls, photograph=True))
    return replace(checker.deals[0], events=(walls,))
