"""Giving and taking back read-only tokens."""

from msgspec import Struct
from msgspec.structs import asdict
from starlette.routing import Route

from wallwatch_device.store.clock import Clock
from wallwatch_device.store.names import Name
from wallwatch_device.web.access import Access, Call
from wallwatch_device.web.readers import Reader, Scope


class _NewToken(Struct, forbid_unknown_fields=True):
    name: Name
    scope: Scope = "table"


class _Token(Reader, frozen=True):
    token: str


def reader_routes(access: Access, clock: Clock) -> list[Route]:
    readers = access.pairing.readers

    def add(call: Call) -> _Token:
        """Makes a read-only token. It is given only this once."""
        asked = call.json(_NewToken)
        reader, token = readers.add(asked.name, asked.scope, call.caller.id, clock.now())
        return _Token(**asdict(reader), token=token)

    return [
        access.route("POST", "/api/v1/tokens", add),
        access.route("GET", "/api/v1/tokens", lambda _: {"tokens": readers.standing()}),
        access.route("DELETE", "/api/v1/tokens/{id}", lambda call: readers.remove(call.part("id"))),
    ]
