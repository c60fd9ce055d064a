"""Pinhole cameras, and what lenses, sensors and codecs do to a picture."""

import cmath
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from training.table.look import noise
from training.table.raster import Array


@dataclass(frozen=True)
class Camera:
    matrix: Array
    """3 by 4; the last row gives depth in millimetres."""
    focal: float
    eye: Array

    def project(self, points: Array) -> Array:
        """Pixels, as complex numbers, of points whose last axis is x, y, z."""
        seen = points @ self.matrix[:, :3].T + self.matrix[:, 3]
        return np.asarray((seen[..., 0] + 1j * seen[..., 1]) / np.maximum(seen[..., 2], 60))

    def at(self, place: complex, level: float) -> complex:
        return complex(self.project(np.array([place.real, place.imag, level])))

    def reframed(self, factor: complex, shift: complex) -> "Camera":
        """The camera whose pixel is this one's times `factor` plus `shift`."""
        move = np.array(
            [[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag], [0, 0, 1]]
        )
        return Camera(move @ self.matrix, self.focal * abs(factor), self.eye)


def random_camera(rng: Generator) -> Camera:
    """Looks at the table's centre, which falls on pixel 0 at one pixel to the millimetre."""
    height = rng.uniform(720, 1600)
    tilt = rng.uniform(0.15, 0.65) if rng.random() < 0.25 else abs(rng.normal(0, 0.08))
    return camera_at(height / np.cos(tilt), tilt, rng.uniform(0, 2 * np.pi), np.array([0, 1, 0]))


def camera_at(reach: float, tilt: float, bearing: float, up: Array) -> Camera:
    """`reach` millimetres from the table's centre, with `up` toward the top of its picture."""
    foot = cmath.rect(reach * np.sin(tilt), bearing)
    eye = np.array([foot.real, foot.imag, reach * np.cos(tilt)])
    distance = float(np.linalg.norm(eye))
    forward = -eye / distance
    right = np.cross(forward, up)
    right /= np.linalg.norm(right)
    turn = np.array([right * distance, np.cross(forward, right) * distance, forward])
    return Camera(np.column_stack([turn, -turn @ eye]), distance, eye)


@dataclass(frozen=True)
class Sensor:
    gains: Array
    gamma: float
    detail: float
    """The sensor's pixels for each of ours."""
    blur: float
    grain: float
    quality: int

    def record(self, rng: Generator, light: Array) -> Array:
        height, width = light.shape[:2]
        size = (round(width * self.detail), round(height * self.detail))
        picture: Array = cv2.resize(
            light, size, interpolation=cv2.INTER_AREA if self.detail < 1 else cv2.INTER_LINEAR
        )
        picture = cv2.GaussianBlur(picture, (0, 0), self.blur)
        picture = cv2.pow(np.maximum(picture * self.gains, 0), self.gamma) * 255
        picture = picture + noise(rng, size, size)[..., None] * self.grain
        picture = picture + rng.standard_normal(picture.shape, dtype=np.float32) * (self.grain / 2)
        _, coded = cv2.imencode(
            ".jpg", picture.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, self.quality]
        )
        return cv2.resize(np.asarray(cv2.imdecode(coded, cv2.IMREAD_COLOR)), (width, height))


def random_sensor(rng: Generator, detail: tuple[float, float]) -> Sensor:
    exposure = rng.uniform(0.75, 1.2) if rng.random() < 0.75 else rng.uniform(0.35, 0.8)
    return Sensor(
        gains=(exposure * np.exp(rng.normal(0, 0.07, 3))).astype(np.float32),
        gamma=rng.uniform(0.8, 1.2),
        detail=rng.uniform(*detail),
        blur=rng.uniform(0.2, 0.85),
        grain=rng.uniform(0, 2.6) ** 2,
        quality=int(rng.integers(45, 98)),
    )


def close_sensor(rng: Generator) -> Sensor:
    """For a small part of a picture, at the size at which a table's camera gives it."""
    sensor = random_sensor(rng, (1, 1))
    return replace(sensor, blur=sensor.blur * 0.7, grain=sensor.grain * 0.4, quality=92)
