"""One deal: its log, the findings that have been told, and its verdict."""

import msgspec
from msgspec.structs import replace

from wallwatch_engine import events as ev
from wallwatch_engine import status, wording
from wallwatch_engine.dealers import Dealers
from wallwatch_engine.readings import Readings
from wallwatch_engine.results import STEPS, DealReport, Finding, Stage, Status, StepState, Verdict
from wallwatch_engine.rules import REASONS, RULES
from wallwatch_engine.rulesets import Ruleset
from wallwatch_engine.state import State
from wallwatch_engine.table import Incident, Key

_STEPS_DONE = {"breaking": 2, "dealing": 3, "replacing": 4, "throwing": 1}
_DEALER: Key = ("game", 0, 0)
_LATE: Key = ("clock", 0, 0)
_ROUNDING_S = 1e-6


class OpenDeal:
    """It has what a state has not: the clock, the game, and what the table has been told."""

    def __init__(self, ruleset: Ruleset, dealers: Dealers, redeal: bool = False) -> None:
        self._ruleset = ruleset
        self._dealers = dealers
        self._redeal = redeal
        self._findings: dict[Key, Finding] = {}
        self._raised = 0
        self.events: list[ev.LogEvent] = []
        self._readings = Readings(self._ruleset)
        self._header: ev.Deal | None = None
        self._told: dict[Key, Incident] = {}
        self._judged: list[tuple[Incident, ...]] = []
        self._blind_since = self._blind_until = 0.0
        self._last_take_s: float | None = None
        self._noticed_s: float | None = None
        """When the passing of time raised a finding that no later event would show."""
        self._dealt_again = False

    @property
    def _state(self) -> State:
        return self._readings.likeliest

    @property
    def begun(self) -> bool:
        return status.has_begun(self._state)

    @property
    def abandoned(self) -> bool:
        s = self._state
        is_unplayed = self._is_dealt and not (s.counted or s.turns or s.won or s.ended or s.adrift)
        return self._dealt_again or (is_unplayed and not s.blind_since_take and (s.complete or bool(s.plan)))

    @property
    def findings(self) -> list[Finding]:
        return list(self._findings.values())

    @property
    def dealers(self) -> Dealers:
        """For the next deal."""
        return (
            self._dealers.after(self._header, self._ruleset)
            if self._header and self._is_dealt
            else self._dealers
        )

    @property
    def _is_dealt(self) -> bool:
        return self._state.part != "setup" or self._state.stage != "down"

    def is_ended_by(self, event: ev.LogEvent) -> bool:
        s = self._state
        match event:
            case _ if s.ended:
                return True
            case ev.Deal():
                return self.begun or self._header is not None
            case ev.Walls() | ev.Shuffle():
                return self._is_dealt
            case ev.Throw():
                return status.is_over(s) or (
                    s.part == "play" and self._blind_until > (self._last_take_s or 0)
                )
            case ev.FaceUp(slot=None):
                return status.is_over(s)
        return False

    def feed(self, event: ev.LogEvent, now: float) -> list[Finding]:
        due_s = self._discard_due_s(is_discarding=isinstance(event, ev.Discard) and event.by == "E")
        stage = self._state.stage
        self._readings.feed(event)
        self.events.append(event)
        self._noticed_s = None
        changed = self._judge_time(due_s, event.t, now, stage)
        match event:
            case ev.Deal():
                self._header = self._header or event
            case ev.Blind():
                self._blind_since = self._blind_since if self._blind_until > event.t else event.t
                self._blind_until = float("inf") if event.until is None else event.until
            case ev.Clear() if self._blind_until > event.t:
                self._blind_until = event.t
                self._readings.feed(ev.Blind(self._blind_since, event.t))  # only now is its length known
            case ev.End():
                self._dealt_again = bool(event.redeal)
            case ev.Take():
                changed += self._judge_dealer(event.t, now) if self._last_take_s is None else []
                self._last_take_s = event.t
        if self._blind_until > event.t and not isinstance(event, ev.Blind | ev.End):
            self._readings.feed(ev.Blind(event.t))
        return changed + self._tell(now)

    def tick(self, t: float, now: float) -> list[Finding]:
        changed = self._judge_time(self._discard_due_s(), t, now, self._state.stage)
        self._noticed_s = t if changed else self._noticed_s
        return changed

    def close(self, now: float, dealt_again: bool = False) -> list[Finding]:
        """What was only suspected now stands, and what stood is mended if the table deals again."""
        if self._state.ended:
            return []
        if dealt_again and any(not finding.resolved for finding in self.findings):
            return self.feed(ev.End(self._noticed_s or self.events[-1].t, redeal=True), now)
        self._readings.feed(ev.End(now))
        return self._tell(now)

    def afresh(self) -> "OpenDeal":
        return OpenDeal(self._ruleset, self._dealers, self._redeal)

    def take_over(self, earlier: "OpenDeal", now: float) -> list[Finding]:
        """From an earlier log of the same deal. Findings that only it explains are withdrawn."""
        self.tick(earlier._noticed_s or 0, now)
        before, self._raised = dict(earlier._findings), earlier._raised
        changed = []
        for key, new in self._findings.items():
            # A revision may move an event a little in time, or rename its seat.
            alike = (old for old, found in before.items() if found.rule == new.rule)
            same = min(alike, key=lambda old: (before[old].seat != new.seat, old != key), default=None)
            self._raised += same is None
            old = before.pop(same) if same else None
            kept = old or replace(new, id=str(self._raised))
            self._findings[key] = replace(new, id=kept.id, alerted_s=kept.alerted_s)
            changed += [self._findings[key]] * (self._findings[key] != old)
        return [replace(old, resolved=True) for old in before.values()] + changed

    def report(self) -> DealReport:
        s, header = self._state, self._header or ev.Deal(0)
        events = self.events if self._noticed_s is None else [*self.events, ev.End(self._noticed_s)]
        doubts = self._doubts()
        if not all(each.counted for each in self._readings.states) and not doubts & {
            "start-unseen",
            "walls-only",
        }:
            doubts = {"dealt-again"} if self._dealt_again else doubts | {"unfinished"}
        verdict: Verdict = "unverified" if doubts else "correct"
        if any(finding.severity == "fault" and not finding.resolved for finding in self.findings):
            verdict = "fault"
        return DealReport(
            start_s=events[0].t,
            end_s=events[-1].t,
            east=header.east,
            verdict=verdict,
            unverified=tuple(reason for reason in REASONS if reason in doubts and verdict == "unverified"),
            break_=status.gap(s),
            counted_wall=s.counted_wall,
            hand=header.hand,
            redeal=self._redeal if header.redeal is None else header.redeal,
            stage=s.stage,
            stacks=status.stacks(s),
            dice=status.dice(s),
            due=status.due(s),
            readings={
                name: ", ".join(sorted(v for n, v in s.readings if n == name))
                for name, _ in sorted(s.readings)
            },
            play=status.play(s),
            events=tuple(events),
            findings=tuple(wording.worded(finding, stage=s.stage) for finding in self.findings),
        )

    def status(self, blind: bool) -> Status:
        s = self._state
        slots, is_broken = status.slots(s), s.part != "setup" and bool(s.left)
        return Status(
            phase=status.phase(s),
            stage=s.stage,
            blind=blind,
            east=self._header.east if self._header else None,
            dice=status.dice(s),
            stacks=status.stacks(s) if slots or s.part != "setup" else {},
            slots=slots,
            gap=status.gap(s),
            due=status.due(s),
            head=s.slots(s.head)[0] if is_broken else None,
            tail=s.slots(s.tail())[0] if is_broken else None,
            tiles_left=None
            if s.adrift or not (slots or s.line)
            else min(len(slots), s.drawable if s.part != "setup" else len(slots)),
            steps=self._steps(),
            discard_due_s=self._discard_due_s(),
            next=status.next_step(s),
        )

    def _doubts(self) -> set[str]:
        return self._readings.doubts().union(*(event.doubts for event in self.events))

    def _steps(self) -> dict[str, StepState]:
        s = self._state
        done = len(STEPS) if s.counted or s.part == "play" else _STEPS_DONE.get(status.phase(s), 0)
        done = max(done, 3 if s.line and self.begun else 0)
        doubts = self._doubts()
        if done > 1 and None in (die for dice in status.dice(s) for die in dice):
            doubts.add("dice-unread")
        faults = [
            finding for finding in self.findings if finding.severity == "fault" and not finding.resolved
        ]
        unsure = {REASONS[reason] for reason in doubts} | {
            RULES[rule].step for rule in self._readings.disputed()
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
                is_unsure = step in unsure or "start-unseen" in doubts
                steps[step] = "unverified" if is_unsure else "verified"
        return steps

    def _discard_due_s(self, is_discarding: bool = False) -> float | None:
        """From the last tile taken by anyone. While tiles are still due, only the discard can be late."""
        if self._last_take_s is None or "first-discard-time" in self._ruleset.off:
            return None
        for s in self._readings.states:
            step = status.next_step(s) if status.awaits_discard(s) else None
            if not step or (step.action != "discard" and not is_discarding):
                return None
        return self._last_take_s + self._ruleset.first_discard_s

    def _judge_time(self, due_s: float | None, t: float, now: float, stage: Stage) -> list[Finding]:
        if due_s is None or t <= due_s + _ROUNDING_S or _LATE in self._findings:
            return []
        facts = (("seconds", self._ruleset.first_discard_s),)
        return self._publish(
            Incident(_LATE, "first-discard-time", "E", round(due_s, 6), stage, facts=facts), now
        )

    def _judge_dealer(self, t: float, now: float) -> list[Finding]:
        if not self._header or not (wrong := self._dealers.wrong(self._header, self._ruleset, t)):
            return []
        facts = tuple(wrong.facts.items())
        return self._publish(
            Incident(_DEALER, wrong.rule, wrong.seat, t, "unknown", wrong.case, facts=facts), now
        )

    def _tell(self, now: float) -> list[Finding]:
        judged = [s.incidents for s in self._readings.states]
        if judged == self._judged and not self._dealt_again:
            return []
        told, self._judged = self._told, judged
        self._told = self._readings.agreed(told)
        changed = [replace(self._findings.pop(key), resolved=True) for key in told.keys() - self._told.keys()]
        for key, found in self._told.items():
            changed += self._publish(found, now) if found is not told.get(key) else []
        for key, finding in self._findings.items() if self._dealt_again else ():
            self._findings[key] = replace(finding, resolved=True)
            changed += [] if finding.resolved else [self._findings[key]]
        return changed

    def _publish(self, found: Incident, now: float) -> list[Finding]:
        earlier = self._findings.get(found.key)
        self._raised += earlier is None
        finding = Finding(
            id=earlier.id if earlier else str(self._raised),
            rule=found.rule,
            severity=RULES[found.rule].severity,
            seat=found.seat,
            time_s=found.time_s,
            alerted_s=earlier.alerted_s if earlier else now,
            resolved=not found.stands,
            source=self._ruleset.source(found.rule),
            audience=self._ruleset.audience(found.rule),
            stage=found.stage,
            expected=found.expected,
            seen=found.seen,
            case=found.case,
            facts=msgspec.json.decode(msgspec.json.encode(dict(found.facts))),  # as it will be read back
        )
        self._findings[found.key] = finding = wording.worded(finding)
        return [] if finding == earlier else [finding]
