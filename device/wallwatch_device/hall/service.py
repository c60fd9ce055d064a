"""One hall, put together. An organiser's every action can be called from here, with or without HTTP."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from msgspec.structs import replace

from wallwatch_device.archive.reading import read_archive
from wallwatch_device.errors import UnusableInput
from wallwatch_device.hall.claims import Claims
from wallwatch_device.hall.clocks import EVERY_TABLE, Action, Clocks
from wallwatch_device.hall.intake import Intake
from wallwatch_device.hall.roster import Member, Roster
from wallwatch_device.hall.shelf import HallShelf
from wallwatch_device.hall.switchboard import Switchboard
from wallwatch_device.media.files.text import quoted, word
from wallwatch_device.store.casebook import Casebook
from wallwatch_device.store.clock import Clock, Machine
from wallwatch_device.store.database import Database
from wallwatch_device.store.names import table_key, table_title
from wallwatch_device.store.penalties import Penalised
from wallwatch_device.store.records import HallClock, Seating
from wallwatch_device.store.refusals import Conflict, Refused
from wallwatch_device.store.settings import Settings
from wallwatch_device.store.store import Store
from wallwatch_device.web import certificates
from wallwatch_device.web.link import messages
from wallwatch_device.web.link.joining import Address, Application, Terms, seal, unseal
from wallwatch_device.web.link.messages import Asked, Directive, Report
from wallwatch_device.web.recovery import written_code
from wallwatch_engine import game
from wallwatch_engine.wording.phrase import _


class Hall:
    def __init__(self, folder: Path, machine: Machine | None = None) -> None:
        self.database = Database(folder, is_halls=True)
        has_hall = self.database.get("code", str) or (folder / "authority.key").exists()
        if self.database.get("table", str) and not has_hall:
            self.database.close()
            raise UnusableInput(f"{folder} holds a table's data. Give the hall a folder of its own.")
        self.authority = certificates.hall_authority(folder)
        self.store = Store(self.database)
        self.clock = Clock(self.database, machine)
        self.roster = Roster(self.store)
        self.clocks = Clocks(self.store, self.clock)
        self.casebook = Casebook(self.store, self.clock, on_unsent=self._direct)
        self.claims = Claims(self.store, self.clock)
        self.shelf = HallShelf(self.store, self.roster, self.ask)
        self._use_seatings(self.database.get("seatings", list[Seating]) or [])
        self.code = self.database.get("code", str) or self.new_code()
        self._rows_damaged = 0
        self.switchboard = Switchboard(folder / "broker", self.database, self.authority, self.store.announce)
        self.intake = Intake(
            self.switchboard,
            self.store,
            self.roster,
            self.casebook,
            self._lags,
            self._send_directive,
            self.tick,
        )

    @property
    def connected(self) -> bool:
        return self.switchboard.connected

    @contextmanager
    def running(
        self,
        host: str,
        port: int | None = None,
        other: Address | None = None,
        its_authority: str | None = None,
    ) -> Iterator[None]:
        """With its own broker on `host`, unless given an `other`."""
        board = self.switchboard
        with ExitStack() as stack:
            stack.callback(self.database.close)
            stack.callback(self.roster.save)
            stack.enter_context(
                board.with_other_broker(other, its_authority) if other else board.with_own_broker(host, port)
            )
            stack.enter_context(self.intake.running())
            yield

    def tick(self) -> None:
        with self.store.lock:
            self.database.save_again()
            damage = self.database.damage
            if damage and "deals" in damage.lost and damage.rows != self._rows_damaged:
                for member in self.roster.members():  # Their own copies may be whole.
                    member.received = 0
            self._rows_damaged = damage.rows if damage else 0
            self.roster.save()
            if self.claims.held:
                self.claims.keep_only({case.id for case, _ in self.casebook.waiting()})
            clock, due = self.clocks.of(EVERY_TABLE), None
            if clock and not clock.ended:
                due = game.game_time(
                    self.store.settings.ruleset(), clock.played_s, clock.played_s, clock.extra_s
                )
            if (board := self.store.board.calling(due)) is not self.store.board:
                self.store.save(board)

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
            raise Refused(_("The table's key cannot be read.")) from None
        with self.store.lock:
            member = self.roster.admit(login, application.name)
        return seal(self.switchboard.welcome(member.name, login, application.public_key), code)

    def remove(self, table: str) -> None:
        """Its deals stay. The code changes, or the table could join again."""
        with self.store.lock:
            self.roster.remove(table)
            self.new_code()
            self._direct(table)
            self.store.announce()

    def end_event(self) -> None:
        """Its deals stay. Its tables, their code, its seatings and its clocks do not reach the next."""
        with self.store.lock:
            if self.clocks.any_under_way:
                raise Conflict(_("A game is under way. End it first."))
            self.new_code()
            members = self.roster.members()
            self.roster.release({member.id: member.name for member in members})
            for member in members:
                self._direct(member.id)
            self.database.put(f"seatings {len(self.store.past_events) + 1}", self.seatings)
            self.seat([])
            self.clocks.forget()
            self.store.end_event(self.clock.now())

    def change_settings(self, changes: Mapping[str, Any]) -> Settings:
        with self.store.lock:
            settings = self.store.settings.changed(changes)
            for name in changes.keys() - {*messages.SHARED_SETTINGS, "name"}:
                raise Refused(_("{name} is set at each table, not by the hall.", name=quoted(name)))
            self.store.save(settings)
            self._direct(EVERY_TABLE)
            return settings

    def seat(self, seatings: list[Seating]) -> None:
        """For games that start from now on."""
        with self.store.lock:
            self.database.put("seatings", seatings)
            self._use_seatings(seatings)
            self.store.announce()

    def is_seated_otherwise(self, member: Member) -> bool:
        """Its game goes on with the names that it started with, and the seatings now give others."""
        clock, playing = self.clocks.of(member.id), member.report and member.report.game
        if not clock or clock.ended or not playing:
            return False
        return self._with_players(clock, member).players not in ((), playing.players)

    def seatings_of(self, event: int | None) -> list[Seating]:
        """None is the present one."""
        return self.database.get(f"seatings {event}", list[Seating]) or [] if event else self.seatings

    def check_is_empty(self) -> None:
        if self.store.has_deals or self.roster.members():
            raise Conflict(_("An archive is loaded only into a hall with no deals and no tables."))

    def load(self, archive: IO[bytes]) -> None:
        """It becomes the present event, and its tables can join again. Raises `Refused`."""
        folder = self.database.folder
        with TemporaryDirectory(prefix="loading-", dir=folder) as unpacked:
            event, deals = read_archive(archive, Path(unpacked))
            settings = {
                name: value for name, value in event.settings.items() if name in messages.SHARED_SETTINGS
            }
            with self.store.lock:
                self.check_is_empty()
                self.change_settings(settings | {"name": event.name})
                for pictures in Path(unpacked).glob("recordings/*"):
                    shutil.rmtree(place := folder / "recordings" / pictures.name, ignore_errors=True)
                    place.parent.mkdir(exist_ok=True)
                    pictures.rename(place)
                self.roster.release(event.tables)
                self.seat(list(event.seatings))
                self.store.save(*deals, *(replace(board, unsent=()) for board in event.boards))

    def start_game(self, table: str | None, number: int | None) -> None:
        with self.store.lock:
            if not self.store.settings.wall_is_chosen:
                raise Conflict(_("First choose the rules, and with them whose wall is counted."))
            table = self.roster.member(table).id if table else EVERY_TABLE
            self.clocks.start(
                table, number or self.clocks.next_number(table), lambda id: table_title(self.roster.name(id))
            )
            self._direct(table)
            self.store.announce()

    def order_clock(self, table: str | None, action: Action, seconds: float = 0.0) -> None:
        with self.store.lock:
            table = self.roster.member(table).id if table else EVERY_TABLE
            self.clocks.act(table, action, seconds)
            self.tick()
            self._direct(table)
            self.store.announce()

    def _use_seatings(self, seatings: list[Seating]) -> None:
        self.seatings = seatings
        self._seated = {(s.game, table_key(s.table)): s.players for s in seatings}

    def _with_players(self, clock: HallClock, member: Member) -> HallClock:
        key = table_key(member.name)
        return replace(
            clock, players=self._seated.get((clock.number, key)) or self._seated.get((None, key), ())
        )

    def _penalties_for(self, member: Member) -> tuple[Penalised, ...]:
        playing = member.report.game if member.report and self.store.penalties else None
        had = (
            each for name in (playing.players if playing else ()) for each in self.shelf.penalties(word(name))
        )
        return tuple(replace(p, table_name=self.roster.name(p.table)) for p in had if p.table != member.id)

    def _lags(self, member: Member, report: Report) -> bool:
        clock = self.clocks.of(member.id)
        return (
            report.settings_mark != messages.settings_mark(messages.shared(self.store.settings))
            or bool(self.store.unsent.get(member.id))
            or bool(clock and clock.order != report.clock_order and (report.game or not clock.ended))
            or report.penalties_mark != messages.penalties_mark(self._penalties_for(member))
        )

    def _direct(self, table: str) -> None:
        for member in self.roster.members() if table == EVERY_TABLE else [self.roster.known.get(table)]:
            if member:
                self._send_directive(member, resend=False)

    def _send_directive(self, member: Member, resend: bool) -> None:
        if member.removed:
            self.switchboard.send(member.id, messages.Removed(event_ended=member.id in self.roster.released))
            return
        clock = self.clocks.of(member.id)
        unsent = [] if member.is_outdated else list(self.store.unsent.get(member.id, {}).values())
        directive = Directive(
            settings=messages.shared(self.store.settings),
            date=self.clock.date(),
            clock=clock and self._with_players(clock, member),
            turns=tuple(
                replace(t, clock=self._with_players(t.clock, member)) for t in self.clocks.turns(member.id)
            ),
            rulings=tuple((d.id, tuple(e for e in d.entries if e.id in d.unsent)) for d in unsent),
            penalties=self._penalties_for(member),
            resend_after=member.received if resend else None,
            resend_run=member.run,
        )
        self.switchboard.send(member.id, directive)

    def ask(self, table: str, question: Asked) -> bytes:
        """Raises `Refused`."""
        member = self.roster.member(table)
        if not self.connected or self.roster.silent(member):
            raise Refused(_("{name} is silent. Use that table's own page.", name=quoted(member.name)))
        try:
            answer = self.switchboard.ask(table, question)
        except TimeoutError:
            raise Refused(
                _("{name} did not answer. Look at the deal before you try again.", name=quoted(member.name))
            ) from None
        if answer.refusal is not None:
            raise Refused(answer.refusal)
        return answer.content
