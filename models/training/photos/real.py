"""Loads the real training photographs. Only folders named `train` are ever opened."""

import json
from collections import Counter
from pathlib import Path

import cv2

from training.photos.scene import Box, Die, Scene, Tile, centre, extent
from wallwatch_models.faces import BLANK, FACES, Pose

BLANK_DRAGONS = {"leomiura", "riichi-trays"}
LOW_VIEWS = {"roboflow-dice"}
# Sheets of single tiles aside, sources with many physical sets teach the most.
WEIGHTS = {"jonchan-games": 6.0, "jonchan-home": 2.0, "kch3coo": 0.25, "rune55-trays": 2.5, "byler-d6": 0.5}
WEIGHTS |= {"leomiura": 0.6, "riichi-trays": 0.8, "roboflow-dice": 0.6, "tomitomi3-japanese": 0.15}
BOX_OVER_EDGE = 1.3
"""A die's box is wider than its edge, by its turn and its visible sides."""


def load(photos: Path, kind: str) -> list[Scene]:
    """Every training photograph of `kind`: "tiles" or "dice"."""
    scenes = []
    for labels in sorted((photos / kind / "train").glob("*/labels.jsonl")):
        source = labels.parent.name
        for line in labels.read_text().splitlines():
            label = json.loads(line)
            image = cv2.imread(str(labels.parent / label["image"]))
            if image is None:
                raise SystemExit(f"Cannot read {labels.parent / label['image']}")
            tiles = [_tile(t["box"], t["face"], source) for t in label.get("tiles", []) if t["face"] in FACES]
            dice = [
                Die(d["box"], d["value"], extent(d["box"]) / BOX_OVER_EDGE) for d in label.get("dice", [])
            ]
            scenes.append(Scene(image, tiles, dice, source, label.get("complete", True), source in LOW_VIEWS))
    if not scenes:
        raise SystemExit(f"No labelled photographs under {photos / kind / 'train'}")
    return scenes


def _tile(box: Box, face: str, source: str) -> Tile:
    width, height = box[2] - box[0], box[3] - box[1]
    # A box as narrow as a tile can only hold an upright one.
    pose = Pose(*centre(box), width, height, 0.0) if width < 0.82 * height else None
    return Tile(box, BLANK if face == "WD" and source in BLANK_DRAGONS else FACES.index(face), pose)


def shares(sources: list[str]) -> list[float]:
    """A sampling weight for each item, given its source, so that no one set swamps the rest."""
    counts = Counter(sources)
    return [WEIGHTS.get(source, 1.0) / counts[source] for source in sources]
