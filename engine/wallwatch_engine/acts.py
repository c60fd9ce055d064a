"""What may be done next at a table: the legal acts, the harmless habits, and each named mistake.

Dice and slots are spelt out. A face is None where any will do, since the engine sees no concealed tile.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations_with_replacement, permutations
from typing import Literal, NamedTuple

from msgspec.structs import replace

from wallwatch_engine import events as ev
from wallwatch_engine.names import BONUS_FACES, FACES, NEXT, ORDINARY_FACES, SEATS, selected_seat
from wallwatch_engine.opening import replacing, throws
from wallwatch_engine.opening.dealing import BLOCK, layout
from wallwatch_engine.play import faces, indicators, melds, turns
from wallwatch_engine.ring import each, first, line_from
from wallwatch_engine.table import Kind, Table

HABITS = (
    "cocked-die",
    "no-gap",
    "dice-aside",
    "dead-wall-apart",
    "in-parts",
    "put-back",
    "east-tile-late",
    "look",
    "expose-early",
    "replace-together",
    "chow-withdrawn",
    "draw-put-back",
)
MISTAKES = {
    "idle-shuffler": "shuffle",
    "tile-face-up": "face-up-tile",
    "uneven-walls": "wall-length",
    "open-square": "wall-shape",
    "stack-missing": "set-incomplete",
    "wrong-thrower": "thrower",
    "one-throw": "throw-count",
    "extra-throw": "throw-count",
    "miscount": "break-position",
    "wrong-wall": "break-position",
    "counts-from-the-left": "break-position",
    "backward": "deal-direction",
    "takes-out-of-turn": "deal-turn",
    "three-stacks": "deal-tiles",
    "skips-a-stack": "deal-tiles",
    "wrong-jump": "east-jump",
    "no-last-tile": "hand-size",
    "extra-tile": "hand-size",
    "replaces-from-the-head": "replacement-end",
    "replaces-lower-first": "replacement-end",
    "replaces-out-of-turn": "replacement-turn",
    "extra-replacement": "replacement-count",
    "no-replacement": "replacement-count",
    "ordinary-tile-exposed": "not-a-bonus",
    "draws-out-of-turn": "play-turn",
    "draws-twice": "play-turn",
    "draws-wrong-tile": "draw-tile",
    "no-draw": "discard-without-draw",
    "replacement-forgotten": "discard-without-draw",
    "tail-tile-kept": "hand-size",
    "chow-from-afar": "chow-source",
    "no-set": "false-meld",
    "claims-late": "late-claim",
    "kong-after-claim": "kong-timing",
    "fifth-kong": "kong-timing",
    "past-the-last-tile": "last-tile",
    "fifth-copy": "fifth-copy",
    "wrong-indicator": "indicator",
    "no-indicator": "indicator",
    "swap": "swap-call",
    "riichi-when-open": "riichi-call",
    "riichi-too-late": "riichi-call",
}
"""Each with the rule that it breaks. The finding comes with the act, or with the legal acts that follow."""


class Act(NamedTuple):
    name: str
    """One of HABITS or MISTAKES, or else the name of a legal act."""
    event: ev.LogEvent
    """At time 0."""

    @property
    def kind(self) -> Literal["legal", "habit", "mistake"]:
        return "mistake" if self.name in MISTAKES else "habit" if self.name in HABITS else "legal"

    def at(self, t: float) -> ev.LogEvent:
        return replace(self.event, t=t)


def acts(s: Table) -> list[Act]:
    """Nothing once the hand is over, or where the order of the tiles is not known."""
    if s.ended or s.won or s.adrift or (s.lost and s.part == "opening"):
        return []
    return list({"setup": _setup, "opening": _opening, "play": _play}[s.part](s))


def _take(s: Table, name: str, seat: str, tiles: int) -> Iterator[Act]:
    if tiles and not tiles & ~s.left:
        yield Act(name, ev.Take(0, seat, s.slots(tiles)))


def _others(*seats: str) -> list[str]:
    return [seat for seat in SEATS if seat not in seats]


def _setup(s: Table) -> Iterator[Act]:
    thrown, n = throws.valid(s), s.rules.throws[0]
    if s.counts is None:
        yield from _building(s)
    elif s.rules.table == "dealing":
        for stack in s.ring.stacks:
            yield Act("indicator", ev.Indicator(0, f"{stack}U"))
    elif len(thrown) < n and s.gap != "wrong":
        totals = throws.totals(thrown[0]) if thrown else [1]
        due = list(dict.fromkeys(map(selected_seat, totals)))
        yield from _throws(s, "throw", due)
        if s.rules.table == "manual" and True not in s.rules.dealer_throw:
            yield from _throws(
                s, "wrong-thrower", _others(*due, *(each.by or "E" for each in thrown if each.by != "E"))
            )
        if thrown:
            yield Act("cocked-die", ev.Void(0))
            yield Act("one-throw", ev.Break(0, *s.ring.count(due[0], totals[0])))
        else:
            yield from (Act("tile-face-up", ev.FaceUp(0, f"{stack}U")) for stack in s.ring.stacks)
    else:
        yield from _breaking(s)


def _building(s: Table) -> Iterator[Act]:
    usual = dict.fromkeys(SEATS, s.rules.stacks)
    if s.rules.table == "manual" and not s.shufflers:
        yield Act("shuffle", ev.Shuffle(0, SEATS))
        yield from (Act("idle-shuffler", ev.Shuffle(0, tuple(_others(idle)))) for idle in SEATS)
    elif s.rules.table == "dealing":
        for lengths in sorted(set(permutations((10, 10, 11, 11)))):
            yield Act("build", ev.Walls(0, dict(zip(SEATS, lengths, strict=True))))
        yield Act("stack-missing", ev.Walls(0, {"E": 11, "S": 10, "W": 10, "N": 10}))
    else:
        yield Act("build", ev.Walls(0, {**usual}))
        yield Act("open-square", ev.Walls(0, {**usual}, square=False))
        for short, long in permutations(SEATS, 2):
            yield Act("uneven-walls", ev.Walls(0, {**usual, short: usual[short] - 1, long: usual[long] + 1}))


def _throws(s: Table, name: str, seats: list[str]) -> Iterator[Act]:
    for seat in seats if s.rules.table == "manual" else [None]:
        for number in s.rules.dice[: 1 if name != "throw" else None]:
            yield from _every_throw(name, seat, number)


@cache
def _every_throw(name: str, seat: str | None, number: int) -> list[Act]:
    return [Act(name, ev.Throw(0, seat, dice)) for dice in combinations_with_replacement(range(1, 7), number)]


def _breaking(s: Table) -> Iterator[Act]:
    thrown, may_deal = (
        throws.valid(s),
        not s.rules.indicators or s.turned or "after" in s.rules.first_indicator,
    )
    if s.line and not may_deal:
        yield from _indicator(s)
        return
    if s.line:
        yield Act("take", ev.Take(0, "E", s.slots(2**BLOCK - 1)))
        yield Act("in-parts", ev.Take(0, "E", s.slots(0b11)))
        yield Act("three-stacks", ev.Take(0, "E", s.slots(2 ** (BLOCK + 2) - 1)))
        yield Act("backward", ev.Take(0, "E", line_from(s.ring, s.line.gap, -1).slots(2**BLOCK - 1)))
        if s.gap == "allowed" and len(s.throws) == s.judged:
            yield Act("dice-aside", ev.Throw(0, "E"))
            if s.rules.dead_stacks:
                yield Act("dead-wall-apart", ev.Break(0, *s.ring.step(s.line.gap, -s.rules.dead_stacks)))
        if s.rules.indicators and not s.turned and "before" in s.rules.first_indicator:
            yield from _indicator(s)
        return
    right, excused = throws.gaps(s, thrown, throws.counted_walls(s)[0]), throws.due(s)
    for gap in right:
        yield Act("break", ev.Break(0, *gap))
    for gap in right if may_deal else ():
        for name, tiles in ("no-gap", BLOCK), ("three-stacks", BLOCK + 2):
            yield Act(name, ev.Take(0, "E", line_from(s.ring, gap).slots(2**tiles - 1)))
    if len(thrown) > s.rules.throws[0] or not throws.is_read(thrown) or s.standing("thrower"):
        return
    yield Act("cocked-die", ev.Void(0))
    if s.rules.table == "manual" and len(s.rules.throws) == 1:
        yield from _throws(s, "extra-throw", [thrown[-1].by or "E"])
    if len(thrown[0].dice) == max(s.rules.dice):  # or a die may have been missed
        total = sum(throws.totals(each)[0] for each in thrown)
        wrong = {s.ring.count(wall, total): "wrong-wall" for wall in SEATS}
        for wall in right.values():
            wrong[s.ring.count(wall, s.ring.length(wall) - total)] = "counts-from-the-left"
        wrong |= {s.ring.step(gap, off): "miscount" for gap in right for off in (-2, -1, 1, 2)}
        yield from (Act(name, ev.Break(0, *gap)) for gap, name in wrong.items() if gap not in excused)


def _indicator(s: Table) -> Iterator[Act]:
    yield Act("indicator", ev.Indicator(0, place := indicators.due(s)))
    if s.line and place and len(s.turned) == s.kongs:
        right = s.line.tiles([place])
        wrong = right >> 2 | right << 2 * (not s.turned)
        yield from (
            Act("wrong-indicator", ev.Indicator(0, slot)) for slot in s.slots(wrong & ~right & s.left)
        )


def _opening(s: Table) -> Iterator[Act]:
    owed, may_wait = replacing.waiting(s), "after-replacements" in s.rules.east_tile
    owed = owed or [claim for claim in s.claims if claim.seat]
    if s.stage != "seen":
        yield from (Act("look", ev.Look(0, seat)) for seat, own in zip(SEATS, s.held, strict=True) if own)
    needs_indicator = s.rules.indicators and not s.turned
    if s.plan and not (may_wait and len(s.plan) == 1 and (s.replacers or s.claims)):
        yield from _dealing(s)
        if may_wait and len(s.plan) == 1 and s.rules.has_bonus_tiles:
            yield from (Act("east-tile-late", ev.Expose(0, seat, "bonus")) for seat in SEATS)
        if len(s.plan) == 1 and s.plan[0].size == 1 and not (s.incidents or s.claims or needs_indicator):
            yield Act("no-last-tile", ev.Discard(0, s.east))
        return
    moment = "before" if owed else "between"
    if needs_indicator or (indicators.due(s) and moment in s.rules.kong_indicator):
        yield from _indicator(s)
        if s.turned and s.rules.kong_indicator[-1] == moment:
            return
    served = max((SEATS.index(seat) for seat in s.replacers - s.unordered), default=0)
    if (
        s.rules.has_bonus_tiles
        and s.bonus_tiles < 8
        and not (s.unordered or any(s.over))
        and all(c.kind == Kind.BONUS for c in owed)
    ):
        for seat in SEATS[served:]:
            yield Act("expose-early" if owed else "expose", ev.Expose(0, seat, "bonus"))
    if owed and (by := owed[0].seat):
        yield from _replacement(s, by, sum(claim.seat == by for claim in owed))
        if not owed[0].chained and owed[0].kind == Kind.BONUS and by not in s.unordered:
            for later in dict.fromkeys(c.seat for c in owed if c.seat and c.seat != by and not c.chained):
                yield from _take(s, "replaces-out-of-turn", later, s.tail())
        if len(owed) == 1 and not s.plan and not needs_indicator:
            yield Act("no-replacement", ev.Discard(0, s.east))
    elif s.plan:
        yield from _take(s, "take", s.east, s.plan[0].tiles)
    elif needs_indicator:
        yield Act("no-indicator", ev.Discard(0, s.east))
    else:
        yield from (Act("discard", ev.Discard(0, s.east)), Act("win", ev.Win(0, s.east)))
        if s.kongs < 2 and not any(s.over):
            yield Act("kong", ev.Meld(0, s.east, (None,) * 4))
        for seat in SEATS:
            yield from _take(s, "extra-replacement", seat, s.tail())
            if seat != NEXT[s.east]:
                yield from _take(s, "extra-tile", seat, s.head)
        if s.rules.has_bonus_tiles and not s.unordered:
            yield Act("ordinary-tile-exposed", ev.Expose(0, SEATS[served], "1s"))


def _dealing(s: Table) -> Iterator[Act]:
    # A seat that has begun its last tiles may finish after the others.
    begun = [turn for turn in s.plan[:1] if turn.size == 2 > turn.tiles.bit_count() and len(s.plan) > 1]
    seat, tiles, size, _ = s.plan[0]
    yield from _take(s, "take", seat, tiles)
    if begun and s.rules.last_tiles == ("jump",) and not s.incidents:
        yield from _take(s, "east-tile-late", s.plan[1].seat, s.plan[1].tiles)
    if tiles.bit_count() < size or (
        s.incidents and s.standing("deal-turn", "deal-tiles", "east-jump", "deal-direction")
    ):
        return
    if size == 2:
        for other_way in s.rules.last_tiles[1:]:
            yield from _take(s, "take", seat, layout(s.rules.blocks, other_way)[-4].tiles)
        yield from _take(s, "in-parts", seat, first(tiles))
        if s.rules.last_tiles == ("jump",):
            yield from _take(s, "wrong-jump", seat, first(s.live, 2))
            yield from _take(s, "wrong-jump", seat, first(s.live, 3) & ~first(s.live, 2) | first(s.live))
    if size == BLOCK:
        yield from _take(s, "in-parts", seat, first(tiles, 2))
        yield from _take(s, "in-parts", seat, tiles & ~first(tiles, 2))
        yield from _take(s, "three-stacks", seat, first(s.live, BLOCK + 2))
        yield from _take(s, "skips-a-stack", seat, first(s.live, BLOCK + 2) & ~first(s.live, 2))
        if (
            s.taker
            and s.taker != seat
            and not (last := tiles >> BLOCK) & (s.looked_at | s.left)
            and not s.first_takes
        ):
            yield Act("put-back", ev.Return(0, s.taker, s.slots(last)))
    if not s.plan[0].passes and size != 2 and len(s.plan) > 1:
        for other in _others(seat, s.taker or seat, *[s.east] * (size < BLOCK)):
            yield from _take(s, "takes-out-of-turn", other, tiles)


def _replacement(s: Table, seat: str, count: int) -> Iterator[Act]:
    yield from _take(s, "replace", seat, s.tail())
    if 1 < count <= s.drawable:
        yield from _take(s, "replace-together", seat, s.tail(count))
    elif (
        len(s.claims) == 1
        and s.claims[0].kind <= Kind.KONG
        and s.drawable > 2
        and not s.plan[: s.part == "opening"]
    ):
        yield from _take(s, "replaces-from-the-head", seat, s.head)
        yield from _take(s, "replaces-lower-first", seat, s.tail(2) & ~s.tail())


def _play(s: Table) -> Iterator[Act]:
    if s.step == "lost":
        for seat in SEATS:
            yield from _take(s, "draw", seat, s.head)
            yield Act("discard", ev.Discard(0, seat))
        return
    owed = replacing.claims_of(s, s.turn)
    if s.turned and indicators.due(s) and (s.drawable or s.step != "offered"):
        moment = "before" if owed else "between" if s.step == "drawn" else "after"
        if moment in s.rules.kong_indicator or s.step == "offered":
            yield from _indicator(s)
            if s.step == "offered" or s.rules.kong_indicator[-1] == moment:
                return
    if s.step == "offered":
        yield from _offered(s)
    elif owed and s.drawable:
        yield from _replacement(s, s.turn, len(owed))
        if len(owed) == 1 and owed[0].kind <= Kind.KONG:
            yield Act("replacement-forgotten", ev.Discard(0, s.turn))
            if s.melds and len(s.melds[-1].shown) == 1 and owed[0].kind == Kind.KONG:
                yield from (Act("win", ev.Win(0, seat, s.turn)) for seat in _others(s.turn))
    elif surplus := [seat for seat in _others(s.turn) if s.over[SEATS.index(seat)]]:
        yield Act("return", ev.Return(0, surplus[0], s.slots(first(s.live) >> 1)))
    else:
        yield from _discards(s)
        if not s.over[SEATS.index(s.turn)]:
            yield from _on_turn(s) if s.step == "drawn" else _claimed(s)


def _offered(s: Table) -> Iterator[Act]:
    seat = NEXT[s.turn]
    if s.turns:
        yield from (Act("win", ev.Win(0, winner, s.turn)) for winner in _others(s.turn))
    if not s.drawable:
        yield Act("end", ev.End(0))
        yield from _take(s, "past-the-last-tile", seat, s.head)
        yield from (Act("past-the-last-tile", act.event) for act in _claims(s) if act.name == "pung")
        return
    yield from _take(s, "draw", seat, s.head)
    yield from _claims(s)
    yield Act("no-draw", ev.Discard(0, seat))
    for other in _others(seat):
        yield from _take(s, "draws-out-of-turn", other, s.head)
    if s.drawable > 3:
        for tile in (*each(first(s.live, 3) & ~s.head), s.tail()):
            yield from _take(s, "draws-wrong-tile", seat, tile)
    older, face = s.earlier_offer, s.offer and s.offer.face
    if (
        older
        and older.by
        and older.by != s.turn
        and older.face in ORDINARY_FACES
        and faces.spare(s, older.face) > 1
    ):
        for late in _others(older.by, s.turn):
            yield Act("claims-late", ev.Meld(0, late, (older.face,) * 3, older.by, older.face))
    if face in ORDINARY_FACES:
        yield Act("no-set", ev.Meld(0, seat, (face, face, "E" if face != "E" else "S"), s.turn, face))


def _claims(s: Table) -> Iterator[Act]:
    if not s.offer or not (by := s.offer.by) or (face := s.offer.face) in BONUS_FACES:
        return
    spare = faces.spare(s, face) if face else 3
    chows: list[tuple[str | None, ...]] = []
    if face and face[0].isdigit():
        runs = (tuple(f"{n}{face[1]}" for n in range(low, low + 3)) for low in range(1, 8))
        chows = [run for run in runs if face in run and all(x == face or faces.spare(s, x) > 0 for x in run)]
    for seat in (seat for seat in _others(by) if _has_room(s, seat)):
        for chow in chows:
            yield Act("chow" if seat == NEXT[by] else "chow-from-afar", ev.Meld(0, seat, chow, by, face))
        if spare >= 2:
            yield Act("pung", ev.Meld(0, seat, (face,) * 3, by, face))
        if spare >= 3:
            yield Act(_kong_name(s), ev.Meld(0, seat, (face,) * 4, by, face))


def _has_room(s: Table, seat: str) -> bool:
    return sum(meld.seat == seat for meld in s.melds) < s.rules.hand // 3


def _kong_name(s: Table) -> str:
    return (
        "past-the-last-tile" if not s.drawable else "fifth-kong" if s.kongs == s.rules.most_kongs else "kong"
    )


def _discards(s: Table) -> Iterator[Act]:
    seat = s.turn
    yield Act("discard", ev.Discard(0, seat))
    barred = turns.swaps(s) if s.step == "claimed" and not s.rules.swap_calls else []
    for face in barred:
        if faces.spare(s, face) > 0:
            yield Act("swap", ev.Discard(0, seat, face))
    for face in FACES:
        if face in ORDINARY_FACES and not faces.spare(s, face) and face not in barred:
            yield Act("fifth-copy", ev.Discard(0, seat, face))
    if s.rules.riichi_tiles is not None:
        is_open = any(meld.seat == seat and meld.is_open for meld in s.melds)
        name = (
            "riichi-when-open"
            if is_open
            else "riichi"
            if s.drawable >= s.rules.riichi_tiles
            else "riichi-too-late"
        )
        yield Act(name, ev.Discard(0, seat, riichi=True))


def _on_turn(s: Table) -> Iterator[Act]:
    seat = s.turn
    yield Act("win", ev.Win(0, seat))
    if _has_room(s, seat):
        yield Act(_kong_name(s), ev.Meld(0, seat, (None,) * 4))
    for meld in s.melds:
        face = meld.faces[0]
        if meld.seat == seat and meld.faces == (face,) * 3 and (not face or faces.spare(s, face) > 0):
            yield Act(_kong_name(s), ev.Meld(0, seat, (face,), adds=True))
    if s.drawable > 2:
        if s.rules.has_bonus_tiles and s.bonus_tiles < 8:
            yield Act("expose", ev.Expose(0, seat, "bonus"))
        yield from _take(s, "draws-twice", seat, s.head)
        yield from _take(s, "tail-tile-kept", seat, s.tail())
        if s.undo and s.undo.step == "offered" and s.undo.tiles == first(s.live) >> 1 and not s.incidents:
            yield from (
                Act("draw-put-back", act.event)
                for act in _claims(s)
                if act.name == "pung" and isinstance(act.event, ev.Meld) and act.event.by != seat
            )


def _claimed(s: Table) -> Iterator[Act]:
    if s.kongs != s.rules.most_kongs and s.drawable:
        yield Act("kong-after-claim", ev.Meld(0, s.turn, (None,) * 4))
    if melds.is_chow(s.melds[-1].faces) and not s.incidents:
        yield from (Act("chow-withdrawn", act.event) for act in _claims(s) if act.name == "pung")
