"""Why the service will not do what a referee asked."""

from collections.abc import Sequence

from wallwatch_device.store.entries import Entry
from wallwatch_engine.wording.phrase import Phrase, _


class Refused(Exception):
    """The request cannot be carried out; its phrase says why, for a person to read."""


class Invalid(Refused):
    def __init__(self, why: Phrase, field: str | None = None) -> None:
        """`field` is the value's name in the request."""
        super().__init__(why)
        self.field = field


class NotFound(Refused):
    pass


class Conflict(Refused):
    pass


class Stale(Conflict):
    """The write was made on a version that others have since added to."""

    def __init__(self, why: Phrase, since: Sequence[Entry] = ()) -> None:
        super().__init__(why)
        self.since = since


class TooLarge(Refused):
    pass


class TooMany(Refused):
    pass


class NoRoom(Refused):
    pass


def check_extension(seconds: float, left_s: float) -> None:
    """Time that is taken off past the end could not be given back."""
    if -seconds >= left_s + 60:
        raise Conflict(
            _(
                "Only {left:.0f} min are left, so {less:g} cannot be taken off.",
                left=left_s / 60,
                less=-seconds / 60,
            )
        )
