"""Judges rendered stills of built walls: PYTHONPATH=vision python -m tests.benchmarks.built_walls FOLDER

`training.walls.built` writes the folder.
"""

import sys
from collections import Counter
from pathlib import Path

from fitting.stills import stills_in
from tests.benchmarks.bounds import bounded
from wallwatch_engine import RULESETS, judge_walls
from wallwatch_vision.photos.built import survey

MCR = RULESETS["mcr"]


def main(folder):
    tally, stills = Counter(), stills_in(Path(folder))
    for still in stills:
        found = survey(still.sight, "bottom", MCR.stacks)
        findings = judge_walls(found.event, MCR).findings
        true = {seat: still.wall_under(wall.places) for seat, wall in found.seats.items()}
        true = {seat: wall and wall.stacks for seat, wall in true.items()}
        named = [f for f in findings if f.rule == "wall-length" and true[f.seat] not in (None, MCR.stacks)]
        own = Counter(
            counted=sum(found.event.stacks[seat] == count for seat, count in true.items() if count),
            miscounted=sum(found.event.stacks[seat] not in (None, count) for seat, count in true.items()),
            wrong=sum(wall.stacks != MCR.stacks for wall in still.walls),
            named=len(named),
            false=len(findings) - len(named),
        )
        tally += own
        if own["counted"] < 4 or own["false"]:
            print(still.path.name, true, list(found.event.stacks.values()), found.unjudged or "", dict(+own))
    print(f"Walls counted rightly: {bounded(tally['counted'], 4 * len(stills))}")
    print(f"Wrong counts: {bounded(tally['miscounted'], 4 * len(stills))}")
    print(f"False alerts: {bounded(tally['false'], len(stills))}")
    print(f"Wrong walls named: {bounded(tally['named'], tally['wrong'])}")
    return bool(tally["miscounted"] or tally["false"] or tally["named"] < 0.9 * tally["wrong"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
