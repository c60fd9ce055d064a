"""Labelled pictures of walls, as `training.walls.built` writes them, each with its saved evidence."""

import hashlib
from pathlib import Path
from typing import NamedTuple, cast

import cv2
import msgspec
import numpy as np

from wallwatch_models.runtime import WEIGHTS, Picture
from wallwatch_models.stacks import Places
from wallwatch_vision.evidence import Sight, from_bytes, to_bytes
from wallwatch_vision.perception.walls import sight_of

_BOW = 2.5
"""How far a bent wall may stand from the line between its ends, in tile widths."""


class TrueWall(msgspec.Struct):
    ends: tuple[tuple[float, float], tuple[float, float]]
    """The middles of its end stacks."""
    stacks: int


class _Label(msgspec.Struct):
    image: str
    walls: list[TrueWall]


class Still(NamedTuple):
    path: Path
    walls: list[TrueWall]
    sight: Sight

    def wall_under(self, places: Places) -> TrueWall | None:
        """The one along which most of these places lie."""
        for wall in self.walls:
            start, end = (complex(*end) for end in wall.ends)
            local = (places - start) / (end - start) * (wall.stacks - 1)
            if np.mean((abs(local.imag) < _BOW) & (local.real > -1) & (local.real < wall.stacks)) > 0.7:
                return wall
        return None


def stills_in(folder: Path) -> list[Still]:
    """The evidence is saved beside each picture, under the mark of the nets that gave it."""
    nets = b"".join((WEIGHTS / f"{name}.onnx").read_bytes() for name in ("walls", "stacks"))
    mark, stills = hashlib.sha256(nets).hexdigest()[:8], []
    for label in msgspec.json.Decoder(_Label).decode_lines((folder / "labels.jsonl").read_bytes()):
        path = folder / label.image
        if not (saved := path.with_suffix(f".{mark}.sight")).exists():
            saved.write_bytes(to_bytes(sight_of(cast(Picture, cv2.imread(str(path))))))
        stills.append(Still(path, label.walls, from_bytes(saved.read_bytes(), Sight)))
    return stills
