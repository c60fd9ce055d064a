"""What perception saw, as probabilities. It can be saved and judged again; the format is internal.

In video, places are on the table: in tile widths from the middle of the walls, with y toward the bottom.
"""

import io
from typing import TypeVar

import msgspec
import numpy as np

from wallwatch_models.stacks import Numbers, Places

CHAIRS = np.array([1j, 1, -1j, -1])
"""The way to each, counter-clockwise from the bottom."""
FACE_UP, LOWERED = 5, 6
"""Rows of a stack's reading, after those of its height."""
HEAP = 45
"""In square tile widths, how much of loose tiles in the middle is a shuffle."""
FAINTEST_HAND = 0.06
AT_REST = 3
"""After so many readings, a thing is lying still."""
MISSED_S = 0.35
"""Between two looks, part of an act may pass unseen."""
TILE_AREA = 1.5
"""So much hidden cloth may have a tile on it."""
Evidence = TypeVar("Evidence")


class Profile(msgspec.Struct, frozen=True):
    """Readings along a line where walls may stand, `stacks.CELLS` to a stack, from beyond either end."""

    places: Places
    """The middle line of the wall's top, were it two high."""
    sizes: Numbers
    """A tile's width in pixels, not foreshortened."""
    heights: Numbers
    """Rows of chances: of 0, 1, 2 and 3 tiles, and that the place is hidden."""
    phase: Places
    """A von Mises law: its angle is 0 at a stack's middle and ±π at a seam, and its size is how sure."""
    ridge: Numbers
    """The chance of a wall, as judged from its surroundings. A strip alone hardly tells one from a row."""
    walled: Numbers
    """The chance that the top of any wall is there: this one, or one that it meets."""

    @property
    def standing(self) -> Numbers:
        return np.asarray(self.heights[1:4].sum(0))

    @property
    def plainness(self) -> float:
        """How sure its seams are."""
        return float(np.average(abs(self.phase), weights=self.standing + 1e-9))

    def part(self, cells: slice) -> "Profile":
        return Profile(*(readings[..., cells] for readings in msgspec.structs.astuple(self)))


class Sight(msgspec.Struct, frozen=True):
    """One picture of a table."""

    columns: int
    rows: int
    profiles: list[Profile]
    loose: Places
    """About one for each tile that shows and is in no wall."""
    backs: Places
    """Those of them that have the colour of the walls' tops, as this set's tiles do when face down."""
    people: Places
    """One for each tile's area that shows of people."""


class Built(msgspec.Struct, frozen=True):
    """One chair's wall, from its right end."""

    counts: Numbers
    """The chance of each number of stacks."""
    places: Places
    heights: Numbers

    def uncounted(self) -> "Built":
        return msgspec.structs.replace(self, counts=np.full(len(self.counts), 1 / len(self.counts)))


class Layout(msgspec.Struct, frozen=True):
    """The walls as they were found."""

    walls: list[Built]
    """By chair. There are none while they cannot be told apart."""
    has_other_tiles: bool = False
    has_people: bool = False
    """Within reach of the walls."""
    turn: float | None = None
    """If places on the table now have other coordinates, the angle by which those have turned."""
    is_recount: bool = False
    """They are the same walls, as they stood before any deal, but more of them has been seen."""
    shuffle: tuple["Look", ...] = ()
    """With new coordinates, earlier frames of the heap in those."""


class Thing(msgspec.Struct, frozen=True):
    """A die, a face-up tile or a concealed kong, for as long as it lies still."""

    number: int
    place: complex
    first_s: float
    last_s: float
    """When it was last known to be there."""
    bare_s: float
    """When its place was last seen without it."""
    readings: int
    chances: Numbers
    """Of each value or face and, last, that there is no such thing."""
    is_gone: bool = False


class Look(msgspec.Struct, frozen=True):
    """One frame of video."""

    t: float
    fingers: Places
    """Two for each chair."""
    sureness: Numbers
    """Of each of those, and 0 for a hand that was not found."""
    layout: Layout | None = None
    """Only when it is news."""
    places: Places = msgspec.field(default_factory=lambda: np.zeros(0, complex))
    """Of the layout's stacks, wall after wall, as they stand now."""
    stacks: Numbers = msgspec.field(default_factory=lambda: np.zeros((LOWERED + 1, 0)))
    """A column of chances for each."""
    gaps: Numbers = msgspec.field(default_factory=lambda: np.zeros(0))
    """The log odds that a gap has opened after each."""
    dice: tuple[Thing, ...] = ()
    faces: tuple[Thing, ...] = ()
    kongs: tuple[Thing, ...] = ()
    """Of all three, only those of which there is news."""
    veiled: tuple[float, ...] = (0, 0, 0, 0)
    """How much cloth before each chair has been hidden for a second. Areas are in square tile widths."""
    stood: tuple[float, ...] = (0, 0, 0, 0)
    """How much shows before each of tiles that stand on end."""
    walled: float = 0
    held: float = 0
    """Of tiles before the chairs."""
    heaped: float = 0
    """And of loose ones in the middle."""
    blanks: Places = msgspec.field(default_factory=lambda: np.zeros(0, complex))
    """The stacks whose tops could be a blank white dragon: among white backs, all of them."""
    is_blind: bool = False

    def stacks_near(self, place: complex, reach: float) -> Numbers:
        """The readings of the stacks so near that place."""
        return self.stacks[:, abs(self.places - place) < reach]

    @classmethod
    def blind(cls, t: float) -> "Look":
        return cls(t, np.zeros((4, 2), complex), np.zeros((4, 2)), is_blind=True)


def travelled(fingers: Places, earlier: Places) -> Numbers:
    """From the nearer of the same chair's earlier hands, since a chair's two come in no order."""
    return np.asarray(abs(fingers[..., None] - earlier[:, None]).min(2))


def to_bytes(evidence: Sight | list[Look]) -> bytes:
    return msgspec.msgpack.encode(evidence, enc_hook=_saved)


def from_bytes(data: bytes, kind: type[Evidence]) -> Evidence:
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_loaded)


def _saved(numbers: Numbers | complex) -> bytes:
    np.save(file := io.BytesIO(), numbers)
    return file.getvalue()


def _loaded(kind: type, saved: bytes) -> object:
    numbers = np.load(io.BytesIO(saved))
    return complex(numbers) if kind is complex else numbers
