"""The faces that every maker draws differently: the bird on the one of bamboo, and the bonus tiles."""

import math
from random import choice, randint, random, uniform

import cv2
import numpy as np

from training.photos.inks import HEIGHT, WHITE, WIDTH, Style, glyph, painted, patchwork, write
from training.photos.scene import Array, chance, hsv
from wallwatch_models.faces import BONUS

NUMERALS = ("一", "二", "三", "四", "五伍伍", "六", "七", "八", "九")

_NAMES = dict(zip(BONUS, ("梅", "蘭兰", "菊竹", "竹菊", "春", "夏", "秋", "冬"), strict=True))
# The four arts and the four callings, which some sets have in place of flowers.
_OTHER_NAMES = ("琴漁", "棋樵", "書耕", "畫讀")
_LINE, _COLOUR = "Symbola", "Noto Color Emoji"
_BIRDS = [(c, _LINE) for c in "🐦🐓🕊🦅🦆🦃🦉"] + [(c, _COLOUR) for c in "🐓🕊🦅🦆🦃🦉🦚🦚🦜🦜🦢🦩🦤"]
_PLANTS = "🌷🌸🌹🌺🌻🌼🌾🌿🍀🍁🍂🍃🌱🌲🌳🌴🎋🎍💐🥀🍇🍒"
_SCENES = "⛵🏯⛩🏔🏞🎣🚣🎎👘🙇🚶💃👲👸🎅🏺🏮🎐🎑🌄⛄🍵🎻📜🏡🛶🦋"
_SUBJECTS = [(c, font) for c in _PLANTS * 2 + _SCENES for font in (_LINE, _COLOUR)]
_SUBJECTS += [(c, _COLOUR) for c in "🪴🪷🪻" * 3] + [(c, _LINE) for c in "❀❁✿✾⚘❦"]


def _engraved(character: str, font: str, style: Style, top: int) -> Array:
    """A font's picture as a carver would cut it: its outlines, and some of its darker parts."""
    picture = glyph(character, font)[:, :: choice([-1, 1])]
    across, down = uniform(0.95, 1.25), (HEIGHT - top) / 80 * uniform(0.85, 1)
    placing: Array = cv2.getRotationMatrix2D((40, 40), uniform(-22, 22), 1)
    placing[:, 2] -= 40
    placing *= [[across], [down]]
    placing[:, 2] += (WIDTH / 2, (HEIGHT + top) / 2)
    picture = cv2.warpAffine(picture, placing, (WIDTH, HEIGHT), borderValue=WHITE)
    cover = 255 - cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    if font == _COLOUR:
        lines = cv2.dilate(cv2.Canny(picture, edge := uniform(60, 200), 2 * edge), np.ones((2, 2), np.uint8))
        cover = cv2.max(lines, cv2.inRange(cover, np.array(randint(110, 240)), np.array(255)))
        if chance(0.25):
            return cv2.min(picture, painted(lines, patchwork(style)))
    return painted(cover, patchwork(style))


def _feather(sheet: Array, root: Array, turn: float, length: float, style: Style, eyed: bool) -> None:
    way = np.array([math.cos(turn), math.sin(turn)])
    middle, size = (root + way * length / 2).astype(int).tolist(), (int(length / 2), randint(2, 5))
    ink = style.green if eyed else style.any()
    cv2.ellipse(sheet, middle, size, math.degrees(turn), 0, 360, ink, choice([-1, 2]), cv2.LINE_AA)
    for share in (0.6, 0.8, 1) if eyed else ():
        at = (root + way * length * share).astype(int).tolist()
        for radius, colour in ((6, ink), (4, WHITE), (2, style.any())):
            cv2.circle(sheet, at, radius, colour, -1, cv2.LINE_AA)


def bird(style: Style) -> Array:
    """A peacock under its fan, a long-tailed sparrow, or some other bird."""
    if chance(0.45):
        return _engraved(*choice(_BIRDS), style, 0)
    sheet = np.full((HEIGHT, WIDTH, 3), 255, np.uint8)
    peacock = chance(0.55)
    body = np.array([uniform(40, 56), uniform(78, 94) if peacock else uniform(45, 62)])
    lean = uniform(-1.6, -0.2) if peacock else uniform(-1.5, -0.7)
    way = np.array([math.cos(lean), math.sin(lean)])
    if peacock:
        spread, eyed = uniform(0.45, 0.8), chance(0.7)
        for turn in np.linspace(-spread, spread, randint(7, 13)):
            _feather(sheet, body, turn - math.pi / 2, (body[1] - 8) * (1 - 0.45 * turn**2), style, eyed)
    else:
        for _ in range(randint(2, 5)):
            _feather(sheet, body, lean + math.pi + uniform(-0.3, 0.2), uniform(48, 70), style, False)
    for side in choice([(-1, 1), (-1, 1), (1,)]):
        wing = -math.pi / 2 + side * uniform(0.9, 2.2)
        for _ in range(randint(2, 5)):
            _feather(sheet, body, wing + uniform(-0.35, 0.35), uniform(30, 46), style, False)
    at, size = body.astype(int).tolist(), (randint(16, 24), randint(9, 14))
    ink = choice([style.any(), style.any(), hsv(uniform(0.03, 0.14), 0.85, 0.85)])
    for leg in (-6, 6) if peacock or chance(0.5) else ():
        foot = (at[0] + leg * randint(1, 2), at[1] + randint(26, 34))
        cv2.line(sheet, at, foot, style.red, 2, cv2.LINE_AA)
        cv2.line(sheet, (foot[0] - 6, foot[1]), (foot[0] + 6, foot[1]), style.red, 2, cv2.LINE_AA)
    cv2.ellipse(sheet, at, size, math.degrees(lean), 0, 360, choice([ink, WHITE]), -1, cv2.LINE_AA)
    for share in (1, 0.6):
        ring = (int(size[0] * share), int(size[1] * share))
        cv2.ellipse(sheet, at, ring, math.degrees(lean), 0, 360, choice([ink, style.any()]), 2, cv2.LINE_AA)
    head = (body + way * (size[0] + 7)).astype(int).tolist()
    cv2.line(sheet, head, (head[0] + randint(13, 20), head[1] + randint(-8, 5)), style.red, 3, cv2.LINE_AA)
    cv2.circle(sheet, head, randint(6, 9), choice([style.red, style.any()]), -1, cv2.LINE_AA)
    cv2.circle(sheet, head, 3, WHITE, -1, cv2.LINE_AA)
    return sheet[:, :: choice([-1, 1])].copy()


def _plant(sheet: Array, style: Style) -> None:
    """Stems, leaves and blossoms, perhaps in a pot."""
    root = np.array([uniform(25, 70), uniform(100, 124)])
    along = np.linspace(0, 1, 8)[:, None]
    blossom = choice([style.red, style.red, style.any(), hsv(random(), 0.8, 0.8)])
    for _ in range(randint(3, 8)):
        bend, tip = (np.array([uniform(8, 88), uniform(top, 100)]) for top in (40, 22))
        stem = ((1 - along) ** 2 * root + 2 * along * (1 - along) * bend + along**2 * tip).astype(np.int32)
        cv2.polylines(sheet, [stem], False, choice([style.green, style.green, style.dark]), randint(1, 3), 16)
        for _ in range(randint(0, 3)):
            at = (stem[randint(2, 7)] + np.random.randint(-7, 8, 2)).tolist()
            leaf = (randint(6, 14), randint(2, 4))
            cv2.ellipse(sheet, at, leaf, uniform(0, 180), 0, 360, style.green, choice([-1, -1, 2]), 16)
        if chance(0.45):
            size, petals, line = uniform(4, 11), randint(5, 9), choice([-1, 2])
            for turn in np.arange(petals) * math.tau / petals:
                at = (int(tip[0] + size * math.cos(turn)), int(tip[1] + size * math.sin(turn)))
                cv2.ellipse(sheet, at, (int(size * 0.6), 2), math.degrees(turn), 0, 360, blossom, line, 16)
    if chance(0.3):
        pot = root + np.array([[-22, -16], [22, -16], [14, 2], [-14, 2]])
        cv2.polylines(sheet, [pot.astype(np.int32)], True, style.any(), 3, cv2.LINE_AA)


def bonus(face: str, style: Style) -> Array:
    """A plant, a figure or a scene, with its title; or the name alone, perhaps in a frame."""
    if chance(0.1):
        sheet = np.full((HEIGHT, WIDTH, 3), 255, np.uint8)
        if inset := choice([0, 14]):
            cv2.rectangle(sheet, (4, 4), (WIDTH - 5, HEIGHT - 5), style.any(), randint(2, 4))
        write(
            sheet, _NAMES[face], (inset, 12 + inset, WIDTH - 2 * inset, HEIGHT - 24 - 2 * inset), style.any()
        )
        return sheet
    if chance(0.55):
        sheet = _engraved(*choice(_SUBJECTS), style, randint(8, 40))
    else:
        sheet = np.full((HEIGHT, WIDTH, 3), 255, np.uint8)
        _plant(sheet, style)
    title(sheet, face, style)
    return sheet


def title(sheet: Array, face: str, style: Style) -> None:
    """A bonus tile's number and name: mostly in its top corners, but some sets write the name large."""
    flower, number = face[0] == "F", int(face[1])
    arabic = chance(0.75 if flower else 0.4)
    name = _OTHER_NAMES[number - 1] if chance(0.08) else _NAMES[face]
    marks = [(str(number) if arabic else NUMERALS[number - 1], style.red), (name, style.dark)]
    if flower == chance(0.85):
        marks = [(marks[0][0], style.blue), (name, style.red)]
    marks = choice([marks, marks, marks[:1], marks[1:], marks[1:]])
    size = randint(40, 58) if len(marks) == 1 and chance(0.3) else randint(22, 40)
    lefts = (0, WIDTH - size)[:: choice([-1, 1])] if len(marks) > 1 or chance(0.85) else (48 - size // 2,)
    for (text, ink), left in zip(marks, lefts, strict=False):
        top = choice([0, 0, randint(0, 12)]) if chance(0.95) else HEIGHT - size
        sheet[top : top + size, left : left + size] = 255
        write(sheet, text, (left, top, size, size), ink)
