"""A wall that slides by a whole stack under a hand looks as it did, so the search must suppose that too."""

from typing import NamedTuple


class Slide(NamedTuple):
    """The stacks from a gap to their wall's end each lie a place further on than they were tracked."""

    hole: int
    end: int

    def tracked_as(self, index: int) -> int:
        """The last has gone beyond what is tracked, so it takes the hole's place, where nothing shows."""
        if not min(self) <= index <= max(self):
            return index
        return self.hole if index == self.end else index + (1 if self.end > self.hole else -1)

    def built_as(self, index: int) -> int:
        return Slide(self.end, self.hole).tracked_as(index)

    def lies_by(self, index: int) -> int:
        """The place at which a hand takes what is tracked as that."""
        return self.end if index == self.hole else index


UNSLID = Slide(-1, -1)
