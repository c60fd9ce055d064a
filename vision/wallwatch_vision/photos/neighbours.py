"""A second look for tiles, guided by those already found: where they expect one, and what colour it is."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from wallwatch_models import faces
from wallwatch_models.faces import BLANK, FACES, NOT_A_FACE, Pose
from wallwatch_models.finder import Proposal
from wallwatch_models.runtime import Floats, Picture
from wallwatch_vision.photos import packing
from wallwatch_vision.photos.sightings import LEAST_BELIEF, Sighting, apart, box_around, spot_of, within

_ROUNDS = 8
_FAVOUR_OF_A_NEIGHBOUR = 0.3
# The belief in a tile that only its neighbours suggest: with a face, and blank.
_EXPECTED, _EXPECTED_BLANK = 0.75, 0.6
_FEWEST_GUIDES = 8
# Memory grows with the square of their number.
_MOST_TILES = 400
# More blanks than a set has must be a table of the tiles' colour.
_MOST_BLANKS = 6
# A window astride two of these shows the same face again, so they guide only once in step with others.
_REPEATING = {BLANK, *(FACES.index(face) for face in ("2p", "4p", "6p", "8p", "9p", "2s", "4s", "6s", "9s"))}


def with_neighbours(image: Picture, sightings: list[Sighting], proposals: list[Proposal]) -> list[Sighting]:
    """One sighting in each place, preferring those in step, and with the tiles that the finder missed."""
    kept = apart(sightings)
    guides = [s for s in kept if _is_clear(s) and s.chances.argmax() not in _REPEATING]
    if len(guides) < _FEWEST_GUIDES or len(kept) > _MOST_TILES:
        return kept
    guessed: list[Sighting] = []
    looked = [s.pose for s in guides]
    for _ in range(_ROUNDS):
        expected = packing.expected_places([s.pose for s in guides])
        places = packing.merged(expected)
        places = [
            place
            for place, known in zip(places, packing.agreeing(places, looked), strict=True)
            if not known.any()
        ]
        if not places:
            break
        looked += places
        guessed += _tiles_at(image, places, guides)
        rivals = sightings + _without_table(guessed)
        support = packing.agreeing([s.pose for s in rivals], expected).sum(axis=1)
        kept = apart(rivals, 1 + _FAVOUR_OF_A_NEIGHBOUR * np.minimum(support, 4))
        in_step = packing.agreeing([s.pose for s in kept], expected)
        guides = [
            sighting
            for sighting, agrees in zip(kept, in_step, strict=True)
            if _is_clear(sighting) and (agrees.any() or sighting.chances.argmax() not in _REPEATING)
        ]
    return _with_faint(image, kept, proposals, guides, blanks=len(_without_table(guessed)) == len(guessed))


def _is_clear(sighting: Sighting) -> bool:
    return sighting.is_tile and sighting.belief >= LEAST_BELIEF and sighting.is_legible


def _without_table(guessed: list[Sighting]) -> list[Sighting]:
    blanks = apart([sighting for sighting in guessed if sighting.chances.argmax() == BLANK])
    return guessed if len(blanks) <= _MOST_BLANKS else [s for s in guessed if s.chances.argmax() != BLANK]


def _with_faint(
    image: Picture, kept: list[Sighting], proposals: list[Proposal], guides: list[Sighting], *, blanks: bool
) -> list[Sighting]:
    """Adds proposals, however faint, that lie in free places and are of the size and colour of the tiles."""
    middles = np.array([s.pose[:2] for s in kept])
    spots = []
    for x, y, size in map(spot_of, proposals):
        distances = np.hypot(*(middles - (x, y)).T)
        near = kept[int(distances.argmin())]
        if distances.min() > 0.7 * near.pose.width and 0.7 < size / near.size < 1.7:
            spots.append((x, y, size))
    if not (spots and guides):
        return kept
    found = [
        sighting
        for sighting in _tiles_at(image, faces.find_poses(image, spots), guides)
        if 0.8 < sighting.size_among(guides) < 1.25 and (blanks or sighting.chances.argmax() != BLANK)
    ]
    found = _without_table(found)
    return apart(kept + found, np.array([1.0] * len(kept) + [0.01] * len(found)))


def _tiles_at(image: Picture, places: list[Pose], guides: list[Sighting]) -> list[Sighting]:
    """The places that hold a whole face or a blank, on a body of the colour of the nearest guides."""
    pictures = faces.straighten(image, places)
    middles = np.array([s.pose[:2] for s in guides])
    bodies = np.percentile(faces.straighten(image, [s.pose for s in guides])[:, 3:-3:2, 3:-3:2], 85, (1, 2))
    found = []
    for place, picture, chances in zip(
        places, pictures, faces.read_straightened(pictures).chances, strict=True
    ):
        box = within(image, box_around(place))
        if math.dist(box, box_around(place)) > 0.15 * place.width:
            continue
        body = np.median(bodies[np.hypot(*(middles - place[:2]).T).argsort()[:4]], axis=0)
        ratio = (cv2.medianBlur(picture, 3)[5:-5, 5:-5] + 8.0) / (body + 8)
        bare = (abs(np.log(ratio.mean(axis=2))) < 0.13) & (np.ptp(ratio, axis=2) < 0.1)
        if sighting := _judged(place, box, bare, chances):
            found.append(sighting)
    return found


def _judged(
    place: Pose, box: tuple[int, int, int, int], bare: NDArray[np.bool_], chances: Floats
) -> Sighting | None:
    """`bare` is where the place shows the tiles' own colour."""
    classes = np.arange(len(chances))
    if bare.mean() > 0.95:
        return Sighting(place, box, _EXPECTED_BLANK, (classes == BLANK).astype(np.float32), is_tile=True)
    a_face = float(chances[:NOT_A_FACE].sum())
    if bare.mean() > 0.1 and _EXPECTED * a_face >= LEAST_BELIEF:
        return Sighting(place, box, _EXPECTED * a_face, chances, is_tile=True)
    # With no seam in sight the net takes a lone dot for part of a larger face, but here the size is known.
    if_a_face = chances * (classes < NOT_A_FACE) / (a_face + 1e-3)
    margins = (bare[0], bare[-1], bare[:, 0], bare[:, -1])
    if if_a_face.max() > 0.7 and min(margin.mean() for margin in margins) > 0.3:
        return Sighting(place, box, LEAST_BELIEF, if_a_face, is_tile=True)
    return None
