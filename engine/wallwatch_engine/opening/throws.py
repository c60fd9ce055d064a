"""The throws: who made them, which of them count, and where they allow the wall to be broken."""

from collections.abc import Iterable, Sequence
from itertools import product

from wallwatch_engine import events as ev
from wallwatch_engine.names import Stack, selected_seat
from wallwatch_engine.rulesets import Wall
from wallwatch_engine.table import Table, Thrown, changed, mend, report


def throw(s: Table, event: ev.Throw) -> Table:
    dice, numbers = event.dice or (None,) * max(s.rules.dice), s.rules.dice
    by = event.by if s.rules.table == "manual" else None
    thrown = Thrown(by, dice + (None,) * (min(numbers) - len(dice)), s.spells, event.t)
    return _judge_throwers(changed(s, throws=(*s.throws, thrown)))


def void(s: Table) -> Table:
    return _judge_throwers(changed(s, throws=s.throws[:-1], judged=min(s.judged, len(s.throws[:-1]))))


def start_over(s: Table) -> Table:
    return _judge_throwers(changed(s, throws=(), judged=0, throws_spells=s.spells))


def totals(throw: Thrown) -> range:
    """Every total that fits what was read."""
    return range(sum(die or 1 for die in throw.dice), sum(die or 6 for die in throw.dice) + 1)


def is_read(throws: Iterable[Thrown]) -> bool:
    return all(None not in throw.dice for throw in throws)


def valid(s: Table) -> tuple[Thrown, ...]:
    """The throws that count: not one made again to mend a mistake, nor dice tossed aside after the break."""
    n, again = s.rules.throws[0], s.throws[s.judged :]
    if s.gap == "allowed" or len(again) < n <= s.judged:
        return s.throws[: s.judged]
    throws = again if len(again) >= n else s.throws
    if s.rules.table != "manual":
        return throws[-n:]  # a machine may roll while its walls rise
    if len(throws) > n and (wrong := _wrong(s, throws[:n])):
        for tried in (throws[-n:], throws[: n - 1] + throws[-1:]):
            if all(tried[0] is not each for each, _ in wrong) and not _wrong(s, tried):
                return tried
    return throws


def counted_walls(s: Table) -> tuple[tuple[Wall, ...], tuple[Wall, ...]]:
    """Those accepted, and those undecided."""
    rules = s.rules
    if not _may_be_dealer_throw(s):
        return rules.counted_walls, rules.undecided_walls
    if not rules.dealer_throw[0]:
        return rules.counted_walls, ("east",)
    return ("east", *(() if s.hand == 1 else rules.counted_walls)), ()


def gaps(s: Table, throws: Sequence[Thrown], walls: Iterable[Wall]) -> dict[Stack, str]:
    """The stacks that the gap may follow, each with the wall that is counted to reach it.

    The first total selects a seat; the sum is counted from a wall's right end (PL; CN 6.5(5); EMA 2.5).
    """
    found: dict[Stack, str] = {}
    opener = "E" if _may_be_dealer_throw(s) and s.rules.dealer_throw[0] else throws[0].by
    for wall, thrown in product(walls, product(*map(totals, throws))):
        # After a wrong thrower, the table may go by the one who threw or the one who should have.
        actual = throws[1].by if len(throws) > 1 else selected_seat(thrown[0], opener or "E")
        for owner in filter(None, (selected_seat(thrown[0]), actual) if wall == "thrower" else ("E", opener)):
            found.setdefault(s.ring.count(owner, sum(thrown)), owner)
    return found


def due(s: Table) -> dict[Stack, str]:
    throws, (accepted, undecided) = valid(s), counted_walls(s)
    return gaps(s, throws, accepted + undecided) if len(throws) == s.rules.throws[0] else {}


def doubts(s: Table) -> set[str]:
    throws, n = valid(s), s.rules.throws[0]
    found = set() if is_read(throws) else {"dice-unread"}
    if s.rules.table == "manual" and any(throw.by is None for throw in throws):
        found.add("thrower-unseen")
    if len(throws) < n or (out_of_turn(throws[:n]) != _wrong(s, throws[:n]) and s.spells > s.throws_spells):
        found.add("throws-unseen")
    return found


def out_of_turn(throws: Sequence[Thrown]) -> list[tuple[Thrown, str]]:
    """East throws, and then the seat selected (PL). Gives each throw by another, with the seat due."""
    opening, wrong = throws[0], []
    selected = [selected_seat(total) for total in totals(opening)]
    if opening.by not in ("E", None):
        wrong.append((opening, "E"))
        # The table may have counted from the one who threw, or East may be starting again.
        selected += ["E", *(selected_seat(total, opening.by or "E") for total in totals(opening))]
    if len(throws) > 1 and throws[1].by not in (None, *selected):
        wrong.append((throws[1], selected[0]))
    return wrong


def _may_be_dealer_throw(s: Table) -> bool:
    return True in s.rules.dealer_throw and s.hand in (1, None)


def _wrong(s: Table, throws: Sequence[Thrown]) -> list[tuple[Thrown, str]]:
    """Those out of turn that no hidden throw could excuse. Anyone may have thrown to choose the dealer."""
    wrong = [] if _may_be_dealer_throw(s) else out_of_turn(throws)
    since = s.throws_spells if wrong and wrong[0][0] is throws[0] else throws[0].spells
    return [(throw, seat) for throw, seat in wrong if throw.spells == since]


def _judge_throwers(s: Table) -> Table:
    # Of two throws, a lone one by another seat proves nothing yet: East's may have been missed.
    throws, standing = valid(s)[: s.rules.throws[0]], s.standing("thrower")
    wrong = _wrong(s, throws) if len(throws) == s.rules.throws[0] else []
    blamed = [(throw.by, throw.t) for throw, _ in wrong]
    s = mend(s, [found for found in standing if (found.seat, found.time_s) not in blamed])
    for throw, seat in wrong:
        if all((found.seat, found.time_s) != (throw.by, throw.t) for found in standing):
            s = report(
                s, "thrower", throw.by, throw.t, "first" if throw is throws[0] else "second", due_seat=seat
            )
    return s
