"""The table as a value: where the tiles lie, whose turn it is, and what has gone wrong."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from wallwatch_engine.names import BONUS_FACES, FACES, SEATS, Stack
from wallwatch_engine.results import Stage
from wallwatch_engine.ring import Line, Ring, before, beyond, each, first, last
from wallwatch_engine.rulesets import Ruleset

if TYPE_CHECKING:
    from dataclasses import replace as changed
else:

    def changed(table, /, **fields):
        """`dataclasses.replace`, at a tenth of its cost."""
        new = object.__new__(type(table))
        object.__setattr__(new, "__dict__", table.__dict__ | fields)
        return new


__all__ = ["Claim", "Incident", "Kind", "Melded", "Offer", "Table", "Thrown", "Turn", "Undo", "changed"]

TOGETHER_S = 1.0
"""Two players who act within this time do so at once, in no order."""
_HEAD_REACH, _TAIL_REACH = 14, 6
MOST_INCIDENTS = 200
FACE_SHIFTS = {face: 4 * n for n, face in enumerate(FACES)}
Key = tuple[str, float, int]


class Incident(Struct, frozen=True):
    """A finding, before it has words, an audience or a time of alert."""

    key: Key
    """Names it alike in every reading, even if it turns out to be another rule's."""
    rule: str
    seat: str | None
    time_s: float
    stage: Stage
    case: str = ""
    expected: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()
    facts: tuple[tuple[str, Any], ...] = ()
    status: Literal["suspected", "open", "lasting", "mended", "void"] = "open"
    """A suspicion waits for the next act to bear it out. Putting tiles back no longer mends a lasting one."""

    @property
    def stands(self) -> bool:
        return self.status in ("open", "lasting")


@dataclass(frozen=True)
class Thrown:
    by: str | None
    dice: tuple[int | None, ...]
    spells: int
    t: float = field(compare=False)


class Turn(NamedTuple):
    """One seat's turn in the dealing."""

    seat: str
    tiles: int
    """Those still to be taken."""
    size: int
    passes: int = 0
    """How many later turns have been taken meanwhile."""


class Kind(IntEnum):
    """What was laid face up. A replacement pays for the lowest first."""

    BONUS = 0
    KONG = 1
    UNREAD = 2
    ORDINARY = 3

    @classmethod
    def of(cls, face: str | None) -> "Kind":
        return cls.UNREAD if face is None else cls.BONUS if face in BONUS_FACES else cls.ORDINARY


class Claim(NamedTuple):
    """Tiles laid face up that ask for one replacement."""

    seat: str | None
    kind: Kind
    sure: bool = True
    """It cannot have been met unseen."""
    chained: bool = False
    """Its seat had already drawn a replacement."""


class Offer(NamedTuple):
    by: str | None
    face: str | None


class Melded(NamedTuple):
    seat: str | None
    faces: tuple[str | None, ...]
    is_open: bool
    shown: tuple[str | None, ...] = ()
    """The faces that came from the hand."""


Step = Literal["drawn", "claimed", "offered", "lost"]


class Undo(NamedTuple):
    """What the last take changed, in case it is put back."""

    tiles: int
    turn: str
    step: Step
    claims: tuple[Claim, ...]
    over: tuple[int, ...]
    behind: int


@dataclass(frozen=True)
class Table:
    """Sets of tiles are ints, as `Line` has them. A time is kept only where a rule is waiting on it."""

    rules: Ruleset = field(hash=False)
    ring: Ring
    incidents: tuple[Incident, ...] = field(default=(), hash=False)
    doubts: frozenset[str] = frozenset()
    """Reasons why the opening cannot be called correct."""
    readings: frozenset[tuple[str, str]] = frozenset()
    part: Literal["setup", "opening", "play"] = "setup"
    stage: Stage = "down"
    hand: int | None = None
    complete: bool = True
    """Whatever was not seen is marked so. Only then is the absence of an act in play evidence."""
    sure_faces: bool = True
    spells: int = 0
    """How often something has gone unseen. A field named `…_spells` notes this at some moment."""
    ended: bool = False

    # The shuffle and the walls.
    shufflers: frozenset[str | None] = frozenset()
    turned_up: bool = False
    counts: tuple[int | None, ...] | None = None
    """By seat; None while no walls stand."""
    heights: tuple[tuple[str, int | None], ...] = ()
    square: bool | None = None
    in_use: bool = False
    walls_spells: int = 0

    # The throws and the break.
    throws: tuple[Thrown, ...] = ()
    judged: int = 0
    """How many of the throws came before the gap was last judged."""
    throws_spells: int = 0
    opened: Stack | None = None
    """The gap that was seen to open."""
    gap: Literal["none", "allowed", "wrong", "unsure", "guessed"] = "none"
    """A guess takes East's block after a blind spell for the first, until the rest bear that out."""
    gap_doubt: str | None = None
    counted_wall: str | None = None
    first_takes: tuple[tuple[str | None, tuple[str, ...]], ...] = ()
    """Kept while they may yet move the gap."""

    # The tiles.
    taken: int = 0
    """Every slot that has left the wall, wherever the gap is."""
    line: Line | None = None
    adrift: bool = False
    """Tiles are being taken, but their order is not known."""
    left: int = 0
    behind: int = 0
    """Of those left, the tiles that an end has moved past: taken unseen, or left by mistake."""
    uncharted: int = 0
    """In play, the tiles about which the wall may be otherwise than the line has it."""
    loose_head: bool = False
    loose_tail: bool = False
    """That end may have moved unseen."""
    undo: Undo | None = None

    # The dealing.
    east: str = "E"
    """Who acts as East."""
    plan: tuple[Turn, ...] = ()
    held: tuple[int, ...] = (0, 0, 0, 0)
    taker: str | None = None
    looked_at: int = 0
    veiled: int = 0
    """Tiles of the plan that may have been taken unseen."""
    lost: bool = False
    grace: int = 0
    """For this many turns after a mistake, disorder is the same incident."""
    dealing_spells: int = 0
    take_spells: int = 0
    early_s: float | None = None
    """When a seat last took its tiles before the seat ahead of it had finished."""

    # Replacements and play.
    claims: tuple[Claim, ...] = ()
    replacers: frozenset[str] = frozenset()
    unordered: frozenset[str] = frozenset()
    """Seats whose further opening replacements may come at any time."""
    over: tuple[int, ...] = (0, 0, 0, 0)
    """By seat: tiles held with no right to them."""
    turn: str = "E"
    step: Step = "lost"
    sure: bool = False
    """A draw and a discard have been seen since anything was hidden."""
    offer: Offer | None = None
    earlier_offer: Offer | None = None
    melds: tuple[Melded, ...] = ()
    shown: int = 0
    """How many of each face lie face up, four bits a face."""
    bonus_tiles: int = 0
    turned: tuple[str | None, ...] = ()
    """The indicators."""
    kongs: int = 0
    old_kongs: int = 0
    """Those made before the last discard."""
    turns: int = 0
    verified: int = 0
    counted: bool = False
    """East has discarded or won, and the opening is over."""
    won: bool = False

    @property
    def live(self) -> int:
        return self.left & ~self.behind

    @property
    def head(self) -> int:
        return first(self.live or self.left)

    def tail(self, count: int = 1) -> int:
        return last(self.live or self.left, count)

    def replacements(self, count: int) -> int:
        """The tail's next tiles, and any passed over at that end. Those passed over at the head are not."""
        return self.tail(count) | (self.behind & ~before(self.head) if self.live else self.behind)

    @property
    def drawable(self) -> int:
        """At most this many tiles may still be taken: of the dead walls accepted, the least is assumed."""
        dead = 2 * self.rules.dead_stacks
        if "none" in self.rules.dead_wall or not self.line:
            return self.left.bit_count()
        if "fixed" in self.rules.dead_wall:
            return (self.left & self.line.whole >> dead).bit_count()
        return max(0, self.left.bit_count() - dead)

    @property
    def followed(self) -> bool:
        return self.sure and self.complete and not (self.uncharted and self._is_by_the_uncharted)

    @property
    def _is_by_the_uncharted(self) -> bool:
        """The head's reach takes in all of an uncounted wall, and a dead wall."""
        ends = (self.head, _HEAD_REACH), (self.tail(), _TAIL_REACH)
        return any(self.uncharted & (end << reach + 1) - max(1, end >> reach) for end, reach in ends)

    @property
    def blind_since_take(self) -> bool:
        """Whether something may have happened unseen since the last take, or the break."""
        return self.spells > self.take_spells

    @property
    def blind_since_dealing(self) -> bool:
        """Whether tiles may have been shown unseen. Before the first block, nobody had any."""
        return self.spells > self.dealing_spells

    def slots(self, tiles: int) -> tuple[str, ...]:
        return self.line.slots(tiles) if self.line else ()

    def skipped(self, tiles: int) -> tuple[int, int]:
        """The tiles passed over, if these came from the head, and if from the tail."""
        return self.live & before(tiles), self.live & beyond(tiles)

    def is_from_tail(self, tiles: int) -> bool:
        at_head, at_tail = self.skipped(tiles)
        return at_tail.bit_count() < at_head.bit_count()

    def standing(self, *rules: str) -> list[Incident]:
        return [found for found in self.incidents if found.rule in rules and found.stands]

    def suspected(self) -> list[Incident]:
        return [found for found in self.incidents if found.status == "suspected"]


def report(
    s: Table,
    rule: str,
    seat: str | None,
    t: float,
    case: str = "",
    expected: Iterable[object] = (),
    seen: Iterable[object] = (),
    *,
    suspected: bool = False,
    **facts: Any,
) -> Table:
    if len(s.incidents) >= MOST_INCIDENTS:
        return s
    key = rule, t, sum(found.key[:2] == (rule, t) for found in s.incidents[-8:])
    places = tuple(map(str, expected)), tuple(map(str, seen))
    status: Literal["suspected", "open"] = "suspected" if suspected else "open"
    found = Incident(key, rule, seat, t, s.stage, case, *places, tuple(facts.items()), status)
    return changed(s, incidents=(*s.incidents, found))


def amend(s: Table, incidents: list[Incident], **fields: Any) -> Table:
    if not incidents:
        return s
    facts, keys = tuple(fields.pop("add", {}).items()), {found.key for found in incidents}
    amended = (
        replace(found, **{"facts": found.facts + facts, **fields}) if found.key in keys else found
        for found in s.incidents
    )
    return changed(s, incidents=tuple(amended))


def mend(s: Table, incidents: list[Incident]) -> Table:
    return amend(s, [found for found in incidents if found.status == "open"], status="mended")


def restate(s: Table, earlier: list[Incident], now: Table) -> Table:
    """`now` is `s` with one more incident, which takes the place of the earlier ones."""
    if not earlier or len(now.incidents) == len(s.incidents):
        return now
    old, new = earlier[0], now.incidents[-1]
    new = replace(new, key=old.key, time_s=old.time_s, stage=old.stage, status=old.status)
    now = changed(now, incidents=tuple(new if found is old else found for found in s.incidents))
    return amend(now, earlier[1:], status="void")


def doubt(s: Table, reason: str) -> Table:
    return s if reason in s.doubts else changed(s, doubts=s.doubts | {reason})


def used(s: Table, setting: str, reading: object) -> Table:
    """Notes which of several accepted readings the table follows."""
    accepted = getattr(s.rules, setting)
    is_news = len(accepted) > 1 and reading in accepted
    return changed(s, readings=s.readings | {(setting, str(reading))}) if is_news else s


def plus(by_seat: tuple[int, ...], seat: str, more: int) -> tuple[int, ...]:
    return tuple(n + more if each == seat else n for each, n in zip(SEATS, by_seat, strict=True))


def follow(s: Table, tiles: int) -> Table:
    """These tiles leave the wall, and the nearer end moves up to them."""
    for tile in each(tiles):
        at_head, at_tail = (passed & ~tiles for passed in s.skipped(tile))
        if tile & ~s.live:
            s = changed(s, left=s.left & ~tile, behind=s.behind & ~tile)
        elif at_tail.bit_count() < at_head.bit_count():
            s = changed(s, left=s.left & ~tile, behind=s.behind | at_tail, loose_tail=False)
        else:
            s = changed(s, left=s.left & ~tile, behind=s.behind | at_head, loose_head=False)
    return s


def hide(s: Table, faces: Iterable[str | None]) -> Table:
    """These no longer lie face up."""
    for face in faces:
        if face and face in FACE_SHIFTS and s.shown >> FACE_SHIFTS[face] & 15:
            s = changed(s, shown=s.shown - (1 << FACE_SHIFTS[face]))
    return s


def unseen(s: Table) -> Table:
    """Anything may have happened, so nothing that is missing from here on proves anything."""
    if s.step == "claimed" and s.melds:  # it may be withdrawn
        s = changed(hide(s, s.melds[-1].shown), melds=s.melds[:-1])
    return changed(
        amend(s, s.suspected(), status="void"),
        spells=s.spells + 1,
        loose_head=True,
        loose_tail=True,
        claims=() if s.part == "play" else tuple(claim._replace(sure=False) for claim in s.claims),
        replacers=frozenset(),
        over=(0, 0, 0, 0),
        undo=None,
        early_s=None,
        step="lost",
        sure=False,
        offer=None,
        earlier_offer=None,
    )
