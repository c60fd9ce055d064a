"""What perception saw, as probabilities. It can be saved and judged again; the format is internal."""

import io

import msgspec
import numpy as np

from wallwatch_models.stacks import Numbers, Places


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

    @property
    def standing(self) -> Numbers:
        return np.asarray(self.heights[1:4].sum(0))

    def part(self, cells: slice) -> "Profile":
        return Profile(*(readings[..., cells] for readings in msgspec.structs.astuple(self)))


class Sight(msgspec.Struct, frozen=True):
    """One picture of a table."""

    columns: int
    rows: int
    profiles: list[Profile]
    loose: Places
    """About one for each tile that shows and is in no wall."""
    people: Places
    """One for each tile's area that shows of people."""

    def to_bytes(self) -> bytes:
        return msgspec.msgpack.encode(self, enc_hook=_saved)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Sight":
        return msgspec.msgpack.decode(data, type=cls, dec_hook=lambda _, saved: np.load(io.BytesIO(saved)))


def _saved(array: Numbers) -> bytes:
    np.save(file := io.BytesIO(), array)
    return file.getvalue()
