"""The cause of any error, as a phrase for a referee."""

import re
from string import Formatter

import msgspec

from wallwatch_device.locale import catalogue, say
from wallwatch_device.store.refusals import Invalid
from wallwatch_engine.wording.phrase import Phrase, _

_REWORDED = {
    # Events that cannot be true.
    r"slot (?P<slot>\w+) is taken twice": _("{slot} is taken twice, with no return between"),
    r"slot (?P<slot>\w+) is returned": _("{slot} is put back, but was not taken"),
    r"slot (?P<slot>\w+) is named twice": _("{slot} is named twice"),
    r"there is no stack (?P<stack>\w+): that wall has (?P<count>\d+)": _(
        "there is no stack {stack}: that wall has {count}"
    ),
    r"a break after stack (?P<number>\S+):": _("no wall has a stack {number}"),
    r"wall . with .* to (?P<most>\d+)": _("a wall has 1 to {most} stacks"),
    r"(?P<typed>.*) is not a slot": _("{typed} is not a tile's place, such as N10U"),
    r"(?P<typed>.*) is not a face": _("{typed} is not a face, such as 5m, E, RD or F2"),
    r"(?P<typed>.*) is not a seat": _("{typed} is not a seat: use East, South, West or North"),
    r"a die of (?P<pips>\S+):": _("a die of {pips}: a die shows 1 to 6"),
    r"a throw has two dice": _("these rules throw two dice"),
    r"a meld has": _("a meld has three or four tiles"),
    r"a meld that adds": _("a meld that adds to a pung has one tile"),
    r"no tiles are named": _("no tiles are named"),
    r"time runs backward": _("time would run backward"),
    r"it would begin another deal": _("it would begin another deal"),
    r"no throw or take would be left": _("no throw or take would be left"),
    # Settings.
    r"game_s .* more than closing_call_s": _(
        "A game must be longer than the time left at its closing call. Change the closing call first."
    ),
    r"a table that deals is for riichi": _("A table that deals is only for riichi."),
    r"did you mean (?P<name>.*)\?": _("did you mean {name}?"),
    r"use one of (?P<names>.*)": _("use one of {names}"),
    # Files.
    r"the file is empty": _("the file is empty"),
    r"this is not a text file": _("this is not a text file, or its letters cannot be read: save it as UTF-8"),
    r"this is not a picture": _("this is not a picture: use JPEG, PNG, HEIC, WebP, TIFF or BMP"),
    r"the picture is damaged": _("the picture is damaged or cut short"),
    r"the picture is too large: the limit is (?P<most>\d+)": _(
        "the picture is too large: the limit is {most} megapixels; save a smaller copy"
    ),
    r"no tile was read surely": _("No tile was read surely enough. Take a sharper picture."),
    r"No space left on device": _("the disk is full"),
    # Values, as msgspec refuses them.
    r"Expected `str` of length <= (?P<most>\d+)": _("That is too long: the limit is {most} letters."),
    r"Expected `str` matching": _("That holds a character that cannot be used, such as a tab."),
    r"Expected `\w+` >= (?P<least>\S+?)(\.0)?$": _("The number must be at least {least}."),
    r"Expected `\w+` > (?P<least>\S+?)(\.0)?$": _("The number must be more than {least}."),
    r"Expected `\w+` <= (?P<most>\S+?)(\.0)?$": _("The number must be at most {most}."),
    r"Expected `int": _("That must be a whole number."),
    r"Expected `float": _("That must be a number."),
    r"Expected `": _("That is the wrong kind of value."),
    r"Invalid (enum )?value (?P<typed>.*)": _("{typed} is not one of the choices."),
    r"Object contains unknown field `(?P<name>.*)`": _('"{name}" has no meaning here.'),
    r"Object missing required field `(?P<name>.*)`": _('"{name}" is missing.'),
    r"JSON is malformed|Input data was truncated": _("The request is not valid JSON."),
}
"""What the engine and the libraries say in English, and what the store has kept of it."""
UNJUDGED = (
    _("no wall was found"),
    _("part of a wall is hidden, or outside the picture"),
    _("tiles may have been dealt"),
    _("the picture does not show four whole walls"),
    _("a wall stands in pieces"),
    _("the walls do not stand one on each side"),
)
"""Why vision will not judge a photograph. It has no phrases, so they are named here for the catalogues."""
_WORDED = {"cause", "advice", "place"}
"""The blanks that hold a phrase of their own."""
_LONGEST = 500


def why(error: Exception) -> Phrase:
    cause = error.args[0] if error.args else None
    return cause if isinstance(cause, Phrase) else in_words(getattr(error, "strerror", None) or str(error))


def in_words(english: str) -> Phrase:
    """Any other text is its own phrase: one from a table or a hall is in the catalogue as it stands."""
    english = english[:_LONGEST]
    for pattern, phrase in _REWORDED.items():
        if found := re.match(pattern, english):
            return phrase.format(**found.groupdict())
    return Phrase(english.replace("{", "{{").replace("}", "}}"))


def retold(english: str, language: str) -> str:
    """For a phrase that was kept as its English, as a recording's warnings are: its blanks are read back."""
    if language == "en":
        return english
    readings = (_read_as(each.id, english) for each in catalogue(language) if not each.context)
    # The fullest: "… ({cause})" is also a reading of every sentence that goes on from it.
    if not (phrase := max(filter(None, readings), key=lambda each: len(each.text), default=None)):
        return say(in_words(english), language)
    inner = {name: retold(str(phrase.values[name]), language) for name in _WORDED & phrase.values.keys()}
    return say(phrase.format(**inner), language)


def _read_as(text: object, english: str) -> Phrase | None:
    if not (isinstance(text, str) and (start := text.partition("{")[0]) and english.startswith(start)):
        return None
    parts = list(Formatter().parse(text))
    blanks = [(name, spec) for _words, name, spec, _conversion in parts if name]
    pattern = "".join(
        re.escape(words) + ("" if not name else r"(\d+(?:\.\d+)?)" if spec else "(.+?)")
        for words, name, spec, _conversion in parts
    )
    if not (found := re.fullmatch(pattern, english[:_LONGEST])):
        return None
    values = zip(blanks, found.groups(), strict=True)
    return Phrase(text, {name: float(value) if spec else value for (name, spec), value in values})


def invalid(error: Exception) -> Invalid:
    if not isinstance(error, msgspec.DecodeError):
        return Invalid(why(error))
    cause, _at, path = str(error).partition(" - at `$")
    return Invalid(in_words(cause), path.strip(".`") or None)
