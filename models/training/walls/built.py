"""Photographs built walls as a referee would: `python -m training.walls.built PHOTOS FOLDER`.

Still n has seed n, and every other one has a wall of the wrong length. The labels suit `score photos`.
"""

import argparse
import json
import math
from pathlib import Path

import numpy as np
from numpy.random import Generator

from training.table import layout
from training.table.look import random_look
from training.walls import real, staging
from training.walls.rendering import held_camera, photograph
from training.walls.still import Still

SIZE = (1280, 960)
_ERRORS = ([-1], [1], [-1, 1], [-1, 1], [-2, 2], [-2], [2], [-1] * 4)


def _counts(rng: Generator, is_wrong: bool) -> list[int]:
    errors = _ERRORS[rng.integers(len(_ERRORS))] if is_wrong else []
    return [18 + int(error) for error in rng.permutation([*errors, 0, 0, 0, 0][:4])]


def built_still(seed: int, photos: Path) -> Still:
    """From straight above to 60°, with all four walls in the picture and no hand over them."""
    rng = np.random.default_rng([18, seed])
    look = real.skinned(rng, random_look(rng, photos), photos)
    counts = _counts(rng, seed % 2 == 1)
    walls = layout.built_walls(rng, look, counts)
    staged = staging.built(rng, look, walls, 0)
    camera = held_camera(rng, look, math.radians(rng.uniform(1, 60)))
    places = np.array([stack.at for wall in staged.walls for stack in wall])
    pixels = camera.project(np.column_stack([places.real, places.imag, np.full(len(places), look.thickness)]))
    zoom = min(SIZE[0] / np.ptp(pixels.real), SIZE[1] / np.ptp(pixels.imag)) * rng.uniform(0.6, 0.82)
    middle = complex(pixels.real.min() + pixels.real.max(), pixels.imag.min() + pixels.imag.max()) / 2
    return photograph(
        rng, look, staged, camera.reframed(zoom, complex(*SIZE) / 2 - zoom * middle), SIZE, photos
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder with art/, hands/ and the train folders")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    with (given.folder / "labels.jsonl").open("w") as labels:
        for seed in range(given.first, given.first + given.count):
            still = built_still(seed, given.photos)
            (given.folder / f"{seed}.jpg").write_bytes(still.jpeg)
            walls = [
                {
                    "ends": [[round(p.real), round(p.imag)] for p in wall.places[[0, -1]]],
                    "stacks": len(wall.places),
                }
                for wall in still.walls
            ]
            print(json.dumps({"image": f"{seed}.jpg", "walls": walls}), file=labels)


if __name__ == "__main__":
    main()
