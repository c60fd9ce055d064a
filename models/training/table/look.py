"""How one table looks: its tile set, cloth, room, lamps and players. Lengths are in millimetres."""

import cmath
import colorsys
import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from training.table import raster
from training.table.raster import Array

GROUND_MM, GROUND_PX = 1800, 1080
ART_SIZE = (24, 32)
TRAITS = ("low-lamp", "worn", "glittering", "wooden", "translucent", "patterned")


def colour(rng: Generator, saturation: tuple[float, float], value: tuple[float, float]) -> Array:
    hue = rng.choice([rng.random(), rng.uniform(0.25, 0.68)])
    return np.array(colorsys.hsv_to_rgb(hue, rng.uniform(*saturation), rng.uniform(*value))[::-1])


def any_colour(rng: Generator) -> Array:
    kind = rng.random()
    if kind < 0.35:
        return colour(rng, (0, 0.15), (0.7, 0.98) if kind < 0.14 else (0.04, 0.6))
    return colour(rng, (0.2, 0.95), (0.15, 0.95))


def ivory(rng: Generator) -> Array:
    tint = [1 - rng.uniform(0, 0.5) ** 2, 1 - rng.uniform(0, 0.05), 1]
    return np.asarray(np.array(tint) * rng.uniform(0.8, 0.98))


def noise(rng: Generator, size: tuple[int, int], cells: tuple[int, int]) -> Array:
    coarse = rng.standard_normal((cells[1], cells[0]), dtype=np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def art_of(folder: Path, size: tuple[int, int] = ART_SIZE) -> Array:
    """One drawn set's faces, in the order of their names, as factors on the tile's own colour."""
    glyphs = [np.asarray(cv2.imread(str(f), cv2.IMREAD_UNCHANGED)) for f in sorted(folder.glob("*.png"))]
    faces = [1 - glyph[..., 3:] / 255 * (1 - glyph[..., :3] / 255) for glyph in glyphs]
    return np.array([cv2.resize(face, size, interpolation=cv2.INTER_AREA) for face in faces], np.float32)


@cache
def _art_sets(photos: Path) -> list[Array]:
    """The drawn sets, and crops from the training photographs."""
    sets = [art_of(folder) for folder in sorted((photos / "art").iterdir())]
    for labels in sorted(photos.glob("tiles/train/*/labels.jsonl")):
        faces = []
        for line in map(json.loads, labels.read_text().splitlines()[:30]):
            image = np.asarray(cv2.imread(str(labels.parent / line["image"])))
            for x0, y0, x1, y1 in (map(int, tile["box"]) for tile in line["tiles"]):
                if y1 - y0 > 1.2 * (x1 - x0) and min(x0, y0) >= 0:
                    crop = image[y0 + 3 : y1 - 3, x0 + 3 : x1 - 3]
                    face = cv2.resize(crop, ART_SIZE, interpolation=cv2.INTER_AREA)
                    faces.append(np.minimum(1, face / np.percentile(face, 80, axis=(0, 1))))
        sets.append(np.array(faces))
    return [faces.astype(np.float32) for faces in sets if len(faces)]


@cache
def _backdrops(photos: Path) -> list[Array]:
    """Real surfaces: the training photographs of dice, with the dice painted out."""
    found = []
    for labels in sorted(photos.glob("dice/train/*/labels.jsonl")):
        for line in map(json.loads, labels.read_text().splitlines()[::3]):
            image = np.asarray(cv2.imread(str(labels.parent / line["image"])))
            for x0, y0, x1, y1 in (map(int, die["box"]) for die in line["dice"]):
                image[max(0, y0 - 4) : y1 + 4, max(0, x0 - 4) : x1 + 4] = np.median(image[::8, ::8], (0, 1))
            found.append(image)
    return found


def _surface(rng: Generator, base: Array, size: int, photos: Path, patterned: float) -> Array:
    shape = (size, size)
    surface: Array = np.empty((size, size, 3), np.float32)
    surface[:] = base
    if rng.random() < patterned:
        if rng.random() < 0.5:
            backdrops = _backdrops(photos)
            pattern = cv2.resize(backdrops[rng.integers(len(backdrops))], shape).astype(np.float32) / 255
            share = rng.uniform(0.3, 1)
            surface = cv2.addWeighted(surface, 1 - share, pattern, share, 0)
        else:
            cells = rng.integers(4, 70, 2)
            checks = rng.random((cells[0], cells[1]), dtype=np.float32)
            smooth = int(rng.choice([cv2.INTER_NEAREST, cv2.INTER_CUBIC]))
            weight = cv2.resize(checks, shape, interpolation=smooth)[..., None] * rng.uniform(0.1, 0.7)
            surface += weight * (any_colour(rng) - base).astype(np.float32)
    mottle = noise(rng, shape, (9, 9)) * rng.uniform(0, 0.06)
    mottle += noise(rng, shape, tuple(rng.integers(20, 400, 2))) * rng.uniform(0, 0.3) ** 2
    return np.asarray(surface * (1 + mottle[..., None]), np.float32)


def _cut_slots(rng: Generator, cloth: Array) -> None:
    """The flaps through which an automatic table raises its walls, and the lines to its middle."""
    middle, shade = len(cloth) // 2, rng.uniform(0.2, 0.8)
    marks = np.zeros(cloth.shape[:2], np.uint8)
    for out in rng.uniform((0.45, 0.75), (0.7, 0.9))[: rng.integers(1, 3)]:
        x, y, long = int(middle * rng.uniform(0.3, 0.5)), int(middle * (1 + out)), int(middle * 1.1)
        cv2.rectangle(
            marks, (x, y), (x + long, y + int(rng.integers(16, 28))), [255], int(rng.integers(1, 3))
        )
    if rng.random() < 0.5:
        cv2.line(marks, (middle, middle), (middle // 2, middle // 2), [255])
    for quarter in range(4):
        cloth[np.rot90(marks, quarter) > 0] *= shade


def _print_on(rng: Generator, cloth: Array) -> None:
    """Lines, a centrepiece, lettering, and things that lie flat: score sheets, phones, coasters."""
    size, middle = len(cloth), len(cloth) // 2
    ink = (cloth[middle, middle] + (any_colour(rng) - cloth[middle, middle]) * rng.uniform(0.2, 1)).tolist()
    for half in rng.integers(size // 14, middle, rng.integers(0, 4)):
        cv2.rectangle(cloth, (middle - half,) * 2, (middle + half,) * 2, ink, int(rng.integers(1, 4)))
    if rng.random() < 0.35:
        _cut_slots(rng, cloth)
    if rng.random() < 0.4:
        cv2.circle(cloth, (middle, middle), int(rng.integers(20, 70)), ink, int(rng.choice([-1, 1, 2, 3])))
    for _ in range(rng.choice([0, 0, 1, 3])):
        text = "".join(map(chr, rng.integers(48, 91, rng.integers(2, 7))))
        letters = np.zeros((size, size), np.uint8)
        at = (middle + rng.normal(-20, 50, 2)).astype(int).tolist()
        cv2.putText(
            letters, text, at, int(rng.integers(5)), rng.uniform(0.4, 1.3), 255, int(rng.integers(1, 4))
        )
        cloth[letters > 127] = ink
    for _ in range(rng.integers(0, 5)):
        x, y = (middle + rng.choice([-1, 1], 2) * rng.uniform(0.55, 0.95, 2) * middle).astype(int).tolist()
        w, h = rng.integers(12, 55, 2).tolist()
        paper = rng.random() < 0.5
        shade = (ivory(rng) if paper else any_colour(rng) * rng.random()).tolist()
        if rng.random() < 0.2:
            cv2.circle(cloth, (x, y), w // 2 + 4, shade, -1)
            continue
        cv2.rectangle(cloth, (x - w, y - h), (x + w, y + h), shade, -1)
        for row in range(y - h + 4, y + h, int(rng.integers(5, 12))) if paper else ():
            cv2.line(cloth, (x - w + 4, row), (x + w - 4, row), [rng.uniform(0.3, 0.7)] * 3)


@dataclass(frozen=True)
class Player:
    skin: Array
    shirt: Array
    stripe: Array
    stripes: float
    hair: Array
    sleeve: float
    """0 is a bare arm, 1 reaches the elbow, 2 the wrist."""
    roundness: float
    build: float
    watch: bool


def _player(rng: Generator, near: tuple[Array, Array]) -> Player:
    tone = rng.uniform(0.28, 0.98)
    skin = colorsys.hsv_to_rgb(rng.uniform(0.01, 0.1), rng.uniform(0.5, 1.15) * (0.75 - 0.38 * tone), tone)
    hair = colorsys.hsv_to_rgb(rng.uniform(0.04, 0.13), rng.uniform(0, 0.7), rng.uniform(0.2, 0.9) ** 2)
    shirt = any_colour(rng) if rng.random() < 0.75 else near[rng.integers(2)] * rng.uniform(0.8, 1.4, 3)
    return Player(
        skin=np.array(skin[::-1]),
        shirt=shirt,
        stripe=any_colour(rng) if rng.random() < 0.5 else shirt * rng.uniform(0.2, 0.7),
        stripes=rng.uniform(0.06, 0.4) * (rng.random() < 0.3),
        hair=np.array(hair[::-1]),
        sleeve=rng.choice([rng.uniform(0.4, 2), 1.97]),
        roundness=rng.uniform(0.2, 0.65),
        build=rng.uniform(0.82, 1.2),
        watch=rng.random() < 0.3,
    )


@dataclass(frozen=True)
class Look:
    width: float
    length: float
    thickness: float
    die: float
    half_table: float
    cloth: Array
    back: Array
    die_colour: Array
    rim_colour: Array
    rim: tuple[float, float]
    seams: float
    """How much darker than its faces a tile's edges are; below 0, lighter."""
    rough: float
    """In millimetres, how far out of line these players leave a tile."""
    finish: raster.Finish
    grain: Array
    ground: Array
    lamps: Array
    """Rows of x, y, z, how dark its shadows are, and how soft."""
    contact: float
    """How dark it gets right beside a tile or under a hand."""
    shade_on_tiles: float
    """Light bounces between tiles, so they shade each other less than they shade the cloth."""
    players: tuple[Player, ...]


def _ground(rng: Generator, cloth: Array, half_table: float, photos: Path, is_patterned: bool) -> Array:
    floor = _surface(rng, any_colour(rng) * rng.uniform(0.3, 0.9), GROUND_PX // 3, photos, 0.8)
    ground = cv2.resize(floor, (GROUND_PX, GROUND_PX))
    half = round(half_table / GROUND_MM * GROUND_PX)
    top = _surface(rng, cloth, 2 * half, photos, 1 if is_patterned else 0.08)
    _print_on(rng, top)
    ground[GROUND_PX // 2 - half : GROUND_PX // 2 + half, GROUND_PX // 2 - half : GROUND_PX // 2 + half] = top
    return ground


def _lamps(rng: Generator, is_low: bool) -> Array:
    lamps = [
        [*rng.normal(0, rng.choice([300, 600, 1100]), 2), rng.uniform(900, 2200), dark, rng.uniform(0.3, 4)]
        for dark in rng.uniform(0.03, [0.6, 0.35])[: rng.integers(1, 3)]
    ]
    if is_low:
        foot = cmath.rect(rng.uniform(900, 1400), rng.uniform(0, 7))
        lamps[0][:4] = foot.real, foot.imag, rng.uniform(500, 800), rng.uniform(0.3, 0.6)
    return np.array(lamps)


def _sky(rng: Generator, lamps: Array) -> Array:
    """A ceiling with lamps and windows, as blurred as the tiles' polish leaves it."""
    size = 128
    sky = np.maximum(noise(rng, (size, size), (5, 5)) * 0.05 + 0.08, 0)
    spots = [lamp[:2] / np.linalg.norm(lamp[:3]) for lamp in lamps]
    for x, y in [*spots, *rng.uniform(-0.9, 0.9, (rng.integers(0, 7), 2))]:
        middle = (round((1 - x) / 2 * size), round((1 - y) / 2 * size))
        reach = rng.integers(2, 14, 2).tolist()
        cv2.ellipse(sky, middle, reach, rng.uniform(0, 180), 0, 360, [rng.uniform(4, 12) / max(reach)], -1)
    sky = cv2.GaussianBlur(sky, (0, 0), np.exp(rng.uniform(0, 2.3)))
    return np.asarray(sky[..., None] * np.exp(rng.normal(0, 0.08, 3)), np.float32)


def _backs(rng: Generator, traits: Collection[str]) -> Array:
    """Plain, mottled, glittering or grained like bamboo; now and then with a maker's mark."""
    depth, cells = rng.uniform(0, 0.25) ** 2, np.exp(rng.uniform(0.7, 3, 2))
    if "glittering" in traits:
        depth, cells = rng.uniform(0.08, 0.3), rng.uniform(12, 32, 2)
    elif "wooden" in traits:
        depth, cells = rng.uniform(0.04, 0.14), rng.uniform((8, 2), (24, 3))
    backs = np.array([1 + depth * noise(rng, ART_SIZE, tuple(cells.astype(int))) for _ in range(11)])
    if rng.random() < 0.06:
        backs[:, 5:-5, 4:-4] *= np.where(noise(rng, (16, 22), (5, 6)) > 0.3, rng.uniform(0.5, 1.6), 1)
    return np.asarray(backs[..., None].repeat(3, -1), np.float32)


def _back_colour(rng: Generator, cloth: Array, body: Array, traits: Collection[str]) -> Array:
    kind = rng.random()
    if "wooden" in traits:
        return np.asarray(np.array([0.3, 0.65, 1]) ** rng.uniform(0.6, 1.4) * rng.uniform(0.45, 0.85))
    if kind < 0.17:
        return np.asarray(np.clip(cloth * rng.uniform(0.85, 1.6) + rng.normal(0, 0.04, 3), 0.02, 1))
    if kind < 0.4:
        return np.array(colorsys.hsv_to_rgb(*rng.uniform((0.06, 0.45, 0.7), (0.16, 1, 1)))[::-1])
    return body if kind < 0.5 else any_colour(rng) if kind < 0.62 else colour(rng, (0.3, 1), (0.35, 1))


def with_other_set(rng: Generator, look: Look, photos: Path, traits: Collection[str] | None = None) -> Look:
    """The same table under other lamps, with other tiles and other players."""
    return _look(rng, photos, _some(rng, traits), look.width, look.half_table, look.cloth, look.ground)


def random_look(rng: Generator, photos: Path, room: float = 14.2) -> Look:
    """The rim is at least `room` tile widths from the centre."""
    traits, width = _some(rng, None), rng.uniform(19, 31)
    half_table = max(rng.uniform(340, 470), room * width)
    cloth = colour(rng, (0.4, 1), (0.2, 0.8)) if rng.random() < 0.7 else any_colour(rng)
    ground = _ground(rng, cloth, half_table, photos, "patterned" in traits)
    return _look(rng, photos, traits, width, half_table, cloth, ground)


def _some(rng: Generator, traits: Collection[str] | None) -> Collection[str]:
    return [trait for trait in TRAITS if rng.random() < 0.1] if traits is None else traits


def _look(
    rng: Generator,
    photos: Path,
    traits: Collection[str],
    width: float,
    half_table: float,
    cloth: Array,
    ground: Array,
) -> Look:
    lamps, body, sets = _lamps(rng, "low-lamp" in traits), ivory(rng), _art_sets(photos)
    back, white_dice = _back_colour(rng, cloth, body, traits), rng.random() < 0.85
    finish = raster.Finish(
        body=body,
        pip=np.array([rng.uniform(0, 0.6), 0.1, 0.05]) if white_dice else ivory(rng),
        back_share=rng.uniform(0.15, 0.5) if rng.random() < 0.95 else 0.97,
        radius=width * rng.uniform(0.03, 0.11),
        dome=rng.uniform(0, 0.25) ** 2,
        gloss=rng.uniform(0.1, 1) ** 2,
        worn=rng.uniform(0.1, 0.6) * ("worn" in traits),
        clear=rng.uniform(0.15, 0.5) * ("translucent" in traits),
        ambient=rng.uniform(0.55, 1),
        side_dim=rng.uniform(0, 0.75) ** 2,
        bounce=(cloth - cloth.max()) * rng.uniform(0, 0.6),
        lamp=lamps[0, :3] / np.linalg.norm(lamps[0, :3]),
        sky=_sky(rng, lamps),
        backs=_backs(rng, traits),
        art=np.asarray(sets[rng.integers(len(sets))] ** rng.uniform(0.6, 1.8), np.float32),
    )
    return Look(
        width=width,
        length=width * rng.uniform(1.26, 1.44),
        thickness=width * rng.uniform(0.58, 0.85),
        die=rng.uniform(11, 17.5),
        half_table=half_table,
        cloth=cloth,
        back=back,
        die_colour=ivory(rng) if white_dice else colour(rng, (0.5, 1), (0.1, 0.9)),
        rim_colour=any_colour(rng),
        rim=(rng.uniform(15, 75), rng.uniform(2, 25)),
        seams=rng.choice([rng.uniform(-0.2, 0.25), rng.uniform(0, 0.9)], p=[0.7, 0.3]),
        rough=width * np.exp(rng.uniform(-5, -2.2)),
        finish=finish,
        grain=noise(rng, (256, 256), tuple(np.exp(rng.uniform(1.8, 5.2, 2)).astype(int))),
        ground=ground,
        lamps=lamps,
        contact=rng.uniform(0, 1),
        shade_on_tiles=rng.uniform(0, 1),
        players=tuple(_player(rng, (cloth, back)) for _ in range(4)),
    )
