"""Dice as the table's camera sees them: small, aslant, on a centrepiece or against a wall."""

import cmath
import math
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.random import Generator

from training.deals import casting
from training.photos.scene import Die, Scene
from training.table import layout, things
from training.table.camera import close_sensor
from training.table.look import Look, any_colour, ivory
from training.table.render import render_table

_ROOM_MM, _VIEWS = 110, 4


def thrown_dice(rng: Generator, photos: Path) -> list[Scene]:
    look = casting.table_for(rng, photos)
    return [scene for _ in range(_VIEWS) if (scene := _scene(rng, look)).dice]


def _scene(rng: Generator, look: Look) -> Scene:
    if rng.random() < 0.5:
        look = replace(
            look, die=rng.uniform(11, 17.5), die_colour=(any_colour if rng.random() < 0.3 else ivory)(rng)
        )
    # The pips must differ from the body, or the label could not be read.
    if abs(look.die_colour - look.finish.pip).max() < 0.3:
        look = replace(look, finish=look.finish._replace(pip=np.round(1 - look.die_colour)))
    boxes = layout.centrepiece(rng, look) if rng.random() < 0.6 else []
    wall = layout.moved(
        layout.moved(layout.row_of_stacks(rng, look, 10), -1j * (_ROOM_MM - 15)), 0, rng.uniform(0, 7)
    )
    tried = [layout.scatter(rng, 45) for _ in range(24)]
    tried += [at + cmath.rect(look.die * rng.uniform(1.1, 1.5), rng.uniform(0, 7)) for at in tried]
    places = layout.spaced(
        [at for at in rng.permutation(tried) if abs(at) < _ROOM_MM - 45], 1.2 * look.die, []
    )[:9]
    values = rng.integers(1, 7, len(places)).tolist()
    boxes += layout.stack_boxes(look, wall)
    boxes += [
        things.die(look, at, rng.uniform(0, 7), value, 2) for at, value in zip(places, values, strict=True)
    ]
    camera, edge = casting.camera_for(rng, look, 1000), math.exp(rng.uniform(math.log(9), math.log(20)))
    zoom = edge / look.die * float(np.linalg.norm(camera.eye)) / camera.focal
    side = 2 * round(_ROOM_MM * edge / look.die)
    camera = camera.reframed(zoom, side / 2 * (1 + 1j) - zoom * camera.at(0, 0))
    sensor = close_sensor(rng)
    light, owners = render_table(look, boxes, camera, (side, side))
    tops = (camera.at(at, 2 + look.die) for at in places)
    shows = [
        owners[round(top.imag), round(top.real)] == n for n, top in enumerate(tops, len(boxes) - len(places))
    ]
    pixels = (camera.at(at, 2 + look.die / 2) + 0.5 + 0.5j for at in places)
    dice = [
        Die((p.real - edge / 2, p.imag - edge / 2, p.real + edge / 2, p.imag + edge / 2), value, edge)
        for p, value in zip(pixels, values, strict=True)
    ]
    is_low = np.hypot(*camera.eye[:2]) > 0.5 * camera.eye[2]
    return Scene(sensor.record(rng, light), dice=list(compress(dice, shows)), low_view=is_low)
