"""Stages scenes whose labels are exact: real and engraved faces on blocks, and ray-cast dice."""

import math
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from random import choice, choices, randint, random, randrange, uniform

import cv2
import numpy as np

from training.photos import art, dice, inks, real
from training.photos.backdrops import Backdrops, lit, paste
from training.photos.laid import laid_tiles
from training.photos.scene import Array, Box, Die, Scene, Tile, any_colour, centre, chance, ivory, shaded
from wallwatch_models.cutting import cut
from wallwatch_models.faces import BLANK, BONUS, FACES, NOT_A_FACE, Pose

SIDE = 288
FACE = (inks.WIDTH // 2, inks.HEIGHT // 2)
TILTS = np.radians([0, 6, 12, 18, 24, 30, 36, 43, 52])
LOW_VIEW = math.radians(38)
PICTORIAL = frozenset(FACES.index(face) for face in ("1s", *BONUS))
"""The faces that are pictures, and so differ most from maker to maker."""

_LAID = 0.4
"""The share of staged scenes that are rendered on a table."""
_CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
# The one of bamboo is a bird, of which every maker has their own, and is the face most like a flower.
_FACE_WEIGHTS = list(accumulate({"1s": 3.5}.get(face, 1.0) for face in FACES))


def _rotation(turn: float) -> Array:
    return np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])


def _bounds(points: Array) -> Box:
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right, bottom


def _placing(axes: Array, middle: Array, size: tuple[int, int]) -> Array:
    """The map that lays a sprite of `size` with its middle at `middle` and its pixels along `axes`."""
    return np.column_stack([axes, middle - 0.5 - axes @ (np.array(size) - 1) / 2])


def _outline(rounding: int) -> Array:
    outline = np.zeros(FACE[::-1], np.uint8)
    corner = (FACE[0] - 1 - rounding, FACE[1] - 1 - rounding)
    cv2.rectangle(outline, (rounding, rounding), corner, (255,), -1)
    cv2.rectangle(outline, (rounding, rounding), corner, (255,), 2 * rounding, cv2.LINE_AA)
    return outline


class _Set:
    """One scene's tiles: their size, colours and finish."""

    def __init__(self) -> None:
        self.length = uniform(44, 62)
        self.width = self.length * uniform(0.68, 0.82)
        self.thickness = self.length * uniform(0.4, 0.62)
        self.body = ivory()
        self.white_backs = chance(0.2)
        self.back = self.body if self.white_backs else any_colour()
        self.style = inks.Style()
        # Pushed together under a soft light, tiles show hardly any seam.
        self.seamless = chance(0.35)
        self.outline = _outline(randint(1, 4) if self.seamless else randint(2, 7))
        inside = cv2.blur(np.pad(self.outline, 4), (bevel := choice([3, 5, 7]), bevel))[4:-4, 4:-4]
        dimming = uniform(0, 0.15 if self.seamless else 0.7)
        rim = cv2.convertScaleAbs(inside, alpha=dimming, beta=255 * (1 - dimming))
        self.rim = cv2.merge([rim] * 3)
        self.side_light = uniform(0.8 if self.seamless else 0.45, 1)
        self.unevenness = uniform(0, 0.015) if self.seamless else 0.05
        # In a sorted set twins lie side by side, and their patterns run on across the seams.
        self.order = choice([0.0, 0.0, 0.8])
        self.real_share = choice([0.0, 0.0, 0.0, 0.5, 1.0])

    def hidden_face(self, standing: bool) -> Array:
        """A back, or the two-coloured end of a standing tile."""
        face: Array = np.full((*FACE[::-1], 3), self.body if standing else self.back, np.uint8)
        if standing:
            face[:, : randint(8, 22)] = self.back
        elif not self.white_backs and chance(0.4):
            face = lit(face, 1 + np.random.randn(randint(2, 40), randint(2, 30)) * uniform(0.02, 0.2))
        return face


class Stage:
    def __init__(self, photos: Path) -> None:
        self.tile_photos = real.load(photos, "tiles")
        self.dice_photos = real.load(photos, "dice")
        self._backdrops = Backdrops(photos, self.tile_photos + self.dice_photos, SIDE)
        self._engraver = art.Engraver(photos / "art")
        self._photos, self._rng, self._laid = photos, np.random.default_rng(randrange(1 << 30)), list[Scene]()
        self._sprites: list[list[dice.Sprite]] = [[] for _ in TILTS]
        cutouts: dict[int, list[tuple[Array, str]]] = {}
        for scene in self.tile_photos:
            for tile in scene.tiles:
                if tile.pose:
                    span = (tile.pose.width * 0.93, tile.pose.length * 0.93)
                    face = cut(scene.image, centre(tile.box), span, FACE)
                    cutouts.setdefault(tile.face, []).append((face, scene.source))
        self._cutouts = {
            face: ([picture for picture, _ in found], list(accumulate(real.shares([s for _, s in found]))))
            for face, found in cutouts.items()
        }

    def scene(self, *, tiles: float, dice_count: int, backs: float = 0.15) -> Scene:
        """A new scene. `tiles` is how full it is, to 1; `backs` is the chance that they hide their faces."""
        view = min(randrange(len(TILTS)), randrange(len(TILTS) + 5))
        tilt = float(TILTS[view])
        scene = Scene(self._backdrops.table(), low_view=tilt > LOW_VIEW)
        self._lay_tiles(scene, tilt, tiles, chance(backs))
        self._throw_dice(scene, view, dice_count)
        if chance(0.2):
            self._reach_in(scene)
        light: Array = 1 + np.random.randn(4, 4) * uniform(0, 0.14)
        if chance(0.35):
            shadow = cv2.resize(np.random.randn(5, 5), (36, 36), interpolation=cv2.INTER_CUBIC) > 0.3
            light = cv2.resize(light, (36, 36)) * (1 - shadow * uniform(0.15, 0.55))
        scene.image = lit(scene.image, light)
        return scene

    def laid(self) -> Scene:
        """A new scene of a table, as its own camera shows it."""
        self._laid = self._laid or laid_tiles(self._rng, self._photos, self._engraver, SIDE)
        return self._laid.pop()

    def _reach_in(self, scene: Scene) -> None:
        """Adds a hand, unless it would hide the middle of something labelled."""
        covered = scene.image.copy()
        self._backdrops.hand(covered)
        boxes = [tile.box for tile in scene.tiles] + [die.box for die in scene.dice]
        middles = np.array([centre(box) for box in boxes], int).reshape(-1, 2).clip(0, SIDE - 1)
        at = (middles[:, 1], middles[:, 0])
        if (covered[at] == scene.image[at]).all():
            scene.image = covered

    def _face(self, tiles: _Set) -> tuple[Array, int]:
        face = choices(range(len(FACES)), cum_weights=_FACE_WEIGHTS)[0]
        if chance(0.025):
            return np.full((*FACE[::-1], 3), tiles.body, np.uint8), BLANK
        if chance(tiles.real_share):
            pictures, weights = self._cutouts[face]
            picture = choices(pictures, cum_weights=weights)[0]
            white = np.percentile(picture[::4, ::4].reshape(-1, 3), 80, axis=0)
            return cv2.transform(picture, np.diag(np.array(tiles.body) / (white + 1))), face
        style = tiles.style if chance(0.5) else inks.Style()
        return self._engraver.engrave(FACES[face], style, tiles.body), face

    def _lay_tiles(self, scene: Scene, tilt: float, fullness: float, hidden: bool) -> None:
        tiles, standing = _Set(), hidden and chance(0.4)
        if standing:
            tiles.length, tiles.width, tiles.thickness = tiles.width, tiles.thickness, tiles.length
        ground = np.diag([1, math.cos(tilt)])
        drop = np.array([uniform(-0.15, 0.15), math.sin(tilt)]) * tiles.thickness
        layout = _rows if standing or tiles.seamless or chance(0.4) else _scatter
        blocks = [
            (ground @ at + SIDE / 2, ground @ _rotation(turn) * (tiles.width, tiles.length))
            for at, turn in layout(tiles, fullness)
        ]
        blocks = sorted(
            (b for b in blocks if abs(b[0] - SIDE / 2).max() < SIDE / 2 + 16), key=lambda b: b[0][1]
        )
        shadows = np.full((SIDE // 4, SIDE // 4), 255, np.uint8)
        cast = drop + np.random.randn(2) * 5
        for middle, axes in blocks:
            cv2.fillConvexPoly(shadows, ((_CORNERS @ axes.T + middle + cast) / 4).astype(np.int32), (0,))
        scene.image = lit(scene.image, 1 - uniform(0.1, 0.7) * (1 - cv2.blur(shadows, (3, 3)) / 255))
        for depth, colour in ((1.0, tiles.back), (0.65, tiles.body)):
            for middle, axes in blocks:
                top = _CORNERS * (1 if tiles.seamless else 0.96) @ axes.T + middle
                hull = cv2.convexHull((np.vstack([top, top + drop * depth]) * 4 - 2).astype(np.int32))
                side = shaded(colour, tiles.side_light * uniform(0.9, 1.05))
                cv2.fillConvexPoly(scene.image, hull, side, cv2.LINE_AA, 2)
        shown: list[tuple[Array, tuple[Array, int]]] = []
        for middle, axes in blocks:
            face_up = not chance(0.93 if hidden else 0.03) and not standing
            if face_up:
                beside = [laid for at, laid in shown if math.dist(at, middle) < 1.15 * tiles.width]
                picture, face = beside[0] if beside and chance(tiles.order) else self._face(tiles)
                shown.append((middle, (picture, face)))
            else:
                picture = tiles.hidden_face(standing)
                face = BLANK if tiles.white_backs else NOT_A_FACE
            picture = cv2.multiply(picture, tiles.rim, scale=(0.98 + uniform(-1, 1) * tiles.unevenness) / 255)
            paste(scene.image, np.dstack([picture, tiles.outline]), _placing(axes / FACE, middle, FACE))
            length = math.hypot(*axes[:, 1])
            width = abs(float(np.linalg.det(axes))) / length
            pose = Pose(middle[0], middle[1], width, length, math.atan2(-axes[0, 1], axes[1, 1]))
            scene.tiles.append(Tile(_bounds(_CORNERS * 0.96 @ axes.T + middle), face, pose, face_up))

    def _sprite(self, view: int) -> dice.Sprite:
        """Casting a die costs as much as staging ten, so each is used several times."""
        sprites = self._sprites[view]
        if len(sprites) < 30 or chance(0.12):
            sprites.append(dice.render(abs(TILTS[view] + uniform(-0.05, 0.05))))
            return sprites[-1]
        return choice(sprites[-600:])

    def _throw_dice(self, scene: Scene, view: int, count: int) -> None:
        edge, cast, darkness = uniform(24, 34), np.random.randn(2) * 4, uniform(40, 170)
        faces = [np.array(centre(tile.box)) for tile in scene.tiles if tile.face_up]
        places: list[Array] = []
        for _ in range(count * 2):
            at = np.random.uniform(16, SIDE - 16, 2)
            if places and chance(0.45):
                at = places[-1] + _rotation(uniform(0, math.tau))[0] * edge * uniform(1.02, 1.4)
            clear = all(math.dist(at, other) > edge for other in places)
            if clear and len(places) < count and all(math.dist(at, face) > edge + 16 for face in faces):
                places.append(at)
        scene.tiles = [t for t in scene.tiles if all(math.dist(at, centre(t.box)) > edge for at in places)]
        size = (dice.SIDE, dice.SIDE)
        for at in sorted(places, key=lambda at: at[1]):
            sprite, own_edge = self._sprite(view), edge * uniform(0.93, 1.07)
            axes = _rotation(uniform(-0.2, 0.2)) * (choice([-1, 1]), 1) * own_edge / dice.EDGE
            shadow = np.zeros_like(sprite.image)
            shadow[..., 3] = cv2.blur(sprite.image[..., 3], (7, 7)) * (darkness / 255)
            paste(scene.image, shadow, _placing(axes, at + cast, size))
            paste(scene.image, sprite.image, _placing(axes, at, size))
            _, _, width, height = cv2.boundingRect(sprite.image[..., 3].copy())
            half = np.array([width, height]) * own_edge / dice.EDGE / 2
            scene.dice.append(Die(_bounds(np.array([at - half, at + half])), sprite.value, own_edge))


def _rows(tiles: _Set, fullness: float) -> Iterator[tuple[Array, float]]:
    """Rows of tiles side by side: hands, walls, or a whole set in a block."""
    turn = uniform(0, math.tau) if chance(0.6) else randint(0, 3) * math.pi / 2 + uniform(-0.05, 0.05)
    gap, slop = choice([0, 0, 0.5, 1.5, 5]), choice([0.2, 0.5, 1.2])
    row_gap, y = choice([gap, gap, uniform(0, 40)]), -SIDE * 0.7 + uniform(0, 50)
    if tiles.seamless:
        gap, row_gap, slop, fullness = 0, choice([0, 0, 0, row_gap]), choice([0.1, 0.4]), fullness + 0.3
    start = uniform(0, 40)
    while (y := y + tiles.length + row_gap) < SIDE * 0.7:
        if random() > fullness + 0.15:
            continue
        start = uniform(0, 40) if chance(0.25) else start
        first, last = (-5, 5) if chance(0.6) else (randint(-4, 0), randint(0, 4))
        for column in range(first, last):
            if chance(0.96):
                at = np.array([start + column * (tiles.width + gap), y]) + np.random.randn(2) * slop
                yield _rotation(turn) @ at, turn + choice([0, math.pi]) + uniform(-0.03, 0.03) * slop


def _scatter(tiles: _Set, fullness: float) -> Iterator[tuple[Array, float]]:
    """Tiles at any rotation, many of them touching."""
    laid: list[tuple[tuple[float, float], tuple[float, float], float]] = []
    for _ in range(int(170 * fullness**2)):
        x, y, turn = uniform(-0.5, 0.5) * SIDE, uniform(-0.55, 0.55) * SIDE, uniform(0, math.tau)
        outline = ((x, y), (tiles.width * 0.95, tiles.length * 0.95), math.degrees(turn))
        near = (other for other in laid if math.dist(other[0], (x, y)) < tiles.length * 1.3)
        if not any(cv2.rotatedRectangleIntersection(outline, other)[0] for other in near):
            laid.append(outline)
            yield np.array([x, y]), turn


class TileSupply:
    """Face-up tiles to learn from: real ones, and staged ones that are renewed as they are used."""

    def __init__(self, stage: Stage, real_share: float, uses_per_scene: int) -> None:
        self._stage = stage
        self._real_share = real_share
        self._renewal = 1 / uses_per_scene
        self._real = [
            (scene, tile, tile.pose) for scene in stage.tile_photos for tile in scene.tiles if tile.pose
        ]
        shares = np.array(real.shares([scene.source for scene, _, _ in self._real]))
        shares[[tile.face in PICTORIAL for _, tile, _ in self._real]] *= 2.5
        self._weights = list(accumulate(shares))
        self._staged: list[tuple[Scene, Tile, Pose]] = []
        self.scenes: list[Scene] = []
        for _ in range(120):
            self._renew()

    def take(self) -> tuple[Scene, Tile, Pose]:
        if chance(self._renewal):
            self._renew()
        if chance(self._real_share):
            return choices(self._real, cum_weights=self._weights)[0]
        return choice(self._staged)

    def _renew(self) -> None:
        if chance(_LAID):
            scene = self._stage.laid()
        else:
            scene = self._stage.scene(tiles=uniform(0.3, 1), dice_count=choice([0, 0, 3]), backs=0.2)
        self.scenes = [*self.scenes[-1500:], scene]
        del self._staged[:-25_000]
        for tile in scene.tiles:
            if tile.face_up and tile.pose and all(14 < at < SIDE - 14 for at in tile.pose[:2]):
                self._staged.append((scene, tile, tile.pose))
