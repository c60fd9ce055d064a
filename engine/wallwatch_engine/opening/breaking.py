"""The break: where the gap is, seen or shown by the first take, and whether the dice allow it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from wallwatch_engine import events as ev
from wallwatch_engine.names import SEATS, Stack, selected_seat
from wallwatch_engine.opening import throws as dice
from wallwatch_engine.opening import walls
from wallwatch_engine.opening.dealing import BLOCK, is_rightful
from wallwatch_engine.ring import line_from
from wallwatch_engine.table import Table, Thrown, changed, mend, report, restate, used

RULES = ("throw-count", "break-position", "deal-direction")


def open_gap(s: Table, event: ev.Break) -> Table:
    if event.wall is None or event.after is None:
        throws = dice.valid(s)
        return changed(close_gap(s), gap="unsure", throws=throws, judged=len(throws))
    gap = s.ring.count(event.wall, event.after)
    if sets_dead_wall_apart(s, gap) or (s.gap == "allowed" and gap == s.opened):
        return s
    return judge(changed(s, opened=gap, take_spells=s.spells), gap, event.t)


def sets_dead_wall_apart(s: Table, gap: Stack) -> bool:
    right = [s.opened] if s.gap == "allowed" and s.opened else list(dice.due(s))
    return gap not in right and s.ring.step(gap, s.rules.dead_stacks) in right


def close_gap(s: Table) -> Table:
    return changed(s, opened=None, line=None, gap="none", gap_doubt=None, counted_wall=None)


def first_take(s: Table, by: str | None, slots: Sequence[str], t: float) -> Table:
    """Settles the gap and the direction, from as much of the first block as has been taken."""
    opened, due = s.opened, dice.due(changed(s, gap="none"))
    starts = sorted((gap for gap in due if _adjoin(s, slots, gap)), key=lambda gap: gap != _before(s, slots))
    if opened is None:
        return _without_a_gap(s, by, slots, t, due, starts)
    stays = changed(s, line=line_from(s.ring, opened))
    if _adjoin(s, slots, opened):
        return mend(stays, s.standing("deal-direction"))
    beyond_dead_wall = s.ring.step(opened, s.rules.dead_stacks)
    is_unchecked = s.gap == "unsure" or not dice.is_read(dice.valid(s))
    if is_unchecked and not s.blind_since_take and _adjoin(s, slots, beyond_dead_wall):
        return judge(changed(s, opened=beyond_dead_wall), beyond_dead_wall, t)
    if by != "E" and is_rightful(s, opened, by, slots):
        return stays
    if starts and s.gap != "allowed":
        return judge(s, starts[0], t)
    if s.blind_since_take:
        return stays
    if _adjoin(s, slots, opened, -1, BLOCK + 2):
        return _backward(stays, opened, by, slots, t)
    if starts:
        return changed(judge(s, starts[0], t), gap_doubt="break-unseen")
    return judge(s, _before(s, slots), t) if s.standing("break-position") else stays


def second_take(s: Table, by: str | None, block: Sequence[str], slots: Sequence[str], t: float) -> Table:
    """With no gap in sight, only the second block shows which way the table is dealing."""
    if s.line and not s.opened and s.gap == "wrong" and _adjoin(s, slots, s.line.gap, -1, 2 * BLOCK):
        gap = s.ring.step(s.line.gap, (len(block) + 1) // 2)
        if gap in dice.due(s):
            return _backward(s, gap, by, block, t)
        return changed(s, line=line_from(s.ring, gap, -1))
    return s


def judge(s: Table, gap: Stack, t: float) -> Table:
    """A gap that is moved and is still wrong is the same incident."""
    s = changed(s, gap="unsure", gap_doubt=None, counted_wall=None, line=line_from(s.ring, gap))
    throws, earlier = dice.valid(s), s.standing(*RULES)
    s = changed(s, throws=throws, judged=len(throws))
    if len(throws) == s.rules.throws[0]:
        now = _judge_position(s, throws, gap, t)
    else:
        now = _judge_count(s, throws, gap, t) if throws else s
    if len(now.incidents) > len(s.incidents):
        if now.incidents[-1].case == "many" and not dice.out_of_turn(throws[-s.rules.throws[0] :]):
            earlier += s.standing("thrower")  # East threw twice before the right seat did
        now = changed(restate(s, earlier, now), gap="wrong")
    else:
        now = mend(now, earlier)
    if (
        throws
        and throws[0].by not in ("E", None)
        and not s.standing("thrower")
        and s.spells == s.throws_spells
    ):
        is_lone = len(throws) < s.rules.throws[0]
        if now.gap == "wrong" if is_lone else now.gap == "allowed" and now.counted_wall not in ("E", None):
            now = report(now, "thrower", throws[0].by, throws[0].t, "first", due_seat="E")
    return now


def _without_a_gap(
    s: Table, by: str | None, slots: Sequence[str], t: float, due: Iterable[Stack], starts: list[Stack]
) -> Table:
    hidden = s.spells > (s.throws[-1].spells if s.throws else s.throws_spells)
    # After a blind spell, or by another seat than East, this may not be the first take at all.
    later = [gap for gap in due if gap not in starts and is_rightful(s, gap, by, slots)]
    later = later if hidden or by != "E" else []
    is_joined_late = hidden and by not in ("E", None)
    if starts and not is_joined_late and not (later and (hidden or by is not None)):
        return judge(s, starts[0], t)
    if not later and not hidden and (by == "E" or s.throws):
        return judge(s, _before(s, slots), t)
    s = changed(s, gap="unsure", gap_doubt="break-unseen", line=None)
    # The dice may have been thrown again in a blind spell.
    if len(later) == 1 and len(slots) >= BLOCK and not hidden and not (starts and by in ("E", None)):
        return changed(s, line=line_from(s.ring, later[0])) if dice.is_read(s.throws) else s
    return changed(s, gap="guessed", line=line_from(s.ring, _before(s, slots))) if by == "E" else s


def _backward(s: Table, gap: Stack, by: str | None, slots: Sequence[str], t: float) -> Table:
    """The deal starts left of the gap and uses the wall clockwise (PL)."""
    earlier = s.standing(*RULES)
    if not (s.opened and s.gap == "wrong"):
        head = line_from(s.ring, gap).slots(2**BLOCK - 1)
        s = restate(s, earlier, report(s, "deal-direction", by, t, "", head, slots))
    return changed(s, line=line_from(s.ring, gap, -1), counted_wall=dice.due(s).get(gap, s.counted_wall))


def _adjoin(s: Table, slots: Sequence[str], gap: Stack, direction: int = 1, reach: int = BLOCK) -> bool:
    return line_from(s.ring, gap, direction).tiles(slots) < 1 << reach


def _before(s: Table, slots: Sequence[str]) -> Stack:
    return s.ring.step(s.ring.first_of(slots), -1)


def _judge_count(s: Table, throws: Sequence[Thrown], gap: Stack, t: float) -> Table:
    """Two throws in MCR (PL); one elsewhere (EMA 2.5; HK b; TL p5)."""
    n, total = s.rules.throws[0], dice.totals(throws[0])[0]
    if not dice.is_read(throws) or s.spells > s.throws_spells:
        return changed(s, gap_doubt="throws-unseen")
    if len(throws) in s.rules.throws and gap in dice.gaps(s, throws, s.rules.counted_walls):
        return changed(s, gap_doubt="throws-unchosen")
    if len(throws) > n:
        return report(s, "throw-count", None, t, "many", seen=[gap], count=len(throws), due=n)
    if wall := next((wall for wall in SEATS if s.ring.count(wall, total) == gap), None):
        s = changed(s, counted_wall=wall)
        return report(s, "throw-count", None, t, "one", seen=[gap], due_seat=selected_seat(total))
    return changed(s, gap_doubt="throws-unseen")


def _judge_position(s: Table, throws: Sequence[Thrown], gap: Stack, t: float) -> Table:
    (accepted, undecided), read = dice.counted_walls(s), dice.is_read(throws)
    due, other = dice.gaps(s, throws, accepted), dice.gaps(s, throws, undecided)
    if gap in due or gap in other:
        unchosen = "first-throw-unchosen" if len(s.rules.dealer_throw) > 1 else "wall-unchosen"
        s = changed(s, gap="allowed", gap_doubt=None if gap in due else unchosen)
        return changed(used(s, "dice", len(throws[0].dice)), counted_wall=(other | due)[gap]) if read else s
    if s.spells > throws[0].spells or "throws-unseen" in dice.doubts(s):
        return changed(s, gap_doubt="throws-unseen")
    third_die = [replace(each, dice=(*each.dice, None)[: max(s.rules.dice)]) for each in throws]
    if not any(die for each in throws for die in each.dice) or gap in dice.gaps(s, third_die, accepted):
        return changed(s, gap_doubt="dice-unread")
    places = sorted(other | due, key=lambda stack: abs(s.ring.distance(gap, stack)))
    off, wall = abs(s.ring.distance(gap, places[0])), (other | due)[places[0]]
    reaches_its_end = places[0].wall != wall or places[0].number > s.rules.stacks - walls.MISCOUNT
    if not walls.is_counted(s, wall) and reaches_its_end and off <= walls.MISCOUNT:
        return changed(s, gap_doubt="break-unseen")
    if not read:
        return report(s, "break-position", None, t, "unread", seen=[gap])
    totals = tuple(dice.totals(each)[0] for each in throws)
    counted = next((wall for wall in SEATS if s.ring.count(wall, sum(totals)) == gap), None)
    # A small miscount shows which reading the table meant.
    places = places if off <= walls.MISCOUNT else [*due, *(stack for stack in other if stack not in due)]
    facts = {"counted": counted, "due_wall": (other | due)[places[0]]} if counted else {}
    s, case = changed(s, counted_wall=counted), "wall" if counted else ""
    return report(s, "break-position", None, t, case, places, [gap], suspected=False, totals=totals, **facts)
