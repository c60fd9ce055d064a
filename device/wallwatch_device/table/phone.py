"""The phone that films this table: which one it is, how it is doing, and how it is aimed."""

import secrets
import threading
from collections.abc import Callable

from wallwatch_device.locale import say
from wallwatch_device.media.cameras.phone import Batch, Pause, PhoneCamera
from wallwatch_device.store.refusals import Conflict
from wallwatch_device.store.views import Json
from wallwatch_device.table.aim import Aim, advice_on, judge_aim
from wallwatch_device.table.scribe import Scribe
from wallwatch_device.table.watch import Watch
from wallwatch_device.web.pairing import WrongCode
from wallwatch_device.web.recovery import digest
from wallwatch_engine.wording.phrase import _

_BEFORE_A_DEAL = ("idle", "shuffling", "ready")


class Phone:
    """It may send pictures and nothing else, since it stands within every player's reach."""

    def __init__(
        self, camera: PhoneCamera, watch: Watch, scribe: Scribe, announce: Callable[[], None]
    ) -> None:
        self._camera, self._watch, self._scribe, self._announce = camera, watch, scribe, announce
        self._lock = threading.Lock()
        self._token: str | None = None
        self._aim: Aim | None = None
        self._is_aimed = False
        self.code: str | None = _new_code()
        """Good for one phone. It is too long to guess."""

    def join(self, code: str, token: str) -> None:
        """The phone makes its own token, so it can ask again if it misses the answer."""
        with self._lock:
            if digest(token) != self._token:
                if not self.code or digest(code) != digest(self.code):
                    raise WrongCode(_("That code has been used. Scan the one that is on the display now."))
                self._token, self.code = digest(token), None
        self._announce()

    def admit(self, token: str) -> None:
        if digest(token) != self._token:
            raise WrongCode(_("This phone is not the table's camera. Scan the code on the display."))

    def invite_another(self) -> None:
        with self._lock:
            if self._camera.state == "sending":
                raise Conflict(_("A phone is filming. Close its page first."))
            self._token, self.code = None, _new_code()
        self._announce()

    def receive(self, batch: Batch, body: bytes, arrived: float) -> bool:
        with self._lock:
            if self._camera.run and self._camera.is_new(batch.run):
                # It may stand elsewhere now, and walls that seem to have jumped must accuse nobody.
                self._watch.start_afresh(self._scribe.interrupt)
                self._aim, self._is_aimed = None, False
            return self._camera.receive(batch, body, arrived)

    def pause(self, run: str, why: Pause) -> None:
        self._camera.pause(run, why)
        self._announce()

    def check_aim(self) -> None:
        """Until it has once been good, or the players begin without waiting for that."""
        self._is_aimed |= self._scribe.status.phase not in _BEFORE_A_DEAL
        if not self._is_aimed and (seen := self._watch.look()):
            self._aim = aim = judge_aim(*seen)
            self._is_aimed = aim.view == aim.sharpness == aim.light == "good"

    def view(self, language: str) -> Json:
        if self._is_aimed or not (aim := self._aim):
            return {"state": self._camera.state, "aim": None}
        told = {aspect: say(words, language) for aspect, words in advice_on(aim).items()}
        return {"state": self._camera.state, "aim": vars(aim) | {"advice": told}}


def _new_code() -> str:
    return secrets.token_hex(12).upper()
