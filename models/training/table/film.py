"""Films acted deals, each with its right answer: `python -m training.table.film PHOTOS FOLDER`.

Even-numbered deals are correct. The seeds are not among those of the training samples.
"""

import argparse
import cmath
import json
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.random import Generator

from training.table.acting import FAULTS, HABITS, Acting
from training.table.camera import Camera, random_camera
from training.table.look import Look, art_of, random_look
from training.table.render import render_players, render_table
from training.table.stage import Stage
from wallwatch_engine.names import SIDES

FPS = 10
SIDE = 800
_ART = "shizhao"
_FIRST_SEED = 1_000_000
_AFTER_A_FAULT_S = 4.0


def _aimed(rng: Generator, look: Look) -> Camera:
    camera = random_camera(rng).reframed(cmath.rect(1, rng.normal(0, 0.05)), 0)
    edges = [camera.at(-1j * 1j**chair * look.half_table, 0) for chair in range(4)]
    scale = SIDE / (1.12 * max(abs(edges[0] - edges[2]), abs(edges[1] - edges[3])))
    return camera.reframed(scale, SIDE / 2 * (1 + 1j) - scale * sum(edges) / 4)


def _record(stage: Stage, camera: Camera, seconds: float, path: Path) -> None:
    with av.open(str(path), "w") as file:
        stream = file.add_stream("h264", FPS, {"preset": "superfast", "crf": "21", "threads": "1"})
        stream.width = stream.height = SIDE
        lying, table = None, None
        for frame in range(round(seconds * FPS)):
            scene = stage.scene(frame / FPS)
            if table is None or scene.boxes != lying:
                lying, table = scene.boxes, render_table(stage.look, scene.boxes, camera, (SIDE, SIDE))
            light = render_players(stage.look, scene, camera, table, fine=1).light
            picture = cv2.GaussianBlur(cv2.convertScaleAbs(light, alpha=255), (3, 3), 0.5)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(picture, np.uint8), "bgr24")))
        file.mux(stream.encode(None))


def film(number: int, photos: Path, folder: Path) -> None:
    rng = np.random.default_rng(_FIRST_SEED + number)
    faces = [file.stem for file in sorted((photos / "art" / _ART).glob("*.png"))]
    look = replace(random_look(rng, photos), art=art_of(photos / "art" / _ART))
    fault = FAULTS[number // 2 % len(FAULTS)] if number % 2 else None
    habits = {HABITS[number // 2 % len(HABITS)], *map(str, rng.choice(HABITS, 1 if fault else 2))}
    acting = Acting(rng, Stage(rng, look), faces, habits, fault)
    acting.play()
    is_cut = fault not in (None, "shuffle")
    seconds = max(acting.findings[0]["t"] + _AFTER_A_FAULT_S, 8) if is_cut else acting.t + 1
    path = folder / f"{number:03}-{fault or 'correct'}-{'+'.join(sorted(habits))}.mp4"
    _record(acting.stage, _aimed(rng, look), seconds, path)
    truth = {
        "rules": "mcr-thrower-wall",
        "seconds": seconds,
        "east": SIDES[acting.east],
        "verdict": "fault" if is_cut else "correct",
        "findings": acting.findings,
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
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    for each in range(given.first, given.first + given.count):
        film(each, given.photos, given.folder)
