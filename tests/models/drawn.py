"""Draws tiles and dice for tests, in a plain style of its own that training never saw."""

import cv2
import numpy as np

CLOTH = (70, 110, 40)
IVORY, RED, GREEN, BLUE = (225, 238, 242), (40, 35, 190), (50, 115, 25), (130, 50, 25)

PLACES = {
    1: [(0, 0)],
    2: [(-1, -1), (1, 1)],
    3: [(-1, -1), (0, 0), (1, 1)],
    4: [(-1, -1), (1, -1), (-1, 1), (1, 1)],
    5: [(-1, -1), (1, -1), (0, 0), (-1, 1), (1, 1)],
    6: [(x, y) for x in (-1, 1) for y in (-1, 0, 1)],
    9: [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)],
}
_TILE_PLACES = {
    "1p": PLACES[1],
    "2p": [(0, -0.8), (0, 0.8)],
    "3p": PLACES[3],
    "4p": [(x * 0.8, y * 0.8) for x, y in PLACES[4]],
    "5p": PLACES[5],
    "9p": PLACES[9],
    "2s": [(0, -0.8), (0, 0.8)],
    "4s": [(x * 0.8, y * 0.8) for x, y in PLACES[4]],
    "6s": [(x, y * 0.8) for x in (-1, 0, 1) for y in (-1, 1)],
}
DRAWN_FACES = (*_TILE_PLACES, "WD")


def cloth(width=480, height=320, colour=CLOTH):
    weave = np.random.default_rng(0).normal(0, 3, (height, width, 1))
    return (np.array(colour) + weave).clip(0, 255).astype(np.uint8)


def tile(face=None, colour=IVORY):
    """A face, 150 by 200 pixels; with no face, a back."""
    picture = np.full((200, 150, 3), colour, np.uint8)
    if face == "WD":
        cv2.rectangle(picture, (24, 28), (126, 172), BLUE, 9)
        cv2.rectangle(picture, (40, 44), (110, 156), BLUE, 4)
    for x, y in _TILE_PLACES.get(face, []):
        u, v = round(75 + 40 * x), round(100 + 56 * y)
        if face[1] == "p":
            radius = {"1p": 56, "2p": 34, "9p": 18}.get(face, 24)
            ink = RED if y == 0 else BLUE if y < 0 else GREEN
            for share, paint in ((1, ink), (0.72, colour), (0.55, ink), (0.22, colour)):
                cv2.circle(picture, (u, v), round(radius * share), paint, -1, cv2.LINE_AA)
        else:
            cv2.line(picture, (u, v - 30), (u, v + 30), GREEN, 14)
            for knot in (-32, 0, 32):
                cv2.line(picture, (u - 8, v + knot), (u + 8, v + knot), GREEN, 8)
    cv2.rectangle(picture, (0, 0), (149, 199), [0.6 * channel for channel in colour], 5)
    return picture


def die(value, colour=IVORY, pips=BLUE):
    picture = np.full((120, 120, 3), colour, np.uint8)
    for x, y in PLACES[value]:
        paint = RED if value in (1, 4) and colour == IVORY else pips
        cv2.circle(picture, (60 + 30 * x, 60 + 30 * y), 22 if value == 1 else 12, paint, -1, cv2.LINE_AA)
    cv2.rectangle(picture, (0, 0), (119, 119), [0.7 * channel for channel in colour], 7)
    return picture


def lay(image, picture, x, y, length, degrees=0):
    """Lays a drawn tile or die on the image, `length` pixels long, and gives its spot."""
    rows, columns = picture.shape[:2]
    size = (round(columns * length / rows), round(length))
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    middle = ((size[0] - 1) / 2, (size[1] - 1) / 2)
    placing = cv2.getRotationMatrix2D(middle, degrees, 1)
    placing[:, 2] += (x - 0.5 - middle[0], y - 0.5 - middle[1])
    cover = cv2.warpAffine(np.ones(size[::-1], np.float32), placing, image.shape[1::-1])[..., None]
    image[:] = (image * (1 - cover) + cv2.warpAffine(small, placing, image.shape[1::-1])).clip(0, 255)
    return x, y, length


def table(faces=DRAWN_FACES, dice=(3, 4), length=48):
    """Two rows of touching tiles, and touching dice below them."""
    image = cloth(length * 7, length * 6)
    for index, face in enumerate(faces):
        lay(
            image,
            tile(face),
            length * (1.5 + 0.76 * (index % 5)),
            length * (1.5 + 1.02 * (index // 5)),
            length,
        )
    for index, value in enumerate(dice):
        lay(image, die(value), length * (2 + 0.62 * index), length * 4.6, length * 0.5, 20)
    return image
