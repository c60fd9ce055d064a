"""The SQLite file: its rows, and carrying on when it is damaged or the disk is full."""

import logging
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import FileLock, Timeout

from wallwatch_device.errors import UnusableInput
from wallwatch_device.store.migrations import JSON_COLUMNS, MIGRATIONS, Step
from wallwatch_device.store.private import make_private, write_secret
from wallwatch_device.store.spare import Damage, Spare, salvage, version_of

log = logging.getLogger(__name__)
T = TypeVar("T")
Statement = tuple[str, Sequence[object]] | Callable[[sqlite3.Connection], None]
_PUT = "REPLACE INTO state (name, value, checksum) VALUES (?, ?, ?)"


class Database:
    """One connection, shared by all threads. A write is on disk when it returns.

    If the disk refuses a write, work goes on in a copy in memory until `save_again` succeeds.
    """

    def __init__(
        self, folder: Path, migrations: Sequence[Step] = MIGRATIONS, *, is_halls: bool = False
    ) -> None:
        self._lock = threading.RLock()
        self.folder = folder
        self.is_halls = is_halls
        path = folder / "wallwatch.sqlite"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._claim = FileLock(folder / "lock", blocking=False, thread_local=False, mode=0o600)
            self._claim.acquire()
            self._spare = self._spare_at_start = Spare.read(folder / "spare.json")
            self._file = self._open_or_rebuild(path, migrations)
            make_private(folder)
        except Timeout:
            raise UnusableInput(f"Another wallwatch is using {folder}. Give each its own folder.") from None
        except (OSError, sqlite3.Error) as error:
            raise UnusableInput(f"Cannot keep data in {folder}: {_obstacle(folder, error)}") from error
        self._connection = self._file
        version = self.rows("PRAGMA user_version")[0][0]
        if version > len(migrations):
            self.close()
            raise UnusableInput(f"{path} was written by a newer wallwatch. Upgrade, or use another folder.")
        for reached, step in enumerate(migrations[version:], version + 1):
            with self._lock:
                self._write([*_statements(step), (f"PRAGMA user_version = {reached}", ())])
        self.damage: Damage | None = None
        """Until a referee has read of it."""
        self.damage = self.get("damage", Damage)
        for table, column in JSON_COLUMNS.items():
            sql = f"SELECT rowid FROM {table} WHERE checksum != crc32(CAST({column} AS BLOB))"
            for (rowid,) in self.rows(sql):
                self._set_row_aside(table, rowid)
        self.keep_spare()

    def _open_or_rebuild(self, path: Path, migrations: Sequence[Step]) -> sqlite3.Connection:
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
                _execute(store, _statements(step))
            store.execute(f"PRAGMA user_version = {version}")
            lost = salvage(aside, store)
            if self._spare:
                self._spare.restore(store)
                lost = [table for table in lost if table != "referees"]
            if not self.is_halls:
                lost = [table for table in lost if table not in ("tables", "rulings")]
            # A hall and past events remember numbers of rows that may be lost, so none is used again.
            store.execute("DELETE FROM sqlite_sequence")
            for table in ("deals", "changes"):
                store.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, time.time_ns() // 10**6))
            if not (self._spare or store.execute("SELECT 1 FROM state WHERE name = 'settings'").fetchone()):
                lost.append("settings")
            store.execute(
                "REPLACE INTO state (name, value) VALUES ('damage', ?)",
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

    def records(self, table: str, kind: type[T], where: str, *values: object) -> list[tuple[int, T]]:
        """With their rows' numbers. A row that cannot be read is set aside, and costs nothing else."""
        sql = f"SELECT rowid, CAST({JSON_COLUMNS[table]} AS BLOB), checksum FROM {table} WHERE {where}"
        with self._lock:
            while True:
                rows = self.rows(sql, *values)
                read = {rowid: _read(text, checksum, kind) for rowid, text, checksum in rows}
                if not (damaged := [rowid for rowid, record in read.items() if not record]):
                    return [(rowid, record[0]) for rowid, record in read.items()]
                for rowid in damaged:
                    self._set_row_aside(table, rowid)

    def write(self, *statements: tuple[str, Sequence[object]]) -> None:
        """Carry out all of the statements or none."""
        with self._lock:
            self._write(statements)
            if any(" state " in sql or " referees " in sql for sql, _ in statements):
                self.keep_spare()

    def _write(self, statements: Sequence[Statement]) -> None:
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

    def _set_row_aside(self, table: str, rowid: int) -> None:
        """One that the spare copy holds is put back from there."""
        column, lost, restored = JSON_COLUMNS[table], [table], []
        if table == "state":
            ((name, text),) = self.rows("SELECT name, value FROM state WHERE rowid = ?", rowid)
            spared = self._spare_at_start.state.get(name, text) if self._spare_at_start else text
            if spared != text:
                lost, restored = [], [(_PUT, (name, *sealed(spared)))]
            elif name == "settings":
                lost = [name]
        log.error("A row of %s is damaged, and has been set aside.", table)
        before = self.damage or Damage(None, [])
        self.damage = Damage(before.file, list(dict.fromkeys((*before.lost, *lost))), before.rows + 1)
        self._write(
            [
                (f"INSERT INTO damaged SELECT ?, {column} FROM {table} WHERE rowid = ?", (table, rowid)),
                (f"DELETE FROM {table} WHERE rowid = ?", (rowid,)),
                *restored,
                putting("damage", self.damage),
            ]
        )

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
        return next((value for _, value in self.records("state", kind, "name = ?", name)), None)

    def put(self, name: str, value: object) -> None:
        self.put_all({name: value})

    def put_all(self, values: Mapping[str, object]) -> None:
        self.write(*(putting(name, value) for name, value in values.items()))

    def forget(self, name: str) -> None:
        self.write(("DELETE FROM state WHERE name = ?", (name,)))

    def close(self) -> None:
        with self._lock:
            self.save_again()
            self._connection.close()
            self._file.close()
            self._claim.release()


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def sealed(text: str) -> tuple[str, int]:
    """With its checksum. SQLite checks its pages, but not the text in them."""
    return text, zlib.crc32(text.encode())


def putting(name: str, value: object) -> tuple[str, Sequence[object]]:
    return _PUT, (name, *sealed(as_json(value)))


def _read(text: bytes, checksum: int | None, kind: type[T]) -> list[T]:
    """The record, or nothing."""
    with suppress(ValueError, msgspec.DecodeError):
        return [msgspec.json.decode(text, type=kind)] if checksum in (None, zlib.crc32(text)) else []
    return []


def _statements(step: Step) -> list[Statement]:
    return [(part, ()) if isinstance(part, str) else part for part in step]


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA secure_delete = ON")
    connection.create_function("crc32", 1, zlib.crc32, deterministic=True)
    # A damaged letter in a name must not make a whole list unreadable.
    connection.text_factory = lambda text: text.decode(errors="replace")
    return connection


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
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        _execute(connection, statements)


def _execute(connection: sqlite3.Connection, statements: Sequence[Statement]) -> None:
    for statement in statements:
        if callable(statement):
            statement(connection)
        else:
            connection.execute(*statement).close()


def _obstacle(folder: Path, error: Exception) -> str:
    """SQLite says "disk I/O error" for all of these, and names no file."""
    if folder.is_dir() and not os.access(folder, os.W_OK):
        return "the folder is read-only. Make it writable, or choose another with --data."
    for file in (folder / "lock", *folder.glob("wallwatch.sqlite*")):
        if file.is_dir() or (file.exists() and not os.access(file, os.R_OK | os.W_OK)):
            return f"{file} is not a file that can be written. Make it one, or move it away."
    return str(error)
