"""The tiles that one hand lifted, before they are told."""

from dataclasses import dataclass

from wallwatch_engine.names import SEATS
from wallwatch_vision.arms import Visit
from wallwatch_vision.standing import Move

BLOCK, IN_BLOCKS, DEALT = 4, 48, 53
"""Tiles in one block, in all the blocks, and in the whole deal."""
SAME_VISIT_S = 0.75


@dataclass(eq=False)
class Change:
    move: Move
    levels: list[str]
    """Those of the move that are still to be told."""
    dwells: dict[Visit, float]


@dataclass
class Handful:
    visit: Visit | None
    tiles: list[tuple[Change, str]]

    @property
    def moves(self) -> list[Move]:
        return [change.move for change, _ in self.tiles]

    @property
    def slots(self) -> tuple[str, ...]:
        tiles = sorted(self.tiles, key=lambda tile: (-tile[0].move.wall, tile[0].move.number))
        return tuple(f"{SEATS[change.move.wall]}{change.move.number}{level}" for change, level in tiles)

    @property
    def t(self) -> float:
        rivals = [visit.t for change, _ in self.tiles for visit in change.dwells]
        return self.visit.t if self.visit else max(rivals, default=self.moves[0].until)

    @property
    def is_stray(self) -> bool:
        is_unhandled = not any(change.dwells for change, _ in self.tiles)
        is_odd = len(self.tiles) == 1 or (is_unhandled and len(self.tiles) < 4)
        return is_odd and all(move.is_mid_wall for move in self.moves)
