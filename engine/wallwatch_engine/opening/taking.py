"""A take before East's discard may show the break, or be dealt tiles, a replacement, or a tile too many."""

from wallwatch_engine import events as ev
from wallwatch_engine.names import NEXT, SEATS
from wallwatch_engine.opening import breaking, dealing, replacing, walls
from wallwatch_engine.opening.dealing import BLOCK, planned
from wallwatch_engine.play import indicators, turns
from wallwatch_engine.table import (
    TOGETHER_S,
    Table,
    amend,
    changed,
    doubt,
    follow,
    plus,
    report,
    unseen,
    used,
)

TAIL_REACH = 16
"""A tile this close to the tail was meant as a replacement."""


def take(s: Table, event: ev.Take) -> Table:
    if s.part == "setup" or s.first_takes:
        return _first_takes(s, event)
    assert s.line
    tiles = s.line.tiles(event.tiles)
    in_first_round = sum(s.held) < 2 ** (BLOCK * len(SEATS))
    if in_first_round and s.blind_since_take and tiles & ~(planned(s.plan, event.by) | s.behind):
        return go_adrift(s)  # the blocks may have been put back unseen, and the gap moved
    return _take(s, event.by, tiles, event.t)


def put_back(s: Table, by: str | None, tiles: int) -> Table:
    dealt = tiles & (sum(s.held) if by and "taker-unseen" not in s.doubts else ~_tail_side(s))
    if tiles & ~dealt:
        s = replacing.put_back(s, by, tiles & ~dealt)
    if dealt:
        s = changed(dealing.put_back(s, dealt), first_takes=())
    follows_hidden_takes = dealt >= 2**BLOCK and s.veiled & 2**BLOCK - 1
    if s.line and s.left == s.line.whole and not follows_hidden_takes:
        s = changed(s, part="setup", plan=(), first_takes=())
        return s if s.opened else changed(s, line=None)
    return s


def go_adrift(s: Table) -> Table:
    s = changed(
        unseen(s), adrift=True, part="opening" if s.part == "setup" else s.part, plan=(), left=0, behind=0
    )
    return changed(s, first_takes=(), claims=(), line=None if s.gap == "guessed" else s.line)


def discard(s: Table, event: ev.Discard) -> Table:
    """East discards first (PL)."""
    by, t = event.by, event.t
    if by == s.east:
        s = amend(s, s.suspected(), status="open")
        return turns.discard(_begin_play(close(s, t), seen=True), event)
    is_quiet = not (s.plan or s.lost or any(s.over) or s.suspected() or s.blind_since_take)
    if by and is_quiet and s.complete:
        return report(
            changed(s, stage="seen"), "play-turn", by, t, "discard", suspected=True, due_seat=s.east
        )
    return turns.discard(missed_discard(s), event)


def missed_discard(s: Table) -> Table:
    return _begin_play(doubt(amend(s, s.suspected(), status="void"), "discard-unseen"), seen=False)


def close(s: Table, t: float) -> Table:
    """East discards or wins, so the hands can be counted."""
    if s.gap == "guessed":
        s = go_adrift(s)
    if s.counted or s.adrift:
        return changed(s, counted=True)
    if s.blind_since_take:
        s = doubt(s, "replacement-unseen")
    south = NEXT[s.east]
    if s.early_s is None or s.over[SEATS.index(south)] != 1 or s.plan:
        s = changed(dealing.count_hands(s, t), over=(0, 0, 0, 0), early_s=None)
    else:
        # South has drawn too soon, which the rules of play judge.
        s = dealing.count_hands(changed(s, over=plus(s.over, south, -1)), t)
        s = changed(s, over=plus((0, 0, 0, 0), south, 1))
        s = doubt(s, "order-unclear") if not s.complete and t - (s.early_s or 0) > TOGETHER_S else s
    return changed(s, counted=True)


def _begin_play(s: Table, seen: bool) -> Table:
    if s.gap == "guessed":
        s = go_adrift(s)
    is_orderly = seen and not (s.blind_since_take or s.adrift or s.lost or s.standing("play-turn"))
    behind = (s.behind | walls.irregular(s) | planned(s.plan)) & s.left
    s = changed(s, part="play", behind=behind, uncharted=walls.uncharted(s))
    if not is_orderly or s.doubts & {"replacement-unseen", "takes-unseen"}:
        s = unseen(s)
    return changed(
        s, turn=s.east, step="drawn", sure=s.sure or (is_orderly and not s.loose_head), grace=0, claims=()
    )


def _first_takes(s: Table, event: ev.Take) -> Table:
    """The first block, and then the second, show where the wall was broken and which way it runs."""
    by, t, earlier, line = event.by, event.t, s.first_takes, s.line
    block = tuple(slot for _, slots in earlier for slot in slots)
    takers = {taker for taker, _ in earlier} - {None}
    takes = (*earlier, (by, event.tiles))
    if not earlier or (len(block) < BLOCK and len((takers | {by}) - {None}) <= 1 and s.gap != "guessed"):
        s = breaking.first_take(walls.use(s, t), by, block + event.tiles, t)
        is_settled = s.gap == "allowed" and len(block + event.tiles) >= BLOCK
    else:
        s, is_settled = breaking.second_take(s, earlier[0][0], block, event.tiles, t), True
    if not s.line:
        return go_adrift(s)
    s = changed(s, first_takes=() if is_settled else takes)
    if earlier and line and s.line == line:
        return _take(s, by, line.tiles(event.tiles), t)
    s = dealing.begin(amend(s, s.standing(*dealing.RULES) if earlier else [], status="void"))
    assert s.line
    line, is_further_on = s.line, s.line.tiles(block + event.tiles) >= 2**BLOCK
    if not earlier:
        s = changed(s, dealing_spells=s.throws_spells if is_further_on else s.spells)
    s = indicators.dealing_begins(changed(s, loose_tail=s.loose_tail and is_further_on), t)
    for taker, slots in takes:
        s = s if s.adrift else _take(s, taker, line.tiles(slots), t)
    return s


def _take(s: Table, by: str | None, tiles: int, t: float) -> Table:
    if s.suspected():
        return turns.take(missed_discard(s), by, tiles, t)
    at_tail = tiles & _tail_side(s)
    if s.gap == "guessed":
        s = go_adrift(s) if at_tail else dealing.take(s, by, tiles, t)
        borne_out = sum(s.held) + 1 >> BLOCK * len(SEATS) * s.rules.blocks
        return go_adrift(s) if s.lost else changed(s, gap="unsure") if borne_out and not s.adrift else s
    if by is None and at_tail and at_tail != tiles:
        return _take(_take(s, by, tiles & ~at_tail, t), by, at_tail, t)
    own = planned(s.plan, by)
    has_claims = bool(replacing.claims_of(s, by))
    is_dealt = (
        not own if not s.lost else (~s.left & s.line.whole if s.line else 0).bit_count() > 4 * s.rules.hand
    )
    is_dealt = is_dealt or (
        "after-replacements" in s.rules.east_tile and own.bit_count() == 1 and by == s.east
    )
    if at_tail == tiles:
        is_replacement = (
            has_claims or is_dealt or not by or (tiles.bit_count() < BLOCK and s.blind_since_take)
        )
    else:
        is_replacement = bool(by and has_claims and is_dealt and tiles & ~own and tiles & ~s.behind)
    if is_replacement:
        s = replacing.draw(s, by, tiles, t)
        return dealing.lay_out(s, s.plan) if tiles & planned(s.plan) else s
    if "east" in s.rules.last_tiles and by == s.east and tiles == own:
        s = _east_tile(s, tiles, t)
    if s.lost or own or tiles & (planned(s.plan) | s.behind) or s.standing(*dealing.RULES):
        return dealing.take(s, by, tiles, t)
    return _extra(s, by, tiles, t)


def _east_tile(s: Table, tiles: int, t: float) -> Table:
    """East's seventeenth tile comes with the deal (TP 2) or after all replacements (TL p6)."""
    reading = "after-replacements" if s.replacers else "with-deal"
    if s.replacers and reading not in s.rules.east_tile:
        s = report(s, "deal-turn", s.east, t, "late", seen=s.slots(tiles))
    elif replacing.waiting(s) and "with-deal" not in s.rules.east_tile and not s.blind_since_dealing:
        s = report(s, "deal-turn", s.east, t, "early", seen=s.slots(tiles))
    return changed(used(s, "east_tile", reading), unordered=s.unordered.union(s.east * bool(s.replacers)))


def _extra(s: Table, by: str | None, tiles: int, t: float) -> Table:
    """From the head, after the dealing: a tile too many, unless draws are going round the table."""
    if s.early_s is not None and by != NEXT[s.east] and s.over[SEATS.index(NEXT[s.east])]:
        return turns.take(missed_discard(s), by, tiles, t)
    if by is None or s.blind_since_take:
        return unseen(doubt(follow(s, tiles), "takes-unseen"))
    is_draw = by == NEXT[s.east] and tiles.bit_count() == 1
    return changed(follow(s, tiles), over=plus(s.over, by, tiles.bit_count()), early_s=t if is_draw else None)


def _tail_side(s: Table) -> int:
    return -1 << max(0, s.live.bit_length() - TAIL_REACH)
