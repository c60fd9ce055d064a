"""Play after East's first discard. Any event may have been missed, so only what was seen can be a fault."""

from dataclasses import dataclass, field

from wallwatch_engine.events import Meld
from wallwatch_engine.judging.copying import Changing
from wallwatch_engine.judging.ends import TAIL_REACH, Ends
from wallwatch_engine.judging.replacing import MELD, Claim, Kind, kind_of
from wallwatch_engine.judging.table import Key, Move, Table
from wallwatch_engine.names import seat_after
from wallwatch_engine.results import NextStep

PROMPT_S = 15.0
"""A draw later than this after a tile was laid face up may belong to another turn."""
NEXT_TURN_S = 8.0
"""Sooner than this after East's first discard, South cannot have played a whole turn unseen."""


@dataclass
class Playing(Changing):
    table: Table
    ends: Ends
    began_s: float
    gapless: bool
    """Nothing so far suggests that a draw was missed."""
    seat: str | None = "S"
    """Whose turn it is."""
    has_drawn: bool = False
    """Or has claimed a discard."""
    just_began: bool = True
    claims: list[Claim] = field(default_factory=list)
    pungs: set[tuple[str | None, str | None]] = field(default_factory=set)
    suspect: tuple[Move, list[str]] | None = None
    """A draw from the head with a bonus tile waiting: the turn's own draw, if a replacement follows."""
    last_draw: tuple[Move, list[Claim], list[Key], bool] | None = None

    def next_step(self) -> NextStep:
        if claims := [claim for claim in self.claims if claim.kind != Kind.ORDINARY]:
            return NextStep("replace", claims[0].seat, tuple(self.ends.from_tail()[:1]))
        if self.has_drawn:
            return NextStep("discard", self.seat)
        return NextStep("draw", self.seat, tuple(self.ends.from_head()[:1]))

    def expose(self, seat: str | None, face: str | None) -> None:
        kind = kind_of(face)
        if kind == Kind.ORDINARY and self.pungs & {(seat, face), (seat, None), (None, face), (None, None)}:
            kind = Kind.UNREAD  # probably a tile added to a pung
        self.claims.append(Claim(kind, self.table.serial, self.table.t, seat))

    def meld(self, event: Meld) -> None:
        faces = event.faces or (None,)
        self._turn_of(event.by)
        self.has_drawn, self.just_began = True, False
        self.claims = [claim for claim in self.claims if claim.kind != Kind.ORDINARY]
        if len(faces) == MELD:
            self.pungs |= {(event.by, face) for face in faces if faces.count(face) > 1 or face is None}
        else:
            kind = Kind.KONG if event.faces else Kind.UNREAD
            self.claims.append(Claim(kind, self.table.serial, self.table.t, event.by))

    def win(self) -> None:
        self.claims, self.suspect = [], None

    def discard(self, seat: str | None) -> None:
        if self.suspect and self.suspect[0].by == seat and self._waiting(seat):
            self._wrong_end(*self.suspect, "")
        self.gapless &= self.has_drawn and seat == self.seat and not self.claims
        self.seat = seat and seat_after(seat)
        self.claims, self.suspect, self.has_drawn, self.just_began = [], None, False, False

    def draw(self, move: Move) -> None:
        if len(move.tiles) > max(1, len(self._waiting(move.by))):
            self._catch_up(move)
            return
        ends, keys, had_drawn = self.ends, list[Key](), self.has_drawn
        waiting, out_of_turn = self._waiting(move.by), move.by != self.seat
        paid = waiting[: len(move.tiles)]
        at_head, at_tail = ends.skipped_at_head(move.tiles), ends.skipped_at_tail(move.tiles)
        expected = ends.from_tail()[: len(move.tiles)]
        # Where the two ends are about to meet, a few missed draws would turn one into the other.
        ends_are_clear = self.gapless or len(ends.from_head()) > TAIL_REACH
        certain = bool(paid) and paid[0].kind <= Kind.KONG and ends_are_clear
        if paid and ends.are_next_at_tail(move.tiles, max(len(waiting), len(move.tiles))):
            keys = self._judge_replacement(move, paid, waiting, out_of_turn)
            self.suspect = None
        elif len(at_tail) < len(at_head):
            regular = not any(map(self.table.is_irregular, (*expected, *move.tiles)))
            if certain and regular and self.gapless and not self.table.hidden(self.began_s):
                keys = [self._wrong_end(move, expected, "order")]
            ends.behind_tail.update(at_tail)
            self.suspect = None
        elif certain and self.has_drawn and not out_of_turn:
            keys = [self._wrong_end(move, expected, "")]
        else:
            self.suspect = (move, expected) if certain and len(move.tiles) == 1 else None
            self.gapless &= not (at_head or out_of_turn or self.has_drawn)
            ends.behind_head.update(at_head)
            paid = []
        self.claims = [claim for claim in self.claims if claim not in paid]
        if not (paid and self.just_began):
            self._turn_of(move.by)
            self.has_drawn, self.just_began = self.has_drawn or not paid, False
        self.last_draw = (move, paid, keys, had_drawn)

    def put_back(self, tiles: set[str]) -> None:
        if self.last_draw and tiles.issuperset(self.last_draw[0].tiles):
            _, paid, keys, self.has_drawn = self.last_draw
            self.claims += [claim._replace(t=self.table.t) for claim in paid]
            self.table.resolve(*keys)
            self.last_draw = self.suspect = None

    def _catch_up(self, move: Move) -> None:
        """Several draws seen as one: only the ends are followed."""
        ends = self.ends
        for slot in move.tiles:
            at_head, at_tail = ends.skipped_at_head([slot]), ends.skipped_at_tail([slot])
            behind, skipped = (
                (ends.behind_tail, at_tail) if len(at_tail) < len(at_head) else (ends.behind_head, at_head)
            )
            behind.update(skipped)
        self.claims, self.suspect, self.last_draw = [], None, None
        self.gapless = self.just_began = False

    def _turn_of(self, seat: str | None) -> None:
        if seat != self.seat:
            own = [claim for claim in self.claims if claim.seat == seat]
            self.gapless &= own == self.claims
            self.seat, self.has_drawn, self.claims = seat, False, own

    def _waiting(self, seat: str | None) -> list[Claim]:
        """The seat's claims that cannot have been met unseen."""
        table = self.table
        own = [claim for claim in self.claims if seat is not None and claim.seat == seat]
        return sorted(claim for claim in own if table.t - claim.t <= PROMPT_S and not table.hidden(claim.t))

    def _judge_replacement(
        self, move: Move, paid: list[Claim], waiting: list[Claim], out_of_turn: bool
    ) -> list[Key]:
        table, claim = self.table, paid[-1]
        if claim.kind == Kind.ORDINARY and sum(other.kind == Kind.ORDINARY for other in waiting) == 1:
            return [table.report(("not-a-bonus", claim.serial), "not-a-bonus", move.by, claim.t)]
        prompt = claim.t - self.began_s < NEXT_TURN_S and not table.hidden(self.began_s)
        forgotten = self.just_began and out_of_turn and prompt and claim.kind == Kind.BONUS
        if forgotten and not table.standing("replacement-turn"):
            key = ("replacement-turn", move.serial)
            return [table.report(key, "replacement-turn", move.by, move.t, "discard", seen=move.tiles)]
        return []

    def _wrong_end(self, move: Move, expected: list[str], case: str) -> Key:
        key = ("replacement-end", move.serial)
        return self.table.report(key, "replacement-end", move.by, move.t, case, expected, move.tiles)
