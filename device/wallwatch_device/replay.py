"""Frames to watcher to checker: the one step that live and recorded footage share, and a whole replay."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, NamedTuple, Protocol

from msgspec.structs import replace

from wallwatch_device.blindness import BlindSpells
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files import values
from wallwatch_device.media.files.files import FilePath, read_file
from wallwatch_device.media.files.settings import load_ruleset
from wallwatch_device.mirroring import runs_backward
from wallwatch_device.results import Report
from wallwatch_engine import Checker, Event, Finding, ImpossibleEvent, Ruleset
from wallwatch_engine.events import Blind
from wallwatch_engine.wording.phrase import _

if TYPE_CHECKING:
    from wallwatch_device.media.files.colour import Picture
    from wallwatch_vision.evidence import Look
    from wallwatch_vision.perception.perceiver import Framed
    from wallwatch_vision.photos import Enrolment
    from wallwatch_vision.view import View

MAX_ENROLMENT_MB = 16


class Watching(Protocol):
    """What is asked of `wallwatch_vision.watcher.Watcher`."""

    @property
    def settled_s(self) -> float: ...
    @property
    def view(self) -> View: ...
    def wants(self, t: float) -> bool: ...
    def frame(self, t: float, image: Picture) -> Framed: ...
    def perceive(self, framed: Framed) -> Look: ...
    def decode(self, look: Look, ruleset: Ruleset) -> list[Event]: ...
    def finish(self) -> list[Event]: ...


class Step(NamedTuple):
    events: list[Event]
    """Those that the checker was given."""
    findings: list[Finding]
    """Those raised or changed."""


class Pipeline:
    def __init__(self, watcher: Watching, checker: Checker) -> None:
        self.watcher = watcher
        self.checker = checker
        self.misreadings: deque[str] = deque(maxlen=5)
        """The latest events that the watcher gave but that cannot have happened."""
        self._frame_s = self._checked_s = 0.0

    def step(self, t: float, image: Callable[[], Picture]) -> Step:
        """Offers the frame at `t`. `image` is called only if the watcher wants that frame."""
        self._frame_s = t
        if not self.watcher.wants(t):
            return Step([], [])
        return self.decode(t, self.watcher.perceive(self.watcher.frame(t, image())))

    def decode(self, t: float, look: Look) -> Step:
        """The end of a step, for a caller that has run the watcher's earlier stages itself."""
        self._frame_s, events = t, self.watcher.decode(look, self.checker.ruleset)
        return self._check(events, self.watcher.settled_s, t)

    def finish(self, t: float = 0.0) -> Step:
        """There are no more frames. The last was at `t`, if that is later than any that was offered."""
        t = max(t, self._frame_s)
        step = self._check(self.watcher.finish(), t, t)
        step.findings.extend(self.checker.finish())
        return step

    def _check(self, events: list[Event], settled_s: float, now: float) -> Step:
        step = Step([], [])
        for event in events:
            self._feed(event, now, step)
        if settled_s > self._checked_s:
            self._checked_s = settled_s
            step.findings.extend(self.checker.tick(settled_s, now))
        return step

    def _feed(self, event: Event, now: float, step: Step) -> None:
        if event.t < self._checked_s:
            event = replace(event, t=self._checked_s)
        self._checked_s = event.t
        try:
            step.findings.extend(self.checker.feed(event, now))
        except ImpossibleEvent as error:
            # Something happened, and we do not know what: neither an alert nor "correct" may rest on it.
            self.misreadings.append(
                str(_("the table was misread at {t:.1f} s ({cause})", t=event.t, cause=error))
            )
            event = Blind(event.t, until=event.t + 1)
            step.findings.extend(self.checker.feed(event, now))
        step.events.append(event)


def replay_video(
    path: FilePath,
    *,
    rules: str | Ruleset | None = None,
    east: str | None = None,
    start_s: float = 0.0,
    end_s: float = math.inf,
    mirror: bool = False,
    enrolment: FilePath | None = None,
    annotate: FilePath | None = None,
    continued_in: Sequence[FilePath] = (),
    progress: Callable[[float, float | None], None] | None = None,
    stop: Callable[[], bool] | None = None,
) -> Report:
    """Judges every deal in a recording. Raises `UnusableInput`.

    `continued_in` names the recording's later files, if the camera cut it into several.
    After each frame, `progress` gets the seconds done and the seconds to do in all, if the file states its
    length. Once `stop` gives true, the deals seen so far are returned in a report marked `interrupted`.
    """
    from wallwatch_device.annotating import AnnotatedVideo
    from wallwatch_device.filming import Filming
    from wallwatch_device.media.files.chapters import Recording

    ruleset = rules if isinstance(rules, Ruleset) else load_ruleset(rules)
    if not 0 <= start_s < end_s:
        raise UnusableInput(f"the start ({start_s:g} s) must be at least 0 and before the end ({end_s:g} s)")
    interrupted = False
    video = Recording([path, *continued_in], mirror=mirror)
    filming, blind, seen_s = Filming(), BlindSpells(), start_s
    with ExitStack() as opened:
        watcher = new_watcher(None if east is None else values.side(east), enrolment)
        pipeline = Pipeline(watcher, Checker(ruleset))
        copy = (
            None if annotate is None else opened.enter_context(AnnotatedVideo(annotate, path, video.frame_s))
        )
        length_s = min(video.duration_s or math.inf, end_s) - start_s
        for frame in opened.enter_context(closing(video.frames(start_s, end_s))):
            if stop and (interrupted := stop()):
                break
            step, seen_s = pipeline.step(frame.t, frame.image), frame.t
            for event in step.events:
                blind.note(event)
            if filming.is_due(frame):
                filming.note(frame, watcher.view)
            if copy:
                copy.add(frame, watcher.view)
            if progress:
                progress(frame.t - start_s, length_s if 0 < length_s < math.inf else None)
        for event in pipeline.finish().events:
            blind.note(event)
        if copy:
            copy.interrupted = interrupted
    deals, warnings = pipeline.checker.deals, [*video.warnings, *pipeline.misreadings]
    if any(runs_backward(deal) for deal in deals):
        advice = _("leave out --mirror") if mirror else _("if the footage is mirrored, add --mirror")
        warnings.append(str(_("both the turns and the wall run backward: {advice}", advice=advice)))
    if not interrupted:
        warnings += filming.advice(deals)
    unread = [*video.unread, *blind.unread(seen_s)]
    return replace(Report.of(path, ruleset, deals, warnings, unread), interrupted=interrupted)


def new_watcher(east: str | None = None, enrolment: FilePath | None = None) -> Watching:
    from wallwatch_vision.watcher import Watcher

    return Watcher(east, None if enrolment is None else read_enrolment(enrolment))


def read_enrolment(path: FilePath) -> Enrolment:
    """What `check-set` learnt of one set of tiles. Its errors name the file."""
    from wallwatch_vision.photos import Enrolment

    try:
        return Enrolment.from_bytes(read_file(path, MAX_ENROLMENT_MB))
    except (UnusableInput, ValueError) as error:
        raise UnusableInput(f"{path}: {error}") from None
