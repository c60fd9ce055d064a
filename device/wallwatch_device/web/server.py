"""Runs routes behind the guards, on uvicorn."""

import asyncio
import socket
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from types import FrameType

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Route

from wallwatch_device.web.connections import Connection, accept
from wallwatch_device.web.guards import Guards
from wallwatch_device.web.tls import Certificate


class Server(uvicorn.Server):
    def __init__(
        self,
        routes: Sequence[Route],
        listener: socket.socket,
        certificate: Certificate,
        host_names: Iterable[str],
        on_exit: Callable[[], None],
    ) -> None:
        config = uvicorn.Config(
            Guards(Starlette(routes=routes), host_names),
            http="h11",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            access_log=False,
            log_config=None,
            log_level="error",
            timeout_graceful_shutdown=2,
        )
        super().__init__(config)
        self._listener = listener
        self._certificate = certificate
        self._on_exit = on_exit

    def run_until_stopped(self) -> None:
        # Only a selector can wait for a first byte and leave it unread.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self.serve(sockets=[]))

    async def main_loop(self) -> None:
        new = partial(Connection, self.config, self.server_state)
        async with asyncio.TaskGroup() as tasks:
            accepting = tasks.create_task(accept(self._listener, new, self._certificate.context))
            await super().main_loop()
            accepting.cancel()
        self._listener.close()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # uvicorn's own handler raises the signal again afterwards, before the store could be closed.
        self.stop()

    def stop(self) -> None:
        self._on_exit()
        self.should_exit = True
