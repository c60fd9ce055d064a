"""Accepts connections, tells TLS from plain HTTP on one port, and gives each a deadline."""

import asyncio
import socket
import ssl
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

MOST_EACH = 32
MOST = 400
"""From other machines, so that the display always finds room."""
REQUEST_S = 20.0
"""For a request's head, whether first or later, and for a visitor to take more of an answer."""
REFEREE_READING_S = 300.0
"""A video player stops reading while its buffer is full."""
_DEVICE = ("127.0.0.1", "::1")
_TLS_HANDSHAKE = b"\x16"


class Connection(H11Protocol):
    """uvicorn by itself lets a visitor who falls silent, or stops reading, stay for ever."""

    def __init__(self, config: uvicorn.Config, state: ServerState, visitor: str) -> None:
        super().__init__(config, state, {"connection": self})
        self.visitor = visitor
        self.of_referee = False
        self._lost = asyncio.Event()
        self._drains = 0

    def resume_writing(self) -> None:
        self._drains += 1
        super().resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._lost.set()

    async def until_lost_or_overdue(self, since: float) -> None:
        seen: object = (None, False, 0)
        while not self._lost.is_set():
            answered = bool(self.cycle and self.cycle.response_complete)
            waiting = not self.cycle or answered or self.flow.write_paused or self.transport.is_closing()
            if (progress := (self.cycle, answered, self._drains)) != seen or not waiting:
                seen, since = progress, self.loop.time()
            patience_s = REFEREE_READING_S if self.of_referee and self.flow.write_paused else REQUEST_S
            if self.loop.time() - since >= patience_s:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(self._lost.wait(), REQUEST_S / 40)


async def accept(
    listener: socket.socket, new: Callable[[str], Connection], tls: Callable[[str], ssl.SSLContext]
) -> None:
    """When all places are taken, the stranger with the most gives one up: none can lock a referee out."""
    loop = asyncio.get_running_loop()
    held: dict[Connection, asyncio.Task[None]] = {}
    listener.setblocking(False)
    while True:
        try:
            line, (visitor, *_) = await loop.sock_accept(listener)
        except OSError:  # Out of descriptors, or the visitor has gone already.
            await asyncio.sleep(0.1)
            continue
        held = {connection: task for connection, task in held.items() if not task.done()}
        others = [connection for connection in held if connection.visitor not in _DEVICE]
        counts = Counter(connection.visitor for connection in others)
        strangers = [connection for connection in others if not connection.of_referee]
        full = visitor not in _DEVICE and len(others) >= MOST
        if counts[visitor] >= MOST_EACH or (full and not strangers):
            line.close()
        else:
            if full:
                held.pop(max(strangers, key=lambda stranger: counts[stranger.visitor])).cancel()
            connection = new(visitor)
            held[connection] = loop.create_task(_hold(line, connection, tls))
        await asyncio.sleep(0)


async def _hold(line: socket.socket, connection: Connection, tls: Callable[[str], ssl.SSLContext]) -> None:
    loop = asyncio.get_running_loop()
    opened = loop.time()
    try:
        async with asyncio.timeout(REQUEST_S):
            line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            secure = await _first_byte(line) == _TLS_HANDSHAKE
            context = await asyncio.to_thread(tls, line.getsockname()[0]) if secure else None
            await loop.connect_accepted_socket(lambda: connection, line, ssl=context)
        await connection.until_lost_or_overdue(opened)
    except OSError:  # Also a timeout, and a phone that does not yet trust the certificate.
        pass
    finally:
        if connection.transport:
            connection.transport.abort()
        else:
            line.close()


async def _first_byte(line: socket.socket) -> bytes:
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(line, readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(line)
    return line.recv(1, socket.MSG_PEEK)
