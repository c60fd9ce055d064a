"""The hall's tables: who has joined, how far each has been heard, and what it last said."""

import math
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

from wallwatch_device.media.files.text import word
from wallwatch_device.store.database import Database
from wallwatch_device.store.refusals import NotFound, Refused
from wallwatch_device.web.link.messages import Report

SILENT_S = 10.0
"""Three reports missed."""
MOST_TABLES = 2000


@dataclass
class Member:
    id: str
    name: str
    received: int = 0
    """The hall has every change up to this number of the table's feed."""
    removed: bool = False
    report: Report | None = None
    heard_at: float = -math.inf
    reminded_at: float = -math.inf


class Roster:
    """Use it under the store's lock."""

    def __init__(self, database: Database, timer: Callable[[], float] = time.monotonic) -> None:
        self.timer = timer
        self._database = database
        rows = database.rows("SELECT id, name, received, removed FROM tables")
        self.known = {id: Member(id, name, received, bool(removed)) for id, name, received, removed in rows}
        """Removed ones too, since their deals stay."""
        self._saved = set(rows)

    def members(self) -> list[Member]:
        return sorted((m for m in self.known.values() if not m.removed), key=lambda m: in_order(m.name))

    def member(self, id: str) -> Member:
        if (member := self.known.get(id)) is None or member.removed:
            raise NotFound("There is no such table.")
        return member

    def name(self, id: str) -> str:
        return member.name if (member := self.known.get(id)) else id

    def silent(self, member: Member) -> bool:
        return self.timer() - member.heard_at > SILENT_S

    def admit(self, id: str, name: str) -> Member:
        if id not in self.known and len(self.known) >= MOST_TABLES:
            raise Refused(f"A hall takes at most {MOST_TABLES} tables.")
        member = self.known.setdefault(id, Member(id, ""))
        member.name, member.removed = name.strip() or member.name or self._free_number(), False
        self.save()
        return member

    def remove(self, id: str) -> None:
        self.member(id).removed = True
        self.save()

    def save(self) -> None:
        """It may lag behind the deals, never lead them: a table then sends some again, which does no harm."""
        rows = {(m.id, m.name, m.received, m.removed) for m in self.known.values()}
        if changed := rows - self._saved:
            self._database.write(*(("REPLACE INTO tables VALUES (?, ?, ?, ?)", row) for row in changed))
        self._saved = rows

    def _free_number(self) -> str:
        taken = {table_key(member.name) for member in self.known.values() if not member.removed}
        return next(str(number) for number in count(1) if str(number) not in taken)


@lru_cache(maxsize=2 * MOST_TABLES)
def table_key(name: str) -> str:
    """The form in which tables are matched: "Table 04", "Stół 4", "第4桌" and "4" are one."""
    numbered = re.fullmatch(
        r"(?:table|tbl|t|stół|stol|stolik|第|桌)?[-.#]*(?:no|nr)?[-.#]*0*(\d+)(?:[.,]0*)?号?桌?", word(name)
    )
    return numbered[1] if numbered else word(name)


def in_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(8), table_key(name))
