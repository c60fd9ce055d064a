"""Makes recorded deals the hands of a game, as a live table would have counted them."""

from collections.abc import Sequence

from msgspec.structs import replace

from wallwatch_device.store.casebook import Casebook
from wallwatch_device.store.records import Game, StoredDeal
from wallwatch_device.store.refusals import Refused
from wallwatch_device.store.store import Store
from wallwatch_device.table.games import followed, in_game
from wallwatch_engine.game import has_hand
from wallwatch_engine.wording.phrase import _


def seat(store: Store, casebook: Casebook, ids: Sequence[str], game: Game | None) -> None:
    """`game` is as it stood before the first of these deals. None takes them out of any game."""
    with store.lock:
        seated = []
        for deal in map(store.deal, dict.fromkeys(ids)):
            if deal.review is None:
                raise Refused(_("Only the deals of recordings can be seated afterwards."))
            deal = replace(deal, game=None, hand=None, first_east=None, may_pass=False, players=())
            if game:
                deal, game = _as_next_hand(casebook.judged(deal), game)
            seated.append(casebook.judged(deal))
        store.save(*seated)


def _as_next_hand(deal: StoredDeal, game: Game) -> tuple[StoredDeal, Game]:
    if not has_hand(deal.ruleset, game.hand):
        raise Refused(_("That is more hands than a game has. Choose an earlier last deal."))
    return followed(in_game(deal, game), game)
