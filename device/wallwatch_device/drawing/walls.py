"""The four walls from above, as SVG. Each is drawn as if its owner sat at the bottom, and then turned."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from html import escape
from typing import Annotated

from msgspec import Meta, Struct

from wallwatch_device.locale import say
from wallwatch_engine import wording
from wallwatch_engine.names import SEATS, SIDES
from wallwatch_engine.validity import MAX_STACKS
from wallwatch_engine.wording.phrase import _, pgettext

# In a picture 200 wide, whose middle is 0.
_INNER, _OUTER = 61, 71
_LENGTH, _GAP = 115, 3
_USUAL_STACKS = 18
_LONGEST_NAME = 12
_PIPS = {1: "4", 2: "26", 3: "246", 4: "0268", 5: "02468", 6: "023568"}
"""Places in a grid of three by three."""
_LETTERS = {
    "E": pgettext("seat, on a tile", "E"),
    "S": pgettext("seat, on a tile", "S"),
    "W": pgettext("seat, on a tile", "W"),
    "N": pgettext("seat, on a tile", "N"),
}
_Throw = Annotated[tuple[int | None, ...], Meta(max_length=3)]


class Scene(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The table at one moment. Stacks are named as N9 is, and slots as N9U."""

    stacks: dict[str, Annotated[int, Meta(ge=0, le=MAX_STACKS)]] = {}
    slots: frozenset[str] = frozenset()
    """Those that hold a tile."""
    gap: str | None = None
    """The stack that the break follows."""
    dice: tuple[_Throw, ...] = ()
    east: Annotated[str, Meta(pattern=rf"^({'|'.join(SIDES)})\Z")] | None = None
    players: dict[str, str] = {}
    wrong: frozenset[str] = frozenset()
    """Marked ×: seats, stacks, slots, and gaps, which are named as N9| is."""
    right: frozenset[str] = frozenset()
    """Marked ▲."""
    counted_seats: tuple[str, ...] = ()
    counts: tuple[tuple[str, ...], ...] = ()
    """The stacks of each count, in their order."""
    takers: dict[str, Annotated[str, Meta(max_length=24)]] = {}
    """By slot: the seat or "unknown", and then perhaps "drawn" for in play, and "moved" for just now."""


class Look(Struct, frozen=True):
    language: str
    side: str = "bottom"
    """Of the camera's picture. It is drawn at the bottom."""
    facing: bool = False
    """Each name faces its own player."""
    numbered: bool = False
    """For a referee, who names stacks by their numbers."""


def draw(scenes: Sequence[Scene], look: Look) -> str:
    """Shows the last scene. `walls.js` shows the others."""
    title = say(_("The four walls, from above"), look.language)
    turns = SIDES.index(scenes[-1].east or "bottom") - SIDES.index(look.side)
    walls = []
    for n, seat in enumerate(SEATS):
        angle = -90 * ((turns + n) % 4)
        shapes = _merged([_Wall(seat, angle, scene, look).shapes() for scene in scenes])
        walls.append(f'<g data-wall="{seat}" transform="rotate({angle})">{shapes}</g>')
    return (
        f'<svg class="walls" viewBox="-100 -100 200 200" role="img" aria-label="{escape(title)}">'
        '<rect class="cloth" x="-100" y="-100" width="200" height="200" rx="9"/>'
        f"{''.join(walls)}{_merged([_dice(scene.dice[-3:]) for scene in scenes])}</svg>"
    )


def _merged(scenes: Sequence[Iterable[str]]) -> str:
    """Each shape once for each run of scenes that it is in."""
    runs: dict[str, list[list[int]]] = {}
    for n, shapes in enumerate(scenes):
        for shape in shapes:
            spans = runs.setdefault(shape, [])
            if spans and spans[-1][1] >= n:
                spans[-1][1] = n + 1
            else:
                spans.append([n, n + 1])
    groups: dict[tuple[int, int], list[str]] = {}
    for shape, spans in runs.items():
        for first, until in spans:
            groups.setdefault((first, until), []).append(shape)
    drawn = groups.pop((0, len(scenes)), [])
    for (first, until), shapes in groups.items():
        hidden = ' display="none"' if until < len(scenes) else ""
        drawn.append(f'<g data-first="{first}" data-until="{until}"{hidden}>{"".join(shapes)}</g>')
    return "".join(drawn)


class _Wall:
    def __init__(self, seat: str, angle: int, scene: Scene, look: Look) -> None:
        self._seat, self._angle, self._scene, self._look = seat, angle, scene, look
        count = scene.stacks.get(seat, _USUAL_STACKS)
        self._stacks = {f"{seat}{n}": n for n in range(1, count + 1)}
        self._pitch = _LENGTH / max(count, _USUAL_STACKS)
        self._gap = self._stacks.get(scene.gap or "")

    def shapes(self) -> Iterator[str]:
        scene, numbered = self._scene, self._look.numbered
        for stack, n in self._stacks.items():
            yield from self._stack(stack, self._x(n - 0.5))
            if numbered:
                yield self._text("number", self._x(n - 0.5), _OUTER + 3.4, n)
            if f"{stack}|" in scene.wrong:
                yield _gap("wrong", stack, self._line(n), self._cross(self._x(n)))
            elif numbered and n == self._gap:
                yield _gap("made", stack, self._line(n))
            if f"{stack}|" in scene.right:
                number = self._text("count", self._x(n), _INNER - 15, n)
                line = "" if numbered and n == self._gap else self._line(n)
                yield _gap("right", stack, line, _arrow(self._x(n)), number)
        for lane, count in enumerate(scene.counts):
            yield from self._count(count, lane)
        yield self._name()

    def _x(self, stacks: float) -> float:
        """So many stacks from its owner's right end."""
        is_parted = self._gap and self._gap < len(self._stacks) and stacks != self._gap
        shift = (_GAP / 2 if stacks < (self._gap or 0) else -_GAP / 2) if is_parted else 0
        return round((len(self._stacks) / 2 - stacks) * self._pitch + shift, 1)

    def _stack(self, stack: str, x: float) -> Iterator[str]:
        scene, names = self._scene, (stack, f"{stack}U", f"{stack}L")
        for slot in names[1:]:
            is_right, is_wrong = (slot in marks or stack in marks for marks in (scene.right, scene.wrong))
            mark = " right" if is_right else " wrong" if is_wrong else ""
            state, taker = "tile" if slot in scene.slots else "place", scene.takers.get(slot, "")
            yield _slot(slot, state + mark, taker, x, self._pitch, self._angle, self._look.language)
        if not scene.wrong.isdisjoint(names):
            yield self._cross(x)
        if not scene.right.isdisjoint(names):
            yield _arrow(x)

    def _count(self, count: Sequence[str], lane: int) -> Iterator[str]:
        here = [
            (said, self._x(self._stacks[s] - 0.5)) for said, s in enumerate(count, 1) if s in self._stacks
        ]
        if not self._look.numbered:
            for said, x in here:
                yield self._text("counted", x, _OUTER + (3.6 if said % 2 else 9.4), said)
        elif here:
            # The stacks' own numbers are in the way, so it is a line. Two counts can share a wall.
            (said, start), y = here[0], _INNER - 3 - 2.5 * (lane % 2)
            dot = f'<circle cx="{start}" cy="{y}" r="1.2"/>' if said == 1 else ""
            yield f'<g class="counting"><path d="M{start} {y}H{here[-1][1]}"/>{dot}</g>'

    def _name(self) -> str:
        scene, seat = self._scene, self._seat
        mark = "wrong" if seat in scene.wrong else "right" if seat in scene.right else ""
        player = scene.players.get(seat, "")
        parts = (
            say(wording.seat_name(seat), self._look.language) if scene.east or mark else "",
            player if len(player) <= _LONGEST_NAME else f"{player[: _LONGEST_NAME - 1]}…",
            ", ".join(str(n) for n, each in enumerate(scene.counted_seats, 1) if each == seat),
        )
        text = {"wrong": "× ", "right": "▲ ", "": ""}[mark] + " · ".join(filter(None, parts))
        y = 93 if scene.counts or self._look.numbered else 89
        turn = 180 if self._angle == -180 and not self._look.facing else 0
        kind = f"seat {mark}{' east' if seat == 'E' else ''}"
        return f'<text class="{kind}" transform="translate(0 {y}) rotate({turn})">{escape(text)}</text>'

    def _line(self, after: int) -> str:
        return f'<path class="line" d="M{self._x(after)} {_INNER - 1}V{_OUTER + 1}"/>'

    def _cross(self, x: float) -> str:
        y = _OUTER + (7.5 if self._look.numbered else 2.6)
        return f'<path class="cross" d="M{x - 2.2:g} {y}l4.4 4.4m0-4.4l-4.4 4.4"/>'

    def _text(self, kind: str, x: float, y: float, number: int) -> str:
        return f'<text class="{kind}" {_upright(x, y, self._angle)}>{number}</text>'


def _upright(x: float, y: float, angle: int) -> str:
    return f'transform="translate({x:g} {y:g}) rotate({-angle})"'


def _gap(kind: str, stack: str, *shapes: str) -> str:
    return f'<g class="gap {kind}" data-after="{stack}">{"".join(shapes)}</g>'


def _arrow(x: float) -> str:
    return f'<path class="arrow" d="M{x} {_INNER - 1.5}l-3.2-6.5h6.4z"/>'


@lru_cache(maxsize=4096)
def _slot(slot: str, kind: str, taker: str, x: float, pitch: float, angle: int, language: str) -> str:
    """The inner row is the upper tiles."""
    depth = (_OUTER - _INNER) / 2
    y = _INNER + (0 if slot.endswith("U") else depth)
    letter = say(_LETTERS[taker[0]], language) if taker[:1] in _LETTERS else "?"
    return (
        f'<g class="{kind} {escape(taker)}" data-slot="{slot}">'
        f'<rect x="{x - pitch / 2 + 0.4:.1f}" y="{y + 0.2:g}" '
        f'width="{pitch - 0.8:.1f}" height="{depth - 0.4:g}"/>'
        + (f"<text {_upright(x, y + depth / 2, angle)}>{letter}</text>" if taker else "")
        + "</g>"
    )


def _dice(throws: Sequence[Sequence[int | None]]) -> Iterator[str]:
    for row, dice in enumerate(throws):
        for column, die in enumerate(dice):
            x, y = (column - (len(dice) - 1) / 2) * 22, (row - (len(throws) - 1) / 2) * 23
            places = (divmod(int(place), 3) for place in _PIPS.get(die or 0, ""))
            pips = "".join(
                f'<circle cx="{(across - 1) * 4.6}" cy="{(down - 1) * 4.8}" r="{2.8 if die == 1 else 1.8}"/>'
                for down, across in places
            )
            face = f'<rect x="-9" y="-9" width="18" height="18" rx="3.5"/>{pips or "<text>?</text>"}'
            yield f'<g class="die" transform="translate({x:g} {y:g})">{face}</g>'
