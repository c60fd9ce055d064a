"""The penalties that stand, by player. wallwatch records them; it adds up no score."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from wallwatch_device.media.files.text import word
from wallwatch_device.store.entries import Penalty, last_words
from wallwatch_device.store.records import StoredDeal, players


class Penalised(Struct, frozen=True, kw_only=True):
    id: str
    """The ruling's."""
    who: str
    """The same for all of one player's penalties."""
    penalty: Penalty
    rule: str
    deal: str
    table: str
    table_name: str = ""
    game: int | None
    hand: int | None
    by: str
    at: datetime
    note: str
    disputed: bool
    """Another referee ruled otherwise, and that is not yet settled."""


def penalties_in(deal: StoredDeal) -> Iterator[Penalised]:
    """Two referees who gave the same one while apart have given it once."""
    for case in deal.cases:
        for penalty, ruling in {r.penalty: r for r in last_words(deal.entries, case.id)}.items():
            if penalty:
                yield Penalised(
                    id=ruling.id,
                    who=word(penalty.player) or who(deal, penalty.seat),
                    penalty=penalty,
                    rule=case.rule,
                    deal=deal.id,
                    table=deal.table,
                    game=deal.game,
                    hand=deal.hand,
                    by=ruling.by,
                    at=ruling.at,
                    note=ruling.note,
                    disputed=case.conflict,
                )


def who(deal: StoredDeal, seat: str) -> str:
    """A player with no name can be followed through one game, or outside a game through one deal."""
    if name := deal.seated.get(seat):
        return word(name)
    letter = players(deal.ruleset, tuple("ABCD"), deal.hand).get(seat)
    return f"{deal.table} {deal.game} {letter}" if letter and deal.game else f"{deal.id} {seat}"
