"""Turns the best history, which may change, into a stream of events and the occasional revision."""

from msgspec.structs import replace

from wallwatch_engine import events as ev


class Telling:
    def __init__(self, t: float) -> None:
        self.start_s = self.settled_s = t
        self.log: list[ev.LogEvent] = []

    def tell(
        self, east: str | None, events: list[ev.LogEvent], doubts: dict[str, float], settled_s: float
    ) -> list[ev.Event]:
        """Each doubt goes on the event nearest its time."""
        log = [ev.Deal(self.start_s, east=east, complete=False), *events]
        for reason, t in doubts.items():
            n = min(range(len(log)), key=lambda n: abs(log[n].t - t))
            log[n] = replace(log[n], doubts=(*log[n].doubts, reason))
        kept = 0
        while kept < min(len(log), len(self.log)) and _untimed(log[kept]) == _untimed(self.log[kept]):
            kept += 1
        is_revised, log[:kept] = kept < len(self.log), self.log[:kept]
        for n in range(max(kept, 1), len(log)):
            log[n] = _no_sooner(log[n], log[n - 1].t if is_revised else max(log[n - 1].t, self.settled_s))
        self.log, self.settled_s = log, max(self.settled_s, round(float(settled_s) - 0.005, 2), log[-1].t)
        return [ev.Revise(self.settled_s, tuple(log))] if is_revised else [*log[kept:]]


def _untimed(event: ev.LogEvent) -> ev.LogEvent:
    return (
        replace(event, t=0, until=event.until and 1) if isinstance(event, ev.Blind) else replace(event, t=0)
    )


def _no_sooner(event: ev.LogEvent, t: float) -> ev.LogEvent:
    if isinstance(event, ev.Blind) and event.until is not None:
        event = replace(event, until=max(event.until, t))
    return replace(event, t=max(event.t, t))
