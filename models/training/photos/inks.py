"""A set's inks, and lettering in them. A sheet holds the light that the ink lets through."""

import subprocess
from functools import cache
from random import choice, random, uniform

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from training.photos.scene import Array, Colour, chance, hsv

WIDTH, HEIGHT = 96, 128
WHITE = (255, 255, 255)
PRINT = ("Noto Serif CJK TC:bold", "Noto Serif CJK TC", "Noto Sans CJK TC", "LXGW WenKai:bold")
BRUSH = ("KouzanBrushFont", "KouzanBrushFontGyousyo", "AoyagiKouzanFontT", "LXGW WenKai:bold")


class Style:
    """One imagined set's inks."""

    def __init__(self) -> None:
        self.black = hsv(random(), uniform(0, 0.4), uniform(0.02, 0.22))
        self.red = hsv(uniform(-0.04, 0.03), uniform(0.65, 1), uniform(0.5, 0.92))
        self.green = hsv(uniform(0.28, 0.47), uniform(0.55, 1), uniform(0.2, 0.62))
        self.blue = hsv(uniform(0.57, 0.7), uniform(0.55, 1), uniform(0.25, 0.75))
        self.bright = self.red
        # Japanese sets are painted in little but black and maroon.
        if chance(0.3):
            self.red = hsv(uniform(-0.04, 0.04), uniform(0.5, 0.9), uniform(0.3, 0.6))
            self.green = hsv(uniform(0.28, 0.5), uniform(0.1, 0.8), uniform(0.08, 0.3))
            self.blue = self.black
        self.dark = choice([self.black, self.blue])

    def any(self) -> Colour:
        return choice([self.red, self.green, self.green, self.dark, self.blue])


@cache
def _font(name: str) -> ImageFont.FreeTypeFont:
    path = subprocess.run(["fc-list", "-f", "%{file}\n", name], capture_output=True, text=True, check=True)
    if not path.stdout:
        raise SystemExit(f"The font {name} is not installed")
    # The colour emoji come in this size alone.
    return ImageFont.truetype(min(path.stdout.splitlines()), 109)


@cache
def glyph(character: str, font: str) -> Array:
    """The character in black, or its own colours, on a white square. Blank if the font lacks it."""
    sheets = [Image.new("RGB", (140, 140), "white") for _ in range(2)]
    for sheet, text in zip(sheets, (character, "\uffff"), strict=True):
        ImageDraw.Draw(sheet).text((70, 70), text, "black", _font(font), "mm", embedded_color=True)
    drawn, lacking = (np.asarray(sheet)[..., ::-1] for sheet in sheets)
    if np.array_equal(drawn, lacking):
        return np.full((80, 80, 3), 255, np.uint8)
    left, top, width, height = cv2.boundingRect(255 - drawn.min(axis=2))
    # A flat or narrow character, such as a one, keeps its shape.
    across, down = max(width, 0.8 * height) + 6, max(height, 0.7 * width) + 6
    centre = (left + width / 2, top + height / 2)
    square = cv2.getRectSubPix(drawn.copy(), (int(across), int(down)), centre)
    return cv2.resize(square, (80, 80), interpolation=cv2.INTER_AREA)


def stamp(sheet: Array, cover: Array, colour: Colour) -> None:
    """Inks `sheet` where `cover` is opaque."""
    absorbed = cv2.merge([cv2.convertScaleAbs(cover, alpha=1 - channel / 255) for channel in colour])
    sheet[:] = cv2.min(sheet, cv2.bitwise_not(absorbed))


def write(sheet: Array, characters: str, box: tuple[int, int, int, int], colour: Colour) -> None:
    """Writes one of the characters, in any hand."""
    left, top, width, height = box
    character = choice(characters)
    letter = glyph(character, choice(BRUSH if chance(0.65) and not character.isascii() else PRINT))
    if letter.min() == 255:
        letter = glyph(character, PRINT[0])
    lean = np.array([[1, 0, 0], [-(slope := uniform(-0.03, 0.13)), 1, slope * 40]])
    cover = cv2.warpAffine(255 - letter[..., 1], lean, (80, 80))
    cover = cv2.dilate(cover, np.ones((bold := choice([1, 2, 3]), bold), np.uint8))
    cover = cv2.resize(cover, (width, height), interpolation=cv2.INTER_AREA)
    stamp(sheet[top : top + height, left : left + width], cover, colour)


def painted(cover: Array, inks: Array) -> Array:
    """A sheet with the colours of `inks` where `cover` is opaque."""
    return cv2.bitwise_not(cv2.multiply(cv2.bitwise_not(inks), cv2.merge([cover] * 3), scale=1 / 255))


def patchwork(style: Style) -> Array:
    """A sheet's worth of the set's inks, in patches."""
    rows, columns = choice([(4, 3), (4, 3), (6, 5), (2, 1)])
    patches = np.array([[style.any() for _ in range(columns)] for _ in range(rows)], np.uint8)
    return cv2.resize(patches, (WIDTH, HEIGHT), interpolation=choice([0, 1]))
