"""Every plausible reading of one deal's log, judged side by side.

Mistakes at a table are rare, so a reading with little evidence for it may still be likelier than a mistake.
Such an `unlikely` reading is kept in reserve, and counts only once it explains a fault away.
"""

from typing import NamedTuple

from msgspec.structs import replace

from wallwatch_engine import events as ev
from wallwatch_engine import validity
from wallwatch_engine.rules import RULES
from wallwatch_engine.rulesets import Ruleset
from wallwatch_engine.state import State
from wallwatch_engine.table import Incident, Key, Kind
from wallwatch_engine.validity import ImpossibleEvent

MAX_LEGAL = 128
"""With more legal readings than this, one that is dropped might be the true one: nothing more is alerted."""
MAX_ILLEGAL = 8
"""One illegal reading is enough to withhold "correct"; a few more may yet be mended."""
MAX_RESERVE = 24
_SOON = 2
"""An excuse that leads to another fault within this many events was no excuse."""


class Reading(NamedTuple):
    state: State
    faults: tuple[Incident, ...] = ()
    on_trial: int = 0
    """For how many more events an excuse can be refuted."""

    def after(self, event: ev.LogEvent) -> "Reading":
        state = self.state.apply(event)
        faults = self.faults if state.incidents is self.state.incidents else _faults(state)
        return Reading(state, faults, max(0, self.on_trial - 1))

    @property
    def rank(self) -> tuple[int, float]:
        return len(self.faults), -self.faults[0].time_s if self.faults else 0


class Readings:
    def __init__(self, ruleset: Ruleset) -> None:
        self._readings = [Reading(State.under(ruleset))]
        self._reserve: list[Reading] = []
        self._overflowed = self._unchecked = False

    @property
    def likeliest(self) -> State:
        """The most charitable reading; among equals, the first read."""
        return self._readings[0].state

    @property
    def states(self) -> list[State]:
        """Those with as few faults as any."""
        return [each.state for each in self._readings if len(each.faults) == len(self._readings[0].faults)]

    def feed(self, event: ev.LogEvent) -> None:
        """Raises `ImpossibleEvent`, and then changes nothing."""
        likely, unlikely = _distinct(event)
        errors: list[ImpossibleEvent] = []

        def grown(readings: list[Reading], events: list[ev.LogEvent]) -> list[tuple[Reading, Reading]]:
            found = []
            for old, each in ((old, each) for old in readings for each in events):
                try:
                    found.append((old, old.after(each)))
                except ImpossibleEvent as error:
                    errors.append(error)
            return found

        if not (pairs := grown(self._readings, likely)):
            raise errors[0]
        refuted = [new for old, new in pairs if old.on_trial and len(new.faults) > len(old.faults)]
        kept = [new for _, new in pairs if new not in refuted] if refuted else [new for _, new in pairs]
        fewest = min(len(each.faults) for each in kept or refuted)
        kept += [each for each in refuted if not kept or len(each.faults) < fewest]
        fewest = min(len(each.faults) for each in kept)
        spare = grown(self._reserve, likely) + grown(self._readings[:MAX_ILLEGAL], unlikely)
        excuses = [new._replace(on_trial=_SOON) for _, new in spare if len(new.faults) < fewest]
        reserve = [new for old, new in spare if len(old.faults) >= len(new.faults) == fewest]
        self._keep(kept + excuses)
        self._reserve = _unique(reserve, but=self._readings)[-MAX_RESERVE:]

    def agreed(self, told: dict[Key, Incident]) -> dict[Key, Incident]:
        """What can be said now, given what has been `told`: what the most charitable readings share."""
        best, *others = ({found.key: found for found in state.findings} for state in self.states)
        agreed = {}
        for key, found in best.items():
            views = [other.get(key) for other in others]
            if key in told or (
                not self._overflowed and all(view and view.stands for view in (found, *views))
            ):
                is_same_seat = all(view.seat == found.seat for view in views if view)
                agreed[key] = found if is_same_seat else replace(found, seat=None)
        gone = {key: found for key, found in told.items() if key not in agreed}
        faults = self._readings[0].faults
        if faults and not any(found.key in agreed for found in faults):
            # Every reading is illegal, each in its own way.
            if any(map(_is_fault, gone.values())) and not self._void(gone):
                return gone | agreed
            agreed |= {} if self._overflowed else {faults[0].key: faults[0]}
        void = self._void(gone)
        return {
            key: replace(found, status="mended") for key, found in gone.items() if key not in void
        } | agreed

    def doubts(self) -> set[str]:
        doubts = {"rival-readings"} if self._unchecked or self.disputed() else set()
        return doubts.union(*(state.unseen for state in self.states))

    def disputed(self) -> set[str]:
        """The rules that some reading breaks in the opening."""
        return _disputed(self._readings)

    def _void(self, gone: dict[Key, Incident]) -> set[Key]:
        """Those that have turned out to be part of another incident."""
        return {found.key for found in self.likeliest.incidents if found.status == "void"} if gone else set()

    def _keep(self, readings: list[Reading]) -> None:
        if len(readings) == 1:
            self._readings = readings
            return
        ranked = sorted(_unique(readings), key=lambda each: each.rank)
        legal = sum(len(each.faults) == len(ranked[0].faults) for each in ranked)
        if legal > MAX_LEGAL:
            self._overflowed = True
            self._unchecked |= ranked[0].state.part != "play"
        self._readings = ranked[: legal if legal <= MAX_LEGAL else 1] + ranked[legal : legal + MAX_ILLEGAL]
        if len(ranked) > len(self._readings) and not self.disputed():
            self._unchecked |= bool(_disputed(ranked))


def _is_fault(found: Incident) -> bool:
    return found.stands and RULES[found.rule].severity == "fault"


def _faults(state: State) -> tuple[Incident, ...]:
    return tuple(found for found in state.incidents if _is_fault(found) and found.rule not in state.rules.off)


def _disputed(readings: list[Reading]) -> set[str]:
    return {found.rule for each in readings for found in each.faults if found.stage != "play"}


def _unique(readings: list[Reading], but: list[Reading] | None = None) -> list[Reading]:
    if not readings:
        return readings
    found: dict[State, Reading | None] = {each.state: None for each in but or ()}
    for each in readings:
        found.setdefault(each.state, each)
    return [each for each in found.values() if each]


def _distinct(event: ev.LogEvent) -> tuple[list[ev.LogEvent], list[ev.LogEvent]]:
    """The likely readings and the unlikely ones, less those that would be judged alike."""
    if not event.alternatives and not event.unlikely:
        return [event], []
    likely = len(validity.readings(event, with_unlikely=False))
    readings = validity.readings(event)
    is_in_doubt = len({getattr(reading, "face", None) for reading in readings}) > 1
    found: dict[object, tuple[int, ev.LogEvent]] = {}
    for n, reading in enumerate(readings):
        gist: object = repr(reading)
        match reading:
            case ev.Throw(dice=dice) if dice and None not in dice:
                gist = reading.by, len(dice), sum(filter(None, dice))
            case ev.Discard() | ev.Indicator() if is_in_doubt:
                gist = reading = replace(reading, face=None)  # only sure faces are counted
            case ev.Expose() if is_in_doubt:
                reading = replace(reading, face="bonus") if Kind.of(reading.face) == Kind.BONUS else reading
                gist = reading.by, Kind.of(reading.face)
            case ev.Deal():
                gist = None
        found.setdefault(gist, (n, reading))
    return [each for n, each in found.values() if n < likely], [
        each for n, each in found.values() if n >= likely
    ]
