"""Writes the live checker's deals to the store as they grow, and knows which one the table is on."""

from collections import deque

from msgspec.structs import replace

from wallwatch_device.replay import Pipeline, Step
from wallwatch_device.store.casebook import Casebook
from wallwatch_device.store.clock import Clock
from wallwatch_device.store.names import new_id
from wallwatch_device.store.records import Case, StoredDeal
from wallwatch_device.store.store import Record, Store
from wallwatch_device.table.games import Games
from wallwatch_engine import Checker, DealReport, Event, Finding, Status
from wallwatch_engine.events import Blind, Break, End, Take, Throw, Walls

LINGER_S = 120.0
"""An ended deal's alerts stay up this long, unless the next deal starts."""


class Scribe:
    """Only the watch's thread writes through it. Others read `shown` under the store's lock."""

    def __init__(self, store: Store, clock: Clock, casebook: Casebook, games: Games) -> None:
        self._store = store
        self._clock = clock
        self._casebook = casebook
        self._games = games
        self.deal_id = new_id()
        """Known before the deal begins, since its recording starts at the walls."""
        self.status = Status()
        self.t = 0.0
        self.lost_track = False
        """Nothing was seen to be done since a blind spell, in which the table may have gone on."""
        self._stored = False
        self._noted_s = 0.0
        self._events: deque[Event] = deque(maxlen=2000)
        self._ended: tuple[str, float] | None = None
        self.interrupt()

    def shown(self) -> tuple[StoredDeal | None, Status]:
        """The deal whose alerts are up, and the table as it stands in that deal."""
        with self._store.lock:
            lingers = (
                self._ended and self.t - self._ended[1] < LINGER_S and self.status.phase in ("idle", "over")
            )
            if self._ended and lingers:
                deal = self._store.find(self._ended[0])
                if deal and any(case.stands for case in deal.cases):
                    left = self._casebook.status(deal)
                    return deal, replace(left, phase="over", steps={}, next=None, discard_due_s=None)
            if not (deal := self._store.find(self.deal_id) if self._stored else None) or deal.finished:
                return None, self.status
            if deal.rejudged:
                return deal, replace(self._casebook.status(deal), blind=self.status.blind)
            return deal, self.status

    def note(self, pipeline: Pipeline, step: Step, t: float, last: bool = False) -> list[tuple[str, Case]]:
        """Stores what a step changed. Gives the new findings, with their deals' ids."""
        self.t = t
        # Time alone ends a blind spell, and runs out East's seconds in a deal that has been corrected.
        if not (step.events or step.findings or last or t - self._noted_s >= 1):
            return []
        self._noted_s = t
        with self._store.lock:
            self._events.extend(step.events)
            for event in step.events:
                if isinstance(event, Blind | Walls | Throw | Break | Take):
                    self.lost_track = isinstance(event, Blind) or (
                        isinstance(event, Take) and not event.tiles
                    )
            raised = []
            for report in pipeline.checker.drain():
                raised += self._write(pipeline, report, finished=True)
                self._turn_page(report)
            if pipeline.checker.ruleset != self._store.settings.ruleset():
                pipeline.checker = self._checker_for_new_rules(pipeline.watcher.settled_s)
            checker = pipeline.checker
            if current := checker.current:
                ended = bool(self._events) and isinstance(self._events[-1], End)
                raised += self._write(pipeline, current, finished=ended)
            elif checker.findings or self._stored:
                raised += self._write(pipeline, _not_begun(checker.findings), finished=False)
            self._carry_out_order(step.events)
            before, self.status = self.status, checker.status
            if self.status != before:
                self._store.announce()
            return raised

    def interrupt(self) -> None:
        """The watcher starts afresh, so a deal left open stands as far as it was seen."""
        with self._store.lock:
            for open_deal in self._store.unfinished():
                deal = replace(open_deal, finished=True, interrupted=True)
                deal, game = self._games.place(deal, open_deal)
                self._store.save(deal, *([game] if game else []))
                if deal.review is None:
                    self._ended = (deal.id, self.t)
            self._games.lose_count()
            self._start_afresh()

    def forget(self) -> None:
        """The store was erased."""
        self._start_afresh()
        self._ended = None

    def _start_afresh(self) -> None:
        self.deal_id, self._stored, self.status = new_id(), False, Status()
        self._events.clear()

    def _write(self, pipeline: Pipeline, report: DealReport, finished: bool) -> list[tuple[str, Case]]:
        before = self._store.find(self.deal_id) if self._stored else None
        if before and before.finished:
            return []
        ruleset = pipeline.checker.ruleset
        deal = before or StoredDeal(
            id=self.deal_id,
            table=self._store.table,
            started_at=self._clock.now(),
            began=self._clock.moment(),
            ruleset=ruleset,
            seen=report,
        )
        deal = replace(deal, seen=report, ruleset=ruleset, finished=finished)
        settled_s = pipeline.watcher.settled_s
        deal, game = self._games.place(self._casebook.judged(deal, settled_s), before)
        records: list[Record] = [game] if game else []
        if records or deal != before:
            self._store.save(deal, *records)
        self._stored = True
        if finished:
            self._ended = (deal.id, self.t)
        return [(deal.id, case) for case in deal.cases[len(before.cases) if before else 0 :]]

    def _turn_page(self, finished: DealReport) -> None:
        later = [e for e in self._events if e.t >= finished.end_s and e not in finished.events]
        self._start_afresh()
        self._events.extend(later)

    def _checker_for_new_rules(self, settled_s: float) -> Checker:
        checker = Checker(self._store.settings.ruleset())
        for event in self._events:
            checker.feed(event)
        checker.tick(settled_s)
        return checker

    def _carry_out_order(self, events: list[Event]) -> None:
        board = self._store.board
        if board.order and any(isinstance(event, Walls | Throw) for event in events):
            self._store.save(replace(board, order=None))


def _not_begun(findings: list[Finding]) -> DealReport:
    """A tile can lie face up before anyone has thrown. Such findings wait in the deal to come."""
    start_s = min((finding.time_s for finding in findings), default=0.0)
    faulty = any(finding.severity == "fault" and not finding.resolved for finding in findings)
    return DealReport(
        start_s=start_s,
        end_s=start_s,
        east=None,
        verdict="fault" if faulty else "unverified",
        unverified=() if faulty else ("unfinished",),
        break_=None,
        counted_wall=None,
        stage="down",
        events=(),
        findings=tuple(findings),
    )
