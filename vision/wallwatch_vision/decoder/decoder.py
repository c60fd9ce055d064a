"""Cuts the evidence into deals, and gives their events."""

from msgspec.structs import replace

from wallwatch_engine import Ruleset
from wallwatch_engine import events as ev
from wallwatch_engine.names import SIDES
from wallwatch_vision.decoder.between import HEAP, HELD, Between
from wallwatch_vision.decoder.building import may_be_dealt
from wallwatch_vision.decoder.following import Following
from wallwatch_vision.decoder.gestures import Hands
from wallwatch_vision.decoder.likelihoods import Likelihoods, shipped_law
from wallwatch_vision.evidence import Layout, Look


class Decoder:
    def __init__(self, east: str | None = None, law: Likelihoods | None = None) -> None:
        """`east` holds for the first deal only, since the deal passes on."""
        self._east = None if east is None else SIDES.index(east)
        self._law, self._hands, self._between = law or shipped_law(), Hands(), Between()
        self.following: Following | None = None
        self._t = 0.0
        self._is_going_by = self._has_followed = self._is_blind = False

    @property
    def settled_s(self) -> float:
        return self.following.telling.settled_s if self.following else self._t

    def see(self, look: Look, rules: Ruleset) -> list[ev.Event]:
        self._t, events, layout = look.t, list[ev.Event](), look.layout
        is_new_table = layout is not None and layout.turn is not None
        was_dealt = self.following is not None and not self.following.may_be_recounted
        if self.following and (is_new_table or look.heaped > HEAP or (layout and was_dealt)):
            events += self._end()
        self._hands = Hands() if is_new_table else self._hands
        self._hands.add(look)
        if layout and layout.walls and rules.table != "dealing":
            # With no tiles before the players, short walls are short, or not yet wholly seen.
            is_dealt = was_dealt or look.held > HELD
            layout = (
                None
                if may_be_dealt(replace(layout, has_other_tiles=is_dealt, has_people=False), rules.stacks)
                else layout
            )
        if layout and (layout.walls or self.following or (is_new_table and look.held <= HELD)):
            events += self._count(layout, rules)
        if self.following:
            return events + self.following.see(look)
        return events + self._watch_between(look)

    def finish(self) -> list[ev.Event]:
        return self.following.finish(is_cut_off=True) if self.following else []

    def _count(self, layout: Layout, rules: Ruleset) -> list[ev.Event]:
        events, shuffled = self._stop_going_by(), None
        if not self.following:
            self.following = Following(round(self._t, 2), rules, self._east, self._law, self._hands)
            shuffled, self._between = self._between.shuffle(layout.turn), Between()
        self.following.count(self._t, layout, shuffled)
        return events

    def _end(self) -> list[ev.Event]:
        assert self.following
        events, was_dealt = self.following.finish(is_cut_off=False), self.following.is_dealt
        self.following, self._has_followed = None, was_dealt
        self._east = None if was_dealt else self._east
        return [*events, ev.End(round(self._t, 2))]

    def _watch_between(self, look: Look) -> list[ev.Event]:
        t, events = round(look.t, 2), list[ev.Event]()
        if look.is_blind != self._is_blind:
            self._is_blind = look.is_blind
            events.append(ev.Blind(t, None) if look.is_blind else ev.Clear(t))
        self._between.see(look)
        if look.heaped > HEAP:
            self._has_followed = False
            return events + self._stop_going_by()
        if self._is_going_by or self._has_followed or not self._between.is_dealing:
            return events
        self._is_going_by = True
        return [*events, ev.Deal(t, complete=False), ev.Take(t, None, ())]

    def _stop_going_by(self) -> list[ev.Event]:
        was_going_by, self._is_going_by = self._is_going_by, False
        return [ev.End(round(self._t, 2))] if was_going_by else []
