"""The recovery code: the owner's way back in, which no slip may lose and no removed phone may keep."""

import hashlib
import secrets
import unicodedata

from msgspec import Struct
from msgspec.structs import replace

from wallwatch_device.store.database import Database

# No 0, 1, I or O: the code is copied by hand.
_WRITTEN_LETTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"


class Door(Struct, frozen=True):
    """Stored beside the code's digest."""

    given_to: str | None = None
    """The referee who was shown the code. The first release did not note it."""
    written: bool = True
    used: str | None = None
    """The digest of the code before. It holds until the new phone is heard from: a reply can be lost."""
    pair_option_spent: bool = False


class Recovery:
    """Use it under the pairing's lock."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._digest = database.get("recovery", str)
        self.door = database.get("door", Door) or Door()
        self._unwritten: str | None = None

    @property
    def ever_made(self) -> bool:
        return self._digest is not None

    def accepts(self, code: str) -> bool:
        return digest(as_typed(code)) in (self._digest, self.door.used)

    def unwritten(self, referee_id: str) -> str | None:
        """Held in memory for the phone that was given it, until that says that it is on paper."""
        return self._unwritten if referee_id == self.door.given_to else None

    def renew(self, referee_id: str | None, used: str | None = None) -> str:
        self._unwritten = code = written_code()
        self._digest = digest(as_typed(code))
        self.note(given_to=referee_id, written=False, used=used and digest(as_typed(used)))
        return code

    def void(self) -> None:
        self._unwritten, self._digest = None, ""
        self.note(given_to=None, written=False, used=None)

    def written_by(self, referee_id: str) -> None:
        if referee_id == self.door.given_to:
            self._unwritten = None
            self.note(written=True)

    def note(self, **changes: object) -> None:
        self.door = replace(self.door, **changes)
        self._database.put_all({"door": self.door} | ({"recovery": self._digest} if self.ever_made else {}))


def written_code() -> str:
    """80 random bits, to be copied by hand."""
    return "-".join("".join(secrets.choice(_WRITTEN_LETTERS) for _ in range(4)) for _ in range(4))


def as_typed(code: str) -> str:
    """The form in which codes are compared."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", code))).upper()


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
