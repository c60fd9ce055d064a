"""What tiles that have been laid face up may have been, at one node: the engine's acts, and their excuses."""

from collections.abc import Iterator

from msgspec.structs import replace

from wallwatch_engine import Act
from wallwatch_engine import events as ev
from wallwatch_engine.names import NEXT
from wallwatch_engine.play import indicators, melds
from wallwatch_engine.table import Kind
from wallwatch_vision.decoder import priors
from wallwatch_vision.decoder.melds import is_false_meld, suit_of
from wallwatch_vision.decoder.nodes import UNSEEN, Move, Node
from wallwatch_vision.decoder.stacks import FACE_UP, LAID_UNSEEN
from wallwatch_vision.decoder.takes import after_a_meld, move_of

Laid = ev.Expose | ev.Discard | ev.Meld | ev.Win


def showing(node: Node, event: Laid) -> Iterator[Move]:
    s = node.state
    if s.won and isinstance(event, ev.Win):
        yield Move((), priors.WIN)  # more of the same hand
    if s.part == "setup" or s.won:
        return
    if isinstance(event, ev.Meld) and event.faces and not event.faces[0]:
        # A concealed kong shows backs, or under riichi two faces between them. So may a player's own tiles.
        if not _may_kong(node, event) or bool(event.faces[1]) != s.rules.indicators:
            return
        event = replace(event, faces=event.faces[1:2] * 4)
    is_ordinary = isinstance(event, ev.Expose) and event.face != "bonus"
    if isinstance(event, ev.Expose) and (not s.rules.has_bonus_tiles or (is_ordinary and s.part == "play")):
        return
    if isinstance(event, ev.Expose) and event.by and not is_ordinary:
        cloth = node.chair(event.by) - 4
        if node.shows[cloth] == LAID_UNSEEN:  # the one that a hand hid, showing at last
            yield Move((), priors.PUT_RIGHT, shows=((cloth, 0),))
    for move in _in_play(node, event) if s.part == "play" else _in_the_opening(node, event):
        if not move.rule and any(map(is_false_meld, move.events)):
            # The engine cannot judge it, having lost the turns, but that makes it no likelier.
            move = replace(move, prior=move.prior + priors.IN_PLAY)
        yield from _with_the_indicator(node, move) if s.rules.indicators else [move]


def _may_kong(node: Node, kong: ev.Meld) -> bool:
    s = node.state
    if s.part == "play":
        return (s.step, s.turn) == ("drawn", kong.by)
    return any(_is_like(act, kong) for act in node.acts)


def _with_the_indicator(node: Node, move: Move) -> Iterator[Move]:
    """One that is overdue may have been turned up under a hand."""
    after, slot = node.after(move), indicators.due(node.state)
    if not after or not slot or (index := node.index(slot)) is None:
        yield move
    elif "indicator" in after.broken - node.broken:
        yield Move(move.events, priors.NO_INDICATOR, "indicator")
        yield Move((UNSEEN, *move.events), priors.UNSEEN_BEHIND_A_HAND, shows=((index, FACE_UP),))
    elif after.state.part == "play" and node.state.part == "opening" and not node.state.turned:
        # An earlier blind spell excuses it, but the wall must then show it.
        yield replace(move, shows=(*move.shows, (index, FACE_UP)))
    else:
        yield move


def _in_the_opening(node: Node, event: Laid) -> Iterator[Move]:
    s, is_excused = node.state, bool(node.findings)
    if isinstance(event, ev.Meld):
        if event.adds:
            return
        event = _concealed(event)
    if act := next((act for act in node.acts if _is_like(act, event)), None):
        yield move_of(act, event)
    elif s.lost or s.adrift:
        yield Move((event,), priors.AFTER_A_MISTAKE, is_excused=is_excused)
    elif isinstance(event, ev.Expose) and event.face == "bonus":
        # Early, or late: only the draw can be out of turn.
        yield Move((event,), priors.AFTER_A_MISTAKE)
    else:
        prior = priors.AFTER_A_MISTAKE if is_excused else priors.SOMETHING_ELSE
        yield Move((UNSEEN, event), prior, is_excused=is_excused)


def _is_like(act: Act, event: Laid) -> bool:
    match act.event, event:
        case ev.Expose() as due, ev.Expose():
            # Any seat may take an ordinary tile for a bonus tile, though the engine offers it to one.
            return due.face == event.face and (due.by == event.by or act.name == "ordinary-tile-exposed")
        case ev.Meld() as due, ev.Meld():
            faces = event.faces or ()
            return due.by == event.by and len(due.faces or ()) == len(faces) and melds.is_set(faces)
    return type(act.event) is type(event) and getattr(act.event, "by", None) == event.by


def _in_play(node: Node, event: Laid) -> Iterator[Move]:
    s = node.state
    if isinstance(event, ev.Meld) and event.adds and not any(act.event == event for act in node.acts):
        return
    if s.step == "lost" or s.adrift:
        yield Move((event,), priors.WHILE_LOST - 2 * (not isinstance(event, ev.Discard)))
    elif isinstance(event, ev.Win):
        is_claimed = s.step == "offered" and event.by != s.turn
        yield Move((replace(event, from_=s.turn) if is_claimed else event,), priors.WIN)
    elif s.step != "offered" and event.by == s.turn:
        yield from _on_turn(node, event)
    elif isinstance(event, ev.Meld) and s.offer and s.drawable:
        yield from _claiming(node, event)
    elif s.step == "offered" and event.by == NEXT[s.turn] and s.drawable:
        # The wall will show whether it drew.
        drawn = ev.Take(0, event.by, s.slots(s.head)), event
        yield Move(drawn, priors.LIFTED_UNSEEN, doubt="taker-unseen")
        yield after_a_meld(node, event)
        if isinstance(event, ev.Discard):
            yield Move((event,), priors.IN_PLAY, "discard-without-draw")
    elif s.step == "offered" and event.by and event.by != s.turn:
        yield after_a_meld(node, event)
    else:
        yield Move((UNSEEN, event), priors.SOMETHING_ELSE)


def _on_turn(node: Node, event: ev.Expose | ev.Discard | ev.Meld) -> Iterator[Move]:
    s = node.state
    if isinstance(event, ev.Meld):
        if (
            s.step == "drawn"
            and (event.adds or len(event.faces or ()) == 4)
            and melds.is_set(event.faces or ())
        ):
            yield Move((_concealed(event),), priors.KONG)
        else:
            yield Move((UNSEEN, event), priors.SOMETHING_ELSE)
        return
    if not (rule := _broken_by(node, event)):
        yield Move((event,))
        return
    is_owed = any(claim.kind == Kind.BONUS for claim in s.claims) and rule == "discard-without-draw"
    yield Move((event,), priors.NO_REPLACEMENT if is_owed else priors.IN_PLAY, rule)
    if rule == "discard-without-draw":
        drawn = ev.Take(0, event.by, s.slots(s.tail())), event
        yield Move(drawn, priors.LIFTED_UNSEEN, doubt="taker-unseen")
    yield Move((UNSEEN, event), priors.MISREAD_FACE)


def _claiming(node: Node, meld: ev.Meld) -> Iterator[Move]:
    """The claimed tile is often fetched last, and has been read where it lay."""
    s, faces = node.state, list(meld.faces or ())
    assert s.offer
    if s.offer.face not in faces and None in faces and melds.is_set([*faces[:-1], s.offer.face]):
        faces[-1] = s.offer.face
    if s.offer.face in faces or not s.offer.face:
        meld = replace(meld, faces=tuple(faces), from_=s.offer.by, claimed=s.offer.face)
    elif len(faces) == 4:
        yield Move((UNSEEN, meld), priors.SOMETHING_ELSE)
        return
    rule = _broken_by(node, meld)
    is_unlike = s.offer.face and not meld.from_  # the engine cannot tell, while one of its tiles is unread
    if (s.step == "offered" and rule) or not (rule or is_unlike):
        prior = priors.IN_PLAY if rule else priors.CLAIM + priors.PUT_BACK * (s.step != "offered")
        # Three odd tiles without the discard are likelier a part of a winner's hand.
        is_odd = is_unlike and None not in faces and not melds.is_set(faces)
        yield Move((meld,), prior + priors.IN_PLAY * bool(is_odd), rule)
    if rule == "false-meld" and s.offer.face in faces:
        # The claimed tile is read twice, and what deceives the reader once will do so again.
        own = list(faces)
        own.remove(s.offer.face)
        rivals = suit_of(s.offer.face)
        if whole := next(((*own, face) for face in rivals if melds.is_set([*own, face])), None):
            yield Move((UNSEEN, ev.Meld(0, meld.by, whole)), priors.MISREAD_TWICE + priors.CLAIM)
    # A discard may have been missed or misread, though hardly so as to fit an earlier one by chance.
    if s.step != "offered" or (not meld.from_ and melds.is_set(faces)):
        prior = priors.MISREAD_FACE if rule == "late-claim" and s.step == "offered" else priors.DISCARD_UNSEEN
        yield Move((UNSEEN, replace(meld, from_=None, claimed=None)), prior + priors.CLAIM)


def _broken_by(node: Node, event: Laid) -> str | None:
    """The rule that it breaks, or is suspected of breaking."""
    known = len(node.state.incidents)
    return next((found.rule for found in node.state.apply(event).incidents[known:]), None)


def _concealed(meld: ev.Meld) -> ev.Meld:
    """Some of its tiles may not have been read."""
    faces = meld.faces or ()
    return replace(meld, faces=faces[:1] * 4) if len(faces) == 4 and melds.is_set(faces) else meld
