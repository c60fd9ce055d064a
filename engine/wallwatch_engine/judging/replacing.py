"""The opening replacements, between the last tiles and East's first discard."""

from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from wallwatch_engine.judging.copying import Changing
from wallwatch_engine.judging.ends import Ends
from wallwatch_engine.judging.table import Key, Move, Table
from wallwatch_engine.names import BONUS_FACES, SEATS

GLIMPSE_S = 1.0
"""A blind spell shorter than this cannot hide a tile being exposed and replaced."""
AFTERTHOUGHT_S = 3.0
"""A bonus tile laid down this soon after a draw from the tail is what the draw was for."""
MELD = 3


class Kind(IntEnum):
    """What was laid face up. A draw pays for the lowest first."""

    BONUS = 0
    KONG = 1
    UNREAD = 2
    ORDINARY = 3


class Claim(NamedTuple):
    """Tiles laid face up that ask for one replacement."""

    kind: Kind
    serial: int
    t: float
    seat: str | None


def kind_of(face: str | None) -> Kind:
    return Kind.UNREAD if face is None else Kind.BONUS if face in BONUS_FACES else Kind.ORDINARY


class Drawn(NamedTuple):
    t: float
    seat: str | None
    claim: Claim | None
    keys: tuple[Key, ...]


@dataclass
class Replacing(Changing):
    table: Table
    claims: list[Claim] = field(default_factory=list)
    drawn: dict[str, Drawn] = field(default_factory=dict)
    """By slot, in the order drawn."""
    unsure_s: float = -1
    """When tiles last left the wall without it being clear whose they were."""
    east_has_konged: bool = False
    last_wrong: tuple[str, Key] | None = None
    owed: dict[str, Key] = field(default_factory=dict)
    """Seats that East's discard left without a replacement."""

    def claims_of(self, seat: str | None) -> list[Claim]:
        claims = [claim for claim in self.claims if seat is None or claim.seat in (seat, None)]

        def precedence(claim: Claim) -> tuple[bool, bool, Kind, int]:
            return claim.seat is None, not self._is_sure(claim), claim.kind, SEATS.index(claim.seat or "N")

        return sorted(claims, key=precedence)

    def next_seat(self) -> str | None:
        waiting = {claim.seat for claim in self.claims if claim.kind != Kind.ORDINARY}
        return next((seat for seat in SEATS if seat in waiting), None)

    def claim(self, seat: str | None, kind: Kind) -> None:
        table = self.table
        claim = Claim(kind, table.serial, table.t, seat)
        if seat is None:
            table.doubts.add("replacement-unseen")
        if kind == Kind.UNREAD:
            table.doubts.add("face-unread")
        for slot, drawn in self.drawn.items():
            just_drawn = drawn.seat == seat and table.t - drawn.t <= AFTERTHOUGHT_S
            if just_drawn and drawn.claim is None and drawn.keys and kind in (Kind.BONUS, Kind.UNREAD):
                self.drawn[slot] = drawn._replace(claim=claim)  # drawn first, shown after
                if all(other.claim for other in self.drawn.values() if other.keys == drawn.keys):
                    table.resolve(*(key for key in drawn.keys if key[0] == "replacement-count"))
                return
        self.claims.append(claim)

    def kong(self, seat: str | None, is_certain: bool) -> None:
        self._laid_open(seat)
        self.east_has_konged = True
        self.claim(seat, Kind.KONG if is_certain else Kind.UNREAD)

    def _laid_open(self, seat: str | None) -> None:
        """The seat's ordinary tiles that lie face up turn out to be a meld."""
        self.claims = [c for c in self.claims if c.kind != Kind.ORDINARY or c.seat != seat]

    def draw(self, move: Move, ends: Ends, since_s: float) -> None:
        table, claims = self.table, self.claims_of(move.by)
        paid = claims[: len(move.tiles)]
        near = ends.near_tail(move.tiles) == move.tiles
        in_place = ends.are_next_at_tail(move.tiles, max(sum(map(self._is_sure, claims)), len(move.tiles)))
        keys: list[Key] = []
        if move.by is None:
            table.doubts.add("replacement-unseen")
            self.unsure_s = move.t
        else:
            if paid and not in_place:
                keys += self._judge_place(move, move.by, ends, paid, near, since_s)
            else:
                self.last_wrong = None
                keys += self._judge_turn(move, move.by, paid)
            keys += self._judge_count(move, move.by, paid, since_s)
            keys += self._judge_faces(move.by, paid, claims)
        if near and not in_place:
            ends.behind_tail.update(ends.skipped_at_tail(move.tiles))
        self.claims = [claim for claim in self.claims if claim not in paid]
        for n, slot in enumerate(move.tiles):
            self.drawn[slot] = Drawn(move.t, move.by, paid[n] if n < len(paid) else None, tuple(keys))

    def put_back(self, tiles: set[str]) -> None:
        back = [self.drawn.pop(slot) for slot in sorted(tiles) if slot in self.drawn]
        claims = [drawn.claim for drawn in back if drawn.claim]
        # Whichever tile went back, it is the one too many.
        for slot, drawn in self.drawn.items():
            if drawn.claim is None and (own := [claim for claim in claims if claim.seat == drawn.seat]):
                self.drawn[slot] = drawn._replace(claim=own[0])
                claims.remove(own[0])
        self.claims += claims
        for key in {key for drawn in back for key in drawn.keys}:
            rest = [drawn for drawn in self.drawn.values() if key in drawn.keys]
            if not rest:
                self.table.resolve(key)
        over = {drawn.seat for drawn in self.drawn.values() if drawn.claim is None}
        for key in self.table.standing("replacement-count"):
            if self.table.incidents[key].case == "extra" and self.table.incidents[key].seat not in over:
                self.table.resolve(key)
        self.last_wrong = None

    def close(self) -> None:
        """East has discarded."""
        table = self.table
        owed = Counter(
            claim.seat for claim in self.claims if claim.kind <= Kind.KONG and self._is_sure(claim)
        )
        if sum(owed.values()) < len(self.claims):
            table.doubts.add("replacement-unseen")
        for seat in filter(None, owed):
            key = (f"owed {seat}", table.serial)
            self.owed[seat] = table.report(key, "replacement-count", seat, table.t, "owed")

    def draw_late(self, move: Move, seat: str) -> None:
        """A replacement that was owed at East's discard is drawn after all: someone hurried."""
        table, key = self.table, self.owed[seat]
        paid = self.claims_of(seat)[: len(move.tiles)]
        self.claims = [claim for claim in self.claims if claim not in paid]
        if not self.claims_of(seat):
            del self.owed[seat]
            table.report(key, "replacement-turn", seat, move.t, "discard", seen=move.tiles)

    def _is_sure(self, claim: Claim) -> bool:
        """Whether it is certainly still waiting for its replacement."""
        return claim.seat is not None and claim.t > self.unsure_s and not self.table.hidden(claim.t)

    def _judge_place(
        self, move: Move, seat: str, ends: Ends, paid: list[Claim], near: bool, since_s: float
    ) -> list[Key]:
        table, expected = self.table, ends.from_tail()[: len(move.tiles)]
        others = [claim for claim in self.claims if _comes_before(claim.seat, seat)]
        if near and len(ends.skipped_at_tail(move.tiles)) == len(others):
            self.unsure_s = move.t  # exactly the earlier seats' tiles are skipped: their draws were missed
        last_draw_s = max((drawn.t for drawn in self.drawn.values()), default=since_s)
        excused = near and (
            table.hidden(last_draw_s) or any(map(table.is_irregular, (*expected, *move.tiles)))
        )
        if excused or not all(map(self._is_sure, paid)) or paid[0].kind == Kind.UNREAD:
            table.doubts.add("replacement-unseen")
            return []
        if self.last_wrong is None or self.last_wrong[0] != seat:
            key = ("replacement-end", move.serial)
            table.report(key, "replacement-end", seat, move.t, "order" if near else "", expected, move.tiles)
            self.last_wrong = (seat, key)
        return [self.last_wrong[1]]

    def _judge_turn(self, move: Move, seat: str, paid: list[Claim]) -> list[Key]:
        # East's kong, and any bonus tile that it brings, comes after the others have replaced.
        if not paid or (seat == "E" and self.east_has_konged) or self.table.standing("replacement-turn"):
            return []
        waiting = [c.seat for c in self.claims if c.kind == Kind.BONUS and self._is_sure(c)]
        earlier = [other for other in waiting if _comes_before(other, seat)]
        drew = [drawn.seat for drawn in self.drawn.values() if drawn.claim and not self.table.hidden(drawn.t)]
        later = [other for other in drew if _comes_before(seat, other)]
        if not earlier and not later:
            return []
        case, other = ("early", earlier[0]) if earlier else ("late", later[0])
        key = ("replacement-turn", move.serial)
        return [
            self.table.report(key, "replacement-turn", seat, move.t, case, seen=move.tiles, due_seat=other)
        ]

    def _judge_count(self, move: Move, seat: str, paid: list[Claim], since_s: float) -> list[Key]:
        table = self.table
        if len(paid) == len(move.tiles):
            return []
        if table.hidden(since_s) or self.unsure_s >= 0:
            table.doubts.add("replacement-unseen")
            return []
        earlier = [key for key in table.standing("replacement-count") if table.incidents[key].seat == seat]
        key = ("replacement-count", move.serial)
        return earlier or [table.report(key, "replacement-count", seat, move.t, "extra", seen=move.tiles)]

    def _judge_faces(self, seat: str, paid: list[Claim], claims: list[Claim]) -> list[Key]:
        ordinary = [claim for claim in paid if claim.kind == Kind.ORDINARY]
        if not ordinary:
            return []
        shown = sum(claim.kind == Kind.ORDINARY for claim in claims)
        if shown >= MELD or not self._is_sure(ordinary[0]):
            self.table.doubts.add("replacement-unseen")
            self._laid_open(seat)
            self.east_has_konged |= seat == "E"
            return []
        return [self.table.report(("not-a-bonus", c.serial), "not-a-bonus", seat, c.t) for c in ordinary]


def _comes_before(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and SEATS.index(one) < SEATS.index(other)
