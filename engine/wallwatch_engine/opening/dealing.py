"""The blocks and the last tiles. After a mistake, the turns are laid out again over what is really left."""

from collections.abc import Iterable, Sequence
from functools import cache

from wallwatch_engine.names import SEATS, Stack, seat_after
from wallwatch_engine.opening import walls
from wallwatch_engine.ring import before, each, first, line_from
from wallwatch_engine.table import (
    TOGETHER_S,
    Table,
    Turn,
    amend,
    changed,
    doubt,
    follow,
    mend,
    plus,
    report,
    restate,
    used,
)

BLOCK = 4
RULES = ("deal-turn", "deal-tiles", "east-jump")
_LAST_TILES = {
    "jump": (0b10001, 0b00010, 0b00100, 0b01000),  # PL; EMA 2.8
    "stack": (0b00011, 0b00100, 0b01000, 0b10000),  # HK d
    "east": (0b00001,),  # TL p6
}
"""By seat from East; read from the right, the next five tiles."""


@cache
def layout(blocks: int, last_tiles: str, east: str = "E") -> tuple[Turn, ...]:
    """A faultless deal: each seat in turn takes two stacks, round after round, and then its last tiles."""
    whole = [0b1111 << BLOCK * n for n in range(4 * blocks)]
    tiles = whole + [last << BLOCK * len(whole) for last in _LAST_TILES[last_tiles]]
    return tuple(Turn(seat_after(east, n), own, own.bit_count()) for n, own in enumerate(tiles))


def planned(plan: Iterable[Turn], seat: str | None = None) -> int:
    return sum(turn.tiles for turn in plan if seat is None or turn.seat == seat)


@cache
def _due(blocks: int, last_tiles: str, east: str) -> list[int]:
    return [planned(layout(blocks, last_tiles, east), seat) for seat in SEATS]


def is_rightful(s: Table, gap: Stack, by: str | None, slots: Sequence[str]) -> bool:
    """Whether a faultless deal from this gap would give these tiles to this seat, or to any one seat."""
    tiles = line_from(s.ring, gap).tiles(slots)
    plans = [layout(s.rules.blocks, last) for last in s.rules.last_tiles]
    return any(not tiles & ~planned(plan, seat) for plan in plans for seat in by or SEATS)


def begin(s: Table) -> Table:
    assert s.line
    plan = layout(s.rules.blocks, s.rules.last_tiles[0])
    grace = len(SEATS) * (s.line.direction < 0)
    s = changed(s, part="opening", plan=plan, left=s.line.whole, behind=0, held=(0, 0, 0, 0), east="E")
    return changed(s, lost=False, grace=grace, taker=None, veiled=walls.irregular(s), early_s=None)


def take(s: Table, by: str | None, tiles: int, t: float) -> Table:
    hidden = s.blind_since_take
    if hidden:
        s = changed(s, veiled=s.veiled | before(tiles << BLOCK + 1))
    if hidden and s.rules.last_tiles == ("east",) and len(s.plan) == 1:
        s = doubt(s, "replacement-unseen")  # bonus tiles may be replaced before East's last tile
    if by is None:
        s = doubt(s, "taker-unseen")
    else:
        s = changed(s, held=plus(s.held, by, tiles & ~s.held[SEATS.index(by)]))
    if s.lost:
        s = follow(s, tiles)
    elif not tiles & ~planned(s.plan, by):
        s = _as_planned(s, by, tiles, t)
    elif by and (settled := _settled(changed(s, left=s.left & ~tiles))) and not s.standing(*RULES):
        s = settled  # the other way of taking the last tiles
    elif by is None or _is_uncertain(s, tiles, hidden):
        s = lose_track(follow(s, tiles))
    else:
        s = _astray(s, by, tiles, t)
    return changed(s, taker=by, take_spells=s.spells, loose_head=s.lost)


def put_back(s: Table, tiles: int) -> Table:
    s = changed(s, held=tuple(own & ~tiles for own in s.held), left=s.left | tiles)
    if not s.lost and (settled := _settled(s)):
        return mend(settled, s.standing(*RULES))
    return changed(s, behind=s.behind | tiles, grace=len(SEATS))


def lose_track(s: Table) -> Table:
    return changed(doubt(s, "takes-unseen"), lost=True, plan=())


def lay_out(s: Table, plan: Sequence[Turn]) -> Table:
    """The same turns, from the head as it now is."""
    moved = dict(zip(each(planned(plan)), each(s.live), strict=False))
    turns = (turn._replace(tiles=sum(moved.get(tile, 0) for tile in each(turn.tiles))) for turn in plan)
    return changed(s, plan=tuple(turn for turn in turns if turn.tiles))


def count_hands(s: Table, t: float) -> Table:
    """East holds one tile more than the others (PL). A count that a mistake explains goes with it."""
    due = {seat: s.rules.hand + (seat == s.east) for seat in SEATS}
    unsure = s.lost or s.blind_since_take or s.veiled & planned(s.plan)
    if mistakes := s.standing(*RULES):
        if unsure or s.doubts & {"takes-unseen", "taker-unseen"}:
            return s
        counts = ((seat, own.bit_count(), due[seat]) for seat, own in zip(SEATS, s.held, strict=True))
        return amend(s, mistakes, add={"holds": tuple(count for count in counts if count[1] != count[2])})
    whole_block = any(turn.tiles.bit_count() == BLOCK for turn in s.plan)
    if s.plan and (unsure or whole_block or len(s.plan) > 2):
        return lose_track(s)
    explained = {found.seat for found in s.standing("replacement-count")}
    for seat, over in zip(SEATS, s.over, strict=True):
        if off := over * (seat not in explained) - planned(s.plan, seat).bit_count():
            s = report(s, "hand-size", seat, t, count=due[seat] + off, due=due[seat])
    return s


def _settled(s: Table, east: str | None = None) -> Table | None:
    """If every seat holds only its own tiles, the deal goes on as if it had been so all along."""
    east = east or s.east
    for last in s.rules.last_tiles:
        plan = layout(s.rules.blocks, last, east)
        if not any(own & ~due for own, due in zip(s.held, _due(s.rules.blocks, last, east), strict=True)):
            held = sum(s.held)
            front = max(first(held & turn.tiles) for turn in plan)
            turns = (Turn(seat, own & s.left, size, int(first(own) < front)) for seat, own, size, _ in plan)
            plan = tuple(turn for turn in turns if turn.tiles)
            s = changed(s, plan=plan, behind=0, grace=0, east=east, early_s=None)
            return s if plan else _finished(s)
    return None


def _finished(s: Table) -> Table:
    for last in s.rules.last_tiles:
        if s.held[SEATS.index(s.east)] == _due(s.rules.blocks, last, s.east)[SEATS.index(s.east)]:
            return used(s, "last_tiles", last)
    return s


def _is_uncertain(s: Table, tiles: int, hidden: bool) -> bool:
    """Whether something unseen, or already reported, may explain a take that is not as planned."""
    ahead = planned(turn for turn in s.plan if not turn.passes)
    nearby = tiles | tiles >> BLOCK | first(ahead, BLOCK + 2)
    return (
        s.gap == "guessed" or bool(hidden and not tiles & first(ahead)) or bool(nearby & walls.irregular(s))
    )


def _as_planned(s: Table, by: str | None, tiles: int, t: float) -> Table:
    """Harmless: a block lifted in parts, the jump in two motions, two seats reaching at once."""
    reach = max(n for n, turn in enumerate(s.plan) if turn.tiles & tiles)
    finishes, plan = not s.plan[reach].tiles & ~tiles, []
    for n, turn in enumerate(s.plan[: reach + 1]):
        is_whole = turn.tiles.bit_count() == turn.size
        if turn.tiles & tiles:
            if turn.passes and is_whole and s.early_s is not None:
                s = doubt(s, "order-unclear") if t - s.early_s > TOGETHER_S else s
            s = s if by else changed(s, veiled=s.veiled | turn.tiles)
        elif is_whole and not turn.passes:
            s = changed(s, early_s=t)
        if rest := turn.tiles & ~tiles:
            plan.append(Turn(turn.seat, rest, turn.size, turn.passes + (n < reach and finishes)))
    s = changed(
        s,
        plan=(*plan, *s.plan[reach + 1 :]),
        left=s.left & ~tiles,
        grace=max(0, s.grace - finishes),
        early_s=s.early_s if plan else None,
    )
    for turn in plan:
        if turn.size == BLOCK > turn.tiles.bit_count() and turn.passes > 1 and not turn.tiles & s.veiled:
            s = _left_short(s, turn, t)
            return changed(s, plan=tuple(x for x in s.plan if x is not turn), behind=s.behind | turn.tiles)
    return s if s.plan else _finished(s)


def _lifted(s: Table, turn: Turn, but: int = 0) -> int:
    """The part of this turn's tiles that has been taken."""
    got = s.held[SEATS.index(turn.seat)] & ~but & before(turn.tiles << BLOCK)
    return got & ~first(got, max(0, got.bit_count() - turn.size + turn.tiles.bit_count()))


def _left_short(s: Table, turn: Turn, t: float) -> Table:
    count = turn.size - turn.tiles.bit_count()
    got = _lifted(s, turn)
    return _blame(s, "deal-tiles", turn.seat, t, "size", got | turn.tiles, got, count=count, due=turn.size)


def _astray(s: Table, by: str, tiles: int, t: float) -> Table:
    """Names the mistake, and then follows the table."""
    is_behind = all(turn.passes for turn in s.plan if turn.seat == by)
    waiting = [x for x in s.plan if not x.passes or x.tiles & tiles or (is_behind and x.seat == by)]
    due, own = next(iter(waiting), None), next((turn for turn in waiting if turn.seat == by), None)
    size, done = tiles.bit_count(), [own]
    if due is None or not tiles & ~s.behind:
        s = changed(s, grace=len(SEATS))
    elif by == s.east and own and own.size == 2 and due.size < BLOCK and s.rules.last_tiles == ("jump",):
        s = _blame(s, "east-jump", by, t, "", own.tiles, tiles)
    elif due.seat == by:
        case, count = (
            "size" if size > due.tiles.bit_count() else "place",
            size + due.size - due.tiles.bit_count(),
        )
        s = _blame(
            s, "deal-tiles", by, t, case, due.tiles | _lifted(s, due, tiles), tiles, count=count, due=due.size
        )
    elif due.size == BLOCK > due.tiles.bit_count():
        s, done = _left_short(s, due, t), [own, due]
    elif by == s.taker and size < due.size:
        # More straight after its own block: one block too large, lifted in parts.
        block, done = s.held[SEATS.index(by)] & before(tiles) & ~before(first(tiles) >> BLOCK), []
        s = _blame(s, "deal-tiles", by, t, "size", block, block | tiles, count=BLOCK + size, due=BLOCK)
    else:
        # After an unseen taker, this may be the skipped seat catching up.
        blamed = None if s.taker is None and "taker-unseen" in s.doubts else by
        s = _blame(s, "deal-turn", blamed, t, "", due.tiles, tiles, due_seat=due.seat)
    if wrong_dealer := _wrong_dealer(changed(s, left=s.left & ~tiles), t):
        return wrong_dealer
    if passed := [turn for turn in s.plan if turn not in waiting]:
        s = changed(doubt(s, "takes-unseen"), behind=s.behind | planned(passed))
    s = (
        changed(s, left=s.left & ~tiles, behind=s.behind & ~tiles)
        if s.is_from_tail(tiles)
        else follow(s, tiles)
    )
    return lay_out(s, [turn._replace(passes=0) for turn in waiting if turn not in done])


def _blame(
    s: Table, rule: str, seat: str | None, t: float, case: str, expected: int, seen: int, **facts: object
) -> Table:
    """Unless it is the last mistake going on, a seat making up for its own, or last tiles that it shifted."""
    earlier = s.standing(*RULES)
    off_count = {found.seat for found in earlier if found.case == "size"}
    shifted = earlier and s.plan[0].size < BLOCK and first(planned(s.plan)).bit_length() % 2 == 0
    again = (rule, seat, s.slots(expected), s.slots(seen), "mended")
    if undone := [x for x in s.incidents if (x.rule, x.seat, x.expected, x.seen, x.status) == again]:
        s = amend(s, undone, status="open")
    elif not (s.grace or shifted or off_count & {seat, facts.get("due_seat")}):
        s = report(s, rule, seat, t, case, s.slots(expected), s.slots(seen), suspected=False, **facts)
    return changed(s, grace=len(SEATS))


def _wrong_dealer(s: Table, t: float) -> Table | None:
    """Another seat has taken the first block, and either threw first or has begun the second round."""
    dealer = next((seat for seat, own in zip(SEATS, s.held, strict=True) if own & 0b1111), s.east)
    threw = bool(s.throws) and s.throws[0].by == dealer
    if dealer == s.east or not (threw or sum(s.held) >> BLOCK * len(SEATS)):
        return None
    if not (settled := _settled(s, dealer)):
        return None
    earlier = s.standing("deal-turn", *["thrower"] * threw)
    return restate(settled, earlier, report(settled, "wrong-dealer", dealer, t, "seat"))
