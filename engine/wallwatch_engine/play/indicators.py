"""Riichi's indicators: one for the hand, and one more for each kong (EMA 2.7, 3.3.5)."""

from wallwatch_engine import events as ev
from wallwatch_engine.play import faces
from wallwatch_engine.table import Kind, Table, changed, doubt, mend, report, used

MOST = 5


def places(s: Table) -> tuple[str, ...]:
    """The upper tile of the third stack from the gap, and then each next one away from it."""
    if not s.line or not s.rules.indicators:
        return ()
    size = s.line.whole.bit_length()
    return tuple(s.slots(1 << size - 6 - 2 * n)[0] for n in range(MOST))


def due(s: Table) -> str | None:
    """The next one, if the hand or a kong is owed it. After a wrong one, the table goes on from there."""
    waiting = (place for place in places(s)[len(s.turned) :] if place not in s.turned)
    return next(waiting, None) if len(s.turned) <= s.kongs else None


def turn(s: Table, event: ev.Indicator) -> Table:
    if (event.slot and event.slot in s.turned) or len(s.turned) > 2 * MOST:
        return s
    # A tile whose place was not seen may be one that has been counted.
    s = faces.show(s, [event.face] * (None not in (event.slot, *s.turned)), event.t)
    s = changed(s, turned=(*s.turned, event.slot))
    s = doubt(s, "indicator-unseen") if not event.slot and not s.counted else s
    return _judge_moment(_judge_place(s, event.t), event.t) if s.line and not s.adrift else s


def dealing_begins(s: Table, t: float) -> Table:
    """With no gap in sight, only now can one that was turned be judged."""
    if s.turned:
        return _judge_place(s, t) if not s.standing("indicator") else s
    return _overdue(s, t) if s.rules.indicators and "after" not in s.rules.first_indicator else s


def replacement(s: Table, t: float) -> Table:
    return _overdue(s, t) if s.rules.kong_indicator == ("before",) and len(s.turned) <= s.kongs else s


def discard(s: Table, t: float) -> Table:
    """The first is due by East's discard, and a kong's by the next seat's."""
    if not s.rules.indicators or (s.rules.table == "dealing" and not s.turned):
        return s
    if not s.turned and not s.turns and (s.spells or not s.complete):
        s = doubt(s, "indicator-unseen")
    if len(s.turned) <= (s.old_kongs if "after" in s.rules.kong_indicator else s.kongs):
        s = _overdue(s, t)
    return changed(s, old_kongs=s.kongs)


def _overdue(s: Table, t: float) -> Table:
    if s.spells or not s.complete or not places(s) or s.standing("indicator") or len(s.turned) >= MOST:
        return s
    return report(s, "indicator", None, t, "overdue", [places(s)[len(s.turned)]])


def _judge_place(s: Table, t: float) -> Table:
    slot, standing = s.turned[-1], s.standing("indicator")
    if standing:
        right = [found for found in standing if slot in found.expected]
        wrong = [seen for found in right for seen in found.seen]
        return changed(mend(s, right), turned=tuple(each for each in s.turned if each not in wrong))
    allowed = places(s)[: 1 + s.kongs]
    # Only the first take tells an unchecked gap from the one that sets the dead wall apart.
    if slot is None or slot in allowed or s.gap == "guessed" or (s.gap == "unsure" and s.part == "setup"):
        return s
    if s.line and s.line.direction < 0:
        return s  # the dealing has run into the dead wall, which is one incident
    may_be_dealt = s.blind_since_take or (s.part != "setup" and not s.plan)
    may_follow_a_kong = s.blind_since_dealing or (not s.complete and (s.counted or len(s.turned) > 1))
    if slot in places(s) and may_be_dealt and may_follow_a_kong:
        return s if s.counted else doubt(s, "indicator-unseen")
    missing = [place for place in allowed if place not in s.turned][:1]
    return report(s, "indicator", None, t, "" if missing else "extra", missing, [slot])


def _judge_moment(s: Table, t: float) -> Table:
    """Books differ: before or after the deal; before the replacement, the discard, or neither."""
    if len(s.turned) == 1:
        setting, reading = "first_indicator", "before" if s.part == "setup" or s.plan else "after"
        too_soon = reading not in s.rules.first_indicator and reading == "before"
    else:
        owed = any(claim.kind == Kind.KONG for claim in s.claims)
        setting, reading = (
            "kong_indicator",
            "before" if owed else "between" if s.kongs > s.old_kongs else "after",
        )
        is_open = bool(s.melds) and s.melds[-1].is_open
        too_soon = is_open and s.rules.kong_indicator == ("after",) != (reading,)
    if (
        too_soon
        and s.complete
        and not s.spells
        and not s.standing("indicator")
        and s.rules.table != "dealing"
    ):
        return report(s, "indicator", None, t, "early", seen=filter(None, s.turned[-1:]))
    return used(s, setting, reading) if s.rules.table != "dealing" or len(s.turned) > 1 else s
