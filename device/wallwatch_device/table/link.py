"""A table's side of the link to a hall. It has threads of its own, and checking never waits for them."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wallwatch_device.errors import UnusableInput
from wallwatch_device.store.causes import why
from wallwatch_device.store.refusals import Refused
from wallwatch_device.table.reporter import Reporter
from wallwatch_device.table.service import Table
from wallwatch_device.web import certificates
from wallwatch_device.web.link import messages
from wallwatch_device.web.link.connection import Connection
from wallwatch_device.web.link.joining import Address, Application, NoHall, Terms, Welcome, apply_to
from wallwatch_device.web.link.messages import Answer, Asked, Directive, Removed
from wallwatch_engine.wording.phrase import Phrase, _

log = logging.getLogger(__name__)
T = TypeVar("T")
SEARCH_AGAIN_S = 20.0
_DOWN: msgspec.json.Decoder[messages.Down] = msgspec.json.Decoder(messages.Down)


class Membership(Struct, frozen=True):
    welcome: Welcome
    host: str
    """The hall's."""
    searched: bool
    """Nobody gave the address, so the hall is looked for again when it stops answering."""
    since: int
    """The feed's number at joining. Earlier deals are not the hall's business."""


class Link:
    def __init__(self, table: Table, own_host: str, on_event_end: Callable[[], None]) -> None:
        self.trouble: Phrase | None = None
        self.membership = table.database.get("hall", Membership)
        self._table = table
        self._own_host = own_host
        self._on_event_end = on_event_end
        self._wanted: tuple[str, Address | None] | None = None
        self._asked_at = 0
        self._session: _Session | None = None
        self._wake = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="link", daemon=True)
        table.store.listeners.append(self._wake.set)
        table.games.is_cut_off = lambda: self.state == "apart"

    @property
    def state(self) -> str:
        if self._wanted:
            return "joining"
        if not self.membership:
            return "alone"
        return "connected" if (session := self._session) and session.connection.ready.is_set() else "apart"

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join()

    def preview(self, code: str, hall: Address | None) -> tuple[str, dict[str, tuple[Any, Any]]]:
        """The hall's name, and each setting that joining would change, from and to. Raises `Refused`."""
        terms, _ = self._apply(code, hall, Application("", "", only_asking=True), Terms)
        now = messages.shared(self._table.store.settings)
        then = messages.shared(messages.under_hall(self._table.own_settings, terms.settings))
        return terms.name, {name: (now[name], then[name]) for name in now if now[name] != then[name]}

    def join(self, code: str, hall: Address | None) -> None:
        """With no address, every hall on the network is tried. Raises `Refused`."""
        table = self._table
        application = Application(certificates.public_half(self._key()), table.store.settings.name)
        welcome, host = self._apply(code, hall, application, Welcome)
        with table.store.lock:
            before = self.membership
            since = before.since if before and before.welcome.hall == welcome.hall else self._unsent_from()
            self._belong(Membership(welcome, host, hall is None, since))
            table.borrow_settings(replace(table.store.settings, name=welcome.name))

    def join_when_possible(self, code: str, hall: Address | None) -> None:
        """For a table that is switched on before its hall."""
        self._wanted = code, hall
        self._asked_at = self._table.store.sequence()

    def leave(self) -> None:
        self._belong(None)

    def _belong(self, membership: Membership | None) -> None:
        with self._table.store.lock:
            if membership:
                self._table.database.put("hall", membership)
            else:
                self._table.restore_settings()
                self._table.database.forget("hall")
                self._table.shelf.note_penalties(())
            self.membership, self.trouble, self._wanted = membership, None, None
            self._table.store.announce()

    def _unsent_from(self) -> int:
        """What happened while the table waited for its hall is the hall's too."""
        return self._asked_at if self._wanted else self._table.store.sequence()

    def _key(self) -> str:
        with self._table.store.lock:
            if (key := self._table.database.get("hall-key", str)) is None:
                self._table.database.put("hall-key", key := certificates.new_key())
            return key

    def _apply(
        self, code: str, hall: Address | None, application: Application, answer: type[T]
    ) -> tuple[T, str]:
        if hall:
            return apply_to(hall, code, application, answer), hall.host
        from wallwatch_device.web.link.discovery import halls  # Slow to import, and seldom needed.

        refusal: Refused = NoHall(_("No hall was found on this network. Give its address."))
        for _id, found in halls(self._own_host):
            try:
                return apply_to(found, code, application, answer), found.host
            except Refused as error:
                refusal = error if isinstance(refusal, NoHall) else refusal
        raise refusal

    def _run(self) -> None:
        next_try = 0.0
        while not self._stopping:
            self._wake.clear()
            try:
                if self._wanted and time.monotonic() >= next_try:
                    pause_s = self._try_to_join(*self._wanted)
                    next_try = time.monotonic() + pause_s
                self._keep_in_touch()
            except Exception:
                log.exception("The link to the hall failed, and will be tried again.")
                time.sleep(1)
            until_beat_s = self._session.beat_at - time.monotonic() if self._session else messages.REPORT_S
            self._wake.wait(max(0.05, until_beat_s))
        if self._session:
            self._session.close()

    def _try_to_join(self, code: str, hall: Address | None) -> float:
        """Gives the pause before another try."""
        try:
            for name, (now, then) in self.preview(code, hall)[1].items():
                log.info("While this table is in the hall, %s is %s, and not %s.", name, then, now)
            self.join(code, hall)
        except Refused as refusal:
            if why(refusal) != self.trouble:
                log.warning("The table could not join the hall: %s", refusal)
            self.trouble = why(refusal)
            # A member goes on with its hall, which may only be switched off or have a newer code.
            if self.membership or (hall and not isinstance(refusal, NoHall)):
                self._wanted = None
            elif not isinstance(refusal, NoHall):
                # What was found may be another hall. Asking it seldom stays within its limit on wrong codes.
                return SEARCH_AGAIN_S
        return messages.REPORT_S

    def _keep_in_touch(self) -> None:
        membership = self.membership
        if self._session and self._session.membership != membership:
            self._session.close()
            self._session = None
        if not membership:
            return
        session = self._session = self._session or _Session(self._table, membership, self._key(), self._wake)
        if removal := session.exchange(lambda: self.membership == membership):
            if removal.event_ended:
                self._on_event_end()
            self.leave()
            self.trouble = None if removal.event_ended else _("The hall has removed this table.")
        elif membership.searched and time.monotonic() - session.in_touch_at > SEARCH_AGAIN_S:
            self._search_again(membership)
            session.in_touch_at = time.monotonic()

    def _search_again(self, membership: Membership) -> None:
        from wallwatch_device.web.link.discovery import halls

        hosts = [found.host for id, found in halls(self._own_host) if id == membership.welcome.hall]
        if hosts and self.membership == membership:
            # A laptop may have several addresses, of which only one can be reached: take them in turn.
            turn = hosts.index(membership.host) + 1 if membership.host in hosts else 0
            self._belong(replace(membership, host=hosts[turn % len(hosts)]))


class _Session:
    def __init__(self, table: Table, membership: Membership, key: str, wake: threading.Event) -> None:
        self.membership = membership
        self.in_touch_at = self.beat_at = time.monotonic()
        self._wake = wake
        self._lock = table.store.lock
        self._reporter = Reporter(table, membership.since)
        self._inbox: SimpleQueue[Directive | Removed] = SimpleQueue()
        # Cutting a still from a clip must not hold up a finding.
        self._answering = ThreadPoolExecutor(1, "answers")
        welcome, login = membership.welcome, certificates.login_of(certificates.public_half(key))
        self._topic = messages.from_table(login)
        self.connection = Connection(
            Address(welcome.broker_host or membership.host, welcome.broker_port),
            login,
            certificates.client_context(
                key, welcome.certificate, welcome.broker_authority, welcome.check_broker_name
            ),
            messages.to_table(login),
            self._receive,
            self._beat_now,
        )

    def exchange(self, is_member: Callable[[], bool]) -> Removed | None:
        while not self._inbox.empty():
            if isinstance(message := self._inbox.get(), Removed):
                return message
            with self._lock:
                if is_member():  # A referee may have left the hall meanwhile.
                    self._reporter.follow(message)
        if beat := time.monotonic() >= self.beat_at:
            self.beat_at = time.monotonic() + messages.REPORT_S
        if self.connection.ready.is_set():
            self.in_touch_at = time.monotonic()
            for report in self._reporter.reports(beat):
                self.connection.send(self._topic, report)
        return None

    def close(self) -> None:
        self.connection.close()
        self._answering.shutdown(cancel_futures=True)

    def _beat_now(self) -> None:
        self.beat_at = 0.0
        self._wake.set()

    def _receive(self, _topic: str, payload: bytes) -> None:
        with suppress(msgspec.DecodeError):  # A later release's message.
            message = _DOWN.decode(payload)
            if isinstance(message, Directive | Removed):
                self._inbox.put(message)
                self._wake.set()
            else:
                self._answering.submit(self._answer, message)

    def _answer(self, question: Asked) -> None:
        try:
            answer = Answer(question.id, self._reporter.answer(question))
        except (Refused, UnusableInput) as refusal:
            answer = Answer(question.id, refusal=str(refusal))
        self.connection.send(self._topic, answer)
