"""Stages pictures of whole sets, half of them wrong, with their answers in the form that `score sets` reads.

Usage: python tests/benchmarks/staged_sets.py ART OUT FIRST_SEED COUNT

ART holds a folder for each style, of faces named like `5m.png`. A style without bonus tiles is a riichi set.
"""

import json
import math
import sys
from pathlib import Path

import cv2
import numpy as np

from wallwatch_models.faces import BONUS, ORDINARY

WIDTH, LENGTH = 72, 96
SIDE = 1900
LAYOUTS = ("block", "block", "bricks", "rows", "scatter")
CLOTHS = ((60, 110, 30), (120, 70, 30), (50, 40, 130), (90, 130, 170), (60, 60, 60), (205, 210, 212))
CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2


def places(layout, count, rng):
    """Each tile's middle, from the table's middle, and its turn in degrees."""
    if layout == "scatter":
        laid = []
        while len(laid) < count:
            new = (tuple(rng.uniform(-0.44, 0.44, 2) * SIDE), (WIDTH, LENGTH), rng.uniform(0, 360))
            if not any(cv2.rotatedRectangleIntersection(new, old)[0] for old in laid):
                laid.append(new)
        return [(np.array(middle), turn) for middle, _, turn in laid]
    columns = int(rng.integers(12, 19))
    gap = rng.uniform(6, 40) if layout == "rows" else 0
    shifts = rng.uniform(-0.5, 0.5, count) * (layout != "block")
    cells = [divmod(index, columns) for index in range(count)]
    middles = np.array([((column + shifts[row]) * WIDTH, row * (LENGTH + gap)) for row, column in cells])
    middles += rng.normal(0, 0.7, middles.shape) - (middles.max(axis=0) + middles.min(axis=0)) / 2
    return [(middle, rng.choice([0, 180]) + rng.normal(0, 0.5)) for middle in middles]


def face_picture(path, body, seam, zoom):
    """The face on a tile of this colour, whose rounded rim is darker by `seam`."""
    art = np.ones((LENGTH, WIDTH, 3))
    if path:
        size = (round(WIDTH / zoom), round(LENGTH / zoom))
        padded = np.pad(cv2.imread(str(path)), ((64, 64), (48, 48), (0, 0)), constant_values=255)
        padded = cv2.resize(padded, (WIDTH * 3 // 2, LENGTH * 3 // 2), interpolation=cv2.INTER_AREA)
        art = (
            cv2.resize(cv2.getRectSubPix(padded, size, (WIDTH * 0.75, LENGTH * 0.75)), (WIDTH, LENGTH)) / 255
        )
    inside = cv2.GaussianBlur(np.pad(np.ones((LENGTH - 2, WIDTH - 2)), 1), (0, 0), 1.3, borderType=0)
    return (art * body * (1 - seam * (1 - inside))[..., None]).astype(np.uint8)


def table(tiles, art, layout, rng):
    """The tiles from above. Also each one's face and corners. None leaves its place empty."""
    cloth = np.array(CLOTHS[rng.integers(len(CLOTHS))])
    image = (cloth + cv2.resize(rng.normal(0, 4, (300, 300)), (SIDE, SIDE))[..., None]).astype(np.uint8)
    body = rng.uniform(225, 250) * np.array([rng.uniform(0.86, 1), rng.uniform(0.96, 1), 1])
    seam, zoom, drop = rng.choice([0.08, 0.2, 0.5, 0.9]), rng.uniform(0.95, 1.12), rng.uniform(0, 26)
    blank = rng.random() < 0.5 or not (art / "WD.png").exists()
    laid = zip(tiles, places(layout, len(tiles), rng), strict=True)
    laid = [(face, middle + SIDE / 2, turn) for face, (middle, turn) in laid if face]
    for depth, colour in ((1.3, cloth * 0.6), (1, np.array([40, 150, 220])), (0.7, body * 0.8)):
        for _, middle, turn in laid:
            top = cv2.boxPoints((tuple(middle), (WIDTH, LENGTH), turn))
            hull = cv2.convexHull(np.vstack([top, top + np.array([3, drop]) * depth]).astype(np.int32))
            cv2.fillConvexPoly(image, hull, colour.tolist(), cv2.LINE_AA)
    for face, middle, turn in laid:
        path = None if face == "WD" and blank else art / f"{face}.png"
        placing = cv2.getRotationMatrix2D((WIDTH / 2, LENGTH / 2), -turn, 1.015)
        left, top = (middle - 70).astype(int)
        placing[:, 2] += middle - (left + WIDTH / 2, top + LENGTH / 2)
        near = image[top : top + 140, left : left + 140]
        picture = face_picture(path, body, seam, zoom)
        near[:] = cv2.warpAffine(picture, placing, (140, 140), near.copy(), borderMode=cv2.BORDER_TRANSPARENT)
    return image, [(face, cv2.boxPoints((tuple(at), (WIDTH, LENGTH), turn))) for face, at, turn in laid]


def photograph(image, laid, rng):
    """As a phone held over the table sees it: turned, up to 35° off vertical, unevenly lit and noisy."""
    side, tilt = int(rng.uniform(950, 1600)), math.radians(rng.uniform(0, 35))
    turn = rng.choice([0, math.pi / 2]) + rng.normal(0, 0.12)
    x, y = (CORNERS @ [[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]]).T
    seen = np.column_stack([x, y * math.cos(tilt)]) / (1 - y * math.sin(tilt) / 1.4)[:, None]
    seen = (seen / abs(seen).max() / 2 + 0.5) * side
    view = cv2.getPerspectiveTransform(np.float32((CORNERS + 0.5) * SIDE), np.float32(seen))
    image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.8, 1.6))
    image = cv2.warpPerspective(image, view, (side, side), borderMode=cv2.BORDER_REPLICATE)
    light = cv2.resize(rng.normal(rng.uniform(0.7, 1.05), 0.07, (4, 4)), (side, side))[..., None]
    noise = rng.standard_normal(image.shape, np.float32) * rng.uniform(1, 5)
    corners = cv2.perspectiveTransform(np.array([corners for _, corners in laid]), view)
    boxes = np.hstack([corners.min(axis=1), corners.max(axis=1)]).round().astype(int).tolist()
    tiles = [{"box": box, "face": face} for box, (face, _) in zip(boxes, laid, strict=True)]
    return (image * light + noise).clip(0, 255).astype(np.uint8), tiles


def main(styles, out, first, count):
    out.mkdir(parents=True)
    with (out / "labels.jsonl").open("w") as labels:
        for seed in range(first, first + count):
            rng = np.random.default_rng(seed)
            art, layout = styles[seed % len(styles)], rng.choice(LAYOUTS)
            riichi = not (art / "F1.png").exists() or rng.random() < 0.3
            tiles = [*ORDINARY * 4, *(() if riichi else BONUS)]
            tiles = list(map(str, rng.permutation(tiles) if rng.random() < 0.6 else sorted(tiles)))
            gone, added = map(str, rng.choice(sorted(set(tiles)), 2, replace=False))
            missing, extra = [([], []), ([gone], []), ([], [added]), ([gone], [added])][
                rng.choice(4, p=[0.5, 0.2, 0.1, 0.2])
            ]
            if missing:
                tiles[tiles.index(gone)] = added if extra else None
            elif extra:
                tiles.append(added)
            name = f"{seed}-{art.name}-{layout}.jpg"
            picture, found = photograph(*table(tiles, art, layout, rng), rng)
            cv2.imwrite(str(out / name), picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 92))])
            label = {
                "image": name,
                "rules": "riichi" if riichi else "mcr",
                "missing": missing,
                "extra": extra,
            }
            print(json.dumps(label | {"complete": True, "tiles": found}), file=labels)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main(sorted(Path(sys.argv[1]).iterdir()), Path(sys.argv[2]), *map(int, sys.argv[3:]))
