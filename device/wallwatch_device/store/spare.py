"""For a damaged store: a spare copy of what must not be lost, and saving the rows that can be read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec

VITAL = ("table", "settings", "own-settings", "recovery", "door", "hall", "hall-key", "code", "broker-port")
"""The names in `state` that say who is let in and what is recorded."""
_MOST_PROBES = 20_000


class Spare(msgspec.Struct, frozen=True):
    version: int
    state: dict[str, str]
    referees: list[tuple[str, str, str, float]]

    @classmethod
    def of(cls, store: sqlite3.Connection) -> "Spare":
        vital = f"SELECT name, value FROM state WHERE name IN ({', '.join('?' * len(VITAL))})"
        return cls(
            store.execute("PRAGMA user_version").fetchone()[0],
            dict(store.execute(vital, VITAL)),
            store.execute("SELECT id, name, token_hash, paired_at FROM referees ORDER BY rowid").fetchall(),
        )

    @classmethod
    def read(cls, path: Path) -> "Spare | None":
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except (OSError, ValueError, msgspec.DecodeError):
            return None

    def restore(self, store: sqlite3.Connection) -> None:
        """It outranks the damaged file, which may have lost a phone's removal."""
        store.executemany("DELETE FROM state WHERE name = ?", [(name,) for name in VITAL])
        store.executemany("INSERT INTO state (name, value) VALUES (?, ?)", self.state.items())
        store.execute("DELETE FROM referees")
        store.executemany("INSERT INTO referees VALUES (?, ?, ?, ?)", self.referees)


class Damage(msgspec.Struct, frozen=True):
    file: str | None
    """What the damaged store was renamed, unless it was missing or only rows were damaged."""
    lost: list[str]
    """The tables that could not be read whole."""
    rows: int = 0
    """How many were set aside by themselves, in the table `damaged`."""


def version_of(damaged: Path) -> int:
    """0 if that cannot be read."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(damaged)) as old:
        return int(old.execute("PRAGMA user_version").fetchone()[0])
    return 0


def salvage(damaged: Path | None, store: sqlite3.Connection) -> list[str]:
    """Copies each row that can be read into an empty store. Gives the tables that lost some."""
    listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    tables = [name for (name,) in store.execute(listing)]
    if damaged is None:
        return tables
    with closing(sqlite3.connect(damaged)) as old:
        # Otherwise SQLite refuses the whole of a file that is shorter than its header says.
        old.execute("PRAGMA writable_schema = ON")
        return [table for table in tables if not _copy(old, store, table)]


def _copy(old: sqlite3.Connection, store: sqlite3.Connection, table: str) -> bool:
    columns = [column[1] for column in store.execute(f"PRAGMA table_info({table})")]
    insert = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(columns))})"
    whole = True
    for row in _rows(old, table):
        try:
            whole &= row is not None and store.execute(insert, row).rowcount == 1
        except sqlite3.Error:
            whole = False
    return whole


def _rows(old: sqlite3.Connection, table: str) -> Iterator[tuple[Any, ...] | None]:
    """None for each try that fails. Seeking by number steps over a bad page, where a scan would stop."""
    after, failures = 0, 0
    while failures < _MOST_PROBES:
        try:
            at = old.execute(f"SELECT min(rowid) FROM {table} WHERE rowid > ?", (after,)).fetchone()[0]
            if at is None:
                return
            after = max(after, at - 1)
            yield old.execute(f"SELECT * FROM {table} WHERE rowid = ?", (at,)).fetchone()
        except sqlite3.Error:
            failures += 1
            yield None
        after += 1
