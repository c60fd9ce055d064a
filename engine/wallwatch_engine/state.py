"""One reading of one hand, from the shuffle to its end: a frozen value that each act turns into the next."""

from functools import lru_cache
from typing import Self, cast

from wallwatch_engine import events as ev
from wallwatch_engine.acts import Act, acts
from wallwatch_engine.names import SEATS, WALLS, Stack, stack_of
from wallwatch_engine.opening import breaking, replacing, taking, throws, walls
from wallwatch_engine.play import faces, indicators, melds, turns
from wallwatch_engine.ring import Ring, line_from
from wallwatch_engine.rulesets import Ruleset
from wallwatch_engine.table import Incident, Kind, Melded, Table, Undo, amend, changed, doubt, mend, unseen
from wallwatch_engine.validity import MAX_STACKS, ImpossibleEvent

_MENDED_BY_A_RETURN = (
    "replacement-end",
    "replacement-turn",
    "draw-tile",
    "play-turn",
    "last-tile",
    "kong-timing",
)


class State(Table):
    """States that leave the same table are equal and hash alike, whenever and however they came about."""

    @classmethod
    def under(cls, ruleset: Ruleset) -> Self:
        return cls(ruleset, Ring.of({}, ruleset.stacks))

    def acts(self) -> list[Act]:
        """What may be done next: the legal acts, the harmless habits, and each named mistake."""
        return acts(self)

    def apply(self, act: Act | ev.LogEvent) -> Self:
        """The state after an act, or any other event. Its rival readings are not looked at.

        A `Blind` means that anything may just have happened. Raises `ImpossibleEvent`.
        """
        return cast(Self, _apply(self, act.event if isinstance(act, Act) else act))

    @property
    def findings(self) -> list[Incident]:
        """Standing or mended, in the order raised."""
        told = ("open", "lasting", "mended")
        return [
            found for found in self.incidents if found.status in told and found.rule not in self.rules.off
        ]

    @property
    def unseen(self) -> set[str]:
        """Why the opening so far cannot be called correct."""
        if "start-unseen" in self.doubts:
            return {"start-unseen"}
        found = {*self.doubts, *walls.doubts(self), *filter(None, [self.gap_doubt])}
        if (self.part != "setup" or self.line) and self.rules.table != "dealing":
            found |= throws.doubts(self)
        return found | {"takes-unseen"} if self.adrift else found


_RESTART_S = 30
"""Long enough for a table to put its tiles back, throw again, and deal up to the same place."""


def _apply(s: Table, event: ev.LogEvent) -> Table:
    match event:
        case ev.Take():
            return _take(s, event)
        case ev.Return():
            return _put_back(s, event)
        case ev.Throw(dice=tuple(dice)) if len(dice) > max(s.rules.dice):
            raise ImpossibleEvent(f"a throw has two dice, not {len(dice)}, under {s.rules.name}")
        case ev.Blind() if s.throws and s.part != "play" and (event.until or 0) - event.t > _RESTART_S:
            if s.part == "opening":
                return taking.go_adrift(s)
            return unseen(breaking.close_gap(changed(s, throws=(), judged=0)))
        case ev.Blind():
            return unseen(s)
        case ev.Deal():
            is_complete, are_sure = event.complete is not False, event.sure_faces is not False
            return changed(s, hand=event.hand, complete=is_complete, sure_faces=are_sure)
        case ev.End():
            return changed(amend(s, s.suspected(), status="lasting"), ended=True)
        case ev.Look() if s.part == "opening":
            held = (own for seat, own in zip(SEATS, s.held, strict=True) if event.by in (seat, None))
            return changed(s, stage="seen", looked_at=s.looked_at | sum(held))
        case ev.FaceUp() | ev.Indicator() if not s.won and "start-unseen" not in s.doubts:
            return _turn_up(s, event)
        case ev.Shuffle() | ev.Walls() | ev.Throw() | ev.Void() | ev.Break() if s.part == "setup":
            return _prepare(s, event)
        case ev.Throw() if s.part == "opening" and s.blind_since_take:
            return taking.go_adrift(s)  # the tiles may have been put back unseen
        case ev.Discard() | ev.Expose() | ev.Meld() | ev.Win():
            return _show(s, event)
    return s


def _prepare(s: Table, event: ev.Shuffle | ev.Walls | ev.Throw | ev.Void | ev.Break) -> Table:
    match event:
        case ev.Shuffle():
            s = throws.start_over(walls.shuffle(s, event))
        case ev.Walls():
            earlier, (s, differs) = s, walls.count(s, event)
            if not differs and s.in_use:
                return s
            if not s.throws or (differs and (s.ring != earlier.ring or earlier.standing("wall-shape"))):
                s = throws.start_over(s)
            elif differs:  # The dice count the same stacks, so they stand unless they are thrown again.
                s = changed(s, judged=len(s.throws))
        case _ if s.rules.table == "dealing":
            return s
        case ev.Throw():
            if s.gap_doubt == "throws-unseen" and s.spells > s.throws_spells:
                s = unseen(s)  # the break may be right, after a throw that was hidden
            # A gap older than the last throw is no break, unless it was right and the dice were put aside.
            s = throws.throw(walls.use(s, event.t), event)
            s = unseen(s) if s.gap == "unsure" and not s.line else s
            return s if s.gap == "allowed" else breaking.close_gap(s)
        case ev.Void():
            if s.gap == "allowed" and len(s.throws) > s.judged:
                return throws.void(s)
            s = throws.void(breaking.close_gap(s))
        case ev.Break():
            return breaking.open_gap(
                _reach(s, [f"{event.wall}{event.after}"] if event.wall and event.after else []), event
            )
    return changed(breaking.close_gap(mend(s, s.standing(*breaking.RULES, "indicator"))), turned=(), shown=0)


def _take(s: Table, event: ev.Take) -> Table:
    slots = _bits(event.tiles)
    if (again := s.taken & slots) and not s.spells:
        twice = next(slot for slot in event.tiles if _bits((slot,)) & again)
        raise ImpossibleEvent(f"slot {twice} is taken twice, with no return between")
    s = _reach(s, event.tiles)
    if s.part == "setup" and s.counts is None and not s.throws:
        s = taking.go_adrift(doubt(s, "start-unseen"))
    s = changed(s, taken=s.taken | slots, stage="unknown" if s.stage == "down" else s.stage)
    if not event.tiles:
        return taking.go_adrift(s)
    if s.adrift:
        return changed(s, won=False)
    if s.part == "setup" and s.rules.table == "dealing":
        s = _rise(s, s.ring.step(stack_of(event.tiles[0]), -1), event.t)
    tiles = s.line.tiles(event.tiles) if s.line else 0
    if again:  # put back unseen
        s = changed(
            s, left=s.left | tiles, behind=s.behind | tiles, held=tuple(own & ~tiles for own in s.held)
        )
    if s.part != "play":
        return taking.take(changed(s, won=False), event) if not s.adrift else s
    after = turns.take(s, event.by, tiles, event.t)
    # Putting the tile back does not bring back a meld that the take withdrew.
    step = s.step if after.melds == s.melds else "lost"
    return changed(after, undo=Undo(tiles, s.turn, step, s.claims, s.over, s.behind))


def _put_back(s: Table, event: ev.Return) -> Table:
    slots, s = _bits(event.tiles), _reach(s, event.tiles)
    if slots & ~s.taken and not (s.spells or s.part == "play"):
        never = next(slot for slot in event.tiles if _bits((slot,)) & ~s.taken)
        raise ImpossibleEvent(f"slot {never} is returned, but was not taken")
    s = changed(s, taken=s.taken & ~slots)
    if not s.line or s.adrift or s.part == "setup":
        return s
    tiles = s.line.tiles(event.tiles)
    if tiles & s.looked_at:  # what has been seen cannot be unseen
        s = amend(
            s,
            [found for found in s.incidents if found.status == "open"],
            status="lasting",
            add={"looked": True},
        )
    for found in s.standing(*_MENDED_BY_A_RETURN):
        if found.seen and not _bits(found.seen) & s.taken & ~_bits(found.expected):
            s = (
                changed(mend(s, [found]), grace=0)
                if s.part == "play"
                else changed(mend(s, [found]), behind=s.behind & s.veiled)
            )
    if s.part == "opening":
        return taking.put_back(s, event.by, tiles)
    if (undo := s.undo) and undo.tiles == tiles:
        s = changed(
            s, left=s.left | tiles, turn=undo.turn, step=undo.step, claims=undo.claims, over=undo.over
        )
        return changed(s, behind=undo.behind, undo=None, early_s=None, sure=s.sure and undo.step != "lost")
    if undo and not tiles & ~undo.tiles:
        return changed(s, left=s.left | tiles, over=undo.over, undo=None)  # one of two
    return turns.put_back(s, event.by, tiles)


def _turn_up(s: Table, event: ev.FaceUp | ev.Indicator) -> Table:
    s = _reach(s, [event.slot] if event.slot else [])
    if (event.slot and _bits((event.slot,)) & s.taken) or (s.step == "offered" and not s.drawable):
        return s
    if s.rules.table == "dealing" and s.part == "setup" and s.counts:
        s = _rise(s, s.ring.step(stack_of(event.slot), 2), event.t) if event.slot else s
    if isinstance(event, ev.Indicator) and s.rules.indicators:
        return indicators.turn(s, event)
    if s.rules.indicators and event.slot:
        # A face seen in an indicator's stack is the indicator, at whatever height it seemed to lie.
        if (upper := f"{stack_of(event.slot)}U") in (*indicators.places(s), *s.turned):
            return indicators.turn(s, ev.Indicator(event.t, upper))
        if s.adrift or (s.throws and not s.line):
            return indicators.turn(s, ev.Indicator(event.t, event.slot))
    return walls.face_up(s, ev.FaceUp(event.t, event.slot)) if event.slot or s.part == "setup" else s


def _rise(s: Table, gap: Stack, t: float) -> Table:
    """A table that deals needs no throw, break or dealing: East begins with a draw (AU; MI)."""
    s, line = walls.use(s, t), line_from(s.ring, gap)
    if walls.doubts(s) or s.spells > s.walls_spells:
        return taking.go_adrift(s)
    return changed(s, part="play", line=line, left=line.whole, turn="N", step="offered", sure=True)


def _show(s: Table, event: ev.Expose | ev.Meld | ev.Discard | ev.Win) -> Table:
    if s.part == "setup":
        if s.rules.table == "dealing" and s.counts and isinstance(event, ev.Discard):
            s = changed(taking.go_adrift(walls.use(s, event.t)), part="play")
        elif not (s.taken or s.stage != "down" or (s.throws and s.spells > s.throws_spells)):
            return s
        else:
            s = taking.go_adrift(s)
    if s.won and not isinstance(event, ev.Win) and (s.part == "play" or not isinstance(event, ev.Discard)):
        return s  # hands are laid open
    if isinstance(event, ev.Expose) and Kind.of(event.face) == Kind.BONUS:
        s = changed(faces.show(s, [event.face], event.t), bonus_tiles=s.bonus_tiles + 1)
    if s.part == "opening":
        match event:
            case ev.Expose():
                return replacing.lay_down(s, event.by, Kind.of(event.face), event.t)
            case ev.Discard():
                s = replacing.close(s, event.t) if event.by == s.east and not s.adrift else s
                return taking.discard(changed(s, won=False), event)
            case ev.Win():
                return changed(taking.close(s, event.t) if event.by == s.east else s, won=True)
            case ev.Meld() if _is_opening_kong(s, event):
                s = faces.show(s, event.faces or (), event.t)
                s = changed(
                    s, kongs=s.kongs + 1, melds=(*s.melds, Melded(event.by, event.faces or (), False))
                )
                return replacing.kong(s, event.by, Kind.KONG if event.faces else Kind.UNREAD, event.t)
        s = taking.missed_discard(s)
    match event:
        case ev.Expose():
            return turns.expose(s, event)
        case ev.Meld():
            return melds.meld(s, event)
        case ev.Discard():
            return turns.discard(s, event)
    return turns.win(s, event)


def _is_opening_kong(s: Table, event: ev.Meld) -> bool:
    may_declare = event.by in (s.east, None) or s.rules.opening_kongs
    return may_declare and len(event.faces or ()) != 3 and not (event.from_ or event.adds)


@lru_cache(maxsize=4096)
def _bits(slots: tuple[str, ...]) -> int:
    places = (2 * (MAX_STACKS * WALLS.index(slot[0]) + int(slot[1:-1])) + (slot[-1] == "L") for slot in slots)
    return sum(1 << place for place in places)


def _reach(s: Table, places: "list[str] | tuple[str, ...]") -> Table:
    """An uncounted wall is at least as long as the stacks seen in it."""
    for wall, number in map(stack_of, places):
        if number > (length := s.ring.length(wall)):
            if walls.is_counted(s, wall) or number > MAX_STACKS:
                raise ImpossibleEvent(f"there is no stack {wall}{number}: that wall has {length}")
            s = changed(s, ring=Ring(tuple(number if w == wall else s.ring.length(w) for w in WALLS)))
            s = taking.go_adrift(s) if s.part != "setup" else s
    return s
