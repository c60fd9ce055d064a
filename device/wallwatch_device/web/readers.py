"""Read-only tokens, for other programs."""

import secrets
import threading
from collections.abc import Callable
from datetime import datetime
from typing import Literal

from msgspec import Struct

from wallwatch_device.store.database import Database
from wallwatch_device.store.refusals import NotFound, Refused
from wallwatch_device.web.recovery import digest
from wallwatch_engine.wording.phrase import _

Scope = Literal["table", "record"]
MOST_READERS = 20

_TABLE = ("table", "table/stream", "openapi.json")
_RECORD = (
    *("status", "status/stream", "rules", "tables", "findings", "deals", "changes/stream", "deals/{id}"),
    *("export.json", "export.csv", "results", "results.csv", "penalties.csv"),
)
READABLE: dict[Scope, set[str]] = {
    "table": {f"/api/v1/{path}" for path in _TABLE},
    "record": {f"/api/v1/{path}" for path in (*_TABLE, *_RECORD)},
}
"""Listed, since not every GET is harmless: pictures show concealed tiles, and some answers hold codes."""


class Reader(Struct, frozen=True):
    id: str
    name: str
    scope: Scope
    made_by: str
    """A referee's id. The token works only while that referee is paired, so a lost phone leaves none."""
    made_at: datetime


class Readers:
    def __init__(self, database: Database, is_paired: Callable[[str], bool]) -> None:
        self._database, self._is_paired = database, is_paired
        self._lock = threading.Lock()
        self._known = database.get("readers", dict[str, Reader]) or {}
        """By their tokens' digests."""

    def standing(self) -> list[Reader]:
        return list(self._standing().values())

    def identify(self, token: str) -> Reader | None:
        return self._standing().get(digest(token))

    def add(self, name: str, scope: Scope, by: str, at: datetime) -> tuple[Reader, str]:
        token, reader = secrets.token_urlsafe(32), Reader(secrets.token_hex(6), name, scope, by, at)
        with self._lock:
            if len(standing := self._standing()) >= MOST_READERS:
                raise Refused(
                    _("The limit of {most} tokens is reached. Delete one first.", most=MOST_READERS)
                )
            self._keep(standing | {digest(token): reader})
        return reader, token

    def remove(self, id: str) -> None:
        with self._lock:
            if all(reader.id != id for reader in self._known.values()):
                raise NotFound(_("There is no such token."))
            self._keep({key: reader for key, reader in self._known.items() if reader.id != id})

    def _standing(self) -> dict[str, Reader]:
        return {key: reader for key, reader in self._known.items() if self._is_paired(reader.made_by)}

    def _keep(self, readers: dict[str, Reader]) -> None:
        self._database.put("readers", readers)
        self._known = readers
