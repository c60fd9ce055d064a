"""The hall's copy of every deal, its one queue of findings, and rulings on their way to the tables."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wallwatch_device.store.casebook import Casebook, is_news, most_urgent_first
from wallwatch_device.store.clock import Clock
from wallwatch_device.store.database import as_json
from wallwatch_device.store.names import new_id
from wallwatch_device.store.records import Case, Decision, Ruling, StoredDeal, When
from wallwatch_device.store.refusals import Conflict, NotFound, Refused
from wallwatch_device.store.store import Store
from wallwatch_device.web.link import messages
from wallwatch_device.web.link.messages import Asked, SentRuling
from wallwatch_device.web.pairing import Referee

CLAIM_S = 300
"""A claim lapses, in case its referee was called away or the phone went flat."""
Waiting = tuple[Case, StoredDeal | None]


class Claim(Struct, frozen=True):
    referee: str
    name: str
    date: float


class HallCasebook(Casebook):
    """A table judges its own deals, so corrections and stills are asked of it."""

    def __init__(
        self,
        store: Store,
        clock: Clock,
        direct: Callable[[str], None],
        ask: Callable[[str, Asked], bytes],
    ) -> None:
        super().__init__(store, clock)
        self._direct = direct
        self._ask = ask
        self._open = {deal.id: deal for deal in reversed(store.needing_rulings())}
        self._notices: dict[str, tuple[Case, ...]] = {}
        self.claims = store.database.get("claims", dict[str, Claim]) or {}
        self.unsent: dict[str, list[SentRuling]] = {}
        """By table, until it says that it has them."""
        for table, text in store.database.rows("SELECT table_id, ruling FROM rulings ORDER BY rowid"):
            self.unsent.setdefault(table, []).append(msgspec.json.decode(text, type=SentRuling))

    def queue(self) -> list[tuple[str, Waiting]]:
        """With each finding's table."""
        with self._store.lock:
            tables = {notice.id: table for table, notices in self._notices.items() for notice in notices}
            notices = [notice for notices in self._notices.values() for notice in notices]
            waiting = most_urgent_first(notices, reversed(self._open.values()))
            return [(deal.table if deal else tables[case.id], (case, deal)) for case, deal in waiting]

    def take(self, deals: Iterable[StoredDeal]) -> bool:
        """Stores tables' deals, each over its earlier form. True if the queue has changed."""
        latest = {
            deal.id: replace(deal, cases=self._ruled(deal.table, deal.cases), review=None)
            for deal in deals
            if self._owner(deal.id) in (None, deal.table)
        }
        if latest:
            self._store.save(*latest.values(), quietly=True)
        changed = False
        for deal in latest.values():
            before = self._open.get(deal.id)
            if any(case.needs_ruling for case in deal.cases) and not self._store.is_past(deal.id):
                self._open[deal.id] = deal
                changed |= not before or _as_queued(before) != _as_queued(deal)
            elif before:
                del self._open[deal.id]
                changed = True
        return changed

    def end_event(self) -> None:
        self._open, self._notices = {}, {}
        self._save_claims({})

    def take_notices(self, table: str, notices: tuple[Case, ...]) -> bool:
        before, self._notices[table] = self._notices.get(table, ()), self._ruled(table, notices)
        return before != self._notices[table]

    def delivered(self, table: str, ids: tuple[str, ...]) -> None:
        if done := [sent for sent in self.unsent.get(table, ()) if sent.id in ids]:
            self._store.database.write(*(("DELETE FROM rulings WHERE id = ?", (sent.id,)) for sent in done))
            self.unsent[table] = [sent for sent in self.unsent[table] if sent not in done]

    def find(self, finding_id: str) -> Waiting:
        return self._find(finding_id)[1]

    def rule(self, finding_id: str, decision: Decision, by: str, note: str = "") -> Case:
        with self._store.lock:
            table, (case, deal) = self._find(finding_id)
            if not is_news(case, decision, note):
                return case
            # To the microsecond, since the time is how a table knows a ruling that it is sent twice.
            sent = SentRuling(new_id(), finding_id, Ruling(decision, by, datetime.now(UTC), note))
            self._store.database.write(
                ("INSERT INTO rulings VALUES (?, ?, ?)", (sent.id, table, as_json(sent)))
            )
            self.unsent.setdefault(table, []).append(sent)
            if deal:
                self.take([deal])
            else:
                self.take_notices(table, self._notices[table])
            self._save_claims({id: claim for id, claim in self.claims.items() if id != finding_id})
            self._direct(table)
            self._store.announce()
            return self.find(finding_id)[0]

    def claim(self, finding_id: str, referee: Referee) -> None:
        with self._store.lock:
            if not self.find(finding_id)[0].needs_ruling:
                raise Refused("That finding no longer waits for a ruling.")
            self._refuse_if_anothers(finding_id, referee)
            self._save_claims(self.claims | {finding_id: Claim(referee.id, referee.name, self._clock.date())})

    def release(self, finding_id: str, referee: Referee) -> None:
        with self._store.lock:
            self._refuse_if_anothers(finding_id, referee)
            self._save_claims({id: claim for id, claim in self.claims.items() if id != finding_id})

    def let_claims_lapse(self) -> None:
        now = self._clock.date()
        self._save_claims({id: claim for id, claim in self.claims.items() if abs(now - claim.date) < CLAIM_S})

    def correct_event(
        self, deal_id: str, event: int, values: dict[str, Any], by: str, note: str = ""
    ) -> StoredDeal:
        asked = messages.EventCorrected(
            id=new_id(), deal=deal_id, event=event, values=values, by=by, note=note
        )
        return self._corrected(asked)

    def correct_east(self, deal_id: str, seat: str, by: str, note: str = "") -> StoredDeal:
        return self._corrected(messages.EastCorrected(id=new_id(), deal=deal_id, seat=seat, by=by, note=note))

    def still(self, deal_id: str, time_s: float, when: When) -> bytes:
        """Never kept here, so that the table's retention time and erasing hold for every picture."""
        wanted = messages.StillWanted(id=new_id(), deal=deal_id, time_s=time_s, when=when)
        try:
            return self._ask(self._store.deal(deal_id).table, wanted)
        except Refused as refusal:
            raise NotFound(str(refusal)) from None

    def _corrected(self, asked: Asked) -> StoredDeal:
        table = self._store.deal(asked.deal).table
        return replace(msgspec.json.decode(self._ask(table, asked), type=StoredDeal), table=table)

    def _find(self, finding_id: str) -> tuple[str, Waiting]:
        with self._store.lock:
            for table, notices in self._notices.items():
                for notice in notices:
                    if notice.id == finding_id:
                        return table, (notice, None)
            case, deal = super().find(finding_id)
            assert deal, "the hall's own board is empty"
            return deal.table, (case, deal)

    def _owner(self, deal_id: str) -> str | None:
        sql = "SELECT json_extract(record, '$.table') FROM deals WHERE id = ?"
        return next((table for (table,) in self._store.database.rows(sql, deal_id)), None)

    def _ruled(self, table: str, cases: tuple[Case, ...]) -> tuple[Case, ...]:
        """With the rulings that their table has not had yet."""
        for sent in self.unsent.get(table, ()):
            cases = tuple(
                replace(case, rulings=(*case.rulings, sent.ruling))
                if case.id == sent.finding and sent.ruling not in case.rulings
                else case
                for case in cases
            )
        return cases

    def _refuse_if_anothers(self, finding_id: str, referee: Referee) -> None:
        if (claim := self.claims.get(finding_id)) and claim.referee != referee.id:
            raise Conflict(f"{claim.name} has claimed that finding.")

    def _save_claims(self, claims: dict[str, Claim]) -> None:
        if claims != self.claims:
            self._store.database.put("claims", claims)
            self.claims = claims
            self._store.announce()


def _as_queued(deal: StoredDeal) -> object:
    return deal.cases, deal.report.stage, deal.finished, deal.hand
