"""A judge's state, as a display needs it."""

from wallwatch_engine.judging.judge import Judge
from wallwatch_engine.judging.turns import BLOCK
from wallwatch_engine.names import SEATS, Stack, selected_seat, stack_of
from wallwatch_engine.results import DueBreak, Gap, NextStep, Phase


def phase(judge: Judge) -> Phase:
    if judge.is_over:
        return "over"
    if judge.in_play:
        return "playing"
    if judge.dealing is not None or judge.adrift:
        return "replacing" if judge.dealing is not None and judge.dealing.complete else "dealing"
    if judge.throwing.throws:
        return "throwing" if len(judge.throwing.valid) < 2 else "breaking"
    if judge.building.counts is not None:
        return "ready"
    return "shuffling" if judge.building.shuffled_s is not None else "idle"


def stacks(judge: Judge) -> dict[str, int]:
    return {seat: judge.table.ring.length(seat) for seat in SEATS}


def dice(judge: Judge) -> tuple[tuple[int | None, ...], ...]:
    return tuple(throw.dice for throw in judge.throwing.valid)


def gap(judge: Judge) -> Gap | None:
    stack = judge.breaking.gap
    return None if stack is None or judge.breaking.guessed else Gap(*stack)


def due(judge: Judge) -> tuple[DueBreak, ...]:
    if not all(throw.is_read for throw in judge.throwing.valid):
        return ()
    return tuple(DueBreak(*stack, wall) for stack, wall in judge.throwing.due().items())


def slots(judge: Judge) -> list[str]:
    """The tiles still in the walls."""
    table = judge.table
    if judge.building.counts is None and judge.ends is None:
        return []
    left = judge.ends.from_head() if judge.ends else table.ring.slots(Stack("E", 1))

    def was_built(slot: str) -> bool:
        height = table.heights.get(str(stack_of(slot)))
        return height is None or height >= (2 if slot.endswith("U") else 1)

    return [slot for slot in left if slot not in table.gone and was_built(slot)]


def next_step(judge: Judge) -> NextStep | None:
    table, throws = judge.table, judge.throwing.valid
    match phase(judge):
        case "idle" | "over":
            return NextStep("shuffle")
        case "shuffling":
            return NextStep("build")
        case "ready":
            return NextStep("throw", "E")
        case "throwing":
            return NextStep("throw", selected_seat(throws[0].totals[0]) if throws[0].is_read else None)
        case "breaking" if judge.breaking.gap is None or table.standing("break-position"):
            return NextStep("break", "E")
        case "breaking" if judge.breaking.gap is not None:
            return NextStep(
                "take", "E", tuple(table.ring.slots(table.ring.step(judge.breaking.gap, 1))[:BLOCK])
            )
        case "dealing" if judge.dealing is not None and (take := judge.dealing.next_take()):
            seat, tiles = take
            is_jump = seat == "E" and len({stack_of(slot) for slot in tiles}) == len(tiles) == 2
            return NextStep("jump" if is_jump else "take", seat, tuple(tiles))
        case "replacing" if judge.ends is not None:
            if owed := judge.replacing.next_seat():
                return NextStep("replace", owed, tuple(judge.ends.from_tail()[:1]))
            return NextStep("discard", "E")
        case "playing" if judge.playing is not None:
            return judge.playing.next_step()
    return None
