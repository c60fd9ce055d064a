"""Whose turn it is to deal, where a log's `deal` events give the hand and East's side."""

from msgspec import Struct

from wallwatch_engine import game
from wallwatch_engine.events import Deal
from wallwatch_engine.names import side_after
from wallwatch_engine.results import Finding
from wallwatch_engine.rules import Ruleset


class Dealers(Struct, frozen=True):
    """What the earlier deals of a game have shown."""

    first_hand: int = 0
    last_hand: int = 0
    first_easts: tuple[str, ...] = ()
    """Chair 0's side by the game's first deal, and by its latest: a table may go on from a wrong dealer."""

    def after(self, deal: Deal) -> "Dealers":
        if not (said := _said(deal)):
            return Dealers() if deal.hand and not self._goes_on_to(deal.hand) else self
        hand, east = said
        first_east = side_after(east, -game.dealer_chair(hand))
        if not self._goes_on_to(hand):
            return Dealers(hand, hand, (first_east,))
        return Dealers(self.first_hand, hand, (self.first_easts[0], first_east))

    def wrong(self, deal: Deal, ruleset: Ruleset, t: float) -> Finding | None:
        if not (said := _said(deal)) or not self._goes_on_to(said[0]):
            return None
        hand, east = said
        findings = [game.wrong_dealer(ruleset, hand, first_east, east, t) for first_east in self.first_easts]
        return findings[0] if all(findings) else None

    def _goes_on_to(self, hand: int) -> bool:
        """Otherwise it begins another game, or deals the first hand again."""
        return bool(self.first_easts) and self.first_hand < hand and self.last_hand <= hand <= game.HANDS


def _said(deal: Deal) -> tuple[int, str] | None:
    unsure = any(rival.keys() & {"hand", "east"} for rival in deal.alternatives)
    return (deal.hand, deal.east) if deal.hand and deal.east and not unsure else None
