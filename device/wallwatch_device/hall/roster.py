"""The hall's tables: who has joined, how far each has been heard, and what it last said."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count

from wallwatch_device.store.names import in_table_order, table_key
from wallwatch_device.store.refusals import NotFound, Refused
from wallwatch_device.store.store import Store
from wallwatch_device.web.link.messages import Report
from wallwatch_engine.wording.phrase import _

SILENT_S = 10.0
"""Three reports missed."""
MOST_TABLES = 2000


@dataclass
class Member:
    id: str
    name: str
    received: int = 0
    """The hall has every change up to this number of the table's feed."""
    run: str = ""
    """The run of its store that the number is counted in."""
    removed: bool = False
    report: Report | None = None
    heard_at: float = -math.inf
    reminded_at: float = -math.inf

    @property
    def is_outdated(self) -> bool:
        """Its release cannot store entries."""
        return bool(self.report and not self.report.run)


class Roster:
    """Use it under the store's lock."""

    def __init__(self, store: Store, timer: Callable[[], float] = time.monotonic) -> None:
        self.timer = timer
        self._store = store
        self._database = store.database
        rows = self._database.rows("SELECT id, name, received, run, removed FROM tables")
        self.known = {
            id: Member(id, name, received, run, bool(gone)) for id, name, received, run, gone in rows
        }
        """Removed ones too, since their deals stay."""
        self.released = self._database.get("released", frozenset[str]) or frozenset[str]()
        """Those that left because their event ended. One that was switched off has yet to hear it."""
        self._saved = set(rows)

    def members(self) -> list[Member]:
        return sorted((m for m in self.known.values() if not m.removed), key=lambda m: in_table_order(m.name))

    def member(self, id: str) -> Member:
        if (member := self.known.get(id)) is None or member.removed:
            raise NotFound(_("There is no such table."))
        return member

    def name(self, id: str) -> str:
        """Another table may have been given a removed one's name, and must not seem to own its findings."""
        if not (member := self.known.get(id)):
            return id
        return f"{member.name} (removed)" if member.removed and id not in self.released else member.name

    def silent(self, member: Member) -> bool:
        return self.timer() - member.heard_at > SILENT_S

    def admit(self, id: str, name: str) -> Member:
        if id not in self.known and len(self.known) >= MOST_TABLES:
            raise Refused(_("A hall takes at most {most} tables.", most=MOST_TABLES))
        member = self.known.setdefault(id, Member(id, ""))
        member.name, member.removed = name.strip() or member.name or self._free_number(), False
        self.save()
        return member

    def remove(self, id: str) -> None:
        self.member(id).removed = True
        self._note_released(self.released - {id})

    def release(self, tables: Mapping[str, str]) -> None:
        """Their event is over. They are given by id, with their names."""
        for id, name in tables.items():
            self.known.setdefault(id, Member(id, name)).removed = True
        self._note_released(self.released.union(tables))

    def save(self) -> None:
        """It may lag behind the deals, never lead them: a table then sends some again, which does no harm."""
        rows = {(m.id, m.name, m.received, m.run, m.removed) for m in self.known.values()}
        if changed := rows - self._saved:
            sql = "REPLACE INTO tables (id, name, received, run, removed) VALUES (?, ?, ?, ?, ?)"
            self._database.write(*((sql, row) for row in changed))
        self._saved = rows

    def _note_released(self, tables: frozenset[str]) -> None:
        self._database.put("released", tables)
        self.released = tables
        self.save()

    def _free_number(self) -> str:
        with_deals = self._store.tables()
        taken = {table_key(m.name) for m in self.known.values() if not m.removed or m.id in with_deals}
        return next(str(number) for number in count(1) if str(number) not in taken)
