"""Trains the stacks net: `python -m training.walls.stacks PHOTOS WORK`."""

import cmath
import math

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from training.table.fit import conv
from training.table.raster import Array
from training.walls.fitting import Backbone, train_on_stills
from training.walls.spoiling import Arms, covered, spoilt
from training.walls.still import PERSON, UNKNOWN, LabelledWall, Still
from wallwatch_models.stacks import CELL, CELLS, HIDDEN, PITCH_PX, ROWS, SIZE_PX, Course, as_planes

KNOTS = 13
HEIGHT, PHASE, ASIDE, PITCH, COUNTED, FACE_UP, LOWERED, WALLED = range(8)
"""Rows of a label."""
_IGNORED = -1
_CRACK = 0.22
"""A gap narrower than this many stacks is part of the wall."""
_ALONG = (np.arange((KNOTS - 1) * CELLS) + 0.5) / CELLS


class StacksNet(nn.Module):
    """Folds each level's rows into one, and then reads along that line."""

    AXES = (0, 3)

    def __init__(self) -> None:
        super().__init__()
        wide = 96
        self.backbone = Backbone()
        self.fine = nn.Sequential(conv(32, 24, (4, 3), (2, 1), 1), nn.Conv2d(24, wide, (ROWS // 8, 1)))
        self.middle = nn.Conv2d(64, 2 * wide, (ROWS // 8, 1))
        self.deep = nn.Conv2d(96, 4 * wide, (ROWS // 16, 1))
        self.norm = nn.BatchNorm2d(wide)
        self.changes = nn.Sequential(
            conv(6, 16, 4, 2),
            conv(16, 24, 3, 2),
            conv(24, 32),
            conv(32, 40, 3, (2, 1)),
            conv(40, 48, 3, (2, 1)),
            conv(48, 64, (4, 1), 1, 0),
            nn.Conv2d(64, wide, 1),
        )
        self.along = nn.ModuleList(
            nn.Sequential(conv(wide, wide, (1, 3), 1, (0, step), (1, step)), nn.Conv2d(wide, wide, 1))
            for step in (1, 2, 5, 10, 3, 1)
        )
        self.head = nn.Conv2d(wide, 12, 1)

    def forward(self, given: Tensor) -> Tensor:
        sharp, logs = given.contiguous(memory_format=torch.channels_last).split([3, 6], 1)
        fine, middle, deep = self.backbone(sharp)
        line = self.norm(self.fine(fine) + _unfolded(self.middle(middle), 2) + _unfolded(self.deep(deep), 4))
        # From above, a lone tile looks like a whole stack: only the earlier picture tells them apart.
        line = line + self.changes(logs)
        for block in self.along:
            line = line + block(line)
        planes = self.head(line)[:, :, 0]
        return planes * torch.tensor([1, 1, 1, 1, 1, 2, 2, 0.2, 0.1, 1, 1, 1])[:, None]


def _unfolded(line: Tensor, times: int) -> Tensor:
    return line.unflatten(1, (96, times)).permute(0, 1, 3, 4, 2).flatten(3)


def _course(rng: Generator, middle: complex, step: complex, size: float, growth: float) -> Course:
    """From either end, with the errors of a first guess or the smaller ones of a second."""
    error, way = rng.choice([0.4, 1, 1.6], p=[0.45, 0.4, 0.15]), rng.choice([-1, 1])
    step *= way * cmath.exp(complex(rng.normal(0, 0.07), rng.normal(0, 0.025)) * error)
    along = np.arange(KNOTS) - (KNOTS - 1) / 2
    nearer = 1 / (1 - np.clip(way * growth + rng.normal(0, 0.004 * error), -0.08, 0.08) * along)
    aside = (rng.normal(0, 0.15) + rng.normal(0, 0.002) * along**2) * error * size / abs(step)
    sizes = size * nearer * math.exp(rng.normal(0, 0.06 + 0.05 * error))
    return Course(middle + step * (along * nearer + 1j * aside), sizes)


def _course_along(rng: Generator, wall: LabelledWall) -> Course:
    """Mostly about an end, where a count is won or lost."""
    there = np.flatnonzero(wall.heights)
    index = int(rng.choice([there[0] + 2, there[-1] - 2, rng.choice(there)]).clip(there[0], there[-1]))
    near = slice(max(0, index - 5), index + 6)
    places, sizes = wall.places[near], wall.sizes[near]
    run = places[-1] - places[0] + wall.steps[index]
    step, growth = run / abs(run) * abs(wall.steps[index]), math.log(sizes[-1] / sizes[0]) / len(sizes)
    middle = wall.places[index] + step * (
        rng.uniform(-3.5, 3.5) + 1j * ((places.mean() - wall.places[index]) / step).imag
    )
    return _course(rng, middle, step, wall.sizes[index], growth)


def _course_astray(rng: Generator, still: Still, picture: Array) -> Course | None:
    """Along something that is no wall, or along nothing."""
    if still.decoys and rng.random() < 0.8:
        start, end, size = still.decoys[rng.integers(len(still.decoys))]
        middle, way = start + (end - start) * rng.random(), end - start
    else:
        middle, size = complex(*rng.random(2) * picture.shape[1::-1]), still.size
        way = cmath.rect(1, rng.uniform(0, 7))
    if not (
        0 < middle.real < picture.shape[1]
        and 0 < middle.imag < picture.shape[0]
        and abs(way)
        and 4 < size < 200
    ):
        return None
    size *= rng.uniform(0.3, 1) if rng.random() < 0.25 else 1
    step = way / abs(way) * size * rng.uniform(0.55, 1.05)
    course = _course(rng, middle, step, size, 0)
    for wall in still.walls:
        is_near = abs(wall.tops[:, None] - course.knots).min(1) < 1.1 * size
        if (is_near & (wall.heights > 0) & (abs(np.sin(np.angle(wall.steps / step))) < 0.6)).any():
            return None
    return course


def _label(course: Course, wall: LabelledWall) -> Array:
    there = wall.heights > 0
    way = course.knots[-1] - course.knots[0]
    knots = np.concatenate(
        [[2 * course.knots[0] - course.knots[4]], course.knots, [2 * course.knots[-1] - course.knots[-5]]]
    )
    numbers = np.array([-4, *range(KNOTS), KNOTS + 3])

    def along(places: Array) -> Array:
        return np.asarray(np.interp((places / way).real, (knots / way).real, numbers))

    places, steps = wall.places[there], wall.steps[there]
    middles, widths = along(places), abs(along(places + steps / 2) - along(places - steps / 2)).clip(0.3)
    offsets = (_ALONG[:, None] - middles) / widths
    nearest = abs(offsets).argmin(1)
    outside = np.sort(np.column_stack([abs(offsets) - 0.5, np.full(len(_ALONG), 9)]))
    is_wall = (outside[:, 0] < 0) | (outside[:, 0] + outside[:, 1] < _CRACK)
    line = course.at(middles)
    asides = ((places - line) / (course.at(middles, 1) - line)).real
    phase = 2 * np.pi * offsets[np.arange(len(_ALONG)), nearest].clip(-0.5, 0.5)
    heights = wall.heights[there][nearest] * is_wall
    if not wall.is_counted:
        heights[abs(_ALONG[:, None] - middles[[0, -1]]).min(1) < 1.5] = _IGNORED
    rows = heights, phase, asides[nearest], np.log(widths[nearest]), np.full(len(_ALONG), wall.is_counted)
    marks = (
        np.full((2, len(_ALONG)), _IGNORED)
        if wall.marks is None
        else wall.marks[:, there][:, nearest] * is_wall
    )
    return np.array([*rows, *marks, heights > 0], np.float32)


def _crossed(course: Course, asides: Array, others: list[LabelledWall]) -> Array:
    """Where the top of another wall lies across the line. Its tiles' length runs along the course."""
    line, is_crossed = course.at(_ALONG, asides), np.zeros(len(_ALONG), bool)
    ways = (course.at(_ALONG + 0.1) - course.at(_ALONG - 0.1))[:, None] * 5
    for wall in others:
        offsets, steps = line[:, None] - wall.tops, wall.steps
        area = (ways / steps).imag + 1e-9
        across, along = (offsets / steps).imag / area, (offsets / ways).imag / ((steps / ways).imag + 1e-9)
        is_crossed |= ((abs(along) < 0.55) & (abs(across) < 0.68) & (wall.heights > 0)).any(1)
    return is_crossed


def _course_in_view(rng: Generator, still: Still, picture: Array) -> tuple[int, Course]:
    """Along the wall that passes nearest the picture's middle, whether or not its stacks are still there."""
    middle = complex(*picture.shape[1::-1]) / 2 + complex(*rng.normal(0, still.size, 2))
    chair = int(np.argmin([abs(wall.places - middle).min() for wall in still.walls]))
    wall = still.walls[chair]
    index = int(abs(wall.places - middle).argmin())
    near = slice(max(0, index - 5), index + 6)
    run = np.diff(wall.places[near][[0, -1]])[0]
    step = run / abs(run) * abs(wall.steps[index])
    growth = math.log(wall.sizes[near][-1] / wall.sizes[near][0]) / len(wall.sizes[near])
    return chair, _course(
        rng, wall.places[index] + step * rng.uniform(-1, 1), step, wall.sizes[index], growth
    )


def _as_built(rng: Generator, course: Course, wall: LabelledWall, built: LabelledWall) -> Course:
    """Where the same stacks were. Tracking lags, so a slide is not always allowed for."""
    moved = (built.places - wall.places)[abs(course.knots[:, None] - wall.places).argmin(1)]
    lag = 1 if rng.random() < 0.15 else 0
    astray = complex(*rng.normal(0, rng.choice([0.01, 0.03, 0.1]) * course.sizes[0], 2))
    return Course(course.knots + (1 - lag) * moved + astray, course.sizes)


def examples(rng: Generator, still: Still, arms: Arms) -> list[tuple[Array, Array]]:
    picture, regions, made = still.picture(), still.regions(), []
    walls = [wall for wall in still.walls if wall.heights.any()]
    for _ in range(2 if still.is_close else 3):
        wall = walls[rng.integers(len(walls))] if walls and rng.random() < 0.8 else None
        whole = np.zeros((ROWS, (KNOTS - 1) * PITCH_PX, 3), np.uint8)
        course: Course | None
        if still.is_close:
            chair, course = _course_in_view(rng, still, picture)
            wall = still.walls[chair]
            if still.whole:
                whole = _as_built(rng, course, wall, still.whole.walls[chair]).cut(
                    still.whole.picture(), is_quick=True
                )
        else:
            course = _course_along(rng, wall) if wall else _course_astray(rng, still, picture)
        if course is None:
            continue
        label = (
            _label(course, wall) if wall and wall.heights.any() else np.zeros((8, len(_ALONG)), np.float32)
        )
        others = [other for other in still.walls if other is not wall]
        label[WALLED, _crossed(course, label[ASIDE].clip(-1, 1), others)] = 1
        # Not every wall in a photograph is labelled, nor where exactly it ends.
        label[WALLED, (label[HEIGHT] <= 0) & (still.is_real or not wall)] = _IGNORED
        line = course.at(_ALONG, label[ASIDE].clip(-1, 1) * (label[HEIGHT] > 0)) / 2
        x, y = line.real.astype(np.float32), line.imag.astype(np.float32)
        under = cv2.remap(regions, x, y, cv2.INTER_NEAREST, borderValue=[PERSON]).ravel()
        if (under == PERSON).mean() > 0.7:
            continue
        label[HEIGHT, under == UNKNOWN] = _IGNORED
        label[HEIGHT, under == PERSON] = HIDDEN
        strip = course.cut(picture, is_quick=still.is_close)
        # A real wall has no earlier picture but itself, where nothing has been taken.
        has_whole = bool(still.whole) and rng.random() < 0.95
        if still.is_real and wall and (wall.heights == 2).all() and rng.random() < 0.3:
            has_whole, whole = True, _as_built(rng, course, wall, wall).cut(picture)
        if rng.random() < 0.12:
            label[HEIGHT, covered(rng, strip, SIZE_PX, arms)[ROWS // 2, 2::CELL]] = HIDDEN
        if rng.random() < 0.5:
            strip, whole, label[ASIDE] = strip[::-1].copy(), whole[::-1], -label[ASIDE]
        if has_whole:
            strip, whole = np.split(spoilt(rng, np.vstack([strip, whole]), still.is_real), 2)
        else:
            strip, whole = spoilt(rng, strip, still.is_real), np.zeros_like(whole)
        made.append((as_planes(np.dstack([strip, whole])), label))
    return made


def losses(planes: Tensor, labels: Tensor) -> dict[str, Tensor]:
    heights = labels[:, HEIGHT].long()
    on_wall = (heights > 0) & (heights < HIDDEN) & (labels[:, COUNTED] > 0)
    cosine, sine, aside, pitch = (planes[:, row][on_wall] for row in range(5, 9))
    phase, sureness = labels[:, PHASE][on_wall], (cosine**2 + sine**2 + 1e-6).sqrt()
    surprise = torch.special.i0e(sureness).log() + sureness - cosine * phase.cos() - sine * phase.sin()
    marks = labels[:, FACE_UP:]
    unmarked = functional.binary_cross_entropy_with_logits(planes[:, 9:], marks.clamp(0), reduction="none")
    unmarked = unmarked * (marks >= 0) * (heights < HIDDEN)[:, None]
    return {
        "marks": 30 * unmarked[:, :2].mean(),
        "walled": 5 * unmarked[:, 2].mean(),
        "heights": 10 * functional.cross_entropy(planes[:, :5], heights, ignore_index=_IGNORED),
        "phase": 0.6 * surprise.mean(),
        "aside": functional.smooth_l1_loss(aside, labels[:, ASIDE][on_wall], beta=0.05),
        "pitch": 3 * functional.smooth_l1_loss(pitch, labels[:, PITCH][on_wall], beta=0.02),
    }


if __name__ == "__main__":
    train_on_stills("stacks", StacksNet(), examples, losses, batch=24)
