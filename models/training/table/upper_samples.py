"""Close pictures of one stack, one or two high, beside the same stack when it was whole."""

import cmath
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from training.table import layout, things
from training.table.camera import random_camera, random_sensor
from training.table.layout import Stack, Wall, scatter
from training.table.look import Look, random_look
from training.table.raster import Array
from training.table.render import Scene, render_players, render_table
from wallwatch_models.upper import PITCH, SIZE


def _neighbourhood(rng: Generator, look: Look) -> Wall:
    """Five stacks, the middle one first, and sometimes the end of another wall against them."""
    middle = complex(rng.uniform(-10, 10) * look.width, -rng.uniform(5.5, 12) * look.width)
    rough, step = rng.uniform(0.2, 1.4), look.width + rng.exponential(0.3)
    places = [
        (complex(n * step, rng.normal(0, rough)), rng.normal(0, 0.012 * rough)) for n in (0, -1, 1, -2, 2)
    ]
    if rng.random() < 0.15:
        across = (look.length + look.width) / 2 + rng.uniform(0.5, 4)
        places.append((complex(rng.uniform(-1, 1) * look.width, across), np.pi / 2))
    return [Stack(middle + at, yaw, 2, int(rng.integers(1 << 30))) for at, yaw in places]


def _later(rng: Generator, wall: Wall, height: int) -> Wall:
    """The neighbours' heights say nothing of this stack's."""
    left, right = rng.choice([0, 0, 1, 2, 2, 2], 2).tolist()
    heights = [height, left, right, left, right, int(rng.choice([0, 2]))]
    later = [replace(stack, height=height) for stack, height in zip(wall, heights, strict=False)]
    if rng.random() < 0.25:
        later[0] = replace(
            later[0], at=later[0].at + scatter(rng, 0.8), yaw=later[0].yaw + rng.normal(0, 0.03)
        )
    return later


def _samples_of(rng: Generator, look: Look) -> list[tuple[Array, Array]]:
    wall, camera = _neighbourhood(rng, look), random_camera(rng)
    sensor, at, top = random_sensor(rng, (0.6, 1.3)), wall[0].at, 2 * look.thickness
    factor = PITCH * cmath.rect(np.exp(rng.normal(0, 0.07)), rng.normal(0, 0.03))
    factor /= camera.at(at + look.width, top) - camera.at(at, top)
    camera = camera.reframed(factor, complex(*SIZE) / 2 - camera.at(at, top) * factor + scatter(rng, 1.5))
    whole = sensor.record(rng, render_table(look, layout.stack_boxes(look, wall), camera, SIZE)[0])
    samples = []
    for height in (1, 2, 1, 2):
        moved = camera.reframed(1, scatter(rng, rng.choice([0.1, 0.1, 0.4, 1, 2.5])))
        table = render_table(look, layout.stack_boxes(look, _later(rng, wall, height)), moved, SIZE)
        light, hidden = table[0], 0.0
        if rng.random() < 0.3:
            seat, target = int(rng.integers(4)), at + cmath.rect(rng.uniform(30, 110), rng.uniform(0, 7))
            hands = [(target, rng.uniform(55, 130), rng.random()), things.resting(rng, look, seat, -1)]
            shot = render_players(
                look, Scene(limbs=things.person(rng, look, seat, hands)), moved, table, scatter(rng, 4)
            )
            light, hidden = shot.light, float(shot.cover[8:-8, 8:-8].mean())
        if rng.random() < 0.1:
            light = light * (rng.uniform(0.45, 1.2) * rng.uniform(0.85, 1.15, 3)).astype(np.float32)
        if hidden < 0.5:
            samples.append((np.dstack([sensor.record(rng, light), whole]), np.array(height - 1, np.float32)))
    return samples


def upper_samples(rng: Generator, photos: Path) -> list[tuple[Array, Array]]:
    """Pictures of one look, each with 1 if the upper tile is there."""
    look = random_look(rng, photos)
    return [sample for _ in range(8) for sample in _samples_of(rng, look)]
