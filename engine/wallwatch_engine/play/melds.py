"""Chows, pungs and kongs."""

from collections.abc import Sequence

from wallwatch_engine import events as ev
from wallwatch_engine.names import BONUS_FACES, NEXT
from wallwatch_engine.play import faces, turns
from wallwatch_engine.table import Claim, Kind, Melded, Offer, Table, amend, changed, hide, mend, plus, unseen

Faces = Sequence[str | None]


def meld(s: Table, event: ev.Meld) -> Table:
    by, tiles = event.by, event.faces
    if by is None or tiles is None:
        return unseen(s)
    fits = bool(s.offer) and s.offer is not None and _holds(tiles, s.offer.face)
    if s.step == "offered" and not s.drawable and not (event.from_ or (fits and any(tiles))):
        return s  # a hand laid open after the last discard
    if event.adds:
        return _own_kong(_promote(s, by, tiles[0], event.t), by, event.t)
    if len(tiles) == 4 and not (event.from_ or event.claimed):
        is_own = by == s.turn and s.step != "offered" and not (s.step == "claimed" and fits and any(tiles))
        if is_own or (not fits and is_set(tiles)):
            s = changed(_judge_set(s, by, tiles, event.t), melds=(*s.melds[-19:], Melded(by, tiles, False)))
            return _own_kong(s, by, event.t)
    return _claim(s, event, by, tiles)


def is_set(tiles: Faces) -> bool:
    """Whether the faces that were read fit a pung, a kong or a chow."""
    known = [face for face in tiles if face]
    return BONUS_FACES.isdisjoint(known) and (len(set(known)) <= 1 or is_chow(tiles))


def is_chow(tiles: Faces) -> bool:
    known = sorted(face for face in tiles if face)
    if len(tiles) != 3 or not 1 < len(set(known)) == len(known) or not all(f[0].isdigit() for f in known):
        return False
    return len({face[1] for face in known}) == 1 and int(known[-1][0]) - int(known[0][0]) <= 2


def _holds(tiles: Faces, face: str | None) -> bool:
    return face is None or face in tiles or None in tiles


def _claim(s: Table, event: ev.Meld, by: str, tiles: tuple[str | None, ...]) -> Table:
    t, offer = event.t, s.offer or Offer(None, None)
    if s.step == "claimed" or (s.step == "drawn" and s.claims[-1:] == (Claim(s.turn, Kind.KONG),)):
        s = withdrawn(s)  # for a stronger claim, or to correct it
    elif s.step == "drawn" and s.sure:
        s = changed(s, over=plus(s.over, s.turn, 1), claims=())  # that draw has to go back
    if s.early_s is not None:
        s = unseen(s)
    count, older = len(s.incidents), s.earlier_offer
    claimed = event.claimed or (offer.face if s.followed else None)
    is_older = older and older.face in tiles and not _holds(tiles, offer.face) and is_set(tiles)
    if s.step != "lost" and not s.offer:
        s = turns.blame(s, "false-meld", by, t, "unclaimed", suspected=True)
    elif (event.from_ or offer.by) != offer.by or (is_older and not event.from_):
        s = turns.blame(s, "late-claim", by, t)  # MIL 8(4-5); EMA 3.3.1; TL p6
    elif not s.drawable and not s.adrift:
        s = turns.blame(s, "last-tile", by, t, "claim")  # MIL 8(11); EMA 3.4.2
    elif not is_set(tiles):
        s = turns.blame(s, "false-meld", by, t, suspected=True)  # MIL 8(3); EMA 5.1.4
    elif by == offer.by or not _holds(tiles, offer.face):
        s = turns.blame(s, "false-meld", by, t, "unclaimed", suspected=True)
    elif is_chow(tiles) and offer.by and by != NEXT[offer.by]:
        s = turns.blame(s, "chow-source", by, t, due_seat=offer.by)  # CN 7.5; EMA 3.3.3
    # Unless the turns are followed, its withdrawal would not be noticed.
    shown = list(tiles) if len(s.incidents) == count and is_set(tiles) and s.sure else []
    # The claimed tile has been counted; if it is not known, any of them may have been.
    for face in {claimed} if claimed in shown and claimed else set(shown):
        shown.remove(face)
    melded = Melded(by, tiles, s.sure, tuple(shown))
    s = changed(faces.show(s, shown, t), melds=(*s.melds[-19:], melded), turn=by, undo=None, claims=())
    if len(tiles) == 4:
        return _kong(changed(s, step="drawn"), by, t, len(s.incidents) == count)
    return changed(s, step="claimed") if s.sure else changed(s, step="lost")


def withdrawn(s: Table) -> Table:
    """The last meld goes back into the hand."""
    if not s.melds:
        return s
    last = s.melds[-1]
    s = amend(s, [found for found in s.suspected() if found.rule == "false-meld"], status="void")
    s = mend(
        s,
        [found for found in s.standing("chow-source", "late-claim", "last-tile") if found.seat == last.seat],
    )
    return changed(hide(s, last.shown), melds=s.melds[:-1], kongs=s.kongs - (len(last.faces) == 4), claims=())


def _judge_set(s: Table, by: str, tiles: Faces, t: float) -> Table:
    if is_set(tiles):
        # Unless the turns are followed, one of them may be a discard, which has been counted.
        return faces.show(s, tiles if s.sure else [face for face in tiles if face][1:], t)
    return turns.blame(s, "false-meld", by, t, suspected=True)


def _promote(s: Table, by: str, face: str | None, t: float) -> Table:
    """Only the seat's own matching pung may be added to (CN 7.7)."""
    for n, old in enumerate(s.melds):
        if old.seat == by and len(old.faces) == 3 and not is_chow(old.faces) and _holds(old.faces, face):
            melds = s.melds[:n] + s.melds[n + 1 :] if face in old.faces and face else s.melds
            s = changed(s, melds=(*melds[-19:], Melded(by, (face,) * 4, True, (face,))))
            return faces.show(s, [face], t)
    return s if s.blind_since_dealing else turns.blame(s, "false-meld", by, t, "adds", suspected=True)


def _own_kong(s: Table, by: str, t: float) -> Table:
    """On the seat's own turn, and not straight after a claim (CN 7.7; EMA 3.3.6-7; TL p7)."""
    count = len(s.incidents) - any(found.rule == "false-meld" for found in s.suspected())
    if s.early_s is not None:
        s = unseen(s)
    elif len(s.incidents) > count:
        pass
    elif by != (NEXT[s.turn] if s.step == "offered" else s.turn):
        s = turns.out_of_turn(s, by, t, "kong")
        s = changed(s, turn=by, step="lost", sure=False)
    elif s.step == "claimed":
        s = changed(turns.blame(s, "kong-timing", by, t), step="drawn")
    return _kong(s, by, t, len(s.incidents) == count)


def _kong(s: Table, by: str, t: float, is_blameless: bool) -> Table:
    if is_blameless and not s.drawable and not s.adrift:
        s = turns.blame(s, "last-tile", by, t, "kong")  # MIL 8(11); EMA 3.4.1
    elif is_blameless and s.kongs == s.rules.most_kongs:
        s = turns.blame(s, "kong-timing", by, t, "fifth")  # EMA 3.3.10
    claims = tuple(claim for claim in s.claims if claim.kind != Kind.ORDINARY)
    return changed(s, kongs=s.kongs + 1, claims=(*claims, Claim(by, Kind.KONG)), undo=None)
