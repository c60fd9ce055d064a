"""Counting the hands, at East's first discard or win."""

from collections import Counter

from wallwatch_engine.judging.dealing import Dealing
from wallwatch_engine.judging.replacing import GLIMPSE_S, Replacing
from wallwatch_engine.judging.table import Move
from wallwatch_engine.judging.turns import BLOCK
from wallwatch_engine.names import SEATS

EAGER_S = 1.5
"""South drawing this shortly before East's discard is playing quickly, not holding a tile too many."""


def count_hands(dealing: Dealing, replacing: Replacing, extras: list[Move]) -> None:
    """`extras` are the takes from the head since the dealing."""
    table = dealing.table
    surplus = Counter({seat: -short for seat, short in dealing.shortfalls().items()})
    hidden_s = table.hidden(dealing.last_s)
    if hidden_s >= GLIMPSE_S:
        table.doubts.add("replacement-unseen")
    for move in extras:
        if move.by == "S" and len(move.tiles) == 1 and table.t - move.t <= EAGER_S:
            table.doubts.add("order-unclear")
        elif hidden_s or dealing.lost or replacing.unsure_s >= 0:
            table.doubts.add("takes-unseen")
        elif move.by is not None:
            surplus[move.by] += len(move.tiles)
    for seat in SEATS:
        if surplus[seat] and (over := surplus[seat] + dealing.surplus[seat]):
            due = BLOCK * table.ruleset.blocks + (2 if seat == "E" else 1)
            key = (f"hand-size {seat}", table.serial)
            table.report(key, "hand-size", seat, table.t, count=due + over, due=due)
