"""Makes an old example new: other colours, a real arm across it, marks drawn on it."""

import cv2
import numpy as np
from numpy.random import Generator

from training.table.fit import recolour
from training.table.raster import Array

Arms = list[tuple[Array, float]]


def covered(rng: Generator, picture: Array, tile_px: float, arms: Arms) -> Array:
    """Lays a real hand or arm on the picture, or blanks a part, and gives the mask of what is now hidden."""
    rows, columns = picture.shape[:2]
    opacity: Array = np.zeros((rows, columns), np.float32)
    if rng.random() < 0.12:
        x, y, wide, high = rng.integers(0, (columns, rows, int(8 * tile_px), int(8 * tile_px)))
        opacity[y : y + high, x : x + wide] = 1
        paint = np.full_like(picture, rng.integers(256))
    else:
        arm, arm_tile_px = arms[rng.integers(len(arms))]
        middle = (arm.shape[1] / 2, arm.shape[0] / 2)
        placing = cv2.getRotationMatrix2D(
            middle, rng.uniform(0, 360), tile_px / arm_tile_px * rng.uniform(0.7, 1.3)
        )
        placing[:, 2] += rng.uniform(-0.1, 1.1, 2) * (columns, rows) - middle
        laid = cv2.warpAffine(arm, placing, (columns, rows))
        opacity = laid[..., 3].astype(np.float32) / 255
        paint = cv2.convertScaleAbs(laid[..., :3], alpha=rng.uniform(0.4, 1.25))
    picture[:] = cv2.blendLinear(paint, picture, opacity, 1 - opacity)
    return np.asarray(opacity > 0.5)


def spoilt(rng: Generator, picture: Array, is_real: bool) -> Array:
    """The few real pictures are changed the most."""
    if rng.random() < 0.06:
        a, b = (rng.random((2, 2)) * picture.shape[1::-1]).astype(int).tolist()
        cv2.arrowedLine(
            picture, a, b, rng.integers(256, size=3).tolist(), int(rng.integers(1, 4)), cv2.LINE_AA
        )
    if rng.random() < (0.5 if is_real else 0.1):
        size, shrink = picture.shape[1::-1], rng.uniform(0.45, 1)
        small = cv2.resize(picture, None, None, shrink, shrink, cv2.INTER_AREA)
        jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 98))])[1]
        picture = cv2.resize(
            np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)), size, interpolation=cv2.INTER_CUBIC
        )
    if rng.random() < 0.2:
        # A phone clips bright plastic and smooths what is left. Only the outline then shows the seams.
        picture = cv2.convertScaleAbs(picture, alpha=rng.uniform(1, 1.5))
        picture = cv2.bilateralFilter(picture, 7, rng.uniform(20, 90), 3)
    if rng.random() < (0.6 if is_real else 0.25):
        picture = picture[..., rng.permutation(3)]
    return recolour(rng, cv2.convertScaleAbs(picture, alpha=0.85)) if rng.random() < 0.7 else picture
