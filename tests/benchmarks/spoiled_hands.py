"""Puts a mistake at every place in recorded hands: python -m tests.benchmarks.spoiled_hands FOLDER…

Each NAME.events.jsonl has its ruleset in NAME.json. A spoiled log stops at the next discard.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from wallwatch_device.media.files.logs import read_log
from wallwatch_engine import RULESETS, Checker, State
from wallwatch_engine import events as ev
from wallwatch_engine.names import NEXT, ORDINARY_FACES, SEATS
from wallwatch_engine.play import faces, melds
from wallwatch_engine.ring import each, first

SECOND_VIEWS = {"chow-source": {"riichi-call", "swap-call"}, "false-meld": {"fifth-copy"}}


def spoilings(state, event, after):
    """Each rule that can be broken here, the offender, and the events that replace these two."""
    by, then_discards = getattr(event, "by", None), isinstance(after, ev.Discard)
    others = [seat for seat in SEATS if seat != by]
    match event:
        case ev.Take() if state.step == "offered" and then_discards:
            yield "discard-without-draw", by, [after]
            for seat in others:
                yield "play-turn", seat, [replace(event, by=seat), replace(after, by=seat, riichi=None)]
            for tile in each(first(state.live, 6) & ~state.head | state.tail()) if state.drawable > 6 else ():
                yield "draw-tile", by, [replace(event, tiles=state.slots(tile)), after]
        case ev.Take() if state.claims and then_discards and after.by == by and state.drawable > 2:
            yield "replacement-end", by, [replace(event, tiles=state.slots(state.head)), after]
        case ev.Meld(from_=str()) if then_discards:
            for seat in others if melds.is_chow(event.faces) else ():
                if seat not in (event.from_, NEXT[event.from_]):
                    yield "chow-source", seat, [replace(event, by=seat), replace(after, by=seat)]
            for n in range(3):
                tiles = (*event.faces[:n], "RD" if event.faces[n] != "RD" else "1m", *event.faces[n + 1 :])
                if event.claimed in tiles:
                    yield "false-meld", by, [replace(event, faces=tiles), after]
        case ev.Discard() if state.step == "drawn":
            for face in sorted(face for face in ORDINARY_FACES if not faces.spare(state, face))[:1]:
                yield "fifth-copy", None, [replace(event, face=face)]
        case ev.Indicator() if not state.turned or then_discards:
            for slot in state.slots(state.line.tiles([event.slot]) >> 2):
                yield "indicator", None, [replace(event, slot=slot), after]


def findings(ruleset, events):
    checker = Checker(ruleset)
    for event in (*events, ev.End(events[-1].t + 1)):
        checker.feed(event)
    return [finding for finding in checker.deals[0].findings if finding.severity == "fault"]


def main(folders):
    tried, right = Counter(), Counter()
    for log in sorted(log for folder in folders for log in Path(folder).glob("*.events.jsonl")):
        ruleset = RULESETS[
            json.loads(log.with_name(log.name.replace(".events.jsonl", ".json")).read_text())["rules"]
        ]
        events, state = [event for _, event in read_log(log.read_bytes())], State.under(ruleset)
        for n, event in enumerate(events[:-1]):
            for rule, seat, spoiled in spoilings(state, event, events[n + 1]):
                found = [
                    (finding.rule, finding.seat, finding.resolved)
                    for finding in findings(ruleset, events[:n] + spoiled)
                    if finding.rule not in SECOND_VIEWS.get(rule, ())
                ]
                tried[rule] += 1
                right[rule] += found == [(rule, seat, False)]
                if found != [(rule, seat, False)]:
                    print(f"{log}, line {n + 1}: {rule} by {seat} gave {found}")
            state = state.apply(event)
    for rule in sorted(tried):
        print(f"{rule}: {right[rule]} of {tried[rule]}")
    return right != tried


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
