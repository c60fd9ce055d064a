"""Takes in the tables' reports, on a thread of its own, and notices what each table lacks."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from wallwatch_device.hall.casebook import HallCasebook
from wallwatch_device.hall.clocks import Clocks
from wallwatch_device.hall.roster import Member, Roster
from wallwatch_device.hall.switchboard import Switchboard
from wallwatch_device.store.store import Store
from wallwatch_device.store.views import case_view
from wallwatch_device.web.link import messages
from wallwatch_device.web.link.messages import Answer, Report

log = logging.getLogger(__name__)
REMIND_S = 1.0
TIDY_S = 2.0
_UP: msgspec.json.Decoder[messages.Up] = msgspec.json.Decoder(messages.Up)


@dataclass
class Intake:
    switchboard: Switchboard
    store: Store
    roster: Roster
    casebook: HallCasebook
    clocks: Clocks
    remind: Callable[[Member, int | None], None]
    """Sends a table its directive, and the number after which it is to send its deals again, if any."""
    _unannounced: bool = False

    @contextmanager
    def running(self) -> Iterator[None]:
        stopping = threading.Event()
        thread = threading.Thread(target=self._listen, args=(stopping,), name="hall", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            self.switchboard.stop_waiting()
            thread.join()

    def _listen(self, stopping: threading.Event) -> None:
        tidied_at = time.monotonic()
        while not stopping.is_set():
            arrived = self.switchboard.arrivals(TIDY_S)
            try:
                self._take([(table, r) for table, payload in arrived if (r := self._read(table, payload))])
                if time.monotonic() - tidied_at >= TIDY_S:
                    tidied_at = time.monotonic()
                    self._tidy()
            except Exception:
                log.exception("Reports were not stored. The tables will send them again.")

    def _read(self, table: str, payload: bytes) -> Report | None:
        """What cannot be shown is not taken: its table goes silent, and keeps it for an upgraded hall."""
        try:
            message = _UP.decode(payload)
            if isinstance(message, Answer):
                self.switchboard.answered(table, message)
                return None
            for deal in (None, *message.deals):
                for case in deal.cases if deal else message.notices:
                    case_view(case, deal, "en")
        except Exception as error:
            log.warning("Table %s sent what this release cannot read: %r", self.roster.name(table), error)
            return None
        return message

    def _take(self, reports: list[tuple[str, Report]]) -> None:
        with self.store.lock:
            # Only this hall's certificates pass the broker, so a stranger is one whose entry was lost.
            heard = [(self.roster.known.get(id) or self.roster.admit(id, r.name), r) for id, r in reports]
            received: dict[str, int] = {}
            in_step = []
            for member, report in heard:
                so_far = received.get(member.id, member.received)
                in_step.append(not member.removed and report.after is not None and report.after <= so_far)
                if in_step[-1]:
                    received[member.id] = report.up_to
            deals = [
                replace(deal, table=member.id)
                for (member, report), taken in zip(heard, in_step, strict=True)
                if taken
                for deal in report.deals
            ]
            queue_changed = self.casebook.take(deals)
            self._unannounced |= bool(deals)
            for (member, report), taken in zip(heard, in_step, strict=True):
                queue_changed |= self._note(member, report, taken)
            if queue_changed:
                self.store.announce()

    def _note(self, member: Member, report: Report, in_step: bool) -> bool:
        """Once its deals are stored. True if the queue has changed."""
        now = self.roster.timer()
        member.report, member.heard_at = replace(report, deals=()), now
        member.name = report.name or member.name
        if in_step:
            member.received = report.up_to
            self.casebook.delivered(member.id, report.ruled)
        if (not in_step or self._lags(member.id, report)) and now - member.reminded_at >= REMIND_S:
            member.reminded_at = now
            self.remind(member, None if in_step else member.received)
        return not member.removed and self.casebook.take_notices(member.id, report.notices)

    def _lags(self, table: str, report: Report) -> bool:
        clock = self.clocks.of(table)
        return (
            report.settings_mark != messages.settings_mark(messages.shared(self.store.settings))
            or bool(self.casebook.unsent.get(table))
            or bool(clock and clock.order != report.clock_order and (report.game or not clock.ended))
        )

    def _tidy(self) -> None:
        with self.store.lock:
            self.store.database.save_again()
            self.roster.save()
            self.casebook.let_claims_lapse()
            # A page is told of a finding at once, but of each take at a hundred tables only now and then.
            if self._unannounced:
                self._unannounced = False
                self.store.announce()
