"""Films acted deals, each with its right answer: `python -m training.table.film PHOTOS FOLDER`.

Even-numbered deals are correct. The seeds are not among those of the training samples.
"""

import argparse
import cmath
import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from training.table.acting import FAULTS, HABITS, Acting
from training.table.camera import Camera, random_camera
from training.table.look import TRAITS, Look, art_of, random_look
from training.table.recording import record
from training.table.stage import Stage
from wallwatch_engine.names import SIDES

SIDE = 1080
_FIRST_SEED = 1_000_000
_AFTER_A_FAULT_S = 4.0
_FACES, _ART_SIZE = 42, (48, 64)


def _aimed(rng: Generator, look: Look) -> Camera:
    camera = random_camera(rng).reframed(cmath.rect(1, rng.normal(0, 0.05)), 0)
    edges = [camera.at(-1j * 1j**chair * look.half_table, 0) for chair in range(4)]
    scale = SIDE / (1.12 * max(abs(edges[0] - edges[2]), abs(edges[1] - edges[3])))
    return camera.reframed(scale, SIDE / 2 * (1 + 1j) - scale * sum(edges) / 4)


def act(number: int, photos: Path) -> tuple[Acting, Camera]:
    """Faults, habits and traits each come round in turn, with some more habits at random."""
    rng = np.random.default_rng(_FIRST_SEED + number)
    sets = [folder for folder in sorted(photos.glob("art/*")) if len(list(folder.glob("*.png"))) == _FACES]
    art = sets[rng.integers(len(sets))]
    look = random_look(rng, photos, TRAITS[number % (len(TRAITS) + 3) :][:1])
    fault = FAULTS[number // 2 % len(FAULTS)] if number % 2 else None
    habits = {HABITS[number // 2 % len(HABITS)], *map(str, rng.choice(HABITS, 1 if fault else 2))}
    faces = [file.stem for file in sorted(art.glob("*.png"))]
    look = replace(look, finish=look.finish._replace(art=art_of(art, _ART_SIZE)))
    acting = Acting(rng, Stage(rng, look), faces, habits, fault)
    acting.play()
    return acting, _aimed(rng, look)


def film(number: int, photos: Path, folder: Path, is_side_out: bool = False) -> None:
    acting, camera = act(number, photos)
    fault = acting.fault
    is_cut = fault not in (None, "shuffle")
    seconds = max(acting.findings[0]["t"] + _AFTER_A_FAULT_S, 8) if is_cut else acting.t + 1
    path = folder / f"{number:03}-{fault or 'correct'}-{'+'.join(sorted(acting.habits))}.mp4"
    record(acting.stage, camera, (SIDE, SIDE * 11 // 18 if is_side_out else SIDE), seconds, path)
    truth = {
        "rules": "mcr-thrower-wall",
        "seconds": seconds,
        "east": None if is_side_out else SIDES[acting.east],
        "verdict": "unverified" if is_side_out else "fault" if is_cut else "correct",
        "findings": [] if is_side_out else acting.findings,
        "also_allowed": ["break-position"] if fault == "thrower" else [],
    }
    path.with_suffix(".json").write_text(json.dumps(truth) + "\n")
    events = sorted((event for event in acting.events if event["t"] < seconds), key=lambda event: event["t"])
    path.with_suffix(".events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder with art/, tiles/train/ and dice/train/")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--side-out", action="store_true", help="leave the bottom wall out of the picture")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    for each in range(given.first, given.first + given.count):
        film(each, given.photos, given.folder, given.side_out)
