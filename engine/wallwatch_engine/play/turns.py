"""Draws, replacements, discards and wins.

A mistake that rests on something not having happened is at first only suspected. If the next draw skips
a tile, an act was missed instead, and from then on the log is not taken to be complete.
"""

from typing import Any

from wallwatch_engine import events as ev
from wallwatch_engine.names import NEXT, SEATS, turns_between
from wallwatch_engine.opening.dealing import planned
from wallwatch_engine.opening.replacing import claims_of, without
from wallwatch_engine.play import faces, indicators
from wallwatch_engine.ring import first
from wallwatch_engine.table import (
    TOGETHER_S,
    Claim,
    Kind,
    Offer,
    Table,
    amend,
    changed,
    doubt,
    follow,
    hide,
    mend,
    plus,
    report,
    restate,
    unseen,
)

_UNTIL_THE_DISCARD = ("play-turn", "draw-tile", "replacement-end", "chow-source", "false-meld", "kong-timing")
_FAR = 24
"""More tiles than can have left the tail unseen."""


def blame(s: Table, rule: str, seat: str, t: float, case: str = "", *places: Any, **facts: Any) -> Table:
    """Only where the turns have been followed."""
    return report(s, rule, seat, t, case, *places, **facts) if s.followed else s


def out_of_turn(s: Table, by: str, t: float, case: str, tiles: int = 0, suspected: bool = False) -> Table:
    """CN 14.4; MIL 5(3); RCR 5.2. The skipped seats' catching up is the same incident."""
    due = NEXT[s.turn] if s.step == "offered" else s.turn
    if not s.grace:
        s = blame(s, "play-turn", by, t, case, (), s.slots(tiles), suspected=suspected, due_seat=due)
    return changed(s, grace=len(SEATS) - 1)


def take(s: Table, by: str | None, tiles: int, t: float) -> Table:
    if by is None or s.adrift:
        return changed(unseen(follow(s, tiles)), won=s.won and s.is_from_tail(tiles))
    claims, at_tail = claims_of(s, by), not tiles & ~s.tail(tiles.bit_count()) or s.is_from_tail(tiles)
    has_drawn = by == s.turn and s.step in ("drawn", "claimed")
    if late := _made_up(s, by, tiles, t, at_tail):
        return follow(late, tiles)
    if claims and (at_tail or (has_drawn and claims[0].kind <= Kind.KONG)):
        return follow(_replace(s, by, tiles, t, claims), tiles)
    s = _bear_out(unseen(s) if claims and has_drawn else s, tiles)  # what it laid down was not understood
    if s.step == "offered" and s.sure:
        s = _draw(s, by, tiles, t)
    elif s.sure and s.early_s is None:
        s = _draw_before_the_discard(s, by, tiles, t, at_tail)
    elif s.sure or at_tail or tiles.bit_count() > 1:
        s = changed(
            s, step="lost", sure=False, early_s=None, over=(0, 0, 0, 0), complete=s.complete and not s.sure
        )
    else:
        s = changed(s, turn=by, step="drawn", won=False)
    return changed(follow(s, tiles), claims=tuple(claims) if by == s.turn else s.claims, plan=())


def put_back(s: Table, by: str | None, tiles: int) -> Table:
    s = changed(s, left=s.left | tiles)
    if by and s.over[SEATS.index(by)] >= tiles.bit_count():
        return changed(s, over=plus(s.over, by, -tiles.bit_count()), early_s=None)
    return unseen(changed(s, behind=s.behind | tiles))


def expose(s: Table, event: ev.Expose) -> Table:
    by, kind = event.by, Kind.of(event.face)
    if by is None:
        return unseen(s)
    pungs = (meld.faces for meld in s.melds if meld.seat == by and len(meld.faces) == 3)
    if kind == Kind.ORDINARY and (
        s.blind_since_dealing or any(None in pung or pung.count(event.face) > 1 for pung in pungs)
    ):
        kind = Kind.UNREAD  # probably a tile added to a pung
    if by == s.turn and s.over[SEATS.index(by)] and kind != Kind.ORDINARY:
        return changed(s, over=plus(s.over, by, -1))  # drawn first, shown after
    return changed(s, claims=(*s.claims[-15:], Claim(by, kind)), undo=None)


def discard(s: Table, event: ev.Discard) -> Table:
    by, t = event.by, event.t
    if s.step == "offered" and s.sure and not s.drawable:
        return s  # discards are used as counters after the last one
    s = indicators.discard(changed(faces.show(s, [event.face], t), stage="play" if s.turns else s.stage), t)
    is_whole = by == s.turn and s.step in ("drawn", "claimed")
    is_verified = by is not None and s.followed
    if not s.turns and s.rules.table == "dealing" and not (is_verified and not s.spells):
        s = doubt(s, "takes-unseen")
    turns, offer = s.turns + 1, Offer(by, event.face)
    if by is None:
        s = unseen(s)
    elif is_whole:
        s = _end_turn(s, event, by)
    elif s.step == "offered" and by == NEXT[s.turn]:
        s = blame(
            s, "discard-without-draw", by, t, suspected=True, mendable=s.rules.late_draw
        )  # MIL 7; EMA 3.4.7; TL p13
    elif s.step == "offered":
        s = out_of_turn(s, by, t, "discard", suspected=True)
    elif s.sure and not s.suspected():
        # Either the seat on turn has yet to discard, or its discard was missed.
        case = "discard" if s.early_s is None else "early"
        s = changed(out_of_turn(s, by, s.early_s or t, case, suspected=True), early_s=None, over=(0, 0, 0, 0))
        return changed(s, sure=False, turns=turns, offer=None, undo=None)
    else:
        s = changed(s, sure=False, step="lost")
    s = changed(
        s,
        turns=turns,
        verified=s.verified + (is_verified and not event.unsure),
        stage="play",
        counted=True,
        undo=None,
        claims=(),
    )
    if s.incidents:
        s = _too_late(s, by)
    if by is None or s.adrift or (s.step == "lost" or not (s.sure or is_whole)):
        return changed(s, step="lost")
    s = changed(
        s, turn=by, step="offered", sure=True, offer=offer, earlier_offer=s.offer, grace=max(0, s.grace - 1)
    )
    return s if s.early_s is None else _drew_early(s, t)


def win(s: Table, event: ev.Win) -> Table:
    """On the last discard or a robbed kong (CN 8.2). After a false win, play goes on (MIL 9(6))."""
    s = amend(s, [found for found in s.suspected() if found.rule == "discard-without-draw"], status="open")
    if (
        event.by
        and event.from_ not in (None, s.turn, s.offer and s.offer.by)
        and s.offer
        and s.early_s is None
    ):
        s = blame(s, "late-claim", event.by, event.t)
    if not s.turns and s.rules.table == "dealing":
        s = changed(s if s.followed and s.step == "drawn" else doubt(s, "takes-unseen"), counted=True)
    is_own_turn = s.step == "drawn" and event.by == s.turn
    return changed(
        unseen(s),
        won=True,
        turn=s.turn,
        verified=s.verified + (s.followed and is_own_turn),
        turns=s.turns + is_own_turn,
    )


def _made_up(s: Table, by: str, tiles: int, t: float, at_tail: bool) -> Table | None:
    """A take that makes up for a tile that the seat was found to lack."""
    for found in reversed(s.incidents):
        if found.seat != by or found.status not in ("open", "suspected"):
            continue
        if (
            found.rule == "hand-size"
            and not tiles & ~planned(s.plan, by)
            and (by != NEXT[s.turn] or s.step != "offered")
        ):
            s = changed(
                s, plan=tuple(x._replace(tiles=x.tiles & ~tiles) for x in s.plan), behind=s.behind | tiles
            )
            return s if planned(s.plan, by) else mend(s, [found])
        if (
            found.rule == "hand-size"
            and s.turns == 1
            and by == s.turn
            and dict(found.facts)["count"] < dict(found.facts)["due"]
            and not at_tail
        ):
            return mend(s, [found])
        if found.rule == "replacement-count" and found.case == "owed" and at_tail and not claims_of(s, by):
            return restate(s, [found], report(s, "replacement-turn", by, t, "discard", seen=s.slots(tiles)))
        if (
            found.rule == "replacement-turn"
            and found.case == "discard"
            and at_tail
            and s.turns == 1
            and not claims_of(s, by)
        ):
            return s
        if found.rule == "discard-without-draw" and by == s.turn and s.step == "offered":
            in_time = t - found.time_s <= TOGETHER_S
            return amend(
                s, [found], status="void" if in_time else "mended" if s.rules.late_draw else "lasting"
            )
    return None


def _bear_out(s: Table, tiles: int) -> Table:
    if not (suspected := s.suspected()):
        return s
    if suspected[-1].rule == "false-meld" or not s.sure:
        s = amend(s, suspected, status="void")
        return changed(s, complete=s.complete and s.sure, sure=False, step="lost")
    if 0 < s.skipped(tiles)[0].bit_count() <= len(SEATS):
        return changed(amend(s, suspected, status="void"), complete=False)
    return amend(s, suspected, status="lasting")


def _draw(s: Table, by: str, tiles: int, t: float) -> Table:
    """The next seat takes the head tile (CN 7.3)."""
    head, skipped = s.head, s.skipped(tiles)[0].bit_count()
    # Near the end, the tiles skipped may have left unseen by the tail.
    may_have_moved = (s.loose_head and not s.is_from_tail(tiles)) or (
        s.loose_tail and s.live.bit_count() < _FAR
    )
    if s.drawable == 1:
        head |= head << head.bit_length() % 2  # either tile of the last stack
    if not s.drawable:
        s = s if s.standing("last-tile") else blame(s, "last-tile", by, t, "", (), s.slots(tiles))
    elif by != NEXT[s.turn] and skipped == turns_between(NEXT[s.turn], by):
        s = changed(s, complete=False)  # exactly the skipped seats' tiles are gone: their turns were missed
    elif by != NEXT[s.turn]:
        s = out_of_turn(s, by, t, "", tiles)
    elif tiles.bit_count() > 1 or (tiles & ~(head | s.behind) and not may_have_moved):
        s = blame(
            s, "draw-tile", by, t, "", s.slots(first(head)), s.slots(tiles), stands=s.rules.wrong_draw_stands
        )
    elif tiles == first(s.left) and s.behind.bit_count() > len(SEATS) and s.complete and not s.spells:
        s = changed(s, behind=0)  # the table has gone back to where it left off
    return changed(s, turn=by, step="drawn")


def _draw_before_the_discard(s: Table, by: str, tiles: int, t: float, at_tail: bool) -> Table:
    count = tiles.bit_count()
    mistaken = [found for found in s.standing("chow-source", "late-claim") if found.status == "open"]
    if s.step == "claimed" and mistaken and s.offer and s.offer.by and by == NEXT[s.offer.by]:
        return changed(hide(mend(s, mistaken), s.melds[-1].shown), melds=s.melds[:-1], turn=by, step="drawn")
    if by == s.turn and at_tail and s.step == "claimed":
        return blame(s, "kong-timing", by, t, "replacement", (), s.slots(tiles))
    if by == s.turn and at_tail:
        return changed(s, over=plus(s.over, by, count))
    if by == NEXT[s.turn] and count == 1 and not at_tail and s.followed:
        return changed(s, over=plus(s.over, by, 1), early_s=t)
    if s.skipped(tiles)[0] and not at_tail:
        return changed(s, complete=False, turn=by, step="drawn")
    s = out_of_turn(s, by, t, "twice" if by == s.turn else "", tiles)
    return s if by == s.turn else changed(s, turn=by, step="drawn", sure=False)


def _drew_early(s: Table, t: float) -> Table:
    """Reaching for the wall as the discard lands is harmless."""
    by, since = NEXT[s.turn], s.early_s or 0
    if t - since > TOGETHER_S:
        s = blame(s, "play-turn", by, since, "early", due_seat=s.turn)
    return changed(s, turn=by, step="drawn", early_s=None, over=plus(s.over, by, -1))


def _replace(s: Table, by: str, tiles: int, t: float, claims: list[Claim]) -> Table:
    """A kong or a bonus tile earns the next tile of the tail (CN 7.7; MIL 5(4))."""
    paid = claims[: tiles.bit_count()]
    kind, skipped, expected = paid[-1].kind, s.skipped(tiles)[1], s.slots(s.tail(len(paid)))
    is_astray = tiles & ~s.replacements(max(len(claims), tiles.bit_count()))
    is_on_turn = by == (NEXT[s.turn] if s.step == "offered" else s.turn)
    s = amend(s, [found for found in s.suspected() if found.rule == "false-meld"], status="lasting")
    if not s.drawable:
        s = s if s.standing("last-tile") else blame(s, "last-tile", by, t, "kong", (), s.slots(tiles))
    elif is_astray and not s.is_from_tail(tiles):
        if skipped.bit_count() > _FAR or (s.followed and not s.loose_tail):
            s = report(
                s, "replacement-end", by, t, "", expected, s.slots(tiles), stands=s.rules.wrong_draw_stands
            )
    elif is_astray and not s.loose_tail and kind <= Kind.KONG:
        s = blame(
            s, "replacement-end", by, t, "order", expected, s.slots(tiles), stands=s.rules.wrong_draw_stands
        )
    elif kind == Kind.ORDINARY and sum(claim.kind == kind for claim in claims) == 1:
        s = report(s, "not-a-bonus", by, t)
    elif kind == Kind.BONUS and s.step == "claimed":
        s = blame(s, "kong-timing", by, t, "replacement", (), s.slots(tiles))
    elif kind == Kind.BONUS and not is_on_turn and s.turns == 1 and not s.standing("replacement-turn"):
        s = blame(s, "replacement-turn", by, t, "discard", (), s.slots(tiles))
    elif kind == Kind.BONUS and not is_on_turn and s.turns > 1 and s.early_s is None:
        s = out_of_turn(s, by, t, "", tiles)
    if kind == Kind.KONG and s.rules.indicators:
        s = indicators.replacement(s, t)
    extra = tiles.bit_count() - len(paid)
    return changed(s, claims=without(s.claims, paid), over=plus(s.over, by, extra) if extra else s.over)


def _end_turn(s: Table, event: ev.Discard, by: str) -> Table:
    t, over = event.t, s.over[SEATS.index(by)]
    if s.incidents:
        borne_out = [found for found in s.suspected() if found.rule == "false-meld" or not s.sure]
        s = amend(s, borne_out, status="lasting")
    if any(claim.seat == by and claim.kind <= Kind.KONG for claim in s.claims) and s.drawable:
        s = blame(s, "discard-without-draw", by, t, "replacement")
    elif over:
        s = blame(s, "hand-size", by, t, count=s.rules.hand + over, due=s.rules.hand)  # CN 14.9; MIL 7
    if s.step == "claimed" and not s.rules.swap_calls and event.face in swaps(s):
        s = blame(s, "swap-call", by, t, mendable=s.rules.late_draw)  # EMA 3.3.2; TL p13
    if event.riichi and (fewest := s.rules.riichi_tiles) is not None:  # EMA 3.3.14
        if any(meld.seat == by and meld.is_open for meld in s.melds):
            s = blame(s, "riichi-call", by, t, "open")
        elif s.drawable < fewest:
            s = blame(s, "riichi-call", by, t, "late", count=s.drawable, due=fewest)
    return changed(s, over=plus(s.over, by, -over)) if over else s


def swaps(s: Table) -> list[str]:
    """After a claim: its own face, and the one that would have made a chow at the other end."""
    face, own = s.offer and s.offer.face, sorted(filter(None, s.melds[-1].shown))
    if not face or len(own) < 2:
        return []
    if own[0] == own[1] or not face[0].isdigit() or int(own[1][0]) - int(own[0][0]) != 1:
        return [face]
    other = int(face[0]) + (3 if face < own[0] else -3)
    return [face, *[f"{other}{face[1]}"] * (1 <= other <= 9)]


def _too_late(s: Table, by: str | None) -> Table:
    """Once the offender has discarded, the mistake can no longer be taken back."""
    own = [
        found
        for found in s.standing(*_UNTIL_THE_DISCARD)
        if found.seat == by and ("late", True) not in found.facts
    ]
    owed = [found for found in s.standing("hand-size", "replacement-count") if s.turns > 1]
    own += [found for found in owed if ("late", True) not in found.facts]
    return amend(s, own, status="lasting", add={"late": True})
