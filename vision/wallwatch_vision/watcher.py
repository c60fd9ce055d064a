"""Frames in, events out."""

from typing import TYPE_CHECKING

from wallwatch_engine import Event, Ruleset
from wallwatch_models.runtime import Picture
from wallwatch_vision.decoder.decoder import Decoder
from wallwatch_vision.evidence import Look
from wallwatch_vision.perception.perceiver import Perceiver
from wallwatch_vision.view import View
from wallwatch_vision.viewing import view_of

if TYPE_CHECKING:
    from wallwatch_models.enrolment import Enrolment


class Watcher:
    def __init__(self, east: str | None = None, enrolment: "Enrolment | None" = None) -> None:
        self._perceiver, self._decoder = Perceiver(enrolment), Decoder(east)
        self._look: Look | None = None

    @property
    def settled_s(self) -> float:
        """Every event up to this time has been given."""
        return self._decoder.settled_s

    @property
    def view(self) -> View:
        return view_of(self._look, self._perceiver, self._decoder) if self._look else View()

    def wants(self, t: float) -> bool:
        return self._perceiver.wants(t)

    def see(self, t: float, image: Picture, ruleset: Ruleset) -> list[Event]:
        self._look = self._perceiver.see(t, image)
        return self._decoder.see(self._look, ruleset)

    def finish(self) -> list[Event]:
        return self._decoder.finish()
