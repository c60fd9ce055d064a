"""Server-sent events: the whole state whenever it changes, and at least once a second."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import msgspec
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from wallwatch_device.locale import say
from wallwatch_device.store.refusals import TooMany
from wallwatch_device.web.access import Call
from wallwatch_device.web.pairing import Pairing, Referee
from wallwatch_device.web.readers import Reader
from wallwatch_engine.wording.phrase import _

MOST_EACH = 8
"""Open streams for each referee, each token and the device itself: nobody can use up another's."""
HEARTBEAT_S = 1.0


class Message(NamedTuple):
    data: object
    event: str | None = None
    id: str | None = None


class Streams:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing = pairing
        self._open: Counter[Referee | Reader | None] = Counter()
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
        return self.open_feed(call, lambda: [Message(state())])

    def open_feed(self, call: Call, news: Callable[[], list[Message]]) -> Response:
        self._loop = asyncio.get_running_loop()
        if self._open[call.referee or call.reader] >= MOST_EACH:
            raise TooMany(_("{most} streams are open already. Close some pages.", most=MOST_EACH))
        return EventSourceResponse(self._messages(call, news), ping=0, sep="\n")

    def _wake_all(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def _messages(
        self, call: Call, news: Callable[[], list[Message]]
    ) -> AsyncIterator[ServerSentEvent]:
        caller, in_language = call.referee or call.reader, partial(say, language=call.language)
        self._open[caller] += 1
        try:
            while not self._closed and (caller is None or self._pairing.still_paired(caller)):
                changed = self._changed
                for data, event, id in await run_in_threadpool(news):
                    text = msgspec.json.encode(data, enc_hook=in_language).decode()
                    yield ServerSentEvent(text, event=event, id=id, sep="\n")
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), HEARTBEAT_S)
        finally:
            self._open[caller] -= 1
