"""Who is going to which finding, so that two referees do not run to one."""

from msgspec import Struct

from wallwatch_device.store.clock import Clock
from wallwatch_device.store.records import Case
from wallwatch_device.store.refusals import Conflict, Refused
from wallwatch_device.store.store import Store
from wallwatch_device.web.pairing import Referee
from wallwatch_engine.wording.phrase import _

CLAIM_S = 300
"""A claim lapses, in case its referee was called away or the phone went flat."""


class Claim(Struct, frozen=True):
    referee: str
    name: str
    date: float


class Claims:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self.held = store.database.get("claims", dict[str, Claim]) or {}

    def claim(self, case: Case, referee: Referee) -> None:
        with self._store.lock:
            if not case.needs_ruling:
                raise Refused(_("That finding no longer waits for a ruling."))
            self._refuse_if_anothers(case, referee)
            self._save(self.held | {case.id: Claim(referee.id, referee.name, self._clock.date())})

    def release(self, case: Case, referee: Referee) -> None:
        with self._store.lock:
            self._refuse_if_anothers(case, referee)
            self._save({id: claim for id, claim in self.held.items() if id != case.id})

    def keep_only(self, waiting: set[str]) -> None:
        now, held = self._clock.date(), self.held.items()
        self._save({id: claim for id, claim in held if id in waiting and abs(now - claim.date) < CLAIM_S})

    def _refuse_if_anothers(self, case: Case, referee: Referee) -> None:
        if (claim := self.held.get(case.id)) and claim.referee != referee.id:
            raise Conflict(_("{name} has claimed that finding.", name=claim.name))

    def _save(self, claims: dict[str, Claim]) -> None:
        if claims != self.held:
            self._store.database.put("claims", claims)
            self.held = claims
            self._store.announce()
