"""One picture, addressed by places on the table.

A place is a complex number: the pixel where that spot was before the camera moved. Multiplying by `1j`
turns a direction a quarter clockwise on the screen.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from wallwatch_models.runtime import Picture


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

    def cut(self, grid: Grid, size: tuple[int, int]) -> Picture:
        """A picture of that width and height, whose pixels are the places that `grid` gives."""
        pixels, source = grid.then(self.camera), self.image
        # Sampling much more sparsely than the pixels lie would lose dice and seams between the samples.
        while abs(pixels.step) > 2.2:
            corners = np.array([pixels(complex(x, y)) for x in (0, size[0]) for y in (0, size[1])])
            left, top = (max(0, int(each.min()) - 2) for each in (corners.real, corners.imag))
            part = source[
                top : max(0, int(corners.imag.max()) + 3), left : max(0, int(corners.real.max()) + 3)
            ]
            if min(part.shape[:2]) < 4:
                break
            pixels, source = pixels.then(Grid(complex(left, top)).coarser(2).inverse()), _halved(part)
        step, origin = complex(pixels.step), complex(pixels.origin)
        matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(source, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(cut, np.uint8)

    def shows(self, place: complex) -> bool:
        pixel = self.camera(place)
        return bool(0 <= pixel.real < self.image.shape[1] and 0 <= pixel.imag < self.image.shape[0])

    def spot(self, place: complex, size: float) -> tuple[float, float, float]:
        pixel = self.camera(place)
        return pixel.real, pixel.imag, size * abs(self.camera.step)


def _halved(image: Picture) -> Picture:
    rows, columns = image.shape[0] // 2, image.shape[1] // 2
    return np.asarray(cv2.resize(image[: 2 * rows, : 2 * columns], (columns, rows)), np.uint8)
