"""Gathers dice that come to lie together into casts, and weighs what each may have been."""

import math
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from wallwatch_engine import Ruleset
from wallwatch_engine.events import Throw
from wallwatch_models.stacks import Numbers
from wallwatch_vision.decoder import priors
from wallwatch_vision.decoder.cues import Cue, Option
from wallwatch_vision.decoder.gestures import GATHERING, RELEASING, THROWING, Hands
from wallwatch_vision.decoder.likelihoods import Likelihoods
from wallwatch_vision.decoder.rolls import release_of
from wallwatch_vision.decoder.totals import Totals, totals_of
from wallwatch_vision.evidence import AT_REST, CHAIRS, MISSED_S, Look, Thing

_BOWL, _WALLS, _SAME_PLACE, _SCATTER = 3.0, 9.0, 0.25, 15.0
"""In tile widths: between a machine's dice, from the middle, and between those on the cloth."""
_TOGETHER_S, _FROM_THE_START_S, _RECENT_S = 1.5, 0.6, 10.0
_LAIN_S = 0.8
"""Dice that lie so long together have been thrown, and are not pausing in their roll."""
_MOST_ODDS, _SUREST_DIE = 8.0, 6.0
_PLAIN_THROWER = 6.0
"""Only so sure a sight of the first thrower is a reason, beyond the sight itself, to take them for East."""
_COVERED_S, _UNCOVERER = 1.0, 3.0
"""Dice may have lain where the cloth was hidden so long. The hand that leaves them then says only so much."""
_SAME_MOMENT_S, _ROLL_S, _GATHERED_S, _ILL_TIMED = 0.25, 0.6, 6.0, -5.0
_GLIMPSES, _TUMBLED = 4, 4.0
"""So many sights of a die in motion are a throw, at these log odds."""


@dataclass(eq=False)
class Cast(Cue):
    things: dict[int, Thing] = field(default_factory=dict)
    unmoved: dict[int, Thing] = field(default_factory=dict)
    """Those beside them that seem to have lain there before. A die may come to lie just as it was."""
    gone: dict[int, Thing] = field(default_factory=dict)
    """As they were when they went. One that is tumbling again may pass for itself come back."""


class Casts:
    def __init__(self, rules: Ruleset, hands: Hands) -> None:
        self._rules, self._hands, self._is_manual = rules, hands, rules.table == "manual"
        self._dice: dict[int, Thing] = {}
        self._casts = deque[Cast](maxlen=4)
        self._start_s: float | None = None
        self._t, self._in_sight_s, self._missed_s = 0.0, 0.0, -math.inf
        self._spells = deque[tuple[float, float]](maxlen=20)
        """When each spell with no die in sight ended, and how long it was."""

    @property
    def unseen_throw(self) -> float:
        """The log chance of one lately, while the dice were out of sight or frames were missed."""
        if self._t - self._missed_s < _RECENT_S:
            return priors.UNSEEN_BEHIND_A_HAND
        longest_s = max((lasted for _, lasted in self._spells), default=0)
        return min(priors.UNSEEN_BEHIND_A_HAND, priors.UNSEEN + 2 * max(0, longest_s - _TOGETHER_S))

    def see(self, look: Look) -> list[Cast]:
        """Gives those that are new, or have changed."""
        t, changed = look.t, list[Cast]()
        if self._start_s is None:
            self._start_s = self._t = self._in_sight_s = t
        self._t, self._missed_s = t, t if t - self._t > MISSED_S else self._missed_s
        self._dice |= {die.number: die for die in look.dice}
        self._dice = {
            n: die for n, die in self._dice.items() if not die.is_gone or t - die.last_s < _RECENT_S
        }
        for die in look.dice:
            cast = next((cast for cast in self._casts if die.number in cast.things), None)
            if not cast and self._is_new(die):
                if self._casts and self._joins(die, self._casts[-1]):
                    cast = self._casts[-1]
                elif _is_at_rest(die):
                    self._casts.append(cast := Cast(die.first_s, things={die.number: die}))
                    # One that a hand has already covered again will give no more news.
                    cast.things |= {
                        n: other
                        for n, other in self._dice.items()
                        if self._is_new(other) and self._joins(other, cast)
                    }
            if cast:
                cast.things[die.number] = die
                if die.is_gone:
                    cast.things[die.number] = cast.gone[die.number] = replace(die, last_s=t)
                changed += [cast] * (cast not in changed)
        if self._casts and self._notes_unmoved(self._casts[-1], t) and self._casts[-1] not in changed:
            changed.append(self._casts[-1])
        if self._is_manual and (rolled := self._rolled_out_of_sight(t)):
            self._casts.append(rolled)
            changed.append(rolled)
        if not look.is_blind and sum(_is_plain(die) for die in self._dice.values()) > 1:
            self._in_sight_s = t
        else:
            self._spells.extend([(t, t - self._in_sight_s)])
        while self._spells and t - self._spells[0][0] > _RECENT_S:
            self._spells.popleft()
        return changed

    def _notes_unmoved(self, cast: Cast, t: float) -> bool:
        """Says whether there is one more."""
        if all(die.is_gone or t - die.first_s > _TOGETHER_S for die in cast.things.values()):
            return False
        known = len(cast.unmoved)
        cast.unmoved = {
            n: die
            for n, die in self._dice.items()
            if n not in cast.things
            and _is_plain(die)
            and die.last_s > cast.t  # one that a hand has hidden since may well have gone
            and abs(die.place) < _WALLS
            and self._is_beside(die, cast)
        }
        return len(cast.unmoved) > known

    def _rolled_out_of_sight(self, t: float) -> Cast | None:
        """Dice that were seen to tumble, and never at rest."""
        glimpses = {
            n: die
            for n, die in self._dice.items()
            if die.is_gone and die.readings < AT_REST and _odds(die) > 1 and abs(die.place) < _WALLS
            if _TOGETHER_S < t - die.first_s < 2 * _TOGETHER_S
        }
        if len(glimpses) < _GLIMPSES or any(cast.t > t - 3 * _TOGETHER_S for cast in self._casts):
            return None
        return Cast(max(die.first_s for die in glimpses.values()), things=glimpses)

    def _is_new(self, die: Thing) -> bool:
        """No hand's throw puts a die back just as it was, so that is a mark on the table, noticed again."""
        if die.is_gone or die.first_s <= (self._start_s or 0) + _FROM_THE_START_S:
            return False
        if not self._is_manual and abs(die.place) > _WALLS:
            return False
        is_known = any(die.number in cast.things for cast in self._casts)
        return not (is_known or (self._is_manual and self._lay_there_before(die)))

    def _lay_there_before(self, die: Thing) -> bool:
        return any(
            old.readings >= AT_REST
            and (_odds(old) > 0 or _odds(die) < 1)
            and old.first_s < die.first_s - _TOGETHER_S
            and abs(old.place - die.place) < _SAME_PLACE
            and old.chances[:-1].argmax() == die.chances[:-1].argmax()
            for old in self._dice.values()
        )

    def _is_beside(self, die: Thing, cast: Cast) -> bool:
        scatter = _SCATTER if self._is_manual else _BOWL
        return any(abs(die.place - other.place) <= scatter for other in cast.things.values())

    def _joins(self, die: Thing, cast: Cast) -> bool:
        """A hand may hide one die long after the others show, but not once they have been picked up."""
        is_read = _is_at_rest(die) or (die.readings > 1 and _odds(die) > 1)
        if not (is_read and self._is_beside(die, cast)):
            return False
        # A machine may be started again at once.
        gone = (own for own in cast.gone.values() if _odds(own) > 1)
        if sum(min(own.last_s, die.first_s) - own.first_s > _LAIN_S for own in gone) > 1:
            return False
        # Dice that tumble for long are read many times over before they lie still.
        latest_s = max((other.first_s for other in cast.things.values() if _odds(other) > 1), default=cast.t)
        rested = [other for other in cast.things.values() if other.readings >= AT_REST and _odds(other) > 1]
        lacks_one = 0 < len(rested) < max(self._rules.dice) and not any(other.is_gone for other in rested)
        was_hidden = die.bare_s < cast.t < die.first_s and lacks_one
        return cast.t - _TOGETHER_S < die.first_s < latest_s + _TOGETHER_S or (was_hidden and self._is_manual)

    def dice_of(self, cast: Cast) -> list[tuple[Thing, float]]:
        """The likeliest first, each with its log odds of being one of those that were thrown."""
        dice, unmoved = list(cast.things.values()), list(cast.unmoved.values())
        # One that spins on the spot shows each value again and again, and only the last counts.
        dice = [
            die for die in dice if not any(_took_the_place(other, die) for other in dice + unmoved)
        ] or dice
        # Those that were thrown all lie there together. One that has gone by then was pausing in its roll.
        at_rest_s = max((die.first_s for die in dice if _odds(die) > 1), default=cast.t) + _SAME_MOMENT_S
        lying = [die for die in dice if not die.is_gone or die.last_s > at_rest_s] or dice[-1:]
        if self._is_manual:
            landed_s = min((die.first_s for die in lying if _odds(die) > 1), default=cast.t) + _ROLL_S
            found = [(die, _odds(die) + _ILL_TIMED * (die.bare_s > landed_s)) for die in lying]
        else:
            found = [
                (die, _odds(die) + _ILL_TIMED * (die.first_s < at_rest_s - _TOGETHER_S)) for die in lying
            ]
        # A mark that flickers beside old dice is no throw. On the cloth, a die too many is likelier a spare.
        if 0 < sum(odds > 1 for _, odds in found) < (min(self._rules.dice) if self._is_manual else math.inf):
            found += [(die, 0.0) for die in unmoved]
        return sorted(found, key=lambda each: -each[1])[: max(self._rules.dice) + 1]

    def likely(self, cast: Cast) -> list[Thing]:
        dice = self.dice_of(cast)[: max(self._rules.dice)]
        return [die for n, (die, odds) in enumerate(dice) if not n or odds > -1]

    def features(self, cast: Cast) -> tuple[Numbers, Numbers]:
        """Of the cast, and of each chair's hands."""
        dice = self.likely(cast)
        places, start_s = np.array([die.place for die in dice]), _rested_s(cast, dice)
        # Dice may roll far from the hand, but it has been over the middle of the table.
        at_dice, at_middle = self._hands.features(np.full(2, start_s), np.array([places.mean(), 0]), THROWING)
        gathered = [die for die in self._gathered(cast) if die.readings >= AT_REST]
        released_s, release = release_of(places.mean(), start_s, self._dice.values())
        roll = places.mean() - release
        own = (
            len(dice) >= min(self._rules.dice),
            min(1 - die.chances[-1] for die in dice),
            min(abs(places[:, None] - places).max(), 2.5) / 2.5,
            min(abs(places).min(), 15) / 10,
            at_dice[:, len(THROWING) - 4 : len(THROWING)].max(),
            not self._is_manual,
            min(len(gathered), 2) / 2,
            min(len(cast.things) - len(dice), 4) / 4,
            np.mean([self._lay_there_before(die) for die in dice]),
            min(abs(roll), 4) / 4,
        )
        # Whoever throws has first picked the dice up.
        first = min(gathered, key=attrgetter("last_s"), default=dice[0])
        (at_gathering,) = self._hands.features(np.array([first.last_s]), np.array([first.place]), GATHERING)
        (at_release,) = self._hands.features(np.array([released_s]), np.array([release]), RELEASING)
        ways = roll / (abs(roll) + 1) / CHAIRS
        chairs = at_dice, at_middle, at_gathering * bool(gathered), at_release, ways.real, abs(ways.imag)
        return np.array(own, float), np.column_stack(chairs)

    def _gathered(self, cast: Cast) -> list[Thing]:
        gone = (die for die in self._dice.values() if die.is_gone and die.chances[-1] < 0.1)
        return [die for die in gone if 0 < cast.t - die.last_s < _GATHERED_S]

    def weigh(self, cast: Cast, law: Likelihoods) -> dict[Hashable, Option]:
        own, hands = self.features(cast)
        if len(dice := self.likely(cast)) == 1 and dice[0].bare_s < (self._start_s or 0):
            return {}  # a mark on the cloth, only now noticed
        totals: Totals
        if any(die.readings >= AT_REST for die in cast.things.values()):
            # The net has met few marks that pass for half a die, so it cannot be surer than the dice are.
            most = min(_MOST_ODDS, _MOST_ODDS / 2 + _odds(dice[0]))
            thrown, totals = min(float(law.cast(own)[0]), most), self._totals(cast, law)
        else:
            thrown, totals = _TUMBLED, {None: ((None,) * min(self._rules.dice), 0.0)}
        throwers: dict[int | None, float] = {None: 0.0}
        if self._is_manual:
            odds = law.throwing(hands)[:, 0]
            if _rested_s(cast, dice) - max(die.bare_s for die in dice) > _COVERED_S:
                odds = np.maximum(odds, odds.max() - _UNCOVERER)
            odds -= np.logaddexp.reduce(odds)
            throwers = dict(enumerate((-law.thrower(-odds)).tolist()))
            cast.easts = tuple((odds - odds.max() + _PLAIN_THROWER).clip(priors.NOT_FIRST, 0).tolist())
        return {
            (chair, total): Option(Throw(0, None, dice), chair, thrown + by + read)
            for total, (dice, read) in totals.items()
            for chair, by in throwers.items()
        }

    def _totals(self, cast: Cast, law: Likelihoods) -> Totals:
        # Dice too small or pale to read are so in every throw, even where one seems plain.
        thrown = [die for each in self._casts for die in self.likely(each) if _odds(die) > 0]
        return totals_of(self.dice_of(cast), self._rules.dice, len(self._gathered(cast)), thrown, law)


def _rested_s(cast: Cast, dice: list[Thing]) -> float:
    return min((die.first_s for die in dice if die.number in cast.things), default=cast.t)


def _odds(die: Thing) -> float:
    """A die's own side, or a mark on a centrepiece, is often read as half a die."""
    return min(_SUREST_DIE, 1.5 * (math.log((1 - die.chances[-1]) / die.chances[-1]) - 1))


def _took_the_place(later: Thing, die: Thing) -> bool:
    is_later = not later.is_gone or later.last_s > die.last_s + _SAME_MOMENT_S
    return die.is_gone and is_later and abs(later.place - die.place) < _SAME_PLACE and _odds(later) > 1


def _is_at_rest(die: Thing) -> bool:
    return not die.is_gone and die.readings >= AT_REST and bool(die.chances[-1] < 0.7)


def _is_plain(die: Thing) -> bool:
    return _is_at_rest(die) and bool(die.chances[-1] < 0.1)
