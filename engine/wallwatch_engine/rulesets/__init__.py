"""The rulesets. Each is a file in this folder, which changes the defaults below or another file's values."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any, Literal

import msgspec
from msgspec import Struct

from wallwatch_engine.names import FACES, ORDINARY_FACES
from wallwatch_engine.rules import RULES, Audience

Wall = Literal["thrower", "east"]
"""That of the seat which the first throw selects, or East's."""
TableKind = Literal["manual", "automatic", "dealing"]
_ON_OFF = {"on": True, "off": False}


def _one_of(*readings: object) -> dict[str, tuple[object]]:
    return {str(reading): (reading,) for reading in readings}


HOUSE_RULES: dict[str, Mapping[str, object]] = {
    "stacks": {"17": 17, "18": 18},
    "dice": _one_of(2, 3),
    "throws": _one_of(1, 2),
    "dealer_throw": {"on": (True,), "off": (False,)},
    "last_tiles": _one_of("jump", "stack"),
    "east_tile": _one_of("with-deal", "after-replacements"),
    "bonus_chain": _one_of("at-once", "next-round"),
    "dead_wall": _one_of("replenished", "fixed", "none"),
    "first_indicator": _one_of("before", "after"),
    "kong_indicator": _one_of("before", "between", "after"),
    "riichi_tiles": {str(n): n for n in range(5)},
    "swap_calls": _ON_OFF,
    "late_draw": _ON_OFF,
    "dealer_repeats": _ON_OFF,
}
"""The fields that a club may set: each one's values, by the word for them."""


class Ruleset(Struct, frozen=True, omit_defaults=True):
    """The defaults are MCR's. A tuple lists the readings accepted.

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

    def changed(self, **fields: Any) -> "Ruleset":
        """Raises ValueError."""
        return Ruleset(**msgspec.structs.asdict(self) | fields)

    @property
    def family(self) -> str:
        """The ruleset that this one is like, or else its own name."""
        return str(_FILES[self.name]["family"])

    @property
    def unchosen(self) -> set[str]:
        """The reasons for which it may leave a deal unverified, until a reading is chosen."""
        is_open = {
            "wall-unchosen": bool(self.undecided_walls),
            "throws-unchosen": len(self.throws) > 1,
            "first-throw-unchosen": len(self.dealer_throw) > 1,
        }
        return {reason for reason, so in is_open.items() if so}

    @property
    def choices(self) -> list[str]:
        """The house rules that make sense under it."""
        return list(_FILES[self.name]["choices"])

    def with_house_rules(self, chosen: Mapping[str, str]) -> "Ruleset":
        """`chosen` has words from HOUSE_RULES. Raises ValueError."""
        for name, word in chosen.items():
            if name not in self.choices:
                raise ValueError(f"{self.name} has no house rule {name}; it has {', '.join(self.choices)}")
            if word not in HOUSE_RULES[name]:
                raise ValueError(f"{name} is one of {', '.join(HOUSE_RULES[name])}")
        return self.changed(**{name: HOUSE_RULES[name][word] for name, word in chosen.items()})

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
    base = _read(own.pop("like")) if "like" in own else {"family": name}
    if unknown := own.keys() - {"sources", "choices", *Ruleset.__struct_fields__}:
        raise ValueError(f"{name}.toml: a ruleset has no {min(unknown)!r}")
    return base | own | {"name": name, "sources": base.get("sources", {}) | own.get("sources", {})}


_NAMES = sorted(file.name[:-5] for file in files(__name__).iterdir() if file.name.endswith(".toml"))
_FILES = {name: _read(name) for name in _NAMES}
_SOURCES: dict[str, dict[str, str]] = {name: fields["sources"] for name, fields in _FILES.items()}
RULESETS = {name: msgspec.convert(fields, Ruleset) for name, fields in _FILES.items()}
UNCHOSEN = RULESETS["mcr-unchosen"]
"""MCR, where nobody has said whose wall is counted."""
