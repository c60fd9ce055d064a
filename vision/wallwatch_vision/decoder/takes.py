"""The takes that may come next: the engine's, by any hand, and those that something unseen would allow."""

import dataclasses
from collections.abc import Iterator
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
from wallwatch_engine.ring import each, first, line_from
from wallwatch_vision.decoder import priors
from wallwatch_vision.decoder.nodes import Move, Node
from wallwatch_vision.decoder.stacks import LAID_UNSEEN

UNSEEN = ev.Blind(0, 0)
KEPT, PASSED = 0, 1
PLAIN, THROW_UNSEEN, THROW_DUE = 0, 1, 2
"""What else a take supposes. How likely that is depends on the view at the time."""
_INVISIBLE = ("replaces-lower-first",)
"""It leaves the wall just as the right take would."""


class Takes(NamedTuple):
    """One column for each move."""

    moves: list[Move]
    priors: np.ndarray
    rows: np.ndarray
    """The first and last stack, the receiver's chair, how it is lifted, and what it supposes."""


def takes_of(node: Node) -> Takes:
    if "takes" not in node.remembered:
        moves, rows, known = [], [], set()
        for move, lifted, supposed in _takes(node):
            take = move.events[-1]
            assert isinstance(take, ev.Take) and take.by
            stacks = [index for slot in take.tiles if (index := node.index(slot)) is not None]
            if (
                len(stacks) == len(take.tiles)
                and (key := (take.by, take.tiles, lifted, len(move.events), move.shows)) not in known
            ):
                known.add(key)
                is_parted = (
                    len(stacks) == BLOCK and node.graph.apart(stacks[0], stacks[-1]) > 1 and not move.rule
                )
                move = dataclasses.replace(move, prior=move.prior + priors.PARTED) if is_parted else move
                moves.append(move)
                rows.append((stacks[0], stacks[-1], node.chair(take.by), lifted, supposed))
        node.remembered["takes"] = Takes(
            moves, np.array([m.prior for m in moves]), np.array(rows, int).reshape(-1, 5)
        )
    found: Takes = node.remembered["takes"]
    return found


def move_of(node: Node, act: Act, event: ev.LogEvent | None = None) -> Move:
    """A mistake that the engine would not report in a log that may be incomplete is only a rare act."""
    is_judged = node.state.part != "play" or act.name == "replaces-from-the-head"
    return Move((event or act.event,), priors.of(act), MISTAKES.get(act.name) if is_judged else None)


def first_block(node: Node, gap: Stack) -> ev.Take:
    return ev.Take(0, "E", line_from(node.state.ring, gap).slots(2**BLOCK - 1))


def _takes(node: Node) -> Iterator[tuple[Move, int, int]]:
    s = node.state
    offered = [act for act in node.acts if isinstance(act.event, ev.Take) and act.name not in _INVISIBLE]
    if s.part == "setup" and s.line and not offered:
        offered = [Act("take", first_block(node, s.line.gap))]
    yield from ((move_of(node, act), KEPT, PLAIN) for act in offered)
    for act in () if s.standing(*dealing.RULES) else offered:
        if isinstance(act.event, ev.Take) and (act.kind == "legal" or act.name == "no-gap"):
            yield Move((act.event,), priors.PASSED - 1.5 * (len(act.event.tiles) < BLOCK)), PASSED, PLAIN
            for other in SEATS:
                yield (
                    move_of(node, Act("takes-out-of-turn", act.event), replace(act.event, by=other)),
                    KEPT,
                    PLAIN,
                )
    if s.line and s.part == "opening" and s.gap == "wrong" and not s.opened and s.first_takes:
        # With no gap in sight, only the second block shows that the table is dealing backward.
        behind = ev.Take(0, NEXT["E"], line_from(s.ring, s.line.gap, -1).slots(2**BLOCK - 1))
        yield Move((behind,), priors.MENDING, "deal-direction"), KEPT, PLAIN
    if s.part == "setup":
        yield from _first_takes(node)
    elif s.left and not s.adrift and not s.won:
        yield from _after_the_unseen(node)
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
            yield move_of(node, act, first_block(node, Stack(gap.wall, gap.after))), KEPT, PLAIN
    if len(throws.valid(s)) < s.rules.throws[0] and not s.line:
        is_excused = s.spells > s.throws_spells
        for stack in s.ring.stacks:
            move = Move(
                (UNSEEN,) * (not is_excused) + (first_block(node, stack),), -np.log(len(s.ring.stacks))
            )
            yield move, KEPT, PLAIN if is_excused else THROW_UNSEEN
    elif s.gap == "wrong":
        yield from ((Move((first_block(node, gap),), priors.MENDING), KEPT, PLAIN) for gap in throws.due(s))
    elif not s.line:
        for stack in s.ring.stacks:
            yield Move((first_block(node, stack),), priors.ANY_GAP, "break-position"), KEPT, PLAIN


def _after_the_unseen(node: Node) -> Iterator[tuple[Move, int, int]]:
    s = node.state
    if s.part == "opening" and len(s.plan) > 1:
        return
    for seat in SEATS:
        from_tail, from_head = (ev.Take(0, seat, s.slots(tile)) for tile in (s.tail(), s.head))
        if s.part == "play" or seat == NEXT[s.east]:
            # The longer a run of unseen acts it needs, the less likely.
            skips = 1 if s.step == "lost" or seat == NEXT[s.turn] else 2.2 if seat == s.turn else 1.5
            yield Move((UNSEEN, from_head), priors.UNSEEN_IN_PLAY * skips), KEPT, PLAIN
        if not replacing.claims_of(s, seat):
            hidden = ((node.chair(seat) - 4, LAID_UNSEEN),)
            if s.rules.has_bonus_tiles:
                yield Move((UNSEEN, from_tail), priors.UNSEEN_BEHIND_A_HAND, shows=hidden), KEPT, PLAIN
            if seat == s.east or s.rules.opening_kongs or s.part == "play":
                yield Move((UNSEEN, from_tail), priors.UNSEEN_KONG), KEPT, PLAIN
