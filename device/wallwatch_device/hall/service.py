"""One hall, put together: it takes in the tables' reports, and tells each table what it lacks."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import msgspec
from msgspec.structs import replace

from wallwatch_device.errors import UnusableInput
from wallwatch_device.hall import broker, certificates, messages
from wallwatch_device.hall.casebook import HallCasebook
from wallwatch_device.hall.clocks import EVERY_TABLE, Action, Clocks
from wallwatch_device.hall.connection import Connection
from wallwatch_device.hall.joining import Address, Application, Welcome, seal, unseal
from wallwatch_device.hall.messages import Answer, Asked, Directive, Report
from wallwatch_device.hall.roster import Member, Roster
from wallwatch_device.hall.seatings import Seating, players_at
from wallwatch_device.inputs.text import quoted
from wallwatch_device.table.clock import Clock, Machine
from wallwatch_device.table.database import MIGRATIONS as TABLE_MIGRATIONS
from wallwatch_device.table.database import Database
from wallwatch_device.table.refusals import Refused
from wallwatch_device.table.settings import Settings
from wallwatch_device.table.store import Store
from wallwatch_device.table.views import case_view
from wallwatch_device.table.web.pairing import written_code

log = logging.getLogger(__name__)

# The hall keeps deals and referees as a table does. A table's later steps must be added here in their turn.
MIGRATIONS = (
    (
        *TABLE_MIGRATIONS[0],
        """CREATE TABLE tables (
            id TEXT PRIMARY KEY, name TEXT NOT NULL, received INTEGER NOT NULL, removed INTEGER NOT NULL
        )""",
        "CREATE TABLE rulings (id TEXT PRIMARY KEY, table_id TEXT NOT NULL, ruling TEXT NOT NULL)",
    ),
)
ANSWER_S = 8.0
BROKER_START_S = 15.0
MOST_AT_ONCE = 200
"""Reports in one write to the disk."""
REMIND_S = 1.0
TIDY_S = 2.0
_UP: msgspec.json.Decoder[messages.Up] = msgspec.json.Decoder(messages.Up)


class Hall:
    def __init__(self, folder: Path, machine: Machine | None = None) -> None:
        self._folder = folder
        self.database = Database(folder, MIGRATIONS)
        if not self.database.rows("SELECT 1 FROM sqlite_master WHERE name = 'tables'"):
            self.database.close()
            raise UnusableInput(f"{folder} holds a table's data. Give the hall a folder of its own.")
        self.store = Store(self.database)
        self.clock = Clock(self.database, machine)
        self.authority = certificates.Authority(folder)
        self.roster = Roster(self.database)
        self.clocks = Clocks(self.store, self.clock)
        self.casebook = HallCasebook(self.store, self.clock, self._direct, self._ask)
        self.seatings = self.database.get("seatings", list[Seating]) or []
        self.code = self.database.get("code", str) or self.new_code()
        self._connection: Connection | None = None
        self._welcome: Welcome | None = None
        self._inbox: SimpleQueue[tuple[str, bytes]] = SimpleQueue()
        self._questions: dict[tuple[str, str], Future[Answer]] = {}
        self._unannounced = False

    @property
    def connected(self) -> bool:
        return bool(self._connection and self._connection.ready.is_set())

    @contextmanager
    def running(
        self,
        host: str,
        port: int | None = None,
        other: Address | None = None,
        its_authority: str | None = None,
    ) -> Iterator[None]:
        """With its own broker on `host`, unless given an `other`."""
        stopping = threading.Event()
        with ExitStack() as stack:
            stack.callback(self.database.close)
            stack.callback(self.roster.save)
            if other:
                broker.configure(self._folder / "broker", self.authority, Address("0.0.0.0", other.port))
                self._connect(stack, other, other.host, its_authority)
            else:
                self._start_own_broker(stack, host, port)
            thread = threading.Thread(target=self._listen, args=(stopping,), name="hall", daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(self._inbox.put, ("", b""))
            stack.callback(stopping.set)
            yield

    def new_code(self) -> str:
        """Tables that have joined stay."""
        self.code = written_code()
        self.database.put("code", self.code)
        return self.code

    def admit(self, sealed: bytes) -> bytes:
        code = self.code
        application = unseal(sealed, code, Application)
        try:
            login = certificates.login_of(application.public_key)
        except ValueError:
            raise Refused("The table's key cannot be read.") from None
        with self.store.lock:
            member = self.roster.admit(login, application.name)
        assert self._welcome
        certificate = self.authority.certify_client(login, application.public_key)
        return seal(replace(self._welcome, name=member.name, certificate=certificate), code)

    def remove(self, table: str) -> None:
        """Its deals stay. The code changes, or the table could join again."""
        with self.store.lock:
            self.roster.remove(table)
            self.new_code()
            self.casebook.take_notices(table, ())
            self._direct(table)
            self.store.announce()

    def change_settings(self, changes: Mapping[str, Any]) -> Settings:
        with self.store.lock:
            settings = self.store.settings.changed(changes)
            for name in changes.keys() - {*messages.SHARED_SETTINGS, "name"}:
                raise Refused(f"{quoted(name)} is set at each table, not by the hall.")
            self.store.save(settings)
            self._direct(EVERY_TABLE)
            return settings

    def seat(self, seatings: list[Seating]) -> None:
        """For games that start from now on."""
        with self.store.lock:
            self.database.put("seatings", seatings)
            self.seatings = seatings
            self.store.announce()

    def start_game(self, table: str | None, number: int | None) -> None:
        with self.store.lock:
            table = self.roster.member(table).id if table else EVERY_TABLE
            self.clocks.start(table, number or self.clocks.next_number(table))
            self._direct(table)
            self.store.announce()

    def order_clock(self, table: str | None, action: Action, seconds: float = 0.0) -> None:
        with self.store.lock:
            table = self.roster.member(table).id if table else EVERY_TABLE
            self.clocks.act(table, action, seconds)
            self._direct(table)
            self.store.announce()

    def _start_own_broker(self, stack: ExitStack, host: str, port: int | None) -> None:
        # Tables remember the port, so it is chosen once.
        port = port or self.database.get("broker-port", int) or broker.free_port(host)
        folder = self._folder / "broker"
        broker.configure(folder, self.authority, Address(host, port))
        stack.enter_context(broker.running(folder))
        own_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        if not self._connect(stack, Address(own_host, port), None, None).ready.wait(BROKER_START_S):
            raise UnusableInput(
                f"Mosquitto did not start on port {port} ({broker.last_words(folder)}). "
                "Free the port, or choose another with --broker-port and join the tables again."
            )
        self.database.put("broker-port", port)

    def _connect(
        self, stack: ExitStack, address: Address, tables_host: str | None, authority: str | None
    ) -> Connection:
        self._welcome = welcome = Welcome(
            hall=self.authority.id,
            name="",
            certificate="",
            broker_host=tables_host,
            broker_port=address.port,
            broker_authority=authority or self.authority.certificate,
            check_broker_name=authority is not None,
        )
        key = certificates.new_key()
        certificate = self.authority.certify_client(messages.HALL, certificates.public_half(key))
        tls = certificates.client_context(
            key, certificate, welcome.broker_authority, welcome.check_broker_name
        )
        self._connection = Connection(
            address, messages.HALL, tls, messages.from_table("+"), self._receive, self.store.announce
        )
        stack.callback(self._connection.close)
        return self._connection

    def _receive(self, topic: str, payload: bytes) -> None:
        self._inbox.put((topic.split("/")[1], payload))

    def _listen(self, stopping: threading.Event) -> None:
        tidied_at = time.monotonic()
        while not stopping.is_set():
            arrived = []
            with suppress(Empty):
                arrived.append(self._inbox.get(timeout=TIDY_S))
                while len(arrived) < MOST_AT_ONCE:
                    arrived.append(self._inbox.get_nowait())
            try:
                self._take([(table, r) for table, payload in arrived if (r := self._read(table, payload))])
                if time.monotonic() - tidied_at >= TIDY_S:
                    tidied_at = time.monotonic()
                    self._tidy()
            except Exception:
                log.exception("Reports were not stored. The tables will send them again.")

    def _read(self, table: str, payload: bytes) -> Report | None:
        """What cannot be shown is not taken: its table goes silent, and keeps it for an upgraded hall."""
        if not payload:
            return None
        try:
            message = _UP.decode(payload)
            if isinstance(message, Answer):
                if waiting := self._questions.pop((table, message.question), None):
                    waiting.set_result(message)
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
            self._send_directive(member, None if in_step else member.received)
        return not member.removed and self.casebook.take_notices(member.id, report.notices)

    def _lags(self, table: str, report: Report) -> bool:
        clock = self.clocks.of(table)
        return (
            report.settings_mark != messages.settings_mark(self.store.settings)
            or bool(self.casebook.unsent.get(table))
            or bool(clock and clock.order != report.clock_order and (report.game or not clock.ended))
        )

    def _tidy(self) -> None:
        with self.store.lock:
            self.database.save_again()
            self.roster.save()
            self.casebook.let_claims_lapse()
            # A page is told of a finding at once, but of each take at a hundred tables only now and then.
            if self._unannounced:
                self._unannounced = False
                self.store.announce()

    def _direct(self, table: str) -> None:
        for member in self.roster.members() if table == EVERY_TABLE else [self.roster.known[table]]:
            self._send_directive(member, None)

    def _send_directive(self, member: Member, resend_after: int | None) -> None:
        clock = self.clocks.of(member.id)
        directive = Directive(
            settings=messages.shared(self.store.settings),
            date=self.clock.date(),
            clock=clock and replace(clock, players=players_at(self.seatings, clock.number, member.name)),
            rulings=tuple(self.casebook.unsent.get(member.id, ())),
            resend_after=resend_after,
        )
        if self._connection:
            self._connection.send(
                messages.to_table(member.id), messages.Removed() if member.removed else directive
            )

    def _ask(self, table: str, question: Asked) -> bytes:
        member = self.roster.member(table)
        if not self._connection or not self.connected or self.roster.silent(member):
            raise Refused(f"{quoted(member.name)} is silent. Use that table's own page.")
        waiting = self._questions[table, question.id] = Future()
        try:
            self._connection.send(messages.to_table(table), question)
            answer = waiting.result(ANSWER_S)
        except TimeoutError:
            raise Refused(
                f"{quoted(member.name)} did not answer. Look at the deal before you try again."
            ) from None
        finally:
            self._questions.pop((table, question.id), None)
        if answer.refusal is not None:
            raise Refused(answer.refusal)
        return answer.content
