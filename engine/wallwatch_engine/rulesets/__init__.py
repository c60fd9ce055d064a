"""The rulesets. Each is a file in this folder, which changes the defaults below or another file's values."""

import tomllib
from importlib.resources import files
from typing import Any, Literal

import msgspec
from msgspec import Struct

from wallwatch_engine.names import FACES, ORDINARY_FACES
from wallwatch_engine.rules import RULES, Audience

Wall = Literal["thrower", "east"]
"""That of the seat which the first throw selects, or East's."""
TableKind = Literal["manual", "automatic", "dealing"]


class Ruleset(Struct, frozen=True, omit_defaults=True):
    """The defaults are MCR's. A tuple lists the readings accepted. Change one with `msgspec.structs.replace`.

    Tables store these as JSON, so a default must never change.
    """

    name: str
    counted_walls: tuple[Wall, ...]
    undecided_walls: tuple[Wall, ...] = ()
    """A gap counted on one of these is neither right nor wrong until the table chooses its reading."""
    stacks: int = 18
    """In each wall: 18 with bonus tiles, 17 without."""
    blocks: int = 3
    """How many blocks of two stacks each seat takes before the last tiles."""
    first_discard_s: float = 20
    game_s: float = 150 * 60
    closing_call_s: float = 15 * 60
    """How long before the end of the game the referee calls."""
    finish_last_hand: bool = False
    """At time up, the hand in progress is played out instead of left unscored."""
    audiences: dict[str, Audience] = {}
    """By rule id, where it differs from the rule's own."""
    off: frozenset[str] = frozenset()
    """Rule ids that are not checked."""
    play_alerts: Audience = "referee"
    """Whether the table too is told of the mistakes in play that disturb everyone."""
    table: TableKind = "manual"
    dice: tuple[int, ...] = (2,)
    throws: tuple[int, ...] = (2,)
    """The first applies. A break that only the second explains is undecided."""
    dealer_throw: tuple[bool, ...] = (False,)
    """Whether the first hand counts the throw that chose the dealer, on East's wall. Likewise."""
    last_tiles: tuple[Literal["jump", "stack", "east"], ...] = ("jump",)
    """East jumps, takes a whole stack, or alone takes one tile."""
    east_tile: tuple[Literal["with-deal", "after-replacements"], ...] = ("with-deal",)
    """When East takes that one tile."""
    bonus_chain: tuple[Literal["at-once", "next-round"], ...] = ("at-once",)
    """When a bonus tile that came as a replacement is replaced."""
    opening_kongs: bool = False
    """Any seat, not only East, may declare a kong during the opening replacements."""
    dead_stacks: int = 0
    dead_wall: tuple[Literal["replenished", "fixed", "none"], ...] = ("none",)
    indicators: bool = False
    first_indicator: tuple[Literal["before", "after"], ...] = ("before", "after")
    """The dealing."""
    kong_indicator: tuple[Literal["before", "between", "after"], ...] = ("before", "between", "after")
    """The replacement and the discard."""
    most_kongs: int | None = None
    swap_calls: bool = True
    riichi_tiles: int | None = None
    """The fewest tiles left with which riichi may be declared; None where there is no riichi."""
    late_draw: bool = False
    """A forgotten draw or a swap call may be put right before the next discard."""
    wrong_draw_stands: bool = False
    """Once its player has discarded."""
    dealer_repeats: bool = False
    """East may stay, so a game has no fixed number of hands, and players keep their chairs."""

    def __post_init__(self) -> None:
        if unknown := sorted({*self.audiences, *self.off} - RULES.keys()):
            raise ValueError(f"there is no rule called {unknown[0]!r}")
        if self.table == "dealing" and not self.indicators:
            raise ValueError(f"a table that deals is for riichi, not {self.name}")

    def audience(self, rule: str) -> Audience:
        usual = self.play_alerts if RULES[rule].of_play and RULES[rule].audience == "table" else None
        return self.audiences.get(rule, usual or RULES[rule].audience)

    def source(self, rule: str) -> str:
        return _SOURCES.get(self.name, {}).get(rule, "")

    @property
    def has_bonus_tiles(self) -> bool:
        return 8 * self.stacks > 4 * len(ORDINARY_FACES)

    @property
    def tiles(self) -> dict[str, int]:
        """The set: how many there are of each face."""
        faces = FACES if self.has_bonus_tiles else sorted(ORDINARY_FACES)
        return {face: 4 if face in ORDINARY_FACES else 1 for face in faces}

    @property
    def hand(self) -> int:
        """The tiles that a seat holds between turns."""
        return 4 * self.blocks + ("east" not in self.last_tiles)


def _read(name: str) -> dict[str, Any]:
    own = tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))
    base = _read(own.pop("like")) if "like" in own else {}
    if unknown := own.keys() - {"sources", *Ruleset.__struct_fields__}:
        raise ValueError(f"{name}.toml: a ruleset has no {min(unknown)!r}")
    return base | own | {"name": name, "sources": base.get("sources", {}) | own.get("sources", {})}


_NAMES = sorted(file.name[:-5] for file in files(__name__).iterdir() if file.name.endswith(".toml"))
_FILES = {name: _read(name) for name in _NAMES}
_SOURCES: dict[str, dict[str, str]] = {name: fields["sources"] for name, fields in _FILES.items()}
RULESETS = {name: msgspec.convert(fields, Ruleset) for name, fields in _FILES.items()}
UNCHOSEN = RULESETS["mcr-unchosen"]
"""MCR, where nobody has said whose wall is counted."""
