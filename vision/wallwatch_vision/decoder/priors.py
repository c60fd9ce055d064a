"""The log of how likely each act is, before anything is seen, against 0 for the legal one.

They are set, since no simulator knows how often real tables err. Together they put a mistake in about one
deal of eight. A prior can hold an alert back, but plays no part in calling a step verified.
"""

from wallwatch_engine import Act

MISTAKE, OUT_OF_TURN = -6.0, -6.5
IN_PARTS, WRONG_END = -3.0, -4.5
_BY_NAME = {
    "in-parts": IN_PARTS,
    "east-tile-late": -2.0,
    "miscount": -4.8,
    "counts-from-the-left": -5.3,
    "wrong-wall": -5.3,
    "wrong-thrower": -5.0,
    "one-throw": -5.0,
    "wrong-jump": -4.5,
    "no-last-tile": -4.5,
    "replaces-from-the-head": WRONG_END,
    "replaces-out-of-turn": -4.5,
    "no-replacement": -4.5,
    "extra-replacement": -5.5,
    "ordinary-tile-exposed": -5.0,
    "takes-out-of-turn": OUT_OF_TURN,
    "draws-out-of-turn": -7.0,
    "draws-twice": -7.5,
    "draws-wrong-tile": -8.0,
    "tail-tile-kept": -9.0,
}
ANY_GAP, NO_INDICATOR = -8.0, -5.0
NOT_FIRST = -3.5
"""That East is another than whoever throws first, or takes first where a machine throws.

It comes on top of the mistake's own prior, so that player is East until the dealing shows otherwise."""
THROW_DUE = 3.5
"""Against dice being set down in the middle, which players seldom do before they have been thrown."""
VOID, VOID_UNREAD = -4.0, -0.5
PASSED, LOWERED, KNOCKED_OFF, PUT_RIGHT, PUT_BACK, OTHER_GAP = -4.2, -2.0, -7.0, -1.0, -4.5, -4.0
TURNED_BACK, LOWERED_BY_ANOTHER = -8.0, -2.5
"""That a face in the wall is turned down again; that a tile is lowered though its wall's owner kept away."""
MENDING, PASSED_NEEDLESSLY, PARTED = -2.0, -3.0, -3.0
SOMETHING_ELSE, AFTER_A_MISTAKE, BEFORE_THE_ALERT, WHILE_LOST = -9.0, -3.0, -6.0, -0.5
AFTER_A_SLIDE, SLID_UNSEEN, MISREAD = -5.0, -4.0, -4.0
AT_THE_HOLE = 2.5
"""What is given back if the dealing starts beside a stack that seemed to have gone: so that was the gap."""
HALF_UNSEEN = -7.5
UNSEEN, UNSEEN_BEHIND_A_HAND, UNSEEN_KONG = -10.0, -3.5, -6.0
"""That a tile was laid open, or dice were thrown, without being seen."""
IN_PLAY, CLAIM, KONG, WIN = -7.0, -1.0, -2.0, -2.0
"""A hand has some sixty turns, so a mistake is rarer in each than in a step of the opening."""
NO_REPLACEMENT = -5.5
"""For a bonus tile, which few of those turns have."""
DISCARD_UNSEEN, MELD_UNSEEN, LIFTED_UNSEEN, MISREAD_FACE, TURNS_UNSEEN = -4.5, -6.0, -8.0, -11.5, -12.0
MISREAD_TWICE = -7.0
UNFETCHED = -3.5
"""That a discard which was claimed still seems to lie in the pool as its claimer plays on."""
ANY_MOMENT, AT_ONCE = -2.3, -6.0
"""That tiles are taken in this frame and no other; and in the same frame as another player's."""
TWICE = -4.0
"""That a player takes another's tiles too, with hardly time to have carried the last ones home."""


def of(act: Act) -> float:
    return _BY_NAME.get(act.name, MISTAKE if act.kind == "mistake" else 0.0)
