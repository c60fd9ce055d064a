"""Pictures stay at their table, under its retention time. The hall holds only those of a loaded archive."""

import shutil
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from wallwatch_device.hall.roster import Roster
from wallwatch_device.store.penalties import Penalised
from wallwatch_device.store.records import Recording, StoredDeal, When
from wallwatch_device.store.refusals import NotFound, Refused
from wallwatch_device.store.shelf import Piece, clip_name, piece_of, still_name
from wallwatch_device.store.store import Store
from wallwatch_device.web.link import messages


class HallShelf:
    def __init__(self, store: Store, roster: Roster, ask: Callable[[str, messages.Asked], bytes]) -> None:
        self._store = store
        self._folder = store.database.folder
        self._roster = roster
        self._ask = ask

    def recording(self, deal: StoredDeal) -> Recording | None:
        return deal.film

    def still(self, deal: StoredDeal, time_s: float, when: When) -> bytes:
        with suppress(OSError):
            return (self._folder / still_name(deal.id, time_s, when)).read_bytes()
        return self._picture(deal, messages.StillWanted(deal=deal.id, time_s=time_s, when=when))

    def clip(self, deal: StoredDeal, start: int) -> Piece:
        with suppress(NotFound):
            return piece_of(self._folder / clip_name(deal.id), start)
        answer = self._picture(deal, messages.ClipWanted(deal=deal.id, start=start))
        return msgspec.msgpack.decode(answer, type=Piece)

    def keep(self, deal: StoredDeal, keep: bool) -> None:
        if self._is_at_its_table(deal):
            self._ask(deal.table, messages.KeepWanted(deal=deal.id, keep=keep))
        self._note(deal, deal.film and replace(deal.film, keep=keep))

    def delete(self, deal: StoredDeal) -> None:
        if self._is_at_its_table(deal):
            self._ask(deal.table, messages.DeletionWanted(deal=deal.id))
        shutil.rmtree((self._folder / clip_name(deal.id)).parent, ignore_errors=True)
        self._note(deal, None)

    def table_name(self, table: str) -> str:
        return "" if table == self._store.table else self._roster.name(table)

    def tables(self) -> dict[str, bool]:
        with self._store.lock:
            return {member.id: not self._roster.silent(member) for member in self._roster.members()}

    def penalties(self, who: str) -> list[Penalised]:
        return self._store.penalties.get(who, [])

    def _is_at_its_table(self, deal: StoredDeal) -> bool:
        return deal.table in self.tables() or not (self._folder / clip_name(deal.id)).parent.exists()

    def _note(self, deal: StoredDeal, film: Recording | None) -> None:
        with self._store.lock:
            self._store.save(replace(self._store.deal(deal.id), film=film))

    def _picture(self, deal: StoredDeal, question: messages.Asked) -> bytes:
        try:
            return self._ask(deal.table, question)
        except Refused as refusal:
            raise NotFound(*refusal.args) from None
