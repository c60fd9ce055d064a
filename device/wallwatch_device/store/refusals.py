"""Why the service will not do what a referee asked."""


class Refused(Exception):
    """The request cannot be carried out; the message says why, for a person to read."""


class NotFound(Refused):
    pass


class Conflict(Refused):
    pass


class TooLarge(Refused):
    pass


class TooMany(Refused):
    pass


class NoRoom(Refused):
    pass
