"""Events that cannot have happened. They are errors in the log, not mistakes at the table."""

import math
from collections.abc import Iterable
from typing import TypeVar

import msgspec

from wallwatch_engine import events as ev
from wallwatch_engine.names import BONUS_FACES, ORDINARY_FACES, SEATS, SIDES, SLOT, STACK
from wallwatch_engine.rules import REASONS

MAX_STACKS = 72
MAX_HEIGHT = 4
MAX_ALTERNATIVES = 64
E = TypeVar("E", bound=ev.Event)


class ImpossibleEvent(ValueError):
    """Its text names the cause. The checker that raised it is as it was before, and can go on."""


def readings(event: E, *, with_unlikely: bool = True) -> list[E]:
    """The event as first read, then each rival reading, all checked and none with rivals of its own."""
    if max(len(event.alternatives), len(event.unlikely)) > MAX_ALTERNATIVES:
        raise ImpossibleEvent(f"an event has at most {MAX_ALTERNATIVES} alternatives")
    found = [msgspec.structs.replace(event, alternatives=(), unlikely=())]
    for rival in event.alternatives + (event.unlikely if with_unlikely else ()):
        fields = msgspec.to_builtins(found[0])
        fields |= {name: value for name, value in rival.items() if name not in ("t", "event", *ev.RIVALS)}
        try:
            reading = msgspec.convert(fields, type(event))
        except msgspec.ValidationError as error:
            raise ImpossibleEvent(f"an alternative does not fit its event: {error}") from None
        if isinstance(event, ev.Walls) and isinstance(reading, ev.Walls):
            reading = msgspec.structs.replace(reading, stacks=event.stacks | reading.stacks)
        if reading not in found:
            found.append(reading)
    for reading in found:
        _check(reading)
    return found


def _check(event: ev.Event) -> None:
    if not math.isfinite(event.t) or event.t < 0:
        raise ImpossibleEvent(f"a time of {event.t}: times are seconds from the start")
    for reason in event.doubts:
        if reason not in REASONS:
            raise ImpossibleEvent(f"{reason!r} is not a reason for doubt, such as taker-unseen")
    by = getattr(event, "by", None)
    _seats((by or ()) if isinstance(event, ev.Shuffle) else [by])
    _seats([getattr(event, "from_", None)])
    _faces([getattr(event, "face", None), getattr(event, "claimed", None)])
    match event:
        case ev.Deal():
            _side(event.east)
            if event.hand is not None and event.hand < 1:
                raise ImpossibleEvent(f"hand {event.hand}: hands are numbered from 1")
        case ev.Walls():
            _walls(event)
        case ev.Throw(dice=dice) if dice is not None:
            if len(dice) not in (2, 3):
                raise ImpossibleEvent(f"a throw has two or three dice, not {len(dice)}; null is one not read")
            for die in dice:
                if die is not None and not 1 <= die <= 6:
                    raise ImpossibleEvent(f"a die of {die}: a die shows 1 to 6")
        case ev.Break():
            _seats([event.wall])
            if event.after is not None and not 0 <= event.after <= MAX_STACKS:
                raise ImpossibleEvent(f"a break after stack {event.after}: no wall has such a stack")
        case ev.Take(by=None, tiles=()):
            pass
        case ev.Take() | ev.Return():
            _slots(event.tiles)
        case ev.FaceUp(slot=str(slot)) | ev.Indicator(slot=str(slot)):
            _slots([slot])
        case ev.Meld(faces=faces) if faces is not None:
            _faces(faces)
            if event.adds and len(faces) not in (1, 4):
                raise ImpossibleEvent(f"a meld that adds to a pung has one face, not {len(faces)}")
            if not event.adds and len(faces) not in (3, 4):
                raise ImpossibleEvent(f"a meld has three or four tiles, not {len(faces)}")
        case ev.Blind(until=until) if until is not None and not event.t <= until < math.inf:
            raise ImpossibleEvent(f"blind from {event.t:g} s until {until:g} s: it must end after it starts")


def _walls(walls: ev.Walls) -> None:
    _seats(walls.stacks)
    for seat, count in walls.stacks.items():
        if count is not None and not 1 <= count <= MAX_STACKS:
            raise ImpossibleEvent(f"wall {seat} with {count} stacks: a wall has 1 to {MAX_STACKS}")
    for stack, height in (walls.heights or {}).items():
        if not STACK.fullmatch(stack):
            raise ImpossibleEvent(f"{stack!r} is not a stack, such as N5")
        if int(stack[1:]) > (walls.stacks.get(stack[0]) or MAX_STACKS):
            raise ImpossibleEvent(f"there is no stack {stack}: that wall has {walls.stacks.get(stack[0])}")
        if height is not None and not 0 <= height <= MAX_HEIGHT:
            raise ImpossibleEvent(f"stack {stack} with a height of {height}: heights are 0 to {MAX_HEIGHT}")


def _seats(seats: Iterable[str | None]) -> None:
    for seat in seats:
        if seat is not None and seat not in SEATS:
            raise ImpossibleEvent(f"{seat!r} is not a seat: E, S, W or N")


def _side(side: str | None) -> None:
    if side is not None and side not in SIDES:
        raise ImpossibleEvent(f"{side!r} is not a side: bottom, right, top or left")


def _slots(slots: Iterable[str]) -> None:
    named = set()
    for slot in slots:
        if not SLOT.fullmatch(slot):
            raise ImpossibleEvent(f"{slot!r} is not a slot, such as N10U")
        if slot in named:
            raise ImpossibleEvent(f"slot {slot} is named twice")
        named.add(slot)
    if not named:
        raise ImpossibleEvent("no tiles are named")


def _faces(faces: Iterable[str | None]) -> None:
    for face in faces:
        if face is not None and face not in ORDINARY_FACES and face not in BONUS_FACES:
            raise ImpossibleEvent(f"{face!r} is not a face, such as 5m, E, RD or F2")
