"""Engraves tile faces in ever-new styles: published art recoloured and bent, and faces drawn by rule."""

import math
from pathlib import Path
from random import choice, randint, uniform

import cv2
import numpy as np
from PIL import Image

from training.photos import pictures
from training.photos.inks import HEIGHT, WHITE, WIDTH, Style, painted, patchwork, stamp, write
from training.photos.scene import Array, Colour, chance
from wallwatch_models.faces import BONUS, FACES

_DRAGON_LETTERS = {"RD": "C", "GD": "F", "WD": "PB"}
_HONOURS = {"E": "東東东", "S": "南", "W": "西", "N": "北", "RD": "中", "GD": "發發发"}


def _grid(columns: tuple[float, ...], rows: tuple[float, ...]) -> list[tuple[float, float]]:
    return [(x, y) for y in rows for x in columns]


# Places, on a face that runs from 0 to 1 each way, and the largest radius or half-length that fits.
_DOTS = {
    1: ([(0.5, 0.5)], 0.48),
    2: (_grid((0.5,), (0.25, 0.75)), 0.3),
    3: ([(0.22, 0.18), (0.5, 0.5), (0.78, 0.82)], 0.23),
    4: (_grid((0.25, 0.75), (0.25, 0.75)), 0.24),
    5: ([*_grid((0.22, 0.78), (0.18, 0.82)), (0.5, 0.5)], 0.22),
    6: (_grid((0.28, 0.72), (0.16, 0.55, 0.84)), 0.2),
    7: ([(0.18, 0.13), (0.5, 0.24), (0.82, 0.35), *_grid((0.3, 0.7), (0.61, 0.87))], 0.17),
    8: (_grid((0.29, 0.71), (0.125, 0.375, 0.625, 0.875)), 0.17),
    9: (_grid((0.17, 0.5, 0.83), (0.17, 0.5, 0.83)), 0.165),
}
_STICKS = {
    2: (_grid((0.5,), (0.25, 0.75)), 0.22),
    3: ([(0.5, 0.25), (0.24, 0.75), (0.76, 0.75)], 0.22),
    4: (_grid((0.26, 0.74), (0.25, 0.75)), 0.22),
    5: ([*_grid((0.17, 0.83), (0.25, 0.75)), (0.5, 0.5)], 0.22),
    6: (_grid((0.17, 0.5, 0.83), (0.25, 0.75)), 0.22),
    7: ([(0.5, 0.17), *_grid((0.17, 0.5, 0.83), (0.5, 0.83))], 0.15),
    8: (_grid((0.1, 0.36, 0.64, 0.9), (0.24, 0.76)), 0.21),
    9: (_grid((0.17, 0.5, 0.83), (0.17, 0.5, 0.83)), 0.15),
}
_RED_DOTS = {3: [1], 5: [4], 6: [2, 3, 4, 5], 7: [3, 4, 5, 6], 9: [3, 4, 5]}
_RED_STICKS = {5: [4], 7: [0], 9: [1, 4, 7]}


def _dots(sheet: Array, count: int, style: Style) -> None:
    places, radius = _DOTS[count]
    radius *= WIDTH * uniform(0.8, 1)
    rings = sorted(uniform(0.15, 0.85) for _ in range(randint(3, 6) if count == 1 else randint(1, 4)))[::-1]
    petals, mirrored = choice([0, 0, 5, 6, 8]) * (2 if count == 1 else 1), count == 3 and chance(0.3)
    inks = [choice([style.dark, style.green]) for _ in range(2)]
    # Some dots are nearly solid, with only fine lines left bare.
    solid = chance(0.3)
    for index, (x, y) in enumerate(places):
        ink = inks[(y > 0.5) ^ (count in (4, 5) and x > 0.5)]
        if index in _RED_DOTS.get(count, []) and chance(0.95):
            ink = style.red
        middle = np.array([(1 - x if mirrored else x) * WIDTH, y * HEIGHT]) * 4
        at = middle.astype(int).tolist()
        cv2.circle(sheet, at, int(radius * 4), ink, -1, cv2.LINE_AA, 2)
        for ring, share in enumerate(rings):
            inner = style.any() if count == 1 else ink
            cv2.circle(sheet, at, int(radius * share * 4), inner if ring % 2 else WHITE, -1, cv2.LINE_AA, 2)
            if solid:
                cv2.circle(sheet, at, max(0, int(radius * share * 4) - 5), inner, -1, cv2.LINE_AA, 2)
        for petal in range(petals):
            way = np.array([math.cos(turn := math.tau * petal / petals), math.sin(turn)])
            at = (middle + way * radius * 2.4).astype(int).tolist()
            cv2.circle(
                sheet, at, int(radius * 4.4 / petals), WHITE if len(rings) % 2 == 0 else ink, -1, 16, 2
            )


def _sticks(sheet: Array, count: int, style: Style) -> None:
    places, half = _STICKS[count]
    half *= HEIGHT * uniform(0.78, 0.95)
    thick, knots, hollow = randint(7, 12 if count > 5 else 16), choice([0, 1, 2, 3]), choice([0, 1, 2, 3])
    some_dark = chance(0.3)
    thick += choice([0, 0, 4])
    for index, (x, y) in enumerate(places):
        ink = style.dark if some_dark and chance(0.4) else style.green
        if index in _RED_STICKS.get(count, []) and chance(0.92):
            ink = style.red
        lean = 0.0
        if count == 8 and 0.2 < x < 0.8:
            lean = 11.0 if (x > 0.5) == (y < 0.5) else -11.0
        ends = [(int(x * WIDTH + lean * end), int(y * HEIGHT + half * end * 0.9)) for end in (-1, 1)]
        cv2.line(sheet, ends[0], ends[1], ink, thick - 2, cv2.LINE_AA)
        if hollow:
            cv2.line(sheet, ends[0], ends[1], WHITE, hollow, cv2.LINE_AA)
        for knot in (*ends, (int(x * WIDTH), int(y * HEIGHT))) if knots else ():
            cv2.ellipse(sheet, knot, (thick // 2 + knots, 3), 0, 0, 360, ink, -1, cv2.LINE_AA)


def _frame(sheet: Array, style: Style) -> None:
    inset = randint(3, 10)
    for _ in range(randint(1, 3)):
        corner = (WIDTH - inset, HEIGHT - inset)
        cv2.rectangle(sheet, (inset, inset), corner, style.dark, randint(2, 7), cv2.LINE_AA)
        inset += randint(4, 8)
    if chance(0.6):
        notch = randint(6, 14)
        for x, right in ((inset - 5, notch), (WIDTH - inset + 5, -notch)):
            for y, down in ((inset - 5, notch), (HEIGHT - inset + 5, -notch)):
                cv2.line(sheet, (x + right, y), (x, y + down), style.dark, 3, cv2.LINE_AA)


def _red_five(sheet: Array, style: Style) -> Array:
    """All in red, and often with a dot for the colour-blind."""
    cover = cv2.convertScaleAbs(255 - sheet.min(axis=2), alpha=1.3)
    if chance(0.4):
        cv2.circle(cover, (randint(12, WIDTH - 12), randint(8, 40)), randint(3, 5), (255,), -1, cv2.LINE_AA)
    return painted(cover, np.full_like(sheet, style.bright))


def _in_relief(sheet: Array) -> Array:
    """One wall of each groove catches the light, and the other is in shade."""
    depth = cv2.GaussianBlur(cv2.cvtColor(sheet, cv2.COLOR_BGR2GRAY), (5, 5), 1.2)
    aside = np.roll(depth, (randint(-2, 2), randint(-2, 2)), (0, 1))
    slope = cv2.addWeighted(aside, gloss := uniform(0.2, 0.8), depth, -gloss, 128)
    return cv2.addWeighted(sheet, 1, cv2.merge([slope] * 3), 1, -128)


class Engraver:
    def __init__(self, folder: Path) -> None:
        self._published: dict[str, list[Array]] = {face: [] for face in FACES}
        for path in sorted(folder.glob("*/*.png")):
            art = np.asarray(Image.open(path).convert("RGBA"))[..., [2, 1, 0, 3]]
            if path.stem in FACES and art[..., 3].any():
                opacity = art[..., 3:] / 255
                sheet = (art[..., :3] * opacity + 255 * (1 - opacity)).astype(np.uint8)
                small = cv2.resize(sheet[14:-14, 10:-10], (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
                self._published[path.stem].append(small)
        rows, columns = np.mgrid[:HEIGHT, :WIDTH]
        self._grid = np.dstack([columns, rows]).astype(np.float32)

    def engrave(self, face: str, style: Style, body: Colour) -> Array:
        """The whole face of a tile, at half of WIDTH and HEIGHT."""
        sheet = self._drawn(face, style) if chance(0.55) else self._borrowed(face, style)
        if face[0] == "5" and chance(0.2):
            sheet = _red_five(sheet, style)
        if face not in BONUS and chance(0.1):
            index, size = _DRAGON_LETTERS.get(face, face[0]), randint(14, 24)
            write(sheet, index, (choice([0, WIDTH - size]), 0, size, size), choice([style.red, style.dark]))
        if thickening := choice([0, 0, 0, 2, 2, 3]):
            sheet = cv2.erode(sheet, np.ones((thickening, thickening), np.uint8))
        stiff = face[-1] in "ps" and face != "1s"
        bend = np.random.randn(5, 4, 2).astype(np.float32) * uniform(0.3, 1.2 if stiff else 3.2)
        middle = np.array([WIDTH / 2, HEIGHT / 2], np.float32)
        margin = uniform(0.94, 1.1) if chance(0.35) else uniform(1, 1.35)
        zoom = np.array([margin * uniform(0.97, 1.1), margin * uniform(0.97, 1.06)], np.float32)
        source = self._grid * zoom + (cv2.resize(bend + middle * (1 - zoom), (WIDTH, HEIGHT)))
        sheet = cv2.remap(sheet, source[..., 0], source[..., 1], cv2.INTER_LINEAR, borderValue=WHITE)
        if chance(0.3):
            sheet = _in_relief(sheet)
        sheet = cv2.resize(sheet, (WIDTH // 2, HEIGHT // 2), interpolation=cv2.INTER_AREA)
        depth, tint = uniform(0.65, 1.1), np.array(body)
        return cv2.transform(sheet, np.c_[np.diag(tint / 255 * depth), tint * (1 - depth)])

    def _drawn(self, face: str, style: Style) -> Array:
        sheet = np.full((HEIGHT, WIDTH, 3), 255, np.uint8)
        if face in BONUS:
            sheet = pictures.bonus(face, style)
        elif face == "1s":
            sheet = pictures.bird(style)
        elif face == "WD":
            _frame(sheet, style)
        elif face in _HONOURS:
            ink = {"RD": style.red, "GD": style.green}.get(face, style.dark)
            write(sheet, _HONOURS[face], (0, (top := randint(0, 16)), WIDTH, HEIGHT - 2 * top), ink)
        elif face[1] == "m":
            split, inset = randint(48, 62), randint(2, 14)
            write(
                sheet, pictures.NUMERALS[int(face[0]) - 1], (inset, 0, WIDTH - 2 * inset, split), style.dark
            )
            if chance(0.6):
                stamp(sheet[62:], 255 - choice(self._published["1m"])[62:].min(axis=2), style.red)
            else:
                write(sheet, "萬萬万", (4, split, WIDTH - 8, HEIGHT - split), style.red)
        else:
            (_dots if face[1] == "p" else _sticks)(sheet, int(face[0]), style)
        return sheet

    def _borrowed(self, face: str, style: Style) -> Array:
        retitled = face in BONUS and chance(0.55)
        art = choice(self._published[choice(BONUS) if retitled else face])
        sheet = art.copy()
        coloured = cv2.absdiff(art[..., 1], art[..., 2]).max() > 40
        if not coloured or chance(0.3):
            sheet = self._inked(255 - art.min(axis=2), face, style)
        if (retitled or face == "1s") and chance(0.5):
            sheet = sheet[:, ::-1].copy()
        if face == "1s" and chance(0.5):
            turn = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), uniform(-35, 35), uniform(0.9, 1.15))
            sheet = cv2.warpAffine(sheet, turn, (WIDTH, HEIGHT), borderValue=WHITE)
        if retitled:
            sheet[:34] = 255
            pictures.title(sheet, face, style)
        return sheet

    def _inked(self, cover: Array, face: str, style: Style) -> Array:
        """Colours one-colour art roughly as sets do."""
        inks = np.empty((HEIGHT, WIDTH, 3), np.uint8)
        inks[:] = (
            style.green if face[-1] == "s" or face == "GD" else style.red if face == "RD" else style.dark
        )
        if face in BONUS or face == "1s":
            inks[:] = patchwork(style)
        elif face[-1] == "m":
            inks[50 + int(cover[50:66].sum(axis=1).argmin()) :] = style.red
        elif face == "1p":
            for radius in (46, randint(24, 34), randint(10, 18)):
                cv2.circle(inks, (WIDTH // 2, HEIGHT // 2), radius, style.any(), -1)
        elif face[-1] in "ps":
            count, dots = int(face[0]), face[-1] == "p"
            for index, (x, y) in enumerate((_DOTS if dots else _STICKS)[count][0]):
                red = index in (_RED_DOTS if dots else _RED_STICKS).get(count, [])
                if red or (dots and count != 8 and chance(0.4)):
                    patch = (20, 20) if dots else (13, 25)
                    at = (int(x * WIDTH), int(y * HEIGHT))
                    cv2.ellipse(inks, at, patch, 0, 0, 360, style.red if red else style.green, -1)
        return painted(cover, inks)
