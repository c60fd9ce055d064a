"""The break: where the gap is, seen or shown by the first take, and whether the dice allow it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from wallwatch_engine.events import Break
from wallwatch_engine.judging.copying import Changing
from wallwatch_engine.judging.table import MISCOUNT, Key, Move, Table
from wallwatch_engine.judging.throwing import Throwing
from wallwatch_engine.judging.turns import BLOCK, rightful_owners
from wallwatch_engine.names import SEATS, Stack, selected_seat

ROUND_S = 2.0
"""A blind spell shorter than this cannot hide a whole round of takes."""
NEARBY = 6
"""Up to this many stacks, players are told to move the gap instead of where to open it."""


@dataclass
class Breaking(Changing):
    table: Table
    throwing: Throwing
    gap: Stack | None = None
    """The stack that the gap follows."""
    direction: int = 1
    opened: Stack | None = None
    """The gap that was seen to open, if any."""
    opened_s: float = 0
    guessed: bool = False
    """East's block after a blind spell is taken for the first of the deal, until the rest bear that out."""
    allowed: bool = False
    counted_wall: str | None = None
    key: Key | None = None
    doubts: set[str] = field(default_factory=set)

    def open(self, event: Break) -> None:
        self.gap = self.opened = None
        if event.wall is not None and event.after is not None:
            self.table.make_room(event.wall, event.after)
            self.opened, self.opened_s = self.table.ring.count(event.wall, event.after), event.t
            self._judge(self.opened, 1, event.t)

    def thrown_again(self) -> None:
        """A gap older than the last throw is no break, unless it was right and the dice were put aside."""
        if not self.allowed or len(self.throwing.throws) > 3:
            self.gap, self.opened, self.allowed = None, None, False

    def start_over(self) -> None:
        self._mended()
        self.gap, self.opened, self.allowed, self.counted_wall = None, None, False, None

    def tiles_returned(self) -> None:
        self.gap, self.direction = self.opened, 1

    def first_take(self, take: Move) -> None:
        """Settles the gap and the direction. `take` is as much of the first block as has been taken."""
        tiles, opened, due = set(take.tiles), self.opened, self.throwing.due()
        starts = [gap for gap in due if tiles <= self._beside(gap, 1)]
        if opened is None:
            if starts:
                self._judge(self._likeliest(starts, tiles), 1, take.t)
            else:
                self._far_from_the_dice(take, due)
        elif tiles <= self._beside(opened, 1):
            self.gap, self.direction = opened, 1
            if self.table.standing("deal-direction"):
                self._mended()
        elif starts and not self.allowed:
            self._judge(self._likeliest(starts, tiles), 1, take.t)
        elif self.table.hidden(self.opened_s) >= ROUND_S or (
            take.by != "E" and self._comes_later(opened, take)
        ):
            self.gap, self.direction = opened, 1
        elif tiles <= self._beside(opened, -1, BLOCK + 2):
            self._judge(opened, -1, take.t, take)
        elif self.allowed and starts:
            self._judge(starts[0], 1, take.t)
            self.doubts.add("break-unseen")
        elif self.table.standing("break-position"):
            self._judge(self._before(tiles), 1, take.t)

    def bear_out(self, t: float) -> None:
        if self.gap is not None:
            self._judge(self.gap, 1, t)

    def second_take(self, first: Move, second: Move) -> None:
        """With no gap in sight, only the second block shows which way the table is dealing."""
        if self.opened is None and self.gap is not None and not self.allowed and not self.guessed:
            backward = self.table.ring.step(self.gap, (len(first.tiles) + 1) // 2)
            if set(second.tiles) <= self._beside(self.gap, -1, 2 * BLOCK):
                self._judge(backward, -1, first.t, first)

    def _far_from_the_dice(self, take: Move, due: Iterable[Stack]) -> None:
        throws = self.throwing.throws
        hidden = self.table.hidden(throws[-1].t if throws else self.throwing.since_s)
        if take.by != "E" or hidden >= ROUND_S:
            # This may not be the first take at all.
            later = [gap for gap in due if self._comes_later(gap, take)]
            if later or hidden:
                self.gap, self.direction = (
                    (later[0] if len(later) == 1 and len(take.tiles) >= BLOCK else None),
                    1,
                )
                self.doubts = {"break-unseen"}
                if not later and take.by == "E":
                    self.gap, self.guessed = self._before(take.tiles), True
                return
        self._judge(self._before(take.tiles), 1, take.t)

    def _comes_later(self, gap: Stack, take: Move) -> bool:
        """Whether a faultless deal from this gap would give these tiles to this seat."""
        ring = self.table.ring
        owners = rightful_owners(ring.slots(ring.step(gap, 1)), self.table.ruleset.blocks)
        takers = {owners.get(slot) for slot in take.tiles}
        return takers == {take.by} if take.by else None not in takers and len(takers) == 1

    def _beside(self, gap: Stack, direction: int, tiles: int = BLOCK) -> set[str]:
        ring = self.table.ring
        return set(ring.slots(ring.step(gap, 1) if direction > 0 else gap, direction)[:tiles])

    def _before(self, tiles: Iterable[str]) -> Stack:
        return self.table.ring.step(self.table.ring.first_of(tiles), -1)

    def _likeliest(self, gaps: list[Stack], tiles: set[str]) -> Stack:
        return self._before(tiles) if self._before(tiles) in gaps else gaps[0]

    def _judge(self, gap: Stack, direction: int, t: float, take: Move | None = None) -> None:
        self.gap, self.direction = gap, direction
        self.allowed, self.guessed, self.counted_wall, self.doubts = False, False, None, set()
        throws = self.throwing.valid
        if len(throws) == 2:
            self._judge_position(gap, t)
        elif throws:
            self._judge_count(gap, t)
        gap_is_wrong = not self.allowed and not self.doubts and bool(throws)
        if gap_is_wrong:
            self.throwing.redo_from = max(self.throwing.redo_from, len(self.throwing.throws))
        elif take is not None and (self.allowed or self.opened is not None):
            head = self.table.ring.slots(self.table.ring.step(gap, 1))[:BLOCK]
            self.table.report(self._key(), "deal-direction", take.by, take.t, "", head, take.tiles)
        else:
            self._mended()

    def _judge_count(self, gap: Stack, t: float) -> None:
        table, throws = self.table, self.throwing.valid
        first = throws[0]
        if not all(throw.is_read for throw in throws) or table.hidden(self.throwing.since_s):
            self.doubts.add("throws-unseen")
        elif len(throws) > 2:
            # East threw twice before the right seat did: that is this incident, not a wrong thrower.
            if throws[-2].by == "E" and throws[-1].by == selected_seat(throws[-2].totals[0]):
                self.key = self.key or next(iter(table.standing("thrower")), None)
            table.report(
                self._key(), "throw-count", None, self._time(t), "many", seen=[gap], count=len(throws)
            )
        elif walls := [wall for wall in SEATS if table.ring.count(wall, first.totals[0]) == gap]:
            self.counted_wall = walls[0]
            due = selected_seat(first.totals[0])
            table.report(self._key(), "throw-count", None, self._time(t), "one", seen=[gap], due_seat=due)
            if first.by not in ("E", None):
                self.throwing.blame(first, "E", "first")
        else:
            self.doubts.add("throws-unseen")

    def _judge_position(self, gap: Stack, t: float) -> None:
        table, ring, due = self.table, self.table.ring, self.throwing.due()
        first, second = self.throwing.valid
        read = first.is_read and second.is_read
        if gap in due:
            self.allowed, self.counted_wall = True, due[gap] if read else None
            if gap not in self.throwing.due(undecided=False):
                self.doubts.add("wall-unchosen")
            return
        if self.throwing.may_have_rethrown() or self.throwing.doubts() >= {"throws-unseen"}:
            self.doubts.add("throws-unseen")
            return
        nearest = min(due, key=lambda stack: abs(ring.distance(gap, stack)))
        off, wall = ring.distance(gap, nearest), due[nearest]
        reaches_its_end = nearest.wall != wall or nearest.number > table.ruleset.stacks - MISCOUNT
        if wall in table.uncounted and reaches_its_end and abs(off) <= MISCOUNT:
            self.doubts.add("break-unseen")
        elif not any(first.dice + second.dice):
            self.doubts.add("dice-unread")
        elif not read:
            table.report(self._key(), "break-position", None, self._time(t), "unread", seen=[gap])
        else:
            totals = [first.totals[0], second.totals[0]]
            self.counted_wall = next((w for w in SEATS if ring.count(w, sum(totals)) == gap), None)
            case = "elsewhere" if abs(off) > NEARBY else "left" if off > 0 else "right"
            places = sorted(due, key=lambda stack: stack != nearest) if abs(off) <= NEARBY else due
            table.report(
                self._key(),
                "break-position",
                None,
                self._time(t),
                case,
                places,
                [gap],
                totals=totals,
                off=abs(off),
            )

    def _key(self) -> Key:
        """A gap that is moved and is still wrong is the same incident."""
        self.key = self.key or ("break", self.table.serial)
        return self.key

    def _time(self, t: float) -> float:
        earlier = self.table.incidents.get(self._key())
        return earlier.time_s if earlier and earlier.rule != "thrower" else t

    def _mended(self) -> None:
        if self.key:
            self.table.resolve(self.key)
        self.key = None
