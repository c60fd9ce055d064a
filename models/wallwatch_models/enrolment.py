"""One tile set's own faces, kept so that its art is read by likeness as well as by the net."""

import math
from collections.abc import Sequence
from typing import Self, cast

import cv2
import msgspec
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wallwatch_models.faces import FACE_WINDOW, FACES, NOT_A_FACE, read_straightened
from wallwatch_models.runtime import Floats, Picture

MOST_TILES = 400

_FORMAT = 1
# In pixels of a straightened face: the edge that is left out, and how far a pose may be off.
_RIM, _SHIFT = 5, 3
_SHARPNESS = 20.0
# Tiles less alike than this say nothing about each other, so another set's enrolment does no harm.
_UNLIKE = 0.6
_ALIKE = 0.75
# Different faces are almost never more alike than this, so a closer match overrules the net.
_TWINS = 0.85
_TWIN_SHARPNESS = 80.0


class _Versioned(msgspec.Struct):
    wallwatch_enrolment: int


class _Stored(_Versioned):
    faces: list[str]
    width: int
    height: int
    pixels: bytes


class Appearance:
    """Straightened faces, in the form in which they are compared."""

    def __init__(self, pictures: Picture) -> None:
        reading = read_straightened(pictures)
        self.chances, self._looks = reading.chances, reading.looks
        inks = np.stack([_ink(picture) for picture in pictures])
        spans = tuple(side - 2 * _RIM for side in inks.shape[1:3])
        windows = sliding_window_view(inks, spans, axis=(1, 2))
        self._shifted = windows[:, _RIM - _SHIFT : _RIM + _SHIFT + 1, _RIM - _SHIFT : _RIM + _SHIFT + 1]
        self._upright = _unit(windows[:, _RIM, _RIM])
        self._upside_down = _unit(windows[:, _RIM, _RIM, :, ::-1, ::-1])

    def likeness(self, other: "Appearance") -> Floats:
        """From each of these to each of the other's, up to 1: in the net's eyes, and pixel by pixel."""
        pixels = np.zeros((len(self._looks), len(other._looks)), np.float32)
        for row in self._shifted.swapaxes(0, 1):
            inks = _unit(row)
            for way_up in (other._upright, other._upside_down):
                pixels = np.maximum(pixels, np.tensordot(inks, way_up, (2, 1)).max(axis=1))
        return cast(Floats, (self._looks @ other._looks.T + pixels) / 2)


def _ink(picture: Picture) -> Floats:
    """The engraving, without the tile's colour or the light on it."""
    face = np.log(picture.astype(np.float32) + 20)
    return cast(Floats, cv2.GaussianBlur(face, (0, 0), 0.9) - cv2.GaussianBlur(face, (0, 0), 3.5))


def _unit(windows: Floats) -> Floats:
    """Each window, of colours, rows and columns, as a unit vector of every other pixel."""
    vectors = windows[..., ::2, ::2].reshape(*windows.shape[:-3], -1)
    return cast(Floats, vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-3))


class Enrolment:
    """Straightened pictures of a set's tiles, with their faces.

    It stores pictures, not the net's numbers for them, so that it outlives a change of weights.
    """

    def __init__(self, pictures: Picture, faces: Sequence[str]) -> None:
        if not 0 < len(faces) <= MOST_TILES:
            raise ValueError(f"an enrolment needs from 1 to {MOST_TILES} tiles")
        if not set(faces) <= set(FACES):
            raise ValueError("the enrolment names an unknown face")
        self.faces = tuple(faces)
        self._pictures = pictures
        self._appearance = Appearance(pictures)
        self._shows = np.array([[face == name for name in FACES] for face in faces])

    def adapt(self, pictures: Picture, chances: Floats) -> Floats:
        """Shifts the net's chances for straightened pictures toward the enrolled faces they resemble."""
        likeness = Appearance(pictures).likeness(self._appearance)
        nearest = np.where(self._shows, likeness[:, :, None], 0).max(axis=1).clip(_UNLIKE)
        net = chances[:, :NOT_A_FACE]
        # Nothing is known against a face that was not enrolled, unless the match is close.
        unseen = ~self._shows.any(axis=0)
        nearest[:, unseen] = nearest.max(axis=1, keepdims=True).clip(max=_ALIKE)
        evidence = _SHARPNESS * (nearest - 1) + _TWIN_SHARPNESS * (nearest - _TWINS).clip(0)
        # Where the net misreads an enrolled tile, the same reading of a like tile speaks for its true face.
        agreement = chances @ self._appearance.chances.T * (likeness > _ALIKE)
        support = np.maximum(net, np.where(self._shows, agreement[:, :, None], 0).max(axis=1))
        weighed = (support + 1e-3) * np.exp(evidence)
        adapted = chances.copy()
        adapted[:, :NOT_A_FACE] = weighed * (net.sum(axis=1) / weighed.sum(axis=1))[:, None]
        return adapted

    def to_bytes(self) -> bytes:
        stored = _Stored(_FORMAT, list(self.faces), *FACE_WINDOW, self._pictures.tobytes())
        return msgspec.msgpack.encode(stored)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises `ValueError`, with a line for the user, if the bytes are not what `to_bytes` gave."""
        try:
            if msgspec.msgpack.decode(data, type=_Versioned).wallwatch_enrolment > _FORMAT:
                raise ValueError("this enrolment was saved by a later wallwatch")
            stored = msgspec.msgpack.decode(data, type=_Stored)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise ValueError("this is not an enrolment, or it is cut short") from None
        shape = (len(stored.faces), stored.height, stored.width, 3)
        if min(shape) <= 0 or shape[0] > MOST_TILES or len(stored.pixels) != math.prod(shape):
            raise ValueError("the enrolment is damaged")
        pictures = np.frombuffer(stored.pixels, np.uint8).reshape(shape)
        resized = np.stack([cv2.resize(picture, FACE_WINDOW) for picture in pictures])
        return cls(cast(Picture, resized), stored.faces)
