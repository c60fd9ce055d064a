"""Where the service listens, and the address at which each kind of visitor finds it."""

import errno
import ipaddress
import socket
import sys
import time
from functools import lru_cache
from pathlib import Path

import ifaddr
import segno

from wallwatch_device.errors import UnusableInput

_VIRTUAL = ("docker", "br-", "veth", "virbr", "tun", "utun", "tailscale")
_AVAHI = Path("/run/avahi-daemon/socket")


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        advice = (
            "choose another with --port" if error.errno == errno.EADDRINUSE else "check --host and --port"
        )
        raise UnusableInput(f"cannot listen on {host} port {port}: {error.strerror}; {advice}") from None


def is_loopback(address: str) -> bool:
    return ipaddress.ip_address(address).is_loopback


def reachable(host: str) -> str:
    """Where this machine finds something of its own that listens on `host`."""
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return _url(reachable(host), port)


def network_urls(listener: socket.socket) -> list[str]:
    """Where a phone finds the service, best first. It is asked afresh, since networks come and go.

    A browser is paired with one name or address, and only the name outlasts a change of network.
    """
    host, port = listener.getsockname()[:2]
    if not ipaddress.ip_address(host).is_unspecified:
        return [_url(host, port)]
    addresses = network_addresses()
    named = not addresses or _announced(int(time.monotonic() // 60)).intersection(addresses)
    return [_url(host, port) for host in [*([mdns_name()] if named else []), *addresses[:1]]]


@lru_cache(maxsize=4)
def qr_code(url: str) -> str:
    """A picture, as a data URL."""
    return segno.make_qr(url, error="m").svg_data_uri(light="white", omitsize=True)


def mdns_name() -> str:
    return socket.gethostname().split(".")[0].lower() + ".local"


def network_addresses() -> list[str]:
    adapters = [adapter for adapter in ifaddr.get_adapters() if not adapter.name.startswith(_VIRTUAL)]
    addresses = [str(ip.ip) for adapter in adapters for ip in adapter.ips if ip.is_IPv4]
    return [address for address in addresses if not address.startswith(("127.", "169.254."))]


@lru_cache(maxsize=1)
def _announced(_minute: int) -> set[str]:
    """Where the name leads. If two Pis were given the same one, that may be to the other."""
    if sys.platform != "darwin" and not _AVAHI.exists():
        return set()
    try:
        return set(socket.gethostbyname_ex(mdns_name())[2])
    except (OSError, UnicodeError):
        return set()


def _url(host: str, port: int) -> str:
    scheme = "http" if not host.endswith(".local") and is_loopback(host) else "https"
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"
