"""Server-sent events: the whole state whenever it changes, and at least once a second."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from wallwatch_device.web.access import Call, json_response
from wallwatch_device.web.pairing import Pairing, Referee

MOST_EACH = 8
"""Open streams for each referee, and for the device itself: nobody can use up another's."""
HEARTBEAT_S = 1.0


class Streams:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing = pairing
        self._open: Counter[Referee | None] = Counter()
        self._changed = asyncio.Event()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._closed = False

    def wake(self) -> None:
        """The state has changed. Any thread may call this."""
        if self._loop:
            with suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(self._wake_all)

    def close(self) -> None:
        self._closed = True
        self.wake()

    def open(self, call: Call, state: Callable[[], object]) -> Response:
        self._loop = asyncio.get_running_loop()
        if self._open[call.referee] >= MOST_EACH:
            return json_response({"error": f"{MOST_EACH} streams are open already. Close some pages."}, 429)
        self._open[call.referee] += 1
        return _Stream(self._messages(call.referee, state), lambda: self._open.subtract([call.referee]))

    def _wake_all(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def _messages(self, referee: Referee | None, state: Callable[[], object]) -> AsyncIterator[bytes]:
        while not self._closed and (referee is None or self._pairing.still_paired(referee)):
            changed = self._changed
            yield b"data: " + msgspec.json.encode(await run_in_threadpool(state)) + b"\n\n"
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), HEARTBEAT_S)


class _Stream(StreamingResponse):
    def __init__(self, messages: AsyncIterator[bytes], ended: Callable[[], None]) -> None:
        super().__init__(messages, media_type="text/event-stream")
        self._ended = ended

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._ended()
