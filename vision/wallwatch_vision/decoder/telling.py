"""Turns the best history, which may change, into a stream of events and the occasional revision."""

from msgspec.structs import replace

from wallwatch_engine import events as ev

_SAME_MOMENT_S = 1.5


class Telling:
    def __init__(self, t: float) -> None:
        self.start_s = self.settled_s = t
        self.log: list[ev.LogEvent] = []
        self._final: list[ev.LogEvent] = []
        self._agreed = 0
        """How much of the log is known to be what is final."""

    def go_on_from(self, earlier: "Telling") -> None:
        """What has been told of this deal is that one's log."""
        self.log, self.settled_s, self._agreed = earlier.log, earlier.settled_s, 0

    def tell(
        self,
        east: str | None,
        events: list[ev.LogEvent],
        closed: int,
        doubts: dict[str, float],
        settled_s: float,
    ) -> list[ev.Event]:
        """`events` follow those that are final, and the first `closed` now are too.

        Each doubt goes on the event nearest its time.
        """
        head = self._final or [ev.Deal(self.start_s, east=east, sure_faces=False)]
        log, kept = [*head, *events], self._agreed
        for reason, t in doubts.items():
            n = min(range(len(head) + (closed or len(events))), key=lambda n: abs(log[n].t - t))
            log[n] = replace(log[n], doubts=(*log[n].doubts, reason))
        if closed:
            self._final = log[: len(head) + closed]
        while kept < min(len(log), len(self.log)) and _is_same(log[kept], self.log[kept]):
            kept += 1
        is_revised, log[:kept] = kept < len(self.log), self.log[:kept]
        for n in range(max(kept, 1), len(log)):
            log[n] = _no_sooner(log[n], log[n - 1].t if is_revised else max(log[n - 1].t, self.settled_s))
        self.log, self.settled_s = log, max(self.settled_s, round(float(settled_s) - 0.005, 2), log[-1].t)
        self._agreed = len(self._final)
        return [ev.Revise(self.settled_s, tuple(log))] if is_revised else [*log[kept:]]


def _is_same(new: ev.LogEvent, told: ev.LogEvent) -> bool:
    """Apart from its time, unless a meld has since been made whole."""
    if isinstance(new, ev.Blind) and isinstance(told, ev.Blind):
        return (new.until is None, new.doubts) == (told.until is None, told.doubts)
    return replace(new, t=told.t) == told and not (
        isinstance(new, ev.Meld) and new.t > told.t + _SAME_MOMENT_S
    )


def _no_sooner(event: ev.LogEvent, t: float) -> ev.LogEvent:
    if isinstance(event, ev.Blind) and event.until is not None:
        event = replace(event, until=max(event.until, t))
    return replace(event, t=max(event.t, t))
