"""A deal's events as sentences, each with the findings that it gave rise to."""

from dataclasses import dataclass, field

from wallwatch_engine import DealReport, Finding, LogEvent, wording
from wallwatch_engine import events as ev
from wallwatch_engine.wording.phrase import Phrase, _, join


@dataclass(frozen=True)
class Step:
    t: float
    text: Phrase
    event: LogEvent | None = None
    """None where only the passing of time raised a finding."""
    findings: list[Finding] = field(default_factory=list)


def clock(t: float) -> str:
    """As a video player shows it, with tenths."""
    minutes, tenths = divmod(round(t * 10), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{hours}:{tenths / 10:04.1f}"


def timeline(deal: DealReport) -> list[Step]:
    steps = [Step(event.t, _sentence(event), event) for event in deal.events]
    for finding in deal.findings:
        then = [step for step in steps if step.t == finding.time_s]
        if not then:
            then = [Step(finding.time_s, _("Time passes"))]
            steps = sorted(steps + then, key=lambda step: step.t)
        takes = (s for s in then if isinstance(s.event, ev.Take) and set(s.event.tiles) & set(finding.seen))
        next(takes, then[-1]).findings.append(finding)
    return steps


def _sentence(event: LogEvent) -> Phrase:
    return _("{event} (reading uncertain)", event=_what(event)) if event.alternatives else _what(event)


def _what(event: LogEvent) -> Phrase:
    if isinstance(event, ev.Shuffle):
        seats = (wording.seat_name(seat) if seat else "?" for seat in event.by or [None])
        return _("Shuffled by {seats}", seats=join(seats))
    seat = wording.seat_name(by) if (by := getattr(event, "by", None)) else _("Someone")
    match event:
        case ev.Deal():
            return _("A deal begins")
        case ev.Walls():
            return _("Walls: {counts}", counts=wording.wall_lengths(event.stacks))
        case ev.Throw():
            dice = " + ".join(str(die or "?") for die in event.dice or (None, None))
            return _("{seat} throws {dice}", seat=seat, dice=dice)
        case ev.Void():
            return _("That throw does not count")
        case ev.Break(wall=str(wall), after=int(after)):
            return _("Gap after stack {after} of {wall}", after=after, wall=wording.wall_name(wall))
        case ev.Break():
            return _("A gap is opened")
        case ev.Take(tiles=()):
            return _("Tiles are being dealt")
        case ev.Take():
            return _("{seat} takes {places}", seat=seat, places=wording.places(event.tiles))
        case ev.Return():
            return _("{seat} puts back {places}", seat=seat, places=wording.places(event.tiles))
        case ev.FaceUp(slot=str(slot)):
            return _("Face up: {places}", places=wording.places([slot]))
        case ev.FaceUp():
            return _("A tile turns face up")
        case ev.Look():
            return _("{seat} looks at the tiles", seat=seat)
        case ev.Expose():
            return _("{seat} exposes {face}", seat=seat, face=_face(event.face))
        case ev.Discard():
            return _("{seat} discards {face}", seat=seat, face=_face(event.face))
        case ev.Indicator():
            return _("The indicator is {face}", face=_face(event.face))
        case ev.Meld() if event.adds or len(event.faces or ()) == 4:
            return _("{seat} declares a kong", seat=seat)
        case ev.Meld():
            return _("{seat} melds {faces}", seat=seat, faces=join(map(_face, event.faces or [None] * 3)))
        case ev.Win():
            return _("{seat} declares a win", seat=seat)
        case ev.Blind(until=until) if until is not None:
            return _("The camera cannot see until {until}", until=clock(until))
        case ev.Blind():
            return _("The camera cannot see")
        case ev.Clear():
            return _("The camera sees again")
        case ev.End():
            return _("The hand or the recording ends")


def _face(face: str | None) -> Phrase:
    return wording.face_name(face) if face else _("a tile")
