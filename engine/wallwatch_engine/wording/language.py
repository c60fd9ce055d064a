"""What a language has to supply."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    seats: dict[str | None, str]
    """None is a player who is not known."""
    walls: dict[str, str]
    sides: dict[str, str]
    comma: str
    semicolon: str
    stack: str
    stacks: str
    layers: dict[str, tuple[str, str]]
    """For U and L: that tile of one stack, and of several."""
    distance: Callable[[int], str]
    """A number of stacks, as in "move the gap by"."""
    titles: dict[str, str]
    messages: dict[str, str]
    """By rule, or by "rule/case"."""
    stages: dict[str, str]
    remedies: dict[str, tuple[str, ...]]
    """One for every stage, or one each for down, seen and play."""
    either_stage: str
    reasons: dict[str, tuple[str, str]]
    """What was not seen, and how to film it better."""
