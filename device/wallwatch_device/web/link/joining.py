"""Joining by code. Both messages are sealed with it, and that is how each side knows the other."""

import base64
import hashlib
import ssl
from contextlib import closing
from http.client import HTTPException, HTTPSConnection
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import msgspec
from cryptography.fernet import Fernet, InvalidToken
from msgspec import Struct

from wallwatch_device.media.files.text import quoted
from wallwatch_device.store.names import Name
from wallwatch_device.store.refusals import Refused
from wallwatch_device.web.pairing import WrongCode
from wallwatch_device.web.recovery import as_typed
from wallwatch_engine.wording.phrase import _

T = TypeVar("T")
PORT = 8480
_MOST_BYTES = 1_000_000


class NoHall(Refused):
    """It may be there later."""


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def read(cls, text: str, usual_port: int = PORT) -> "Address":
        """From HOST, HOST:PORT or a URL."""
        text = text.strip()
        try:
            parts = urlsplit(text if "//" in text else f"//{text}")
            if parts.hostname and parts.hostname.encode("idna") and len(text.split()) == 1:
                return cls(parts.hostname, parts.port or usual_port)
        except ValueError:
            pass
        raise Refused(
            _(
                "{text} is not an address, such as 192.168.1.20 or laptop.local:{usual_port}.",
                text=quoted(text),
                usual_port=usual_port,
            )
        )

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Application(Struct, frozen=True):
    public_key: str
    name: Name
    only_asking: bool = False
    """For the hall's `Terms`, and not to be let in."""


class Terms(Struct, frozen=True):
    name: Name
    """The tournament's."""
    settings: dict[str, Any]


class Welcome(Struct, frozen=True, kw_only=True):
    hall: str
    name: Name
    """The table's: a number, if it had none."""
    certificate: str
    broker_host: str | None
    """None if the broker is wherever the hall is."""
    broker_port: int
    broker_authority: str
    check_broker_name: bool


def seal(message: Struct, code: str) -> bytes:
    return _lock(code).encrypt(msgspec.json.encode(message))


def unseal(sealed: bytes, code: str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(_lock(code).decrypt(sealed), type=kind)
    except InvalidToken:
        raise WrongCode(_("That is not this hall's code.")) from None
    except msgspec.DecodeError:
        raise Refused(
            _("The hall and the table do not understand each other. Give both the same release.")
        ) from None


def apply_to(hall: Address, code: str, application: Application, answer: type[T]) -> T:
    unchecked = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
    try:
        with closing(HTTPSConnection(hall.host, hall.port, timeout=10, context=unchecked)) as connection:
            connection.request("POST", "/api/v1/join", seal(application, code))
            response = connection.getresponse()
            body = response.read(_MOST_BYTES)
    except ssl.SSLError:
        raise NoHall(
            _("What answers at {hall} has no HTTPS. If it is a hall, upgrade it.", hall=hall)
        ) from None
    except (OSError, HTTPException):
        raise NoHall(
            _("No hall answers at {hall}. Check the address, and that both are on one network.", hall=hall)
        ) from None
    if response.status == 200:
        return unseal(body, code, answer)
    try:
        cause = msgspec.json.decode(body, type=dict[str, str])["error"]
    except (msgspec.DecodeError, KeyError):
        raise NoHall(_("What answers at {hall} is not a hall.", hall=hall)) from None
    raise (NoHall if response.status == 429 else Refused)(cause[:200])


def _lock(code: str) -> Fernet:
    # The code has 80 random bits, so it needs no slow hash.
    return Fernet(
        base64.urlsafe_b64encode(hashlib.sha256(f"wallwatch hall {as_typed(code)}".encode()).digest())
    )
