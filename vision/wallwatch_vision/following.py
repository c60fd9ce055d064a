"""Follows one deal, from its counted walls until they are knocked down."""

import math
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from wallwatch_engine.events import Break, LogEvent
from wallwatch_engine.names import SEATS
from wallwatch_vision.arms import Arms
from wallwatch_vision.building import as_built
from wallwatch_vision.counting import Count
from wallwatch_vision.dealing import Dealing
from wallwatch_vision.frame import Frame
from wallwatch_vision.glance import Glance
from wallwatch_vision.handfuls import BLOCK
from wallwatch_vision.lines import centre_of
from wallwatch_vision.open_tiles import OpenTiles
from wallwatch_vision.ring import Ring, chairs_around
from wallwatch_vision.standing import HOLD_S
from wallwatch_vision.survey import USUAL_STACKS
from wallwatch_vision.throws import Throws

if TYPE_CHECKING:
    from wallwatch_models.enrolment import Enrolment

_NEARLY_DEALT = 44
_LONE_TAKE_S = 4.0


class Following:
    def __init__(
        self, frame: Frame, counts: list[Count], glance: Glance, enrolment: "Enrolment | None"
    ) -> None:
        self.arms = Arms(chairs_around(counts, glance))
        self.ring = Ring(frame.t, counts, self.arms.chairs)
        self.throws = Throws(self.arms, frame)
        self.open_tiles = OpenTiles(self.arms, frame, enrolment)
        self.dealing = Dealing(self.arms, self.ring, self._may_have_shown)
        self._built = as_built(frame, self.ring.counts)
        self._gap: tuple[int, int] | None = None
        self.was_blind = False
        self.is_in_ruins = False

    @property
    def is_dealing(self) -> bool:
        return self.dealing.takes.has_told

    @property
    def is_well_dealt(self) -> bool:
        """So many tiles have left that four whole walls can only be new ones."""
        return self.dealing.takes.told >= 3 * BLOCK

    @property
    def has_begun(self) -> bool:
        return self.is_dealing or self.throws.count > 0

    @property
    def wants_recount(self) -> bool:
        """Until the first take, players may still push, straighten and mend the walls."""
        if self.is_dealing or self._takes_begin(math.inf):
            return False
        walls, counted_s = self.ring.walls, self.ring.counted_s
        is_disturbed = any(wall.is_unsettled or wall.moved_s > counted_s for wall in walls)
        was_handled = any(stack.handled_s > counted_s for wall in walls for stack in wall.stacks)
        may_be_mended = self._is_odd and was_handled and (not self.has_begun or is_disturbed)
        return (
            bool(self.dealing.takes.untold)
            or may_be_mended
            or (is_disturbed and not (self.has_begun or self.was_blind))
        )

    @property
    def _is_odd(self) -> bool:
        built = self._built
        return len(set(built.stacks.values())) > 1 or bool(built.heights) or built.square is False

    def lose_sight(self, t: float) -> None:
        """Anyone may have touched anything, up to `t`."""
        self.was_blind = True
        self.dealing.takes.unseen_s.append(t)
        for wall in self.ring.walls:
            wall.handle(wall.stacks, t)

    def is_busy(self, t: float) -> bool:
        """Whether things happen too fast to leave frames out."""
        is_throwing = not self.is_dealing and (
            bool(self.throws.dice.news()) or any(self.ring.encloses(hand.fingers) for hand in self.arms.hands)
        )
        is_carrying = any(t - move.until < 1 for move in self.dealing.takes.untold)
        return is_throwing or is_carrying or any(wall.is_busy(t) for wall in self.ring.walls)

    def recount(self, frame: Frame, counts: list[Count]) -> list[LogEvent]:
        t = frame.t
        if (
            self.dealing.takes.untold
            and sum(len(counted.columns) for counted in counts)
            < sum(wall.built for wall in self.ring.walls) - 1
        ):
            return []
        lengths = sorted(len(counted.columns) for counted in counts)
        if self.has_begun and not self._is_odd and lengths == [wall.built for wall in self.ring.walls]:
            return []
        is_same = lengths == sorted(wall.built for wall in self.ring.walls)
        if is_same and self.ring.is_counted and not all(counted.is_countable for counted in counts):
            return []
        if not self.has_begun:
            self.arms.chairs.centre = centre_of([counted.line for counted in counts])
        told = self.ring.face_up
        self.ring = Ring(t, counts, self.arms.chairs)
        self.dealing = Dealing(self.arms, self.ring, self._may_have_shown)
        before, built = replace(self._built, t=t), as_built(frame, self.ring.counts)
        if (before.stacks, before.heights, before.square) != (built.stacks, built.heights, built.square):
            self.throws.count, self._gap = 0, None
        self._built = built
        if before == built:
            self.ring.face_up = told
            return []
        return [built]

    def opening(self) -> list[LogEvent]:
        return [self._built]

    def see(self, frame: Frame, glance: Glance) -> list[LogEvent]:
        t, events = frame.t, list[LogEvent]()
        self.arms.see(t, glance)
        walls, is_bare = self.ring.walls, self._looks_bare(glance)
        for wall in walls:
            wall.handled_s = t if is_bare else wall.handled_s
            wall.see(frame, glance, self.arms.hands, (walls[wall.chair - 1], walls[wall.chair - 3]))
        self.dealing.gather(t)
        if not self.is_dealing and not self._takes_begin(t):
            events += self.throws.see(frame, glance, self.ring) + self._break(t)
        events += self.open_tiles.see(frame, glance, self.ring, self.dealing.takes.told >= _NEARLY_DEALT)
        self.is_in_ruins = self._shows_ruins(glance)
        if self.is_in_ruins or not (self.is_dealing or self._takes_begin(t)):
            return self.dealing.replacing.pass_on(events, t)
        return self.dealing.tell(t, events)

    def finish(self, t: float) -> list[LogEvent]:
        """What is sure already, with no more frames to wait for."""
        self.dealing.gather(t + HOLD_S)
        told = self.dealing.tell(t, []) if self.is_dealing or self._takes_begin(t) else []
        return told + self.held_back()

    def held_back(self) -> list[LogEvent]:
        return self.dealing.replacing.pass_on((), math.inf)

    def _may_have_shown(self, chair: int, since: float) -> bool:
        return self.open_tiles.may_have_shown(chair, self.ring, since)

    def _takes_begin(self, t: float) -> bool:
        """Whether the tiles that have left were dealt, rather than moved to mend a wall."""
        moves = self.dealing.takes.untold
        gone = sum(len(move.levels) * (-1 if move.is_return else 1) for move in moves)
        if not (self.throws.count or self.was_blind):
            return gone >= 3 * BLOCK
        return gone >= BLOCK or (
            gone > 0 and not self._is_odd and _LONE_TAKE_S < t - moves[-1].until < math.inf
        )

    def _break(self, t: float) -> list[LogEvent]:
        walls = self.ring.walls
        gaps = [(wall.chair, after) for wall in walls for after in wall.gaps()]
        if (
            not (self.throws.count or self.was_blind)
            or len(gaps) != 1
            or gaps[0] == self._gap
            or self.dealing.takes.untold
        ):
            return []
        chair, after = gaps[0]
        if t - walls[chair].moved_s < HOLD_S / 2:
            return []
        self._gap = gaps[0]
        unlikely = () if self.ring.is_counted else ({"wall": None, "after": None},)
        return [Break(walls[chair].moved_s, SEATS[chair], after, unlikely=unlikely)]

    def _looks_bare(self, glance: Glance) -> bool:
        """Whether the glance misses most of the walls, which only a close look can confirm."""
        marked = np.count_nonzero(glance.reading.wall > 0.5) * (glance.cell / self.ring.pitch) ** 2
        if marked > 0.6 * (4 * USUAL_STACKS - self.dealing.takes.told / 2):
            return False
        stacks = [wall.place(stack) for wall in self.ring.walls for stack in wall.standing[::2]]
        places = np.array(stacks, np.complex128)
        in_view = places[glance.sample(glance.near_person, places, outside=1) < 0.3]
        tiled = glance.sample(glance.reading.wall, in_view) + glance.sample(glance.reading.tiles, in_view)
        return len(in_view) >= 8 and bool((tiled < 0.2).mean() > 0.6)

    def _shows_ruins(self, glance: Glance) -> bool:
        """Whether tiles are being shuffled, or stacks are vanishing all over."""
        loose = glance.places(glance.reading.tiles > 0.5)
        inside = abs(loose - self.ring.centre) < 6 * self.ring.pitch
        if inside.sum() * (glance.cell / self.ring.pitch) ** 2 > 12:
            return True
        vanishing = [
            sum(bool(stack.looks and stack.looks[-1].evidence[0] > -0.5) for stack in wall.standing)
            for wall in self.ring.walls
        ]
        return sum(count >= 3 for count in vanishing) >= 3 or sum(vanishing) > 16

    def waiting_since(self, now: float) -> float:
        """Nothing earlier than this is still to be told."""
        throws_s = math.inf if self.is_dealing else self.throws.waiting_since(now)
        return min(self.open_tiles.waiting_since(), self.dealing.waiting_since(now), throws_s)
