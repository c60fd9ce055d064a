"""Checks that a set laid face up is whole, and enrols its art from the same picture."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wallwatch_models import faces
from wallwatch_models.enrolment import Appearance, Enrolment
from wallwatch_models.faces import BONUS, FACES, NOT_A_FACE, ORDINARY
from wallwatch_models.runtime import Picture
from wallwatch_vision.photos.detection import Die, Tile, sight
from wallwatch_vision.photos.naming import name_tiles

WHOLE_SET = Counter(ORDINARY * 4 + BONUS)

Corrections = Mapping[int, str]
"""A referee's word on the faces of some tiles, by their number from 1 in `SetCheck.tiles`."""

_SURE = 0.7
_MOST_ASTRAY = 16
_MERGED = 3
_FAINT = 0.62


@dataclass(frozen=True)
class SetCheck:
    verdict: Literal["correct", "fault", "unverified"]
    tiles: tuple[Tile, ...]
    """In reading order."""
    dice: tuple[Die, ...]
    missing: tuple[str, ...] = ()
    """A face for each tile that is lacking; "bonus" for a flower or season whose number is unclear."""
    extra: tuple[str, ...] = ()
    doubtful: tuple[int, ...] = ()
    """The numbers, from 1, of the tiles that a referee should look at."""
    reason: str | None = None
    """Why the set is unverified."""


def check_set(
    image: Picture,
    enrolment: Enrolment | None = None,
    corrections: Corrections | None = None,
    *,
    bonus_tiles: bool = True,
) -> SetCheck:
    """Checks an upright BGR photograph of all 144 tiles, or of 136 without `bonus_tiles`.

    Raises `ValueError` for an impossible correction.
    """
    return _examine(image, enrolment, corrections or {}, bonus_tiles)[0]


def enrol(
    image: Picture,
    enrolment: Enrolment | None = None,
    corrections: Corrections | None = None,
    *,
    bonus_tiles: bool = True,
) -> Enrolment:
    """Learns a set's art from the tiles that `check_set`, given the same arguments, is sure of.

    Raises `ValueError` if there are none.
    """
    check, pictures = _examine(image, enrolment, corrections or {}, bonus_tiles)
    sure = [index for index in range(len(check.tiles)) if index + 1 not in check.doubtful]
    if not sure:
        raise ValueError("no tile was read surely enough to enrol")
    return Enrolment(pictures[sure], [check.tiles[index].face for index in sure])


def _examine(
    image: Picture, enrolment: Enrolment | None, corrections: Corrections, bonus_tiles: bool
) -> tuple[SetCheck, Picture]:
    sightings, dice = sight(image)
    for number, face in corrections.items():
        if not 1 <= number <= len(sightings):
            raise ValueError(f"there is no tile {number}: {len(sightings)} were found")
        if face not in FACES:
            raise ValueError(
                f"{face!r} is not a face: use 1m-9m, 1p-9p, 1s-9s, E S W N, RD GD WD, F1-F4, S1-S4"
            )
    if not sightings:
        return SetCheck("unverified", (), dice, reason="No face-up tiles were found."), image[:0]
    pictures = faces.straighten(image, [sighting.pose for sighting in sightings])
    chances = np.array([sighting.chances for sighting in sightings])
    if enrolment:
        chances = enrolment.adapt(pictures, chances)
    appearance = Appearance(pictures)
    told = {number - 1: face for number, face in corrections.items()}
    likeness = appearance.likeness(appearance)
    naming = name_tiles(chances[:, :NOT_A_FACE], (likeness + likeness.T) / 2, told, bonus_tiles=bonus_tiles)
    counts = Counter(naming.faces)
    for index, (sighting, face) in enumerate(zip(sightings, naming.faces, strict=True)):
        # A tile too many that was only just seen may be no tile at all.
        if sighting.belief < _FAINT and counts[face] > WHOLE_SET[face] and index not in told:
            naming.confidence[index] *= sighting.belief
    tiles = tuple(
        Tile(sighting.box, face, round(float(confidence), 3))
        for sighting, face, confidence in zip(sightings, naming.faces, naming.confidence, strict=True)
    )
    return judge(tiles, dice, clear_numbers=naming.clear_numbers, bonus_tiles=bonus_tiles), pictures


def judge(
    tiles: tuple[Tile, ...], dice: tuple[Die, ...], *, clear_numbers: bool, bonus_tiles: bool = True
) -> SetCheck:
    """Compares named tiles with a whole set. Dice are counted, but may be kept elsewhere, so are no fault."""
    whole = WHOLE_SET if bonus_tiles else WHOLE_SET - Counter(BONUS)
    found = Counter(tile.face for tile in tiles)
    missing, extra = (
        tuple(
            "bonus" if face in BONUS and not clear_numbers else face
            for face in FACES
            for _ in range(gap[face])
        )
        for gap in (whole - found, found - whole)
    )
    # Several too many of one face, with others lacking, are more often two faces taken for one.
    suspect = {face for face in extra if extra.count(face) >= _MERGED and len(missing) >= _MERGED}
    doubtful = tuple(
        number for number, tile in enumerate(tiles, 1) if tile.confidence < _SURE or tile.face in suspect
    )
    doubtful_extra = sum(tiles[number - 1].face in extra for number in doubtful)
    reason = None
    if len(missing) + len(extra) > _MOST_ASTRAY:
        reason = (
            f"This is far from one whole set. Lay all {whole.total()} tiles face up, "
            "and photograph them from above."
        )
    elif doubtful and 0 <= len(tiles) - whole.total() <= doubtful_extra:
        reason = "Some faces are unclear. Correct or confirm them, or take a sharper photograph."
    if reason:
        return SetCheck("unverified", tiles, dice, missing, extra, doubtful, reason)
    return SetCheck("fault" if missing or extra else "correct", tiles, dice, missing, extra, doubtful)
