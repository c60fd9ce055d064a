"""Paints what lies under and around tiles and dice: cloths, printing, paper, odds and ends, and hands."""

from pathlib import Path
from random import choice, randint, random, uniform

import cv2
import numpy as np
from PIL import Image

from training.photos.scene import Array, Scene, any_colour, chance, hsv, ivory, log_uniform, shaded


def paste(image: Array, sprite: Array, placing: Array) -> None:
    """Lays a sprite with opacity on the image, through the affine map `placing`."""
    height, width = sprite.shape[:2]
    corners = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]]) @ placing.T
    left, top = np.maximum(corners.min(axis=0).astype(int) - 1, 0).tolist()
    right, bottom = np.minimum(corners.max(axis=0).astype(int) + 1, image.shape[1::-1]).tolist()
    if right <= left or bottom <= top:
        return
    local = placing - np.array([[0, 0, left], [0, 0, top]])
    size = (right - left, bottom - top)
    paint = cv2.warpAffine(sprite[..., :3], local, size, borderMode=cv2.BORDER_REPLICATE)
    opacity = cv2.warpAffine(sprite[..., 3], local, size).astype(np.float32) / 255
    under = image[top:bottom, left:right]
    under[:] = cv2.blendLinear(paint, under, opacity, 1 - opacity)


def lit(image: Array, light: Array) -> Array:
    """The image under a coarse map of light, in which 1 changes nothing."""
    fine = cv2.resize((light * 128).clip(0, 255).astype(np.uint8), image.shape[1::-1])
    return cv2.multiply(image, cv2.merge([fine] * 3), scale=1 / 128)


class Backdrops:
    def __init__(self, photos: Path, real: list[Scene], side: int) -> None:
        self._side = side
        self._real = [scene for scene in real if scene.complete and min(scene.image.shape[:2]) > 200]
        # The other folder of hands is share-alike.
        paths = sorted((photos / "hands" / "sign-digits").glob("*.png"))
        self._hands = [np.asarray(Image.open(path).convert("RGBA"))[..., [2, 1, 0, 3]] for path in paths]

    def table(self) -> Array:
        image = self._photographed() if chance(0.3) else None
        if image is None:
            image = self._cloth()
        for _ in range(choice([0, 0, 1, 2, 4, 7])):
            choice([self._shape, self._shape, self._printing, self._pattern])(image)
        return image

    def hand(self, image: Array) -> None:
        """Reaches a hand, or bare fingers, into the picture."""
        if chance(0.5):
            hand = choice(self._hands).copy()
            hand[..., :3] = cv2.convertScaleAbs(hand[..., :3], alpha=uniform(0.45, 1.25))
            placing = cv2.getRotationMatrix2D((40, 50), uniform(0, 360), uniform(2, 4))
            placing[:, 2] += np.array(self._point()) - 45
            paste(image, hand, placing)
            return
        skin = hsv(uniform(0.02, 0.09), uniform(0.2, 0.6), uniform(0.3, 1))
        palm, way, thick = np.array(self._point()), uniform(0, 6.3), randint(20, 36)
        for finger in range(randint(2, 5)):
            reach = np.array([np.cos(turn := way + finger * 0.3), np.sin(turn)]) * uniform(90, 150)
            tip = (palm + reach).astype(int).tolist()
            for light, share in ((0.7, 1), (0.88, 0.8), (1, 0.5)):
                cv2.line(image, palm.tolist(), tip, shaded(skin, light), int(thick * share), cv2.LINE_AA)
            nail = choice([shaded(skin, 1.2), shaded(skin, 1.1), any_colour()])
            cv2.ellipse(image, tip, (thick // 3, thick // 4), float(np.degrees(turn)), 0, 360, nail, -1, 16)

    def _point(self) -> tuple[int, int]:
        return randint(0, self._side), randint(0, self._side)

    def _photographed(self) -> Array | None:
        scene = choice(self._real)
        boxes = [tile.box for tile in scene.tiles] + [die.box for die in scene.dice]
        for _ in range(8):
            side = randint(90, min(400, *scene.image.shape[:2]))
            x, y = randint(0, scene.image.shape[1] - side), randint(0, scene.image.shape[0] - side)
            if not any(b[0] < x + side and x < b[2] and b[1] < y + side and y < b[3] for b in boxes):
                patch = np.rot90(scene.image[y : y + side, x : x + side], randint(0, 3))
                return cv2.resize(patch[..., np.random.permutation(3)], (self._side, self._side))
        return None

    def _cloth(self) -> Array:
        green = hsv(uniform(0.28, 0.6), uniform(0.4, 1), uniform(0.2, 0.7))
        colour = choice([green, green, any_colour(), any_colour(), any_colour(), ivory()])
        image: Array = np.empty((self._side, self._side, 3), np.uint8)
        cv2.rectangle(image, (0, 0), (self._side, self._side), colour, -1)
        weave = (int(log_uniform(4, 160)), int(log_uniform(4, 160)))
        if chance(0.3):
            flecks = np.random.randn(fineness := randint(12, 100), fineness, 3) * log_uniform(2, 16) + colour
            image = cv2.resize(
                flecks.clip(0, 255).astype(np.uint8), image.shape[:2], interpolation=cv2.INTER_CUBIC
            )
        return lit(image, 1 + np.random.randn(*weave) * log_uniform(0.01, 0.18))

    def _shape(self, image: Array) -> None:
        at, colour = self._point(), choice([any_colour(), any_colour(), ivory(), (20, 20, 20)])
        kind = random()
        if kind < 0.3:
            cv2.line(image, at, self._point(), colour, int(log_uniform(1, 30)), cv2.LINE_AA)
        elif kind < 0.6:
            radius = int(log_uniform(5, 90))
            for _ in range(randint(1, 4)):
                cv2.circle(image, at, radius, colour, choice([-1, -1, 1, 3]), cv2.LINE_AA)
                radius, colour = int(radius * uniform(0.5, 0.9)), any_colour()
        else:
            corners = cv2.boxPoints((at, (log_uniform(10, 200), log_uniform(10, 200)), uniform(0, 180)))
            cv2.fillConvexPoly(image, corners.astype(np.int32), colour, cv2.LINE_AA)

    def _printing(self, image: Array) -> None:
        """Lettering or scribbles, on ruled paper or straight on the cloth."""
        sheet = np.zeros((160, 160, 4), np.uint8)
        ink = (*choice([any_colour(), (30, 30, 30), ivory()]), 255)
        if chance(0.55):
            sheet[:], ink = (*ivory(), 255), (*shaded(any_colour(), 0.6), 255)
            sheet[:: randint(9, 30)] = ink
            sheet[:, :: randint(15, 170)] = ink
        for _ in range(randint(0, 5)):
            if chance(0.6):
                text = "".join(choice("ABEGMNORSWaeos0123456789.:+ ") for _ in range(randint(1, 7)))
                at = (randint(0, 90), randint(20, 150))
                cv2.putText(sheet, text, at, randint(0, 7), uniform(0.4, 1.5), ink, randint(1, 3))
            else:
                glyph = np.random.randint(0, 36, (randint(4, 9), 2)) + np.random.randint(0, 120, 2)
                cv2.polylines(sheet, [glyph.astype(np.int32)], False, ink, randint(1, 3))
        self._lay(image, sheet)

    def _pattern(self, image: Array) -> None:
        """A patch of spots, checks or mesh."""
        cell = np.full((pitch := randint(6, 36), pitch, 4), (*any_colour(), choice([0, 255])), np.uint8)
        ink = (*choice([any_colour(), ivory(), (20, 20, 20)]), 255)
        if chance(0.6):
            cv2.circle(
                cell, (pitch // 2, pitch // 2), int(pitch * uniform(0.15, 0.4)), ink, choice([-1, -1, 2])
            )
        else:
            cv2.rectangle(
                cell, (0, 0), (int(pitch * uniform(0.2, 0.8)), choice([pitch, pitch // 2])), ink, -1
            )
        self._lay(image, np.tile(cell, (randint(4, 9), randint(5, 9), 1)))

    def _lay(self, image: Array, sheet: Array) -> None:
        placing = cv2.getRotationMatrix2D((0, 0), uniform(0, 360), uniform(0.9, 1.6))
        placing[:, 2] = self._point()
        paste(image, sheet, placing)
