"""What the watcher sees on the table now, for drawing and for advice on aiming the camera."""

from dataclasses import dataclass

from wallwatch_engine.events import LogEvent

Point = tuple[float, float]
"""Pixels of the upright picture."""


@dataclass(frozen=True)
class StackView:
    number: int
    at: Point
    height: int | None
    """As it reads, unless it is hidden."""
    chance: float


@dataclass(frozen=True)
class WallView:
    side: str
    """Where its owner sits: bottom, right, top or left."""
    ends: tuple[Point, Point]
    """The owner's right end, then the left."""
    stacks: tuple[StackView, ...]


@dataclass(frozen=True)
class View:
    blind: bool = False
    east: str | None = None
    walls: tuple[WallView, ...] = ()
    pitch_px: float | None = None
    """The width of one tile."""
    dice: tuple[tuple[Point, int | None], ...] = ()
    open_tiles: tuple[tuple[Point, str | None], ...] = ()
    hands: tuple[tuple[Point, str], ...] = ()
    """Each hand over the table, and the side its arm comes from."""
    out_of_view: tuple[str, ...] = ()
    """The sides of the picture beyond which a wall seems to lie."""
    history: tuple[LogEvent, ...] = ()
    """The best that has been told of this deal."""
