"""Events that cannot follow the earlier ones. They are errors in the log, not mistakes at the table."""

from wallwatch_engine import events as ev
from wallwatch_engine.judging.judge import Judge
from wallwatch_engine.judging.table import Table
from wallwatch_engine.names import stack_of
from wallwatch_engine.validity import ImpossibleEvent


def check_possible(judge: Judge, event: ev.Event) -> None:
    """Raises ImpossibleEvent. Changes nothing."""
    table = judge.table
    match event:
        case ev.Break(wall=str(wall), after=int(after)):
            _check_stack(table, wall, after)
        case ev.FaceUp(slot=str(slot)):
            _check_stack(table, *stack_of(slot))
        case ev.Take():
            for slot in event.tiles:
                _check_stack(table, *stack_of(slot))
                if slot in table.gone:
                    raise ImpossibleEvent(f"slot {slot} is taken twice, with no return between")
        case ev.Return():
            for slot in event.tiles:
                _check_stack(table, *stack_of(slot))
                if slot not in table.gone and not table.spells and not judge.in_play and not judge.adrift:
                    raise ImpossibleEvent(f"slot {slot} is returned, but was not taken")


def _check_stack(table: Table, wall: str, number: int) -> None:
    length = table.ring.length(wall)
    if number > length and wall not in table.uncounted:
        raise ImpossibleEvent(f"there is no stack {wall}{number}: that wall has {length}")
