"""What a language has to supply."""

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
    faces: dict[str, str]
    space: str
    titles: dict[str, str]
    messages: dict[str, str]
    """What went wrong, by "rule/case" or else by rule."""
    fixes: dict[str, str]
    """Likewise: how a step is done rightly."""
    stages: dict[str, str]
    remedies: dict[str, str | tuple[str, str, str, str]]
    """One for every stage, or one each for down, unknown, seen and play."""
    if_unseen: str
    """Around a fix, once tiles are taken and nobody is known to have looked."""
    reasons: dict[str, tuple[str, str]]
    """What was not seen, and how to film it better."""
