"""Takes in the tables' reports, on a thread of its own, and notices what each table lacks."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from wallwatch_device.hall import copies
from wallwatch_device.hall.roster import Member, Roster
from wallwatch_device.hall.switchboard import Switchboard
from wallwatch_device.store.casebook import Casebook
from wallwatch_device.store.migrations import with_entries
from wallwatch_device.store.records import Docket, StoredDeal
from wallwatch_device.store.store import Store
from wallwatch_device.store.views import case_view
from wallwatch_device.web.link import messages
from wallwatch_device.web.link.messages import Answer, Report
from wallwatch_engine import wording

log = logging.getLogger(__name__)
REMIND_S = 1.0
TIDY_S = 2.0
_UP: msgspec.json.Decoder[messages.Up] = msgspec.json.Decoder(messages.Up)


@dataclass
class Intake:
    switchboard: Switchboard
    store: Store
    roster: Roster
    casebook: Casebook
    lags: Callable[[Member, Report], bool]
    remind: Callable[[Member, bool], None]
    """Sends a table its directive, and says whether it is to send its deals again."""
    tick: Callable[[], None]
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
                self.take(arrived)
                if time.monotonic() - tidied_at >= TIDY_S:
                    tidied_at = time.monotonic()
                    self._tidy()
            except Exception:
                log.exception("Reports were not stored. The tables will send them again.")

    def take(self, arrived: list[tuple[str, bytes]]) -> None:
        """Each message comes with its table. All are stored in one write to the disk."""
        read = [(table, *found) for table, payload in arrived if (found := self._read(table, payload))]
        with self.store.lock:
            reached: dict[str, tuple[str, int]] = {}
            heard, dockets = [], []
            for table, report, sent in read:
                # Only this hall's certificates pass the broker, so a stranger is one whose entry was lost.
                member = self.roster.known.get(table) or self.roster.admit(table, report.name)
                run, so_far = reached.get(table, (member.run, member.received))
                is_asking = member.removed or report.after is None
                if in_step := not is_asking and report.after_run == run and (report.after or 0) <= so_far:
                    reached[table] = report.run, report.up_to
                    dockets += sent
                heard.append((member, report, in_step))
            urgent = copies.take(self.store, self.casebook, dockets)
            self._unannounced |= bool(dockets)
            for member, report, in_step in heard:
                urgent |= report.troubles != (member.report.troubles if member.report else ())
                self._note(member, report, in_step)
            if urgent:
                self.store.announce()

    def _read(self, table: str, payload: bytes) -> tuple[Report, list[Docket]] | None:
        """What cannot be shown is not taken: its table goes silent, and keeps it for an upgraded hall."""
        try:
            message = _UP.decode(payload)
            if isinstance(message, Answer):
                self.switchboard.answered(table, message)
                return None
            dockets: list[Docket] = [_deal(raw, message) for raw in message.deals]
            dockets += [message.board] if message.board else []
            for docket in dockets:
                for case in docket.cases:
                    case_view(case, docket, "en")
            for trouble in message.troubles:
                _ = trouble.reason and wording.reason(trouble.reason)
        except Exception as error:
            log.warning("Table %s sent what this release cannot read: %r", self.roster.name(table), error)
            return None
        return replace(message, deals=(), board=None), [replace(docket, table=table) for docket in dockets]

    def _note(self, member: Member, report: Report, in_step: bool) -> None:
        """Once its deals are stored."""
        now = self.roster.timer()
        member.report, member.heard_at = report, now
        member.name = report.name or member.name
        if in_step:
            member.run, member.received = report.run, report.up_to
            copies.delivered(self.store, member.id, report.ruled)
        if (not in_step or self.lags(member, report)) and now - member.reminded_at >= REMIND_S:
            member.reminded_at = now
            self.remind(member, not in_step)

    def _tidy(self) -> None:
        with self.store.lock:
            self.tick()
            # A page is told of a finding at once, but of each take at a hundred tables only now and then.
            if self._unannounced:
                self._unannounced = False
                self.store.announce()


def _deal(raw: msgspec.Raw, report: Report) -> StoredDeal:
    """A hall is upgraded before its tables, whose deals meanwhile come as the stores before had them."""
    text = raw if report.run else msgspec.json.encode(with_entries(msgspec.json.decode(raw)))
    return replace(msgspec.json.decode(text, type=StoredDeal), review=None)
