"""What happened at a table, never whether it was right. One class for each line of an event log."""

from typing import Any

from msgspec import Struct, field

RIVALS = ("alternatives", "unlikely")
"""The fields that hold an event's rival readings."""


def _unseen() -> Any:
    """A default of None that, unlike a plain one, is still written to the log as null."""
    return field(default_factory=lambda: None)


class _Reading(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="event"):
    alternatives: tuple[dict[str, Any], ...] = ()
    """Rival readings: each replaces some of the event's fields."""
    unlikely: tuple[dict[str, Any], ...] = ()
    """Rival readings with enough evidence to withhold an alert, but too little to withhold "correct"."""
    doubts: tuple[str, ...] = ()
    """Reasons why the deal cannot be called correct, although it may have gone as logged."""


class _Event(_Reading, frozen=True):
    t: float
    """Seconds from the start."""


class Deal(_Event, frozen=True, tag="deal"):
    hand: int | None = None
    east: str | None = None
    """The side of the picture where East sits."""
    redeal: bool | None = None
    complete: bool | None = None
    """False if events may be missing with no `blind` to say so, and faces misread with no rival given."""
    sure_faces: bool | None = None
    """False if a face may be misread, or a moved tile logged again. Copies are then not counted."""


class Shuffle(_Event, frozen=True, tag="shuffle"):
    by: tuple[str | None, ...] | None = _unseen()


class Walls(_Event, frozen=True, tag="walls"):
    stacks: dict[str, int | None]
    heights: dict[str, int | None] | None = None
    """Only the stacks that are not two high, such as {"N5": 1}."""
    square: bool | None = None
    photograph: bool | None = None
    """No throw will follow, so lengths and shape are judged at once."""


class Throw(_Event, frozen=True, tag="throw"):
    by: str | None = _unseen()
    dice: tuple[int | None, ...] | None = _unseen()


class Void(_Event, frozen=True, tag="void"):
    """The last throw does not count."""


class Break(_Event, frozen=True, tag="break"):
    wall: str | None = _unseen()
    after: int | None = _unseen()


class Take(_Event, frozen=True, tag="take"):
    by: str | None
    """The seat that receives the tiles."""
    tiles: tuple[str, ...]
    """Empty, with no seat, if all that was seen is that the walls are being dealt from."""


class Return(_Event, frozen=True, tag="return"):
    by: str | None
    tiles: tuple[str, ...]


class FaceUp(_Event, frozen=True, tag="face-up"):
    slot: str | None = _unseen()
    """None while shuffling."""


class Look(_Event, frozen=True, tag="look"):
    by: str | None = _unseen()


class Expose(_Event, frozen=True, tag="expose"):
    by: str | None = _unseen()
    face: str | None = _unseen()


class Discard(_Event, frozen=True, tag="discard"):
    by: str | None = _unseen()
    face: str | None = _unseen()
    riichi: bool | None = None
    unsure: bool | None = None
    """The turn that it ends may have gone otherwise, and is not counted as verified."""


class Indicator(_Event, frozen=True, tag="indicator"):
    slot: str | None = _unseen()
    face: str | None = _unseen()


class Meld(_Event, frozen=True, tag="meld"):
    by: str | None = _unseen()
    faces: tuple[str | None, ...] | None = _unseen()
    from_: str | None = field(default=None, name="from")
    claimed: str | None = None
    adds: bool | None = None
    """One face is added to a pung."""


class Win(_Event, frozen=True, tag="win"):
    by: str | None = _unseen()
    from_: str | None = field(default=None, name="from")


class Blind(_Event, frozen=True, tag="blind"):
    until: float | None = _unseen()
    """None: until the next Clear."""


class Clear(_Event, frozen=True, tag="clear"):
    """The camera sees again."""


class End(_Event, frozen=True, tag="end"):
    """The hand or the recording is over."""

    redeal: bool | None = None
    """The table gave this deal up, to deal again."""


LogEvent = (
    Deal
    | Shuffle
    | Walls
    | Throw
    | Void
    | Break
    | Take
    | Return
    | FaceUp
    | Look
    | Expose
    | Discard
    | Indicator
    | Meld
    | Win
    | Blind
    | Clear
    | End
)


class Revise(_Event, frozen=True, tag="revise"):
    """The open deal's log is now this. Only a watcher sends it; no log holds it."""

    events: tuple[LogEvent, ...]


Event = LogEvent | Revise
