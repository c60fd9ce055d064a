"""The moves that evidence calls for: those that explain a cue, a gap, or a stack that reads otherwise."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np
from msgspec.structs import replace

from wallwatch_engine import events as ev
from wallwatch_engine.names import BONUS_FACES, SEATS, stack_of
from wallwatch_engine.opening import breaking, throws
from wallwatch_engine.play import indicators
from wallwatch_vision.decoder import priors
from wallwatch_vision.decoder.cues import Option
from wallwatch_vision.decoder.nodes import UNSEEN, Move, Node
from wallwatch_vision.decoder.shown import showing
from wallwatch_vision.decoder.stacks import ANY, CLOSED, FACE_UP, LOWERED, OPEN, TILES
from wallwatch_vision.decoder.takes import BORNE_OUT, PLAIN, THROW_DUE, THROW_UNSEEN, move_of

_NEAR_AN_END = 4
"""Stacks from the head or the tail, within which a take may be a mistaken one."""


def explaining(node: Node, option: Option) -> list[tuple[Move, int]]:
    """Each with what it supposes."""
    return node.remembered(option[:2], lambda: list(_explaining(node, option)))


def following(node: Node, read: dict[int, int], walls: ev.Walls) -> list[tuple[Move, int]]:
    """What would leave these stacks and gaps as they read."""
    return node.remembered(tuple(read.items()), lambda: list(_following(node, read, walls)))


def _explaining(node: Node, option: Option) -> Iterator[tuple[Move, int]]:
    event = replace(option.event, by=None if option.chair is None else node.seat(option.chair))
    if isinstance(event, ev.Expose):
        event = replace(event, face="bonus" if event.face in BONUS_FACES else "1s")
    return _throwing(node, event) if isinstance(event, ev.Throw) else zip(showing(node, event), repeat(PLAIN))


def _following(node: Node, read: dict[int, int], walls: ev.Walls) -> Iterator[tuple[Move, int]]:
    count = node.graph.stacks
    stacks = {index: value for index, value in read.items() if index < count}
    for index, value in stacks.items():
        yield from zip(_marking(node, index, value, walls), repeat(PLAIN))
        yield from zip(_making_a_hole(node, index, value), repeat(PLAIN))
    for index in read:
        if count <= index < 2 * count and node.shows[index] == CLOSED:
            yield from _opening_a_gap(node, index - count)
    if stacks:
        yield from zip(_misreading(node, stacks), repeat(PLAIN))
        yield from zip(_cluttering(node, stacks), repeat(PLAIN))
        yield from zip(_beginning_a_block(node, stacks), repeat(BORNE_OUT))
        yield from zip(_something_else(node, stacks), repeat(BORNE_OUT))


def _throwing(node: Node, throw: ev.Throw) -> Iterator[tuple[Move, int]]:
    s = node.state
    if s.part != "setup" or (s.gap == "allowed" and s.opened) or s.rules.table == "dealing":
        return
    thrown = throws.valid(s)
    throwers = node.remembered(
        "throwers",
        lambda: {a.event.by: a for a in node.acts if isinstance(a.event, ev.Throw) and a.event.dice},
    )
    # If East's throw was missed, another seat's was the second, and no third is due.
    is_third = len(thrown) == 1 < s.rules.throws[0] and thrown[0].spells > s.throws_spells
    if (act := throwers.get(throw.by)) and not (is_third and thrown[0].by not in (s.east, None)):
        due = THROW_DUE if act.name != "extra-throw" and None not in (throw.dice or ()) else PLAIN
        yield move_of(act, throw), due
    elif node.findings or s.rules.table != "manual" or s.spells > s.throws_spells:
        is_excused = bool(node.findings) and s.rules.table == "manual"
        yield Move((throw,), priors.MENDING, is_excused=is_excused), PLAIN
    if thrown and thrown[-1].by == throw.by:
        again = Move((ev.Void(0), throw), priors.VOID if throws.is_read(thrown[-1:]) else priors.VOID_UNREAD)
        is_due = len(thrown) < s.rules.throws[0] and None not in (throw.dice or ())
        yield again, THROW_DUE if is_due else PLAIN
    if len(thrown) > 1 and throw.by == s.east != thrown[-1].by:  # the table starts again
        yield Move((*[ev.Void(0)] * len(thrown), throw), priors.VOID), PLAIN
    if not thrown and s.rules.throws[0] > 1:
        is_due = None not in (throw.dice or ())  # as a second throw, no less than as a first
        yield Move((UNSEEN, throw), priors.THROW_DUE * is_due - np.log(len(SEATS))), THROW_UNSEEN


def _opening_a_gap(node: Node, index: int) -> Iterator[tuple[Move, int]]:
    """After that stack."""
    s, stack, first = node.state, stack_of(node.name(index)), node.graph.stacks
    event, opens = ev.Break(0, *stack), ((first + index, OPEN),)
    # Players may close the last gap, or leave it.
    shows = (*((int(n), ANY) for n in first + np.flatnonzero(node.shows[first:-4] == OPEN)), *opens)
    # The dead wall may be set apart while the break itself is hidden.
    is_dead_walls = not s.line and breaking.sets_dead_wall_apart(s, stack)
    if s.gap == "allowed" or is_dead_walls or not (s.throws or s.spells):
        yield Move((), priors.OTHER_GAP, shows=((first + index, ANY),)), PLAIN
    if is_dead_walls:
        return
    if act := next((act for act in node.acts if act.event == event), None):
        yield Move((event,), priors.of(act), move_of(act).rule, shows), PLAIN
    elif s.gap == "wrong" and stack in throws.due(s):
        yield Move((event,), priors.MENDING, shows=shows), PLAIN
    elif s.gap in ("wrong", "unsure") or node.findings:
        yield Move((event,), priors.OTHER_GAP, shows=shows), PLAIN
    elif len(throws.valid(s)) >= s.rules.throws[0] and s.gap != "allowed":
        yield Move((event,), priors.ANY_GAP, "break-position", shows), PLAIN
    if len(throws.valid(s)) < s.rules.throws[0] and not s.line:
        is_excused = s.spells > s.throws_spells
        move = Move((UNSEEN,) * (not is_excused) + (event,), -np.log(len(s.ring.stacks)), shows=shows)
        yield move, PLAIN if is_excused else THROW_UNSEEN


def _making_a_hole(node: Node, index: int, read: int) -> Iterator[Move]:
    """While its neighbours are hidden, a stack that has slid to open the gap seems to have gone."""
    if (
        read == 0
        and node.state.part == "setup"
        and node.state.throws
        and not node.state.line
        and node.shows[: node.graph.stacks].all()
    ):
        yield Move((), priors.SLID_UNSEEN, shows=((index, 0),))


def _marking(node: Node, index: int, read: int, walls: ev.Walls) -> Iterator[Move]:
    """A stack shows a face or a lowered tile, or no longer does."""
    s, shows, slot = node.state, node.shows[index], f"{node.name(index)}U"
    if shows == 2 and read in (1, LOWERED):
        # While a replacement is owed, that tile would be drawn instead.
        is_at_the_tail = bool(s.line and s.left and not s.claims) and s.slots(s.tail()) == (slot,)
        lowered = 0 if s.rules.indicators else priors.LOWERED  # riichi's books ask for it
        yield Move((), lowered if is_at_the_tail else priors.KNOCKED_OFF, shows=((index, LOWERED),))
    elif read == 2 and (shows in (LOWERED, FACE_UP) or (s.part == "setup" and not s.heights)):
        events = (walls,) if shows == FACE_UP and s.part == "setup" else ()
        prior = priors.TURNED_BACK if shows == FACE_UP else priors.PUT_RIGHT
        yield Move(events, prior, shows=((index, 2),))
    elif shows in (1, 2) and read == FACE_UP:
        turned = ((index, FACE_UP if shows == 2 else ANY),)
        event: ev.LogEvent = ev.FaceUp(0, slot if shows == 2 else f"{slot[:-1]}L")
        if s.rules.indicators and (s.throws or s.line or s.rules.table == "dealing"):
            event = ev.Indicator(0, slot)
        after = node.after(move := Move((event,), shows=turned))
        if after and after.findings <= node.findings:
            # Any earlier blind spell excuses a wrong one, but only an unseen kong would account for it.
            is_odd = s.part == "opening" and s.spells and slot != indicators.due(s)
            yield Move((event,), priors.UNSEEN_KONG, shows=turned) if is_odd else move
        elif s.part == "play":  # a hand that has been won unseen leaves tiles face up
            yield Move((), priors.KNOCKED_OFF, shows=turned)
        elif after:
            yield Move(
                (event,), priors.MISTAKE, min(after.findings - node.findings, key=str).rule or None, turned
            )


def _is_far(node: Node, index: int) -> bool:
    """From both the head and the tail."""
    return all(node.graph.apart(index, end) > _NEAR_AN_END for end in node.ends)


def _misreading(node: Node, read: dict[int, int]) -> Iterator[Move]:
    """Stacks seem to have gone, and the deal goes on. It is in doubt until they are seen again."""
    s = node.state
    if s.part == "setup" or not s.line or not s.left:
        return
    gone = [index for index, value in read.items() if value == 0]
    far = [index for index in gone if _is_far(node, index)]
    if far:
        yield Move((), priors.MISREAD, shows=tuple((index, 0) for index in far), doubt="takes-unseen")
    if far != gone and s.part == "opening":
        yield Move((), priors.SOMETHING_ELSE, shows=tuple((index, 0) for index in gone), doubt="takes-unseen")
    if back := [index for index, value in read.items() if value in (1, 2) and index in node.supposed_gone]:
        # An upper tile may have been dealt meanwhile.
        yield Move((), priors.PUT_RIGHT, shows=tuple((n, node.tiles_at(n).bit_count()) for n in back))


def _cluttering(node: Node, read: dict[int, int]) -> Iterator[Move]:
    """Something shows where stacks were dealt long ago. If only a return could explain it, it would blame."""
    dealt = (index for index in read if not (node.shows[index] or node.tiles_at(index)))
    if node.state.line and node.state.left and (far := [index for index in dealt if _is_far(node, index)]):
        yield Move((), priors.MISREAD, shows=tuple((index, ANY) for index in far))


def _beginning_a_block(node: Node, read: dict[int, int]) -> Iterator[Move]:
    """Half of it has gone unseen. Whoever is seen to settle for the other half has had that too."""
    for act in node.acts if 0 in read.values() else ():
        if act.name == "in-parts" and isinstance(take := act.event, ev.Take):
            stacks = {node.index(slot) for slot in take.tiles}
            if len(take.tiles) == 2 and all(n is not None and read.get(n) == 0 for n in stacks):
                yield Move((take,), priors.HALF_UNSEEN)


def _something_else(node: Node, read: dict[int, int]) -> Iterator[Move]:
    """Whatever it takes to leave these stacks as they read, though no act of the engine's would."""
    s, gone, back = node.state, list[str](), list[str]()
    for index, value in read.items():
        was, now = TILES[node.shows[index]], TILES[value]
        gone += [f"{node.name(index)}{layer}" for layer in "LU"[now:was][::-1]]
        back += [f"{node.name(index)}{layer}" for layer in "LU"[was:now]]
    # To have lost only the turns must not excuse every misreading, or it would outweigh any mistake.
    is_astray, is_lost = s.lost or s.adrift or s.won, s.part == "play" and s.step == "lost"
    is_excused = is_lost if s.part == "play" else bool(node.findings) or s.blind_since_take
    prior = priors.AFTER_A_MISTAKE if is_excused else priors.SOMETHING_ELSE
    # A tile that is wrongly struck off would put the count out when the head gets there, many turns later.
    has_ends = s.part == "play" and s.line and not (s.adrift or s.won)
    lower = (index for index, value in read.items() if TILES[value] < TILES[node.shows[index]])
    if gone and not (has_ends and all(_is_far(node, index) for index in lower)):
        yield Move(
            (UNSEEN,) * (not (is_astray or is_lost)) + (ev.Take(0, None, tuple(gone)),),
            priors.WHILE_LOST if is_astray else prior,
            doubt="takes-unseen",
            is_excused=bool(node.findings) and s.part != "play",
        )
    if s.part == "setup" and not s.line:
        shows = tuple((index, value) for index, value in read.items() if value < FACE_UP)
        yield Move((), priors.KNOCKED_OFF, shows=shows, doubt="walls-uncounted")
    elif back and s.part == "play" and s.line and s.undo and s.line.tiles(back) & s.undo.tiles:
        taker = next((seat for seat, over in zip(SEATS, s.over, strict=True) if over), s.turn)
        yield Move((ev.Return(0, taker, s.slots(s.undo.tiles)),), priors.PUT_BACK)
    elif back and s.part == "opening" and s.line:
        tiles = s.line.tiles(back)
        for seat, held in zip(SEATS, s.held, strict=True):
            if held & tiles:
                # The rest of a block may still be hidden.
                block = sum(15 << n for n in range(0, tiles.bit_length(), 4) if tiles >> n & 15)
                yield from (
                    Move((ev.Return(0, seat, s.slots(held & own)),), priors.PUT_BACK)
                    for own in {tiles, block}
                )
