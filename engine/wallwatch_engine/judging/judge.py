"""One reading of one deal, from the shuffle to the end of the hand."""

from dataclasses import dataclass, field

from wallwatch_engine import events as ev
from wallwatch_engine.judging.breaking import Breaking
from wallwatch_engine.judging.building import Building
from wallwatch_engine.judging.copying import Changing
from wallwatch_engine.judging.counting import count_hands
from wallwatch_engine.judging.dealing import Dealing
from wallwatch_engine.judging.ends import Ends
from wallwatch_engine.judging.playing import Playing
from wallwatch_engine.judging.replacing import GLIMPSE_S, MELD, Replacing, kind_of
from wallwatch_engine.judging.table import Move, Table
from wallwatch_engine.judging.throwing import Throwing
from wallwatch_engine.judging.turns import BLOCK
from wallwatch_engine.names import SEATS, stack_of
from wallwatch_engine.ring import Ring
from wallwatch_engine.rules import Ruleset

CATCH_UP_S = 60.0
"""How long after East's discard a draw from the tail may still be the replacement that was owed."""
_ROUNDING_S = 1e-6


@dataclass
class Judge(Changing):
    table: Table
    building: Building
    throwing: Throwing
    breaking: Breaking
    replacing: Replacing
    dealing: Dealing | None = None
    ends: Ends | None = None
    playing: Playing | None = None
    extras: list[Move] = field(default_factory=list)
    """Takes from the head after the dealing and before East's discard."""
    begun: bool = False
    """Something was thrown or taken."""
    dealt: bool = False
    adrift: bool = False
    """Tiles are being taken, but where the wall was broken is not known."""
    start_unseen: bool = False
    last_take_s: float = 0
    counted: bool = False
    """East has discarded or won, and the hands have been counted."""
    won: bool = False
    ended: bool = False

    @classmethod
    def under(cls, ruleset: Ruleset) -> "Judge":
        table = Table(ruleset, Ring.of({}, ruleset.stacks))
        throwing = Throwing(table)
        return cls(table, Building(table), throwing, Breaking(table, throwing), Replacing(table))

    @property
    def in_play(self) -> bool:
        return self.table.stage == "play"

    @property
    def is_over(self) -> bool:
        exhausted = (
            self.playing is not None and not self.playing.has_drawn and not self.playing.ends.from_head()
        )
        return self.won or self.ended or exhausted

    @property
    def discard_due_s(self) -> float | None:
        waiting = self.dealing is not None and self.dealing.complete and not self.dealing.lost
        if (
            not waiting
            or self.in_play
            or self.is_over
            or not self._awaits_east()
            or self.replacing.next_seat()
        ):
            return None
        due_s = self.last_take_s + self.table.ruleset.first_discard_s
        return None if self.table.hidden(self.last_take_s, due_s) else due_s

    def doubts(self) -> set[str]:
        """Why the steps so far cannot be called correct."""
        if self.start_unseen:
            return {"start-unseen"}
        doubts = self.table.doubts | self.building.doubts() | self.breaking.doubts
        if self.dealt or self.breaking.gap is not None:
            doubts |= self.throwing.doubts()
        if self.dealing is not None:
            doubts |= self.dealing.doubts
        elif self.adrift or self.in_play:
            doubts.add("takes-unseen")
        return doubts

    def feed(self, event: ev.Event) -> None:
        self.table.serial += 1
        self.tick(event.t)
        self.table.t = event.t
        match event:
            case ev.Blind():
                self.table.go_blind(event.until)
            case ev.Clear():
                self.table.clear()
            case ev.End():
                self.ended = True
            case ev.FaceUp() if not self.start_unseen and not self.is_over and (event.slot or not self.dealt):
                self.building.face_up(event)
            case ev.Take():
                self._take(Move(self.table.serial, event.t, event.by, event.tiles))
            case ev.Return():
                self._put_back(set(event.tiles))
            case ev.Shuffle() | ev.Walls() | ev.Throw() | ev.Void() | ev.Break():
                if self.dealing is None and not self.adrift and not self.in_play:
                    self._prepare(event)
            case ev.Look() if self.dealt and not self.in_play:
                self.table.stage = "seen"
            case ev.Expose() | ev.Meld() | ev.Discard() | ev.Win() if self.dealt or self._dealt_unseen():
                self.dealt = True
                self._show(event)

    def tick(self, t: float) -> None:
        if (due_s := self.discard_due_s) is not None:
            self._judge_time(due_s, t)

    def _awaits_east(self) -> bool:
        """A draw by South suggests that East has discarded unseen."""
        return not self.counted and all(move.by != "S" for move in self.extras)

    def _dealt_unseen(self) -> bool:
        return self.begun and self.table.hidden(self.throwing.since_s) > 0

    def _prepare(self, event: ev.Shuffle | ev.Walls | ev.Throw | ev.Void | ev.Break) -> None:
        match event:
            case ev.Shuffle():
                self.building.shuffle(event)
                self._start_over()
            case ev.Walls():
                if self.building.walls(event) or not self.throwing.throws:
                    self._start_over()
            case ev.Throw():
                self.begun = True
                self.building.use()
                self.throwing.throw(event)
                self.breaking.thrown_again()
            case ev.Void():
                self.throwing.void()
                self.breaking.start_over()
            case ev.Break():
                self.breaking.open(event)

    def _start_over(self) -> None:
        self.throwing.start_over()
        self.breaking.start_over()

    def _take(self, move: Move) -> None:
        table = self.table
        for slot in move.tiles:
            table.make_room(*stack_of(slot))
        if not self.dealt:
            self.start_unseen = self.adrift = self.building.counts is None and not self.throwing.throws
        self.begun, self.dealt, self.won = True, True, False
        if table.stage == "down":
            table.stage = "unknown"
        if not move.tiles:
            self.adrift, self.dealing, self.ends, self.playing = True, None, None, None
        elif self.in_play:
            self._draw_in_play(move)
        elif not self.adrift:
            self.building.use()
            self._follow_the_break(move)
            if self.dealing is not None and self.ends is not None:
                self._take_before_play(move, self.dealing, self.ends)
                self._test_the_guess(self.dealing)
        table.gone.update(move.tiles)
        self.last_take_s = move.t

    def _follow_the_break(self, move: Move) -> None:
        """The first block, and then the second, show where the wall was broken and which way it runs."""
        breaking, dealing = self.breaking, self.dealing
        moves = dealing.moves if dealing else []
        so_far = tuple(slot for earlier in moves for slot in earlier.tiles)
        takers = {earlier.by for earlier in moves} - {None}
        if not moves:
            breaking.first_take(move)
        elif len(so_far) < BLOCK and len((takers | {move.by}) - {None}) <= 1:
            breaking.first_take(moves[0]._replace(tiles=so_far + move.tiles))
        elif len(so_far) <= BLOCK + 2 and len(takers) <= 1:
            breaking.second_take(moves[0]._replace(tiles=so_far), move)
        else:
            return
        if breaking.gap is None:
            self.adrift, self.dealing, self.ends = True, None, None
            return
        direction = breaking.direction
        first = self.table.ring.step(breaking.gap, 1) if direction > 0 else breaking.gap
        if dealing is None:
            throws = self.throwing.throws
            since_s = max(breaking.opened_s, throws[-1].t if throws else self.throwing.since_s)
            self.dealing = Dealing(self.table, first, direction, since_s)
            self.ends = Ends(self.table, first, direction)
        elif (dealing.first, dealing.direction) != (first, direction):
            dealing.first, dealing.direction = first, direction
            dealing.replay()
            self.ends = Ends(self.table, first, direction)

    def _test_the_guess(self, dealing: Dealing) -> None:
        """All the blocks in a row show that none was hidden. Anything else may be the deal ending early."""
        if not self.breaking.guessed:
            return
        if dealing.lost or dealing.keys or self.replacing.drawn:
            for key in dealing.keys + [key for drawn in self.replacing.drawn.values() for key in drawn.keys]:
                self.table.incidents.pop(key, None)
            self.adrift, self.dealing, self.ends, self.breaking.gap = True, None, None, None
        elif len(dealing.held) >= BLOCK * len(SEATS) * self.table.ruleset.blocks:
            self.breaking.bear_out(dealing.moves[0].t)

    def _take_before_play(self, move: Move, dealing: Dealing, ends: Ends) -> None:
        at_tail = ends.near_tail(move.tiles)
        if move.by is None:
            # It may hold dealt tiles and replacements together.
            if rest := tuple(slot for slot in move.tiles if slot not in at_tail):
                self.replacing.unsure_s = move.t if dealing.complete else self.replacing.unsure_s
                dealing.take(move._replace(tiles=rest))
            if at_tail:
                self._replace(move._replace(tiles=at_tail), dealing, ends)
            return
        claims = len(self.replacing.claims_of(move.by))
        may_be_dealt = not dealing.complete if dealing.lost else dealing.owes(move.by)
        if at_tail == move.tiles:
            hidden = len(move.tiles) < BLOCK and self.table.hidden(dealing.last_s) >= GLIMPSE_S
            is_replacement = bool(claims or hidden) or not may_be_dealt
        else:
            is_replacement = claims > 0 and not may_be_dealt and not dealing.expects(move)
        if is_replacement:
            self._replace(move, dealing, ends)
        elif not dealing.complete or may_be_dealt or dealing.expects(move) or dealing.surplus[move.by] < 0:
            dealing.take(move)
        elif self.extras and self.extras[0].by == "S" and move.by != "S":
            self._begin_play(seen=False)  # draws are going round the table
            self._draw_in_play(move)
        else:
            self.extras.append(move)

    def _replace(self, move: Move, dealing: Dealing, ends: Ends) -> None:
        self.replacing.draw(move, ends, dealing.moves[0].t if dealing.moves else dealing.since_s)
        dealing.elsewhere.update(move.tiles)

    def _draw_in_play(self, move: Move) -> None:
        if self.playing is None:
            return
        in_time = move.t - self.playing.began_s <= CATCH_UP_S
        owed = len(self.replacing.claims_of(move.by)) if in_time and move.by in self.replacing.owed else 0
        newly_owed = any(claim.seat == move.by for claim in self.playing.claims)
        if move.by and owed and not newly_owed and self.playing.ends.are_next_at_tail(move.tiles, owed):
            self.replacing.draw_late(move, move.by)
        else:
            self.playing.draw(move)

    def _put_back(self, tiles: set[str]) -> None:
        self.table.gone -= tiles
        if self.playing is not None:
            self.playing.put_back(tiles)
        elif self.dealing is not None:
            self.replacing.put_back(tiles)
            self.extras = [
                move._replace(tiles=tuple(s for s in move.tiles if s not in tiles)) for move in self.extras
            ]
            self.extras = [move for move in self.extras if move.tiles]
            self.dealing.put_back(tiles)
            if not self.dealing.held:
                self.dealing = self.ends = None
                self.breaking.tiles_returned()
        if self.ends is not None:
            self.ends.put_back(tiles)

    def _show(self, event: ev.Expose | ev.Meld | ev.Discard | ev.Win) -> None:
        self.won = isinstance(event, ev.Win) or (self.won and not isinstance(event, ev.Discard))
        if not self.in_play:
            match event:
                case ev.Expose():
                    self.replacing.claim(event.by, kind_of(event.face))
                    return
                case ev.Meld() if event.by in ("E", None) and len(event.faces or ()) != MELD:
                    self.replacing.kong(event.by, is_certain=event.faces is not None)
                    return
                case ev.Win():
                    if event.by == "E":
                        self._count_hands()
                    return
                case ev.Discard(by="E"):
                    self._begin_play(seen=True)
                    return
            self._begin_play(seen=False)
        if self.playing is not None:
            match event:
                case ev.Expose():
                    self.playing.expose(event.by, event.face)
                case ev.Meld():
                    self.playing.meld(event)
                case ev.Discard():
                    self.playing.discard(event.by)
                case ev.Win():
                    self.playing.win()

    def _begin_play(self, seen: bool) -> None:
        table = self.table
        if self.breaking.guessed:
            self.dealing = self.ends = None
        if not seen:
            table.doubts.add("discard-unseen")
        elif self.dealing is not None:
            if self._awaits_east() and not table.hidden(self.last_take_s):
                self._judge_time(self.last_take_s + table.ruleset.first_discard_s, table.t)
            self._count_hands()
            self.replacing.close()
        table.stage = "play"
        if self.ends is not None:
            gapless = seen and not self.doubts()
            self.playing = Playing(table, self.ends, table.t, gapless, just_began=seen)

    def _count_hands(self) -> None:
        if not self.counted and self.dealing is not None and not self.breaking.guessed:
            self.counted = True
            count_hands(self.dealing, self.replacing, self.extras)

    def _judge_time(self, due_s: float, t: float) -> None:
        table = self.table
        if t > due_s + _ROUNDING_S and not table.standing("first-discard-time"):
            limit_s = table.ruleset.first_discard_s
            table.report(
                ("first-discard-time", 0), "first-discard-time", "E", round(due_s, 6), seconds=limit_s
            )
