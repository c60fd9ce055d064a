"""One hall, put together. An organiser's every action can be called from here, with or without HTTP."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from wallwatch_device.errors import UnusableInput
from wallwatch_device.hall.casebook import HallCasebook
from wallwatch_device.hall.clocks import EVERY_TABLE, Action, Clocks
from wallwatch_device.hall.intake import Intake
from wallwatch_device.hall.roster import Member, Roster
from wallwatch_device.hall.seatings import Seating, players_at
from wallwatch_device.hall.switchboard import Switchboard
from wallwatch_device.media.files.text import quoted
from wallwatch_device.store.clock import Clock, Machine
from wallwatch_device.store.database import MIGRATIONS as TABLE_MIGRATIONS
from wallwatch_device.store.database import Database
from wallwatch_device.store.refusals import Conflict, Refused
from wallwatch_device.store.settings import Settings
from wallwatch_device.store.store import Store
from wallwatch_device.web import certificates
from wallwatch_device.web.link import messages
from wallwatch_device.web.link.joining import Address, Application, Terms, seal, unseal
from wallwatch_device.web.link.messages import Asked, Directive
from wallwatch_device.web.recovery import written_code

# The hall keeps deals and referees as a table does. A table's later steps must be added here in their turn.
MIGRATIONS = (
    (
        *TABLE_MIGRATIONS[0],
        """CREATE TABLE tables (
            id TEXT PRIMARY KEY, name TEXT NOT NULL, received INTEGER NOT NULL, removed INTEGER NOT NULL
        )""",
        "CREATE TABLE rulings (id TEXT PRIMARY KEY, table_id TEXT NOT NULL, ruling TEXT NOT NULL)",
    ),
    TABLE_MIGRATIONS[1],
)


class Hall:
    def __init__(self, folder: Path, machine: Machine | None = None) -> None:
        self.database = Database(folder, MIGRATIONS)
        if not self.database.rows("SELECT 1 FROM sqlite_master WHERE name = 'tables'"):
            self.database.close()
            raise UnusableInput(f"{folder} holds a table's data. Give the hall a folder of its own.")
        self.store = Store(self.database)
        self.clock = Clock(self.database, machine)
        self.authority = certificates.hall_authority(folder)
        self.roster = Roster(self.database)
        self.clocks = Clocks(self.store, self.clock)
        self.casebook = HallCasebook(self.store, self.clock, self._direct, self._ask)
        self.seatings = self.database.get("seatings", list[Seating]) or []
        self._released = self.database.get("released", frozenset[str]) or frozenset[str]()
        """The tables that left because their event ended. One that was switched off has yet to hear it."""
        self.code = self.database.get("code", str) or self.new_code()
        self._switchboard = Switchboard(folder / "broker", self.database, self.authority, self.store.announce)

    @property
    def connected(self) -> bool:
        return self._switchboard.connected

    @contextmanager
    def running(
        self,
        host: str,
        port: int | None = None,
        other: Address | None = None,
        its_authority: str | None = None,
    ) -> Iterator[None]:
        """With its own broker on `host`, unless given an `other`."""
        board = self._switchboard
        intake = Intake(board, self.store, self.roster, self.casebook, self.clocks, self._send_directive)
        with ExitStack() as stack:
            stack.callback(self.database.close)
            stack.callback(self.roster.save)
            stack.enter_context(
                board.with_other_broker(other, its_authority) if other else board.with_own_broker(host, port)
            )
            stack.enter_context(intake.running())
            yield

    def new_code(self) -> str:
        """Tables that have joined stay."""
        self.code = written_code()
        self.database.put("code", self.code)
        self.store.announce()
        return self.code

    def admit(self, sealed: bytes) -> bytes:
        code = self.code
        application = unseal(sealed, code, Application)
        if application.only_asking:
            return seal(Terms(self.store.settings.name, messages.shared(self.store.settings)), code)
        try:
            login = certificates.login_of(application.public_key)
        except ValueError:
            raise Refused("The table's key cannot be read.") from None
        with self.store.lock:
            member = self.roster.admit(login, application.name)
        return seal(self._switchboard.welcome(member.name, login, application.public_key), code)

    def remove(self, table: str) -> None:
        """Its deals stay. The code changes, or the table could join again."""
        with self.store.lock:
            self.roster.remove(table)
            self._note_released(self._released - {table})
            self.new_code()
            self.casebook.take_notices(table, ())
            self._direct(table)
            self.store.announce()

    def end_event(self) -> None:
        """Its deals stay. Its tables, their code, its seatings and its clocks do not reach the next."""
        with self.store.lock:
            if self.clocks.any_under_way:
                raise Conflict("A game is under way. End it first.")
            self.new_code()
            self._note_released(self._released | {member.id for member in self.roster.members()})
            for member in self.roster.members():
                self.roster.remove(member.id)
                self._direct(member.id)
            self.seat([])
            self.clocks.forget()
            self.casebook.end_event()
            self.store.end_event(self.clock.now())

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
            if not self.store.settings.wall_is_chosen:
                raise Conflict(
                    "First choose the rules, or whose wall is counted: under Game, or with --rules."
                )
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

    def _note_released(self, tables: frozenset[str]) -> None:
        self.database.put("released", tables)
        self._released = tables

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
        removal = messages.Removed(event_ended=member.id in self._released)
        self._switchboard.send(member.id, removal if member.removed else directive)

    def _ask(self, table: str, question: Asked) -> bytes:
        member = self.roster.member(table)
        if not self.connected or self.roster.silent(member):
            raise Refused(f"{quoted(member.name)} is silent. Use that table's own page.")
        try:
            answer = self._switchboard.ask(table, question)
        except TimeoutError:
            raise Refused(
                f"{quoted(member.name)} did not answer. Look at the deal before you try again."
            ) from None
        if answer.refusal is not None:
            raise Refused(answer.refusal)
        return answer.content
