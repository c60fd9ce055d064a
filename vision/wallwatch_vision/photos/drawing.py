"""Draws what was found over a photograph."""

from collections.abc import Sequence
from typing import cast

import cv2

from wallwatch_models.runtime import Picture
from wallwatch_vision.photos.detection import SURE, Box, Die, Tile
from wallwatch_vision.photos.set_check import SetCheck
from wallwatch_vision.view import WallView

Colour = tuple[int, int, int]

_TILE, _DIE, _WALL, _DOUBT = (120, 255, 120), (255, 220, 90), (255, 150, 255), (0, 190, 255)
_LEGIBLE_BOX = 64
_LONGEST_SIDE = 4096


class _Canvas:
    """A copy of the photograph, enlarged until labels fit on the things that they name."""

    def __init__(self, image: Picture, things: Sequence[Tile | Die]) -> None:
        widths = sorted(thing.box[2] - thing.box[0] for thing in things)
        usual = max(1, widths[len(widths) // 2]) if widths else _LEGIBLE_BOX
        self._zoom = max(1.0, min(_LEGIBLE_BOX / usual, _LONGEST_SIDE / max(image.shape)))
        self._text_size = max(0.4, usual * self._zoom / 170)
        self._line = max(1, round(self._text_size * 2.5))
        self.image = cast(Picture, cv2.resize(image, None, fx=self._zoom, fy=self._zoom))

    def box(self, box: Box, text: str, colour: Colour) -> None:
        cv2.rectangle(self.image, self._at(*box[:2]), self._at(*box[2:]), colour, self._line)
        self._label(self._at(*box[:2]), text, colour)

    def wall(self, wall: WallView) -> None:
        (x0, y0), (x1, y1) = wall.ends
        cv2.line(self.image, self._at(x0, y0), self._at(x1, y1), _WALL, self._line, cv2.LINE_AA)
        for stack in wall.stacks:
            cv2.circle(self.image, self._at(*stack.at), self._line * 3, _WALL, -1, cv2.LINE_AA)
        self._label(self._at((x0 + x1) / 2, (y0 + y1) / 2), f"{len(wall.stacks)} stacks", _WALL)

    def _at(self, x: float, y: float) -> tuple[int, int]:
        return round(x * self._zoom), round(y * self._zoom)

    def _label(self, corner: tuple[int, int], text: str, colour: Colour) -> None:
        font, weight = cv2.FONT_HERSHEY_SIMPLEX, max(1, self._line // 2)
        (width, height), _ = cv2.getTextSize(text, font, self._text_size, weight)
        x, y = corner
        cv2.rectangle(self.image, corner, (x + width + 3, y + height + 4), colour, -1)
        cv2.putText(
            self.image, text, (x + 2, y + height + 1), font, self._text_size, (0, 0, 0), weight, cv2.LINE_AA
        )


def draw_found(
    image: Picture, tiles: Sequence[Tile], dice: Sequence[Die], walls: Sequence[WallView]
) -> Picture:
    """Boxes and names everything. An unsure reading is amber, and has a question mark."""
    canvas = _Canvas(image, [*tiles, *dice])
    for wall in walls:
        canvas.wall(wall)
    for tile in tiles:
        canvas.box(tile.box, *_marked(tile.face, _TILE, unsure=tile.confidence < SURE))
    for die in dice:
        canvas.box(die.box, *_marked(str(die.value), _DIE, unsure=die.confidence < SURE))
    return canvas.image


def draw_set(image: Picture, check: SetCheck) -> Picture:
    """Numbers every tile, so that a referee can say which one to correct."""
    canvas = _Canvas(image, check.tiles)
    for number, tile in enumerate(check.tiles, 1):
        canvas.box(tile.box, *_marked(f"{number}:{tile.face}", _TILE, unsure=number in check.doubtful))
    for die in check.dice:
        canvas.box(die.box, "die", _DIE)
    return canvas.image


def _marked(text: str, colour: Colour, *, unsure: bool) -> tuple[str, Colour]:
    return (f"{text}?", _DOUBT) if unsure else (text, colour)
