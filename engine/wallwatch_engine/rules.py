"""The rules, as data. Each ruleset's file cites its own books for them."""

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
    severity: Severity = "fault"
    of_play: bool = False
    """It has its audience only once the setting `play_alerts` allows; until then, the referee alone."""


RULES = {
    "set-incomplete": Rule("walls", "table", "rebuild"),
    "shuffle": Rule("walls", "referee", "reshuffle", "notice"),
    "face-up-tile": Rule("walls", "table", "remix"),
    "wall-length": Rule("walls", "table", "rebuild"),
    "wall-shape": Rule("walls", "table", "rebuild"),
    "wrong-dealer": Rule("throws", "table", "redo"),
    "thrower": Rule("throws", "table", "redo"),
    "throw-count": Rule("throws", "table", "redo"),
    "break-position": Rule("break", "table", "redo"),
    "deal-direction": Rule("dealing", "table", "redo"),
    "deal-turn": Rule("dealing", "table", "restore"),
    "deal-tiles": Rule("dealing", "table", "restore"),
    "east-jump": Rule("dealing", "table", "restore"),
    "hand-size": Rule("dealing", "referee", "count"),
    "replacement-end": Rule("replacements", "table", "put-back"),
    "replacement-turn": Rule("replacements", "referee", "reorder"),
    "replacement-count": Rule("replacements", "referee", "count"),
    "not-a-bonus": Rule("replacements", "referee", "dead"),
    "first-discard-time": Rule(None, "referee", "warn", "notice"),
    "game-time": Rule(None, "table", "clock", "notice"),
    "play-turn": Rule(None, "table", "wait", of_play=True),
    "draw-tile": Rule(None, "table", "put-back", of_play=True),
    "discard-without-draw": Rule(None, "referee", "dead", of_play=True),
    "chow-source": Rule(None, "table", "unmeld", of_play=True),
    "false-meld": Rule(None, "referee", "unmeld", of_play=True),
    "late-claim": Rule(None, "table", "void", of_play=True),
    "kong-timing": Rule(None, "table", "unkong", of_play=True),
    "last-tile": Rule(None, "table", "drawn", of_play=True),
    "fifth-copy": Rule(None, "referee", "check-set", of_play=True),
    "indicator": Rule(None, "table", "turn-up", of_play=True),
    "swap-call": Rule(None, "referee", "dead", of_play=True),
    "riichi-call": Rule(None, "referee", "dead", of_play=True),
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
    "throws-unchosen": "break",
    "first-throw-unchosen": "break",
    "indicator-unseen": None,
    "takes-unseen": "dealing",
    "taker-unseen": "dealing",
    "order-unclear": "dealing",
    "face-unread": "replacements",
    "replacement-unseen": "replacements",
    "discard-unseen": "replacements",
    "frames-missed": "dealing",
    "rival-readings": None,
    "unfinished": None,
    "dealt-again": None,
    "walls-only": None,
}
"""Why a deal may be unverified, and the step that each reason leaves in doubt."""
