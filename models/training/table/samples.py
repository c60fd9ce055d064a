"""Keeps simulated samples on disk in shards, so that they are rendered once."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator

from training.table.raster import Array

Simulate = Callable[[Generator, Path], list[tuple[Array, Array]]]
SHARD = 500


def load(simulate: Simulate, count: int, photos: Path, folder: Path) -> tuple[Array, Array]:
    """Pictures and labels. Shard n always comes from seed n."""
    folder.mkdir(parents=True, exist_ok=True)
    pictures, labels = [], []
    for seed in range(count // SHARD):
        path = folder / f"{simulate.__name__}-{seed}.npz"
        if not path.exists():
            rng = np.random.default_rng(seed)
            made: list[tuple[Array, Array]] = []
            while len(made) < SHARD:
                made += simulate(rng, photos)
            part = path.with_suffix(".part.npz")
            np.savez(part, pictures=[picture for picture, _ in made], labels=[label for _, label in made])
            part.rename(path)
        with np.load(path) as shard:
            pictures.append(shard["pictures"])
            labels.append(shard["labels"])
    return np.concatenate(pictures), np.concatenate(labels)
