"""The blocks and the last tiles. After a mistake, the turns are laid out again over what is really left."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby, islice, takewhile

from wallwatch_engine.judging.copying import Changing
from wallwatch_engine.judging.table import Key, Move, Table
from wallwatch_engine.judging.turns import BLOCK, Plan, Turn, all_turns, rightful_owners
from wallwatch_engine.names import SEATS, Stack

TOGETHER_S = 1.0
"""Two seats that take their own tiles within this time are reaching at once, in no order."""


@dataclass
class Dealing(Changing):
    table: Table
    first: Stack
    direction: int
    since_s: float
    """From when a blind spell might hide the first take."""
    moves: list[Move] = field(default_factory=list)
    elsewhere: set[str] = field(default_factory=set)
    """Tiles that left the wall outside the dealing."""
    turns: list[Turn] = field(init=False)
    held: dict[str, str | None] = field(default_factory=dict)
    surplus: Counter[str] = field(default_factory=Counter)
    """Tiles that each seat holds over, or under, its finished turns."""
    strays: set[str] = field(default_factory=set)
    """Tiles that a mistake left behind the head. Anyone may pick them up."""
    detours: list[list[str]] = field(default_factory=list)
    """The blocks with which the table may carry on after a take from the wrong place."""
    excused: set[str] = field(default_factory=set)
    """Seats whose wrong count would only repeat a finding."""
    keys: list[Key] = field(default_factory=list)
    repeat: tuple[object, int] | None = None
    """The last mistake, and the number of the move that made it, in case the table keeps making it."""
    doubts: set[str] = field(default_factory=set)
    muddled: bool = False
    """A mistake has shifted the last tiles, so only their number is followed."""
    lost: bool = False
    """The order can no longer be followed, and nothing more is judged."""

    def __post_init__(self) -> None:
        self.turns = all_turns(self.table.ruleset.blocks)

    @property
    def slots(self) -> list[str]:
        return self.table.ring.slots(self.first, self.direction)

    @property
    def complete(self) -> bool:
        if self.lost:
            return len(self.held) >= sum(turn.size for turn in all_turns(self.table.ruleset.blocks))
        return all(turn.passed_s is not None or turn.unseen or self._may_skip(turn) for turn in self.turns)

    @property
    def last_s(self) -> float:
        return self.moves[-1].t if self.moves else self.since_s

    def expects(self, move: Move) -> bool:
        """Whether these tiles are the seat's to take, or were left behind for anyone."""
        return set(move.tiles) <= {*self._own(self._plan(), move.by or "", any_round=True), *self.strays}

    def owes(self, seat: str) -> bool:
        """Whether the seat has still to take some of its dealt tiles."""
        return any(turn.seat == seat and not turn.unseen for turn in self.turns)

    def next_take(self) -> tuple[str, list[str]] | None:
        plan = [(turn, slots) for turn, slots in self._plan() if turn.passed_s is None]
        plan = [(turn, slots) for turn, slots in plan if self.surplus[turn.seat] < turn.size]
        if self.lost or not plan:
            return None
        turn, slots = plan[0]
        return turn.seat, self._own(plan, "E") if turn.seat == "E" and turn.size == 1 else slots

    def take(self, move: Move) -> None:
        self._follow(move)
        self.moves.append(move)
        self._settle()

    def put_back(self, tiles: set[str]) -> None:
        self.elsewhere -= tiles
        tiles = tiles & self.held.keys()
        if not tiles:
            return
        since = next(n for n, move in enumerate(self.moves) if tiles.intersection(move.tiles))
        seats = {slot: self.held.pop(slot) for slot in tiles}
        self.moves = [
            move._replace(tiles=tuple(s for s in move.tiles if s not in tiles)) for move in self.moves
        ]
        in_order = not any(move.tiles for move in self.moves[since + 1 :])
        while self.moves and not self.moves[-1].tiles:
            self.moves.pop()
        if in_order and all(move.tiles for move in self.moves):
            self.replay()
            return
        # Later takes still stand, so the hands are being restored in some other order.
        self.strays |= tiles
        self.surplus.subtract(seat for seat in seats.values() if seat)
        self._settle()

    def replay(self) -> None:
        """Judges the moves afresh. What they no longer show has been mended."""
        self.table.resolve(*self.keys)
        moves = self.moves
        vars(self).update(
            vars(Dealing(self.table, self.first, self.direction, self.since_s, [], self.elsewhere))
        )
        for move in moves:
            if move.tiles:
                self._follow(move)
                self.moves.append(move)

    def shortfalls(self) -> dict[str, int]:
        """Once the deal is over: how many tiles each seat was seen not to take."""
        short: Counter[str] = Counter()
        hidden = self.table.hidden(self.last_s)
        for turn in self.turns:
            if self.lost or self._may_skip(turn) or (self.muddled and turn.seat in self.excused):
                continue
            if turn.unseen or turn.need == BLOCK or (hidden and turn.passed_s is None):
                self.doubts.add("takes-unseen")
            else:
                short[turn.seat] += turn.need
        if not self.keys:
            # Tiles that were put back, and never taken again.
            short.update(-self.surplus)
            self.surplus.clear()
        if len(short) > 2:
            self.doubts.add("takes-unseen")
        return {} if "takes-unseen" in self.doubts else short

    def _settle(self) -> None:
        """Once returned tiles have put every hand right, the deal goes on as if it had been so all along."""
        if self.strays or not (self.keys or not all(move.tiles for move in self.moves)) or not self.moves:
            return
        owners = rightful_owners(self.slots, self.table.ruleset.blocks)
        if self.lost or any(owners.get(slot) != seat for slot, seat in self.held.items()):
            return
        last, doubts = self.moves[-1], self.doubts
        dealt = (slot for slot in owners if slot in self.held)
        self.moves = [last._replace(by=seat, tiles=tuple(run)) for seat, run in groupby(dealt, owners.get)]
        self.replay()
        self.doubts |= doubts

    def _line(self) -> list[str]:
        out = self.held.keys() | self.strays | self.elsewhere
        return [slot for slot in self.slots if slot not in out]

    def _plan(self) -> Plan:
        line = iter(self._line())
        return [(turn, list(islice(line, turn.need))) for turn in self.turns]

    def _own(self, plan: Plan, seat: str, any_round: bool = False) -> list[str]:
        """The tiles that the seat may take now: its next turn's, and any that it left waiting."""
        own: list[str] = []
        for turn, slots in plan:
            if turn.seat == seat:
                own += slots
                if turn.passed_s is None and turn.size > 1 and not any_round:
                    break
        return own

    def _may_skip(self, turn: Turn) -> bool:
        return turn.forgiven or self.surplus[turn.seat] >= turn.need

    def _hidden_before(self, move: Move) -> bool:
        return self.table.hidden(self.last_s, move.t) > 0

    def _follow(self, move: Move) -> None:
        if self.lost:
            pass
        elif move.by is None:
            self.doubts.add("taker-unseen")
            plan = self._plan()
            if set(move.tiles) <= {slot for _, slots in plan for slot in slots}:
                self._as_planned(move, plan)
            else:
                self._lose_track()
        else:
            self._follow_seat(move, move.by)
        self.held |= dict.fromkeys(move.tiles, move.by)
        self.strays -= set(move.tiles)

    def _follow_seat(self, move: Move, seat: str) -> None:
        tiles = set(move.tiles)
        self._take_detour(tiles)
        plan = self._plan()
        waiting = [(turn, slots) for turn, slots in plan if turn.passed_s is None]
        due, slots = waiting[0] if waiting else (None, [])
        ahead = [slot for _, planned in waiting for slot in planned]
        begun = [(turn, left) for turn, left in plan if turn.begun_by and turn.seat != seat]
        unfinished = [(turn, left) for turn, left in begun if turn is due or not tiles.isdisjoint(left)]
        as_planned = tiles <= set(self._own(plan, seat, self._hidden_before(move)))
        in_turn = as_planned or (due is not None and due.seat == seat and not tiles <= self.strays)
        if len(tiles) <= -self.surplus[seat] and not in_turn:
            self.surplus[seat] += len(tiles)  # a catch-up
        elif due is not None and due.size == 1 and self._is_muddled(ahead):
            self._count_only(move, seat)
        elif due is not None and due.seat != seat and self._may_skip(due) and not tiles.isdisjoint(slots):
            self._finish(due)
            self._follow_seat(move, seat)
        elif as_planned:
            self._as_planned(move, plan)
        elif due is None or self._is_uncertain(move, plan, ahead):
            self._lose_track()
        elif unfinished:
            self._left_short(*unfinished[0])
            if not self.lost:
                self._follow_seat(move, seat)
        elif seat == "E" and due.size == 1:
            self._wrong_jump(move, self._own(waiting, "E"))
        elif due.seat == seat:
            self._wrong_tiles(move, due, slots)
        else:
            self._out_of_turn(move, seat, due, slots)

    def _take_detour(self, tiles: set[str]) -> None:
        detour = next((block for block in self.detours if not tiles.isdisjoint(block)), None)
        if detour is not None and detour[0] in (line := self._line()):
            self.strays.update(line[: line.index(detour[0])])
        if not (self.turns and self.turns[0].begun_by):
            self.detours = []

    def _is_muddled(self, ahead: list[str]) -> bool:
        untouched = len(ahead) == len(SEATS) + 1
        if untouched and (self.keys or self.elsewhere) and "".join(slot[-1] for slot in ahead) != "ULULU":
            self.muddled = True
        return self.muddled

    def _is_uncertain(self, move: Move, plan: Plan, ahead: list[str]) -> bool:
        """Whether something unseen, or already reported, may explain a take that is not as planned."""
        if self._hidden_before(move) and ahead and ahead[0] not in move.tiles:
            return True
        if any(turn.begun_by and (turn.unseen or turn.begun_by.by is None) for turn, _ in plan):
            return True
        turned_round = self.direction < 0 and not set(move.tiles).isdisjoint(self.slots[-2 * BLOCK :])
        recent = self.moves[-1].tiles if self.moves else ()
        return turned_round or any(map(self.table.is_irregular, (*recent, *ahead[: BLOCK + 2], *move.tiles)))

    def _lose_track(self) -> None:
        self.lost = True
        self.doubts.add("takes-unseen")

    def _as_planned(self, move: Move, plan: Plan) -> None:
        mine = [(turn, [slot for slot in slots if slot in move.tiles]) for turn, slots in plan]
        touched = [turn for turn, tiles in mine if tiles]
        # East may take the fourteenth tile at any time once the blocks are gone.
        blocks = sum(turn.size > 1 for turn, _ in plan)
        reach = max(blocks if turn.is_fourteenth else n for n, (turn, tiles) in enumerate(mine) if tiles)
        hidden = self._hidden_before(move)
        if hidden and reach >= blocks:
            # The fourteenth tile has no fixed place among the last five, so it shows nothing of the others.
            for turn, _ in plan[blocks:]:
                turn.unseen |= turn.is_fourteenth or touched[-1].is_fourteenth
        for turn, tiles in mine:
            turn.unseen |= hidden and bool(tiles)
            if tiles:
                if turn.passed_s is not None and not turn.taken and move.t - turn.passed_s > TOGETHER_S:
                    self.doubts.add("order-unclear")
                self._give(turn, move, tiles)
        for turn, slots in plan[:reach]:
            if turn.need <= 0:
                continue
            if turn.passed_s is None:
                turn.passed_s, turn.unseen = move.t, turn.unseen or hidden
            turn.passes += any(other.need == 0 for other in touched)
            if turn.begun_by is not None and turn.passes > 1 and not turn.unseen:
                left = [slot for slot in slots if slot not in move.tiles]
                if turn.begun_by.by is None:
                    return self._lose_track()
                self._left_short(turn, left)
                self.strays.update(left)

    def _give(self, turn: Turn, move: Move, tiles: list[str] | tuple[str, ...]) -> None:
        turn.taken += tuple(tiles)
        turn.begun_by = turn.begun_by or move
        if turn.need <= 0:
            self._finish(turn)

    def _finish(self, turn: Turn) -> None:
        self.surplus[turn.seat] -= turn.need
        self.turns = [other for other in self.turns if other is not turn]

    def _count_only(self, move: Move, seat: str) -> None:
        tiles = list(move.tiles)
        for turn in [turn for turn in self.turns if turn.seat == seat and turn.size == 1][: len(tiles)]:
            self._give(turn, move, [tiles.pop()])
        if tiles:
            self.surplus[seat] += len(tiles)
            self.excused.add(seat)

    def _wrong_jump(self, move: Move, expected: list[str]) -> None:
        self._report(move, "east-jump", "E", "", expected, move.tiles)
        self.muddled = True
        self._count_only(move, "E")

    def _wrong_tiles(self, move: Move, turn: Turn, slots: list[str]) -> None:
        """The right seat took other tiles than the plan's."""
        line, fresh = self._line(), set(move.tiles) - self.strays
        furthest = max((n for n, slot in enumerate(line) if slot in fresh), default=-1)
        over = len(move.tiles) - turn.need
        start = line.index(slots[0]) if slots else 0
        in_place = fresh <= set(line[start : start + max(turn.need, len(move.tiles))])
        size_is_right = over <= max(0, -self.surplus[turn.seat])
        if turn.forgiven and turn.taken:
            pass
        elif in_place and (size_is_right or self._realigns(turn.seat, line[furthest])):
            self._give(turn, move, move.tiles)
            return
        else:
            taken = (*turn.taken, *move.tiles)
            if self._repeats(len(taken) if in_place else "place", 1):
                return self._lose_track()
            case = "place" if size_is_right else "size"
            self._report(move, "deal-tiles", turn.seat, case, [*turn.taken, *slots], taken, turn.size)
        turn.forgiven, self.muddled = True, turn.size == 1
        self._give(turn, move, move.tiles)
        if not in_place:
            left = [slot for slot in line[start:] if slot not in fresh]
            after_own = [slot for slot in left if slot not in slots]
            after_taken = line[furthest + 1 :]
            # A stack left behind is in reach either way, so the block after the take is tried first.
            blocks = (
                [after_taken, left, after_own]
                if furthest < start + 2 * BLOCK
                else [left, after_own, after_taken]
            )
            self.detours = [block[:BLOCK] for block in blocks]

    def _left_short(self, turn: Turn, left: list[str]) -> None:
        """The next seats have gone on, so a block that was begun will not be finished."""
        assert turn.begun_by is not None
        if not self._may_skip(turn) and not self._realigns(turn.seat, max(turn.taken, key=self.slots.index)):
            if self._repeats(len(turn.taken), 1) or any(map(self.table.is_irregular, left)):
                return self._lose_track()
            self._report(
                turn.begun_by, "deal-tiles", turn.seat, "size", [*turn.taken, *left], turn.taken, turn.size
            )
        self._finish(turn)

    def _out_of_turn(self, move: Move, seat: str, due: Turn, slots: list[str]) -> None:
        last = self.moves[-1] if self.moves else None
        if last is not None and last.by == seat and len(move.tiles) < due.size:
            # More straight after its own block: one block too large, lifted in parts.
            if seat not in self.excused:
                taken = (*last.tiles, *move.tiles)
                self._report(move, "deal-tiles", seat, "size", last.tiles, taken, BLOCK)
            self.surplus[seat] += len(move.tiles)
            return
        if not self._repeats((seat, due.seat), 2 * len(SEATS) - 1):
            # After an unseen taker, this may be the skipped seat catching up.
            blamed = None if last is not None and last.by is None else seat
            self._report(move, "deal-turn", blamed, "", slots, move.tiles, due_seat=due.seat)
        self.excused |= {seat, due.seat}
        early_jump = len(move.tiles) < BLOCK and all(
            turn.size == 1 for turn in self.turns if turn.seat == seat
        )
        if due.size == 1 or early_jump:
            self.muddled = True
            return self._count_only(move, seat)
        for turn in takewhile(lambda turn: turn.seat != seat, self.turns):
            turn.forgiven = True
        extra = Turn(seat, BLOCK, forgiven=True)
        self.surplus[seat] += BLOCK
        self.turns.insert(0, extra)
        self._give(extra, move, move.tiles)

    def _realigns(self, seat: str, last: str) -> bool:
        """Whether a wrong-sized block only makes up for a neighbour's, and so ends in the right place."""
        if not any(surplus for other, surplus in self.surplus.items() if other != seat):
            return False
        slots = self.slots
        end = slots.index(last) + 1
        return end % BLOCK == 0 and rightful_owners(slots, self.table.ruleset.blocks).get(last) == seat

    def _repeats(self, mistake: object, within: int) -> bool:
        """Whether this mistake was also made at most `within` moves ago: one cause, to be reported once."""
        before, self.repeat = self.repeat, (mistake, len(self.moves))
        return before is not None and before[0] == mistake and len(self.moves) - before[1] <= within

    def _report(
        self,
        move: Move,
        rule: str,
        seat: str | None,
        case: str,
        expected: list[str] | tuple[str, ...],
        seen: tuple[str, ...],
        due: int = 0,
        **facts: object,
    ) -> None:
        if case == "size":
            facts |= {"count": len(seen), "due": due}
        self.keys.append(
            self.table.report(("dealing", move.serial), rule, seat, move.t, case, expected, seen, **facts)
        )
        self.excused.add(seat or "")
        # Turns that were left waiting can no longer be told from the tiles that this mistake displaces.
        for turn, slots in self._plan():
            if turn.passed_s is not None and turn.begun_by is not move:
                self.strays.update(slots)
                self.excused.add(turn.seat)
                self.doubts.add("takes-unseen")
                self._finish(turn)
