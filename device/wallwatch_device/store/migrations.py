"""The store's schema, the same for a table and a hall.

Step n takes the file from version n to n + 1. A released step never changes what it makes: add another.
"""

import sqlite3
import zlib
from collections import Counter
from collections.abc import Callable
from typing import Any

import msgspec

from wallwatch_device.store.names import id_of

Json = dict[str, Any]
Step = tuple[str | Callable[[sqlite3.Connection], None], ...]

JSON_COLUMNS = {"state": "value", "deals": "record", "games": "record", "reviews": "record"}
_HALLS = (
    """CREATE TABLE IF NOT EXISTS tables (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, received INTEGER NOT NULL, removed INTEGER NOT NULL
    )""",
    "CREATE TABLE IF NOT EXISTS rulings (id TEXT PRIMARY KEY, table_id TEXT NOT NULL, ruling TEXT NOT NULL)",
)
UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, msgspec.DecodeError)


def with_entries(docket: Json) -> Json:
    """Before version 3, rulings, corrections and orders were kept apart, and had no ids.

    Their ids come from their content, so that a table's and its hall's copies get the same.
    """
    entries: list[Json] = []
    repeats = Counter[str]()

    def add(kind: str, subject: str, old: Json, **fields: object) -> None:
        repeats[id := id_of(subject, old)] += 1
        after = [entry["id"] for entry in entries if entry["subject"] == subject]
        stamp = {"id": id_of(id, repeats[id]), "subject": subject, "after": after, "turn": len(after)}
        entries.append(old | stamp | {"kind": kind} | fields)

    for old in docket.pop("corrections", ()):
        if old["east"]:
            add("east", "events", old)
            continue
        index, logs = (
            old["event"],
            (docket["seen"]["events"], (docket["rejudged"] or docket["seen"])["events"]),
        )
        if events := [log[index] for log in logs if index < len(log)]:
            # An impossible correction left a blind spell in its event's place.
            event = events[-1] if events[-1]["event"] == events[0]["event"] else events[0]
            add("change", "events", old, index=index, event=event | old["was"])
            docket.setdefault("edited", {})[str(index)] = entries[-1]["id"]
    for old in docket.pop("orders", ()):
        add("order", "orders", old)
    for case in docket["cases"]:
        for old in case.pop("rulings"):
            case["decision"] = None if old["decision"] == "reopened" else old["decision"]
            add("ruling", case["id"], old, finding=case if "rule" in case else None)
    return docket | {"entries": entries}


def _gather_entries(store: sqlite3.Connection) -> None:
    """A row that cannot be read is left as it is, with a checksum that will have it set aside."""
    unsent: dict[str, list[Json]] = {}
    for table, text in store.execute("SELECT table_id, CAST(ruling AS BLOB) FROM rulings ORDER BY rowid"):
        try:
            sent = msgspec.json.decode(text)
            unsent.setdefault(sent["finding"].rpartition("-")[0], []).append(sent | {"table": table})
        except UNREADABLE:
            store.execute("INSERT INTO damaged VALUES ('rulings', ?)", (text,))

    def upgraded(docket: Json, owner: str) -> Json:
        docket = with_entries(docket)
        waiting = {id_of(id_of(sent["finding"], sent["ruling"]), 1) for sent in unsent.pop(owner, ())}
        return docket | {"unsent": [entry["id"] for entry in docket["entries"] if entry["id"] in waiting]}

    for table, column in JSON_COLUMNS.items():
        for (rowid,) in store.execute(f"SELECT rowid FROM {table}").fetchall():
            name = "name" if table == "state" else "NULL"
            sql = f"SELECT {name}, CAST({column} AS BLOB) FROM {table} WHERE rowid = ?"
            name, text = store.execute(sql, (rowid,)).fetchone()
            try:
                value = msgspec.json.decode(text)
                if table == "deals":
                    value = upgraded(value, value["id"])
                    sql = "UPDATE deals SET table_id = ?, held = held OR ? WHERE rowid = ?"
                    store.execute(sql, (value["table"], bool(value["unsent"]), rowid))
                elif name == "board":
                    value = upgraded({"table": "", "cases": value["notices"], "order": value["order"]}, "")
                checksum = zlib.crc32(text := msgspec.json.encode(value))
            except UNREADABLE:
                checksum = -1
            sql = f"UPDATE {table} SET {column} = CAST(? AS TEXT), checksum = ? WHERE rowid = ?"
            store.execute(sql, (text, checksum, rowid))

    # A hall kept no copy of a table's notices, but it did keep the rulings on them.
    for owner in [owner for owner in unsent if owner.endswith("board")]:
        cases: dict[str, Json] = {}
        for sent in unsent[owner]:
            cases.setdefault(sent["finding"], {"id": sent["finding"], "rulings": []})
            cases[sent["finding"]]["rulings"].append(sent["ruling"])
        board: Json = upgraded({"table": unsent[owner][0]["table"], "cases": cases.values()}, owner) | {
            "cases": []
        }
        row = (f"board {board['table']}", msgspec.json.encode(board).decode())
        store.execute("REPLACE INTO state (name, value) VALUES (?, ?)", row)


MIGRATIONS: tuple[Step, ...] = (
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
        *_HALLS,
    ),
    (
        "ALTER TABLE recordings ADD COLUMN cut INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE recordings ADD COLUMN retention_days INTEGER",
        "ALTER TABLE recordings ADD COLUMN run_s REAL NOT NULL DEFAULT 0",
        "ALTER TABLE recordings ADD COLUMN dated INTEGER NOT NULL DEFAULT 0",
        # "mcr" was the default. Only the guide of a table in no hall stored it as a choice.
        """UPDATE state SET value = json_set(value, '$.rules', 'mcr-unchosen')
            WHERE name = 'settings' AND CASE WHEN json_valid(value) THEN
                json_extract(value, '$.rules') = 'mcr'
                AND (NOT json_extract(value, '$.guided') OR EXISTS (SELECT 1 FROM state WHERE name = 'hall'))
            END""",
    ),
    (
        *_HALLS,
        *(f"ALTER TABLE {table} ADD COLUMN checksum INTEGER" for table in JSON_COLUMNS),
        "ALTER TABLE tables ADD COLUMN run TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE deals ADD COLUMN table_id TEXT",
        # Held in memory: it waits for a ruling, carries a penalty, or has entries that its table lacks.
        "ALTER TABLE deals RENAME COLUMN needs_ruling TO held",
        "CREATE INDEX deals_by_table ON deals (table_id)",
        "CREATE INDEX deals_unfinished ON deals (position) WHERE NOT finished",
        "CREATE TABLE damaged (source TEXT NOT NULL, content BLOB)",
        _gather_entries,
        "DROP TABLE rulings",
    ),
)
