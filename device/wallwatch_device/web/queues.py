"""Heavy requests wait their turn on threads of their own, so memory is bounded and a ruling never waits."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from wallwatch_device.store.refusals import TooMany
from wallwatch_engine.wording.phrase import _

T = TypeVar("T")


class Queue:
    """Use it on the event loop. Its threads are fixed, since each keeps the memory that it once needed."""

    def __init__(self, threads: int, places: int) -> None:
        self._threads = ThreadPoolExecutor(threads, "queue")
        self._free = places

    @contextmanager
    def place(self) -> Iterator[None]:
        if not self._free:
            raise TooMany(_("The service is busy with other requests like this one. Try again in a moment."))
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._threads.submit(work))
