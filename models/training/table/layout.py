"""Random arrangements of a table: walls whole and partly dealt, players' tiles, dice and clutter."""

import cmath
import itertools
import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from training.table import things
from training.table.look import Look, any_colour, ivory
from training.table.things import Row


@dataclass(frozen=True)
class Stack:
    at: complex
    yaw: float
    height: int
    seed: int
    """Keeps a stack's small irregularities the same from one picture to the next."""
    face_up: bool = False
    slip: complex = 0
    """How far the lowest tile lies from under the others, along the wall and across it."""


Wall = list[Stack]


def scatter(rng: Generator, spread: float) -> complex:
    return complex(*rng.normal(0, spread, 2))


def row_of_stacks(rng: Generator, look: Look, count: int) -> Wall:
    """A wall along x, centred on 0, from its owner's right."""
    steps = look.width + rng.exponential(rng.uniform(0.02, 0.2) + 0.15 * look.rough, count)
    if rng.random() < 0.1:
        steps[6::6] += rng.uniform(2, 0.45 * look.width)
    along = np.cumsum(steps)
    along = (along[0] + along[-1]) / 2 - along
    bend, lengths = rng.normal(0, 3e-5 + 1e-4 * look.rough), np.cumsum(rng.random(count) < 0.2)
    # A wall is pushed together from lengths of a few stacks, which seldom line up.
    jogs = rng.normal(0, look.rough, count + 1)[lengths] + rng.normal(0, 0.6 * look.rough, count)
    slip = complex(rng.normal(0, 0.8 * look.rough), rng.normal(0, look.rough))
    return [
        Stack(
            complex(x, bend * x * x + jog),
            2 * bend * x + rng.normal(0, 0.008 * look.rough),
            2,
            int(rng.integers(1 << 30)),
            slip=slip,
        )
        for x, jog in zip(along, jogs, strict=True)
    ]


def moved(wall: Wall, shift: complex, turn: float = 0, about: complex = 0) -> Wall:
    return [
        replace(s, at=(s.at - about) * cmath.rect(1, turn) + about + shift, yaw=s.yaw + turn) for s in wall
    ]


def built_walls(rng: Generator, look: Look, counts: list[int] | None = None) -> list[Wall]:
    """Four walls: with open corners, two between the other two, or each against the next one's side."""
    counts = counts or [18 if rng.random() < 0.6 else int(rng.integers(15, 21)) for _ in range(4)]
    while _overlap(walls := _square(rng, look, counts), look):
        continue
    return walls


def _overlap(walls: list[Wall], look: Look) -> bool:
    """A bowed wall can be laid through its neighbour, and then has a stack that nobody could see."""
    clear = (look.length + look.width) / 2 - 0.25 * look.width
    offsets = (
        (one.at - other.at) / cmath.rect(1, one.yaw)
        for n, wall in enumerate(walls)
        for one, other in itertools.product(wall, walls[n - 1])
    )
    return any(max(abs(offset.real), abs(offset.imag)) < clear for offset in offsets)


def _square(rng: Generator, look: Look, counts: list[int]) -> list[Wall]:
    rows = [row_of_stacks(rng, look, count) for count in counts]
    halves = [abs(row[0].at - row[-1].at) / 2 + look.width / 2 for row in rows]
    style, hand = rng.random(), rng.choice([-1, 1])
    turn = rng.normal(0, 0.03) if rng.random() < 0.5 else rng.uniform(-0.4, 0.4)
    slack, skew = rng.choice([0.5, 3, 12]), 0.008
    inner = look.length / 2 + look.rough
    if style < 0.25:
        reach, skew = max(halves) + inner + rng.uniform(-10, 60), 0.03
        places = [complex(rng.normal(0, 8), -reach + rng.normal(0, 5)) for _ in rows]
    elif style < 0.42:
        far = max(halves[1], halves[3]) + inner + rng.uniform(0, slack)
        near = min(halves[0], halves[2]) + inner * rng.choice([-1, rng.uniform(-2, 1)])
        places = [complex(rng.normal(0, 2), -reach) for reach in (far, near, far, near)]
    else:
        reach = np.mean(halves) - (0 if style < 0.65 else rng.uniform(0, 3.5 * look.width))
        places = [complex(hand * (reach - inner - half - rng.uniform(0, slack)), -reach) for half in halves]
    return [
        moved(moved(row, place, rng.normal(0, skew)), 0, seat * math.pi / 2 + turn)
        for seat, (row, place) in enumerate(zip(rows, places, strict=True))
    ]


def _worn_end(rng: Generator, stacks: Wall) -> Wall:
    """Takes single tiles from the start of `stacks`."""
    patterns = [
        [],
        [],
        [1],
        [1],
        [1, 2, 1],
        [2, 1],
        [1, 1],
        [1, 1],
        [1, 0, 1],
        rng.integers(0, 3, 4).tolist(),
    ]
    heights = patterns[rng.integers(len(patterns))]
    worn = [replace(stack, height=height) for stack, height in zip(stacks, heights, strict=False)]
    if worn and worn[0].height == 1 and rng.random() < 0.3:
        worn[0] = replace(worn[0], at=worn[0].at + scatter(rng, 1.5), yaw=worn[0].yaw + rng.normal(0, 0.06))
    return worn + stacks[len(worn) :]


def misbuilt(rng: Generator, wall: Wall, index: int) -> Wall:
    """One stack is low, high, or shows a face."""
    odd = replace(wall[index], height=int(rng.choice([1, 1, 3, 3, 2])))
    return [*wall[:index], replace(odd, face_up=odd.height == 2), *wall[index + 1 :]]


def dealt_from(rng: Generator, look: Look, wall: Wall) -> Wall:
    """The wall at some moment of a hand. Stacks that have gone stay in the list, with no height."""
    along = cmath.rect(1, wall[0].yaw)
    kind, cut = rng.random(), int(rng.integers(0, len(wall)))
    if kind < 0.2:
        gap = rng.uniform(0.15, 1.6) * look.width * along
        share = rng.choice([0, 1, rng.random()])
        return moved(wall[:cut], gap * share) + moved(wall[cut:], -gap * (1 - share))
    if kind < 0.3:
        return misbuilt(rng, wall, cut)
    cut = 0 if kind < 0.5 else cut
    gone = int(rng.choice([2, 4, *rng.integers(0, 19, 2).tolist()]))
    before, after = _worn_end(rng, wall[:cut][::-1])[::-1], _worn_end(rng, wall[cut + gone :])
    if rng.random() < 0.4:
        after = moved(after, -along * rng.uniform(0, 1) * look.width)
    return before + [replace(stack, height=0) for stack in wall[cut : cut + gone]] + after


def stack_boxes(look: Look, wall: Wall) -> list[Row]:
    boxes = []
    for stack in wall:
        rng = np.random.default_rng(stack.seed)
        for level in range(stack.height):
            pose: things.Pose = "up" if stack.face_up and level == stack.height - 1 else "down"
            astray = complex(rng.normal(0, 0.1), rng.normal(0, 0.1 + 0.5 * look.rough))
            astray += stack.slip * (level == 0 and stack.height > 1)
            at, yaw = stack.at + astray * cmath.rect(1, stack.yaw), stack.yaw + rng.normal(0, 0.005)
            boxes.append(things.tile(rng, look, at, yaw, pose, level * look.thickness))
    return boxes


def players_tiles(rng: Generator, look: Look, seat: int) -> list[Row]:
    """Blocks as they were taken, or a row, standing or face down."""
    turn, yaw = 1j**seat, seat * math.pi / 2
    y, kind = -look.half_table + rng.uniform(20, 70), rng.random()
    x = rng.uniform(-9, -3) * look.width
    boxes = []
    if kind < 0.3:
        for _ in range(rng.integers(0, 4)):
            for n in range(4):
                at = complex(x + n % 2 * look.width, y) * turn
                boxes.append(things.tile(rng, look, at, yaw, "down", n // 2 * look.thickness))
            x += look.width * rng.uniform(2.3, 3.5)
        return boxes
    for _ in range(rng.choice([4, 8, 12, 13, 14])):
        x += look.width * (1.01 + (rng.random() < 0.06))
        boxes.append(things.tile(rng, look, complex(x, y) * turn, yaw, "standing" if kind < 0.88 else "down"))
    return boxes


def line_of_tiles(
    rng: Generator, look: Look, start: complex, yaw: float, count: int, pose: things.Pose
) -> list[Row]:
    """A player's row, a meld, or one line of a river."""
    along = np.cumsum(look.width * (1.005 + 0.5 * rng.random(count) * (rng.random(count) < 0.04)))
    places = start + (along + 1j * rng.normal(0, 0.4 * look.rough, count)) * cmath.rect(1, yaw)
    return [things.tile(rng, look, at, yaw + rng.normal(0, 0.01), pose) for at in places]


def spaced(places: list[complex], distance: float, taken: list[complex]) -> list[complex]:
    """Those of `places` that keep `distance` from what is `taken`, and from each other."""
    kept = np.array([*taken, 1e9])
    for place in places:
        if abs(kept - place).min() >= distance:
            kept = np.append(kept, place)
    return [complex(place) for place in kept[len(taken) + 1 :]]


def open_tiles(rng: Generator, look: Look, about: complex, taken: list[complex]) -> list[Row]:
    """A few tiles face up: discards, a meld or bonus tiles."""
    yaw = rng.integers(4) * math.pi / 2 + rng.normal(0, rng.choice([0.05, 0.6]))
    step = complex(look.width * rng.uniform(1.01, 1.2), look.length * rng.uniform(1.01, 1.2))
    count, across = rng.choice([1, 1, 1, 2, 3, 4, 6, 12]), rng.choice([4, 6])
    places = [
        about + complex(n % across * step.real, n // across * step.imag) * cmath.rect(1, yaw)
        for n in range(count)
    ]
    free = [place for place in places if spaced([place], 1.05 * look.length, taken)]
    return [things.tile(rng, look, place, yaw + rng.normal(0, 0.03), "up") for place in free]


def dice(rng: Generator, look: Look, about: complex, taken: list[complex]) -> list[Row]:
    apart = look.die * (rng.uniform(1.05, 1.5) if rng.random() < 0.5 else rng.uniform(1.5, 8))
    boxes = []
    for place in (about, about + cmath.rect(apart, rng.uniform(0, 7))):
        lift = 0 if spaced([place], look.length / 2 + look.die / 3, taken) else 2 * look.thickness
        lean = rng.uniform(0.3, 0.7) * (rng.random() < 0.08)
        boxes.append(things.die(look, place, rng.uniform(0, 7), int(rng.integers(1, 7)), lift, lean))
    return boxes


def heap(rng: Generator, look: Look) -> list[Row]:
    """Tiles being shuffled, a few of them face up."""
    spread, turned = rng.uniform(60, 160), rng.choice([0, 0.02, 0.4])
    places = spaced([scatter(rng, spread) for _ in range(rng.integers(30, 330))], 1.15 * look.width, [])
    return [
        things.tile(rng, look, at, rng.uniform(0, 7), "up" if rng.random() < turned else "down")
        for at in places
    ]


def clutter(rng: Generator, look: Look) -> list[Row]:
    """Racks, sticks, chips, boxes and cups near the table's edge."""
    boxes = []
    for corner in rng.permutation(4)[: rng.choice([0, 0, 1, 2])].tolist():
        at = (1 + 1j) * (look.half_table - rng.uniform(40, 60)) * 1j**corner
        boxes += things.cup(at, rng.uniform(28, 42), rng.uniform(50, 110), any_colour(rng), any_colour(rng))
    for _ in range(rng.integers(0, 4)):
        seat = int(rng.integers(4))
        at = complex(rng.uniform(-1, 1) * look.half_table, -look.half_table + rng.uniform(10, 60)) * 1j**seat
        halves: list[Row] = [[200, 12, 5], [32, 3, 1.5], [35, 20, 6], [rng.uniform(15, 40)] * 3]
        half = halves[rng.integers(4)]
        boxes.append(things.block(at, seat * math.pi / 2 + rng.normal(0, 0.05), half, any_colour(rng)))
    return boxes


def sticks(rng: Generator, look: Look) -> list[Row]:
    """Counters, heaped in some corners."""
    boxes = []
    for corner in rng.permutation(4)[: rng.integers(0, 4)].tolist():
        about = (1 + 1j) * (look.half_table - 55) * 1j**corner
        for n in range(rng.integers(1, 7)):
            at, yaw = about + scatter(rng, 12), rng.uniform(0, 7)
            boxes.append(things.block(at, yaw, [32, 3.5, 1], ivory(rng), n))
            dots = [at + cmath.rect(x, yaw) for x in (-14, 0, 14)]
            boxes += [things.block(dot, yaw, [1.5, 1.5, 1.2], any_colour(rng) / 2, n) for dot in dots]
    return boxes


def centrepiece(rng: Generator, look: Look) -> list[Row]:
    """A plate with lamps, a bowl, and lettered corners that look much like dice."""
    half, plate, label = rng.uniform(45, 85), any_colour(rng) * rng.random(), ivory(rng)
    boxes = [things.block(0, 0, [half, half, 0.5], plate)]
    boxes += things.cup(0, half * rng.uniform(0.4, 0.7), 0.8, any_colour(rng), any_colour(rng))
    side, lamp, ink = rng.uniform(5, 13), rng.uniform(2, 6), any_colour(rng) * 0.6
    for turn in (1j**chair for chair in range(4)):
        at = (1 + 1j) * (half - 1.4 * side) * turn
        boxes.append(things.block(at, 0, [side, side, 0.7], label))
        boxes.append(things.block(0.85 * half * turn, 0, [lamp, lamp, 0.8], any_colour(rng)))
        for _ in range(3):
            stroke = [side * rng.uniform(0.2, 0.6), 1.1, 0.9]
            boxes.append(things.block(at + scatter(rng, side / 5), rng.uniform(0, 7), stroke, ink))
    return boxes


def places_of(boxes: list[Row]) -> list[complex]:
    return [complex(box[0], box[1]) for box in boxes]
