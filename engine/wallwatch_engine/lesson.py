"""Where to break and who takes what, step by step, as data and as sentences."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct, field

from wallwatch_engine.names import SEATS, Stack, selected_seat, stack_of
from wallwatch_engine.opening.dealing import BLOCK, layout, planned
from wallwatch_engine.opening.throws import counted_walls
from wallwatch_engine.opening.walls import RAISED_STACKS
from wallwatch_engine.play import indicators
from wallwatch_engine.results import Gap, Status
from wallwatch_engine.ring import Line, Ring, line_from
from wallwatch_engine.rulesets import Ruleset
from wallwatch_engine.table import Table
from wallwatch_engine.wording import places, seat_name, total, wall_lengths, wall_name
from wallwatch_engine.wording.phrase import SENTENCES, Phrase, _, join, ngettext

Throws = Sequence[Sequence[int]]
"""Each is its dice, or only their total."""
Action = Literal[
    "walls",
    "throw",
    "seats",
    "count",
    "break",
    "dead-wall",
    "indicator",
    "direction",
    "take",
    "other-way",
    "hands",
    "replace",
    "draw",
    "last-tile",
]


class Step(Struct, frozen=True):
    action: Action
    text: Phrase
    seat: str | None = None
    """Who acts, whom the dice select, or whose wall is counted."""
    places: tuple[str, ...] = ()
    """The seats, stacks or slots to point at, in order."""


class Lesson(Struct, frozen=True):
    """One reading of the dice."""

    break_: Gap = field(name="break")
    first_tile: str
    counted_wall: str | None
    stacks: dict[str, int]
    steps: tuple[Step, ...]


class Unteachable(ValueError):
    """No table could be asked this."""

    def __init__(self, why: Phrase) -> None:
        super().__init__(why)
        self.why = why


def explain(rules: Ruleset, throws: Throws) -> list[Lesson]:
    """One lesson for each wall that may be counted. Raises `Unteachable`."""
    _check(rules, throws)
    ring, selected = Ring.of({}, rules.stacks), selected_seat(sum(throws[0]))
    accepted = counted_walls(Table(rules, ring))[0]
    walls = (selected if wall == "thrower" else "E" for wall in accepted + rules.undecided_walls)
    built = _("Each wall has {length} stacks, numbered from its owner's right.", length=rules.stacks)
    lessons = []
    for wall in walls:
        counting = count_stacks(ring, wall, throws)
        steps = (Step("walls", built), *_throws(throws), *counting)
        lessons.append(_lesson(rules, ring, stack_of(counting[-1].places[0]), wall, steps))
    return lessons


def explain_dealt(rules: Ruleset, indicator: Stack, stacks: Mapping[str, int]) -> Lesson:
    """For a table that deals, where the indicator shows the gap. Raises `Unteachable`."""
    if sum(stacks.values()) != RAISED_STACKS or not all(stacks.get(seat) for seat in SEATS):
        raise Unteachable(
            _("A table that deals raises four walls, of {total} stacks in all.", total=RAISED_STACKS)
        )
    ring = Ring.of(stacks, rules.stacks)
    check_places(ring, [str(indicator)])
    gap = ring.step(indicator, 2)
    raised = _("The table deals, and raises the walls: {counts}.", counts=wall_lengths(stacks))
    found = _("The gap is two stacks to the left of the indicator, after {stack}.", stack=places([str(gap)]))
    return _lesson(rules, ring, gap, None, (Step("walls", raised), Step("break", found, None, (str(gap),))))


def coach(rules: Ruleset, status: Status) -> tuple[Step, ...]:
    """What a live table is to do now, from the first throw to the replacements. It shows one break."""
    throws = [[die for die in dice if die] for dice in status.dice]  # a step needs them all read
    match status.next:
        case None:
            return ()
        case step if step.action == "throw" and step.seat:
            throw = Step("throw", _("{seat} throws the dice.", seat=seat_name(step.seat)), step.seat)
            return (*_throws(throws[:1]), throw)
        case step if step.action == "break" and status.due:
            ring = Ring.of(status.stacks, rules.stacks)
            return (*_throws(throws), *count_stacks(ring, status.due[0].counted_wall, throws))
        case step if step.action in ("take", "jump") and step.seat:
            return (_take(step.seat, step.slots),)
        case step if step.action == "replace" and step.slots:
            text = _(
                "{seat} takes a replacement: {tile}.", seat=seat_name(step.seat), tile=places(step.slots)
            )
            return (Step("replace", text, step.seat, step.slots),)
    return ()


def count_stacks(ring: Ring, wall: str, throws: Throws) -> tuple[Step, Step]:
    """The count, stack by stack, and the break that it leads to."""
    totals = [sum(throw) for throw in throws]
    counted = [ring.count(wall, n + 1) for n in range(sum(totals))]
    gap = counted[-1]
    text = [_("Add the throws: {sum}.", sum=total(totals))] if len(totals) > 1 else []
    text.append(
        ngettext(
            "On {wall}, count {count} stack from the right, as its owner sees it.",
            "On {wall}, count {count} stacks from the right, as its owner sees it.",
            wall=wall_name(wall),
            count=len(counted),
        )
    )
    if gap.wall != wall:
        corner = _("After stack {last}, count on round the corner into {wall}.", last=ring.length(wall))
        text.append(corner.format(wall=wall_name(gap.wall)))
    return (
        Step("count", join(text, SENTENCES), wall, tuple(map(str, counted))),
        Step("break", _("Open the gap after {expected}.", expected=places([str(gap)])), None, (str(gap),)),
    )


def ways_to_deal(rules: Ruleset, line: Line) -> list[list[Step]]:
    """Every take in order, for each way of taking the last tiles that the rules accept."""
    plans = (layout(rules.blocks, last_tiles) for last_tiles in rules.last_tiles)
    return [[_take(turn.seat, line.slots(turn.tiles)) for turn in plan] for plan in plans]


def is_jump(slots: Sequence[str]) -> bool:
    return len(slots) == 2 and all(slot.endswith("U") for slot in slots)


def check_places(ring: Ring, names: Sequence[str]) -> None:
    for stack in map(stack_of, names):
        if stack not in ring.stacks:
            raise Unteachable(_("There is no such stack: {stack}.", stack=places([str(stack)])))


def _check(rules: Ruleset, throws: Throws) -> None:
    if rules.table == "dealing":
        raise Unteachable(_("A table that deals has no throws: its indicator shows the gap."))
    if len(throws) != rules.throws[0]:
        raise Unteachable(
            _("These rules have two throws: give both, as totals (4 5) or as dice (1+3 2+3).")
            if rules.throws[0] == 2
            else _("These rules have one throw: give its total (7), or its dice joined by +.")
        )
    least, most = min(rules.dice), 6 * max(rules.dice)
    for throw in throws:
        if len(throw) == 1:
            if not least <= throw[0] <= most:
                raise Unteachable(_("A throw's total is from {least} to {most}.", least=least, most=most))
        elif not all(1 <= die <= 6 for die in throw):
            raise Unteachable(_("A die shows 1 to 6."))
        elif len(throw) not in rules.dice:
            numbers = join(sorted(rules.dice), _("{first} or {second}"))
            raise Unteachable(_("These rules throw {numbers} dice at a time.", numbers=numbers))


def _throws(throws: Throws) -> Iterator[Step]:
    seat = "E"
    for n, dice in enumerate(throws):
        yield Step("throw", _("{seat} throws {dice}.", seat=seat_name(seat), dice=total(dice)), seat)
        if n == 0:
            seats = tuple(selected_seat(k + 1) for k in range(sum(dice)))
            seat = seats[-1]
            count = join(Phrase("{n} {seat}", {"n": k, "seat": seat_name(s)}) for k, s in enumerate(seats, 1))
            text = _("Count the seats counter-clockwise: {seats}. That selects {seat}.", seats=count)
            yield Step("seats", text.format(seat=seat_name(seat)), seat, seats)


def _take(seat: str, slots: Sequence[str]) -> Step:
    text = _("{seat} jumps, and takes {expected}.") if is_jump(slots) else _("{seat} takes {expected}.")
    return Step("take", text.format(seat=seat_name(seat), expected=places(slots)), seat, tuple(slots))


def _lesson(rules: Ruleset, ring: Ring, gap: Stack, wall: str | None, counting: Sequence[Step]) -> Lesson:
    line = line_from(ring, gap)
    dealt = 0 if rules.table == "dealing" else planned(layout(rules.blocks, rules.last_tiles[0]))
    s = Table(rules, ring, line=line, left=line.whole & ~dealt)
    dealing, indicator, replacing = list(_dealing(s)), list(_indicator(s)), [_replacing(s)]
    if "with-deal" not in rules.east_tile:
        dealing, replacing = [*dealing[:-2], *replacing, *dealing[-2:]], []
    opening = indicator + dealing if "before" in rules.first_indicator else dealing + indicator
    steps = (*counting, *_dead_wall(s), *opening, *replacing, *_drawing(s))
    return Lesson(Gap(*gap), line.slots(1)[0], wall, {seat: ring.length(seat) for seat in SEATS}, steps)


def _dead_tiles(s: Table) -> int:
    return 0 if s.rules.dead_wall == ("none",) else s.tail(2 * s.rules.dead_stacks)


def _dead_wall(s: Table) -> Iterator[Step]:
    if slots := s.slots(_dead_tiles(s)):
        text = (
            _("If your table keeps a dead wall, it lies to the right of the gap: {stacks}.")
            if "none" in s.rules.dead_wall
            else _("The dead wall lies to the right of the gap: {stacks}.")
        )
        yield Step("dead-wall", text.format(stacks=places(slots)), None, slots)


def _indicator(s: Table) -> Iterator[Step]:
    if slots := indicators.places(s):
        text = _("The indicator is {tile}, the third stack from the gap. Each kong turns the next: {others}.")
        yield Step("indicator", text.format(tile=places(slots[:1]), others=places(slots[1:])), None, slots)


def _dealing(s: Table) -> Iterator[Step]:
    if s.rules.table == "dealing":
        return
    assert s.line
    usual, *others = ways_to_deal(s.rules, s.line)
    order = _("Deal from the left of the gap. The walls are used clockwise, and turns go counter-clockwise.")
    yield Step("direction", order)
    yield from usual
    for way in others:
        takes = [step for step in way if len(step.places) < BLOCK]
        text = _(
            "The last tiles may also go like this: {takes}", takes=join((x.text for x in takes), SENTENCES)
        )
        yield Step("other-way", text, takes[0].seat, takes[0].places)
    yield Step(
        "hands",
        _(
            "East now holds {east} tiles, and the others {others}.",
            east=s.rules.hand + 1,
            others=s.rules.hand,
        ),
    )


def _replacing(s: Table) -> Step:
    slots = tuple(s.slots(s.tail(n + 1) & ~s.tail(n))[0] for n in range(4))
    why = (
        _("Bonus tiles are laid face up and replaced in turn, East first.")
        if s.rules.has_bonus_tiles
        else _("Only a kong earns a replacement.")
    )
    where = _("Replacements come from the right of the gap, upper tile first, starting with {tile}.")
    return Step("replace", join([why, where.format(tile=places(slots[:1]))], SENTENCES), None, slots)


def _drawing(s: Table) -> Iterator[Step]:
    head = s.slots(s.head)
    if s.rules.table == "dealing":
        yield Step("draw", _("East begins by drawing {tile}.", tile=places(head)), "E", head)
    else:
        text = _("East discards. Unless that tile is claimed, South draws {tile}.", tile=places(head))
        yield Step("draw", text, "S", head)
    if dead := _dead_tiles(s):
        live = s.left & ~dead
        end, sooner = (s.slots(1 << live.bit_length() - n) for n in (1, 2))
        texts = [_("The last tile before the dead wall is {tile}.", tile=places(end))]
        if is_kept_full := "replenished" in s.rules.dead_wall:
            texts.append(
                _("Where the dead wall is kept full, each replacement ends the hand one tile sooner.")
            )
        yield Step("last-tile", join(texts, SENTENCES), None, end + (sooner if is_kept_full else end))
