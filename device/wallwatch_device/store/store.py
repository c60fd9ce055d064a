"""Deals, games, reviews and settings in the database, and the feed of their changes."""

import threading
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from wallwatch_device.store.database import Database, as_json, putting, sealed
from wallwatch_device.store.names import new_id
from wallwatch_device.store.penalties import Penalised, penalties_in
from wallwatch_device.store.records import BOARD, Board, Docket, Game, PastEvent, Review, StoredDeal
from wallwatch_device.store.refusals import NotFound
from wallwatch_device.store.settings import Settings
from wallwatch_engine.wording.phrase import _

Record = Docket | Game | Review | Settings
_Statement = tuple[str, Sequence[object]]
_Number = Annotated[int, Meta(ge=0, lt=2**62)]
_MOST_RUNS = 100


class Search(Struct, frozen=True, forbid_unknown_fields=True):
    review: str | None = None
    """None finds the table's own deals."""
    event: _Number | None = None
    """One that has ended, by its number. None finds the present one."""
    table: str | None = None
    game: _Number | None = None
    hand: _Number | None = None
    kept: bool = False
    before: _Number | None = None
    limit: Annotated[int, Meta(ge=1, le=200)] = 50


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
        self.run = new_id()
        """Each start has its own, by which the feed knows that the store was put back from a copy."""
        earlier = database.get("runs", list[tuple[str, int]]) or []
        self._runs = [*earlier[-_MOST_RUNS:], (self.run, self.sequence())]
        database.put("runs", self._runs)
        self._load()

    def _load(self) -> None:
        database = self.database
        self.game = next(iter(self.games(1)), None)
        """The latest."""
        self.past_events = database.get("events", list[PastEvent]) or []
        self.boards = {self.table: replace(database.get(BOARD, Board) or Board(table=""), table=self.table)}
        """By table: this store's own, and in a hall its copies."""
        self.waiting: dict[str, StoredDeal] = {}
        """The present event's deals that wait for a referee, without their events."""
        self.unsent: dict[str, dict[str, Docket]] = {}
        """By table, those with entries that it lacks."""
        self.penalties: dict[str, list[Penalised]] = {}
        """The present event's, by `who`."""
        self._penalised: dict[str, list[Penalised]] = {}
        self._latest: StoredDeal | None = None
        for _row, board in database.records("state", Board, f"name LIKE '{BOARD} %'"):
            self._hold(board)
        for deal in self._deals("held ORDER BY position"):
            self._hold(deal)

    @property
    def board(self) -> Board:
        return self.boards[self.table]

    def is_copy(self, docket: Docket) -> bool:
        """A hall's, of what a table keeps."""
        return self.database.is_halls and docket.table != self.table

    def save(self, *records: Record, quietly: bool = False) -> None:
        """All or none, and written before anything can show them. `quietly` leaves the pages be."""
        with self.lock:
            self.database.write(*(statement for record in records for statement in self._saving(record)))
            for record in records:
                match record:
                    case Settings():
                        self.settings = record
                    case Game():
                        self.game = record
                    case Docket():
                        self._hold(record)
            if not quietly:
                self.announce()

    def touch(self, deal_id: str) -> None:
        """Its recording has changed, which the feed tells too. It does not wait for the lock."""
        sql = "REPLACE INTO changes (kind, key) SELECT 'deal', id FROM deals WHERE id = ? AND review IS NULL"
        self.database.write((sql, (deal_id,)))

    def announce(self) -> None:
        self.revision = new_id()
        for listener in self.listeners:
            listener()

    @property
    def has_deals(self) -> bool:
        return bool(self.database.rows("SELECT 1 FROM deals LIMIT 1"))

    def deal(self, id: str) -> StoredDeal:
        if deal := self.find(id):
            return deal
        raise NotFound(_("There is no such deal."))

    def find(self, id: str) -> StoredDeal | None:
        latest = self._latest
        return latest if latest and latest.id == id else next(iter(self._deals("id = ?", id)), None)

    def page(self, search: Search) -> tuple[list[StoredDeal], int | None]:
        """The newest deals that match, newest last, and the `before` that gives the ones before them."""
        where, values = self._matching(search)
        where += " ORDER BY position DESC LIMIT ?"
        rows = self.database.records("deals", StoredDeal, where, *values, search.limit + 1)
        before = rows[search.limit - 1][0] if len(rows) > search.limit else None
        return [deal for _, deal in reversed(rows[: search.limit])], before

    def every(self, search: Search) -> Iterator[StoredDeal]:
        """Oldest first, whatever the limit, a few at a time. A bad search is refused before the first."""
        where, values = self._matching(search)
        where += " AND position > ? ORDER BY position LIMIT 20"

        def deals(position: int = 0) -> Iterator[StoredDeal]:
            while rows := self.database.records("deals", StoredDeal, where, *values, position):
                position = rows[-1][0]
                yield from (deal for _, deal in rows)

        return deals()

    def tables(self) -> set[str]:
        """Those with deals in the present event."""
        sql = "SELECT DISTINCT table_id FROM deals WHERE position > ?"
        return {table for (table,) in self.database.rows(sql, self._began_after)}

    def latest_deals(self, most: int, changed_after: int = 0) -> list[StoredDeal]:
        """The present event's, oldest first."""
        changed = "id IN (SELECT key FROM changes WHERE kind = 'deal' AND sequence > ?)"
        where = f"position > ? AND {changed} ORDER BY position DESC LIMIT ?"
        return self._deals(where, self._began_after, changed_after, most)[::-1]

    def undecided(self) -> list[StoredDeal]:
        """The present event's deals that may wait for a reading of the rules to be chosen."""
        return self._deals("finished AND position > ? AND instr(record, '-unchosen')", self._began_after)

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
            boards = (f"DELETE FROM state WHERE name LIKE '{BOARD}%'", ())
            self.database.write(putting("events", [*self.past_events, ended]), boards, _noting(BOARD))
            self._load()
            self.announce()

    def unfinished(self) -> list[StoredDeal]:
        return self._deals("NOT finished ORDER BY position")

    def games(self, most: int) -> list[Game]:
        """Newest first."""
        return [g for _, g in self.database.records("games", Game, "1 ORDER BY number DESC LIMIT ?", most)]

    def numbered_game(self, number: int) -> Game | None:
        return next((game for _, game in self.database.records("games", Game, "number = ?", number)), None)

    def reviews(self) -> list[Review]:
        return [review for _, review in self.database.records("reviews", Review, "1 ORDER BY rowid DESC")]

    def delete_review(self, id: str) -> None:
        with self.lock:
            self.database.write(
                ("DELETE FROM deals WHERE review = ?", (id,)), ("DELETE FROM reviews WHERE id = ?", (id,))
            )
            self._load()
            self.announce()

    def erase(self) -> None:
        """Everything about players and deals. Settings and paired phones stay."""
        with self.lock:
            self.database.write(
                *((f"DELETE FROM {t}", ()) for t in ("deals", "games", "reviews", "changes", "damaged")),
                ("DELETE FROM state WHERE name IN ('board', 'events')", ()),
                _noting(BOARD),
            )
            self._load()
            self.database.scrub()
            self.announce()

    def sequence(self) -> int:
        """The number of the latest change."""
        return int(self.database.rows("SELECT coalesce(max(sequence), 0) FROM changes")[0][0])

    def resumed_after(self, run: str, sequence: int) -> int:
        """Where a follower goes on from. If this store never got so far in that run, it is an older copy."""
        ends = {id: end for (id, _), (_, end) in pairwise([*self._runs, ("", self.sequence())])}
        return sequence if sequence <= ends.get(run, 0) else 0

    def changes(self, after: int = 0, most: int = 100) -> list[tuple[int, Docket | None]]:
        """What changed since the sequence number `after`, oldest first, for a follower such as a hall.

        A docket appears once, at its latest change and as it now stands, so taking one twice does no harm.
        The feed pauses while the store is not on disk.
        """
        with self.lock:
            if not self.database.on_disk:
                return []
            sql = "SELECT sequence, kind, key FROM changes WHERE sequence > ? ORDER BY sequence LIMIT ?"
            return [
                (sequence, self.find(key) if kind == "deal" else self.board if kind == BOARD else None)
                for sequence, kind, key in self.database.rows(sql, after, most)
            ]

    @property
    def _began_after(self) -> int:
        return self.past_events[-1].last_position if self.past_events else 0

    def _matching(self, search: Search) -> tuple[str, list[object]]:
        ends = [0, *(event.last_position for event in self.past_events), None]
        event = len(ends) - 1 if search.event is None else search.event
        if not 0 < event < len(ends):
            raise NotFound(_("There is no such event."))
        asked: dict[str, object] = {
            "table_id = ?": search.table,
            "game = ?": search.game,
            "hand = ?": search.hand,
            "position < ?": search.before,
        }
        if search.review is None:
            asked |= {"position > ?": ends[event - 1], "position <= ?": ends[event]}
        if search.kept:
            here = "coalesce(review, id) IN (SELECT id FROM recordings WHERE keep)"
            asked[f"({here} OR instr(record, ?))"] = '"keep":true'
        terms = {"review IS ?": search.review} | {term: v for term, v in asked.items() if v is not None}
        return " AND ".join(terms), list(terms.values())

    def _deals(self, where: str, *values: object) -> list[StoredDeal]:
        return [deal for _, deal in self.database.records("deals", StoredDeal, where, *values)]

    def _hold(self, docket: Docket) -> None:
        if docket.unsent:
            self.unsent.setdefault(docket.table, {})[docket.id] = docket
        else:
            self.unsent.get(docket.table, {}).pop(docket.id, None)
        if isinstance(docket, Board):
            self.boards[docket.table] = docket
        if not isinstance(deal := docket, StoredDeal):
            return
        self._latest = deal
        if deal.review or self.is_past(deal.id):
            return
        if _waits(deal):
            self.waiting[deal.id] = replace(deal, seen=replace(deal.report, events=()), rejudged=None)
        else:
            self.waiting.pop(deal.id, None)
        if (given := list(penalties_in(deal))) != self._penalised.get(deal.id, []):
            self._penalised[deal.id] = given
            by_player: dict[str, list[Penalised]] = {}
            for penalised in (each for given in self._penalised.values() for each in given):
                by_player.setdefault(penalised.who, []).append(penalised)
            self.penalties = by_player

    def _saving(self, record: Record) -> Iterator[_Statement]:
        match record:
            case StoredDeal():
                held = _waits(record) or bool(record.unsent) or any(penalties_in(record))
                place = (record.id, record.table, record.review, record.game, record.hand, record.finished)
                yield (
                    """INSERT INTO deals (id, table_id, review, game, hand, finished, held, record, checksum)
                    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
                    game = excluded.game, hand = excluded.hand, finished = excluded.finished,
                    held = excluded.held, record = excluded.record, checksum = excluded.checksum""",
                    (*place, held, *sealed(as_json(record))),
                )
                if record.review is None and not self.is_copy(record):
                    yield _noting("deal", record.id)
            case Board() if self.is_copy(record):
                yield putting(f"{BOARD} {record.table}", record)
            case Board():
                yield putting(BOARD, record)
                yield _noting(BOARD)
            case Game():
                yield "REPLACE INTO games VALUES (?, ?, ?)", (record.number, *sealed(as_json(record)))
            case Review():
                yield (
                    """INSERT INTO reviews VALUES (?, ?, ?)
                    ON CONFLICT (id) DO UPDATE SET record = excluded.record, checksum = excluded.checksum""",
                    (record.id, *sealed(as_json(record))),
                )
            case Settings():
                yield putting("settings", record)


def _waits(deal: StoredDeal) -> bool:
    return bool(deal.set_aside) or any(case.needs_ruling for case in deal.cases)


def _noting(kind: str, key: str = "") -> _Statement:
    return "REPLACE INTO changes (kind, key) VALUES (?, ?)", (kind, key)
