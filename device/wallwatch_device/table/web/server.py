"""Runs routes behind the guards, on uvicorn."""

import asyncio
import errno
import ipaddress
import socket
from collections.abc import Callable, Iterable, Sequence
from types import FrameType

import ifaddr
import uvicorn
from starlette.applications import Starlette
from starlette.routing import Route
from uvicorn.protocols.http.h11_impl import H11Protocol

from wallwatch_device.errors import UnusableInput
from wallwatch_device.table.web.guards import Guards

MOST_CONNECTIONS_EACH = 32
MOST_CONNECTIONS = 400
"""From other machines, so that the display always finds room."""
FIRST_REQUEST_S = 20.0
_VIRTUAL = ("docker", "br-", "veth", "virbr", "tun", "utun", "tailscale")


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        advice = (
            "choose another with --port" if error.errno == errno.EADDRINUSE else "check --host and --port"
        )
        raise UnusableInput(f"cannot listen on {host} port {port}: {error.strerror}; {advice}") from None


def local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return _url(reachable(host), port)


def reachable(host: str) -> str:
    """Where this machine finds something of its own that listens on `host`."""
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def network_url(listener: socket.socket) -> str:
    """Where a phone finds the service. It is asked afresh each time, since networks come and go."""
    host, port = listener.getsockname()[:2]
    if not ipaddress.ip_address(host).is_unspecified:
        return _url(host, port)
    return _url(next(iter(network_addresses()), socket.gethostname().split(".")[0] + ".local"), port)


def network_addresses() -> list[str]:
    adapters = [adapter for adapter in ifaddr.get_adapters() if not adapter.name.startswith(_VIRTUAL)]
    addresses = [str(ip.ip) for adapter in adapters for ip in adapter.ips if ip.is_IPv4]
    return [address for address in addresses if not address.startswith(("127.", "169.254."))]


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    def __init__(
        self, routes: Sequence[Route], host_names: Iterable[str], on_exit: Callable[[], None]
    ) -> None:
        config = uvicorn.Config(
            Guards(Starlette(routes=routes), host_names),
            http=_LimitedProtocol,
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
        self._on_exit = on_exit

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # uvicorn's own handler raises the signal again afterwards, before the store could be closed.
        self.stop()

    def stop(self) -> None:
        self._on_exit()
        self.should_exit = True


class _LimitedProtocol(H11Protocol):
    """uvicorn by itself lets one visitor hold any number of silent connections for ever."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        visitors = [_visitor(connection) for connection in self.connections]
        visitor = _visitor(self)
        crowded = visitors.count(visitor) > MOST_CONNECTIONS_EACH or len(visitors) > MOST_CONNECTIONS
        if crowded and visitor not in ("127.0.0.1", "::1"):
            transport.abort()
        else:
            self.loop.call_later(FIRST_REQUEST_S, self._close_if_silent)

    def _close_if_silent(self) -> None:
        if self.cycle is None:
            self.transport.abort()


def _visitor(connection: object) -> str | None:
    client = getattr(connection, "client", None)
    return client[0] if client else None
