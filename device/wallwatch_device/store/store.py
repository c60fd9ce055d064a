"""Deals, games, reviews and settings in the database, and the feed of their changes."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from wallwatch_device.store.database import Database, Statement, as_json
from wallwatch_device.store.names import new_id
from wallwatch_device.store.records import Board, Game, PastEvent, Review, StoredDeal
from wallwatch_device.store.refusals import NotFound
from wallwatch_device.store.settings import Settings

Record = StoredDeal | Game | Review | Board | Settings
_Number = Annotated[int, Meta(ge=0, lt=2**62)]
_DEAL = msgspec.json.Decoder(StoredDeal)


class Search(Struct, frozen=True):
    review: str | None = None
    """None finds the table's own deals."""
    event: _Number | None = None
    """One that has ended, by its number. None finds the present one."""
    game: _Number | None = None
    hand: _Number | None = None
    kept: bool = False
    before: _Number | None = None
    limit: Annotated[int, Meta(ge=1, le=200)] = 50


@dataclass(frozen=True)
class Change:
    sequence: int
    record: Record | None
    """As it stands now. None says that everything before it was erased."""


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.lock = threading.RLock()
        """Hold it from reading a record until its changed form is saved."""
        self.listeners: list[Callable[[], None]] = []
        """Called after each save, under the lock: they must only wake something else."""
        self.revision = new_id()
        """Changes whenever a page's lists should be fetched again."""
        if (table := database.get("table", str)) is None:
            database.put("table", table := new_id())
        self.table = table
        self.settings = database.get("settings", Settings) or Settings()
        if database.damage and "settings" in database.damage.lost and not database.get("settings", Settings):
            # Until a referee says otherwise, nothing is filmed and nothing is deleted.
            self.settings = Settings(recording=False, retention_days=365, quota_mb=10_000_000)
            database.put("settings", self.settings)
        self.board = database.get("board", Board) or Board()
        self.game = self._game("ORDER BY number DESC LIMIT 1")
        """The latest."""
        self.past_events = database.get("events", list[PastEvent]) or []

    def save(self, *records: Record, quietly: bool = False) -> None:
        """All or none, and written before anything can show them. `quietly` leaves the pages be."""
        with self.lock:
            self.database.write(*(statement for record in records for statement in _saving(record)))
            for record in records:
                match record:
                    case Settings():
                        self.settings = record
                    case Board():
                        self.board = record
                    case Game():
                        self.game = record
            if not quietly:
                self.announce()

    def announce(self) -> None:
        self.revision = new_id()
        for listener in self.listeners:
            listener()

    @property
    def has_deals(self) -> bool:
        return bool(self.database.rows("SELECT 1 FROM deals LIMIT 1"))

    def deal(self, id: str) -> StoredDeal:
        for deal in self._deals("id = ?", id):
            return deal
        raise NotFound("There is no such deal.")

    def page(self, search: Search) -> tuple[list[StoredDeal], int | None]:
        """The newest deals that match, newest last, and the `before` that gives the ones before them."""
        where, values = self._matching(search)
        sql = f"SELECT position, record FROM deals WHERE {where} ORDER BY position DESC LIMIT ?"
        rows = self.database.rows(sql, *values, search.limit + 1)
        before = rows[search.limit - 1][0] if len(rows) > search.limit else None
        return [_DEAL.decode(record) for _, record in reversed(rows[: search.limit])], before

    def every(self, search: Search) -> Iterator[StoredDeal]:
        """Oldest first, whatever the limit, a few at a time."""
        where, values = self._matching(search)
        sql = f"SELECT position, record FROM deals WHERE {where} AND position > ? ORDER BY position LIMIT 20"
        position = 0
        while rows := self.database.rows(sql, *values, position):
            position = rows[-1][0]
            yield from (_DEAL.decode(record) for _, record in rows)

    def needing_rulings(self, most: int = -1) -> list[StoredDeal]:
        """Newest first; by default, all."""
        where, values = self._matching(Search())
        return self._deals(f"needs_ruling AND {where} ORDER BY position DESC LIMIT ?", *values, most)

    def undecided(self) -> list[StoredDeal]:
        """The present event's deals that may wait for a reading of the rules to be chosen."""
        reasons = "json_extract(CAST(record AS TEXT), '$.seen.unverified', '$.rejudged.unverified')"
        return list(
            self._deals(f"finished AND position > ? AND {reasons} LIKE '%-unchosen%'", self._began_after)
        )

    def is_past(self, deal_id: str) -> bool:
        sql = "SELECT 1 FROM deals WHERE id = ? AND position <= ?"
        return bool(self.past_events and self.database.rows(sql, deal_id, self._began_after))

    def filmed_in(self, recording: str) -> list[StoredDeal]:
        return self._deals("id = ? OR review = ?", recording, recording)

    def end_event(self, at: datetime) -> None:
        """Its deals stay, apart from the next one's."""
        with self.lock:
            ((last,),) = self.database.rows("SELECT coalesce(max(position), 0) FROM deals")
            ended = PastEvent(len(self.past_events) + 1, self.settings.name, at, max(last, self._began_after))
            self.database.put("events", [*self.past_events, ended])
            self.past_events = [*self.past_events, ended]
            self.save(Board())

    def unfinished(self) -> list[StoredDeal]:
        return self._deals("NOT finished ORDER BY position")

    def numbered_game(self, number: int) -> Game | None:
        return self._game("WHERE number = ?", number)

    def reviews(self) -> list[Review]:
        rows = self.database.rows("SELECT record FROM reviews ORDER BY rowid DESC")
        return [msgspec.json.decode(record, type=Review) for (record,) in rows]

    def delete_review(self, id: str) -> None:
        with self.lock:
            self.database.write(
                ("DELETE FROM deals WHERE review = ?", (id,)), ("DELETE FROM reviews WHERE id = ?", (id,))
            )
            self.announce()

    def erase(self) -> None:
        """Everything about players and deals. Settings and paired phones stay."""
        with self.lock:
            self.database.write(
                *((f"DELETE FROM {table}", ()) for table in ("deals", "games", "reviews", "changes")),
                ("DELETE FROM state WHERE name IN ('board', 'events')", ()),
                _noting("erased"),
                _noting("settings"),
            )
            self.board, self.game, self.past_events = Board(), None, []
            self.database.scrub()
            self.announce()

    def sequence(self) -> int:
        """The number of the latest change."""
        return int(self.database.rows("SELECT coalesce(max(sequence), 0) FROM changes")[0][0])

    def changes(self, after: int = 0, most: int = 100) -> list[Change]:
        """What changed since the sequence number `after`, oldest first, for a follower such as a hall.

        A record appears once, at its latest change, so taking one twice does no harm. Numbers are never
        used again within one `table`; for that, the feed pauses while the store is not on disk.
        """
        with self.lock:
            if not self.database.on_disk:
                return []
            sql = "SELECT sequence, kind, key FROM changes WHERE sequence > ? ORDER BY sequence LIMIT ?"
            rows = self.database.rows(sql, after, most)
            return [Change(sequence, self._record(kind, key)) for sequence, kind, key in rows]

    @property
    def _began_after(self) -> int:
        return self.past_events[-1].last_position if self.past_events else 0

    def _matching(self, search: Search) -> tuple[str, list[object]]:
        ends = [0, *(event.last_position for event in self.past_events), None]
        event = len(ends) - 1 if search.event is None else search.event
        if not 0 < event < len(ends):
            raise NotFound("There is no such event.")
        asked: dict[str, object] = {
            "game = ?": search.game,
            "hand = ?": search.hand,
            "position < ?": search.before,
        }
        if search.review is None:
            asked |= {"position > ?": ends[event - 1], "position <= ?": ends[event]}
        if search.kept:
            asked["coalesce(review, id) IN (SELECT id FROM recordings WHERE keep = ?)"] = True
        terms = {"review IS ?": search.review} | {term: v for term, v in asked.items() if v is not None}
        return " AND ".join(terms), list(terms.values())

    def _record(self, kind: str, key: str) -> Record | None:
        if kind == "deal":
            return self.deal(key)
        if kind == "game":
            return self.numbered_game(int(key))
        return self.board if kind == "board" else self.settings if kind == "settings" else None

    def _game(self, which: str, *values: object) -> Game | None:
        rows = self.database.rows(f"SELECT record FROM games {which}", *values)
        return msgspec.json.decode(rows[0][0], type=Game) if rows else None

    def _deals(self, where: str, *values: object) -> list[StoredDeal]:
        rows = self.database.rows(f"SELECT record FROM deals WHERE {where}", *values)
        return [_DEAL.decode(record) for (record,) in rows]


def _saving(record: Record) -> Iterator[Statement]:
    text = as_json(record)
    match record:
        case StoredDeal():
            needs_ruling = any(case.needs_ruling for case in record.cases)
            yield (
                """INSERT INTO deals (id, review, game, hand, finished, needs_ruling, record)
                VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
                game = excluded.game, hand = excluded.hand, finished = excluded.finished,
                needs_ruling = excluded.needs_ruling, record = excluded.record""",
                (record.id, record.review, record.game, record.hand, record.finished, needs_ruling, text),
            )
            if record.review is None:
                yield _noting("deal", record.id)
        case Game():
            yield "REPLACE INTO games VALUES (?, ?)", (record.number, text)
            yield _noting("game", str(record.number))
        case Review():
            sql = "INSERT INTO reviews VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record"
            yield sql, (record.id, text)
        case Board() | Settings():
            name = "board" if isinstance(record, Board) else "settings"
            yield "REPLACE INTO state VALUES (?, ?)", (name, text)
            yield _noting(name)


def _noting(kind: str, key: str = "") -> Statement:
    return "REPLACE INTO changes (kind, key) VALUES (?, ?)", (kind, key)
