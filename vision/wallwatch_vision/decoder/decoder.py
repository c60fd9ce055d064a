"""Cuts the evidence into deals, and gives their events."""

from operator import itemgetter

from msgspec.structs import replace

from wallwatch_engine import Ruleset
from wallwatch_engine import events as ev
from wallwatch_engine.names import SIDES
from wallwatch_models.stacks import Numbers
from wallwatch_vision.decoder.between import HELD, Between
from wallwatch_vision.decoder.building import SURE, as_built, may_be_dealt, once_broken, uncounted
from wallwatch_vision.decoder.following import Following
from wallwatch_vision.decoder.likelihoods import Likelihoods, shipped_law
from wallwatch_vision.decoder.mixing import Mixing
from wallwatch_vision.decoder.reel import Reel
from wallwatch_vision.decoder.telling import Telling
from wallwatch_vision.evidence import HEAP, Layout, Look

_FALLEN = 0.1
"""The share of the stacks that is gone."""


class Decoder:
    def __init__(self, east: str | None = None, law: Likelihoods | None = None) -> None:
        """`east` holds for the first deal only, since the deal passes on."""
        self._east = None if east is None else SIDES.index(east)
        self._law, self._between, self._mixing = law or shipped_law(), Between(), Mixing()
        self.following: Following | None = None
        self._reel, self._before, self._t = Reel(), list[ev.LogEvent](), 0.0
        self._counts: dict[tuple[int, int], Numbers] = {}
        self._is_going_by = self._has_followed = self._is_blind = self._is_patterned = False

    @property
    def settled_s(self) -> float:
        return self.following.telling.settled_s if self.following else self._t

    def see(self, look: Look, rules: Ruleset) -> list[ev.Event]:
        self._t, events, layout = look.t, list[ev.Event](), look.layout
        is_new_table = layout is not None and layout.turn is not None
        is_recount = layout is not None and layout.is_recount
        self._note_pattern(look)
        if layout and is_new_table:  # the chairs are not where they were guessed
            self._mixing = Mixing(layout.shuffle)
        was_dealt, is_shuffled = False, look.heaped > HEAP and not self._is_patterned
        if self.following and (layout or is_shuffled):
            # Walls that are pushed away seem to be dealt from, until they are found again.
            was_dealt = self.following.is_dealt if is_recount else self.following.has_takers
            if is_new_table or is_shuffled or (was_dealt and not is_recount):
                events += self._end()
        if layout and not (self.following or is_recount):
            self._reel = Reel()
        layout = layout and self._with_earlier_counts(layout)
        if layout and layout.walls and rules.table != "dealing":
            if self.following and self.following.is_thrown:
                layout = once_broken(layout, self._reel.layout, rules.stacks)
            # With no tiles before the players, short walls are short, or not yet wholly seen.
            dealt = replace(layout, has_other_tiles=was_dealt or look.held > HELD)
            if may_be_dealt(dealt, rules.stacks):
                layout = uncounted(layout, rules.stacks)
                if not self.following:  # a recount may yet show that they are whole
                    self._reel.recount(layout)
                    layout = None
        if layout and (layout.walls or self.following or (is_new_table and look.held <= HELD)):
            events += self._follow(layout, rules)
        if (
            self.following
            and rules != self.following.rules
            and not (self._reel.is_full and self.following.is_dealt)
        ):
            self._decode_again(rules)
        if self.following and self.following.is_in_first_round and self._reel.realign(look):
            self._decode_again(rules)
        if self.following or self._reel.layout.walls:
            self._reel.add(look, bool(self.following and self.following.is_dealt))
        return events + (self.following.see(look) if self.following else self._watch_between(look))

    def finish(self) -> list[ev.Event]:
        return self.following.finish(is_cut_off=True) if self.following else []

    def _note_pattern(self, look: Look) -> None:
        """Inside four whole walls, a heap is a pattern on the cloth. Only new walls then end the deal."""
        if not self.following:
            self._is_patterned = False
        elif len(look.places) and not self.following.is_dealt and look.stacks[0].mean() <= _FALLEN:
            self._is_patterned |= look.heaped > HEAP / 2

    def _with_earlier_counts(self, layout: Layout) -> Layout:
        """A wall that has been pushed, and seems as long as it was, is counted as surely as it was."""
        walls = list(layout.walls)
        for chair, wall in enumerate(walls):
            if wall.counts[count := len(wall.places)] > 0.5:
                surest = max(
                    wall.counts, self._counts.get((chair, count), wall.counts), key=itemgetter(count)
                )
                self._counts[chair, count], walls[chair] = surest, replace(wall, counts=surest)
        return replace(layout, walls=walls)

    def _follow(self, layout: Layout, rules: Ruleset) -> list[ev.Event]:
        """From the deal's start, if it has already been followed under another count."""
        events, earlier = self._stop_going_by(), self.following
        if not earlier:
            self._before = [*filter(None, [self._mixing.shuffle()])]
            self._between, self._mixing = Between(), Mixing()
        elif layout.is_recount and (
            (self._reel.is_full and earlier.is_dealt)
            or _gist(layout, rules) == _gist(self._reel.layout, rules)
        ):
            return events
        self._reel.recount(layout)
        self._decode_again(rules)
        return events

    def _decode_again(self, rules: Ruleset) -> None:
        told = self.following.telling if self.following else Telling(round(self._t, 2))
        looks = self._reel.looks
        start_s = min([told.start_s, *(round(look.t, 2) for look in looks[:1])])
        self.following = Following(self._reel.layout, self._before, rules, self._east, self._law, start_s)
        for look in looks:
            self.following.see(look)
        self.following.telling.go_on_from(told)

    def _end(self) -> list[ev.Event]:
        assert self.following
        events, was_dealt = self.following.finish(is_cut_off=False), self.following.is_dealt
        self.following, self._has_followed, self._counts = None, was_dealt, {}
        self._east, self._reel = None if was_dealt else self._east, Reel()
        return [*events, ev.End(round(self._t, 2))]

    def _watch_between(self, look: Look) -> list[ev.Event]:
        t, events = round(look.t, 2), list[ev.Event]()
        if look.is_blind != self._is_blind:
            self._is_blind = look.is_blind
            events.append(ev.Blind(t, None) if look.is_blind else ev.Clear(t))
        self._between.see(look)
        self._mixing.see(look)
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


def _gist(layout: Layout, rules: Ruleset) -> object:
    return as_built(layout, rules.stacks, SURE), [len(wall.places) for wall in layout.walls]
