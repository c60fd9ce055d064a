"""A game: who deals, who sits where, and what the clock calls for.

Hands are numbered by the dealer's place, four to a round. A dealer who stays plays the same number again.
"""

from wallwatch_engine import wording
from wallwatch_engine.names import SEATS, SIDES, side_after
from wallwatch_engine.results import Finding
from wallwatch_engine.rules import RULES
from wallwatch_engine.rulesets import Ruleset

HANDS = 16
_SEATINGS = ("ABCD", "BADC", "CDBA", "DCAB")


def has_hand(ruleset: Ruleset, hand: int) -> bool:
    """Where the dealer may stay, a game has no fixed number of hands."""
    return hand >= 1 and (hand <= HANDS or ruleset.dealer_repeats)


def round_wind(hand: int) -> str:
    return SEATS[(hand - 1) // 4 % 4]


def dealer_chair(hand: int) -> int:
    """Chairs are numbered 0 to 3, counter-clockwise from the first East's."""
    return (hand - 1) % 4


def seating(ruleset: Ruleset, hand: int) -> str:
    """The players A to D in chairs 0 to 3 (NA 4)."""
    return _SEATINGS[0 if ruleset.dealer_repeats else SEATS.index(round_wind(hand))]


def winds(hand: int) -> tuple[str, ...]:
    """The winds of chairs 0 to 3."""
    return tuple(SEATS[(chair - dealer_chair(hand)) % 4] for chair in range(4))


def dealer_side(hand: int, first_east: str) -> str:
    """Where this hand's East sits, given the side of chair 0."""
    return side_after(first_east, dealer_chair(hand))


def wrong_dealer(ruleset: Ruleset, hand: int, first_east: str, east: str | None, t: float) -> Finding | None:
    """Judges `east`, the side that acted as East. Ask once it has taken tiles: a throw alone is `thrower`."""
    due = dealer_side(hand, first_east)
    if east is None or east == due:
        return None
    seat = SEATS[(SIDES.index(east) - SIDES.index(due)) % 4]
    return _finding(ruleset, "wrong-dealer", "", t, seat, hand=hand, side=east, due_side=due)


def wrong_successor(ruleset: Ruleset, last_east: str, east: str | None, t: float) -> Finding | None:
    """Where the dealer may stay, which depends on results, East is the same chair or the next."""
    if east is None or east in (last_east, side_after(last_east)):
        return None
    return _finding(
        ruleset, "wrong-dealer", "repeat", t, SEATS[(SIDES.index(east) - SIDES.index(last_east)) % 4]
    )


def game_time(ruleset: Ruleset, played_s: float, t: float, extra_s: float = 0) -> Finding | None:
    """The call due after `played_s` of play. Its id is "closing-call" or "time-up": raise each once."""
    left_s = ruleset.game_s + extra_s - played_s
    if left_s <= 0:
        case = "last-hand" if ruleset.finish_last_hand else "time-up"
        return _finding(ruleset, "game-time", case, t, name="time-up")
    if left_s <= ruleset.closing_call_s:
        minutes = max(1, round(left_s / 60))
        return _finding(ruleset, "game-time", "closing-call", t, name="closing-call", minutes=minutes)
    return None


def _finding(
    ruleset: Ruleset, rule: str, case: str, t: float, seat: str | None = None, name: str = "", **facts: object
) -> Finding | None:
    if rule in ruleset.off:
        return None
    finding = Finding(
        id=name or rule,
        rule=rule,
        severity=RULES[rule].severity,
        seat=seat,
        time_s=t,
        alerted_s=t,
        audience=ruleset.audience(rule),
        source=ruleset.source(rule),
        case=case,
        facts=facts,
    )
    return wording.worded(finding)
