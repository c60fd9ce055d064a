"""A cue is something that has come to lie on the table, and that one act may explain."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from wallwatch_engine import events as ev


class Option(NamedTuple):
    """One way of explaining a cue."""

    event: ev.Throw | ev.Expose | ev.Discard | ev.Meld | ev.Win
    """As it would be told, but for its seat."""
    chair: int | None
    odds: float
    """In logs, against no act at all."""


@dataclass(eq=False)
class Cue:
    """It is revised for as long as its things are being read."""

    t: float
    options: dict[Hashable, Option] = field(default_factory=dict)
    revised_s: float = 0.0
    easts: tuple[float, ...] = (0, 0, 0, 0)
    """The log odds that each chair is East's, if this is the deal's first throw."""

    @property
    def done_s(self) -> float:
        """When the act was finished."""
        return self.t

    @property
    def has_left(self) -> bool:
        """Whether its place has since been seen bare."""
        return False
