"""Judges a learner's break and takes, and says what an evening's mistakes call for."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from wallwatch_engine.lesson import (
    Lesson,
    Step,
    Throws,
    Unteachable,
    check_places,
    count_stacks,
    explain,
    is_jump,
    ways_to_deal,
)
from wallwatch_engine.names import SEATS, SLOT, STACK, Stack, seat_after, selected_seat, stack_of
from wallwatch_engine.opening.dealing import BLOCK
from wallwatch_engine.opening.walls import MISCOUNT
from wallwatch_engine.results import Finding, Gap
from wallwatch_engine.ring import Line, Ring, line_from
from wallwatch_engine.rulesets import Ruleset
from wallwatch_engine.wording import places, seat_name, title, wall_name
from wallwatch_engine.wording.phrase import SENTENCES, Phrase, _, join, ngettext

MOST_TIPS = 3
_WALLS = _("Before the dice are thrown, count your own wall and check that it is two high and face down.")
_THROWS = _("East throws first. Count the seats aloud, counter-clockwise, with East as 1.")
_TURNS = _("Wait until the player on your left has finished.")
_BLOCKS = _("Take the next two whole stacks, and count your tiles before you look at them.")
_BONUS = _("Lay the tile face up first. Then take one replacement for it, in your turn.")
_CLAIMS = _("Before you claim a discard, check whose it is and what it makes with your tiles.")
_TIPS = {
    "face-up-tile": _WALLS,
    "wall-length": _WALLS,
    "wall-shape": _WALLS,
    "wrong-dealer": _("Before the dice are thrown, agree who is East."),
    "thrower": _THROWS,
    "throw-count": _("Agree how many throws your rules have, and break the wall only after the last."),
    "break-position": _("Count the stacks aloud from the right, and open the gap after the last one."),
    "deal-direction": _("Deal from the left of the gap, and go on clockwise round the walls."),
    "deal-turn": _TURNS,
    "deal-tiles": _BLOCKS,
    "east-jump": _("To jump, East takes the upper tiles of the first and third stacks."),
    "hand-size": _BLOCKS,
    "replacement-end": _("Replacements come from the right of the gap, upper tile first."),
    "replacement-turn": _BONUS,
    "replacement-count": _BONUS,
    "not-a-bonus": _("Only flowers and seasons are bonus tiles. The 1 of bamboo, a bird, is not."),
    "play-turn": _TURNS,
    "draw-tile": _("Draw from where the deal ended, upper tile first."),
    "discard-without-draw": _("Draw before you discard, unless you have just claimed a chow or pung."),
    "chow-source": _("A chow takes a discard only from the player on your left."),
    "false-meld": _CLAIMS,
    "late-claim": _("Claim a discard at once, and aloud."),
    "kong-timing": _("After a chow or pung, discard. A kong waits until you have drawn."),
    "last-tile": _("Near the end of a hand, count the tiles that are left to draw."),
    "indicator": _("The first indicator is on the third stack from the gap, and each kong turns the next."),
    "swap-call": _CLAIMS,
    "riichi-call": _("Declare riichi only with a closed hand, and while enough tiles are left."),
}
"""By rule. The others are about the set or the clock, which practice does not mend."""


class Take(Struct, frozen=True):
    seat: str
    slots: tuple[str, ...]


class Judgement(Struct, frozen=True):
    rule: str | None
    """The one that was broken, or None if every choice was right."""
    text: Phrase
    due: Step | None
    """What was to be done instead, or else what comes next. None once the deal is done."""
    taken: tuple[str, ...] = ()
    """The slots that right takes have emptied."""


class Tip(Struct, frozen=True):
    rules: tuple[str, ...]
    count: int
    text: Phrase


def judge(rules: Ruleset, throws: Throws, gap: str, takes: Sequence[Take] = ()) -> Judgement:
    """Follows the break, after a stack such as N9, and whole takes, up to the first mistake.

    Raises `Unteachable`.
    """
    lessons, slots = explain(rules, throws), [slot for each in takes for slot in each.slots]
    if not (STACK.fullmatch(gap) and all(map(SLOT.fullmatch, slots)) and all(x.seat in SEATS for x in takes)):
        raise Unteachable(_("Name a seat as E, a stack as N9, and a tile as N10U."))
    ring = Ring.of({}, rules.stacks)
    check_places(ring, [gap, *slots])
    if all(each.break_ != Gap(*stack_of(gap)) for each in lessons):
        return _wrong_break(ring, throws, lessons, stack_of(gap))
    line = line_from(ring, stack_of(gap))
    ways = ways_to_deal(rules, line)
    if len(takes) > len(ways[0]):
        raise Unteachable(_("The deal is complete."))
    taken: tuple[str, ...] = ()
    for n, chosen in enumerate(takes):
        due = ways[0][n]
        ways = [way for way in ways if (way[n].seat, {*way[n].places}) == (chosen.seat, {*chosen.slots})]
        if not ways:
            rule, why = _wrong_take(line, chosen, due, is_first=n == 0)
            return Judgement(rule, join([why, due.text], SENTENCES), due, taken)
        taken += ways[0][n].places
    if len(takes) == len(ways[0]):
        return Judgement(None, _("The deal is complete."), None, taken)
    return Judgement(None, _("That is right."), ways[0][len(takes)], taken)


def to_practise(findings: Iterable[Finding]) -> list[Tip]:
    """For the commonest mistakes, mended or not. Leave out the findings that a referee has dismissed."""
    made: dict[str, Counter[str]] = {}
    for finding in findings:
        if finding.rule in _TIPS:
            made.setdefault(_TIPS[finding.rule].text, Counter())[finding.rule] += 1
    tips = []
    for counts in sorted(made.values(), key=Counter.total, reverse=True)[:MOST_TIPS]:
        rules = tuple(rule for rule, _count in counts.most_common())
        text = ngettext("{mistakes} ({count} time). {tip}", "{mistakes} ({count} times). {tip}")
        text = text.format(mistakes=join(map(title, rules)), count=counts.total(), tip=_TIPS[rules[0]])
        tips.append(Tip(rules, counts.total(), text))
    return tips


def _wrong_break(ring: Ring, throws: Throws, lessons: Sequence[Lesson], gap: Stack) -> Judgement:
    """Teaches the reading that the learner seems to have meant."""
    totals, walls = [sum(throw) for throw in throws], (each.counted_wall or "E" for each in lessons)
    off = {wall: abs(ring.distance(ring.count(wall, sum(totals)), gap)) for wall in walls}
    wall = min(off, key=lambda wall: (off[wall] > MISCOUNT, wall != gap.wall))
    counting, due = count_stacks(ring, wall, throws)
    why = _slip(ring, totals, wall, gap)
    return Judgement("break-position", join([why, counting.text, due.text], SENTENCES), due)


def _slip(ring: Ring, totals: Sequence[int], wall: str, gap: Stack) -> Phrase:
    """The usual slip that leads to this gap."""
    total, selected = sum(totals), selected_seat(totals[0])
    due = ring.count(wall, total)
    off = ring.distance(due, gap)
    if off == -1:
        return _("The gap goes after the last stack counted, not before it.")
    if gap == ring.count(wall, ring.length(wall) - total):
        return _("That is where a count from the left ends.")
    if other := next((seat for seat in SEATS if ring.count(seat, total) == gap), None):
        if wall == selected and other == seat_after("E", 1 - totals[0]):
            return _("That is where counting the seats clockwise leads. They go counter-clockwise.")
        return _("That is the count on {wall}, which is the wrong wall.", wall=wall_name(other))
    if gap in (ring.count(wall, one) for one in totals):
        return _("That counts only one of the throws.")
    if gap.wall != due.wall and abs(off) > ring.length(wall) // 2:
        return _("That gap is in the wrong wall.")
    if off > 0:
        return ngettext("That is {count} stack too far.", "That is {count} stacks too far.", count=off)
    return ngettext("That is {count} stack short.", "That is {count} stacks short.", count=-off)


def _wrong_take(line: Line, chosen: Take, due: Step, *, is_first: bool) -> tuple[str, Phrase]:
    slots = set(chosen.slots)
    if is_first and slots and line_from(line.ring, line.gap, -1).tiles(slots) < 1 << BLOCK:
        return "deal-direction", _("Those lie to the right of the gap. The deal starts on its left.")
    if chosen.seat != due.seat:
        return "deal-turn", _(
            "It is not {seat}'s turn: turns go counter-clockwise.", seat=seat_name(chosen.seat)
        )
    if is_jump(due.places):
        return "east-jump", _TIPS["east-jump"]
    if len(slots) != len(due.places):
        size = ngettext("This turn takes {count} tile.", "This turn takes {count} tiles.")
        return "deal-tiles", size.format(count=len(due.places))
    if slots == {slot.replace("U", "L") for slot in due.places}:
        return "deal-tiles", _("The upper tile goes before the lower.")
    return "deal-tiles", _("The wall goes on from {tile}.", tile=places(due.places[:1]))
