"""The hall's game clock, and each table's where it has been paused or extended alone."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from wallwatch_device.store.clock import Clock, Moment
from wallwatch_device.store.names import new_id
from wallwatch_device.store.records import HallClock, Turn
from wallwatch_device.store.refusals import Refused, check_extension
from wallwatch_device.store.store import Store
from wallwatch_device.store.views import Json
from wallwatch_engine.wording.phrase import Phrase, _, join

EVERY_TABLE = "all"
_MOST_TURNS = 12
Action = Literal["pause", "resume", "extend", "end"]


class _Noted(Struct, frozen=True):
    clock: HallClock
    at: Moment
    date: float
    turns: tuple[tuple[float, HallClock], ...] = ()
    """Its latest starts and ends, with their dates."""


class Clocks:
    """Use it under the store's lock."""

    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._noted = store.database.get("clocks", dict[str, _Noted]) or {}

    def of(self, table: str) -> HallClock | None:
        """As it stands now."""
        if not (noted := self._noted_for(table)):
            return None
        if not noted.clock.running:
            return noted.clock
        now = self._clock.moment()
        # Unlike a Pi, a laptop keeps the date while it is off.
        passed_s = now.since(noted.at) if now.boot == noted.at.boot else self._clock.date() - noted.date
        return replace(noted.clock, played_s=noted.clock.played_s + max(0.0, passed_s))

    def turns(self, table: str) -> list[Turn]:
        noted, now = self._noted_for(table), self._clock.date()
        return [Turn(clock, now - date) for date, clock in noted.turns] if noted else []

    def view(self, table: str) -> Json | None:
        if not (clock := self.of(table)) or clock.ended:
            return None
        left_s = max(0.0, self._store.settings.game_s + clock.extra_s - clock.played_s)
        state = "time-up" if not left_s else "running" if clock.running else "paused"
        return {"number": clock.number, "state": state, "left_s": round(left_s, 1)}

    @property
    def any_under_way(self) -> bool:
        return any(not noted.clock.ended for noted in self._noted.values())

    def forget(self) -> None:
        self._save({})

    def next_number(self, table: str) -> int:
        """For all, it is the one that some have begun early."""
        own = [self.of(table)] if table != EVERY_TABLE else [noted.clock for noted in self._noted.values()]
        early = [clock.number for clock in own if clock and not clock.ended]
        if early and table == EVERY_TABLE and not self.view(table):
            return max(early)
        return max((clock.number for clock in own if clock), default=0) + 1

    def start(self, table: str, number: int, name: Callable[[str], Phrase]) -> None:
        """Starting all leaves alone any table that has begun the same game early."""
        if self.view(table):
            raise Refused(_("A game is under way. End it first."))
        early = {id: noted for id, noted in self._noted.items() if not noted.clock.ended}
        others = {id: noted.clock.number for id, noted in early.items() if noted.clock.number != number}
        if table == EVERY_TABLE and others:
            why = _(
                "Game {number} is under way at: {tables}. Start that game for all, or end it there first."
            )
            first = min(others.values())
            raise Refused(
                why.format(number=first, tables=join(name(id) for id in others if others[id] == first))
            )
        started = self._note(table, HallClock(order="", game=new_id(), number=number), is_turn=True)
        self._save((early if table == EVERY_TABLE else self._noted) | {table: started})

    def act(self, table: str, action: Action, seconds: float = 0.0) -> None:
        changes: dict[Action, Callable[[HallClock], HallClock]] = {
            "pause": lambda clock: replace(clock, running=False),
            "resume": lambda clock: replace(clock, running=True),
            "extend": lambda clock: self._extended(clock, seconds),
            "end": lambda clock: replace(clock, running=False, ended=True),
        }
        clocks = {id: self.of(id) for id in (self._noted if table == EVERY_TABLE else [table])}
        running = {id: clock for id, clock in clocks.items() if clock and not clock.ended}
        changed = {id: self._note(id, changes[action](c), action == "end") for id, c in running.items()}
        if not changed:
            raise Refused(_("No game is under way."))
        self._save(self._noted | changed)

    def _extended(self, clock: HallClock, seconds: float) -> HallClock:
        check_extension(seconds, max(0.0, self._store.settings.game_s + clock.extra_s - clock.played_s))
        # The clock stood at zero from time up, so all of an extension can be played.
        played_s = min(clock.played_s, self._store.settings.game_s + clock.extra_s)
        return replace(clock, played_s=played_s, extra_s=clock.extra_s + seconds)

    def _noted_for(self, table: str) -> _Noted | None:
        return self._noted.get(table) or self._noted.get(EVERY_TABLE)

    def _note(self, table: str, clock: HallClock, is_turn: bool) -> _Noted:
        before, date = self._noted_for(table), self._clock.date()
        turns = (*(before.turns if before else ()), *([(date, clock)] if is_turn else ()))
        return _Noted(replace(clock, order=new_id()), self._clock.moment(), date, turns[-_MOST_TURNS:])

    def _save(self, noted: dict[str, _Noted]) -> None:
        self._store.database.put("clocks", noted)
        self._noted = noted
