"""Who is a referee: invitations, tokens and the recovery code."""

import math
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from wallwatch_device.locale import say
from wallwatch_device.store.clock import Clock
from wallwatch_device.store.database import Database
from wallwatch_device.store.refusals import Conflict, NotFound, Refused, TooMany
from wallwatch_device.web.readers import Reader, Readers
from wallwatch_device.web.recovery import Recovery, as_typed, digest
from wallwatch_engine.wording.phrase import _

INVITATION_S = 300
PIN_DIGITS = 8
MOST_REFEREES = 20
SHOWN_S = 900
"""How long a display that players see shows a code, at first start or after `--pair`."""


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
    """For whoever paired by the device's own screen, or used up the last one."""
    signed_out: tuple[str, ...] = ()
    """The names of the phones that a recovery locked out."""
    others: tuple[str, ...] = ()
    """And of those that still have access."""


@dataclass(frozen=True)
class Visit:
    at: datetime
    address: str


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
        first_shown_s: float = math.inf,
        on_sign_out: Callable[[], object] = lambda: None,
    ) -> None:
        """`on_sign_out` replaces any other secret that a phone may have seen."""
        self._on_sign_out = on_sign_out
        self._database = database
        self._clock = clock
        self._timer = timer
        self._preset = digest(preset_token) if preset_token else None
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
        self.visits: dict[str, Visit] = {}
        """Each referee's latest since the service started."""
        self._next_tokens: dict[str, Referee] = {}
        self._latest: tuple[str, Paired] | None = None
        self._recovery = Recovery(database)
        self.readers = Readers(database, self._has_id)
        if not self._recovery.ever_made and (database.damage or self._referees):
            self._recovery.void()
        self._on_display_until = (
            -math.inf if self._preset or self._recovery.ever_made else timer() + first_shown_s
        )

    def referees(self) -> list[Referee]:
        return list(self._referees.values())

    @property
    def has_preset(self) -> bool:
        return self._preset is not None

    @property
    def is_shut(self) -> bool:
        """No phone is paired, and none is invited."""
        return not (self._referees or self._preset or self._on_display)

    def identify(self, token: str, address: str) -> Referee | None:
        # Paired tokens are too long to guess; a preset one may not be.
        hashed = digest(token)
        referee = self._referees.get(hashed) or self._next_tokens.get(hashed)
        if not referee and self._preset:
            if self._wrong_tokens.spent(address):
                raise TooMany(_("Too many wrong tokens. Wait a minute."))
            if not secrets.compare_digest(hashed, self._preset):
                self._wrong_tokens.charge(address)
                return None
            referee = PRESET
        if not referee or not self.still_paired(referee):
            return None
        self.visits[referee.id] = Visit(self._clock.now(), address)
        return referee

    def still_paired(self, caller: Referee | Reader) -> bool:
        return caller is PRESET or caller in self.referees() or caller in self.readers.standing()

    def next_token(self, referee: Referee) -> str:
        """Once used, it takes the place of that referee's token."""
        token = secrets.token_urlsafe(32)
        with self._lock:
            others = {key: other for key, other in self._next_tokens.items() if other != referee}
            self._next_tokens = others | {digest(token): referee}
        return token

    def is_first_use(self, token: str) -> bool:
        latest = self._latest
        return (
            bool(latest and latest[1].token == token)
            or digest(token) in self._next_tokens
            or self._ends_recovery(token)
        )

    def note_first_use(self, token: str) -> None:
        """The phone has its token, so what it held before can stop working."""
        with self._lock:
            if self._latest and self._latest[1].token == token:
                self._latest = None
            if self._ends_recovery(token):
                self._recovery.note(used=None)
            if referee := self._next_tokens.get(hashed := digest(token)):
                self._database.write(
                    ("UPDATE referees SET token_hash = ? WHERE id = ?", (hashed, referee.id))
                )
                self._referees = {hashed if r == referee else key: r for key, r in self._referees.items()}
                del self._next_tokens[hashed]

    def follow_pair_option(self, given: bool, typed: bool) -> bool:
        """Left in a unit file, `--pair` acts at the first start only. True if it acts now."""
        with self._lock:
            spent = self._recovery.door.pair_option_spent
            if spent != given:
                self._recovery.note(pair_option_spent=given)
            if acts := given and (typed or not spent):
                self._on_display_until = max(self._on_display_until, self._timer() + SHOWN_S)
            return acts

    def display_invitation(self) -> Invitation | None:
        if not self._on_display:
            return None
        with self._lock:
            return (self._standing() or self._issue()) if self._on_display else None

    def invite(self, by: Referee = PRESET) -> Invitation:
        """A new invitation, for a referee's own screen. Any earlier one stops working."""
        with self._as(by):
            self._on_display_until = -math.inf
            return self._issue()

    def pair(self, code: str, name: str, address: str, attempt: str = "", language: str = "en") -> Paired:
        """Nobody can tell which phone was lost, or which others it let in, so a recovery signs all out.

        A phone that missed the reply gets it again by repeating its `attempt`, a secret of its own.
        """
        with self._lock:
            latest = self._latest
            if attempt and latest and latest[0] == digest(attempt) and self.still_paired(latest[1].referee):
                return latest[1]
            recovering = self._accept(code, address)
            owner = recovering or self._on_display or not self._recovery.ever_made
            if len(self._referees) >= MOST_REFEREES and not owner:
                raise Refused(_("{most} phones are paired already. Remove one first.", most=MOST_REFEREES))
            signed_out = tuple(other.name for other in self.referees()) if recovering else ()
            if recovering:
                self._keep_only({})
            token = secrets.token_urlsafe(32)
            name = name.strip() or say(_("Referee {number}", number=len(self._referees) + 1), language)
            referee = Referee(secrets.token_hex(6), name, self._clock.now())
            new_code = self._recovery.renew(referee.id, code if recovering else None) if owner else None
            row = (referee.id, name, digest(token), self._clock.date())
            self._database.write(("INSERT INTO referees VALUES (?, ?, ?, ?)", row))
            self._referees = self._referees | {digest(token): referee}
            self._invitation, self._on_display_until = None, -math.inf
            others = tuple(other.name for other in self.referees() if other != referee)
            self._latest = digest(attempt), Paired(referee, token, new_code, signed_out, others)
            return self._latest[1]

    def revoke(self, referee_id: str, by: Referee) -> str | None:
        """A recovery code that the phone was shown goes with it. Gives the new one, if `by` is to have it."""
        with self._as(by):
            others = {key: other for key, other in self._referees.items() if other.id != referee_id}
            if len(others) == len(self._referees):
                raise NotFound(_("No such phone is paired."))
            if not others and by is not PRESET:
                raise Conflict(_("This is the only paired phone. Pair another first, or end the event."))
            shown_code = self._recovery.door.given_to in (referee_id, None)
            if shown_code:
                self._recovery.void()
            self._keep_only(others)
            return self._recovery.renew(by.id) if shown_code and by.id != referee_id else None

    def sign_all_out(self, by: Referee) -> str:
        """Gives the only way in that is left: the code that `by` is just writing down, or else a new one."""
        with self._as(by):
            code = self._recovery.unwritten(by.id) or self._recovery.renew(by.id)
            self._recovery.written_by(by.id)
            self._keep_only({})
            self._on_display_until = -math.inf
            return code

    def sign_guests_out(self) -> None:
        """All but the owner: the phone that was given the recovery code, or else the first."""
        with self._lock:
            owner = self._recovery.door.given_to or next((first.id for first in self.referees()), None)
            self._keep_only({key: other for key, other in self._referees.items() if other.id == owner})

    def new_recovery_code(self, by: Referee = PRESET) -> str:
        with self._as(by):
            self._on_display_until = -math.inf
            return self._recovery.renew(by.id)

    def recovery_view(self, referee: Referee) -> dict[str, object]:
        with self._lock:
            door = self._recovery.door
            return {
                "written": door.written,
                "given_to": door.given_to,
                "code": self._recovery.unwritten(referee.id),
            }

    def recovery_code_written(self, by: Referee) -> None:
        with self._as(by):
            self._recovery.written_by(by.id)

    @property
    def _on_display(self) -> bool:
        return self._timer() < self._on_display_until

    @contextmanager
    def _as(self, referee: Referee) -> Iterator[None]:
        """A request that was let in just before its phone was removed must not let that phone back."""
        with self._lock:
            if not self.still_paired(referee):
                raise WrongCode(_("This phone is no longer paired."))
            yield

    def _has_id(self, id: str) -> bool:
        return self.has_preset if id == PRESET.id else any(referee.id == id for referee in self.referees())

    def _ends_recovery(self, token: str) -> bool:
        door, referee = self._recovery.door, self._referees.get(digest(token))
        return bool(door.used and referee and referee.id == door.given_to)

    def _keep_only(self, kept: dict[str, Referee]) -> None:
        self._on_sign_out()
        gone = (referee.id for key, referee in self._referees.items() if key not in kept)
        self._database.write(*(("DELETE FROM referees WHERE id = ?", (id,)) for id in gone))
        self._referees = kept
        # A phone may have made an invitation, to let itself back in.
        self._invitation = None

    def _issue(self) -> Invitation:
        pin = f"{secrets.randbelow(10**PIN_DIGITS):0{PIN_DIGITS}}"
        expires = min(self._timer() + INVITATION_S, self._on_display_until if self._on_display else math.inf)
        self._invitation = Invitation(pin, secrets.token_hex(12).upper(), expires)
        return self._invitation

    def _standing(self) -> Invitation | None:
        return self._invitation if self._invitation and self._timer() < self._invitation.expires else None

    def _accept(self, code: str, address: str) -> bool:
        """Raise unless the code is good. True if it is the recovery code."""
        typed = as_typed(code)
        # Only a PIN is short enough to guess from many addresses, so a flood never locks out the QR code.
        is_pin = len(typed) == PIN_DIGITS
        if self._wrong_codes.spent(address) or (is_pin and self._wrong_pins.spent("all")):
            raise TooMany(_("Too many wrong codes. Wait a minute."))
        invitation = self._standing()
        if invitation and digest(typed) in (digest(invitation.pin), digest(invitation.secret)):
            return False
        if self._recovery.accepts(code):
            return True
        self._wrong_codes.charge(address)
        if is_pin:
            self._wrong_pins.charge("all")
        raise WrongCode(_("That code is wrong, used or out of date."))
