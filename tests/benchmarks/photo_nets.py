"""Measures the tile and die readers for the model card: calibration, small sizes, enrolment and cost.

Usage: python tests/benchmarks/photo_nets.py PHOTOS
"""

import json
import sys
import time
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from wallwatch_models.enrolment import Enrolment
from wallwatch_models.faces import BONUS, FACES, find_poses, read_faces, straighten
from wallwatch_models.pips import read_pips

BANDS = (0, 0.5, 0.8, 0.95, 1.001)
TILE_WIDTHS = (None, 20, 15, 12)
DIE_EDGES = (None, 16, 12, 9)
DIE_BOX_OVER_EDGE = 1.3
TILE_BOX_OVER_WIDTH = 1.3


def photographs(folder, kind, size=None):
    """Each photograph, spots and labels. Given a size, it is shrunk and compressed as video would be."""
    for labels in sorted(folder.rglob("labels.jsonl")):
        for label in map(json.loads, labels.read_text().splitlines()):
            image = cv2.imread(str(labels.parent / label["image"]))
            boxes = np.array([thing["box"] for thing in label[kind]], np.float32)
            extents = np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(axis=1))
            sizes = extents / DIE_BOX_OVER_EDGE if kind == "dice" else extents
            spots = np.column_stack([(boxes[:, :2] + boxes[:, 2:]) / 2, sizes])
            if size:
                scale = size * (1 if kind == "dice" else TILE_BOX_OVER_WIDTH) / float(np.median(sizes))
                small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
                _, packed = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 60])
                image, spots = cv2.imdecode(packed, cv2.IMREAD_COLOR), spots * scale
            yield image, spots, [thing["value" if kind == "dice" else "face"] for thing in label[kind]]


def tile_readings(photos, enrolment=None):
    """Whether each tile was read rightly, and how surely. Flowers and seasons are one class."""
    for image, spots, faces in photos:
        chances = read_faces(image, spots, enrolment)
        ordinary = len(FACES) - len(BONUS)
        merged = np.column_stack([chances[:, :ordinary], chances[:, ordinary:-1].sum(axis=1)])
        for row, face in zip(merged, faces, strict=True):
            yield row.argmax() == min(FACES.index(face), ordinary), row.max()


def die_readings(photos):
    for image, spots, values in photos:
        for row, value in zip(read_pips(image, spots)[:, :-1], values, strict=True):
            yield row.argmax() + 1 == value, row.max()


def report(title, readings):
    right, confidence = np.array(list(readings)).T
    bands = [(low, right[(low <= confidence) & (confidence < high)]) for low, high in pairwise(BANDS)]
    shown = ", ".join(f"from {low}: {band.sum():.0f}/{len(band)}" for low, band in bands)
    print(f"{title}: {right.sum():.0f}/{len(right)} = {right.mean():.3f} right; by confidence, {shown}")


def enrolment_from(photos):
    """Up to four tiles of each face, as a whole set would give, and how many photographs that took."""
    pictures, faces = [], []
    for used, (image, spots, labels) in enumerate(photos, 1):
        for picture, face in zip(straighten(image, find_poses(image, spots)), labels, strict=True):
            if faces.count(face) < 4:
                pictures.append(picture)
                faces.append(face)
        if len(set(faces)) == len(FACES) - len(BONUS) and len(faces) > 100:
            return Enrolment(np.array(pictures), faces), used
    raise SystemExit("These photographs do not show a whole set.")


def milliseconds(read, image, spots):
    start = time.process_time()
    for spot in spots:
        read(image, [spot])
    return 1000 * (time.process_time() - start) / len(spots)


def main(photos):
    cv2.setNumThreads(1)
    tiles, dice = photos / "tiles" / "dev", photos / "dice" / "dev"
    for width in TILE_WIDTHS:
        report(f"real tiles, {width or 'full'} px", tile_readings(photographs(tiles, "tiles", width)))
    for edge in DIE_EDGES:
        report(f"real dice, {edge or 'full'} px", die_readings(photographs(dice, "dice", edge)))
    report("rendered sets", tile_readings(photographs(photos / "sets", "tiles")))

    one_set = tiles / "pink-table"
    enrolment, used = enrolment_from(photographs(one_set, "tiles", 28))
    print(f"enrolled {len(enrolment.faces)} tiles from the first {used} photographs, at 28 px")
    for width in TILE_WIDTHS:
        held_back = list(photographs(one_set, "tiles", width))[used:]
        report(f"held back, {width or 'full'} px, not enrolled", tile_readings(held_back))
        report(f"held back, {width or 'full'} px, enrolled", tile_readings(held_back, enrolment))
    report(
        "other sets, under this enrolment",
        tile_readings(photographs(tiles / "justinchan", "tiles"), enrolment),
    )

    tile_ms = milliseconds(read_faces, *next(photographs(one_set, "tiles", 28))[:2])
    die_ms = milliseconds(read_pips, *next(photographs(dice, "dice", 16))[:2])
    print(f"CPU for one call: {tile_ms:.1f} ms a tile, {die_ms:.1f} ms a die")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
