"""Draws what was found over a photograph."""

from collections.abc import Collection, Sequence
from typing import cast

import cv2
import numpy as np

from wallwatch_models.runtime import Picture
from wallwatch_models.stacks import Places
from wallwatch_vision.perception.counting import SeenWall
from wallwatch_vision.photos.built import Survey
from wallwatch_vision.photos.detection import SURE, Box, Die, Tile
from wallwatch_vision.photos.set_check import SetCheck

Colour = tuple[int, int, int]

_TILE, _DIE, _WALL, _DOUBT = (120, 255, 120), (255, 220, 90), (255, 150, 255), (0, 190, 255)
_LEGIBLE_BOX = 64
_LONGEST_SIDE = 4096
_SURVEY_SIDE = 1280
_WRONG = (90, 90, 255)


class _Canvas:
    """A copy of the photograph, enlarged until labels fit on the things that they name."""

    def __init__(self, image: Picture, things: Sequence[Tile | Die]) -> None:
        widths = sorted(thing.box[2] - thing.box[0] for thing in things)
        usual = max(1, widths[len(widths) // 2]) if widths else _LEGIBLE_BOX
        self.zoom = max(1.0, min(_LEGIBLE_BOX / usual, _LONGEST_SIDE / max(image.shape)))
        self._text_size = max(0.4, usual * self.zoom / 170)
        self._line = max(1, round(self._text_size * 2.5))
        self.image = cast(Picture, cv2.resize(image, None, fx=self.zoom, fy=self.zoom))

    def box(self, box: Box, text: str, colour: Colour) -> None:
        cv2.rectangle(self.image, self._at(*box[:2]), self._at(*box[2:]), colour, self._line)
        self._label(self._at(*box[:2]), text, colour)

    def _at(self, x: float, y: float) -> tuple[int, int]:
        return round(x * self.zoom), round(y * self.zoom)

    def _label(self, corner: tuple[int, int], text: str, colour: Colour) -> None:
        font, weight = cv2.FONT_HERSHEY_SIMPLEX, max(1, self._line // 2)
        (width, height), _ = cv2.getTextSize(text, font, self._text_size, weight)
        x, y = corner
        cv2.rectangle(self.image, corner, (x + width + 3, y + height + 4), colour, -1)
        cv2.putText(
            self.image, text, (x + 2, y + height + 1), font, self._text_size, (0, 0, 0), weight, cv2.LINE_AA
        )


def draw_found(
    image: Picture, tiles: Sequence[Tile], dice: Sequence[Die], walls: Sequence[SeenWall]
) -> Picture:
    """Boxes and names everything. An unsure reading is amber, and has a question mark."""
    canvas = _Canvas(image, [*tiles, *dice])
    _mark_seen(canvas.image, canvas.zoom, walls)
    for tile in tiles:
        canvas.box(tile.box, *_marked(tile.face, _TILE, unsure=tile.confidence < SURE))
    for die in dice:
        canvas.box(die.box, *_marked(str(die.value), _DIE, unsure=die.confidence < SURE))
    return canvas.image


def draw_survey(image: Picture, survey: Survey, wrong: Collection[str | None]) -> Picture:
    """Marks each stack, and gives each wall's count. `wrong` names the seats whose walls are."""
    zoom = _SURVEY_SIDE / max(image.shape)
    size = [max(1, round(side * zoom)) for side in image.shape[1::-1]]
    copy = cast(
        Picture, cv2.resize(image, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    )
    if not survey.seats:
        _mark_seen(copy, zoom, survey.seen.walls)
    for seat, wall in survey.seats.items():
        count = survey.event.stacks[seat]
        colour = _WRONG if seat in wrong else _WALL if count else _DOUBT
        _mark_wall(copy, zoom * wall.places, f"{seat}: {count or '?'}{' !' * (seat in wrong)}", colour)
    for stack, height in (survey.event.heights or {}).items():
        place = zoom * survey.seats[stack[0]].places[int(stack[1:]) - 1]
        _tag(copy, place, f"{height or '?'} high", _WRONG if height else _DOUBT, 0.6)
    return copy


def _mark_seen(image: Picture, zoom: float, walls: Sequence[SeenWall]) -> None:
    for wall in walls:
        _mark_wall(image, zoom * wall.places, str(wall.stacks or "?"), _WALL if wall.stacks else _DOUBT)


def _mark_wall(image: Picture, places: Places, text: str, colour: Colour) -> None:
    """The count stands beside the wall, on the side of the picture's middle, so that it hides no stack."""
    unit = max(image.shape) / _SURVEY_SIDE
    for place in places:
        for radius, paint in ((6, (0, 0, 0)), (4, colour)):
            cv2.circle(image, _pixel(place), max(1, round(radius * unit)), paint, -1, cv2.LINE_AA)
    middle, across = places.mean(), 1j * np.exp(1j * np.angle(places[-1] - places[0]))
    inward = across if ((complex(*image.shape[1::-1]) / 2 - middle) / across).real > 0 else -across
    _tag(image, middle + unit * complex(95 * inward.real, 50 * inward.imag), text, colour, 1)


def _tag(image: Picture, middle: complex, text: str, colour: Colour, scale: float) -> None:
    scale *= max(0.4, max(image.shape) / _SURVEY_SIDE)
    font, weight = cv2.FONT_HERSHEY_SIMPLEX, max(1, round(2 * scale))
    half = complex(*cv2.getTextSize(text, font, scale, weight)[0]) / 2
    box = half + (7 + 7j) * scale
    x = min(max(middle.real, box.real), image.shape[1] - box.real)
    middle = complex(x, min(max(middle.imag, box.imag), image.shape[0] - box.imag))
    cv2.rectangle(image, _pixel(middle - box), _pixel(middle + box), colour, -1)
    cv2.putText(image, text, _pixel(middle - half.conjugate()), font, scale, (0, 0, 0), weight, cv2.LINE_AA)


def _pixel(place: complex) -> tuple[int, int]:
    return round(place.real), round(place.imag)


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
