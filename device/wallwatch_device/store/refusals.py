"""Why the service will not do what a referee asked."""

from collections.abc import Sequence

from wallwatch_device.store.entries import Entry


class Refused(Exception):
    """The request cannot be carried out; the message says why, for a person to read."""


class NotFound(Refused):
    pass


class Conflict(Refused):
    pass


class Stale(Conflict):
    """The write was made on a version that others have since added to."""

    def __init__(self, message: str, since: Sequence[Entry] = ()) -> None:
        super().__init__(message)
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
        raise Conflict(f"Only {left_s / 60:.0f} min are left, so {-seconds / 60:g} cannot be taken off.")
