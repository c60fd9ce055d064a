"""Close views of the ends of new walls, as a table's camera sees them. There a count is won or lost."""

import cmath
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from training.deals import casting
from training.table import layout, things
from training.table.layout import Wall, scatter
from training.table.look import Look, any_colour, random_look, with_other_set
from training.walls import real, staging
from training.walls.rendering import photograph
from training.walls.still import Still

_WIDTHS = 15
"""The side of a picture, in tile widths."""


def _slot_around(rng: Generator, look: Look, wall: Wall) -> list[things.Row]:
    """The outline of the flap that a wall rose through, or of a place printed for it."""
    run = wall[0].at - wall[-1].at
    way, line = run / abs(run) * cmath.rect(1, rng.normal(0, 0.01)), rng.uniform(0.5, 1.8)
    middle = wall[-1].at + run / 2 + way * complex(rng.normal(0, look.width), rng.normal(0, 5))
    long, wide = abs(run) / 2 + look.width * rng.uniform(0.5, 3), look.length * rng.uniform(0.4, 0.8)
    ink = look.cloth * rng.uniform(0.2, 0.8) if rng.random() < 0.8 else any_colour(rng)
    sides = ((1j * wide, [long, line, 0.1]), (long, [line, wide, 0.1]))
    return [
        things.block(middle + side * at * way, cmath.phase(way), half, ink)
        for at, half in sides
        for side in (-1, 1)
    ]


def end_stills(rng: Generator, photos: Path) -> list[Still]:
    table, stills = random_look(rng, photos), []
    for _ in range(8):
        traits = [str(rng.choice(["low-lamp", "wooden", "glittering"]))] if rng.random() < 0.25 else None
        look = real.skinned(rng, with_other_set(rng, table, photos, traits), photos)
        walls = layout.built_walls(rng, look)
        if rng.random() < 0.15:
            walls[0] = layout.misbuilt(rng, walls[0], int(rng.choice([0, 1, 2, 3, -4, -3, -2, -1])))
        staged = staging.built(rng, look, walls, 0.5)
        if rng.random() < 0.3:
            staged.others += [line for wall in walls for line in _slot_around(rng, look, wall)]
        for wall in walls[:2]:
            camera, tile_px = casting.camera_for(rng, look, 1000), math.exp(rng.uniform(2.65, 3.4))
            focus = wall[rng.choice([0, 1, 2, -3, -2, -1])].at + scatter(rng, 5)
            depth = np.array([focus.real, focus.imag, 2 * look.thickness, 1]) @ camera.matrix[2]
            zoom, side = tile_px * depth / camera.focal / look.width, round(_WIDTHS * tile_px / 8) * 8
            camera = camera.reframed(zoom, side / 2 * (1 + 1j) - zoom * camera.at(focus, 2 * look.thickness))
            stills.append(replace(photograph(rng, look, staged, camera, (side, side), photos), is_close=True))
    return stills
