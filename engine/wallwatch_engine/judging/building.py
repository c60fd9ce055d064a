"""The shuffle and the walls."""

from dataclasses import dataclass, field

from wallwatch_engine.events import FaceUp, Shuffle, Walls
from wallwatch_engine.judging.copying import Changing
from wallwatch_engine.judging.table import Key, Table
from wallwatch_engine.names import SEATS
from wallwatch_engine.ring import Ring

_WALL_RULES = ("wall-length", "wall-shape", "set-incomplete")


@dataclass
class Building(Changing):
    table: Table
    counts: dict[str, int | None] | None = None
    """None while no walls stand."""
    square: bool | None = None
    shufflers: set[str | None] = field(default_factory=set)
    shuffled_s: float | None = None
    turned_up_s: float | None = None
    """When a tile showed its face during the shuffle, unless the tiles were mixed again."""
    in_use: bool = False

    def shuffle(self, event: Shuffle) -> None:
        table = self.table
        self.shufflers |= set(event.by or [None])
        self.shuffled_s, self.turned_up_s = event.t, None
        self.counts, self.square, self.in_use = None, None, False
        table.resolve(*table.standing("face-up-tile"))
        if self.shufflers.issuperset(SEATS):
            table.resolve(*table.standing("shuffle"))

    def face_up(self, event: FaceUp) -> None:
        table = self.table
        if event.slot is None and self.counts is None:
            self.turned_up_s = event.t
            return
        seen = (event.slot,) if event.slot else ()
        known = any(table.incidents[key].seen == seen for key in table.standing("face-up-tile"))
        if not known and event.slot not in table.gone:
            case = "" if event.slot else "shuffling"
            table.report(("face-up-tile", table.serial), "face-up-tile", None, event.t, case, seen=seen)

    def walls(self, event: Walls) -> bool:
        """Takes a count or a recount, and says whether it differs from the one before."""
        table = self.table
        before = self.counts or {}
        counts = {seat: event.stacks.get(seat) for seat in SEATS}
        heights = {stack: height for stack, height in (event.heights or {}).items() if height != 2}
        differs = self.counts is not None and (
            any(None not in (n, before[seat]) and n != before[seat] for seat, n in counts.items())
            or heights != table.heights
            or (event.square is False) != (self.square is False)
        )
        if self.counts is not None:
            table.resolve(*(key for key in table.standing("face-up-tile") if table.incidents[key].seen))
        if differs:
            self.in_use = False
        elif self.in_use:
            counts = {seat: n or before.get(seat) for seat, n in counts.items()}
        self.counts, self.square, table.heights = counts, event.square, heights
        table.ring = Ring.of(counts, table.ruleset.stacks)
        table.uncounted = {seat for seat, n in counts.items() if n is None}
        self._judge_shuffle()
        self._judge_walls()
        return differs

    def use(self) -> None:
        """The walls may be mended freely until the first throw."""
        if not self.in_use:
            self.in_use = True
            self._judge_shuffle()
            self._judge_walls()

    def doubts(self) -> set[str]:
        if self.counts is None:
            return {"walls-unseen"}
        return {"walls-uncounted"} if self.table.uncounted or None in self.table.heights.values() else set()

    def _judge_shuffle(self) -> None:
        table = self.table
        idle = [seat for seat in SEATS if seat not in self.shufflers]
        all_seen = None not in self.shufflers and not table.hidden(self.shuffled_s or 0)
        if self.shuffled_s is not None and idle and all_seen and not table.standing("shuffle"):
            seat = idle[0] if len(idle) == 1 else None
            table.report(("shuffle", table.serial), "shuffle", seat, self.shuffled_s, seats=idle)
        if self.turned_up_s is not None and not table.hidden(self.turned_up_s):
            table.report(("turned-up", table.serial), "face-up-tile", None, self.turned_up_s, "shuffling")
        self.shufflers, self.shuffled_s, self.turned_up_s = set(), None, None

    def _judge_walls(self) -> None:
        if self.counts is None:
            return
        table, usual = self.table, self.table.ruleset.stacks
        earlier = {key[0]: key for key in table.standing(*_WALL_RULES)}

        def key_for(topic: str) -> Key | None:
            return earlier.pop(topic, (topic, table.serial) if self.in_use else None)

        def time_of(key: Key) -> float:
            return table.incidents[key].time_s if key in table.incidents else table.t

        for seat, count in self.counts.items():
            if count not in (None, usual) and (key := key_for(f"wall-length {seat}")):
                table.report(key, "wall-length", seat, time_of(key), count=count, due=usual)
        odd = {stack: height for stack, height in table.heights.items() if height is not None}
        if (odd or self.square is False) and (key := key_for("wall-shape")):
            owner = next(iter(odd))[0] if odd else None
            table.report(key, "wall-shape", owner, time_of(key), "height" if odd else "square", seen=odd)
        tiles = 2 * len(table.ring.stacks) + sum(height - 2 for height in odd.values())
        if not self.doubts() and tiles != 8 * usual and (key := key_for("set-incomplete")):
            table.report(key, "set-incomplete", None, time_of(key), count=tiles, due=8 * usual)
        table.resolve(*earlier.values())
