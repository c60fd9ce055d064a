"""The check of a set laid face up, and the enrolment of its faces."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.colour import Picture
from wallwatch_device.replay import read_enrolment
from wallwatch_device.store.causes import why
from wallwatch_device.store.names import new_id
from wallwatch_device.store.private import write_secret
from wallwatch_device.store.refusals import NoRoom, Refused
from wallwatch_device.store.store import Store
from wallwatch_device.store.views import SET_CHECK, SET_CHECK_MESSAGE
from wallwatch_engine import Finding
from wallwatch_engine.wording.phrase import _
from wallwatch_vision import photos

_RULE = "set-incomplete"


@dataclass(frozen=True)
class Checked:
    id: str
    image: Picture
    corrections: Mapping[int, str]
    result: photos.SetCheck


class Sets:
    """The latest picture is held in memory only."""

    def __init__(self, enrolment: Path, store: Store) -> None:
        self._path = enrolment
        self._store = store
        self._lock = threading.Lock()
        self.latest: Checked | None = None

    @property
    def enrolled(self) -> bool:
        return self._path.exists()

    def check(self, image: Picture) -> Checked:
        with self._lock:
            return self._check(new_id(), image, {})

    def correct(self, tile: int, face: str) -> Checked:
        """`tile` counts from 1 in the latest check's tiles."""
        with self._lock:
            latest = self._required()
            return self._check(latest.id, latest.image, {**latest.corrections, tile: face})

    def enrol(self) -> None:
        with self._lock:
            latest = self._required()
            if latest.result.verdict != "correct":
                # Faces that it lacked or misread would make the whole set read as wrong from then on.
                raise Refused(_("Only a complete set can be taught. Correct the tiles, or check it again."))
            try:
                learnt = photos.enrol(
                    latest.image, self._enrolment(), latest.corrections, bonus_tiles=self._has_bonus_tiles
                )
            except ValueError as error:
                raise Refused(why(error)) from None
            try:
                write_secret(self._path, learnt.to_bytes())
            except OSError as error:
                raise NoRoom(_("The set could not be saved: {cause}.", cause=why(error))) from None
            self._store.announce()

    def forget(self) -> None:
        with self._lock:
            self._path.unlink(missing_ok=True)
            self.latest = None
            self._store.announce()

    @property
    def _has_bonus_tiles(self) -> bool:
        return self._store.settings.ruleset().has_bonus_tiles

    def _required(self) -> Checked:
        if not self.latest:
            raise Refused(_("Check the set first."))
        return self.latest

    def _enrolment(self) -> photos.Enrolment | None:
        try:
            return read_enrolment(self._path)
        except UnusableInput:
            return None

    def _check(self, id: str, image: Picture, corrections: Mapping[int, str]) -> Checked:
        try:
            result = photos.check_set(
                image, self._enrolment(), corrections, bonus_tiles=self._has_bonus_tiles
            )
        except ValueError as error:
            raise Refused(why(error)) from None
        self._post(result)
        self.latest = Checked(id, image, corrections, result)
        self._store.announce()
        return self.latest

    def _post(self, result: photos.SetCheck) -> None:
        """A fault goes on the board, and only a check that passes takes it down."""
        with self._store.lock:
            board, ruleset = self._store.board, self._store.settings.ruleset()
            if result.verdict == "unverified":
                return
            finding = None
            if result.verdict == "fault" and _RULE not in ruleset.off:
                finding = Finding(
                    id="",
                    rule=_RULE,
                    severity="fault",
                    seat=None,
                    time_s=0.0,
                    alerted_s=0.0,
                    message=str(SET_CHECK_MESSAGE),
                    audience=ruleset.audience(_RULE),
                    source=ruleset.source(_RULE),
                    stage="down",
                    case=SET_CHECK,
                    facts={"missing": result.missing, "extra": result.extra},
                )
            self._store.save(board.posting(_RULE, finding))
