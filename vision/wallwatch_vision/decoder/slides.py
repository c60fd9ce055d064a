"""A wall that slides by a whole stack under a hand looks as it did, so the search must suppose that too."""

from typing import NamedTuple


class Slide(NamedTuple):
    """The stacks from a gap to their wall's end each lie a place further on than they were tracked."""

    hole: int
    end: int

    def lies_by(self, index: int) -> int:
        """The track nearest to where that stack now lies."""
        return index + (self.hole <= index < self.end) - (self.end < index <= self.hole)

    def tracked_as(self, index: int) -> int:
        """The last has gone beyond the tracks, so it has the hole's, where nothing shows."""
        return self.hole if index == self.end else self.lies_by(index)

    def built_as(self, track: int) -> int:
        return track if self is UNSLID else Slide(self.end, self.hole).tracked_as(track)


UNSLID = Slide(-1, -1)
