"""Who is a referee: invitations, tokens and the recovery code."""

import hashlib
import secrets
import threading
import time
import unicodedata
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from wallwatch_device.table.clock import Clock
from wallwatch_device.table.database import Database
from wallwatch_device.table.refusals import NotFound, Refused, TooMany

INVITATION_S = 300
PIN_DIGITS = 8
MOST_REFEREES = 20
# No 0, 1, I or O: the code is copied by hand.
_WRITTEN_LETTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"


class WrongCode(Refused):
    pass


@dataclass(frozen=True)
class Referee:
    id: str
    name: str
    paired_at: datetime | None = None


PRESET = Referee("preset", "WALLWATCH_TOKEN")


@dataclass(frozen=True)
class Invitation:
    """Good for one pairing, by either its PIN or the long secret in its QR code."""

    pin: str
    secret: str
    expires: float


@dataclass(frozen=True)
class Paired:
    referee: Referee
    token: str
    recovery_code: str | None
    """Given once: to the first referee, and to whoever has just used up the last one."""


class Allowance:
    """So many failures a minute for each key."""

    def __init__(self, most: int, timer: Callable[[], float]) -> None:
        self._most = most
        self._timer = timer
        self._failures: deque[tuple[float, str]] = deque(maxlen=4096)

    def spent(self, key: str) -> bool:
        while self._failures and self._failures[0][0] < self._timer() - 60:
            self._failures.popleft()
        return sum(failed == key for _, failed in self._failures) >= self._most

    def charge(self, key: str) -> None:
        self._failures.append((self._timer(), key))


class Pairing:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        preset_token: str | None = None,
        timer: Callable[[], float] = time.monotonic,
    ) -> None:
        self._database = database
        self._clock = clock
        self._timer = timer
        self._preset = _digest(preset_token) if preset_token else None
        self._lock = threading.RLock()
        self._invitation: Invitation | None = None
        self._wrong_codes = Allowance(5, timer)
        self._wrong_pins = Allowance(20, timer)
        self._wrong_tokens = Allowance(60, timer)
        # Read on every request, so held in memory.
        self._referees = {
            token_hash: Referee(id, name, datetime.fromtimestamp(round(paired_at), UTC))
            for id, name, token_hash, paired_at in database.rows("SELECT * FROM referees ORDER BY rowid")
        }
        self._on_display = not self._preset and database.get("recovery", str) is None

    def referees(self) -> list[Referee]:
        return list(self._referees.values())

    def identify(self, token: str, address: str) -> Referee | None:
        # Paired tokens are too long to guess; a preset one may not be.
        digest = _digest(token)
        if referee := self._referees.get(digest):
            return referee
        if not self._preset:
            return None
        if self._wrong_tokens.spent(address):
            raise TooMany("Too many wrong tokens. Wait a minute.")
        if secrets.compare_digest(digest, self._preset):
            return PRESET
        self._wrong_tokens.charge(address)
        return None

    def still_paired(self, referee: Referee) -> bool:
        return referee is PRESET or referee in self.referees()

    def open_on_display(self) -> None:
        """Show an invitation on the display until somebody pairs, as at first start."""
        self._on_display = True

    def display_invitation(self) -> Invitation | None:
        if not self._on_display:
            return None
        with self._lock:
            return (self._standing() or self._issue()) if self._on_display else None

    def invite(self) -> Invitation:
        """A new invitation, for a referee's own screen. Any earlier one stops working."""
        with self._lock:
            self._on_display = False
            return self._issue()

    def pair(self, code: str, name: str, address: str) -> Paired:
        with self._lock:
            recovering = self._accept(code, address)
            if len(self._referees) >= MOST_REFEREES and not recovering:
                raise Refused(f"{MOST_REFEREES} phones are paired already. Remove one first.")
            token = secrets.token_urlsafe(32)
            name = name.strip() or f"Referee {len(self._referees) + 1}"
            referee = Referee(secrets.token_hex(6), name, self._clock.now())
            row = (referee.id, name, _digest(token), self._clock.date())
            self._database.write(("INSERT INTO referees VALUES (?, ?, ?, ?)", row))
            self._referees[_digest(token)] = referee
            self._invitation, self._on_display = None, False
            first = self._database.get("recovery", str) is None
            return Paired(referee, token, self.new_recovery_code() if first or recovering else None)

    def revoke(self, referee_id: str) -> None:
        with self._lock:
            others = {key: other for key, other in self._referees.items() if other.id != referee_id}
            if len(others) == len(self._referees):
                raise NotFound("No such phone is paired.")
            self._database.write(("DELETE FROM referees WHERE id = ?", (referee_id,)))
            self._referees = others
            # The phone may have made an invitation, to let itself back in.
            self._invitation = None

    def new_recovery_code(self) -> str:
        code = written_code()
        self._database.put("recovery", _digest(as_typed(code)))
        self._on_display = False
        return code

    def _issue(self) -> Invitation:
        pin = f"{secrets.randbelow(10**PIN_DIGITS):0{PIN_DIGITS}}"
        self._invitation = Invitation(pin, secrets.token_hex(12).upper(), self._timer() + INVITATION_S)
        return self._invitation

    def _standing(self) -> Invitation | None:
        return self._invitation if self._invitation and self._timer() < self._invitation.expires else None

    def _accept(self, code: str, address: str) -> bool:
        """Raise unless the code is good. True if it is the recovery code."""
        typed = as_typed(code)
        # Only a PIN is short enough to guess from many addresses, so a flood never locks out the QR code.
        is_pin = len(typed) == PIN_DIGITS
        if self._wrong_codes.spent(address) or (is_pin and self._wrong_pins.spent("all")):
            raise TooMany("Too many wrong codes. Wait a minute.")
        digest = _digest(typed)
        invitation = self._standing()
        if invitation and digest in (_digest(invitation.pin), _digest(invitation.secret)):
            return False
        if digest == self._database.get("recovery", str):
            return True
        self._wrong_codes.charge(address)
        if is_pin:
            self._wrong_pins.charge("all")
        raise WrongCode("That code is wrong, used or out of date.")


def written_code() -> str:
    """80 random bits, to be copied by hand."""
    return "-".join("".join(secrets.choice(_WRITTEN_LETTERS) for _ in range(4)) for _ in range(4))


def as_typed(code: str) -> str:
    """The form in which codes are compared."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", code))).upper()


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
