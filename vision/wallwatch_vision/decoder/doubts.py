"""What a history itself leaves in doubt, however far it is ahead of its rivals."""

import math

import numpy as np

from wallwatch_engine import events as ev
from wallwatch_vision.decoder import priors
from wallwatch_vision.decoder.hypotheses import BELIED, Hypothesis, Step, has_offer_left
from wallwatch_vision.decoder.nodes import Finding, Node
from wallwatch_vision.decoder.search import Search

UNDECIDED_S = 1.6
"""A mistake this young may yet be refuted."""
_BUILDING = ("wall-length", "wall-shape")
_UNDRAWN = ("discard-without-draw", "replacement-count", "hand-size")
_NEARBY = 4
"""Stacks."""
_WELL_READ = 0.75
"""The chance of a throw's total."""
_SAME_FACE_S = 15.0
"""A face that is found later than this may be a kong's indicator."""

Doubt = tuple[str, float]
"""Its reason, and when its step was."""


def own_doubts(node: Node, history: list[Step], opened_s: float) -> list[Doubt]:
    in_the_opening = _supposed(node, [step for step in history if step.t <= opened_s])
    in_play = [step for step in history if step.t > opened_s and step.doubt and step.move.events]
    return [(step.doubt or "", step.t) for step in in_the_opening + in_play]


def _supposed(node: Node, history: list[Step]) -> list[Step]:
    """Its doubtful moves. A recount settles them, as does a stack's coming back.

    So does the dealing's having gone past a single one: had it been taken, every later block would be out.
    """
    steps = dict[object, Step]()
    for step in history:
        if any(isinstance(event, ev.Walls) for event in step.move.events):
            steps.clear()
        for index, value in step.move.shows:
            steps.pop(index, None)
            steps |= {index: step} if value != 2 else {}
        steps |= {} if step.move.shows else {step.move: step}
    return [step for step in steps.values() if step.doubt and not _was_dealt_past(node, step)]


def _was_dealt_past(node: Node, step: Step) -> bool:
    match step.move.shows:
        case [(index, 0)]:
            return bool(node.state.counted) and index not in node.supposed_gone
    return False


def is_ill_seen(search: Search, each: Hypothesis, history: list[Step], finding: Finding) -> bool:
    """Whether the finding is too doubtful for an alert."""
    if finding.rule in ("face-up-tile", "indicator") and not _faces_agree(search, each, finding):
        return True
    if finding.rule == "face-up-tile" and each.node.state.rules.indicators and not each.node.state.throws:
        return True  # after a throw that was missed, it is the indicator
    is_belied = _is_belied(each, finding, search.is_bare)
    return is_belied or _is_confused(each, history, finding) or _follows_a_claim(each.mistake)


def _follows_a_claim(mistake: Step | None) -> bool:
    """The discard before it has left the pool with no meld in sight, so one may lie under a hand."""
    if not mistake or any(isinstance(event, ev.Meld) for event in mistake.move.events):
        return False
    return has_offer_left(mistake.before)


def _is_belied(each: Hypothesis, finding: Finding, is_bare: np.ndarray) -> bool:
    """The best of all histories may still be wrong, if the wall at its mistake is not as it says.

    A wall that has slid by a whole stack shows it only at its ends, however far off they are.
    """
    node = each.node
    seen = [slot for found in node.state.findings if found.rule == finding.rule for slot in found.seen]
    stacks = [index for slot in seen or _undrawn(node, finding) if (index := node.index(slot)) is not None]
    ends = (end for wall in map(node.graph.wall_of, stacks) for end in (wall[0], wall[-1]))
    if any(node.shows[end] and is_bare[end] for end in ends):
        return True
    contrary = np.flatnonzero(each.paid[: node.graph.stacks] > BELIED).tolist()
    return any(node.graph.apart(own, other) <= _NEARBY for own in stacks for other in contrary)


def _is_confused(each: Hypothesis, history: list[Step], finding: Finding) -> bool:
    """Whether it has had to suppose too much.

    Stacks that have left a wall unexplained may only have slid, and put all its others out, or may have been
    the first take. And while several are misread at once, something is hiding the hands too.
    """
    node, mistaken_s = each.node, each.mistake.t if each.mistake else math.inf
    is_veiled = (
        s.move.doubt and len(s.move.shows) > 2 and abs(s.t - mistaken_s) < UNDECIDED_S for s in history
    )
    if finding.rule not in _BUILDING and any(is_veiled):
        return True
    moves = [step.move for step in _supposed(node, history) if step.t < mistaken_s + UNDECIDED_S]
    takes = [event for move in moves for event in move.events if isinstance(event, ev.Take) and not event.by]
    lost = {name[0] for name in node.supposed_gone.values()} | {
        slot[0] for take in takes for slot in take.tiles
    }
    own = (found for found in node.state.findings if found.rule == finding.rule)
    named = [slot for found in own for slot in found.seen + found.expected]
    # That a tile was never drawn cannot be told from a wall whose tiles have left unexplained.
    if takes and not named and finding.rule not in _BUILDING:
        return True
    if lost and finding.rule in ("break-position", "thrower", "wrong-dealer"):
        return True
    if finding.rule == "break-position" and _is_break_unsure(history):
        return True
    if finding.rule == "deal-turn" and _may_be_the_gap(each, history):
        return True
    # A hole that never closed before it was dealt past shows a slide too.
    shown = {
        index: value for step in history for index, value in step.move.shows if index < node.graph.stacks
    }
    lost |= {node.name(index)[0] for index, value in shown.items() if not value and index != node.slide.hole}
    return any(slot[0] in lost for slot in named or _undrawn(node, finding))


def _undrawn(node: Node, finding: Finding) -> list[str]:
    """A missing draw names no slot, but rests on the head and the tail being where they seem."""
    s = node.state
    return [*s.slots(s.head | s.tail())] if finding.rule in _UNDRAWN and s.line and s.left else []


def _is_break_unsure(history: list[Step]) -> bool:
    """A die that was not read may have been cocked or not, so it is not known which throw counts.

    And stacks that are pushed to open a gap can pass for a block, so one at an odd place shows no break.
    """
    throws = [event for step in history for event in step.move.events if isinstance(event, ev.Throw)]
    if any(None in (throw.dice or ()) for throw in throws[-2:]):
        return True
    if any(map(_is_ill_read, history)):
        return True
    takes = [step.move for step in history if any(isinstance(event, ev.Take) for event in step.move.events)]
    return [move.prior for move in takes] == [priors.ANY_GAP]


def _may_be_the_gap(each: Hypothesis, history: list[Step]) -> bool:
    """Until one has shown, a first block that goes to the wall's owner may only have been pushed along."""
    takes = ((step, event) for step in history for event in step.move.events if isinstance(event, ev.Take))
    gaps_s = (step.t for step in history for event in step.move.events if isinstance(event, ev.Break))
    step, take = next(takes, (None, None))
    if not (step and take and step is each.mistake):
        return False
    return step.t < next(gaps_s, math.inf) and take.by == take.tiles[0][0]


def _is_ill_read(step: Step) -> bool:
    """Doubtful dice have more readings than the beam holds, so the one that fits the break may be lost."""
    if not step.claim or not isinstance((own := step.claim[0].options[step.claim[1]]).event, ev.Throw):
        return False
    odds = [option.odds for option in step.claim[0].options.values() if option.chair == own.chair]
    return bool(own.odds - np.logaddexp.reduce(odds) < math.log(_WELL_READ))


def _faces_agree(search: Search, each: Hypothesis, finding: Finding) -> bool:
    """A patterned back can deceive the stacks net again and again, so the reader of faces must agree."""
    node, mistaken_s = each.node, each.mistake.t if each.mistake else math.inf
    found = [found for found in node.state.findings if found.rule == finding.rule][-1]
    stacks = [n for n in map(node.index, found.seen or found.expected) if n is not None]
    faced_s = float(search.faced_s[stacks].min(initial=math.inf))
    if found.seen:
        return faced_s < mistaken_s + _SAME_FACE_S
    return faced_s == math.inf and not search.may_be_blank[stacks].any()
