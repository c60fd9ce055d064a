"""What the drawing shows of findings, and of a deal at each step of its timeline."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from wallwatch_device.drawing.walls import Scene
from wallwatch_device.timeline import Step
from wallwatch_engine import DealReport, Finding
from wallwatch_engine import events as ev
from wallwatch_engine.names import SEATS, SIDES
from wallwatch_engine.ring import Ring

_Dice = tuple[int | None, ...]


def gaps(stacks: Iterable[str]) -> frozenset[str]:
    """Those that follow these stacks, as a scene marks them."""
    return frozenset(f"{stack}|" for stack in stacks)


def marked(scene: Scene, findings: Iterable[Finding]) -> Scene:
    """With where each happened, and where it should have."""
    wrong, right = set(scene.wrong), set(scene.right)
    for finding in findings:
        facts = finding.facts
        if facts.get("due_side"):
            for marks, side in ((wrong, facts["side"]), (right, facts["due_side"])):
                marks.add(SEATS[SIDES.index(side) - SIDES.index(scene.east or "bottom")])
        elif finding.rule in ("break-position", "throw-count"):
            # The sentence speaks of the nearest gap that the dice allow, so the drawing shows that one.
            wrong |= gaps(finding.seen)
            right |= gaps(finding.expected[:1])
        else:
            wrong.update(filter(None, (finding.seat, *finding.seen)))
            right.update(filter(None, (facts.get("due_seat"), *finding.expected)))
    return replace(scene, wrong=frozenset(wrong), right=frozenset(right))


def scenes(deal: DealReport, steps: Sequence[Step], players: Mapping[str, str] = {}) -> Iterator[Scene]:
    """One for each step. A finding stays marked from its own step on, unless it was mended."""
    ring = Ring.of(deal.stacks, usual=18)
    built = frozenset(f"{stack}{level}" for stack in ring.stacks for level in "UL")
    scene = Scene(
        stacks={seat: ring.length(seat) for seat in SEATS}, east=deal.east or "bottom", players=dict(players)
    )
    throws, breaks = _throws(deal, steps), _breaks(deal, steps)
    total = sum(die or 0 for dice in deal.dice for die in dice)
    counts = tuple(tuple(str(ring.count(due.counted_wall, n + 1)) for n in range(total)) for due in deal.due)
    takers: dict[str, str] = {}
    in_play = False
    for n, step in enumerate(steps):
        event, moved = step.event, {}
        in_play |= isinstance(event, ev.Discard)
        if isinstance(event, ev.Take):
            takers |= dict.fromkeys(event.tiles, (event.by or "unknown") + (" drawn" if in_play else ""))
            moved = {slot: f"{takers[slot]} moved" for slot in event.tiles if n < len(steps) - 1}
        elif isinstance(event, ev.Return):
            takers = {slot: taker for slot, taker in takers.items() if slot not in event.tiles}
        if n == max((first for first, _dice in throws), default=0):
            due = gaps(f"{due.wall}{due.after}" for due in deal.due)
            scene = replace(scene, counts=counts, right=scene.right | due)
        scene = replace(
            marked(scene, (finding for finding in step.findings if not finding.resolved)),
            slots=built.difference(takers),
            takers=takers | moved,
            gap=breaks.get(n, scene.gap),
            dice=tuple(dice for first, dice in throws if first <= n),
        )
        yield marked(scene, step.findings)


def _throws(deal: DealReport, steps: Sequence[Step]) -> list[tuple[int, _Dice]]:
    """Those that count, each with the latest step that could have shown it."""
    made = [(n, step.event) for n, step in enumerate(steps) if isinstance(step.event, ev.Throw)]
    throws: list[tuple[int, _Dice]] = []
    for dice in reversed(deal.dice):
        alike = [
            n
            for n, event in made
            if dice == (event.dice or (None,) * len(dice))
            or any(tuple(rival.get("dice") or ()) == dice for rival in event.alternatives)
        ]
        first = (alike or [n for n, _event in made] or [0])[-1]
        made = [(n, event) for n, event in made if n < first]
        throws.insert(0, (first, dice))
    return throws


def _breaks(deal: DealReport, steps: Sequence[Step]) -> dict[int, str]:
    """Each gap, by the step that opens it. The last is where the wall was really broken."""
    opened = {
        n: f"{event.wall}{event.after}"
        for n, step in enumerate(steps)
        if isinstance(event := step.event, ev.Break) and event.wall and event.after
    }
    if deal.break_ and [*opened.values()][-1:] != [real := f"{deal.break_.wall}{deal.break_.after}"]:
        takes = (n for n, step in enumerate(steps) if isinstance(step.event, ev.Take))
        opened[max([next(takes, len(steps) - 1), *opened])] = real
    return opened
