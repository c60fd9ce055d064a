"""Notices when the camera was blind for so long that a whole deal may have passed unseen."""

from wallwatch_engine import Event
from wallwatch_engine.events import Blind, Clear
from wallwatch_engine.wording.phrase import _

SHORTEST_DEAL_S = 20.0


class BlindSpells:
    """A deal answers for its own blind spells. Those between deals would otherwise count for nothing."""

    def __init__(self) -> None:
        self._ends: dict[float, float] = {}
        """Of each spell, by its start."""
        self._start_s = 0.0
        self._until_clear = False

    def note(self, event: Event) -> None:
        self._last_until(event.t)
        end_s = self._ends.get(self._start_s, -1.0)
        if isinstance(event, Clear):
            self._until_clear = False
        elif isinstance(event, Blind):
            if event.t > end_s:
                self._start_s = event.t
            self._ends[self._start_s] = max(end_s, event.until or event.t)
            self._until_clear |= event.until is None

    def unread(self, end_s: float = 0.0) -> list[str]:
        """For `Report.unread`. A spell that never cleared lasts until `end_s`, or else the last event."""
        self._last_until(end_s)
        long = [(start, end) for start, end in self._ends.items() if end - start >= SHORTEST_DEAL_S]
        told = (
            _("the camera was blind from {start:.1f} s to {end:.1f} s: a deal may have passed unseen")
            if len(long) == 1
            else _(
                "the camera was blind from {start:.1f} s to {end:.1f} s, and again later: "
                "a deal may have passed unseen"
            )
        )
        return [str(told.format(start=start, end=end)) for start, end in long[:1]]

    def _last_until(self, t: float) -> None:
        if self._until_clear:
            self._ends[self._start_s] = max(self._ends[self._start_s], t)
