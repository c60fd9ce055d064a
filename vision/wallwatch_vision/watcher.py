"""Frames in, events out."""

from typing import TYPE_CHECKING

from wallwatch_engine import Event, Ruleset
from wallwatch_models.runtime import Picture
from wallwatch_vision.decoder.decoder import Decoder
from wallwatch_vision.evidence import Look
from wallwatch_vision.perception.perceiver import Framed, Perceiver
from wallwatch_vision.view import View
from wallwatch_vision.viewing import view_of

if TYPE_CHECKING:
    from wallwatch_models.enrolment import Enrolment


class Watcher:
    """A wanted picture goes through `frame`, `perceive` and `decode`. Each may have its own thread."""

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

    def frame(self, t: float, image: Picture) -> Framed:
        return self._perceiver.frame(t, image)

    def perceive(self, framed: Framed) -> Look:
        self._look = self._perceiver.see(framed)
        return self._look

    def decode(self, look: Look, ruleset: Ruleset) -> list[Event]:
        return self._decoder.see(look, ruleset)

    def finish(self) -> list[Event]:
        return self._decoder.finish()
