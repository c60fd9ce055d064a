"""The engine's cost, as ratios in one run: python -m tests.benchmarks.engine_cost"""

import dataclasses
import sys
import time
from random import Random

from msgspec.structs import replace

from wallwatch_engine import RULESETS, Checker, State
from wallwatch_engine import events as ev
from wallwatch_engine.acting import WEIGHTS, random_hand
from wallwatch_engine.names import NEXT

MOST_APPLY, MOST_TENFOLD = 20, 12
LONG = WEIGHTS | {"win": 0}


def cpu(work, times=7):
    """The least of several runs, since other work can only add."""
    spent = []
    for _ in range(times):
        start = time.process_time()
        work()
        spent.append(time.process_time() - start)
    return min(spent)


def apply_over_replace(ruleset):
    steps = []
    for seed in range(5):
        state = State.under(ruleset)
        for act in random_hand(ruleset, Random(seed)):
            steps.append((state, act))
            state = state.apply(act)
    applying = cpu(lambda: [state.apply(act) for state, act in steps])
    return applying / cpu(lambda: [dataclasses.replace(state, won=False) for state, _ in steps])


def checking(events):
    def check():
        checker = Checker(RULESETS["mcr"])
        for n, event in enumerate(events):
            checker.feed(replace(event, t=2.0 * n))
        checker.finish()

    return cpu(check)


def doubted(events, count, rivals):
    """With another player as a rival for this many takes, spread over the hand."""
    takes = [n for n, event in enumerate(events) if isinstance(event, ev.Take)]
    chosen = {takes[n * len(takes) // count] for n in range(count)}
    return [
        replace(event, **{rivals: ({"by": NEXT[event.by]},)}) if n in chosen else event
        for n, event in enumerate(events)
    ]


def main():
    hand = [act.event for act in random_hand(RULESETS["mcr"], Random(0), habits=0, weights=LONG)]
    ratios = {
        f"apply / replace, {name}": (apply_over_replace(RULESETS[name]), MOST_APPLY) for name in RULESETS
    }
    ratios["30 hands / 3 hands"] = checking(hand * 30) / checking(hand * 3), MOST_TENFOLD
    ratios["a whole hand / its first tenth"] = (
        checking(hand) / checking(hand[: len(hand) // 10]),
        MOST_TENFOLD,
    )
    for rivals in ev.RIVALS:
        ratio = checking(doubted(hand, 80, rivals)) / checking(doubted(hand, 8, rivals))
        ratios[f"80 takes with {rivals} / 8"] = ratio, MOST_TENFOLD
    for name, (ratio, most) in ratios.items():
        print(f"{name}: {ratio:.1f} (at most {most})")
    return any(ratio > most for ratio, most in ratios.values())


if __name__ == "__main__":
    sys.exit(main())
