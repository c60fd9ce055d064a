"""The hall's end of the network: its broker, its connection, and questions that wait for an answer."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from msgspec.structs import replace

from wallwatch_device.errors import UnusableInput
from wallwatch_device.hall import broker
from wallwatch_device.store.database import Database
from wallwatch_device.web import certificates
from wallwatch_device.web.addresses import reachable
from wallwatch_device.web.link import messages
from wallwatch_device.web.link.connection import Connection
from wallwatch_device.web.link.joining import Address, Welcome
from wallwatch_device.web.link.messages import Answer, Asked

ANSWER_S = 8.0
BROKER_START_S = 15.0
MOST_AT_ONCE = 200
"""Reports in one write to the disk."""


class Switchboard:
    def __init__(
        self,
        folder: Path,
        database: Database,
        authority: certificates.Authority,
        on_ready: Callable[[], None],
    ) -> None:
        """`folder` is for the broker's files."""
        self._folder = folder
        self._database = database
        self._authority = authority
        self._on_ready = on_ready
        self._connection: Connection | None = None
        self._welcome: Welcome | None = None
        self._inbox: SimpleQueue[tuple[str, bytes]] = SimpleQueue()
        self._questions: dict[tuple[str, str], Future[Answer]] = {}

    @property
    def connected(self) -> bool:
        return bool(self._connection and self._connection.ready.is_set())

    @contextmanager
    def with_own_broker(self, host: str, port: int | None) -> Iterator[None]:
        # Tables remember the port, so it is chosen once.
        port = port or self._database.get("broker-port", int) or broker.free_port(host)
        broker.configure(self._folder, self._authority, Address(host, port))
        with ExitStack() as stack:
            stack.enter_context(broker.running(self._folder))
            connection = stack.enter_context(closing(self._connect(Address(reachable(host), port))))
            if not connection.ready.wait(BROKER_START_S):
                raise UnusableInput(broker.why_not_started(self._folder, port))
            self._database.put("broker-port", port)
            yield

    @contextmanager
    def with_other_broker(self, address: Address, its_authority: str | None) -> Iterator[None]:
        broker.configure(self._folder, self._authority, Address("0.0.0.0", address.port))
        with closing(self._connect(address, address.host, its_authority)):
            yield

    def welcome(self, name: str, login: str, public_key: str) -> Welcome:
        assert self._welcome
        certificate = self._authority.certify_client(login, public_key)
        return replace(self._welcome, name=name, certificate=certificate)

    def arrivals(self, most_s: float) -> list[tuple[str, bytes]]:
        """Waits for the first. Each comes with its table."""
        arrived = []
        with suppress(Empty):
            arrived.append(self._inbox.get(timeout=most_s))
            while len(arrived) < MOST_AT_ONCE:
                arrived.append(self._inbox.get_nowait())
        return [(table, payload) for table, payload in arrived if payload]

    def stop_waiting(self) -> None:
        self._inbox.put(("", b""))

    def send(self, table: str, message: messages.Down) -> None:
        if self._connection:
            self._connection.send(messages.to_table(table), message)

    def ask(self, table: str, question: Asked) -> Answer:
        """Raises `TimeoutError`."""
        waiting = self._questions[table, question.id] = Future()
        try:
            self.send(table, question)
            return waiting.result(ANSWER_S)
        finally:
            self._questions.pop((table, question.id), None)

    def answered(self, table: str, answer: Answer) -> None:
        if waiting := self._questions.pop((table, answer.question), None):
            waiting.set_result(answer)

    def _connect(
        self, address: Address, tables_host: str | None = None, authority: str | None = None
    ) -> Connection:
        self._welcome = welcome = Welcome(
            hall=self._authority.id,
            name="",
            certificate="",
            broker_host=tables_host,
            broker_port=address.port,
            broker_authority=authority or self._authority.certificate,
            check_broker_name=authority is not None,
        )
        key = certificates.new_key()
        certificate = self._authority.certify_client(messages.HALL, certificates.public_half(key))
        tls = certificates.client_context(
            key, certificate, welcome.broker_authority, welcome.check_broker_name
        )
        self._connection = Connection(
            address, messages.HALL, tls, messages.from_table("+"), self._receive, self._on_ready
        )
        return self._connection

    def _receive(self, topic: str, payload: bytes) -> None:
        self._inbox.put((topic.split("/")[1], payload))
