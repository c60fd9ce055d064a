"""The SQLite file: its schema, its migrations, and carrying on when it is damaged or the disk is full."""

import logging
import sqlite3
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from wallwatch_device.errors import UnusableInput
from wallwatch_device.store.private import make_private, write_secret
from wallwatch_device.store.spare import JSON_COLUMNS, Damage, Spare, salvage, version_of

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
    (
        "ALTER TABLE recordings ADD COLUMN cut INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE recordings ADD COLUMN retention_days INTEGER",
        "ALTER TABLE recordings ADD COLUMN run_s REAL NOT NULL DEFAULT 0",
        "ALTER TABLE recordings ADD COLUMN dated INTEGER NOT NULL DEFAULT 0",
        # "mcr" was the default. Only the guide of a table in no hall stored it as a choice.
        """UPDATE state SET value = json_set(value, '$.rules', 'mcr-unchosen')
            WHERE name = 'settings' AND json_extract(value, '$.rules') = 'mcr'
            AND (NOT json_extract(value, '$.guided') OR EXISTS (SELECT 1 FROM state WHERE name = 'hall'))""",
    ),
)


class Database:
    """One connection, shared by all threads. A write is on disk when it returns.

    If the disk refuses a write, work goes on in a copy in memory until `save_again` succeeds.
    """

    def __init__(self, folder: Path, migrations: Sequence[Sequence[str]] = MIGRATIONS) -> None:
        self._lock = threading.RLock()
        self.folder = folder
        path = folder / "wallwatch.sqlite"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._claim = _claim(folder)
            self._spare = self._spare_at_start = Spare.read(folder / "spare.json")
            self._file = self._open_or_rebuild(path, migrations)
            make_private(folder)
        except (OSError, sqlite3.Error) as error:
            raise UnusableInput(f"Cannot keep data in {folder}: {error}") from error
        self._connection = self._file
        version = self.rows("PRAGMA user_version")[0][0]
        if version > len(migrations):
            self.close()
            raise UnusableInput(f"{path} was written by a newer wallwatch. Upgrade, or use another folder.")
        for reached, step in enumerate(migrations[version:], version + 1):
            self.write(*((sql, ()) for sql in step), (f"PRAGMA user_version = {reached}", ()))
        self.damage: Damage | None = None
        """Until a referee has read of it."""
        self.damage = self.get("damage", Damage)
        self.keep_spare()

    def _open_or_rebuild(self, path: Path, migrations: Sequence[Sequence[str]]) -> sqlite3.Connection:
        if path.exists() and path.stat().st_size:
            try:
                return _open(path)
            except sqlite3.OperationalError:
                raise
            except sqlite3.DatabaseError as damage:
                log.error("The store is damaged (%s).", damage)
        elif not (path.exists() or self._spare):
            return _open(path)
        aside = _set_aside(path) if path.exists() else None
        versions = (version_of(aside) if aside else 0, self._spare.version if self._spare else 0)
        version = next((found for found in versions if 0 < found <= len(migrations)), len(migrations))
        store = _open(path)
        with store:
            store.execute("BEGIN IMMEDIATE")
            for step in migrations[:version]:
                for sql in step:
                    store.execute(sql)
            store.execute(f"PRAGMA user_version = {version}")
            lost = salvage(aside, store)
            if self._spare:
                self._spare.restore(store)
                lost = [table for table in lost if table != "referees"]
            store.execute("DELETE FROM changes WHERE kind = 'deal' AND key NOT IN (SELECT id FROM deals)")
            # A hall and past events remember numbers of rows that may be lost, so none is used again.
            store.execute("DELETE FROM sqlite_sequence")
            for table in ("deals", "changes"):
                store.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, time.time_ns() // 10**6))
            if not (self._spare or store.execute("SELECT 1 FROM state WHERE name = 'settings'").fetchone()):
                lost.append("settings")
            store.execute(
                "REPLACE INTO state VALUES ('damage', ?)",
                (as_json(Damage(aside.name if aside else None, lost)),),
            )
        log.error("What could be read is in a new store. Not whole: %s.", ", ".join(lost) or "nothing")
        return store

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
            if any(" state " in sql or " referees " in sql for sql, _ in statements):
                self.keep_spare()

    def keep_spare(self) -> None:
        with self._lock, suppress(OSError):
            if (spare := Spare.of(self._connection)) != self._spare:
                write_secret(self.folder / "spare.json", as_json(spare))
                self._spare = spare

    def forget_damage(self) -> None:
        self.forget("damage")
        self.damage = None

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
            self.keep_spare()
            log.info("The store is on disk again.")

    def scrub(self) -> None:
        """Leave no trace of deleted rows in the write-ahead log."""
        self.save_again()
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def get(self, name: str, kind: type[T]) -> T | None:
        """A value that can no longer be read is taken from the spare copy, or else reported as lost."""
        if not (found := self.rows("SELECT value FROM state WHERE name = ?", name)):
            return None
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(found[0][0], type=kind)
        with suppress(msgspec.DecodeError):
            spared = self._spare_at_start.state.get(name, "") if self._spare_at_start else ""
            self.put(name, value := msgspec.json.decode(spared, type=kind))
            return value
        before = self.damage or Damage(None, [])
        self.damage = Damage(before.file, [*before.lost, "settings" if name == "settings" else "state"])
        self.forget(name)
        self.put("damage", self.damage)
        return None

    def put(self, name: str, value: object) -> None:
        self.put_all({name: value})

    def put_all(self, values: Mapping[str, object]) -> None:
        self.write(*(("REPLACE INTO state VALUES (?, ?)", (name, as_json(v))) for name, v in values.items()))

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
        _check_records(connection)
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _check_records(connection: sqlite3.Connection) -> None:
    """SQLite checks its pages, but not the text in them."""
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    for table in tables & JSON_COLUMNS.keys():
        for (record,) in connection.execute(f"SELECT CAST({JSON_COLUMNS[table]} AS BLOB) FROM {table}"):
            try:
                msgspec.json.decode(record)
            except (ValueError, msgspec.DecodeError):
                raise sqlite3.DatabaseError(f"a row of {table} cannot be read") from None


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
