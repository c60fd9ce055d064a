"""Finds and reads dice."""

from collections.abc import Iterator

import numpy as np

from wallwatch_models import finder
from wallwatch_models.cutting import cut
from wallwatch_models.pips import centred, read_pips
from wallwatch_models.runtime import Floats
from wallwatch_models.stacks import Places
from wallwatch_vision.perception.cloth import CHANGE
from wallwatch_vision.perception.frame import Frame, sample
from wallwatch_vision.perception.things import PATCH, Spot, Things


class Dice(Things):
    _APART, _TWINS, _MOST, _FAINTEST, _AGREEING = 0.36, 0.36, 12, 0.2, 0.13
    _EDGE, _EDGE_PX, _WINDOW, _BOX = 0.56, 17, 96, 1.25
    """A die's usual edge, in tile widths and in the finder's window; and its box over its edge."""
    _STEADY_S = 20.0

    def _has_changed(self, frame: Frame, spots: list[Spot], places: Places, peaks: Places) -> np.ndarray:
        """A machine rolls them untouched."""
        earlier = np.array([spot.patch for spot in spots]).reshape(-1, len(PATCH), 3)
        now = sample(frame.small, places[:, None] + PATCH).reshape(earlier.shape)
        return np.asarray(abs(now - earlier).max((1, 2), initial=0) > CHANGE)

    def _read(self, frame: Frame, places: list[complex]) -> Iterator[tuple[complex, Floats]]:
        """The scene net cannot part two dice that touch, so the finder looks closer."""
        spots: list[tuple[complex, float]] = []
        searched: list[complex] = []
        for place in places:
            pixel, edge = (
                complex(frame.plane(place)) + 0.5 + 0.5j,
                self._EDGE * float(frame.plane.scale(place)),
            )
            if all(abs(pixel - other) > 1.2 * edge for other in searched):
                searched.append(pixel)
                spots += [box for box in self._boxes(frame, pixel, edge) if _is_apart(box, spots)]
            spots += [(pixel, edge)] * _is_apart((pixel, 0.85 * edge), spots)
        # Seen aslant, a die's top and its side can be proposed apart. Centring brings them together.
        proposed, spots = [(pixel.real, pixel.imag, edge) for pixel, edge in spots], []
        for x, y, edge in centred(frame.image, proposed):
            spots += [(complex(x, y), edge)] * _is_apart((complex(x, y), edge), spots)
        readings = read_pips(frame.image, [(pixel.real, pixel.imag, edge) for pixel, edge in spots])
        back = frame.plane.inverse()
        for (pixel, _), reading in zip(spots, readings, strict=True):
            # Shown bare cloth, the pips net only shrugs. A die has at most two plausible values.
            values, real = reading[:-1], np.sort(reading[:-1])[-2:].sum() ** 3
            yield complex(back(pixel - 0.5 - 0.5j)), np.append(values / values.sum() * real, 1 - real)

    def _boxes(self, frame: Frame, pixel: complex, edge: float) -> Iterator[tuple[complex, float]]:
        zoom, side = edge / self._EDGE_PX, self._WINDOW
        window = cut(frame.image, (pixel.real, pixel.imag), (side * zoom,) * 2, (side, side))
        for (left, top, right, bottom), _ in finder.propose_dice(window, 0.2)[:3]:
            off, size = complex(left + right - side, top + bottom - side) / 2, max(right - left, bottom - top)
            if abs(off) < 1.9 * self._EDGE_PX:
                yield pixel + zoom * off, zoom * size / self._BOX


def _is_apart(spot: tuple[complex, float], others: list[tuple[complex, float]]) -> bool:
    return all(abs(spot[0] - pixel) > 0.7 * spot[1] for pixel, _ in others)
