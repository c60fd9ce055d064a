"""Renders stills once, into shards: `python -m training.walls.shards PHOTOS WORK`. Shard n has seed n."""

import argparse
import pickle
from pathlib import Path

import cv2
import numpy as np

from training.walls.still import Still

STILLS = 200


class Shards:
    """Training can begin while stills are being rendered."""

    def __init__(self, work: Path) -> None:
        self._work, self._stills = work, list[Still]()

    def so_far(self) -> list[Still]:
        while (path := _path(self._work, len(self._stills) // STILLS)).exists():
            self._stills += pickle.loads(path.read_bytes())
        return self._stills


def _path(work: Path, seed: int) -> Path:
    return work / f"stills-{seed:03}.pickle"


def main() -> None:
    from training.walls.rendering import random_stills

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder with art/, hands/ and the train folders")
    parser.add_argument("work", type=Path)
    parser.add_argument("--shards", type=int, default=60)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    for seed in range(given.shards):
        if not (path := _path(given.work, seed)).exists():
            rng = np.random.default_rng([11, seed])
            stills: list[Still] = []
            while len(stills) < STILLS:
                stills += random_stills(rng, given.photos)
            path.with_suffix(".part").write_bytes(pickle.dumps(stills))
            path.with_suffix(".part").rename(path)


if __name__ == "__main__":
    main()
