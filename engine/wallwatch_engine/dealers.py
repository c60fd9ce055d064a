"""Whose turn it is to deal, where a log's `deal` events give the hand and East's side."""

from msgspec import Struct

from wallwatch_engine import game
from wallwatch_engine.events import Deal
from wallwatch_engine.names import side_after
from wallwatch_engine.results import Finding
from wallwatch_engine.rulesets import Ruleset


class Dealers(Struct, frozen=True):
    """What the earlier deals of a game have shown."""

    first_hand: int = 0
    last_hand: int = 0
    first_easts: tuple[str, ...] = ()
    """Chair 0's side by the game's first deal, and by its latest: a table may go on from a wrong dealer."""
    last_easts: tuple[str, ...] = ()
    """Where the dealer may stay: who dealt last, and after a wrong dealer who dealt before."""

    def after(self, deal: Deal, ruleset: Ruleset) -> "Dealers":
        if ruleset.dealer_repeats:
            if not (said := _said(deal)):
                return Dealers()
            return Dealers(
                last_hand=said[0],
                last_easts=(said[1], *self.last_easts[: bool(self.wrong(deal, ruleset, 0))]),
            )
        if not (said := _said(deal)):
            return Dealers() if deal.hand and not self._goes_on_to(deal.hand) else self
        hand, east = said
        first_east = side_after(east, -game.dealer_chair(hand))
        if not self._goes_on_to(hand):
            return Dealers(hand, hand, (first_east,))
        return Dealers(self.first_hand, hand, (self.first_easts[0], first_east))

    def wrong(self, deal: Deal, ruleset: Ruleset, t: float) -> Finding | None:
        if not (said := _said(deal)):
            return None
        hand, east = said
        if ruleset.dealer_repeats:
            follows = hand > 1 and hand - self.last_hand in (0, 1)
            findings = [game.wrong_successor(ruleset, last, east, t) for last in self.last_easts if follows]
        else:
            first_easts = self.first_easts if self._goes_on_to(hand) else ()
            findings = [game.wrong_dealer(ruleset, hand, first_east, east, t) for first_east in first_easts]
        return findings[0] if findings and all(findings) else None

    def _goes_on_to(self, hand: int) -> bool:
        """Otherwise it begins another game, or deals the first hand again."""
        return bool(self.first_easts) and self.first_hand < hand and self.last_hand <= hand <= game.HANDS


def _said(deal: Deal) -> tuple[int, str] | None:
    unsure = any(rival.keys() & {"hand", "east"} for rival in deal.alternatives)
    return (deal.hand, deal.east) if deal.hand and deal.east and not unsure else None
