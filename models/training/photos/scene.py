"""A labelled picture, real or staged, and the small tools that every maker of one needs."""

import colorsys
import math
from dataclasses import dataclass, field
from random import random, uniform
from typing import Any

from numpy.typing import NDArray

from wallwatch_models.faces import Pose

Array = NDArray[Any]
Box = tuple[float, float, float, float]
Colour = tuple[float, float, float]


@dataclass
class Tile:
    box: Box
    face: int
    """An index in FACES, NOT_A_FACE for a back or a side, or BLANK."""
    pose: Pose | None
    """Unknown for a real tile that lies askew: its label is only a box."""
    face_up: bool = True


@dataclass
class Die:
    box: Box
    value: int
    edge: float


@dataclass
class Scene:
    image: Array
    tiles: list[Tile] = field(default_factory=list)
    dice: list[Die] = field(default_factory=list)
    source: str = "staged"
    complete: bool = True
    """Whether all that is unlabelled is background."""
    low_view: bool = False
    """Seen from so low that only the picture's "up" tells the top of a die from its sides."""


def centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def extent(box: Box) -> float:
    """The side of a square of the box's area."""
    return math.sqrt((box[2] - box[0]) * (box[3] - box[1]))


def chance(probability: float) -> bool:
    return random() < probability


def log_uniform(low: float, high: float) -> float:
    return math.exp(uniform(math.log(low), math.log(high)))


def hsv(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(hue % 1, saturation, value)
    return 255 * blue, 255 * green, 255 * red


def any_colour() -> Colour:
    return hsv(random(), random() ** 0.7, uniform(0.08, 1))


def ivory() -> Colour:
    return hsv(uniform(0.08, 0.18) if chance(0.8) else random(), random() ** 2 * 0.28, uniform(0.78, 1))


def shaded(colour: Colour, light: float) -> Colour:
    return colour[0] * light, colour[1] * light, colour[2] * light
