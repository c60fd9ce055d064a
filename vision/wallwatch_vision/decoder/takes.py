"""The takes that may come next: the engine's, by any hand, and those that something unseen would allow."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wallwatch_engine import Act
from wallwatch_engine import events as ev
from wallwatch_engine.acts import MISTAKES
from wallwatch_engine.names import NEXT, SEATS, Stack
from wallwatch_engine.opening import dealing, replacing, throws
from wallwatch_engine.opening.dealing import BLOCK
from wallwatch_engine.ring import Ring, each, first, line_from
from wallwatch_vision.decoder import priors
from wallwatch_vision.decoder.nodes import UNSEEN, Move, Node
from wallwatch_vision.decoder.slides import UNSLID, Slide
from wallwatch_vision.decoder.stacks import LAID_UNSEEN

KEPT, PASSED = 0, 1
PLAIN, THROW_UNSEEN, THROW_DUE, BORNE_OUT = range(4)
"""What else a move supposes. How likely that is depends on the view at the time."""


class Takes(NamedTuple):
    """One column for each move."""

    moves: list[Move]
    priors: np.ndarray
    rows: np.ndarray
    """The first and last stack, what the first shows, the receiver, the way of lifting, what it supposes."""


def takes_of(node: Node) -> Takes:
    return node.remembered("takes", lambda: _tabled(node))


def _tabled(node: Node) -> Takes:
    moves, rows, known, indices = [], [], set(), node.graph.indices[node.east]
    shows, chairs = node.shows.tolist(), {seat: node.chair(seat) for seat in SEATS}
    for move, lifted, supposed in _with_slides(node, _takes(node)):
        take = move.events[-1]
        assert isinstance(take, ev.Take) and take.by
        stacks = tuple([indices[slot] for slot in take.tiles if slot in indices])
        if (slide := move.slide or node.slide) != UNSLID:
            stacks = tuple(map(slide.lies_by, stacks))
        # A lower tile that is taken before the upper leaves the wall just as the right take would.
        key = take.by, stacks, lifted, supposed, len(move.events), move.shows
        if len(stacks) == len(take.tiles) and key not in known:
            known.add(key)
            is_parted = len(stacks) == BLOCK and node.graph.apart(stacks[0], stacks[-1]) > 1 and not move.rule
            moves.append(replace(move, prior=move.prior + priors.PARTED) if is_parted else move)
            rows.append((stacks[0], stacks[-1], shows[stacks[0]], chairs[take.by], lifted, supposed))
    return Takes(moves, np.array([move.prior for move in moves]), np.array(rows, int).reshape(-1, 6))


def move_of(act: Act, event: ev.LogEvent | None = None) -> Move:
    return Move((event or act.event,), priors.of(act), MISTAKES.get(act.name))


def after_a_meld(node: Node, event: ev.Take | ev.Expose | ev.Discard | ev.Meld) -> Move:
    """Its player has laid one unseen, so the cloth there must be hidden."""
    assert event.by
    hidden, is_claim = ((node.chair(event.by) - 4, LAID_UNSEEN),), node.state.step == "offered"
    return Move((UNSEEN, event), priors.MELD_UNSEEN, shows=hidden, is_unseen_claim=is_claim)


@lru_cache(maxsize=1024)
def _block_after(ring: Ring, gap: Stack) -> ev.Take:
    return ev.Take(0, "E", line_from(ring, gap).slots(2**BLOCK - 1))


@lru_cache(maxsize=16)
def _first_blocks(ring: Ring) -> list[ev.Take]:
    return [_block_after(ring, gap) for gap in ring.stacks]


def _takes(node: Node) -> Iterator[tuple[Move, int, int]]:
    s = node.state
    offered = [act for act in node.acts if isinstance(act.event, ev.Take)]
    if s.part == "setup" and s.line and not offered:
        offered = [Act("take", _block_after(s.ring, s.line.gap))]
    yield from ((move_of(act), KEPT, PLAIN) for act in offered)
    shows_east = s.part == "setup" and s.rules.table != "manual" and not node.graph.is_east_given
    out_of_turn = priors.OUT_OF_TURN + priors.NOT_FIRST * shows_east
    for act in () if s.standing(*dealing.RULES) else offered:
        if isinstance(act.event, ev.Take) and (act.kind == "legal" or act.name == "no-gap"):
            yield Move((act.event,), priors.PASSED - 1.5 * (len(act.event.tiles) < BLOCK)), PASSED, PLAIN
            for other in SEATS if s.part != "play" else ():
                yield Move((replace(act.event, by=other),), out_of_turn, "deal-turn"), KEPT, PLAIN
    if s.line and s.part == "opening" and s.gap == "wrong" and not s.opened and s.first_takes:
        # With no gap in sight, only the second block shows that the table is dealing backward.
        behind = ev.Take(0, NEXT["E"], line_from(s.ring, s.line.gap, -1).slots(2**BLOCK - 1))
        yield Move((behind,), priors.MENDING, "deal-direction"), KEPT, PLAIN
    if s.part == "setup":
        yield from _first_takes(node)
    elif s.left and not s.adrift and not s.won:
        yield from _after_the_unseen(node)
        yield from _past_the_misread(node)
    if s.part == "opening" and (s.lost or s.standing(*dealing.RULES)) and s.left:
        # A table that has gone wrong seldom goes on as the engine would lay it out.
        singles = (tile for tile in each(first(s.left, 5)) if tile.bit_length() % 2 or not s.left & tile >> 1)
        for tiles, seat in product([*singles, first(s.left, BLOCK), first(s.live, BLOCK)], SEATS):
            if tiles and (s.plan or s.lost):
                take = ev.Take(0, seat, s.slots(tiles))
                yield Move((take,), priors.AFTER_A_MISTAKE, is_excused=bool(node.findings)), KEPT, PLAIN


def _first_takes(node: Node) -> Iterator[tuple[Move, int, int]]:
    """With no gap in sight, the first block shows the break."""
    s = node.state
    if s.rules.table == "dealing":
        return
    for act in node.acts:
        if isinstance(gap := act.event, ev.Break) and act.kind != "habit" and gap.wall and gap.after:
            block = _block_after(s.ring, Stack(gap.wall, gap.after))
            whole, half = move_of(act, block), replace(block, tiles=block.tiles[: BLOCK // 2])
            yield whole, KEPT, PLAIN
            yield replace(whole, events=(half,), prior=whole.prior + priors.IN_PARTS), KEPT, PLAIN
    if len(throws.valid(s)) < s.rules.throws[0] and not s.line:
        is_excused = s.spells > s.throws_spells
        prior, supposed = -math.log(len(s.ring.stacks)), PLAIN if is_excused else THROW_UNSEEN
        for block in _first_blocks(s.ring):
            yield Move((UNSEEN,) * (not is_excused) + (block,), prior), KEPT, supposed
    elif s.gap == "wrong":
        yield from (
            (Move((_block_after(s.ring, gap),), priors.MENDING), KEPT, PLAIN) for gap in throws.due(s)
        )
    elif not s.line:
        for block in _first_blocks(s.ring):
            yield Move((block,), priors.ANY_GAP, "break-position"), KEPT, PLAIN


def _with_slides(node: Node, takes: Iterator[tuple[Move, int, int]]) -> Iterator[tuple[Move, int, int]]:
    """Either side of an unseen gap may have been pushed along. Blocks past the next corner tell which."""
    is_gap_unseen = node.state.part == "setup" and not node.state.opened
    for move, lifted, supposed in takes:
        yield move, lifted, supposed
        if not (is_gap_unseen and supposed == PLAIN and move.prior >= priors.MISTAKE):
            continue
        take = move.events[-1]
        assert isinstance(take, ev.Take)
        if (head := node.index(take.tiles[0])) is not None and head - 1 in (wall := node.graph.wall_of(head)):
            for slide in Slide(head - 1, wall[0]), Slide(head, wall[-1]):
                prior = move.prior + _prior_of_a_gap_at(node, slide.hole)
                yield replace(move, prior=prior, shows=((slide.hole, 0),), slide=slide), lifted, PLAIN


def _prior_of_a_gap_at(node: Node, hole: int) -> float:
    """A slide explains one stack that seemed to have gone. Two in a row may have been a block."""
    if node.shows[hole]:
        return priors.SLID_UNSEEN
    beside = (n for n in range(node.graph.stacks) if node.graph.apart(n, hole) == 1)
    return priors.AT_THE_HOLE * all(node.shows[n] for n in beside)


def _after_the_unseen(node: Node) -> Iterator[tuple[Move, int, int]]:
    s = node.state
    if s.part == "opening" and len(s.plan) > 1:
        return
    is_owed = s.part == "opening" and any(replacing.claims_of(s, seat) for seat in SEATS)
    for seat in SEATS:
        from_tail, from_head = (ev.Take(0, seat, s.slots(tile)) for tile in (s.tail(), s.head))
        is_next = seat == NEXT[s.turn if s.part == "play" else s.east] and s.step != "offered" and not is_owed
        if s.part == "play" and s.step == "lost":
            yield Move((from_tail,), priors.AFTER_A_MISTAKE), KEPT, PLAIN
            continue
        if is_next or s.part == "play":
            yield (
                Move((UNSEEN, from_head), priors.DISCARD_UNSEEN if is_next else priors.TURNS_UNSEEN),
                KEPT,
                PLAIN,
            )
        if replacing.claims_of(s, seat):
            continue
        may_kong = seat == s.east or s.rules.opening_kongs
        if s.part == "play" and not (may_kong := seat == s.turn and s.step == "drawn"):
            yield after_a_meld(node, from_tail), KEPT, PLAIN
        elif s.rules.has_bonus_tiles:
            hidden = ((node.chair(seat) - 4, LAID_UNSEEN),)
            yield Move((UNSEEN, from_tail), priors.UNSEEN_BEHIND_A_HAND, shows=hidden), KEPT, PLAIN
            if s.part == "opening":  # a tile too many, or only a replacement from the wrong end?
                prior = priors.UNSEEN_BEHIND_A_HAND + priors.WRONG_END
                yield Move((UNSEEN, from_head), prior, shows=hidden), KEPT, PLAIN
        if may_kong:
            yield Move((UNSEEN, from_tail), priors.UNSEEN_KONG), KEPT, PLAIN


def _past_the_misread(node: Node) -> Iterator[tuple[Move, int, int]]:
    """In play, the head has come to stacks that seemed to have gone. The wall was probably shorter."""
    s = node.state
    if s.part != "play" or not s.line or not s.head:
        return
    if (head := node.index(s.slots(s.head)[0])) is None or node.shows[head]:
        return
    gone = s.line.tiles(f"{name}{layer}" for name in node.supposed_gone.values() for layer in "UL")
    if s.head & gone and (tiles := s.live & ~gone):
        for seat in SEATS:
            take = ev.Take(0, seat, s.slots(first(tiles)))
            yield Move((UNSEEN, take), priors.AFTER_A_MISTAKE), KEPT, PLAIN
