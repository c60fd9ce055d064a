"""The rules and the rulesets, as data."""

from typing import Literal

from msgspec import Struct

Audience = Literal["table", "referee"]
"""The referee is told everything; "table" adds the table display."""
Severity = Literal["fault", "notice"]


class Rule(Struct, frozen=True):
    step: str | None
    """The step of the deal that it belongs to."""
    audience: Audience
    remedy: str
    """The family of remedies, which wording turns into advice for a stage."""
    source: str
    severity: Severity = "fault"


RULES = {
    "set-incomplete": Rule("walls", "table", "fix-set", "PL"),
    "shuffle": Rule("walls", "referee", "reshuffle", "PL", "notice"),
    "face-up-tile": Rule("walls", "table", "remix", "PL"),
    "wall-length": Rule("walls", "table", "rebuild", "PL"),
    "wall-shape": Rule("walls", "table", "rebuild", "PL"),
    "wrong-dealer": Rule("throws", "table", "redo", "wallwatch"),
    "thrower": Rule("throws", "table", "redo", "PL"),
    "throw-count": Rule("throws", "table", "redo", "PL"),
    "break-position": Rule("break", "table", "redo", "PL; CN 6.5(5)"),
    "deal-direction": Rule("dealing", "table", "redo", "PL"),
    "deal-turn": Rule("dealing", "table", "restore", "PL"),
    "deal-tiles": Rule("dealing", "table", "restore", "PL"),
    "east-jump": Rule("dealing", "table", "restore", "PL"),
    "hand-size": Rule("dealing", "referee", "count", "PL"),
    "replacement-end": Rule("replacements", "table", "put-back", "PL; MIL 5(4)"),
    "replacement-turn": Rule("replacements", "referee", "reorder", "MIL 4(4)"),
    "replacement-count": Rule("replacements", "referee", "count-replacements", "PL"),
    "not-a-bonus": Rule("replacements", "referee", "take-back", "NA 5"),
    "first-discard-time": Rule(None, "referee", "warn", "PL", "notice"),
    "game-time": Rule(None, "table", "clock", "PL", "notice"),
}

REASONS = {
    "start-unseen": None,
    "walls-unseen": "walls",
    "walls-uncounted": "walls",
    "throws-unseen": "throws",
    "thrower-unseen": "throws",
    "dice-unread": "throws",
    "break-unseen": "break",
    "wall-unchosen": "break",
    "takes-unseen": "dealing",
    "taker-unseen": "dealing",
    "order-unclear": "dealing",
    "face-unread": "replacements",
    "replacement-unseen": "replacements",
    "discard-unseen": "replacements",
    "rival-readings": None,
    "unfinished": None,
}
"""Why a deal may be unverified, and the step that each reason leaves in doubt."""


class Ruleset(Struct, frozen=True):
    """Change one with `msgspec.structs.replace`."""

    name: str
    counted_walls: tuple[Literal["thrower", "east"], ...]
    """Whose wall the total may be counted on: the second thrower's, East's, or either."""
    undecided_walls: tuple[Literal["thrower", "east"], ...] = ()
    """A gap counted on one of these is neither right nor wrong until the table chooses its reading."""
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


UNCHOSEN = Ruleset("mcr-unchosen", ("east",), ("thrower",))
"""MCR, where nobody has said whose wall is counted."""
RULESETS = {
    ruleset.name: ruleset
    for ruleset in (
        UNCHOSEN,
        Ruleset("mcr", ("thrower", "east")),
        Ruleset("mcr-east-wall", ("east",)),
        Ruleset("mcr-thrower-wall", ("thrower",)),
    )
}
