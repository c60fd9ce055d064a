"""The net that reads along one wall, straightened so that its stacks are evenly spaced."""

from typing import Literal, NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from wallwatch_models.runtime import Floats, Picture, run

Places = NDArray[np.complex128]
"""Pixels of the picture, as x + iy."""
Numbers = NDArray[np.float64]
Net = Literal["stacks", "dealing"]
"""The second was trained on from the first, to follow a deal. It reads a faint seam less well."""

PITCH_PX, SIZE_PX, ROWS, CELL = 20, 16, 64, 4
CELLS = PITCH_PX // CELL
"""Readings to a stack."""
HIDDEN = 4
"""Follows the heights 0 to 3."""
_ASIDES = (np.arange(ROWS)[:, None] - (ROWS - 1) / 2) / SIZE_PX
_SHARPEN = (3 * np.eye(1, 9, 4, np.float32) - 2 / 9) / 58
_LOGS = np.log(np.arange(256, dtype=np.float32) + 16) - 4.5


class Course(NamedTuple):
    """A line through the picture, with a knot about every stack. Distances along it count knots."""

    knots: Places
    sizes: Numbers
    """A tile's width at each knot, not foreshortened."""

    def at(self, along: Numbers, aside: Numbers | float = 0) -> Places:
        """`aside` is in tile widths, to the right of the way forward."""
        steps, numbers = np.gradient(self.knots), np.arange(len(self.knots))
        across = 1j * steps / abs(steps) * self.sizes
        return np.interp(along, numbers, self.knots) + np.interp(along, numbers, across) * aside

    def cut(self, picture: Picture, *, is_quick: bool = False) -> Picture:
        """A large picture is first shrunk. If `is_quick` it is only ever halved, which costs far less."""
        columns = (len(self.knots) - 1) * PITCH_PX // 16 * 16
        middle, beside = self.at((np.arange(columns) + 0.5) / PITCH_PX, np.array([[0.0], [1.0]]))
        places = middle + (beside - middle) * _ASIDES
        # The far stacks of a wall that runs away from the camera have no pixels to spare.
        pitch = float(np.sort(abs(np.diff(self.knots)))[(len(self.knots) - 1) // 4]) / PITCH_PX
        shrink = 0.5 ** (int(pitch).bit_length() - 1) if is_quick else 1.2 / pitch
        if shrink < 1:
            # Sampling alone would skip most seams, which are thinner than a pixel of the strip.
            corner = complex(max(0, int(places.real.min()) - 2), max(0, int(places.imag.min()) - 2))
            part = picture[
                int(corner.imag) : max(0, int(places.imag.max()) + 4),
                int(corner.real) : max(0, int(places.real.max()) + 4),
            ]
            if min(part.shape[:2]) * shrink >= 1:
                picture = cast(Picture, cv2.resize(part, None, None, shrink, shrink, cv2.INTER_AREA))
                places = (places - corner + 0.5 + 0.5j) * shrink - 0.5 - 0.5j
        x, y = places.real.astype(np.float32), places.imag.astype(np.float32)
        return cast(Picture, cv2.remap(picture, x, y, cv2.INTER_CUBIC))


class Reading(NamedTuple):
    """One value for each cell along a course."""

    heights: Floats
    """Rows of chances: of 0, 1, 2 and 3 tiles, and of `HIDDEN`."""
    phase: NDArray[np.complex64]
    """A von Mises law: its angle is 0 at a stack's middle and ±π at a seam, and its size is how sure."""
    aside: Floats
    """The wall's middle line, as `Course.at` takes it."""
    pitch: Floats
    """A stack's width, in knots."""
    marks: Floats
    """Rows of chances: that the stack shows a face, and that its upper tile lies beside it."""
    walled: Floats
    """The chance that the top of any wall is there: this one, or one that it meets."""


def as_planes(both: Picture) -> Floats:
    """The net's input, from a strip and its earlier self. OpenCV does this far quicker than onnxruntime."""
    columns, planes = both.shape[1], cv2.split(both)
    # A faint seam is a level or two deep, which the pretrained first layer would all but lose.
    sharp = cv2.filter2D(np.vstack(planes[2::-1]), cv2.CV_32F, _SHARPEN, delta=-114 / 58)
    # In logarithms, an edge is the same in shadow as in light.
    return np.vstack([sharp, cv2.LUT(np.vstack(planes), _LOGS)], dtype=np.float32).reshape(-1, ROWS, columns)


def read_stacks(
    strip: Picture, whole: Picture | None = None, views: int = 4, net: Net = "dealing"
) -> Reading:
    """The mean of up to four readings, from either end and either side.

    `whole` is the same strip from before any tile was taken.
    """
    given = as_planes(cast(Picture, cv2.merge([strip, np.zeros_like(strip) if whole is None else whole])))
    turned = given, given[:, ::-1, ::-1], given[:, ::-1], given[:, :, ::-1]
    planes = run(net, np.stack(turned[:views]))[0]
    planes[1::2] = planes[1::2, :, ::-1]
    planes[1::2, 6] *= -1
    planes[1:3, 7] *= -1
    odds = np.exp(planes[:, :5] - planes[:, :5].max(1, keepdims=True))
    heights, mean = (odds / odds.sum(1, keepdims=True)).mean(0), planes.mean(0)
    marks = 0.5 + 0.5 * np.tanh(mean[9:] / 2)
    return Reading(heights, mean[5] + 1j * mean[6], mean[7], np.exp(mean[8]), marks[:2], marks[2])
