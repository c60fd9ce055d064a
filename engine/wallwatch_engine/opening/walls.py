"""The shuffle and the walls."""

from wallwatch_engine import events as ev
from wallwatch_engine.names import SEATS, stack_of
from wallwatch_engine.ring import Ring
from wallwatch_engine.table import Table, changed, doubt, mend, report, restate

MISCOUNT = 2
"""How many stacks an uncounted wall may plausibly be off by."""
RAISED_STACKS = 42
"""What a table that deals leaves in its walls (AU)."""


def shuffle(s: Table, event: ev.Shuffle) -> Table:
    shufflers = s.shufflers.union(event.by or [None])
    s = mend(s, s.standing("face-up-tile", *["shuffle"] * shufflers.issuperset(SEATS)))
    return changed(s, shufflers=shufflers, turned_up=False, counts=None, in_use=False, walls_spells=s.spells)


def face_up(s: Table, event: ev.FaceUp) -> Table:
    """A tile that shows in the shuffle is harmless if the tiles are mixed again."""
    if event.slot is None and s.counts is None:
        return changed(s, turned_up=True, walls_spells=s.spells)
    seen = (event.slot,) if event.slot else ()
    if any(found.seen == seen and found.rule == "face-up-tile" and found.stands for found in s.incidents):
        return s
    case = "broken" if s.line or s.taken else "" if event.slot else "shuffling"
    return report(s, "face-up-tile", None, event.t, case, seen=seen)


def count(s: Table, event: ev.Walls) -> tuple[Table, bool]:
    """Takes a count or a recount, and says whether it differs from the one before."""
    before = dict(zip(SEATS, s.counts or [None] * 4, strict=True))
    counts = {seat: event.stacks.get(seat) for seat in SEATS}
    heights = {stack: height for stack, height in (event.heights or {}).items() if height != 2}
    if s.counts:
        s = mend(
            s, [found for found in s.standing("face-up-tile") if found.seen and counts[found.seen[0][0]]]
        )
    # What a recount cannot see, it does not mend.
    faulty = {found.seat for found in s.standing("wall-length")}
    for stack, height in s.heights if s.standing("wall-shape") else ():
        if not counts[stack[0]] or heights.get(stack, 2) is None:
            heights[stack] = height
    differs = s.counts is not None and (
        any(n and before[seat] and n != before[seat] for seat, n in counts.items())
        or heights != dict(s.heights)
        or (event.square is False) != (s.square is False)
    )
    in_use = s.in_use and not differs
    counts = {seat: n or (before[seat] if in_use or seat in faulty else None) for seat, n in counts.items()}
    s = changed(
        _judge_shuffle(s, event.t),
        counts=tuple(counts.values()),
        ring=Ring.of(counts, s.rules.stacks),
        heights=tuple(heights.items()),
        square=event.square,
        in_use=in_use,
        walls_spells=s.spells,
        doubts=s.doubts - {"walls-uncounted"},
    )
    if event.photograph:
        s = changed(doubt(s, "walls-only"), in_use=True)
    return _judge(s, event.t), differs


def use(s: Table, t: float) -> Table:
    """The walls may be mended freely until the first throw."""
    if s.in_use:
        return s
    judged = _judge(changed(_judge_shuffle(s, t), in_use=True), t)
    if s.spells > s.walls_spells and len(judged.incidents) > len(s.incidents):
        return doubt(changed(judged, incidents=s.incidents), "walls-uncounted")  # perhaps mended unseen
    return judged


def doubts(s: Table) -> set[str]:
    if s.counts is None:
        return {"walls-unseen"}
    return {"walls-uncounted"} if None in s.counts or None in dict(s.heights).values() else set()


def is_counted(s: Table, wall: str) -> bool:
    return bool(s.counts and s.counts[SEATS.index(wall)]) and "walls-uncounted" not in s.doubts


def irregular(s: Table) -> int:
    """The tiles of stacks that are not two high, or may not exist, so that no order can be expected."""
    if not s.line or not (s.heights or doubts(s) or "walls-uncounted" in s.doubts):
        return 0
    near_the_end, odd = s.rules.stacks - MISCOUNT, {stack_of(stack) for stack, _ in s.heights}
    odd |= {stack for stack in s.ring.stacks if stack.number > near_the_end and not is_counted(s, stack.wall)}
    return s.line.tiles(f"{stack}{layer}" for stack in odd for layer in "UL")


def uncharted(s: Table) -> int:
    """Those, and the first tiles of an uncounted wall, before which others may stand."""
    starts = (f"{wall}{n + 1}L" for wall in SEATS for n in range(MISCOUNT) if not is_counted(s, wall))
    odd = irregular(s)
    return odd | s.line.tiles(starts) if s.line and odd else odd


def _judge_shuffle(s: Table, t: float) -> Table:
    """All four mix the tiles, face down (PL). A machine does it for them."""
    if s.rules.table == "manual" and s.spells == s.walls_spells:
        idle = tuple(seat for seat in SEATS if seat not in s.shufflers)
        if s.shufflers and idle and None not in s.shufflers and not s.spells and not s.standing("shuffle"):
            s = report(s, "shuffle", idle[0] if len(idle) == 1 else None, t, seats=idle)
        if s.turned_up:
            s = report(s, "face-up-tile", None, t, "shuffling")
    return changed(s, shufflers=frozenset(), turned_up=False)


def _judge(s: Table, t: float) -> Table:
    """Four equal walls, two high, pushed into a square, hold the whole set (PL; EMA 2.4; HK a; TL p4)."""
    if s.counts is None:
        return s
    usual, deals = s.rules.stacks, s.rules.table == "dealing"
    odd = {stack: height for stack, height in s.heights if height is not None}
    tiles = 2 * len(s.ring.stacks) + sum(height - 2 for height in odd.values())
    tiles += (8 * usual - 2 * RAISED_STACKS) * deals
    for seat, stacks in zip(SEATS, s.counts, strict=True):
        wrong = stacks not in (None, usual) and not deals
        now = report(s, "wall-length", seat, t, count=stacks, due=usual) if wrong else s
        s = _restated(s, now, "wall-length", seat) if stacks else s
    owner, case = (next(iter(odd))[0], "height") if odd else (None, "square")
    now = report(s, "wall-shape", owner, t, case, seen=odd) if odd or s.square is False else s
    s = _restated(s, now, "wall-shape")
    if doubts(s) or "walls-only" in s.doubts:
        return s
    now = report(s, "set-incomplete", None, t, count=tiles, due=8 * usual) if tiles != 8 * usual else s
    return _restated(s, now, "set-incomplete")


def _restated(s: Table, now: Table, rule: str, seat: str | None = None) -> Table:
    earlier = [found for found in s.standing(rule) if seat in (None, found.seat)]
    if now is s:
        return mend(s, earlier)
    return restate(s, earlier, now) if earlier or s.in_use else s
