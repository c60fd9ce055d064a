"""Films acted deals, each with its right answer: `python -m training.deals.film PHOTOS FOLDER`.

Even-numbered deals are correct. The seeds are not among those of the nets' training samples.
"""

import argparse
import json
import pickle
from pathlib import Path

import cv2
import msgspec
import numpy as np

from training.deals import casting
from training.deals.recording import Handling, record
from training.deals.script import WHOLE_HAND
from training.deals.truth import truth_of
from wallwatch_engine.names import SIDES

_SIDE, _SIDE_FROM_A_CORNER = 1024, 1344
"""Of the square that is drawn, in pixels: about as much of a 1080p picture as the table would fill."""
_FROM_A_CORNER = 0.5
"""The tangent of the tilt beyond which no chair is plainly at the picture's bottom."""


def film(number: int, photos: Path, folder: Path, turns: int) -> None:
    rng, mistake = np.random.default_rng([14, number]), casting.mistake_in(number, turns)
    look = casting.table_for(rng, photos)
    acting, camera, handling = (
        casting.act(rng, look, mistake, turns),
        casting.camera_for(rng, look, _SIDE),
        Handling.drawn(rng),
    )
    is_from_a_corner = np.hypot(*camera.eye[:2]) > _FROM_A_CORNER * camera.eye[2]
    side = _SIDE_FROM_A_CORNER if is_from_a_corner else _SIDE
    camera = camera.reframed(side / _SIDE, 0)
    truth, path = truth_of(acting), folder / f"{number:04}-{mistake or 'correct'}.mp4"
    record(acting.stage, camera, handling, side, truth.seconds, path)
    report = truth.report
    shows_east = bool(truth.gestures) and (
        truth.rules.table == "manual" or truth.gestures[-1].kind != "throw"
    )
    answer = {
        "whole_hand": turns == WHOLE_HAND,
        "rules": truth.rules.name,
        "options": ["--table", truth.rules.table],
        "seconds": truth.seconds,
        "east": SIDES[truth.east] if shows_east and not is_from_a_corner else None,
        "verdict": report.verdict,
        "findings": [
            {"rule": f.rule, "seat": f.seat, "t": f.alerted_s} for f in report.findings if not f.resolved
        ],
        "also_allowed": ["break-position"] * (mistake in ("wrong-thrower", "backward")),
    }
    path.with_suffix(".events.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(report.events))
    path.with_suffix(".truth").write_bytes(pickle.dumps((truth, camera, handling, side)))
    path.with_suffix(".json").write_text(json.dumps(answer) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder with art/, tiles/train/ and dice/train/")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--hands", action="store_true", help="play on to the end, with the mistakes in play")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    for number in range(given.first, given.first + given.count):
        film(number, given.photos, given.folder, WHOLE_HAND if given.hands else 1)


if __name__ == "__main__":
    main()
