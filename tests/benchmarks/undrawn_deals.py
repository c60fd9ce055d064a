"""Decodes acted deals that are never drawn, with the errors that perception made on films put in.

PYTHONPATH=models:vision python -m tests.benchmarks.undrawn_deals PHOTOS [FILMS] --first 10000 --count 10000

FILMS is a folder that `training.deals.film` wrote. Without one, the evidence is the truth, as arms hide it.
"""

import argparse
import gc
from collections import Counter
from pathlib import Path

from fitting import undrawn
from fitting.errors import measured
from fitting.films import films_in
from tests.benchmarks.bounds import bounded
from training.deals.casting import mistake_in
from training.deals.script import WHOLE_HAND
from wallwatch_engine import Checker
from wallwatch_vision.decoder.decoder import Decoder


def decoded(looks, rules):
    decoder, checker = Decoder(), Checker(rules)
    for look in looks:
        for event in decoder.see(look, rules):
            checker.feed(event, look.t)
    for event in decoder.finish():
        checker.feed(event)
    checker.finish()
    return checker.deals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("films", type=Path, nargs="?")
    parser.add_argument("--first", type=int, default=10_000)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--mistakes", action="store_true", help="put one in every other deal")
    parser.add_argument("--hands", action="store_true", help="play on to the end")
    given = parser.parse_args()
    errors = measured(films_in(given.films)) if given.films else [undrawn.Errors.none()]
    gc.freeze()
    gc.set_threshold(50_000)  # the search makes many objects, and no cycles
    tally, reasons, turns = Counter(), Counter(), WHOLE_HAND if given.hands else 1
    for number in range(given.first, given.first + given.count):
        mistake = mistake_in(number, turns) if given.mistakes else None
        truth, rng = undrawn.acted(number, given.photos, mistake, turns)
        deals = decoded(undrawn.looks_of(truth, errors, rng), truth.rules)
        true = {(finding.rule, finding.seat) for finding in truth.report.findings}
        found = {(finding.rule, finding.seat) for deal in deals for finding in deal.findings}
        is_correct, verdicts = truth.report.verdict == "correct", [deal.verdict for deal in deals]
        tally.update(
            correct=is_correct,
            unverified=is_correct and "correct" not in verdicts and not found,
            false=bool(found - true),
            turns=truth.report.play.turns,
            verified=sum(deal.play.verified for deal in deals),
            faults=len(true),
            caught=len(true & found),
            passed=not is_correct and "correct" in verdicts,
        )
        reasons.update(reason for deal in deals if is_correct for reason in deal.unverified)
        if found - true or (not is_correct and "correct" in verdicts):
            print(number, truth.rules.name, verdicts, found - true, flush=True)
    print(f"A false alert: {bounded(tally['false'], given.count)}")
    print(f"Correct deals unverified: {bounded(tally['unverified'], tally['correct'])}", dict(reasons))
    if given.hands:
        print(f"Turns verified: {bounded(tally['verified'], tally['turns'])}")
    if given.mistakes:
        print(f"Faults caught: {bounded(tally['caught'], tally['faults'])}; passed: {tally['passed']}")


if __name__ == "__main__":
    main()
