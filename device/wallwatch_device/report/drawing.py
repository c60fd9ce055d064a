"""Where everything lies in the drawing of a deal, and at which steps of the timeline it shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from wallwatch_device.report.timeline import Step
from wallwatch_engine import DealReport, DueBreak
from wallwatch_engine import events as ev
from wallwatch_engine.names import SEATS, SIDES, Stack, stack_of
from wallwatch_engine.ring import Ring

# Distances from the middle of the table, in a picture 680 wide.
_HALF_WALL = 216
_COUNT, _UPPER, _LOWER, _NUMBERS, _NAME = 208, 238, 264, 288, 324
_DEPTH = _LOWER - _UPPER
_PIPS = {1: "4", 2: "26", 3: "246", 4: "0268", 5: "02468", 6: "023568"}
"""Places in a grid of three by three."""


class Point(NamedTuple):
    x: float
    y: float


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Span(NamedTuple):
    """The steps at which something shows: from `first`, and before `until`."""

    first: int
    until: int


@dataclass(frozen=True)
class Tile:
    slot: str
    box: Box
    at: Point
    history: list[tuple[int, str]]
    """Each step that moves it, and its state then: the taker (with " drawn" in play), or "" in the wall."""


@dataclass(frozen=True)
class Seam:
    """A place between two stacks."""

    kind: str
    stack: Stack
    at: Point
    angle: int
    span: Span


@dataclass(frozen=True)
class Count:
    line: list[Point]
    total: int
    at: Point
    span: Span
    is_used: bool


@dataclass(frozen=True)
class Throw:
    by: str | None
    pips: list[list[Point] | None]
    total: int | None
    span: Span


@dataclass(frozen=True)
class Drawing:
    names: list[tuple[str, Point, int]]
    numbers: list[tuple[int, Point]]
    tiles: list[Tile]
    marks: list[tuple[str, Box, Span]]
    """Outlines of "wrong" and "due" tiles."""
    seams: list[Seam]
    counts: list[Count]
    throws: list[Throw]


class _Table:
    """The walls as they lie in the picture; East is at the bottom if its side is not known."""

    def __init__(self, deal: DealReport) -> None:
        self.ring = Ring.of(deal.stacks, usual=18)
        self._east = SIDES.index(deal.east or "bottom")
        self._pitch = 2 * _HALF_WALL / max(self.ring.lengths)

    def turns(self, seat: str) -> int:
        return (self._east + SEATS.index(seat)) % 4

    def point(self, seat: str, stacks: float, out: float) -> Point:
        """So many stacks from the right end of a seat's wall, and so far from the middle."""
        x, y = (self.ring.length(seat) / 2 - stacks) * self._pitch, out
        for _ in range(self.turns(seat)):
            x, y = y, -x
        return Point(round(x, 1), round(y, 1))

    def centre(self, slot: str) -> Point:
        wall, number = stack_of(slot)
        return self.point(wall, number - 0.5, _UPPER if slot.endswith("U") else _LOWER)

    def box(self, slot: str) -> Box:
        x, y = self.centre(slot)
        width, height = (_DEPTH, self._pitch) if self.turns(slot[0]) % 2 else (self._pitch, _DEPTH)
        return Box(*(round(value, 1) for value in (x - width / 2, y - height / 2, width, height)))

    def seam(self, kind: str, stack: Stack, span: Span) -> Seam:
        at = self.point(stack.wall, stack.number, (_UPPER + _LOWER) / 2)
        return Seam(kind, stack, at, -90 * self.turns(stack.wall), span)


def draw(deal: DealReport, steps: list[Step]) -> Drawing:
    table = _Table(deal)
    slots = [f"{stack}{layer}" for stack in table.ring.stacks for layer in "UL"]
    histories = _histories(steps)
    throws = _throws(deal, steps)
    counted = Span(throws[-1].span.first if throws else 0, len(steps))
    return Drawing(
        names=[
            (seat, table.point(seat, table.ring.length(seat) / 2, _NAME), (0, -90, 0, 90)[table.turns(seat)])
            for seat in SEATS
        ],
        numbers=[(n, table.point(wall, n - 0.5, _NUMBERS)) for wall, n in table.ring.stacks],
        tiles=[Tile(slot, table.box(slot), table.centre(slot), histories.get(slot, [])) for slot in slots],
        marks=[(kind, table.box(slot), span) for kind, slot, span in _marks(deal, steps) if slot in slots],
        seams=[
            *(table.seam("due", Stack(due.wall, due.after), counted) for due in deal.due),
            *(table.seam("made", gap, span) for gap, span in _gaps(deal, steps) if gap in table.ring.stacks),
        ],
        counts=[_count(table, deal, due, counted) for due in deal.due],
        throws=throws,
    )


def _histories(steps: list[Step]) -> dict[str, list[tuple[int, str]]]:
    histories: dict[str, list[tuple[int, str]]] = {}
    in_play = False
    for n, step in enumerate(steps):
        event = step.event
        in_play |= isinstance(event, ev.Discard)
        if isinstance(event, ev.Take | ev.Return):
            state = (event.by or "unknown") + (" drawn" if in_play else "")
            for slot in event.tiles:
                histories.setdefault(slot, []).append((n, state if isinstance(event, ev.Take) else ""))
    return histories


def _throws(deal: DealReport, steps: list[Step]) -> list[Throw]:
    """Those that count, each from the latest step that could have shown it."""
    made = [(n, step.event) for n, step in enumerate(steps) if isinstance(step.event, ev.Throw)]
    throws: list[Throw] = []
    for dice in reversed(deal.dice[-3:]):
        alike = [
            (n, event)
            for n, event in made
            if dice == (event.dice or (None,) * len(dice))
            or any(tuple(r.get("dice") or ()) == dice for r in event.alternatives)
        ]
        first, event = (alike or made or [(0, ev.Throw(0))])[-1]
        made = [(n, event) for n, event in made if n < first]
        pips = [[Point(int(p) % 3 - 1, int(p) // 3 - 1) for p in _PIPS[die]] if die else None for die in dice]
        total = None if None in dice else sum(filter(None, dice))
        throws.insert(0, Throw(event.by, pips, total, Span(first, len(steps))))
    return throws


def _gaps(deal: DealReport, steps: list[Step]) -> Iterator[tuple[Stack, Span]]:
    """Each gap until it was moved; the last is where the wall was really broken."""
    gaps = [
        (n, Stack(event.wall, event.after))
        for n, step in enumerate(steps)
        if isinstance(event := step.event, ev.Break) and event.wall and event.after
    ]
    if deal.break_ and (not gaps or gaps[-1][1] != (deal.break_.wall, deal.break_.after)):
        first_take = next(
            (n for n, step in enumerate(steps) if isinstance(step.event, ev.Take)), len(steps) - 1
        )
        gaps.append((first_take, Stack(deal.break_.wall, deal.break_.after)))
    for (first, gap), until in zip(gaps, [*(n for n, _ in gaps[1:]), len(steps)], strict=False):
        yield gap, Span(first, until)


def _count(table: _Table, deal: DealReport, due: DueBreak, span: Span) -> Count:
    ring, total = table.ring, sum(die or 0 for dice in deal.dice for die in dice)
    stacks = [ring.count(due.counted_wall, n + 1) for n in range(total)]
    # Two counts can share a wall, so each keeps its own lane.
    out = _COUNT - 9 * (deal.due.index(due) % 2)
    line = [table.point(wall, along, out) for wall, n in stacks for along in (n - 0.7, n - 0.3)]
    ends = (Point(max(-out, min(out, x)), max(-out, min(out, y))) for x, y in line)
    along = max(1.6, min(due.after - 0.5, ring.length(due.wall) - 1.6))
    is_used = deal.break_ is None or due == min(deal.due, key=lambda other: _miss(ring, deal, other))
    return Count(list(ends), total, table.point(due.wall, along, out - 18), span, is_used)


def _miss(ring: Ring, deal: DealReport, due: DueBreak) -> int:
    made = deal.break_ or due
    return abs(ring.distance(Stack(made.wall, made.after), Stack(due.wall, due.after)))


def _marks(deal: DealReport, steps: list[Step]) -> Iterator[tuple[str, str, Span]]:
    for n, step in enumerate(steps):
        for finding in step.findings:
            if finding.rule in ("break-position", "throw-count"):
                continue  # their places are gaps
            span = Span(n, n + 1 if finding.resolved else len(steps))
            seen = [
                s for name in finding.seen for s in ([name] if name[-1] in "UL" else [name + "U", name + "L"])
            ]
            if finding.rule == "wall-length" and finding.seat:
                seen = [
                    f"{finding.seat}{n + 1}{layer}"
                    for n in range(deal.stacks[finding.seat])
                    for layer in "UL"
                ]
            yield from (("due", slot, span) for slot in finding.expected if slot not in seen)
            # Out of turn, the tiles are the right ones and the taker is wrong.
            right = () if set(seen) <= set(finding.expected) else finding.expected
            yield from (("wrong", slot, span) for slot in seen if slot not in right)
