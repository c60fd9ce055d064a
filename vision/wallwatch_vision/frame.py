"""One picture, addressed by places on the table.

A place is a complex number: the pixel where that spot was before the camera moved. Multiplying by `1j`
turns a direction a quarter clockwise on the screen.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from wallwatch_models.runtime import Picture

_SPARSEST = 2.2
"""Samples that lie more pixels apart than this would lose dice and seams between them."""


@dataclass(frozen=True)
class Grid:
    """Maps points of one plane to another by turning, scaling and shifting."""

    origin: complex = 0
    step: complex = 1

    def __call__(self, point: complex) -> complex:
        return self.origin + self.step * point

    def back(self, point: complex) -> complex:
        return (point - self.origin) / self.step

    def then(self, outer: "Grid") -> "Grid":
        return Grid(outer(self.origin), outer.step * self.step)

    def inverse(self) -> "Grid":
        return Grid(self.back(0), 1 / self.step)

    def coarser(self, times: int) -> "Grid":
        """The grid whose cells each hold `times` by `times` of these."""
        return Grid(self((times - 1) / 2 * (1 + 1j)), self.step * times)


class Frame:
    def __init__(self, t: float, image: Picture, camera: Grid) -> None:
        self.t = t
        self.image = image
        self.camera = camera
        """From places to this picture's pixels."""
        self._half: tuple[Grid, Picture] | None = None
        """The first part to be halved, which is the whole table, and the way to it from the pixels."""

    def cut(self, grid: Grid, size: tuple[int, int]) -> Picture:
        """A picture of that width and height, whose pixels are the places that `grid` gives."""
        pixels, source = grid.then(self.camera), self.image
        if abs(pixels.step) > _SPARSEST and self._half:
            within = pixels.then(self._half[0])
            if all(_is_inside(corner, self._half[1]) for corner in _corners(within, size)):
                pixels, source = within, self._half[1]
        while abs(pixels.step) > _SPARSEST:
            corners = _corners(pixels, size)
            columns, rows = [int(corner.real) for corner in corners], [int(corner.imag) for corner in corners]
            left, top = max(0, min(columns) - 2), max(0, min(rows) - 2)
            part = source[top : max(0, max(rows) + 3), left : max(0, max(columns) + 3)]
            if min(part.shape[:2]) < 4:
                break
            shrink, half = Grid(complex(left, top)).coarser(2).inverse(), _halved(part)
            if source is self.image and self._half is None:
                self._half = shrink, half
            pixels, source = pixels.then(shrink), half
        step, origin = complex(pixels.step), complex(pixels.origin)
        matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(source, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(cut, np.uint8)

    def shows(self, place: complex) -> bool:
        return _is_inside(self.camera(place), self.image)

    def spot(self, place: complex, size: float) -> tuple[float, float, float]:
        pixel = self.camera(place)
        return pixel.real, pixel.imag, size * abs(self.camera.step)


def _corners(grid: Grid, size: tuple[int, int]) -> list[complex]:
    return [grid(complex(x, y)) for x in (0, size[0]) for y in (0, size[1])]


def _is_inside(pixel: complex, image: Picture) -> bool:
    return bool(0 <= pixel.real < image.shape[1] and 0 <= pixel.imag < image.shape[0])


def _halved(image: Picture) -> Picture:
    rows, columns = image.shape[0] // 2, image.shape[1] // 2
    return np.asarray(cv2.resize(image[: 2 * rows, : 2 * columns], (columns, rows)), np.uint8)
