"""The SQLite file: its schema, its migrations, and carrying on when it is damaged or the disk is full."""

import logging
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from wallwatch_device.errors import UnusableInput

log = logging.getLogger(__name__)
T = TypeVar("T")
Statement = tuple[str, Sequence[object]]

# Step n takes the file from version n to n + 1. A released step never changes: add another.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        """CREATE TABLE referees (
            id TEXT PRIMARY KEY, name TEXT NOT NULL, token_hash TEXT NOT NULL UNIQUE, paired_at REAL NOT NULL
        )""",
        """CREATE TABLE deals (
            position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
            review TEXT, game INTEGER, hand INTEGER, finished INTEGER NOT NULL, needs_ruling INTEGER NOT NULL,
            record TEXT NOT NULL
        )""",
        "CREATE INDEX deals_by_game ON deals (review, game, hand)",
        "CREATE INDEX deals_to_rule ON deals (position) WHERE needs_ruling",
        "CREATE TABLE games (number INTEGER PRIMARY KEY, record TEXT NOT NULL)",
        "CREATE TABLE reviews (id TEXT PRIMARY KEY, record TEXT NOT NULL)",
        """CREATE TABLE recordings (
            id TEXT PRIMARY KEY, keep INTEGER NOT NULL DEFAULT 0, clip_start_s REAL,
            made_at REAL NOT NULL, boot TEXT NOT NULL, uptime_s REAL NOT NULL
        )""",
        """CREATE TABLE changes (
            sequence INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, key TEXT NOT NULL,
            UNIQUE (kind, key)
        )""",
    ),
)


class Database:
    """One connection, shared by all threads. A write is on disk when it returns.

    If the disk refuses a write, work goes on in a copy in memory until `save_again` succeeds.
    """

    def __init__(self, folder: Path, migrations: Sequence[Sequence[str]] = MIGRATIONS) -> None:
        self._lock = threading.RLock()
        self.set_aside: Path | None = None
        """Where a damaged file was moved at this start."""
        path = folder / "wallwatch.sqlite"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._claim = _claim(folder)
            try:
                self._file = _open(path)
            except sqlite3.OperationalError:
                raise
            except sqlite3.DatabaseError as damage:
                self.set_aside = _set_aside(path)
                log.error("The store is damaged (%s). It is kept as %s.", damage, self.set_aside)
                self._file = _open(path)
        except (OSError, sqlite3.Error) as error:
            raise UnusableInput(f"Cannot keep data in {folder}: {error}") from error
        self._connection = self._file
        version = self.rows("PRAGMA user_version")[0][0]
        if version > len(migrations):
            self.close()
            raise UnusableInput(f"{path} was written by a newer wallwatch. Upgrade, or use another folder.")
        for reached, step in enumerate(migrations[version:], version + 1):
            self.write(*((sql, ()) for sql in step), (f"PRAGMA user_version = {reached}", ()))

    @property
    def on_disk(self) -> bool:
        return self._connection is self._file

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            return self._connection.execute(sql, values).fetchall()

    def write(self, *statements: Statement) -> None:
        """Carry out all of the statements or none."""
        with self._lock:
            try:
                _transact(self._connection, statements)
            except sqlite3.OperationalError as error:
                if not self.on_disk or error.sqlite_errorcode == sqlite3.SQLITE_ERROR:
                    raise
                log.error("The store cannot be written (%s). Checking goes on in memory.", error)
                memory = _connect(":memory:")
                self._file.backup(memory)
                self._connection = memory
                _transact(memory, statements)

    def save_again(self) -> None:
        """Put what was kept in memory back on disk, if there is room now."""
        with self._lock:
            if self.on_disk:
                return
            try:
                self._connection.backup(self._file)
            except sqlite3.OperationalError:
                return
            self._connection.close()
            self._connection = self._file
            log.info("The store is on disk again.")

    def scrub(self) -> None:
        """Leave no trace of deleted rows in the write-ahead log."""
        self.save_again()
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def get(self, name: str, kind: type[T]) -> T | None:
        found = self.rows("SELECT value FROM state WHERE name = ?", name)
        return msgspec.json.decode(found[0][0], type=kind) if found else None

    def put(self, name: str, value: object) -> None:
        self.write(("REPLACE INTO state VALUES (?, ?)", (name, as_json(value))))

    def forget(self, name: str) -> None:
        self.write(("DELETE FROM state WHERE name = ?", (name,)))

    def close(self) -> None:
        with self._lock:
            self.save_again()
            for connection in (self._connection, self._file, self._claim):
                connection.close()


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA secure_delete = ON")
    return connection


def _claim(folder: Path) -> sqlite3.Connection:
    """Hold the folder for this process, with a lock that dies with it on every platform."""
    claim = _connect(folder / "lock")
    try:
        claim.execute("PRAGMA journal_mode = OFF")
        claim.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        claim.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise UnusableInput(f"Another wallwatch is using {folder}. Give each its own folder.") from error
        raise
    return claim


def _open(path: Path) -> sqlite3.Connection:
    try:
        return _open_checked(path, "NORMAL")
    except sqlite3.OperationalError:
        # A full disk has no room for the log's shared index; a sole user can keep it in memory.
        return _open_checked(path, "EXCLUSIVE")


def _open_checked(path: Path, locking: str) -> sqlite3.Connection:
    connection = _connect(path)
    try:
        connection.execute(f"PRAGMA locking_mode = {locking}")
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError(verdict)
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _set_aside(path: Path) -> Path:
    names = (path.with_name(f"damaged-{n}.sqlite") for n in count(1))
    aside = next(name for name in names if not name.exists())
    for suffix in ("-wal", "-shm", ""):
        if (part := Path(f"{path}{suffix}")).exists():
            part.rename(f"{aside}{suffix}")
    return aside


def _transact(connection: sqlite3.Connection, statements: Sequence[Statement]) -> None:
    with connection, closing(connection.cursor()) as cursor:
        cursor.execute("BEGIN IMMEDIATE")
        for sql, values in statements:
            cursor.execute(sql, values)
