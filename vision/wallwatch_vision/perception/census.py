"""Counts the walls over many frames. Hands are seldom all off them at once, but each stack shows sometime."""

import numpy as np

from wallwatch_models.stacks import CELL, CELLS, HIDDEN, PITCH_PX, Course, Numbers, Places, read_stacks
from wallwatch_vision.evidence import Built, Profile
from wallwatch_vision.perception.chains import Chain, chains_of, shipped_law
from wallwatch_vision.perception.corners import apart
from wallwatch_vision.perception.counting import Piece, SeenWall
from wallwatch_vision.perception.frame import Frame, sample
from wallwatch_vision.perception.square import built_of

_BEYOND, _LONGEST = 3, 22
"""Stacks: the line runs at least so far past what has shown, and far enough for a wall so long."""
_READINGS, _AGAIN_S, _IN_THE_SHADE = 3, 0.25, 0.92
_MANY_READINGS, _SELDOM_S = 24, 1.0
"""A restless hand calls for many. After them, only what it has yet to uncover is worth another."""
_SIZES = (1.0, 0.9, 1.1)
"""Each reading is at the next of these. What is really there is read alike in all."""
_BREAK, _IN_PIECES = 1.7, 5
"""In tile widths: the widest gap that holds no block, and the nearest that another wall can stand in line."""
_PLANE_ERROR = 0.012


class Census:
    """One wall's readings, gathered for as long as it does not move."""

    def __init__(self, places: Places, pitch: float) -> None:
        """`places` are of some of its stacks, in order."""
        way = (places[-1] - places[0]) / abs(places[-1] - places[0])
        local = (places - places[0]) / way
        beyond = max(_BEYOND, _LONGEST - local[-1].real) * pitch
        along = np.arange(-beyond, local[-1].real + beyond + pitch, pitch)
        arc = np.polyfit(local.real, local.imag, 1 + (local[-1].real > 10))
        self._known, self._knots = places, places[0] + way * (along + 1j * np.polyval(arc, along))
        self._cells = (np.arange((len(along) - 1) * PITCH_PX // 16 * 16 // CELL) + 0.5) / CELLS
        self._line = Course(self._knots, np.ones(len(along)))
        self._places, count = self._line.at(self._cells), len(self._cells)
        self._weights, self._shown, self._asides, self._walled = np.zeros((4, count))
        self._heights, self._phases = np.zeros((HIDDEN, count)), np.zeros(count, complex)
        self._read_s, self.readings, self.profile = -np.inf, 0, self._mean()

    def see(self, frame: Frame, is_dealing: bool) -> bool:
        """Says whether it has read anything. Once tiles are going, only a first sight counts."""
        is_spent = self.readings >= _MANY_READINGS
        if frame.t - self._read_s < (_SELDOM_S if is_spent else _AGAIN_S):
            return False
        shown = (sample(frame.scene.person, self._places) < 0.5) * frame.shows(self._places)
        shown = shown * np.where(sample(frame.shaded, self._places) > 0.5, _IN_THE_SHADE, 1)
        is_wanted = self._weights < _weight(shown) * (0.3 if is_dealing or is_spent else _READINGS - 0.5)
        if (is_wanted & (shown > 0) & self._matters).sum() < CELLS / 2:
            return False
        size = _SIZES[self.readings % len(_SIZES)]
        course = Course(frame.plane(self._knots), size * frame.plane.scale(self._knots))
        reading = read_stacks(course.cut(frame.image, is_quick=True), views=2)
        shown *= (1 - reading.heights[HIDDEN]) * (is_wanted | (not is_dealing))
        weights = _weight(shown)
        self._weights += weights
        self._heights += weights * np.log(reading.heights[:HIDDEN] + 1e-6)
        self._phases += weights * reading.phase
        self._asides += weights * reading.aside * size
        self._walled += weights * reading.walled
        self._shown = np.maximum(self._shown, shown)
        self._read_s, self.readings, self.profile = frame.t, self.readings + 1, self._mean()
        return True

    @property
    def _matters(self) -> np.ndarray:
        """The wall as far as it has shown, and just beyond."""
        is_near = abs(self._places[:, None] - self._known).min(1) < 1
        there = np.flatnonzero(is_near | (self.profile.standing > 0.5))
        return np.asarray(
            (self._cells > self._cells[there[0]] - 2) & (self._cells < self._cells[there[-1]] + 2)
        )

    def _mean(self) -> Profile:
        weights = self._weights + 1e-9
        heights = np.exp(self._heights / weights)
        heights = np.vstack([heights / heights.sum(0) * self._shown, 1 - self._shown])
        places = self._line.at(self._cells, self._asides / weights * heights[1:HIDDEN].sum(0))
        ones = np.ones(len(places))
        phases = np.asarray(self._phases / weights, complex)
        return Profile(places, ones, heights, phases, ones, self._walled / weights * self._shown)

    def chains(self, profile: Profile) -> list[Chain]:
        """Those that are this wall's, or none if tiles may have gone from between them."""
        groups: list[list[Chain]] = []
        for chain in chains_of(profile, shipped_law()):
            if groups and abs(groups[-1][-1].ends[1] - chain.ends[0]) < _BREAK:
                groups[-1].append(chain)
            else:
                groups.append([chain])

        def known(group: list[Chain]) -> int:
            places = np.concatenate([chain.places(chain.shown_middles) for chain in group])
            return int((abs(self._known[:, None] - places).min(1) < 1).sum())

        own = max(groups, key=known, default=[])
        others = (group for group in groups if group is not own)
        is_in_pieces = any(
            known(group)
            or min(abs(group[0].ends[0] - own[-1].ends[1]), abs(group[-1].ends[1] - own[0].ends[0]))
            < _IN_PIECES
            for group in others
            if sum(len(chain.shown_middles) for chain in group) > 2
        )
        return [] if is_in_pieces else own


def _weight(shown: Numbers) -> Numbers:
    """One clear sight outweighs any number in a hand's shade."""
    return shown**40 + 0.01 * shown


def counted(censuses: list[Census], number: int) -> Built | None:
    profiles = [census.profile for census in censuses]
    (profile,) = apart([profiles[number]], profiles, np.asarray)
    lengths = ((chain, float(abs(np.diff(chain.ends))[0])) for chain in censuses[number].chains(profile))
    pieces = [Piece(chain, length, _PLANE_ERROR * length) for chain, length in lengths]
    return built_of(SeenWall.of(pieces, shipped_law()), np.asarray, 0) if pieces else None
