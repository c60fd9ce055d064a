"""Real pixels from the training photographs.

`labels.jsonl` is model-labelled. Nets trained on renders proposed its walls, and a model looked at each
proposal, and drew the lines that were missed. Above a picture's `known_below` there may be more walls.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import msgspec
import numpy as np
from numpy.random import Generator

from training.table.look import ART_SIZE, Look
from training.table.raster import Array
from training.walls.still import LOOSE, NO_WALL, PERSON, UNKNOWN, LabelledWall, Still, coded
from wallwatch_models.stacks import HIDDEN

_NO_WALLS = ("tiles/train/jonchan-home", "tiles/train/leomiura", "tiles/train/riichi-trays", "dice/train/*")


class _Wall(msgspec.Struct):
    places: list[tuple[float, float]]
    sizes: tuple[float, float]
    heights: str
    counted: bool


class _Label(msgspec.Struct):
    image: str
    size: float
    known_below: int = 0
    walls: list[_Wall] = []
    decoys: list[tuple[float, float, float, float, float]] = []


@cache
def _labels() -> list[_Label]:
    return msgspec.json.Decoder(_Label).decode_lines(Path(__file__).with_name("labels.jsonl").read_bytes())


@cache
def _tile_boxes(photos: Path) -> dict[Path, Array]:
    return {
        labels.parent / line["image"]: np.array([tile["box"] for tile in line["tiles"]])
        for labels in photos.glob("tiles/train/*/labels.jsonl")
        for line in msgspec.json.Decoder().decode_lines(labels.read_bytes())
    }


def _elsewhere(photos: Path) -> list[Path]:
    """Pictures from the folders that have no wall at all. There are many of dice, and much alike."""
    folders = (
        (sorted(photos.glob(f"{folder}/images/*")), 4 if "dice" in folder else 1) for folder in _NO_WALLS
    )
    return [path for paths, step in folders for path in paths[::step]]


@cache
def _wall_free(photos: Path) -> list[Path]:
    games = [photos / label.image for label in _labels() if not (label.walls or label.known_below)]
    return games * 4 + _elsewhere(photos)


def backdrop(rng: Generator, photos: Path, size: tuple[int, int]) -> Array:
    paths = _wall_free(photos)
    picture = np.rot90(np.asarray(cv2.imread(str(paths[rng.integers(len(paths))]))), int(rng.integers(4)))
    rows, columns = (np.array(picture.shape[:2]) * rng.uniform(0.6, 1)).astype(int)
    top, left = rng.integers(0, np.array(picture.shape[:2]) - (rows, columns) + 1)
    part = picture[top : top + rows, left : left + columns]
    return np.asarray(cv2.resize(part[..., rng.permutation(3)] if rng.random() < 0.4 else part, size))


@cache
def _backs(photos: Path) -> list[Array]:
    """For each counted wall, the middles of its tiles' backs."""
    found = []
    for still in stills(photos):
        for wall in (wall for wall in still.walls if wall.is_counted):
            picture, (columns, rows) = still.picture(), ART_SIZE
            x, y = np.meshgrid(np.linspace(-0.4, 0.4, columns), np.linspace(-0.25, 0.25, rows))
            cuts = []
            for top, step, size in zip(wall.tops, wall.steps, wall.sizes, strict=True):
                at = (top + x * step + 1j * y * size * step / abs(step)).astype(np.complex64)
                cuts.append(cv2.remap(picture, at.real.copy(), at.imag.copy(), cv2.INTER_LINEAR))
            if whole := [cut for cut in cuts if cut.max(-1).min() > 0]:
                found.append(np.array(whole, np.float32) / 255)
    return found


def skinned(rng: Generator, look: Look, photos: Path) -> Look:
    """Now and then, with a real set's backs."""
    if rng.random() > 0.3:
        return look
    sets = _backs(photos)
    backs = sets[rng.integers(len(sets))][..., rng.permutation(3) if rng.random() < 0.5 else [0, 1, 2]]
    colour = backs.mean((0, 1, 2))
    grain = backs / (backs.mean((1, 2), keepdims=True) + 0.02) + 0.02 / (colour + 0.02)
    chosen = np.ascontiguousarray(grain[rng.integers(len(grain), size=len(look.finish.backs))], np.float32)
    return replace(look, back=colour.astype(float), finish=look.finish._replace(backs=chosen))


def arms(photos: Path, work: Path) -> list[tuple[Array, float]]:
    """Cut-outs with opacity, each with the width that a tile would have beside it."""
    hands, forearms = (
        [np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)) for path in sorted(paths)]
        for paths in (photos.glob("hands/sign-digits/*.png"), work.glob("arm-*.png"))
    )
    return [(hand, len(hand) / 6) for hand in hands] + [(arm, 42.0) for arm in forearms] * (len(hands) // 14)


@cache
def stills(photos: Path) -> list[Still]:
    boxes = _tile_boxes(photos)
    others = [
        _Label(str(path.relative_to(photos)), float(np.median((tiles[:, 2:] - tiles[:, :2]).min(1))))
        for path in _elsewhere(photos)
        if len(tiles := boxes.get(path, np.zeros(0)))
    ]
    return [_still(photos / label.image, label, boxes) for label in (*_labels(), *others)]


def _still(path: Path, label: _Label, boxes: dict[Path, Array]) -> Still:
    regions = np.full(np.asarray(cv2.imread(str(path))).shape[:2], NO_WALL, np.uint8)
    regions[: label.known_below] = UNKNOWN
    walls = [_wall(wall, regions) for wall in label.walls]
    decoys = [(complex(x0, y0), complex(x1, y1), size) for x0, y0, x1, y1, size in label.decoys]
    if len(tiles := boxes.get(path, np.zeros(0))):
        for x0, y0, x1, y1 in tiles.astype(int).clip(0):
            regions[y0:y1, x0:x1] = LOOSE
        middles = np.sort((tiles[:, 0] + tiles[:, 2] + 1j * (tiles[:, 1] + tiles[:, 3])) / 2)
        decoys.append((middles[0], middles[-1], label.size))
    return Still(path.read_bytes(), walls, label.size, coded(regions[::2, ::2], ".png"), decoys, is_real=True)


def _wall(wall: _Wall, regions: Array) -> LabelledWall:
    """Marks in `regions` that the wall's surroundings are known, and where it is hidden."""
    places, heights = np.array(wall.places) @ (1, 1j), np.array([*map(int, wall.heights)])
    sizes, steps = np.linspace(*wall.sizes, len(places)), np.gradient(places)
    steps = np.polyval(np.polyfit(numbers := np.arange(len(places)), steps, 1), numbers)
    around = [places[0] - 1.5 * steps[0], *places, places[-1] + 1.5 * steps[-1]]
    line = np.array([(place.real, place.imag) for place in around], np.int32)
    cv2.polylines(regions, [line], False, [NO_WALL], round(1.6 * sizes.mean()))
    for x, y in line[1:-1][heights == HIDDEN].tolist():
        cv2.circle(regions, (x, y), round(0.6 * sizes.mean()), [PERSON], -1)
    tops = places + 0.35j * sizes * (heights == 1)
    return LabelledWall(places, steps, sizes, np.where(heights == HIDDEN, 2, heights), tops, wall.counted)
