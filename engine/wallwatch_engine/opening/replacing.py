"""The opening replacements, between the last tiles and East's first discard."""

from wallwatch_engine.names import SEATS, turns_between
from wallwatch_engine.table import (
    Claim,
    Kind,
    Table,
    changed,
    doubt,
    follow,
    mend,
    plus,
    report,
    unseen,
    used,
)

AFTERTHOUGHT_S = 3.0
"""A bonus tile laid down this soon after a draw from the tail is what the draw was for."""
MELD = 3


def claims_of(s: Table, seat: str | None) -> list[Claim]:
    """In the order in which a replacement pays for them."""
    own = (claim for claim in s.claims if seat is None or claim.seat in (seat, None))
    return sorted(own, key=lambda claim: (claim.seat is None, not claim.sure, claim.kind))


def without(claims: tuple[Claim, ...], paid: list[Claim]) -> tuple[Claim, ...]:
    rest = list(claims)
    for claim in paid:
        rest.remove(claim)
    return tuple(rest)


def waiting(s: Table) -> list[Claim]:
    """The claims that must be met, in their order: East's first (CN 6.5(6); HK e; TL p6)."""
    owed = (claim for claim in s.claims if claim.seat and claim.kind != Kind.ORDINARY)
    waits = "at-once" not in s.rules.bonus_chain
    return sorted(owed, key=lambda claim: (claim.chained and waits, turns_between(s.east, claim.seat or "E")))


def lay_down(s: Table, seat: str | None, kind: Kind, t: float) -> Table:
    s = doubt(s, "replacement-unseen") if seat is None else s
    s = doubt(s, "face-unread") if kind == Kind.UNREAD else s
    just_drawn = [found for found in s.standing("replacement-count") if found.seat == seat]
    is_afterthought = just_drawn and t - just_drawn[-1].time_s <= AFTERTHOUGHT_S
    if seat and is_afterthought and s.over[SEATS.index(seat)] and kind != Kind.ORDINARY:
        return _one_fewer(s, seat)
    claim = Claim(seat, kind, seat is not None, seat in s.replacers or s.blind_since_take)
    return changed(s, claims=(*s.claims[-15:], claim))


def kong(s: Table, seat: str | None, kind: Kind, t: float) -> Table:
    """A kong, and any bonus tile that it brings, keeps to no order."""
    return lay_down(_laid_open(s, seat), seat, kind, t)


def draw(s: Table, by: str | None, tiles: int, t: float) -> Table:
    claims, count = claims_of(s, by), tiles.bit_count()
    paid = claims[:count]
    if by is None:
        return unseen(changed(doubt(follow(s, tiles), "replacement-unseen"), claims=without(s.claims, paid)))
    if tiles & ~s.replacements(max(count, sum(claim.sure for claim in claims))) and paid:
        s = _judge_place(s, by, tiles, t, paid)
    elif paid:
        s = _judge_order(s, by, tiles, t, paid[0])
    if len(paid) < count:
        s = _judge_extra(s, by, tiles, t, count - len(paid))
    s = changed(follow(s, tiles), claims=without(s.claims, paid), replacers=s.replacers | {by})
    if ordinary := [claim for claim in paid if claim.kind == Kind.ORDINARY]:
        if ordinary[0].sure and sum(claim.kind == Kind.ORDINARY for claim in claims) < MELD:
            return report(s, "not-a-bonus", by, t)  # NA 5
        return _laid_open(doubt(s, "replacement-unseen"), by)
    return s


def put_back(s: Table, seat: str | None, tiles: int) -> Table:
    """Whichever tile goes back, it is the one too many; if there was none, a replacement is owed again."""
    s = changed(s, left=s.left | tiles)
    for _ in range(tiles.bit_count()):
        if seat and s.over[SEATS.index(seat)]:
            s = _one_fewer(s, seat)
        else:
            s = changed(s, claims=(*s.claims, Claim(seat, Kind.BONUS, sure=False)))
    return s


def close(s: Table, t: float) -> Table:
    """East has discarded, so none may be owed (PL)."""
    owed = [claim for claim in s.claims if claim.sure and claim.kind <= Kind.KONG]
    if len(owed) < len(s.claims):
        s = doubt(s, "replacement-unseen")
    for seat in dict.fromkeys(claim.seat for claim in owed):
        s = report(s, "replacement-count", seat, t, "owed")
    return s


def _one_fewer(s: Table, seat: str) -> Table:
    s = changed(s, over=plus(s.over, seat, -1))
    extra = [found for found in s.standing("replacement-count") if found.seat == seat]
    return s if s.over[SEATS.index(seat)] else mend(s, extra)


def _laid_open(s: Table, seat: str | None) -> Table:
    """The seat's ordinary tiles that lie face up turn out to be a meld."""
    claims = tuple(claim for claim in s.claims if claim.kind != Kind.ORDINARY or claim.seat != seat)
    return changed(s, claims=claims, unordered=s.unordered.union(seat or SEATS))


def _judge_place(s: Table, by: str, tiles: int, t: float, paid: list[Claim]) -> Table:
    """A replacement is the next tile of the tail (PL; MIL 5(4))."""
    near, skipped = s.is_from_tail(tiles), s.skipped(tiles)[1]
    earlier = [claim for claim in s.claims if _comes_before(s, claim.seat, by)]
    if near and skipped.bit_count() == len(earlier):
        # Exactly the earlier seats' tiles are skipped: their draws were missed.
        claims = tuple(claim if claim in paid else claim._replace(sure=False) for claim in s.claims)
        return changed(doubt(s, "replacement-unseen"), claims=claims)
    excused = s.loose_tail or (skipped | tiles) & s.veiled if near else s.blind_since_take
    if excused or not all(claim.sure for claim in paid) or paid[0].kind == Kind.UNREAD:
        return doubt(s, "replacement-unseen")
    if any(found.seat == by for found in s.standing("replacement-end")):
        return s
    expected = s.slots(s.tail(tiles.bit_count()))
    return report(s, "replacement-end", by, t, "order" if near else "", expected, s.slots(tiles))


def _judge_order(s: Table, by: str, tiles: int, t: float, paid: Claim) -> Table:
    """East, South, West, North (MIL 4(4)). Each finishes a chain first (NA 4), or waits a round (TP 3)."""
    if by in s.unordered or s.standing("replacement-turn"):
        return s
    chains, others = (
        s.rules.bonus_chain,
        [claim for claim in waiting(s) if claim.seat not in (by, *s.unordered)],
    )
    others = [claim for claim in others if claim.sure and claim.kind == Kind.BONUS]
    may_wait = "next-round" in chains
    earlier = [c.seat for c in others if _comes_before(s, c.seat, by) and not (c.chained and may_wait)]
    later = [seat for seat in SEATS if seat in s.replacers - s.unordered and _comes_before(s, by, seat)]
    if paid.chained and may_wait:
        unserved = [claim.seat for claim in others if not claim.chained]
        s = used(s, "bonus_chain", "next-round" if later else "at-once") if later or unserved else s
        earlier, later = [] if "at-once" in chains or s.blind_since_dealing else unserved, []
    if not earlier and (not later or s.blind_since_dealing):
        return s
    case, other = ("early", earlier[0]) if earlier else ("late", later[0])
    return report(s, "replacement-turn", by, t, case, seen=s.slots(tiles), due_seat=other)


def _judge_extra(s: Table, by: str, tiles: int, t: float, count: int) -> Table:
    """One replacement for each tile exposed (PL)."""
    if s.blind_since_dealing:
        return doubt(s, "replacement-unseen")
    s = changed(s, over=plus(s.over, by, count))
    if any(found.seat == by for found in s.standing("replacement-count")):
        return s
    return report(s, "replacement-count", by, t, "extra", seen=s.slots(tiles))


def _comes_before(s: Table, one: str | None, other: str) -> bool:
    return one is not None and turns_between(s.east, one) < turns_between(s.east, other)
