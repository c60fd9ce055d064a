"""Sets a table as it may be photographed: newly built or in play, with all that looks like a wall."""

import cmath
import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from training.table import layout, raster, things
from training.table.layout import Wall, scatter
from training.table.look import Look, any_colour
from training.table.things import Row


@dataclass
class Staged:
    walls: list[Wall]
    others: list[Row] = field(default_factory=list)
    limbs: list[Row] = field(default_factory=list)
    decoys: list[tuple[complex, complex, float]] = field(default_factory=list)
    """The ends and the level of each line that only looks like a wall."""

    def lay(self, look: Look, boxes: list[Row]) -> None:
        """Adds those of `boxes` for which there is room."""
        stacks = [stack.at for wall in self.walls for stack in wall if stack.height]
        taken = np.array([*stacks, *layout.places_of(self.others), 1e9])
        free = [box for box in boxes if abs(taken - complex(box[0], box[1])).min() > 1.1 * look.length]
        self.others += free
        if len(free) > 2 and len(free) == len(boxes):
            first, last = layout.places_of([free[0], free[-1]])
            self.decoys.append((first, last, 2 * free[0][2]))


def _in_play(rng: Generator, look: Look) -> list[Wall]:
    if rng.random() < 0.5:
        walls = layout.built_walls(rng, look)
    else:  # each where it was built or raised, or pushed forward at a slant
        out = look.half_table * rng.uniform(0.5, 0.72)
        long = int(min(19, 1.7 * out / look.width))
        slant = rng.choice([0, 0, rng.uniform(0, 0.35)])
        walls = []
        for seat in range(4):
            row = layout.row_of_stacks(rng, look, int(rng.integers(long // 2, long + 1)))
            row = layout.moved(row, complex(rng.normal(0, 12), -out), slant + rng.normal(0, 0.02))
            walls.append(layout.moved(row, 0, seat * math.pi / 2))
    dealt = [_marked(rng, layout.dealt_from(rng, look, wall)) for wall in walls if rng.random() < 0.75]
    return [wall for wall in dealt if any(stack.height > 1 for stack in wall)]


def _marked(rng: Generator, wall: Wall) -> Wall:
    """With up to five indicators turned up, or a tile or two laid on top."""
    wall = list(wall)
    high = [n for n, stack in enumerate(wall) if stack.height == 2]
    if high and rng.random() < 0.35:
        first = int(rng.choice([high[0], high[-1], *rng.choice(high, 2)]))
        is_turned = rng.random() < 0.75
        count = int(rng.choice([1, 1, 2, 3, 4, 5] if is_turned else [1, 1, 2]))
        for n in set(first + np.arange(count) * rng.choice([-1, 1])) & set(high):
            wall[n] = replace(wall[n], face_up=True) if is_turned else replace(wall[n], height=3)
    return wall


def _players_tiles(rng: Generator, look: Look, staged: Staged, seat: int) -> None:
    turn, yaw = 1j**seat, seat * math.pi / 2 + rng.normal(0, 0.04)
    start = complex(rng.uniform(-9, -5) * look.width, -look.half_table + rng.uniform(15, 80)) * turn
    pose: things.Pose = "standing" if rng.random() < 0.82 else "up" if rng.random() < 0.7 else "down"
    count = int(rng.choice([4, 7, 10, 13, 13, 13, 14, 16]))
    staged.lay(look, layout.line_of_tiles(rng, look, start, yaw, count, pose))
    if rng.random() < 0.4:
        corner = complex(look.half_table - 9 * look.width, -look.half_table + look.length) * turn
        staged.lay(look, layout.line_of_tiles(rng, look, corner, yaw, int(rng.integers(1, 9)), "up"))


def _discards(rng: Generator, look: Look, staged: Staged) -> None:
    if rng.random() < 0.55:
        most = rng.integers(1, 20)
        for seat in range(4):
            for line in range(0, left := int(rng.integers(most // 2, most + 1)), 6):
                start = complex(-3.5 * look.width, -3.2 * look.width - (line / 6 + 0.5) * 1.02 * look.length)
                count, yaw = min(6, left - line), seat * math.pi / 2
                staged.others += _clear(
                    look, staged, layout.line_of_tiles(rng, look, start * 1j**seat, yaw, count, "up")
                )
        return
    spread, turned = rng.uniform(40, 110), rng.choice([1, 1, 0.9, 0.3, 0])
    places = layout.spaced([scatter(rng, spread) for _ in range(rng.integers(3, 120))], 1.3 * look.width, [])
    heap = [
        things.tile(rng, look, at, rng.uniform(0, 7), "up" if rng.random() < turned else "down")
        for at in places
    ]
    staged.others += _clear(look, staged, heap)


def _clear(look: Look, staged: Staged, boxes: list[Row]) -> list[Row]:
    stacks = np.array([1e9, *(stack.at for wall in staged.walls for stack in wall if stack.height)])
    return [box for box in boxes if abs(stacks - complex(box[0], box[1])).min() > 1.05 * look.length]


def _furniture(rng: Generator, look: Look, staged: Staged) -> None:
    """A console, dice, racks and pushers, and trays and sticks along the rim."""
    dark = any_colour(rng) * rng.random()
    if rng.random() < 0.4:
        half = rng.uniform(1.5, 3) * look.width
        staged.others.append(things.block(0, rng.choice([0, rng.normal(0, 0.3)]), [half, half, 3], dark))
        for _ in range(rng.integers(0, 9)):
            button = [*rng.uniform(3, half / 3, 2), rng.uniform(3.5, 7)]
            staged.others.append(things.block(scatter(rng, half / 2.5), 0, button, any_colour(rng)))
    if rng.random() < 0.6:
        staged.others += _clear(look, staged, layout.dice(rng, look, scatter(rng, 100), []))
    staged.others += _clear(look, staged, layout.clutter(rng, look))
    has_racks, has_trays = rng.random(2) < (0.15, 0.35)
    wide, high = look.rim
    for seat in range(4):
        turn, yaw, out = 1j**seat, seat * math.pi / 2, look.half_table + wide / 2
        staged.decoys.append(((-250 - 1j * out) * turn, (250 - 1j * out) * turn, high))
        if has_racks:
            at = -1j * (look.half_table - rng.uniform(10, 45)) * turn
            half_rack = [9 * look.width, rng.uniform(5, 22), rng.uniform(3, 14)]
            staged.others.append(things.block(at, yaw, half_rack, any_colour(rng)))
            staged.decoys.append((at - half_rack[0] * turn, at + half_rack[0] * turn, 2 * half_rack[2]))
        for x in np.arange(-3, 4) * rng.uniform(35, 85) if has_trays else ():
            shade, tray = dark if rng.random() < 0.7 else any_colour(rng), [rng.uniform(14, 34), wide / 3, 2]
            staged.others.append(things.block((x - 1j * out) * turn, yaw, tray, shade, high - 2))


def _people(rng: Generator, look: Look, staged: Staged, reaching: float) -> None:
    stacks = [stack.at for wall in staged.walls for stack in wall] or [0j]
    for seat in range(4):
        hands = [things.resting(rng, look, seat, side) for side in (1, -1)]
        if rng.random() < reaching:
            target = stacks[rng.integers(len(stacks))] if rng.random() < 0.5 else scatter(rng, 150)
            hands[rng.integers(2)] = (target + scatter(rng, 25), rng.uniform(55, 150), rng.random())
        if not reaching:
            hands = [(at - 130 * 1j ** (seat + 1), level, grip) for at, level, grip in hands]
        if rng.random() < 0.8:
            staged.limbs += things.person(rng, look, seat, hands)


def built(rng: Generator, look: Look, walls: list[Wall], reaching: float) -> Staged:
    staged = Staged(walls)
    _furniture(rng, look, staged)
    if rng.random() < 0.45:
        _people(rng, look, staged, reaching)
    return staged


def any_table(rng: Generator, look: Look) -> Staged:
    if rng.random() < 0.55:
        walls = layout.built_walls(rng, look)
        odd = [
            layout.misbuilt(rng, w, int(rng.integers(len(w)))) if rng.random() < 0.12 else w for w in walls
        ]
        return built(rng, look, odd, 0.1)
    staged = Staged(_in_play(rng, look))
    for seat in range(4):
        if rng.random() < 0.85:
            _players_tiles(rng, look, staged, seat)
    _discards(rng, look, staged)
    if rng.random() < 0.3:  # a row where a wall might be, so that its place does not give it away
        yaw = rng.uniform(0, 7)
        start = scatter(rng, 130) - cmath.rect(6 * look.width, yaw)
        staged.lay(look, layout.line_of_tiles(rng, look, start, yaw, int(rng.integers(4, 15)), "standing"))
    _furniture(rng, look, staged)
    if rng.random() < 0.5:
        _people(rng, look, staged, 0.2)
    for limb in staged.limbs:
        if limb[raster.RADII] > 28 and limb[raster.END + 2] < 160 and rng.random() < 0.2:
            ends = complex(*limb[: raster.START + 2]), complex(*limb[raster.END : raster.END + 2])
            staged.decoys.append((*ends, limb[raster.END + 2]))
    return staged
