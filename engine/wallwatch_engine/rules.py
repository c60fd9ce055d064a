"""The rules and the rulesets, as data."""

from typing import Literal

from msgspec import Struct

Audience = Literal["table", "referee"]
"""The referee is told everything; "table" adds the table display."""
Severity = Literal["fault", "notice"]


class Rule(Struct, frozen=True):
    audience: Audience
    remedy: str
    """The family of remedies, which wording turns into advice for a stage."""
    source: str
    severity: Severity = "fault"


RULES = {
    "set-incomplete": Rule("table", "fix-set", "PL"),
    "shuffle": Rule("referee", "reshuffle", "PL", "notice"),
    "face-up-tile": Rule("table", "remix", "PL"),
    "wall-length": Rule("table", "rebuild", "PL"),
    "wall-shape": Rule("table", "rebuild", "PL"),
    "wrong-dealer": Rule("table", "redo", "wallwatch"),
    "thrower": Rule("table", "redo", "PL"),
    "throw-count": Rule("table", "redo", "PL"),
    "break-position": Rule("table", "redo", "PL; CN 6.5(5)"),
    "deal-direction": Rule("table", "redo", "PL"),
    "deal-turn": Rule("table", "restore", "PL"),
    "deal-tiles": Rule("table", "restore", "PL"),
    "east-jump": Rule("table", "restore", "PL"),
    "hand-size": Rule("referee", "count", "PL"),
    "replacement-end": Rule("table", "put-back", "PL; MIL 5(4)"),
    "replacement-turn": Rule("referee", "reorder", "MIL 4(4)"),
    "replacement-count": Rule("referee", "count-replacements", "PL"),
    "not-a-bonus": Rule("referee", "take-back", "NA 5"),
    "first-discard-time": Rule("referee", "warn", "PL", "notice"),
    "game-time": Rule("table", "clock", "PL", "notice"),
}


class Ruleset(Struct, frozen=True):
    """Change one with `msgspec.structs.replace`."""

    name: str
    counted_walls: tuple[Literal["thrower", "east"], ...]
    """Whose wall the total may be counted on: the second thrower's, East's, or either."""
    stacks: int = 18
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

    def __post_init__(self) -> None:
        if unknown := sorted({*self.audiences, *self.off} - RULES.keys()):
            raise ValueError(f"there is no rule called {unknown[0]!r}")

    def audience(self, rule: str) -> Audience:
        return self.audiences.get(rule, RULES[rule].audience)


RULESETS = {
    ruleset.name: ruleset
    for ruleset in (
        Ruleset("mcr", ("thrower", "east")),
        Ruleset("mcr-east-wall", ("east",)),
        Ruleset("mcr-thrower-wall", ("thrower",)),
    )
}
