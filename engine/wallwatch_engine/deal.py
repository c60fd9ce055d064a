"""One deal: its log, the findings that have been told, and its verdict."""

from msgspec.structs import replace

from wallwatch_engine import events as ev
from wallwatch_engine import wording
from wallwatch_engine.dealers import Dealers
from wallwatch_engine.heeding import Heeding
from wallwatch_engine.judging import status
from wallwatch_engine.judging.table import Incident, Key
from wallwatch_engine.reseating import reseat
from wallwatch_engine.results import STEPS, DealReport, Finding, Status, StepState, Verdict
from wallwatch_engine.rivals import Rivals
from wallwatch_engine.rules import REASONS, RULES, Ruleset

_STEPS_DONE = {"breaking": 2, "dealing": 3, "replacing": 4, "throwing": 1}
_DEALER: Key = ("wrong-dealer", 0)


class OpenDeal:
    def __init__(self, ruleset: Ruleset, dealers: Dealers, redeal: bool = False) -> None:
        self._ruleset = ruleset
        self._dealers = dealers
        self._redeal = redeal
        self._heeding = Heeding(ruleset)
        self._told: dict[Key, Incident] = {}
        self._findings: dict[Key, Finding] = {}
        self._raised = 0
        self._noticed_s: float | None = None
        """When the passing of time raised a finding that no later event would show."""

    @property
    def events(self) -> list[ev.LogEvent]:
        return self._heeding.events

    @property
    def _rivals(self) -> Rivals:
        return self._heeding.rivals

    @property
    def begun(self) -> bool:
        """Walls that nobody throws for or takes from are no deal."""
        return self._rivals.likeliest.begun

    @property
    def abandoned(self) -> bool:
        judge = self._rivals.likeliest
        return judge.dealt and not judge.in_play and not judge.won and not judge.ended and not judge.adrift

    @property
    def findings(self) -> list[Finding]:
        return list(self._findings.values())

    @property
    def dealers(self) -> Dealers:
        """For the next deal."""
        return self._dealers.after(self._header()) if self._rivals.likeliest.dealt else self._dealers

    def is_ended_by(self, event: ev.LogEvent) -> bool:
        judge = self._rivals.likeliest
        if judge.ended:
            return True
        match event:
            case ev.Deal():
                return self.begun or any(isinstance(earlier, ev.Deal) for earlier in self.events)
            case ev.Walls() | ev.Shuffle():
                return judge.dealt
            case ev.Throw():
                return judge.is_over or (judge.in_play and judge.table.hidden(judge.last_take_s, event.t) > 0)
            case ev.FaceUp(slot=None):
                return judge.is_over
        return False

    def feed(self, event: ev.LogEvent, now: float) -> list[Finding]:
        self._heeding.feed(event)
        self._noticed_s = None
        dealer = self._judge_dealer(now) if isinstance(event, ev.Take) else []
        return dealer + self._tell(now)

    def tick(self, t: float, now: float) -> list[Finding]:
        self._rivals.tick(t)
        changed = self._tell(now)
        if changed:
            self._noticed_s = t
        return changed

    def reseat(self, event: ev.Reseat, now: float) -> list[Finding]:
        """Judges the deal again. Findings that only the wrong East explains are withdrawn, and not kept."""
        events = reseat(self.events, event.seat)
        if not any(isinstance(earlier, ev.Deal) for earlier in events):
            events.insert(0, ev.Deal(events[0].t if events else event.t))
        before = self._findings
        self._heeding, self._told = Heeding(self._ruleset), {}
        for earlier in events:
            is_header = isinstance(earlier, ev.Deal) and event.east
            self._heeding.feed(replace(earlier, east=event.east) if is_header else earlier)
            self._told = self._rivals.agreed(self._told)
        self._rivals.tick(self._noticed_s or 0)
        self._told = self._rivals.agreed(self._told)
        self._findings = {key: finding for key, finding in before.items() if key in self._told}
        withdrawn = [replace(old, resolved=True) for key, old in before.items() if key not in self._told]
        return withdrawn + self._judge_dealer(now) + self._publish(now)

    def report(self) -> DealReport:
        judge, events = self._rivals.likeliest, self.events
        if self._noticed_s is not None:
            events = [*events, ev.End(self._noticed_s)]
        header = self._header()
        doubts = self._rivals.doubts()
        if not self._rivals.counted() and not judge.start_unseen:
            doubts.add("unfinished")
        verdict: Verdict = "unverified" if doubts else "correct"
        if any(finding.severity == "fault" and not finding.resolved for finding in self.findings):
            verdict = "fault"
        return DealReport(
            start_s=events[0].t,
            end_s=events[-1].t,
            east=header.east,
            verdict=verdict,
            unverified=tuple(reason for reason in REASONS if reason in doubts and verdict == "unverified"),
            break_=status.gap(judge),
            counted_wall=judge.breaking.counted_wall,
            hand=header.hand,
            redeal=self._redeal if header.redeal is None else header.redeal,
            stage=judge.table.stage,
            stacks=status.stacks(judge),
            dice=status.dice(judge),
            due=status.due(judge),
            events=tuple(events),
            findings=tuple(self.findings),
        )

    def status(self, blind: bool) -> Status:
        judge = self._rivals.likeliest
        slots, ends = status.slots(judge), judge.ends
        return Status(
            phase=status.phase(judge),
            stage=judge.table.stage,
            blind=blind,
            east=self._header().east,
            dice=status.dice(judge),
            stacks=status.stacks(judge) if slots or ends else {},
            slots=tuple(slots),
            gap=status.gap(judge),
            due=status.due(judge),
            head=slots[0] if ends and slots else None,
            tail=ends.from_tail()[0] if ends and slots else None,
            tiles_left=len(slots) if (slots or ends) and not judge.adrift else None,
            steps=self._steps(),
            discard_due_s=None if "first-discard-time" in self._ruleset.off else judge.discard_due_s,
            next=status.next_step(judge),
        )

    def _steps(self) -> dict[str, StepState]:
        judge = self._rivals.likeliest
        done = len(STEPS) if judge.counted or judge.in_play else _STEPS_DONE.get(status.phase(judge), 0)
        done = max(done, 3 if judge.breaking.gap and judge.begun else 0)
        doubts = self._rivals.doubts() | (self._rivals.likeliest.throwing.doubts() if done > 1 else set())
        faults = [
            finding for finding in self.findings if finding.severity == "fault" and not finding.resolved
        ]
        unsure = {REASONS[reason] for reason in doubts} | {
            RULES[rule].step for rule in self._rivals.disputed()
        }
        if "dice-unread" in doubts or "throws-unseen" in doubts:
            unsure.add("break")
        steps: dict[str, StepState] = {}
        for n, step in enumerate(STEPS):
            told = {finding.audience for finding in faults if RULES[finding.rule].step == step}
            if "table" in told:
                steps[step] = "fault"
            elif told or n >= done:
                steps[step] = "waiting"  # neither a false tick, nor a hint of what only the referee is told
            else:
                steps[step] = "unverified" if step in unsure or judge.start_unseen else "verified"
        return steps

    def _header(self) -> ev.Deal:
        return next((event for event in self.events if isinstance(event, ev.Deal)), ev.Deal(0))

    def _judge_dealer(self, now: float) -> list[Finding]:
        take = next((event for event in self.events if isinstance(event, ev.Take)), None)
        if _DEALER in self._findings or not take:
            return []
        if not (wrong := self._dealers.wrong(self._header(), self._ruleset, take.t)):
            return []
        self._raised += 1
        self._findings[_DEALER] = replace(wrong, id=str(self._raised), alerted_s=now)
        return [self._findings[_DEALER]]

    def _tell(self, now: float) -> list[Finding]:
        told, self._told = self._told, self._rivals.agreed(self._told)
        return [] if told == self._told else self._publish(now)

    def _publish(self, now: float) -> list[Finding]:
        changed = []
        for key, found in self._told.items():
            earlier = self._findings.get(key)
            self._raised += earlier is None
            finding = Finding(
                id=earlier.id if earlier else str(self._raised),
                rule=found.rule,
                severity=RULES[found.rule].severity,
                seat=found.seat,
                time_s=found.time_s,
                alerted_s=earlier.alerted_s if earlier else now,
                resolved=found.resolved,
                audience=self._ruleset.audience(found.rule),
                stage=found.stage,
                expected=found.expected,
                seen=found.seen,
                case=found.case,
                facts=found.facts,
            )
            self._findings[key] = wording.worded(finding)
            if self._findings[key] != earlier:
                changed.append(self._findings[key])
        return changed
