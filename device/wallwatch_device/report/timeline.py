"""A deal's events as sentences, each with the findings that it gave rise to."""

from dataclasses import dataclass, field

from wallwatch_device.report.phrases import phrases_in
from wallwatch_engine import DealReport, Finding, LogEvent, wording
from wallwatch_engine import events as ev
from wallwatch_engine.names import SEATS


@dataclass(frozen=True)
class Step:
    t: float
    text: str
    event: LogEvent | None = None
    """None where only the passing of time raised a finding."""
    findings: list[Finding] = field(default_factory=list)


def clock(t: float) -> str:
    """As a video player shows it, with tenths."""
    minutes, tenths = divmod(round(t * 10), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{hours}:{tenths / 10:04.1f}"


def timeline(deal: DealReport, language: str) -> list[Step]:
    steps = [Step(event.t, _sentence(event, language), event) for event in deal.events]
    for finding in deal.findings:
        then = [step for step in steps if step.t == finding.time_s]
        if not then:
            then = [Step(finding.time_s, phrases_in(language)["time-passes"])]
            steps = sorted(steps + then, key=lambda step: step.t)
        takes = (s for s in then if isinstance(s.event, ev.Take) and set(s.event.tiles) & set(finding.seen))
        next(takes, then[-1]).findings.append(finding)
    return steps


def _sentence(event: LogEvent, language: str) -> str:
    say = phrases_in(language)
    by = getattr(event, "by", None)
    name, values = str(event.__struct_config__.tag), dict[str, object]()
    if not isinstance(event, ev.Shuffle):
        values["seat"] = wording.seat_name(by, language) if by else say["someone"]
    match event:
        case ev.Shuffle():
            seats = (wording.seat_name(seat, language) if seat else "?" for seat in event.by or [None])
            values["seats"] = say["comma"].join(seats)
        case ev.Walls():
            counts = (
                f"{wording.seat_name(seat, language)} {event.stacks.get(seat) or '?'}" for seat in SEATS
            )
            values["counts"] = say["comma"].join(counts)
        case ev.Throw():
            values["dice"] = " + ".join(str(die or "?") for die in event.dice or (None, None))
        case ev.Break(wall=str(wall), after=int(after)):
            values |= {"wall": wording.wall_name(wall, language), "after": after}
        case ev.Break():
            name = "break-unread"
        case ev.Take(tiles=()):
            name = "take-unread"
        case ev.Take() | ev.Return():
            values["places"] = wording.places(event.tiles, language)
        case ev.FaceUp(slot=str(slot)):
            values["places"] = wording.places([slot], language)
        case ev.FaceUp():
            name = "face-up-shuffling"
        case ev.Expose() | ev.Discard() | ev.Indicator():
            values["face"] = _face(event.face, language)
        case ev.Meld() if event.adds or len(event.faces or ()) == 4:
            name = "kong"
        case ev.Meld():
            values["faces"] = say["comma"].join(_face(face, language) for face in event.faces or [None] * 3)
        case ev.Blind(until=until) if until is not None:
            name, values["until"] = "blind-until", clock(until)
    return say[f"event-{name}"].format_map(values) + (say["uncertain"] if event.alternatives else "")


def _face(face: str | None, language: str) -> str:
    return wording.face_name(face, language) if face else phrases_in(language)["face-unread"]
