"""Acts one deal on a stage, with real players' habits and at most one mistake, and writes down the truth."""

import cmath
import math
from dataclasses import replace
from typing import Any

from numpy.random import Generator

from training.table import layout, raster, things
from training.table.look import any_colour
from training.table.stage import Lie, Stage

SEATS = "ESWN"
HABITS = (
    "hurried", "in-parts", "passed", "put-back", "stooping", "die-lost", "dice-aside", "dice-at-wall",
    "knocked-off", "toppled", "gap", "two-arms", "cocked", "die-on-wall", "racks",
)  # fmt: skip
FAULTS = (
    "break-position", "deal-turn", "deal-tiles", "east-jump", "thrower", "replacement-end", "wall-length",
    "wall-shape", "face-up-tile", "shuffle",
)  # fmt: skip


class Acting:
    """Seats are numbered from East. `faces` are the names of the look's tile art, in its order."""

    def __init__(
        self, rng: Generator, stage: Stage, faces: list[str], habits: set[str], fault: str | None
    ) -> None:
        self.rng, self.stage, self.look, self.faces = rng, stage, stage.look, faces
        self.habits, self.fault = habits, fault
        self.east = int(rng.integers(4))
        self.t = 0.0
        self.events: list[dict[str, Any]] = []
        self.findings: list[dict[str, Any]] = []
        self.ring: list[list[tuple[str, int]]] = []
        """Each stack's slots and pieces, the upper first, clockwise from East's right."""
        self.built: list[list[tuple[str, int]]] = []
        """The ring before it was broken."""
        self.held: list[list[int]] = [[], [], [], []]
        self.dice = [stage.add(Lie(0, self._corner(1) + 22 * n, n, pips=1 + n)) for n in range(2)]
        stage.fixed = [
            box
            for box in layout.clutter(rng, self.look)
            if min(abs(box[0]), abs(box[1])) > self.look.half_table - 70 and box[raster.HALF] < 50
        ]
        if "racks" in habits:
            rack, colour = [8 * self.look.width, 8, 9], any_colour(rng)
            stage.fixed += [
                things.block(
                    (12 - self.look.half_table) * 1j ** (chair + 1), chair * math.pi / 2, rack, colour
                )
                for chair in range(4)
            ]

    def play(self) -> None:
        self._build()
        self._throw_and_break()
        self._deal()
        self._replace_and_discard()

    def _chair(self, seat: int) -> int:
        return (self.east + seat) % 4

    def _corner(self, chair: int) -> complex:
        """Where dice are put out of the way."""
        return complex(self.look.half_table - 140, 50 - self.look.half_table) * 1j**chair

    def _log(self, t: float, event: str, **fields: Any) -> None:
        self.events.append({"t": round(t, 2), "event": event, **fields})

    def _wrong(self, rule: str, t: float, seat: int | None = None) -> bool:
        if rule == self.fault:
            self.findings.append(
                {"rule": rule, "seat": None if seat is None else SEATS[seat], "t": round(t, 2)}
            )
        return rule == self.fault

    def _build(self) -> None:
        counts = [18] * 4
        if self.fault == "wall-length":
            counts[self._chair(1)], counts[self._chair(3)] = 17, 19
        walls = layout.built_walls(self.rng, self.look, counts)
        self.stage.rest_clear_of([stack.at for wall in walls for stack in wall])
        for seat in (0, 3, 2, 1):
            for number, stack in enumerate(walls[self._chair(seat)], 1):
                lies = [
                    Lie(0, stack.at + layout.scatter(self.rng, 0.4), stack.yaw, lift=self.look.thickness * n)
                    for n in (1, 0)
                ]
                self.ring.append(
                    [
                        (f"{SEATS[seat]}{number}{level}", self.stage.add(lie))
                        for level, lie in zip("UL", lies, strict=True)
                    ]
                )
        self.built = list(self.ring)
        odd, other = (self.ring[n] for n in self.rng.permutation(range(20, 50))[:2])
        if self.fault == "face-up-tile":
            self.stage.pieces[odd[0][1]] = [replace(self.stage.last(odd[0][1]), pose="up")]
            self.stage.faces[odd[0][1]] = self.faces.index("5p")
        if self.fault == "wall-shape":
            self.stage.pieces[odd[0][1]] = [
                replace(self.stage.last(other[0][1]), lift=2 * self.look.thickness)
            ]
        if self.fault == "shuffle":
            self._shuffle_without_north()
        self._log(self.t, "walls", stacks={SEATS[seat]: counts[self._chair(seat)] for seat in range(4)})
        self._wrong("face-up-tile", self.t)
        self._wrong("shuffle", self.t)
        self.t += 1.5

    def _shuffle_without_north(self) -> None:
        """Tiles jump from the last hand's walls to the heap, and on to the new walls."""
        places = layout.spaced(
            [layout.scatter(self.rng, 120) for _ in range(3000)], 1.25 * self.look.width, []
        )
        places.sort(key=abs)
        for (_, piece), place in zip((slot for stack in self.ring for slot in stack), places, strict=False):
            built = self.stage.last(piece)
            self.stage.pieces[piece] = [
                replace(built, at=built.at * 9),
                Lie(1, place, self.rng.uniform(0, 7)),
                replace(built, t=6),
            ]
        for seat in range(3):
            for n in range(5):
                near = -110j * 1j ** self._chair(seat)
                self.stage.visit(
                    self._chair(seat), 1.5 + 0.8 * n, 0.5, near + layout.scatter(self.rng, 50), 0.1, near
                )
        self.t = 6.5

    def _gather_dice(self, chair: int) -> None:
        self.stage.visit(chair, self.t + 0.5, 0.25, self.stage.last(self.dice[0]).at)
        for die in self.dice:
            self.stage.put(
                die, replace(self.stage.last(die), t=self.t + 0.65, at=0, held_by=chair, slides_until=0)
            )
        self.t += 1.2

    def _throw(self, seat: int, mishap: str | None = None) -> int:
        chair, pips = self._chair(seat), self.rng.integers(1, 7, 2).tolist()
        self._gather_dice(chair)
        start = -70j * 1j**chair
        self.stage.visit(chair, self.t, 0.3, start, 0.3)
        nearest = min((self.stage.last(stack[1][1]).at for stack in self.ring), key=abs)
        room = abs(nearest) - self.look.length / 2 - 0.75 * self.look.die
        first = cmath.rect(room * self.rng.uniform(0.1, 0.6), self.rng.uniform(0, 7))
        second = first + cmath.rect(self.rng.uniform(1.3 * self.look.die, 0.4 * room), self.rng.uniform(0, 7))
        lies = [
            Lie(self.t + 0.11, at, self.rng.uniform(0, 7), slides_until=self.t + 0.7, pips=value)
            for at, value in zip((first, second), pips, strict=True)
        ]
        at_wall = replace(lies[1], at=nearest / abs(nearest) * room)
        lies[1] = {
            None: at_wall if "dice-at-wall" in self.habits else lies[1],
            "die-lost": replace(lies[1], at=1500j * 1j**chair),
            "cocked": replace(at_wall, yaw=cmath.phase(nearest), lean=self.rng.uniform(0.35, 0.7)),
            "die-on-wall": replace(lies[1], at=nearest, lift=2 * self.look.thickness),
        }[mishap]
        for die, lie in zip(self.dice, lies, strict=True):
            self.stage.put(die, Lie(self.t + 0.1, start, 0, pips=lie.pips))
            self.stage.put(die, lie)
        self._log(self.t + 0.7, "throw", by=SEATS[seat], dice=[pips[0], None] if mishap else pips)
        if mishap:
            self._log(self.t + 1.5, "void")
        self.t += 2.3 if mishap else 1.9
        return int(sum(pips))

    def _throw_until_it_counts(self, seat: int, mishaps: list[str]) -> int:
        for mishap in mishaps:
            self._throw(seat, mishap)
        return self._throw(seat)

    def _throw_and_break(self) -> None:
        mishaps: list[list[str]] = [[], []]
        for mishap in sorted(self.habits & {"die-lost", "cocked", "die-on-wall"}):
            mishaps[self.rng.integers(2)].append(mishap)
        first_s = self.t + 1.9
        total = self._throw_until_it_counts(0, mishaps[0])
        for rule, seat in (("wall-length", 1), ("wall-length", 3), ("wall-shape", None)):
            self._wrong(rule, first_s, seat)
        second = (total - 1 + (self.fault == "thrower")) % 4
        total += self._throw_until_it_counts(second, mishaps[1])
        self._wrong("thrower", self.t - 1.2, second)
        self._gather_dice(self._chair(second))
        aside = 50 + 30j if "dice-aside" in self.habits else self._corner(self._chair(second))
        self.stage.visit(self._chair(second), self.t, 0.3, aside)
        for n, die in enumerate(self.dice):
            self.stage.put(
                die, Lie(self.t + 0.15, aside + 1.2 * self.look.die * n, 0, pips=int(self.rng.integers(1, 7)))
            )
        self.t += 1.2
        first = next(n for n, stack in enumerate(self.ring) if stack[0][0] == f"{SEATS[second]}1U") + total
        first = (first + (self.fault == "break-position")) % len(self.ring)
        self.ring = self.ring[first:] + self.ring[:first]

    def _row_place(self, seat: int, index: int) -> complex:
        return complex((index - 7) * self.look.width * 1.02, 35 - self.look.half_table) * 1j ** self._chair(
            seat
        )

    def _take(
        self, seat: int, slots: list[tuple[str, int]], by: int | None = None, gap: float | None = None
    ) -> float:
        """`by` is the seat that lifts the tiles, if not their receiver. Returns when they are lifted."""
        chair, pieces = self._chair(seat if by is None else by), [piece for _, piece in slots]
        t = max(self.t, self.stage.free_at(chair) + 0.45)
        self.stage.visit(chair, t, 0.25, sum(self.stage.last(piece).at for piece in pieces) / len(pieces))
        self.stage.visit(chair, t + 0.75, 0.2, self._row_place(seat, len(self.held[seat]) + 1))
        for piece in pieces:
            self.stage.pick_up(piece, chair, t + 0.2)
            yaw = self._chair(seat) * math.pi / 2
            self.stage.put(piece, Lie(t + 0.85, self._row_place(seat, len(self.held[seat])), yaw, "standing"))
            self.held[seat].append(piece)
        self._log(t + 0.2, "take", by=SEATS[seat], tiles=[slot for slot, _ in slots])
        self.t = t + (self.rng.uniform(0.85, 1.3) if gap is None else gap)
        return t + 0.2

    def _lift_and_put_back(self, seat: int, slots: list[tuple[str, int]]) -> None:
        chair, at = self._chair(seat), self.stage.last(slots[0][1]).at
        self.t = max(self.t, self.stage.free_at(chair) + 0.45)
        for n, place in enumerate((at, at * 0.75, at)):
            self.stage.visit(chair, self.t + 0.45 * n, 0.15, place)
        for _, piece in slots:
            lie = self.stage.last(piece)
            self.stage.pick_up(piece, chair, self.t + 0.1)
            self.stage.put(piece, replace(lie, t=self.t + 1, at=lie.at + layout.scatter(self.rng, 0.5)))
        self.t += 2.2

    def _knock_off(self, stack: list[tuple[str, int]], seat: int) -> None:
        piece, chair = stack[0][1], self._chair(seat)
        lie, t = self.stage.last(piece), max(self.t, self.stage.free_at(chair) + 0.45)
        fallen = lie.at * (1 - 1.4 * self.look.length / abs(lie.at))
        self.stage.visit(chair, t, 0.05, lie.at)
        self.stage.put(piece, Lie(t, fallen, lie.yaw + 0.5))
        self.stage.visit(chair, t + 1.6, 0.5, fallen, to=lie.at)
        self.stage.put(piece, replace(lie, t=t + 2))
        self.t = t + 3

    def _open_gap(self) -> None:
        """Pushes the head or the tail along, whichever has room at its far end."""
        wall, chair = self.ring[0][0][0][0], self._chair(0)
        if self.ring[-1][0][0][0] != wall:
            return
        others = [self.stage.last(stack[0][1]).at for stack in self.ring if stack[0][0][0] != wall]
        for nearest, way in ((self.ring[:18], -1), (self.ring[:-19:-1], 1)):
            stacks = [stack for stack in nearest if stack[0][0][0] == wall]
            first, last = (self.stage.last(stacks[n][0][1]) for n in (0, -1))
            by = cmath.rect(0.55 * way * self.look.width, first.yaw)
            if layout.spaced([last.at + by], (self.look.width + self.look.length) / 2, others):
                self.stage.visit(chair, self.t, 0.5, first.at, to=first.at + by)
                for _, piece in (slot for stack in stacks for slot in stack):
                    self.stage.slide(piece, self.t + 0.1, self.t + 0.5, by)
                self.t += 1.7
                return

    def _deal(self) -> None:
        if "gap" in self.habits:
            self._open_gap()
        self._wrong("break-position", self.t)
        odd, head = int(self.rng.integers(2, 9)), 0
        order = [turn % 4 for turn in range(12)]
        if self.fault == "deal-turn":
            order[5], order[6] = 2, 1
        for turn, seat in enumerate(order):
            size = 3 if self.fault == "deal-tiles" and turn == odd else 2
            block = [slot for stack in self.ring[head : head + size] for slot in stack]
            head += size
            t = self._take_block(seat, block, turn - odd)
            if turn == {"deal-turn": 5, "deal-tiles": odd}.get(self.fault or ""):
                self._wrong(self.fault or "", t, seat)
        a, b, c = self.ring[head : head + 3]
        self.t += 0.8
        jump, rest = (
            ([a[0], b[0]], [a[1], b[1], c[0]]) if self.fault == "east-jump" else ([a[0], c[0]], [a[1], *b])
        )
        self._wrong("east-jump", self._take(0, jump), 0)
        for seat, slot in enumerate(rest, 1):
            self._take(seat, [slot])
        self.ring = [c[1:], *self.ring[head + 3 :]]

    def _take_block(self, seat: int, block: list[tuple[str, int]], turn: int) -> float:
        """Each habit shows at its own turn, counted from a random one."""
        if turn == -1 and "put-back" in self.habits:
            self._lift_and_put_back(seat, block)
        if turn == 2 and "knocked-off" in self.habits:
            self._knock_off(self.ring[45], seat)
        if turn == 0 and "stooping" in self.habits:
            self.stage.stoops.append((self._chair(seat), self.t - 0.6, self.t + 0.9))
        if turn % 3 == 0 and "two-arms" in self.habits:
            self._wait_at_the_wall((seat + 1) % 4, block)
        if turn == 1 and "in-parts" in self.habits:
            self._take(seat, block[2:])
            return self._take(seat, block[:2])
        if turn == 3 and "passed" in self.habits:
            t = self._take(seat, block, by=(seat + 1) % 4)
            self.t += 0.8
            return t
        return self._take(seat, block, gap=0.3 if "hurried" in self.habits and turn % 4 == 0 else None)

    def _wait_at_the_wall(self, seat: int, block: list[tuple[str, int]]) -> None:
        """The next player's hand is already there, some stacks along, while this block is lifted."""
        near, far = (self.stage.last(block[n][1]).at for n in (0, -1))
        chair = self._chair(seat)
        t = max(self.t - 0.1, self.stage.free_at(chair) + 0.45)
        self.stage.visit(chair, t, 0.5, far + (far - near) / abs(far - near) * 3.5 * self.look.width, 0.3)

    def _lay_open(self, seat: int, face: str, at: complex) -> float:
        piece, chair = self.held[seat].pop(), self._chair(seat)
        t = max(self.t, self.stage.free_at(chair) + 0.45)
        self.stage.faces[piece] = self.faces.index(face)
        self.stage.visit(chair, t, 0.15, self.stage.last(piece).at)
        self.stage.pick_up(piece, chair, t + 0.1)
        self.stage.visit(chair, t + 0.6, 0.2, at)
        self.stage.put(piece, Lie(t + 0.7, at, chair * math.pi / 2 + self.rng.normal(0, 0.1), "up"))
        self.t = t + 2
        return t + 0.7

    def _bonus_place(self, seat: int) -> complex:
        """Before the row of tiles, or beside it if a wall is in the way."""
        before = 1.5j * self.look.length * 1j ** self._chair(seat)
        places = [self._row_place(seat, n) + before for n in (12, 9, 6, 3)]
        stacks = [self.stage.last(stack[-1][1]).at for stack in self.ring]
        return [*layout.spaced(places, 1.5 * self.look.length, stacks), self._row_place(seat, 16)][0]

    def _replace_and_discard(self) -> None:
        self.t += 1
        tail = [slot for stack in self.ring[::-1] for slot in stack]
        count = max(int(self.rng.integers(0, 3)), self.fault == "replacement-end")
        for seat in sorted(self.rng.permutation(4)[:count].tolist()):
            face = str(self.rng.choice([face for face in self.faces if face[0] in "FS" and len(face) == 2]))
            at = self._bonus_place(seat)
            self._log(self._lay_open(seat, face, at), "expose", by=SEATS[seat], face=face)
            if self.fault == "replacement-end" and not self.findings:
                self._wrong("replacement-end", self._take(seat, self.ring[0]), seat)
            else:
                self._take(seat, [tail.pop(0)])
        self.t += 0.7
        self._log(self._lay_open(0, "3s", -60j * 1j ** self._chair(0) - 20), "discard", by="E", face="3s")
        if "toppled" in self.habits:
            self._topple([piece for _, piece in tail[2:-1]])

    def _topple(self, pieces: list[int]) -> None:
        for chair in range(4):
            self.stage.visit(chair, self.t + 0.25 * chair, 1.5, -240j * 1j**chair, 0.1, -80j * 1j**chair)
        for piece in pieces:
            lie = self.stage.last(piece)
            chair = round(cmath.phase(lie.at * 1j) / (math.pi / 2)) % 4
            t = self.t + 0.25 * chair + 0.2
            self.stage.put(
                piece,
                Lie(t, lie.at * self.rng.uniform(0.15, 0.7), self.rng.uniform(0, 7), slides_until=t + 0.8),
            )
        self.t += 3.5
