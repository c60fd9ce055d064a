"""Every plausible reading of one deal, judged side by side."""

from dataclasses import replace
from itertools import takewhile

from wallwatch_engine import events as ev
from wallwatch_engine.judging.copying import copied
from wallwatch_engine.judging.judge import Judge
from wallwatch_engine.judging.possible import check_possible
from wallwatch_engine.judging.replacing import kind_of
from wallwatch_engine.judging.table import Incident, Key
from wallwatch_engine.rules import RULES, Ruleset
from wallwatch_engine.validity import ImpossibleEvent

MAX_LEGAL = 128
"""With more legal readings than this, one that is dropped might be the true one: nothing more is alerted."""
MAX_ILLEGAL = 8
"""One illegal reading is enough to withhold "correct"; a few more may yet be mended."""


class Rivals:
    def __init__(self, ruleset: Ruleset) -> None:
        self._off = ruleset.off
        self._judges = [Judge.under(ruleset)]
        self._overflowed = False
        self._unchecked = False
        self.likeliest = self._judges[0]
        """The most charitable reading; among equals, the first read."""

    def feed(self, readings: list[ev.Event]) -> None:
        gists = [_gist(reading) for reading in readings]
        readings = [reading for n, reading in enumerate(readings) if gists[n] not in gists[:n]]
        branches = self._possible(readings)
        judges, legal = list[Judge](), 0
        for judge, possible in branches:
            if legal > MAX_LEGAL:
                break
            copies = [judge, *(copied(judge) for _ in possible[1:])]
            for copy, reading in zip(copies, possible, strict=True):
                copy.feed(reading)
            judges += copies
            legal += sum(not self.faults(copy) for copy in copies)
        if len(readings) > 1 or isinstance(readings[0], ev.Walls | ev.Void | ev.Discard):
            judges = [judge for n, judge in enumerate(judges) if judge not in judges[:n]]
        self._keep(judges, cut=legal > MAX_LEGAL)

    def tick(self, t: float) -> None:
        for judge in self._judges:
            judge.tick(t)

    def faults(self, judge: Judge) -> list[Incident]:
        incidents = judge.table.incidents.values()
        return [found for found in incidents if _is_fault(found) and found.rule not in self._off]

    @property
    def fewest_faults(self) -> int:
        return len(self.faults(self.likeliest))

    def agreed(self, told: dict[Key, Incident]) -> dict[Key, Incident]:
        """What can be said now, given what has been `told`: nothing that some reading would make untrue."""
        best = self._incidents(self.likeliest)
        all_illegal = self.fewest_faults > 0
        agreed = {key: found if all_illegal else replace(found, resolved=True) for key, found in told.items()}
        for key, found in best.items():
            views = [judge.table.incidents.get(key) for judge in self._judges]
            shared = not self._overflowed and all(view and not view.resolved for view in views)
            if shared or key in told:
                same_seat = all(view.seat == found.seat for view in views if view)
                agreed[key] = found if same_seat else replace(found, seat=None)
        if all_illegal and not self._overflowed and not any(map(_is_fault, agreed.values())):
            key = next(key for key, found in best.items() if _is_fault(found))
            agreed[key] = best[key]
        return agreed

    def doubts(self) -> set[str]:
        doubts = {"rival-readings"} if self._unchecked or self.disputed() else set()
        for judge in self._judges:
            if not self.faults(judge) or judge is self.likeliest:
                doubts |= judge.doubts()
        return doubts

    def disputed(self) -> set[str]:
        """The rules that some reading breaks before play."""
        return {found.rule for judge in self._judges for found in self.faults(judge) if found.stage != "play"}

    def counted(self) -> bool:
        return all(judge.counted or judge.in_play for judge in self._judges)

    def _possible(self, readings: list[ev.Event]) -> list[tuple[Judge, list[ev.Event]]]:
        errors, branches = [], []
        for judge in self._judges:
            possible = []
            for reading in readings:
                try:
                    check_possible(judge, reading)
                except ImpossibleEvent as error:
                    errors.append(error)
                else:
                    possible.append(reading)
            if possible:
                branches.append((judge, possible))
        if not branches:
            raise errors[0]
        return branches

    def _keep(self, judges: list[Judge], cut: bool) -> None:
        ranked = sorted(judges, key=self._severity)
        legal = list(takewhile(lambda judge: not self.faults(judge), ranked))
        illegal = ranked[len(legal) :]
        if cut:
            self._overflowed = True
            self._unchecked |= not judges[0].in_play
        kept = legal[: 1 if cut else MAX_LEGAL] + illegal[:MAX_ILLEGAL]
        ids = set(map(id, kept))
        self._judges = [judge for judge in judges if id(judge) in ids]
        self.likeliest = kept[0]

    def _severity(self, judge: Judge) -> tuple[int, float]:
        faults = self.faults(judge)
        return len(faults), -min((found.time_s for found in faults), default=0)

    def _incidents(self, judge: Judge) -> dict[Key, Incident]:
        return {key: found for key, found in judge.table.incidents.items() if found.rule not in self._off}


def _is_fault(found: Incident) -> bool:
    return not found.resolved and RULES[found.rule].severity == "fault"


def _gist(event: ev.Event) -> object:
    """Readings with the same gist are judged alike."""
    match event:
        case ev.Throw(dice=(int(one), int(two))):
            return event.by, one + two
        case ev.Expose():
            return event.by, kind_of(event.face)
        case ev.Discard():
            return event.by
        case ev.Meld():
            return event.by, len(event.faces or ())
        case ev.Deal() | ev.Look():
            return None
    return event
