"""Where the four players sit."""

import cmath
import math

TABLE_PITCHES = 22
"""How far from its centre a table reaches."""
_CHAIR_PITCHES = 30
"""From the table's centre to a chair, in tile widths."""


class Chairs:
    """Chair 0 is at the bottom of the picture, and the others follow counter-clockwise."""

    def __init__(self, centre: complex, pitch: float, edge: complex) -> None:
        """`edge` is the direction of any edge of the table."""
        self.centre, self.pitch = centre, pitch
        self._bottom = max((edge * 1j**k for k in range(4)), key=lambda way: way.imag)

    def way_to(self, chair: int) -> complex:
        return complex(self._bottom * (-1j) ** chair)

    def toward(self, way: complex) -> int:
        return round(-cmath.phase(way / self._bottom) / (math.pi / 2)) % 4

    def pointed_at(self, place: complex, heading: complex) -> complex:
        """The way from the centre to where an arm at `place`, followed home, passes the chairs."""
        start = (place - self.centre) / (_CHAIR_PITCHES * self.pitch)
        heading = heading / abs(heading) if heading else 1
        ahead = start / heading
        end = start + heading * max(0.0, math.sqrt(max(0.0, 1 - ahead.imag**2)) - ahead.real)
        return end / abs(end)
