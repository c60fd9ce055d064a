"""Weighs what faces that lie beside a player may be: a bonus tile, or a meld with tiles misread or missed."""

from collections.abc import Hashable, Iterator
from itertools import combinations, permutations

import numpy as np

from wallwatch_engine import events as ev
from wallwatch_engine.play.melds import is_set
from wallwatch_models.faces import ORDINARY
from wallwatch_vision.decoder.likelihoods import Likelihoods
from wallwatch_vision.decoder.open_tiles import face_odds, face_of, likeliest_ordinary
from wallwatch_vision.evidence import Thing

_NOT_FETCHED, _UNSEEN_TILE, ASTRAY = -2.5, -4.0, -7.0
"""Log odds of a meld's last tile being missed, and any other; of a tile lying where its kind does not."""
_SUITS, _WITHIN_A_SUIT = np.arange(len(ORDINARY)) // 9, 4.5
"""However sure it reads, one tile in a hundred is another of its suit, as when a finger hides two dots."""
_PUNGS = np.arange(len(ORDINARY))[:, None].repeat(4, 1)
_CHOWS = np.array([run for low in range(27) if low % 9 < 7 for run in permutations(range(low, low + 3))])

Shown = ev.Expose | ev.Meld | ev.Win


def is_false_meld(event: ev.LogEvent) -> bool:
    return isinstance(event, ev.Meld) and not is_set(event.faces or ())


def suit_of(face: str | None) -> list[str]:
    """The faces that it may be misread as. The honours are one suit, and any other face goes with them."""
    suit = _SUITS[ORDINARY.index(face) if face in ORDINARY else -1]
    return [ORDINARY[n] for n in np.flatnonzero(suit == _SUITS)]


def kinds_of(
    tile: Thing, faces: list[Thing], bonus: float, law: Likelihoods
) -> Iterator[tuple[Hashable, tuple[Shown, float]]]:
    """What tiles beside a player may be, each with its log odds."""
    is_ordinary, others = -float(np.logaddexp(0, bonus)), ASTRAY * (len(faces) > 1)
    yield "bonus", (ev.Expose(0, None, face_of(tile) if bonus > 0 else "bonus"), is_ordinary + bonus + others)
    yield "ordinary", (ev.Expose(0, None, likeliest_ordinary(tile)), is_ordinary + others)
    yield "adds", (ev.Meld(0, None, (likeliest_ordinary(tile),), adds=True), is_ordinary + others)
    if len(faces) == 2:
        (face, _), read = next(_sets(faces, 4, law))
        yield ("flanked", face), (ev.Meld(0, None, (None, face, face, None)), is_ordinary + read)
    for count in (3, 4):
        for named, odds in _melds(faces, count, law).items():
            yield named, (ev.Meld(0, None, named), is_ordinary + odds)


def _melds(faces: list[Thing], count: int, law: Likelihoods) -> dict[tuple[str | None, ...], float]:
    """Each of so many tiles, with its log odds. Of too many, any one may be another's echo."""
    missing, melds = count - len(faces), dict[tuple[str | None, ...], float]()
    unseen = (_NOT_FETCHED + _UNSEEN_TILE * (missing - 1)) * (missing > 0)
    spare = np.maximum(_UNSEEN_TILE, -np.logaddexp(0, [face_odds(each, False) for each in faces]))
    for own in combinations(range(min(len(faces), count + 1)), min(len(faces), count)):
        for named, read in _sets([faces[n] for n in own], count, law):
            meld = (*sorted(named), *[None] * missing)
            melds[meld] = max(melds.get(meld, -np.inf), unseen + read + np.delete(spare, own).sum())
    return melds


def _sets(tiles: list[Thing], count: int, law: Likelihoods) -> Iterator[tuple[list[str], float]]:
    """The likeliest pung and chows, and the faces as they read, with the log odds of each against those."""
    chances = np.array([tile.chances[: len(ORDINARY)] for tile in tiles])
    surest = chances.max(1, keepdims=True)
    # A reading that has any doubt may be wrong about where that doubt lies.
    surprises = np.log(surest / np.maximum(chances, np.minimum(surest, (1 - surest) / len(ORDINARY))))
    is_in_suit = _SUITS[chances.argmax(1), None] == _SUITS
    surprises = np.where(is_in_suit, np.minimum(surprises, _WITHIN_A_SUIT), surprises)
    for sets in (_PUNGS, _CHOWS)[: 1 + (count == 3 and len(tiles) > 1)]:
        totals = surprises[np.arange(len(tiles)), sets[:, : len(tiles)]].sum(1)
        # With one tile misread, the other two may fit two chows, and the claimed tile be in either.
        for n in np.argsort(totals, kind="stable")[: 1 + (sets is _CHOWS and len(tiles) == 3) * 3]:
            if totals[n] < totals.min() + 1:
                yield [ORDINARY[face] for face in sets[n, : len(tiles)]], -float(law.naming(totals[n]))
    read = [likeliest_ordinary(tile) for tile in tiles]
    if not is_set([*read, *[None] * (count - len(read))]):
        yield read, 0.0
