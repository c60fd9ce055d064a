"""A table's pictures, and what it knows of its players."""

from collections.abc import Callable

from wallwatch_device.store.penalties import Penalised
from wallwatch_device.store.records import Recording, StoredDeal, When
from wallwatch_device.store.shelf import Piece, piece_of
from wallwatch_device.store.store import Store
from wallwatch_device.table.recordings import Recordings


class TableShelf:
    def __init__(self, store: Store, recordings: Recordings, delete: Callable[[str], None]) -> None:
        self._store = store
        self._recordings = recordings
        self._delete = delete
        self.from_hall = store.database.get("hall-penalties", tuple[Penalised, ...]) or ()
        """What its players were given at the hall's other tables."""

    def note_penalties(self, penalties: tuple[Penalised, ...]) -> None:
        if penalties != self.from_hall:
            self._store.database.put("hall-penalties", penalties)
            self.from_hall = penalties
            self._store.announce()

    def recording(self, deal: StoredDeal) -> Recording | None:
        return self._recordings.find(deal.recording)

    def still(self, deal: StoredDeal, time_s: float, when: When) -> bytes:
        return self._recordings.still(deal.recording, time_s, when)

    def clip(self, deal: StoredDeal, start: int) -> Piece:
        return piece_of(self._recordings.clip_path(deal.recording), start)

    def keep(self, deal: StoredDeal, keep: bool) -> None:
        self._recordings.keep(deal.recording, keep)
        self._store.announce()

    def delete(self, deal: StoredDeal) -> None:
        self._delete(deal.recording)

    def table_name(self, table: str) -> str:
        return self._store.settings.name

    def tables(self) -> dict[str, bool]:
        return {self._store.table: True}

    def penalties(self, who: str) -> list[Penalised]:
        return [*(each for each in self.from_hall if each.who == who), *self._store.penalties.get(who, ())]
