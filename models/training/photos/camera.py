"""Spoils pictures as cameras and codecs do."""

from random import choice, randint, uniform

import cv2
import numpy as np

from training.photos.scene import Array, chance, log_uniform

_GREY = np.tile([0.11, 0.59, 0.3], (3, 1))
_NOISE = np.random.default_rng(0).standard_normal(1 << 20).astype(np.float32)


def recolour(picture: Array, hue: float = 0.12) -> Array:
    """Another exposure, colour cast, saturation and haze; hues are mixed by about `hue`."""
    saturation = uniform(0.5, 1.35) if chance(0.95) else uniform(0, 0.4)
    mixing = np.random.randn(3, 3) * hue
    matrix = saturation * np.eye(3) + (1 - saturation) * _GREY + mixing - mixing.mean(axis=1, keepdims=True)
    gain = log_uniform(0.25, 0.7) if chance(0.2) else uniform(0.7, 1.3)
    haze = uniform(-0.12, 0.25) if chance(0.5) else 0.0
    cast = np.exp(np.random.randn(3, 1) * choice([0.03, 0.08, 0.16])) * gain
    return cv2.transform(picture, np.hstack([matrix * (1 - haze), np.full((3, 1), 230 * haze)]) * cast)


def film(pictures: list[Array], coarsest: float) -> Array:
    """The pictures, blurred, noisy and compressed, at as little as `coarsest` of their resolution.

    They go through in strips of a few, since on pictures this small each call costs more than its work.
    """
    strips = [_film(np.vstack(pictures[at : at + 4]), coarsest) for at in range(0, len(pictures), 4)]
    return np.vstack(strips).reshape(len(pictures), *pictures[0].shape)


def _film(strip: Array, coarsest: float) -> Array:
    if chance(0.2):
        return strip
    size = (strip.shape[1], strip.shape[0])
    scale = uniform(coarsest, 1.15)
    if chance(0.5):
        strip = cv2.GaussianBlur(strip, (5, 5), uniform(0.3, 0.95), sigmaY=uniform(0.3, 0.95))
    elif chance(0.25):
        strip = cv2.addWeighted(strip, 1.8, cv2.GaussianBlur(strip, (5, 5), 1.2), -0.8, 0)
    small = (round(size[0] * scale), round(size[1] * scale))
    strip = cv2.resize(strip, small, interpolation=cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR)
    if chance(0.6):
        start = randint(0, len(_NOISE) - strip.size)
        noise = _NOISE[start : start + strip.size].reshape(strip.shape)
        strip = cv2.addWeighted(strip, 1, noise, log_uniform(1, 8), 0, dtype=cv2.CV_8U)
    if chance(0.1):
        # Dust, glints and dead pixels.
        count = int(log_uniform(0.001, 0.015) * small[0] * small[1])
        specks = np.random.randint(0, small[1], count), np.random.randint(0, small[0], count)
        strip[specks] = np.random.choice([0, 255], (count, 1))
    if chance(0.7):
        _, packed = cv2.imencode(".jpg", strip, [cv2.IMWRITE_JPEG_QUALITY, randint(35, 92)])
        strip = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return cv2.resize(strip, size)
