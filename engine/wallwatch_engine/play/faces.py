"""The faces that lie face up."""

from collections.abc import Iterable

from wallwatch_engine.names import BONUS_FACES
from wallwatch_engine.table import FACE_SHIFTS, Table, changed, report


def spare(s: Table, face: str) -> int:
    """How many more of this face can come to light."""
    copies = int(s.rules.has_bonus_tiles) if face in BONUS_FACES else 4
    return copies - (s.shown >> FACE_SHIFTS[face] & 15)


def show(s: Table, faces: Iterable[str | None], t: float) -> Table:
    """A set has four of each face, and one of each bonus tile (PL)."""
    for face in faces if s.sure_faces else ():
        if face and face in FACE_SHIFTS and (left := spare(s, face)) >= 0:
            s = changed(s, shown=s.shown + (1 << FACE_SHIFTS[face]))
            if not left and s.complete:
                case = "" if face not in BONUS_FACES else "bonus" if s.rules.has_bonus_tiles else "stray"
                s = report(s, "fifth-copy", None, t, case, face=face)
    return s
