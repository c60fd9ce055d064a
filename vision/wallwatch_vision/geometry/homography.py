"""A projective map of one plane to another, on complex numbers."""

from typing import NamedTuple, cast

import cv2
import numpy as np

from wallwatch_models.runtime import Picture
from wallwatch_models.stacks import Numbers, Places

_SPARSEST = 2.2
"""Samples that lie more pixels apart than this would lose dice and seams between them."""
CORNERS = np.array([0, 1, 1 + 1j, 1j])


class Homography(NamedTuple):
    matrix: Numbers

    @classmethod
    def similarity(cls, factor: complex, shift: complex = 0) -> "Homography":
        return cls(
            np.array(
                [[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag], [0, 0, 1]]
            )
        )

    @classmethod
    def through(cls, starts: Places, ends: Places) -> "Homography":
        """Four points each."""
        one, other = (np.column_stack([each.real, each.imag]).astype(np.float32) for each in (starts, ends))
        return cls(cv2.getPerspectiveTransform(one, other).astype(np.float64))

    def __call__(self, points: Places | complex) -> Places:
        (a, b, c), (d, e, f), (g, h, i) = self.matrix.tolist()
        x, y = np.asarray(points).real, np.asarray(points).imag
        return np.asarray((complex(a, d) * x + complex(b, e) * y + complex(c, f)) / (g * x + h * y + i))

    def then(self, outer: "Homography") -> "Homography":
        return Homography(outer.matrix @ self.matrix)

    def inverse(self) -> "Homography":
        return Homography(np.asarray(cv2.invert(self.matrix.astype(float))[1]))

    def scale(self, points: Places | complex) -> Numbers:
        """How much it magnifies there, in the direction that is not foreshortened."""
        here, right, below = self(np.add.outer((0, 0.01, 0.01j), points))
        across, down = right - here, 1j * (below - here)
        return np.asarray((abs(across - down) + abs(across + down)) / 0.02)

    def cut(self, image: Picture, side: int) -> Picture:
        """A square picture, each of whose pixels this maps into `image`. Beyond the image it is black."""
        within = self
        while within.scale(side / 2 * (1 + 1j)) > _SPARSEST:
            corners = within(CORNERS * side)
            left, top = max(0, int(corners.real.min()) - 2), max(0, int(corners.imag.min()) - 2)
            part = image[
                top : max(0, int(corners.imag.max()) + 3), left : max(0, int(corners.real.max()) + 3)
            ]
            rows, columns = part.shape[0] // 2, part.shape[1] // 2
            if min(rows, columns) < 2:
                break
            image = cast(Picture, cv2.resize(part[: 2 * rows, : 2 * columns], (columns, rows)))
            within = within.then(Homography.similarity(0.5, -complex(left + 0.5, top + 0.5) / 2))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cast(Picture, cv2.warpPerspective(image, within.matrix, (side, side), flags=flags))
