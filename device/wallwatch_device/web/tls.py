"""The certificate for HTTPS: made on the device, and made again as its addresses and the date move on."""

import logging
import re
import socket
import ssl
import threading
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network
from pathlib import Path

import msgspec
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from wallwatch_device.store.clock import Clock
from wallwatch_device.store.private import write_secret
from wallwatch_device.web import certificates
from wallwatch_device.web.addresses import mdns_name, network_addresses

log = logging.getLogger(__name__)

RELEASED = datetime(2026, 12, 1, tzinfo=UTC)
"""A clock that is earlier than this is wrong."""
# Apple's devices refuse more than 825 days. A Pi's clock stands still while it is off, so most lie ahead.
_BEHIND, _AHEAD = timedelta(days=120), timedelta(days=700)
_RENEWED_WITH = timedelta(days=365)
_LONGEST_LEAP = timedelta(days=3650)
_MOST_ADDRESSES = 16
_LOCAL_NETWORKS = [
    ip_network(network)
    for network in (
        *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "169.254.0.0/16", "127.0.0.0/8"),
        *("fc00::/7", "fe80::/10", "::1/128"),
    )
]


class _Issued(msgspec.Struct, frozen=True):
    authority_key: str
    authority: str
    key: str
    certificate: str
    names: list[str]
    addresses: list[str]
    at: datetime
    dated: bool
    """By a phone or by network time."""


class Certificate:
    """Its authority can vouch only for local names and addresses, so a phone may safely install it."""

    def __init__(self, folder: Path, clock: Clock, host_names: Iterable[str] = ()) -> None:
        self._path = folder / "https.json"
        self._clock = clock
        names = {name.lower().rstrip(".") for name in (mdns_name(), socket.gethostname(), *host_names)}
        self._names = sorted({"localhost", *filter(re.compile(r"[\w-]+(\.[\w-]+)*", re.A).fullmatch, names)})
        self._lock = threading.Lock()
        self._issued: _Issued | None = None
        try:
            self._use(msgspec.json.decode(self._path.read_bytes(), type=_Issued))
        except FileNotFoundError:
            pass
        except (OSError, ValueError, msgspec.DecodeError) as error:
            log.warning("%s cannot be used (%s). Phones must trust a new certificate.", self._path, error)
        self.context("127.0.0.1")

    @property
    def authority(self) -> bytes:
        """In DER, as phones install it."""
        return self._authority.public_bytes(serialization.Encoding.DER)

    @property
    def fingerprint(self) -> str:
        return self._authority.fingerprint(hashes.SHA256()).hex(" ").upper()

    def context(self, address: str) -> ssl.SSLContext:
        """For a visitor who came to this one of the device's addresses."""
        address = address.partition("%")[0]
        with self._lock:
            issued, today = self._issued, self._today()
            if not (
                issued
                and address in issued.addresses
                and issued.names == self._names
                and issued.at - _BEHIND / 2 < today < issued.at + _AHEAD - _RENEWED_WITH
            ):
                self._use(issued := self._issue(address, today))
                with suppress(OSError):  # A full disk must not shut the referee out.
                    write_secret(self._path, msgspec.json.encode(issued).decode())
            return self._context

    def _today(self) -> datetime:
        """A clock that has plainly gone wrong leaves the dates as they were."""
        known = self._issued.at if self._issued else RELEASED
        now = self._clock.now()
        if self._clock.trusted:
            return now if now >= RELEASED else known
        # A Pi with no network time starts each day further behind the date that phones have given it.
        earliest = known if self._issued and self._issued.dated else RELEASED
        return now if earliest <= now < known + _LONGEST_LEAP else known

    def _issue(self, address: str, today: datetime) -> _Issued:
        before = self._issued
        # Earlier addresses stay: each new certificate is a new warning on a phone that has not installed it.
        wanted = (address, "127.0.0.1", *network_addresses(), *(before.addresses if before else ()))
        addresses = list(dict.fromkeys(wanted))[:_MOST_ADDRESSES]
        ips = [ip_address(address) for address in addresses]
        public = sorted((ip for ip in ips if not any(ip in local for local in _LOCAL_NETWORKS)), key=str)
        permitted: list[x509.GeneralName] = [
            *(x509.DNSName(name) for name in ("local", *self._names) if not name.endswith(".local")),
            *map(x509.IPAddress, (*_LOCAL_NETWORKS, *map(ip_network, public))),
        ]
        limit = x509.NameConstraints(permitted, None)
        authority_key = before.authority_key if before else certificates.new_key()
        authority = certificates.Authority(authority_key, "device", limit)
        unchanged = before and any(extension.value == limit for extension in self._authority.extensions)
        key = before.key if before else certificates.new_key()
        names: list[x509.GeneralName] = [*map(x509.DNSName, self._names), *map(x509.IPAddress, ips)]
        return _Issued(
            authority_key,
            before.authority if before and unchanged else authority.certificate,
            key,
            authority.certify_site(certificates.public_half(key), names, (today - _BEHIND, today + _AHEAD)),
            self._names,
            addresses,
            today,
            self._clock.trusted or bool(before and before.dated and before.at == today),
        )

    def _use(self, issued: _Issued) -> None:
        certificates.public_half(issued.authority_key)  # Raises now, and not at renewal, if it is damaged.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        certificates.identify_as(context, issued.key, issued.certificate + issued.authority)
        self._authority = x509.load_pem_x509_certificate(issued.authority.encode())
        self._issued, self._context = issued, context
