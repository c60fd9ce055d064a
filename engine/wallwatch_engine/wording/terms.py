"""What seats, walls, tiles, rulesets and books are called."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from wallwatch_engine.names import SEATS, Stack, stack_of
from wallwatch_engine.wording.phrase import Phrase, _, join, ngettext, pgettext

_SEATS = {"E": _("East"), "S": _("South"), "W": _("West"), "N": _("North"), None: _("A player")}
_WALLS = {"E": _("East's wall"), "S": _("South's wall"), "W": _("West's wall"), "N": _("North's wall")}
_SIDES = {
    "bottom": pgettext("at a side of the picture", "bottom"),
    "right": pgettext("at a side of the picture", "right"),
    "top": pgettext("at a side of the picture", "top"),
    "left": pgettext("at a side of the picture", "left"),
}
_STAGES = {
    "down": _("No tile taken yet"),
    "seen": _("Someone has looked at their tiles"),
    "play": _("East has discarded"),
    "unknown": _("Before East's discard; not known whether anyone has looked"),
}
_LAYERS = {
    "U": ngettext("the upper tile of {stacks}", "the upper tiles of {stacks}"),
    "L": ngettext("the lower tile of {stacks}", "the lower tiles of {stacks}"),
}
_FACES = {
    "bonus": _("a bonus tile"),
    "E": _("the east wind"),
    "S": _("the south wind"),
    "W": _("the west wind"),
    "N": _("the north wind"),
    "RD": _("the red dragon"),
    "GD": _("the green dragon"),
    "WD": _("the white dragon"),
}
_NUMBERED_FACES = {
    "m": _("the {n} of characters"),
    "p": _("the {n} of dots"),
    "s": _("the {n} of bamboo"),
    "F": _("flower {n}"),
    "S": _("season {n}"),
}
_RULESETS = {
    "mcr": _("MCR, counted on either wall"),
    "mcr-east-wall": _("MCR, counted on East's wall"),
    "mcr-thrower-wall": _("MCR, counted on the second thrower's wall"),
    "mcr-unchosen": _("MCR, with no wall chosen"),
    "riichi": pgettext("ruleset", "Riichi"),
    "hong-kong": pgettext("ruleset", "Hong Kong"),
    "taiwanese": pgettext("ruleset", "Taiwanese"),
}
_BOOKS = {
    "PL": _("Polish description of MCR"),
    "CN": _("Chinese Mahjong Competition Rules (1998)"),
    "MIL": _("MIL supplement to MCR (2025)"),
    "NA": _("Natsuki's MCR rulebook (2025)"),
    "EMA": _("EMA riichi rules (2016)"),
    "WRC": _("World Riichi Championship rules (2015)"),
    "RCR": _("MIL riichi supplement (2024)"),
    "HK": _("Hong Kong Mahjong Rules leaflet"),
    "ML": _("mahjlife.com, article 164"),
    "TL": _("HKMA 16-tile league rules (2020)"),
    "MT": _("Mahjong Time's Taiwanese rules"),
    "TP": "台湾麻将欢乐玩法",
}


def seat_name(seat: str | None) -> Phrase:
    return _SEATS[seat]


def wall_name(seat: str) -> Phrase:
    return _WALLS[seat]


def side_name(side: str) -> Phrase:
    return _SIDES[side]


def stage_name(stage: str) -> Phrase:
    return _STAGES[stage]


def ruleset_name(name: str) -> Phrase:
    return _RULESETS[name]


def face_name(face: str) -> Phrase:
    """Such as "the 2 of dots"."""
    if face in _FACES:
        return _FACES[face]
    number, kind = sorted(face)
    return _NUMBERED_FACES[kind].format(n=number)


def places(names: Sequence[str]) -> Phrase:
    """Slots or stacks, such as "stacks 10, 11 of North's wall"."""

    def kind(stack: Stack) -> tuple[str, str]:
        layers = [layer for layer in "UL" if f"{stack}{layer}" in names]
        return stack.wall, layers[0] if len(layers) == 1 else ""

    runs = []
    for (wall, layer), stacks in groupby(dict.fromkeys(map(stack_of, names)), key=kind):
        numbers = [stack.number for stack in stacks]
        run = ngettext("stack {numbers} of {wall}", "stacks {numbers} of {wall}")
        run = run.format(count=len(numbers), numbers=join(numbers), wall=_WALLS[wall])
        runs.append(_LAYERS[layer].format(count=len(numbers), stacks=run) if layer else run)
    return join(runs, _("{first} and {second}"))


def wall_lengths(stacks: Mapping[str, int | None]) -> Phrase:
    """Such as "East 18, South 17, West 19, North ?"."""
    return join(Phrase("{seat} {n}", {"seat": _SEATS[seat], "n": stacks.get(seat) or "?"}) for seat in SEATS)


def total(numbers: Sequence[int]) -> str:
    """Such as "4 + 5 = 9"."""
    return " + ".join(map(str, numbers)) + (f" = {sum(numbers)}" if len(numbers) > 1 else "")


def source(articles: str) -> Phrase:
    """The rule books' articles, with each book's title."""
    cited = (each.split(" ", 1) for each in articles.split("; ") if each)
    books = (join([_BOOKS.get(book, book), *where], Phrase("{first} {second}")) for book, *where in cited)
    return join(books, pgettext("a list", "{first}; {second}"))
