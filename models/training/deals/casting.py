"""Deal n: its ruleset, table, players, camera and mistake all follow from its number."""

import cmath
import math
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from numpy.random import Generator

from training.deals.acting import Acting
from training.deals.script import MISTAKES, MISTAKES_IN_PLAY, WHOLE_HAND, script
from training.deals.stage import Stage
from training.table import layout
from training.table.camera import Camera, camera_at
from training.table.look import Look, art_of, random_look
from training.table.raster import Array
from training.walls import real
from wallwatch_engine import RULESETS, Act, Ruleset
from wallwatch_engine.names import FACES

_RULES = {"mcr": 0.3, "mcr-thrower-wall": 0.2, "riichi": 0.24, "hong-kong": 0.14, "taiwanese": 0.12}
"""Whole hands are played under the first three."""
_ROOM = 16.5
"""From the table's centre to its rim, in tile widths."""


@cache
def _art_sets(photos: Path) -> list[Array]:
    folders = [
        folder for folder in sorted(photos.glob("art/*")) if len(list(folder.glob("*.png"))) == len(FACES)
    ]
    return [art_of(folder, (48, 64)) for folder in folders]


def table_for(rng: Generator, photos: Path) -> Look:
    look, sets = real.skinned(rng, random_look(rng, photos, room=_ROOM), photos), _art_sets(photos)
    return replace(look, finish=look.finish._replace(art=sets[rng.integers(len(sets))]))


def mistake_in(number: int, turns: int = 1) -> str | None:
    """Even-numbered deals are correct, and in the others each mistake comes round in turn."""
    mistakes = MISTAKES_IN_PLAY if turns == WHOLE_HAND else MISTAKES
    return mistakes[number // 2 % len(mistakes)] if number % 2 else None


def act(rng: Generator, look: Look, mistake: str | None = None, turns: int = 1) -> Acting:
    rules, acts = _script(Random(int(rng.integers(1 << 30))), mistake, turns)
    stage = Stage(rng, look, liveliness=rng.uniform(0.3, 1))
    stage.fixed = layout.sticks(rng, look) + [
        box for box in layout.clutter(rng, look) if min(map(abs, box[:2])) > look.half_table - 70
    ]
    if rules.table != "manual" or rng.random() < 0.4:
        stage.fixed += layout.centrepiece(rng, look)
    return Acting(stage, rules, acts)


def _script(chance: Random, mistake: str | None, turns: int) -> tuple[Ruleset, list[Act]]:
    while True:
        names = list(_RULES)[: 3 if turns == WHOLE_HAND else None]
        (name,) = chance.choices(names, [_RULES[name] for name in names])
        rules = RULESETS[name].changed(table="automatic" if chance.random() < 0.15 else "manual")
        try:
            return rules, script(rules, chance, mistake, turns)
        except ValueError:
            continue


def camera_for(rng: Generator, look: Look, side: int) -> Camera:
    """Over the table, or on a tripod at a corner. The table about fills a square picture of that side."""
    if rng.random() < 0.65:
        tilt = rng.uniform(0.15, 0.45) if rng.random() < 0.25 else abs(rng.normal(0, 0.08)) + 0.01
        camera = camera_at(rng.uniform(850, 1600), tilt, rng.uniform(0, 7), np.array([0, 1, 0]))
    else:
        bearing = math.pi / 4 + rng.integers(4) * math.pi / 2 + rng.normal(0, 0.07)
        up = np.array([-math.cos(bearing), -math.sin(bearing), 0])
        camera = camera_at(look.half_table * rng.uniform(2.7, 4), rng.uniform(0.5, 0.9), bearing, up)
    camera = camera.reframed(cmath.rect(1, rng.normal(0, 0.05)), 0)
    rim = np.array([camera.at((x - 1j) * 1j**k * look.half_table, 0) for k in range(4) for x in (-0.7, 0.7)])
    scale = side / (1.04 * max(np.ptp(rim.real), np.ptp(rim.imag)))
    middle = complex(rim.real.min() + rim.real.max(), rim.imag.min() + rim.imag.max()) / 2
    return camera.reframed(scale, side / 2 * (1 + 1j) - scale * middle)
