"""Renders samples once, into shards: `python -m training.shards KIND PHOTOS WORK`. Shard n has seed n."""

import argparse
import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from training.deals.ends import end_stills
from training.deals.scene_samples import scene_samples
from training.deals.stills import dealing_stills
from training.walls.rendering import random_stills

SAMPLES = 200
_KINDS: dict[str, Callable[[Generator, Path], Sequence[object]]] = {
    "stills": random_stills,
    "dealing": dealing_stills,
    "scenes": scene_samples,
    "ends": end_stills,
}
Sample = TypeVar("Sample")


class Shards(Generic[Sample]):
    """Training can begin while samples are being rendered."""

    def __init__(self, work: Path, kind: str) -> None:
        self._work, self._kind, self._read, self._samples = work, kind, 0, list[Sample]()

    def drawn(self, rng: Generator) -> Sample:
        while (path := _path(self._work, self._kind, self._read)).exists():
            self._samples += pickle.loads(path.read_bytes())
            self._read += 1
        return self._samples[rng.integers(len(self._samples))]


def _path(work: Path, kind: str, seed: int) -> Path:
    return work / f"{kind}-{seed:03}.pickle"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=_KINDS)
    parser.add_argument("photos", type=Path, help="the folder with art/, hands/ and the train folders")
    parser.add_argument("work", type=Path)
    parser.add_argument("--shards", type=int, default=60)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    for seed in range(given.shards):
        if not (path := _path(given.work, given.kind, seed)).exists():
            rng = np.random.default_rng([11 + list(_KINDS).index(given.kind), seed])
            samples: list[object] = []
            while len(samples) < SAMPLES:
                samples += _KINDS[given.kind](rng, given.photos)
            path.with_suffix(".part").write_bytes(pickle.dumps(samples))
            path.with_suffix(".part").rename(path)


if __name__ == "__main__":
    main()
