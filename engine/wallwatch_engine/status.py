"""A state, as a display or a report needs it."""

from wallwatch_engine.names import NEXT, SEATS, Stack, selected_seat, stack_of
from wallwatch_engine.opening import replacing, throws
from wallwatch_engine.opening.dealing import BLOCK
from wallwatch_engine.results import DueBreak, Gap, NextStep, Phase, Play
from wallwatch_engine.ring import line_from
from wallwatch_engine.table import Table


def has_begun(s: Table) -> bool:
    """Walls that nobody throws for or takes from are no deal."""
    return s.in_use or s.part != "setup" or s.stage != "down"


def is_over(s: Table) -> bool:
    return s.won or s.ended or (s.step == "offered" and not s.drawable and not s.adrift)


def phase(s: Table) -> Phase:
    if is_over(s):
        return "over"
    if s.part == "play":
        return "playing"
    if s.part == "opening":
        is_dealing = any(not turn.passes for turn in s.plan) or s.adrift or s.lost
        return "dealing" if is_dealing and not s.replacers else "replacing"
    if s.throws:
        return "throwing" if len(throws.valid(s)) < s.rules.throws[0] else "breaking"
    return "ready" if s.counts else "shuffling" if s.shufflers else "idle"


def awaits_discard(s: Table) -> bool:
    """Whether East's time for the first discard is running."""
    if s.rules.table == "dealing":
        return s.followed and not s.turns and s.step == "drawn" and not s.claims
    is_ready = s.part == "opening" and not (s.counted or s.won or s.adrift or s.lost or s.ended)
    return is_ready and not s.blind_since_take and s.early_s is None and not s.suspected()


def stacks(s: Table) -> dict[str, int]:
    return {seat: s.ring.length(seat) for seat in SEATS}


def dice(s: Table) -> tuple[tuple[int | None, ...], ...]:
    return tuple(throw.dice for throw in throws.valid(s))


def gap(s: Table) -> Gap | None:
    return Gap(*s.line.gap) if s.line and s.gap != "guessed" else None


def due(s: Table) -> tuple[DueBreak, ...]:
    places = throws.due(s) if throws.is_read(throws.valid(s)) else {}
    return tuple(DueBreak(*stack, wall) for stack, wall in places.items())


def play(s: Table) -> Play:
    """Turns that were not seen show in how far the head has moved."""
    dealt = 0 if s.rules.table == "dealing" else 4 * s.rules.hand
    drawn = s.head.bit_length() - 1 - dealt if s.spells or not s.complete else 0
    return Play(max(s.turns, drawn if s.turns and s.live else 0), s.verified)


def slots(s: Table) -> tuple[str, ...]:
    """The tiles still in the walls."""
    if s.adrift or (s.counts is None and s.part == "setup"):
        return ()
    line = line_from(s.ring, s.ring.step(Stack("E", 1), -1))
    left = line.slots(line.whole) if s.part == "setup" else s.slots(s.live if s.spells else s.left)
    missing = {
        f"{stack}{layer}" for stack, height in s.heights for layer in "LU"[2 if height is None else height :]
    }
    return tuple(slot for slot in left if slot not in missing)


def next_step(s: Table) -> NextStep | None:
    now, owed = phase(s), replacing.waiting(s)
    if now in ("idle", "over", "shuffling"):
        return NextStep("build" if now == "shuffling" else "shuffle")
    if now == "ready":
        return NextStep("draw" if s.rules.table == "dealing" else "throw", "E")
    if now == "throwing":
        thrown = throws.valid(s)[:1]
        return NextStep(
            "throw", selected_seat(throws.totals(thrown[0])[0]) if throws.is_read(thrown) else None
        )
    if now == "breaking":
        if not s.line or s.gap == "wrong":
            return NextStep("break", "E")
        return NextStep("take", "E", s.slots(2**BLOCK - 1))
    if s.adrift or (s.lost and s.part == "opening"):
        return None
    if (now == "dealing" or not owed) and s.part == "opening":
        for turn in (turn for turn in s.plan if not turn.passes):
            tiles = s.slots(turn.tiles)
            return NextStep(
                "jump" if len(set(map(stack_of, tiles))) == len(tiles) == 2 else "take", turn.seat, tiles
            )
    if owed:
        return NextStep("replace", owed[0].seat, s.slots(s.tail()))
    if s.part == "opening":
        return NextStep("discard", s.east)
    if s.step == "offered":
        return NextStep("draw", NEXT[s.turn], s.slots(s.head))
    return None if s.step == "lost" else NextStep("discard", s.turn)
