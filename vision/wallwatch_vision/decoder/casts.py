"""Gathers dice that come to lie together into casts, and weighs what each may have been."""

import itertools
from collections import deque
from collections.abc import Hashable

import numpy as np

from wallwatch_engine import Ruleset
from wallwatch_engine.events import Throw
from wallwatch_models.stacks import Numbers
from wallwatch_vision.decoder.cues import Cue, Option
from wallwatch_vision.decoder.gestures import THROWING, Hands
from wallwatch_vision.decoder.likelihoods import Likelihoods
from wallwatch_vision.evidence import Look, Thing

_AT_REST, _BOWL = 3, 3.0
"""Readings; and tile widths from the middle."""
_TOGETHER_S, _FROM_THE_START_S, _RECENT_S = 1.5, 0.6, 10.0
_MOST_ODDS, _SUREST_THROWER = 8.0, 10.0


class Casts:
    def __init__(self, rules: Ruleset, hands: Hands) -> None:
        self._rules, self._hands = rules, hands
        self._dice: dict[int, Thing] = {}
        self._casts = deque[Cue](maxlen=4)
        self._start_s: float | None = None
        self._in_sight_s = 0.0
        self._spells = deque[tuple[float, float]](maxlen=20)
        """When each spell with no die in sight ended, and how long it was."""

    @property
    def out_of_sight_s(self) -> float:
        """The longest of the recent spells in which the dice may have been thrown unseen."""
        return max((lasted for _, lasted in self._spells), default=0)

    def see(self, look: Look) -> list[Cue]:
        """Gives those that are new, or have changed."""
        t, changed = look.t, list[Cue]()
        if self._start_s is None:
            self._start_s = self._in_sight_s = t
        self._dice |= {die.number: die for die in look.dice}
        self._dice = {
            n: die for n, die in self._dice.items() if not die.is_gone or t - die.last_s < _RECENT_S
        }
        for die in look.dice:
            cast = next((cast for cast in self._casts if die.number in cast.things), None)
            if not cast and _is_at_rest(die) and die.first_s > self._start_s + _FROM_THE_START_S:
                if not (self._casts and self._joins(die, self._casts[-1])):
                    self._casts.append(Cue(die.first_s))
                cast = self._casts[-1]
            if cast and not die.is_gone:
                cast.things[die.number] = die
                changed += [cast] * (cast not in changed)
        if not look.is_blind and sum(_is_plain(die) for die in self._dice.values()) > 1:
            self._in_sight_s = t
        else:
            self._spells.extend([(t, t - self._in_sight_s)])
        while self._spells and t - self._spells[0][0] > _RECENT_S:
            self._spells.popleft()
        return changed

    def _joins(self, die: Thing, cast: Cue) -> bool:
        """A hand may hide one die long after the others show, but not once they have been picked up."""
        lying = [n for n in cast.things if n in self._dice and not self._dice[n].is_gone]
        was_hidden = die.bare_s < cast.t and len(lying) < max(self._rules.dice)
        return die.first_s - cast.t < _TOGETHER_S or (bool(lying) and was_hidden)

    def dice_of(self, cast: Cue) -> list[Thing]:
        """The plainest. A die that was only pausing in its roll has gone while the others lie."""

        def merit(die: Thing) -> float:
            now = self._dice.get(die.number, die)
            return 1 - float(die.chances[-1]) - (now.is_gone and now.last_s < latest_s)

        latest_s = max(die.first_s for die in cast.things.values())
        dice = sorted((die for die in cast.things.values() if merit(die) > 0.55), key=merit, reverse=True)
        if self._rules.table != "manual":  # a machine may leave a die just as it was
            dice += [
                die
                for die in self._dice.values()
                if _is_plain(die) and die.number not in cast.things and abs(die.place) < _BOWL
            ]
        return dice[: max(self._rules.dice)] or list(cast.things.values())[:1]

    def features(self, cast: Cue) -> tuple[Numbers, Numbers]:
        """Of the cast, and of each chair's hands."""
        dice = self.dice_of(cast)
        places, start_s = np.array([die.place for die in dice]), min(die.first_s for die in dice)
        # Dice may roll far from the hand, but it has been over the middle of the table.
        at_dice, at_middle = self._hands.features(np.full(2, start_s), np.array([places.mean(), 0]), THROWING)
        own = (
            len(dice) >= min(self._rules.dice),
            min(1 - die.chances[-1] for die in dice),
            min(abs(places[:, None] - places).max(), 2.5) / 2.5,
            min(abs(places).min(), 15) / 10,
            at_dice[:, len(THROWING) - 4 : len(THROWING)].max(),
            self._rules.table != "manual",
        )
        return np.array(own, float), np.hstack([at_dice, at_middle])

    def weigh(self, cast: Cue, law: Likelihoods) -> dict[Hashable, Option]:
        own, hands = self.features(cast)
        if len(dice := self.dice_of(cast)) == 1 and dice[0].bare_s < (self._start_s or 0):
            return {}  # a mark on the cloth, only now noticed
        thrown = min(float(law.cast(own)[0]), _MOST_ODDS)
        throwers: dict[int | None, float] = {None: 0.0}
        if self._rules.table == "manual":
            odds = law.throwing(hands)[:, 0]
            throwers = dict(
                enumerate(np.maximum(odds - np.logaddexp.reduce(odds), -_SUREST_THROWER).tolist())
            )
        return {
            (chair, total): Option(Throw(0, None, dice), chair, thrown + by + read)
            for total, (dice, read) in self._totals(dice, law).items()
            for chair, by in throwers.items()
        }

    def _totals(
        self, dice: list[Thing], law: Likelihoods
    ) -> dict[Hashable, tuple[tuple[int | None, ...], float]]:
        """The likeliest values for each total, and the total's log chance."""
        chances = [np.exp(-law.pips(np.log(own.max() / own))) for own in map(values_of, dice)]
        chances = [(each / each.sum()).tolist() for each in chances]
        missing = (None,) * (min(self._rules.dice) - len(dice))
        by_total: dict[int, list[tuple[float, tuple[int, ...]]]] = {}
        for values in itertools.product(range(1, 7), repeat=len(dice)):
            chance = np.prod([each[value - 1] for each, value in zip(chances, values, strict=True)])
            by_total.setdefault(sum(values), []).append((float(chance), values))
        return {
            (len(dice), total): (max(ways)[1] + missing, float(np.log(sum(chance for chance, _ in ways))))
            for total, ways in by_total.items()
        }


def values_of(die: Thing) -> Numbers:
    """If it is no die, the real one may show anything."""
    return np.asarray(die.chances[:-1] + die.chances[-1] / 6)


def _is_at_rest(die: Thing) -> bool:
    return not die.is_gone and die.readings >= _AT_REST and bool(die.chances[-1] < 0.7)


def _is_plain(die: Thing) -> bool:
    return _is_at_rest(die) and bool(die.chances[-1] < 0.1)
